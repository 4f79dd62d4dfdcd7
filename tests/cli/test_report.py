"""`report` on constructed recordings, which can hold what lavapipe and Xvfb lack: overlapping queues, and vsync."""

import pytest
from pytest import approx

from support import dxp
from support.scenes import Scene
from support.paths import DATA
from support.spans import spans_of
from support.tool import dxparity, dxparity_json, refusal

FRAMES = 20


@pytest.fixture
def report(tmp_path):
    def run(scene, *options):
        result = dxparity_json("report", scene.save(tmp_path / "run.dxp"), *options)
        return {**result, **result["processes"][0]}
    return run


def frames(period):
    return [(number + 1, 10 + number * period) for number in range(FRAMES)]


def causes(result):
    return {(stall["kind"], stall["reason"], stall["blocked_by"]["name"]) for stall in result["stalls"]}


def cpu_bound(**settings):
    scene = Scene(**settings)
    direct = scene.queue()
    for _, at in frames(20):
        scene.span("Simulate", at, at + 18)
        scene.run_pass(direct, at + 18, "Lighting", at + 18.5, at + 22.5)
        scene.present(direct, at + 19, at + 19.2)
    return scene


def behind_shadows():
    """The compute queue runs Shadows while the direct queue runs GBuffer, and then waits for it."""
    scene = Scene()
    direct, compute, fence = scene.queue(), scene.queue("compute"), scene.named(None)
    for number, at in frames(16):
        scene.run_pass(direct, at, "GBuffer", at + 0.2, at + 3)
        scene.call("queue_wait", at + 0.1, object=direct, fence=fence, value=40 + number)
        scene.run_pass(direct, at + 0.2, "Lighting", at + 13, at + 15)
        scene.run_pass(compute, at + 0.3, "Shadows", at + 0.5, at + 13)
        scene.call("queue_signal", at + 0.4, object=compute, fence=fence, value=40 + number)
        scene.present(direct, at + 3.8, at + 15)
    return scene


def test_frames_passes_and_counts(report):
    result = report(cpu_bound())
    assert (result["pid"], result["name"], result["frames"], result["bottleneck"]) == (42, "game.exe", FRAMES, "cpu")
    assert result["frame_ms"] == approx({"mean": 20, "median": 20, "p99": 20, "worst": 20})
    assert result["counts"] == {"presents": FRAMES, "gpu_work": FRAMES, "vsyncs": 0, "markers": FRAMES}
    assert [(item["name"], item["count"], item["gpu_ms"]) for item in result["passes"]] == [("Lighting", 20, approx(4))]
    assert 'mostly in marker "Simulate"' in result["verdict"] and result["stalls"] == [] and result["notes"] == []


def test_present_behind_another_queue(report):
    result = report(behind_shadows())
    assert result["bottleneck"] == "sync"
    assert causes(result) == {("present", "queue", "Shadows"), ("gpu-gpu", "fence", "Shadows")}
    waited, blocked = result["stalls"][:2]
    assert blocked["cause"] == ("Present blocked 11.2 ms: the direct queue waited for fence 41, behind pass Shadows on "
                                "the compute queue.")
    assert (waited["start_ms"], waited["ms"], waited["blocked_by"]["pid"]) == (approx(13), approx(10), 42)


def test_text_groups_stalls_that_repeat(tmp_path):
    text = dxparity("report", behind_shadows().save(tmp_path / "run.dxp")).stdout
    assert text.count("Present blocked 11.2") == 1 and "20 x present, 224.0 ms in all" in text


