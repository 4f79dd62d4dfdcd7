"""The Vulkan layer under real programs, on Wine's runtimes and lavapipe."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import dxp
from support.paths import STAGE
from support.proxy import PROGRAMS
from support.slow_driver import slow_in
from support.tool import dxparity, dxparity_json, refusal

FRAMES = STAGE / "lib/dxparity/examples/frames.exe"
LAYER = STAGE / "lib/dxparity/libdxparity_vulkan.so"
LIGHT = "--scene", "cpu-bound", "--cpu-ms", 2, "--buffers", 1
VALIDATION = Path("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json")


def record(path, env, *options, program=(FRAMES, "--frames", 16, *LIGHT)):
    return dxparity("run", "--record", path, *options, "--", *program, env=env)


@pytest.fixture(scope="module")
def usual(tmp_path_factory, wine):
    path = tmp_path_factory.mktemp("vulkan") / "usual.dxp"
    record(path, slow_in(wine))
    return path


def calls(recording, *names):
    return [call for name in names for call in recording.of("vulkan_call", arg=dxp.VULKAN[name])]


def test_calls_are_on_the_recorders_clock_and_threads(usual):
    recording = dxp.read(usual)
    submits = calls(recording, "QueueSubmit", "QueueSubmit2")
    assert len(recording.of("submit")) >= 32 and recording.finished and not recording.lost
    for outer in recording.of("submit"):
        assert [inner for inner in submits
                if inner.tid == outer.tid and outer.ticks < inner.ticks < inner.end < outer.end]
    assert len(calls(recording, "QueuePresentKHR")) == pytest.approx(16, abs=3)


def test_the_set_up_has_what_only_vulkan_sees(usual):
    settings = dxp.read(usual).settings
    assert settings["vulkan_driver"].startswith("llvmpipe Mesa ") and settings["vulkan_device"].startswith("llvmpipe")
    assert settings["env.VK_ICD_FILENAMES"] == "slow_driver.json"
    assert settings["vulkan_present_mode"] in ("immediate", "mailbox")
    assert "dxparity" not in settings["vulkan_layers"] and "slow_driver" not in settings["vulkan_layers"]


def test_another_layer_is_named(tmp_path, wide):
    record(tmp_path / "run.dxp", wide)
    settings = dxp.read(tmp_path / "run.dxp").settings
    assert "libwide_layer.so" in settings["vulkan_layers"]
    assert settings["env.VK_INSTANCE_LAYERS"] == "VK_LAYER_DXPARITY_wide"


def test_commands_are_counted(usual):
    recording = dxp.read(usual)
    for kind in "draws", "dispatches":
        assert sum(getattr(item, kind) for item in recording.of("vulkan_counts")) == sum(
            getattr(item, kind) for item in recording.of("list")) > 0


def test_the_blit_is_the_runtimes(usual):
    work = dxparity_json("report", usual)["processes"][0]["runtime_gpu_work"]
    assert [item["count"] for item in work if "blit" in item["name"]] == [pytest.approx(16, abs=3)]


# The delay of a call, so that a frame gets about 60 ms or more.
SLOW_CALLS = {"vkQueueSubmit": 15000, "vkQueuePresentKHR": 90000, "vkAcquireNextImageKHR": 90000,
              "vkResetCommandPool": 30000, "vkAllocateMemory": 90000, "vkWaitSemaphores": 60000}


@pytest.mark.parametrize("call", SLOW_CALLS)
def test_a_slow_call_of_the_drivers_is_named(tmp_path, wine, usual, call):
    record(tmp_path / "slow.dxp", slow_in(wine, call, SLOW_CALLS[call]))
    result = dxparity_json("diff", usual, tmp_path / "slow.dxp", "--warm-up", 4)
    first = result["causes"][0]
    assert (first["name"], first["layer"]) == (call, "driver")
    assert first["delta_ms"] == pytest.approx(result["frame_ms"]["delta"] - result["layers_ms"]["recorder"], rel=0.2)


def test_a_slow_compile_is_the_drivers(tmp_path, wine):
    program = FRAMES, "--frames", 30, "--scene", "compile"
    record(tmp_path / "a.dxp", slow_in(wine), program=program)
    record(tmp_path / "b.dxp", slow_in(wine, "vkCreateComputePipelines", 250000), program=program)
    first = dxparity_json("diff", tmp_path / "a.dxp", tmp_path / "b.dxp", "--warm-up", 5)["causes"][0]
    assert (first["name"], first["layer"]) == ("vkCreateComputePipelines", "driver")
    assert first["delta_ms"] == pytest.approx(250 / 5, rel=0.2)


def test_a_slow_command_is_the_drivers_sampled_function(tmp_path, wine, usual):
    if not dxp.read(usual).of("cpu_sample"):
        pytest.skip("the kernel does not allow sampling")
    record(tmp_path / "slow.dxp", slow_in(wine, "vkCmdDraw", 4000))
    result = dxparity_json("diff", usual, tmp_path / "slow.dxp", "--warm-up", 4)
    first = result["causes"][0]
    assert (first["layer"], first["module"], first["function"]) == ("driver", "libslow_driver.so", "slow_driver_spin")
    assert first["delta_ms"] == pytest.approx(result["frame_ms"]["delta"], rel=0.2)


@pytest.mark.parametrize("options, variables", [(["--vulkan", "off"], {}), ([], {"DXPARITY_VULKAN": "OFF"})])
def test_it_can_be_left_out(tmp_path, wine, options, variables):
    record(tmp_path / "run.dxp", wine | variables, *options)
    recording = dxp.read(tmp_path / "run.dxp")
    assert recording.of("present") and not recording.of("vulkan_call") and "vulkan" not in recording.settings


@pytest.mark.parametrize("options, message", [
    (["--vulkan", "off"], "--vulkan needs --record"), (["--record", "x.dxp", "--vulkan", "no"], "on or off, not no"),
    (["--record", "x.dxp", "--sample", "0"], "from 10 to 10000, not 0")])
def test_wrong_options(options, message):
    assert message in refusal("run", *options, "--", FRAMES)


def test_each_file_of_a_ring_or_a_delay_is_whole(tmp_path, wine):
    program = FRAMES, "--frames", 70, "--scene", "cpu-bound"
    for name, options in ("ring", ["--last", 1]), ("delay", ["--delay", 1]):
        record(tmp_path / f"{name}.dxp", wine, *options, program=program)
        recording = dxp.read(tmp_path / f"{name}.dxp")
        assert "vulkan_driver" in recording.settings and recording.of("queue", arg=dxp.QUEUE["vulkan"])
        assert bool(recording.of("ring_start")) == (name == "ring")
        process = dxparity_json("report", tmp_path / f"{name}.dxp")["processes"][0]
        assert process["frames"] and process["layers_ms"]["driver"] > 0


def test_the_picture_is_the_same_and_validation_finds_nothing_new(tmp_path, wine):
    if not VALIDATION.exists():
        pytest.skip("Khronos's validation layer is not installed")
    env = wine | {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}
    program = FRAMES, "--frames", 300, "--scene", "cpu-bound", "--cpu-ms", 0.1, "--checksum"
    plain, layered = (record(tmp_path / f"{state}.dxp", env, "--vulkan", state, program=program).stdout
                      for state in ("off", "on"))
    assert "libVkLayer_khronos_validation.so" in dxp.read(tmp_path / "on.dxp").settings["vulkan_layers"]
    assert re.search("checksum .*", plain)[0] == re.search("checksum .*", layered)[0]
    found = [set(re.findall(r"Validation \w+(?: \w+)?: \[ (\S+)", text)) for text in (plain, layered)]
    assert found[1] <= found[0]


@pytest.mark.parametrize("channel", ["missing", "short"])
def test_without_its_channel_the_game_goes_on(tmp_path, wine, channel):
    (tmp_path / "short").write_bytes(b"DXPCHAN1")
    env = wine | {"XDG_DATA_DIRS": f"/usr/share:{LAYER.parent}", "DXPARITY_VULKAN_LAYER": "1",
                  "DXPARITY_CHANNEL": str(tmp_path / channel), "VK_LOADER_DEBUG": "layer"}
    done = subprocess.run(["wine", FRAMES, "--frames", "3"], env=env, capture_output=True, text=True, timeout=120)
    assert "VK_LAYER_DXPARITY_record" in done.stderr and "drew 3 frames" in done.stdout


def test_nothing_is_left_in_shared_memory(tmp_path, wine):
    leftover = Path("/dev/shm") / f"dxparity-channel-test{os.getpid()}"
    leftover.write_bytes(b"of a run that was killed")
    done = record(tmp_path / "run.dxp", wine, "--exe", FRAMES,
                  program=("sh", "-c", 'echo "$DXPARITY_CHANNEL"; test -s "$DXPARITY_CHANNEL"'))
    assert done.stdout.startswith("/dev/shm/") and not Path(done.stdout.strip()).exists() and not leftover.exists()


def test_it_needs_only_an_old_c_library():
    listing = subprocess.check_output(["objdump", "-p", LAYER], text=True)
    assert set(re.findall(r"NEEDED +(\S+)", listing)) <= {"libc.so.6", "ld-linux-x86-64.so.2"}
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", listing)) <= 17


@pytest.fixture
def d3d11(tmp_path):
    return shutil.copy(PROGRAMS / "d3d11_frames.exe", tmp_path), 40


def on_vulkan(env):
    return env | {"WINE_D3D_CONFIG": "renderer=vulkan"}


def test_direct3d_11_is_recorded_by_the_layer_alone(tmp_path, wine, d3d11, usual):
    (tmp_path / "run.dxp").write_text("an earlier one")
    done = record(tmp_path / "run.dxp", on_vulkan(slow_in(wine)), program=d3d11)
    assert "Vulkan's side alone" in done.stderr and "never loaded" not in done.stderr
    assert (tmp_path / "run.dxp").read_text() == "an earlier one"
    report = dxparity_json("report", tmp_path / "run-2.dxp")
    process = report["processes"][0]
    assert process["name"] == "d3d11_frames.exe" and 30 <= process["frames"] <= 40
    assert process["layers_ms"]["driver"] > 0
    assert report["counts"]["gpu_work"] >= 30 and dxp.read(tmp_path / "run-2.dxp").finished

    record(tmp_path / "slow.dxp", on_vulkan(slow_in(wine, "vkQueuePresentKHR", 80000)), program=d3d11)
    first = dxparity_json("diff", tmp_path / "run-2.dxp", tmp_path / "slow.dxp")["causes"][0]
    assert (first["name"], first["layer"]) == ("vkQueuePresentKHR", "driver")
    assert dxparity_json("diff", usual, tmp_path / "slow.dxp")["frame_ms"]["delta"] > 0


def test_direct3d_11_without_vulkan_gets_advice(tmp_path, wine, d3d11):
    done = record(tmp_path / "run.dxp", wine | {"WINE_D3D_CONFIG": "renderer=gl"}, program=(d3d11[0], 3))
    assert "uses Direct3D 11" in done.stderr and "frame log" in done.stderr and "--exe" not in done.stderr
    assert not list(tmp_path.glob("*.dxp"))


def test_the_layer_alone_cannot_wait_for_a_trigger(tmp_path, wine, d3d11):
    done = record(tmp_path / "run.dxp", on_vulkan(wine), "--paused", program=(d3d11[0], 5))
    assert "use --delay and --duration" in done.stderr and not list(tmp_path.glob("*.dxp"))
