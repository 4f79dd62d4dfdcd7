"""Long logs, as soak tests leave them: an hour under a cap of 2 GB, and three hours without one."""

from pathlib import Path

from measure import Command, report, run_once
from support import floods
from support.paths import DXPARITY

CAP = ["prlimit", "--as=2048000000"]
HOUR, THREE_HOURS = 3600 * 144, 3 * 3600 * 240


def run(folder: Path) -> None:
    log = floods.presentmon_rows(folder / "log.csv", HOUR, 144)
    commands: list[Command] = [["report", log], ["export", log, "-o", folder / "out.pftrace"], ["diff", log, log]]
    hour = [run_once([*CAP, DXPARITY, *command], (0,)) for command in commands]
    for command, cost in zip(commands, hour):
        report(f"{command[0]} on an hour at 144 fps: memory against the cap", cost.megabytes / 2048, 1)

    floods.presentmon_rows(log, THREE_HOURS)
    whole = run_once([DXPARITY, "report", log], (0,))
    part = run_once([*CAP, DXPARITY, "report", log, "--from", "600s", "--to", "660s"], (0,))
    report("Three hours at 240 fps: time a row, against the hour's",
           whole.seconds / THREE_HOURS / (hour[0].seconds / HOUR), 1.5, detail=f"{whole.megabytes:,.0f} MB")
    report("A minute of it: memory against the whole", part.megabytes / whole.megabytes, 0.5)
    log.unlink()
