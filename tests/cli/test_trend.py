"""`trend` on series of logs and recordings whose times are known."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from random import Random

import pytest

from support.builds import QUIET_RUNS, RUNS, drifting, save_builds, save_games
from support.counted_game import record
from support.frame_logs import Noise, write_presentmon
from support.model_game import Game
from support.paths import DXPARITY
from support.screen_logs import every_fourth, steady, write_side
from support.tool import dxparity, dxparity_json, refusal

GAME = Game(frames=40)
SLOWER = GAME.but({"Post": 3.5})


def text_of(*arguments, **options):
    return " ".join(dxparity("trend", *arguments, **options).stdout.split())


def places(result, key="steps"):
    return [finding["index"] for finding in result[key]]


def run_command(command, folder):
    """What a finding's command gives, in a shell."""
    environment = {**os.environ, "PATH": f"{DXPARITY.parent}:{os.environ['PATH']}"}
    return json.loads(subprocess.check_output(["bash", "-H", "-o", "history"], input=f"{command} --json\n", text=True,
                                              cwd=folder, env={**environment, "HISTFILE": "/dev/null"}))


def test_twelve_builds_that_pass_every_gate_between_neighbours_fail_as_a_series(tmp_path):
    builds = save_builds(tmp_path, drifting(12), replace(QUIET_RUNS, between=0.002, frames=600))
    for earlier, later in zip(builds, builds[1:]):
        dxparity("diff", earlier, later, "--fail-above", 5)
    result = dxparity_json("trend", *builds, "--fail-above", 5, status=1)
    assert result["verdict"] == "slower" and result["percent"] == pytest.approx(31.2, abs=1)
    assert result["steps"] == result["outliers"] == result["other_changes"] == []
    (drift,) = result["drift"]
    assert drift["index_range"] == [0, 11] and drift["percent_per_build"] == pytest.approx(2.5, abs=0.1)
    assert "Drift from build00 to build11" in text_of(*builds)


@pytest.mark.parametrize("seed", range(4))
def test_logs_give_what_the_simulation_does(tmp_path, seed):
    at = 3 + 4 * seed
    result = dxparity_json("trend", *save_builds(tmp_path / "step", [10] * at + [11] * (20 - at), seed=seed))
    (step,) = result["steps"]
    assert step["index"] == at and step["index_range"] == [at, at] and step["percent"] == pytest.approx(10, abs=2.5)
    assert result["noise"]["run_percent"] == pytest.approx(2, abs=0.6) and not result["drift"]
    flat = dxparity_json("trend", *save_builds(tmp_path / "flat", [10] * 20, seed=10 + seed))
    assert flat["steps"] == flat["drift"] == flat["outliers"] == flat["other_changes"] == []


def test_a_revert_and_one_bad_build_are_named(tmp_path):
    builds = save_builds(tmp_path, [10] * 4 + [12] * 4 + [10] * 3 + [13] + [10] * 3, QUIET_RUNS)
    result = dxparity_json("trend", *builds, "--fail-above", 5)
    assert places(result) == [4, 8] and places(result, "outliers") == [11]
    assert "undoes the step at build04" in result["steps"][1]["text"] and result["verdict"] == "same"


def test_an_unsure_place_is_a_range_that_the_command_spans(tmp_path):
    builds = save_builds(tmp_path, [10] * 8 + [10.3] + [10.6] * 8, seed=2)
    (step,) = dxparity_json("trend", *builds)["steps"]
    assert step["index_range"] == [8, 9] and "any from build08 to build09" in step["text"]
    assert step["command"] == f"dxparity diff {builds[7]} {builds[9]}"


@pytest.mark.parametrize("slowed, status", [(1.0, 0), (1.05, 3), (1.1, 1)])
def test_the_gate_is_on_the_last_build_itself(tmp_path, slowed, status):
    dxparity("trend", *save_builds(tmp_path, [10] * 9 + [10 * slowed], QUIET_RUNS), "--fail-above", 5, status=status)


@pytest.mark.parametrize("runs, level", [(3, 10), (3, 10.4), (3, 12), (1, 11), (1, 20)])
def test_two_builds_get_the_answer_of_diff(tmp_path, runs, level):
    builds = save_builds(tmp_path, [10, level], replace(RUNS, runs=runs))
    trend, diff = (dxparity(command, *builds, "--json", "--fail-above", 5, status=(0, 1, 3))
                   for command in ("trend", "diff"))
    assert trend.returncode == diff.returncode
    trend, diff = json.loads(trend.stdout), json.loads(diff.stdout)
    assert [trend[key] for key in ("verdict", "percent", "percent_interval")] == [
        diff[key] for key in ("verdict", "percent", "percent_interval")]
    assert places(trend) == [1] * (diff["verdict"] == "slower")


