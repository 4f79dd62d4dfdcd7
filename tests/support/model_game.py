"""Plays a game's frames by the rules of Direct3D, so that what limits them is known. Times are milliseconds."""

import random
from dataclasses import dataclass, field, replace

from support import dxp
from support.scenes import TICKS_PER_MS, Scene
from support.tool import dxparity_json

LAUNCH, WAKE = 0.02, 0.03


@dataclass
class Game:
    """A pass is a time, or a dict of its children in which "" is its own time."""

    passes: dict = field(default_factory=lambda: {"GBuffer": 3, "Lighting": 5, "Post": 1.5, "UI": 0.5})
    compute: float = 0  # runs beside the first pass, and the last waits for it
    simulate: float = 2
    draws: float = 0.5
    submit: float = 0.1
    present: float = 0.05
    sleep: float = 0
    worker: float = 0  # starts with the frame, and the thread waits for it before it submits
    wake: float = WAKE
    in_flight: int = 2
    blocks_in: str = "fence"  # or "present"
    vsync: float = 0
    markers: bool = True
    frames: int = 120
    noise: float = 0.02
    scale: object = None  # of a frame's number: multiplies its GPU time
    settings: dict = field(default_factory=dict)

    def but(self, passes=None, **changes):
        return replace(self, passes=self.passes | (passes or {}), **changes)

    def save(self, path, seed=0):
        return Player(self, seed).play().save(path)


class Player:
    def __init__(self, game, seed):
        self.game, self.random = game, random.Random(seed)
        self.scene = Scene(length=10_000, **game.settings | ({"refresh_hz": game.vsync} if game.vsync else {}))
        self.direct, self.compute = self.scene.queue("direct"), self.scene.queue("compute")
        self.done, self.shadows, self.loaded = (self.scene.named(name) for name in ("Done", "Shadows", "Loaded"))
        self.now, self.free, self.ends, self.factor = 1.0, {self.direct: 0, self.compute: 0}, [], 1

    def vary(self, ms):
        return ms * (1 + self.random.gauss(0, self.game.noise))

    def spend(self, ms):
        start, self.now = self.now, self.now + self.vary(ms)
        return start, self.now

    def lay_out(self, name, work, at, events, times):
        events.append(name)
        times.append(at)
        for child, part in work.items() if isinstance(work, dict) else [("", work)]:
            at = self.lay_out(child, part, at, events, times) if child else at + self.vary(part) * self.factor
        events.append(None)
        times.append(at)
        return at

    def execute(self, queue, passes):
        scene, events, times = self.scene, [], []
        called, returned = self.spend(self.game.submit)
        start = at = max(self.free[queue], returned) + LAUNCH
        for name, work in passes:
            at = self.lay_out(name, work, at, events, times)
        execution = next(scene.executions)
        scene.add("submit", called, end=scene.ticks(returned), queue=queue, first_execution=execution,
                  recordings=[scene.record_list(called, events if self.game.markers else [])])
        scene.add("gpu_times", called, tid=99, execution=execution,
                  timestamps=[scene.gpu_ticks(time) for time in [start, at] + times * self.game.markers])
        self.free[queue] = at

    def queue_call(self, kind, queue, fence, value):
        self.scene.call(kind, *self.spend(0.005), object=queue, fence=fence, value=value)

    def wait(self, fence, value, until):
        if until > self.now:
            start, self.now = self.now, until + self.vary(self.game.wake)
            self.scene.call("fence_wait", start, self.now, fence=fence, value=value)

    def work_on_cpu(self, number):
        game, scene = self.game, self.scene
        loaded = self.now + self.vary(game.worker)
        if game.worker:
            if game.markers:
                scene.span("Stream", self.now, loaded, tid=2)
            scene.call("fence_signal", loaded, tid=2, fence=self.loaded, value=number)
        simulated = self.spend(game.simulate)
        if game.markers:
            scene.span("Simulate", *simulated)
        if game.sleep:
            scene.call("sleep", *self.spend(game.sleep))
        start, end = self.spend(game.draws)
        scene.add("tally", end, dxp.TALLY["draw"], calls=100, sampled=100,
                  sampled_ticks=round((end - start) * TICKS_PER_MS))
        self.wait(self.loaded, number, loaded)

    def work_on_gpu(self, number):
        *others, last = self.game.passes.items()
        self.factor = self.game.scale(number) if self.game.scale else 1
        if self.game.compute:
            self.execute(self.compute, [("Shadows", self.game.compute)])
            self.queue_call("queue_signal", self.compute, self.shadows, number)
        self.execute(self.direct, others)
        if self.game.compute:
            self.queue_call("queue_wait", self.direct, self.shadows, number)
            self.free[self.direct] = max(self.free.values())
        self.execute(self.direct, [last])
        self.queue_call("queue_signal", self.direct, self.done, number)
        self.ends.append(self.free[self.direct])

    def play(self):
        game = self.game
        for number in range(1, game.frames + 1):
            self.work_on_cpu(number)
            self.work_on_gpu(number)
            awaited = number - game.in_flight + 1
            start = self.now
            if game.blocks_in == "present" and awaited > 0:
                self.now = max(self.now, self.ends[awaited - 1])
            self.spend(game.present)
            if game.vsync:
                self.now += -self.now % (1000 / game.vsync)
            self.scene.present(self.direct, start, self.now, sync_interval=int(bool(game.vsync)))
            if awaited > 0:
                self.wait(self.done, awaited, self.ends[awaited - 1])
        self.scene.length = self.now + 100
        return self.scene


def save_runs(folder, game, count, seed=0):
    folder.mkdir()
    for index in range(count):
        game.save(folder / f"run-{index}.dxp", seed + index)
    return folder


def count_causes_covered(folder, game, trials):
    """How often the interval of a pass's part holds the 2 ms that the pass was slowed by."""
    slower, covered = game.but({"Post": game.passes["Post"] + 2}), 0
    for seed in range(trials):
        result = dxparity_json("diff", game.save(folder / "a.dxp", 2 * seed),
                               slower.save(folder / "b.dxp", 2 * seed + 1), "--run-noise", 0)
        low, high = result["causes"][0]["interval_ms"]
        covered += low <= 2 <= high
    return covered
