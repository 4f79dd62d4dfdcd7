"""Timed calls and the recorder's own time in `report`, on constructed recordings."""

import struct

import pytest
from pytest import approx

from support import dxp
from support.scenes import TICKS_PER_MS, Scene
from support.tool import dxparity, dxparity_json

FRAMES, PERIOD = 20, 10


def game(own_ms=0.0, timed=True, **settings):
    """A frame resets for 2 ms and then for 10 times 0.04 ms, records a list for 1 ms, and submits it."""
    scene = Scene(length=FRAMES * PERIOD + 20, **settings)
    queue = scene.queue()
    for start in range(10, 10 + (FRAMES + 1) * PERIOD, PERIOD):
        scene.add("frame", start)
        if start == 10 + FRAMES * PERIOD:
            break
        if "calls" in settings:
            sums = struct.pack("<HHI", dxp.METHOD["reset_list"], 10, round(0.4 * TICKS_PER_MS))
            scene.add("slow_call", start + 1, dxp.METHOD["reset_allocator"], end=scene.ticks(start + 3))
            scene.add("quick_calls", start + 5, 1, tid=99, start=scene.ticks(start + 3), data=sums)
            scene.add("slow_call", start + 8 - own_ms, dxp.METHOD["own_submit"], end=scene.ticks(start + 8))
        scene.add("list", start + 4, end=scene.ticks(start + 5), recording=start + 1000)
        scene.submit(queue, start + 8, start + 1000, [start + 8.1, start + 8.2] if timed or start > 30 else None)
    return scene


def process_of(scene, tmp_path):
    return dxparity_json("report", scene.save(tmp_path / "run.dxp"))["processes"][0]


def test_slow_and_quick_calls_come_out_of_the_games_time(tmp_path):
    process = process_of(game(0.2, calls="all"), tmp_path)
    layers, calls = process["layers_ms"], {call["name"]: call for call in process["calls"]}
    expected = {"runtime": 2.41, "recorder": 0.2, "unknown": 1, "game": 6.39}
    assert {name: layers[name] for name in expected} == approx(expected, abs=0.005)
    assert calls["Reset command list"]["count"] == 10 * FRAMES and not process["warnings"]


def test_time_before_a_list_is_in_doubt_where_calls_were_not_timed(tmp_path):
    assert process_of(game(), tmp_path)["layers_ms"]["game"] < 0.2


@pytest.mark.parametrize("settings, advice", [({"gpu_times": "passes"}, "less with --gpu-times lists"),
                                              ({"gpu_times": "lists"}, "less with --gpu-times off"),
                                              ({"per_pipeline": "1"}, "without --per-pipeline"),
                                              ({"gpu_times": "off"}, "No setting is lighter")])
def test_a_costly_recorder_is_named_first(tmp_path, settings, advice):
    (warning,) = process_of(game(0.5, calls="all", **settings), tmp_path)["warnings"]
    assert "0.50 ms of a frame (5.0%)" in warning and advice in warning
    text = dxparity("report", tmp_path / "run.dxp").stdout
    assert text.count(warning) == 1 and text.index(warning) < text.index("Frame time")


def test_even_a_few_executions_without_times_are_counted(tmp_path):
    path = game(timed=False).save(tmp_path / "run.dxp")
    assert dxparity_json("report", path)["untimed_work"] == 3
    assert "none lost, but 3 executions without GPU times" in dxparity("report", path).stdout


def test_methods_of_a_later_version_are_skipped(tmp_path):
    scene = game(calls="all")
    scene.add("slow_call", 12, 9999, end=scene.ticks(15))
    scene.add("quick_calls", 16, 1, start=scene.ticks(15), data=struct.pack("<HHI", 9999, 1, 1000) + b"odd")
    result = dxparity_json("report", scene.save(tmp_path / "run.dxp"))
    assert result["processes"][0]["layers_ms"]["runtime"] == approx(2.41, abs=0.005)
    assert any(" 2 " in note for note in result["notes"])


def test_what_only_slows_the_loading_is_named_although_its_row_is_cut(tmp_path):
    scene = Scene(length=3000)
    queue = scene.queue()
    scene.call("create_heap", 10, 1210)
    for number in range(50):
        at = 1500 + 10 * number
        for index in range(9):
            scene.add("slow_call", at + index, dxp.METHOD["reset_allocator"] + index,
                      end=scene.ticks(at + index + 0.5))
        scene.present(queue, at + 9.6, at + 9.7)
    text = dxparity("report", scene.save(tmp_path / "run.dxp")).stdout
    assert "Create heap took 1200.0 ms in all while loading" in text
