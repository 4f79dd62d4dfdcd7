"""The page of `diff`: what it holds, and its use in real browsers."""

import json
import lzma
import re

import pytest

from support.browser import run_browser_tests
from support.counted_game import record
from support.model_game import Game, save_runs
from support.scenes import Scene
from support.screen_logs import every_fourth, steady, write_side
from support.tool import dxparity, dxparity_json


def embedded(path, name):
    return json.loads(re.search(f'id="{name}">(.*?)</script>', path.read_text(), re.DOTALL)[1])


def make_page(path, *arguments):
    """Puts the text and the JSON beside it, and returns the page's data."""
    path.with_suffix(".txt").write_text(dxparity("diff", *arguments, "-o", path).stdout)
    path.with_suffix(".json").write_text(json.dumps(dxparity_json("diff", *arguments)))
    return embedded(path, "facts")


def sight_of(facts, kind):
    return next(sight["frames"] for sight in facts["sights"] if sight["kind"] == kind)


def mangohud_log(path, times):
    rows, elapsed = ["fps,frametime,cpu_load,gpu_load,elapsed"], 0
    for ms in times:
        elapsed += ms * 1_000_000
        rows.append(f"{1000 / ms},{ms},0,0,{elapsed}")
    path.write_text("os,cpu,gpu,ram,kernel,driver,cpuscheduler\nLinux,,,,,,\n" + "\n".join(rows) + "\n")
    return path


def uneven_runs(folder):
    """The CPU limits both sides, so B's slower passes are hidden. Two of B's three runs have a hitch."""
    game = Game(passes={f"Pass {index}": 0.5 for index in range(12)}, simulate=30)
    slower = game.but({name: 1 for name in game.passes}, simulate=34)
    b = save_runs(folder / "b", slower, 1, seed=10)
    slower.but(scale=lambda frame: 15 if frame == 40 else 1).save(b / "run-1.dxp", 11)
    slower.but(scale=lambda frame: 25 if frame == 90 else 1).save(b / "run-2.dxp", 12)
    return save_runs(folder / "a", game, 3), b


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    game = Game(settings={"d3d12": "Microsoft"})
    slower = game.but({"Lighting": 7, "Post": 1}, simulate=3, settings={"d3d12": "vkd3d-proton"})
    make_page(folder / "live.html", game.save(folder / "a.dxp", 1), slower.save(folder / "b.dxp", 2), "--run-noise", 0)
    make_page(folder / "runs.html", *uneven_runs(folder))
    make_page(folder / "hidden.html", folder / "a/run-0.dxp", folder / "b/run-0.dxp", "--run-noise", 0)
    make_page(folder / "capped.html", game.but(vsync=60).save(folder / "g.dxp", 1),
              slower.but(vsync=60).save(folder / "h.dxp", 2))

    hitches = {3000 + 6000 * index: 60 + index for index in range(8)}
    make_page(folder / "logs.html", mangohud_log(folder / "a.csv", [10, 11] * 25_000),
              mangohud_log(folder / "b.csv", [hitches.get(index, 10 + index % 2) for index in range(50_000)]))

    make_page(folder / "pacing.html", write_side(folder / "even", 3, steady),
              write_side(folder / "dropping", 3, steady, 10, latency=41, drops=every_fourth),
              "--fail-above", 5000, "--gate", "mean", "--gate", "latency")

    name = "</script><img src=1>" + "Long" * 40
    replay = Game(settings={"replay": "capture"}).but({name: 1})
    make_page(folder / "paired.html",
              replay.but({name: 4}, scale=lambda frame: 2 if frame == 70 else 1).save(folder / "c.dxp", 3),
              replay.save(folder / "d.dxp", 4), "--run-noise", 0)
    make_page(folder / "work.html", record(folder / "e.dxp", lambda _: {}),
              record(folder / "f.dxp", lambda _: {"draws": 8}, ms=5), "--run-noise", 0)
    return folder


@pytest.mark.parametrize("subject", ["verdict", "timelines"])
def test_in_a_browser(browser, pages, subject):
    run_browser_tests(browser, f"diff_page/{subject}.test.js", PAGES=pages)