def test_one_run_a_build_takes_its_noise_from_the_series_or_says_that_it_cannot(tmp_path):
    logs = [build / "0.csv" for build in save_builds(tmp_path, [10] * 6 + [11.5] * 6, replace(RUNS, runs=1))]
    result = dxparity_json("trend", *logs)
    assert places(result) == [6] and result["noise"]["from"] == "series" and result["builds"][6]["name"] == "build06"
    assert all(0.1 < point["noise"] < 1 for point in result["figures"]["frame_ms"]["builds"])
    across = result["steps"][0]["diff"]
    assert across["verdict"] == "slower"
    assert run_command(result["steps"][0]["command"], "/")["percent_interval"] == across["percent_interval"]
    few = dxparity_json("trend", *logs[4:8], "--fail-above", 5, status=3)
    assert few["steps"] == [] and "cannot tell their noise" in few["method_text"]


@pytest.mark.parametrize("runs", [2, 3])
def test_one_wild_run_is_no_finding(tmp_path, runs):
    builds = save_builds(tmp_path, [10] * 10, replace(QUIET_RUNS, runs=runs))
    write_presentmon(builds[4] / "0.csv", RUNS.times(Random(1), 16))
    result = dxparity_json("trend", *builds)
    assert result["steps"] == result["outliers"] == result["other_changes"] == []
    assert runs == 2 or "One run of build04 is left out" in result["builds"][4]["warnings"][0]


def test_builds_that_scatter_more_than_their_runs_are_not_steps(tmp_path):
    random = Random(3)
    result = dxparity_json("trend", *save_builds(tmp_path, [random.gauss(10, 0.3) for _ in range(16)], QUIET_RUNS))
    assert result["steps"] == [] and "Builds scatter by" in result["method_text"]


def test_a_step_in_the_tail_at_an_equal_mean(tmp_path):
    random, smooth = Random(1), replace(QUIET_RUNS, frames=1000)
    rough = replace(smooth, hitches=0.02)
    builds = [(smooth if index < 5 else rough).save(tmp_path / f"b{index}", random, 10 if index < 5 else 9.4)
              for index in range(10)]
    result = dxparity_json("trend", *builds, "--fail-above", 20, status=3)
    (change,) = result["other_changes"]
    assert result["steps"] == [] and change["index"] == 5
    assert {"p99_ms", "hitches_per_1000"} <= {each["figure"] for each in [change, *change["with"]]}
    assert "Hitches in 1,000 frames go from 0.0 to" in change["text"] and "more hitches" in change["diff"]["summary"]
    gates = dxparity_json("trend", *builds, "--fail-above", 20, "--gate", "mean", "--gate", "p99", status=1)["gates"]
    assert [(gate["name"], gate["result"]) for gate in gates] == [("mean", "passed"), ("p99", "failed")]


