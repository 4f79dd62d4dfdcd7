"""Recording Direct3D 12's rarer features: on Wine's own runtime where it has them, else on a mock."""

import struct
import time

import pytest

from support import dxp
from support.proxy import PROGRAMS
from support.recorded import cpu_ticks, following, play, stage
from support.tool import dxparity

FEATURES = PROGRAMS / "features.exe"


@pytest.fixture
def scene(tmp_path, wine):
    return lambda name, **options: play(tmp_path, wine, FEATURES, name, **options)


def calls(recording, kind):
    return recording.of("call", arg=dxp.CALL[kind])


def spans(recording):
    return [item.timestamps[:2] for item in sorted(recording.of("gpu_times"), key=lambda item: item.execution)]


def test_a_bundle_counts_in_each_execution_and_takes_no_query(scene):
    _, recording = scene("bundles", mock=True)
    assert sorted(item.draws for item in recording.of("list")) == [3, 6]
    assert sum(item.calls for item in recording.of("tally", arg=dxp.TALLY["draw"])) == 3
    begins = recording.of("list_event", arg=dxp.EVENT["begin"])
    assert {item.data: item.timestamp for item in begins} == {b"Inner\0": dxp.NO_TIMESTAMP, b"Outer\0": 0}
    ((start, end, outer_end),) = (item.timestamps for item in recording.of("gpu_times"))
    assert start < outer_end <= end


@pytest.mark.parametrize("detail", ["passes", "lists"])
@pytest.mark.parametrize("mode", [{}, {"MOCK_BYPASS": "1"}])
def test_nothing_comes_between_the_lists_of_a_suspended_pass(scene, detail, mode):
    first, second, third = spans(scene("passes", mock=True, DXPARITY_GPU_TIMES=detail, **mode)[1])
    assert 0 < first[0] < first[1] == second[0] < second[1] == third[0] < third[1]


def test_a_suspended_pass_from_before_the_recording_keeps_its_time(tmp_path, wine):
    environment = stage(tmp_path, wine, FEATURES, mock=True) | {"DXPARITY_PAUSED": "1"}
    with following(tmp_path, environment, "follow-passes") as step:
        step()
        dxparity("trigger", "--start", env=environment)
        step()
    first, second, third, _ = spans(dxp.read(tmp_path / "run.dxp"))
    assert 0 < first[0] == first[1] == second[0] == second[1] == third[0] < third[1]


def test_the_drivers_calibration_is_used(scene):
    _, recording = scene("passes", mock=True)
    assert {item.arg for item in recording.of("calibration")} == {0}
    (submit,) = recording.of("submit")
    for times in recording.of("gpu_times"):
        start, end, error = cpu_ticks(recording, submit.queue, times)
        slack = error + (submit.end - submit.ticks) / 100  # the CPU's rate is known from a short run only
        assert submit.ticks - slack <= start < end <= submit.end + slack


def test_a_wait_for_several_fences_names_those_that_it_waited_for(scene):
    _, recording = scene("fences", mock=True)
    (late,) = (item.object for item in recording.of("object_name", text="Late"))
    assert [(call.fence, call.value) for call in calls(recording, "fence_wait")] == [(late, n) for n in (1, 2, 3, 4)]
    assert [(call.fence, call.value) for call in calls(recording, "fence_timeout")] == [(late, 5)]


def test_libraries_and_state_objects_give_pipelines_with_one_first_use(scene):
    _, recording = scene("pipelines", mock=True)
    _, *pipelines = (call.object for call in calls(recording, "create_pipeline"))
    uses = recording.of("list_event", arg=dxp.EVENT["new_pipeline"])
    assert len(set(pipelines)) == 3 and [int.from_bytes(item.data, "little") for item in uses] == pipelines


def test_frame_latency_waits_name_their_swap_chain(scene):
    _, recording = scene("latency")
    presents = recording.of("present")
    assert len(presents) == 5
    assert [call.object for call in calls(recording, "latency_wait")] == [presents[0].swap_chain] * 6


