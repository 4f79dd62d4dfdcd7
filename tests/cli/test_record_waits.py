"""Waits between threads, the waits that a freeze leaves open, and how a program ends."""

import subprocess
import time

import pytest

from support import dxp
from support.paths import STAGE
from support.proxy import PROGRAMS
from support.recorded import play, stage
from support.tool import dxparity, dxparity_json

JOBS, WAITS = STAGE / "lib/dxparity/examples/jobs.exe", PROGRAMS / "waits.exe"
FRAMES = 12


def threads_named(recording, name):
    return {item.arg for item in recording.of("thread_name", text=name)}


def longest(waits):
    return max(waits, key=lambda item: item.end - item.ticks)


@pytest.mark.parametrize("way, kind", [("event", "handle"), ("semaphore", "handle"), ("condition", "condition"),
                                       ("address", "address"), ("srw", "srw"), ("section", "section")])
def test_the_path_runs_through_the_workers_job(tmp_path, wine, way, kind):
    _, recording = play(tmp_path, wine, JOBS, "--headless", "--frames", str(FRAMES), "--wait", way,
                        "--simulate-ms", "1", "--physics-ms", "40", mock=True)
    (main,), (worker,) = threads_named(recording, "Main"), threads_named(recording, "Worker 0")
    woken = recording.of("thread_wait", tid=main, arg=dxp.WAIT[kind], waker=worker)
    assert len(woken) >= FRAMES - 2 and all(item.ticks <= item.woken_at <= item.end for item in woken)

    result = dxparity_json("report", tmp_path / "run.dxp")
    stalls = [stall for stall in result["stalls"] if stall["kind"] == "cpu-cpu" and stall["ms"] > 20]
    assert [stall["blocked_by"]["name"] for stall in stalls].count("Physics") >= FRAMES - 2
    layers = result["processes"][0]["layers_ms"]
    assert layers["game"] > 35 and layers.get("unknown", 0) < 0.1 * sum(layers.values())


@pytest.fixture(scope="module")
def others(tmp_path_factory, wine):
    """The recording, and the main thread's longest wait after each of its marks."""
    _, recording = play(tmp_path_factory.mktemp("others"), wine, WAITS, "others")
    (main,) = threads_named(recording, "Main")
    marks = recording.of("mark", tid=main)
    ends = [mark.ticks for mark in marks[1:]] + [2 ** 64]
    return recording, {mark.text: longest(item for item in recording.of("thread_wait", tid=main)
                                          if mark.ticks <= item.ticks < end) for mark, end in zip(marks, ends)}


@pytest.mark.parametrize("way, kind", [("early", "address"), ("late", "address"), ("cpp", "condition"),
                                       ("port", "port"), ("held", "condition"), ("join", "handle")])
def test_the_waker_is_seen(others, way, kind):
    recording, waits = others
    assert waits[way].arg == dxp.WAIT[kind] and waits[way].waker in threads_named(recording, "Waker")


def test_a_condition_variable_is_not_woken_until_its_lock_is_free(others):
    recording, waits = others
    assert waits["held"].woken_at > recording.of("mark", text="Releases")[0].ticks


def test_timeouts_yields_and_fibers_are_told(others):
    recording, waits = others
    assert (waits["timeout"].timed_out, waits["timeout"].waker) == (1, 0)
    assert (waits["yields"].arg, waits["yields"].waker) == (dxp.WAIT["yields"], 0)
    assert [note for note in recording.notes if "fibers" in note]


MAIN_WAITS = 'thread "Main" had waited'


@pytest.mark.parametrize("how, threads, expected", [
    ("event", 1, [(MAIN_WAITS, 'the fence "Upload" to reach 7.')]),
    ("call", 1, [(MAIN_WAITS, 'the fence "Upload" to reach 7.')]),
    ("poll", 1, [(MAIN_WAITS, 'the fence "Upload" to reach 7.')]),
    ("queue", 1, [(MAIN_WAITS, '"Frame" to reach 1.'), ('direct queue "Graphics" had waited', '"Upload" to reach 7.')]),
    ("deadlock", 2, [('thread "Main" had been', "SRW lock"), ('thread "Waker" had been', "SRW lock")])])
def test_a_frozen_program_that_is_killed_has_its_waits_named(tmp_path, wine, how, threads, expected):
    environment, path = stage(tmp_path, wine, WAITS), tmp_path / "run.dxp"
    deadline = time.monotonic() + 60
    with subprocess.Popen(["wine", tmp_path / "game.exe", how], env=environment) as process:
        try:
            while not path.exists() or len({item.waiter for item in dxp.read(path).of("open_wait")}) < threads:
                assert time.monotonic() < deadline
                time.sleep(0.1)
        finally:
            process.kill()
    said = [" ".join(part.split()) for part in dxparity("report", path).stdout.split("At the end,")[1:]]
    assert len(said) == len(expected)
    assert all(any(who in part and what in part for part in said) for who, what in expected), said


def test_a_wait_that_ended_is_not_open(tmp_path):
    second = 10 ** 9
    clocks = [dxp.record("clock", ticks=at * second, counter=at * second, frequency=second) for at in (1, 5)]
    waits = [dxp.record("open_wait", ticks=4 * second + step, arg=kind, start=2 * second, fence=1, value=7, waiter=2)
             for step, kind in enumerate([dxp.WAIT["fence"], 0])]
    assert "had waited 3.0 s" in dxparity("report", dxp.write(tmp_path / "open.dxp", clocks + waits[:1])).stdout
    assert "At the end" not in dxparity("report", dxp.write(tmp_path / "over.dxp", clocks + waits)).stdout


@pytest.mark.parametrize("how, ending", [("exit", "exit status 3"), ("terminate", "exit status 3"),
                                         ("crash", "exception 0xc0000005"), ("mend", None)])
def test_a_recording_keeps_how_the_program_ended(tmp_path, wine, how, ending):
    done = subprocess.run(["wine", tmp_path / "game.exe", how], env=stage(tmp_path, wine, WAITS), timeout=120)
    printed = dxparity("report", tmp_path / "run.dxp").stdout
    assert f"ended with {ending}" in printed if ending else "ended with" not in printed and done.returncode == 0


@pytest.mark.parametrize("wait, sentence, layer", [
    ({"waker": 2, "woken_at": 1}, "mostly after thread 2 had woken it", "system"),
    ({"waker": 2, "woken_at": 9}, 'until woken by thread 2, which was in marker "Physics"', "game"),
    ({"timed_out": 1}, "until the wait timed out", "game")])
def test_a_waits_time_goes_to_the_waker_only_until_its_signal(tmp_path, wait, sentence, layer):
    ms = 10 ** 6
    records = [dxp.record("clock", ticks=at * ms, counter=at * ms, frequency=1000 * ms) for at in (0, 200)]
    records.append(dxp.record("setting", text="waits\0all"))
    for start in range(0, 200 * ms, 10 * ms):
        woken_at = start + wait.get("woken_at", 0) * ms
        records += [dxp.record("frame", ticks=start),
                    dxp.record("thread_wait", start, dxp.WAIT["address"], end=start + 10 * ms - 1,
                               **{**wait, "woken_at": woken_at}),
                    dxp.record("begin", start, tid=2, text="Physics"), dxp.record("end", woken_at, tid=2)]
    path = dxp.write(tmp_path / "run.dxp", records)
    assert sentence in " ".join(dxparity("report", path).stdout.split())
    assert dxparity_json("report", path)["processes"][0]["layers_ms"][layer] == pytest.approx(9.5, abs=0.51)