@pytest.mark.parametrize("waiting", ["fence_wait", "fence_poll"])
@pytest.mark.parametrize("child_ms, name", [(12, "Sun"), (5, "Lighting")])
def test_a_thread_behind_the_gpu_names_the_pass_that_took_the_time(report, waiting, child_ms, name):
    scene = Scene()
    direct, fence = scene.queue(), scene.named("Frame")
    for number, at in frames(20):
        commands = scene.record_list(at, ["Frame", "Post", None, "Lighting", "Sun", None, None, None])
        times = (0, 19, 0, 0, 2, 2, 2, 2 + child_ms, 19, 19)
        scene.submit(direct, at, commands, [at + 0.5 + time for time in times])
        scene.call("queue_signal", at + 0.1, object=direct, fence=fence, value=2 * number)
        scene.present(direct, at + 0.2, at + 0.3)
        scene.call(waiting, at + 0.4, at + 19.6, fence=fence, value=2 * number - 1)
    result = report(scene)
    assert result["bottleneck"] == "gpu" and causes(result) == {("cpu-gpu", "fence", name)}
    assert {item["name"]: item["gpu_ms"] for item in result["passes"]} == approx(
        {"Frame": 19, "Lighting": 17, "Sun": child_ms, "Post": 2})


@pytest.mark.parametrize("waiter, kind", [("thread", "cpu-cpu"), ("queue", "cpu-gpu")])
def test_waiting_for_another_threads_signal(report, waiter, kind):
    scene = Scene()
    direct, fence = scene.queue(), scene.named("Streaming")
    scene.add("thread_name", 0, 2, text="Loader")
    for number, at in frames(20):
        scene.span("Decompress", at, at + 15, tid=2)
        scene.call("fence_signal", at + 15, tid=2, fence=fence, value=number)
        if waiter == "thread":
            scene.call("fence_wait", at + 1, at + 15.1, fence=fence, value=number)
        else:
            scene.call("queue_wait", at + 1, object=direct, fence=fence, value=number)
        scene.present(direct, at + 19, at + 19.1)
    result = report(scene)
    assert causes(result) == {(kind, "fence", "Decompress")}
    assert 'to be signalled by thread "Loader", which was in marker "Decompress"' in result["stalls"][0]["cause"]
    assert result["bottleneck"] == ("sync" if waiter == "thread" else "cpu")


def test_a_wait_for_several_fences_is_one_stall_behind_the_last(report):
    scene = Scene()
    fences = {name: scene.named(None) for name in ("Early", "Late", "Earlier")}
    for (name, fence), end in zip(fences.items(), (12, 19, 11)):
        queue = scene.queue()
        scene.run_pass(queue, 10, name, 10, end)
        scene.call("queue_signal", 10.1, object=queue, fence=fence, value=1)
    for fence in fences.values():
        scene.call("fence_wait", 10.2, 19.1, fence=fence, value=1)
    assert [stall["blocked_by"]["name"] for stall in report(scene)["stalls"]] == ["Late"]


@pytest.mark.parametrize("has_rival, name, words", [(True, "Rival", "waited to start"),
                                                    (False, "Own", "before its first timestamp")])
def test_work_that_starts_late(report, has_rival, name, words):
    scene = Scene()
    direct, fence = scene.queue(), scene.named(None)
    if has_rival:
        scene.run_pass(scene.queue("compute"), 9, "Rival", 9, 30)
    scene.run_pass(direct, 10, "Own", 30, 31)
    scene.call("queue_signal", 10.1, object=direct, fence=fence, value=1)
    scene.call("fence_wait", 10.2, 31.1, fence=fence, value=1)
    stall, = report(scene)["stalls"]
    assert stall["blocked_by"]["name"] == name and words in stall["cause"]


def test_recordings_of_version_1_open():
    marking = dxparity_json("report", DATA / "markers-1.dxp")
    assert (marking["events"], marking["counts"]["markers"]) == (49, 29)
    frames_exe, = dxparity_json("report", DATA / "queue-wait-1.dxp")["processes"]
    assert (frames_exe["frames"], frames_exe["bottleneck"], len(frames_exe["passes"])) == (20, "sync", 5)
    assert frames_exe["frame_ms"]["median"] == approx(34.43, abs=0.01)


