"""`diff` on kernel traces with context switches, whose paths run through threads and a shared GPU."""

import pytest

from cli.test_import_etl_built import CONTEXT, DWM, FENCE, GAME, OTHER_CONTEXT, WORKER
from support.etl import DXGI, Trace
from support.model_game import Game
from support.tool import dxparity_json

IDLE_THREADS = range(110, 130)


def build(path, own=2000, loader=1000, gpu=4000, competitor=0):
    """Each frame works, waits for a loader, submits, and waits for the GPU. Times are microseconds."""
    trace, at = Trace(), 100
    trace.process(1, 100, "game.exe")
    trace.process(1, 200, "overlay.exe")
    for tid in (101, 102, *IDLE_THREADS):
        trace.thread(1, (100, tid), opcode=3)
    trace.context(1, CONTEXT, 100)
    trace.context(1, OTHER_CONTEXT, 200)
    trace.switch(5, 0, 101)
    for frame in range(1, 60):
        for tid in IDLE_THREADS:
            trace.switch(at + 30 * (tid - 110), 0, tid, cpu=2)
            trace.switch(at + 30 * (tid - 110) + 25, tid, 0, cpu=2)
        at += own
        trace.ready(at - 2, WORKER[1])
        trace.switch(at - 1, 0, WORKER[1], cpu=1)
        trace.switch(at, 101, 0)
        at += loader
        trace.ready(at, 101, cpu=1)
        trace.switch(at + 1, WORKER[1], 0, cpu=1)
        trace.switch(at + 2, 0, 101)
        if competitor:
            trace.packet(at + 4, DWM, OTHER_CONTEXT, frame)
            trace.execution(at + 5, at + 12 + competitor, OTHER_CONTEXT, frame)
            trace.packet_end(at + 13 + competitor, OTHER_CONTEXT, frame)
        trace.packet(at + 10, GAME, CONTEXT, frame)
        trace.gpu(at + 11, 294, "IpIIpQI", 1, CONTEXT, 0, 1, FENCE, frame, 0, version=1, who=GAME)
        trace.gpu(at + 20, 297, "pIpQpI", 0, 1, FENCE, frame, 0xE, 0, who=GAME)
        trace.switch(at + 30, 101, 0)
        trace.execution(at + 12, at + 12 + competitor + gpu, CONTEXT, frame)
        at += 12 + competitor + gpu
        trace.packet_end(at + 1, CONTEXT, frame)
        trace.ready(at + 2, 101, by_dpc=True)
        trace.gpu(at + 3, 300, "pIQpI", 0xE, 1, frame, FENCE, 0)
        trace.switch(at + 30, 0, 101)
        trace.event(at + 40, DXGI, 42, trace.pack("pII8x", 0x5C, 0, 0), who=GAME)
        trace.event(at + 60, DXGI, 43, trace.pack("I", 0), who=GAME)
        at += 70
    for records in trace.cpus.values():
        records.sort(key=time_of)
    return trace.save(path)


def time_of(record):
    offset = 8 if record[2] in (0x10, 0x11) else 16
    return int.from_bytes(record[offset:offset + 8], "little")


@pytest.mark.parametrize("change, name, where", [
    ({"own": 5000}, "CPU time", "cpu"),
    ({"loader": 4000}, "CPU time", "cpu"),
    ({"gpu": 7000}, "Work on the 3D", "gpu"),
    ({"competitor": 3000}, "Wait for the GPU work of overlay.exe", "wait"),
])
def test_the_path_runs_through_threads_and_other_processes(tmp_path, change, name, where):
    result = dxparity_json("diff", build(tmp_path / "a.etl"), build(tmp_path / "b.etl", **change))
    first = result["causes"][0]
    assert first["name"].startswith(name) and first["where"] == where
    assert first["delta_ms"] == pytest.approx(3, rel=0.02) == result["frame_ms"]["delta"]


def test_against_a_recording_the_gpus_work_is_one_cause(tmp_path):
    game = Game(simulate=2.3, in_flight=1)
    result = dxparity_json("diff", build(tmp_path / "a.etl"), game.save(tmp_path / "b.dxp"))
    assert result["causes"][0]["name"] == "GPU work"
    assert result["causes"][0]["delta_ms"] == pytest.approx(6, rel=0.02)
    assert all(abs(cause["delta_ms"]) < 0.3 for cause in result["causes"][1:])
