"""How often the 95% intervals of `diff` hold the truth, on simulated runs."""

import random
import statistics
from pathlib import Path

from support.frame_logs import Noise, count_covered, count_signs_right
from support.model_game import Game, count_causes_covered

TRIALS = 1000
NOISES = {
    "600 independent frames": Noise(),
    "100 frames, correlation 0.5": Noise(frames=100, memory=0.5),
    "600 frames, correlation 0.9": Noise(memory=0.9),
    "2,000 frames, slow drift under jitter": Noise(frames=2000, memory=0.98, white=0.05),
    "1,000 frames, with hitches": Noise(frames=1000, memory=0.8, hitches=0.005),
    "5 runs that differ by 2%": Noise(frames=150, memory=0.8, between=0.02, runs=5),
}


def report(what: str, covered: int, trials: int, detail: str = "") -> None:
    percent = 100 * covered / trials
    print(f"  {what:<66} {percent:7.1f} %  goal 92-98 {'met   ' if 92 <= percent <= 98 else 'MISSED'} {detail}",
          flush=True)


def run(folder: Path) -> None:
    right = 100 * count_signs_right(folder, TRIALS, seed=2) / TRIALS
    print(f"  {'right verdicts, with loading screens, menus and pauses':<66} {right:7.1f} %  goal 99    "
          f"{'met' if right >= 99 else 'MISSED'}", flush=True)
    for name, noise in NOISES.items():
        pick = random.Random(1)
        tail = statistics.quantiles((time for _ in range(200_000 // noise.frames) for time in noise.times(pick, 1)),
                                    n=100)[-1]
        covered = count_covered(folder, noise, TRIALS, {"frame_ms": 1, "median_ms": 1, "p99_ms": tail})
        report(f"mean frame time: {name}", covered["frame_ms"], TRIALS,
               f"median {covered['median_ms'] / TRIALS:.1%}, 99th percentile {covered['p99_ms'] / TRIALS:.1%}")
    for name, game in {"live": Game(), "paired replays": Game(settings={"replay": "one"})}.items():
        report(f"a pass's part: {name}", count_causes_covered(folder, game, TRIALS // 2), TRIALS // 2)