def test_real_traces_in_a_browser(browser, shared, tmp_path):
    recordings = shared / "cases/recordings"
    (tmp_path / "a.etl").write_bytes(lzma.decompress((shared / "traces/etl/steamvr.etl.xz").read_bytes()))
    make_page(tmp_path / "noisy.html", recordings / "noisy/a", recordings / "noisy/b")
    make_page(tmp_path / "imgui.html", recordings / "imgui-runtimes/w8", recordings / "imgui-runtimes/p8")
    make_page(tmp_path / "systems.html", tmp_path / "a.etl", shared / "traces/linux/amdgpu.v7-zstd.dat", "--process-b",
              "vrcompositor")
    assert "Clearly different all the same: Post: Draw to" in " ".join((tmp_path / "noisy.txt").read_text().split())
    assert "Wait for swap chain. It takes 2.8 ms more in B" in (tmp_path / "imgui.txt").read_text()
    run_browser_tests(browser, "diff_page/real_traces.test.js", PAGES=tmp_path)


def test_it_has_the_figures_of_the_json_and_names_no_folder(pages):
    comparison = embedded(pages / "runs.html", "facts")["comparison"]
    printed = json.loads((pages / "runs.json").read_text())
    assert comparison.keys() == printed.keys()
    assert {key for key in printed if comparison[key] != printed[key]} == {"a", "b"}  # which hold paths
    assert pages.name not in (pages / "runs.html").read_text()


def test_frames_are_chosen_among_all_runs(pages):
    facts = embedded(pages / "runs.html", "facts")
    comparison, worst = facts["comparison"], sight_of(facts, "worst")[1]
    assert worst["run"] == 2 and abs(worst["number"] - 90) <= 2 and worst["measured"] > 1e6 * comparison["p99_ms"]["b"]
    for side, frame in zip("ab", sight_of(facts, "typical")):
        assert frame["measured"] / 1e6 == pytest.approx(comparison["frame_ms"][side], rel=0.01)
    hitches = [(sight["frames"][1]["run"], sight["cause"]) for sight in facts["sights"] if sight["kind"] == "hitch"]
    assert hitches == [(1, "GPU work"), (2, "GPU work")]  # of which no one pass has much
    assert facts["sights"][facts["opening"]]["kind"] == "typical"


def test_typical_frames_never_contradict_the_means(tmp_path):
    """B's mean is 13 ms and A's 12, but the frames nearest to those take 12 and 13."""
    facts = make_page(tmp_path / "page.html", mangohud_log(tmp_path / "a.csv", [10, 13, 13] * 400),
                      mangohud_log(tmp_path / "b.csv", [12, 12, 15] * 400), "--run-noise", 0)
    assert facts["comparison"]["verdict"] == "slower"
    assert [frame["measured"] for frame in sight_of(facts, "typical")] == [10e6, 15e6]


def test_a_finding_in_the_hitches_opens_on_the_worst_frames(tmp_path):
    facts = make_page(tmp_path / "page.html", mangohud_log(tmp_path / "a.csv", [10] * 4000),
                      mangohud_log(tmp_path / "b.csv", ([10] * 199 + [40]) * 20))
    assert facts["sights"][facts["opening"]]["kind"] == "worst"


def test_a_long_run_keeps_its_worst_frame_and_its_neighbours(tmp_path):
    long = Game(frames=8000, scale=lambda frame: 6 if frame == 3333 else 1).save(tmp_path / "b.dxp")
    facts = make_page(tmp_path / "page.html", Game().save(tmp_path / "a.dxp"), long)
    timeline, worst = embedded(tmp_path / "page.html", "b0-facts"), sight_of(facts, "worst")[1]
    assert abs(worst["number"] - 3333) <= 2 and worst["measured"] > 30e6
    assert any(held["start"] < worst["start"] - 1e9 < worst["end"] + 1e9 < held["end"] for held in timeline["ranges"])
    assert 50_000 < timeline["spans"] < 61_000 and facts["sides"][1]["runs"][0]["heldFrames"] < 7000


def test_crowded_frames_lose_their_shortest_spans(tmp_path):
    scene = Scene(length=500)
    queue = scene.queue("direct")
    for start in range(10, 410, 100):
        scene.span("Long", start + 1, start + 9)
        for i in range(35_000):
            scene.span("Short", start + 10 + i * 0.002, start + 10.001 + i * 0.002)
        scene.present(queue, start + 99, start + 100)
    path = scene.save(tmp_path / "a.dxp")
    facts = make_page(tmp_path / "page.html", path, path, "--warm-up", 0)
    assert 1000 < facts["sides"][0]["runs"][0]["leastLength"] < 8e6
    assert 3 <= embedded(tmp_path / "page.html", "a0-facts")["spans"] < 20
