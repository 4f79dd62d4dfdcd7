"""The work that the recorder counts in real runs, and what `diff` makes of it."""

import pytest

from support import dxp
from support.paths import BUILD
from support.proxy import PROGRAMS
from support.recorded import play
from support.tool import dxparity_json

EXAMPLE = BUILD / "win64/examples/frames/frames.exe"


def record(folder, wine, *arguments, **variables):
    play(folder, wine, EXAMPLE, "--frames", "8", *arguments, **variables)
    return folder / "run.dxp"


@pytest.fixture(scope="module")
def usual(tmp_path_factory, wine):
    return record(tmp_path_factory.mktemp("usual"), wine, "--draws", "24")


def test_three_times_the_draws_is_other_work(tmp_path, wine, usual):
    result = dxparity_json("diff", usual, record(tmp_path, wine, "--draws", "72"))
    (draws,) = result["work"]["differences"]
    assert result["same_work"] is False and (draws["kind"], draws["b"] - draws["a"]) == ("draws", 48)


@pytest.mark.parametrize("arguments, gpu_times, missing", [
    ([], "passes", []), (["--no-passes"], "passes", []), (["--slow", "Post=10"], "inferred", []),
    ([], "lists", ["targets", "shaders"]), ([], "off", ["targets", "shaders"])])
def test_equal_runs_do_the_same_work_however_they_are_recorded(tmp_path, wine, usual, arguments, gpu_times, missing):
    result = dxparity_json("diff", usual,
                           record(tmp_path, wine, "--draws", "24", *arguments, DXPARITY_GPU_TIMES=gpu_times))
    assert result["same_work"] is True and result["work"]["not_compared"] == missing


def test_a_list_holds_each_kind_of_work_with_that_of_its_bundle(tmp_path, wine):
    _, recording = play(tmp_path, wine, PROGRAMS / "commands.exe", "kinds", mock=True)
    (submitted,) = {item.recordings[0] for item in recording.of("submit")}
    (whole,) = recording.of("list", recording=submitted)
    shaders = [key for key in dxp.LIST_WORK.unpack(whole.data)[8:20] if key]
    assert (whole.draws, whole.dispatches, len(shaders)) == (6, 2, 4)
    assert whole.data == dxp.list_work([(128, 128)], shaders, copies=2, clears=2, rays=1, builds=1, indirect=2)


def test_calls_that_fail_are_recorded(tmp_path, wine):
    _, recording = play(tmp_path, wine, PROGRAMS / "commands.exe", "fails")
    assert [item.arg for item in recording.of("failure")] == list(dxp.FAILURE.values())
