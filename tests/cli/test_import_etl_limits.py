""".etl files, manifests and frame logs that are small and ask for much, or are huge."""

import os
import struct

import pytest

from support.etl import D3D12, SCHEMAS, ZERO, Trace, buffer, event_info, guid, repeated, wide
from support.log_samples import mangohud, presentmon
from support.spans import spans_of
from support.tool import CAPPED, dxparity_json, refusal

GAME = (100, 101)
OWN = "11111111-2222-3333-4444-555555555555"
MIB = 2**20
UNDECODED = "far larger than the file"


@pytest.fixture
def path(tmp_path):
    yield tmp_path / "file"
    (tmp_path / "file").unlink()


@pytest.fixture
def trace():
    return Trace()


def refused(path, data=None):
    if data:
        path.write_bytes(data)
    return refusal("report", path, **CAPPED)


def answered(path, data, *options):
    path.write_bytes(data)
    report = dxparity_json("report", path, *options, **CAPPED)
    return {**report, "notes": " ".join(report["notes"])}


def packed(trace, size, ratio, padding=0):
    """The trace's records over and over, to `size` bytes, in compressed buffers that expand under `ratio` times."""
    one = len(buffer(trace.cpus[0]))
    each = repeated(trace.cpus[0], ratio, padding)
    return trace.header() + each * (size // (one * ratio) + 1)


@pytest.mark.parametrize("padding", [0, 2000])
def test_a_file_that_expands_too_far(trace, path, padding):
    trace.kernel(1, 9, 9, 2, bytes(1000))
    assert "decompresses to more than 100 times" in refused(path, packed(trace, 300 * MIB, 400, padding))


def test_a_file_that_is_packed_tightly_is_read_whole(trace, path):
    trace.logged(1, OWN, "Game", b"Load\0Path\0\2Bytes\0\x08Share\0\x0b", b"trees/bark.dds\0" + bytes(range(8)))
    report = answered(path, packed(trace, 64 * MIB, 40))
    assert report["counts"]["markers"] == report["events"] - 1 > 250_000 and report["notes"] == ""


@pytest.mark.parametrize("flags, start", [(0x20, b""), (0x20, b"\xff" * 4), (0x60, b"")])
def test_a_sparse_file_of_empty_buffers(trace, path, flags, start):
    with path.open("wb") as file:
        file.write(trace.header())
        for _ in range(1000):
            file.write(struct.pack("<II40xIH18x4s", 16 * MIB, 0, 16 * MIB, flags, start))
            file.seek(16 * MIB - 76, os.SEEK_CUR)
        file.truncate()
    assert "of its buffers hold no events" in refused(path)


def test_a_sparse_end_is_left_out(trace, path):
    trace.vsync(1, 1)
    os.truncate(trace.save(path), 2**36)
    assert dxparity_json("report", path, **CAPPED)["counts"]["vsyncs"] == 1


def test_buffers_that_all_overlap(trace, path):
    trace.vsync(1, 1)
    trace.vsync(2, 2)
    trace.kernel(1, 9, 9, 2, bytes(4000))
    assert "overlap in time" in refused(path, packed(trace, 520 * MIB, 90))


def test_millions_of_threads(trace, path):
    rundown = struct.Struct("<BBBBHBBQII")
    buffers = (buffer([b"".join(rundown.pack(1, 0, 0x11, 0xC0, rundown.size, 4, 5, ZERO, pid, tid)
                                for tid in range(50_001))]) for pid in range(40))
    assert "more than 2,000,000 threads" in refused(path, trace.header() + b"".join(buffers))


def test_signals_that_list_hundreds_of_fences(trace, path):
    trace.gpu(1, 296, "pI400p400Q", 0, 400, *range(800))
    assert "2,000,000 further fences" in refused(path, packed(trace, 64 * MIB, 50))


def test_arrays_of_fields_that_take_no_bytes(trace, path):
    trace.logged(1, OWN, "Game", b"E\0a\0\xb8\1\xff\xff" + b"n" * 128 + b"\0\0", bytes(4000))
    report = answered(path, packed(trace, 32 * MIB, 50))
    assert UNDECODED in report["notes"] and 0 < report["counts"]["markers"] < report["events"] / 10


def test_pix_blobs_of_huge_numbers(trace, path):
    blob = struct.pack("<Q416s72d", 2 << 12, b"%.128f" * 68, *[1e308] * 72)
    trace.event(1, D3D12, 35, trace.pack("pII", 1, 6345127, len(blob)) + blob)
    report = answered(path, packed(trace, 8 * MIB, 50))
    assert UNDECODED in report["notes"] and report["counts"]["markers"] == report["events"] - 1


def test_layouts_whose_strings_or_members_overlap(trace, path):
    entries = b"".join(struct.pack("<II", 4016 + 2 * number, number) for number in range(500))
    trace.classic(1, SCHEMAS, 33, guid(OWN) + struct.pack("<4I", 0, 1, 500, 0) + entries + wide("x" * 2000))
    trace.classic(1, SCHEMAS, 32, event_info(OWN, 3, ("Game", "Load", ""), *[(1, "s", 2, 1, "", 0, 0)] * 2,
                                             (0, "v", 4, 0, "", 0, 0), outer=2))
    assert "Damaged layouts of events in the file: 2." in answered(path, trace.data())["notes"]


def test_too_many_layouts(trace, path):
    trace.classic(1, SCHEMAS, 32, event_info(OWN, 3, ("Game", "Load", "x" * 2000)))
    assert "Only the first 32 MiB" in answered(path, packed(trace, 40 * MIB, 50))["notes"]


def test_a_layout_s_long_texts_are_cut(trace, path):
    trace.classic(1, SCHEMAS, 32, event_info(OWN, 3, ("ü" * 5000, "€" * 5000, "")))
    trace.event(2, OWN, 3, who=GAME)
    marker, = spans_of(trace.save(path)).of("marker")
    assert (marker.object, marker.name) == ("ü" * 2048, "€" * 1365)


def test_a_manifest_of_huge_names(trace, path):
    bits = "".join(f"<map value='{1 << bit}' message='$(string.s)'/>" for bit in range(64))
    manifest = path.with_name("huge.man")
    manifest.write_text(
        f"<m><events><provider guid='{OWN}'><maps><bitMap name='m'>{bits}</bitMap></maps><templates><template tid='t'>"
        "<data name='a' inType='UInt64' map='m'/></template></templates><events><event value='1' template='t'/>"
        "</events></provider></events><localization><resources><stringTable>"
        f"<string id='s' value='{'x' * 30 * MIB}'/></stringTable></resources></localization></m>")
    trace.event(1, OWN, 1, b"\xff" * 8)
    report = answered(path, trace.header() + buffer(trace.cpus[0] * 50_000), "--manifest", manifest)
    manifest.unlink()
    assert UNDECODED in report["notes"] and report["counts"]["markers"]


@pytest.mark.parametrize("log", [presentmon(), mangohud()], ids=["PresentMon", "MangoHud"])
@pytest.mark.parametrize("part, count, message", [
    ("1", 5_000_000, "is longer than 1 MiB"), ("1,", 1000, "more than 256 columns")])
def test_oversized_logs(path, log, part, count, message):
    assert message in refused(path, (log + part * count).encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("frames, zeros", [(5, 1), (5, 4096), (30_000, 2**36)])
def test_a_log_that_ends_in_zeros_is_cut_short(path, encoding, frames, zeros):
    data = presentmon(frames=frames).rstrip()[:-1].encode(encoding)
    path.write_bytes(data)
    os.truncate(path, len(data) + 2 * zeros)
    report = dxparity_json("report", path, **CAPPED)
    assert report["events"] == frames - 1 and "is cut short" in str(report["notes"])


def test_a_hole_inside_a_log_is_no_end(path):
    text = presentmon(frames=30_000).encode()
    assert f"zero byte (at byte {len(text)})" in refused(path, text + bytes(10_000) + text)


def test_a_log_of_many_pieces_is_read_whole(path):
    header = "fps,frametime,ram_used,swap_used,gpu_core_clock,cpu_mhz,gpu_power,cpu_power,gpu_load,cpu_load\n"
    report = answered(path, (header + ("1000,1" + ",1" * 8 + "\n1000,1" + ",2" * 8 + "\n") * 250_001).encode())
    assert report["events"] == 500_002 and report["processes"][0]["frames"] == 500_002
