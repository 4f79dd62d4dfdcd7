"""dxparity.ini, the environment, and the log."""

import re
import time
from pathlib import Path

import pytest

from support.paths import DATA
from support.proxy import KIB, SUMMARY, Game, ask, texture

TEXTURE = texture(256, 256)


@pytest.fixture
def game(tmp_path, wine):
    return Game(tmp_path / "Spiel für 遊戲 #2", wine, mock=True)


def told_kib(game, settings=None, **options):
    """The size of a texture for which the runtime needs 256 KiB."""
    if settings is not None:
        (game.folder / "dxparity.ini").write_bytes(settings if isinstance(settings, bytes) else settings.encode())
    return game.play(ask(TEXTURE), **options)[0][0] // KIB


def test_version_1_is_still_read(game):
    assert told_kib(game, (DATA / "settings/version-1.ini").read_bytes()) == 384
    log = (game.folder / "sample run.log").read_text()
    assert "1 padded" in log and "warning" not in log and game.log() == ""


@pytest.mark.parametrize("settings", [
    "pad=2x", "\ufeff[a]\r\n  PAD\t=\t2x  \r\n", "pad = 9x\rpad = \"2x\"\r;pad = 3x", "pad = 2x\r\n".encode("utf-16"),
    "pad = 2x  # or any/amd", "version = 1 ; first\npad = \"2x\"\t;", "pad\xa0=\xa02x\xa0"])
def test_settings_as_editors_save_them(game, settings):
    assert told_kib(game, settings) == 512 and "warning" not in game.log()


def test_the_environment_overrides_the_file(game):
    assert told_kib(game, "pad = 2x\nlog = a.log", pad="3x", DXPARITY_LOG="b.log") == 768
    assert [path.name for path in game.folder.glob("*.log")] == ["b.log"]
    assert told_kib(game, pad="none") == told_kib(game, pad="") == 256


@pytest.mark.parametrize("spell", [lambda path: path.name, str, lambda path: "Z:" + str(path).replace("/", "\\")])
def test_paths_are_relative_unix_or_windows(game, spell):
    game.write_profile("größe.tsv", {TEXTURE: (448 * KIB, 64 * KIB)})
    profile, log = game.folder / "größe.tsv", game.folder / "日志.txt"
    assert told_kib(game, f"pad = {spell(profile)}\nlog = {spell(log)}") == 448
    assert "größe.tsv" in log.read_text(encoding="utf-8")


@pytest.mark.parametrize("settings, message", [
    ("version = 2\npad = 2x", "error: .* has version 2"),
    ("version = one\npad = 2x", "error: .* not a number"),
    ("pad = 0.5x", "error: nothing is padded: 0.5x is not a factor"),
    ("pad = 6", "error: nothing is padded: 6 is not a factor"),
    ("pad = 99999999999999999999999x", "error: .* is not a factor"),
    ("pad = steamdeck\x1b[2J", r"error: nothing is padded: steamdeck\?\[2J is no model"),
    ("pad = game.exe", "error: nothing is padded: .*game.exe"),
    ("\npad 2x", "warning: line 2 of "),
    ("pad = 2x\n\0\0\0", "error: .* not a text file"),
])
def test_bad_settings_leave_the_game_running(game, settings, message):
    assert told_kib(game, settings) == 256
    assert re.search(rf"^\[\d+\] {message}", game.log(), re.MULTILINE), game.log()


def test_the_log_falls_back(game):
    told_kib(game, "log = no/such/folder.log")
    assert re.search("warning: cannot write the log to .*folder.log", game.log())

    (game.folder / "dxparity.log").unlink()
    (game.folder / "dxparity.log").mkdir()
    drive = Path(game.environment["WINEPREFIX"], "drive_c")
    for old in drive.glob("users/*/**/dxparity.log"):
        old.unlink()
    told_kib(game, "pad = 2x")
    (log,) = drive.glob("users/*/**/dxparity.log")
    assert "1 padded" in log.read_text(encoding="utf-8")


def test_processes_share_the_log(game):
    processes = [game.start(pad="2x") for _ in range(4)]
    for count, process in enumerate(processes, 1):
        process.stdin.write("load d3d12.dll\ndevice create 0\n" + f"{ask(TEXTURE)}\n" * count)
        process.stdin.flush()
    for process in processes:
        process.communicate(timeout=120)
    last = dict(re.fullmatch(r"(\[\d+\]) (.+)", line).groups() for line in game.log().splitlines())
    assert sorted(int(re.fullmatch(SUMMARY, " ".join(line))[2]) for line in last.items()) == [1, 2, 3, 4]
    assert game.log().count("loaded in game.exe") == 4


def test_a_killed_game_leaves_its_counts(game):
    with game.start(pad="2x") as process:
        process.stdin.write("load d3d12.dll\ndevice create 0\n" + f"{ask(TEXTURE)}\n" * 7)
        process.stdin.flush()
        deadline = time.monotonic() + 60
        while "summary: 7 " not in game.log() and time.monotonic() < deadline:
            time.sleep(0.05)
        process.communicate("kill\n", timeout=120)
    assert game.summary() == (7, 7, 7 * 256 * KIB, 0) and game.log().count("summary: 7 ") == 1
