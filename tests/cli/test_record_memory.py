"""Who holds memory, and the swap chain's set-up, on real programs under Wine."""

import shutil
import time

import pytest

from support import dxp
from support.paths import BUILD
from support.proxy import PROGRAMS
from support.recorded import following, play, stage
from support.spans import spans_of
from support.tool import dxparity, dxparity_json

MIB = 1 << 20
PROGRAM = PROGRAMS / "memory.exe"


def record(path, env, *arguments):
    dxparity("run", "--record", path, "--sample", "off", "--", shutil.copy(PROGRAM, path.parent), *arguments, env=env)
    return path


def small(wine):
    """A GPU with 256 MiB, and a budget of 192."""
    return wine | {"VK_ICD_FILENAMES": str(BUILD / "native/examples/small_driver.json")}


def memory_of(path, *options):
    return dxparity_json("report", path, *options)["processes"][0]["memory"]


def held(memory):
    return {holder["name"]: (holder["bytes"] / MIB, holder["count"]) for holder in memory["holders"]}


@pytest.fixture(scope="module")
def leak(tmp_path_factory, wine):
    return record(tmp_path_factory.mktemp("leak") / "leak.dxp", wine, "leak", 308)


@pytest.fixture(scope="module")
def steady(tmp_path_factory, wine):
    return record(tmp_path_factory.mktemp("steady") / "steady.dxp", wine, "steady", 308)


@pytest.fixture(scope="module")
def full(tmp_path_factory, wine):
    return record(tmp_path_factory.mktemp("full") / "full.dxp", small(wine), "full", 300)


def test_a_leak_is_the_first_holder(leak):
    memory = memory_of(leak)
    first = memory["holders"][0]
    assert first["name"] == "Particles #" and first["bytes"] == pytest.approx(308 * 4 * MIB, rel=0.02)
    assert held(memory)["Level mesh #"] == (80, 10) and memory["holders_add_up"]
    assert sum(holder["bytes"] for holder in memory["holders"]) == memory["heaps"]["peak_bytes"]
    assert memory["vulkan"]["peak_bytes"] == pytest.approx(memory["heaps"]["peak_bytes"], rel=0.03)
    assert '"Particles #"' in dxparity("report", leak).stdout


def test_only_the_leak_grows(leak, steady):
    memory = memory_of(leak)
    assert [holder["name"] for holder in memory["holders"] if holder["growth"] == "steady"] == ["Particles #"]
    assert memory["heaps"]["growth"] == "steady" and 'Who grows: "Particles #"' in memory["text"]
    memory = memory_of(steady)
    assert memory["heaps"]["growth"] == memory["vulkan"]["growth"] == "none" and "grow" not in memory["text"]
    assert held(memory) == {"Level mesh #": (80, 10), "Staging #": (16, 8)}


def test_diff_names_the_leak(leak, steady):
    memory = dxparity_json("diff", steady, leak)["memory"]
    assert memory["peak_bytes"]["verdict"] == "more" and '"Particles #" +1.' in memory["text"]
    assert [holder["name"] for holder in memory["holders"]
            if holder["bytes"]["verdict"] in ("more", "less")] == ["Particles #"]


def test_creations_that_fail_for_lack_of_memory(full):
    memory = memory_of(full)
    creation, = (item for item in memory["failures"] if item["call"] == "CreateCommittedResource")
    assert (creation["count"], creation["result"], creation["heap"]) == (300, "E_OUTOFMEMORY", "default heap")
    assert creation["least_bytes"] == creation["most_bytes"] == 16 * MIB
    assert memory["heaps"]["failed"] == memory["vulkan"]["failed"] == 300 and not memory["vulkan"]["fell_back"]
    assert not memory["heaps"]["failed_unseen"] and not memory["vulkan"]["failed_unseen"]
    assert "300 creations failed for lack of memory" in dxparity("report", full).stdout
    assert len([span for span in spans_of(full).of("call") if span.name == "Failed CreateCommittedResource"]) == 300


def test_the_budget_is_passed_before_memory_runs_out(full):
    memory = memory_of(full)
    assert (memory["usage_of"], memory["budget_bytes"]) == ("vulkan", 192 * MIB)
    assert 240 * MIB <= memory["peak_bytes"] == memory["vulkan"]["device_local_bytes"] <= 256 * MIB
    passed = memory["over_budget_from_ms"]
    assert passed < memory["failures"][0]["first_ms"]
    assert memory_of(full, "--to", passed - 0.01)["vulkan"]["device_local_bytes"] < 208 * MIB


