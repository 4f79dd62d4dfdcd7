"""`install` and `uninstall`: where the proxy goes, and that nothing of the user's is ever lost."""

import os
import random
import resource
import shutil
import signal
import subprocess

import pytest

from support.games import PROFILE, PROXY, bare_environment, exe, game_exe, script, settings, snapshot, write
from support.paths import DATA, DXPARITY, STAGE
from support.tool import dxparity, refusal

# Raises $SIGNAL before the call number $STEP among those that change a folder or wait for the disk.
SABOTEUR = r"""
#define _GNU_SOURCE
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
static void step(void) { static int n; if (++n == atoi(getenv("STEP"))) raise(atoi(getenv("SIGNAL"))); }
int fsync(int fd) { step(); return 0; }
int unlink(const char *path) { step(); return syscall(SYS_unlinkat, -100, path, 0); }
int renameat2(int a, const char *b, int c, const char *d, unsigned e)
{ step(); return syscall(SYS_renameat2, a, b, c, d, e); }
"""


@pytest.fixture
def game(tmp_path):
    return game_exe(tmp_path / "Spïel № 1/game.exe").parent


def install(*arguments, **variables):
    return dxparity("install", *arguments, env=bare_environment(**variables))


def staged_in(top):
    return [str(path.parent.relative_to(top)) for path in top.rglob("dxparity.ini")]


def test_install_and_uninstall(game):
    before = snapshot(game)
    assert 'WINEDLLOVERRIDES="d3d12=n,b" %command%' in install(game, "--pad", "6x").stdout
    assert (game / "d3d12.dll").read_bytes() == PROXY.read_bytes()
    assert settings(game) == {"version": "1", "pad": "6x"}
    write(game / "dxparity.log", "[32] loaded\n")
    assert "Took the proxy out" in dxparity("uninstall", game).stdout
    assert snapshot(game) == before
    assert "nothing to undo" in dxparity("uninstall", game).stdout


@pytest.mark.parametrize("existing, result", [
    ("dinput8=n,b", "dinput8=n,b;d3d12=n,b"),
    ("d3d12=b;", "d3d12=n,b"),
    ("dxgi,D3D12.dll,d3d12core=n;mshtml=", "dxgi,d3d12core=n;mshtml=;d3d12=n,b"),
])
def test_launch_option_keeps_other_overrides(game, existing, result):
    assert f'WINEDLLOVERRIDES="{result}" %command%' in install(game, WINEDLLOVERRIDES=existing).stdout


def test_profile_is_copied_even_from_an_earlier_install(game, tmp_path):
    install(game, "--pad", write(tmp_path / "deck.tsv", PROFILE))
    install(game, "--pad", game / settings(game)["pad"])
    assert (game / settings(game)["pad"]).read_text() == PROFILE


@pytest.mark.parametrize("arguments, message", [
    (["--pad", "stem-deck"], "no target stem-deck"),
    (["--pad", "0x"], "not a factor"),
    (["--exe", "other.exe"], "other.exe"),
    (["--log", "/no/such/folder/log"], "--log"),
])
def test_bad_arguments_leave_an_install_alone(game, arguments, message):
    install(game, "--pad", "amd")
    before = snapshot(game)
    assert message in refusal("install", game, *arguments)
    assert snapshot(game) == before


