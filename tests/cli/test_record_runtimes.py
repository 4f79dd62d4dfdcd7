"""Recording on stand-ins for Microsoft's runtime, vkd3d-proton on NVIDIA, Steam's overlay and Streamline."""

import shutil

import pytest

from support import dxp
from support.proxy import PROGRAMS
from support.recorded import play
from support.spans import spans_of


@pytest.fixture
def run(tmp_path, wine):
    def run(mode, *arguments):
        printed, recording = play(tmp_path, wine, PROGRAMS / "runtimes.exe", *arguments, mock=True, **{mode: "1"})
        return [list(map(int, line.split())) for line in printed.splitlines()], recording
    return run


def short_counts(recording):
    return {note.split("count of ")[1].split(" may")[0] for note in recording.notes if "took over" in note}


def draws(recording):
    return [item.draws for item in sorted(recording.of("list"), key=lambda item: item.ticks)]


@pytest.mark.parametrize("seed", range(5))
def test_every_call_reaches_its_original_and_is_counted(run, seed):
    (made, received), recording = run("MOCK_BYPASS", "random", str(seed))
    counted = [sum(item.calls for item in recording.of("tally", arg=dxp.TALLY[kind]))
               for kind in ("draw", "dispatch", "descriptor")]
    assert made == received == counted and min(made) > 1000
    assert sum(draws(recording)) == made[0] and not short_counts(recording)
    assert len(recording.of("list")) == len(recording.of("submit")) == len(recording.of("gpu_times"))
    named = {item.object for item in recording.of("object_name", text="List")}
    assert named == {item.list for item in recording.of("list")}


def test_slots_that_are_taken_in_an_open_list_are_named_and_hooked_again(run):
    ((received, *_),), recording = run("MOCK_BYPASS", "slots")
    assert received == 21 and draws(recording) == [1, 10]
    assert short_counts(recording) == {"draws", "dispatches", "descriptor calls"}


def test_a_list_that_lost_every_hook_is_found_at_its_submission(run):
    ((received, *_),), recording = run("MOCK_BYPASS", "vtable")
    assert received == 21 and draws(recording) == [1, 0, 10] and {"draws", "lists"} <= short_counts(recording)
    assert len({item.recordings[0] for item in recording.of("submit")}) == 3


def test_a_third_partys_hook_that_is_copied_counts_no_call_twice(run):
    ((its_calls,), (received, *_)), recording = run("MOCK_BYPASS", "third-party")
    assert its_calls == received == 20 and draws(recording) == [10, 10]


def test_batched_work_keeps_its_own_time(run, tmp_path):
    _, recording = run("MOCK_PROTON", "batches")
    passes = sorted(spans_of(tmp_path / "run.dxp").of("pass"), key=lambda span: span.start)
    lengths = [(span.end - span.start) / 1e6 for span in passes]
    assert len(lengths) == 6 and min(lengths[0:2] + lengths[3:5]) > 15, passes
    assert not recording.of("tally", arg=dxp.TALLY["barrier"])


def test_a_queue_that_only_transfers_gets_no_query(run):
    _, recording = run("MOCK_PROTON", "copy-queue")
    assert len(recording.of("submit")) == 2 and not recording.of("gpu_times")
    assert [note for note in recording.notes if note.startswith("Copy queues")]


@pytest.mark.parametrize("order", ["first", "last", "both"])
def test_an_overlay_that_detours_present_sees_each_one_once(tmp_path, wine, order):
    printed, recording = play(tmp_path, wine, PROGRAMS / "overlay.exe", order)
    presents = recording.of("present")
    assert int(printed) == len(presents) == 8 and len({item.swap_chain for item in presents}) == 4


def test_the_set_up_is_that_of_the_adapter_that_presents(tmp_path, wine):
    _, recording = play(tmp_path, wine, PROGRAMS / "adapters.exe", "plain", mock=True)
    assert (recording.settings["gpu"], recording.settings["driver"]) == ("GPU 1", "1.0.0.0")
    assert "frame_generation" not in recording.settings and not recording.notes
    latest = max(recording.of("memory"), key=lambda item: item.ticks)
    assert {item.budget for item in recording.of("memory", arg=latest.arg)} == {2 << 30}


def test_streamlines_queue_is_unwrapped_and_its_frames_are_in_doubt(tmp_path, wine):
    shutil.copy(PROGRAMS / "mock_driver.dll", tmp_path / "sl.dlss_g.dll")
    _, recording = play(tmp_path, wine, PROGRAMS / "adapters.exe", "streamline", mock=True)
    (queue,) = recording.of("object_name", text="Presenter")
    assert [item.queue for item in recording.of("present")] == [queue.object] * 2
    assert recording.settings["frame_generation"] == "DLSS is loaded"
    assert [note for note in recording.notes if "cannot tell" in note]
