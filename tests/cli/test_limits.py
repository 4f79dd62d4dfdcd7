"""Small traces that make as much work as can be get an answer or a clear refusal from every command, in 2 GB."""

import json
import os
import resource

import pytest
from pytest import approx

from support import crowds, floods
from support.scenes import Scene
from support.tool import dxparity, refusal

COUNT = 100_000
OVERLAP = "waits overlap"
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
    (crowds.cycle_of_waits, 20_000, 4, 10_000), (crowds.processes, 30_000, 29_997, 29_997),
    (crowds.overlapping_presents, 30_000, 30_004, 15_000)])
def test_a_crowd_is_answered(tmp_path, crowd, count, presents, stalls):
    trace = crowd(tmp_path / "trace", count)
    report = answer("report", trace, "--markers")
    assert (report["counts"]["presents"], len(report["stalls"])) == (presents, stalls)
    for command in commands(trace):
        dxparity(*command, preexec_fn=cap_memory)


@pytest.mark.parametrize("crowd, count, message", [
    (crowds.overlapping_sleeps, COUNT, OVERLAP),
    (crowds.threads_behind_one_queue, 30_000, OVERLAP), (crowds.threads_behind_one_worker, 30_000, OVERLAP)])
def test_too_much_is_refused_and_a_cut_of_it_is_not(tmp_path, crowd, count, message):
    trace = crowd(tmp_path / "trace", count)
    for command in commands(trace)[:-1]:
        assert message in refusal(*command, preexec_fn=cap_memory)
    assert os.listdir(tmp_path) == ["trace"]
    assert answer("report", trace, "--to", 1.5)["counts"]["presents"] == 1


def test_diff_refuses_what_would_fill_memory(tmp_path):
    trace = crowds.threads_in_one_marker(tmp_path / "trace", 10_000)
    assert OVERLAP in refusal("diff", trace, trace, preexec_fn=cap_memory)


def test_a_name_past_the_limit(tmp_path):
    assert "and the limit is 16 KiB" in refusal("report", crowds.long_process_name(tmp_path / "trace", 10))
    passes = answer("report", crowds.long_pass_name(tmp_path / "trace", 10))["processes"][0]["passes"]
    assert len(passes[0]["name"]) == 16 * 1024, "what a PIX blob formats to is cut"


def test_a_page_limits_its_rows(tmp_path):
    trace = crowds.queues(tmp_path / "trace", COUNT - 2000)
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
    assert len(result["notes"]) == 1000 and 0 < len(result["setup"]) <= 2000


@capped_only
def test_memory_that_runs_out_is_named_and_a_part_of_the_trace_is_read(tmp_path):
    trace = floods.dxp_frames(tmp_path / "trace", 3_000_000)
    capped = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (300_000_000,) * 2)}
    assert "--from and --to" in refusal("view", trace, "-o", tmp_path / "out.html", **capped)
    assert os.listdir(tmp_path) == ["trace"]
    part = json.loads(dxparity("report", trace, "--json", "--from", 50_000, "--to", 51_000, **capped).stdout)
    assert part["counts"]["presents"] > 0 and "read only from 10 s before" in str(part["notes"])
    trace.unlink()
