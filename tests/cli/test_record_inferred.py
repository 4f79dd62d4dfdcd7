"""Passes that are inferred from real runs: on Wine's own runtime, and on a mock for what that lacks."""

import statistics

import pytest

from support.paths import BUILD
from support.proxy import PROGRAMS
from support.recorded import following, play, stage
from support.shaders import fnv1
from support.spans import spans_of
from support.tool import dxparity, dxparity_json, refusal

EXAMPLE = BUILD / "win64/examples/frames/frames.exe"
FRAMES = 4
SHADOW, PREPASS = "Draw off screen to D32_FLOAT", "Draw to D32_FLOAT"
GBUFFER = "Draw to R8G8B8A8_UNORM + R16G16B16A16_FLOAT + D32_FLOAT"


def passes_in(folder):
    return sorted(spans_of(folder / "run.dxp").of("pass"), key=lambda span: span.start)


def report_of(folder):
    return dxparity_json("report", folder / "run.dxp")["processes"][0]


def hash_of(folder, name):
    return fnv1((folder / f"{name}.dxbc").read_bytes())


def keys_of_frames(folder, first):
    last = [f"Draw ps {hash_of(folder, 'Lighting')}", f"Draw ps {hash_of(folder, 'Post')}",
            f"Dispatch cs {hash_of(folder, 'heavy')}", f"Dispatch cs {hash_of(folder, 'light')}"]
    return [key for frame in range(first, first + FRAMES)
            for key in [SHADOW, *[f"{SHADOW} #2"] * (frame % 2), PREPASS, GBUFFER, *last]]


@pytest.fixture(scope="module")
def game(tmp_path_factory, wine):
    folder = tmp_path_factory.mktemp("unmarked")
    with following(folder, stage(folder, wine, PROGRAMS / "unmarked.exe"), "96", "64", "0") as step:
        for _ in range(FRAMES):
            step()
    return folder


def test_culling_threads_and_copied_descriptors_change_no_key(game):
    assert [span.object for span in passes_in(game)] == keys_of_frames(game, 0)


def test_a_pass_is_described_by_its_targets_draws_and_shaders(game):
    first, second, *_ = (span for span in passes_in(game) if span.object == GBUFFER)
    vertex, stone = hash_of(game, "vertex"), hash_of(game, "Stone")
    assert first.name == second.name == f"Draw to 96x64 R8G8B8A8_UNORM + R16G16B16A16_FLOAT + D32_FLOAT, ps {stone}"
    assert first.detail.startswith('4 draws to "Albedo" 96x64 R8G8B8A8_UNORM + "Normals" 96x64 R16G16B16A16_FLOAT + '
                                   f'"Depth" 96x64 D32_FLOAT; 2 by "Stone" (vs {vertex}, ps {stone}); 1 by "Wood" (vs ')
    assert second.detail.startswith("10 draws to ")


def test_a_dispatch_keeps_its_own_time(game):
    if "Mesa 22." not in report_of(game)["setup"]["driver"]:
        pytest.skip("a newer lavapipe runs a dispatch before the timestamp that follows a draw")
    passes = passes_in(game)
    post, heavy, light = (statistics.median(span.value for span in passes if hash_of(game, name) in span.object)
                          for name in ("Post", "heavy", "light"))
    assert heavy > post and heavy > light


def test_a_triggered_recording_at_another_size_has_the_same_keys_and_its_pipelines(tmp_path, wine):
    environment = stage(tmp_path, wine, PROGRAMS / "unmarked.exe") | {"DXPARITY_PAUSED": "1",
                                                                      "DXPARITY_PER_PIPELINE": "1"}
    with following(tmp_path, environment, "160", "90", "4") as step:
        step()
        dxparity("trigger", "--start", env=environment)
        for _ in range(FRAMES):
            step()
    passes, report = passes_in(tmp_path), report_of(tmp_path)
    assert [span.object for span in passes] == keys_of_frames(tmp_path, 5)
    assert '18 draws to "Albedo" 160x90' in next(span.detail for span in passes if span.object == GBUFFER)
    calls = {row["name"]: row["count"] for row in report["pipelines"]}
    vertex = f"vs {hash_of(tmp_path, 'vertex')}"
    assert len(calls) == 8 and calls[vertex] == 10 and calls[f"cs {hash_of(tmp_path, 'heavy')}"] == FRAMES
    assert sum(calls[f"{vertex}, ps {hash_of(tmp_path, name)}"] for name in ("Stone", "Wood", "Skin")) == 62
    assert report["setup"]["per_pipeline"] == "1"