def test_a_size_that_is_refused_and_then_put_in_system_memory_fell_back(tmp_path, wine):
    memory = memory_of(record(tmp_path / "run.dxp", small(wine), "fall-back"))
    assert [memory["vulkan"][key] for key in ("fell_back", "fallen_back_bytes", "failed")] == [5, 80 * MIB, 1]
    assert "80 MiB fell back to system memory" in memory["text"]


def test_each_byte_has_one_holder(tmp_path, wine):
    """All of it lives for less than a millisecond or two, and there is no frame."""
    play(tmp_path, wine, PROGRAM, "placed")
    memory = memory_of(tmp_path / "run.dxp")
    assert held(memory) == {
        "Pool": (34, 1), "Chunk #": (16, 2), "Alias #": (12, 2), "Overlap": (2, 1), "unnamed heap of 5 MiB": (5, 1),
        "GBuffer3": (7, 1), "unnamed 2D 512x512 R8G8B8A8_UNORM": (2, 2), "Constants": (3, 1)}
    assert memory["heaps"]["bytes_by_kind"] == {"default": 78 * MIB, "upload": 3 * MIB, "readback": 0, "custom": 0,
                                                "GPU upload": 0}
    last = dxp.read(tmp_path / "run.dxp").of("heap_totals")[-1]
    assert last.default == last.upload == 0


def test_padding_does_not_change_what_is_counted(tmp_path, wine):
    play(tmp_path, wine, PROGRAM, "placed", DXPARITY_PAD="portable")
    assert held(memory_of(tmp_path / "run.dxp"))["unnamed 2D 512x512 R8G8B8A8_UNORM"] == (2, 2)


def test_more_names_than_holders(tmp_path, wine):
    play(tmp_path, wine, PROGRAM, "names")
    recording = dxp.read(tmp_path / "run.dxp")
    assert [item for item in recording.of("holder", dimension=255)]
    memory = memory_of(tmp_path / "run.dxp")
    assert memory["holders_add_up"] and held(memory)["Late"] == (64, 1) and memory["heaps"]["peak_bytes"] == 67 * MIB


def test_a_recording_that_starts_late_knows_what_is_alive(tmp_path, wine):
    environment = stage(tmp_path, wine, PROGRAM) | {"DXPARITY_PAUSED": "1"}
    with following(tmp_path, environment, "follow") as step:
        for option in "--start", "--stop", "--start":
            step()
            dxparity("trigger", option, env=environment)
        step()
    first, second = memory_of(tmp_path / "run.dxp"), memory_of(tmp_path / "run-2.dxp")
    assert held(first) == {"Early": (32, 1), "Step #": (16, 2)}
    assert held(second) == {"Early": (32, 1), "Step #": (32, 4)}
    assert (second["heaps"]["failed"], second["heaps"]["failed_unseen"]) == (0, 1)


def test_a_ring_knows_what_was_created_before_its_start(tmp_path, wine):
    environment = stage(tmp_path, wine, PROGRAM) | {"DXPARITY_LAST": "1"}
    with following(tmp_path, environment, "follow") as step:
        step()
        time.sleep(2.5)
        step()
    recording = dxp.read(tmp_path / "run.dxp")
    assert recording.of("holder", text="Early")[0].ticks < recording.of("ring_start")[0].ticks
    memory = memory_of(tmp_path / "run.dxp")
    assert held(memory) == {"Early": (32, 1), "Step #": (16, 2)} and memory["holders_add_up"]
    assert "1 creation failed outside the time that was recorded" in memory["text"]


def test_direct3d_11_has_only_vulkans_part(tmp_path, wine):
    dxparity("run", "--record", tmp_path / "run.dxp", "--", shutil.copy(PROGRAMS / "d3d11_frames.exe", tmp_path), 40,
             env=wine | {"WINE_D3D_CONFIG": "renderer=vulkan"})
    memory = memory_of(tmp_path / "run.dxp")
    assert memory["vulkan"]["device_local_bytes"] > 0 and "heaps" not in memory and "holders" not in memory


def test_the_set_up_follows_the_swap_chain(tmp_path, wine):
    recording = play(tmp_path, wine, PROGRAM, "swap-chain")[1]

    def values(key):
        return [item.text.split("\0")[1] for item in recording.of("setting") if item.text.startswith(key + "\0")]

    assert values("swap_chain_buffers") == ["2", "3"] and values("max_frame_latency") == ["default", "1", "2"]
    assert values("swap_chain_flags") == ["none", "frame latency waitable"]
    assert values("swap_effect") == ["flip discard"] and values("fullscreen") == ["off"]
