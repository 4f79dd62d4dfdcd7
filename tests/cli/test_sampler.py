"""The sampler, on programs whose functions are known. They count their work, so a loaded machine changes no share."""

import re
import subprocess
from collections import Counter

import pytest

from support import dxp
from support.games import write
from support.paths import NATIVE, STAGE
from support.sampled import MINGW, build
from support.tool import dxparity, dxparity_json

UNKNOWN, PROGRAM, WINDOWS, LINUX, DRIVER, VULKAN_LAYER, DXPARITY = range(7)
NATIVE_THREAD, REFUSED, ENOUGH = 0x80000000, 77, 10


class Samples:
    def __init__(self, path):
        self.file = dxp.read(path)
        sites = self.file.of("code_site")
        names = {0: None} | {site.arg: tuple(site.text.split("\0")) for site in sites}
        assert len(names) == len(sites) + 1
        self.numbers = {name: number for number, name in names.items()}
        self.origins = {names[site.arg][0]: site.origin for site in sites}
        self.all = [(names[sample.site], names[sample.caller]) for sample in self.file.of("cpu_sample")]
        self.counts = Counter(site for site, _ in self.all)
        self.hot = {site for site, count in self.counts.items() if count >= ENOUGH}

    def off_cpu_ms(self, **fields):
        return [(off.end - off.ticks) * 1000 / self.file.ticks_per_second for off in self.file.of("off_cpu", **fields)]


def sample(folder, steps, *command, **options):
    done = subprocess.run([NATIVE / "tests/unit/drive_sampler", *command, *f"say record {steps} say pause".split()],
                          cwd=folder, capture_output=True, text=True, timeout=120, check=False, **options)
    if done.returncode == REFUSED:
        pytest.skip(done.stdout.strip())
    assert done.returncode == 0, done.stderr
    return [Samples(path) for path in sorted(folder.glob("*.dxp"))]


def address_of(path, name, tool="nm"):
    return int(re.search(rf"^(\w+) . {name}$", subprocess.check_output([tool, path], text=True), re.M)[1], 16)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp("sampled") / "program", "-pthread")


def test_functions_of_a_program_and_a_library(tmp_path, program):
    build(tmp_path / "one.so")
    samples, = sample(tmp_path, "work - load ./one.so call heavy call via_hidden compile -", program)
    assert samples.hot == {("program", "own_work"), ("one.so", "heavy"), ("one.so", "hidden"), ("[anonymous]", "")}
    assert samples.origins.items() >= {"program": LINUX, "one.so": LINUX, "[anonymous]": UNKNOWN}.items()
    assert samples.file.settings == {"sample_hz": "499"} and not samples.file.of("thread_name")
    assert all(record.tid & NATIVE_THREAD for record in samples.file.of("cpu_sample", "off_cpu"))
    first, last = samples.file.of("clock")
    assert all(first.ticks < record.ticks < last.ticks for record in samples.file.of("cpu_sample")[ENOUGH:])


def test_a_stripped_library_gives_offsets_unless_it_has_a_debug_file(tmp_path, program):
    library = build(tmp_path / "one.so", "-Wl,--build-id=0xabcdef01")
    offset = address_of(library, "hidden")
    debug = tmp_path / "usr/lib/debug/.build-id/ab/cdef01.debug"
    debug.parent.mkdir(parents=True)
    subprocess.run(["objcopy", "--only-keep-debug", library, debug], check=True)
    subprocess.run(["strip", library], check=True)
    steps = "load ./one.so call heavy call via_hidden"
    assert sample(tmp_path, steps, program)[0].hot == {("one.so", "heavy"), ("one.so", f"+{offset:#x}")}
    assert ("one.so", "hidden") in sample(tmp_path, steps, program, env={"DXPARITY_SYSROOT": tmp_path})[0].hot


def test_a_library_in_the_place_of_another_and_their_origins(tmp_path, program):
    marks = {"driver.so": "vk_icdGetInstanceProcAddr", "layer.so": "vkNegotiateLoaderLayerInterfaceVersion",
             "libdxparity_vulkan.so": "vkNegotiateLoaderLayerInterfaceVersion"}
    for name, mark in marks.items():
        build(tmp_path / name, f"-DMARK={mark}")
    steps = " ".join(f"load ./{name} call heavy unload -" for name in marks)
    samples, = sample(tmp_path, steps, program)
    assert samples.hot == {(name, "heavy") for name in marks}
    assert [samples.origins[name] for name in marks] == [DRIVER, VULKAN_LAYER, DXPARITY]


def test_a_library_that_is_truncated_before_it_is_read(tmp_path, program):
    build(tmp_path / "one.so")
    samples, = sample(tmp_path, "load ./one.so say stall call heavy truncate one.so say poll", program)
    assert samples.hot == {("one.so", "")} and samples.origins["one.so"] == UNKNOWN


@pytest.mark.parametrize("function, least", [("copies", 0.9), ("spins", 0.9), ("allocates", 0.9), ("computes", 0.9),
                                             ("formats", 0)])
def test_a_general_library_has_its_caller_or_none(tmp_path, program, function, least):
    build(tmp_path / "one.so")
    samples, = sample(tmp_path, f"load ./one.so say record call {function}", program)[1:]
    callers = Counter(caller for (module, _), caller in samples.all if module.startswith(("lib", "[vdso]")))
    right, total = callers["one.so", function], sum(callers.values())
    assert total >= ENOUGH and right >= least * total and right + callers[None] >= total - 2
    assert not any(caller for (module, _), caller in samples.all if module == "one.so")


