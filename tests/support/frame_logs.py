"""Simulated frame times with a known mean, and the logs that hold them. Times are milliseconds."""

import itertools
import math
from dataclasses import dataclass
from random import Random

from support.tool import dxparity_json

HITCH = 30


@dataclass
class Noise:
    """Frames scatter by `spread`, of which each inherits `memory` from the one before. Runs scatter by `between`."""

    frames: int = 600
    spread: float = 0.05
    memory: float = 0
    white: float = 0
    hitches: float = 0
    between: float = 0
    runs: int = 1

    def times(self, random, mean):
        level, times = random.gauss(0, 1), []
        mean *= 1 + random.gauss(0, self.between)
        for _ in range(self.frames):
            level = self.memory * level + math.sqrt(1 - self.memory ** 2) * random.gauss(0, 1)
            times.append(mean * (1 + self.spread * level + random.gauss(0, self.white))
                         + HITCH * (random.random() < self.hitches))
        return times

    def save(self, folder, random, mean):
        folder.mkdir(exist_ok=True)
        for run in range(self.runs):
            write_presentmon(folder / f"{run}.csv", self.times(random, mean))
        return folder


def write_presentmon(path, times, gpu=None, in_present=None, program="game.exe", pid=7):
    lines = ["Application,ProcessID,SwapChainAddress,Runtime,SyncInterval,PresentFlags,Dropped,TimeInSeconds,"
             "msInPresentAPI,msBetweenPresents" + (",msUntilRenderComplete,msGPUActive" if gpu else "")]
    for end, time in zip(itertools.accumulate(times), times):
        lines.append(f"{program},{pid},0x1,DXGI,0,0,0,{end / 1000:.7f},{in_present or 0.1},{time:.4f}"
                     + (f",{gpu},{gpu}" if gpu else ""))
    path.write_text("\n".join(lines) + "\n")
    return path


def count_covered(folder, noise, trials, truths):
    """For frames of 10 and 11 ms: how often the interval of each figure's difference holds the true one."""
    random, covered = Random(1), dict.fromkeys(truths, 0)
    for _ in range(trials):
        result = dxparity_json("diff", noise.save(folder / f"a{noise.runs}", random, 10),
                               noise.save(folder / f"b{noise.runs}", random, 11), "--run-noise", 0)
        for key, truth in truths.items():
            low, high = result[key]["interval"]
            covered[key] += low <= truth <= high
    return covered


def play_session(random, scenes, screens, factor):
    """The game's scenes, with each screen for a length of its own. A screen is (place, frame time, spread)."""
    times = []

    def show(seconds, ms, spread):
        times.extend(ms * (1 + random.gauss(0, spread)) for _ in range(max(1, round(seconds * 1000 / ms))))

    for place in range(len(scenes) + 1):
        for _, ms, spread in (screen for screen in screens if screen[0] == place):
            show(random.uniform(0.3, 8), ms, spread)
        if place < len(scenes):
            show(scenes[place][0], scenes[place][1] * factor, 0.05)
    return times


def count_signs_right(folder, trials, seed=1):
    """Of games 10 to 30% apart, each with a loading screen, and by chance a menu, a pause and a second scene."""
    right = 0
    for trial in range(trials):
        random = Random(seed * 100_000 + trial)
        level, factor = random.uniform(6, 30), random.uniform(1.1, 1.3) ** random.choice([-1, 1])
        scenes = [(random.uniform(4, 10), level * random.choice([1, random.uniform(0.7, 1.4)])) for _ in range(2)]
        screens = [(0, random.choice([random.uniform(1, 4), random.uniform(50, 200), 1000 / 30]), 0.003)]
        screens += [(0, random.choice([1000 / 60, random.uniform(2, 5)]), 0.003)] * random.randint(0, 1)
        screens += [(1, random.choice([1000 / 60, random.uniform(2, 5), 2500]), 0.003)] * random.randint(0, 1)
        a, b = (write_presentmon(folder / name, play_session(random, scenes, screens, each))
                for name, each in (("a.csv", 1), ("b.csv", factor)))
        right += dxparity_json("diff", a, b, "--run-noise", 0)["verdict"] == ("slower" if factor > 1 else "faster")
    return right
