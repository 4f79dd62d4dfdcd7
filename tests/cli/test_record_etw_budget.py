"""An ETW provider that writes too much is turned down, the recording says so, and options choose otherwise."""

import struct
import subprocess
import uuid

import pytest

from support import dxp
from support.games import wait_until
from support.proxy import PROGRAMS, PROXY, Game
from support.scenes import Scene
from support.tool import dxparity_json

GUID = "00000006-1111-2222-0102-030405060708"
OTHER_GUID = "00000007-1111-2222-0102-030405060708"
KEY = f"etw.{GUID}"
ALWAYS = 10**9
LINES_A_FRAME = 2000


def frames_of(events):
    """Those whose marker was both begun and ended."""
    begun, ended = ({struct.unpack("<I", event.data[-4:])[0] for event in events if event.opcode == opcode}
                    for opcode in (1, 2))
    return sorted(begun & ended)


def lines_of(recording):
    return recording.of("etw", opcode=0)


class Flood(Game):
    """tests/win/etw_flood.c"""

    def __init__(self, folder, wine):
        super().__init__(folder, wine)
        self.add("dxparity.dll", PROXY.with_name("dxparity.dll"))
        self.add("etw_flood.exe", PROGRAMS / "etw_flood.exe")
        self.path = folder / "run.dxp"

    def run(self, *arguments, until=lambda recording: True, etw=""):
        with subprocess.Popen(["wine", self.folder / "etw_flood.exe", *map(str, arguments)], stdin=subprocess.PIPE,
                              env=self.environment | {"DXPARITY_RECORD": "run.dxp", "DXPARITY_ETW": etw}) as process:
            wait_until(lambda: self.path.exists() and until(dxp.read(self.path)))
        assert process.returncode == 0, self.log()
        return dxp.read(self.path)


@pytest.fixture
def flood(tmp_path, wine):
    return Flood(tmp_path, wine)


def changes(recording):
    return [(item.ticks, item.text.split("\0")[1]) for item in recording.of("setting") if item.text.startswith(KEY)]


def values_of(recording):
    """Only their start is certain: a trial passes by mistake if the program is kept off the CPU for all of it."""
    return [value for _, value in changes(recording)]


def has_frames_at(value, count):
    def check(recording):
        since, latest = (changes(recording) or [(0, None)])[-1]
        return latest == value and len(frames_of([item for item in recording.of("etw") if item.ticks > since])) >= count
    return check


@pytest.mark.parametrize("heeds, marker_level, keyword, setting", [
    ("keywords", 4, 0, "level 4"),
    ("keywords", 5, 2, "no keyword 0x2"),
    ("EventEnabled", 4, 0, "level 4"),
    ("unasked", 4, 0, "level 4"),
])
def test_log_lines_are_turned_down_and_every_marker_stays(flood, heeds, marker_level, keyword, setting):
    recording = flood.run(heeds, marker_level, 5, keyword, ALWAYS, until=has_frames_at(setting, 300))
    frames = frames_of(recording.of("etw"))
    assert frames == list(range(len(frames)))
    assert values_of(recording)[0] == setting
    since = changes(recording)[-1][0]
    assert lines_of(recording) and len([line for line in lines_of(recording) if line.ticks > since]) <= 1

    report = dxparity_json("report", flood.path)
    assert any(f"Flood went over its budget and was turned down ({setting})" in note and f"--etw {GUID}=all" in note
               for note in report["notes"])


def test_a_provider_that_ignores_keywords_is_turned_down_by_level(flood):
    recording = flood.run("level", 4, 5, 2, ALWAYS, until=has_frames_at("level 4", 10))
    assert values_of(recording)[:2] == ["no keyword 0x2", "level 4, no keyword 0x2"]


def test_a_provider_that_only_looks_whether_it_is_on_is_switched_off(flood):
    recording = flood.run("switch", 4, 5, 0, ALWAYS, until=has_frames_at("off", 0))
    assert values_of(recording)[:2] == ["level 4", "off"]


def test_a_provider_that_writes_even_when_it_is_off_gets_its_markers_back(flood):
    recording = flood.run("nothing", 4, 5, 0, ALWAYS,
                          until=lambda so_far: len(changes(so_far)) > 1 and has_frames_at("level 4", 10)(so_far))
    assert values_of(recording)[:2] == ["level 4", "off"]


