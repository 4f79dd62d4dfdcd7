"""`view`, and its page in real Chromium."""

import json
import lzma
import os
import shutil
import subprocess

import pytest

from cli.test_report import behind_shadows
from support import crowds
from support.paths import DATA, ROOT, STAGE
from support.scenes import Scene
from support.tool import dxparity, refusal


def make_page(folder, *arguments):
    dxparity("view", *arguments, "-o", folder / "page.html")
    return folder / "page.html"


def use(page, marker, cause):
    """`marker` is part of some markers' names, and `cause` of the name of what the worst stall leads to."""
    variables = {**os.environ, "PAGE": str(page), "MARKER": marker, "CAUSE": cause}
    done = subprocess.run(["node", "--test", "--test-reporter=tap", ROOT / "tests/viewer.test.js"], capture_output=True,
                          text=True, timeout=600, env=variables)
    assert done.returncode == 0 and "# pass 6" in done.stdout, done.stdout + done.stderr


def inspect(page, *fragment):
    seen = json.loads(subprocess.check_output(["node", ROOT / "tests/support/inspect_page.js", page, *fragment]))
    assert seen["faults"] == [] and seen["density"] == 2
    return seen


@pytest.mark.parametrize("name, marker, cause", [("etl/steamvr.etl.xz", "Begin Present", "Render"),
                                                 ("linux/amdgpu.dat.xz", "End Present", "[Compositor]")])
def test_the_page_of_a_real_trace(shared, tmp_path, name, marker, cause):
    (tmp_path / "trace").write_bytes(lzma.decompress((shared / "traces" / name).read_bytes()))
    use(make_page(tmp_path, tmp_path / "trace", "--event-text"), marker, cause)


@pytest.mark.parametrize("program, arguments, marker, cause", [
    ("frames", ["--scene", "queue-wait"], "After Present", "Shadow"),
    ("triangle9", ["--sleep-after", "3=40"], "Before Draw", "After Draw")])
def test_the_page_of_an_example(wine, tmp_path, program, arguments, marker, cause):
    examples = STAGE / "lib/dxparity/examples"
    shutil.copy(examples / f"{program}.exe", tmp_path)
    dxparity("run", "--record", "run.dxp", "--", f"{program}.exe", "--frames", 60, *arguments, cwd=tmp_path, env=wine)
    use(make_page(tmp_path, tmp_path / "run.dxp", "--manifest", examples / "triangle9.man"), marker, cause)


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
    assert f'in marker "{names[1].decode()}"' in seen["text"]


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
