"""`diff` on real runs of frames.exe under Wine: its verdicts, and whether it finds a slowdown that was put in."""

import contextlib
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support.paths import DXPARITY, ROOT, STAGE

RUNS, PAIRS, POOL = 5, 20, 20
CLOCK_PACED = [("cpu-bound", "Simulate"), ("thread-wait", "Stream")]
LISTS = {"Post": "Shading list", "Shadows": "Shadow list"}
UNMARKED = ["--no-markers", "--no-passes"]

# What is slowed, the options of both sides, B's own, and the time that they add to a frame if the clock sets it.
SLOWDOWNS: list[tuple[str, list[str], list[str], float | None]] = [
    ("Post", ["--cpu-ms", "1"], ["--slow", "Post=40"], None),
    ("Shadows", ["--scene", "queue-wait"], ["--slow", "Shadows=2"], None),
    ("ExecuteCommandLists", ["--scene", "cpu-bound"], ["--slow-call", "ExecuteCommandLists=3000"], 9),
    ("DrawInstanced", ["--scene", "cpu-bound"], ["--slow-call", "DrawInstanced=300"], 8.1),
    ("a worker's fence", ["--scene", "thread-wait"], ["--slow", "Stream=1.3"], 9),
    ("a sleep", ["--scene", "cpu-bound"], ["--sleep", "9"], 9),
]


def record(folder: Path, options: list[str]) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    return subprocess.check_output([DXPARITY, "run", "--record", folder / "run.dxp", "--",
                                    STAGE / "lib/dxparity/examples/frames.exe", "--frames", "24", *options],
                                   text=True, stderr=subprocess.DEVNULL)


def diff(a: Path, b: Path) -> Any:
    done = subprocess.run([DXPARITY, "diff", a, b, "--json", "--fail-above", "5"], capture_output=True)
    return json.loads(done.stdout) | {"status": done.returncode}


def tell(what: str, count: int, of: int, goal: str, is_met: bool) -> None:
    print(f"  {what:<66} {count:4} of {of} goal {goal:<5} {'met' if is_met else 'MISSED'}", flush=True)


def count_on_quiet_machine(folder: Path) -> None:
    right = 0
    for pair in range(PAIRS):
        scene, spin = CLOCK_PACED[pair % len(CLOCK_PACED)]
        sides = {folder / f"{pair}-{name}": factor for name, factor in (("a", 1), ("slower", 1.1))}
        for _ in range(RUNS):
            for side, factor in sides.items():
                record(side, ["--scene", scene, "--slow", f"{spin}={factor}"])
        right += diff(*sides)["verdict"] == "slower"
    tell("quiet: pairs 10% apart that are `slower`", right, PAIRS, "18", right >= 18)


@contextlib.contextmanager
def other_core_busy() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as spinner:
        try:
            yield
        finally:
            spinner.kill()


def record_pools(folder: Path, scene: str, spin: str) -> list[list[Path]]:
    """Runs of a build, and of one at least 20% slower, in turns. The load comes and goes at another pace."""
    for turn in range(POOL):
        for place, factor in enumerate((1, 1.4)):
            with other_core_busy() if (2 * turn + place) // 3 % 2 else contextlib.nullcontext():
                record(folder / str(place), ["--scene", scene, "--slow", f"{spin}={factor}"])
    return [sorted((folder / str(place)).glob("*.dxp")) for place in range(2)]


def diff_runs(folder: Path, a: list[Path], b: list[Path]) -> Any:
    for name, runs in (("a", a), ("b", b)):
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir()
        for run in runs:
            shutil.copy(run, folder / name)
    return diff(folder / "a", folder / "b")


def count_on_busy_machine(folder: Path) -> None:
    """Each comparison draws its runs from the pools, and a quarter of them have one run a side."""
    pools = [record_pools(folder / scene, scene, spin) for scene, spin in CLOCK_PACED]
    pick, unlike, alike = random.Random(1), [], []
    for number, runs in enumerate([1, 2, 3, RUNS] * (2 * PAIRS // 4)):
        plain, slower = pools[number // 4 % len(pools)]
        drawn = pick.sample(plain, 2 * runs)
        unlike.append(diff_runs(folder, drawn[:runs], pick.sample(slower, runs)))
        alike.append(diff_runs(folder, drawn[:runs], drawn[runs:]))
    missed = sum(result["verdict"] in ("same", "faster") or result["status"] == 0 for result in unlike)
    found = sum(result["verdict"] == "slower" for result in unlike)
    false = sum(result["verdict"] in ("slower", "faster") for result in alike)
    tell(f"busy: slower builds that are `same`, `faster` or pass ({found} `slower`)", missed, len(unlike), "0",
         not missed)
    tell("busy: identical builds that are `slower` or `faster`", false, len(alike), "<= 2", false <= 2)


def own_time(outputs: list[str], name: str) -> float:
    """Without markers the program times only the list that holds the pass."""
    return statistics.mean(float(re.findall(rf"(?:pass {name}|list {LISTS[name]}): ([\d.]+)", output)[-1])
                           for output in outputs)


def find_slowdown(folder: Path, name: str, options: list[str], slowed: list[str], truth: float | None) -> None:
    """A pass's truth is what the program's own timestamps say."""
    options = options + ([] if truth else ["--own-timestamps"])
    outputs = [(record(folder / "a", options), record(folder / "b", options + slowed)) for _ in range(RUNS)]
    truth = truth or own_time([b for _, b in outputs], name) - own_time([a for a, _ in outputs], name)
    first = diff(folder / "a", folder / "b")["causes"][0]
    what = f"first cause / truth: {name}{', unmarked' if UNMARKED[0] in options else ''}"
    ratio = first["delta_ms"] / truth
    print(f"  {what:<66} {ratio:7.2f} x  goal 0.8-1.2 {'met   ' if 0.8 <= ratio <= 1.2 else 'MISSED'} "
          f"{first['name']}", flush=True)


def run(folder: Path) -> None:
    subprocess.run([ROOT / "scripts/with-wine.sh", "env", f"PYTHONPATH={ROOT / 'tests'}", sys.executable, __file__,
                    folder], check=True)


def run_in_wine(folder: Path) -> None:
    count_on_busy_machine(folder)
    count_on_quiet_machine(folder)
    for number, (name, options, slowed, truth) in enumerate(SLOWDOWNS):
        for marks in (list[str](), UNMARKED):
            find_slowdown(folder / f"slowdown-{number}-{len(marks)}", name, options + marks, slowed, truth)


if __name__ == "__main__":
    run_in_wine(Path(sys.argv[1]))
