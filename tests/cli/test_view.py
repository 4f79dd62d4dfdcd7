"""`view`, and its page in real browsers."""

import json
import lzma
import os
import shutil
import subprocess

import pytest

from cli.test_report import behind_shadows
from support import crowds
from support.browser import run_browser_tests
from support.dxp_memory import holding
from support.paths import DATA, DXPARITY, ROOT, SHARED, STAGE
from support.sampled_game import SampledGame
from support.scenes import Scene
from support.screen_logs import every_fourth, steady, write_log
from support.tool import dxparity, refusal


def make_page(folder, *arguments):
    dxparity("view", *arguments, "-o", folder / "page.html")
    return folder / "page.html"


def run_page_tests(browser, subject, folder, traces, **variables):
    """`traces` has the arguments that name each, for `view` and `report`."""
    arguments = {name: [str(each) for each in (given if isinstance(given, list) else [given])]
                 for name, given in traces.items()}
    run_browser_tests(browser, f"viewer/{subject}.test.js", DXPARITY=DXPARITY, FOLDER=folder,
                      TRACES=json.dumps(arguments), **variables)


def use(folder, arguments, marker, cause):
    """`marker` is part of some markers' names, and `cause` of the name of what the worst stall leads to."""
    run_page_tests("chromium", "use", folder, {"trace": arguments}, MARKER=marker, CAUSE=cause)


def deep_queue():
    """Each frame submits 150 lists at once, and nests markers 20 deep. Two frames lose 40 ms in Load."""
    scene, at = Scene(length=750), 10
    queue = scene.queue()
    for frame in range(30):
        for index in range(150):
            start = at + 1 + index * 0.1
            scene.submit(queue, at + index * 0.002, scene.record_list(at, []), [start, start + 0.08])
        for depth in range(20):
            scene.add("begin", at + 1 + depth * 0.1, text=f"Level {depth}")
        for depth in range(20):
            scene.add("end", at + 5 + depth * 0.1)
        if frame in (12, 21):
            scene.span("Load", at + 8, at + 48)
            at += 40
        scene.present(queue, at + 17, at + 17.5)
        at += 20 + frame % 3
    return scene


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    """Generated ones, and the real ones where they are at hand. The tests of those that are absent skip."""
    folder = tmp_path_factory.mktemp("traces")
    game = SampledGame(frames=60, has_layer=True, marked=[("game.exe!think", 1)], hitch=[("physics.dll!load", 15)],
                       vulkan=[("libvulkan_lvp.so!submit", 0.4)], worker=[("game.exe!stream", 1)], starved=0.1)
    found = {"deep": deep_queue().save(folder / "deep.dxp"), "shadows": behind_shadows().save(folder / "shadows.dxp"),
             "sampled": game.save(folder / "sampled.dxp")}
    if SHARED.is_dir():
        (folder / "steamvr.etl").write_bytes(lzma.decompress((SHARED / "traces/etl/steamvr.etl.xz").read_bytes()))
        found |= {"steamvr": folder / "steamvr.etl", "amdgpu": SHARED / "traces/linux/amdgpu.v7-zstd.dat",
                  "presentmon": SHARED / "traces/frametime/presentmon-test_case_0.csv",
                  "mangohud": SHARED / "traces/frametime/mangohud-0.6.8-vkcube.csv",
                  "hitches": SHARED / "cases/logs/hitches-unlisted.csv",
                  "lists": SHARED / "cases/recordings/120-lists.dxp",
                  "nbody": SHARED / "cases/recordings/nbody-create-pipeline.dxp"}
    return found


@pytest.mark.parametrize("subject", ["frames", "rows", "search", "address", "access"])
def test_the_page_in_each_browser(browser, traces, tmp_path, subject):
    run_page_tests(browser, subject, tmp_path, traces)


def test_the_page_has_the_figures_of_report(traces, tmp_path):
    run_page_tests("chromium", "figures", tmp_path, traces)


def test_the_page_has_pacing_memory_and_the_log(browser, tmp_path):
    leak = holding({"Chunk 1": lambda seconds: 40 * seconds})
    log = tmp_path / "wine.log"
    log.write_text("  5.530:002a:0001:warn:vkd3d-proton:d3d12_heap_init: <b>Refused</b>.\n")
    run_page_tests(browser, "findings", tmp_path, {
        "leak": [leak.save(tmp_path / "leak.dxp"), log],
        "drops": write_log(tmp_path / "drops.csv", steady(), drops=every_fourth)})


def inspect(page, *fragment):
    seen = json.loads(subprocess.check_output(["node", ROOT / "tests/support/inspect_page.js", page, *fragment]))
    assert seen["faults"] == [] and seen["density"] == 2
    return seen


