"""Kernel traces, recordings and queue profiles that are small and ask for much, or are huge."""

import os
import struct

import pytest

from support import dxp
from support.ftrace import PAGE, Trace, option
from support.scenes import Scene
from support.spans import spans_of
from support.tool import CAPPED, dxparity_json, refusal

LINE = b"game-%d [000] 1.%06d: %s\n"


@pytest.fixture
def saved(tmp_path):
    def save(data, size=None, name="trace"):
        (tmp_path / name).write_bytes(data)
        os.truncate(tmp_path / name, size or len(data))
        return tmp_path / name
    return save


def one_marker(**options):
    trace = Trace({10: ("game", 10)})
    trace.mark(0, 10, "mark")
    return trace.dat(**options)


def with_threads(count):
    return one_marker(options=option(32, b"".join(b"%d 1\n" % tid for tid in range(count))))


def with_one_section_many_times():
    data = one_marker(version=7, options=option(21, b"POINTER!") * 200)
    section = struct.pack("<HHIQ", 21, 0, 0, 1 << 20) + bytes(1 << 20)
    return data.replace(b"POINTER!", struct.pack("<Q", len(data))) + section


@pytest.mark.parametrize("why, build", {
    "100 times its size": lambda: one_marker(version=7, packed="zlib", change=lambda rings: [rings[0] * 60_000]),
    "damaged table of CPUs": lambda: one_marker(change=lambda rings: rings + [b""] * 9000),
    "128 MiB of headers": with_one_section_many_times,
    "500,000 threads": lambda: with_threads(500_001),
}.items(), ids=lambda value: value if isinstance(value, str) else "")
def test_a_trace_dat_past_a_limit(saved, why, build):
    assert why in refusal("report", saved(build()), **CAPPED)


def test_a_trace_dat_with_a_hole(saved):
    data = one_marker().replace(struct.pack("<QQ", PAGE, PAGE), struct.pack("<QQ", PAGE, 1 << 36))
    assert "pages are empty" in refusal("report", saved(data, PAGE + (1 << 36)), **CAPPED)


def test_a_compressed_ring_that_is_a_hole(saved):
    data = one_marker(version=7, packed="zstd")
    path = saved(data[:-30] + struct.pack("<QQ", 1 << 20, 1 << 35) + option(0, bytes(8)), 1 << 36)
    assert "damaged compressed block" in refusal("report", path, **CAPPED)


def test_text_with_an_endless_line(saved):
    path = saved(LINE % (1, 0, b"other: text") * 1000 + b"x" * (3 << 20))
    assert "a line that is longer than 1 MiB" in refusal("report", path, **CAPPED)


def test_text_with_too_many_threads(saved):
    path = saved(b"".join(LINE % (tid, 0, b"other:") for tid in range(500_001)))
    assert "500,000 threads" in refusal("report", path, **CAPPED)


def test_text_with_a_name_that_never_ends(saved):
    line = LINE % (1, 0, b"sched_switch:prev_pid=1 " + b"prev_comm=x " * 80_000)
    assert dxparity_json("report", saved(line * 20), **CAPPED)["events"] == 20


def test_a_recording_that_ends_in_a_hole(saved):
    scene = Scene()
    assert dxparity_json("report", saved(dxp.pack(scene.records), 1 << 36), **CAPPED)["events"] == len(scene.records)


@pytest.mark.parametrize("kind, tail", [("submit", "recordings"), ("gpu_times", "timestamps")])
def test_a_recording_whose_records_are_holes(saved, kind, tail):
    path = saved(dxp.pack([dxp.record(kind, **{tail: bytes(3 << 20)})] * 3, batch_records=1))
    assert "unknown command lists and missing timestamps" in refusal("report", path, **CAPPED)


def test_a_recording_with_too_many_queues(saved):
    path = saved(dxp.pack(dxp.record("queue", object=number) for number in range(50_001)))
    assert "50,000 queues" in refusal("report", path, **CAPPED)


