"""`replay` on real Wine and lavapipe, with tests/win/stand_in_replayer.c for GFXReconstruct's replayer."""

import json
import shlex
import shutil
import signal
import struct
import zlib

import pytest

from support import dxp
from support.games import Steam, exe, script, snapshot, start, wait_for, write
from support.gfxr import INVALID_ARGUMENT, MIB, QUEUE, UNIT, Capture, texture, u32, u64
from support.paths import ROOT
from support.proxy import PROGRAMS
from support.tool import CAPPED, dxparity, dxparity_json, refusal

REAL = ROOT / "examples/captures/aliasing.gfxr"
FRAMES = 12
WARNING = "[gfxrecon] WARNING - "


def mismatch(call, result, captured="S_OK"):
    return f"{WARNING}{call} returned {result}, which does not match the value returned at capture {captured}."


def made_capture(path, window=(640, 480), frames=FRAMES, first_frame=None, **options):
    capture = Capture(**{"exe": b"Some Game.exe", **options})
    if first_frame:
        capture.begin_trimmed(first_frame)
    capture.swap_chain(*window)
    for _ in range(frames):
        capture.end_frame()
    return capture.save(path)


class Bench:
    """A capture, a replayer in its folder, and a private folder for temporary files."""

    def __init__(self, folder, environment):
        self.folder, self.journal, self.temporary = folder, folder / "journal", folder / "tmp"
        self.capture = made_capture(folder / "game.gfxr")
        self.replayer = write(folder / "tools/gfxrecon-replay.exe", (PROGRAMS / "stand_in_replayer.exe").read_bytes())
        self.temporary.mkdir()
        self.options = {"env": self.with_temporary(environment), "cwd": folder}

    def with_temporary(self, environment):
        """Debian 13's Wine aborts if it sees TMPDIR."""
        wine = write(self.temporary.parent / "bin/wine", f'#!/bin/sh\nexec env -u TMPDIR {shutil.which("wine")} "$@"\n')
        wine.chmod(0o755)
        return {**environment, "TMPDIR": str(self.temporary), "PATH": f"{wine.parent}:{environment['PATH']}"}

    def words(self, options, does):
        return ["replay", self.capture, "--replayer", self.replayer, *options, "--", "--journal", self.journal, *does]

    def replay(self, *options, does=(), status=0):
        done = dxparity(*self.words(options, does), status=status, **self.options)
        assert not list(self.temporary.glob("dxparity-*"))
        return done

    def result(self, *options, **others):
        return json.loads(self.replay("--json", *options, **others).stdout)

    def runs(self):
        """The exe's name, the screen, "plain" or "recorded", "whole" or "bare", and the arguments of each run."""
        return [line.split("\t") for line in self.journal.read_text(errors="replace").splitlines()]


@pytest.fixture
def bench(tmp_path, wine):
    return Bench(tmp_path, wine)


def found(result):
    return [finding["id"] for finding in result["diagnosis"]]


def says(*lines):
    return [word for line in lines for word in ("--say", line)]


def settings_of(path):
    return dxp.read(path).settings


def test_a_warm_up_and_then_recorded_runs(bench):
    for name in ("D3D12/D3D12Core.dll", "dxcompiler.dll", "d3d12_capture.dll", "d3d12.dll", "dxgi.dll"):
        write(bench.replayer.parent / name, "not loaded")
    before, old = snapshot(bench.replayer.parent), write(bench.folder / "runs/linux-2.dxp", "an earlier run")
    bench.options["env"] |= {"DXPARITY_DELAY": "100", "DXPARITY_PAD": "6x"}
    odd = 'a "quoted" word\\'
    done = bench.replay("--record", "runs/linux.dxp", "--runs", 2, "--gpu-times", "lists", "--adapter", 0,
                        does=["--presents", FRAMES, odd])

    assert [run[:4] for run in bench.runs()] == [["Some Game.exe", "1280x800", kind, "whole"]
                                                 for kind in ("plain", "recorded", "recorded")]
    assert odd in bench.runs()[0] and "--gpu" in bench.runs()[0]
    assert snapshot(bench.replayer.parent) == before and old.read_text() == "an earlier run"
    assert sorted(path.name for path in old.parent.iterdir()) == ["linux-2.dxp", "linux-3.dxp", "linux.dxp"]
    assert "Rename" not in done.stdout
    for name in ("runs/linux.dxp", "runs/linux-3.dxp"):
        assert name in done.stdout and f"recorded {name}" in done.stderr
        settings = settings_of(bench.folder / name)
        assert settings["replay_capture"] == "game.gfxr" and settings["gpu_times"] == "lists"
        assert settings["replayer"] == f"crc32 {zlib.crc32(bench.replayer.read_bytes()):08x}"
    report = dxparity_json("report", bench.folder / "runs/linux.dxp")
    assert report["counts"]["presents"] == FRAMES and report["processes"][0]["name"] == "Some Game.exe"
    assert "the frame rate are the replayer's" in " ".join(dxparity("report", old.parent / "linux.dxp").stdout.split())


