"""What --record puts beside a game, and which options it refuses."""

import pytest

from support.games import bare_environment, exe, game_exe, settings, snapshot, write
from support.paths import STAGE
from support.tool import dxparity, refusal

LIBRARY = STAGE / "lib/dxparity"


def install(folder, *options):
    return dxparity("install", folder, "--record", folder.parent / "run.dxp", *options, env=bare_environment()).stdout


def dlls(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.dll")}


def built(folder, *names):
    return {name: (folder / name).read_bytes() for name in names}


def test_settings_and_the_recorder_are_staged_and_removed(tmp_path):
    folder = game_exe(tmp_path / "game/game.exe").parent
    before = snapshot(folder)
    install(folder, "--gpu-times", "off", "--delay", "1.5", "--duration", "9", "--hotkey", "Ctrl+F9", "--paused",
            "--etw", "off,Game=5:0x30")
    assert settings(folder) == {"version": "1", "pad": "none", "record": str(tmp_path / "run.dxp"), "gpu_times": "off",
                                "delay": "1.5", "duration": "9", "hotkey": "Ctrl+F9", "paused": "1",
                                "etw": "off,Game=5:0x30"}
    assert dlls(folder) == built(LIBRARY, "d3d12.dll", "dxparity.dll")
    dxparity("uninstall", folder)
    assert snapshot(folder) == before


def test_a_32_bit_d3d9_game_beats_an_exe_without_evidence(tmp_path):
    exe(tmp_path / "game/launcher.exe")
    folder = exe(tmp_path / "game/bin/game.exe", imports=["d3d9.dll"], bits=32).parent
    output = install(folder.parent)
    assert dlls(folder) == built(LIBRARY / "x86", "d3d9.dll", "dxparity.dll")
    assert "d3d9=n,b" in output and "d3d12" not in output


def test_another_d3d9_dll_is_chained_only_when_asked(tmp_path):
    folder = exe(tmp_path / "game/game.exe", imports=["d3d9.dll"]).parent
    write(folder / "d3d9.dll", "DXVK")
    assert "d3d9_real.dll" in refusal("install", folder, "--record", tmp_path / "run.dxp")
    install(folder, "--chain")
    assert dlls(folder) == built(LIBRARY, "d3d9.dll", "d3d12.dll", "dxparity.dll") | {"d3d9_real.dll": b"DXVK"}


def test_a_program_with_markers_is_not_taken_for_a_launcher(tmp_path):
    program = exe(tmp_path / "game/tool.exe", holds=b" dxparity.dll\0")
    game_exe(tmp_path / "game/other/game.exe")
    dxparity("install", program, "--record", tmp_path / "run.dxp")
    assert "dxparity.dll" in dlls(program.parent)


def test_a_run_takes_no_recording_settings_from_an_install(tmp_path):
    program = game_exe(tmp_path / "game/game.exe")
    install(program.parent, "--paused")
    show = "--", "sh", "-c", f"cat '{program.parent}/dxparity.ini'", program
    assert "record" not in dxparity("run", *show, env=bare_environment()).stdout
    done = dxparity("run", "--record", tmp_path / "other.dxp", *show, env=bare_environment())
    assert "other.dxp" in done.stdout and "paused" not in done.stdout and "no recording was made" in done.stderr


@pytest.mark.parametrize("options, message", [
    ("--paused", "--paused needs --record"),
    ("--record .", "is a folder"),
    ("--record absent/run.dxp", "--record: "),
    ("--record a --gpu-times all", "passes, lists or off"),
    ("--record a --delay 1,5", "not a number of seconds"),
    ("--record a --delay -1", "not a number of seconds"),
    ("--record a --delay 99999999999999999999999", "not a number of seconds"),
    ("--record a --duration 0", "more than 0"),
    ("--record a --hotkey F25", "not a key"),
    ("--record a --hotkey Ctrl+", "not a key"),
    ("--etw off", "--etw needs --record"),
    ("--record a --etw Game", '--etw: "Game" is not a level'),
    ("--record a --etw Game=0", "is not a level"),
    ("--record a --etw 256", "is not a level"),
    ("--record a --etw info,", '"" is not a level'),
    ("--record a --etw =info", "a provider's name or GUID"),
    ("--record a --etw auto:1", "keywords need a level"),
    ("--record a --etw info:0", "not a mask"),
    ("--record a --etw " + "a=1," * 16 + "a=1", "at most 16 providers"),
    ("--record a --etw " + "all," * 256 + "all", "longer than 1023 bytes"),
])
def test_bad_options_touch_nothing(tmp_path, options, message):
    game_exe(tmp_path / "game.exe")
    before = snapshot(tmp_path)
    assert message in refusal("install", tmp_path, *options.split(), cwd=tmp_path, env=bare_environment())
    assert snapshot(tmp_path) == before
