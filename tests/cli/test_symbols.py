"""Functions in the kinds of file that the sampler's tests cannot run."""

import re
import struct
import subprocess

import pytest

from support.games import write
from support.paths import NATIVE
from support.sampled import MINGW32, build

BASE = 0x70000000


def functions_at(path, *addresses):
    lines = subprocess.check_output([NATIVE / "tests/unit/list_functions", path, *map(str, addresses)], text=True)
    return [(int(start), name) for start, name in map(str.split, lines.splitlines())]


def addresses_in(path, tool, base=0):
    listing = subprocess.check_output([tool, path], text=True)
    return {name: int(address, 16) - base for address, name in re.findall(r"^(\w+) [tT] _?(\w+)$", listing, re.M)}


def test_a_32_bit_dll_has_no_bounds_and_still_blames_no_export(tmp_path):
    library = build(tmp_path / "one.dll", f"-Wl,--image-base={BASE:#x}", compiler=MINGW32)
    at = addresses_in(library, MINGW32.replace("gcc", "nm"), BASE)
    assert functions_at(library, at["hidden"] + 9) == [(at["hidden"], "_hidden")]
    subprocess.run([MINGW32.replace("gcc", "strip"), library], check=True)
    assert functions_at(library, at["heavy"] + 9, at["innocent"], at["hidden"] + 9) == [
        (at["heavy"], "heavy"), (at["innocent"], "innocent"), (at["hidden"], "-")]


@pytest.mark.parametrize("bits", [32, 64])
def test_elf(tmp_path, bits):
    source = write(tmp_path / "one.c", "void shown(void) {} __attribute__((used)) static int hidden(int *a) "
                                       "{ return a[1] + a[2]; }")
    subprocess.run(["gcc", f"-m{bits}", "-shared", "-nostdlib", source, "-o", tmp_path / "one.so"], check=True)
    at = addresses_in(tmp_path / "one.so", "nm")
    assert functions_at(tmp_path / "one.so", at["hidden"] + 9) == [(at["hidden"], "hidden")]
    subprocess.run(["strip", tmp_path / "one.so"], check=True)
    assert functions_at(tmp_path / "one.so", at["shown"] + 1, at["hidden"] + 9) == [(at["shown"], "shown"),
                                                                                    (at["hidden"], "-")]


def test_a_part_of_a_function_leads_to_its_start(tmp_path):
    """As Microsoft's compiler writes them: an export at 0x1200, another function, then a part of the first."""
    first = struct.pack("<III", 0x1200, 0x1210, 0x1040)
    section = (first + struct.pack("<6I", 0x1210, 0x1220, 0x1040, 0x1220, 0x1230, 0x1044)).ljust(0x40, b"\0")
    section += bytes([1, 0, 0, 0, 0x21, 0, 1, 0, 0, 0, 0, 0]) + first
    section = section.ljust(0x80, b"\0") + struct.pack("<20x7IH5s", 1, 1, 0x10a8, 0x10ac, 0x10b0, 0x1200, 0x10b2, 0,
                                                       b"Draw")
    optional = struct.pack("<H106xI8I", 0x20b, 4, 0x1080, 0x40, 0, 0, 0, 0, 0x1000, 36)
    headers = struct.pack("<2s58xI4sHH12xH2x", b"MZ", 64, b"PE", 0x8664, 1, len(optional)) + optional
    headers += struct.pack("<8sIIII12xI", b".text", 0x400, 0x1000, 0x400, 0x200, 0x60000020)
    library = write(tmp_path / "one.dll", headers.ljust(0x200, b"\0") + section.ljust(0x400, b"\0"))
    assert functions_at(library, 0x1205, 0x1215, 0x1225, 0x1235) == [(0x1200, "Draw"), (0x1210, "-"), (0x1200, "Draw"),
                                                                     (0x1230, "-")]
