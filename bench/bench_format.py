"""The bytes that examples/jobs takes in a .dxp, and what reading ten minutes of it costs."""

import mmap
import struct
import sys
from pathlib import Path

from jobs_example import FULL_SPEED, play, run_with_wine
from measure import report, report_time, run_once
from support import dxp
from support.paths import DXPARITY

FRAMES_IN_TEN_MINUTES = 37_500
CLOCK = struct.Struct("<IIQQQ")  # to its frequency


def measure_sizes(path: Path) -> None:
    recording = dxp.read(path)
    markers = recording.stored["begin"] + recording.stored["end"]
    if recording.lost:
        raise SystemExit("records were lost, so their size was not measured")
    report("a marker, with its end", markers / len(recording.of("begin")), 8, "B")
    report("a list, with its share of all the rest of the file",
           (path.stat().st_size - markers) / len(recording.of("list")), 50, "B")


def stretch(path: Path, seconds: float) -> None:
    """Slows the clock of a recording that was made at full speed. A reader takes the clock from the digests."""
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        places, offset = [], dxp.FILE.size
        while offset < len(data):
            _, size, digest_size, *_ = dxp.SEGMENT.unpack_from(data, offset)
            at = offset + dxp.SEGMENT.size + size
            offset = at + digest_size
            while at < offset:
                word = CLOCK.unpack_from(data[at:at + CLOCK.size].ljust(CLOCK.size))[0]
                places += [at] if word & 0xff == dxp.TYPES["clock"][0] else []
                at += dxp.BATCH.size if data[at:at + 4] == dxp.BATCH_MAGIC else (word >> 8) + 7 & -8
        clocks = [CLOCK.unpack_from(data, at) for at in places]
        for at, clock in zip(places, clocks):
            CLOCK.pack_into(data, at, *clock[:-1], round((clocks[-1][3] - clocks[0][3]) / seconds))


def measure_reading(path: Path) -> None:
    whole = run_once([DXPARITY, "report", path], [0])
    part = run_once([DXPARITY, "report", path, "--from", "295s", "--to", "305s"], [0])
    report("memory of `report` on ten minutes", whole.megabytes, 2000, "MB", f"of {path.stat().st_size / 1e6:.0f} MB")
    report_time("ten seconds from their middle, against the whole", part, whole, 0.1)


def measure(folder: Path) -> None:
    play(folder, 300, record="short.dxp")
    measure_sizes(folder / "short.dxp")
    play(folder, FRAMES_IN_TEN_MINUTES, *FULL_SPEED, record="long.dxp")
    stretch(folder / "long.dxp", 600)
    measure_reading(folder / "long.dxp")


def run(folder: Path) -> None:
    run_with_wine(__file__, folder)


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
