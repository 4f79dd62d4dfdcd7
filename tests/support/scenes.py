"""Constructs recordings whose every time is known. Times are milliseconds."""

import itertools

from support import dxp

TICKS_PER_MS, GPU_TICKS_PER_MS = 2_000_000, 100_000
FIRST_TICK, FIRST_GPU_TICK = 7_000_000_000, 123_456_789_000


class Scene:
    """`drift` is how much faster the GPU's clock runs than it says."""

    def __init__(self, length=2000, drift=0.0, **settings):
        self.records, self.numbers, self.drift, self.length = [], itertools.count(1), drift, length
        self.executions = itertools.count(1)
        for ms in (0, length):
            self.add("clock", ms, counter=int((5000 + ms) * 10_000), frequency=10_000_000)
        self.add("program", 0, text="game.exe")
        for key, value in settings.items():
            self.add("setting", 0, text=f"{key}\0{value}")

    @staticmethod
    def ticks(ms):
        return FIRST_TICK + round(ms * TICKS_PER_MS)

    def gpu_ticks(self, ms):
        return FIRST_GPU_TICK + round(ms * (1 + self.drift) * GPU_TICKS_PER_MS)

    def add(self, kind, ms, arg=0, tid=1, **fields):
        self.records.append(dxp.record(kind, self.ticks(ms), arg, tid, **fields))

    def named(self, name):
        number = next(self.numbers)
        if name:
            self.add("object_name", 0, object=number, text=name)
        return number

    def queue(self, kind="direct", name=None, calibrated=True):
        queue = self.named(name)
        self.add("queue", 0, dxp.QUEUE[kind], object=queue)
        for ms in range(0, self.length + 1, 500) if calibrated else ():
            self.calibrate(queue, ms)
        return queue

    def calibrate(self, queue, ms, error=0.01, off_by=0):
        self.add("calibration", ms, queue=queue, gpu_ticks=self.gpu_ticks(ms + off_by),
                 gpu_frequency=GPU_TICKS_PER_MS * 1000, error_ticks=round(error * TICKS_PER_MS))

    def call(self, kind, start, end=None, tid=1, **fields):
        self.add("call", start, dxp.CALL[kind], tid, end=self.ticks(start if end is None else end), **fields)

    def record_list(self, ms, events, name=None):
        """An event is a pass's name to begin it, None to end one, or ... for a new pipeline."""
        recording, timestamps = next(self.numbers), itertools.count(2)
        for event in events:
            kind = "new_pipeline" if event is ... else "end" if event is None else "begin"
            self.add("list_event", ms, dxp.EVENT[kind], object=recording, metadata=1,
                     timestamp=dxp.NO_TIMESTAMP if event is ... else next(timestamps),
                     data=event if kind == "begin" else "")
        self.add("list", ms, end=self.ticks(ms), recording=recording, list=self.named(name))
        return recording

    def submit(self, queue, ms, recording, times, tid=1):
        """`times` are the start, the end and those of the events; or None for no GPU times."""
        execution = next(self.executions)
        self.add("submit", ms, tid=tid, end=self.ticks(ms + 0.01), queue=queue, first_execution=execution,
                 recordings=[recording])
        if times:
            self.add("gpu_times", ms, tid=99, execution=execution, timestamps=[self.gpu_ticks(time) for time in times])

    def run_pass(self, queue, ms, name, start, end, tid=1):
        self.submit(queue, ms, self.record_list(ms, [name, None]), [start, end, start, end], tid)

    def span(self, name, start, end, tid=1):
        self.add("begin", start, tid=tid, text=name)
        self.add("end", end, tid=tid)

    def present(self, queue, start, end, sync_interval=0, swap_chain=1000):
        self.add("present", start, end=self.ticks(end), swap_chain=swap_chain, queue=queue, sync_interval=sync_interval)

    def save(self, path, **options):
        self.add("finish", self.length)
        return dxp.write(path, self.records, pid=42, **options)
