"""Damaged and foreign files, and outputs that cannot be written."""

import gzip
import random
import resource
import shutil
import struct
import subprocess

import pytest

from support.gfxr import DEVICE, HEAP, PLACED, UNIT, Capture, buffer, texture, u32, u64
from support.paths import DATA, DXPARITY, ROOT
from support.random_heaps import Game
from support.tool import CAPPED, dxparity, dxparity_json, refusal

REAL = ROOT / "examples/captures/aliasing.gfxr"
HEADER = b"GFXR" + u32(0, 1, 1, 1, 1)


def block(kind, body, size=None):
    return struct.pack("<QI", len(body) if size is None else size, kind) + body


def built(add):
    capture = Capture()
    add(capture)
    return b"".join(capture.parts)


BAD_FILES = {
    "is empty": b"",
    "not a GFXReconstruct capture": b"MZ" + bytes(100),
    "packed by gzip": gzip.compress(HEADER, mtime=0),
    "cut short inside its header": HEADER[:18],
    "file version 1.0": b"GFXR" + u32(1, 0, 0),
    "compression 9": b"GFXR" + u32(0, 1, 1, 1, 9),
    "claims 4000000000 options": b"GFXR" + u32(0, 1, 4_000_000_000),
    "holds no Direct3D 12 calls": HEADER,
    "is a Vulkan capture": HEADER + block(4, u32(0x11000) + u64(1) + bytes(40)),
    "zeros where a block should start": built(lambda capture: capture.parts.append(bytes(4096))),
    "claims 4,611,686,018,427,387,904 bytes": HEADER + block(6, bytes(40), size=1 << 62),
    "too short for its type": HEADER + block(6, bytes(10)),
    "does not decompress": HEADER + block(0x80000006, u32(HEAP) + u64(1, 1, 112) + b"\xff" * 30),
    "the parameters of CreatePlacedResource make no sense": built(lambda c: c.call(PLACED, DEVICE, bytes(30))),
    "a heap of 4 EiB": built(lambda capture: capture.heap(1 << 62)),
    "an offset of 8 EiB": built(lambda capture: capture.place(capture.heap(UNIT), 1 << 63, texture(8))),
    "maps too many tiles": built(lambda c: c.map_tiles(c.reserve(buffer(UNIT)), 0, c.heap(UNIT), [(0, 0, 1 << 31)])),
    "annotation of the repair": built(lambda c: c.block(5, u32(1, 8) + u64(21) + b"dxparity# dxparity-profile: 9")),
}


@pytest.mark.parametrize("message", BAD_FILES)
@pytest.mark.parametrize("command", ["check", "fix", "probe"])
def test_the_cause_is_named_and_no_output_is_left(tmp_path, command, message):
    path = tmp_path / "in.gfxr"
    path.write_bytes(BAD_FILES[message])
    assert message in refusal(command, path, *(["-o", tmp_path / "out"] if command != "check" else []), **CAPPED)
    assert list(tmp_path.iterdir()) == [path]


def test_what_is_no_file(tmp_path):
    assert "is a folder" in refusal("check", tmp_path)
    assert "No such file" in refusal("check", tmp_path / "gone.gfxr")
    assert "a pipe or a device" in refusal("check", "/dev/zero")
    assert "cannot write" in refusal("fix", REAL, "-o", tmp_path / "gone/out.gfxr")
    assert "a pipe or a device" in refusal("fix", REAL, "-o", "/dev/full")


def test_a_failed_write_keeps_the_earlier_output(tmp_path):
    output = tmp_path / "out.gfxr"
    dxparity("fix", REAL, "-o", output)
    earlier = output.read_bytes()
    message = refusal("fix", REAL, "-o", output,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)))
    assert "cannot write" in message and list(tmp_path.iterdir()) == [output] and output.read_bytes() == earlier


def test_a_full_disk_is_found_first(tmp_path):
    """The capture is one sparse block after another, and larger than the free space."""
    path, size = tmp_path / "in.gfxr", 60 << 30
    with open(path, "wb") as file:
        file.write(REAL.read_bytes())
        for _ in range(shutil.disk_usage(tmp_path).total // size + 1):
            file.write(block(3, u32(0x30002), size))
            file.seek(size - 4, 1)
        file.truncate()
    assert "not enough free space" in refusal("fix", path, "-o", tmp_path / "out.gfxr")
    assert list(tmp_path.iterdir()) == [path]
    assert dxparity_json("check", path, status=1)["placements"] == 13
    path.unlink()


def test_results_that_cannot_be_printed_are_an_error():
    with open("/dev/full", "w") as full:
        assert subprocess.run([DXPARITY, "check", REAL], stdout=full, stderr=subprocess.DEVNULL).returncode == 2


def test_a_capture_cut_anywhere_opens_or_is_refused(tmp_path):
    data, path = (DATA / "captures/depth_intel.gfxr").read_bytes(), tmp_path / "in.gfxr"
    statuses = []
    for length in range(len(data) - 1500, len(data), 7):
        path.write_bytes(data[:length])
        done = dxparity("check", path, status=(0, 1, 2))
        statuses.append(done.returncode)
        assert done.returncode != 2 or "no Direct3D 12 calls" in done.stderr
    assert statuses == sorted(statuses, key=[2, 0, 1].index) and statuses[-1] == 1


def test_random_damage_never_crashes_and_a_repair_passes_its_check(tmp_path):
    pick, path, output = random.Random(5), tmp_path / "in.gfxr", tmp_path / "out.gfxr"
    clean = b"".join(Game(2, alias_rate=0.2, heaps=2).capture.parts)
    for _ in range(400):
        data = bytearray(clean)
        for _ in range(pick.randint(1, 6)):
            data[pick.randrange(len(data))] = pick.choice([0, 1, 0x7F, 0xFF, pick.randrange(256)])
        path.write_bytes(data)
        output.unlink(missing_ok=True)
        if dxparity("fix", path, "-o", output, "--split-aliases", status=(0, 2)).returncode:
            assert not output.exists()
        else:
            target, = dxparity_json("check", output, status=(0, 1))["targets"]
            assert (target["failing_calls"], target["overlaps"]) == (0, 0)
