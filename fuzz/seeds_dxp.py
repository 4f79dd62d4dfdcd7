"""Recordings with every type of record, alone and followed by a trace to merge."""

import itertools
import struct
from collections.abc import Iterator
from typing import Any

from support import dxp
from support.ftrace import Trace
from support.paths import DATA
from support.scenes import Scene

SEPARATOR = b"--next--"
DAY_NS = 1_700_000_000 * 10**9
PRESENTS = list(itertools.accumulate([11, 17, 12, 19, 10, 15, 18, 13, 16, 11]))


def every_record(queue_kind: str) -> Any:
    scene = Scene(100, refresh_hz="60")
    queue, other = scene.queue(queue_kind, "Main"), scene.queue("compute", calibrated=False)
    for kind in dxp.TYPES:
        scene.add(kind, 1, 1, text="text", object=queue, usage=9, budget=5, calls=9, sampled=1, linux_pid=10)
    for at, kind in enumerate(dxp.CALL, 2):
        scene.call(kind, at, at + 2, object=other if "wait" in kind else queue, fence=50, value=1)
    scene.add("pipeline", 0, object=7, data=struct.pack("<QII", 7, dxp.STAGE["ps"], 0))
    recording = scene.record_list(1, ["Pass", ..., None], "List")
    for work in dxp.WORK.values():
        scene.add("stretch", 1, work, recording=recording, start=2, end=3, calls=1, target_count=1, use_count=1,
                  flags=work, data=struct.pack("<QIIIHBBQQ", 1, 64, 32, 10, 0, 1, 0, 7, 1))
    scene.submit(queue, 2, recording, [3, 6, 4, 5])
    scene.submit(other, 20, recording, [23, 26, 24, 25])
    scene.submit(queue, 4, recording, None, tid=2)
    scene.present(queue, 30, 35, 1)
    return scene


def presenting() -> Any:
    scene = Scene(200)
    for clock, ms in zip(scene.records, (0, scene.length)):
        clock.unix_ns = DAY_NS + ms * 10**6
    scene.add("linux_thread", 0, 1, linux_pid=10, linux_tid=11)
    for ms in PRESENTS:
        scene.present(0, ms, ms + 1)
    return scene


def kernel(with_sync_points: bool) -> bytes:
    trace = Trace({11: ("game.exe", 10)})
    for ms in PRESENTS:
        trace.mark(ms, 11, f"dxparity sync {DAY_NS + ms * 10**6}" if with_sync_points else "Present (duration=1)")
    return bytes(trace.text())


def seeds() -> Iterator[bytes]:
    for name in ("markers-1.dxp", "inferred-1.dxp", "jobs-2.dxp", "memory-2.dxp"):
        yield (DATA / name).read_bytes()
    direct, d3d9 = (dxp.pack(every_record(kind).records, lost=1) for kind in ("direct", "d3d9"))
    game = dxp.pack(presenting().records)
    yield from (direct, d3d9, game)
    yield dxp.pack(every_record("direct").records, lost=1, version=2, batch_records=20)
    for first, second in ((direct, d3d9), (game, direct), (game, kernel(True)), (game, kernel(False))):
        yield first + SEPARATOR + second
