"""Runs a Direct3D 12 program under the proxy and the recorder, on Wine's runtime or on tests/win/mock_gpu.c."""

import subprocess
from contextlib import contextmanager

from support import dxp
from support.paths import STAGE
from support.proxy import PROGRAMS, Game
from support.tool import has_ended_well


def stage(folder, wine, program, mock=False):
    """Makes it the folder's game.exe, and returns its environment."""
    game = Game(folder, wine)
    game.add("game.exe", program)
    game.add("dxparity.dll", STAGE / "lib/dxparity/dxparity.dll")
    if mock:
        game.add("d3d12_real.dll", PROGRAMS / "mock_gpu.dll")
        game.add("mock_driver.dll", PROGRAMS / "mock_driver.dll")
    game.environment["WINEDLLOVERRIDES"] += ";winedbg.exe="  # a crash ends the test, instead of waiting in a dialog
    return game.environment | {"DXPARITY_RECORD": "run.dxp", "DXPARITY_TRIGGER_FOLDER": str(folder / "trigger")}


def play(folder, wine, program, *arguments, mock=False, **variables):
    """What the program printed, and its recording."""
    environment = stage(folder, wine, program, mock) | variables
    done = subprocess.run(["wine", folder / "game.exe", *arguments], capture_output=True, text=True, timeout=120,
                          check=False, env=environment)
    assert has_ended_well(done.returncode), done.stderr
    return done.stdout, dxp.read(folder / "run.dxp") if (folder / "run.dxp").exists() else None


@contextmanager
def following(folder, environment, *arguments):
    """Gives a function that has the program play one more round."""
    def step():
        print("go", file=process.stdin, flush=True)
        assert process.stdout.readline().strip() == "go"

    with subprocess.Popen(["wine", folder / "game.exe", *arguments], env=environment, cwd=folder, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield step
            process.communicate(timeout=120)
            assert has_ended_well(process.returncode)
        finally:
            process.kill()


def cpu_ticks(recording, queue, times):
    """An execution's start and end on the CPU's clock, and their error."""
    clock = min(recording.of("calibration", queue=queue), key=lambda item: item.error_ticks)
    start, end = (clock.ticks + (value - clock.gpu_ticks) * recording.ticks_per_second / clock.gpu_frequency
                  for value in times.timestamps[:2])
    return start, end, clock.error_ticks
