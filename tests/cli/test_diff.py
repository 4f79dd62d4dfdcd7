"""`diff` as a command: what it reads, what it chooses, what it writes, and what it refuses."""

import json
import lzma
import random
import re
import shutil

import pytest

from support import dxp
from support.frame_logs import Noise, count_covered, write_presentmon
from support.model_game import Game, Player, count_causes_covered, save_runs
from support.paths import DATA
from support.scenes import Scene
from support.tool import dxparity, dxparity_json, refusal


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """B is 20% slower."""
    folder = tmp_path_factory.mktemp("pair")
    return Game().save(folder / "a.dxp", 1), Game().but({"Post": 3.5}).save(folder / "b.dxp", 2)


def has_note(result, text):
    return any(text in note for note in result["notes"])


@pytest.mark.parametrize("noise", [Noise(frames=300, memory=0.8), Noise(frames=40, memory=0.5, between=0.02, runs=5)])
def test_the_intervals_hold_the_truth_as_often_as_they_say(tmp_path, noise):
    assert 0.92 <= count_covered(tmp_path, noise, 400, {"frame_ms": 1})["frame_ms"] / 400 <= 0.98


def test_so_do_those_of_a_cause(tmp_path):
    assert 0.92 <= count_causes_covered(tmp_path, Game(frames=40), 200) / 200 <= 0.98


def test_a_difference_under_the_threshold_is_the_same(pair):
    assert dxparity_json("diff", *pair, "--run-noise", 0)["verdict"] == "slower"
    result = dxparity_json("diff", *pair, "--run-noise", 0, "--threshold", "25%")
    assert (result["verdict"], result["conclusive"]) == ("same", False)
    assert "under the threshold of 25%" in result["summary"]


def test_only_several_runs_a_side_tell_the_noise_between_runs(pair, tmp_path):
    assert has_note(dxparity_json("diff", *pair), "With one run a side, the noise between runs is unknown")
    a, b = save_runs(tmp_path / "a", Game(), 3), save_runs(tmp_path / "b", Game(), 2, seed=9)
    assert has_note(dxparity_json("diff", a, pair[1]), "With one run of B")
    result = dxparity_json("diff", f"{a}/", b)
    assert (len(result["a"]["runs"]), len(result["b"]["runs"]), result["verdict"]) == (3, 2, "same")
    assert not has_note(result, "noise between runs")
    shutil.copy(b / "run-0.dxp", b / "copy.dxp")
    assert has_note(dxparity_json("diff", a, b), "Some runs of B are copies")


def test_a_folder_may_hold_more_than_its_runs(pair, tmp_path):
    folder = save_runs(tmp_path / "runs", Game(), 2)
    (folder / "dxparity.log").write_text("started\n")
    (folder / "screenshots").mkdir()
    Scene().save(folder / "launcher.dxp")
    write_presentmon(folder / "menu.csv", [16] * 20, program="menu.exe")
    done = dxparity("diff", folder, pair[1], "--json")
    assert len(json.loads(done.stdout)["a"]["runs"]) == 2
    assert "launcher.dxp" in done.stderr and "menu.csv" in done.stderr

    (folder / "newer.dxp").write_bytes(dxp.pack([], version=99))
    assert "newer.dxp" in refusal("diff", folder, pair[1])
    assert "holds no trace" in refusal("diff", pair[0], folder / "screenshots")


def test_the_set_up_is_compared_and_memory_pressure_is_named(tmp_path):
    a = Game(settings={"gpu": "One", "driver": "1.0", "power": "mains"}).save(tmp_path / "a.dxp")
    scene = Player(Game(settings={"gpu": "One", "driver": "2.0", "power": "battery"}), 1).play()
    for ms in (0, 500, 1000):
        scene.add("memory", ms, usage=5 << 30, budget=4 << 30)
    b = scene.save(tmp_path / "b.dxp")
    result = dxparity_json("diff", a, b)
    assert [(row["key"], row["a"], row["b"]) for row in result["setup"]] == [
        ("driver", "1.0", "2.0"), ("power", "mains", "battery")]
    assert result["memory_pressure"].startswith("B is under memory pressure")
    text = dxparity("diff", a, b).stdout
    assert text.index("a frame takes") < text.index("Whose time") < text.index("battery") < text.index("pressure")


