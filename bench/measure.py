"""Timing and reporting for every benchmark. Commands that are compared take turns, so they meet the same load."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float
    megabytes: float  # peak resident memory
    status: int = 0


def run_once(command: Command, statuses: Sequence[int]) -> Cost:
    # GNU time reports the memory: a child of this process would start with this process's own peak.
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        done = subprocess.run(["/usr/bin/time", "-q", "-f", "%M", "-o", usage.name, *command], check=False,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        seconds = time.perf_counter() - start
        if done.returncode not in statuses:
            raise SystemExit(f"{command} exited with {done.returncode}: {done.stderr}")
        return Cost(seconds, int(usage.read()) * 1024 / 1e6, done.returncode)


def compare(*commands: Command, rounds: int = 7, statuses: Sequence[int] = (0, 1),
            before_each: Callable[[], None] = lambda: None) -> list[Cost]:
    """Each command's best time, which other load disturbs least, and its peak memory. One round warms the caches."""
    costs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(rounds + 1):
        for command, runs in zip(commands, costs):
            before_each()
            runs.append(run_once(command, statuses))
    return [Cost(min(run.seconds for run in runs[1:]), max(run.megabytes for run in runs))
            for runs in costs]


def report(what: str, value: float, goal: float, unit: str = "x", detail: str = "") -> None:
    """One figure, and the most that it should be."""
    print(f"  {what:<66} {value:7.2f} {unit:<2} goal {goal:<5g} {'met   ' if value <= goal else 'MISSED'} {detail}",
          flush=True)


def report_time(what: str, cost: Cost, base: Cost, goal: float) -> None:
    report(what, cost.seconds / base.seconds, goal, detail=f"{cost.seconds:.3f} s / {base.seconds:.3f} s")
