"""An hour's frames of examples/jobs under `--last 10 --on-hitch`: the memory, and whether its hitches are caught."""

import sys
from pathlib import Path

from jobs_example import FULL_SPEED, play, run_with_wine
from measure import report
from support.tool import dxparity_json

HITCHES, FRAMES_APART, HITCH_MS = 5, 44_000, 300
FRAMES_IN_AN_HOUR = 225_000


def measure(folder: Path) -> None:
    plain = play(folder, 1000, *FULL_SPEED, record="")
    # A busy machine adds hitches of its own, which must not use up the files.
    ring = play(folder, FRAMES_IN_AN_HOUR, *FULL_SPEED, "--hitch-every", str(FRAMES_APART), "--hitch-ms", str(HITCH_MS),
                last="10", on_hitch="1", min_hitch="200", hitch_files="30")
    report("extra memory for an hour's frames at full speed", ring.megabytes - plain.megabytes, 128, "MB",
           f"in {ring.seconds:.0f} s")

    files = list(folder.glob("*.dxp"))
    # A hitch that is in two files has one length in both.
    caught = {hitch["ms"] for path in files for hitch in dxparity_json("report", path)["processes"][0]["hitches"]
              if "Load level" in str(hitch.get("cause"))}
    report("planted hitches that no file shows with their cause", HITCHES - len(caught), 0, "",
           f"{len(files)} files; {sorted(caught)} ms")


def run(folder: Path) -> None:
    run_with_wine(__file__, folder)


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
