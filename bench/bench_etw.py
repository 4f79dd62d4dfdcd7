"""What a recording does to the frames of a program that logs 2,000 lines a frame to ETW, if anybody listens."""

import shutil
import subprocess
import sys
from pathlib import Path

from measure import report

ROOT = Path(__file__).resolve().parent.parent
FRAMES, ROUNDS = 1500, 5
LINES, ESTIMATE_NS = 2000, 100 + 10 * 54  # a line's cost as src/record/etw_budget.c counts it
CASES = {"that heeds its level": "keywords 4 5 0", "whose markers are verbose too": "keywords 5 5 2",
         "that only looks whether it is on": "switch 4 5 2"}


def play(folder: Path, case: str, record: str = "", etw: str = "", frames: int = FRAMES) -> list[float]:
    """The median frame, and the processor's time a frame, which counts the first frames and the trials too."""
    script = f'WINEDLLOVERRIDES="$WINEDLLOVERRIDES;d3d12=n,b" wine etw_flood.exe {case} {frames} {frames}'
    output = subprocess.check_output(["env", f"DXPARITY_RECORD={record}", f"DXPARITY_ETW={etw}", "sh", "-c", script],
                                     cwd=folder, text=True)
    if record:
        (folder / record).unlink()
    return [float(word) for word in output.split()]


def best(rounds: list[list[float]]) -> list[float]:
    return [min(column) for column in zip(*rounds)]


def measure(folder: Path) -> None:
    first = next(iter(CASES.values()))
    plain, whole = [], []
    recorded: dict[str, list[list[float]]] = {what: [] for what in CASES}
    for _ in range(ROUNDS):
        plain.append(play(folder, first))
        whole.append(play(folder, first, "run.dxp", "all", FRAMES // 5))
        for what, case in CASES.items():
            recorded[what].append(play(folder, case, "run.dxp"))

    plain_median, plain_mean = best(plain)
    for what, rounds in recorded.items():
        median, mean = best(rounds)
        report(f"median frame, of a provider {what}", median / plain_median, 1.05,
               detail=f"{median:.3f} ms / {plain_median:.3f} ms")
        report("  and its processor time a frame", mean / plain_mean, 1.05,
               detail=f"{mean:.3f} ms / {plain_mean:.3f} ms")
    whole_mean = best(whole)[1]
    report("a line's cost with --etw all, against the budget's estimate",
           (whole_mean - plain_mean) * 1e6 / LINES / ESTIMATE_NS, 2,
           detail=f"a frame then takes {whole_mean / plain_mean:.2f} times the processor time")


def run(folder: Path) -> None:
    shutil.copy(ROOT / "build/win64/tests/win/etw_flood.exe", folder)
    for name in ("d3d12.dll", "dxparity.dll"):
        shutil.copy(ROOT / "build/stage/lib/dxparity" / name, folder)
    subprocess.run([ROOT / "scripts/with-wine.sh", sys.executable, __file__, folder], check=True)


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
