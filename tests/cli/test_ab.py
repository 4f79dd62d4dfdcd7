"""`ab` on real Wine and lavapipe. Each slowdown is far above what a loaded machine adds."""

import json
import shutil
import signal

import pytest

from support import dxp
from support.games import script, snapshot, start, wait_for
from support.gfxr import Capture
from support.paths import BUILD, ROOT, STAGE
from support.proxy import PROGRAMS
from support.tool import dxparity, dxparity_json, refusal

SLOW_DRIVER = BUILD / "native/examples/slow_driver.json"
SHORT = "--frames", 12, "--scene", "cpu-bound", "--cpu-ms", 20
ONE_ROUND = "--max-runs", 1, "--warm-ups", 0


@pytest.fixture
def game(tmp_path):
    (tmp_path / "game").mkdir()
    return shutil.copy(STAGE / "lib/dxparity/examples/frames.exe", tmp_path / "game")


def runs(folder):
    return [len(list((folder / side).glob("*.dxp"))) for side in "ab"]


def test_a_slow_driver_is_found_and_named_in_one_command(tmp_path, wine, game):
    out, before = tmp_path / "out", snapshot(tmp_path / "game")
    done = dxparity("ab", "--a", f"driver={SLOW_DRIVER}", "--b", f"driver={SLOW_DRIVER}", "--b",
                    "SLOW_DRIVER_CALL=vkQueuePresentKHR", "--b", "SLOW_DRIVER_US=100000", "-o", out, "--json",
                    "--fail-above", 10, "--", game, *SHORT, env=wine, status=1)
    result = json.loads(done.stdout)
    assert result["verdict"] == "slower" and result["same_work"] is True
    assert (result["causes"][0]["name"], result["causes"][0]["layer"]) == ("vkQueuePresentKHR", "driver")
    assert "So far B differs by" in done.stderr and 3 <= runs(out)[0] == runs(out)[1] < 20
    assert snapshot(tmp_path / "game") == before

    starts = sorted((dxp.read(path).of("clock")[0].unix_ns, path.parent.name) for path in out.glob("[ab]/*.dxp"))
    assert "".join(side for _, side in starts[:6]) == "abbaba"

    for again in dxparity_json("diff", out), dxparity_json("diff", out / "a", out / "b"):
        assert again["percent_interval"] == result["percent_interval"] and set(again) <= set(result)
    markdown = (out / "diff.md").read_text()
    assert "SLOW_DRIVER_US=100000" in markdown.replace("\\", "") and str(BUILD) not in markdown
    assert str(tmp_path) not in markdown + (out / "diff.html").read_text()


def test_the_gates_say_when_to_stop(tmp_path, wine, game):
    """A recording never tells the latency, so a gate on that alone ends at the first look."""
    def gated(*gates, status):
        out = tmp_path / gates[0]
        result = json.loads(dxparity("ab", "--b", "args=--cpu-ms 100", "-o", out, "--json", "--warm-ups", 0,
                                     "--fail-above", 50, *(f"--gate={gate}" for gate in gates), "--", game,
                                     "--frames", 8, "--scene", "cpu-bound", "--cpu-ms", 10,
                                     env=wine, status=status).stdout)
        return [gate["result"] for gate in result["gates"]], runs(out)[0]

    results, rounds = gated("median", "latency", status=1)
    assert results == ["failed", "unclear"] and rounds < 20
    assert gated("latency", status=3) == (["unclear"], 3)
    assert "no figure or pass is called" in refusal("ab", "-o", tmp_path / "typo", "--warm-ups", 0, "--fail-above", 5,
                                                    "--gate", "Nothing", "--", game, *SHORT, env=wine)
    assert runs(tmp_path / "typo") == [1, 1]


@pytest.fixture
def journalled(tmp_path, game):
    """A command that notes each run's variables, and fails as often as a file says."""
    return script(tmp_path / "play", f'''
        printf "%s\\n" "$SIDE $MESA_SHADER_CACHE_DIR $VKD3D_SHADER_CACHE_PATH $*" >>{tmp_path}/journal
        if [ -n "$FAIL" ] && mkdir "$FAIL" 2>/dev/null; then echo "it broke"; exit 7; fi
        exec wine {game} --frames 6 --cpu-ms 5 "$@"''')


def journal(tmp_path):
    return [line.split() for line in (tmp_path / "journal").read_text().splitlines()]


