"""CPU samples, off-CPU times and Vulkan's calls in merged traces, on the page, and in Perfetto."""

import struct

import pytest

from cli.test_export import needs_perfetto
from cli.test_merge import DAY_NS, MAIN, WORKER, kernel_text, switch, sync_markers
from cli.test_view import inspect, make_page
from support import dxp
from support.protobuf import Trace, query
from support.sampled_etl import SampledTrace, samples_of
from support.scenes import Scene
from support.spans import spans_of
from support.tool import dxparity

MS = 1_000_000
NATIVE = 0x80000000
VULKAN_CALL, QUEUE_SUBMIT_2, EXECUTES, VULKAN_NUMBER = 80, 2, 3, 1 << 62
SITES = {1: (1, "game.exe", "Think"), 2: (3, "libc.so.6", "memcpy"), 3: (4, "libvulkan_lvp.so", "+0x1a2b0"),
         4: (1, "late.dll", "</script>/home/alice/f")}


def recording(path, hz=1000):
    """The game thinks for 30 ms, and runs its other DLL at 1.5 s. A native thread has 20 samples in the driver."""
    scene = Scene(sample_hz=hz)
    for clock, ms in zip(scene.records, (0, scene.length)):
        clock.unix_ns = DAY_NS + ms * MS
    scene.add("linux_thread", 0, arg=1, linux_pid=7000, linux_tid=7001)
    for number, (origin, module, function) in SITES.items():
        scene.add("code_site", 0, number, origin=origin, text=f"{module}\0{function}")
    for ms, tid, site, caller in [*((ms, 7001, 1, 0) for ms in range(10, 40)), (1500, 7001, 4, 0),
                                  *((ms, 7005, 2, 3) for ms in range(20, 40))]:
        scene.add("cpu_sample", ms, tid=NATIVE | tid, site=site, caller=caller)
    for ms in 100, 1900:
        scene.add("off_cpu", ms, 1, NATIVE | 7001, end=scene.ticks(ms + 5))
    queue = scene.queue()
    for ms in range(50, 200, 10):
        scene.present(queue, ms, ms + 0.05)
    scene.add("finish", scene.length)
    return dxp.write(path, scene.records, pid=42)


def test_samples_are_merged_once(tmp_path):
    first = recording(tmp_path / "a.dxp")
    assert samples_of(first, recording(tmp_path / "b.dxp", hz=500)) == samples_of(first)
    assert {(sample.module, sample.caller, sample.period) for sample in samples_of(first)} == {
        ("game.exe", "", MS), ("late.dll", "", MS), ("libc.so.6", "libvulkan_lvp.so", MS)}


def test_a_recording_gets_the_samples_of_an_etl(tmp_path):
    trace, scene = SampledTrace(), Scene()
    for clock, ms in zip(scene.records, (0, scene.length)):
        clock.counter = (499_900 + ms) * 10_000  # the .etl begins 100 ms later
    scene.span("Update", 90, 110, tid=101)
    trace.thread(0, (42, 101))
    trace.interval(0, 125)
    trace.image(0, "start", 42, 0x400000, "D3D12Core.dll")
    trace.sample(3000, 101, 0x400000)
    sample, = samples_of(scene.save(tmp_path / "a.dxp"), trace.save(tmp_path / "b.etl"))
    assert (sample.time, sample.tid, sample.kind, sample.period) == (103 * MS, 101, "runtime", 125_000)


def test_samples_move_to_the_kernel_s_clock_whose_scheduling_wins(tmp_path):
    first = recording(tmp_path / "a.dxp")
    events = [*sync_markers()[:6], switch(1, WORKER, MAIN), switch(100, MAIN, WORKER), switch(105, WORKER, MAIN)]
    kernel = kernel_text(tmp_path / "b.ftrace", events)
    alone, merged = samples_of(first), samples_of(kernel, first)
    assert len(merged) == len(alone) == 51 and abs(merged[0].time - 110 * MS) < MS / 10
    assert len(spans_of(first).of("off cpu")) == 2
    off, = spans_of(kernel, first).of("off cpu")  # the kernel's trace has ended by then
    assert off.start > 1900 * MS


def test_the_page_finds_samples(tmp_path):
    path = recording(tmp_path / "a.dxp")
    seen = inspect(make_page(tmp_path, path), "", "LVP")
    assert seen["facts"]["cpuSamples"] == 51 and "thread 7005" in seen["text"]
    assert "20 events" in seen["text"] and set(seen["events"]) == {"memcpy in libc.so.6"}
    assert "Called by +0x1a2b0 in libvulkan_lvp.so. The driver's code" in seen["chosen"]
    assert inspect(make_page(tmp_path, path), "", "late")["events"] == ["</script>/home/USER/f in late.dll"]


