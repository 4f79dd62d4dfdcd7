"""The time that `ab` spends outside its runs, and how often it tells equal sides apart under a rising load."""

import json
import multiprocessing
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from jobs_example import run_with_wine
from measure import report
from support.paths import DXPARITY, STAGE

EXPERIMENTS, ROUNDS = 20, 5
RISE_S, SLICE_S = 12, 0.01
PROGRAM = STAGE / "lib/dxparity/examples/frames.exe", "--scene", "gpu-bound", "--frames", "12"


def ab(folder: Path, *options: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([DXPARITY, "ab", "--json", "-o", folder / "ab", *options, "--", *PROGRAM], check=True,
                          capture_output=True, text=True)


def load_a_core() -> None:
    """For a share of the time that rises from nothing to all."""
    start = time.monotonic()
    while True:
        now = time.monotonic()
        busy = min((now - start) / RISE_S, 1) * SLICE_S
        while time.monotonic() < now + busy:
            pass
        time.sleep(SLICE_S - busy)


def verdict_under_load(folder: Path) -> str:
    loads = [multiprocessing.Process(target=load_a_core, daemon=True) for _ in range(os.cpu_count() or 1)]
    for load in loads:
        load.start()
    try:
        return str(json.loads(ab(folder, "--max-runs", str(ROUNDS), "--warm-ups", "0").stdout)["verdict"])
    finally:
        for load in loads:
            load.terminate()


def measure(folder: Path) -> None:
    start = time.monotonic()
    told = re.search(r"([\d.]+) s of them in the runs", ab(folder, "--max-runs", str(ROUNDS)).stderr)
    assert told
    report("of ab's time, outside its runs", 100 * (1 - float(told[1]) / (time.monotonic() - start)), 10, "%")
    verdicts = [verdict_under_load(folder) for _ in range(EXPERIMENTS)]
    report(f"of {EXPERIMENTS} experiments with equal sides under a rising load, told apart",
           sum(verdict in ("slower", "faster") for verdict in verdicts), 1, "")


def run(folder: Path) -> None:
    run_with_wine(__file__, folder)


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
