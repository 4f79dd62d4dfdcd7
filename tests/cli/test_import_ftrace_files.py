"""Real ftrace files against their expected values, and files that are damaged or strange."""

import csv
import lzma
import random
import re
import struct

import pytest

from support.ftrace import FORMS, PAGE, Trace, game, option, u32
from support.spans import spans_of
from support.tool import dxparity, dxparity_json, refusal


def expected(path):
    return dict(line.rsplit("\t", 1) for line in path.read_text().splitlines())


@pytest.fixture(scope="module", params=["amdgpu.dat.xz", "amdgpu.v7-zstd.dat", "amdgpu.report.txt.xz"])
def amdgpu(request, shared, tmp_path_factory):
    data = (shared / "traces/linux" / request.param).read_bytes()
    path = tmp_path_factory.mktemp("ftrace") / "trace"
    path.write_bytes(lzma.decompress(data) if request.param.endswith(".xz") else data)
    return path


def test_amdgpu_counts(amdgpu, shared):
    values, report = expected(shared / "traces/linux/amdgpu.expected.txt"), dxparity_json("report", amdgpu)
    assert (report["events"], report["lost"]) == (int(values["events"]), 0)
    assert [report["counts"][key] for key in ("gpu_work", "vsyncs", "markers")] == [
        int(values[key]) for key in ("complete_jobs", "count\tdrm_vblank_event", "count\tprint")]
    assert len(report["processes"]) == 2


def test_amdgpu_work_matches_the_table_of_jobs(amdgpu, shared):
    lengths = {}
    with open(shared / "traces/linux/amdgpu.jobs.tsv") as table:
        for job in csv.DictReader(table, delimiter="\t"):
            if job["submit_ns"] and job["done_ns"]:
                lengths.setdefault(job["pid"], []).append((int(job["done_ns"]) - int(job["inferred_start_ns"])) / 1e6)
    found = re.findall(r"(\d+) +([\d.]+)  gfx ring", dxparity("report", amdgpu).stdout)
    assert sorted(found) == sorted((str(len(each)), f"{sum(each) / len(each):.4f}") for each in lengths.values())


def test_amdgpu_before_every_ring_has_begun_makes_no_hitch_or_stall(amdgpu):
    report, text = dxparity_json("report", amdgpu), dxparity("report", amdgpu).stdout
    assert "incomplete for its first 1172.814 ms" in text
    assert report["processes"][0]["frame_ms"]["p99"] < 11.3
    assert min(stall["start_ms"] for stall in report["stalls"]) > 1172.814
    assert {stall["pid"] for stall in report["stalls"]} == {report["processes"][0]["pid"]}
    assert text.count(" x cpu-cpu") <= 5 and "Direct3D" not in text


def test_a_compositor_that_sleeps_until_vsync_is_not_limited_by_the_cpu(shared):
    process = dxparity_json("report", shared / "traces/linux/amdgpu.v7-zstd.dat")["processes"][0]
    assert (process["name"], process["bottleneck"]) == ("vrcompositor", "display")


@pytest.mark.parametrize("name", ["i915-h264enc", "i915-h264encode"])
def test_i915(shared, name):
    values = expected(shared / f"traces/linux/{name}.expected.txt")
    text = dxparity("report", shared / f"traces/linux/{name}.report.txt").stdout
    seconds = float(values["last_s"]) - float(values["first_s"])
    assert text.startswith(f"{int(values['events']):,} events in {seconds:.3f} s")
    assert "unknown layout" not in text and "Skipped" not in text and "rcs0 ring" in text
    waits = re.findall(r"(\d+) +[\d.]+  fence wait", text)
    assert sum(map(int, waits)) <= int(values.get("count\ti915_request_wait_end", 0))
    assert bool(waits) == (name == "i915-h264enc")


@pytest.mark.parametrize("form, old, new",
                         [("v6", b"u64 context;", b"u64 qontext;"), ("text", b"context=", b"qontext=")])
def test_an_unknown_layout_is_counted_and_reported(tmp_path, form, old, new):
    trace = game(3)
    (tmp_path / "trace").write_bytes(FORMS[form](trace).replace(old, new))
    text = dxparity("report", tmp_path / "trace").stdout
    assert text.startswith(f"{len(trace.events)} events")
    assert "3 dma_fence_wait_start events of an unknown layout" in text and "fence wait" not in text


