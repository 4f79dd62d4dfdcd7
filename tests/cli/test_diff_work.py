"""Whether the sides do the same work, on constructed recordings."""

import itertools
from random import Random

import pytest

from support.counted_game import FRAMES, record, side
from support.frame_logs import write_presentmon
from support.tool import dxparity, dxparity_json


def compare(folder, a, b, status=0, b_ms=10, **options):
    sides = side(folder / "a", a, **options), side(folder / "b", b, ms=b_ms, **options)
    return dxparity_json("diff", *sides, "--fail-above", 5, status=status)


@pytest.mark.parametrize("replay", [False, True])
@pytest.mark.parametrize("change, said, status", [
    ({"draws": 72}, "72 draws a frame against 24", 0),
    ({"draws": 8}, "8 draws a frame against 24", 3),
    ({"dispatches": 4}, "1 dispatch a frame against 2", 3),
    ({"dispatches": 2, "rays": 0, "builds": 0},
     "no ray-tracing dispatches a frame against 3; no acceleration-structure builds a frame against 1", 3),
    ({"copies": 2}, "2 copies a frame against 10", 3),
    ({"clears": 4}, "4 clears a frame against 2", 0),
    ({"screen": (1280, 720)}, "a swap chain of 1280x720 against 1920x1080", 3),
    ({"sizes": ((2048, 2048), (960, 540))}, "a render target of 960x540 against 1920x1080", 3),
    ({"sizes": ((1920, 1080),)}, "a render target of 2048x2048 only in A", 3),
    ({"shaders": (7, 8, 10)}, "other shaders", 0),
    ({"shaders": (7, 8)}, "other shaders", 3),
    ({"failures": ["pipeline", "close", "close"]},
     "1 failed pipeline creation against none; 2 failed Closes against none", 3),
    ({"present_result": -1}, f"{FRAMES} failed Presents against none", 3)])
def test_a_difference_is_named_first_and_less_work_passes_no_gate(tmp_path, change, said, status, replay):
    result = compare(tmp_path, {}, change, 3 if replay else status, replay=replay)
    assert (result["same_work"], result["conclusive"]) == (False, False)
    assert result["summary"].startswith(f"B does not do the same work: {said}")
    assert result["summary"].count("same work") == 1 and result["warnings"][0] == result["work"]["text"]


@pytest.mark.parametrize("replay", [False, True])
@pytest.mark.parametrize("change", [{}, {"reuses": True}, {"wastes": True}, {"present_result": 0x887a000a - 2**32}])
def test_work_counts_as_it_is_executed(tmp_path, change, replay):
    result = compare(tmp_path, {}, change, replay=replay)
    assert (result["same_work"], result["conclusive"]) == (True, True)
    assert result["work"]["differences"] == result["work"]["not_compared"] == []


def test_a_replay_without_its_ray_tracing_is_not_plainly_faster(tmp_path):
    result = compare(tmp_path, {}, {"dispatches": 2, "rays": 0}, 3, b_ms=2, replay=True)
    assert (result["verdict"], result["conclusive"]) == ("faster", False)
    assert result["work"]["differences"] == [{"kind": "ray_dispatches", "a": 3, "b": 0, "frames": FRAMES - 1}]
    for form in [], ["--markdown"]:
        done = dxparity("diff", tmp_path / "a", tmp_path / "b", "--fail-above", 5, *form, status=3)
        assert done.stdout.index("not do the same work") < done.stdout.index(" ms")
        assert "same work of one capture" in done.stderr
    dxparity("diff", tmp_path / "b", tmp_path / "a", "--fail-above", 5, status=3)


def test_a_program_that_draws_more_and_is_slower_fails_the_gate(tmp_path):
    assert compare(tmp_path, {}, {"draws": 72}, 1, b_ms=20)["same_work"] is False


@pytest.mark.parametrize("change, said", [({"draws": 23}, "other draws in 1 frame."), ({"submissions": 2}, "draws"),
                                          ({"shaders": (7, 8, 9, 9)}, "other shaders in 1 frame.")])
def test_one_frame_counts_only_in_a_replay(tmp_path_factory, change, said):
    def work(number):
        return change if number == 20 else {}

    assert said in compare(tmp_path_factory.mktemp("replay"), {}, work, 3, replay=True)["work"]["text"]
    assert compare(tmp_path_factory.mktemp("live"), {}, work)["same_work"] is True


@pytest.mark.parametrize("runs", [1, 3])
def test_a_game_that_varies_raises_no_alarm(tmp_path, runs):
    random = Random(runs)

    def game():
        levels = {}

        def work(number):
            if number == 1:
                levels["draws"] = random.gauss(2000, 60)
            return {"draws": round(levels.get("draws", 2000) * random.uniform(0.7, 1.3)),
                    "copies": random.choice([0] * 9 + [40]), "sizes": [(random.randrange(1500, 1920), 1080)],
                    "shaders": [key for key in range(1, 200) if key % 3 == 0 or random.random() < 0.6]}
        return work

    sides = [side(tmp_path / str(index), game(), runs) for index in range(6)]
    assert all(dxparity_json("diff", a, b)["same_work"] for a, b in itertools.combinations(sides, 2))


def test_a_slower_side_streams_more_in_a_frame(tmp_path):
    assert compare(tmp_path, {}, {"copies": 20}, 1, b_ms=20)["same_work"] is True


def test_runs_that_differ_as_much_among_themselves_show_no_difference(tmp_path):
    def runs_of(*draws):
        counts = iter(count for count in draws for _ in range(FRAMES + 1))
        return lambda _: {"draws": next(counts)}

    assert compare(tmp_path, runs_of(100, 200, 300), runs_of(150, 280, 400))["same_work"] is True


@pytest.mark.parametrize("change, missing", [({"old": True}, "copies"), ({"flags": 0, "shaders": ()}, "shaders")])
def test_what_one_side_does_not_show_is_named_and_not_compared(tmp_path, change, missing):
    result = compare(tmp_path, {}, change)
    assert result["same_work"] is True
    assert missing in result["work"]["not_compared"] and missing in result["work"]["coverage_text"]


@pytest.mark.parametrize("a, b", [({}, {"unknown": True}), ({}, {"flags": 1, "draws": 0}), ({"indirect": 1},) * 2,
                                  ({"old": True, "draws": 0, "dispatches": 0},) * 2])
def test_work_that_cannot_be_counted_gives_null(tmp_path, a, b):
    assert compare(tmp_path, a, b)["same_work"] is None


def test_a_log_or_lost_records_give_null(tmp_path):
    whole = record(tmp_path / "whole.dxp", lambda _: {})
    write_presentmon(tmp_path / "log.csv", [10] * 50)
    for other in tmp_path / "log.csv", record(tmp_path / "lossy.dxp", lambda _: {"draws": 1}, lost=5):
        assert dxparity_json("diff", whole, other)["same_work"] is None
