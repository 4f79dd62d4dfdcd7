"""What `report` and `diff` make of CPU samples, on constructed recordings in which the truth is known."""

import re

import pytest

from support.sampled_game import DRIVER, MAIN, RUNTIME, STEP, SampledGame, spin_in
from support.tool import dxparity, dxparity_json

GAME = SampledGame()
LAYERED = GAME.but(has_layer=True, vulkan=[(DRIVER, 0.2)])
SOLVE, BARRIER, HEAP = "physics.dll!solve", "libvulkan_lvp.so!lvp_CmdBarrier", "ntdll.dll!RtlAllocateHeap"


@pytest.fixture
def report(tmp_path):
    def run(game):
        process = dxparity_json("report", game.save(tmp_path / "run.dxp"))["processes"][0]
        assert sum(process["layers_ms"].values()) == pytest.approx(process["frame_ms"]["mean"], abs=1e-3)
        return process
    return run


@pytest.fixture
def diff(tmp_path):
    def compare(a, b):
        result = dxparity_json("diff", a.save(tmp_path / "a.dxp", 1), b.save(tmp_path / "b.dxp", 2), "--run-noise", 0)
        assert sum(result["layers_ms"].values()) == pytest.approx(result["frame_ms"]["delta"], abs=1e-3)
        return result
    return compare


def assert_layers(result, within=0.2, **layers):
    assert result["layers_ms"] == pytest.approx(dict.fromkeys(result["layers_ms"], 0) | layers, abs=within)


def place(cause):
    return cause["layer"], cause.get("module"), cause.get("function")


@pytest.mark.parametrize("lists", [1, 4, 400])
def test_tallied_calls_and_their_samples_count_once(report, lists):
    layers = report(GAME.but(lists=lists))["layers_ms"]
    assert layers["runtime"] + layers["driver"] == pytest.approx(1.85, abs=0.1)
    assert layers["driver"] == pytest.approx(0.5, abs=0.1)
    assert layers["game"] + layers["unknown"] == pytest.approx(4.5, abs=0.1)
    assert layers["unknown"] < 0.1


@pytest.mark.parametrize("part, code, layer", [
    ("own", HEAP, "system"),
    ("marked", HEAP, "system"),
    ("own", "libc.so.6!memcpy", "game"),
    ("own", f"libc.so.6!memcpy {DRIVER}", "driver"),
    ("own", spin_in(STEP), "game"),
    ("between", spin_in(STEP), "game"),
    ("between", RUNTIME, "runtime"),
    ("between", f"[vdso]!+0x900 {DRIVER}", "driver"),
    ("submit", DRIVER, "driver"),
    ("submit", HEAP, "system"),
    ("submit", MAIN, "runtime"),
    ("submit", spin_in(RUNTIME), "runtime"),
], ids=str)
def test_time_goes_to_the_layer_whose_code_runs(report, part, code, layer):
    expected = {"game": 4.5, "runtime": 1.35, "driver": 0.5}
    expected[layer] = expected.get(layer, 0) + 6
    assert_layers(report(GAME.plus(**{part: (code, 6)})), 0.3, **expected)


@pytest.mark.parametrize("lists", [4, 400])
@pytest.mark.parametrize("part", ["draws", "between"])
def test_a_slow_command_in_the_driver_is_named(diff, part, lists):
    game = GAME.but(lists=lists, frames=80)
    result = diff(game, game.plus(**{part: (BARRIER, 5)}))
    first = result["causes"][0]
    assert place(first) == ("driver", "libvulkan_lvp.so", "lvp_CmdBarrier")
    assert first["delta_ms"] == pytest.approx(5, rel=0.1)
    assert_layers(result, 0.5, driver=5)
    assert all(abs(other["delta_ms"]) < 0.3 for other in result["causes"][1:])


@pytest.mark.parametrize("part", ["own", "between"])
@pytest.mark.parametrize("code", [SOLVE, spin_in(SOLVE), spin_in(SOLVE, 100), f"libc.so.6!memcpy {SOLVE}"],
                         ids=["work", "spin", "half-and-half", "library"])
def test_a_slow_function_of_the_game_is_named(diff, part, code):
    first = diff(GAME, GAME.plus(**{part: (code, 15)}))["causes"][0]
    assert place(first) == ("game", "physics.dll", "solve")
    assert first["delta_ms"] == pytest.approx(15, rel=0.05)


def test_a_function_that_got_faster_is_named(diff):
    result = diff(GAME.plus(own=(STEP, 4)), GAME)
    assert place(result["causes"][0]) == ("game", "physics.dll", "step")
    assert result["causes"][0]["functions"] == [
        {"module": "physics.dll", "function": "step", "delta_ms": pytest.approx(-4, rel=0.1)}]
    assert re.match(r"B is [\d.]+ ms faster\. [\d.]+ ms is in the game: The game's own code, mostly in step of "
                    r"physics.dll\. A frame takes .*95% interval", result["headline"])


