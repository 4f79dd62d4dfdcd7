"""What recording Direct3D 12 costs the calling thread, and the memory that an hour's frames take."""

import shutil
import subprocess
from pathlib import Path

from measure import report

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ROOT / "build/win64/tests/win"


def play(folder: Path, command: str, record: str, per_pipeline: int = 0) -> list[float]:
    script = (f'cd "$1" && WINEDLLOVERRIDES="$WINEDLLOVERRIDES;d3d12=n,b" VKD3D_DEBUG=none DXPARITY_RECORD={record} '
              f'MOCK_BYPASS=1 DXPARITY_PER_PIPELINE={per_pipeline} wine {command}')
    done = subprocess.run([ROOT / "scripts/with-wine.sh", "sh", "-c", script, "sh", folder], check=True,
                          stdout=subprocess.PIPE, text=True)
    return [float(word) for word in done.stdout.splitlines()[0].split()]


def added_costs(folder: Path) -> list[float]:
    """To a draw, a pass, a submission and a Reset, in rdtsc."""
    own, recorded = play(folder, "submitter.exe cost-own", ""), play(folder, "submitter.exe cost", "cost.dxp")
    return [(after - before) / own[0] for before, after in zip(own[1:], recorded[1:])]


def measure_own_vtables(folder: Path) -> None:
    shutil.copy(PROGRAMS / "mock_gpu.dll", folder / "d3d12_real.dll")
    shutil.copy(PROGRAMS / "mock_driver.dll", folder)
    draw, _, _, reset = added_costs(folder)
    report("added to a draw where each list has its own vtable, in rdtsc", draw, 2,
           detail=f"and {reset:.0f} to a Reset that replaces that vtable")


def measure_inference(folder: Path) -> None:
    command = "unmarked.exe 96 64 cost"
    plain, inferred, by_pipeline = play(folder, command, ""), play(folder, command, "inferred.dxp"), play(
        folder, command, "pipelines.dxp", per_pipeline=1)
    for what, times, column, goal in (("a change of pipeline", inferred, 1, 20),
                                      ("a change of pipeline with --per-pipeline", by_pipeline, 1, 200),
                                      ("an inferred pass", inferred, 3, 200)):
        report(f"added to {what}, in rdtsc", (times[column] - plain[column]) / plain[0], goal,
               detail=f"which executes in {times[column + 1] / plain[column + 1]:.2f} times the time")


def run(folder: Path) -> None:
    for name in ("submitter.exe", "unmarked.exe"):
        shutil.copy(PROGRAMS / name, folder)
    for name in ("d3d12.dll", "dxparity.dll"):
        shutil.copy(ROOT / "build/stage/lib/dxparity" / name, folder)

    draw, one_pass, submission, _ = added_costs(folder)
    report("added to a draw, in rdtsc", draw, 2)
    report("added to a pass that takes its own timestamps, in rdtsc", one_pass, 100,
           detail=f"and {submission:.0f} to a submission, against one that is not timed")
    measure_inference(folder)
    (plain_bytes,), (recorded_bytes,) = (play(folder, "submitter.exe hour", record) for record in ("", "hour.dxp"))
    report("extra memory after 216,000 frames", (recorded_bytes - plain_bytes) / 1e6, 64, unit="MB")
    measure_own_vtables(folder)
