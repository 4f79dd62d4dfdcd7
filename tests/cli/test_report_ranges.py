"""What `report` says of a range, and of one frame."""

from pytest import approx

from cli.test_report import behind_shadows
from support.scenes import Scene
from support.tool import dxparity_json


def test_engines_count_what_begins_in_the_range_and_threads_are_cut_at_its_edges(tmp_path):
    scene = Scene()
    queue, fence = scene.queue(), scene.named(None)
    for at in 10, 20, 30:
        scene.run_pass(queue, at - 1, "Draw", at, at + 4)
        scene.call("fence_wait", at, at + 5, fence=fence, value=at)
        scene.call("sleep", at + 6, at + 7)
    result = dxparity_json("report", scene.save(tmp_path / "run.dxp"), "--from", 12, "--to", 31)
    assert result["engines"] == [{"pid": 42, "name": "direct queue", "count": 2, "total_ms": approx(8)}]
    assert [(thread["tid"], thread["waits_ms"]) for thread in result["threads"]] == [(1, approx(3 + 1 + 5 + 1 + 1))]


def test_a_frame_s_layers_do_not_depend_on_where_the_range_ends(tmp_path):
    path = behind_shadows().save(tmp_path / "run.dxp")
    short, long = (dxparity_json("report", path, "--from", 100, "--to", to)["processes"][0] for to in (116, 260))
    assert (short["frames"], long["frames"]) == (1, 10) and short["layers_ms"] == approx(long["layers_ms"])


def test_one_frame_under_vsync_is_known_to_be(shared):
    path = shared / "traces/linux/amdgpu.v7-zstd.dat"
    process = dxparity_json("report", path, "--from", 2860, "--to", 2866)["processes"][0]
    assert (process["frames"], process["bottleneck"]) == (1, "display")
