"""VKD3D_QUEUE_PROFILE. data/logs/queue-wait.json is vkd3d-proton 3.0.1's, of 12 frames of the example on lavapipe."""

import json
import re

import pytest
from pytest import approx

from support.paths import DATA
from support.spans import spans_of
from support.tool import dxparity_json, refusal

REAL = (DATA / "logs/queue-wait.json").read_text()
DIRECT = dict(pid="0x0100", tid="family 0, DIRECT, tid 0x0104, prio 0, 00000000000000a0")
COMPUTE = dict(pid="0x0200", tid="family 1, COMPUTE, tid 0x0204, prio 0, 00000000000000b0")
GAME = "0x0024"


def event(name, start, end=None, *, pid, tid):
    """Times are milliseconds."""
    length = {} if end is None else {"dur": (end - start) * 1000.0}
    return json.dumps({"name": name, "ph": "X" if length else "i", "tid": tid, "pid": pid, "ts": start * 1000.0,
                       **length}) + ",\n"


def submit(number, queue, called, start, end):
    name = f"SUBMIT #{number} (1 lists)"
    return event(name, called, pid=queue["pid"], tid="cpu") + event(name, start, end, **queue)


def present(number, start, end, blit):
    return (event(f"PRESENT (id = {number})", start, end, pid="IDXGISwapChain::Present()", tid=GAME)
            + event(f"PRESENT (id = {number}) (blit)", blit, blit + 0.1, **DIRECT))


def fence_event(start, end):
    return event("event: 00b8, fence: 0f00, value 7", start, end, pid=DIRECT["pid"], tid="event")


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "profile").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "profile"
    return save


@pytest.fixture
def report(saved):
    return lambda content: dxparity_json("report", saved(content))


def stalls(result):
    return [(stall["kind"], stall["reason"], round(stall["ms"], 1), stall["cause"]) for stall in result["stalls"]]


def test_a_real_profile(report):
    result = report(REAL)
    starts = [float(ts) for ts in re.findall(r'::Present\(\)", "ts": ([\d.]+)', REAL)]
    assert (result["events"], result["lost"]) == (REAL.count("{"), 0)
    assert (result["counts"]["presents"], result["counts"]["gpu_work"]) == (12, 36)
    assert result["processes"][0]["frame_ms"]["mean"] == approx((max(starts) - min(starts)) / 11_000)
    assert result["processes"][0]["bottleneck"] == "sync"

    # Lavapipe has one VkQueue, so the profile holds no WAIT with a fence.
    waits = [stall["cause"] for stall in result["stalls"] if stall["kind"] == "gpu-gpu"]
    assert len(waits) == 8 and all("behind work on the compute queue" in cause for cause in waits[1:])
    assert 'thread "vkd3d_queue" was at work' in waits[0]
    assert "Thread 284 waited 434.0 ms for fence 2. Meanwhile the runtime" in str(stalls(result))


def test_a_present_behind_a_wait_for_another_queue(report):
    result = report("[\n" + submit(1, COMPUTE, 0, 0, 12) + event("SIGNAL 0f00 7", 12, 12.01, **COMPUTE)
                    + event("WAIT 0f00 7", 1, 12, **DIRECT) + submit(2, DIRECT, 0.5, 12, 13) + present(1, 2, 13, 13))
    assert stalls(result) == [
        ("gpu-gpu", "fence", 11, "The direct queue waited 11.0 ms for fence 7, behind work on the compute queue."),
        ("present", "queue", 11,
         "Present blocked 11.0 ms: the direct queue waited for fence 7, behind work on the compute queue.")]


def test_a_queue_waits_for_a_thread_that_compiles(report):
    result = report("[\n" + event("WAIT BEFORE SIGNAL", 1, 30.1, pid=DIRECT["pid"], tid="regions")
                    + event("0123456789abcdef GFX OK", 0, 29, pid="pso", tid="0x0030")
                    + event("SIGNAL 0f00 7", 30, pid="cpu signal", tid="0x0030") + submit(1, DIRECT, 1, 30.2, 31))
    assert stalls(result) == [("cpu-gpu", "compile", 29.1, "The direct queue waited 29.1 ms for fence 7, to be "
                               "signalled by thread 48, which spent time creating a pipeline.")]


