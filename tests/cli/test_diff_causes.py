"""What `diff` blames, on constructed recordings in which the truth is known."""

import pytest

from support.model_game import Game
from support.scenes import TICKS_PER_MS, Scene
from support.tool import dxparity, dxparity_json

GPU_BOUND, CPU_BOUND = Game(), Game(simulate=14)
NO_RUN_NOISE = ["--run-noise", 0]  # these runs differ by their frames alone
NESTED = Game().but({"Lighting": {"": 3, "Highlights": 2}})


@pytest.fixture
def diff(tmp_path):
    def compare(a, b, *options):
        result = dxparity_json("diff", a.save(tmp_path / "a.dxp", 1), b.save(tmp_path / "b.dxp", 2), *options,
                               *NO_RUN_NOISE)
        measured = result.get("busy_ms", result["frame_ms"])
        parts = [cause["delta_ms"] for cause in result["causes"]]
        assert sum(parts) + result["unexplained_ms"] == pytest.approx(measured["b"] - measured["a"], abs=1e-3)
        assert [abs(part) for part in parts] == sorted(map(abs, parts), reverse=True)
        return result
    return compare


def cause(result, name):
    return next(cause for cause in result["causes"] if cause["name"] == name)


def assert_first(result, name, where, ms):
    first, *others = result["causes"]
    assert (first["name"], first["where"]) == (name, where)
    assert first["delta_ms"] == pytest.approx(ms, rel=0.1)
    assert all(abs(other["delta_ms"]) < 0.1 * abs(ms) for other in others)
    assert abs(result["unexplained_ms"]) < 0.05 * abs(ms)
    assert result["verdict"] == ("slower" if ms > 0 else "faster")


@pytest.mark.parametrize("a, change, name, where, ms", [
    (GPU_BOUND, {"passes": {"Post": 3.5}}, "Post", "gpu", 2),
    (GPU_BOUND, {"passes": {"Lighting": 3}}, "Lighting", "gpu", -2),
    (GPU_BOUND, {"passes": {"Bloom": 2}}, "Bloom", "gpu", 2),
    (GPU_BOUND.but(blocks_in="present"), {"passes": {"Post": 3.5}}, "Post", "gpu", 2),
    (GPU_BOUND.but(in_flight=1), {"passes": {"Post": 3.5}}, "Post", "gpu", 2),
    (GPU_BOUND.but(in_flight=1, blocks_in="present", present=3), {"passes": {"Post": 3.5}}, "Post", "gpu", 2),
    (GPU_BOUND.but(in_flight=1, blocks_in="present"), {"present": 2.05}, "Present", "wait", 2),
    (GPU_BOUND.but(in_flight=1), {"wake": 2.03}, "Wait for fence", "wait", 2),
    (GPU_BOUND.but(in_flight=1), {"draws": 2.5}, "draws", "cpu", 2),
    (GPU_BOUND.but(compute=11), {"compute": 13}, "Shadows", "gpu", 2),
    (CPU_BOUND, {"simulate": 16}, "Simulate", "cpu", 2),
    (CPU_BOUND.but(markers=False), {"simulate": 16}, "The game's own code", "cpu", 2),
    (CPU_BOUND, {"draws": 2.5}, "draws", "cpu", 2),
    (CPU_BOUND, {"submit": 1.1}, "ExecuteCommandLists", "cpu", 2),
    (CPU_BOUND, {"present": 2.05}, "Present", "wait", 2),
    (CPU_BOUND.but(simulate=8, present=4), {"present": 6}, "Present", "wait", 2),
    (CPU_BOUND, {"sleep": 2}, "Sleep", "wait", 2),
    (Game(worker=15), {"worker": 17}, "Wait for Stream", "wait", 2),
    (Game(worker=15, markers=False), {"worker": 17}, "Wait for other threads", "wait", 2),
    (NESTED, {"passes": {"Lighting": {"": 3, "Highlights": 4}}}, "Highlights", "gpu", 2),
    (NESTED, {"passes": {"Lighting": {"": 4.5, "Highlights": 3}}}, "Lighting", "gpu", 2.5),
])
def test_one_slowdown_is_named_first_and_sized(diff, a, change, name, where, ms):
    assert_first(diff(a, a.but(**change)), name, where, ms)


@pytest.mark.parametrize("a, change, name", [
    (GPU_BOUND.but(compute=2), {"compute": 6}, "Shadows"),
    (CPU_BOUND, {"passes": {"Lighting": 8}}, "Lighting"),
    (GPU_BOUND, {"simulate": 6}, "Simulate"),
    (GPU_BOUND.but(blocks_in="present"), {"draws": 4}, "draws"),
])
def test_a_slowdown_off_the_critical_path_is_listed_but_not_blamed(diff, a, change, name):
    result = diff(a, a.but(**change))
    assert result["verdict"] == "same"
    assert cause(result, name)["hidden"] and cause(result, name)["own_ms"]["delta"] > 2.5
    assert abs(cause(result, name)["delta_ms"]) < 0.05


