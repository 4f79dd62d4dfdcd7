"""A program's own ETW events in a recording: on Wine, and on a mock of what only Windows does."""

import struct
import subprocess
import uuid

import pytest

from support import dxp
from support.proxy import PROGRAMS, PROXY, Game
from support.tool import has_ended_well

MOCK = "api-ms-win-eventing-mock-l1-1-0.dll"
TRAITS = b"\7\0Game\0"
ON, OFF = "callback=1 level=255 enabled=1", "callback=0 level=0 enabled=0"


class Program(Game):
    def __init__(self, folder, wine):
        super().__init__(folder, wine)
        self.add("dxparity.dll", PROXY.with_name("dxparity.dll"))
        for name in ("etw_program.exe", "etw_on_mock.exe", "etw_engine.dll", "etw_plugin.dll", MOCK):
            self.add(name, PROGRAMS / name)

    def run(self, steps, exe="etw_program.exe", record="run.dxp", **variables):
        """A step is NAME or NAME=ARGUMENT. Returns the lines that it printed."""
        words = [word for step in steps.split() for word in (step + "=0").split("=")[:2]]
        done = subprocess.run(["wine", self.folder / exe, *words], capture_output=True, text=True, timeout=180,
                              env=self.environment | {"DXPARITY_RECORD": record} | variables)
        assert has_ended_well(done.returncode), done.stderr + self.log()
        return done.stdout.splitlines()

    def recording(self):
        return dxp.read(self.folder / "run.dxp")

    def events(self):
        """Each event's provider, by the first byte of its GUID, and id."""
        return [(event.provider[0], event.id) for event in self.recording().of("etw")]


@pytest.fixture
def program(tmp_path, wine):
    return Program(tmp_path, wine)


def test_every_way_of_writing_is_recorded_raw(program):
    assert program.run("register state each ex=12") == [ON + " provider=1 wine_handle=0"]
    plain, string, logged, named, extended = events = program.recording().of("etw")
    assert {event.provider for event in events} == {uuid.UUID("00000002-1111-2222-0102-030405060708").bytes_le}
    number = struct.pack("<I", 42)
    assert (plain.id, plain.version, plain.channel, plain.level, plain.opcode, plain.task, plain.keyword,
            plain.flags, plain.event_metadata_size, plain.data) == (7, 1, 16, 4, 1, 3, 9, 0, 0, number + b"ab\0")
    assert (string.flags, string.level, string.keyword, string.data) == (1, 5, 6, "Begin Scene\0".encode("utf-16le"))
    assert (logged.provider_metadata_size, logged.event_metadata_size) == (7, 14)
    assert logged.data == TRAITS + b"\16\0\0Draw\0Mesh\0\10" + number
    assert (named.provider_metadata_size, named.event_metadata_size, named.data) == (7, 0, TRAITS + number)
    assert extended.id == 12


def test_without_a_recording_nothing_changes(program):
    assert program.run("register state each imported=1", record="") == [OFF + " provider=0 wine_handle=1"]
    assert not list(program.folder.glob("*.dxp"))


def test_constructors_of_the_program_and_of_its_dlls(program):
    program.run("imported=2 load=etw_plugin.dll plugin_write=3", ETW_CONSTRUCTOR="1")
    assert program.events() == [(1, 1), (4, 2), (5, 3)]


def test_a_dll_that_registers_the_only_provider(program):
    program.run("load=etw_plugin.dll plugin_write=3", exe="etw_on_mock.exe")
    assert program.events() == [(5, 3)]


@pytest.mark.parametrize("module", ["advapi32", "ntdll"])
def test_functions_found_by_address(program, module):
    program.run(f"address={module}")
    assert program.events() == [(3, 9)]


def test_a_second_proxy_records_nothing_twice(program):
    program.add("second.dll", PROXY)
    program.run("load=second.dll register write=1 load=etw_plugin.dll plugin_write=2")
    assert program.events() == [(2, 1), (5, 2)]


def test_a_provider_older_than_the_proxy_is_recorded_without_its_guid(program):
    program.add("late.dll", PROXY)
    (program.folder / "d3d12.dll").unlink()
    states = program.run("register load=late.dll state write=1 ex=6")
    assert states == ["callback=0 level=0 enabled=1 provider=1 wine_handle=1"]
    assert program.events() == [(0, 6)]
    assert any("registered before the proxy" in note for note in program.recording().notes)


def test_an_unregistered_handle_is_dead(program):
    program.run("register write=1 unregister write=2 register write=3")
    assert program.events() == [(2, 1), (2, 3)]


def test_etw_s_size_limit_holds(program):
    program.run("register large=65000 large=70000")
    assert [event.data for event in program.recording().of("etw")] == [b"x" * 65000]
    assert any("more than 64 KiB" in note for note in program.recording().notes)


def test_threads_register_and_write_at_once(program):
    program.run("churn")
    assert sorted(program.events()) == [(100 + thread, number) for thread in range(4) for number in range(500)]


def test_providers_follow_a_later_recording_and_an_unloaded_one_is_not_called(program):
    states = program.run("register load=etw_plugin.dll free state write=1 await=255 write=2 await=0 state write=3",
                         DXPARITY_DELAY="2", DXPARITY_DURATION="2")
    assert states == [OFF + " provider=0 wine_handle=0"] * 2
    assert program.events() == [(2, 2)]


def test_a_real_session_comes_and_goes_beside_the_recording(program):
    states = program.run("register session=14 write=1 session=20 state session=0 write=2 state", exe="etw_on_mock.exe")
    assert states == [ON + " captures=1 delivered=1"] * 2
    assert program.events() == [(2, 1), (2, 2)]


def test_a_real_session_gets_what_the_recording_does_not_want(program):
    states = program.run("register state session=15 state session=11 state session=0 state", exe="etw_on_mock.exe",
                         DXPARITY_ETW="warning")
    assert [state.split()[1:3] for state in states] == [
        ["level=3", "enabled=0"], ["level=5", "enabled=1"], ["level=3", "enabled=1"], ["level=3", "enabled=0"]]


def test_a_flood_that_a_real_session_wants_costs_the_recording_no_other_event(program):
    program.run("register session=15 flood=1000 write=1", exe="etw_on_mock.exe")
    values = {item.text.split("\0")[1] for item in program.recording().of("setting") if item.text.startswith("etw.")}
    assert values - {"all"} == {"no keyword 0x1"} and program.events()[-1] == (2, 1)


def test_a_real_session_outlasts_the_recording(program):
    states = program.run("session=11 register write=1 session=14 await=4 write=2 state session=0 state",
                         exe="etw_on_mock.exe", DXPARITY_DURATION="2")
    assert states == ["callback=1 level=4 enabled=1 captures=0 delivered=2", OFF + " captures=0 delivered=2"]
    assert program.events() == [(2, 1)]