def test_a_marker_that_grew_in_many_functions_stays_one_cause(diff):
    code = {f"physics.dll!f{number}": 1 for number in range(100)}
    first = diff(GAME.plus(marked=(code, 3)), GAME.plus(marked=(code, 6)))["causes"][0]
    assert (first["name"], *place(first)) == ("Simulate", "game", "physics.dll", None)
    assert first["delta_ms"] == pytest.approx(3, rel=0.05)
    assert "functions" not in first


def test_two_functions_that_share_the_growth_are_only_listed(diff):
    first = diff(GAME, GAME.plus(own=({SOLVE: 1, MAIN: 1}, 8)))["causes"][0]
    assert place(first) == ("game", None, None)
    assert {item["function"] for item in first["functions"]} == {"solve", "main"}


def test_only_the_critical_path_names_a_function(diff):
    a = GAME.plus(worker=(STEP, 2))
    result = diff(a, a.plus(worker=(SOLVE, 3), idler=("game.exe!stream", 9)))
    first = result["causes"][0]
    assert (*place(first), first["thread"]) == ("game", "physics.dll", "solve", "Loader")
    assert "stream" not in str(result)


def test_a_thread_is_named_without_samples(diff):
    a = GAME.but(hz=0).plus(worker=(STEP, 2))
    first = diff(a, a.plus(worker=(STEP, 3)))["causes"][0]
    assert (first["thread"], first.get("module")) == ("Loader", None)


@pytest.mark.parametrize("in_a, in_b, function", [
    ([("physics.dll!+0x100", 5)], [("physics.dll!+0x180", 5), ({MAIN: 1, "game.exe!ai": 1}, 3)], None),
    ([("physics.dll!+0x100", 3), ("physics.dll!+0x200", 6)], [("physics.dll!+0x200", 6), ("physics.dll!+0x300", 3),
                                                              ("physics.dll!+0x100", 6)], None),
    ([("physics.dll!", 5)], [(SOLVE, 5), ({MAIN: 1, "game.exe!ai": 1}, 3)], None),
    ([("physics.dll!+0x100", 1)], [("physics.dll!+0x100", 9)], "+0x100"),
], ids=["moved", "shifted", "no-symbols", "beyond-doubt"])
def test_code_without_a_symbol_is_not_paired_by_its_offset(diff, in_a, in_b, function):
    first = diff(GAME.but(own=[(MAIN, 3), *in_a]), GAME.but(own=[(MAIN, 3), *in_b]))["causes"][0]
    assert first.get("function") == function


def test_a_side_without_samples_hides_the_others(diff):
    game = GAME.plus(own=(HEAP, 2), submit=(DRIVER, 5))
    result = diff(game.but(hz=0), game.plus(submit=(DRIVER, 2)))
    assert_layers(result, runtime=2)
    assert place(result["causes"][0]) == ("runtime", None, None)
    assert any(note.startswith("A has no CPU samples") for note in result["notes"])


def test_two_drivers_pair_by_layer(diff):
    windows = GAME.but(draws=[("d3d12core.dll!", 1), ("nvwgf2umx.dll!", 4)])
    result = diff(windows, GAME.but(draws=[(RUNTIME, 1), ({DRIVER: 1, BARRIER: 1}, 7)]))
    first, second, *_ = result["causes"]
    assert (first["name"], first.get("function")) == ("The driver's code", None)
    assert first["delta_ms"] == pytest.approx(3, rel=0.1) and abs(second["delta_ms"]) < 0.3


def test_the_driver_inside_a_timed_call_keeps_that_call(diff):
    first = diff(GAME.plus(submit=(DRIVER, 1)), GAME.plus(submit=(DRIVER, 4)))["causes"][0]
    assert (first["within"], *place(first)) == ("ExecuteCommandLists", "driver", "libvulkan_lvp.so", "lvp_CmdDraw")


def test_a_vulkan_call_is_named_with_the_call_around_it(diff):
    result = diff(LAYERED, LAYERED.plus(vulkan=(BARRIER, 5)))
    assert "in the driver: vkQueueSubmit, in ExecuteCommandLists, mostly in lvp_CmdBarrier" in result["headline"]
    assert_layers(result, driver=5)


def test_a_module_is_one_cause_in_all_calls(diff):
    slow = (BARRIER, 2)
    first = diff(LAYERED, LAYERED.plus(draws=slow, submit=slow, presenting=slow))["causes"][0]
    assert (first["within"], *place(first)) == (None, "driver", "libvulkan_lvp.so", "lvp_CmdBarrier")
    assert first["delta_ms"] == pytest.approx(6, rel=0.1)


