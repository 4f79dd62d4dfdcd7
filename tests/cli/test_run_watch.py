"""What `run` learns from the game's processes, in real Wine: which d3d12.dll they load, and whether they come back."""

import os
import shutil
import signal
import subprocess

import pytest

from support.games import SIZES, Steam, game_exe, script, snapshot, start, wait_for, write
from support.paths import DXPARITY, STAGE
from support.tool import dxparity, dxparity_json

FRAMES = STAGE / "lib/dxparity/examples/frames.exe"
BUILDS = {"linux": (DXPARITY,), "windows": ("wine", STAGE / "bin/dxparity.exe")}
DRAWS = 'echo "[8] loaded in game.exe" >> "${1%/*}/dxparity.log"'

# Loads d3d12.dll as its argument says, and never calls it.
LOADER = r"""
#include <windows.h>
int main(int count, char **words)
{
    char path[MAX_PATH];
    GetSystemDirectoryA(path, MAX_PATH);
    if (!strcmp(words[1], "start"))
        return system(words[2]);
    HMODULE module = !strcmp(words[1], "path") ? LoadLibraryA(strcat(path, "\\d3d12.dll"))
        : LoadLibraryExA("d3d12.dll", 0, !strcmp(words[1], "flag") ? LOAD_LIBRARY_SEARCH_SYSTEM32 : 0);
    Sleep(3000);
    return !module;
}
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    path = tmp_path_factory.mktemp("loader") / "loader.exe"
    subprocess.run(["x86_64-w64-mingw32-gcc", "-xc", "-", "-o", path], input=LOADER, text=True, check=True)
    return path


@pytest.fixture
def loader(built, tmp_path):
    return write(tmp_path / "Spïel 1/game.exe", built.read_bytes())


def with_override(wine):
    """dxparity.exe cannot set it for the game."""
    return {**wine, "LC_ALL": "C.UTF-8", "WINEDLLOVERRIDES": wine["WINEDLLOVERRIDES"] + ";d3d12=n,b"}


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("way", ["path", "flag"])
def test_system32(wine, loader, build, way):
    message = dxparity("run", loader, way, program=BUILDS[build], env=with_override(wine)).stderr
    assert "the proxy was passed over: game.exe loaded" in message and "System32" in message
    assert "VKD3D_QUEUE_PROFILE" in message and "another API" not in message


def test_lost_override_is_not_taken_for_system32(wine, loader):
    overrides = f"WINEDLLOVERRIDES={wine['WINEDLLOVERRIDES']}"
    message = dxparity("run", "env", overrides, "wine", loader, "name", env=wine).stderr
    assert "did not get dxparity's WINEDLLOVERRIDES" in message and "System32" not in message
    message = dxparity("run", loader, "name", program=BUILDS["windows"], env={**wine, "LC_ALL": "C.UTF-8"}).stderr
    assert "cannot set DLL overrides" in message and "System32" not in message


def test_proxy_that_is_loaded_and_never_called(wine, loader):
    message = dxparity("run", loader, "name", env=wine).stderr
    assert "game.exe loaded the proxy's d3d12.dll but never called it" in message


def test_another_exe_is_the_game(wine, loader):
    real = write(loader.parent / "bin/real.exe", loader.read_bytes())
    message = dxparity("run", "game.exe", "start", "bin\\real.exe name", cwd=loader.parent, env=wine).stderr
    assert f"{real} loaded d3d12.dll: if that is the game, name it with --exe" in message


@pytest.fixture
def home(tmp_path):
    """One in which Steam is running."""
    write(tmp_path / ".steam/steam.pid", f"{os.getpid()}\n")
    return str(tmp_path)


def read_until(process, text):
    for line in process.stderr:
        if text in line:
            return
    pytest.fail(f"it never said: {text}")


def test_game_that_steam_starts_again_is_padded_and_recorded(wine, home, tmp_path):
    top = Steam(tmp_path).add_app(7, "Game")
    for program in (SIZES, FRAMES):
        shutil.copy(program, top)
    before = snapshot(top)
    with start("run", "--pad", "any", "--record", tmp_path / "run.dxp", "--runner", script(tmp_path / "drm", "exit 53"),
               top / "sizes.exe", env={**wine, "HOME": home}) as process:
        read_until(process, "may have asked Steam to start it again")
        # As Steam would: not as a child of the run, and without its environment. Proton prefers a native d3d12.dll.
        subprocess.run(["wine", "cmd", "/c", "sizes.exe & frames.exe"], cwd=top, env=with_override(wine), check=True,
                       capture_output=True)
        message = process.stderr.read()
    assert process.returncode == 0 and "5 size queries, 5 padded" in message
    last = message.split("recorded ")[-1].strip()
    assert dxparity_json("report", last)["processes"][0]["frames"] > 1
    assert snapshot(top) == before


def test_windows_build_waits_for_steam_too(wine, built, tmp_path):
    steam = Steam(tmp_path)
    top = steam.add_app(7, "Game")
    shutil.copy(SIZES, top)
    write(top / "drm.bat", "@exit 53\r\n")
    env = with_override(wine)
    client = write(steam.root / "steam.exe", built.read_bytes())
    with subprocess.Popen(["wine", client, "start", "echo up > up & set /p line="], cwd=tmp_path, env=env,
                          stdin=subprocess.PIPE):
        wait_for(tmp_path / "up")
        with subprocess.Popen([*BUILDS["windows"], "run", "--pad", "any", "drm.bat"], cwd=top, env=env, text=True,
                              stderr=subprocess.PIPE) as process:
            read_until(process, "may have asked Steam to start it again")
            subprocess.run(["wine", top / "sizes.exe"], env=env, check=True, capture_output=True)
            assert "5 size queries, 5 padded" in process.stderr.read()
    assert process.returncode == 0 and not (top / "d3d12.dll").exists()


def test_waiting_for_steam_ends_with_ctrl_c(home, tmp_path):
    program = game_exe(tmp_path / "Copy/game.exe")
    write(program.parent / "Game_Data/Plugins/x86_64/steam_api64.dll", "")
    before = snapshot(program.parent)
    with start("run", "--runner", script(tmp_path / "wine", DRAWS), program,
               env={"HOME": home, "PATH": os.environ["PATH"]}) as process:
        read_until(process, "waiting 30 seconds")
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == -signal.SIGINT
    assert snapshot(program.parent) == before


def test_capture_after_a_restart_says_where_to_look(home, tmp_path):
    program = game_exe(Steam(tmp_path).add_app(7, "Game") / "game.exe")
    for name in ("d3d12.dll", "dxgi.dll", "d3d12_capture.dll"):
        write(tmp_path / "gfxr" / name, name)
    with start("capture", "-o", tmp_path / "a.gfxr", "--gfxr", tmp_path / "gfxr", "--runner", "true", program,
               env={"HOME": home, "PATH": os.environ["PATH"]}) as process:
        read_until(process, "waiting 30 seconds")
        write(program.parent / "dxparity.log", "[8] loaded in game.exe\n")
        assert "gfxrecon_capture file in the game's working folder" in process.stderr.read()
    assert process.returncode == 2


@pytest.mark.parametrize("case", ["no Steam game", "started by Steam", "Steam has ended", "drew with its id",
                                  "drew with a file of its id"])
def test_no_waiting_without_cause(home, tmp_path, case):
    folder = Steam(tmp_path).add_app(7, "Game") if case == "drew with its id" else tmp_path / "Copy"
    program = game_exe(folder / "game.exe")
    env = {"HOME": home, "PATH": os.environ["PATH"], "SteamGameId": "7" if case == "started by Steam" else ""}
    if case != "no Steam game":
        write(folder / "steam_api64.dll", "")
    if case == "Steam has ended":
        write(tmp_path / ".steam/steam.pid", f"{2**31 - 1}\n")
    if case == "drew with a file of its id":
        write(folder / "steam_appid.txt", "7")
    wine = script(tmp_path / "wine", DRAWS if case.startswith("drew") else "")
    assert "waiting" not in dxparity("run", "--runner", wine, program, env=env).stderr
