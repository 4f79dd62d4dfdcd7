"""How stretches become passes, and samples the time of calls, on constructed recordings."""

import random
import struct

import pytest

from support import dxp
from support.paths import ROOT
from support.scenes import TICKS_PER_MS, Scene
from support.spans import spans_of
from support.tool import dxparity, dxparity_json

WRITES_DEPTH, PER_PIPELINE = 0x1, 0x4
HDR, DEPTH = (1, 10, 0), (2, 40, 1)  # a resource, its format and its flags
GEOMETRY = "Draw to R16G16B16A16_FLOAT + D32_FLOAT"
SAMPLE = ROOT / "tests/data/inferred-1.dxp"


def work(kind, targets=(), pipeline=0, flags=0):
    return kind, targets, pipeline, flags


OPAQUE, BLENDED = work("geometry", [HDR, DEPTH], 7, WRITES_DEPTH), work("geometry", [HDR, DEPTH], 8)
SKY, CULL = work("screen", [HDR, DEPTH], 9), work("dispatch", pipeline=10)


class Game(Scene):
    def __init__(self):
        super().__init__()
        self.direct, self.now = self.queue(), 10
        for pipeline, stage in ((7, "ps"), (8, "ps"), (9, "ps"), (10, "cs")):
            self.add("pipeline", 0, object=pipeline, data=struct.pack("<QII", pipeline, dxp.STAGE[stage], 0))

    def play(self, *steps):
        """Submits a list. A step is work, which takes 1 ms, a pass's name to begin it, or None to end one."""
        recording, times = next(self.numbers), [self.now]
        for step in steps:
            if not isinstance(step, tuple):
                self.add("list_event", self.now, dxp.EVENT["begin" if step else "end"], object=recording, metadata=1,
                         timestamp=len(times) + 1, data=step or "")
                continue
            kind, targets, pipeline, flags = step
            data = b"".join(struct.pack("<QIIIHBB", resource, 64, 32, number, 0, 1, bits)
                            for resource, number, bits in targets)
            self.add("stretch", self.now, dxp.WORK[kind], recording=recording, start=len(times) + 1, end=len(times) + 2,
                     calls=1, target_count=len(targets), use_count=int(pipeline > 0), flags=flags,
                     data=data + struct.pack("<QQ", pipeline, 1))
            times.append(times[-1] + 1)
        self.submit(self.direct, self.now, recording, [times[0], times[-1], *times])
        self.now = times[-1] + 1

    def end_frame(self):
        self.present(self.direct, self.now - 0.5, self.now - 0.4)

    def passes(self, folder):
        spans = sorted(spans_of(self.save(folder / "run.dxp")).of("pass"), key=lambda span: span.start)
        return [(span.object or span.name, round(span.value / 1e6)) for span in spans]


@pytest.fixture
def game():
    return Game()


def test_geometry_that_returns_to_its_targets_is_numbered_in_each_frame(game, tmp_path):
    for _ in range(2):
        game.play(OPAQUE, SKY, BLENDED)
        game.end_frame()
    assert game.passes(tmp_path) == 2 * [(GEOMETRY, 1), ("Draw ps 0000000000000009", 1), (f"{GEOMETRY} #2", 1)]


def test_only_opaque_geometry_keeps_its_key_across_a_dispatch(game, tmp_path):
    game.play(OPAQUE, CULL, OPAQUE, CULL, BLENDED)
    assert [key for key, _ in game.passes(tmp_path)][::2] == [GEOMETRY, GEOMETRY, f"{GEOMETRY} #2"]


def test_a_pass_spans_submissions_without_their_idle_time_but_never_frames(game, tmp_path):
    for _ in range(2):
        game.play(OPAQUE)
        game.play(work("buffer_copy"), OPAQUE)
        game.end_frame()
    assert game.passes(tmp_path) == 2 * [(GEOMETRY, 3)]


