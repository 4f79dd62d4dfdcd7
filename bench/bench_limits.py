"""The densest traces of each format under a cap of 2 GB: the largest that `report` answers, and far larger ones."""

from pathlib import Path

from measure import report, run_once
from support import floods
from support.paths import DXPARITY

CAP = ["prlimit", "--as=2000000000"]
SECONDS = 5
OVERSIZE = 4
STEP = 1.1

# About how many are answered. The benchmark finds the number to within STEP.
MOST = {
    "dxp_frame_marks": 1.95e6, "dxp_frames": 0.98e6, "dxp_instants": 6.9e6, "dxp_names": 1.85e6, "dxp_stalls": 1.95e6,
    "dxp_passes": 0.66e6, "dxp_samples": 18.5e6, "dxp_tallies": 6.9e6, "dxp_objects": 6.9e6, "dxp_clocks": 3.4e6,
    "presentmon_rows": 0.78e6, "presentmon_hitches": 1.08e6, "mangohud_rows": 2.35e6, "queue_profile_events": 4.8e6,
    "ftrace_markers": 4.8e6, "ftrace_presents": 1.1e6, "ftrace_processes": 0.63e6, "ftrace_jobs": 2.6e6,
    "ftrace_comments": 1.02e6, "dat_switches": 3.5e6,
    "etl_vsyncs": 3.6e6, "etl_switches": 5.5e6, "etl_markers": 3.7e6, "etl_unknown": 48e6,
}


def commands(trace: Path) -> list[list[str | Path]]:
    out = trace.parent
    return [["report", trace, "--json", "--all", "--markers"], ["view", trace, "-o", out / "out.html"],
            ["export", trace, "-o", out / "out.csv"], ["export", trace, "-o", out / "out.pftrace"],
            ["diff", trace, trace, "-o", out / "out.html"]]


def is_answered(trace: Path) -> bool:
    return not run_once([*CAP, DXPARITY, "report", trace], (0, 2)).status


def report_slowest(what: str, trace: Path, tried: list[list[str | Path]]) -> None:
    costs = [(run_once([*CAP, DXPARITY, *command], (0, 2)), command) for command in tried]
    cost, command = max(costs, key=lambda pair: pair[0].seconds)
    report(f"{what}, {trace.stat().st_size / 1e6:,.0f} MB, against {SECONDS} s", cost.seconds / SECONDS, 1,
           detail=f"{command[0]}; {sum(not cost.status for cost, _ in costs)} of {len(costs)} commands answer")


def run(folder: Path) -> None:
    trace = folder / "trace"
    for name, most in MOST.items():
        write, count = getattr(floods, name), int(most * STEP)
        while is_answered(write(trace, count)):
            count = int(count * STEP)
        while not is_answered(write(trace, count := int(count / STEP))):
            pass
        report_slowest(f"{count:,} {name}", trace, commands(trace))
        tried = commands(write(trace, count * OVERSIZE))
        report_slowest(f"{OVERSIZE} times as many", trace, [tried[0], tried[-1]])