def test_a_closed_latency_handle_may_become_a_fences_event(scene):
    reused, recording = scene("latency")
    assert reused.split() == ["1"] and calls(recording, "fence_wait")[-1].value == 6


def test_a_second_device_outlives_the_first(scene):
    left, recording = scene("devices")
    queues = {item.object for item in recording.of("queue")}
    assert left.split() == ["0"] and len(queues) == 2 and not recording.notes
    assert {item.queue for item in recording.of("calibration")} == queues
    assert [0 < start <= end for start, end in spans(recording)] == [True] * 3


def test_the_game_sees_only_its_own_references(tmp_path, wine):
    plain, _ = play(tmp_path / "plain", wine, FEATURES, "counts", DXPARITY_RECORD="")
    recorded, recording = play(tmp_path / "recorded", wine, FEATURES, "counts")
    assert recorded == plain and plain.splitlines()[-1] == "3 2"
    assert len(recording.of("gpu_times")) == 3 and recording.settings["runtime"].startswith("Wine's vkd3d")


def test_hooks_never_write_to_their_callers_variables(scene):
    _, recording = scene("frame", mock=True)
    assert [item.dispatches for item in recording.of("list")] == [1]


def test_what_the_headers_lack_has_the_sdks_slots_and_sizes(scene):
    printed, recording = scene("newest", mock=True)
    draw, _ = recording.of("stretch")
    assert printed.split() == ["1"] and struct.unpack_from("<8xII", draw.data) == (96, 64)
    assert [(item.draws, item.dispatches) for item in recording.of("list")] == [(1, 1)]
    hash_of_a = 0xaf63bd4c8601b7be
    assert hash_of_a in [int.from_bytes(item.data[:8], "little") for item in recording.of("pipeline")]
    assert not [note for note in recording.notes if "stream" in note]


def check_stands_alone(recording):
    (queue,) = recording.of("object_name", text="Main")
    assert recording.finished and recording.of("queue", object=queue.object) and recording.settings["runtime"]
    assert recording.of("calibration", queue=queue.object) and not recording.notes
    submitted = {number for item in recording.of("submit") for number in item.recordings}
    assert submitted <= {item.recording for item in recording.of("list")}


def test_two_triggered_recordings_each_stand_alone(tmp_path, wine):
    environment = stage(tmp_path, wine, FEATURES) | {"DXPARITY_PAUSED": "1"}
    with following(tmp_path, environment, "follow") as step:
        for _ in range(2):
            step()
            dxparity("trigger", "--start", env=environment)
            step()
            dxparity("trigger", "--stop", env=environment)
    for name in ("run.dxp", "run-2.dxp"):
        recording = dxp.read(tmp_path / name)
        check_stands_alone(recording)
        assert [len(item.timestamps) for item in recording.of("gpu_times")] == [2, 3]  # an old list has no passes


def test_delay_and_duration_cut_a_busy_program(tmp_path, wine):
    environment = stage(tmp_path, wine, FEATURES) | {"DXPARITY_DELAY": "0.5", "DXPARITY_DURATION": "1"}
    path, deadline = tmp_path / "run.dxp", time.monotonic() + 60
    with following(tmp_path, environment, "follow") as step:
        while not (path.exists() and dxp.read(path).finished):
            assert time.monotonic() < deadline
            step()
        step()
    recording = dxp.read(path)
    check_stands_alone(recording)
    assert len(recording.of("gpu_times")) >= max(len(recording.of("submit")) - 2, 1)


def test_exit_waits_for_the_last_gpu_times(scene):
    ((start, end),) = spans(scene("leave")[1])
    assert 0 < start <= end


def test_a_busy_gpu_is_measured_rarely_and_never_during_exit(scene):
    printed, recording = scene("idle", mock=True, MOCK_BUSY="1")
    tries, milliseconds = map(int, printed.split())
    saved_up, rest_ms = 10, 200
    assert 0 < tries <= saved_up + milliseconds / rest_ms + 1
    assert {item.arg for item in recording.of("calibration")} == {1}
