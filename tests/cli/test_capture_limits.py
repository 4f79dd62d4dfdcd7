"""Short captures that ask for a great deal, and sparse ones that are huge."""

import shutil
import struct

import pytest

from support.gfxr import MIB, QUEUE, RANGE_NULL, RANGE_REUSE, TILES, UNIT, Capture, array, buffer, texture, u32, u64
from support.paths import DATA
from support.tool import CAPPED, dxparity, dxparity_json, refusal

GIB = 1 << 30
GROWS = texture(200, 130)  # past the two units that it had at capture
STEPS = "would take over 268,435,456 steps"
PROFILE = (DATA / "profiles/version-1.tsv").read_bytes()


def with_tiles(count, compressed=False):
    """A texture that grows, and so many tiles above it."""
    capture = Capture(compressed)
    heap, tiles = capture.heap((count + 2) * UNIT), capture.reserve(buffer(UNIT))
    capture.ask(GROWS, 2 * UNIT)
    capture.place(heap, 0, GROWS)
    capture.map_tiles(tiles, 0, heap, [(0, 2, count)])
    return capture, heap, tiles


def many_tiles(capture, heap, tiles):
    capture.map_tiles(tiles, 0, heap, [(0, 0, 16_000_001)])


def endless_unmapping(capture, heap, tiles):
    for _ in range(17):
        capture.map_tiles(tiles, 0, heap, [(RANGE_NULL, 0, 1 << 24)])


def tall_boxes(capture, heap, tiles):
    box = u32(0, 1, 1) + struct.pack("<HH", 60_000, 200)
    capture.call(TILES, QUEUE, u64(tiles) + u32(1) + array([bytes(16)]) + array([box]) + u64(heap) + u32(1)
                 + array([u32(RANGE_REUSE)]) + array([u32(2)]) + array(None) + u32(0))


def calls_that_expand(capture, heap, tiles):
    capture.call(0x31010, tiles, bytes(96 * MIB))
    capture.parts += capture.parts[-1:] * 20


def many_kinds_of_texture(capture, heap, tiles):
    for index in range(140_000):
        capture.place(heap, 0, texture(1 + index % 200, 1 + index // 200))


def annotate(capture, text):
    capture.block(5, u32(1, 8) + u64(len(text)) + b"dxparity" + text)


def long_annotations(capture, heap, tiles):
    annotate(capture, PROFILE + b"\n" * (33 * MIB))
    capture.parts += capture.parts[-1:]


def annotation_with_zeros(capture, heap, tiles):
    annotate(capture, PROFILE + b"\0")


@pytest.mark.parametrize("add, message", [
    (many_tiles, "more than 16,000,000 placements"), (many_kinds_of_texture, STEPS), (endless_unmapping, STEPS),
    (tall_boxes, STEPS), (calls_that_expand, "decompresses to more than 100 times"),
    (long_annotations, "pass the limit of 64 MiB"), (annotation_with_zeros, "annotation of its repair is no text")])
def test_what_asks_too_much_is_refused(tmp_path, add, message):
    capture, heap, tiles = with_tiles(1, compressed=True)
    add(capture, heap, tiles)
    assert message in refusal("check", capture.save(tmp_path / "in.gfxr"), **CAPPED)


def test_64_gib_of_tiles_are_repaired(tmp_path):
    path, output = with_tiles(1 << 20)[0].save(tmp_path / "in.gfxr"), tmp_path / "out.gfxr"
    assert "1,048,576 tiles" in dxparity("fix", path, "-o", output, **CAPPED).stdout
    assert dxparity_json("check", output, **CAPPED)["tiles"] == 1 << 20


def test_a_heap_that_is_too_crowded_for_first_fit_is_still_repaired(tmp_path):
    capture, heap, _ = with_tiles(500_000)
    for unit in range(5, 50):
        capture.place(heap, unit * UNIT, GROWS)
    dxparity("fix", capture.save(tmp_path / "in.gfxr"), "-o", tmp_path / "out.gfxr", **CAPPED)
    dxparity("check", tmp_path / "out.gfxr", **CAPPED)


def test_many_annotations_are_sorted_once(tmp_path):
    capture = with_tiles(1)[0]
    annotate(capture, PROFILE + b"".join(b"1\t0\t%d\t1\t1\t1\t0\t1\t0\t1\t1\n" % width for width in range(200_000)))
    for _ in range(50_000):
        annotate(capture, PROFILE)
    assert dxparity_json("check", capture.save(tmp_path / "in.gfxr"), status=1, **CAPPED)["targets"][0]["overlaps"]


def test_a_repair_that_could_not_be_read_again_is_not_written(tmp_path):
    capture = with_tiles(1)[0]
    annotate(capture, (PROFILE + b"#").ljust(64 * MIB - 100, b"-"))
    message = refusal("fix", capture.save(tmp_path / "in.gfxr"), "-o", tmp_path / "out.gfxr", **CAPPED)
    assert "annotation would pass the limit of 64 MiB" in message and not (tmp_path / "out.gfxr").exists()


def test_tiles_without_heap_offsets_cannot_be_moved(tmp_path):
    capture = Capture()
    heap, tiles = capture.heap(4 * UNIT), capture.reserve(buffer(2 * UNIT))
    capture.call(TILES, QUEUE, u64(tiles) + u32(1) + array([bytes(16)]) + array([u32(2, 0, 0, 0)]) + u64(heap) + u32(1)
                 + array([u32(0)]) + array(None) + array([u32(2)]) + u32(0))
    capture.ask(GROWS, 2 * UNIT)
    capture.place(heap, 2 * UNIT, GROWS)
    path = capture.save(tmp_path / "in.gfxr")
    message = refusal("fix", path, "-o", tmp_path / "out.gfxr", "--keep-going")
    assert "gives no heap offset" in message and list(tmp_path.iterdir()) == [path]


def test_blocks_past_4_gib_are_repaired_like_any_others(tmp_path):
    if shutil.disk_usage(tmp_path).free < 6 * GIB:
        pytest.skip("the repair is not sparse, and the disk has no room for it")
    outputs = {}
    for hole in (4, 4 * GIB + 4):
        capture = Capture()
        capture.hole(hole)
        heap, tiles = capture.heap(5 * UNIT), capture.reserve(buffer(UNIT))
        capture.ask(GROWS, 2 * UNIT)
        capture.place(heap, 0, GROWS)
        capture.place(heap, 2 * UNIT, GROWS)
        capture.map_tiles(tiles, 0, heap, [(0, 4, 1)])
        path, output = capture.save(tmp_path / "in.gfxr"), tmp_path / "out.gfxr"
        try:
            dxparity("check", path, status=1, **CAPPED)
            assert "moved 1 resource and 1 tile" in dxparity("fix", path, "-o", output, **CAPPED).stdout
            dxparity("check", output, **CAPPED)
            with output.open("rb") as file:
                file.seek(len(b"".join(Capture().parts)) + 12 + hole)
                outputs[hole] = file.read()
        finally:
            output.unlink(missing_ok=True)
    assert outputs[4] == outputs[4 * GIB + 4]
