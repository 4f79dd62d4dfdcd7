"""What the proxy hides of a runtime's features, on a mock that has them all and on Wine's own."""

import pytest

from support.gfxr import write_profile
from support.proxy import Game

NO_INTERFACE = 0x80004002
QUESTIONS = ["support 27 0 0 0", "support 30 0 0 0 0 0", "support 32 0 0", "support 53 0 0 0 0", "support 54 0",
             "support 7 0x69", "levels 0xb000 0xc200"]
UNHIDDEN = [(100,) * 3, (100,) * 5, (100,) * 2, (100,) * 4, (100,), (0x69,), (0xC200,)]


@pytest.fixture
def mocked(tmp_path, wine):
    return Game(tmp_path, wine, mock=True)


@pytest.mark.parametrize("pad, answers", [
    ("any", [(100, 100, 0), (0, 0, 0, 0, 100), (0, 0), (0, 100, 100, 100), (0,), (0x66,), (0xB000,)]),
    ("steam-deck", [(100, 100, 11), (100, 100, 2, 100, 100), (10, 90), (0, 100, 100, 100), (0,), (0x66,), (0xC200,)])])
def test_a_target_lowers_the_answers_and_pads_structures(mocked, pad, answers):
    assert mocked.play(*QUESTIONS, "structure", device="create 8", pad=pad) == answers + [(2048, 1024, 512)]
    assert "hidden: tight alignment; the game is offered no tight alignment" in mocked.log()


@pytest.mark.parametrize("options, sizes", [({"pad": "6x"}, 1024), ({"pad": "any", "DXPARITY_HIDE": "none"}, 2048)])
def test_a_factor_hides_nothing_and_a_target_need_not(mocked, options, sizes):
    *answers, structure, _ = mocked.play(*QUESTIONS, "structure", "device query 14", device="create 8", **options)
    assert answers == UNHIDDEN and structure[0] == sizes and "hidden" not in mocked.log()


def test_a_profile_without_features_hides_nothing(mocked):
    write_profile(mocked.folder / "old.tsv", {})
    assert mocked.play(*QUESTIONS, device="create 8", pad="old.tsv") == UNHIDDEN and "hidden: nothing" in mocked.log()


@pytest.mark.parametrize("way", ["query", "create", "factory"])
def test_a_newer_device_is_refused(mocked, way):
    assert mocked.play("device query 12", f"device {way} 14", pad="any", status=1) == [(), (NO_INTERFACE,)]
    assert "hidden: ID3D12Device14; the game is offered ID3D12Device12" in mocked.log()


def test_lists_are_hidden_and_nothing_is_claimed_beyond_the_runtime(tmp_path, wine):
    game, options = Game(tmp_path, wine), "support 0" + " 0" * 15
    own = game.play(options, "support 7 0x51", "lists")
    write_profile(tmp_path / "target.tsv", {}, list_interface=1, tiled_resources=4, shader_model="0x68")
    assert own[2] == (1, 1)
    assert game.play(options, "support 7 0x51", "lists", "lists", pad="target.tsv") == own[:2] + [(1, 0)] * 2
