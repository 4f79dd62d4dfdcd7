"""`run`, with a script in place of Wine."""

import contextlib
import fcntl
import os
import signal
import subprocess
import termios
from pathlib import Path

import pytest

from support.games import PROXY, bare_environment, exe, game_exe, script, snapshot, start, wait_for, write
from support.tool import dxparity, refusal


@pytest.fixture
def program(tmp_path):
    return game_exe(tmp_path / "My Gäme/game.exe")


def with_wine(program, body, *options):
    """The arguments for a run in which Wine is a script. It starts in the test's folder, with the game's in $here."""
    top = program.parents[1]
    return ["run", *options, "--runner", script(top / "my wine", f'cd "{top}"; here=${{1%/*}}\n{body}'), "--", program]


def test_hands_on_arguments_streams_and_status(program):
    before = snapshot(program.parent)
    done = dxparity(*with_wine(program, 'printf "<%s>" "$@"; cat; exit 7'), "--pad", "", "a b", input="in", status=7)
    assert done.stdout == f"<{program}><--pad><><a b>in"
    assert snapshot(program.parent) == before
    dxparity(*with_wine(program, "kill -SEGV $$"), status=128 + signal.SIGSEGV)


def test_runner_is_split_like_a_shell_command(program):
    done = dxparity("run", "--runner", r"""printf '[%s]' "a b" c\ d $HOME""", program)
    assert done.stdout == f"[a b][c d][$HOME][{program}]"


def test_environment(program):
    stale = bare_environment(WINEDLLOVERRIDES="d3d12,dxgi=n", DXPARITY_PAD="2x")
    body = 'echo "$WINEDLLOVERRIDES ${DXPARITY_PAD-unset}"; grep "^pad" "$here/dxparity.ini"'
    done = dxparity(*with_wine(program, body, "--pad", "amd"), env=stale)
    assert done.stdout == "dxgi=n;d3d12=n,b unset\npad = amd\n"
    assert "padding for 2x, because DXPARITY_PAD" in dxparity(*with_wine(program, body), env=stale).stderr


def test_refusals_touch_nothing(program, tmp_path):
    before = snapshot(tmp_path)
    assert "Wine is needed" in refusal("run", program, env={"PATH": str(tmp_path)})
    assert "no program vino" in refusal("run", "--runner", "vino", program)
    assert "quote is not closed" in refusal("run", "--runner", "'wine", program)
    assert "cannot find the program" in refusal("run", tmp_path / "absent.exe")
    assert "cannot find the program" in refusal("run", "absent", program)
    assert "--exe" in refusal("run", "true", env=bare_environment())
    assert "needs a program" in refusal("run")
    assert "--pad" in refusal("run", "--pad", "nonsense", program)
    assert snapshot(tmp_path) == before


def test_runner_that_cannot_start(program, tmp_path):
    before = snapshot(program.parent)
    write(tmp_path / "wine", "#!/no/such/shell\n").chmod(0o755)
    assert "cannot start" in refusal("run", "--runner", tmp_path / "wine", program)
    assert snapshot(program.parent) == before


def test_reports_each_process_once(program, tmp_path):
    totals = "{0} size queries, {0} padded, 0 bytes added, 0 heaps realigned".format
    write(tmp_path / "lines", "\r\n".join([
        "[32] loaded in a.exe as d3d12.dll, forwarding to X", f"[32] summary: {totals(1)}",
        "[40] loaded in b.exe as d3d12.dll, forwarding to X", "[40] warning: \x1b[2J odd", f"[32] summary: {totals(2)}",
        "noise", "[32] loaded in c.exe as d3d12.dll, forwarding to X", f"[32] summary: {totals(3)}"]))
    log = write(tmp_path / "kept.log", "[1] loaded in old.exe\n")
    done = dxparity(*with_wine(program, "cat lines >> kept.log", "--log", log))
    assert done.stderr.replace("dxparity: ", "").splitlines() == [
        "the proxy's warning: \\x1b[2J odd",
        "the proxy loaded in a.exe as d3d12.dll, forwarding to X", f"  {totals(2)}",
        "the proxy loaded in b.exe as d3d12.dll, forwarding to X",
        "  it left no totals: the process asked for no sizes, or was killed early",
        "the proxy loaded in c.exe as d3d12.dll, forwarding to X", f"  {totals(3)}"]