def test_a_note_of_both_sides_is_given_once(tmp_path):
    for side, notes in {"a": ["Shared."], "b": ["Shared.", "Own."]}.items():
        scene = Player(Game(), 1).play()
        for note in notes:
            scene.add("note", 0, text=note)
        scene.save(tmp_path / side)
    notes = dxparity_json("diff", tmp_path / "a", tmp_path / "b")["notes"]
    assert [note for note in notes if "recorder says" in note] == [
        "A and B: The recorder says: Shared.", "B: The recorder says: Own."]


def test_what_is_passed_on_names_no_folder_of_a_variable(tmp_path):
    a = Game(settings={"env.VK_ICD_FILENAMES": "/home/private name/one.json:/private/two.json"}).save(tmp_path / "a")
    b = Game(settings={"env.DXVK_CONFIG_FILE": r"C:\Users\private\dxvk.conf"}).save(tmp_path / "b")
    markdown = dxparity("diff", a, b, "--markdown", "--all", "-o", tmp_path / "diff.html").stdout
    assert "one.json:two.json" in markdown and "dxvk.conf" in markdown
    assert "private" not in markdown + (tmp_path / "diff.html").read_text()
    assert "private" not in dxparity("diff", a, b, "--all").stdout


def join_logs(path, *logs):
    first, *others = (log.read_text().splitlines(keepends=True) for log in logs)
    path.write_text("".join(first + [line for lines in others for line in lines[1:]]))
    return path


def test_each_side_has_its_own_choice_and_the_compositor_is_never_the_default(tmp_path):
    desktop = write_presentmon(tmp_path / "desktop.csv", [4] * 500, program="dwm.exe", pid=1)
    both = join_logs(tmp_path / "both.csv", desktop, write_presentmon(tmp_path / "1.csv", [10] * 100 + [20] * 50),
                     write_presentmon(tmp_path / "2.csv", [30] * 50, program="tool.exe", pid=8))

    def means(*options):
        result = dxparity_json("diff", both, both, *options)
        return round(result["frame_ms"]["a"]), round(result["frame_ms"]["b"])

    assert "game.exe (pid 7), of 3 processes that present, swap chain 1 of 1" in " ".join(
        dxparity("diff", both, both).stdout.split())
    assert means("--process", "tool", "--process-b", "dwm.exe") == (30, 4)
    assert means("--pid-a", 8) == (30, 30)
    assert means("--to-a", "0.9s", "--from-b", "1.1s") == (10, 20)
    assert "only the compositor" in refusal("diff", desktop, both)
    assert "B: there is no swap chain 2" in refusal("diff", both, both, "--swap-chain-b", 2)


def test_logs_are_divided_between_the_gpu_and_the_cpu(tmp_path):
    def first_cause(a, b):
        result = dxparity_json("diff", write_presentmon(tmp_path / "a.csv", [a[0]] * 100, gpu=a[1]),
                               write_presentmon(tmp_path / "b.csv", [b[0]] * 100, gpu=b[1]))
        return result["causes"][0]["where"], round(result["causes"][0]["delta_ms"], 1)

    assert first_cause((10, 9.9), (13, 12.9)) == ("gpu", 3)
    assert first_cause((10, 4), (13, 8)) == ("cpu", 3)
    assert first_cause((10, 6), (13, 13)) == ("gpu", pytest.approx(3, abs=0.11))


def test_real_logs_of_two_tools_are_said_to_measure_at_different_points(shared):
    logs = shared / "traces/frametime"
    new, old = logs / "presentmon-test_case_0.csv", logs / "presentmon-test_case_0_v1.csv"
    result = dxparity_json("diff", new, old)
    assert abs(result["percent"]) < 0.1 and not has_note(result, "different points")
    assert result["a"]["runs"][0]["process"] == "Presenter.exe"

    mangohud = logs / "mangohud-0.6.8-vkcube.csv"
    result = dxparity_json("diff", new, mangohud, "--phases", "all")
    assert has_note(result, "measure frames at different points")
    alone = dxparity_json("report", mangohud)["processes"][0]
    assert result["frame_ms"]["b"] == pytest.approx(alone["frame_ms"]["mean"])
    assert result["unexplained_ms"] == pytest.approx(result["frame_ms"]["delta"]) and not result["causes"]