def test_the_example_has_its_passes_without_markers_or_ignoring_them(tmp_path, wine):
    arguments = ["--frames", "3", "--checksum"]
    marked, _ = play(tmp_path / "marked", wine, EXAMPLE, *arguments, DXPARITY_PER_PIPELINE="1")
    bare, _ = play(tmp_path / "bare", wine, EXAMPLE, *arguments, "--no-passes")
    play(tmp_path / "ignored", wine, EXAMPLE, *arguments, DXPARITY_GPU_TIMES="inferred")
    assert [line for line in marked.splitlines() if "checksum" in line and line in bare.splitlines()]

    rows = report_of(tmp_path / "bare")["passes"]
    assert all(row["inferred"] and row["count"] == 3 for row in rows)
    names = ["GBuffer", "Highlights", "Lighting", "Post", "Shadows"]
    assert sorted(row["detail"].split('by "')[1].split('"')[0] for row in rows if "by" in row["detail"]) == names
    assert {row["key"] for row in report_of(tmp_path / "ignored")["passes"]} == {row["key"] for row in rows}

    report = report_of(tmp_path / "marked")
    assert sorted(row["name"] for row in report["passes"] if "inferred" not in row) == names
    assert [row["name"] for row in report["passes"] if "inferred" in row] == ["Copy textures"]  # for the checksum
    assert sorted(row["count"] for row in report["pipelines"]) == [3, 3, 3, 3, 72]


@pytest.mark.parametrize("per_pipeline", ["0", "1"])
def test_every_kind_of_work_and_of_pipeline(tmp_path, wine, per_pipeline):
    play(tmp_path, wine, PROGRAMS / "commands.exe", "kinds", mock=True, DXPARITY_PER_PIPELINE=per_pipeline)
    shaders = b"vertex bundled task mesh pixel compute rays".split()
    vertex, bundled, task, mesh, pixel, compute, rays = map(fnv1, shaders)
    assert [(span.object, span.detail) for span in passes_in(tmp_path)] == 2 * [
        ("Draw to R8G8B8A8_UNORM_SRGB + D16_UNORM", "5 draws to 128x128 R8G8B8A8_UNORM_SRGB + 128x128 D16_UNORM; "
         f"3 by vs {vertex}, ps {bundled}; 2 by as {task}, ms {mesh}, ps {pixel}"),
        (f"Dispatch cs {compute}", f"2 dispatches; by cs {compute}"),
        ("Build acceleration structures", "1 call"),
        ("Trace rays", f"1 dispatch; by lib {rays}"),
        ("Resolve", "1 resolve of 64x64 R32_FLOAT"),
        ("Copy textures", "1 copy of 64x64 R32_FLOAT"),
        ("Clear UAVs", "1 clear of 64x64 R32_FLOAT")]
    counts = [row["count"] for row in report_of(tmp_path).get("pipelines", [])]
    assert sorted(counts) == [2, 4, 4, 6] * int(per_pipeline)


def test_odd_arguments_reach_the_runtime_and_leave_a_whole_recording(tmp_path, wine):
    _, recording = play(tmp_path, wine, PROGRAMS / "commands.exe", "odd", mock=True, DXPARITY_PER_PIPELINE="1")
    assert recording.finished and any("unknown type" in note for note in recording.notes)
    assert sum(item.calls for item in recording.of("stretch")) == 16 + 2 + 7 + 1
    assert {(row["name"], row["count"]) for row in report_of(tmp_path)["pipelines"]} == {("unknown shaders", 16)}


def test_only_lists_leaves_the_games_lists_alone(tmp_path, wine):
    _, recording = play(tmp_path, wine, PROGRAMS / "commands.exe", "odd", mock=True, DXPARITY_GPU_TIMES="lists")
    assert not recording.of("stretch") and [len(item.timestamps) for item in recording.of("gpu_times")] == [2, 2]


def test_pipelines_cannot_be_timed_without_passes(tmp_path):
    assert "--per-pipeline needs --gpu-times passes or inferred" in refusal(
        "install", tmp_path, "--record", "run.dxp", "--per-pipeline", "--gpu-times", "lists")
