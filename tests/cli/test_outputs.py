"""An output replaces only an earlier output of its own kind."""

import shutil

import pytest

from support.games import bare_environment, game_exe, settings, snapshot, write
from support.gfxr import UNIT, Capture, texture
from support.log_samples import mangohud, presentmon
from support.paths import DATA
from support.scenes import Scene
from support.tool import dxparity, refusal

WRITERS = {
    "view": lambda files, out: ["view", files / "run.dxp", "-o", out],
    "export .csv": lambda files, out: ["export", files / "run.dxp", "-o", out],
    "export .pftrace": lambda files, out: ["export", files / "run.dxp", "-o", out],
    "diff .html": lambda files, out: ["diff", files / "run.dxp", files / "run.dxp", "-o", out],
    "diff .md": lambda files, out: ["diff", files / "run.dxp", files / "run.dxp", "-o", out],
    "diff .json": lambda files, out: ["diff", files / "run.dxp", files / "run.dxp", "-o", out],
    "fix .gfxr": lambda files, out: ["fix", files / "in.gfxr", "-o", out],
}
STARTERS = {
    "probe .tsv": lambda files, out: ["probe", files / "in.gfxr", "-o", out],
    "run .log": lambda files, out: ["run", "--log", out, "--runner", "true", "--", files / "game/game.exe"],
    "install .log": lambda files, out: ["install", files / "game", "--log", out],
    "replay .log": lambda files, out: ["replay", files / "in.gfxr", "--replayer", files / "game/game.exe", "--runs", 0,
                                       "--runner", "true", "--log", out],
    "capture .gfxr": lambda files, out: ["capture", "-o", out, "--gfxr", files / "gfxr", "--", files / "game/game.exe"],
}
USERS_FILES = {
    "a recording": lambda files: (files / "run.dxp").read_bytes(),
    "another capture": lambda files: (DATA / "captures/source-1.gfxr").read_bytes(),
    "PresentMon's log": lambda files: presentmon().encode(),
    "MangoHud's log": lambda files: mangohud().encode(),
    "a queue profile": lambda files: b'[\n{"ph": "i", "pid": "0x1", "tid": "submit"},\n',
    "a page": lambda files: b"<!doctype html>\n<title>Mine</title>\n",
    "a note": lambda files: b"# Notes\n",
}


@pytest.fixture
def files(tmp_path):
    scene = Scene()
    for frame in range(30):
        scene.present(0, 10 * frame, 10 * frame + 1)
    scene.save(tmp_path / "run.dxp")
    capture = Capture()
    capture.ask(texture(200, 130), 2 * UNIT)
    capture.place(capture.heap(2 * UNIT), 0, texture(200, 130))
    capture.save(tmp_path / "in.gfxr")
    game_exe(tmp_path / "game/game.exe")
    for name in ("d3d12.dll", "d3d12_capture.dll", "dxgi.dll"):
        write(tmp_path / "gfxr" / name, name)
    return tmp_path


def output_of(form, files):
    return files / ("out" + (form.split()[1] if " " in form else ".html"))


@pytest.mark.parametrize("kind", USERS_FILES)
@pytest.mark.parametrize("form", WRITERS | STARTERS)
def test_a_users_file_is_not_written_over(files, form, kind):
    out = write(output_of(form, files), USERS_FILES[kind](files))
    before = snapshot(files)
    assert str(out) in refusal(*(WRITERS | STARTERS)[form](files, out))
    assert snapshot(files) == before


@pytest.mark.parametrize("form", WRITERS)
def test_an_earlier_output_is_replaced(files, form):
    out = output_of(form, files)
    dxparity(*WRITERS[form](files, out))
    first = out.stat().st_ino
    dxparity(*WRITERS[form](files, out))
    assert out.stat().st_ino != first


def test_a_wildcard_after_the_option_destroys_no_recording(files):
    runs = [shutil.copy(files / "run.dxp", files / f"run-{number}.dxp") for number in (1, 2)]
    before = snapshot(files)
    assert "run-1.dxp" in refusal("view", "-o", *runs)
    assert snapshot(files) == before


def test_a_repair_does_not_replace_its_original(files):
    dxparity("fix", files / "in.gfxr", "-o", files / "fixed.gfxr")
    assert "in.gfxr is not an earlier repair" in refusal("fix", files / "fixed.gfxr", "-o", files / "in.gfxr")


def test_a_second_install_keeps_the_users_edits(files):
    game, ini = files / "game", files / "game/dxparity.ini"
    before = snapshot(game)
    dxparity("install", game, "--pad", "intel", "--hide-nothing", env=bare_environment())
    ini.write_text(ini.read_text().replace("pad = intel", "pad = amd") + "# mine\ngpu_times = lists\n")
    for _ in range(2):
        assert "Padding: amd" in dxparity("install", game, env=bare_environment()).stdout
        assert settings(game) == {"version": "1", "pad": "amd", "gpu_times": "lists"} and "# mine" in ini.read_text()
    dxparity("install", game, "--pad", "any", env=bare_environment())
    assert settings(game) == {"version": "1", "pad": "any", "gpu_times": "lists"}
    dxparity("uninstall", game)
    assert snapshot(game) == before


@pytest.mark.parametrize("has_mod", [False, True])
def test_an_install_that_fails_leaves_the_first(files, has_mod):
    game = files / "game"
    if has_mod:
        write(game / "d3d12.dll", "a mod")
    dxparity("install", game, "--pad", "intel", "--chain")
    with (game / "dxparity.ini").open("a") as file:
        file.write("gpu_times = lists\n")
    before = snapshot(game)
    assert "line break" in refusal("install", game, "--record", files / "two\nlines.dxp")
    assert snapshot(game) == before
