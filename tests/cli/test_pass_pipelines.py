"""Which pipelines a pass has, and which of them `diff` blames."""

import random
import struct

import pytest

from support import dxp
from support.proxy import PROGRAMS
from support.recorded import play
from support.scenes import Scene
from support.shaders import fnv1
from support.tool import dxparity, dxparity_json

PER_PIPELINE = 0x4
TARGET = struct.pack("<QIIIHBB", 1, 64, 32, 10, 0, 1, 0)
COMMON, SKINNED = 0xa0, 0xa1  # vertex shaders
TEN = range(1, 11)


def shader(stage, number):
    return {"stage": stage, "hash": f"{number:016x}"}


def record(path, times, marked=True, skinned=(), flags=PER_PIPELINE, speed=1.0, noise=0.02):
    """`times` has the ms of each pipeline of the pass "Scene", by its number, which is also its pixel shader's hash.
    With markers, "Mirror" then uses the first three again."""
    scene, chance, now = Scene(), random.Random(path.name), 10
    queue = scene.queue()
    for number in TEN:
        scene.add("pipeline", 0, object=number, data=struct.pack(
            "<QIIQII", SKINNED if number in skinned else COMMON, dxp.STAGE["vs"], 0, number, dxp.STAGE["ps"], 0))
    passes = {"Scene": times, "Mirror": {1: 1, 2: 1, 3: 1}} if marked else {None: times}
    for _ in range(60):
        recording, stamps = next(scene.numbers), [now]
        for name, pipelines in passes.items():
            if name:
                scene.add("list_event", now, dxp.EVENT["begin"], object=recording, metadata=1,
                          timestamp=len(stamps) + 1, data=name)
            for number, ms in pipelines.items():
                scene.add("stretch", now, dxp.WORK["geometry"], recording=recording, start=len(stamps) + 1,
                          end=len(stamps) + 2, calls=1, target_count=1, use_count=1, flags=flags,
                          data=TARGET + struct.pack("<QQ", number, 1))
                stamps.append(stamps[-1] + ms * speed * chance.uniform(1 - noise, 1 + noise))
            if name:
                scene.add("list_event", now, dxp.EVENT["end"], object=recording, timestamp=len(stamps) + 1)
        scene.submit(queue, now - 0.1, recording, [stamps[0], stamps[-1], *stamps])
        scene.present(queue, now, stamps[-1] + 0.1)
        now = stamps[-1] + 0.3
    return scene.save(path)


def times_with(slowed):
    return {number: slowed.get(number, 1) for number in TEN}


def compare(folder, slowed, **options):
    return dxparity_json("diff", record(folder / "a.dxp", times_with({}), **options),
                         record(folder / "b.dxp", times_with(slowed), **options))


@pytest.mark.parametrize("marked", [True, False])
def test_one_slow_pipeline_leads_to_its_own_shader(tmp_path, marked):
    ranking = compare(tmp_path, {9: 9}, marked=marked)["ranking"]
    assert ranking["shaders"] == [shader("ps", 9)] and not ranking["shared"]
    assert [pipeline["stands_out"] for pipeline in ranking["pipelines"]] == [True] + [False] * 9
    assert ranking["pipelines"][0]["own_ms"]["delta"] == pytest.approx(8, rel=0.02)
    for form in ([], ["--markdown"]):
        text = " ".join(dxparity("diff", tmp_path / "a.dxp", tmp_path / "b.dxp", *form).stdout.split())
        assert "1 pipeline of 10 is slower" in text and "The shader is ps 0000000000000009." in text