def test_verbose_markers_come_back_after_a_burst_at_loading(flood):
    recording = flood.run("keywords", 5, 5, 0, 100, until=has_frames_at("all", 10))
    assert values_of(recording)[0] == "level 4"


def test_verbose_markers_alone_are_left_alone(flood):
    recording = flood.run("keywords", 5, 5, 0, 0, 200)
    assert frames_of(recording.of("etw")) == list(range(200))
    assert not changes(recording) and not recording.notes


@pytest.mark.parametrize("etw, has_markers, has_lines", [
    ("off", False, False),
    ("info", True, False),
    ("3", False, False),
    ("verbose:0x1", True, False),
    ("verbose:0x3", True, True),
    ("flood=off", False, False),
    ("off, Flood=all", True, True),
    (f"all,{{{GUID}}}=info", True, False),
])
def test_options_choose_providers_and_levels(flood, etw, has_markers, has_lines):
    recording = flood.run("keywords", 4, 5, 2, ALWAYS, 5, etw=etw)
    assert frames_of(recording.of("etw")) == list(range(5 * has_markers))
    assert len(lines_of(recording)) == 5 * LINES_A_FRAME * has_lines
    assert recording.settings["etw"] == etw and not changes(recording)
    assert not any("no such provider" in note for note in recording.notes)


def test_a_fixed_level_is_kept_and_its_cost_is_noted(flood):
    recording = flood.run("keywords", 4, 5, 0, 20, etw="all",
                          until=lambda so_far: so_far.notes and len(frames_of(so_far.of("etw"))) > 20)
    (note,) = recording.notes
    assert "Flood went over its budget" in note and "counts as the game's own" in note
    assert len(lines_of(recording)) == 20 * LINES_A_FRAME


def test_a_provider_that_never_registers_is_noted(flood):
    (note,) = flood.run("keywords", 4, 5, 0, 0, 1, etw="Flod=all").notes
    assert "names Flod, but no such provider" in note


def test_a_span_is_not_measured_across_a_change(tmp_path):
    """Its end is lost when the provider is turned down, and the next end that is seen is another's."""
    scene = Scene(length=1000)

    def span(name, start=None, end=None, guid=GUID, tid=1):
        for opcode, ms in (1, start), (2, end):
            if ms is not None:
                scene.add("etw", ms, tid=tid, provider=uuid.UUID(guid).bytes_le, opcode=opcode, data=name + b"\0")

    span(b"Update", 10, 20)
    span(b"Other provider", start=50, guid=OTHER_GUID)
    span(b"Update", start=90)
    span(b"Stream", start=95, tid=2)
    span(b"Update", end=610)
    span(b"Update", 620, 630)
    span(b"Other provider", end=700, guid=OTHER_GUID)
    for ms, value in (600, "all"), (100, "level 4"):
        scene.add("setting", ms, tid=9, text=f"{KEY}\0{value}")
    for ms in 0, 999:
        scene.add("frame", ms)
    report = dxparity_json("report", scene.save(tmp_path / "run.dxp"))
    (process,) = report["processes"]
    assert {(span["name"], span["count"], span["total_ms"]) for span in process["marker_spans"]} == {
        ("Update", 2, 20), ("Other provider", 1, 650)}
    assert process["setup"] == {KEY: "level 4"}
    (note,) = report["notes"]
    assert "turned down (level 4) for about 50% of the recording" in note


def test_diff_shows_a_provider_that_was_turned_down_on_one_side(tmp_path):
    for side, values in ("a", ["all"]), ("b", ["off", "all"]):
        scene = Scene(length=400, dxparity="1")
        for frame in range(40):
            scene.present(0, 10 * frame, 10 * frame + 1)
        for number, value in enumerate(values):
            scene.add("setting", 100 * number, text=f"{KEY}\0{value}")
        scene.save(tmp_path / f"{side}.dxp")
    result = dxparity_json("diff", "a.dxp", "b.dxp", cwd=tmp_path)
    assert [(item["a"], item["b"]) for item in result["setup"] if item["key"] == KEY] == [(None, "off")]
    assert any("turned down (off) for about 25%" in note for note in result["notes"])
