"""How `trend` finds steps and drift, in simulation. docs/trend.md quotes these shares."""

import json
import subprocess

import pytest

from support.builds import drifting
from support.paths import NATIVE

CASES = 200
FLAT = [10] * 20


def simulate(levels, runs=3, run_noise=2, build_noise=0, wild=0, cases=CASES):
    words = [NATIVE / "tests/unit/simulate_trend", cases, runs, run_noise, build_noise, wild, *levels]
    return [json.loads(line) for line in subprocess.check_output(list(map(str, words))).splitlines()]


def count(fits, *expected):
    """The series in which just these were found. A drift's place is not checked."""
    return sum([each["kind"] if each["kind"] == "drift" else (each["kind"], each["at"]) for each in fit["changes"]]
               == list(expected) for fit in fits)


def count_with(fits, kind):
    return sum(any(change["kind"] == kind for change in fit["changes"]) for fit in fits)


@pytest.mark.parametrize("at", [1, 2, 7, 10, 18, 19])
def test_a_step_of_10_percent_is_placed_at_its_build(at):
    assert count(simulate(FLAT[:at] + [11] * (20 - at)), ("step", at)) >= 190


@pytest.mark.parametrize("builds, world", [
    (20, {}), (3, {}), (5, {}), (200, {}), (20, {"runs": 1}), (5, {"runs": 1}), (3, {"runs": 1}), (20, {"wild": 3}),
    (20, {"runs": 2, "wild": 3}), (20, {"run_noise": 0.5, "build_noise": 3}),
    (10, {"run_noise": 0.5, "build_noise": 3})])
def test_a_flat_series_seldom_gets_any_finding(builds, world):
    assert count(simulate([10] * builds, **world)) >= 190


def test_the_wild_run_of_a_build_of_one_run_is_seldom_a_step():
    fits = simulate(FLAT, runs=1, wild=1)
    assert count_with(fits, "outlier") > 15 and count_with(fits, "step") <= 10


@pytest.mark.parametrize("levels, world", [
    (drifting(20), {}), (drifting(12), {}), (drifting(12), {"runs": 1}), (drifting(20, -2.5), {}),
    (drifting(20), {"run_noise": 0.5, "build_noise": 2}), (FLAT[:10] + drifting(10), {}),
    ([10 + 0.25 * index for index in range(20)], {"run_noise": 0.05})])
def test_drift_is_called_drift(levels, world):
    assert count(simulate(levels, **world), "drift") >= 190


@pytest.mark.parametrize("levels, expected, least", [
    ([10] * 7 + [11] * 5 + [10] * 8, [("step", 7), ("step", 12)], 185),
    ([10] * 7 + [11] * 2 + [10] * 11, [("step", 7), ("step", 9)], 185),
    ([10] * 7 + [11] + [10] * 12, [("outlier", 7)], 190),
    ([10] * 5 + [11] * 5 + [12.1] * 5 + [13.3] * 5, [("step", 5), ("step", 10), ("step", 15)], 175),
    ([level * (1.1 if index >= 12 else 1) for index, level in enumerate(drifting(20))], ["drift", ("step", 12)], 190),
    ([10, 10, 11], [("step", 2)], 190),
])
def test_shapes_are_told_apart(levels, expected, least):
    assert count(simulate(levels), *expected) >= least


def test_many_steps_do_not_hide_one_another():
    fits = simulate([10 + index // 15 % 2 for index in range(150)], cases=20)
    assert count(fits, *(("step", at) for at in range(15, 150, 15))) >= 18


def test_a_small_step_lies_in_its_range_and_is_seldom_plainly_drift():
    changes = [fit["changes"][0] for fit in simulate(FLAT[:10] + [10.4] * 10) if len(fit["changes"]) == 1]
    steps = [change for change in changes if change["kind"] == "step"]
    assert sum(step["to"] - step["from"] > 1 for step in steps) > 30
    assert sum(step["from"] < 10 <= step["to"] for step in steps) >= 0.95 * len(steps)
    assert sum(change["kind"] == "drift" and not change["ambiguous"] for change in changes) <= 10


@pytest.mark.parametrize("levels, world", [
    (FLAT, {}), (drifting(12), {}), (drifting(20, 0.2), {}), (FLAT[:19] + [10.4], {}),
    (FLAT[:10] + [11] * 10, {"runs": 1}), (FLAT, {"run_noise": 0.5, "build_noise": 3})])
def test_the_gates_interval_holds_the_truth_even_where_no_change_is_found(levels, world):
    truth = 100 * (levels[-1] / levels[0] - 1)
    assert sum(fit["overall"][0] <= truth <= fit["overall"][1] for fit in simulate(levels, **world)) >= 182
