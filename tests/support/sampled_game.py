"""Plays a game that the CPU limits, and samples the code that it runs. Times are milliseconds."""

import random
from dataclasses import dataclass, field, replace

from support import dxp
from support.scenes import TICKS_PER_MS, Scene

ORIGINS = {"game.exe": "program", "physics.dll": "program", "d3d12core.dll": "windows", "ntdll.dll": "windows",
           "ntdll.so": "linux", "libc.so.6": "linux", "[vdso]": "linux", "libvulkan_lvp.so": "driver",
           "nvwgf2umx.dll": "driver"}

# Code is "module!function", after any library that it called. A dict gives each its share of the time.
MAIN, STEP = "game.exe!main", "physics.dll!step"
RUNTIME, DRIVER = "d3d12core.dll!draw", "libvulkan_lvp.so!lvp_CmdDraw"
VK_QUEUE_SUBMIT, VK_QUEUE_PRESENT, VK_QUEUE = 1, 4, 1 << 62 | 1


def spin_in(code, weight=2):
    """As sampled under Wine 8."""
    return {code: weight, "ntdll.so!+0x3caf4": 63, "ntdll.dll!NtQueryPerformanceCounter": 7,
            "[vdso]!clock_gettime ntdll.so!NtQueryPerformanceCounter": 28}


@dataclass
class SampledGame:
    """Each part of a frame is a list of (code, time)."""

    own: list = field(default_factory=lambda: [(MAIN, 3), (STEP, 1)])
    marked: list = field(default_factory=list)  # in the marker "Simulate"
    draws: list = field(default_factory=lambda: [(RUNTIME, 1), (DRIVER, 0.5)])  # tallied
    between: list = field(default_factory=lambda: [(MAIN, 0.5)])  # in lists, outside tallied calls
    submit: list = field(default_factory=lambda: [("d3d12core.dll!execute", 0.3)])
    worker: list = field(default_factory=list)  # of the thread "Loader", which the frame waits for
    idler: list = field(default_factory=list)  # of a thread that it does not wait for
    hitch: list = field(default_factory=list)  # in one frame
    vulkan: list = field(default_factory=list)  # in vkQueueSubmit, after each `submit`
    presenting: list = field(default_factory=lambda: [("d3d12core.dll!present", 0.05)])
    barriers: int = 3  # that each list becomes in Vulkan
    has_layer: bool = False
    is_direct3d11: bool = False  # so only the layer records it
    lists: int = 4
    frames: int = 150
    hz: int = 1000

    def plus(self, **parts):
        return replace(self, **{name: getattr(self, name) + [part] for name, part in parts.items()})

    def but(self, **changes):
        return replace(self, **changes)

    def save(self, path, seed=0):
        return Player(self, seed).play().save(path)


class Player:
    def __init__(self, game, seed):
        self.game, self.random, self.sites, self.due, self.now = game, random.Random(seed), {}, {}, 1.0
        self.scene = Scene(length=10_000, calls="all", **{"sample_hz": game.hz} if game.hz else {})
        self.queue, self.loaded = self.scene.queue(), self.scene.named("Loaded")

    def site(self, code):
        if code not in self.sites:
            module, function = code.split("!")
            self.sites[code] = len(self.sites) + 1
            self.scene.add("code_site", 0, self.sites[code], origin=dxp.ORIGIN[ORIGINS[module]],
                           text=f"{module}\0{function}")
        return self.sites[code]

    def run(self, parts, at, tid=1, scale=1):
        """Returns when they end."""
        for code, ms in parts:
            ms *= scale * self.random.gauss(1, 0.03)
            due = self.due.get(tid, 0.5)
            while self.game.hz and due < ms:
                drawn = self.random.choices(list(code), code.values())[0] if isinstance(code, dict) else code
                site, caller, *_ = [*map(self.site, drawn.split()), 0]
                self.scene.add("cpu_sample", at + due, tid=tid, site=site, caller=caller)
                due += self.random.uniform(0.9, 1.1) * 1000 / self.game.hz
            self.due[tid], at = due - ms, at + ms
        return at

    def spend(self, parts, scale=1):
        start, self.now = self.now, self.run(parts, self.now, scale=scale)
        return start, self.now

    def record_list(self):
        scene, scale = self.scene, 1 / self.game.lists
        start, drawn = self.spend(self.game.draws, scale)
        self.spend(self.game.between, scale)
        recording = next(scene.numbers)
        scene.add("list", start, end=scene.ticks(self.now), recording=recording, list=1)
        scene.add("tally", self.now, dxp.TALLY["draw"], calls=10, sampled=10,
                  sampled_ticks=round((drawn - start) * TICKS_PER_MS))
        if self.game.has_layer:
            scene.add("vulkan_counts", self.now, barriers=self.game.barriers, draws=10)
        return recording

    def submit_to_vulkan(self):
        start, end = self.spend(self.game.vulkan)
        if self.game.has_layer:
            self.scene.add("vulkan_call", start, VK_QUEUE_SUBMIT, end=self.scene.ticks(end), object=VK_QUEUE)

    def wait_for_worker(self, number):
        self.scene.call("fence_wait", self.now - 0.001, self.now, tid=2)
        loaded = self.run(self.game.worker, self.now, tid=2)
        self.scene.call("fence_signal", loaded, tid=2, fence=self.loaded, value=number)
        self.scene.call("fence_wait", self.now, loaded + 0.01, fence=self.loaded, value=number)
        self.now = loaded + 0.01

    def leave_only_the_layer(self):
        scene = self.scene
        scene.records += [dxp.record("vulkan_call", item.end, VK_QUEUE_PRESENT, end=item.end + 100, object=VK_QUEUE,
                                     value=1, present_mode=1) for item in scene.records if item.type == "present"]
        recorders = ("present", "submit", "list", "tally", "begin", "end", "queue", "calibration")
        scene.records = [item for item in scene.records if item.type not in recorders]
        scene.add("setting", 0, text="vulkan_alone\x001")

    def play(self):
        game, scene = self.game, self.scene
        scene.add("thread_name", 0, 2, text="Loader")
        for number in range(1, game.frames + 1):
            self.run(game.idler, self.now, tid=3)
            self.spend(game.own + game.hitch * (number == game.frames // 2))
            if game.marked:
                scene.span("Simulate", *self.spend(game.marked))
            if game.worker:
                self.wait_for_worker(number)
            recordings = [self.record_list() for _ in range(game.lists)]
            start, _ = self.spend(game.submit)
            self.submit_to_vulkan()
            scene.add("submit", start, end=scene.ticks(self.now), queue=self.queue, recordings=recordings[:1],
                      first_execution=next(scene.executions))
            scene.present(self.queue, *self.spend(game.presenting))
        scene.length = self.now + 1
        if game.is_direct3d11:
            self.leave_only_the_layer()
        return scene
