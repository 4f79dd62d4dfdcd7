"""d3d9.dll and the recorder's Direct3D 9 part, on Wine's runtime."""

import os
import re
import shutil
import statistics
import subprocess

import pytest

from support import dxp
from support.paths import STAGE
from support.proxy import EXPORTED_NAME
from support.tool import dxparity_json, has_ended_well

LIB = STAGE / "lib/dxparity"
FRAMES = 12


def run_triangle(folder, wine, *options, lib=LIB, **settings):
    for name in ("d3d9.dll", "dxparity.dll", "examples/triangle9.exe"):
        shutil.copy(lib / name, folder)
    variables = {f"DXPARITY_{key.upper()}": value for key, value in settings.items()}
    variables["WINEDLLOVERRIDES"] = wine["WINEDLLOVERRIDES"] + ";d3d9=n,b"
    done = subprocess.run(["wine", folder / "triangle9.exe", "--frames", str(FRAMES), *options], env=wine | variables,
                          stdout=subprocess.PIPE, text=True, timeout=120, check=False)
    assert has_ended_well(done.returncode)
    return done.stdout


def record(folder, wine, *options, **settings):
    run_triangle(folder, wine, *options, record="out.dxp", **settings)
    return dxp.read(folder / "out.dxp")


@pytest.mark.parametrize("lib", [LIB, LIB / "x86"], ids=["x64", "x86"])
def test_every_frame_is_whole(tmp_path, wine, lib):
    if lib != LIB and not os.path.exists(wine["WINEPREFIX"] + "/drive_c/windows/syswow64/ntdll.dll"):
        pytest.skip("this Wine runs no 32-bit programs")
    recording = record(tmp_path, wine, "--d3dperf", lib=lib)

    steps = [item.id if item.type == "etw" else item.type for item in recording.of("etw", "submit", "present")]
    assert steps == [1, "submit", 2, 3, 4, 5, "present", 6] * FRAMES
    assert [item.execution for item in recording.of("gpu_times")] == [
        item.first_execution for item in recording.of("submit")]
    markers = recording.of("begin", "mark", "end", arg=dxp.SOURCE["d3dperf"])
    assert [getattr(item, "text", None) for item in markers] == ["Scene", "Triangle", None] * FRAMES
    assert sum(item.calls for item in recording.of("tally")) == FRAMES
    result = dxparity_json("diff", tmp_path / "out.dxp", tmp_path / "out.dxp")
    assert result["same_work"] and "dispatches" in result["work"]["not_compared"]
    assert {"api": "Direct3D 9", "runtime": "wined3d", "resolution": "320x240",
            "sync_interval": "0"}.items() <= recording.settings.items()
    assert "loaded in triangle9.exe as d3d9.dll" in (tmp_path / "dxparity.log").read_text()


def test_gpu_spans_lie_between_submission_and_reading(tmp_path, wine):
    recording = record(tmp_path, wine, "--block-present")
    rate = recording.ticks_per_second
    assert recording.of("calibration")[0].error_ticks / rate < 0.5e-3
    for submit, times in zip(recording.of("submit"), recording.of("gpu_times"), strict=True):
        clock = min(recording.of("calibration"), key=lambda item: abs(item.ticks - submit.ticks))
        start, end = (clock.ticks + (value - clock.gpu_ticks) / clock.gpu_frequency * rate
                      for value in times.timestamps)
        assert submit.ticks - clock.error_ticks <= start < end <= times.ticks + clock.error_ticks
    assert statistics.median(item.end - item.ticks for item in recording.of("present")) / rate > 5e-3


def test_a_sleep_shows_between_its_markers(tmp_path, wine):
    recording = record(tmp_path, wine, "--sleep-after", "3=20", "--vsync", gpu_times="off")
    for before, after in zip(recording.of("etw", id=3), recording.of("etw", id=4), strict=True):
        assert (after.ticks - before.ticks) / recording.ticks_per_second > 0.019
    assert [item.sync_interval for item in recording.of("present")] == [1] * FRAMES
    assert not recording.of("gpu_times")


def test_recording_changes_no_pixel(tmp_path, wine):
    plain, recorded = (run_triangle(tmp_path, wine, "--checksum", **settings) for settings in ({}, {"record": "a.dxp"}))
    assert plain.split("checksum")[1] == recorded.split("checksum")[1]


def test_the_proxy_never_forwards_to_itself(tmp_path, wine):
    shutil.copy(LIB / "d3d9.dll", tmp_path / "d3d9_real.dll")
    assert len(record(tmp_path, wine).of("present")) == FRAMES
    assert "is the proxy itself, not a Direct3D 9 runtime" in (tmp_path / "dxparity.log").read_text()


@pytest.mark.parametrize("lib, kind", [(LIB, "pei-x86-64"), (LIB / "x86", "pei-i386")], ids=["x64", "x86"])
def test_exports_and_imports(lib, kind):
    proxy, recorder = (subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", lib / name], text=True)
                       for name in ("d3d9.dll", "dxparity.dll"))
    base = int(re.search(r"Ordinal Base\s+(\d+)", proxy)[1])
    assert set(range(16, 39)) <= set(map(int, re.findall(r"\+base\[\s*(\d+)\]", proxy)))
    names = {name: base + int(index) for index, name in re.findall(EXPORTED_NAME, proxy)}
    in_order = """Direct3DCreate9On12 Direct3DCreate9On12Ex Direct3DShaderValidatorCreate9 PSGPError PSGPSampleTexture
        D3DPERF_BeginEvent D3DPERF_EndEvent D3DPERF_GetStatus D3DPERF_QueryRepeatFrame D3DPERF_SetMarker
        D3DPERF_SetOptions D3DPERF_SetRegion DebugSetLevel DebugSetMute Direct3D9EnableMaximizedWindowedModeShim
        Direct3DCreate9 Direct3DCreate9Ex""".split()
    assert [names[name] for name in in_order] == [20, 21, *range(24, 39)]
    assert not [name for name in names if "@" in name]
    assert " dxparity_d3d9_attach\n" in recorder
    for listing in (proxy, recorder):
        assert kind in listing
        assert not re.search(r"DLL Name: (lib|d3d)", listing)