def test_cpu_and_gpu_that_take_turns(report):
    scene = Scene()
    direct, fence = scene.queue(), scene.named(None)
    for number, at in frames(20):
        scene.run_pass(direct, at + 10, "Scene", at + 10, at + 19.9)
        scene.call("queue_signal", at + 10.1, object=direct, fence=fence, value=number)
        scene.present(direct, at + 10.1, at + 10.2)
        scene.call("fence_wait", at + 10.2, at + 20, fence=fence, value=number)
    assert report(scene)["bottleneck"] == "sync"


def held(period, sync_interval, **settings):
    scene = Scene(**settings)
    direct = scene.queue()
    for _, at in frames(period):
        scene.run_pass(direct, at + 4, "Scene", at + 4.1, at + 7.1)
        scene.present(direct, at + 5, at + period, sync_interval)
    return scene


@pytest.mark.parametrize("period, sync_interval, settings, reason", [
    (1000 / 60, 1, {"refresh_hz": 60}, "vsync"), (1000 / 59.94, 1, {"refresh_hz": 60}, "vsync"),
    (1000 / 30, 2, {"refresh_hz": 60}, "vsync"), (1000 / 60, 1, {}, "vsync"),
    (25, 0, {"limiter": "DXVK_FRAME_RATE", "limiter_fps": 40}, "limiter"), (25, 0, {"limiter": "gamescope"}, "limiter"),
    (25, 1, {"refresh_hz": 60}, "unknown"), (1000 / 60, 0, {"refresh_hz": 60}, "unknown"),
    (25, 0, {"limiter": "MangoHud", "limiter_fps": 144}, "unknown")])
def test_a_frame_cap_is_named_only_if_the_frames_fit_it(report, period, sync_interval, settings, reason):
    result = report(held(period, sync_interval, **settings))
    assert causes(result) == {("present", reason, "")}
    assert result["bottleneck"] == ("unknown" if reason == "unknown" else "display")
    assert (result["cpu_busy_ms"], result["gpu_busy_ms"]) == (approx(5, abs=0.01), approx(3, abs=0.01))
    assert ("unexplained" in result["stalls"][0]["cause"]) == (reason == "unknown")
    assert ("The CPU is busy for 5.0 ms" in result["verdict"]) == (reason != "unknown")


def test_a_game_that_never_waits_is_not_held_although_it_fits_the_cap(report):
    assert report(cpu_bound(limiter="MangoHud", limiter_fps=50))["bottleneck"] == "cpu"


def test_the_frame_latency_wait_is_a_stall_of_present(report):
    scene = Scene(refresh_hz=50)
    direct = scene.queue()
    for _, at in frames(20):
        scene.call("latency_wait", at, at + 14, object=1000)
        scene.run_pass(direct, at + 15, "Scene", at + 15, at + 18)
        scene.present(direct, at + 19, at + 19.1, 1)
    result = report(scene)
    assert result["bottleneck"] == "display" and causes(result) == {("present", "vsync", "")}


def test_a_slow_first_use_of_a_pipeline_is_a_probable_compile(report):
    scene = Scene()
    direct, fence = scene.queue(), scene.named(None)
    for number, at in frames(50):
        end = at + (40 if number in (7, 9) else 4)
        events = ["Water", ..., None] if number in (7, 8) else ["Water", None]
        scene.submit(direct, at, scene.record_list(at, events), [at, end, at, end])
        scene.call("queue_signal", at + 0.1, object=direct, fence=fence, value=number)
        scene.call("fence_wait", at + 0.2, end, fence=fence, value=number)
        scene.present(direct, at + 45, at + 45.1)
    scene.call("create_pipeline", 1500, 1530)
    scene.call("create_pipeline", 1500, 1530, tid=5)
    stalls = report(scene)["stalls"]
    assert [number for number, stall in enumerate(stalls, 1) if stall["reason"] == "compile"] == [7, FRAMES + 1]


