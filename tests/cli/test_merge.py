"""Several traces of one run on one timeline."""

import itertools
import random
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
