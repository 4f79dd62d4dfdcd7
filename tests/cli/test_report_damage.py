"""Recordings that are cut short, damaged, or of another release."""

import gzip
import random

import pytest

from cli.test_report import behind_shadows, marked
from support import dxp
from support.paths import DATA
from support.tool import dxparity, dxparity_json, refusal

WHOLE = dxp.pack(behind_shadows().records, batch_records=20)


@pytest.mark.parametrize("message, data", {
    "is empty": b"", "not a trace": b"hello", "inside its header": WHOLE[:12],
    "packed by gzip": gzip.compress(WHOLE, mtime=0),
    "version 3": dxp.pack([], version=3), "no batch starts": WHOLE[:16] + b"XXXX" + WHOLE[20:],
    "does not fit its batch": WHOLE[:33] + b"\xff\xff" + WHOLE[35:],
    "holds no times": (DATA / "captures/depth_intel.gfxr").read_bytes()}.items(), ids=lambda value: str(value)[:20])
def test_the_cause_is_named(tmp_path, message, data):
    (tmp_path / "run.dxp").write_bytes(data)
    assert message in refusal("report", tmp_path / "run.dxp")


def test_a_recording_cut_anywhere_opens_and_says_so(tmp_path):
    events = []
    for length in range(16, len(WHOLE), 211):
        (tmp_path / "run.dxp").write_bytes(WHOLE[:length])
        result = dxparity_json("report", tmp_path / "run.dxp")
        assert any("was not closed" in note for note in result["notes"])
        events.append(result["events"])
    assert events == sorted(events) and events[0] == 0 and events[-1] > 250


def test_losses_and_unknown_records_are_counted(tmp_path):
    scene = behind_shadows()
    scene.add(200, 5, data=b"from a later release")
    result = dxparity_json("report", scene.save(tmp_path / "run.dxp", lost=77))
    assert (result["lost"], result["events"]) == (77, len(scene.records)) and "does not know" in result["notes"][0]


def test_random_damage_never_crashes(tmp_path):
    pick, clean = random.Random(3), dxp.pack(behind_shadows().records + marked(2).records[:80])
    for _ in range(300):
        data = bytearray(clean)
        for _ in range(pick.randint(1, 30)):
            data[pick.randrange(32, len(data)) | 4] = pick.choice([0, 1, 0x7F, 0xFF, pick.randrange(256)])
        (tmp_path / "run.dxp").write_bytes(data)
        dxparity("report", tmp_path / "run.dxp", "--markers", status=(0, 2), timeout=60)