def test_each_side_has_its_variables_arguments_and_caches(tmp_path, wine, game, journalled):
    out = tmp_path / "out"
    text = dxparity("ab", "--a", "SIDE=a", "--b", "SIDE=b", "--b", "args=--draws 72", "--max-runs", 1, "--exe", game,
                    "-o", out, "--", journalled, env=wine).stdout
    lines = journal(tmp_path)
    pairs = 2 + (out / "pipelines").exists()  # B's further draws may make a pass stand out
    assert [line[0] for line in lines] == ["a", "b"] * pairs and runs(out) == [1, 1]
    assert [line[1] for line in lines[:2]] == [str(out / "caches/a"), str(out / "caches/b")]
    assert lines[1][2].startswith("Z:") and lines[0][3:] == [] and lines[1][3:] == ["--draws", "72"]
    assert "not conclusive" in " ".join(text.split())
    assert json.loads((out / "diff.json").read_text())["same_work"] is False


def test_a_run_that_fails_once_is_reported_and_made_again(tmp_path, wine, game, journalled):
    out = tmp_path / "out"
    text = dxparity("ab", "--b", f"FAIL={tmp_path}/failed-once", *ONE_ROUND, "--exe", game, "-o", out, "--",
                    journalled, env=wine).stdout
    assert "B failed in run 1" in " ".join(text.split()) and runs(out) == [1, 1]
    assert "it broke" in (out / "failed/b/output.log").read_text()


def test_a_side_that_fails_is_not_compared(tmp_path, wine, game):
    message = refusal("ab", "--b", "args=--no-such-option", "--fail-above", 5, "-o", tmp_path / "out", "--", game,
                      *SHORT, env=wine)
    assert "exited with status 2" in message and "B failed, so there is no comparison" in message
    assert runs(tmp_path / "out") == [0, 0] and not (tmp_path / "out/diff.html").exists()


def test_a_run_without_frames_is_a_failure(tmp_path, wine, game):
    message = refusal("ab", "--b", "args=--frames 1", *ONE_ROUND, "-o", tmp_path / "out", "--", game, *SHORT, env=wine)
    assert "no frames" in message and runs(tmp_path / "out") == [1, 0]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_it_goes_on_from_the_finished_runs(tmp_path, wine, game, number):
    out = tmp_path / "out"
    words = "ab", "--max-runs", 2, "--warm-ups", 0, "-o", out, "--", game, *SHORT
    process = start(*words, env=wine)
    wait_for(out / "b/run-001.dxp")
    process.send_signal(number)
    process.communicate(timeout=60)
    kept = {path: path.read_bytes() for path in out.glob("[ab]/*.dxp")}
    assert process.returncode == -number and len(kept) >= 2
    assert "going on from the 1 round" in dxparity(*words, env=wine).stderr
    assert runs(out) == [2, 2] and all(path.read_bytes() == data for path, data in kept.items())
    assert [path.name for path in (tmp_path / "game").iterdir()] == ["frames.exe"]


def test_runs_of_another_build_are_never_mixed_in(tmp_path, wine, game):
    out, library = tmp_path / "out", tmp_path / "library"
    words = "--b", f"SOME_LIBRARY={library}", "--warm-ups", 0, "-o", out, "--", game, *SHORT
    library.write_text("one build")
    dxparity("ab", "--max-runs", 1, *words, env=wine)
    first = (out / "a/run-001.dxp").read_bytes()
    assert "going on" in dxparity("ab", "--max-runs", 2, *words, env=wine).stderr
    library.write_text("two build")
    assert "they are now in" in dxparity("ab", "--max-runs", 3, "--max-time", 1, *words, env=wine).stderr
    assert runs(out / "earlier") == [2, 2] and (out / "earlier/a/run-001.dxp").read_bytes() == first
    assert runs(out) == [1, 1] and (out / "earlier/diff.html").exists()


def test_a_program_that_never_ends(tmp_path, wine, game):
    endless = "--", game, "--frames", 1000000
    dxparity("ab", "--duration", 4, *ONE_ROUND, "-o", tmp_path / "ended", *endless, env=wine)
    assert dxp.read(tmp_path / "ended/b/run-001.dxp").finished
    assert "give --duration" in refusal("ab", "--timeout", 2, *ONE_ROUND, "-o", tmp_path / "not", *endless, env=wine)


