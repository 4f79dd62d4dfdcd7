"""Small traces that make as much work as can be get an answer or a clear refusal from every command, in 2 GB."""

import json
import os
import resource
import struct

import pytest
from pytest import approx

from support import crowds, dxp, floods
from support.ftrace import PAGE, Trace
from support.scenes import Scene
from support.tool import dxparity, refusal

COUNT = 100_000
OVERLAP, REPEATS = "waits overlap", "overlong names"
capped_only = pytest.mark.skipif("DXPARITY_SANITIZED" in os.environ, reason="a sanitizer cannot run under a cap")


def cap_memory():
    """A sanitizer reserves far more address space than it uses."""
    if "DXPARITY_SANITIZED" not in os.environ:
        resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000, 2_000_000_000))


def answer(*arguments):
    return json.loads(dxparity(*arguments, "--json", preexec_fn=cap_memory).stdout)


def commands(trace):
    out = trace.parent
    return [("report", trace), ("view", trace, "-o", out / "out.html"), ("export", trace, "-o", out / "out.csv"),
            ("export", trace, "-o", out / "out.pftrace"), ("diff", trace, trace, "-o", out / "diff.html")]


@pytest.mark.parametrize("crowd, count, presents, stalls", [
    (crowds.nested_markers, COUNT, 10_004, 0), (crowds.forgotten_ends, COUNT, 20_004, 40_000),
    (crowds.overlapping_calls, COUNT, 4, 0), (crowds.threads, 40_000, 4, 0), (crowds.queues, 40_000, 4, 0),
    (crowds.swap_chains, 40_000, 40_004, 0), (crowds.counters, 40_000, 4, 0),
    (crowds.distinct_stalls, 40_000, 4, 40_000), (crowds.chain_of_waits, 20_000, 4, 10_000),
    (crowds.cycle_of_waits, 20_000, 4, 10_000), (crowds.processes, 30_000, 29_997, 29_997)])
def test_a_crowd_is_answered(tmp_path, crowd, count, presents, stalls):
    trace = crowd(tmp_path / "trace", count)
    report = answer("report", trace, "--markers")
    assert (report["counts"]["presents"], len(report["stalls"])) == (presents, stalls)
    for command in commands(trace):
        dxparity(*command, preexec_fn=cap_memory)


@pytest.mark.parametrize("crowd, count, message", [
    (crowds.overlapping_sleeps, COUNT, OVERLAP), (crowds.overlapping_presents, 30_000, OVERLAP),
    (crowds.threads_behind_one_queue, 30_000, OVERLAP), (crowds.threads_behind_one_worker, 30_000, OVERLAP),
    (crowds.long_pass_name, 30_000, REPEATS), (crowds.long_fence_name, COUNT, REPEATS),
    (crowds.long_process_name, 2000, REPEATS)])
def test_too_much_is_refused_and_a_cut_of_it_is_not(tmp_path, crowd, count, message):
    trace = crowd(tmp_path / "trace", count)
    for command in commands(trace)[:-1]:
        assert message in refusal(*command, preexec_fn=cap_memory)
    assert os.listdir(tmp_path) == ["trace"]
    assert answer("report", trace, "--to", 1.5)["counts"]["presents"] == 1


@pytest.mark.parametrize("crowd", [crowds.threads_in_one_marker, crowds.threads_behind_one_worker])
def test_diff_refuses_what_would_fill_memory(tmp_path, crowd):
    trace = crowd(tmp_path / "trace", 10_000)
    assert "stay in one span" in refusal("diff", trace, trace, preexec_fn=cap_memory)


def test_tracks_and_processes_are_limited(tmp_path):
    """Each of the two recordings is within its reader's limit."""
    names = b"".join(dxp.HEAD.pack(dxp.TYPES["thread_name"][0] | dxp.HEAD.size << 8, tid, 0) for tid in range(250_001))
    batches = b"".join(dxp.BATCH.pack(dxp.BATCH_MAGIC, len(body), 1, 0) + body
                       for body in (names[at:at + 16_000] for at in range(0, len(names), 16_000)))
    for pid in 1, 2:
        (tmp_path / f"{pid}.dxp").write_bytes(dxp.pack([], pid=pid) + batches)
    assert "the limit is 500,000" in refusal("report", tmp_path / "1.dxp", tmp_path / "2.dxp", "--offset", 0,
                                             preexec_fn=cap_memory)
    assert "100,001 processes" in refusal("report", crowds.processes(tmp_path / "processes", 300_006),
                                          preexec_fn=cap_memory)


def test_a_page_limits_its_rows(tmp_path):
    trace = crowds.chain_of_waits(tmp_path / "trace", COUNT)
    assert "a page holds 50,000" in refusal("view", trace, "-o", tmp_path / "out.html")


