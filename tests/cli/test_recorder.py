"""dxparity.dll under Wine, in a program that uses only dxparity.h."""

import random
import resource
import shutil
import signal
import struct
import subprocess
import time
from collections import defaultdict

import pytest

from support import dxp
from support.games import snapshot, wait_for, wait_until, write
from support.paths import BUILD, DATA, STAGE
from support.tool import dxparity, refusal


class Program:
    def __init__(self, folder, wine):
        self.folder, self.record = folder, folder / "run.dxp"
        self.exe = write(folder / "Spïel/marking.exe", (BUILD / "win64/tests/win/marking.exe").read_bytes())
        self.environment = {**wine, "LC_ALL": "C.UTF-8", "DXPARITY_TRIGGER_FOLDER": str(folder / "trigger")}
        self.process = None

    def run(self, *scene, options=(), **variables):
        return dxparity("run", "--record", self.record, *options, "--", self.exe, *scene,
                        env=self.environment | variables)

    def start(self, *scene, before=None, **settings):
        """Without `run`, as a launcher would."""
        shutil.copy(STAGE / "lib/dxparity/dxparity.dll", self.exe.parent)
        settings = {"record": self.record, **settings}
        variables = {f"DXPARITY_{key.upper()}": str(value) for key, value in settings.items()}
        self.process = subprocess.Popen(["wine", self.exe, *map(str, scene)], env=self.environment | variables,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, preexec_fn=before)

    def say(self, line):
        print(line, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline().strip() == line

    def finish(self):
        self.process.communicate(timeout=120)
        assert self.process.returncode == 0

    def trigger(self, *arguments):
        return dxparity("trigger", *arguments, env=self.environment).stdout

    def marks(self, name="run.dxp"):
        return [item.text for item in dxp.read(self.folder / name).of("mark")]

    def log(self):
        return (self.exe.parent / "dxparity.log").read_text()


@pytest.fixture
def program(tmp_path, wine):
    program = Program(tmp_path, wine)
    yield program
    if program.process:
        program.process.kill()
        program.process.communicate()
    for recording in tmp_path.glob("*.dxp"):
        recording.unlink()  # some are large


def counted(recording):
    values = defaultdict(list)
    for item in recording.records:
        if item.type == "counter":
            values[item.tid].append(item.value)
    return values


def check_each_kind(recording):
    events = recording.of("begin", "counter", "end", "frame", "mark")
    assert [item.type for item in events[:4]] == ["begin", "counter", "end", "frame"]
    assert (events[0].text, events[1].text, events[1].value) == ("Outer", "Objects", 2.5)
    assert [item.text for item in events[4:]] == ["abcdefghijklmnopqrstuvwxyz"[:n] for n in (*range(26, -1, -1), 0)]
    assert [item.text for item in recording.of("thread_name", arg=events[0].tid)] == ["Main"]
    assert recording.of("program")[0].text == "marking.exe"
    assert recording.finished and not recording.cut and not recording.lost
    assert 1e8 < recording.ticks_per_second < 1e10


def test_threads_are_recorded_with_their_linux_ids(program):
    program.start("follow")
    program.say("Hello")
    wait_until(lambda: dxp.read(program.record).of("mark"))
    recording = dxp.read(program.record)
    main = recording.of("linux_thread", arg=recording.of("mark")[0].tid)[0]
    assert open(f"/proc/{main.linux_pid}/comm").read() == "marking.exe\n"
    assert main.linux_tid == main.linux_pid
    program.finish()

    program.run("sixteen", 1)
    recording = dxp.read(program.folder / "run-2.dxp")
    tids = {item.arg: item.linux_tid for item in recording.of("linux_thread")}
    assert len({tids[tid] for tid in counted(recording)}) == 16


def test_a_short_program_loses_nothing_and_no_file_is_overwritten(program):
    before = snapshot(program.exe.parent)
    assert program.run("kinds").stderr == f"dxparity: recorded {program.record}\n"
    first = program.record.read_bytes()
    assert f"recorded {program.folder}/run-2.dxp" in program.run("kinds").stderr
    assert program.record.read_bytes() == first and snapshot(program.exe.parent) == before
    assert sorted(path.name for path in program.folder.glob("run*")) == ["run-2.dxp", "run.dxp"]
    check_each_kind(dxp.read(program.record))


def test_the_sample_of_version_1_holds_the_same():
    check_each_kind(dxp.read(DATA / "markers-1.dxp"))


def test_settings_hold_graphics_variables_and_no_others(program):
    program.run("kinds", options=["--gpu-times", "lists"], DXPARITY_GPU_TIMES="off", VKD3D_CONFIG="dxr",
                PROTON_PASSWORD="hidden", vk_token="hidden", OTHER="hidden", DXVK_FRAME_RATE="90",
                VKD3D_FRAME_RATE="59.94")
    settings = dxp.read(program.record).settings
    assert settings.items() >= {"gpu_times": "lists", "env.VKD3D_CONFIG": "dxr", "limiter": "VKD3D_FRAME_RATE",
                                "limiter_fps": "59.94", "injected": "none"}.items()
    assert settings["os"].startswith("Linux") and all(settings[key] for key in ("wine", "cpu", "cores", "sync"))
    assert b"hidden" not in program.record.read_bytes()


@pytest.mark.parametrize("variables, limiter, fps", [
    ({"MANGOHUD": "1", "MANGOHUD_CONFIG": "fps,fps_limit=40+60,fps_limit_method=late"}, "MangoHud", "40"),
    ({"MANGOHUD": "1", "MANGOHUD_CONFIGFILE": "{}/hud.conf"}, "MangoHud", "72"),
    ({"MANGOHUD_CONFIGFILE": "{}/hud.conf", "DXVK_FRAME_RATE": "0"}, None, None),
    ({"DXVK_CONFIG": "dxgi.syncInterval = 0; dxgi.maxFrameRate = 30"}, "DXVK_CONFIG", "30"),
    ({"GAMESCOPE_LIMITER_FILE": "{}/limiter"}, "gamescope", None),
])
def test_limiters(program, variables, limiter, fps):
    write(program.folder / "hud.conf", "# fps_limit=10\nfull\nfps_limit=72,0\n")
    write(program.folder / "limiter", struct.pack("<I", 1))
    program.run("kinds", **{name: value.format(program.folder) for name, value in variables.items()})
    settings = dxp.read(program.record).settings
    assert (settings.get("limiter"), settings.get("limiter_fps")) == (limiter, fps)


def test_thread_names_from_the_system(program):
    program.run("names")
    recording = dxp.read(program.record)
    assert len(recording.of("mark")) == 2
    of_windows = {item.arg: item.text for item in recording.of("thread_name") if item.arg < 1 << 31}
    assert of_windows == {item.tid: item.text for item in recording.of("mark")}


def test_sixteen_threads(program):
    program.run("sixteen", 10_000)
    assert list(counted(dxp.read(program.record)).values()) == [list(range(10_000))] * 16


def test_more_threads_than_streams_come_and_go(program):
    program.run("short-lived", 1500)
    recording = dxp.read(program.record)
    assert (len(recording.of("counter")), recording.lost) == (3 * 1500, 0)


def test_exit_process_loses_nothing_of_the_threads_that_it_kills(program):
    written = dict(map(int, line.split()) for line in program.run("exit", 30).stdout.splitlines())
    recording = dxp.read(program.record)
    values = counted(recording)
    assert recording.finished and not recording.cut and len(written) == 4
    assert sum(map(len, values.values())) + recording.lost >= sum(written.values())
    assert recording.lost or all(own == list(range(len(own))) for own in values.values())


def test_a_killed_program_keeps_what_a_quiet_thread_wrote(program):
    program.start("follow")
    program.say("Last words")
    time.sleep(1)
    program.process.kill()
    program.process.wait()
    assert program.marks() == ["Last words"] and not dxp.read(program.record).finished


@pytest.mark.parametrize("seed", range(6))
def test_kill_at_any_moment_leaves_a_file_that_opens(program, seed):
    program.start("exit", 60_000)
    while not program.record.exists():
        assert program.process.poll() is None
    time.sleep(random.Random(seed).random() * seed * 0.004)
    program.process.kill()
    program.process.wait()
    recording = dxp.read(program.record)
    assert recording.ticks_per_second > 0 and not recording.finished
    assert recording.lost or all(own == list(range(len(own))) for own in counted(recording).values())


def test_a_full_disk_stops_the_recording_and_not_the_program(program):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    program.run("kinds")  # Wine's own processes start without the limit
    program.record.unlink()
    program.start("follow", 400_000, before=limit_files)
    program.say("!burst")
    wait_until(lambda: "the recording stopped early" in program.log())
    program.say("Still here")
    program.finish()
    recording = dxp.read(program.record)
    assert recording.of("counter") and not recording.cut and not recording.finished


@pytest.mark.parametrize("through_home", [False, True])
def test_trigger_starts_and_stops(program, through_home):
    if through_home:
        program.environment |= {"DXPARITY_TRIGGER_FOLDER": "", "HOME": str(program.folder)}
    program.start("follow", paused=1)
    program.say("Too early")
    assert "is not recording" in program.trigger("--stop", "MARKING.exe")
    assert f"started recording to {program.record}" in program.trigger()
    program.say("First")
    assert "recording already" in program.trigger("--start")
    assert f"stopped recording to {program.record}" in program.trigger()
    program.say("Between")
    assert "run-2.dxp" in program.trigger()
    program.say("Second")
    program.finish()
    assert (program.marks(), program.marks("run-2.dxp")) == (["First"], ["Second"])
    for recording in map(dxp.read, program.folder.glob("*.dxp")):
        assert recording.finished and recording.settings["cpu"] and recording.of("thread_name", text="Main")


def test_trigger_says_why_it_failed(program):
    program.start("follow", paused=1, record=program.folder / "absent/run.dxp")
    program.say("Ready")
    assert "there is no such folder" in refusal("trigger", env=program.environment)
    assert "no running program called other.exe answered" in refusal("trigger", "other.exe", env=program.environment)
    assert not list((program.folder / "trigger").iterdir())


def test_delay_and_duration(program):
    program.start("follow", delay=1.5, duration=1)
    program.say("Too early")
    wait_for(program.record)
    wait_until(lambda: dxp.read(program.record).settings)
    program.say("Inside")
    wait_until(lambda: dxp.read(program.record).finished)
    program.say("Too late")
    program.finish()
    recording = dxp.read(program.record)
    assert program.marks() == ["Inside"]
    assert recording.of("finish")[0].ticks - recording.of("clock")[0].ticks >= 0.99 * recording.ticks_per_second


def test_hotkey(program):
    program.start("follow", hotkey="f9")
    for line in ("Too early", "!key", "Inside", "!key", "Too late"):
        program.say(line)
    program.finish()
    assert program.marks() == ["Inside"]


def test_run_says_that_nothing_was_recorded(program):
    assert "no recording was made: the program ended before" in program.run("kinds", options=["--paused"]).stderr
    assert not program.record.exists()


def test_a_bad_setting_is_logged_and_the_rest_applies(program):
    program.start("kinds", delay="soon")
    program.finish()
    assert 'the setting delay is not used: "soon"' in program.log()
    check_each_kind(dxp.read(program.record))