def test_a_pipeline_that_serves_two_passes_has_its_time_in_each(tmp_path):
    result = compare(tmp_path, {2: 9})
    second = {cause["name"]: next(pipeline["own_ms"] for pipeline in cause["pipelines"]
                                  if shader("ps", 2) in pipeline["shaders"])
              for cause in result["causes"] if "pipelines" in cause}
    assert {name: (round(own["a"]), round(own["b"])) for name, own in second.items()} == {"Scene": (1, 9),
                                                                                          "Mirror": (1, 1)}
    assert result["causes"][0]["own_ms"]["b"] == pytest.approx(18, rel=0.02)
    passes = dxparity_json("report", tmp_path / "b.dxp")["processes"][0]["passes"]
    assert [(row["name"], len(row["pipelines"])) for row in passes] == [("Scene", 10), ("Mirror", 3)]
    assert passes[0]["pipelines"][0]["total_ms"] == pytest.approx(60 * 9, rel=0.02)


@pytest.mark.parametrize("slow", [(4, 5, 6), (1, 2, 3, 4, 5, 6)])
def test_slow_pipelines_that_alone_share_a_shader_lead_to_that(tmp_path, slow):
    ranking = compare(tmp_path, dict.fromkeys(slow, 4), skinned=slow)["ranking"]
    assert ranking["shaders"] == [shader("vs", SKINNED)] and ranking["shared"]


def test_a_shader_that_unchanged_pipelines_share_is_not_blamed(tmp_path):
    ranking = compare(tmp_path, {4: 6, 5: 5})["ranking"]
    assert ranking["shaders"] == [shader("ps", 4), shader("ps", 5)] and not ranking["shared"]


def test_a_pass_that_is_slower_all_through_blames_no_shader(tmp_path):
    ranking = compare(tmp_path, {number: 2 + number / 10 for number in TEN})["ranking"]
    assert not ranking["shaders"] and ranking["text"].startswith("Cannot tell")


def test_a_slow_run_does_not_hide_the_pipeline_and_a_faster_side_has_one_too(tmp_path):
    quick = record(tmp_path / "quick.dxp", times_with({}))
    slow = record(tmp_path / "slow.dxp", times_with({7: 9}), speed=1.3, noise=0.2)
    for sides, word in (((quick, slow), "slower"), ((slow, quick), "faster")):
        ranking = dxparity_json("diff", *sides)["ranking"]
        assert ranking["shaders"] == [shader("ps", 7)] and word in ranking["text"]


def test_equal_sides_and_untimed_pipelines_have_no_ranking(tmp_path):
    assert compare(tmp_path, {})["ranking"] is None
    result = compare(tmp_path, {9: 9}, flags=0)
    assert result["ranking"] is None
    assert [pipeline["own_ms"] for pipeline in result["causes"][0]["pipelines"]] == [None] * 10


def test_a_merge_keeps_each_pass_its_pipelines(tmp_path):
    other = Scene()
    other.span("Elsewhere", 5, 20)
    traces = other.save(tmp_path / "other.dxp"), record(tmp_path / "run.dxp", times_with({}))
    (process,) = dxparity_json("report", *traces)["processes"]
    assert [[pipeline["count"] for pipeline in row["pipelines"]] for row in process["passes"]] == [[60] * 10, [60] * 3]


@pytest.mark.parametrize("marked", [True, False])
def test_a_real_pass_lists_all_of_many_pipelines(tmp_path, wine, marked):
    count = 43
    _, recording = play(tmp_path, wine, PROGRAMS / "ten_pipelines.exe", FRAMES="2", MARKED=str(int(marked)),
                        PIPELINES=str(count), SHADER_FOLDER=str(tmp_path))
    (row,) = dxparity_json("report", tmp_path / "run.dxp")["processes"][0]["passes"]
    assert row["pipelines_complete"] and row.get("inferred", False) != marked
    assert sorted(pipeline["shaders"][1]["hash"] for pipeline in row["pipelines"]) == sorted(
        fnv1((tmp_path / f"{number}.dxbc").read_bytes()) for number in range(count))

    # An earlier recorder kept only the first eight of a stretch, and none within markers.
    dxp.write(tmp_path / "old.dxp", [item for item in recording.records if item.type != "stretch" or item.calls])
    (row,) = dxparity_json("report", tmp_path / "old.dxp")["processes"][0]["passes"]
    assert (len(row.get("pipelines", [])), row.get("pipelines_complete")) == ((0, None) if marked else (8, False))
