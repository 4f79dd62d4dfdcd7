"""What recording Direct3D 12 costs the calling thread, and the memory that an hour's frames take."""

import shutil
import statistics
import subprocess
from pathlib import Path

from measure import report

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ROOT / "build/win64/tests/win"
JOBS_RUNS = 5
RESOURCES_A_FRAME = 100
FRAME_MS = 1000 / 60


def in_wine(folder: Path, script: str) -> list[str]:
    script = f'cd "$1" && export WINEDLLOVERRIDES="$WINEDLLOVERRIDES;d3d12=n,b" VKD3D_DEBUG=none && {script}'
    return subprocess.run([ROOT / "scripts/with-wine.sh", "sh", "-c", script, "sh", folder], check=True,
                          stdout=subprocess.PIPE, text=True).stdout.splitlines()


def play(folder: Path, command: str, record: str, per_pipeline: int = 0) -> list[float]:
    variables = f"DXPARITY_RECORD={record} MOCK_BYPASS=1 DXPARITY_PER_PIPELINE={per_pipeline}"
    return [float(word) for word in in_wine(folder, f"{variables} wine {command}")[0].split()]


def added_costs(folder: Path) -> list[float]:
    """To a draw, a pass, a submission and a Reset, in rdtsc."""
    own, recorded = play(folder, "submitter.exe cost-own", ""), play(folder, "submitter.exe cost", "cost.dxp")
    return [(after - before) / own[0] for before, after in zip(own[1:], recorded[1:])]


def measure_own_vtables(folder: Path) -> None:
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


def jobs_cost(folder: Path, options: str) -> tuple[float, float]:
    """A frame's processor time on all threads, without and with recording: the medians of runs that take turns."""
    command = f"wine jobs.exe --headless {options}"
    lines = in_wine(folder, " && ".join([command, f"DXPARITY_RECORD=jobs.dxp {command}"] * JOBS_RUNS))
    times = [float(line.split(", ")[1].split()[0]) for line in lines]
    return statistics.median(times[::2]), statistics.median(times[1::2])


def measure_jobs(folder: Path, runtime: str, frames: int) -> None:
    """The example spins by the clock, so other load changes its processor time. Without the spins it does not."""
    plain, recorded = jobs_cost(folder, f"--frames {frames}")
    idle, idle_recorded = jobs_cost(folder, f"--frames {2 * frames} --simulate-ms 0 --physics-ms 0")
    report(f"processor time of the jobs example, recorded, on {runtime}", recorded / plain, 1.03,
           detail=f"{recorded:.2f} / {plain:.2f} ms; {idle_recorded - idle:+.2f} ms without its spins")


def measure_memory(folder: Path) -> None:
    """Wine's runtime creates a resource in microseconds, so the cost is also set against a frame of 60 Hz."""
    command = f"wine memory.exe cost {RESOURCES_A_FRAME}"
    lines = in_wine(folder, " && ".join([command, f"DXPARITY_RECORD=memory.dxp {command}"] * JOBS_RUNS))
    plain, recorded = (statistics.median(map(float, lines[first::2])) for first in (0, 1))
    report(f"a frame of 60 Hz that creates, names and releases {RESOURCES_A_FRAME} resources, recorded",
           1 + (recorded - plain) / FRAME_MS, 1.03,
           detail=f"{recorded:.2f} / {plain:.2f} ms of processor time in a frame that does nothing else")


def run(folder: Path) -> None:
    for name in ("submitter.exe", "unmarked.exe", "memory.exe"):
        shutil.copy(PROGRAMS / name, folder)
    shutil.copy(ROOT / "build/win64/examples/jobs/jobs.exe", folder)
    for name in ("d3d12.dll", "dxparity.dll"):
        shutil.copy(ROOT / "build/stage/lib/dxparity" / name, folder)

    draw, one_pass, submission, _ = added_costs(folder)
    report("added to a draw, in rdtsc", draw, 2)
    report("added to a pass that takes its own timestamps, in rdtsc", one_pass, 100,
           detail=f"and {submission:.0f} to a submission, against one that is not timed")
    measure_inference(folder)
    (plain_bytes,), (recorded_bytes,) = (play(folder, "submitter.exe hour", record) for record in ("", "hour.dxp"))
    report("extra memory after 216,000 frames", (recorded_bytes - plain_bytes) / 1e6, 64, unit="MB")
    measure_jobs(folder, "lavapipe", 50)
    measure_memory(folder)

    shutil.copy(PROGRAMS / "mock_gpu.dll", folder / "d3d12_real.dll")
    shutil.copy(PROGRAMS / "mock_driver.dll", folder)
    measure_own_vtables(folder)
    measure_jobs(folder, "the stand-in", 200)
