"""What `report` says of the screen, the variation, the lows and patterns."""

import csv
import json
import lzma
import os
import statistics
from pathlib import Path
from random import Random

import pytest
from pytest import approx

from support.frame_logs import Noise, write_presentmon
from support.screen_logs import every_fourth, repeating, steady, write_log
from support.tool import dxparity, dxparity_json

OF_SCREEN = ["dropped_frames", "dropped_percent", "displayed_ms", "displayed_variation_ms", "latency_ms",
             "display_latency_ms"]


def process(path, *options):
    return dxparity_json("report", path, *options)["processes"][0]


def patterns(path):
    return [(pattern["kind"], pattern["every_frames"]) for pattern in process(path)["patterns"]]


def numbers(rows, *columns, less=None):
    cells = [(row[column], row[less] if less else 0) for row in rows for column in columns if column in row]
    return [float(cell) - float(taken) for cell, taken in cells if cell != "NA" and float(cell) > 0]


def check_against_columns(path):
    rows = list(csv.DictReader(path.open(encoding="utf-8-sig")))
    for found in dxparity_json("report", path)["processes"]:
        own = [row for row in rows if int(row["ProcessID"]) == found["pid"]]
        lost = [row.get("Dropped") == "1" or row.get("DisplayedTime", row.get("MsUntilDisplayed")) == "NA" for row in own]
        if own[-1] in rows[-2:] and lost[-1]:  # the log ended before that frame could be shown
            lost.pop()
        assert (found["dropped_frames"], found["dropped_percent"]) == (sum(lost), approx(100 * statistics.mean(lost)))

        columns = {"displayed_ms": numbers(own, "MsBetweenDisplayChange", "msBetweenDisplayChange", "DisplayedTime"),
                   "latency_ms": numbers(own, "MsUntilDisplayed", "msUntilDisplayed")
                   + numbers(own, "DisplayLatency", less="CPUBusy" if "CPUBusy" in own[0] else None)}
        if "DisplayLatency" in own[0]:
            columns["display_latency_ms"] = numbers(own, "DisplayLatency")
        for key, values in columns.items():
            assert bool(values) == bool(found[key])
            assert not values or [found[key][name] for name in ("mean", "median", "worst")] == approx(
                [statistics.mean(values), statistics.median(values), max(values)], abs=2e-4), (path.name, key)


def test_presentmons_own_logs_agree_with_their_columns(shared):
    """$PRESENTMON_GOLD may name a folder of further ones, such as Tests/Gold of its repository."""
    paths = [*(shared / "traces/frametime").glob("presentmon-*.csv")]
    paths += Path(os.environ["PRESENTMON_GOLD"]).glob("*.csv") if "PRESENTMON_GOLD" in os.environ else []
    assert len(paths) >= 6
    for path in paths:
        check_against_columns(path)


def test_the_column_sets_of_one_capture_give_one_latency(shared):
    current, v2 = (process(shared / f"traces/frametime/presentmon-test_case_0{name}.csv", "--pid", 8320)
                   for name in ("", "_v2"))
    for key in ("latency_ms", "display_latency_ms", "dropped_percent"):
        assert current[key] == approx(v2[key], abs=1e-3)


@pytest.mark.parametrize("columns", ["v1", "v2", "current"])
def test_every_fourth_frame_dropped(tmp_path, columns):
    path = write_log(tmp_path / "a.csv", [8.0] * 400, 41, every_fourth, columns)
    found = process(path)
    assert (found["dropped_frames"], found["dropped_percent"]) == (100, 25)
    assert found["displayed_ms"] == approx({"mean": 32 / 3, "median": 8, "p99": 16, "worst": 16}, abs=0.02)
    assert (found["latency_ms"]["mean"], found["display_latency_ms"]["mean"]) == approx((41, 48.8))
    assert patterns(path) == [("dropped-frame", 4)]
    assert "Dropped: 100 of 400 frames (25.0%)" in dxparity("report", path).stdout

    dxparity("export", path, "-o", tmp_path / "frames.csv", "--table", "frames")
    rows = list(csv.DictReader((tmp_path / "frames.csv").open()))[4:7]
    assert [(row["dropped"], row["displayed_ms"], row["latency_ms"]) for row in rows] == [
        ("0", "16.000000", "41.000000"), ("1", "", ""), ("0", "8.000000", "41.000000")]