def test_a_large_hidden_slowdown_does_not_outrank_a_small_real_one(diff):
    a = GPU_BOUND.but(compute=2)
    assert_first(diff(a, a.but({"Post": 2.5}, compute=7)), "Post", "gpu", 1)


@pytest.mark.parametrize("a, change, name, where, ms", [
    (CPU_BOUND, {"passes": {"Lighting": 13}}, "Lighting", "gpu", 18.04 - 14.76),
    (GPU_BOUND, {"simulate": 14}, "Simulate", "cpu", 14.76 - 10.04),
    (GPU_BOUND.but(compute=5, in_flight=1), {"compute": 13}, "Shadows", "gpu", 13 - 9.6),
])
def test_when_the_bottleneck_moves_only_what_changed_is_blamed(diff, a, change, name, where, ms):
    assert_first(diff(a, a.but(**change)), name, where, ms)
    assert_first(diff(a.but(**change), a), name, where, -ms)


def test_a_pass_around_the_whole_frame_hides_nothing(diff):
    a = Game(passes={"Frame": {"GBuffer": 4, "Lighting": 4, "Post": 2}, "UI": 0.1})
    result = diff(a, a.but({"Frame": {"GBuffer": 6, "Lighting": 5, "Post": 2}}))
    assert [(cause["name"], cause["within"]) for cause in result["causes"][:2]] == [
        ("GBuffer", "Frame"), ("Lighting", "Frame")]


def test_a_pass_of_many_small_children_is_one_finding(diff):
    a, b = (Game().but({"GBuffer": {f"Mesh {chr(65 + i)}": ms for i in range(20)}}) for ms in (0.15, 0.25))
    assert_first(diff(a, b), "GBuffer", "gpu", 2)


def test_a_common_slowdown_is_told_from_the_pass_that_stands_out(diff):
    result = diff(GPU_BOUND, GPU_BOUND.but({"Post": 3}, scale=lambda _: 1.3))
    assert result["common_factor"] == pytest.approx(1.3, rel=0.02)
    assert [cause["name"] for cause in result["causes"] if cause.get("stands_out")] == ["Post"]
    assert cause(result, "Post")["beyond_common_ms"] == pytest.approx(1.95, rel=0.05)
    assert diff(GPU_BOUND, GPU_BOUND.but({"Post": 3}))["common_factor"] is None


def test_markers_on_one_side_only_are_compared_as_a_whole(diff):
    result = diff(GPU_BOUND, GPU_BOUND.but({"Post": 3.5}, markers=False))
    assert_first(result, "GPU work", "gpu", 2)
    assert any("do not name their GPU work alike" in note for note in result["notes"])


def test_under_a_cap_busy_time_is_compared_ranked_and_gated(diff, tmp_path):
    a = Game(vsync=60)
    result = diff(a, a.but({"Post": 3.5}))
    assert result["measure"] == "busy" and result["frame_ms"]["verdict"] == "same"
    assert (result["busy_ms"]["a"], result["busy_ms"]["b"]) == pytest.approx((10, 12), rel=0.01)
    assert_first(result, "Post", "gpu", 2)
    dxparity("diff", tmp_path / "a.dxp", tmp_path / "b.dxp", "--fail-above", 15, *NO_RUN_NOISE, status=1)
    dxparity("diff", tmp_path / "a.dxp", tmp_path / "b.dxp", "--fail-above", 15, "--measure", "frame", *NO_RUN_NOISE)

    assert_first(diff(a.but(simulate=11), a.but(simulate=13)), "Simulate", "cpu", 2)
    assert diff(a.but(compute=2), a.but(compute=6))["verdict"] == "same"


def test_a_cap_on_one_side_is_a_difference_in_the_set_up_and_not_in_speed(diff):
    result = diff(Game(), Game(vsync=60))
    assert result["verdict"] == "same" and result["frame_ms"]["verdict"] == "slower"
    assert {"key": "frame_cap", "a": "none", "b": "vsync, 60 fps", "minor": False} in result["setup"]


REPLAY = Game(in_flight=1, scale=lambda frame: 1 + frame % 40 / 10, settings={"replay": "one"})


def test_replays_are_paired_so_that_their_content_is_no_noise(diff):
    slower = REPLAY.but({"Post": 1.9})
    result = diff(REPLAY, slower)
    assert (result["method"], result["verdict"]) == ("paired", "slower")
    assert result["paired_submissions"] == 2 * result["a"]["runs"][0]["frames"]
    assert result["causes"][0]["name"] == "Post"
    assert result["submissions"][0]["name"].startswith("Submission 1 ")
    assert result["frames"][0]["submission"].startswith("Submission 1 ")

    unpaired = diff(REPLAY, slower, "--method", "distribution")
    assert (unpaired["verdict"], unpaired["conclusive"]) == ("unclear", False)
    assert unpaired["busy_ms"]["noise"] > 10 * result["busy_ms"]["noise"]