@pytest.mark.parametrize("data, why", [
    (game(3).dat().replace(b"tracing6", b"tracing8"), "version 8"),
    (game(3).dat().replace(b"tracing6\0\0", b"tracing6\0\1"), "big-endian"),
    (game(3).dat()[:100], "ends too early"),
    (game(3).dat()[:-100], "ends too early"),
    (game(3).dat(7, packed="zlib").replace(b"zlib", b"lzma"), "neither zstd nor zlib"),
    (game(3).dat(clock="x86-tsc"), "not nanoseconds"),
    (game(3).dat(7, clock="counter"), "not nanoseconds"),
    (game(3).text().replace(b" 100.", b" 100"), "not seconds"),
    (b"# tracer: nop\n", "has no line"),
    *((game(3).text().decode().encode(encoding), "needs a byte order mark") for encoding in ("utf-16le", "utf-16be")),
], ids=lambda value: value if isinstance(value, str) else "")
def test_refusals(tmp_path, data, why):
    (tmp_path / "trace").write_bytes(data)
    assert why in refusal("report", tmp_path / "trace")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16le", "utf-16be"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_text_as_a_shell_saves_it(tmp_path, encoding, ending):
    """It is longer than the pieces in which text is read."""
    text = game(600).text().decode().replace("game", "g\U0001f3ae")
    (tmp_path / "clean").write_text(text)
    (tmp_path / "saved").write_bytes(("\ufeff" + text.replace("\n", ending)).encode(encoding))
    assert len(text) > 1 << 20
    assert dxparity_json("report", tmp_path / "saved") == dxparity_json("report", tmp_path / "clean")


def markers(*times):
    trace = Trace({10: ("game", 10)})
    for ms in times:
        trace.mark(ms, 10, "mark")
    return trace


def marker_times(path, data):
    path.write_bytes(data)
    return [span.start for span in spans_of(path).of("marker")]


def test_ticks_are_scaled_to_nanoseconds(tmp_path):
    data = markers(0, 8).dat(7, clock="x86-tsc", options=option(14, struct.pack("<IIQ", 3 << 29, 31, 0)))
    assert marker_times(tmp_path / "trace", data) == [0, 6_000_000]


def test_the_kernels_own_entries_keep_time(tmp_path):
    """A discarded event, an absolute time, and the padding that ends a page."""
    def change(rings):
        start, size = struct.unpack_from("<QQ", rings[0])
        mark, later = rings[0][16:16 + size], start + 2**33 + 5
        entries = (mark + u32(7 << 5 | 29) + u32(12) + b"\xff" * 8 + mark + u32(later % 2**27 << 5 | 31)
                   + u32(later >> 27) + mark + u32(29) + b"\xff" * 8)
        return [(struct.pack("<QQ", start, len(entries)) + entries).ljust(PAGE, b"\0")]
    assert marker_times(tmp_path / "trace", markers(0).dat(change=change)) == [0, 7, 2**33 + 5]


def test_an_instance_joins_the_top_buffer(tmp_path):
    [page] = markers(3).rings({"print": 300}, 8)
    top = markers(0, 8).dat(options=option(3, struct.pack("<Q", 2 * PAGE) + b"other\0"))
    table = b"flyrecord\0" + struct.pack("<QQ", 3 * PAGE, PAGE)
    assert marker_times(tmp_path / "trace", top + table.ljust(PAGE, b"\0") + page) == [0, 3_000_000, 8_000_000]


@pytest.mark.parametrize("number, value, reason", [(7, b"-2000000000", "ends 1.992 s before"),
                                                   (1, b"0x3b9aca00", "began 1000 s apart")], ids=["offset", "date"])
def test_offset_and_date_count_in_merging(tmp_path, number, value, reason):
    (tmp_path / "a").write_bytes(markers(0, 8).dat(options=option(1, b"0x0\0")))
    (tmp_path / "b").write_bytes(markers(0, 8).dat(options=option(number, value + b"\0")))
    assert reason in refusal("report", tmp_path / "a", tmp_path / "b")


@pytest.mark.parametrize("form", FORMS)
def test_damage_is_read_or_refused(tmp_path, form):
    pick, whole = random.Random(1), FORMS[form](game(3))
    used = [at for at, byte in enumerate(whole) if byte]
    for _ in range(20):
        data = bytearray(whole)
        for at in pick.sample(used, 4):
            data[at] = pick.randrange(256)
        (tmp_path / "trace").write_bytes(data)
        done = dxparity("report", tmp_path / "trace", status=(0, 2), timeout=20)
        assert " events in " in done.stdout or "trace" in done.stderr
