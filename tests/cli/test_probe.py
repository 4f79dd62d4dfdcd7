"""`probe` on real Wine and lavapipe."""

import csv

from support.gfxr import DEVICE10, MIB, UNIT, Capture, buffer, texture
from support.paths import ROOT
from support.tool import dxparity, refusal

REAL = ROOT / "examples/captures/aliasing.gfxr"


def rows_of(profile):
    lines = [line for line in profile.read_text().splitlines() if not line.startswith("#")]
    return [{key: int(value) for key, value in row.items()} for row in csv.DictReader(lines, delimiter="\t")]


def test_a_larger_driver_refuses_the_capture_until_it_is_repaired(wine, wide, tmp_path):
    profile, repaired = tmp_path / "wide.tsv", tmp_path / "out.gfxr"
    assert "as placed.exe" in dxparity("probe", REAL, env=wine).stdout
    text = dxparity("probe", REAL, "-o", profile, env=wide, status=1).stdout
    assert "refused 2 calls" in text and 'CreatePlacedResource failed (E_INVALIDARG): "keep1"' in text
    dxparity("fix", REAL, "-o", repaired, "--target", profile)
    dxparity("probe", repaired, env=wide)
    dxparity("probe", repaired, env=wine)


def test_silent_overlaps_fail_too(shared, wide):
    text = dxparity("probe", shared / "captures/slack.gfxr", env=wide, status=1).stdout
    assert "new overlaps" in text and "refused" not in text


def test_the_profile_holds_the_drivers_own_answers(shared, wide, tmp_path):
    dxparity("probe", shared / "captures/packed.gfxr", "-o", tmp_path / "wide.tsv", env=wide, status=1)
    with open(shared / "sizes/textures.tsv") as file:
        table = list(csv.DictReader(file, delimiter="\t"))
    keys = list(table[0])[1:10]
    known = {tuple(int(row[key]) for key in keys): int(row["vkd3d-wide"]) for row in table}
    textures = [row for row in rows_of(tmp_path / "wide.tsv") if row["dimension"] > 1]
    assert len(textures) > 15 and all(row["size"] == known[tuple(row[key] for key in keys)] for row in textures)


def test_committed_resources_and_heaps_are_tried(wine, tmp_path):
    capture, impossible = Capture(exe=b"..\\..//up:*.dll"), texture(64, format=9999)
    capture.commit(buffer(UNIT), kind=2)
    for _ in range(3):
        capture.commit(impossible)
    capture.place(capture.heap(MIB, alignment=2 * MIB), 0, texture(64))
    capture.place(capture.external_heap(MIB), 0, texture(64))
    path, profile = capture.save(tmp_path / "in.gfxr"), tmp_path / "profile.tsv"
    text = dxparity("probe", path, "-o", profile, env=wine, status=1).stdout
    assert "as up__.dll.exe" in text and "refused 4 calls" in text and "Not tried: 2 placements" in text
    assert "CreateHeap failed (E_INVALIDARG)" in text and "CreateCommittedResource failed" in text
    assert "3 failing calls" in dxparity("check", path, "--target", profile, status=1).stdout


def test_the_steps_after_a_crash_are_still_taken(wine, tmp_path):
    """The runner loses the last three results once, as if the driver had crashed on the first of them."""
    runner = tmp_path / "runner"
    runner.write_text(f'#!/bin/sh\nwine "$@"\nmkdir "{tmp_path}/once" && truncate -s -72 probe-results.bin\n')
    runner.chmod(0o755)
    capture = Capture()
    heap = capture.heap(4 * UNIT)
    for units, name in ((0, "crasher"), (1, "fine"), (4, "too far")):
        capture.place(heap, units * UNIT, texture(64), name)
    text = dxparity("probe", capture.save(tmp_path / "in.gfxr"), "--runner", runner, env=wine, status=1).stdout
    assert '(the driver crashed): "crasher"' in text and '(E_INVALIDARG): "too far"' in text and '"fine"' not in text


def test_without_a_device_there_is_an_error_and_no_profile(wine, tmp_path):
    output = tmp_path / "profile.tsv"
    assert "no Direct3D 12 device on adapter 7" in refusal("probe", REAL, "-o", output, "--adapter", 7, env=wine)
    assert "did not get as far as" in refusal("probe", REAL, "-o", output, "--runner", "false", env=wine)
    assert not output.exists()


def test_missing_features_are_named_and_kept_in_the_profile(shared, wine, tmp_path):
    path, profile = shared / "cases/captures/ray_tracing.gfxr", tmp_path / "profile.tsv"
    text = dxparity("probe", path, "-o", profile, env=wine, status=1).stdout
    assert "the target has no ray tracing" in text and "\\x0a" not in text
    assert "the target has no ray tracing" in dxparity("check", path, "--target", profile, status=1).stdout


def test_a_device_interface_that_the_runtime_lacks_fails(wine, tmp_path):
    path = Capture(iid=DEVICE10).save(tmp_path / "in.gfxr")
    assert "D3D12CreateDevice needs ID3D12Device10" in dxparity("probe", path, env=wine, status=1).stdout
