"""Recording Direct3D 12 on Wine's own runtime."""

import pytest

from support import dxp
from support.paths import BUILD
from support.proxy import PROGRAMS
from support.recorded import cpu_ticks, play

EXAMPLE = BUILD / "win64/examples/frames/frames.exe"


@pytest.fixture(scope="module")
def odd(tmp_path_factory, wine):
    return play(tmp_path_factory.mktemp("odd"), wine, PROGRAMS / "submitter.exe", "odd")


def test_the_last_release_destroys_the_device(odd):
    assert odd[0].split() == ["0"]


def test_each_execution_has_times_of_its_own(odd):
    recording = odd[1]
    times = {item.execution: item.timestamps for item in recording.of("gpu_times")}
    assert sorted(times) == [1, 2, 3, 4] and not recording.notes
    in_order = [value for _, (start, end, *events) in sorted(times.items()) for value in (start, *events, end)]
    assert len(in_order) == 4 * 5 and in_order == sorted(in_order) and in_order[0]


def test_queues_keep_their_names(odd):
    (queue,) = odd[1].of("queue", arg=dxp.QUEUE["copy"])
    assert odd[1].of("object_name", object=queue.object)[-1].text == "Uploads"


def test_a_timeout_and_a_poll_with_sleeps_are_one_call_each(odd):
    assert [call.value for call in odd[1].of("call", arg=dxp.CALL["fence_timeout"])] == [1]
    assert [call.value for call in odd[1].of("call", arg=dxp.CALL["fence_poll"])] == [4]


def test_gpu_work_lies_between_its_submission_and_its_fence(odd):
    recording = odd[1]
    submit = recording.of("submit")[-1]
    (times,) = recording.of("gpu_times", execution=submit.first_execution)
    start, end, error = cpu_ticks(recording, submit.queue, times)
    (wait,) = recording.of("call", arg=dxp.CALL["fence_wait"], value=3)
    assert submit.ticks - error <= start <= end <= wait.end + error


def test_the_example_draws_the_same_pixels_while_recorded_and_padded(tmp_path, wine):
    arguments = ["--frames", "4", "--checksum"]
    plain, _ = play(tmp_path / "plain", wine, EXAMPLE, *arguments, DXPARITY_RECORD="")
    recorded, recording = play(tmp_path / "recorded", wine, EXAMPLE, *arguments, DXPARITY_PAD="any")
    checksums = [[line for line in text.splitlines() if "checksum" in line] for text in (plain, recorded)]
    assert checksums[0] and checksums[0] == checksums[1]
    assert len(recording.of("present")) == 4 and recording.settings["resolution"] == "320x240"
    assert len(recording.of("gpu_times")) == sum(len(item.recordings) for item in recording.of("submit"))