def test_says_why_the_proxy_never_loaded(program):
    def reason(status=0):
        return dxparity(*with_wine(program, f"exit {status}"), status=status).stderr.split("never loaded: ")[1]

    write(program.parent / "dxparity.log", "[1] loaded in an earlier run\n")
    assert "-dx12" in reason()
    assert "failed with status 53" in reason(53)
    exe(program, imports=["d3d9.dll"], bits=32)
    assert "but of Direct3D 9" in reason()


@pytest.mark.parametrize("stub, real, expected", [
    ({}, "P/Binaries/Win64/P-Win64-Shipping.exe", "P/Binaries/Win64"),
    ({"holds": b"d3d12.dll"}, "P/Binaries/Win64/P-Win64-Shipping.exe", "P/Binaries/Win64"),
    ({"bits": 32}, "bin/real.exe", "bin"),
    ({"holds": b"d3d12.dll"}, "tools/other.exe", ""),
])
def test_stages_beside_what_a_stub_starts(program, stub, real, expected):
    exe(program, **stub)
    game_exe(program.parent / real)
    done = dxparity(*with_wine(program, 'echo "$1"; find "$here" -name d3d12.dll'))
    assert done.stdout.splitlines() == [str(program), str(program.parent / expected / "d3d12.dll")]


def test_script_with_exe_option(program, tmp_path):
    launcher = script(tmp_path / "start.sh", f'cmp "{PROXY}" "{program.parent}/d3d12.dll" && echo "$WINEDLLOVERRIDES"')
    assert dxparity("run", "--exe", program, launcher, env=bare_environment()).stdout == "d3d12=n,b\n"


def test_waits_for_a_game_that_outlives_its_launcher(program):
    body = '(sleep 0.5; test -f "$here/d3d12.dll" && echo "[9] loaded in late.exe" > "$here/dxparity.log") &\nexit 3'
    assert "loaded in late.exe" in dxparity(*with_wine(program, body), status=3).stderr


def test_run_over_an_install_leaves_it(program):
    write(program.parent / "d3d12.dll", "a mod")
    dxparity("install", program, "--chain", "--pad", "amd")
    before = snapshot(program.parent)
    done = dxparity(*with_wine(program, 'grep "^pad" "$here/dxparity.ini"; cat "$here/d3d12_real.dll"', "--pad", "3x"))
    assert done.stdout == "pad = 3x\na mod"
    assert snapshot(program.parent) == before


@contextlib.contextmanager
def running(program, prelude=""):
    """A run whose game is the grandchild with the id that it yields."""
    note = program.parents[1] / "pid"
    process = start(*with_wine(program, f"{prelude}\nsh -c 'echo $$ > new; mv new pid; exec sleep 100'; true"))
    try:
        wait_for(note)
        yield process, int(note.read_text())
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


@pytest.mark.parametrize("number, prelude", [(signal.SIGINT, ""), (signal.SIGTERM, ""), (signal.SIGHUP, ""),
                                             (signal.SIGTERM, "trap '' TERM")])
def test_signal_ends_the_game_and_restores(program, number, prelude):
    before = snapshot(program.parent)
    with running(program, prelude) as (process, game):
        process.send_signal(number)
        assert process.wait(60) in (-number, 128 + number)
        assert not Path(f"/proc/{game}").exists()
    assert snapshot(program.parent) == before


def test_ctrl_c_reaches_a_game_outside_the_terminal(program, tmp_path):
    before = snapshot(program.parent)
    game = script(tmp_path / "game", "trap 'touch saved; exit' INT; touch up; while :; do sleep 0.1; done")
    keyboard, terminal = os.openpty()
    process = start(*with_wine(program, f'setsid --fork "{game}"; sleep 100'), stdin=terminal,
                    preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
    wait_for(tmp_path / "up")
    os.write(keyboard, b"\x03")
    process.communicate(timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert (tmp_path / "saved").exists()
    assert snapshot(program.parent) == before


def test_one_run_at_a_time_and_recovery_by_the_next(program):
    before = snapshot(program.parent)
    with running(program):
        for arguments in (["run", "--runner", "true"], ["install"], ["uninstall"]):
            assert "another dxparity is running" in refusal(*arguments, program)
    assert (program.parent / "d3d12.dll").exists()
    assert "did not end in order" in dxparity("run", "--runner", "true", program).stderr
    assert snapshot(program.parent) == before


def test_closed_standard_error_does_not_stop_the_clean_up(program):
    before = snapshot(program.parent)
    with start(*with_wine(program, "read -r _; exit 4"), stdin=subprocess.PIPE) as process:
        process.stderr.close()
        process.stdin.close()
        assert process.wait(60) == 4
    assert snapshot(program.parent) == before
