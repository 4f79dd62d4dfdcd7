"""`report` on ftrace files: against trace-cmd, and as a trace grows."""

from pathlib import Path

from measure import compare, report, report_time
from support.ftrace import FORMS, game
from support.paths import DXPARITY, SHARED

FRAMES = 2000


def run(folder: Path) -> None:
    real = SHARED / "traces/linux/amdgpu.v7-zstd.dat"
    if real.is_file():
        ours, theirs = compare([DXPARITY, "report", real], ["trace-cmd", "report", "-i", real], rounds=15, statuses=[0])
        report_time(f"report on {real.name} / trace-cmd report", ours, theirs, 0.2)
    else:
        print(f"  skipped the comparison with trace-cmd: {real} is absent")

    traces = {folder / "short": game(FRAMES), folder / "long": game(10 * FRAMES)}
    for form in ("v7-zlib", "text"):
        for path, trace in traces.items():
            path.write_bytes(FORMS[form](trace))
        short, long = compare(*([DXPARITY, "report", path] for path in traces), statuses=[0])
        report_time(f"ten times the trace ({form}): time", long, short, 12)
        report(f"ten times the trace ({form}): memory", long.megabytes / short.megabytes, 12,
               detail=f"{long.megabytes:.0f} MB / {short.megabytes:.0f} MB")
