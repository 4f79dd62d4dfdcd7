"""The examples, recorded under Wine: `report` names the cause that each scene has by construction.

DXPARITY_TEST_RUNS=20 repeats each scene."""

import os
import shutil
from collections import Counter

import pytest

from support.paths import STAGE
from support.tool import dxparity, dxparity_json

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
def test_scenes_that_wait(record, run, scene, bottleneck, kind, reason, name):
    result = record("frames", "--scene", scene)
    assert (result["bottleneck"], *main_cause(result, kind)) == (bottleneck, reason, name)


def test_a_compute_pass_has_its_time_between_its_timestamps(record):
    assert record("frames", "--scene", "queue-wait")["passes"][0]["name"] == "Shadows"


@pytest.mark.parametrize("detail, passes, executions", [("passes", 5, 3 * FRAMES), ("lists", 0, 3 * FRAMES),
                                                        ("off", 0, 0)])
def test_the_detail_of_gpu_times(record, detail, passes, executions):
    result = record("frames", "--scene", "gpu-bound", options=["--gpu-times", detail])
    assert (len(result["passes"]), result["counts"]["gpu_work"], result["bottleneck"]) == (passes, executions, "gpu")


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
