"""Several traces of one run on one timeline."""

import itertools
import random
import re
import shutil

import pytest

from support import dxp
from support.scenes import Scene
from support.tool import dxparity_json, refusal

DAY_NS = 1_700_000_000 * 10**9
FRAMES = 100


def present_times(seed=1, count=FRAMES):
    chance = random.Random(seed)
    return list(itertools.accumulate(chance.uniform(10, 18) for _ in range(count)))


def game(path, times=present_times(), pid=42, boot_ms=5000, day_ms=0, linux=None):
    """A recording of 2 s that begins at `boot_ms` of its counter, and at `day_ms` of the day."""
    scene = Scene()
    for clock, ms in zip(scene.records, (0, scene.length)):
        clock.counter = (boot_ms + ms) * 10_000
        clock.unix_ns = 0 if day_ms is None else DAY_NS + (day_ms + ms) * 10**6
    if linux:
        scene.add("linux_thread", 0, arg=1, linux_pid=linux[0], linux_tid=linux[1])
    queue = scene.queue()
    for ms in times:
        scene.span("Update", ms - 6, ms - 4)
        scene.run_pass(queue, ms - 3, "Draw", ms - 2, ms - 1)
        scene.present(queue, ms, ms + 0.05)
    scene.add("finish", scene.length)
    return dxp.write(path, scene.records, pid=pid)


def merged(*arguments):
    report = dxparity_json("report", *arguments)
    return report, " ".join(note for note in report["notes"] if "is aligned" in note)


def test_two_processes_share_a_clock(tmp_path):
    first, second = game(tmp_path / "a.dxp"), game(tmp_path / "b.dxp", pid=43, boot_ms=5500, day_ms=500)
    report, how = merged(first, second)
    assert "shared clock" in how
    assert report["counts"]["presents"] == report["counts"]["gpu_work"] == 2 * FRAMES
    assert sorted(process["pid"] for process in report["processes"]) == [42, 43]
    assert report["events"] == sum(dxparity_json("report", path)["events"] for path in (first, second))


def test_one_process_is_counted_once(tmp_path):
    first = game(tmp_path / "a.dxp")
    report, _ = merged(first, game(tmp_path / "b.dxp", present_times()[:50]))
    alone = dxparity_json("report", first)
    assert (report["counts"], report["processes"]) == (alone["counts"], alone["processes"])


@pytest.mark.parametrize("boot_ms, day_ms, reason", [(60_000, 55_000, "begins 53.000 s after"),
                                                     (1000, -4000, "ends 2.000 s before"),
                                                     (5000, 3_600_000, "different boots")])
def test_other_runs_are_refused(tmp_path, boot_ms, day_ms, reason):
    message = refusal("report", game(tmp_path / "a.dxp"), game(tmp_path / "b.dxp", boot_ms=boot_ms, day_ms=day_ms))
    assert reason in message and "--offset" in message


def test_a_later_trace_bridges_a_gap(tmp_path):
    paths = [game(tmp_path / f"{pid}.dxp", pid=pid, boot_ms=5000 + ms, day_ms=ms)
             for pid, ms in ((1, 0), (2, 3000), (3, 1500))]
    assert merged(*paths)[0]["counts"]["presents"] == 3 * FRAMES


def test_the_same_trace_twice(tmp_path):
    first = game(tmp_path / "a.dxp")
    assert "same trace" in refusal("report", first, first)
    assert "same trace" in refusal("report", first, shutil.copy(first, tmp_path / "copy.dxp"), "--offset", "1")


def test_offset(tmp_path):
    scene = Scene()
    scene.present(scene.queue(), 100, 130)
    first, second = game(tmp_path / "a.dxp", pid=7, boot_ms=10**7), scene.save(tmp_path / "b.dxp")
    for offset, start in (("250", 350), ("-0.05s", 100), ("+1500us", 101.5)):
        report, how = merged(first, second, "--offset", offset)
        assert [stall["start_ms"] for stall in report["stalls"]] == [pytest.approx(start)]
        assert "error is not known" in how
    assert "cannot align" in refusal("report", first, second, "--offset", "auto")
    assert "once for each" in refusal("report", first, "--offset", "1")
    assert "once for each" in refusal("report", first, second, "--offset", "1", "--offset", "2")
    for text in ("soon", "nan", "inf"):
        assert "takes a time" in refusal("report", first, second, "--offset", text)


def presentmon(path, times, shift=0.0, noise=0.0, rate=1.0):
    """The game's presents, and those of another process."""
    chance = random.Random(5)
    rows = ["Application,ProcessID,SwapChainAddress,Runtime,SyncInterval,PresentFlags,Dropped,TimeInSeconds,"
            "msInPresentAPI,msBetweenPresents"]
    for name, pid, own in (("game.exe", 42, times), ("dwm.exe", 9, times[:3])):
        seen = [ms * rate + shift + chance.uniform(-noise, noise) for ms in own]
        rows += [f"{name},{pid},0x1,DXGI,0,0,0,{ms / 1000:.7f},0.05,{ms - before:.4f}"
                 for before, ms in zip(seen, seen[1:])]
    path.write_text("\n".join(rows) + "\n")
    return path


