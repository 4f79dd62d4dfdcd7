"""Runs examples/jobs over the stand-in runtime, for the benchmarks that are started under scripts/with-wine.sh."""

import os
import subprocess
import sys
from pathlib import Path

from measure import Cost, run_once
from support import recorded
from support.paths import ROOT, STAGE

FULL_SPEED = "--simulate-ms", "0", "--physics-ms", "0"


def play(folder: Path, frames: int, *options: str, **settings: str) -> Cost:
    environment = recorded.stage(folder, dict(os.environ), STAGE / "lib/dxparity/examples/jobs.exe", mock=True)
    environment |= {f"DXPARITY_{key.upper()}": value for key, value in settings.items()}
    changes = [f"{name}={value}" for name, value in environment.items() if os.environ.get(name) != value]
    words = "--headless", "--frames", str(frames), *options
    return run_once(["env", *changes, "wine", folder / "game.exe", *words], [0])


def run_with_wine(script: str, folder: Path) -> None:
    subprocess.run([ROOT / "scripts/with-wine.sh", "env", f"PYTHONPATH={ROOT / 'tests'}", sys.executable, script,
                    folder], check=True)
