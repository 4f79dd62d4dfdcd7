"""Series of builds with known frame times. Times are milliseconds."""

from random import Random

from support.frame_logs import Noise

RUNS = Noise(frames=200, between=0.02, runs=3)
QUIET_RUNS = Noise(frames=200, between=0.005, runs=3)


def save_builds(folder, levels, noise=RUNS, seed=1):
    """A folder of logs for each level."""
    random = Random(seed)
    folder.mkdir(exist_ok=True)
    return [noise.save(folder / f"build{index:02}", random, level) for index, level in enumerate(levels)]


def drifting(count, percent=2.5):
    return [10 * (1 + percent / 100) ** index for index in range(count)]


def save_games(folder, games, runs=3):
    """A folder of recordings for each model_game.Game."""
    paths = [folder / f"build{index:02}" for index in range(len(games))]
    for index, (path, game) in enumerate(zip(paths, games)):
        path.mkdir(parents=True)
        for run in range(runs):
            game.save(path / f"run-{run}.dxp", runs * index + run)
    return paths
