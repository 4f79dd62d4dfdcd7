"""`run --label`, from the command line to `trend`."""

import shutil

import pytest

from support.gfxr import Capture
from support.paths import STAGE
from support.proxy import PROGRAMS
from support.tool import dxparity, dxparity_json, refusal


def test_a_label_names_the_build_and_is_no_difference_in_the_set_up(tmp_path, wine):
    game, labels = shutil.copy(STAGE / "lib/dxparity/examples/frames.exe", tmp_path), ['Revert "fix #12"', "v2 ; né"]
    for index, label in enumerate(labels):
        dxparity("run", "--record", tmp_path / f"{index}.dxp", "--label", label, "--", game, "--frames", 12, env=wine)
    builds = dxparity_json("trend", tmp_path / "0.dxp", tmp_path / "1.dxp")["builds"]
    assert [build["label"] for build in builds] == labels
    assert "label" not in [change["key"] for change in builds[1]["setup"]]


def test_a_replay_takes_one_too(tmp_path, wine):
    capture = Capture(exe=b"game.exe")
    capture.swap_chain(640, 480)
    for _ in range(12):
        capture.end_frame()
    replayer = shutil.copy(PROGRAMS / "stand_in_replayer.exe", tmp_path / "gfxrecon-replay.exe")
    dxparity("replay", capture.save(tmp_path / "game.gfxr"), "--replayer", replayer, "--record", tmp_path / "run.dxp",
             "--label", "v1", "--runs", 1, "--warm-ups", 0, "--", "--presents", 12, env=wine)
    (path,) = tmp_path.glob("*.dxp")
    assert "have the label v1" in refusal("trend", path, path)


@pytest.mark.parametrize("words, message", [(["--label", "x"], "needs --record"),
                                            (["--record", "a.dxp", "--label", "a\nb"], "one line"),
                                            (["--record", "a.dxp", "--label", "x" * 201], "at most 200")])
def test_mistakes_are_named(tmp_path, words, message):
    assert message in refusal("run", *words, "--", "game.exe", cwd=tmp_path)