def test_each_file_stands_alone_and_a_pause_has_nothing(tmp_path, program):
    build(tmp_path / "one.so")
    first, second = sample(tmp_path, "rename early say pause sleep 1300 load ./one.so call via_hidden sleep 50 "
                                     "say record work - call heavy compete helper", program)
    work = ("program", "own_work")
    assert (first.hot, second.hot) == ({work}, {work, ("one.so", "heavy")})
    assert first.numbers[work] == second.numbers[work] and second.file.settings == {"sample_hz": "499"}
    assert [name.text for name in first.file.of("thread_name")] == ["early"]
    assert [name.text for name in second.file.of("thread_name")] == ["helper"]


def test_renames_are_followed(tmp_path, program):
    samples, = sample(tmp_path, "compete - rename first rename second rename program", program)
    names = samples.file.of("thread_name")
    assert [name.text for name in names] == ["first", "second", "program"]
    assert {name.arg for name in names} < {record.tid for record in samples.file.of("cpu_sample")}


def test_ready_and_blocked(tmp_path, program):
    samples, = sample(tmp_path, "hop 100 sleep 200 compete rival", program)
    blocked = samples.off_cpu_ms(arg=0)
    assert sum(ms >= 2.9 for ms in blocked) >= 95 and max(blocked) >= 199 and min(samples.off_cpu_ms()) >= 0.0499
    assert sum(samples.off_cpu_ms(arg=1, tid=samples.file.of("thread_name")[0].arg)) >= ENOUGH
    for tid in {record.tid for record in samples.file.of("off_cpu")}:
        records = samples.file.of("off_cpu", "cpu_sample", tid=tid)
        assert all(off.end <= after.ticks + 1000 for off, after in zip(records, records[1:]) if off.type == "off_cpu")


def test_what_found_no_room_is_counted_and_names_are_written_again(tmp_path, program):
    samples, = sample(tmp_path, "say flood rename late say drain work -", program)
    assert samples.file.lost >= ENOUGH and samples.hot == {("program", "own_work")}
    assert [name.text for name in samples.file.of("thread_name")] == ["late"]


def test_what_the_kernel_lost_is_counted(tmp_path, program):
    samples, = sample(tmp_path, f"compete - say stall {'work - ' * 40} say poll work -", program)
    assert samples.file.lost >= ENOUGH and samples.hot == {("program", "own_work")}


@pytest.mark.parametrize("alignment", [512, 4096])
def test_windows_modules(tmp_path, wine, alignment):
    """Wine copies the code of a file that is aligned to less than a page."""
    flags = [f"-Wl,--file-alignment={alignment}", "-Wl,--image-base=0x70000000"]
    build(tmp_path / "game.exe", flags[0])
    stripped = build(tmp_path / "stripped.dll", *flags)
    offset = address_of(stripped, "hidden", MINGW.replace("gcc", "nm")) - 0x70000000
    subprocess.run([MINGW.replace("gcc", "strip"), stripped], check=True)
    build(tmp_path / "whole.dll", *flags)
    build(tmp_path / "ours.dll", "-DMARK=dxparity_proxy_version", *flags)
    steps = " ".join(f"load {name}.dll call heavy call via_hidden unload -" for name in ("stripped", "whole", "ours"))
    samples, = sample(tmp_path, f"work - {steps} load whole.dll call copies unload - delete stripped.dll", "wine",
                      "game.exe", env=wine)
    assert samples.hot >= {("game.exe", "own_work"), ("stripped.dll", "heavy"), ("stripped.dll", f"+{offset:#x}"),
                           ("whole.dll", "heavy"), ("whole.dll", "hidden")}
    assert not any(function == "innocent" for _, function in samples.counts)
    assert samples.origins.items() >= {"game.exe": PROGRAM, "stripped.dll": PROGRAM, "ours.dll": DXPARITY,
                                       "msvcrt.dll": WINDOWS}.items()
    callers = Counter(caller for (module, _), caller in samples.all if module == "msvcrt.dll")
    assert callers["whole.dll", "copies"] >= 0.9 * sum(callers.values())


def test_run_records_samples_unless_told_not_to(tmp_path, wine):
    allowed, = (item for item in dxparity_json("doctor", env={"PATH": ""})["findings"] if item["name"] == "CPU samples")
    if allowed["status"] != "ok":
        pytest.skip(allowed["text"])
    program = write(tmp_path / "frames.exe", (STAGE / "lib/dxparity/examples/frames.exe").read_bytes())
    for rate in ("4999", "off"):
        dxparity("run", "--record", tmp_path / f"{rate}.dxp", "--sample", rate, "--", program, "--frames", 14, env=wine)
    assert not dxp.read(tmp_path / "off.dxp").of("cpu_sample", "off_cpu", "code_site")
    samples = Samples(tmp_path / "4999.dxp")
    assert samples.file.settings["sample_hz"] == "4999" and samples.off_cpu_ms()
    assert samples.origins.items() >= {"libvulkan_lvp.so": DRIVER, "ntdll.dll": WINDOWS, "ntdll.so": LINUX}.items()
