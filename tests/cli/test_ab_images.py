"""`ab` compares a capture's images, with tests/win/stand_in_replayer.c, whose screenshots are 50x40."""

import json
import shutil
import struct
import subprocess

import pytest

from support.gfxr import Capture
from support.paths import ROOT
from support.proxy import PROGRAMS
from support.tool import dxparity, refusal

WRONG = "--b", "args=--shaded-pixels 70"  # the lowest row, and 20 pixels of the one above


class Bench:
    def __init__(self, folder, wine):
        self.out, self.journal, self.wine = folder / "out", folder / "journal", wine
        capture = Capture(exe=b"game.exe")
        capture.swap_chain(640, 480)
        for _ in range(12):
            capture.end_frame()
        (folder / "tools").mkdir()
        replayer = shutil.copy(PROGRAMS / "stand_in_replayer.exe", folder / "tools/gfxrecon-replay.exe")
        self.words = ["ab", "-o", self.out, capture.save(folder / "game.gfxr"), "--replayer", replayer]

    def run(self, *options, runs=1, status=0):
        text = dxparity(*self.words, "--max-runs", runs, *options, "--", "--presents", 12, "--journal", self.journal,
                        env=self.wine, status=status).stdout
        return " ".join(text.split()), json.loads((self.out / "diff.json").read_text())

    def shooting_runs(self):
        return ["--screenshots" in line for line in self.journal.read_text().splitlines()]

    def has_pictures(self):
        return 'id="picture-' in (self.out / "diff.html").read_text()

    def page(self):
        seen = json.loads(subprocess.run(["node", ROOT / "tests/support/inspect_images.js", self.out / "diff.html"],
                                         capture_output=True, check=True, timeout=120).stdout)
        assert not seen["faults"]
        return seen


@pytest.fixture
def bench(tmp_path, wine):
    return Bench(tmp_path, wine)


def test_images_within_the_tolerance_match_and_cost_no_further_run(bench):
    text, result = bench.run(*WRONG, "--tolerance", 4)
    assert result["images"]["match"] is True and len(result["images"]["frames"]) == 8
    assert "The images match" in text and not bench.has_pictures()
    assert bench.shooting_runs() == [True, True, False, False]


def test_a_wrong_image_is_flagged_and_the_page_shows_where(bench):
    text, result = bench.run(*WRONG, "--frames", "2-6", "--fail-above", 100000, status=3)
    assert result["images"]["match"] is False and result["same_work"] is False
    assert [(frame["frame"], frame["differing_percent"], frame["a_again_percent"], frame["box"])
            for frame in result["images"]["frames"]] == [
        (number, 3.5, 0, {"x": 0, "y": 38, "width": 50, "height": 2}) for number in range(2, 7)]
    for form in text, (bench.out / "diff.md").read_text():
        assert "differs from A's in 5 of 5 screenshots" in form and "within 50x2 at 0, 38" in form

    pictures = bench.page()["pictures"]
    a, b, difference = pictures[:3]
    assert len(pictures) == 3 * 3 and a["size"] == [50, 40] and difference["outlineTop"] == "95%"
    assert (a["bottomLeft"], b["bottomLeft"]) == ([2, 39, 0, 255], [2, 39, 255, 255])
    assert difference["magenta"] == [[x, 38] for x in range(20)] + [[x, 39] for x in range(50)]


def test_kept_screenshots_serve_again_and_one_pixel_of_a_large_frame_shows(bench):
    options = "--frames", 3, "--tolerance", 0, "--warm-ups", 0
    bench.run(*options)
    width, height = 3840, 2160
    header = b"BM" + struct.pack("<IIIIiiHHI", 0, 0, 54, 40, width, -height, 1, 24, 0) + bytes(20)
    for name in ("a", "b", "a-again"):
        pixels = bytearray(width * height * 3)
        pixels[(1000 * width + 2001) * 3] = 200 if name == "b" else 0
        (bench.out / "images" / name).mkdir(exist_ok=True)
        (bench.out / "images" / name / "screenshot_frame_3.bmp").write_bytes(header + pixels)
    plan = bench.out / "ab.ini"
    plan.write_text(plan.read_text().replace("finished = 1", "finished = 0"))  # as after Ctrl-C

    _, result = bench.run(*options)
    assert sum(bench.shooting_runs()) == 2
    assert result["images"]["frames"][0]["box"] == {"x": 2001, "y": 1000, "width": 1, "height": 1}
    difference = bench.page()["pictures"][2]
    assert difference["size"] == [480, 270] and difference["magenta"] == [[250, 125]]


def test_no_images_keeps_the_finding_but_not_the_pictures(bench):
    _, result = bench.run(*WRONG, "--no-images")
    assert result["images"]["match"] is False and not bench.has_pictures()


def test_a_capture_that_flickers_is_not_blamed_on_b(bench):
    text, result = bench.run("--a", "args=--flicker 30", "--b", "args=--flicker 30")
    assert result["images"]["match"] is None and result["same_work"] is not False
    assert "does not replay the same way twice" in text and not bench.has_pictures()


@pytest.mark.parametrize("status, why", [(0, "did not write"), (5, "failed while")])
def test_a_side_without_screenshots_is_still_timed(bench, status, why):
    _, result = bench.run("--b", f"args=--cannot-shoot {status}")
    assert result["images"]["match"] is None and f"on side B, the replayer {why}" in result["images"]["text"]
    assert len(result["b"]["runs"]) == 1 and bench.shooting_runs() == [True, True, False, False, False]


@pytest.mark.parametrize("words, message", [(["--frames", 13], "--frames: there is no frame 13"),
                                            (["--tolerance", 101], "from 0 to 100")])
def test_mistakes_are_named_before_anything_runs(bench, words, message):
    assert message in refusal(*bench.words, *words) and not bench.out.exists()