def test_a_larger_driver_is_refused_until_the_offered_repair(tmp_path, wide):
    bench = Bench(tmp_path, wide)
    bench.capture = shutil.copy(REAL, tmp_path / "it's mine.gfxr")
    options, does = ["--record", "out/run.dxp", "--warm-ups", 0, "--runs", 1], ["--presents", 40]
    text = bench.replay(*options, status=1).stdout
    assert "this machine's driver" in text and "will-fail, with 2 failing calls" in text and "--force" in text
    assert not bench.journal.exists() and [path.suffix for path in (tmp_path / "out").iterdir()] == [".tsv"]

    forced = bench.result(*options, "--force", does=does, status=1)
    assert forced["verdict"] == "failed" and found(forced) == ["overlap"] and forced["repair"][0] in text
    dxparity(*shlex.split(forced["repair"][0])[1:], cwd=tmp_path)
    bench.capture = tmp_path / "it's mine-fixed.gfxr"
    repaired = bench.result(*options, does=does)
    assert repaired["check"]["verdict"] == "ok" and not repaired["repair"] and not repaired["diagnosis"]

    first, second = (settings_of(tmp_path / result["recordings"][0]) for result in (forced, repaired))
    assert first["replay"] == second["replay"] and first["replay_capture"] != second["replay_capture"]
    assert dxparity_json("diff", tmp_path / "out/run.dxp", tmp_path / "out/run-2.dxp")["method"] == "paired"
    assert first["replay_error"] == "overlap" and "replay_error" not in second


def test_fix_repairs_beside_the_capture_once_and_goes_on(tmp_path, wine, wide):
    bench = Bench(tmp_path, wide)
    bench.capture = write(tmp_path / "captures/game.gfxr", REAL.read_bytes())
    write(tmp_path / "captures/game-fixed.gfxr", "something else")
    options, does = ["--warm-ups", 0, "--runs", 1, "--fix"], ["--presents", 40]
    for _ in range(2):
        result = bench.result("--record", "wide/run.dxp", *options, does=does)
        assert result["repaired"] == str(tmp_path / "captures/game-fixed-2.gfxr") and not result["repair"]
    assert len(list(bench.capture.parent.iterdir())) == 3 and bench.runs()[0][-1].endswith("game-fixed-2.gfxr")
    bench.options["env"] = bench.with_temporary(wine)
    assert bench.result("--record", "own/run.dxp", *options, does=does)["repaired"] is None
    assert dxparity_json("diff", tmp_path / "own", tmp_path / "wide")["method"] == "paired"


def test_a_missing_feature_is_refused_by_name_and_not_repaired(shared, bench):
    bench.capture = shutil.copy(shared / "cases/captures/ray_tracing.gfxr", bench.folder)
    assert "the target has no ray tracing" in bench.replay("--runs", 0, "--fix", status=1).stdout
    assert not bench.journal.exists()
    assert found(bench.result("--runs", 0, "--force", status=1)) == ["missing-feature"]


def test_what_the_driver_refuses_to_create_is_not_replayed(bench):
    capture = Capture()
    capture.heap(MIB, alignment=2 * MIB)
    capture.save(bench.capture)
    assert "CreateHeap failed" in bench.replay("--runs", 0, status=1).stdout and not bench.journal.exists()


@pytest.mark.parametrize("has_aliases, verdict", [(True, "ok"), (False, "refused")])
def test_overlaps_that_may_be_aliases_pass_in_a_heap_that_has_some(bench, has_aliases, verdict):
    capture, thin = Capture(), texture(1, 4096)  # 16 KiB of texels, in rows of 64 bytes
    capture.begin_trimmed(4)
    heap = capture.heap(16 * MIB)
    for offset, desc in [(0, thin), (UNIT, thin)] + [(MIB, texture(512, 512)), (MIB + UNIT, thin)] * has_aliases:
        capture.place(heap, offset, desc)
    capture.save(bench.capture)
    result = bench.result("--runs", 0, status=int(verdict != "ok"))
    assert (result["verdict"], result["check"]["verdict"]) == (verdict, "may-fail")


