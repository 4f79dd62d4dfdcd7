"""Calls that can be slow, the recorder's own time, and lists in flight, on live programs."""

import shutil
import subprocess

import pytest

from support.paths import BUILD, STAGE
from support.proxy import PROGRAMS
from support.recorded import play
from support.spans import spans_of
from support.tool import dxparity_json

DELAY_MS = 60
QUICK_CALLS = 5000

# In the order that slow_calls.c makes them. The first thing that a submission asks of the runtime is the recorder's.
NAMES = ["MakeResident", "MakeResident", "Evict", "SetResidencyPriority", "Query size or layout",
         "Create root signature", "Create descriptor heap", "Create query heap", "Create command signature",
         "Create allocator", "Create command list", "Create queue", "Create fence", "Copy or resolve", "Set pipeline",
         "Close command list", "Recorder: timing submissions", "Reset allocator", "Reset command list",
         "UpdateTileMappings", "CopyTileMappings", "Map", "Unmap", "WriteToSubresource", "ReadFromSubresource",
         "Last Release"]


def calls_of(folder):
    return {call["name"]: call for call in dxparity_json("report", folder / "run.dxp")["processes"][0]["calls"]}


@pytest.fixture(scope="module")
def methods(tmp_path_factory, wine):
    folder = tmp_path_factory.mktemp("methods")
    return folder, play(folder, wine, PROGRAMS / "slow_calls.exe", "methods", mock=True)[1]


def test_a_delay_under_each_call_is_named_as_that_call(methods):
    spans = spans_of(methods[0] / "run.dxp")
    slow = [span for span in spans.of("call") if span.end - span.start > 0.95e6 * DELAY_MS]
    markers = sorted(spans.of("marker"), key=lambda span: span.start)
    for marker, name in zip(markers, NAMES, strict=True):
        assert name in [span.name for span in slow if marker.start <= span.start < marker.end], marker.name


def test_the_delays_are_the_runtimes_but_for_the_recorders_own(methods):
    (process,) = dxparity_json("report", methods[0] / "run.dxp")["processes"]
    layers = {name: ms * len(NAMES) / DELAY_MS for name, ms in process["layers_ms"].items()}
    assert process["frames"] == len(NAMES) + 1  # the first has no length
    assert layers["runtime"] > 0.95 * (len(NAMES) - 1) and layers["recorder"] > 0.95


def test_quick_calls_are_counted_without_a_record_each(methods):
    folder, recording = methods
    counts = {name: call["count"] for name, call in calls_of(folder).items()}
    assert (counts["Map"], counts["Last Release"]) == (QUICK_CALLS + 1, 1)
    assert (counts["descriptor copies"], counts["descriptor calls"]) == (QUICK_CALLS, 2 * QUICK_CALLS)
    assert len(recording.of("slow_call", "quick_calls", "tally")) < QUICK_CALLS / 20


def test_a_slow_resize(tmp_path, wine):
    play(tmp_path, wine, PROGRAMS / "slow_calls.exe", "resize")
    assert calls_of(tmp_path)["ResizeBuffers"]["total_ms"] > 0.95 * DELAY_MS


def test_slow_locks_of_direct3d_9(tmp_path, wine):
    for file in (STAGE / "lib/dxparity/d3d9.dll", STAGE / "lib/dxparity/dxparity.dll", PROGRAMS / "slow_locks.exe"):
        shutil.copy(file, tmp_path)
    variables = {"DXPARITY_RECORD": "run.dxp", "WINEDLLOVERRIDES": wine["WINEDLLOVERRIDES"] + ";d3d9=n,b"}
    done = subprocess.run(["wine", "slow_locks.exe"], cwd=tmp_path, env=wine | variables, stdout=subprocess.PIPE,
                          text=True, timeout=120, check=True)
    calls = calls_of(tmp_path)
    assert done.stdout.split() == ["1", "0"] and calls["Last Release"]["count"] == 1
    assert calls["Lock"]["count"] == 4 and calls["Lock"]["total_ms"] > 0.95 * 4 * DELAY_MS


def assert_all_have_times(recording, count):
    times = [item for item in recording.of("gpu_times") if all(item.timestamps)]
    assert sorted(item.execution for item in times) == list(range(1, count + 1)) and not recording.notes

    # A time that was left over from an earlier use of its query would break the queue's order.
    ticks = [tick for item in sorted(times, key=lambda item: item.execution) for tick in item.timestamps[:2]]
    assert ticks == sorted(ticks)


def test_every_list_has_its_times_at_400_submissions_a_frame(tmp_path, wine):
    options = "--headless --frames 4 --lists 400 --submissions 400 --draws 0 --simulate-ms 0 --physics-ms 0"
    assert_all_have_times(play(tmp_path, wine, BUILD / "win64/examples/jobs/jobs.exe", *options.split())[1], 1600)


def test_thousands_of_lists_in_flight_keep_their_times(tmp_path, wine):
    assert_all_have_times(play(tmp_path, wine, PROGRAMS / "slow_calls.exe", "in-flight")[1], 6000)
