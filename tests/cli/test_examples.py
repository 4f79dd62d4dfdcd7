"""The example programs by themselves, with no proxy."""

import re
import subprocess

import pytest

from support.paths import STAGE
from support.tool import has_ended_well

SCENES = "cpu-bound gpu-bound queue-wait thread-wait present-block compile poll".split()


def run(wine, program, *options, status=0):
    done = subprocess.run(["wine", STAGE / "lib/dxparity/examples" / program, *options], env=wine, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=120, check=False)
    assert has_ended_well(done.returncode, status), done.stdout
    return done.stdout


def checksum(wine, program, *options):
    return re.search(r"checksum (\w{16})", run(wine, program, "--frames", "7", "--checksum", *options))[1]


def test_every_scene_draws_the_same(wine):
    expected = checksum(wine, "frames.exe")
    assert {checksum(wine, "frames.exe", "--scene", scene) for scene in SCENES} == {expected}
    assert checksum(wine, "frames.exe", "--slow-call", "DrawInstanced=1", "--slow-call", "Present=1", "--buffers", "1",
                    "--descriptors", "3") == expected
    assert checksum(wine, "frames.exe", "--draws", "5") != expected


def test_a_slowed_pass_is_the_longest(wine):
    output = run(wine, "frames.exe", "--frames", "8", "--own-timestamps", "--slow", "Post=100")
    times = {name: float(ms) for name, ms in re.findall(r"pass (\w+): ([\d.]+) ms", output)}
    assert len(times) == 5 and max(times, key=times.get) == "Post"


def test_slowing_a_call_that_no_frame_makes_fails(wine):
    assert "no CreateCommittedResource was slowed" in run(wine, "frames.exe", "--frames", "1", "--slow-call",
                                                          "CreateCommittedResource=1", status=1)


def test_the_triangles_layers_are_invisible(wine):
    expected = checksum(wine, "triangle9.exe")
    assert checksum(wine, "triangle9.exe", "--layers", "5") == expected
    assert checksum(wine, "triangle9.exe", "--frames", "6") != expected


@pytest.mark.parametrize("program, options, message", [
    ("frames.exe", ["--scene", "none"], "is no scene"),
    ("frames.exe", ["--slow", "Sky=2"], "names no pass"),
    ("frames.exe", ["--slow", "Stream=2"], "has no Stream"),
    ("frames.exe", ["--slow-call", "Sky=2"], "is not CALL=MICROSECONDS"),
    ("frames.exe", ["--cpu-ms", "0"], "is no time"),
    ("frames.exe", ["--frames"], "lacks its value"),
    ("triangle9.exe", ["--sleep-after", "7=1"], "Usage"),
])
def test_mistakes_are_refused(wine, program, options, message):
    assert message in run(wine, program, *options, status=2)
