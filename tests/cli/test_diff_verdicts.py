"""The four verdicts and the gate, and that `report` and `diff` tell one story."""

from random import Random

import pytest
from pytest import approx

from support.frame_logs import count_signs_right, write_presentmon
from support.model_game import Game, Player
from support.scenes import Scene
from support.tool import dxparity, dxparity_json


def side(folder, means, seed):
    random = Random(seed)
    folder.mkdir()
    for run, mean in enumerate(means):
        write_presentmon(folder / f"{run}.csv", [random.gauss(mean, mean / 100) for _ in range(200)])
    return folder


@pytest.mark.parametrize("a, b, verdict, status", [
    ([10, 10.02, 9.98], [10.01, 10, 9.97], "same", 0),
    ([10, 10.02, 9.98], [11, 11.02, 10.97], "slower", 1),
    ([10, 10.02, 9.98], [10.3, 10.32, 10.29], "slower", 0),
    ([10, 10.02, 9.98], [9, 9.02, 8.97], "faster", 0),
    ([10, 13, 9], [13, 17, 12.5], "unclear", 3),
    ([10, 10.1, 9.9], [10.05, 10.2, 9.95], "unclear", 0),
    ([10], [10], "unclear", 3),
    ([10], [12], "unclear", 3),
    ([10], [16], "slower", 1)])
def test_the_verdict_and_the_gate_follow_the_interval(tmp_path, a, b, verdict, status):
    sides = side(tmp_path / "a", a, 1), side(tmp_path / "b", b, 2)
    result = dxparity_json("diff", *sides, "--fail-above", 5, status=status)
    assert (result["verdict"], result["conclusive"]) == (verdict, verdict != "unclear" and len(a) > 1)
    assert (result["more_runs"] is not None) == (verdict == "unclear")
    dxparity("diff", *sides)


@pytest.mark.parametrize("a", [[10, 10.1, 9.9, 10.05, 31], [10, 10.1, 31]])
def test_one_wild_run_is_named_and_hides_nothing(tmp_path, a):
    result = dxparity_json("diff", side(tmp_path / "a", a, 1), side(tmp_path / "b", [12, 12.1, 11.9], 2))
    assert result["verdict"] == "slower" and result["percent"] == approx(20, abs=1)
    assert f"{len(a) - 1}.csv takes 3" in result["summary"]


def test_a_stray_file_is_skipped_with_a_warning(tmp_path):
    a, b = side(tmp_path / "a", [10, 10], 1), side(tmp_path / "b", [10, 10], 2)
    (a / "report.txt").write_text(dxparity("report", a / "0.csv").stdout)
    assert "skipping" in dxparity("diff", a, b).stderr


def test_the_sign_is_right_whatever_loading_menus_and_pauses_take(tmp_path):
    assert count_signs_right(tmp_path, 100) >= 99


def test_scenes_of_both_sides_are_kept_and_are_no_noise(tmp_path):
    def play(name, factor):
        random = Random(name)
        return write_presentmon(tmp_path / name, [random.gauss(ms, 0.2) * factor for ms in [10] * 300 + [17] * 300])

    result = dxparity_json("diff", play("a.csv", 1), play("b.csv", 1.05), "--run-noise", 0)
    assert result["percent_interval"] == approx([5, 5], abs=0.6) and result["b"]["runs"][0]["frames"] == 600


def test_a_present_of_fixed_cost_is_the_runtimes(tmp_path):
    game = Game(passes={"GBuffer": 2, "Post": 2}, simulate=3, present=6)
    a, b = game.but(present=0.05).save(tmp_path / "a.dxp"), game.save(tmp_path / "b.dxp")
    report = dxparity_json("report", b)["processes"][0]
    assert report["bottleneck"] != "gpu" and report["layers_ms"]["runtime"] > 6
    first = dxparity_json("diff", a, b)["causes"][0]
    assert first["name"] == "Present" and first["delta_ms"] == approx(5.7, abs=0.3)


def test_replays_without_work_are_unclear(tmp_path):
    scene = Scene(replay="one")
    queue = scene.queue()
    for at in (10, 20, 30):
        scene.present(queue, at, at)
    path = scene.save(tmp_path / "run.dxp")
    result = dxparity_json("diff", path, path, "--run-noise", 0, "--fail-above", 5, status=3)
    assert result["verdict"] == "unclear" and "no measured work" in result["summary"]


def test_a_hitch_has_its_cause(tmp_path):
    path = Player(Game(in_flight=1, scale=lambda frame: 4 if frame == 50 else 1), 1).play().save(tmp_path / "run.dxp")
    hitch, = dxparity_json("report", path)["processes"][0]["hitches"]
    assert (hitch["cause"], hitch["layer"]) == ("Lighting", "gpu")


def random_game(random, limit):
    """One that the CPU or the GPU limits by a wide margin, or in which they take turns."""
    passes = {name: random.uniform(0.5, 2) + 5 * (limit == "gpu") for name in ("GBuffer", "Lighting", "Post")}
    return Game(passes=passes, simulate=random.uniform(1, 3) + 14 * (limit == "cpu"), draws=random.uniform(0.2, 1),
                submit=random.uniform(0.05, 0.3), in_flight=1 if limit == "both" else random.randint(2, 3), frames=60,
                blocks_in=random.choice(["fence", "present"]), worker=random.choice([0, 0.5]),
                compute=random.choice([0, 0.3]), noise=0.01)


@pytest.mark.parametrize("seed", range(60))
def test_a_planted_delay_goes_to_its_owner_in_report_and_diff_alike(tmp_path, seed):
    random = Random(seed)
    limit, delay = random.choice(["cpu", "gpu", "both"]), random.uniform(1.5, 3)
    game = random_game(random, limit)
    owner, slowed = random.choice([("gpu", game.but({"Lighting": game.passes["Lighting"] + delay})),
                                   ("game", game.but(simulate=game.simulate + delay)),
                                   ("runtime", game.but(draws=game.draws + delay))])
    paths = game.save(tmp_path / "a.dxp", 1), slowed.save(tmp_path / "b.dxp", 2)
    a, b = (dxparity_json("report", path)["processes"][0] for path in paths)
    result = dxparity_json("diff", *paths, "--phases", "all")

    for report in (a, b):
        assert sum(report["layers_ms"].values()) == approx(report["frame_ms"]["mean"], abs=1e-4)
        assert min(report["layers_ms"].values()) >= 0
    assert sum(result["layers_ms"].values()) == approx(b["frame_ms"]["mean"] - a["frame_ms"]["mean"], abs=1e-4)
    is_on_path = limit == "both" or (limit == "gpu") == (owner == "gpu")
    for layer, change in result["layers_ms"].items():
        assert change == approx(delay if layer == owner and is_on_path else 0, abs=0.25)
        assert change == approx(b["layers_ms"][layer] - a["layers_ms"][layer], abs=0.25)