def test_an_event_is_a_wait_unless_the_game_presents_meanwhile(report):
    work = "[\n" + submit(1, DIRECT, 0, 0, 10) + event("SIGNAL 0f00 7", 10, 10.01, **DIRECT) + fence_event(1, 10)
    assert stalls(report(work + present(1, 11, 11.1, 11.2))) == [
        ("cpu-gpu", "fence", 9, "Thread 36 waited 9.0 ms for fence 7, behind work on the direct queue.")]
    assert stalls(report(work + present(1, 5, 5.1, 10.1))) == []


def test_absolute_times_count_from_the_first_real_event(report):
    result = report("[\n" + event("dummy", 0, pid=0, tid=GAME) + submit(1, DIRECT, 9e6, 9e6, 9e6 + 5))
    assert (result["events"], result["duration_ms"]) == (3, approx(5))


def test_a_second_swap_chain_counts_its_presents_anew(saved):
    frames = (present(1, at, at + 1, at + 2) + event("WAIT (id = 1)", at + 2, at + 5, pid="present", tid="wait")
              for at in (0, 1000))
    flips = spans_of(saved("[\n" + "".join(frames))).of("flip")
    assert [flip.start - flip.origin.start for flip in flips] == [3_000_000] * 2


@pytest.mark.parametrize("name, handed", [("SUBMIT #1 (1 lists)", 5000 - 2**32 / 1e6), ("SPARSE #1 (1 tiles)", 700)])
def test_a_wrong_time_of_hand_over_reorders_no_work(saved, name, handed):
    """vkd3d-proton's wraps after 4.3 s, and is stale for a sparse binding."""
    shared = dict(pid="0x0200", tid=DIRECT["tid"].replace("DIRECT", "COMPUTE"))
    called = 0 if "SUBMIT" in name else 1000
    path = saved("[\n" + submit(2, shared, 0, 2000, 2010) + event(name, called, pid=DIRECT["pid"], tid="cpu")
                 + event(name, 5000, 5001, **DIRECT)
                 + event(name, called + handed, called + handed + 0.1, pid=DIRECT["pid"], tid="overhead"))
    assert [span.end - span.start for span in spans_of(path).of("work")] == [10_000_000, 1_000_000]


CLOSED = REAL.rstrip(",\n") + "]"
SAVED_AS = {
    "closed": CLOSED,
    "indented": json.dumps(json.loads(CLOSED), indent=2, sort_keys=True),
    "wrapped": json.dumps({"displayTimeUnit": "ms", "traceEvents": json.loads(CLOSED)}, separators=",:"),
    "decimal commas": re.sub(r"(\d)\.(\d)", r"\1,\2", REAL),
    "a BOM and CRLF": "\ufeff" + REAL.replace("\n", "\r\n"),
    "UTF-16": REAL.encode("utf-16"),
    "upper case": REAL.upper(),
    "a title and empty rows": "Run 3\n" + REAL.replace("\n", "\n\n"),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_profile_as_people_save_it(report, how):
    result, clean = report(SAVED_AS[how]), report(REAL)
    assert [result[key] for key in ("events", "lost", "stalls", "notes")] == \
        [clean[key] for key in ("events", "lost", "stalls", "notes")]


def test_the_last_line_may_be_cut_anywhere(report):
    last = REAL.rindex("{")
    for end in range(last + 1, REAL.rindex("}"), 5):
        result = report(REAL[:end])
        assert (result["events"], result["lost"]) == (REAL.count("{") - 1, 0) and "cut short" in str(result["notes"])


def test_damaged_and_unknown_events_are_counted(report):
    result = report('[\n{ "name": "SUB\n' + event("NEW", 1, 2, **DIRECT) + submit(1, DIRECT, 0, 0, 1e300))
    assert (result["events"], result["lost"]) == (3, 1) and "unknown kind: 1 event" in str(result["notes"])


@pytest.mark.parametrize("content, message", [
    ("[\n", "holds no whole event"),
    ("[" + event("Paint", 0, 1, pid=1, tid=2), "none of its events is vkd3d-proton's"),
    ("".join(event("EXECUTE", 0, 1, pid=hex(n), tid="regions") for n in range(5000)), "more than 4,096 queues"),
], ids=range(3))
def test_what_cannot_be_read_is_named(saved, content, message):
    assert message in refusal("report", saved(content))