@pytest.mark.parametrize("columns", ["v1", "v2", "current"])
def test_a_logs_last_rows_are_not_yet_dropped(tmp_path, columns):
    assert process(write_log(tmp_path / "a.csv", [8.0] * 200, 30, lambda index: index > 195, columns))["dropped_frames"] == 0
    hidden = process(write_log(tmp_path / "b.csv", [8.0] * 2000, 30, lambda index: index >= 1000, columns))
    assert hidden["dropped_percent"] == approx(50, abs=1)


def test_a_log_without_its_dropped_rows_does_not_claim_none(tmp_path):
    found = process(write_log(tmp_path / "a.csv", [8.0] * 400, drops=every_fourth, skips=every_fourth))
    assert found["dropped_percent"] is None and found["displayed_ms"]["mean"] == approx(32 / 3, abs=0.02)


def test_generated_frames_count_only_on_the_screen(tmp_path):
    path = write_log(tmp_path / "a.csv", [15.0, 1.0] * 300, [5.0, 9.0] * 300, generated=lambda index: index % 2 == 0,
                     drops=lambda index: index == 100)
    found = process(path)
    assert (found["dropped_frames"], found["latency_ms"]["worst"], found["patterns"]) == (0, 9, [])
    assert found["variation_ms"]["mean"] == approx(0, abs=1e-3) and found["low_1_percent_fps"] == approx(62.5)
    assert (found["displayed_ms"]["mean"], found["displayed_variation_ms"]["median"]) == approx((8, 6), abs=0.05)


def test_what_is_not_known_is_null(tmp_path, shared):
    found = process(write_presentmon(tmp_path / "a.csv", steady(count=999)))
    assert [found[key] for key in [*OF_SCREEN, "low_01_percent_fps"]] == [None] * 7 and found["low_1_percent_fps"]
    assert process(write_presentmon(tmp_path / "b.csv", steady(count=99)))["low_1_percent_fps"] is None
    assert "Dropped" not in dxparity("report", tmp_path / "a.csv").stdout
    for name in ("sampled-uneven.csv", "afterburner.hml"):
        found = process(shared / "cases/logs" / name)
        assert [found[key] for key in [*OF_SCREEN, "variation_ms", "low_1_percent_fps"]] == [None] * 8


@pytest.mark.parametrize("tracked", [True, False])
def test_capframex(tmp_path, tracked):
    lost = [tracked and index % 5 == 2 for index in range(100)]
    shown = [tracked and not each for each in lost]
    data = {"TimeInSeconds": [index / 100 for index in range(100)], "MsBetweenPresents": [10] * 100, "Dropped": lost,
            "MsUntilDisplayed": [12 * each for each in shown], "MsBetweenDisplayChange": [12.5 * each for each in shown]}
    (tmp_path / "a.json").write_text(json.dumps({"Info": {}, "Runs": [{"CaptureData": data}]}))
    found = process(tmp_path / "a.json")
    if tracked:
        assert (found["dropped_percent"], found["latency_ms"]["mean"], found["displayed_ms"]["mean"]) == (20, 12, 12.5)
    else:
        assert [found[key] for key in OF_SCREEN] == [None] * 6


