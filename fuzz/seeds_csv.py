"""PresentMon's log in each set of columns, MangoHud's and Afterburner's as saved and respelt, and CapFrameX's."""

import re
from collections.abc import Iterator

from support.log_samples import COLUMN_SETS, mangohud, presentmon
from support.paths import DATA


def logs() -> Iterator[str]:
    for columns in COLUMN_SETS:
        yield presentmon(columns, frames=6, ms=16.6667, in_present=12, sync=1)
        yield presentmon(columns, frames=4, in_present=12, gpu=16, gpu_end=13, types=["AMD AFMF", "Application"])
    yield re.sub(r"0,(0\.\d{7})", r"0,2025-1-31 23:59:0\1", presentmon("v1", frames=4))
    header, *rows = presentmon(frames=4).splitlines()
    yield "\n".join([header + ",GPUMemorySize,GPUMemorySizeUsed,GPUPower", *(row + ",8e9,9e9,NA" for row in rows)])
    for log in mangohud(), mangohud(unit=1000, step=100):
        yield "\n".join(log.splitlines()[:9])
    yield (DATA / "logs/afterburner.hml").read_text()
    yield "0.1% Min FPS,1% Min FPS,Average FPS\n2.5,19.6,61.8"


def seeds() -> Iterator[bytes]:
    for log in logs():
        yield log.encode()
        yield log.replace(",", ";").replace(".", ",").encode()
    yield next(logs()).encode("utf-16")
    yield (DATA / "logs/capframex.json").read_bytes()
