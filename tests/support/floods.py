"""Large traces of one kind of record, as dense as their format allows: each function writes about `count` of it."""

import array
import functools
import struct

from support import dxp, etl, ftrace
from support.scenes import Scene

CHUNK = 8192


def progression(build, first, count):
    """The bytes of build(first), build(first + 1) and so on, whose 64-bit words each grow by a fixed step."""
    start, second = (array.array("Q", build(number)) for number in (first, first + 1))
    words = start * count
    for at, (word, following) in enumerate(zip(start, second)):
        if word != following:
            words[at::len(start)] = array.array("Q", range(word, word + (following - word) * count, following - word))
    return words.tobytes()


def save(path, head, count, chunk):
    with path.open("wb") as file:
        file.write(head)
        file.writelines(chunk(first, min(CHUNK, count - first)) for first in range(0, count, CHUNK))
    return path


def recording(fill):
    """`fill` adds the records of two milliseconds to a scene that has a queue and a few frames."""
    @functools.wraps(fill)
    def write(path, count):
        head = Scene(2 * count + 10)
        queue = head.queue(calibrated=False)
        for ms in 0, head.length:
            head.calibrate(queue, ms)
        for ms in range(4 * ("frame" not in fill.__name__)):
            head.present(queue, ms, ms + 0.01)

        def build(number):
            scene = Scene()
            scene.records, scene.numbers, scene.executions = [], iter([100 + number]), iter([1 + number])
            fill(scene, queue, 5 + 2 * number)
            return b"".join(map(dxp.pack_record, scene.records))

        def batch(first, size):
            body = progression(build, first, size)
            return dxp.BATCH.pack(dxp.BATCH_MAGIC, len(body), 1, 0) + body
        return save(path, dxp.pack(head.records), count, batch)
    return write


def name_of(number):
    return struct.pack("<8sQ", b"Name of ", 0x0101010101010101 + 256 * number)


@recording
def dxp_frame_marks(scene, queue, ms):
    scene.add("frame", ms)


@recording
def dxp_frames(scene, queue, ms):
    scene.present(queue, ms, ms + 1.5)


@recording
def dxp_instants(scene, queue, ms):
    scene.add("mark", ms, text="Mark")


@recording
def dxp_names(scene, queue, ms):
    scene.span(name_of(ms), ms, ms + 0.5)


@recording
def dxp_stalls(scene, queue, ms):
    scene.call("fence_wait", ms, ms + 1.5, fence=7, value=ms)


@recording
def dxp_passes(scene, queue, ms):
    recording = next(scene.numbers)
    for kind, timestamp in ("begin", 2), ("end", 3):
        scene.add("list_event", ms, dxp.EVENT[kind], object=recording, metadata=1, timestamp=timestamp, data="Pass")
    scene.submit(queue, ms, recording, [ms + 0.125, ms + 0.875] * 2)


@recording
def dxp_samples(scene, queue, ms):
    scene.add("counter", ms, value=1.5, text="Counter")


@recording
def dxp_tallies(scene, queue, ms):
    scene.add("tally", ms, calls=5, sampled=1, sampled_ticks=100)


@recording
def dxp_objects(scene, queue, ms):
    scene.add("object_name", ms, object=ms, text="Name")


@recording
def dxp_clocks(scene, queue, ms):
    scene.add("clock", ms, counter=(5000 + ms) * 10_000, frequency=10_000_000, unix_ns=ms * 10**6)
    scene.calibrate(queue, ms)


@recording
def dxp_unknown(scene, queue, ms):
    scene.add(200, ms)


def text(head, line):
    def write(path, count):
        return save(path, head, count, lambda first, size: b"".join(map(line, range(first, first + size))))
    return write


PRESENTMON = (b"Application,ProcessID,SwapChainAddress,TimeInMs,MsBetweenPresents,MsInPresentAPI,MsGPUBusy,"
              b"MsRenderPresentLatency,MsUntilDisplayed\n")
QUEUE_EVENT = b'{"name":"EXECUTE","ph":"X","tid":"regions","pid":"0x1","ts":%d,"dur":1},\n'
presentmon_rows = text(PRESENTMON, lambda n: b"a,1,0x1,%d,%d,2,3,2,9\n" % (n * 8, 7 + n % 3))
presentmon_hitches = text(PRESENTMON, lambda n: b"a,1,0x1,%d,%d,0.1,3,2,9\n" % (n * 30, n * n % 59 + 1))
mangohud_rows = text(b"fps,frametime,cpu_load,elapsed\n", lambda n: b"1,%d,%d,%d\n" % (7 + n % 3, n % 99, n * 8000000))
ftrace_markers = text(b"", lambda n: b"g-1 [000] %d.%06d: print: Mark\n" % divmod(n, 10**6))
ftrace_presents = text(b"", lambda n: b"g-1 [000] %d.%03d000: print: Present (duration=2)\n" % divmod(3 * n, 1000))
ftrace_processes = text(b"", lambda n: b"g-%d [000] %d.%03d000: print: Present (duration=1)\n"
                        % (1 + n % 99_999, *divmod(n, 1000)))
ftrace_comments = text(b"g-1 [000] 1.000000: print: Mark\n" * 2, lambda n: b"#\n" * 16)
queue_profile_events = text(b"[\n", lambda n: QUEUE_EVENT % (2 * n))


ftrace_jobs = text(b"", lambda n: b"g-1 [000] %d.%03d000: drm_sched_job_run: dev=0, fence=5:%d, ring=gfx\n"
                   % (*divmod(n, 1000), n))


def dat_switches(path, count):
    """Each block of ten pages is the same, so that it is packed only once."""
    trace = ftrace.Trace({10: ("game", 10), 11: ("worker", 10)})
    for number in range(600):
        trace.switch(number / 100, 10 + number % 2, 11 - number % 2)
    path.write_bytes(trace.dat(change=lambda rings: [rings[0] * (count // 600)]))
    return path


def packed_etl(fill):
    """Buffers that expand nearly as far as the limit allows."""
    def write(path, count):
        trace = etl.Trace()
        fill(trace)
        records = trace.cpus[0]
        each = etl.repeated(records * 10, 95)
        return save(path, trace.header(), count // len(records) // 950, lambda first, size: each * size)
    return write


@packed_etl
def etl_vsyncs(trace):
    trace.vsync(1, 1)


@packed_etl
def etl_switches(trace):
    trace.switch(1, 10, 11)
    trace.switch(2, 11, 10)


@packed_etl
def etl_markers(trace):
    trace.logged(1, "11111111-2222-3333-4444-555555555555", "Game", b"Load\0Bytes\0\x08", bytes(4), who=(1, 2))


@packed_etl
def etl_unknown(trace):
    trace.kernel(1, 9, 9, 2, b"")
