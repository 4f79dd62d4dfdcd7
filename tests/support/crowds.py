"""Small traces that are as much work as can be: each function writes one with about `count` of something."""

import functools

from support import dxp
from support.scenes import Scene

LENGTH = 1_000_000  # milliseconds


def recording(fill):
    """`fill` adds to a scene that has a queue, and a few frames so that it can be compared."""
    @functools.wraps(fill)
    def write(path, count):
        scene = Scene(LENGTH)
        queue = scene.queue()
        for ms in (1, 2, LENGTH / 2, LENGTH - 1):
            scene.present(queue, ms, ms + 0.01)
        fill(scene, queue, count)
        return scene.save(path)
    return write


def add_frames(scene, count):
    for number in range(count):
        scene.present(0, 3 + number, 3.01 + number)


def add_passes(scene, queue, count, name="Pass"):
    passes = scene.record_list(3, [name, None])
    for ms in range(3, 3 + count):
        scene.submit(queue, ms, passes, [ms + 0.1, ms + 0.9] * 2)


@recording
def nested_markers(scene, queue, count):
    for number in range(count):
        scene.add("begin", 3 + number / 100, text=f"Level {number}")
    add_frames(scene, count // 10)
    for number in range(count):
        scene.add("end", LENGTH / 2 + number)


@recording
def forgotten_ends(scene, queue, count):
    """Each frame begins a marker and a pass, ends neither, and stalls."""
    passes = scene.record_list(3, ["Pass"])
    for ms in range(3, 3 + count, 5):
        scene.add("begin", ms, text="Update")
        scene.submit(queue, ms, passes, [ms + 0.1, ms + 4, ms + 0.1])
        scene.call("sleep", ms + 0.1, ms + 2)
        scene.present(queue, ms + 2, ms + 4.1)


@recording
def overlapping_calls(scene, queue, count):
    for number in range(count):
        scene.call("create_heap", 3 + number, LENGTH / 2 + number)


@recording
def overlapping_sleeps(scene, queue, count):
    for number in range(count):
        scene.call("sleep", 3 + number, LENGTH / 2 + number)


@recording
def overlapping_presents(scene, queue, count):
    for number in range(count):
        scene.present(queue, 3 + number, LENGTH / 2 if number % 2 else 3 + number)


@recording
def threads(scene, queue, count):
    for number in range(count):
        scene.add("tally", 3 + number, tid=100 + number, calls=5, sampled=1, sampled_ticks=100)


@recording
def threads_in_one_marker(scene, queue, count):
    add_frames(scene, count // 2)
    for tid in range(100, 100 + count // 2):
        scene.add("submit", 2, tid=tid, end=scene.ticks(2), queue=queue)
        scene.span("Loop", 2, LENGTH, tid)


@recording
def threads_behind_one_queue(scene, queue, count):
    add_passes(scene, queue, count // 2)
    scene.call("queue_signal", 3 + count, object=queue, fence=7, value=1)
    for tid in range(100, 100 + count // 2):
        scene.call("fence_wait", 2, 4 + count, tid, fence=7, value=1)


@recording
def threads_behind_one_worker(scene, queue, count):
    for ms in range(3, 3 + count // 2):
        scene.span("Job", ms, ms + 0.5, tid=2)
    scene.call("fence_signal", 3 + count, tid=2, fence=7, value=1)
    for tid in range(100, 100 + count // 2):
        scene.add("submit", 1, tid=tid, end=scene.ticks(1), queue=queue)
        scene.call("fence_wait", 2, 4 + count, tid, fence=7, value=1)


@recording
def queues(scene, queue, count):
    passes = scene.record_list(3, ["Pass", None])
    for ms in range(3, 3 + count // 2):
        queue = scene.queue(calibrated=False)
        scene.calibrate(queue, ms)
        scene.submit(queue, ms, passes, [ms + 0.1, ms + 0.9] * 2)


@recording
def swap_chains(scene, queue, count):
    for number in range(count):
        scene.present(queue, 3 + number, 3.5 + number, swap_chain=number // 2)


@recording
def counters(scene, queue, count):
    for number in range(count):
        scene.add("counter", 3 + number, value=(1e308, -1e308, float("nan"))[number % 3], text=f"Counter {number}")


@recording
def distinct_stalls(scene, queue, count):
    for number in range(count):
        scene.call("fence_wait", 3 + 2 * number, 4.5 + 2 * number, fence=scene.named(f"Fence {number}"), value=1)


def add_relay(scene, count):
    """Each thread waits for the next, which signals once its own wait is over."""
    for number in range(count):
        scene.call("fence_wait", 3, 10 + (count - number) / 100, 100 + number, fence=10 ** 6 + number, value=1)
        scene.call("fence_signal", 10.005 + (count - number) / 100, tid=100 + number, fence=10 ** 6 + number - 1,
                   value=1)


@recording
def chain_of_waits(scene, queue, count):
    add_relay(scene, count // 2)


@recording
def cycle_of_waits(scene, queue, count):
    add_relay(scene, count // 2)
    scene.call("fence_signal", 9, tid=100, fence=10 ** 6 + count // 2 - 1, value=1)


@recording
def long_pass_name(scene, queue, count):
    add_passes(scene, queue, count, "P" * 60_000)


@recording
def long_process_name(scene, queue, count):
    scene.add("program", 0, text="G" * 60_000)
    add_frames(scene, count)


@recording
def extreme_times(scene, queue, count):
    """The clock is so slow that ticks reach both ends of time."""
    scene.records[:2] = [dxp.record("clock", 2 ** 62 + ticks, counter=counter, frequency=1)
                         for ticks, counter in ((0, 0), (1, 1000))]
    ends = (0, 2 ** 62, 2 ** 62 + 1, 2 ** 63 - 1, 2 ** 64 - 1)
    for number in range(min(count, 400)):
        start, end = ends[number % 5], ends[number // 5 % 5]
        scene.records += [
            dxp.record("call", start, 1 + number // 25 % 14, end=end, object=queue, fence=7, value=number % 3),
            dxp.record("present", start, end=end, queue=queue), dxp.record("begin", start, text="Marker"),
            dxp.record("end", end), dxp.record("tally", start, calls=2 ** 32 - 1, sampled=1, sampled_ticks=end),
            dxp.record("memory", start, usage=2 ** 64 - 1, budget=1)]


def processes(path, count):
    """Each presents three times."""
    path.write_text("".join(f"game-{pid} [000] {second}.{pid:06}: print: Present (duration=1)\n"
                            f"game-{pid} [000] {second}.{pid:06}: drm_vblank_event: crtc={pid % 16}, seq={pid}\n"
                            for second in (1, 2, 3) for pid in range(1, count // 3)))
    return path