def test_memory_over_budget_is_named(tmp_path):
    scene = cpu_bound()
    for ms, gib in ((0, 3), (100, 5), (600, 3)):
        scene.add("memory", ms, usage=gib << 30, budget=4 << 30)
    assert "over budget for 0.5 s, at worst 5 GiB of 4 GiB" in dxparity("report", scene.save(tmp_path / "a.dxp")).stdout
    scene.add("memory", 5000, arg=7, usage=1 << 30, budget=4 << 30)  # the adapter that turned out to present
    assert "over budget" not in dxparity("report", scene.save(tmp_path / "b.dxp")).stdout


def test_a_pass_may_span_lists_and_a_list_may_run_twice(report):
    scene = Scene()
    direct = scene.queue()
    opening, closing = scene.record_list(1, ["Long"]), scene.record_list(1, ["Inner", None, None])
    scene.add("queue_event", 1, dxp.EVENT["begin"], object=direct, metadata=1, data="Both")
    for at in (10, 30):
        scene.submit(direct, at, opening, [at, at + 2, at + 1])
        scene.submit(direct, at + 1, closing, [at + 5, at + 9, at + 5, at + 6, at + 8])
    scene.add("queue_event", 32, dxp.EVENT["end"], object=direct)
    assert [(item["name"], item["count"], item["gpu_ms"]) for item in report(scene)["passes"]] == [
        ("Both", 1, approx(12)), ("Long", 2, approx(4)), ("Inner", 2, approx(1))]


def test_without_gpu_times_the_gpu_is_not_blamed(report):
    scene = Scene()
    direct, fence = scene.queue(calibrated=False), scene.named(None)
    for number, at in frames(20):
        scene.submit(direct, at, 0, None)
        scene.call("queue_signal", at + 0.1, object=direct, fence=fence, value=number)
        scene.present(direct, at + 0.2, at + 0.3)
        scene.call("fence_wait", at + 1, at + 19, fence=fence, value=number)
    result = report(scene)
    assert result["bottleneck"] == "unknown" and "which was not timed" in result["stalls"][0]["cause"]


def test_drift_is_followed_and_poor_calibrations_are_dropped(report):
    scene = Scene(length=60_000, drift=40e-6)
    direct, copy = scene.queue(), scene.queue("copy", calibrated=False)
    scene.calibrate(direct, 59_260, error=5, off_by=4)
    for queue, at in ((direct, 100), (direct, 59_250), (copy, 59_300)):
        scene.run_pass(queue, at, "Scene", at + 1, at + 2)
        scene.present(direct, at + 3, at + 3.1)
    result = report(scene, "--markers")
    starts = [frame["events"][0]["gpu_start_ms"] for frame in result["marked_frames"]]
    assert starts == approx([101, 59_251, 59_301], abs=0.002) and result["clock_error_ms"] == approx(0.01, abs=1e-4)


@pytest.mark.parametrize("sampled_at, error", [([0], 0.95), ([18_000], 0.9), ([0, 18_000], 0.05), ([0, 10_000], 0.45)])
def test_the_clock_error_allows_for_drift_beyond_the_calibrations(report, sampled_at, error):
    scene = Scene(length=18_000)
    direct = scene.queue(calibrated=False)
    for at in sampled_at:
        scene.calibrate(direct, at, error=0.05)
    for at in (1000, 17_999):
        scene.run_pass(direct, at, "Scene", at, at + 1)
    assert report(scene)["clock_error_ms"] == approx(error, abs=1e-3)


def test_a_wait_that_its_own_thread_ends_later_is_told_once(report):
    scene = Scene()
    direct, fence = scene.queue(), scene.named(None)
    scene.call("fence_timeout", 10, 110, fence=fence, value=2)
    scene.call("queue_signal", 111, object=direct, fence=fence, value=2)
    stall, = report(scene)["stalls"]
    assert stall["cause"] == ("Thread 1 waited 100.0 ms for fence 2 and gave up, while the direct queue was idle until "
                              "it was given more by thread 1.")


