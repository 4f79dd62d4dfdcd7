"""A log of Proton or Wine, given beside a recording."""

import pytest

from support.scenes import Scene
from support.tool import dxparity, dxparity_json, refusal

HEADER = """======================
Proton: 1712345678 proton-9.0-4
SteamGameId: 1091500
======================
ERROR: ld.so: object 'gameoverlayrenderer.so' from LD_PRELOAD cannot be preloaded: ignored.
"""
FALLBACK = "warn:vkd3d-proton:vkd3d_try_allocate_device_memory"
FLOOD = "warn:vkd3d-proton:d3d12_command_list_QueryInterface"


def line(ms, source, text="Text.", ids="002a:0001", boot=5000):
    """The recording's process is 0x2a, and its counter starts 5 s after boot."""
    tick = boot + int(ms)
    return f"{tick // 1000:3}.{tick % 1000:03}:{ids}:{source}{':' if 'vkd3d-proton' in source else ''} {text}\n"


def save_recording(path, boot=5000):
    """Frames of 10 ms, but for hitches from 500 to 580 ms and from 1,500 to 1,560 ms."""
    scene = Scene()
    for clock in scene.records[:2]:
        clock.counter += (boot - 5000) * 10_000
    queue = scene.queue()
    for ms in range(0, 2000, 10):
        if not 500 < ms < 580 and not 1500 < ms < 1560:
            scene.present(queue, ms, ms + 0.1)
    return scene.save(path)


@pytest.fixture
def recording(tmp_path):
    return save_recording(tmp_path / "run.dxp")


def save_log(recording, *lines, header=HEADER):
    path = recording.with_name("steam-1091500.log")
    path.write_text(header + "".join(lines))
    return path


def sources_by_hitch(*paths):
    return [{entry["source"]: (entry["count"], entry["stands_out"]) for entry in hitch.get("log", [])}
            for hitch in dxparity_json("report", *paths)["processes"][0]["hitches"]]


def test_a_warning_stands_beside_the_hitch_that_it_falls_in(recording):
    log = save_log(recording, line(-3000, "trace:loaddll:build_module"), line(530, FALLBACK, "Falling back."),
                   line(530, FALLBACK), line(900, "fixme:d3d:other"), line(1520, "info:vkd3d-proton:chatter"),
                   line(1520, "err:ole:another_process", ids="0030:0034"))
    assert sources_by_hitch(recording, log) == sources_by_hitch(log, recording) == [{FALLBACK: (2, True)}, {}]
    rows = dxparity("report", recording, log).stdout.splitlines()
    hitch = next(index for index, row in enumerate(rows) if row.split()[:2] == ["500.000", "80.00"])
    assert rows[hitch + 1].strip() == f"In the log: 2 x {FALLBACK}: Falling back. (thread 1)."
    result = dxparity_json("report", recording, log)
    assert [(entry["start_ms"], entry["count"]) for entry in result["processes"][0]["log"]] == [(530, 2), (900, 1)]
    assert "has 3 warnings in the recording, and 1 at other times or of other processes" in result["notes"][-1]


def test_a_log_changes_no_other_figure(recording):
    log = save_log(recording, line(-4000, FLOOD), line(530, FALLBACK), line(9000, FLOOD))
    plain, result = dxparity_json("report", recording), dxparity_json("report", recording, log)
    for holder in [result["processes"][0], *result["processes"][0]["hitches"]]:
        holder.pop("log", None)
    assert result | {"notes": None} == plain | {"notes": None}


def test_a_warning_of_every_frame_is_not_blamed_unless_it_floods_the_hitch(recording):
    log = save_log(recording, *(line(ms, FLOOD) for ms in range(3, 2000, 10)), *[line(1530, FLOOD)] * 500)
    assert sources_by_hitch(recording, log) == [{FLOOD: (8, False)}, {FLOOD: (506, True)}]
    assert dxparity("report", recording, log).stdout.count("In the log") == 1


def test_only_wines_own_timestamps_are_taken_to_be_early(recording):
    log = save_log(recording, line(490, "fixme:file:late"), line(490, FALLBACK), line(480, "fixme:file:before"),
                   line(581, "fixme:file:after"))
    assert sources_by_hitch(recording, log)[0] == {"fixme:file:late": (1, True)}


def test_wines_tick_count_may_have_wrapped(tmp_path):
    boot = 2**32 + 5000
    recording = save_recording(tmp_path / "run.dxp", boot)
    log = save_log(recording, line(530, "err:file:wrapped"), line(1530, FALLBACK, boot=boot))
    assert sources_by_hitch(recording, log) == [{"err:file:wrapped": (1, True)}, {FALLBACK: (1, True)}]


def test_without_process_ids_a_line_is_known_by_its_thread(recording):
    log = save_log(recording, line(530, "err:file:ours", ids="0001"), line(530, "err:file:other", ids="0777"),
                   header="")
    assert sources_by_hitch(recording, log)[0] == {"err:file:ours": (1, True)}


@pytest.mark.parametrize("encoding, ending", [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\n\n")])
def test_a_log_may_have_been_through_an_editor(recording, encoding, ending):
    log = save_log(recording, line(530, FALLBACK), "warn:  DXGI: MakeWindowAssociation: Ignoring flags\n")
    log.write_bytes(("My log\n" + log.read_text()).replace("\n", ending).encode(encoding))
    assert sources_by_hitch(recording, log)[0] == {FALLBACK: (1, True)}
    assert "1 warning in" in dxparity_json("report", recording, log)["notes"][-1]


@pytest.mark.parametrize("lines, cause", [
    ([line(60_000, FLOOD)], "begins 58.000 s after"),
    ([line(-4000, FLOOD)], "ends 4.000 s before"),
    ([line(530, FLOOD, ids="0100:0104")], "is from the process of"),
    (["0160:warn:d3d12_heap_init: Text.\n"], "has no timestamps"),
    ([], "has no timestamps"),
])
def test_a_log_that_cannot_be_placed_is_refused(recording, lines, cause):
    assert cause in refusal("report", recording, save_log(recording, *lines))


def test_a_log_needs_a_recording_and_no_offset(recording):
    log = save_log(recording, line(530, FALLBACK))
    assert "name a recording of that run too" in refusal("report", log)
    assert "are both logs" in refusal("report", recording, log, log)
    assert "must be auto" in refusal("report", recording, log, "--offset", "5")


def test_what_is_shared_has_only_the_text_of_graphics_warnings(recording, tmp_path):
    log = save_log(recording, line(530, FALLBACK, r"Cannot open Z:\home\alice\cache | <b>"),
                   line(531, "warn:debugstr:OutputDebugStringA", '"token=hunter2"'))
    outputs = [dxparity("report", recording, log, "--markdown").stdout]
    dxparity("export", recording, log, "-o", tmp_path / "run.pftrace")
    outputs.append((tmp_path / "run.pftrace").read_bytes().decode("latin-1"))
    for output in outputs:
        assert "OutputDebugStringA" in output and "Cannot open" in output
        assert "hunter2" not in output and "alice" not in output and str(tmp_path) not in output
    assert r"\| \<b\>" in outputs[0]
    assert "hunter2" in dxparity("report", recording, log, "--markdown", "--event-text").stdout
    assert "hunter2" in dxparity("report", recording, log).stdout
