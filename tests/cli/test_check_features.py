"""The part of the verdict that no repair changes: features and memory."""

import pytest

from support.gfxr import (DEVICE, DEVICE5, DEVICE10, LIST4, MIB, QUEUE, UNIT, Capture, array, buffer, pointer, texture,
                          u32, u64, write_profile)
from support.paths import DATA
from support.shaders import bytecode, container
from support.tool import dxparity, dxparity_json

WINE_8 = DATA / "profiles/version-2.tsv"
GIB = 1024 * MIB


def missing(capture, folder, target=WINE_8):
    result, = dxparity_json("check", capture.save(folder / "in.gfxr"), "--target", target, status=(0, 1))["targets"]
    assert (result["verdict"] == "ok") == (not result["missing_features"])
    return {each["needs"]: each["verdict"] for each in result["missing_features"]}


def pipeline(capture, *parts, failure=0):
    """A compute pipeline whose shader has these (name, first word)."""
    capture.create(0x3106A, pointer(u64(0) + bytecode(container(*parts))), failure)


def indirect(capture, kind):
    signature = capture.create(0x31088, pointer(u32(32, 2) + array([u32(kind, 0, 0, 0), u32(0, 0, 0, 0)]) + u32(0)))
    capture.call(0x31053, QUEUE, u64(signature))


LIST = "ID3D12GraphicsCommandList"
USES = {
    "build": (lambda c: c.call(0x310CD, QUEUE), ["ray tracing tier 1.0", LIST + "4"]),
    "state object": (lambda c: c.create(0x310B0, pointer(u32(3))), ["ray tracing tier 1.0", "ID3D12Device5"]),
    "ray query": (lambda c: pipeline(c, (b"SFI0", 0x100000), (b"DXIL", 0x50065)),
                  ["ray tracing tier 1.1", "shader model 6.5"]),
    "mesh shader": (lambda c: pipeline(c, (b"DXIL", 0xD0066)), ["mesh shaders", "shader model 6.6"]),
    "mesh dispatch": (lambda c: c.call(0x310D6, QUEUE), ["mesh shaders", LIST + "6"]),
    "graph": (lambda c: c.call(0x31161, QUEUE), ["work graphs", LIST + "10"]),
    "coarse rate": (lambda c: c.call(0x310D4, QUEUE, u32(5)), ["variable-rate shading tier 1", LIST + "5"]),
    "full rate": (lambda c: c.call(0x310D4, QUEUE, u32(0)), [LIST + "5"]),
    "rate image": (lambda c: c.call(0x310D5, QUEUE, u64(9)), ["variable-rate shading tier 2", LIST + "5"]),
    "feedback": (lambda c: c.commit(texture(64, format=189)), ["sampler feedback tier 0.9"]),
    "barrier": (lambda c: c.call(0x3113D, QUEUE), ["enhanced barriers", LIST + "7"]),
    "tight": (lambda c: c.commit(buffer(256, flags=0x400)), ["tight alignment"]),
    "upload": (lambda c: c.commit(buffer(256), kind=5), ["GPU upload heaps"]),
    "reserved": (lambda c: c.reserve(buffer(UNIT)), ["tiled resources tier 1"]),
    "list": (lambda c: c.create(0x3106B, bytes(24), iid=LIST4), [LIST + "4"]),
    "trimmed state": (lambda c: c.metadata(17, bytes(40)), [LIST + "4"]),
    "indirect addresses": (lambda c: indirect(c, 6), [LIST + "4"]),
    "indirect constants": (lambda c: indirect(c, 5), []),
    "old shader": (lambda c: pipeline(c, (b"SHEX", 0x50051)), []),
    "failed at capture": (lambda c: pipeline(c, (b"DXIL", 0x50069), failure=0x80070057), []),
    "asked about": (lambda c: c.call(0x3106C, DEVICE, u32(27) + pointer(u32(0, 0, 11)) + u32(12, 0)), []),
}