def test_a_clear_belongs_to_the_next_pass_only_if_that_draws_to_it(game, tmp_path):
    game.play(work("clear", [(3, 10, 0)]), work("clear", [DEPTH]), OPAQUE, work("uav_clear"), CULL)
    assert game.passes(tmp_path) == [("Clear targets", 1), (GEOMETRY, 2), ("Clear UAVs", 1),
                                     ("Dispatch cs 000000000000000a", 1)]


def test_nothing_is_inferred_inside_a_pair_that_spans_lists(game, tmp_path):
    game.play(OPAQUE, "Scene")
    game.play(OPAQUE, CULL)
    game.play(SKY, None, OPAQUE)
    game.end_frame()
    assert game.passes(tmp_path) == [(GEOMETRY, 1), ("Scene", 3), (GEOMETRY, 1)]


def test_pipelines_are_timed_inside_markers_and_survive_a_merge(game, tmp_path):
    timed = [work("geometry", [HDR], pipeline, PER_PIPELINE) for pipeline in (7, 8, 7)]
    game.play("Scene", *timed, None)
    game.end_frame()
    first = game.save(tmp_path / "run.dxp")
    other = Scene()
    other.span("Elsewhere", 5, 20)
    for traces in ([first], [other.save(tmp_path / "other.dxp"), first]):
        (process,) = dxparity_json("report", *traces)["processes"]
        assert [(row["name"], row["count"], round(row["total_ms"])) for row in process["pipelines"]] == [
            ("ps 0000000000000007", 2, 2), ("ps 0000000000000008", 1, 1)]


@pytest.mark.parametrize("fields", [{"arg": 99}, {"target_count": 200}, {"use_count": 8}, {"start": 2**32 - 1}])
def test_a_damaged_stretch_is_passed_over(game, tmp_path, fields):
    game.play(OPAQUE, CULL)
    vars(next(item for item in game.records if item.type == "stretch")).update(fields)
    assert game.passes(tmp_path) == [("Dispatch cs 000000000000000a", 1)]


def test_the_sample_of_version_1_opens_whole():
    report = dxparity_json("report", SAMPLE)
    (process,) = report["processes"]
    assert not report["notes"] and len(process["pipelines"]) == 5
    assert [(row["inferred"], row["count"]) for row in process["passes"]] == [(True, 3)] * 5
    text = dxparity("report", SAMPLE).stdout
    assert 'inferred: 24 draws to 320x240 R8G8B8A8_UNORM; by "GBuffer" (vs ' in text and "Pipeline on the GPU" in text


@pytest.mark.parametrize("lists", [[(24, 0.01)], [(1, 0.5), (24, 0.01), (600, 0.001)]])
def test_the_time_of_calls_is_unbiased_though_most_tallies_have_no_sample(tmp_path, lists):
    scene, chance, frames = Scene(), random.Random(1), 2000
    countdowns = [chance.randrange(61) for _ in lists]
    for frame in range(frames):
        for index, (calls, ms) in enumerate(lists):
            sampled, countdowns[index] = 0, countdowns[index] - calls
            while countdowns[index] < 0:
                sampled, countdowns[index] = sampled + 1, countdowns[index] + chance.randint(53, 69)
            scene.add("tally", frame, calls=calls, sampled=sampled, sampled_ticks=round(sampled * ms * TICKS_PER_MS))
    scene.span("Work", 0, 1)
    (draws,) = dxparity_json("report", scene.save(tmp_path / "run.dxp"))["processes"][0]["calls"]
    assert draws["total_ms"] == pytest.approx(frames * sum(calls * ms for calls, ms in lists), rel=0.04)


def test_a_tally_without_a_sample_takes_its_neighbours_time(tmp_path):
    scene = Scene()
    for ms, sampled in ((10, 0), (20, 1), (30, 0)):
        scene.add("tally", ms, calls=24, sampled=sampled, sampled_ticks=sampled * TICKS_PER_MS // 100)
    scene.span("Work", 0, 40)
    report = dxparity_json("report", scene.save(tmp_path / "run.dxp"), "--to", "15")
    assert report["processes"][0]["calls"][0]["total_ms"] == pytest.approx(0.24)