def test_an_unknown_version_of_a_manifests_event_is_counted_and_not_decoded(report):
    scene = cpu_bound()
    for at, version in ((31, 0), (32, 1), (33, 1)):
        scene.add("etw", at, id=1, version=version, data=bytes(4))
    result = report(scene, "--markers", "--manifest", DATA.parents[1] / "examples/triangle9.man")
    names = [event["name"] for frame in result["marked_frames"] for event in frame["events"]]
    assert (names.count("Begin Scene"), names.count("event 1")) == (1, 2)
    assert result["notes"] == ["Triangle9's event 1 has the unknown version 1. Left undecoded: 2."]


def test_the_text_leaves_out_a_process_with_nothing_to_show(tmp_path):
    path = Scene(cpu="Zen").save(tmp_path / "run.dxp")
    assert "pid 42" not in dxparity("report", path).stdout
    assert all("pid 42" in dxparity("report", path, *options).stdout for options in (["--all"], ["--pid", 42]))


def test_gpu_times_that_contradict_the_cpu_are_reported(report):
    scene = Scene()
    scene.run_pass(scene.queue(), 10, "Early", 8, 9)
    result = report(scene)
    assert result["clock_conflict_ms"] == approx(2) and "contradict" in result["notes"][0]


def test_queues_that_wait_for_each_other_and_fences_that_nothing_signals(report):
    scene = Scene()
    queues, fences = [scene.queue(), scene.queue("compute")], [scene.named(None) for _ in range(3)]
    for index, queue in enumerate(queues):
        scene.call("queue_wait", 1, object=queue, fence=fences[index], value=1)
        scene.call("queue_signal", 2, object=queue, fence=fences[1 - index], value=1)
    scene.call("fence_timeout", 3, 1003, fence=fences[2], value=9)
    stall, = report(scene, "--min-stall", 5)["stalls"]
    assert "and gave up" in stall["cause"] and "unexplained" in stall["cause"] and stall["blocked_by"]["pid"] is None


MARKERS = ["Begin Scene", "Before Draw", "After Draw", "End Scene", "Before Present", "After Present"]


def marked(slow_after, skipped=0, hitch_at=None):
    scene = Scene()
    device, at = scene.queue("d3d9"), 0
    for index in range(skipped, 6 * FRAMES):
        at += 0.1
        scene.add("mark", at, text=MARKERS[index % 6])
        if index % 6 == 0:
            scene.submit(device, at + 0.01, 0, [at + 0.2, at + 0.5])
        if index % 6 == 4:
            scene.present(device, at + 0.01, at + 0.05)
        if index % 6 == slow_after:
            scene.call("sleep", at + 0.06, at + 15.06)
            at += 15
        if index == hitch_at:
            at += 1000
    return scene


@pytest.mark.parametrize("skipped", [0, 5])
@pytest.mark.parametrize("slow_after", range(6))
def test_a_sleep_is_blamed_between_its_markers(report, slow_after, skipped):
    result = report(marked(slow_after, skipped), "--markers")
    place = f'between markers "{MARKERS[slow_after]}" and "{MARKERS[(slow_after + 1) % 6]}"'
    assert result["bottleneck"] == "cpu" and place in result["verdict"] and place in result["stalls"][1]["cause"]
    assert {stall["kind"] for stall in result["stalls"]} == {"cpu-cpu"}
    for frame in result["marked_frames"][1:]:
        assert [event["name"] for event in frame["events"] if event["kind"] != "call"] == [
            MARKERS[0], "First command", *MARKERS[1:5], "Present", MARKERS[5]]


@pytest.mark.parametrize("hitch_at", [1, 7])
def test_one_hitch_does_not_decide_the_verdicts_gap(report, hitch_at):
    assert 'between markers "End Scene" and "Before Present"' in report(marked(3, hitch_at=hitch_at))["verdict"]


def test_one_hitch_does_not_decide_the_verdicts_marker(report):
    scene = cpu_bound()
    scene.span("Load", 500, 1900)
    scene.present(0, 1901, 1901.1)
    assert 'mostly in marker "Simulate"' in report(scene)["verdict"]


