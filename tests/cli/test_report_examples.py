"""The examples, recorded under Wine: `report` names the cause that each scene has by construction.

DXPARITY_TEST_RUNS=20 repeats each scene."""

import os
import shutil
from collections import Counter

import pytest

from support.paths import STAGE
from support.tool import dxparity, dxparity_json, wine_version

RUNS = range(int(os.environ.get("DXPARITY_TEST_RUNS", 1)))
FRAMES = 16
MARKERS = ["Begin Scene", "Before Draw", "After Draw", "End Scene", "Before Present", "After Present"]


@pytest.fixture
def record(wine, tmp_path):
    def run(program, *arguments, options=()):
        for file in (STAGE / "lib/dxparity/examples").glob(f"{program}.*"):
            shutil.copy(file, tmp_path)
        dxparity("run", "--record", "run.dxp", *options, "--", f"{program}.exe", "--frames", FRAMES, *arguments,
                 cwd=tmp_path, env=wine)
        manifest = ["--manifest", "triangle9.man"] if program == "triangle9" else []
        result = dxparity_json("report", "run.dxp", "--markers", *manifest, cwd=tmp_path)
        assert result["lost"] == 0 and result["processes"][0]["frames"] == FRAMES
        assert result["clock_conflict_ms"] <= result["clock_error_ms"] < 0.5
        return {**result, **result["processes"][0]}
    return run


def main_cause(result, kind):
    """The reason and the blocker of most stalls of this kind, and in how many frames they come."""
    (cause, count), = Counter((stall["reason"], stall["blocked_by"]["name"]) for stall in result["stalls"]
                              if stall["kind"] == kind and stall["ms"] > 4).most_common(1)
    assert count > FRAMES / 2
    return cause


@pytest.mark.parametrize("run", RUNS)
def test_cpu_bound(record, run):
    result = record("frames", "--scene", "cpu-bound")
    assert result["bottleneck"] == "cpu" and 'in marker "Simulate"' in result["verdict"]


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("scene, bottleneck, kind, reason, name", [
    ("gpu-bound", "gpu", "cpu-gpu", "fence", "Lighting"),
    ("queue-wait", "sync", "gpu-gpu", "fence", "Shadows"),
    ("thread-wait", "sync", "cpu-cpu", "fence", "Stream textures"),
    ("present-block", "gpu", "present", "queue", "Lighting"),
    ("poll", "gpu", "cpu-gpu", "fence", "Lighting")])
def test_scenes_that_wait(record, wine, run, scene, bottleneck, kind, reason, name):
    result = record("frames", "--scene", scene)
    if scene == "present-block" and wine_version(wine) > 8:  # it blocks in ExecuteCommandLists instead
        assert result["bottleneck"] == bottleneck
        return
    assert (result["bottleneck"], *main_cause(result, kind)) == (bottleneck, reason, name)


def test_slowed_calls_are_slow_below_the_recorder(record):
    slowed = {"ExecuteCommandLists": ("ExecuteCommandLists", 3, 8), "Present": ("Present", 1, 20),
              "CreateCommittedResource": ("Create resource", 1, 4), "DrawInstanced": ("draws", 64, 0.2),
              "CreateRenderTargetView": ("descriptor calls", 61, 0.1)}
    options = [f"--slow-call {call}={round(ms * 1000)}" for call, (_, _, ms) in slowed.items()]
    result = record("frames", *"--cpu-ms 1 --buffers 1 --draws 61 --descriptors 61".split(), *" ".join(options).split())
    totals = {call["name"]: call["total_ms"] for call in result["calls"]}
    for name, count, ms in slowed.values():
        assert totals[name] > 0.9 * FRAMES * count * ms, name


@pytest.mark.parametrize("scene, work", [("cpu-bound", "Simulate"), ("thread-wait", "Stream")])
def test_a_frame_has_its_spin_and_its_sleep(record, scene, work):
    result = record("frames", "--scene", scene, "--cpu-ms", "2", "--slow", f"{work}=20", "--sleep", "30")
    assert 69 < result["frame_ms"]["median"] < 600


def test_a_compute_pass_has_its_time_between_its_timestamps(record):
    assert record("frames", "--scene", "queue-wait")["passes"][0]["name"] == "Shadows"


@pytest.mark.parametrize("detail, passes, executions", [("passes", 5, 3 * FRAMES), ("lists", 0, 3 * FRAMES),
                                                        ("off", 0, 0)])
def test_the_detail_of_gpu_times(record, detail, passes, executions):
    result = record("frames", "--scene", "gpu-bound", options=["--gpu-times", detail])
    assert (len(result["passes"]), result["counts"]["gpu_work"], result["bottleneck"]) == (
        passes, executions, "gpu" if executions else "unknown")


def test_every_d3d9_frame_has_its_markers_its_present_and_its_gpu_span(record):
    result = record("triangle9")
    assert result["counts"]["markers"] == 6 * FRAMES and len(result["marked_frames"]) == FRAMES
    for frame in result["marked_frames"]:
        events = frame["events"]
        assert [event["name"] for event in events if event["kind"] in ("marker", "present")] == [
            *MARKERS[:5], "Present", MARKERS[5]]
        assert sum("gpu_ms" in event for event in events) == 1


@pytest.mark.parametrize("run", RUNS)
def test_a_blocking_d3d9_present_is_named(record, run):
    result = record("triangle9", "--block-present")
    assert (result["bottleneck"], main_cause(result, "present")[0]) == ("gpu", "queue")


@pytest.mark.parametrize("index", range(6))
def test_a_sleep_between_d3d9_markers_is_blamed_there(record, index):
    result = record("triangle9", "--sleep-after", f"{index + 1}=30")
    assert f'between markers "{MARKERS[index]}" and "{MARKERS[(index + 1) % 6]}"' in result["verdict"]
    assert (result["bottleneck"], main_cause(result, "cpu-cpu")[1]) == ("cpu", MARKERS[index])
