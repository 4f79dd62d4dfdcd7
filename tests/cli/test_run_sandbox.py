"""`run` says "recorded" only of a file that the user can see."""

import pytest

from support.games import FLATPAK_STEAM, Steam, bare_environment, game_exe, script, snapshot, write
from support.tool import dxparity, refusal

ROOT = "1 0 0:44 /newroot / rw - tmpfs tmpfs rw"
HOST = "1 0 8:1 / / rw shared:1 - ext4 /dev/sda1 rw"


@pytest.fixture
def program(tmp_path):
    (tmp_path / "my out").mkdir()
    return game_exe(tmp_path / "Game/game.exe")


def record(program, logged, written, **options):
    """A run whose game logs one path, and writes to another."""
    top = program.parents[1]
    write(top / "lines", f"[8] loaded in game.exe\n[8] recording to {logged}\n")
    wine = script(top / "wine", f'cd "{top}"; cp lines Game/dxparity.log; echo data > "{written}"')
    return dxparity("run", "--record", top / "my out/run.dxp", "--runner", wine, program, **options).stderr


@pytest.mark.parametrize("has_older", [False, True])
def test_game_wrote_into_its_own_sandbox(program, tmp_path, has_older):
    asked = tmp_path / "my out/run.dxp"
    if has_older:
        write(asked, "an earlier run")
    message = record(program, asked, "private.dxp", status=2)
    assert f"the game wrote {asked}, but no such new file is here" in message and "recorded" not in message


def test_path_on_a_drive_that_only_the_game_has(program, tmp_path):
    write(tmp_path / "my out/run.dxp", "an earlier run")
    message = record(program, "S:\\my out\\run-2.dxp", "my out/run-2.dxp")
    assert f"recorded {tmp_path}/my out/run-2.dxp\n" in message


def inside(tmp_path, *mounts):
    """The environment of a dxparity that has these mounts. {} is the folder of the output."""
    point = str(tmp_path / "my out").replace(" ", "\\040")
    write(tmp_path / "root/proc/self/mountinfo", "".join(line.format(point) + "\n" for line in mounts))
    return bare_environment(DXPARITY_SYSROOT=tmp_path / "root", HOME="/home/me")


@pytest.mark.parametrize("mounts", [
    [ROOT], [ROOT, "2 1 8:1 /out {0} rw master:1 - ext4 /dev/sda1 rw", "3 2 0:45 / {} rw - tmpfs tmpfs rw,mode=755"],
    [ROOT, "2 1 0:50 /.flatpak/com.valvesoftware.Steam/tmp {} rw master:9 - tmpfs tmpfs rw"],
    [HOST, "2 1 8:1 /tmp/snap-private-tmp/snap.steam/tmp {} rw - ext4 /dev/sda1 rw"]])
def test_private_folder_of_our_own_sandbox_is_refused(program, tmp_path, mounts):
    env, out = inside(tmp_path, *mounts), tmp_path / "my out"
    before = snapshot(tmp_path)
    for command in (["run", "--record", out / "a.dxp"], ["run", "--log", out / "log"],
                    ["install", "--record", out / "a"], ["capture", "--gfxr", tmp_path, "-o", out / "new/a.gfxr"]):
        assert "would be in its private files" in refusal(*command, program, env=env)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("mounts, shown", [
    ([HOST, "2 1 0:45 / {} rw - tmpfs tmpfs rw"], None),
    ([ROOT, "2 1 0:45 / {} rw master:3 - tmpfs tmpfs rw"], None),
    ([ROOT, "2 1 8:1 /elsewhere {} rw - ext4 /dev/sda1 rw"], None),
    ([ROOT, "2 1 8:2 /me/.var/app/com.valvesoftware.Steam {} rw master:1 - ext4 /dev/sda2 rw"],
     "/home/me/.var/app/com.valvesoftware.Steam/run.dxp")])
def test_shared_folder_goes_by_its_name_outside(program, tmp_path, mounts, shown):
    asked = tmp_path / "my out/run.dxp"
    assert f"recorded {shown or asked}\n" in record(program, asked, asked, env=inside(tmp_path, *mounts))


def test_install_for_flatpak_warns_of_a_folder_that_it_may_not_see(tmp_path):
    folder = game_exe(Steam(tmp_path, FLATPAK_STEAM).add_app(7, "Game") / "game.exe").parent
    assert "Flatpak's Steam may not see" in dxparity("install", folder, "--record", tmp_path / "run.dxp").stderr
    assert dxparity("install", folder, "--record", folder / "run.dxp").stderr == ""
