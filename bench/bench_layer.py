"""What the Vulkan layer and the sampler add to a recorded frame."""

import re
import statistics
import subprocess
import sys
from pathlib import Path

from jobs_example import run_with_wine
from measure import report
from support.paths import DXPARITY, STAGE

ROUNDS = 9
GOAL = 1.03
EXAMPLES = STAGE / "lib/dxparity/examples"
SCENES = {
    "a frame that the CPU limits": ["frames.exe", "--scene", "cpu-bound", "--cpu-ms", "12", "--frames", "150"],
    "a frame that the GPU limits": ["frames.exe", "--scene", "gpu-bound", "--frames", "60"],
    "a frame of 2,000 draws": ["frames.exe", "--scene", "cpu-bound", "--cpu-ms", "5", "--draws", "2000",
                               "--frames", "40"],
}


def frame_ms(folder: Path, words: list[str], *options: str) -> float:
    """By the program's own clock."""
    path = folder / "run.dxp"
    printed = subprocess.run([DXPARITY, "run", "--record", path, *options, "--", EXAMPLES / words[0], *words[1:]],
                             check=True, capture_output=True, text=True).stdout
    path.unlink()
    found = re.search(r"drew (\d+) frames .* in (\d+) ms", printed)
    assert found, printed
    return int(found[2]) / int(found[1])


def measure(folder: Path) -> None:
    for what, words in SCENES.items():
        pairs = [(frame_ms(folder, words, "--vulkan", "off", "--sample", "off"), frame_ms(folder, words))
                 for _ in range(ROUNDS)]
        report(f"with the layer and sampling, {what}", statistics.median(on / off for off, on in pairs), GOAL,
               detail=f"of {statistics.median(off for off, _ in pairs):.1f} ms")


def run(folder: Path) -> None:
    run_with_wine(__file__, folder)


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
