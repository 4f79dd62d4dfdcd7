"""`doctor --self-test`, on Wine's runtime and on tests/win/faulty_runtime.c.

One self-test runs every example, and its runner keeps what each run wrote. The other tests start only the runs that
they give a fault, and are handed the kept files for the rest."""

import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from support import dxp
from support.etl import DXGI, ZERO, Trace
from support.games import bare_environment, script, start, wait_until, write
from support.proxy import PROGRAMS
from support.tool import dxparity, dxparity_json, refusal

FRAMES, MS = 20, 10**6
PASSED, FAILED, INCOMPLETE = 0, 1, 3
BUSY = {"gpu-clock-loose", "rate-unclear", "stalls-disturbed"}  # what a loaded machine may rightly say

# A run's folder has its name. $FAULTY is the one that is really run, on the stand-in.
RUNNER = f'''run=${{PWD##*/}}
TMPDIR="{os.environ.get("TMPDIR", "")}"  # where Debian's Wine looks for its server
[ -n "$TMPDIR" ] || unset TMPDIR
if [ "$run" = "$FAULTY" ]; then
    [ -e d3d12.dll ] && name=d3d12_real.dll || name=d3d12.dll
    cp "{PROGRAMS}/faulty_runtime.dll" $name
    WINEDLLOVERRIDES="$WINEDLLOVERRIDES;d3d12=n,b" exec wine "$@" $MORE
elif [ -d "$KEPT/$run" ]; then
    cp -r "$KEPT/$run/." .
    [ ! -e ending ] || . ./ending
else
    wine "$@"
    status=$?
    mkdir -p "$KEPT/$run"
    cp truth.txt run.dxp dxparity.log "$KEPT/$run" 2>/dev/null
    exit $status
fi'''


class Machine:
    def __init__(self, folder, wine):
        self.kept, self.temporary, self.home = folder / "kept", folder / "alice's files", folder / "home"
        self.temporary.mkdir()
        self.home.mkdir()
        self.arguments = ["doctor", "--self-test", "--runner", script(folder / "runner", RUNNER)]
        self.env = wine | {"KEPT": str(self.kept), "TMPDIR": str(self.temporary), "HOME": str(self.home)}

    def test(self, *options, status=FAILED, **variables):
        """The checks by their ids."""
        self.result = dxparity_json(*self.arguments, *options, status=status, env=self.env | variables)
        assert not os.listdir(self.temporary)
        return {check["id"]: check for check in self.result["checks"]}

    def truth(self, run, key):
        text = (self.kept / run / "truth.txt").read_text()
        return [[int(word) for word in line.split()] for line in re.findall(f"(?m)^{key} = (.*)", text)]

    def edit(self, run, pattern, replacement):
        path = self.kept / run / "truth.txt"
        text, count = re.subn(f"(?m)^{pattern}", replacement, path.read_text())
        assert count
        path.write_text(text)


@pytest.fixture(scope="module")
def sound(wine, tmp_path_factory):
    """With settings that were meant for a game, and would spoil the test."""
    machine = Machine(tmp_path_factory.mktemp("sound"), wine)
    machine.checks = machine.test(status=(PASSED, INCOMPLETE), DXPARITY_PAUSED="1", DXPARITY_GPU_TIMES="off",
                                  DXPARITY_PAD="3x", DXPARITY_LOG=str(machine.home / "log"))
    return machine


@pytest.fixture
def machine(sound, wine, tmp_path):
    shutil.copytree(sound.kept, tmp_path / "kept")
    for run in ("plain", "recorded"):
        (tmp_path / f"kept/triangle9-x86.{run}").mkdir(exist_ok=True)
    return Machine(tmp_path, wine)


def findings(checks, status):
    return {name: check["finding"] for name, check in checks.items() if check["status"] == status}


def test_a_sound_machine_passes(sound):
    assert findings(sound.checks, "failed") == {}
    unchecked = findings(sound.checks, "not_checked")
    assert {unchecked.pop(name) for name in sound.checks if ".etl." in name} == {"needs-windows"}
    assert {finding for name, finding in unchecked.items() if "-x86." not in name} <= BUSY
    assert sound.result["verdict"] == ("incomplete" if any("frames" in name for name in unchecked) else "passed")
    assert sound.checks["frames.recorded.counts"]["fields"] == [10, FRAMES * (27 + 1 + 8 + 1 + 3 + 5 + 2 + 2 + 1 + 4)]
    assert "vkd3d" in sound.result["machine"]["runtime"] and "llvmpipe" in sound.result["machine"]["gpu"]
    assert not os.listdir(sound.home)