@pytest.mark.parametrize("start, record", [
    (b"", lambda number: LINE % (1, 0, b"print: C|1|%d|1" % number)),
    (dxp.pack([]), lambda number: dxp.BATCH.pack(dxp.BATCH_MAGIC, 16, number, 0) + dxp.HEAD.pack(16 | 16 << 8, 0, 0)),
    (b"[", lambda number: b'{"ph":"i","pid":"a","tid":"0x%x"},' % number),
], ids=["ftrace", "recording", "profile"])
def test_too_many_tracks(saved, start, record):
    path = saved(start + b"".join(map(record, range(500_002))))
    assert "500,000 threads, queues and counters" in refusal("report", path, **CAPPED)


def test_executions_that_last_for_ages_add_up_to_no_negative_time(tmp_path):
    scene = Scene()
    queue = scene.queue()
    scene.add("queue_event", 1, dxp.EVENT["begin"], object=queue, metadata=1, data="Pass")
    for _ in range(5):
        scene.submit(queue, 2, 0, [3, 10**13])
    scene.add("queue_event", 5, dxp.EVENT["end"], object=queue)
    [span] = spans_of(scene.save(tmp_path / "run.dxp")).of("pass")
    assert span.value == (2**63 - 1) // 4


def test_a_list_that_repeats_its_events_without_end(tmp_path):
    scene = Scene()
    queue, recording = scene.queue(), scene.record_list(1, [None] * 20_000)
    for _ in range(20_000):
        scene.submit(queue, 2, recording, [3, 4])
    report = dxparity_json("report", scene.save(tmp_path / "run.dxp"), **CAPPED)
    assert report["counts"]["gpu_work"] == 20_000 and "passes are left out" in str(report["notes"])


def test_a_long_chain_of_queues_is_played_to_its_end(tmp_path):
    scene, count = Scene(), 30_000
    for queue in range(1, count + 1):
        scene.call("queue_wait", 1, object=queue, fence=queue + 1, value=1)
        scene.call("queue_signal", 2, object=queue, fence=queue, value=1)
    scene.call("fence_signal", 50, fence=count + 1, value=1)
    assert {span.end for span in spans_of(scene.save(tmp_path / "run.dxp")).of("queue wait")} == {50_000_000}


def test_a_lists_events_are_ordered_however_they_arrive(tmp_path):
    scene, count = Scene(), 5000
    queue = scene.queue()
    for number in [*range(0, count, 2), count, *range(1, count, 2)]:
        scene.add("list_event", number / 1000, dxp.EVENT["mark"], object=77, metadata=1, data=str(number))
    scene.submit(queue, 10, 77, [11, 12])
    names = [span.name for span in spans_of(scene.save(tmp_path / "run.dxp")).of("pass")]
    assert names == [str(number) for number in range(count + 1)]


def test_merging_too_many_processes(saved):
    paths = [saved(b"".join(LINE % (tid, tid, b"print: " + name) for tid in range(1, 5002)), name=name.decode())
             for name in (b"a", b"b")]
    assert "limit is 25,000,000 pairs" in refusal("report", *paths, "--offset", "0", **CAPPED)


def test_merging_many_markers_of_other_names(saved):
    paths = [saved(b"".join(LINE % (1, at, b"print: %s%d" % (name, at // 8)) for at in range(400_000)),
                   name=name.decode()) for name in (b"a", b"b")]
    assert "too few presents or markers in common" in refusal("report", *paths, **CAPPED)


def test_a_queue_profile_that_ends_in_zeros(saved):
    text = b"[\n" + b'{"ph": "i", "pid": "0x1", "tid": "submit"},\n' * 1000 + b'{"ph'
    report = dxparity_json("report", saved(text, 1 << 26), **CAPPED)
    assert report["events"] == 1000 and "ends in zero bytes" in str(report["notes"])


def test_a_queue_profile_that_nests_without_end(saved):
    event = b'{"ph": "i", "pid": "0x1", "tid": "submit", "args": %s},\n' % (b"[" * 10**6 + b"]" * 10**6)
    assert dxparity_json("report", saved(b"[\n" + event), **CAPPED)["events"] == 1