def test_flips_of_a_real_etl(shared, tmp_path):
    (tmp_path / "a.etl").write_bytes(lzma.decompress((shared / "traces/etl/steamvr.etl.xz").read_bytes()))
    rows = list(csv.DictReader((shared / "traces/etl/steamvr.presents.tsv").open(), delimiter="\t"))
    waits = [(int(row["vsync_qpc"]) - int(row["enter_qpc"])) / 3119.142 for row in rows if row["vsync_qpc"]]
    displays = [process(tmp_path / "a.etl", "--pid", 1072, "--swap-chain", number) for number in (1, 2)]
    assert sum(each["latency_ms"]["mean"] * each["frames"] for each in displays) == approx(sum(waits), rel=1e-4)
    assert [each["dropped_frames"] for each in displays] == [0, 0]
    assert displays[0]["displayed_ms"]["median"] == approx(1000 / 144, rel=0.01)

    # A frame that the compositor passes over leaves the screen with fewer.
    window = process(tmp_path / "a.etl", "--pid", 14808)
    assert window["dropped_frames"] > 0 and window["displayed_ms"]["mean"] == approx(
        window["frame_ms"]["mean"] / (1 - window["dropped_percent"] / 100), rel=0.01)


def test_variation_and_lows_are_capframexs(tmp_path):
    times = [round(ms, 4) for ms in Noise(frames=2000, hitches=0.004).times(Random(1), 10)]
    found, longest = process(write_presentmon(tmp_path / "a.csv", times)), sorted(times, reverse=True)
    assert found["variation_ms"]["mean"] == approx(statistics.mean(abs(b - a) for a, b in zip(times, times[1:])))
    assert found["low_1_percent_fps"] == approx(1000 / statistics.mean(longest[:20]))
    assert found["low_01_percent_fps"] == approx(1000 / statistics.mean(longest[:2]))


@pytest.mark.parametrize("count", [600, 631])
def test_alternating_frames_are_named_and_are_no_hitches(tmp_path, count):
    path = write_log(tmp_path / "a.csv", repeating([5.5, 12.5], count))
    assert patterns(path) == [("alternating", 2)] and process(path)["hitches"] == []
    assert "frames alternate between 5.5 and 12.5 ms" in dxparity("report", path).stdout


def test_other_patterns_are_named(tmp_path):
    path = tmp_path / "a.csv"
    assert patterns(write_log(path, repeating([8, 8, 8, 8, 11]))) == [("long-frame", 5)]
    assert patterns(write_log(path, repeating([8, 8, 8, 30]))) == [("long-frame", 4)]
    assert patterns(write_log(path, [8.0] * 400, [8.0, 12.0] * 200)) == [("held-frame", 2)]
    assert process(write_log(path, steady(9, 600) + repeating([5.5, 12.5], 600)))["patterns"][0]["text"].endswith(
        "in 50% of the run")

    times, due = [], 1000
    for ms in Noise(frames=1500, spread=0.15, memory=0.99).times(Random(1), 10):
        is_due = sum(times) > due
        times.append(ms + 40 * is_due)
        due += 1000 * is_due
    pattern, = process(write_log(path, times))["patterns"]
    assert (pattern["kind"], pattern["period_ms"]) == ("periodic-hitch", approx(1000, abs=10))


@pytest.mark.parametrize("noise", [Noise(frames=60, spread=0.25), Noise(spread=0.25), Noise(hitches=0.012),
                                   Noise(hitches=0.1), Noise(spread=0.2, memory=-0.5)])
def test_noise_is_no_pattern(tmp_path, noise):
    random = Random(2)
    for _ in range(20):
        times = [max(ms, 1) for ms in noise.times(random, 10)]
        lost = [random.random() < 0.3 for _ in times]
        assert patterns(write_log(tmp_path / "a.csv", times, drops=lost.__getitem__)) == []


def test_two_swap_chains_make_no_pattern_together(tmp_path):
    rows = [f"game.exe,7,0x{chain},{(index * 16 + chain * 4) / 1000},{16 + chain * 8 - 8}"
            for index in range(200) for chain in (1, 2)]
    header = "Application,ProcessID,SwapChainAddress,TimeInSeconds,MsBetweenPresents\n"
    (tmp_path / "a.csv").write_text(header + "\n".join(rows) + "\n")
    found = process(tmp_path / "a.csv")
    assert found["patterns"] == [] and found["variation_ms"]["worst"] == 0
