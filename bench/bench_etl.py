"""What `report` costs on a real .etl file, and on longer ones made by repeating it."""

import lzma
import struct
from pathlib import Path

from measure import compare, report, report_time, run_once
from support.paths import DXPARITY, SHARED

BUFFER_HEADER = 72
TIME_IN_RECORD = 16


def time_words(data: bytes) -> list[int]:
    """Which 64-bit words of the file are the times of events."""
    words, start = [], 0
    while start < len(data):
        size, used = struct.unpack_from("<I44xI", data, start)
        at = start + BUFFER_HEADER
        while at < start + used:
            words.append((at + TIME_IN_RECORD) // 8)
            at += (struct.unpack_from("<H", data, at + 4 * (data[at + 2] < 0x0A))[0] + 7) & ~7
        start += size
    return words


def repeat(data: bytes, times: int, path: Path) -> Path:
    """Each copy follows the one before in time."""
    places, copy = time_words(data), bytearray(data)
    words = memoryview(copy).cast("Q")
    length = max(words[place] for place in places) - min(words[place] for place in places) + 1
    with path.open("wb") as file:
        for _ in range(times):
            file.write(copy)
            for place in places:
                words[place] += length
    return path


def run(folder: Path) -> None:
    packed = SHARED / "traces/etl/steamvr.etl.xz"
    if not packed.exists():
        print(f"  skipped: {packed} is absent")
        return
    data = lzma.decompress(packed.read_bytes())
    one, ten = repeat(data, 1, folder / "one.etl"), repeat(data, 10, folder / "ten.etl")
    cat, short, long = compare(["cat", one], [DXPARITY, "report", one], [DXPARITY, "report", ten])
    report_time("report on steamvr.etl, against cat", short, cat, 12)
    report_time("ten times the trace: time", long, short, 12)
    report("ten times the trace: memory", long.megabytes / short.megabytes, 12,
           detail=f"{long.megabytes:.0f} MB / {short.megabytes:.0f} MB")

    huge = run_once([DXPARITY, "report", repeat(data, 2**31 // len(data) + 1, folder / "huge.etl")], (0,))
    report("memory for an .etl of 2 GB", huge.megabytes, 1000, unit="MB", detail=f"in {huge.seconds:.1f} s")
