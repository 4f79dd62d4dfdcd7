"""Real recordings, and logs made after real ones, whose right answer is known."""

import json
import lzma
import shutil

import pytest
from pytest import approx

from support.tool import dxparity, dxparity_json


@pytest.fixture
def recordings(shared):
    return shared / "cases/recordings"


@pytest.fixture
def logs(shared):
    return shared / "cases/logs"


def process(path):
    return dxparity_json("report", path)["processes"][0]


def test_a_noisy_slowdown_is_unclear_and_names_the_pass(recordings):
    done = dxparity("diff", recordings / "noisy/a", recordings / "noisy/b", "--fail-above", 5, "--json", status=3)
    result = json.loads(done.stdout)
    assert (result["verdict"], result["conclusive"]) == ("unclear", False) and result["more_runs"] > 0
    assert "Post: " in result["summary"] and "12.0 ms slower" in result["summary"]


def test_a_longer_loading_screen_does_not_make_a_game_faster(recordings):
    result = dxparity_json("diff", recordings / "loading/a", recordings / "loading/b")
    assert result["verdict"] == "slower" and 20 < result["percent"] < 35
    assert "--phases all" in result["b"]["choice"]
    assert dxparity_json("diff", recordings / "loading/a", recordings / "loading/b", "--phases", "all")["percent"] < 0


def test_the_gpu_is_the_bottleneck_only_where_it_is_busy(recordings):
    idle = process(recordings / "nbody-slow-submit.dxp")
    assert idle["bottleneck"] != "gpu" and idle["layers_ms"]["gpu"] < 2.5
    assert process(recordings / "nbody-no-vsync.dxp")["bottleneck"] == "gpu"


def test_calls_that_are_not_timed_are_not_the_games(recordings):
    layers = dxparity_json("diff", recordings / "nbody-base.dxp", recordings / "nbody-slow-reset.dxp")["layers_ms"]
    assert layers["unknown"] > 9 and abs(layers["game"]) < 0.5
    assert process(recordings / "gears-recorders-own-reset.dxp")["layers_ms"]["game"] < 1


def test_time_in_a_call_is_the_runtimes(recordings):
    result = process(recordings / "multithreading-wine10.dxp")
    assert result["layers_ms"]["runtime"] == approx(11.5, abs=0.6) and result["layers_ms"]["game"] < 1
    assert "ExecuteCommandLists" in result["verdict"] and "13.4 ms" in result["verdict"]


def test_one_wait_for_two_handles_is_one_stall(recordings):
    stalls = dxparity_json("report", recordings / "imgui-two-handles.dxp")["stalls"]
    assert len([stall for stall in stalls if stall["start_ms"] == approx(86.282, abs=0.01)]) == 1


def test_the_parts_of_a_difference_between_runtimes_add_up(recordings):
    result = dxparity_json("diff", recordings / "imgui-runtimes/w8", recordings / "imgui-runtimes/p8")
    assert abs(result["unexplained_ms"]) < 0.05
    assert sum(result["layers_ms"].values()) == approx(result["frame_ms"]["delta"], abs=1e-3)


@pytest.mark.parametrize("case", ["profile-submit", "kernel-submit"])
def test_the_runtimes_thread_can_be_the_cause(recordings, tmp_path, case):
    shutil.copytree(recordings / case, tmp_path / case, copy_function=shutil.copyfile)
    for packed in (tmp_path / case).glob("*/*.xz"):
        packed.parent.chmod(0o755)
        packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))
        packed.unlink()
    result = dxparity_json("diff", tmp_path / case / "a", tmp_path / case / "b")
    assert result["causes"][0]["name"].startswith("vkd3d_queue") and result["causes"][0]["layer"] == "runtime"
    assert result["layers_ms"]["runtime"] == approx(8.5, abs=1)


def test_a_wait_for_workers_names_their_marker(recordings):
    first = dxparity_json("diff", recordings / "jobs-10.dxp", recordings / "jobs-30.dxp")["causes"][0]
    assert "Physics" in first["name"] and first["delta_ms"] == approx(20, abs=3)


def test_an_estimate_is_marked_and_not_above_its_whole(recordings):
    calls = {call["name"]: call for call in process(recordings / "multithreading-sampled-barriers.dxp")["calls"]}
    assert calls["barriers"]["estimated"] and calls["barriers"]["total_ms"] <= calls["Record command list"]["total_ms"]


def test_loading_is_ranked_apart(recordings):
    path = recordings / "nbody-create-pipeline.dxp"
    assert max(dxparity_json("report", path)["stalls"], key=lambda stall: stall["ms"])["loading"]
    groups = [line for line in dxparity("report", path, "--all").stdout.splitlines() if " in all; at " in line]
    assert "while loading" not in groups[0] and "while loading" in groups[-1]


def test_a_cap_is_seen_over_uneven_frames(recordings):
    a, b = recordings / "uneven-under-cap-a.dxp", recordings / "uneven-under-cap-b.dxp"
    result = dxparity_json("diff", a, b)
    assert (result["measure"], result["verdict"], process(b)["bottleneck"]) == ("busy", "slower", "display")