def test_the_upload_of_a_trimmed_state_is_no_frame_and_no_work(bench):
    capture = Capture()
    capture.begin_trimmed(4)
    capture.block(2, u32(2) + u64(4))
    for _ in range(2):
        capture.call(0x3105D, QUEUE)
        capture.end_frame()
    capture.save(bench.capture)
    bench.replay("--record", "run.dxp", "--runs", 1, "--warm-ups", 0, does=["--uploads", 5, "--presents", 3])
    for options, submissions in (([], 2), (["--from", 0], 8)):
        process, = dxparity_json("report", bench.folder / "run.dxp", *options)["processes"]
        calls = {call["name"]: call["count"] for call in process["calls"]}
        assert (process["frames"], calls["ExecuteCommandLists"]) == (2, submissions)


@pytest.mark.parametrize("options", [["--runs", 0, "--screenshots", "shots"], ["--record", "run.dxp"]])
def test_a_capture_without_frames_gives_nothing_to_keep(bench, options):
    made_capture(bench.capture, frames=0)
    assert found(bench.result(*options, status=1)) == ["no-frames"] and not list(bench.folder.glob("*.dxp"))


def test_a_replayer_that_makes_no_device_has_replayed_nothing(bench):
    assert found(bench.result("--runs", 0, does=["--without-direct3d"], status=1)) == ["no-direct3d"]


@pytest.mark.parametrize("does, is_blamed", [
    (says(mismatch("ID3D12Device_CreateCommittedResource", "E_FAIL")), True), ([], False),
    (["--by-zero", *says(mismatch("ID3D12Device_CreateCommittedResource", "E_FAIL"))], False)])
def test_a_crash_is_blamed_on_a_creation_only_with_evidence(bench, does, is_blamed):
    crash = bench.result("--runs", 0, does=["--crash", *does], status=1)["diagnosis"][-1]
    assert crash["id"] == "crash" and ("creation failed" in crash["text"]) == is_blamed
    assert ("division by zero" in crash["evidence"][0]) == ("--by-zero" in does)


def test_a_call_that_failed_at_capture_too_is_no_warning(bench):
    capture = Capture()
    capture.place(capture.heap(UNIT), 0, texture(512, 512), failure=INVALID_ARGUMENT)
    capture.save(bench.capture)
    result = bench.result("--runs", 0, does=["--overfill"])
    assert found(result) == ["failed-at-capture"] and not result["repair"]


def test_falling_back_to_system_memory_reaches_the_recording(bench):
    result = bench.result("--record", "run.dxp", "--runs", 1, "--log", "all.log",
                          does=["--presents", FRAMES, "--warn", KNOWN_LINES["system-memory"]])
    assert found(result) == ["system-memory"] and (bench.folder / "all.log").read_text().count("falling back") == 1
    assert "fell back to system memory" in " ".join(dxparity_json("report", bench.folder / "run.dxp")["notes"])


def test_identity_tells_captures_apart_but_not_compressions(bench):
    def identity(made_at, compressed=False, frames=1):
        capture = Capture(compressed)
        capture.parts.insert(1, (4 + 12 + len(made_at)).to_bytes(8, "little") + b"\5\0\0\0" + bytes(16) + made_at)
        capture.place(capture.heap(MIB), 0, texture(64))
        for _ in range(frames):
            capture.end_frame()
        capture.save(bench.capture)
        result = bench.result("--record", "run.dxp", "--warm-ups", 0, "--runs", 1, "--target", "any",
                              does=["--presents", 2])
        return settings_of(bench.folder / result["recordings"][0])["replay"]

    first = identity(b"10:00")
    assert first == identity(b"10:00", compressed=True)
    assert len({first, identity(b"10:01"), identity(b"10:00", frames=2)}) == 3


def test_a_named_target_is_checked_without_running_anything(bench):
    bench.capture = REAL
    result = bench.result("--record", "run.dxp", "--target", "amd", "--runner", "false", status=1)
    assert result["verdict"] == "refused" and result["check"]["verdict"] == "may-fail"
    assert result["repair"] == [f"dxparity fix {REAL} -o aliasing-fixed.gfxr --target amd"]