@pytest.mark.parametrize("name, marker, cause", [("etl/steamvr.etl.xz", "Begin Present", "Render"),
                                                 ("linux/amdgpu.dat.xz", "End Present", "[Compositor]")])
def test_the_page_of_a_real_trace(shared, tmp_path, name, marker, cause):
    (tmp_path / "trace").write_bytes(lzma.decompress((shared / "traces" / name).read_bytes()))
    use(tmp_path, [tmp_path / "trace", "--event-text"], marker, cause)


@pytest.mark.parametrize("program, arguments, marker, cause", [
    ("frames", ["--scene", "queue-wait"], "After Present", "Shadow"),
    ("triangle9", ["--sleep-after", "3=40"], "Before Draw", "After Draw")])
def test_the_page_of_an_example(wine, tmp_path, program, arguments, marker, cause):
    examples = STAGE / "lib/dxparity/examples"
    shutil.copy(examples / f"{program}.exe", tmp_path)
    dxparity("run", "--record", "run.dxp", "--", f"{program}.exe", "--frames", 60, *arguments, cwd=tmp_path, env=wine)
    use(tmp_path, [tmp_path / "run.dxp", "--manifest", examples / "triangle9.man"], marker, cause)


def test_names_stay_text(tmp_path):
    names = [b"</script><img src=x onerror=alert(1)>", b"<!--<script>", b"=1+1", b"\xff\x1b[31m"]
    scene = Scene(**{"</script><img src=x>": "<img src=y>"})
    scene.add("program", 0, text=names[0])
    scene.add("thread_name", 0, 1, text=names[1])
    for index, name in enumerate(names):
        scene.span(name, 10 * index, 10 * index + 9)
        scene.call("sleep", 10 * index + 1, 10 * index + 8)
        scene.present(0, 10 * index + 9, 10 * index + 9.1)
    seen = inspect(make_page(tmp_path, scene.save(tmp_path / "<img src=z>.dxp")))
    assert seen["images"] == 0 and seen["events"] == [name.decode(errors="replace") for name in names]
    assert f'"{names[1].decode()}" slept 7.0 ms in marker' in seen["text"]


def test_a_cut_page_holds_nothing_else(tmp_path):
    scene = behind_shadows()
    scene.span("Secret", 1500, 1600)
    scene.span("Kept", 110, 120)
    seen = inspect(make_page(tmp_path, scene.save(tmp_path / "run.dxp"), "--from", 100, "--to", 200, "--pid", 42))
    assert (seen["facts"]["start"], seen["facts"]["end"], seen["events"]) == (100e6, 200e6, ["Kept"])
    assert len(seen["facts"]["stalls"]) == 12 and all(all(stall["chain"]) for stall in seen["facts"]["stalls"])


def test_a_trace_without_spans_and_a_fragment_that_makes_no_sense(tmp_path):
    page = make_page(tmp_path, Scene().save(tmp_path / "run.dxp"))
    state = inspect(page, "#ms=5,1e300&span=7&stall=-3&marks=x,9&process=4&pin=t77&y=1e9")["state"]
    assert (state["selected"], state["stall"], state["marks"], state["summary"]) == (0, -1, [], 0)


def test_the_page_of_many_tracks_and_of_the_ends_of_time(tmp_path):
    assert len(inspect(make_page(tmp_path, crowds.counters(tmp_path / "counters", 30_000)))["facts"]["tracks"]) > 20_000
    page = make_page(tmp_path, crowds.extreme_times(tmp_path / "extreme", 400))
    assert inspect(page, "#ms=4000000000000,4000000000000.001")["state"]["view"]["start"] > 2 ** 61


def test_a_log_has_frames_and_counters(shared, tmp_path):
    seen = inspect(make_page(tmp_path, shared / "traces/frametime/mangohud-0.6.8-vkcube.csv"))
    assert seen["facts"]["summaries"][0]["frames"] == 140
    assert [track["title"] for track in seen["facts"]["tracks"]] == ["system memory", "CPU load"]


def test_no_page_is_left_by_a_failure_and_no_input_is_overwritten(tmp_path):
    trace = shutil.copy(DATA / "markers-1.dxp", tmp_path)
    assert "-o PAGE.html" in refusal("view", trace)
    assert "inputs are never changed" in refusal("view", trace, "-o", trace)
    assert "no process 1" in refusal("view", trace, "-o", tmp_path / "page.html", "--pid", 1)
    assert os.listdir(tmp_path) == ["markers-1.dxp"]
