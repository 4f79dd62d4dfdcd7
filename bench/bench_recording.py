"""What recording Direct3D 12 costs the calling thread, and the memory that an hour's frames take."""

import shutil
import subprocess
from pathlib import Path

from measure import report

ROOT = Path(__file__).resolve().parents[1]


def play(folder: Path, mode: str, record: str) -> list[float]:
    script = 'WINEDLLOVERRIDES="$WINEDLLOVERRIDES;d3d12=n,b" VKD3D_DEBUG=none DXPARITY_RECORD=$1 wine "$2" "$3"'
    done = subprocess.run([ROOT / "scripts/with-wine.sh", "sh", "-c", script, "sh", record, folder / "submitter.exe",
                           mode], check=True, stdout=subprocess.PIPE, text=True)
    return [float(word) for word in done.stdout.splitlines()[0].split()]


def run(folder: Path) -> None:
    shutil.copy(ROOT / "build/win64/tests/win/submitter.exe", folder)
    for name in ("d3d12.dll", "dxparity.dll"):
        shutil.copy(ROOT / "build/stage/lib/dxparity" / name, folder)

    own, recorded = play(folder, "cost-own", ""), play(folder, "cost", "cost.dxp")
    _, draw, one_pass, submission = ((after - before) / own[0] for before, after in zip(own, recorded))
    report("added to a draw, in rdtsc", draw, 2)
    report("added to a pass that takes its own timestamps, in rdtsc", one_pass, 100,
           detail=f"and {submission:.0f} to a submission, against one that is not timed")
    (plain_bytes,), (recorded_bytes,) = play(folder, "hour", ""), play(folder, "hour", "hour.dxp")
    report("extra memory after 216,000 frames", (recorded_bytes - plain_bytes) / 1e6, 64, unit="MB")
