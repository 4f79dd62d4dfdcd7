"""dxparity.exe under Wine: that it agrees with the Linux build, and what only Windows asks of it."""

import json
import lzma
import os
import shutil
import struct
import subprocess

import pytest

from support.games import SIZES, Steam, snapshot, wait_for, write
from support.gfxr import UNIT, Capture, texture
from support.paths import DATA, ROOT, SHARED, STAGE
from support.proxy import PROGRAMS
from support.tool import dxparity, dxparity_json

EXE = ("wine", STAGE / "bin/dxparity.exe")
FRAMES = STAGE / "lib/dxparity/examples/frames.exe"
REAL = ROOT / "examples/captures/aliasing.gfxr"
ODD_NAME = "游戏 é 🎮"

CAPTURES = [REAL, *sorted(DATA.glob("captures/*.gfxr")), *sorted(SHARED.glob("captures/*.gfxr"))]
TRACES = [*sorted(DATA.glob("*.dxp")), DATA / "logs/queue-wait.json",
          *sorted(path for pattern in ("*.etl*", "*.csv", "*.dat*", "*.report.txt*")
                  for path in SHARED.glob(f"traces/*/{pattern}"))]


@pytest.fixture
def windows(wine, tmp_path):
    """Runs dxparity.exe in the test's folder. Wine takes the overrides only from the environment outside."""
    environment = wine | {"LC_ALL": "C.UTF-8", "WINEDLLOVERRIDES": wine["WINEDLLOVERRIDES"] + ";d3d12=n,b"}

    def run(*arguments, **options):
        return dxparity(*arguments, program=EXE, **{"env": environment, "cwd": tmp_path, **options})

    run.environment = environment
    return run


def outcome(done):
    return done.returncode, done.stdout


@pytest.mark.parametrize("capture", CAPTURES, ids=lambda path: path.name)
def test_both_builds_check_and_fix_alike(windows, tmp_path, capture):
    check = ["check", capture, "--json", *(f"--target={name}" for name in ("any", "steam-deck", "intel", "nvidia"))]
    assert outcome(windows(*check, status=(0, 1))) == outcome(dxparity(*check, status=(0, 1)))
    windows("fix", capture, "--split-aliases", "-o", "windows.gfxr")
    dxparity("fix", capture, "--split-aliases", "-o", tmp_path / "linux.gfxr")
    assert (tmp_path / "windows.gfxr").read_bytes() == (tmp_path / "linux.gfxr").read_bytes()


@pytest.mark.parametrize("trace", TRACES, ids=lambda path: path.name)
def test_both_builds_report_alike(windows, tmp_path, trace):
    if trace.suffix == ".xz":
        trace = write(tmp_path / trace.stem, lzma.decompress(trace.read_bytes()))
    status = 2 if trace.stem.endswith("_summary") else 0
    assert windows("report", trace, "--json", status=status).stdout == dxparity("report", trace, "--json",
                                                                                status=status).stdout


@pytest.mark.parametrize("command, name", [("view", "a.html"), ("export", "a.pftrace"), ("export", "a.csv")])
def test_both_builds_write_the_same_files(windows, tmp_path, command, name):
    windows(command, DATA / "queue-wait-1.dxp", "-o", name)
    theirs = (tmp_path / name).read_bytes()
    dxparity(command, DATA / "queue-wait-1.dxp", "-o", name, cwd=tmp_path)
    assert theirs == (tmp_path / name).read_bytes()


def test_both_builds_compare_alike(windows):
    words = ["diff", DATA / "queue-wait-1.dxp", DATA / "inferred-1.dxp", "--all"]
    assert windows(*words).stdout == dxparity(*words).stdout


def test_long_paths_in_any_script(windows, tmp_path):
    parts = [f"{ODD_NAME} {number} {'x' * 50}" for number in range(6)]
    folder, relative = tmp_path.joinpath(*parts), "\\".join(parts)
    write(folder / f"{ODD_NAME}.gfxr", REAL.read_bytes())
    write(folder / "runs/一.dxp", (DATA / "queue-wait-1.dxp").read_bytes())
    assert len(relative) > 300
    assert ODD_NAME in windows("fix", f"{relative}\\{ODD_NAME}.gfxr", "-o", f"Z:{folder}/修复.gfxr").stdout
    dxparity("check", folder / "修复.gfxr")
    windows("diff", f"{relative}\\runs\\", f"{relative}\\runs\\一.dxp", "-o", f"{relative}\\..\\差.html")
    assert "一.dxp" in (folder.parent / "差.html").read_text()
    assert sorted(os.listdir(folder)) == sorted(["runs", f"{ODD_NAME}.gfxr", "修复.gfxr"])


