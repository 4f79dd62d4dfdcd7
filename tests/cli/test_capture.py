"""`capture`. A script takes the place of Wine and GFXReconstruct, and leaves files as GFXReconstruct names them."""

import shutil
import signal

import pytest

from support import proxy
from support.games import Steam, bare_environment, game_exe, script, snapshot, start, wait_for, write
from support.gfxr import MIB, UNIT, Capture, read_layout, texture, write_profile
from support.paths import DATA
from support.tool import dxparity, dxparity_json

DLLS = ("d3d12.dll", "dxgi.dll", "d3d12_capture.dll")
TARGET = texture(100, flags=1)


def trimmed(frames=2):
    """The second texture lies in the first one's padding: an alias that only the driver's sizes show."""
    capture = Capture(exe=b"game.exe")
    capture.begin_trimmed(4)
    heap = capture.heap(16 * MIB)
    for offset in (0, UNIT):
        capture.place(heap, offset, TARGET)
    for _ in range(frames):
        capture.end_frame()
    return capture


class Studio:
    def __init__(self, folder):
        self.folder, self.output = folder, folder / "out/game.gfxr"
        self.exe = game_exe(folder / "game/game.exe")
        for name in DLLS:
            write(folder / "gfxr/d3d12_capture" / name, f"GFXReconstruct's {name}")
        self.environment = bare_environment(HOME=folder, GFXRECON_CAPTURE_FRAMES="1-2")

    def words(self, options, captures, then):
        leave = "".join(f'cp "{capture.save(self.folder / f"made{index}")}" "${{file%.gfxr}}_{index}.gfxr"\n'
                        for index, capture in enumerate(captures))
        runner = script(self.folder / "runner", f"""game=$(dirname "$1")
cp -r "$game" "{self.folder}/staged"; env > "{self.folder}/variables"
file=$(printf %s "${{GFXRECON_CAPTURE_FILE#Z:}}" | tr '\\\\' /)
echo "[8] loaded in game.exe" >> "$game/dxparity.log"
{leave}{then}""")
        return ["capture", "-o", self.output, "--gfxr", self.folder / "gfxr", "--runner", runner, *options, "--",
                self.exe]

    def run(self, *options, captures=(), then="", status=0):
        before = snapshot(self.exe.parent)
        done = dxparity(*self.words(options, captures, then), status=status, env=self.environment)
        assert snapshot(self.exe.parent) == before and not list(self.folder.rglob("dxparity-??????"))
        return done.stdout + done.stderr

    def variables(self):
        return dict(line.split("=", 1) for line in (self.folder / "variables").read_text().splitlines() if "=" in line)


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path)


def test_one_command_stages_captures_checks_and_cleans_up(studio):
    text = studio.run("--frames", "4-5", captures=[trimmed()])
    staged, variables = snapshot(studio.folder / "staged"), studio.variables()
    assert all(staged[name] == f"GFXReconstruct's {name}".encode() for name in DLLS)
    assert staged["d3d12_ms.dll"] == proxy.PROXY.read_bytes() and b"pad = any" in staged["dxparity.ini"]
    assert variables["GFXRECON_CAPTURE_FRAMES"] == "4-5" and "dxgi" in variables["WINEDLLOVERRIDES"]
    assert list(studio.output.parent.iterdir()) == [studio.output] and "any: ok" in text


def test_the_proxy_records_sizes_and_vendor_libraries(studio, wine):
    """The real proxy is below a game that asks about one texture, and places another unasked."""
    shutil.copy(proxy.PROGRAMS / "game.exe", studio.exe)
    for path in (studio.exe.parent / "LibXeSS.dll", studio.folder / "gfxr/d3d12_capture/dxgi.dll"):
        shutil.copy(proxy.PROGRAMS / "hook_user_1.dll", path)
    capture, unasked = trimmed(), texture(300, 300, flags=1)
    capture.place(capture.heap(16 * MIB), 0, unasked)
    lines = ["load d3d12_ms.dll", "device create 0", proxy.ask(proxy.texture(100, 64, flags=1)), proxy.heap(16 * MIB),
             "place 0 " + proxy.texture(300, 300, flags=1), "load LibXeSS.dll"]
    studio.environment, steps = wine, write(studio.folder / "steps", "\n".join(lines))
    profile = write_profile(studio.folder / "target.tsv", {TARGET: 2 * UNIT, unasked: 8 * UNIT})
    text = studio.run("--target", profile, captures=[capture],
                      then=f'WINEDLLOVERRIDES="dxgi=b" wine "$1" < "{steps}"')
    assert "libxess.dll (Intel's XeSS)" in text and "Repaired" not in text
    assert list(read_layout(studio.output).offsets.values()) == [0, UNIT, 0]
    assert not any("--source" in note for note in dxparity_json("check", studio.output, "--target", profile)["notes"])
    dxparity("check", studio.folder / "made0", "--target", profile, status=1)


