"""Sides that differ in their pacing, and gates on any figure or pass."""

from functools import partial

import pytest
from pytest import approx

from support.frame_logs import Noise, write_presentmon
from support.model_game import Game
from support.screen_logs import count_flagged, every_fourth, repeating, spiky, steady, write_log, write_side
from support.tool import dxparity, dxparity_json, refusal


def gated(sides, *gates, limit=5, status):
    return dxparity_json("diff", *sides, "--fail-above", limit, *(f"--gate={gate}" for gate in gates), status=status)


@pytest.mark.parametrize("runs", [1, 2, 3])
@pytest.mark.parametrize("columns", ["v1", "v2", "current"])
def test_dropped_frames_and_latency_are_not_the_same(tmp_path, runs, columns):
    sides = (write_side(tmp_path / "a", runs, steady, columns=columns),
             write_side(tmp_path / "b", runs, steady, 10, latency=41, drops=every_fourth, columns=columns))
    result = gated(sides, status=3)
    assert result["verdict"] == "unclear" and {"dropped_percent", "latency_ms"} <= {*result["pacing"]["worse"]}
    assert result["summary"].startswith("B's pacing is worse: it drops 25.0% of its frames against A's 0.0%; its "
                                        "latency is 41.0 ms against 8.0")
    assert "In B, every fourth frame is dropped." in result["summary"]
    for key, values in {"dropped_percent": (0, 25), "latency_ms": (8, 41), "displayed_ms": (8, 32 / 3)}.items():
        assert (result[key]["a"], result[key]["b"]) == approx(values, abs=0.03) and result[key]["verdict"] == "slower"
    assert [gate["result"] for gate in gated(sides, "dropped", "latency", status=1)["gates"]] == ["failed"] * 2
    assert gated(sides[::-1], "dropped", "latency", status=0)["headline"].startswith("B's pacing is better")


@pytest.mark.parametrize("runs", [1, 3])
@pytest.mark.parametrize("cycle, count", [([5.5, 12.5], 1200), ([5.5, 12.5], 1201), ([12.5, 5.5], 1201),
                                          ([5.5, 12.5] * 20 + [5.5], 1230), ([7, 7, 13], 1200)])
def test_uneven_frames_get_no_faster_median(tmp_path, runs, cycle, count):
    a = write_side(tmp_path / "a", runs, partial(steady, sum(cycle) / len(cycle)))
    b = write_side(tmp_path / "b", runs, partial(repeating, cycle, count))
    for warm_up in ([], ["--warm-up", 0]):
        result = dxparity_json("diff", a, b, "--run-noise", 1, *warm_up)
        assert (result["verdict"], result["median_ms"]["verdict"]) == ("unclear", "unclear")
        assert "variation_ms" in result["pacing"]["worse"] and result["hitches_per_1000"]["b"] == 0
        assert ("alternate between 5.5 and 12.5 ms" if 5.5 in cycle else "every third frame") in result["summary"]


def test_alternating_frames_that_are_all_faster_have_a_faster_median(tmp_path):
    result = dxparity_json("diff", write_side(tmp_path / "a", 3, partial(steady, 20)),
                           write_side(tmp_path / "b", 3, partial(repeating, [5.5, 12.5])))
    assert result["verdict"] == result["median_ms"]["verdict"] == "faster"
    assert result["headline"].startswith("B's pacing is worse")
    assert "In the mean, B is 11.0 ms faster" in result["headline"]


def test_even_presents_that_reach_the_screen_unevenly(tmp_path):
    result = dxparity_json("diff", write_side(tmp_path / "a", 3, steady, latency=10),
                           write_side(tmp_path / "b", 3, steady, 10, latency=[8, 12] * 600))
    assert (result["verdict"], result["pacing"]["worse"]) == ("unclear", ["displayed_variation_ms"])


@pytest.mark.parametrize("runs", [1, 3])
def test_a_gate_fails_on_the_tail_at_an_equal_mean(tmp_path, runs):
    sides = write_side(tmp_path / "a", runs, partial(steady, spread=0.038)), write_side(tmp_path / "b", runs, spiky)
    result = gated(sides, "p99", status=1)
    gate, = result["gates"]
    assert (result["gate"], gate["name"], gate["result"]) == ("failed", "p99", "failed")
    assert (gate["a"], gate["b"]) == approx((8.7, 57), abs=0.1) and result["percent"] == approx(0, abs=0.3)
    assert result["verdict"] == "unclear" and "its 99th percentile is 57.0 ms against 8.7" in result["headline"]
    assert result["median_ms"]["verdict"] != "faster"
    gated(sides, "hitches", status=1)
    gated(sides, "low1", status=1)
    gated(sides, status=3)
    gated(sides, "mean", status=0 if runs > 1 else 3)
    gated(sides[::-1], "p99", "hitches", status=0)
    done = dxparity("diff", *sides, "--fail-above", 5, "--gate", "p99", "--gate", "mean", status=1)
    assert "The gate on p99 fails" in done.stdout and "The gate on mean" in done.stdout and "on mean" not in done.stderr


