"""`run` and `install` with the real proxy in real Wine."""

import re
import shutil
import signal
import subprocess

import pytest

from support.games import PROFILE, SIZES, Steam, snapshot, start, wait_for, write
from support.tool import dxparity

# Like Unreal's top exe, but it does not wait for the game. With an argument it only hangs.
STUB = r"""
#include <stdio.h>
#include <windows.h>
int main(int count, char **words)
{
    STARTUPINFOA startup = {sizeof(startup)};
    PROCESS_INFORMATION process;
    if (count > 1 && !fclose(fopen(words[1], "w")))
        Sleep(INFINITE);
    return CreateProcessA("P\\Binaries\\Win64\\P-Win64-Shipping.exe", 0, 0, 0, 0, 0, 0, 0, &startup, &process) ? 5 : 1;
}
"""


@pytest.fixture
def program(tmp_path):
    return write(tmp_path / "Spïel № 1/sizes.exe", SIZES.read_bytes())


@pytest.fixture(scope="module")
def stub(tmp_path_factory):
    path = tmp_path_factory.mktemp("stub") / "P.exe"
    subprocess.run(["x86_64-w64-mingw32-gcc", "-xc", "-", "-o", path], input=STUB, text=True, check=True)
    return path


def depth_bytes(output):
    return int(re.search(r"^depth buffer .* (\d+)$", output, re.MULTILINE)[1])


def test_pads_only_when_asked(wine, program):
    before = snapshot(program.parent)
    plain = dxparity("run", "--", program, env=wine)
    assert plain.stdout == subprocess.check_output(["wine", program], env=wine, text=True)
    assert "5 size queries, 0 padded" in plain.stderr

    padded = dxparity("run", "--pad", "6x", "--", program, env={**wine, "DXPARITY_PAD": "2x"})
    assert depth_bytes(padded.stdout) == 6 * depth_bytes(plain.stdout)
    assert "loaded in sizes.exe as d3d12.dll" in padded.stderr and "5 size queries, 5 padded" in padded.stderr
    assert snapshot(program.parent) == before


def test_profile_and_an_override_for_the_builtin(wine, program, tmp_path):
    write(tmp_path / "my profile.tsv", PROFILE)
    done = dxparity("run", "--pad", "my profile.tsv", "wine", program, cwd=tmp_path,
                    env={**wine, "WINEDLLOVERRIDES": wine["WINEDLLOVERRIDES"] + ";d3d12=b"})
    assert depth_bytes(done.stdout) == 13107200


@pytest.mark.parametrize("form", ["{unix}", "Z:{windows}", "..\\lög.txt"])
def test_log_named_by_the_environment(wine, program, tmp_path, form):
    log = tmp_path / "lög.txt"
    name = form.format(unix=log, windows=str(log).replace("/", "\\"))
    assert "5 size queries" in dxparity("run", program, env={**wine, "DXPARITY_LOG": name}).stderr
    assert "summary:" in log.read_text()


def test_stub_that_exits_before_the_game(wine, stub, tmp_path):
    shutil.copy(stub, tmp_path)
    write(tmp_path / "P/Binaries/Win64/P-Win64-Shipping.exe", SIZES.read_bytes())
    before = snapshot(tmp_path)
    done = dxparity("run", "--pad", "any", "P.exe", cwd=tmp_path, env=wine, status=5)
    assert "loaded in P-Win64-Shipping.exe" in done.stderr and "5 padded" in done.stderr
    assert snapshot(tmp_path) == before


def test_interrupt(wine, stub, tmp_path):
    before = snapshot(stub.parent)
    process = start("run", stub, "started", cwd=tmp_path, env=wine)
    wait_for(tmp_path / "started")
    process.send_signal(signal.SIGINT)
    assert "stopped before" in process.communicate(timeout=60)[1]
    assert snapshot(stub.parent) == before


def test_printed_launch_option_works(wine, program):
    option = re.search(r"WINEDLLOVERRIDES.*", dxparity("install", program.parent, "--pad", "6x", env=wine).stdout)[0]
    subprocess.run(["sh", "-c", option.replace("%command%", 'wine "$0"'), program], env=wine, check=True)
    assert "5 padded" in (program.parent / "dxparity.log").read_text()


def test_steam_game(wine, tmp_path):
    steam = Steam(tmp_path)
    steam.add_proton(steam.add_app(2805730, "Proton 9.0 (Beta)"))
    shutil.copy(SIZES, steam.add_app(440, "Sizes"))
    does = f'WINEPREFIX="{wine["WINEPREFIX"]}" exec wine "$@"'
    done = dxparity("run", "--steam", 440, "--pad", "any", env={**wine, "HOME": str(tmp_path), "PROTON_DOES": does})
    assert "5 padded" in done.stderr