def test_the_replayers_own_time_stays_out_of_the_verdict_and_latency_does_not(diff):
    result = diff(REPLAY, REPLAY.but(simulate=50))
    assert result["verdict"] == "same" and result["frame_ms"]["verdict"] == "slower"
    assert_first(diff(REPLAY, REPLAY.but(wake=5.03)), "Wait for fence", "wait", 5)
    light = REPLAY.but(draws=12, scale=None)
    assert_first(diff(light, light.but(draws=14, simulate=9)), "draws", "cpu", 2)


@pytest.mark.parametrize("change, note", [
    ({"settings": {"replay": "two"}}, "not all replays of one capture"),
    ({"settings": {}}, "not all replays of one capture"),
    ({"compute": 1}, "could not be paired"),
])
def test_other_frames_are_not_paired(diff, change, note):
    result = diff(REPLAY, REPLAY.but(**change))
    assert result["method"] == "distribution" and any(note in text for text in result["notes"])


def test_a_replay_that_ended_early_is_paired_as_far_as_it_goes(diff):
    result = diff(REPLAY, REPLAY.but(frames=70))
    assert (result["method"], result["verdict"]) == ("paired", "same")
    assert result["a"]["runs"][0]["frames"] == result["b"]["runs"][0]["frames"] < 70
    assert any("ends at frame 70" in note for note in result["notes"])


def test_warm_up_is_left_out_unless_a_range_is_given(diff):
    cold = Game(frames=300, scale=lambda frame: 3 if frame < 50 else 1)
    result = diff(Game(frames=300), cold)
    assert abs(result["percent"]) < 1 and 49 <= result["b"]["runs"][0]["warm_up_frames"] <= 55
    assert result["verdict"] == "unclear" and "Only B has 1.5 s" in result["summary"]
    assert diff(Game(frames=300), cold, "--phases", "all")["frame_ms"]["b"] > 13
    assert diff(Game(frames=300), cold, "--warm-up", 0)["frame_ms"]["b"] > 13
    assert diff(Game(frames=300), cold, "--from-b", 0, "--to-b", "1s")["frame_ms"]["b"] > 28


def test_hitches_and_the_tail_are_compared_where_the_mean_is_the_same(diff):
    steady = Game(frames=1500, in_flight=1)
    result = diff(steady, steady.but(scale=lambda frame: 4 if frame % 50 == 25 else 0.94))
    assert result["verdict"] == "unclear" and abs(result["percent"]) < 1
    assert result["hitches_per_1000"]["verdict"] == result["p99_ms"]["verdict"] == "slower"
    assert (result["hitches_per_1000"]["a"], result["hitches_per_1000"]["b"]) == pytest.approx((0, 20), abs=1)
    assert "more hitches" in result["summary"]


def test_a_side_that_misses_the_others_cap_by_waiting_is_slower(diff):
    result = diff(Game(vsync=60), Game(sleep=20))
    assert (result["measure"], result["verdict"], result["causes"][0]["name"]) == ("frame", "slower", "Sleep")


def record_on_workers(path, draws, sampled=None):
    """The thread that presents waits on an event of its own until two workers have recorded their lists."""
    scene, at = Scene(length=2000), 1
    queue = scene.queue()
    for _ in range(100):
        scene.span("Simulate", at, at + 4)
        for worker, length in ((2, draws + 1), (3, draws / 2 + 1)):
            scene.add("list", at + 4, tid=worker, end=scene.ticks(at + 4 + length), recording=next(scene.numbers))
            scene.add("tally", at + 4 + length, tid=worker, calls=610, sampled=10,
                      sampled_ticks=round((sampled or length - 1) * TICKS_PER_MS / 61))
        scene.call("other_wait", at + 4, at + 5.1 + draws)
        at += 6 + draws
        scene.run_pass(queue, at - 0.5, "All", at - 0.4, at + 1)
        scene.present(queue, at - 0.05, at)
    return scene.save(path)


def test_draws_on_the_workers_that_a_frame_waits_for_are_found(tmp_path):
    a = record_on_workers(tmp_path / "a.dxp", 2)
    assert_first(dxparity_json("diff", a, record_on_workers(tmp_path / "b.dxp", 5), *NO_RUN_NOISE), "draws", "cpu", 3)

    overestimated = dxparity_json("diff", a, record_on_workers(tmp_path / "b.dxp", 2, sampled=50))
    assert cause(overestimated, "draws")["own_ms"]["b"] == pytest.approx(3 + 2)


def test_names_that_count_frames_are_one_name(tmp_path):
    def record(path, lighting):
        scene = Scene()
        queue = scene.queue()
        for frame in range(60):
            at = 1 + frame * (lighting + 1)
            recording = scene.record_list(at, [f"Frame {frame + 100 * lighting}", "Lighting", None, None])
            scene.submit(queue, at, recording, [at + time for time in (0.1, lighting, 0.1, 0.2, lighting, lighting)])
            scene.present(queue, at + 0.05, at + lighting + 0.1)
        return scene.save(path)

    result = dxparity_json("diff", record(tmp_path / "a.dxp", 8), record(tmp_path / "b.dxp", 10), *NO_RUN_NOISE)
    assert_first(result, "Lighting", "gpu", 2)
    assert result["causes"][0]["within"] == "Frame #"
