"""Recordings of version 2: what they share with version 1, their damage, and reading a part."""

import random

import pytest

from cli.test_report import behind_shadows
from support import dxp, dxp_codec
from support.dxp_codec import varint
from support.paths import DATA
from support.scenes import Scene
from support.tool import dxparity, dxparity_json, refusal

SAMPLE = (DATA / "jobs-2.dxp").read_bytes()
FIRST_BATCH = dxp.FILE.size + dxp.SEGMENT.size


def report(tmp_path, data, *options):
    (tmp_path / "run.dxp").write_bytes(data)
    return dxparity_json("report", tmp_path / "run.dxp", *options)


def test_both_versions_give_one_report(tmp_path):
    recording = dxp.read(DATA / "jobs-2.dxp")
    result = report(tmp_path, SAMPLE, "--markers")
    assert result == report(tmp_path, dxp.pack(recording.records, recording.pid), "--markers")
    assert result["events"] == len(recording.records) and len(recording.of("frame")) == 4

    records = behind_shadows().records
    assert report(tmp_path, dxp.pack(records, lost=3)) == report(tmp_path, dxp.pack(records, lost=3, version=2))


def test_a_recording_cut_anywhere_opens(tmp_path):
    events = [report(tmp_path, SAMPLE[:length])["events"] for length in range(16, len(SAMPLE), len(SAMPLE) // 60)]
    assert events == sorted(events) and events[0] == 0 and events[-1] > 1000


def in_a_segment(records):
    batch = varint(len(records) + 2) + b"\1\0" + records
    return dxp.pack([], version=2) + dxp.SEGMENT.pack(dxp.SEGMENT_MAGIC, len(batch) + 1, *[0] * 6) + batch + b"\0"


def new_template(size):
    return varint(dxp_codec.NEW) + varint(200 | size << 8) + bytes(2 + (size - 16 + 31) // 32)


@pytest.mark.parametrize("message, data", [
    ("no segment starts", SAMPLE[:16] + b"XXXX" + SAMPLE[20:]),
    ("do not end where it does", SAMPLE[:FIRST_BATCH] + b"\0" + SAMPLE[FIRST_BATCH + 1:]),
    ("cannot be decoded", in_a_segment(varint(dxp_codec.SLOT) + b"\0")),
    ("cannot be decoded", in_a_segment(new_template(8))),
    ("cannot be decoded", in_a_segment(new_template(8192))),
    ("cannot be decoded", in_a_segment(new_template(4096) * 65)),
    ("cannot be decoded", in_a_segment(new_template(200) + varint(dxp_codec.SLOT) + b"\0")),
    ("cannot be decoded", in_a_segment(new_template(192) + (varint(dxp_codec.SLOT) + b"\0") * 30_000)),
], ids="magic early-zero no-template too-short too-long too-many no-modes over-a-batch".split())
def test_damage_is_named(tmp_path, message, data):
    (tmp_path / "run.dxp").write_bytes(data)
    assert message in refusal("report", tmp_path / "run.dxp")


def test_random_damage_never_crashes(tmp_path):
    pick = random.Random(5)
    for _ in range(100):
        data = bytearray(SAMPLE)
        for _ in range(pick.randint(1, 4)):
            data[pick.randrange(16, len(data))] = pick.choice([0, 1, 0x7F, 0xFF, pick.randrange(256)])
        (tmp_path / "run.dxp").write_bytes(data)
        dxparity("report", tmp_path / "run.dxp", status=(0, 2), timeout=60)


def test_a_part_is_read_without_the_other_segments(tmp_path):
    """A list is recorded once, in the second segment. Each later one is a second long."""
    scene = Scene(100_000)
    queue = scene.queue(name="Main")
    segments = [scene.records]
    for second in range(100):
        scene.records = []
        if not second:
            recording = scene.record_list(1, ["Static", None])
        for ms in range(second * 1000 + 10, second * 1000 + 1000, 100):
            scene.submit(queue, ms, recording, [ms + 1, ms + 3, ms + 1, ms + 3])
            scene.present(queue, ms + 5, ms + 6)
        segments.append(scene.records)
    parts = [dxp.pack_segment([(1, records, 1)]) for records in segments]
    options = "--from", "50s", "--to", "52s"
    whole = report(tmp_path, dxp.pack([], version=2) + b"".join(parts), *options)

    # These make the file large, and would be refused if they were decoded.
    size = 1 << 22
    damaged = dxp.SEGMENT.pack(dxp.SEGMENT_MAGIC, size, 0, 0, *[scene.ticks(90_000)] * 2, 0, 0) + b"\x7f" * size
    part = report(tmp_path, dxp.pack([], version=2) + b"".join(parts) + damaged * 4, *options)
    assert part["processes"] == whole["processes"] and part["lost"] == whole["lost"] == 101
    assert "Static" in str(part["processes"][0]["passes"]) and part["events"] < whole["events"] / 2
    assert "cannot be decoded" in refusal("report", tmp_path / "run.dxp")


def test_a_ring_starts_where_it_is_whole(tmp_path):
    scene = Scene(10_000)
    queue = scene.queue(name="Main")
    recording = scene.record_list(1, ["Static", None])
    scene.add("ring_start", 9000)
    scene.present(queue, 8000, 8001)
    scene.call("sleep", 8500, 9010)
    for ms in range(9020, 10_000, 20):
        scene.submit(queue, ms, recording, [ms + 1, ms + 3, ms + 1, ms + 3])
        scene.present(queue, ms + 5, ms + 6)
    result = dxparity_json("report", scene.save(tmp_path / "run.dxp", version=2))
    process, = result["processes"]
    assert result["duration_ms"] == pytest.approx(1000) and process["frame_ms"]["worst"] == pytest.approx(20)
    assert "Static" in str(process["passes"]) and "saved from a ring" in str(result["notes"])
