"""PresentMon's and MangoHud's logs, as the tools write them and as people save them."""

import gzip
import io
import lzma
import re
import struct
import zipfile

import pytest
from pytest import approx

from support.log_samples import BOOT_MS, COLUMN_SETS, FRAMES, IDENTITY, mangohud, presentmon
from support.paths import DATA
from support.tool import dxparity, dxparity_json, refusal


@pytest.fixture
def saved(tmp_path):
    def save(content, name="log.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name
    return save


@pytest.fixture
def report(saved):
    def run(content, *options, name="log.csv"):
        whole = dxparity_json("report", saved(content, name), *options)
        return {**whole, **whole["processes"][0]}
    return run


def test_real_logs_give_their_expected_values(shared):
    folder = shared / "traces/frametime"
    rows = [line.split("\t") for line in (folder / "expected.txt").read_text().splitlines() if line[0] != "#"]
    assert len(rows) > 15
    for file, application, frames, mean, in_present in rows:
        processes = [each for each in dxparity_json("report", folder / file)["processes"]
                     if each["name"] == application]
        assert sum(each["frames"] for each in processes) == int(frames), (file, application)
        total = sum(each["frames"] * each["frame_ms"]["mean"] for each in processes)
        assert total / int(frames) == approx(float(mean), abs=1e-4), (file, application)
        if in_present:
            total = sum(call["total_ms"] for each in processes for call in each["calls"])
            assert total / int(frames) == approx(float(in_present), abs=1e-4), (file, application)


@pytest.mark.parametrize("columns", COLUMN_SETS)
def test_a_busy_cpu_is_no_verdict(report, columns):
    result = report(presentmon(columns))
    assert (result["pid"], result["frames"], result["events"], result["stalls"]) == (42, FRAMES, FRAMES, [])
    assert (result["frame_ms"]["mean"], result["gpu_busy_ms"]) == approx((16.25, 4.5))
    assert result["bottleneck"] == "unknown" and "cpu_busy_ms" not in result
    assert result["setup"]["present_mode"] == "Composed: Flip" and "PresentMon" in result["setup"]["measured_at"]


@pytest.mark.parametrize("columns", COLUMN_SETS)
@pytest.mark.parametrize("game, bottleneck, reason", [
    (dict(ms=25, in_present=20, gpu=24.5, gpu_end=21), "gpu", "queue"),
    (dict(ms=16.6667, in_present=12, sync=1), "display", "vsync"),
    (dict(ms=21.3, in_present=12, sync=1), "unknown", "unknown"),
    (dict(ms=25, in_present=20, gpu=10, gpu_end=10), "unknown", "unknown")])
def test_a_blocked_present_is_blamed_only_on_what_shows(report, columns, game, bottleneck, reason):
    result = report(presentmon(columns, **game))
    assert result["bottleneck"] == bottleneck
    assert [stall["reason"] for stall in result["stalls"]] == [reason] * FRAMES * (bottleneck != "display")


@pytest.mark.parametrize("columns", ["v2", "current"])
@pytest.mark.parametrize("generator", ["Intel XeSS-FG", "AMD_AFMF"])
def test_generated_frames_do_not_halve_rendered_ones(report, columns, generator):
    result = report(presentmon(columns, ms=8, types=[generator, "Application"]))
    assert (result["frames"], result["generated_frames"], result["frame_ms"]["mean"]) == (20, 20, approx(16))


def test_a_present_that_a_driver_shows_twice_is_one_frame(report):
    header, *rows = presentmon(types=["Application"]).splitlines()
    result = report("\n".join([header, *(f"{row}\n{row.replace('Application', 'AMD AFMF')}" for row in rows)]))
    assert (result["frames"], result["generated_frames"], result["frame_ms"]["mean"]) == (FRAMES, FRAMES, 16.25)
    assert (result["counts"]["presents"], result["counts"]["gpu_work"]) == (FRAMES, FRAMES)


def test_swap_chains_count_together_unless_one_is_picked(report):
    log = presentmon() + presentmon(ms=65, frames=10).replace("0xAB0", "0xCD0")
    assert (report(log)["frames"], report(log)["swap_chain"]) == (50, 0)
    assert report(log, "--swap-chain", 2)["frame_ms"]["mean"] == approx(65)


@pytest.mark.parametrize("log", [
    presentmon(hz=3_119_142),
    presentmon(hz=1000).replace("TimeInQPC", "TimeInMs"),
    presentmon(hz=1000, ms=16).replace("TimeInQPC", "TimeInSeconds"),
    re.sub(r",7\d{10},", ",7.00E+10,", presentmon()),
    re.sub(r"0,(0\.\d{7})", r"0,2025-1-31 23:59:0\1", presentmon("v1")),
], ids=["another rate", "milliseconds", "a misnamed unit", "rounded by a spreadsheet", "dates"])
def test_time_columns(report, log):
    assert report(log)["duration_ms"] == approx(39 * 16.25 + 20.5, rel=0.02)


def test_the_capture_application_s_seconds_have_six_digits(report):
    """Its column has the name that the console's milliseconds have."""
    times = [6.9 + number % 7 / 100 for number in range(FRAMES)]
    rows = [f"game.exe,42,{100 + sum(times[:number]) / 1000:g},{time}" for number, time in enumerate(times)]
    result = report("\n".join(["Application,ProcessID,CPUStartTime,FrameTime", *rows]))
    assert result["duration_ms"] == approx(sum(times), abs=1)


def test_the_time_column_of_the_capture_application_of_2_0(report):
    assert report(presentmon("v2").replace("CPUStartQPC", "CPUFrameQPC")) == report(presentmon("v2"))


@pytest.mark.parametrize("name", ["Papers, Please.exe", "Warhammer 40,000,,2.exe"])
def test_a_comma_in_the_program_s_name(report, name):
    result = report(presentmon().replace("game.exe", name))
    assert (result["name"], result["pid"], result["frames"], result["frame_ms"]["mean"]) == (name, 42, FRAMES, 16.25)


@pytest.mark.parametrize("unit", [1, 1000])
def test_a_new_swap_chain_s_first_frame_is_not_the_machine_s_uptime(report, unit):
    lines = mangohud(unit=unit).splitlines()
    lines[20] = f"{1000 / BOOT_MS:g},{BOOT_MS * unit:g}," + lines[20].split(",", 2)[2]
    result = report("\n".join(lines))
    assert (result["frames"], result["frame_ms"]["mean"], result["sampled"]) == (FRAMES, 12.5, False)


def test_memory_columns(report):
    header, *rows = presentmon().splitlines()
    log = "\n".join([header + ",GPUMemorySize,GPUMemorySizeUsed", *(row + ",8000000000,9000000000" for row in rows)])
    assert {8e9, 9e9} <= set(report(log)["memory"].values())
    assert (2 + 39 / 8) * 2**30 in report(mangohud())["memory"].values()


@pytest.mark.parametrize("unit", [1, 1000])
def test_mangohud_in_either_unit(report, unit):
    banner = "v1\n0.8.1\n-----SYSTEM INFO-----\n"
    log = banner + mangohud(unit=unit).replace("fps,", "-----FRAME METRICS-----\nfps,").replace("80.0", "inf", 1)
    result = report(log, name="My_Game_2025-01-31_12-00-00.csv")
    assert (result["name"], result["frames"], result["frame_ms"]["mean"]) == ("My_Game", FRAMES, 12.5)
    assert not result["sampled"] and result["setup"]["gpu"] == "Radeon"


def test_samples_give_no_verdict_on_hitches(report, saved):
    assert report(mangohud(step=100))["sampled"]
    assert "99th" not in dxparity("report", saved(mangohud(step=100))).stdout


def test_the_summary_names_the_log(saved):
    summary = saved("0.1% Min FPS,1% Min FPS,97% Percentile FPS,Average FPS\n2.5,19.6,89.5,61.8", "game_summary.csv")
    assert str(summary.with_name("game.csv")) in refusal("report", summary)


SAVED_AS = {
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": lambda text: re.sub(r"(\d)\.(\d+)(?=;|\n)(?!;Mesa)", r"\1,\2", text.replace(",", ";")),
    "quoted decimal commas": lambda text: re.sub(r"(\d+)\.(\d+)(?=,|\n)(?!,Mesa)", r'"\1,\2"', text),
    "a BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 big endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "letter case": lambda text: text.replace("ProcessID", "PROCESSID").replace("frametime", "FrameTime"),
    "empty rows": lambda text: text.replace("\n", "\n,,,\n\n"),
    "a title": lambda text: "Run 3, frametime and ProcessID of it all\n\n" + text,
}


@pytest.mark.parametrize("log", [*map(presentmon, COLUMN_SETS), mangohud()], ids=[*COLUMN_SETS, "mangohud"])
@pytest.mark.parametrize("how", SAVED_AS)
def test_a_log_as_people_save_it(report, log, how):
    assert SAVED_AS[how](log) != log
    assert report(SAVED_AS[how](log)) == report(log)


@pytest.mark.parametrize("ending, frames, note", [("game.exe,42,0xA", FRAMES, "cut short"),
                                                  ("Average,,,,,,16.25\n", FRAMES, "holding no frame"),
                                                  ("game.exe,42,0xAB0,0,Other,70006500000,NA\n", 41, "having none")])
def test_a_row_without_a_frame_time_is_noted(report, ending, frames, note):
    result = report(presentmon() + ending)
    assert (result["frames"], result["frame_ms"]["mean"]) == (frames, 16.25) and note in " ".join(result["notes"])


@pytest.mark.parametrize("log, message", [
    ("fps;frametime\n80;12,500\n", 'line 2: frametime is "12,500", which may have decimals or thousands'),
    (presentmon().replace(".", ","), "save it with semicolons"),
    (presentmon().replace(",", ";").replace("16.25", "1.625.000.000"), "over an hour"),
    (presentmon().replace("16.25", "fast"), 'line 2: MsBetweenPresents is "fast"'),
    (presentmon().replace("16.25", "-1"), "less than no time"),
    (presentmon().replace(",42,", ",-1,"), "no process id"),
    (IDENTITY + "\n", "no column of frame times"),
    (IDENTITY + ",FrameTime\n", "no rows"),
    (IDENTITY + ",FrameTime\n" + "".join(f"a,1,{n},0,b,1\n" for n in range(10_001)), "10,000 swap chains"),
], ids=range(9))
def test_what_cannot_be_read_is_named(saved, log, message):
    assert message in refusal("report", saved(log))


def zipped(content):
    """Stored as it is, so that the text inside shows."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("log.csv", content)
    return packed.getvalue()


def zstd(content):
    """A frame of one raw block."""
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(content)) + struct.pack("<I", len(content) << 3 | 1)[:3] \
        + content


@pytest.mark.parametrize("kind, pack", [("gzip", gzip.compress), ("gzip", lambda data: gzip.compress(data, 0)),
                                        ("xz", lzma.compress), ("zstd", zstd), ("zip", zipped)])
def test_a_packed_file_is_to_be_unpacked(saved, kind, pack):
    files = [(DATA / name).read_bytes() for name in ("logs/queue-wait.json", "queue-wait-1.dxp")]
    ftrace = b"# tracer: nop\n  game-42 [000] .... 1.000000: drm_vblank_event: crtc=0, seq=1\n"
    for content in presentmon().encode(), mangohud().encode(), ftrace, *files:
        assert f"packed by {kind}: unpack it" in refusal("report", saved(pack(content)))