def test_a_crash_loses_no_line_and_the_cause_comes_first(bench):
    lines = [f"{WARNING}Failed to map handle for object id {number}" for number in range(50)]
    lines += [mismatch("ID3D12Device_CreatePlacedResource", "E_INVALIDARG"), "[gfxrecon] INFO - \x1b[31m"]
    result = bench.result("--record", "run.dxp", does=["--presents", 0, "--overfill", "--crash", *says(*lines)],
                          status=1)
    assert found(result) == ["placement", "missing-object", "crash"] and result["failed_run"] == "warm-up 1 of 1"
    placement, missing, crash = result["diagnosis"]
    assert "Heap too small" in placement["evidence"][0] and placement["count"] == 2 and missing["count"] == 50
    assert crash["evidence"] == ["exit code 0xc0000005"]
    assert [command.split()[1] for command in result["repair"]] == ["probe", "fix"]
    assert len(bench.runs()) == 1 and not result["recordings"] and lines[49] in (bench.folder / "run.log").read_text()


def test_a_failed_placement_fails_the_replay_although_it_exits_with_0(bench):
    line = mismatch("ID3D12Device_CreatePlacedResource", "E_INVALIDARG") + "\x1b[2J"
    text = bench.replay("--record", "run.dxp", "--warm-ups", 0, does=["--presents", FRAMES, *says(line)],
                        status=1).stdout
    assert "error: Resources do not fit" in text and "first error came in run 1 of 3" in text
    assert "... and" not in text and "\x1b" not in text
    assert len(bench.runs()) == 1 and not list(bench.folder.glob("*.dxp"))


KNOWN_LINES = {
    "unreadable": "[gfxrecon] ERROR - Invalid file: File format version 9.0 later than currently supported version",
    "bad-option": "[gfxrecon] ERROR - Invalid command-line setting '--x'",
    "agility-runtime": mismatch("D3D12CreateDevice", "D3D12_ERROR_INVALID_REDIST"),
    "no-device": "0024:err:vkd3d_create_vk_device: Failed to create Vulkan device, vr -3.",
    "no-window": mismatch("IDXGIFactory2_CreateSwapChainForHwnd", "DXGI_ERROR_UNSUPPORTED"),
    "out-of-memory": mismatch("ID3D12Device_CreatePlacedResource", "E_OUTOFMEMORY"),
    "placement": "0024:err:d3d12_resource_create_placed: Heap too small for the texture (heap=1, offset=0, size=2).",
    "resource": mismatch("ID3D12Device_CreateCommittedResource", "E_INVALIDARG"),
    "pipeline": mismatch("ID3D12Device_CreateComputePipelineState", "E_INVALIDARG"),
    "interface": mismatch("D3D12CreateDevice", "E_NOINTERFACE"),
    "unsupported": "[gfxrecon] ERROR - Calling unsupported function ID3D12GraphicsCommandList10::DispatchGraph",
    "acceleration-structure": WARNING + "Detected different Acceleration Structure size requirements (Scratch)",
    "address": "[gfxrecon] ERROR - Failed to map GPU descriptor handle 0x10",
    "device-lost": mismatch("IDXGISwapChain_Present", "DXGI_ERROR_DEVICE_REMOVED"),
    "fence": WARNING + "Wait operation timed out for ID3D12Fence object 7 synchronization",
    "system-memory": "0024:warn:vkd3d_allocate_device_memory: Memory allocation failed, falling back to system memory.",
    "small-screen": WARNING + "Requested window size (1920x1080) exceeds current screen size (1280x800); replay may",
    "failed-call": mismatch("ID3D12Device_MakeResident", "E_FAIL"),
    "other-error": "0024:err:d3d12_command_list_Close: Something new.",
    "other-adapter": WARNING + "Capture-time adapter: [Radeon] [DeviceID 0x1] [VendorId 0x1002]",
    "old-runtime": "[gfxrecon] ERROR - Failed to initialize DX12 command list and command queue for "
                   "Dx12ResourceDataUtil. (error = 80004002)",
    "no-agility-folder": "[gfxrecon] ERROR - Did not find Agility SDK runtimes. Verify \\D3D12\\D3D12Core.dll exists",
    "now-succeeds": mismatch("ID3D12Device_CreatePlacedResource", "S_OK", captured="E_INVALIDARG"),
    "failed-at-capture": mismatch("ID3D12Device_CreatePlacedResource", "E_FAIL", captured="E_INVALIDARG"),
    "other-answer": mismatch("ID3D12Device::CheckFeatureSupport", "E_NOTIMPL"),
}