def test_a_d3d9_frames_span_is_not_all_work(report):
    scene = Scene()
    device = scene.queue("d3d9")
    for _, at in frames(7):
        scene.submit(device, at, 0, [at, at + 6.9])
        scene.call("sleep", at + 0.1, at + 5)
        scene.present(device, at + 5, at + 7)
    assert report(scene)["bottleneck"] == "cpu"


def test_the_list_of_a_frames_markers(tmp_path):
    lines = dxparity("report", marked(1).save(tmp_path / "run.dxp"), "--markers", "--frame", 3).stdout.splitlines()
    first = next(index for index, line in enumerate(lines) if "Frame 3 of 20" in line) + 1
    assert [" ".join(line.split()) for line in lines[first:first + 5]] == [
        "0.000 0.100 Begin Scene", "0.010 > First command, 0.010 ms; on the GPU from 0.200 for 0.300 ms",
        "0.100 0.100 Before Draw", "0.160 > Sleep, 15.000 ms", "15.200 15.100 After Draw"]


def test_frame_marks_stand_in_for_present(report):
    scene = Scene()
    for _, at in frames(8):
        scene.add("frame", at)
    result = report(scene)
    assert (result["frames"], result["frame_ms"]["median"], result["counts"]["presents"]) == (FRAMES, approx(8), 0)


def test_a_range_a_threshold_and_a_swap_chain(report):
    scene = behind_shadows()
    for ms in (50, 150, 250):
        scene.present(0, ms, ms + 0.1, swap_chain=2000)
    assert report(scene, "--from", 100, "--to", "0.2s")["frames"] == 6
    assert {stall["kind"] for stall in report(scene, "--min-stall", 10.5)["stalls"]} == {"present"}
    assert (report(scene)["frames"], report(scene, "--swap-chain", 2)["frame_ms"]["mean"]) == (FRAMES, approx(100))


@pytest.mark.parametrize("options, message", [
    (["--pid", "7"], "no process 7. These present: 42 game.exe"), (["--process", "x"], "no process x"),
    (["--from", "soon"], "takes a time"), (["--from", "9s"], "past the trace's end"),
    (["--from", "5", "--to", "5"], "later than"), (["--frame", "21"], "no frame 21"),
    (["--swap-chain", "2"], "no swap chain 2"), (["--manifest", "gone.man"], "gone.man")])
def test_bad_options(tmp_path, options, message):
    assert message in refusal("report", cpu_bound().save(tmp_path / "run.dxp"), *options)


def test_names_stay_text(tmp_path):
    scene = cpu_bound()
    scene.span(b"\x1b[31m\xff\nred", 500, 900)
    path = scene.save(tmp_path / "run.dxp")
    assert "\\x1b[31m\ufffd\\x0ared" in dxparity("report", path).stdout
    assert dxparity_json("report", path)["processes"][0]["marker_spans"][0]["name"] == "\x1b[31m\ufffd\nred"


def test_markers_that_begin_together_nest_by_their_length(tmp_path):
    """These are written as they end, so the innermost comes first."""
    (tmp_path / "trace").write_text("".join(f"game-1 [000] 1.00{ms}000: print: {name} (duration=-{ms})\n"
                                            for ms, name in enumerate(("Inner", "Middle", "Outer"), 1)))
    assert {span.name: span.lane for span in spans_of(tmp_path / "trace")} == {"Outer": 0, "Middle": 1, "Inner": 2}


@pytest.mark.parametrize("refreshes, is_paced", [(2, True), (7, False)])
def test_a_slow_present_that_happens_to_take_many_refreshes_is_not_vsync(tmp_path, refreshes, is_paced):
    scene, period = Scene(length=8000, refresh_hz=60), refreshes * 1000 / 60
    queue = scene.queue()
    for number in range(60):
        scene.present(queue, number * period, (number + 0.8) * period, sync_interval=1)
    [process] = dxparity_json("report", scene.save(tmp_path / "run.dxp"))["processes"]
    assert (process["bottleneck"] == "display") == is_paced