def test_a_stored_capture_still_tells_its_sizes():
    result = dxparity_json("check", DATA / "captures/source-1.gfxr", status=(0, 1))
    assert result["trimmed"] and result["placements"] and not any("--source" in note for note in result["notes"])


def test_a_heap_alignment_that_the_proxy_raised_is_put_into_the_file(studio):
    capture, msaa = Capture(), texture(640, 360, samples=4, flags=1)
    capture.ask(msaa, 8 * MIB, 4 * MIB)
    heap = capture.heap(16 * MIB)
    capture.place(heap, 0, msaa)
    capture.end_frame()
    assert "Repaired 1 heap" in studio.run(captures=[capture])
    assert read_layout(studio.output).heaps[heap] == (16 * MIB, 4 * MIB)
    assert "GFXRECON_CAPTURE_FRAMES" not in studio.variables()


def test_each_press_of_the_hotkey_is_kept_and_a_launchers_file_is_not(studio):
    studio.run("--hotkey", "f12", captures=[Capture(), trimmed(2), trimmed(3)])
    assert studio.variables()["GFXRECON_CAPTURE_TRIGGER"] == "F12"
    assert {path.name: dxparity_json("check", path)["frames"] for path in studio.output.parent.iterdir()} == {
        "game.gfxr": 2, "game-2.gfxr": 3}


def test_bad_news_is_not_exit_0(studio):
    assert "ended before frame 900" in studio.run("--frames", "900-910", status=2) and not studio.output.exists()
    assert "nothing to time" in studio.run(captures=[trimmed(0)], then="exit 3", status=1) and studio.output.exists()


def test_a_games_own_dlls_are_chained_only_when_asked(studio):
    for name in ("d3d12.dll", "dxgi.dll"):
        write(studio.exe.parent / name, f"the game's {name}")
    assert "--chain" in studio.run(status=2)
    studio.run("--chain", captures=[trimmed()])
    staged = snapshot(studio.folder / "staged")
    assert (staged["d3d12_real.dll"], staged["dxgi_ms.dll"]) == (b"the game's d3d12.dll", b"the game's dxgi.dll")


def test_another_copy_of_gfxreconstruct_is_set_aside(studio):
    for name in DLLS:
        write(studio.exe.parent / name, "an older one")
    studio.run(captures=[trimmed()])
    assert not {"d3d12_real.dll", "dxgi_ms.dll"} & set(snapshot(studio.folder / "staged"))


def test_ctrl_c_keeps_the_capture(studio):
    before, words = snapshot(studio.exe.parent), studio.words([], [trimmed()], f'touch "{studio.folder}/up"; sleep 60')
    with start(*words, env=studio.environment) as running:
        wait_for(studio.folder / "up")
        running.send_signal(signal.SIGINT)
        assert "Wrote" in running.communicate(timeout=60)[0]
    assert list(studio.output.parent.iterdir()) == [studio.output] and snapshot(studio.exe.parent) == before


def test_a_large_file_that_cannot_be_read_is_not_thrown_away(studio):
    words = studio.words([], [], 'head -c 2000000 /dev/urandom > "$file"')
    assert "stays as GFXReconstruct wrote it" in dxparity(*words, status=2, env=studio.environment).stderr
    assert [path.stat().st_size for path in studio.output.parent.rglob("*.gfxr")] == [2000000]


def test_steam_and_its_launch_command(studio):
    steam = Steam(studio.folder)
    exe = game_exe(steam.add_app(7, "Game") / "game.exe")
    proton = steam.add_proton(steam.add_app(9, "Proton 9.0")) / "proton"
    runner = studio.words([], [trimmed()], "")[6]
    environment = studio.environment | {"PROTON_DOES": f'"{runner}" "$@"', "STEAM_COMPAT_DATA_PATH": str(studio.folder)}
    for name, words in (("a.gfxr", ["--steam", 7]), ("b.gfxr", ["--", proton, "waitforexitandrun", exe])):
        dxparity("capture", "-o", studio.folder / name, "--gfxr", studio.folder / "gfxr", *words, env=environment)
        assert (studio.folder / name).exists() and list(exe.parent.iterdir()) == [exe]
        assert studio.variables()["PRESSURE_VESSEL_FILESYSTEMS_RW"].startswith(str(studio.folder))


def test_mistakes_are_named_before_anything_runs(studio):
    for options, message in ((["--frames", "5-4"], "--frames"), (["--frames", "0-4"], "--frames"),
                             (["--hotkey", "Ctrl+R"], "F1 to F12"), (["--frames", "1", "--hotkey", "F1"], "not both"),
                             (["--target", "6x"], "no target 6x")):
        assert message in studio.run(*options, status=2)
    (studio.folder / "gfxr/d3d12_capture/dxgi.dll").unlink()
    assert "there is no dxgi.dll" in studio.run(status=2)
    write(studio.output, "yesterday's")
    assert "is there already" in studio.run(status=2) and studio.output.read_text() == "yesterday's"
    assert not (studio.folder / "variables").exists()