def test_each_line_is_ranked_as_its_own_kind(bench):
    result = bench.result("--runs", 0, does=says("[gfxrecon] INFO - fine", *reversed(KNOWN_LINES.values())), status=1)
    assert [(finding["id"], finding["evidence"]) for finding in result["diagnosis"]] == [
        (name, [line]) for name, line in KNOWN_LINES.items()]


def test_the_detail_of_a_known_error_is_no_unknown_one(bench):
    detail = "0024:err:d3d12_resource_create_placed:   Desc: 321 x 181 x 1, levels 1, samples 1, dim 3, fmt #18."
    assert found(bench.result("--runs", 0, does=says(KNOWN_LINES["placement"], detail), status=1)) == ["placement"]
    assert found(bench.result("--runs", 0, does=says(detail))) == ["other-error"]


def test_a_trimmed_capture_needs_the_replayers_own_copies(bench):
    made_capture(bench.capture, first_frame=3)
    assert found(bench.result("--runs", 0, does=says(KNOWN_LINES["old-runtime"]), status=1)) == ["trimmed-state"]


def test_warnings_and_notes_do_not_stop_it(bench):
    result = bench.result("--record", "run.dxp", "--runs", 1, "--log", "all.log", "--per-pipeline", "--etw", "off",
                          does=["--presents", FRAMES, *says(KNOWN_LINES["pipeline"], KNOWN_LINES["now-succeeds"])])
    assert result["verdict"] == "ok" and result["recordings"] == ["run.dxp"]
    assert settings_of(bench.folder / "run.dxp")["per_pipeline"]
    assert settings_of(bench.folder / "run.dxp")["etw"] == "off"
    assert [(finding["severity"], finding["count"]) for finding in result["diagnosis"]] == [("warning", 1), ("note", 1)]
    assert (bench.folder / "all.log").read_text().count(KNOWN_LINES["pipeline"]) == 2


@pytest.mark.parametrize("options, does, expected", [
    (["--timeout", 1], ["--hang"], "timeout"),
    ([], ["--exit", -1], "exit-code"),
    ([], ["--presents", FRAMES - 1], "stopped-early"),
    ([], ["--without-direct3d"], "no-recording"),
])
def test_a_run_that_does_not_finish_is_not_kept(bench, options, does, expected):
    result = bench.result("--record", "run.dxp", "--warm-ups", 0, *options, does=does, status=1)
    assert found(result) == [expected] and not list(bench.folder.glob("*.dxp"))


def test_a_window_that_is_larger_than_the_screen_gets_a_desktop(bench):
    made_capture(bench.capture, window=(1920, 1080))
    result = bench.result("--record", "run.dxp", "--warm-ups", 0, "--runs", 1, does=["--presents", FRAMES])
    assert result["screen"] == {"width": 2048, "height": 1208, "virtual": True} and result["recordings"]
    assert found(bench.result("--runs", 0, "--desktop", "900x700", does=["--exit", 5], status=1)) == ["exit-code"]
    bench.replay("--runs", 0, "--desktop", "off")
    assert [run[1] for run in bench.runs()] == ["2048x1208", "900x700", "1280x800"]


def test_screenshots_are_compared_with_the_other_systems(bench):
    made_capture(bench.capture, frames=80, first_frame=501)
    result = bench.result("--screenshots", "windows", "--record", "run.dxp", "--runs", 1, "--warm-ups", 0,
                          does=["--presents", 80])
    assert [(shot["frame"], shot["captured_frame"]) for shot in result["screenshots"]] == [
        (frame, 500 + frame) for frame in range(10, 81, 10)]
    pixels = b"".join(bytes([10, row, 0]) * 50 for row in range(40))
    assert result["screenshots"][0]["crc"] == f"{zlib.crc32(pixels):08x}"
    assert [(run[2], "--screenshots" in run) for run in bench.runs()] == [("plain", True), ("recorded", False)]
    assert "never overwritten" in bench.replay("--screenshots", "windows", "--runs", 0, status=2).stderr

    compare = ["--compare", "windows", "--runs", 0]
    assert bench.replay(*compare).stdout.count("identical") == 8
    rounded = bench.result(*compare, "--frames", 20, does=["--shaded-pixels", 2000, "--shade", 16])
    assert [(shot["differing_percent"], shot["largest_difference"]) for shot in rounded["screenshots"]] == [(0, 16)]
    wrong = bench.result(*compare, does=["--shaded-pixels", 100, "--shade", 17], status=1)
    assert found(wrong) == ["images"] and wrong["screenshots"][7]["differing_percent"] == 5
    bench.replay(*compare, "--tolerance", 5, does=["--shaded-pixels", 100])

    damaged = bench.folder / "windows/screenshot_frame_30.bmp"
    damaged.write_bytes(damaged.read_bytes()[:-1])
    assert "screenshot_frame_30.bmp is cut short" in bench.replay(*compare, status=2).stderr


