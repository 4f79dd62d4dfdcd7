"""CPU samples in .etl files: their threads, modules, callers and period."""

from operator import attrgetter

import pytest

from support.etl import repeated
from support.sampled_etl import COLLECTION_END, GAME_FOLDER, SET_INTERVAL, WINDOWS, SampledTrace, samples_of
from support.tool import dxparity_json, refusal

GAME, OTHER = (100, 101), (200, 201)
BASE, SIZE = 0x400000, 0x10000


@pytest.fixture(params=[8, 4])
def trace(request):
    trace = SampledTrace(request.param)
    trace.thread(0, GAME, opcode=3)
    trace.thread(0, OTHER, opcode=3)
    trace.kernel_base = 0xFFFFF80000000000 if request.param == 8 else 0x90000000
    return trace


@pytest.fixture
def read(trace, tmp_path):
    return lambda *fields: list(map(attrgetter(*fields), samples_of(trace.save(tmp_path / "a.etl"))))


def notes(trace, tmp_path):
    return " ".join(dxparity_json("report", trace.save(tmp_path / "a.etl"))["notes"])


def test_whose_code_it_is(trace, read):
    store = WINDOWS + "DriverStore\\FileRepository\\x.inf_amd64\\"
    own = {GAME_FOLDER + "game.exe": "game", GAME_FOLDER + "d3d12renderer.dll": "game",
           GAME_FOLDER + "D3D12\\D3D12Core.dll": "runtime", GAME_FOLDER + "d3d12.dll": "runtime",
           WINDOWS + "dxgi.dll": "runtime", WINDOWS + "ntdll.dll": "system", "C:\\WINDOWS\\user32.dll": "system",
           WINDOWS + "ucrtbase.dll": "library", store + "newumd.dll": "driver"}
    kernel = {store + "nvlddmkm.sys": "driver", store + "network.sys": "system",
              "\\SystemRoot\\System32\\drivers\\dxgkrnl.sys": "system", GAME_FOLDER + "anticheat.sys": "system"}
    for number, path in enumerate(own | kernel):
        base = (BASE if path in own else trace.kernel_base) + number * SIZE
        trace.image(0, "start", GAME[0] if path in own else 0, base, path)
        trace.sample(10 + number, GAME[1], base + (SIZE - 1) * (number % 2))
    assert read("module", "kind") == [(path.rpartition("\\")[2], kind) for path, kind in (own | kernel).items()]


def test_our_proxy_lies_beside_the_recorder(trace, read):
    for number, path in enumerate([GAME_FOLDER + "d3d12.dll", GAME_FOLDER.upper() + "dxparity.dll",
                                   WINDOWS + "d3d12.dll", GAME_FOLDER + "d3d12_real.dll"]):
        trace.image(number, "load", GAME[0], BASE + number * SIZE, path)
        trace.sample(10 + number, GAME[1], BASE + number * SIZE)
    assert read("kind") == ["recorder", "recorder", "runtime", "runtime"]


def test_images_come_and_go_at_one_address(trace, read):
    trace.image(20, "unload", GAME[0], BASE, "first.dll")
    trace.image(40, "load", GAME[0], BASE, "second.dll", 2 * SIZE)
    trace.image(60, "load", GAME[0], BASE + SIZE, "third.dll")  # the second's unload was lost
    trace.image(80, "end", GAME[0], BASE + SIZE, "third.dll")
    trace.image(80, "end", OTHER[0], BASE, "other.dll")
    for time, offset in (10, 0), (11, SIZE), (30, 0), (50, SIZE), (70, SIZE), (71, 0), (72, 2 * SIZE):
        trace.sample(time, GAME[1], BASE + offset)
    trace.sample(5, OTHER[1], BASE)
    assert read("module") == ["other.dll", "first.dll", "[unknown]", "[unknown]", "second.dll", "third.dll",
                              "[unknown]", "[unknown]"]