def test_what_is_cut_off_is_not_named(tmp_path):
    path = recording(tmp_path / "a.dxp")
    seen = inspect(make_page(tmp_path, path, "--from", "25ms", "--to", "1s"), "", "late")
    assert seen["facts"]["cpuSamples"] == 30 and seen["events"] == []
    dxparity("export", path, "--from", "25ms", "--to", "1s", "-o", tmp_path / "a.pftrace")
    assert len(Trace(tmp_path / "a.pftrace").cpu_samples) == 30
    assert b"late.dll" not in (tmp_path / "a.pftrace").read_bytes()


STACKS = [(1, "game;</script>/home/USER/f", 1), (1, "game;Think", 30), (7005, "driver;+0x1a2b0;memcpy", 20)]


def test_the_export_has_stacks(tmp_path):
    dxparity("export", recording(tmp_path / "a.dxp"), "-o", tmp_path / "a.pftrace")
    trace = Trace(tmp_path / "a.pftrace")
    assert sorted((tid, stack) for _, tid, stack in trace.cpu_samples) == [
        (tid, stack) for tid, stack, count in STACKS for _ in range(count)]
    assert min(trace.cpu_samples)[0] == 10 * MS
    off = [(item.dur, item.args, item.track.tid) for item in trace.of("off_cpu")]
    assert off == [(5 * MS, {"preempted": 1}, 1)] * 2


@needs_perfetto
def test_perfetto_reads_the_samples(shared, tmp_path):
    dxparity("export", recording(tmp_path / "a.dxp"), "-o", tmp_path / "a.pftrace")
    leaves, faults = query(
        tmp_path / "a.pftrace",
        ("pid, tid, module, name, n", """(select pid, tid, m.name as module, f.name as name, count(*) as n
            from perf_sample join thread using (utid) join process using (upid)
            join stack_profile_callsite c on c.id = callsite_id join stack_profile_frame f on f.id = frame_id
            join stack_profile_mapping m on m.id = mapping group by tid, f.name order by n)"""),
        ("name", "stats where severity != 'info' and value > 0"))
    assert leaves == [(42, 1, "/late.dll", "</script>/home/USER/f", 1), (42, 7005, "/libc.so.6", "memcpy", 20),
                      (42, 1, "/game.exe", "Think", 30)]
    assert faults == []


def through_vulkan(path, *passes):
    """The runtime's thread 2 submits each list 1 ms after the game. At 900 ms it submits work of its own."""
    scene = Scene()
    queue = scene.queue()
    scene.calibrate(VULKAN_NUMBER, 0)
    scene.calibrate(VULKAN_NUMBER, scene.length)
    for ms in passes:
        scene.run_pass(queue, ms, "Draw", ms + 2, ms + 3)
    for ms in *passes, 900:
        scene.add(VULKAN_CALL, ms + 1, QUEUE_SUBMIT_2, tid=2,
                  data=struct.pack("<QQ16xQQQ", scene.ticks(ms + 1.5), VULKAN_NUMBER, EXECUTES, VULKAN_NUMBER | ms, 1))
        scene.add("gpu_times", ms + 4, execution=VULKAN_NUMBER | ms,
                  timestamps=[scene.gpu_ticks(ms + 1.9), scene.gpu_ticks(ms + 3.1)])
    return scene.save(path)


@pytest.mark.parametrize("merged", [False, True])
def test_flows_lead_through_vulkan(tmp_path, merged):
    paths = [through_vulkan(tmp_path / "a.dxp", 500, 600)] + [through_vulkan(tmp_path / "b.dxp", 500)] * merged
    dxparity("export", *paths, "-o", tmp_path / "a.pftrace")
    trace = Trace(tmp_path / "a.pftrace")
    flows = [(start.category, round(start.ts / MS), end.category, round(end.ts / MS)) for start, end in trace.flows]
    assert sorted(flow for flow in flows if "vulkan_call" in flow) == [
        ("submit", 500, "vulkan_call", 501), ("submit", 600, "vulkan_call", 601), ("vulkan_call", 501, "gpu_work", 502),
        ("vulkan_call", 601, "gpu_work", 602), ("vulkan_call", 901, "packet", 901)]
    assert ["of_runtime" in work.args for work in trace.of("gpu_work")] == [False, False, True]


def test_the_page_names_the_call_that_handed_a_packet_over(tmp_path):
    page = make_page(tmp_path, through_vulkan(tmp_path / "a.dxp", 500), "--from", "501ms")  # after its recording
    assert "Handed to the driver by vkQueueSubmit2 on thread 2" in inspect(page, "", "command list")["chosen"]
