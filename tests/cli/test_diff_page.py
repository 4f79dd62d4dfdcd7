"""The page of `diff`: what it holds, and its use in real browsers."""

import json
import lzma
import re

from support.browser import run_browser_tests
from support.counted_game import record
from support.model_game import Game
from support.scenes import Scene
from support.tool import dxparity, dxparity_json


def make_page(path, *arguments):
    """Returns the page's data."""
    dxparity("diff", *arguments, "--run-noise", 0, "-o", path)
    return json.loads(re.search(r'id="facts">(.*?)</script>', path.read_text(), re.DOTALL)[1])


def records(text, size):
    numbers = [int(number) for number in text.split(",") if number]
    return [numbers[i:i + size] for i in range(0, len(numbers), size)]


def count_spans(side):
    return sum(len(records(lane["boxes"], 3)) for track in side["tracks"] for lane in track["lanes"])


def mangohud_log(path, times):
    rows, elapsed = ["fps,frametime,cpu_load,gpu_load,elapsed"], 0
    for ms in times:
        elapsed += ms * 1_000_000
        rows.append(f"{1000 / ms},{ms},0,0,{elapsed}")
    path.write_text("os,cpu,gpu,ram,kernel,driver,cpuscheduler\nLinux,,,,,,\n" + "\n".join(rows) + "\n")
    return path


def test_the_pages_in_a_browser(browser, tmp_path):
    game = Game(settings={"d3d12": "Microsoft"})
    slower = game.but({"Lighting": 7, "Post": 1}, simulate=3, settings={"d3d12": "vkd3d-proton"})
    a = game.save(tmp_path / "a.dxp", 1)
    make_page(tmp_path / "live.html", a,
              slower.but(frames=900, scale=lambda frame: 4 if frame == 70 else 1).save(tmp_path / "b.dxp", 2))
    make_page(tmp_path / "log.html", a, mangohud_log(tmp_path / "log.csv", [11, 12, 12, 13] * 5000))

    name = "</script><img src=1>" + "Long" * 40
    replay = Game(settings={"replay": "capture"}).but({name: 1})
    make_page(tmp_path / "paired.html",
              replay.but({name: 4}, scale=lambda frame: 2 if frame == 70 else 1).save(tmp_path / "c.dxp", 3),
              replay.save(tmp_path / "d.dxp", 4))
    make_page(tmp_path / "work.html", record(tmp_path / "e.dxp", lambda _: {}),
              record(tmp_path / "f.dxp", lambda _: {"draws": 8}, ms=5))

    run_browser_tests(browser, "diff_page.test.js", PAGES=tmp_path)


def test_it_has_the_figures_of_the_json_and_names_no_folder(tmp_path):
    runs = Game().save(tmp_path / "a.dxp", 1), Game().but({"Post": 3}).save(tmp_path / "b.dxp", 2)
    facts = make_page(tmp_path / "page.html", *runs)
    assert facts["comparison"]["causes"] == dxparity_json("diff", *runs, "--run-noise", 0)["causes"]
    assert tmp_path.name not in (tmp_path / "page.html").read_text()


def test_a_long_run_keeps_its_worst_frame_and_its_neighbours(tmp_path):
    long = Game(frames=4000, scale=lambda frame: 6 if frame == 3333 else 1).save(tmp_path / "b.dxp")
    facts = make_page(tmp_path / "page.html", Game().save(tmp_path / "a.dxp"), long)
    side = facts["sides"][1]
    lengths = {number: length for _, length, number, *_ in records(side["frames"], 6)}
    worst = next(sight for sight in facts["sights"] if sight["kind"] == "worst")["numbers"][1]
    assert abs(worst - 3333) <= 2 and lengths[worst] == max(lengths.values()) > 30e6
    assert set(range(worst - 100, worst + 100)) <= set(lengths) and len(lengths) <= 2000
    assert 20_000 < count_spans(side) < 31_000
    assert max(most for *_, most in records(side["strip"], 3)) == lengths[worst]


def test_crowded_frames_lose_their_shortest_spans(tmp_path):
    scene = Scene(length=500)
    queue = scene.queue("direct")
    for start in range(10, 410, 100):
        scene.span("Long", start + 1, start + 9)
        for i in range(12_000):
            scene.span("Short", start + 10 + i * 0.005, start + 10.002 + i * 0.005)
        scene.present(queue, start + 99, start + 100)
    path = scene.save(tmp_path / "a.dxp")
    side = make_page(tmp_path / "page.html", path, path, "--warm-up", 0)["sides"][0]
    assert side["leastLength"] > 2000 and "Long" in side["texts"] and "Short" not in side["texts"]


def test_an_etl_shows_its_gpu_with_the_work_of_other_processes(shared, tmp_path):
    (tmp_path / "a.etl").write_bytes(lzma.decompress((shared / "traces/etl/steamvr.etl.xz").read_bytes()))
    side = make_page(tmp_path / "page.html", tmp_path / "a.etl", Game().save(tmp_path / "b.dxp"))["sides"][0]
    assert {track["kind"] for track in side["tracks"]} == {0, 1, 2}
    assert any(owner for _, _, _, owner, *_ in records(side["looks"], 7))