@pytest.mark.parametrize("hz_a, hz_b, layer", [(0, 0, "runtime"), (0, 1000, "runtime"), (1000, 1000, "driver")])
def test_a_side_without_vulkans_calls_hides_the_others(diff, hz_a, hz_b, layer):
    game = LAYERED.plus(vulkan=(DRIVER, 4), presenting=(DRIVER, 1))
    result = diff(game.but(has_layer=False, hz=hz_a), game.but(hz=hz_b).plus(vulkan=(DRIVER, 2)))
    assert_layers(result, **{layer: 2})
    assert any(note.startswith("A does not show Vulkan's calls") for note in result["notes"])


def test_a_vulkan_call_that_the_other_side_cannot_hold_is_still_named(diff):
    first = diff(LAYERED.but(has_layer=False, hz=0), LAYERED.plus(vulkan=(DRIVER, 20)))["causes"][0]
    assert (first["name"], first["layer"]) == ("vkQueueSubmit", "driver")


@pytest.mark.parametrize("hz, layer", [(1000, "runtime"), (0, "unknown")])
def test_direct3d11_against_direct3d12(diff, hz, layer):
    game = LAYERED.but(hz=hz).plus(marked=(spin_in(STEP), 4))
    result = diff(game.but(is_direct3d11=True), game.plus(submit=(RUNTIME, 3), vulkan=(DRIVER, 2)))
    assert_layers(result, 0.3, driver=2, **{layer: 3})
    assert [cause["name"] for cause in result["causes"] if abs(cause["delta_ms"]) > 0.3][1:] == ["vkQueueSubmit"]


def test_what_a_frame_became(report, diff):
    process = report(LAYERED)
    counts = {item["name"]: (item["direct3d"], item["vulkan"]) for item in process["commands"]}
    assert (counts["draws"], counts["barriers"], counts["submissions"]) == ((40, 40), (0, 12), (1, 1))
    assert not any(call["name"].startswith("Vulkan ") for call in process["calls"])
    assert diff(LAYERED, LAYERED)["commands_text"] is None
    assert "12 against 32 Vulkan barriers." in diff(LAYERED, LAYERED.but(barriers=8))["commands_text"]


def test_report_lists_the_path_and_all_threads(report):
    process = report(GAME.plus(own=(f"libc.so.6!memcpy {STEP}", 3), idler=("game.exe!stream", 9)))
    assert process["functions"][0] == {"module": "physics.dll", "function": "step", "layer": "game",
                                       "samples": pytest.approx(600, rel=0.05), "ms": pytest.approx(4, rel=0.05)}
    assert {item["module"]: item["ms"] for item in process["modules"]} == pytest.approx(
        {"physics.dll": 4, "game.exe": 3.5, "d3d12core.dll": 1.35, "libvulkan_lvp.so": 0.5}, abs=0.15)
    shares = {item["module"]: item["percent"] for item in process["all_modules"]}
    assert (shares["game.exe"], shares["libc.so.6"]) == pytest.approx((1250 / 18.35, 300 / 18.35), abs=1)


def test_hitches_and_stalls_name_their_function(tmp_path):
    path = GAME.plus(hitch=(SOLVE, 40), worker=(STEP, 5)).save(tmp_path / "run.dxp")
    result, text = dxparity_json("report", path), dxparity("report", path).stdout
    assert [place(hitch) for hitch in result["processes"][0]["hitches"]] == [("game", "physics.dll", "solve")]
    assert {stall.get("function") for stall in result["stalls"]} == {"step"}
    assert "The game's own code, mostly in solve of physics.dll" in text
    assert "Most of that time went to step of physics.dll." in text


def test_a_function_is_text_in_every_output(tmp_path):
    name = "<b>|`x`\x1b[2J"
    paths = GAME.save(tmp_path / "a.dxp"), GAME.plus(own=(f"physics.dll!{name}", 9)).save(tmp_path / "b.dxp")
    for command in (["diff", *paths], ["report", paths[1]]):
        text = dxparity(*command).stdout
        assert "<b>|`x`" in text and "\x1b" not in text
    assert "<b>|`x`" not in dxparity("diff", *paths, "--markdown").stdout


def test_longer_code_on_a_busy_machine_is_charged_with_its_waits_for_a_core(diff):
    busy = GAME.but(starved=1.5)
    first = diff(busy, busy.plus(own=(SOLVE, 10)))["causes"][0]
    assert place(first) == ("game", "physics.dll", "solve") and first["delta_ms"] == pytest.approx(25, rel=0.1)


def test_a_busier_machine_is_the_systems(diff):
    first = diff(GAME.but(starved=0.2), GAME.but(starved=2))["causes"][0]
    assert (first["name"], first["layer"]) == ("Wait for a CPU core", "system")
    assert first["delta_ms"] == pytest.approx(7.2, rel=0.1)


def test_a_thread_that_waits_for_a_core_is_not_busy(tmp_path):
    busy = [dxparity_json("report", GAME.but(starved=starved).save(tmp_path / "run.dxp"))["processes"][0]["cpu_busy_ms"]
            for starved in (0, 2)]
    assert busy[1] == pytest.approx(busy[0], rel=0.02)
