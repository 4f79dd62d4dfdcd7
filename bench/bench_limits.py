"""The densest files of each format under a cap of 2 GB: the largest that are answered, and far larger ones."""

from collections.abc import Callable
from pathlib import Path

from bench_captures import make_placements
from measure import Command, Cost, report, run_once
from support import floods
from support.paths import DXPARITY

CAP = ["prlimit", "--as=2000000000"]
SECONDS = 5
OVERSIZE = 4
STEP = 1.1
MOST_PLACEMENTS = 4_150_000

# About how many `report` answers. The benchmark finds the number to within STEP.
MOST = {
    "dxp_frame_marks": 1.95e6, "dxp_frames": 0.98e6, "dxp_instants": 6.9e6, "dxp_names": 1.85e6, "dxp_stalls": 1.95e6,
    "dxp_passes": 0.66e6, "dxp_samples": 11.8e6, "dxp_tallies": 6.9e6, "dxp_objects": 2.65e6, "dxp_clocks": 3.4e6,
    "presentmon_rows": 0.78e6, "presentmon_hitches": 1.08e6, "mangohud_rows": 2.13e6, "queue_profile_events": 4.8e6,
    "ftrace_markers": 4.8e6, "ftrace_presents": 1.0e6, "ftrace_processes": 0.69e6, "ftrace_jobs": 2.6e6,
    "ftrace_comments": 1.02e6, "dat_switches": 3.5e6,
    "etl_vsyncs": 3.27e6, "etl_switches": 8.85e6, "etl_markers": 3.36e6, "etl_unknown": 48e6,
}


def command_groups(trace: Path) -> list[list[Command]]:
    """The second group has half the limit of the first."""
    out = trace.parent
    return [[["report", trace, "--json", "--all", "--markers"], ["view", trace, "-o", out / "out.html"]],
            [["export", trace, "-o", out / "out.csv"], ["export", trace, "-o", out / "out.pftrace"],
             ["diff", trace, trace, "-o", out / "out.html"]]]


def run_capped(command: Command) -> Cost:
    return run_once([*CAP, DXPARITY, *command], (0, 1, 2))


def write_largest(write: Callable[[Path, int], Path], trace: Path, guess: float, command: Command) -> int:
    def is_answered(count: int) -> bool:
        write(trace, count)
        return not run_capped(command).status

    count = int(guess * STEP)
    while is_answered(count):
        count = int(count * STEP)
    while not is_answered(count := int(count / STEP)):
        pass
    return count


def report_slowest(what: str, trace: Path, commands: list[Command]) -> None:
    costs = [(run_capped(command), command) for command in commands]
    cost, command = max(costs, key=lambda pair: pair[0].seconds)
    report(f"{what}, {trace.stat().st_size / 1e6:,.0f} MB, against {SECONDS} s", cost.seconds / SECONDS, 1,
           detail=f"{command[0]}; {sum(cost.status != 2 for cost, _ in costs)} of {len(costs)} commands answer")


def measure_captures(folder: Path) -> None:
    capture, output = folder / "flood.gfxr", folder / "out.gfxr"
    commands: list[Command] = [["check", capture], ["fix", capture, "-o", output]]
    for one_heap, shape in ((False, "in many heaps"), (True, "in one heap")):
        for count in (MOST_PLACEMENTS, int(MOST_PLACEMENTS * STEP)):
            make_placements(capture, count, one_heap)
            for command in commands:
                report_slowest(f"{count:,} placements {shape}", capture, [command])
            output.unlink(missing_ok=True)
    capture.unlink()


def run(folder: Path) -> None:
    trace = folder / "trace"
    light, heavy = command_groups(trace)
    for name, most in MOST.items():
        write = getattr(floods, name)
        count = write_largest(write, trace, most, ["report", trace])
        report_slowest(f"{count:,} {name}", trace, light)
        half = write_largest(write, trace, count / 2, ["export", trace, "--table", "passes", "-o", folder / "out.csv"])
        report_slowest(f"{half:,} of them", trace, heavy)
        report_slowest(f"{count * OVERSIZE:,} of them", write(trace, count * OVERSIZE), [light[0], heavy[-1]])
    measure_captures(folder)