def test_a_driver_that_calibrates_and_a_present_that_blocks_pass(machine):
    checks = machine.test(status=(PASSED, INCOMPLETE), FAULTY="frames.recorded", MORE="--slow-call Present=16000")
    assert {check["finding"] for name, check in checks.items()
            if name.startswith("frames.recorded") and check["status"] != "ok"} <= BUSY


@pytest.mark.parametrize("fault, run, check, finding", [
    ("drop-draw", "plain", "images", "not-as-reference"),
    ("drop-draw", "recorded", "images", "other-images"),
    ("take-slot", "recorded", "counts", "count-differs"),
    ("drop-wait", "plain", "runs", "call-failed"),
    ("low-frequency", "plain", "gpu-frequency", "rate-fast"),
    ("clock-ahead", "recorded", "gpu-clock", "gpu-clock-early"),
    ("clock-behind", "recorded", "gpu-clock", "gpu-clock-late")])
def test_a_faulty_runtime_fails_its_check(machine, fault, run, check, finding):
    checks = machine.test(FAULT=fault, FAULTY=f"frames.{run}")
    failed = findings(checks, "failed")
    assert failed[f"frames.{run}.{check}"] == finding and all(name.startswith("frames.") for name in failed)
    assert machine.result["verdict"] == "failed"


def test_a_crash_is_named_and_the_rest_goes_on(machine):
    checks = machine.test(FAULT="crash", FAULTY="frames.recorded")
    assert findings(checks, "failed") == {"frames.recorded.runs": "crashed"}
    assert re.fullmatch(r"it crashed after 2 frames: exception 0xc000001d at d3d12_real.dll\+0x\w+",
                        checks["frames.recorded.runs"]["text"])
    assert checks["frames.recorded.counts"]["text"] == "it needs frames.recorded.runs"
    assert checks["frames.recorded.counts"]["status"] == "not_checked"
    assert checks["triangle9.recorded.counts"]["status"] == "ok"


def programs_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            found += [process] if os.readlink(process / "cwd").startswith(str(folder)) else []
        except OSError:
            pass
    return found


def test_a_hang_is_ended_and_the_rest_goes_on(machine):
    checks = machine.test("--timeout", 2, FAULT="hang", FAULTY="frames.padded")
    assert list(findings(checks, "failed")) == ["frames.padded.runs"]
    assert "2 s" in checks["frames.padded.runs"]["text"] and checks["frames.recorded.counts"]["status"] == "ok"
    assert not programs_in(machine.temporary)


def test_ctrl_c_leaves_nothing(machine):
    process = start(*machine.arguments, env=machine.env | {"FAULT": "hang", "FAULTY": "frames.recorded"})
    wait_until(lambda: any("present" in path.read_text() for path in machine.temporary.glob("*/frames.rec*/truth.txt")))
    assert programs_in(machine.temporary)
    os.killpg(process.pid, signal.SIGINT)
    output, _ = process.communicate(timeout=60)
    assert (process.returncode, output) == (-signal.SIGINT, "")
    assert not os.listdir(machine.temporary) and not programs_in(machine.temporary)


def test_without_direct3d_12_it_is_incomplete(machine):
    checks = machine.test(status=INCOMPLETE, FAULT="no-device", FAULTY="frames.plain")
    assert {(check["status"], check["text"]) for name, check in checks.items() if name.startswith("frames.")} == {
        ("not_checked", "there is no Direct3D device: error 0x887a0004 from D3D12CreateDevice")}
    assert checks["triangle9.recorded.counts"]["status"] == "ok" and "gpu" not in machine.result["machine"]


def test_wineserver_may_kill_a_program_that_has_finished(machine):
    write(machine.kept / "frames.padded/ending", "kill -9 $$")
    assert machine.test(status=(PASSED, INCOMPLETE))["frames.padded.images"]["status"] == "ok"
    machine.edit("frames.padded", "finished.*", "")
    assert findings(machine.test(), "failed") == {"frames.padded.runs": "ended-early"}


def shifted(ns, *places):
    """For Machine.edit(): moves some of a line's numbers."""
    return lambda line: line[1] + " ".join(str(int(word) + ns * (place in places))
                                           for place, word in enumerate(line[2].split()))