def test_a_capture_over_4_gb(windows, tmp_path):
    capture, hole = Capture(), 5 << 30
    with (tmp_path / "large.gfxr").open("wb") as file:
        file.write(b"".join(capture.parts) + struct.pack("<QIIQQQQ", 36 + hole, 3, 0x30002, 1, 99, 0, hole))
        file.seek(hole, os.SEEK_CUR)
        capture.parts = []
        capture.place(capture.heap(UNIT), 0, texture(1000, 1000))
        file.write(b"".join(capture.parts))
    result = json.loads(windows("check", "large.gfxr", "--json", status=1).stdout)
    assert result == dxparity_json("check", "large.gfxr", cwd=tmp_path, status=1)
    assert result["targets"][0]["failing_calls"] == 1 and not result["cut_short"]


def test_inputs_are_never_changed_and_a_failure_leaves_nothing(windows, tmp_path):
    write(tmp_path / "game.gfxr", REAL.read_bytes())
    write(tmp_path / "old.html", "old")
    (tmp_path / "folder").mkdir()
    before = snapshot(tmp_path)
    for words, message in [(["fix", "game.gfxr", "-o", ".\\folder\\..\\GAME.GFXR"], "inputs are never changed"),
                           (["fix", "game.gfxr", "-o", "folder"], "a folder"),
                           (["fix", "game.gfxr", "-o", "absent\\x.gfxr"], "No such file"),
                           (["check", "folder"], "a folder"), (["check", "absent.gfxr"], "No such file"),
                           (["view", "game.gfxr", "-o", "old.html"], "old.html is not a page")]:
        assert message in windows(*words, status=2).stderr
    assert snapshot(tmp_path) == before
    (tmp_path / "old.html").unlink()
    for trace in ("markers-1.dxp", "queue-wait-1.dxp"):
        windows("view", DATA / trace, "-o", "old.html")
    assert snapshot(tmp_path).keys() == before.keys() and "-spans" in (tmp_path / "old.html").read_text()


def test_run_pads_records_and_puts_the_folder_back(windows, tmp_path):
    game = tmp_path / ODD_NAME
    for program in (SIZES, FRAMES):
        write(game / program.name, program.read_bytes())
    before = snapshot(game)
    assert "5 size queries, 5 padded" in windows("run", "--pad", "6x", "--", f"{ODD_NAME}\\sizes.exe").stderr
    done = windows("run", "--record", f"{ODD_NAME}.dxp", "--", f"{ODD_NAME}\\frames.exe", "--frames", 5)
    assert f"{ODD_NAME}.dxp" in done.stderr and snapshot(game) == before
    assert dxparity_json("report", tmp_path / f"{ODD_NAME}.dxp")["counts"]["presents"] == 5


@pytest.fixture
def echo(tmp_path):
    return write(tmp_path / "game/echo.exe", (PROGRAMS / "echo.exe").read_bytes())


def test_a_program_gets_its_words_and_hands_on_its_status(windows, echo):
    words = ["", "two words", 'a "quote"', "ends in \\", 'x\\"y', "a&b|c", "%PATH%", ODD_NAME, "plain\\"]
    environment = windows.environment | {"DXPARITY_PAD": "2x"}
    assert windows("run", "--", echo, 7, *words, status=7, env=environment).stdout.split("\n")[:-2] == [*words, "2x"]
    assert windows("run", "--pad", "any", "--", echo, 0, env=environment).stdout.startswith("(unset)")


def test_a_batch_file_with_spaces_in_its_path_and_its_words(windows, echo, tmp_path):
    write(tmp_path / "my game (x86)/start it.bat", "@game\\echo.exe 7 %1\r\n")
    done = windows("run", "--exe", echo, "--", "my game (x86)\\start it.bat", "two words", status=7)
    assert done.stdout.splitlines()[0] == "two words"


def test_a_path_from_the_working_folder_of_a_drive(windows, echo):
    assert "game\\echo.exe" in windows("install", "Z:echo.exe", cwd=echo.parent).stdout
    assert (echo.parent / "d3d12.dll").exists()
    windows("uninstall", "Z:", cwd=echo.parent)
    assert os.listdir(echo.parent) == ["echo.exe"]


def test_a_staged_file_that_became_read_only_is_removed(windows, echo):
    windows("install", "game")
    (echo.parent / "dxparity.ini").chmod(0o444)
    windows("uninstall", "game")
    assert os.listdir(echo.parent) == ["echo.exe"]