def test_times_at_both_ends_overflow_nothing(tmp_path):
    trace = crowds.extreme_times(tmp_path / "trace", 400)
    process, = answer("report", trace, "--markers")["processes"]
    totals = [row["total_ms"] for table in ("calls", "marker_spans") for row in process[table]]
    assert min(totals) >= 0 and max(totals) == approx(2 ** 61 / 1e6) and min(process["time_ms"].values()) >= 0
    for command in commands(trace):
        dxparity(*command, preexec_fn=cap_memory)


def test_waits_that_overlap_count_once(tmp_path):
    scene = Scene()
    scene.span("Update", 10, 20)
    scene.call("fence_wait", 11, 15, fence=7, value=1)
    scene.call("fence_wait", 12, 16, fence=7, value=1)
    process, = answer("report", scene.save(tmp_path / "trace"))["processes"]
    assert process["marker_spans"][0]["total_ms"] == approx(5)


def test_an_event_is_in_one_frame_though_presents_overlap(tmp_path):
    scene = Scene()
    for start, end in (1, 50), (2, 3), (4, 50), (5, 6), (60, 61):
        scene.present(0, start, end)
    scene.add("mark", 20, text="Once")
    process, = answer("report", scene.save(tmp_path / "trace"), "--markers")["processes"]
    assert [event["name"] for frame in process["marked_frames"] for event in frame["events"]].count("Once") == 1


def test_a_deep_cause_names_its_innermost_parents(tmp_path):
    scene = Scene()
    for ms in range(0, 100, 10):
        for letter in "abcdefghijklmnopqrst":
            scene.add("begin", ms + 1, text=letter)
        for _ in range(20):
            scene.add("end", ms + 8)
        scene.present(0, ms + 9, ms + 9.01)
    trace = scene.save(tmp_path / "trace")
    cause, = (cause for cause in answer("diff", trace, trace)["causes"] if cause["name"] == "t")
    assert cause["within"] == " / ".join(["...", *"defghijklmnopqrs"])


def test_runs_that_share_no_setting_or_note(tmp_path):
    for run in range(40):
        scene = Scene(**{f"key {run} {number}": number for number in range(1000)})
        for number in range(99):
            scene.add("note", 0, text=f"Note {number}")
        for ms in range(5):
            scene.present(0, 10 * ms + run / 100, 10 * ms + 1)
        (tmp_path / "ab"[run % 2]).mkdir(exist_ok=True)
        scene.save(tmp_path / "ab"[run % 2] / f"{run}.dxp")
    result = answer("diff", tmp_path / "a", tmp_path / "b")
    assert len(result["notes"]) == 200 and 0 < len(result["setup"]) <= 2000


@capped_only
@pytest.mark.parametrize("flood, count", [
    ("dxp_frame_marks", 2_100_000), ("dxp_stalls", 2_100_000), ("dxp_names", 2_000_000),
    ("dxp_passes", 750_000), ("dxp_objects", 2_900_000), ("presentmon_rows", 2_500_000),
    ("ftrace_comments", 1_100_000), ("ftrace_jobs", 2_900_000), ("etl_unknown", 60_000_000)])
def test_a_flood_is_refused_by_its_weight_and_only_under_a_cap(tmp_path, flood, count):
    trace = getattr(floods, flood)(tmp_path / "trace", count)
    message = refusal("view", trace, "-o", tmp_path / "out.html", preexec_fn=cap_memory)
    assert "weigh over 1 GiB" in message and "1.86 GiB of memory" in message
    assert os.listdir(tmp_path) == ["trace"]
    dxparity("report", trace)
    trace.unlink()


@capped_only
def test_export_and_diff_have_half_the_limit(tmp_path):
    trace = floods.dxp_frame_marks(tmp_path / "trace", 1_100_000)
    for command in commands(trace)[:2]:
        dxparity(*command, preexec_fn=cap_memory)
    for command in commands(trace)[2:]:
        assert "weigh over 512 MiB" in refusal(*command, preexec_fn=cap_memory)


@capped_only
def test_merged_traces_weigh_together(tmp_path):
    traces = [floods.dxp_names(tmp_path / str(count), count) for count in (1_000_000, 1_000_001)]
    dxparity("report", traces[1], preexec_fn=cap_memory)
    assert f"{traces[1]} has too many" in refusal("report", *traces, "--offset", 0, preexec_fn=cap_memory)


@capped_only
def test_pages_that_are_nearly_holes_weigh_their_size(tmp_path):
    size, pages = 1 << 20, 2000
    trace = Trace({10: ("game", 10)})
    trace.mark(0, 10, "mark")
    data = trace.dat().replace(struct.pack("<QQ", PAGE, PAGE), struct.pack("<QQ", PAGE, size * pages))
    with (tmp_path / "trace").open("wb") as file:
        file.write(data[:PAGE].replace(struct.pack("<I", PAGE), struct.pack("<I", size), 1))
        for number in range(pages):
            os.pwrite(file.fileno(), data[PAGE:], PAGE + number * size)
        file.truncate(PAGE + pages * size)
    assert "weigh over 1 GiB" in refusal("report", tmp_path / "trace", preexec_fn=cap_memory)
