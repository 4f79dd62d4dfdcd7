"""`run --kernel`, on stand-ins for tracefs and wpr, and on the real tracefs where that is allowed."""

import os
import re
import signal
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import dxp
from support.games import bare_environment, game_exe, script, snapshot, start, wait_for, wait_until, write
from support.paths import BUILD, DATA
from support.tool import dxparity, dxparity_json, refusal

EVENT = "  game-7 (      7) [000] d..2. 100.000000: sched_waking: comm=game pid=8 prio=120 target_cpu=000\n"
SETTINGS = ("tracing_on trace_clock buffer_size_kb set_event_pid trace_marker options/record-tgid options/event-fork "
            "events/sched/sched_switch/enable events/gpu_scheduler/enable events/irq/enable").split()


class Run:
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "tracefs"
        self.exe = game_exe(folder / "game/game.exe")
        self.ran, self.trace = folder / "ran", folder / "my run.ftrace"
        for name in SETTINGS:
            write(self.root / "template" / name, "")
            write(self.root / name, "the system's")
        write(self.root / "template/trace_pipe", EVENT)
        for name in ("instances", "removed"):
            (self.root / name).mkdir()
        self.env = bare_environment(DXPARITY_TRACEFS=self.root, PATH=f"{folder}/bin:{os.environ['PATH']}",
                                    LD_PRELOAD=BUILD / "native/tests/unit/stand_in_tracefs.so")

    def arguments(self, body="", *options):
        return ["run", "--kernel", "--record", self.folder / "my run.dxp", *options, "--runner",
                script(self.folder / "wine", f'touch "{self.ran}"\n{body}'), "--", self.exe]

    def instances(self):
        return sorted(path.name for path in (self.root / "instances").iterdir())

    def setting(self, name):
        (instance,) = (self.root / "removed").glob("dxparity-*/" + name)
        return instance.read_text()


@pytest.fixture
def run(tmp_path):
    return Run(tmp_path)


def test_traces_in_an_instance_of_its_own(run):
    done = dxparity(*run.arguments(f'cat "{run.root}"/instances/*/tracing_on; exit 3'), env=run.env, status=3)
    assert done.stdout == "1" and str(run.trace) in done.stderr
    assert run.trace.read_text().startswith("# tracer: nop\n") and run.trace.read_text().endswith(EVENT)
    assert [run.setting(name) for name in SETTINGS if "events/" in name] == ["1", "1", ""]
    assert (run.setting("tracing_on"), run.setting("set_event_pid")) == ("0", "")
    assert abs(int(run.setting("trace_marker").split()[-1]) - time.time_ns()) < 60e9
    assert run.instances() == [] and {(run.root / name).read_text() for name in SETTINGS} == {"the system's"}


def test_program_only_and_nothing_is_overwritten(run):
    write(run.trace, "earlier")
    done = dxparity(*run.arguments("printf $PPID", "--program-only"), env=run.env)
    assert (run.setting("set_event_pid"), run.setting("options/event-fork")) == (done.stdout, "1")
    assert run.trace.read_text() == "earlier" and EVENT in (run.folder / "my run-2.ftrace").read_text()