@pytest.mark.parametrize("use", USES)
def test_what_is_used_and_missing_will_fail_by_name(tmp_path, use):
    capture, (add, expected) = Capture(), USES[use]
    add(capture)
    assert missing(capture, tmp_path) == dict.fromkeys(expected, "will-fail")


@pytest.mark.parametrize("flags, expected", [(0, {"resource heap tier 2": "will-fail"}), (0xC0, {})])
def test_a_mixed_heap_needs_tier_2(tmp_path, flags, expected):
    capture = Capture()
    capture.heap(MIB, flags=flags)
    assert missing(capture, tmp_path, write_profile(tmp_path / "old.tsv", {}, resource_heap_tier=1)) == expected


def test_a_device_counts_once_it_is_used(tmp_path):
    assert missing(Capture(level=0xC100, iid=DEVICE10), tmp_path) == {
        "feature level 12_1": "will-fail", "ID3D12Device10": "will-fail"}
    capture = Capture()
    trial, tail = capture.result(iid=DEVICE10)
    capture.block(4, u32(0x31004) + u64(1, 0) + u32(0xC200) + tail)
    capture.release(trial)
    capture.commit(buffer(UNIT))
    assert not missing(capture, tmp_path)


@pytest.mark.parametrize("left, expected", [(None, []), (3, []), (2, ["ID3D12Device5"]), (1, ["ID3D12Device10"])])
def test_a_query_counts_only_if_its_release_would_end_the_object(tmp_path, left, expected):
    capture = Capture()
    capture.query(DEVICE, DEVICE5)
    capture.query(DEVICE, DEVICE10)
    if left:
        capture.release(DEVICE, left)
    capture.commit(buffer(UNIT))
    capture.release(DEVICE, 1)
    assert list(missing(capture, tmp_path)) == expected


@pytest.mark.parametrize("use, target, verdict", [
    ("build", "any", "may-fail"), ("build", "steam-deck", None), ("graph", "steam-deck", "will-fail"),
    ("tight", "any", "may-fail"), ("barrier", "any", None)])
def test_a_model_is_certain_only_of_what_all_its_drivers_share(tmp_path, use, target, verdict):
    capture = Capture()
    USES[use][0](capture)
    assert list(missing(capture, tmp_path, target).values()) == [verdict] * bool(verdict)


def test_fix_is_not_offered_for_a_feature_and_padding_is_not_advised_blindly(shared):
    text = dxparity("check", shared / "cases/captures/ray_tracing.gfxr", status=1).stdout
    assert "ray tracing" in text and "dxparity fix" not in text and "GFXRECON_ACCEL_STRUCT_PADDING" not in text


def test_22_gib_do_not_fit_the_steam_deck(shared):
    path = shared / "cases/captures/committed_22gib.gfxr"
    result = dxparity_json("check", path, "--target", "steam-deck", status=1)
    memory = result["targets"][0]["memory"]
    assert memory["verdict"] == "will-fail" and 21 * GIB < result["peak_bytes"] < 23 * GIB
    text = dxparity("check", path, "--target", "steam-deck", status=1).stdout
    assert f"frame {memory['frame']}: heaps and committed resources no longer fit" in text and "256 MiB" not in text
    assert dxparity_json("check", path)["targets"][0]["memory"] is None


@pytest.mark.parametrize("releases, frame", [(True, None), (False, 4)])
def test_the_peak_follows_lifetimes(tmp_path, releases, frame):
    capture = Capture()
    capture.heap(GIB)
    for _ in range(6):
        made = capture.commit(buffer(GIB))
        capture.end_frame()
        if releases:
            capture.release(made)
    profile = write_profile(tmp_path / "small.tsv", {}, memory_bytes=4 * GIB)
    result = dxparity_json("check", capture.save(tmp_path / "in.gfxr"), "--target", profile, status=int(not releases))
    assert result["peak_bytes"] == (2 if releases else 7) * GIB and result["targets"][0]["memory"].get("frame") == frame
