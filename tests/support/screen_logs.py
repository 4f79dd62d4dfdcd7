"""PresentMon's logs of frames whose fate on the screen is known. Times are milliseconds."""

import itertools
from random import Random

IN_PRESENT = 0.2


def steady(ms=8.0, count=1200, seed=1, spread=0.02):
    random = Random(seed)
    return [ms * (1 + random.gauss(0, spread)) for _ in range(count)]


def repeating(cycle, count=1200, seed=1):
    random = Random(seed)
    return [cycle[index % len(cycle)] + random.gauss(0, 0.05) for index in range(count)]


def cell(value, absent="NA"):
    return absent if value is None else f"{value:.4f}"


def write_log(path, times, latency=8.0, drops=lambda index: False, columns="current", generated=lambda index: False,
              skips=lambda index: False):
    """`latency` is a number, or one for each frame. Rows that it `skips` are left out, as by --exclude_dropped."""
    presents = list(itertools.accumulate(times))
    latencies = latency if isinstance(latency, list) else [latency] * len(times)
    flips = {index: at + latencies[index] for index, at in enumerate(presents) if not drops(index)}
    since = {b: flips[b] - flips[a] for a, b in zip(flips, list(flips)[1:])}
    stays = {a: flips[b] - flips[a] for a, b in zip(flips, list(flips)[1:])}
    rows = []
    for index, (at, ms) in enumerate(zip(presents, times)):
        until, busy = latencies[index] if index in flips else None, ms - IN_PRESENT
        row = dict(Application="game.exe", ProcessID=7, SwapChainAddress="0x1", SyncInterval=0)
        if columns == "v1":
            row.update(Dropped=int(until is None), TimeInSeconds=f"{at / 1000:.7f}", msInPresentAPI=IN_PRESENT,
                       msBetweenPresents=cell(ms), msUntilDisplayed=cell(until, "0"),
                       msBetweenDisplayChange=cell(since.get(index), "0"))
        elif columns == "v2":
            row.update(CPUStartTime=cell(at - busy), FrameTime=cell(ms), CPUBusy=cell(busy), CPUWait=IN_PRESENT,
                       DisplayLatency=cell(until and until + busy), DisplayedTime=cell(stays.get(index)))
        else:
            row.update(FrameType="Intel XeSS-FG" if generated(index) else "Application", TimeInMs=cell(at),
                       MsBetweenPresents=cell(ms), MsBetweenDisplayChange=cell(since.get(index)),
                       MsInPresentAPI=IN_PRESENT, MsUntilDisplayed=cell(until), MsCPUBusy=cell(busy))
        if not skips(index):
            rows.append(row)
    path.write_text("\n".join(",".join(map(str, cells)) for cells in [rows[0], *map(dict.values, rows)]) + "\n")
    return path


def write_side(folder, runs, frames, seed=0, **options):
    """`frames` makes a run's times from a seed."""
    folder.mkdir(exist_ok=True)
    for run in range(runs):
        write_log(folder / f"{run}.csv", frames(seed=seed + run), **options)
    return folder


def every_fourth(index):
    return index % 4 == 1


def spiky(seed, count=1200):
    """One frame in 50 takes 57 ms, at a mean of 8."""
    times, random = steady(7, count, seed), Random(seed)
    for index in random.sample(range(20, count), count // 50):
        times[index] += 50
    return times


def count_flagged(compare, folder, noise, trials, drops=0.0, seed=1):
    """Of equal sides, in how many a figure of pacing is said to differ. Latency and drops vary between runs too."""
    random, flagged = Random(seed), 0
    for _ in range(trials):
        for side in "ab":
            (folder / side).mkdir(exist_ok=True)
            for run in range(noise.runs):
                times = [max(ms, 1) for ms in noise.times(random, 10)]
                level, chance = 20 * (1 + random.gauss(0, noise.between)), drops * (1 + random.gauss(0, noise.between))
                lost = [random.random() < chance for _ in times]
                write_log(folder / side / f"{run}.csv", times, [level + random.random() for _ in times], lost.__getitem__)
        pacing = compare(folder / "a", folder / "b")["pacing"]
        flagged += bool(pacing["worse"] or pacing["better"])
    return flagged