def error_of(how):
    return float(re.search(r"error of (?:at most )?([\d.]+) ms", how)[1])


@pytest.mark.parametrize("order", [1, -1])
def test_presents_align_a_log(tmp_path, order):
    first = game(tmp_path / "a.dxp")
    log = presentmon(tmp_path / "b.csv", present_times()[20:90], shift=77_000, noise=0.05)
    report, how = merged(*[first, log][::order])
    assert "shared events (" in how and 0.02 < error_of(how) < 0.07
    by_name = {process["name"]: process for process in report["processes"]}
    assert len(report["processes"]) == 2 and "dwm.exe" in by_name
    assert by_name["game.exe"] == dxparity_json("report", first)["processes"][0] | {
        "machine": by_name["game.exe"]["machine"],
        "setup": {"runtime": "DXGI", "sync_interval": "0"}}


def test_drift_is_followed(tmp_path):
    times = present_times(count=20_000)
    _, how = merged(presentmon(tmp_path / "a.csv", times), presentmon(tmp_path / "b.csv", times[500:], 9, rate=1.0001))
    assert "(19499 presents)" in how and error_of(how) < 0.02  # the two end 28 ms apart


@pytest.mark.parametrize("ours, theirs, reason", [
    (present_times(), present_times(seed=2), "different patterns"),
    (present_times(), present_times()[:4], "too few"),
    ([16.0 * n for n in range(1, 100)], [16.0 * n for n in range(1, 100)], "no one place")])
def test_events_that_prove_nothing(tmp_path, ours, theirs, reason):
    paths = game(tmp_path / "a.dxp", ours), presentmon(tmp_path / "b.csv", theirs)
    assert reason in refusal("report", *paths)
    assert "--offset" in merged(*paths, "--offset", "0")[1]


def kernel_text(path, events):
    """An event is milliseconds of the recording, a thread's name, tid and tgid, and its text."""
    path.write_text("# tracer: nop\n" + "".join(
        f"{name:>16}-{tid:<7} ({tgid:7}) [000] d..2. {900 + ms * 1.0002 / 1000:.6f}: {text}\n"
        for ms, (name, tid, tgid), text in sorted(events)))
    return path


def switch(ms, old, new):
    return ms, old, (f"sched_switch: prev_comm={old[0]} prev_pid={old[1]} prev_prio=120 prev_state=S ==> "
                     f"next_comm={new[0]} next_pid={new[1]} next_prio=120")


MAIN, WORKER, TRACER = ("wine64", 7001, 7000), ("vkd3d_queue", 7005, 7000), ("dxparity", 50, 50)
KERNEL_THREAD = ("kworker/0:1", 42, 42)  # with the game's Windows pid


def sync_markers(day_ms=0):
    return [(ms + step / 250, TRACER,
             f"tracing_mark_write: dxparity sync {DAY_NS + (day_ms + ms) * 10**6 + step * 4000 - 2000}")
            for ms in (-100, 900, 2100) for step in range(3)]


@pytest.mark.parametrize("order", [1, -1])
def test_the_kernel_explains_a_wine_thread(tmp_path, order):
    events = sync_markers() + [
        switch(1, WORKER, KERNEL_THREAD), switch(2, KERNEL_THREAD, MAIN), switch(1800, MAIN, WORKER),
        (1829, WORKER, "sched_waking: comm=wine64 pid=7001 prio=120 target_cpu=000"), switch(1830, WORKER, MAIN)]
    paths = [game(tmp_path / "a.dxp", linux=(7000, 7001)), kernel_text(tmp_path / "b.ftrace", events)]
    report, how = merged(*paths[::order])
    assert "sync points" in how and error_of(how) <= 0.005
    assert [(process["pid"], process["name"]) for process in report["processes"]] == [(42, "game.exe")]
    assert report["counts"] == dxparity_json("report", paths[0])["counts"]
    stall = report["stalls"][0]
    assert (stall["pid"], stall["kind"], stall["blocked_by"]["pid"]) == (42, "cpu-cpu", 42)
    assert "vkd3d_queue" in stall["cause"]
    assert stall["start_ms"] == pytest.approx(1900, abs=0.03 if order == 1 else 0.4)  # the kernel's clock is fast


def test_sync_points_survive_a_filter(tmp_path):
    later = kernel_text(tmp_path / "b.ftrace", sync_markers())
    assert "sync points" in merged(game(tmp_path / "a.dxp"), later, "--provider", "dxparity")[1]


def test_sync_points_of_another_hour(tmp_path):
    later = kernel_text(tmp_path / "b.ftrace", sync_markers(day_ms=3_600_000))
    assert "not of one run" in refusal("report", game(tmp_path / "a.dxp"), later)


def test_markers_align_and_count_once(tmp_path):
    events = [(ms - 6, MAIN, "tracing_mark_write: Update") for ms in present_times()]
    first = game(tmp_path / "a.dxp")
    report, how = merged(first, kernel_text(tmp_path / "b.ftrace", [*events, (500, WORKER, "tracing_mark_write: Own")]))
    assert "markers named Update" in how
    assert report["counts"]["markers"] == dxparity_json("report", first)["counts"]["markers"] + 1