def test_run_waits_for_what_a_launcher_started(windows, echo, tmp_path):
    windows("run", "--", echo, "launch")
    assert (tmp_path / "late").exists() and os.listdir(echo.parent) == ["echo.exe"]


def test_a_killed_run_is_undone_and_a_running_one_keeps_others_out(windows, echo, tmp_path):
    with subprocess.Popen([*EXE, "run", "--", echo, "hang"], env=windows.environment, cwd=tmp_path) as running:
        try:
            wait_for(tmp_path / "hang")
            assert "another dxparity" in windows("install", "GAME", status=2).stderr
        finally:
            for name in ("dxparity.exe", "echo.exe"):
                subprocess.run(["wine", "taskkill", "/f", "/im", name], env=windows.environment, capture_output=True)
            running.kill()
    assert (echo.parent / "d3d12.dll").exists()
    windows("uninstall", "game")
    assert os.listdir(echo.parent) == ["echo.exe"]


def test_steam_is_found_by_the_registry(windows, echo, tmp_path):
    steam = Steam(tmp_path, ODD_NAME)
    game = steam.add_app(42, "Game")
    shutil.copy(echo, game)
    key = ["HKCU\\Software\\Valve", "/f"]
    subprocess.run(["wine", "reg", "add", key[0] + "\\Steam", "/f", "/v", "SteamPath", "/d", f"z:{steam.root}"],
                   env=windows.environment, check=True, capture_output=True)
    try:
        assert windows("run", "--steam", 42, "--", "echo.exe", 0).stdout.split() == ["(unset)", "42"]
        windows("install", "--steam", 42, "--pad", "any")
        findings = json.loads(windows("doctor", "--steam", 42, "--json").stdout)["findings"]
        assert {"dxparity", "steam", "d3d12", "tracing", "power", "display"} < {item["area"] for item in findings}
        assert any(item["area"] == "leftovers" and "Game" in item["text"] for item in findings)
        assert not [item for item in findings if item["status"] == "problem" or item["name"] == "Proton"]
        windows("uninstall", "--steam", 42)
        assert os.listdir(game) == ["echo.exe"]
    finally:
        subprocess.run(["wine", "reg", "delete", *key], env=windows.environment, check=True, capture_output=True)


def test_probe_asks_the_driver(windows, wide, tmp_path):
    windows("probe", REAL, "-o", "windows.tsv", env=wide, status=1)
    dxparity("probe", REAL, "-o", tmp_path / "linux.tsv", env=wide, status=1)
    tables = [[line for line in (tmp_path / name).read_text().splitlines() if not line.startswith("#")]
              for name in ("windows.tsv", "linux.tsv")]
    assert tables[0] == tables[1] and len(tables[0]) > 5


def test_replay_records_and_keeps_its_time_limit(windows, tmp_path):
    capture = Capture(exe=b"Game.exe")
    capture.swap_chain(640, 480)
    for _ in range(4):
        capture.end_frame()
    words = ["replay", capture.save(tmp_path / f"{ODD_NAME}.gfxr"), "--replayer", PROGRAMS / "stand_in_replayer.exe"]
    windows(*words, "--record", "runs\\run.dxp", "--runs", 2, "--", "--presents", 4)
    assert sorted(os.listdir(tmp_path / "runs")) == ["run-2.dxp", "run.dxp"]
    hung = json.loads(windows(*words, "--runs", 0, "--timeout", 1, "--json", "--", "--hang", status=1).stdout)
    assert [finding["id"] for finding in hung["diagnosis"]] == ["timeout"]


def test_trigger_reaches_a_running_program(windows, tmp_path):
    write(tmp_path / "frames.exe", FRAMES.read_bytes())
    environment = windows.environment | {"HOME": str(tmp_path)}
    with subprocess.Popen([*EXE, "run", "--record", "run.dxp", "--paused", "--", "frames.exe", "--frames", "100000"],
                          env=environment, cwd=tmp_path) as running:
        try:
            wait_for(tmp_path / "dxparity.log")
            answers = (windows("trigger", "--start", env=environment, status=(0, 2)) for _ in range(10))
            assert any("started recording" in answer.stdout for answer in answers)
        finally:
            subprocess.run(["wine", "taskkill", "/f", "/im", "frames.exe"], env=environment, capture_output=True)
            running.wait(60)
    assert sorted(path.name for path in tmp_path.glob("[a-z]*")) == ["frames.exe", "run.dxp"]
