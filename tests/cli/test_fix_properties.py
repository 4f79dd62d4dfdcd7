"""Seeded random heaps hold `check` and `fix` to their rules."""

import pytest

from support.gfxr import UNIT, write_profile
from support.random_heaps import Game, overlap
from support.render_graphs import render_graph
from support.sizes import judged_growth
from support.tool import dxparity, dxparity_json


def prepare(game, folder):
    return game.capture.save(folder / "in.gfxr"), folder / "out.gfxr", write_profile(folder / "target.tsv", game.target)


def assert_finished(repaired, profile, folder):
    dxparity("check", repaired, "--target", profile)
    dxparity("fix", repaired, "-o", folder / "again.gfxr", "--target", profile)
    assert (folder / "again.gfxr").read_bytes() == repaired.read_bytes()


@pytest.mark.parametrize("seed", range(20))
def test_check_counts_what_comparing_every_pair_counts(seed, tmp_path):
    game = Game(seed, alias_rate=0.2)
    # Two resources that map one tile make one placement, so the counts are compared without tiles.
    while any(thing.tile for thing in game.things):
        game = Game(seed := seed + 1000, alias_rate=0.2, heaps=2)
    original, _, profile = prepare(game, tmp_path)

    overlaps = sum(overlap(a.offset, game.target[a.desc][0], b.offset, game.target[b.desc][0])
                   and not game.are_aliases(a, b) for a, b in game.pairs())
    failing = sum(thing.offset + size > game.heap_sizes[thing.heap] or thing.offset % alignment > 0 or alignment > UNIT
                  for thing in game.things for size, alignment in [game.target[thing.desc]])
    result = dxparity_json("check", original, "--target", profile, status=1)["targets"][0]
    assert (result["failing_calls"], result["overlaps"]) == (failing, overlaps)
    assert (len(result["failures"]), len(result["overlapping"])) == (failing, overlaps)


@pytest.mark.parametrize("asks", [True, False], ids=["sizes-recorded", "sizes-unknown"])
@pytest.mark.parametrize("seed", range(20))
def test_heaps_without_aliases_are_always_repaired(seed, asks, tmp_path):
    """Where the sizes at capture are unknown, the result is still sound at them."""
    game = Game(seed, alias_rate=0, asks=asks)
    original, repaired, profile = prepare(game, tmp_path)
    dxparity("fix", original, "-o", repaired, "--target", profile)
    game.judge(original, repaired)
    assert_finished(repaired, profile, tmp_path)


@pytest.mark.parametrize("alias_rate", [0.1, 0.5])
def test_heaps_with_aliases_are_always_repaired(alias_rate, tmp_path):
    for seed in range(100):
        game = Game(seed, alias_rate, heaps=1)
        original, repaired, profile = prepare(game, tmp_path)
        dxparity("fix", original, "-o", repaired, "--target", profile)
        game.judge(original, repaired)
        assert_finished(repaired, profile, tmp_path)


@pytest.mark.parametrize("seed", range(8))
def test_render_graphs_are_repaired(shared, seed, tmp_path):
    original, repaired = render_graph(shared, seed).save(tmp_path / "in.gfxr"), tmp_path / "out.gfxr"
    dxparity("check", original, status=1)
    dxparity("fix", original, "-o", repaired)
    assert judged_growth(shared, repaired, "proton-*", original) < 2.5


@pytest.mark.parametrize("seed", range(10))
def test_a_source_profile_stands_in_for_the_size_queries(seed, tmp_path):
    game = Game(seed, alias_rate=0.2, asks=False)
    original, repaired, profile = prepare(game, tmp_path)
    source = write_profile(tmp_path / "source.tsv", game.source)
    dxparity("fix", original, "-o", repaired, "--target", profile, "--source", source)
    game.judge(original, repaired)
    assert_finished(repaired, profile, tmp_path)
