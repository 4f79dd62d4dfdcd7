"""A log with each form of line."""

from collections.abc import Iterator


def seeds() -> Iterator[bytes]:
    yield b"""SteamGameId: 1091500
  5.100:002a:0001:trace:loaddll:build_module Loaded
  5.530:002a:0001:warn:vkd3d-proton:d3d12_heap_init: Text.
  5.530:002a:0001:warn:vkd3d-proton:d3d12_heap_init: Text.
  5.495:0001:fixme:file:NtLockFile stub
0160:err:d3d12_heap_init: Text.
warn:  DXGI: Text
"""