def test_ctrl_c_saves_and_cleans_up(run):
    process = start(*run.arguments("exec sleep 60"), env=run.env)
    wait_for(run.ran)
    os.killpg(process.pid, signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == -signal.SIGINT and run.instances() == [] and EVENT in run.trace.read_text()


def test_the_tracer_cleans_up_after_a_killed_dxparity(run):
    process = start(*run.arguments("exec sleep 60"), env=run.env)
    wait_for(run.ran)
    process.kill()
    wait_until(lambda: not run.instances())
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate(timeout=60)
    assert not run.trace.exists()


def test_only_stale_instances_are_removed(run):
    others = [f"dxparity-{os.getpid()}", "dxparity-notes", "gpuvis"]
    for name in (*others, "dxparity-2000000000"):
        (run.root / "instances" / name).mkdir()
    dxparity(*run.arguments(), env=run.env)
    assert run.instances() == others


def test_no_events_is_an_error(run):
    write(run.root / "template/trace_pipe", "")
    assert "gave no events" in refusal(*run.arguments(), env=run.env)
    assert not run.trace.exists() and run.instances() == []


def test_the_game_does_not_start_without_its_tracer(run):
    (run.root / "template/trace_clock").unlink()
    before = snapshot(run.exe.parent)
    assert "trace_clock" in refusal(*run.arguments(), env=run.env)
    assert not run.ran.exists() and not run.trace.exists() and run.instances() == []
    assert snapshot(run.exe.parent) == before


def test_only_the_tracer_is_elevated(run):
    write(run.root / "locked", "")
    for name in ("sudo", "pkexec"):
        script(run.folder / "bin" / name, f'echo "$@" >> "{run.folder}/asked"; [ -e "{run.folder}/agrees" ] || exit 1\n'
                                          f'printf "# tracer: nop\\n{EVENT}"; cat')
    assert "did not start" in refusal(*run.arguments(), env=run.env) and not run.ran.exists()
    write(run.folder / "agrees", "")
    dxparity(*run.arguments("", "--program-only"), env=run.env)
    assert re.fullmatch(r"\S+/dxparity trace-kernel\n\S+/dxparity trace-kernel \d+\n",
                        (run.folder / "asked").read_text())
    assert run.ran.exists() and EVENT in run.trace.read_text()


def test_options_that_make_no_sense(run):
    assert "needs --record" in refusal("run", "--kernel", run.exe)
    assert "needs --kernel" in refusal("run", "--program-only", run.exe)
    assert "not a process id" in refusal("trace-kernel", run.root)


@pytest.fixture
def windows(run):
    """Its wpr obeys files in the test's folder, and its powershell starts wpr with the rights that it wants."""
    script(run.folder / "bin/wpr", f'''cd "{run.folder}"
        [ -e needs-rights ] && [ -z "$RAISED" ] && {{ echo "Access is denied."; exit 5; }}
        sleep 0.2; echo "$1 $3 $4 $5" >> calls
        if [ "$1" = -start ]; then cp "${{2%!*}}" profile; elif [ ! -e idle ]; then echo etl > "$2"; fi''')
    script(run.folder / "bin/powershell", 'export RAISED=1; eval "wpr $DXPARITY_WPR_ARGUMENTS"')
    run.env["OS"], run.trace = "Windows_NT", run.folder / "my run.etl"
    return run


def test_wpr_gets_a_profile_with_every_provider(windows):
    manifest, guid = DATA / "markers/game.man", "11111111-2222-3333-4444-555555555555"
    dxparity(*windows.arguments("", "--manifest", manifest, "--provider", f"{{{guid}}}", "--provider", guid,
                                "--provider", "My.Game"), env=windows.env)
    profile = ElementTree.parse(windows.folder / "profile")
    names = [provider.get("Name").lower() for provider in profile.iter("EventProvider")]
    listed = re.findall(r'guid="\{(.*?)\}"', manifest.read_text().lower())
    assert {"802ec45a-1e99-4b83-9920-87c98277ba9d", "cb2fd57c-bb76-5be3-312b-50596673ecfb", guid, "*my.game",
            listed[0]} <= set(names) and len(set(names)) == len(names)
    assert {"Loader", "SampledProfile"} <= {item.get("Value") for item in profile.find("*/SystemProvider/Keywords")}
    assert [item.get("Value") for item in profile.find("*/SystemProvider/Stacks")] == ["SampledProfile"]
    assert [item.get("Value") for item in profile.iter("EventProviderId")] == \
        [item.get("Id") for item in profile.iter("EventProvider")]
    assert (windows.folder / "calls").read_text().splitlines() == ["-start -filemode -instancename dxparity",
                                                                   "-stop dxparity -instancename dxparity"]
    assert "neither" in refusal(*windows.arguments("", "--provider", 'a"/>'), env=windows.env)


def test_wpr_alone_is_elevated(windows):
    write(windows.folder / "needs-rights", "")
    assert dxparity(*windows.arguments('echo "[$RAISED]"'), env=windows.env).stdout == "[]\n"
    assert windows.trace.exists()
    script(windows.folder / "bin/powershell", "echo Cancelled; exit 1")
    assert re.search("Access is denied.*Cancelled", refusal(*windows.arguments(), env=windows.env))


def test_wpr_that_makes_no_file(windows):
    write(windows.folder / "idle", "")
    assert "made no" in refusal(*windows.arguments(), env=windows.env)


def test_wpr_is_stopped_after_ctrl_c(windows):
    process = start(*windows.arguments("exec sleep 60"), env=windows.env)
    wait_for(windows.ran)
    os.killpg(process.pid, signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == -signal.SIGINT and windows.trace.exists()


@pytest.fixture
def tracefs():
    roots = [Path(words[1]) for words in map(str.split, Path("/proc/self/mounts").read_text().splitlines())
             if words[2] == "tracefs"]
    if not roots:
        pytest.skip("tracefs is not mounted")
    try:
        probe = roots[0] / f"instances/dxparity-{os.getpid()}"
        probe.mkdir()
        probe.rmdir()
    except OSError as cause:
        pytest.skip(f"tracing is not allowed: {cause}")
    return roots[0]


def system_state(root):
    return sorted(os.listdir(root / "instances")), [(root / name).read_text() for name in (
        "tracing_on", "trace_clock", "set_event", "set_event_pid", "trace_options", "buffer_size_kb")]


def test_real_kernel(run, tracefs):
    before = system_state(tracefs)
    dxparity(*run.arguments("sleep 0.1", "--program-only"), env=bare_environment())
    assert re.search(r"sleep-\d+ +\( *[\d-]+\) .* sched_switch: prev_comm=sleep", run.trace.read_text())
    assert system_state(tracefs) == before


def test_real_instance_of_a_killed_tracer(run, tracefs):
    before = system_state(tracefs)
    process = start(*run.arguments("exec sleep 60", "--program-only"), env=bare_environment())
    wait_for(run.ran)
    (name,) = set(os.listdir(tracefs / "instances")) - set(before[0])
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate(timeout=60)
    wait_until(lambda: not Path("/proc", name.split("-")[1]).exists())
    assert (tracefs / "instances" / name / "tracing_on").read_text() == "0\n"
    dxparity(*run.arguments("", "--program-only"), env=bare_environment())
    assert system_state(tracefs) == before


def test_real_wine_threads_were_running_when_they_recorded(tracefs, tmp_path, wine):
    exe = write(tmp_path / "marking.exe", (BUILD / "win64/tests/win/marking.exe").read_bytes())
    record, trace = tmp_path / "run.dxp", tmp_path / "run.ftrace"
    dxparity("run", "--kernel", "--program-only", "--record", record, "--", exe, "sixteen", 100, env=wine)
    report, recording, text = dxparity_json("report", record, trace), dxp.read(record), trace.read_text()
    assert any("by recorded sync points" in note for note in report["notes"])
    assert [process["pid"] for process in report["processes"] if process["name"] == "marking.exe"] == [recording.pid]

    day = max(int(ns) / 1e9 - float(at) for at, ns in re.findall(r"([\d.]+): \w+: dxparity sync (\d+)", text))
    switches = re.findall(r"([\d.]+): sched_switch: .* prev_pid=(\d+) .* next_pid=(\d+)", text)
    clock = recording.of("clock")[0]
    threads = [(item, recording.of("counter", tid=item.arg)) for item in recording.of("linux_thread")]
    assert len({thread.linux_tid for thread, counters in threads if counters}) == 16
    for thread, counters in threads:
        for counter in counters[-1:]:
            at = clock.unix_ns / 1e9 + (counter.ticks - clock.ticks) / recording.ticks_per_second - day
            own = [(float(when), int(new)) for when, old, new in switches if thread.linux_tid in (int(old), int(new))]
            assert any(new == thread.linux_tid and start - 20e-6 <= at <= end + 20e-6
                       for (start, new), (end, _) in zip(own, own[1:]))