def test_a_side_brings_its_own_direct3d(tmp_path, wine):
    (tmp_path / "build/libs/d3d12").mkdir(parents=True)
    (tmp_path / "game").mkdir()
    shutil.copy(PROGRAMS / "mock_gpu.dll", tmp_path / "build/libs/d3d12/d3d12.dll")
    shutil.copy(PROGRAMS / "mock_driver.dll", tmp_path / "game")
    game = shutil.copy(STAGE / "lib/dxparity/examples/jobs.exe", tmp_path / "game")
    before = snapshot(tmp_path / "game")
    done = dxparity("ab", "--b", f"dlls={tmp_path}/build", "--max-runs", 1, "-o", tmp_path / "out", "--", game,
                    "--headless", "--frames", 10, env=wine)
    forwards = [line for line in done.stderr.splitlines() if "forwarding to" in line]
    assert ["d3d12_real.dll" in line for line in forwards] == [False, True] and snapshot(tmp_path / "game") == before


@pytest.fixture
def capture(tmp_path):
    made = Capture(exe=b"game.exe")
    made.swap_chain(640, 480)
    for _ in range(12):
        made.end_frame()
    (tmp_path / "tools").mkdir()
    replayer = shutil.copy(PROGRAMS / "stand_in_replayer.exe", tmp_path / "tools/gfxrecon-replay.exe")
    return made.save(tmp_path / "game.gfxr"), "--replayer", replayer


def test_a_capture_is_replayed_in_turns(tmp_path, wine, capture):
    result = dxparity_json("ab", "--max-runs", 2, "-o", tmp_path / "out", *capture, "--a", "args=--presents 12", "--b",
                           "args=--presents 12", env=wine)
    assert runs(tmp_path / "out") == [2, 2] and result["method"] == "paired"


def test_a_replay_that_fails_says_why(tmp_path, wine, capture):
    message = refusal("ab", "--b", "args=--exit 5", "-o", tmp_path / "out", *capture, env=wine)
    assert "B failed" in message and "failed/b.log" in message and (tmp_path / "out/failed/b.log").exists()


@pytest.mark.parametrize("words, message", [
    (["--", "GAME"], "give -o FOLDER"),
    (["-o", "OUT"], "needs a capture, a program"),
    (["-o", "OUT", "game.gfxr"], "needs --replayer"),
    (["-o", "OUT", "--b", "fast", "--", "GAME"], "--b: fast is no setting"),
    (["-o", "OUT", "--a", "dlls=.", "--", "GAME"], "no 64-bit d3d12.dll"),
    (["-o", "OUT", "--a", "wine=.", "--", "GAME"], "there is no wine in"),
    (["-o", "OUT", "--a", "driver=absent.json", "--", "GAME"], "absent.json"),
    (["-o", "OUT", "--max-runs", "0", "--", "GAME"], "from 1 to 200"),
    (["-o", "OUT", "--force", "--", "GAME"], "only for a capture"),
    (["-o", "game", "--", "GAME"], "not from `ab`"),
])
def test_mistakes_are_named_before_anything_runs(tmp_path, game, words, message):
    words = [{"GAME": game, "OUT": "out"}.get(word, word) for word in words]
    assert message in refusal("ab", *words, cwd=tmp_path) and not (tmp_path / "out").exists()


def test_a_folder_of_version_1_opens(tmp_path):
    shutil.copy(ROOT / "tests/data/ab/ab-1.ini", tmp_path / "ab.ini")
    for side in "ab":
        (tmp_path / side).mkdir()
        shutil.copy(ROOT / "tests/data/jobs-2.dxp", tmp_path / side / "run-001.dxp")
    assert dxparity_json("diff", tmp_path)["frame_ms"]["delta"] == 0
    assert "one folder that `ab` made" in refusal("diff", tmp_path / "a")


def test_diff_knows_of_the_images_that_ab_saw(tmp_path):
    (tmp_path / "ab.ini").write_text("dxparity_ab = 1\nimages_differ = 1\n")
    for side in "ab":
        (tmp_path / side).mkdir()
        shutil.copy(ROOT / "tests/data/jobs-2.dxp", tmp_path / side / "run-001.dxp")
    assert dxparity_json("diff", tmp_path, "--fail-above", 1000, status=3)["same_work"] is False