def test_the_largest_screenshot_needs_little_memory(tmp_path):
    side = 16384
    header = struct.pack("<2s8xIIiiHHI20x", b"BM", 54, 40, side, side, 1, 32, 0)
    with write(tmp_path / "shots/screenshot_frame_1.bmp", header).open("r+b") as file:
        file.truncate(3 << 30)
    write(tmp_path / "shots/screenshot_frame_2.bmp", header)
    assert "screenshot_frame_2.bmp is cut short" in refusal(
        "replay", made_capture(tmp_path / "game.gfxr"), "--replayer", "absent.exe", "--runs", 0, "--compare",
        tmp_path / "shots", **CAPPED)


def test_names_from_outside_stay_names(bench):
    bench.capture = made_capture(bench.folder / "ゲーム 1.gfxr", exe=b"..\\..\\up:*")
    bench.replay("--runs", 0)
    assert bench.runs()[0][0] == "up__.exe"


def test_steam_lends_its_proton_but_not_the_games_prefix(bench):
    steam = Steam(bench.folder)
    steam.add_app(7, "Game")
    steam.add_proton(steam.add_app(9, "Proton 9.0"))
    prefix = bench.options["env"]["WINEPREFIX"]
    bench.options["env"] |= {"HOME": str(bench.folder), "VKD3D_DEBUG": "none",
                             "PROTON_DOES": f'WINEPREFIX="{prefix}" wine "$@" >/dev/null 2>&1'}
    result = bench.result("--steam", 7, "--runs", 0, does=["--crash", *says(KNOWN_LINES["resource"])], status=1)
    assert result["runner"] == "Proton 9.0" and found(result) == ["resource", "crash"]
    variables = steam.last_call()[1]
    assert variables["VKD3D_DEBUG"] == "warn" and str(bench.folder) in variables["STEAM_COMPAT_MOUNTS"].split(":")
    assert variables["STEAM_COMPAT_DATA_PATH"].startswith(str(bench.temporary))


def test_ctrl_c_leaves_nothing(bench):
    with start(*bench.words(["--record", "run.dxp"], ["--hang"]), **bench.options) as running:
        wait_for(bench.journal)
        running.send_signal(signal.SIGINT)
        running.communicate(timeout=60)
    assert running.returncode == -signal.SIGINT
    assert not list(bench.temporary.glob("dxparity-*")) and not list(bench.folder.glob("run*"))


def test_mistakes_are_named_before_anything_runs(tmp_path):
    capture, replayer = made_capture(tmp_path / "game.gfxr"), exe(tmp_path / "tools/replay.exe")
    runner = script(tmp_path / "runner", "echo no display >&2; exit 3")

    def message(*options, program=replayer):
        return refusal("replay", capture, "--replayer", program, "--runner", runner, *options, cwd=tmp_path)

    assert "needs --replayer" in refusal("replay", capture, "--record", "a.dxp")
    assert "needs --record FILE, or --runs 0" in message()
    assert "also on Linux" in message("--runs", 0, program=runner)
    assert "not for 64-bit" in message("--runs", 0, program=exe(tmp_path / "old.exe", bits=32))
    assert "--record" in message("--record", "no/such/folder/a.dxp")
    assert "--record" in message("--record", "tools")
    assert "game.gfxr" in message("--runs", 0, "--log", capture)
    assert "does not expect other.gfxr" in message("--runs", 0, "other.gfxr")
    assert "no screenshot_frame_N.bmp" in message("--runs", 0, "--compare", "tools")
    assert "no frame 13" in message("--runs", 0, "--screenshots", "shots", "--frames", "2,11-99999999999")
    for option, value in [("--runs", 1001), ("--timeout", 0), ("--desktop", "big"), ("--tolerance", "nan"),
                          ("--frames", "3-1"), ("--gpu-times", "all"), ("--target", "voodoo")]:
        assert option.strip("-") in message("--record", "a.dxp", "--screenshots", "shots", option, value)
    assert "status 3" in message("--runs", 0) and "Its last message: no display" in message("--runs", 0)