@pytest.mark.parametrize("ending, word", [("crashed", "crashed"), ("frozen", "froze")])
def test_a_side_that_ended_badly_never_passes(recordings, ending, word):
    done = dxparity("diff", recordings / "endings/whole.dxp", recordings / f"endings/{ending}.dxp", "--fail-above", 500,
                    "--json", status=3)
    result = json.loads(done.stdout)
    assert result["verdict"] == "unclear" and f"B probably {word}" in result["summary"]


@pytest.mark.parametrize("name, warning", [
    ("recordings/endings/frozen.dxp", "no frame in the last 5 s"),
    ("recordings/400-submits.dxp", "520 of 2,400 executions"),
    ("logs/no-gpu-events.txt", "no GPU or display events"),
    ("logs/sampled-uneven.csv", "do not give the frame rate")])
def test_what_weakens_a_bottleneck_stands_beside_it(shared, name, warning):
    assert warning in process(shared / "cases" / name)["verdict"]


def test_a_marker_that_never_ends_is_named_and_left_out(recordings):
    result = dxparity_json("report", recordings / "unended-marker.dxp")
    assert any("begun 300 times and never ended" in note for note in result["notes"])
    assert all(marker["cpu_ms"] < 8 for marker in result["processes"][0]["marker_spans"])


def test_a_log_without_gpu_time_does_not_blame_the_cpu(logs):
    result = dxparity_json("diff", logs / "gpu-blamed-on-cpu-low.csv", logs / "gpu-blamed-on-cpu-high.csv")
    assert result["layers_ms"]["gpu"] == approx(21, abs=0.5)
    assert all(abs(cause["delta_ms"]) < 0.5 for cause in result["causes"] if cause["where"] == "cpu")


def test_warm_up_hides_no_hitches(logs):
    result = dxparity_json("diff", logs / "early-hitches-clean.csv", logs / "early-hitches.csv", "--run-noise", 0)
    assert result["verdict"] != "same" and result["hitches_per_1000"]["verdict"] == "slower"


def test_a_change_in_mid_run_is_told_with_what_changed(logs):
    result = dxparity_json("diff", logs / "slows-later-steady.csv", logs / "slows-later.csv")
    assert result["verdict"] == "slower"
    assert "B goes from 8.0 to 25.9 ms a frame at 0.7 s" in result["summary"] and "video memory" in result["summary"]


def test_sensors_are_compared(logs):
    result = dxparity_json("diff", logs / "load-ignored-light.csv", logs / "load-ignored-heavy.csv")
    assert {sensor["name"]: (sensor["a"], sensor["b"]) for sensor in result["sensors"] if sensor["differs"]} == {
        "GPU load": (65, 97), "GPU power": (180, 300)}


def test_hitches_are_listed(logs):
    hitches = process(logs / "hitches-unlisted.csv")["hitches"]
    assert len(hitches) == 2 and {"start_ms": approx(1350.305), "ms": 60, "cause": None, "layer": "unknown"} in hitches


def test_a_steady_cap_is_one_finding(logs):
    result = dxparity_json("report", logs / "capped-in-present.csv")
    assert not result["stalls"] and "Probably a cap holds the steady rate at 60.0" in result["processes"][0]["verdict"]


def test_rounded_times_lose_no_present(logs):
    assert dxparity_json("report", logs / "four-digit-time.csv")["counts"]["presents"] == 90


def test_uneven_samples_give_no_rate(logs):
    assert process(logs / "sampled-uneven.csv")["frame_ms"] == dict.fromkeys(["mean", "median", "p99", "worst"])


def test_a_gap_in_a_ring_is_no_stall(logs):
    result = dxparity_json("report", logs / "late-ring.txt")
    assert not result["stalls"] and result["processes"][0]["frame_ms"]["worst"] == approx(10)


def test_without_gpu_events_the_cpu_is_not_blamed(logs):
    assert process(logs / "no-gpu-events.txt")["bottleneck"] == "unknown"


def test_lost_events_stand_beside_the_verdict(logs):
    result = dxparity_json("diff", logs / "lost-events-none.etl", logs / "lost-events.etl")
    assert "60 events were lost" in result["summary"]


def test_of_two_unnamed_processes_the_one_that_draws_is_compared(logs):
    result = dxparity_json("diff", logs / "unnamed-processes-a.csv", logs / "unnamed-processes-b.csv")
    assert result["percent"] == approx(20, abs=0.5)


def test_two_gpus_with_one_ring_name_are_timed_apart(logs):
    result = dxparity_json("report", logs / "two-gpus.txt")
    assert result["processes"][0]["gpu_busy_ms"] == approx(9.2) and "two GPUs" in str(result["notes"])


def test_capframex_and_afterburner_are_read(logs):
    assert process(logs / "capframex.json")["frames"] == 30
    assert process(logs / "afterburner.hml")["frame_ms"]["mean"] == approx(1000 / 60, abs=0.01)


def test_a_pause_is_not_compared(shared):
    logs = shared / "traces/frametime"
    result = dxparity_json("diff", logs / "presentmon-test_case_0.csv", logs / "presentmon-test_case_1.csv")
    assert result["percent"] == approx(-37, abs=2)
