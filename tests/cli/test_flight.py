"""--last and --on-hitch."""

import subprocess
import time

import pytest

from cli import test_recorder
from support import dxp
from support.games import wait_for
from support.paths import STAGE
from support.proxy import PROGRAMS
from support.recorded import play, stage
from support.tool import dxparity, dxparity_json, refusal

JOBS = STAGE / "lib/dxparity/examples/jobs.exe"
program = test_recorder.program


def test_exit_saves_the_ring_and_run_names_it(program):
    assert program.run("kinds", options=["--last", "100"]).stderr == f"dxparity: recorded {program.record}\n"
    test_recorder.check_each_kind(dxp.read(program.record))


def test_trigger_and_the_hotkey_save_the_ring_which_goes_on(program):
    program.start("follow", last=100, hotkey="f9")
    program.say("First")
    assert "is recording to its ring" in program.trigger("--start") and not list(program.folder.glob("run*"))
    assert f"saved its ring to {program.record}" in program.trigger()
    program.say("Second")
    program.say("!key")
    wait_for(program.folder / "run-2.dxp")
    program.say("Third")
    assert f"stopped recording to {program.folder}/run-3.dxp" in program.trigger("--stop")
    program.say("Between")
    assert "is recording to its ring" in program.trigger()
    program.say("Fourth")
    program.finish()
    assert [program.marks(f"run{number}.dxp") for number in ("", "-2", "-3", "-4")] == [
        ["First"], ["First", "Second"], ["First", "Second", "Third"], ["Fourth"]]


def test_what_is_old_leaves_but_names_and_settings_stay(program):
    program.start("follow", last=1)
    program.say("Old")
    program.trigger()
    time.sleep(1.2)
    program.finish()
    recording = dxp.read(program.folder / "run-2.dxp")
    assert program.marks() == ["Old"] and not recording.of("mark") and recording.of("ring_start")
    assert recording.settings["cpu"] and recording.of("thread_name", text="Main") and recording.of("program")


def test_a_ring_that_could_never_be_saved_is_not_started(program):
    program.start("follow", last=10, record=program.folder / "absent/run.dxp")
    program.say("Ready")
    assert "there is no such folder" in program.log() and "ring has started" not in program.log()


def test_run_says_that_a_killed_program_lost_its_ring(program):
    script = 'mkfifo in out; wine "$0" follow <in >out & exec 3>in; echo Hi >&3; read -r _ <out; kill -9 $!; wait'
    done = dxparity("run", "--record", program.record, "--last", "5", "--exe", program.exe, "--", "sh", "-c", script,
                    program.exe, env=program.environment, cwd=program.folder)
    assert "the ring was not saved at the end" in done.stderr and not program.record.exists()


def test_a_hitch_that_outlasts_the_ring_is_saved_as_a_freeze_and_with_its_cause(tmp_path, wine):
    play(tmp_path, wine, JOBS, "--headless", "--frames", "260", "--lists", "8", "--simulate-ms", "1", "--physics-ms",
         "0", "--hitch-every", "200", "--hitch-ms", "4500", mock=True, DXPARITY_LAST="1", DXPARITY_ON_HITCH="1",
         DXPARITY_MIN_HITCH="2000")
    during, after = dxp.read(tmp_path / "run.dxp"), dxparity_json("report", tmp_path / "run-2.dxp")
    assert during.of("open_wait") and during.of("begin", text="Load level")
    assert [stall["blocked_by"]["name"] for stall in after["stalls"] if stall["ms"] > 4000] == ["Load level"]


def test_hitches_are_saved_up_to_a_limit(tmp_path, wine):
    play(tmp_path, wine, JOBS, "--headless", "--frames", "300", "--lists", "8", "--simulate-ms", "8", "--physics-ms",
         "0", "--hitch-every", "50", "--hitch-ms", "300", mock=True, DXPARITY_ON_HITCH="1", DXPARITY_HITCH_FILES="1")
    assert sorted(path.name for path in tmp_path.glob("run*")) == ["run-2.dxp", "run.dxp"]  # the second at exit
    assert "further hitches are not saved" in (tmp_path / "dxparity.log").read_text()


@pytest.mark.parametrize("how, ending", [("terminate", "exit status 3"), ("crash", "exception 0xc0000005")])
def test_a_bad_end_saves_the_ring(tmp_path, wine, how, ending):
    environment = stage(tmp_path, wine, PROGRAMS / "waits.exe") | {"DXPARITY_LAST": "10"}
    subprocess.run(["wine", tmp_path / "game.exe", how], env=environment, timeout=120)
    assert dxp.read(tmp_path / "run.dxp").settings["ending"] == ending


@pytest.mark.parametrize("options, message", [
    (["--last", "0"], "at least 1 second"), (["--last", "0.5"], "less than 1 second"), (["--last", "x"], "seconds"),
    (["--min-hitch", "20"], "needs --on-hitch"), (["--on-hitch", "--hitch-files", "0"], "from 1 to 10000")])
def test_bad_options_are_refused(tmp_path, options, message):
    assert message in refusal("run", "--record", tmp_path / "run.dxp", *options, "--", "game.exe")
