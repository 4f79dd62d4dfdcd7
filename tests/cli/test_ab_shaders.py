"""`ab` goes from the slow pass to its shader, on tests/win/ten_pipelines.c."""

import json
import shutil
import subprocess

import pytest

from support import dxp
from support.gfxr import Capture, pointer, u32
from support.paths import NATIVE
from support.proxy import PROGRAMS
from support.recorded import play
from support.shaders import bytecode, container, fnv1
from support.tool import dxparity, refusal

SLOW = 8  # past the pipelines that a stretch itself holds
SLOWED = "--b", f"SLOW_PIPELINE={SLOW}", "--max-runs", 1, "--warm-ups", 0


@pytest.fixture
def game(tmp_path):
    (tmp_path / "game").mkdir()
    return shutil.copy(PROGRAMS / "ten_pipelines.exe", tmp_path / "game")


@pytest.mark.parametrize("marked", ["1", "0"])
def test_a_pass_of_ten_pipelines_leads_to_the_slow_ones_shader(tmp_path, wine, game, marked):
    out = tmp_path / "out"
    text = dxparity("ab", *SLOWED, "-o", out, "--", game,
                    env=wine | {"MARKED": marked, "FRAMES": "100", "SHADER_FOLDER": str(tmp_path)}).stdout
    result, slow = json.loads((out / "diff.json").read_text()), fnv1((tmp_path / f"{SLOW}.dxbc").read_bytes())
    assert result["ranking"]["shaders"] == [{"stage": "ps", "hash": slow}]
    assert result["causes"][0]["inferred"] == (marked == "0") and len(result["causes"][0]["pipelines"]) == 10
    for form in text, (out / "diff.md").read_text(), (out / "diff.html").read_text():
        assert f"The shader is ps {slow}." in " ".join(form.split())
    assert {(path.parent.name, "per_pipeline" in dxp.read(path).settings) for path in out.glob("*/*.dxp")} == {
        ("a", False), ("b", False), ("pipelines", True)}
    assert not list(out.rglob("*.dxbc"))


def test_the_shader_is_written_out_of_the_capture(tmp_path, wine, game):
    play(tmp_path / "first", wine, game, FRAMES="1", SHADER_FOLDER=str(tmp_path))
    shaders = [(tmp_path / f"{number}.dxbc").read_bytes() for number in range(10)]
    capture = Capture(exe=b"game.exe")
    capture.swap_chain(64, 64)
    for code in shaders * 2:
        capture.create(0x31069, pointer(u32(0) + bytecode(container((b"DXIL", 0x60))) + bytecode(code)))
    for _ in range(20):
        capture.end_frame()
    done = dxparity("ab", *SLOWED, "-o", tmp_path / "out", capture.save(tmp_path / "game.gfxr"), "--replayer", game,
                    "--force", "--shaders", tmp_path / "shaders", env=wine)
    assert {path.name: path.read_bytes() for path in (tmp_path / "shaders").iterdir()} == {
        f"{fnv1(shaders[SLOW])}.dxbc": shaders[SLOW]}
    assert "the capture lacks 1 shader " in done.stderr  # the vertex shader
    assert not any(b"DXBC" in path.read_bytes() for path in (tmp_path / "out").glob("diff.*"))


def test_a_program_has_no_shaders_to_write(tmp_path, game):
    assert "--shaders is only for a capture" in refusal("ab", "-o", tmp_path / "out", "--shaders", "x", "--", game)


def test_shaders_have_the_names_of_vkd3d_protons_dumps(tmp_path):
    """The hash is of all that the game passed, which may be more than the container."""
    dxbc, dxil = container((b"SHEX", 0)) + b"padding", container((b"SFI0", 0), (b"DXIL", 0x60))
    pipelines, state_objects = (0x31069, 0x3106A, 0x3108C, 0x3108D, 0x31090, 0x31094), (0x310B0,)
    capture = Capture()
    for call in pipelines + state_objects:
        capture.create(call, pointer(u32(0) + bytecode(dxbc) * (call in pipelines) + bytecode(dxil)))
    capture.create(0x3106A, pointer(bytecode(dxil[:-1]) + bytecode(b"DXBC")))
    lines = subprocess.check_output([NATIVE / "tests/unit/list_shaders", capture.save(tmp_path / "game.gfxr")])
    assert lines.decode().splitlines() == [
        *[f"{fnv1(dxbc)}.dxbc {len(dxbc)}", f"{fnv1(dxil)}.dxil {len(dxil)}"] * len(pipelines),
        f"{fnv1(dxil)}.lib.dxil {len(dxil)}"]