def test_a_step_in_dropped_frames_and_latency_is_not_the_same(tmp_path):
    builds = [write_side(tmp_path / f"b{index}", 2, steady, 2 * index,
                         **({"latency": 41, "drops": every_fourth} if index >= 3 else {})) for index in range(6)]
    result = dxparity_json("trend", *builds)
    (change,) = result["other_changes"]
    levels = {each["figure"]: (round(each["before"]), round(each["after"])) for each in [change, *change["with"]]}
    assert (change["index"], levels["dropped_percent"], levels["latency_ms"]) == (3, (0, 25), (8, 41))
    assert result["verdict"] == "unclear" and "pacing is worse" in result["headline"] and result["steps"] == []


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Post is 2 ms slower from the fifth build on, which has another driver."""
    old, new = GAME.but(settings={"driver": "Mesa 24.1"}), SLOWER.but(settings={"driver": "Mesa 24.2"})
    return save_games(tmp_path_factory.mktemp("it's $HOME !1 `x`"), [old] * 4 + [new] * 4)


def test_a_step_leads_to_its_cause_and_to_the_diff_across_it(recorded):
    options = "--warm-up", 5, "--threshold", 3
    result = dxparity_json("trend", *recorded, *options)
    (step,) = result["steps"]
    cause = step["diff"]["causes"][0]
    assert (step["index"], cause["name"], cause["layer"]) == (4, "Post", "gpu")
    assert step["setup_text"] == "The set-up changes at build04: driver from Mesa 24.1 to Mesa 24.2."
    diff = run_command(step["command"], "/")
    assert diff["percent"] == step["diff"]["percent"] and diff["causes"][0]["delta_ms"] == cause["delta_ms"]
    text = dxparity("trend", *recorded, *options).stdout
    assert f"\n    {step['command']}\n" in text and "Its first cause is Post (gpu, +" in " ".join(text.split())


def test_a_gate_on_a_pass(recorded):
    dxparity("trend", *recorded, "--fail-above", 50, "--gate", "GBuffer")
    assert "the pass Post fails" in dxparity("trend", *recorded, "--fail-above", 50, "--gate", "Post", status=1).stderr


def test_each_figure_is_that_of_diff_and_the_layers_add_up(recorded):
    result, diff = dxparity_json("trend", *recorded), dxparity_json("diff", recorded[0], recorded[5])
    assert set(result["figures"]) == {key for key, figure in diff.items() if isinstance(figure, dict)
                                      and "a_interval" in figure}
    for key, figure in result["figures"].items():
        for side, point in ("a", figure["builds"][0]), ("b", figure["builds"][5]):
            assert (point["value"], point["interval"]) == (diff[key][side], diff[key][f"{side}_interval"])
    layers = result["layers_ms"]
    total = sum(layer["builds"][5]["value"] for layer in layers.values())
    assert total == pytest.approx(diff["frame_ms"]["b"], abs=0.02)
    assert [(name, change["index"]) for name, layer in layers.items() for change in layer["changes"]] == [("gpu", 4)]


def test_what_is_shared_names_no_folder_and_its_command_works_beside_the_builds(recorded, tmp_path):
    markdown = dxparity("trend", *recorded, "--markdown", "-o", tmp_path / "page.html").stdout
    for text in markdown, (tmp_path / "page.html").read_text():
        assert "$HOME" not in text and tmp_path.parent.name not in text and "dxparity diff build03 build04" in text
    assert "| build04 | 3 |" in markdown


def test_under_a_cap_it_follows_busy_time_and_keeps_to_one_measure(tmp_path):
    capped = save_games(tmp_path / "capped", [GAME.but(vsync=60)] * 3 + [SLOWER.but(vsync=60)] * 3, runs=2)
    result = dxparity_json("trend", *capped)
    assert result["measure"] == "busy" and places(result) == [3] and result["figures"]["frame_ms"]["changes"] == []

    free = save_games(tmp_path / "free", [GAME] * 4, runs=2)
    mixed = dxparity_json("trend", *free[:2], *capped[:2], *free[2:])
    assert mixed["measure"] == "frame" and places(mixed) == [2, 4]
    assert "frame_cap from none to vsync" in mixed["steps"][0]["setup_text"]
    assert run_command(mixed["steps"][0]["command"], "/")["percent"] == mixed["steps"][0]["diff"]["percent"] > 50


def test_a_replay_that_ends_early_is_no_step(tmp_path):
    replay = GAME.but(settings={"replay": "capture"}, scale=lambda frame: 2 if frame > 30 else 1)
    result = dxparity_json("trend", *save_games(tmp_path, [replay] * 3 + [replay.but(frames=30)] * 2, runs=2))
    assert result["steps"] == [] and "shares" in result["builds"][3]["warnings"][0]


def test_a_build_that_does_less_work_says_so_and_passes_no_gate(tmp_path):
    builds = [record(tmp_path / f"{index}.dxp", lambda _: {"draws": 8} if index > 2 else {}, ms=5 if index > 2 else 10)
              for index in range(6)]
    done = dxparity("trend", *builds, "--json", "--fail-above", 5, status=3)
    result = json.loads(done.stdout)
    assert places(result) == [3] and result["same_work"] is False and "less work" in done.stderr
    assert "work changes" in result["steps"][0]["setup_text"] and "draws" in result["steps"][0]["diff"]["summary"]


def test_another_program_is_a_change_of_the_set_up(tmp_path):
    logs = [write_presentmon(tmp_path / f"{index}.csv", Noise(200).times(Random(index), 10 + 5 * (index > 2)),
                             program="other.exe" if index > 2 else "game.exe") for index in range(6)]
    assert "program from game.exe to other.exe" in dxparity_json("trend", *logs)["steps"][0]["setup_text"]


@pytest.mark.parametrize("crashed", [0, 3, 7])
def test_a_build_that_crashed_is_left_out(recorded, tmp_path, crashed):
    whole = GAME.but({"Post": 30}, frames=8).save(tmp_path / "crashed.dxp").read_bytes()
    (tmp_path / "crashed.dxp").write_bytes(whole[:len(whole) * 9 // 10])
    builds = [tmp_path / "crashed.dxp" if index == crashed else build for index, build in enumerate(recorded)]
    result = dxparity_json("trend", *builds, "--fail-above", 50, status=3 if crashed == 7 else 0)
    assert [build["left_out"] for build in result["builds"]] == [index == crashed for index in range(8)]
    assert "probably froze" in result["builds"][crashed]["warnings"][0]
    assert [step["index_range"] for step in result["steps"]] == [[3 if crashed == 3 else 4, 4]]


@pytest.fixture
def labelled(tmp_path):
    """Four builds of three files each, of which the last two are slower."""
    return [(SLOWER if index > 5 else GAME).but(settings={"label": f"v1.{index // 3}"}).save(
        tmp_path / f"run{index:02}.dxp", index) for index in range(12)]


def test_neighbours_with_one_label_are_one_build_and_the_index_counts_arguments(labelled):
    result = dxparity_json("trend", *labelled)
    assert [(build["name"], build["index"], len(build["runs_ms"])) for build in result["builds"]] == [
        (f"v1.{number}", 3 * number, 3) for number in range(4)]
    (step,) = result["steps"]
    assert (step["index"], step["build"], step["name"], step["setup_text"]) == (6, 2, "v1.2", None)
    diff = run_command(step["command"], "/")
    assert diff["percent"] == step["diff"]["percent"] and diff["conclusive"] and diff["causes"][0]["name"] == "Post"


def test_labels_that_look_like_a_mistake(labelled, tmp_path):
    assert "label v1.0 comes again" in text_of(*labelled[1:6], labelled[0])
    assert "have different labels" in text_of(tmp_path, labelled[0])
    assert "all these traces have the label v1.0" in refusal("trend", *labelled[:3])
    (tmp_path / "one").mkdir()
    shutil.copy(labelled[11], tmp_path / "one")
    assert dxparity_json("trend", labelled[0], tmp_path / "one")["builds"][1]["label"] == "v1.3"


@pytest.mark.parametrize("names, warns", [
    (["b1", "b10", "b2"], True), (["b10.csv", "b11.csv", "b1.csv", "b2.csv"], True), (["v1.9", "v1.10"], False),
    (["9-f3a", "10-e1b", "11-07c"], False), (["10-e1b", "11-07c", "9-f3a"], True), (["b11", "b10", "b9"], False),
    (["1a4f", "123f0", "4de2"], False)])
def test_the_order_of_a_glob_is_warned_of(tmp_path, names, warns):
    logs = [write_presentmon(tmp_path / name, [10] * 50) for name in names]
    assert ("as a shell sorts names" in text_of(*logs)) == warns


def test_mistakes_are_named(tmp_path):
    first, second = save_builds(tmp_path, [10, 10])
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.md").write_text("mine")
    for words, message in [([first], "needs two builds"), ([first, tmp_path / "absent"], "no trace or folder"),
                           ([first, tmp_path / "empty", second], "build empty: the folder"),
                           ([first, second, "-o", tmp_path / "x.txt"], "must end with .html"),
                           ([first, second, "-o", tmp_path / "notes.md"], "notes.md"),
                           ([first, second, "--warm-up", 500], "leaves too little"), ([first] * 1001, "up to 1,000")]:
        assert message in refusal("trend", *words)
    assert (tmp_path / "notes.md").read_text() == "mine" and not (tmp_path / "x.txt").exists()


@pytest.mark.parametrize("name", ["out.html", "out.md", "out.json"])
def test_an_output_replaces_an_earlier_one_and_a_warning_comes_once(tmp_path, name):
    builds = save_builds(tmp_path, [10, 10, 12, 12])
    (builds[0] / "notes.txt").write_text("mine")
    dxparity("trend", *builds[:2], "-o", tmp_path / name)
    assert dxparity("trend", *builds, "-o", tmp_path / name).stderr.count("notes.txt") == 1
    assert "build03" in (tmp_path / name).read_text()