D3D12 = {"imports": ["D3D12.dll"]}
LAYOUTS = {
    "unreal": ("Proj/Binaries/Win64", {
        "Proj.exe": {}, "Proj/Binaries/Win64/Proj-Win64-Shipping.exe": {"delayed": ["d3d12.dll"]},
        "Engine/Binaries/Win64/CrashReportClient.exe": D3D12, "Tools/bench.exe": D3D12}),
    "unreal under DRM": ("P/Binaries/Win64", {"P.exe": {}, "P/Binaries/Win64/P-Win64-Shipping.exe": {}}),
    "one exe an API": ("bin/dx12", {"bin/dx11/g.exe": {"imports": ["d3d11.dll"]}, "bin/dx12/G.EXE": D3D12}),
    "a link beats a name": ("bin", {"launcher.exe": {"holds": b"d3d12.dll"}, "bin/g.exe": {"delayed": ["d3d12.dll"]}}),
    "a wide name": ("b", {"a/x.exe": {}, "b/g.exe": {"holds": "D3D12.DLL".encode("utf-16-le")}}),
    "a name across a megabyte": ("b", {"a/x.exe": {}, "b/g.exe": {"holds": bytes(2**20 - 0x604) + b"d3d12.dll"}}),
    "unity": ("b", {"a/x.exe": {}, "b/g.exe": {"imports": ["unityplayer.dll"]},
                    "b/UnityPlayer.dll": {"holds": b"d3d12.dll"}}),
    "two word sizes": ("x64", {"x86/g.exe": {**D3D12, "bits": 32}, "x64/g.exe": D3D12}),
    "several in one folder": (".", {"a.exe": D3D12, "b.exe": D3D12}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_finds_the_real_exe(tmp_path, layout):
    expected, files = LAYOUTS[layout]
    for name, content in files.items():
        exe(tmp_path / name, **content)
    before = snapshot(tmp_path)
    install(tmp_path)
    assert staged_in(tmp_path) == [expected]
    dxparity("uninstall", tmp_path)
    assert snapshot(tmp_path) == before


def test_does_not_guess_between_folders(tmp_path):
    game_exe(tmp_path / "sp/a.exe")
    game_exe(tmp_path / "mp/b.exe")
    message = refusal("install", tmp_path)
    assert "--exe" in message and "mp/b.exe, sp/a.exe" in message
    for arguments in ([tmp_path, "--exe", "MP/B.exe"], [tmp_path / "mp/b.exe"], ["--exe", tmp_path / "mp/b.exe"]):
        install(*arguments)
        assert staged_in(tmp_path) == ["mp"]
        dxparity("uninstall", *arguments)
        assert staged_in(tmp_path) == []


def test_a_stub_stands_for_its_game(tmp_path):
    game_exe(tmp_path / "P/Binaries/Win64/P-Win64-Shipping.exe")
    install(exe(tmp_path / "P.exe"))
    assert staged_in(tmp_path) == ["P/Binaries/Win64"]


def test_refuses_what_is_no_64_bit_game(tmp_path):
    assert "cannot find" in refusal("install", tmp_path / "absent")
    write(tmp_path / "text.exe", "hello")
    assert "no Windows program" in refusal("install", tmp_path)
    assert "not a Windows program" in refusal("install", tmp_path, "--exe", "text.exe")
    exe(tmp_path / "old.exe", delayed=["d3d12.dll"], bits=32)
    assert "32-bit" in refusal("install", tmp_path)


def test_damaged_exes_are_only_passed_over(game):
    sound, generator = (game / "game.exe").read_bytes(), random.Random(1)
    for number in range(500):
        damaged = bytearray(sound[:generator.randrange(1, len(sound))] if number % 4 == 0 else sound)
        for _ in range(20):
            damaged[generator.randrange(len(damaged))] = generator.choice([0, 1, 0x10, 0x7f, 0xff])
        write(game / f"{number}.exe", bytes(damaged))
    install(game)
    assert staged_in(game) == ["."]


@pytest.mark.parametrize("name", ["d3d12.dll", "D3D12.dll"])
def test_existing_dll_is_named_and_then_chained(game, name):
    write(game / name, "a mod")
    before = snapshot(game)
    message = refusal("install", game)
    assert str(game / name) in message and "--chain" in message
    assert snapshot(game) == before

    install(game, "--chain", "--pad", "any")
    assert "forwards to d3d12_real.dll" in install(game).stdout
    assert (game / "d3d12_real.dll").read_text() == "a mod"
    assert settings(game)["pad"] == "none"
    dxparity("uninstall", game)
    assert snapshot(game) == before


@pytest.mark.parametrize("other, message", [("D3D12_Real.dll", "cannot chain"), ("D3D12.dll", "one name")])
def test_chain_needs_a_clear_case(game, other, message):
    write(game / "d3d12.dll", "a mod")
    write(game / other, "another")
    before = snapshot(game)
    assert message in refusal("install", game, "--chain")
    assert snapshot(game) == before


def test_linked_dll_stays_a_link(game, tmp_path):
    (game / "d3d12.dll").symlink_to(write(tmp_path / "mods/d3d12.dll", "a mod"))
    before = snapshot(tmp_path)
    install(game, "--chain")
    dxparity("uninstall", game)
    assert snapshot(tmp_path) == before


def test_a_copy_of_the_proxy_is_not_chained_to_itself(game):
    shutil.copy(PROXY, game)
    before = snapshot(game)
    install(game, "--chain")
    assert not (game / "d3d12_real.dll").exists()
    dxparity("uninstall", game)
    assert snapshot(game) == before


def test_goes_below_gfxreconstruct(game):
    for name in ("d3d12.dll", "dxgi.dll", "D3D12_capture.dll"):
        write(game / name, name)
    assert '"d3d12=n,b;dxgi=n,b;d3d12_capture=n,b;d3d12_ms=n,b"' in install(game).stdout
    assert (game / "d3d12_ms.dll").read_bytes() == PROXY.read_bytes()
    assert (game / "d3d12.dll").read_text() == "d3d12.dll"
    dxparity("uninstall", game)

    write(game / "d3d12_ms.dll", "a runtime")
    before = snapshot(game)
    assert "d3d12_ms.dll is already there" in refusal("install", game)
    install(game, "--chain")
    assert (game / "d3d12_real.dll").read_text() == "a runtime"
    dxparity("uninstall", game)
    assert snapshot(game) == before


def test_own_settings_are_lent_and_come_back(game):
    write(game / "DXParity.ini", "; mine\r\nPad=2x\r\nlog = first.log\r\nlog = mine.log\r\n".encode("utf-16"))
    write(game / "DXParity.ini.saved", "older")
    before = snapshot(game)
    install(game, "--pad", "intel")
    assert settings(game) == {"version": "1", "pad": "intel", "log": "mine.log"}
    with (game / "dxparity.ini").open("a") as file:
        file.write("pad = amd\n")
    dxparity("uninstall", game)
    assert snapshot(game) == before


def test_newer_settings_are_refused(game):
    write(game / "dxparity.ini", "version = 2\n")
    assert "newer dxparity" in refusal("install", game)


def test_what_an_update_replaced_stays(game):
    write(game / "d3d12.dll", "old mod")
    install(game, "--chain")
    write(game / "d3d12.dll", "new mod")
    message = dxparity("uninstall", game).stderr
    assert "has been replaced" in message and "d3d12_real.dll" in message
    assert {name: data for name, data in snapshot(game).items() if name != "game.exe"} == {
        "d3d12.dll": b"new mod", "d3d12_real.dll": b"old mod"}


def test_journal_of_version_1(tmp_path):
    shutil.copytree(DATA / "journal/version-1", tmp_path / "game")
    dxparity("uninstall", tmp_path / "game")
    assert snapshot(tmp_path / "game") == {"D3D12.dll": b"a mod\n"}


@pytest.mark.parametrize("journal, message", [
    ("dxparity journal 2\n", "newer dxparity"),
    ("", "does not start as a journal"),
    ("dxparity journal 1\nmoved\t../taken\tgame.exe\n", "not a name that dxparity stages"),
    ("dxparity journal 1\nmoved\td3d12.dll\t../outside\n", "never renames"),
    ("dxparity journal 1\noutput\t{outside}\t-\n", "not a name that dxparity stages"),
    ("dxparity journal 1\noutput\tdxparity.ini\t-\n", "not a file that the proxy writes"),
    ("dxparity journal 1\nmoved\t.. \tgame.exe\n", "not a name that dxparity stages"),
    ("dxparity journal 1\nmoved\tnul.exe\tgame.exe\n", "not a name that dxparity stages"),
    pytest.param("dxparity journal 1\n" + "created\td3d12.dll\t0\n" * 33, "more than 32 steps", id="long"),
    ("dxparity journal 1\nburnt\tgame.exe\t-\n", "no step called burnt"),
    ("dxparity journal 1\ncreated\tgame", "not a step"),
])
def test_unusable_journal_changes_nothing(game, tmp_path, journal, message):
    write(game / "dxparity.journal", journal.format(outside=write(tmp_path / "outside", "precious")))
    before = snapshot(tmp_path)
    assert message in refusal("uninstall", game)
    assert message in refusal("install", game)
    assert snapshot(tmp_path) == before


def digest(data):
    value = 0xcbf29ce484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001b3 % 2**64
    return f"{value:016x}"


@pytest.mark.parametrize("journal", ["dxparity.journal", "dxparity-run.journal"])
@pytest.mark.parametrize("step", [
    f"created\tsave.dat\t{digest(b'SAVE')}", f"editable\tnotes.txt\t{digest(b'SAVE')}",
    f"editable\tdxgi.dll\t{digest(b'SAVE')}", "output\tdxparity-results.dxp\t-", "moved\tgone\tsave.dat",
    "moved\td3d12.dll\tsave.dat", "moved\td3d12.dll\tsaves", "moved\td3d9.dll\td3d12_real.dll",
    "moved\td3d12.dll\td3d12.dll.saved-by-me", "moved\tsave\tsave.saved"])
def test_a_strangers_journal_touches_no_file_of_the_users(game, journal, step):
    for name in ("save.dat", "dxparity-results.dxp", "saves/1", "d3d12_real.dll", "d3d12.dll.saved-by-me",
                 "save.saved"):
        write(game / name, "SAVE")
    for name in ("notes.txt", "dxgi.dll"):
        write(game / name, "SAVE\nand more")
    write(game / journal, f"dxparity journal 1\n{step}\n")
    before = snapshot(game)
    for command in (["uninstall"], ["install"], ["run", "--runner", "true"]):
        assert "dxparity did not write it" in refusal(*command, game / "game.exe")
        assert snapshot(game) == before


def test_a_name_like_a_journals_is_no_install(game):
    write(game / "dxparity-notes.journal", "mine")
    assert "nothing to undo" in dxparity("uninstall", game).stdout


def test_settings_among_very_many_spaces(game):
    spaces = "\xa0 " * 100_000
    write(game / "dxparity.ini", f"{spaces}colour ={spaces}light\xa0blue{spaces}\n".encode())
    install(game)
    assert "\ncolour = light\xa0blue\n".encode() in (game / "dxparity.ini").read_bytes()


def test_read_only_folder(game):
    as_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    game.chmod(0o555)
    done = subprocess.run([*as_user, DXPARITY, "install", game], capture_output=True, text=True)
    game.chmod(0o755)
    assert done.returncode == 2 and f"cannot stage the proxy in {game}" in done.stderr
    assert "Permission denied" in done.stderr


def test_full_disk_puts_the_mod_back(game):
    write(game / "d3d12.dll", "a mod")
    before = snapshot(game)
    assert "cannot put d3d12.dll there" in refusal(
        "install", game, "--chain", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert snapshot(game) == before


def test_missing_proxy(game, tmp_path):
    (tmp_path / "bin").mkdir()
    done = subprocess.run([shutil.copy(STAGE / "bin/dxparity", tmp_path / "bin"), "install", game],
                          capture_output=True, text=True)
    assert done.returncode == 2 and "d3d12.dll is missing" in done.stderr


@pytest.fixture(scope="module")
def saboteur(tmp_path_factory):
    library = tmp_path_factory.mktemp("saboteur") / "saboteur.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=SABOTEUR, text=True, check=True)
    return library


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("command", ["install", "install again", "run", "run over an install", "uninstall"])
def test_death_at_every_step(game, tmp_path, saboteur, command, number):
    for name in ("D3D12.dll", "dxparity.ini", "dxparity.log"):
        write(game / name, f"the user's {name}")
    before = snapshot(game)
    options = ["--chain", "--pad", write(tmp_path / "profile.tsv", PROFILE)]
    runner = script(tmp_path / "wine", 'echo "[8] loaded in it" > "${1%/*}/dxparity.log"')
    arguments = {"install": ["install", game, *options], "uninstall": ["uninstall", game],
                 "run": ["run", *options, "--runner", runner, game / "game.exe"]}[command.split()[0]]

    for step in range(1, 100):
        if command not in ("install", "run"):
            install(game, "--chain")
        done = dxparity(*arguments, status=(0, -number), env=bare_environment(
            LD_PRELOAD=saboteur, STEP=step, SIGNAL=int(number), ASAN_OPTIONS="verify_asan_link_order=0"))
        if number == signal.SIGKILL or not done.returncode or command in ("run over an install", "install again"):
            dxparity("uninstall", game)
        assert snapshot(game) == before, f"step {step}"
        if not done.returncode:
            break
    assert 5 < step < 99