@pytest.mark.parametrize("run, pattern, replacement, check, finding", [
    ("sizes.padded", r"(texture.colour ramp = )(.*)", shifted(-65536, 5), "sizes", "mispadded"),
    ("frames.plain", r"gpu_time = .*", "gpu_time = 1 2", "gpu-frequency", "rate-slow"),
    ("frames.padded", r"checksum = .*", "checksum = 0x1", "images", "other-images"),
    ("frames.recorded", r"(count.(?:barriers|passes) = )(.*)", shifted(1, 0), "counts", "counts-differ"),
    ("frames.recorded", r"(present = )(.*)", shifted(-MS // 4, 1), "cpu-clock", "cpu-clock-off"),
    ("frames.recorded", r"(pass.Post = )(.*)", shifted(10_000 * MS, 0, 1), "pass-times", "pass-off"),
    ("frames.recorded", r"pass.Post = .*", "pass.Post = 1 1", "pass-times", "pass-off"),
    ("frames.recorded", r"(thread_stall = )(.*)", shifted(-60 * MS, 0, 2), "thread-stall", "stalls-missed"),
    ("frames.recorded", r"(queue_stall = )(.*)", shifted(60 * MS, 1, 3), "queue-stall", "stalls-missed"),
    ("triangle9.recorded", r"(sleep = )(.*)", shifted(15 * MS, 1), "sleep-stall", "stalls-missed"),
    ("triangle9.recorded", r"(count.markers = )(.*)", shifted(1, 0), "counts", "count-differs"),
    ("triangle9.recorded", r"pid = .*", "pid = 1", "file", "unreadable")])
def test_a_check_fails_where_the_program_knows_better(machine, run, pattern, replacement, check, finding):
    machine.edit(run, pattern, replacement)
    assert findings(machine.test(), "failed") == {f"{run}.{check}": finding}


def test_a_stall_that_is_blamed_on_something_else_fails(machine):
    recording = machine.kept / "frames.recorded/run.dxp"
    kept = dxp.read(recording)
    recording.write_bytes(dxp.pack(kept.records, kept.pid).replace(b"Stream textures", b"Something other"))
    checks = machine.test()
    assert {checks[f"frames.recorded.{kind}-stall"]["finding"] for kind in ("thread", "queue")} - BUSY == {
        "stalls-misblamed"}


@pytest.mark.parametrize("run, pattern, replacement, check, finding", [
    ("frames.padded", r"checksum.*", "", "images", "no-truth"),
    ("frames.padded", r"present.*", "", "runs", "window-closed"),
    ("frames.recorded", r"(thread_stall = )(.*)", shifted(1000 * MS, 1), "thread-stall", "stalls-disturbed"),
    ("frames.recorded", r"pass\..*", "", "pass-times", "passes-untimed")])
def test_what_cannot_be_checked_is_not_ok(machine, run, pattern, replacement, check, finding):
    machine.edit(run, pattern, replacement)
    assert findings(machine.test(status=INCOMPLETE), "not_checked")[f"{run}.{check}"] == finding


@pytest.mark.parametrize("ending, check, finding", [
    ("rm dxparity.log", "runs", "no-proxy"), ("rm truth.txt; exit 53", "runs", "stops-start"),
    ("exit 5", "runs", "bad-exit"), ("rm run.dxp", "file", "unreadable"),
    ("truncate -s -$(($(wc -c <run.dxp) / 4)) run.dxp", "file", "unclosed")])
def test_a_run_that_goes_wrong_only_under_dxparity_fails(machine, ending, check, finding):
    write(machine.kept / "frames.recorded/ending", ending)
    assert findings(machine.test(), "failed") == {f"frames.recorded.{check}": finding}


def test_the_table_names_the_failed_check_and_no_user_or_folder(machine):
    write(machine.kept / "frames.recorded/ending", 'rm run.dxp\n'
          r'printf "%s\n" "[8] warning: cannot open $PWD/my file: no room" "[8] error: see C:\Users\alice smith" '
          '"[8] error: \x1b[2J" >> dxparity.log')
    write(machine.kept / "sizes.plain/ending", "rm truth.txt; echo alice may not start this; exit 7")
    done = dxparity(*machine.arguments, status=FAILED, env=machine.env)
    assert re.search(r"(?m)^  frames.recorded.file +FAILED +\S", done.stdout)
    assert re.search(r"(?m)^  sizes.padded.\* +not checked +the runner ended with status 7", done.stdout)
    assert re.search(r"\nFailed: \d+ ok, \d+ not checked, 1 failed \(frames.recorded.file\).\n$", done.stdout)
    assert "cannot open PATH: no room" in done.stdout and "alice may not start this" in done.stderr
    machine.test()
    for text in (done.stdout, json.dumps(machine.result, ensure_ascii=False)):
        assert not re.search("alice|smith|/|\x1b|dxparity-", text)


@pytest.fixture
def windows(machine, tmp_path):
    """Its wpr hands over `save()`'s trace, which has the times of the program's own plain run."""
    shutil.copytree(machine.kept / "frames.plain", machine.kept / "frames.etl")
    machine.edit("frames.plain", "elevated.*", "elevated = 1")
    script(tmp_path / "bin/wpr",
           f'echo "$1" >> "{tmp_path}/calls"; [ "$1" = -start ] || cp "{tmp_path}/trace.etl" "$2"')
    machine.env |= {"OS": "Windows_NT", "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}

    def save(presents=FRAMES, works=FRAMES, late=0):
        (pid,), = machine.truth("frames.etl", "pid")
        trace, who, context = Trace(), (pid, 4), 0xC0

        def us(ns):
            return (ns / 100 - ZERO) / 10
        flights = machine.truth("frames.etl", "in_flight")
        trace.context(us(flights[0][0]) - 1, context, pid)
        for frame, (flight, present) in enumerate(zip(flights, machine.truth("frames.etl", "present"))):
            for _ in range(4):
                trace.logged(us(flight[0]), "cb2fd57c-bb76-5be3-312b-50596673ecfb", "dxparity",
                             b"Mark\0Name\0\x82\x23", b"A marker\0", who=who)
            if frame < works:
                trace.packet(us(flight[0]), who, context, frame + 1)
                trace.execution(us(flight[0]), us(flight[1]), context, frame + 1)
                trace.packet_end(us(flight[1]), context, frame + 1)
            if frame < presents:
                trace.event(us(present[0] + late), DXGI, 42, trace.pack("pII8x", 0x5C, 0, 0), who=who)
                trace.event(us(present[1] + late), DXGI, 43, trace.pack("I", 0), who=who)
        trace.save(tmp_path / "trace.etl")

    machine.save = save
    return machine


def test_an_etl_is_held_against_the_program(windows):
    windows.save()
    checks = windows.test(status=(PASSED, INCOMPLETE))
    assert [check["status"] for name, check in checks.items() if ".etl." in name] == ["ok"] * 5
    for fault, failed in [({"presents": FRAMES - 1}, {"frames.etl.counts": "count-differs"}),
                          ({"late": MS}, {"frames.etl.cpu-clock": "cpu-clock-off"}),
                          ({"works": FRAMES - 1}, {"frames.etl.gpu-work": "work-missing"})]:
        windows.save(**fault)
        assert findings(windows.test(), "failed") == failed


def test_wpr_is_not_started_without_rights_and_its_failure_is_one(windows, tmp_path):
    assert findings(windows.test(), "failed") == {"frames.etl.runs": "wpr-failed"}
    assert "alice" not in json.dumps(windows.result)
    (tmp_path / "calls").unlink()
    windows.edit("frames.plain", "elevated.*", "elevated = 0")
    assert windows.test(status=(PASSED, INCOMPLETE))["frames.etl.counts"]["finding"] == "needs-rights"
    assert not (tmp_path / "calls").exists()


def test_without_wine_nothing_is_checked(tmp_path):
    result = dxparity_json("doctor", "--self-test", status=INCOMPLETE, env={"PATH": str(tmp_path)})
    assert {(check["status"], check["finding"]) for check in result["checks"]} == {("not_checked", "no-wine")}
    assert (result["verdict"], result["ok"], result["machine"]) == ("incomplete", 0, {})


def test_no_prefix_is_made_for_the_user(tmp_path):
    script(tmp_path / "bin/wine", f'echo "$WINEPREFIX" > "{tmp_path}/asked"; mkdir -p "$WINEPREFIX"; exit 53')
    (tmp_path / "temporary").mkdir()
    env = bare_environment(PATH=f"{tmp_path}/bin:/usr/bin:/bin", TMPDIR=tmp_path / "temporary",
                           WINEPREFIX=tmp_path / "prefix")
    assert "lacks a DLL" in dxparity("doctor", "--self-test", status=INCOMPLETE, env=env).stdout
    assert not (tmp_path / "prefix").exists() and not os.listdir(tmp_path / "temporary")
    write(tmp_path / "prefix/system.reg", "")
    dxparity("doctor", "--self-test", status=INCOMPLETE, env=env)
    assert (tmp_path / "asked").read_text() == f"{tmp_path}/prefix\n"


@pytest.mark.parametrize("options, message", [
    (["--runner", "no-such-wine"], "no program no-such-wine"), (["--pad", "any"], "takes no --pad"),
    (["."], "takes no folder"), (["--timeout", "0"], "--timeout must be")])
def test_mistakes_are_refused(options, message):
    assert message in refusal("doctor", "--self-test", *options)
