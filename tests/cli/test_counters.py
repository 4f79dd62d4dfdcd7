"""What a program reports through dxparity_counter(), in `report` and `diff`."""

import random

from support.scenes import Scene
from support.tool import dxparity, dxparity_json

HITCH = 100


def save(path, frames=200, **counters):
    """Each counter is a function from a frame's number to the values that it is given in that frame."""
    scene, now = Scene(length=3000), 0
    queue = scene.queue()
    for number in range(frames):
        scene.present(queue, now, now + 0.1)
        for name, values in counters.items():
            for index, value in enumerate(values(number)):
                scene.add("counter", now + 1 + index, value=value, text=name)
        now += 80 if number == HITCH else 10
    return scene.save(path)


def test_report_sums_up_each_counter_in_the_range(tmp_path):
    path = save(tmp_path / "run.dxp", ramp=lambda n: [n], quality=lambda n: [0.25] * (n == 3))
    ramp, quality = dxparity_json("report", path)["processes"][0]["counters"]
    assert ramp == {"name": "ramp", "count": 200, "mean": 99.5, "least": 0, "most": 199, "last": 199}
    ramp, quality = dxparity_json("report", path, "--from", 100, "--to", 200)["processes"][0]["counters"]
    assert (ramp["least"], ramp["most"]) == (10, 19) and (quality["count"], quality["mean"]) == (0, 0.25)
    assert ["99.5", "0", "199", "199", "200", "ramp"] in map(str.split, dxparity("report", path).stdout.splitlines())


def test_only_a_counter_that_is_unusual_in_a_hitch_stands_out(tmp_path):
    noise = random.Random(1)
    path = save(tmp_path / "run.dxp", ramp=lambda n: [n], noisy=lambda n: [noise.gauss(100, 10)],
                each_frame=lambda n: [500, 0], particles=lambda n: [9000 if n == HITCH else 120 + n % 3],
                uploads=lambda n: [40, 0] if n == HITCH else [1, 0], zone=lambda n: [n] * (n in (0, HITCH)),
                free=lambda n: [-5 if n == HITCH else 50])
    [hitch] = dxparity_json("report", path)["processes"][0]["hitches"]
    unusual = {counter["name"]: (counter["value"], counter["usual"]) for counter in hitch["counters"]
               if counter["stands_out"]}
    assert unusual == {"particles": (9000, 121), "uploads": (40, 1), "zone": (100, 0), "free": (-5, 50)}
    assert len(hitch["counters"]) == 7
    assert "particles 9,000 (usually 121)" in dxparity("report", path).stdout


def test_diff_compares_counters_and_minds_the_spread_of_the_runs(tmp_path):
    for side, particles, enemies in [("a", 1000, [10, 30, 20]), ("b", 3000, [15, 40, 25])]:
        (tmp_path / side).mkdir()
        for run, count in enumerate(enemies):
            own = {"extra": lambda n: [7]} if side == "b" else {}
            save(tmp_path / side / f"{run}.dxp", 90 + run, enemies=lambda n: [count], particles=lambda n: [particles],
                 **own)
    sides = tmp_path / "a", tmp_path / "b"
    counters = {each["name"]: (each["a"], each["differs"]) for each in dxparity_json("diff", *sides)["counters"]}
    assert counters == {"particles": (1000, True), "enemies": (20, False), "extra": (None, False)}
    assert "differ, A against B: particles 1,000 against 3,000." in dxparity("diff", *sides).stdout