def test_an_etl_is_compared_with_a_recording(shared, pair, tmp_path):
    etl = tmp_path / "steamvr.etl"
    etl.write_bytes(lzma.decompress((shared / "traces/etl/steamvr.etl.xz").read_bytes()))
    reported = dxparity_json("report", etl)["processes"][0]
    result = dxparity_json("diff", etl, pair[0], "--phases", "all", "--pid-a", reported["pid"])
    assert result["frame_ms"]["a"] == pytest.approx(reported["frame_ms"]["mean"])
    assert result["causes"][0]["name"] == "GPU work"
    assert result["causes"][0]["delta_ms"] == pytest.approx(10 - reported["gpu_busy_ms"], rel=0.02)


def test_text_from_a_trace_stays_text(tmp_path):
    name = "\x1b[2J|<img src=x>\n# [link](x) `*"
    a = Game(settings={"gpu": name}).but({name: 1})
    paths = a.save(tmp_path / "a.dxp"), a.but({name: 5}, settings={}).save(tmp_path / "b.dxp")
    assert dxparity_json("diff", *paths)["causes"][0]["name"] == name
    assert "\x1b" not in dxparity("diff", *paths).stdout
    markdown = dxparity("diff", *paths, "--markdown").stdout
    assert "\x1b" not in markdown and str(tmp_path) not in markdown
    assert not re.search(r"(?<!\\)[<\[`*]", markdown)
    for table in re.findall(r"(?m)(?:^\|.*\n)+", markdown):
        assert len({len(re.findall(r"(?<!\\)\|", line)) for line in table.splitlines()}) == 1


def test_an_output_holds_what_is_printed(pair, tmp_path):
    printed = dxparity("diff", *pair, "--json", "-o", tmp_path / "report.md").stdout
    assert dxparity("diff", *pair, "--markdown", "-o", tmp_path / "report.json").stdout == (
        tmp_path / "report.md").read_text()
    assert (tmp_path / "report.json").read_text() == printed


def test_an_input_is_never_the_output(pair, tmp_path):
    folder = tmp_path / "runs"
    folder.mkdir()
    trace = shutil.copy(pair[0], folder / "run.json")
    for operand in (trace, folder):
        assert "input" in refusal("diff", operand, pair[1], "-o", trace)
    assert trace.read_bytes() == pair[0].read_bytes()


@pytest.mark.parametrize("options, message", [
    (["--threshold", "-1"], "--threshold takes a percentage"),
    (["--fail-above", "nan"], "--fail-above takes a percentage"),
    (["--method", "best"], "paired or distribution"),
    (["--warm-up-b", "500"], "--warm-up leaves too little"),
    (["--from-a", "60s"], "A: --from is past"),
    (["--to", "12"], "fewer than 2 whole frames in what is chosen"),
    (["--process", "other"], "no process other"),
    (["--json", "--markdown"], "not both"),
    (["-o", "page.pdf"], ".html, .md or .json"),
])
def test_bad_options_are_named(pair, options, message):
    assert message in refusal("diff", *pair, *options)


def test_a_failure_leaves_no_output(pair, tmp_path):
    assert "B: cannot open" in refusal("diff", pair[0], tmp_path / "none.dxp", "-o", tmp_path / "out.md")
    assert not list(tmp_path.iterdir())


def test_random_damage_never_crashes(pair, tmp_path):
    pick, clean = random.Random(3), Game(frames=12, compute=2, worker=3).save(tmp_path / "clean.dxp").read_bytes()
    for round in range(200):
        data = bytearray(clean)
        for _ in range(pick.randint(1, 30)):
            data[pick.randrange(32, len(data)) | 8] = pick.choice([0, 1, 0x7F, 0xFF, pick.randrange(256)])
        (tmp_path / "run.dxp").write_bytes(data)
        done = dxparity("diff", tmp_path / "run.dxp", tmp_path / "clean.dxp", "--measure", ["frame", "busy"][round % 2],
                        "--json", status=(0, 2), timeout=60)
        assert done.returncode or json.loads(done.stdout)["frame_ms"]["a"] >= 0


def test_json_has_no_negative_zero():
    trace = DATA / "queue-wait-1.dxp"
    assert not re.search(r"-0,?$", dxparity("diff", trace, trace, "--json").stdout, re.MULTILINE)
