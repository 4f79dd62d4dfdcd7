"""What dxparity.h costs the thread that calls it, against a bare rdtsc, and what a long recording costs in memory."""

import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from measure import report
from support import dxp

ROOT = Path(__file__).resolve().parent.parent
FRAMES_IN_AN_HOUR = 60 * 3600
ROUNDS = 101


def play(folder: Path, *words: str, **variables: str) -> list[float]:
    settings = [f"DXPARITY_{name.upper()}={value}" for name, value in variables.items()]
    output = subprocess.check_output(["env", *settings, "wine", folder / "marking.exe", *words], text=True)
    return [float(word) for word in output.split()]


def measure(folder: Path) -> None:
    record = str(folder / "run.dxp")
    cases: list[tuple[str, float, dict[str, str]]] = [
        ("a recorded marker", 2.5, {"record": record}),
        ("an idle marker, with no recording set up", 0.2, {}),
        ("an idle marker, with the recorder paused", 0.2, {"record": record, "paused": "1"})]
    for what, goal, variables in cases:
        rounds = play(folder, "costs", str(ROUNDS), **variables)
        bare, marked = statistics.median(rounds[::2]), statistics.median(rounds[1::2])
        report(f"{what} / rdtsc", marked / bare, goal, detail=f"{marked:.1f} / {bare:.1f} ticks")
    if dxp.read(record).lost:
        raise SystemExit("markers were lost, so their cost was not measured")

    hour = "frames", str(FRAMES_IN_AN_HOUR)
    (plain,), (recorded,) = play(folder, *hour), play(folder, *hour, record=record)
    report("extra memory for an hour's frames of 20 spans, written at full speed", (recorded - plain) / 1e6, 64, "MB")


def run(folder: Path) -> None:
    shutil.copy(ROOT / "build/win64/tests/win/marking.exe", folder)
    shutil.copy(ROOT / "build/stage/lib/dxparity/dxparity.dll", folder)
    subprocess.run([ROOT / "scripts/with-wine.sh", "env", f"PYTHONPATH={ROOT / 'tests'}", sys.executable, __file__,
                    folder], check=True)


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
