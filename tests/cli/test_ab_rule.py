"""The stopping rule of `ab`, in simulation."""

import json
import subprocess

import pytest

from support.paths import NATIVE


def simulate(difference=0, noise=2, drift=0, skew=0, limit="nan", rounds=20, gates=1, hitches=0):
    words = [NATIVE / "tests/unit/simulate_rounds", 2000, rounds, difference, noise, drift, skew, limit, gates, hitches]
    return json.loads(subprocess.check_output(list(map(str, words))))


@pytest.mark.parametrize("world", [{"noise": 1}, {"noise": 10}, {"drift": 3}, {"drift": 20, "noise": 5}, {"skew": 10},
                                   {"noise": 20, "rounds": 200}])
def test_equal_sides_are_seldom_told_apart(world):
    shares = simulate(**world)
    assert shares["slower"] + shares["faster"] <= 0.05


def test_a_difference_past_the_threshold_is_seldom_the_same():
    shares = simulate(difference=2.1, noise=1)
    assert shares["same"] + shares["faster"] <= 0.05


def test_a_gate_is_seldom_wrong_just_beside_its_limit():
    assert simulate(difference=4.9, limit=5)["above"] <= 0.05 and simulate(difference=5.1, limit=5)["below"] <= 0.05


def test_a_clear_difference_on_a_quiet_machine_takes_four_rounds():
    shares = simulate(difference=20)
    assert shares["slower"] == 1 and shares["quick"] >= 0.99


def test_pairing_finds_a_difference_under_drift():
    assert simulate(difference=20, drift=5)["slower"] >= 0.99


@pytest.mark.parametrize("world", [{}, {"noise": 15, "skew": 10}, {"drift": 3}])
@pytest.mark.parametrize("gates", [1, 4])
def test_gates_together_are_seldom_wrong_just_beside_their_limit(world, gates):
    assert simulate(difference=4.9, limit=5, gates=gates, **world)["above"] <= 0.05
    assert simulate(difference=5.1, limit=5, gates=gates, **world)["below"] <= 0.05


@pytest.mark.parametrize("hitches", [0.2, 3, 30])
@pytest.mark.parametrize("noise", [0, 40])
def test_a_gate_on_hitches_seldom_fails_an_equal_side(hitches, noise):
    assert simulate(limit=0, hitches=hitches, noise=noise)["above"] <= 0.05


def test_a_gate_on_hitches_seldom_passes_more_than_its_slack():
    assert simulate(difference=100, limit=5, hitches=2.1)["below"] <= 0.05


def test_a_gate_on_hitches_decides_clear_cases():
    assert simulate(difference=300, limit=5, hitches=5)["above"] >= 0.99
    assert simulate(limit=5, hitches=0.2)["below"] >= 0.95