def test_threads_idling_and_interrupts(trace, read, tmp_path):
    trace.image(0, "start", 0, trace.kernel_base, "nvlddmkm.sys")
    for time, tid, flags in (1, 0, 0x80), (2, 0, 0x81), (3, 101, 0x41), (4, 101, 0x42), (5, 101, 0xF8), (6, 999, 0):
        trace.sample(time, tid, trace.kernel_base, flags)
    trace.thread(7, (300, 101), opcode=1)
    trace.sample(8, 101, trace.kernel_base)
    assert read("time", "pid", "kind", "function") == [
        (3000, 100, "system", "[interrupt]"), (4000, 100, "system", "[interrupt]"), (5000, 100, "driver", ""),
        (8000, 300, "driver", "")]
    assert "samples of threads that the trace does not describe: 1." in notes(trace, tmp_path)


def test_stacks_name_a_library_s_caller(trace, read):
    library, game, runtime = BASE, BASE + SIZE, BASE + 2 * SIZE
    for base, name in (library, "ucrtbase.dll"), (game, "game.exe"), (runtime, "d3d12.dll"):
        trace.image(0, "start", GAME[0], base, name)
    for time in range(10, 70, 10):
        trace.sample(time, GAME[1], game if time == 60 else library)
    trace.stack(10, GAME, trace.kernel_base)
    trace.stack(10, GAME, library, library + 9, runtime, game)
    trace.stack_by_key(20, GAME, 7)
    trace.drop_key(25, 7, library, game)
    trace.stack_by_key(30, GAME, 7)
    trace.stack(42, GAME, library, game)  # of some other event
    trace.stack(50, OTHER, library, game)
    trace.stack(60, GAME, game, runtime)
    trace.drop_key(90, 7, library, runtime)
    assert read("caller") == ["d3d12.dll", "game.exe", "d3d12.dll", "", "", ""]


def test_the_period(trace, read, tmp_path):
    trace.sample(1000, GAME[1], BASE)
    assert read("period") == [1_000_000]
    assert "1 ms is assumed" in notes(trace, tmp_path) and "no image loads" in notes(trace, tmp_path)
    trace.interval(1, 65536, source=19)
    trace.interval(2000, 1000, 125, SET_INTERVAL)  # put back after the last sample
    trace.interval(2001, 1000, opcode=COLLECTION_END)
    assert read("period") == [125_000] and "assumed" not in notes(trace, tmp_path)


def test_samples_weigh_the_same_when_the_rate_changes(trace, read, tmp_path):
    trace.interval(0, 250)
    trace.interval(10_100, 1000, 250, SET_INTERVAL)
    for time in *range(250, 10_001, 250), *range(11_000, 20_001, 1000):
        trace.sample(time, GAME[1], BASE)
    assert read("time", "period") == [(ms * 10**6, 10**6) for ms in range(1, 21)]
    assert "One is kept for each 1.00 ms" in notes(trace, tmp_path)


def test_too_many_images_matter_only_with_samples(tmp_path):
    trace, flood = SampledTrace(), SampledTrace()
    flood.image(1, "load", GAME[0], BASE, "a")
    images = repeated(flood.cpus[0], 100) * 20_001
    trace.thread(0, GAME)
    (tmp_path / "a.etl").write_bytes(trace.data() + images)
    assert dxparity_json("report", tmp_path / "a.etl")["events"] > 2_000_000
    trace.sample(2, GAME[1], BASE)
    (tmp_path / "a.etl").write_bytes(trace.data() + images)
    assert "2,000,000 loads and unloads" in refusal("report", tmp_path / "a.etl")


def test_too_many_samples_are_thinned(tmp_path):
    trace, flood = SampledTrace(), SampledTrace()
    trace.thread(0, GAME)
    trace.interval(0, 125)
    flood.sample(1, GAME[1], BASE)
    (tmp_path / "a.etl").write_bytes(trace.data() + repeated(flood.cpus[1], 250) * 32_001)
    assert "One is kept for each 0.25 ms" in " ".join(dxparity_json("report", tmp_path / "a.etl")["notes"])
