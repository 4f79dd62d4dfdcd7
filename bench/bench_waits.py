"""Whether `diff` finds a slower job through each kind of wait, and what the hooks cost a lock that is free."""

import json
import shutil
import subprocess
from pathlib import Path

from measure import report

ROOT = Path(__file__).resolve().parents[1]
INSTALLED, PROGRAMS = ROOT / "build/stage/lib/dxparity", ROOT / "build/win64/tests/win"
WAYS = ("event", "semaphore", "condition", "address", "srw", "section")
SLOWER_MS = 20


def play(folder: Path, runs: list[tuple[str, str]]) -> list[str]:
    """Each run is a recording's name, which may be empty, and a command. Gives the lines that they print."""
    script = 'cd "$1" && export WINEDLLOVERRIDES="$WINEDLLOVERRIDES;d3d12=n,b"' + "".join(
        f" && DXPARITY_RECORD={record} wine {command}" for record, command in runs)
    return subprocess.run([ROOT / "scripts/with-wine.sh", "sh", "-c", script, "sh", folder], check=True,
                          stdout=subprocess.PIPE, text=True).stdout.splitlines()


def measure_jobs(folder: Path) -> None:
    play(folder, [(f"{way}-{extra}.dxp", f"jobs.exe --headless --frames 100 --wait {way} --physics-ms {5 + extra}")
                  for way in WAYS for extra in (0, SLOWER_MS)])
    for way in WAYS:
        printed = subprocess.run([ROOT / "build/stage/bin/dxparity", "diff", "--json", f"{way}-0.dxp",
                                  f"{way}-{SLOWER_MS}.dxp"], cwd=folder, check=True, capture_output=True).stdout
        first = json.loads(printed)["causes"][0]
        found = first["delta_ms"] if "Physics" in first["name"] else 0
        report(f"error in the first cause, through a wait by {way}", abs(found / SLOWER_MS - 1), 0.2,
               detail=f"{first['name']}, {first['delta_ms']:+.1f} ms")


def measure_locks(folder: Path) -> None:
    rows = [[float(word) for word in line.split()]
            for line in play(folder, [(record, "waits.exe cost") for record in ("", "locks.dxp") * 3])]
    for column, name in enumerate(("SRW lock", "critical section")):
        plain, recorded = (min(row[column] for row in rows[first::2]) for first in (0, 1))
        report(f"an uncontended {name}, against no recording", recorded / plain, 1.5)


def run(folder: Path) -> None:
    for path in (INSTALLED / "d3d12.dll", INSTALLED / "dxparity.dll", INSTALLED / "examples/jobs.exe",
                 PROGRAMS / "waits.exe"):
        shutil.copy(path, folder)
    shutil.copy(PROGRAMS / "mock_gpu.dll", folder / "d3d12_real.dll")
    measure_locks(folder)
    measure_jobs(folder)