def test_a_side_that_is_slower_all_through_has_no_other_pacing(tmp_path):
    result = dxparity_json("diff", write_side(tmp_path / "a", 3, steady),
                           write_side(tmp_path / "b", 3, partial(steady, 12), 10, latency=12))
    assert result["headline"].startswith("B is 4.0 ms slower") and result["pacing"]["worse"] == []


def test_frames_beyond_the_displays_rate_are_no_loss(tmp_path):
    result = dxparity_json("diff", write_side(tmp_path / "a", 3, steady, drops=lambda index: index % 2),
                           write_side(tmp_path / "b", 3, partial(steady, 4), 10, drops=lambda index: index % 4))
    assert (result["verdict"], result["pacing"]["worse"]) == ("faster", [])
    assert result["dropped_percent"]["delta"] == approx(25, abs=0.3)
    assert "also presents more" in " ".join(result["notes"])


@pytest.mark.parametrize("noise", [Noise(frames=300, between=0.05),
                                   Noise(frames=300, hitches=0.01, between=0.02, runs=3)])
def test_equal_sides_are_seldom_said_to_differ(tmp_path, noise):
    assert count_flagged(partial(dxparity_json, "diff"), tmp_path, noise, 60, drops=0.05) <= 3


def test_a_gate_on_what_a_side_does_not_show_cannot_tell(tmp_path):
    sides = write_log(tmp_path / "a.csv", steady(count=500)), write_presentmon(tmp_path / "b.csv", steady(count=500))
    result = gated(sides, "latency", "dropped", "low0.1", limit=1000, status=3)
    assert [(gate["result"], gate["b"]) for gate in result["gates"]] == [("unclear", None)] * 3
    assert result["latency_ms"] is result["dropped_percent"] is result["low_01_percent_ms"] is None
    assert "B does not show when frames reach the screen" in " ".join(result["notes"])


@pytest.mark.parametrize("a, b, status", [(0, 0, 0), (3, 0, 0), (0, 1, 0), (0, 4, 3), (0, 12, 1),
                                          (40, 40, 3), (40, 90, 1)])
def test_a_gate_on_hitches(tmp_path, a, b, status):
    def log(name, hitches):
        times = steady(count=3000)
        for index in range(hitches):
            times[50 + 31 * index] = 40
        return write_log(tmp_path / name, times)

    gate, = gated((log("a.csv", a), log("b.csv", b)), "hitches", status=status)["gates"]
    assert (gate["percent"] is None) == (a == 0)


@pytest.fixture(scope="module")
def passes(tmp_path_factory):
    """The CPU limits both sides, so the slower passes do not show in the mean."""
    folder = tmp_path_factory.mktemp("passes")
    game = Game(passes={"Shadows": 2, "mean": 1, "Post": 1}, simulate=12, frames=60)
    for name, each in (("a", game), ("b", game.but({"Shadows": 3, "mean": 2}))):
        (folder / name).mkdir()
        for run in range(3):
            each.save(folder / name / f"{run}.dxp", run + 10 * (name == "b"))
    return folder / "a", folder / "b"


def test_a_gate_on_a_pass(passes):
    gate, = gated(passes, "Shadows", status=1)["gates"]
    assert (gate["kind"], gate["a"], gate["b"]) == ("pass", approx(2, abs=0.05), approx(3, abs=0.05))
    gated(passes, "Shadows", limit=60, status=0)
    assert len(gated(passes, "Post", "mean", "pass:Post", status=0)["gates"]) == 2
    gated(passes, "pass:mean", status=1)


def test_an_inferred_pass_is_reached_by_its_pipelines_name(shared):
    noisy = shared / "cases/recordings/noisy"
    gate, = gated((noisy / "a", noisy / "b"), "Post", status=1)["gates"]
    assert gate["name"].startswith("Draw to") and gate["delta"] == approx(12, abs=0.1)


def test_a_pass_that_one_side_lacks_cannot_tell(passes, tmp_path):
    other = Game(passes={"Shadow maps": 2, "mean": 1, "Post": 1}, simulate=12, frames=60).save(tmp_path / "b.dxp")
    assert "do not both have" in gated((passes[0], other), "Shadows", status=3)["gates"][0]["text"]


def test_mistakes_in_gates_are_refused(passes, tmp_path):
    assert 'nearest passes are "Shadows", ' in refusal("diff", *passes, "--fail-above", 5, "--gate", "shadow")
    assert "--fail-above" in refusal("diff", *passes, "--gate", "p99")
    log = write_log(tmp_path / "a.csv", steady())
    message = refusal("diff", log, log, "--fail-above", 5, "--gate", "p98")
    assert "no passes. The figures are mean, median, p99" in message


@pytest.mark.parametrize("hitch, is_better", [(20, False), (150, True)])
def test_a_slow_side_is_not_praised_for_hitches_that_its_slowness_hides(tmp_path, hitch, is_better):
    def hitching(seed):
        return [hitch if index % 25 == 20 else time for index, time in enumerate(steady(seed=seed))]

    sides = write_side(tmp_path / "a", 3, hitching), write_side(tmp_path / "b", 3, partial(steady, 40), 10)
    result = dxparity_json("diff", *sides)
    assert result["headline"].startswith("B is ") and " ms slower." in result["headline"][:25]
    assert ("hitches_per_1000" in result["pacing"]["better"]) == is_better == ("fewer hitches" in result["summary"])
