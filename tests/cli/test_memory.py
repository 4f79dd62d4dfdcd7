"""What `report` and `diff` say of memory, on constructed recordings."""

import itertools
import math
import random
import re

import pytest

from support import dxp
from support.dxp_memory import MIB, fail, holding
from support.paths import DATA
from support.tool import CAPPED, dxparity, dxparity_json

SAMPLE = DATA / "memory-2.dxp"


def memory_of(scene, folder, *options):
    return dxparity_json("report", scene.save(folder / "run.dxp", version=2), *options)["processes"][0]["memory"]


def base(_):
    return 500


def leak(seconds):
    return 60 * seconds


def streaming(seconds):
    return 200 + 200 * math.sin(5 * seconds)


def growers(memory):
    return {holder["name"]: holder["growth_bytes_per_s"] / MIB for holder in memory["holders"]
            if holder["growth"] == "steady"}


@pytest.mark.parametrize("level, rate", [
    (leak, 60),
    (lambda t: 0.5 * t, 0.5),
    (lambda t: min(t, 2) * 1000 + 10 * t, 10),  # after loading
    (lambda t: 64 * (t // 3), 64 / 3),  # a heap at a time
    (lambda t: leak(t) + streaming(t), 60),
])
def test_a_leak_has_its_rate(tmp_path, level, rate):
    memory = memory_of(holding({"World": base, "Leak": level}), tmp_path)
    assert memory["heaps"]["growth_bytes_per_s"] == pytest.approx(rate * MIB, rel=0.15)
    assert growers(memory) == {"Leak": pytest.approx(rate, rel=0.15)} and 'Who grows: "Leak" by' in memory["text"]


@pytest.mark.parametrize("level", [
    base,
    streaming,
    lambda t: 100 * min(t, 5),
    lambda t: 100 * min(t, 16),
    lambda t: 2000 * (1 - math.exp(-t / 8)),  # a cache that fills
    lambda t: 1000 * (t > 12),  # another level
    lambda t: 100 * max(t - 16, 0),
    lambda t: 100 * abs(t - 10),  # back to where it was
    lambda t: 100 * (t % 7),
    lambda t: 0.1 * t,  # too little to matter
])
def test_loading_and_streaming_are_no_leak(tmp_path, level):
    memory = memory_of(holding({"World": base, "Assets": level}), tmp_path)
    assert memory["heaps"]["growth"] == "none" and not growers(memory) and "grow" not in memory["text"]


def test_growth_is_also_judged_by_the_frame(tmp_path):
    def frames_at(seconds):
        return 100 * min(seconds, 4) + 25 * min(max(seconds - 4, 0), 8) + 10 * max(seconds - 12, 0)

    for level, growth in (frames_at, "steady"), (lambda t: frames_at(min(t, 12)), "none"):
        scene = holding({"Leak": level}, frame_ms=0)
        for ms in *range(0, 4000, 10), *range(4000, 12_000, 40), *range(12_000, 20_000, 100):
            scene.present(0, ms, ms + 0.1)
        assert memory_of(scene, tmp_path)["heaps"]["growth"] == growth


def test_hardly_any_random_walk_is_a_leak(tmp_path):
    chance = random.Random(1)
    walks = [list(itertools.accumulate((chance.uniform(-8, 8) for _ in range(50)), initial=500)) for _ in range(300)]
    names = ("".join(letters) for letters in itertools.product("ghijklmnop", repeat=3))
    memory = memory_of(holding({name: lambda t, walk=walk: walk[round(10 * t)] for name, walk in zip(names, walks)},
                               5000), tmp_path)
    assert len(memory["holders"]) == 300 and len(growers(memory)) <= 3


def test_a_small_leak_shows_beside_large_streaming(tmp_path):
    memory = memory_of(holding({"Tiles": lambda t: 1000 + 900 * math.sin(t), "Queries": lambda t: t}), tmp_path)
    assert growers(memory) == {"Queries": pytest.approx(1, rel=0.01)}
    assert 'The total does not grow steadily, but these do: "Queries"' in memory["text"]


def test_a_leak_without_frames_that_is_freed_at_the_end(tmp_path):
    scene = holding({"Leak": lambda t: leak(t) if t < 17 else 0}, frame_ms=0)
    scene.call("create_resource", 1, 2)
    assert growers(memory_of(scene, tmp_path)) == {"Leak": pytest.approx(60, rel=0.02)}


def test_a_leak_that_ends_as_memory_runs_out(tmp_path):
    scene = holding({"Leak": lambda t: leak(min(t, 8))})
    for ms in range(8000, 11000, 10):
        fail(scene, ms, 6 * MIB)
    fail(scene, 500, 0, result=0x80070057)
    memory = memory_of(scene, tmp_path)
    assert growers(memory) == {"Leak": pytest.approx(60, rel=0.02)} and "when memory runs out" in memory["text"]
    assert "301 creations failed, 300 of them for lack of memory, the first at 500.000 ms." in memory["text"]
    assert [(item["result"], item["count"], item["most_bytes"]) for item in memory["failures"]] == [
        ("E_OUTOFMEMORY", 300, 6 * MIB), ("E_INVALIDARG", 1, None)]
    assert memory_of(scene, tmp_path, "--from", 9000, "--to", 9995)["heaps"]["failed"] == 100


def test_from_and_to_choose_the_peak_and_the_growth(tmp_path):
    scene = holding({"Menu": lambda t: 900 * (t < 5), "Leak": lambda t: leak(max(t - 10, 0))})
    assert memory_of(scene, tmp_path)["holders"][0]["name"] == "Menu"
    late = memory_of(scene, tmp_path, "--from", 10_000, "--to", 15_000)
    assert [(holder["name"], holder["bytes"]) for holder in late["holders"]] == [("Leak", 300 * MIB)]
    assert late["heaps"]["growth_bytes_per_s"] == pytest.approx(60 * MIB, rel=0.02)
    still = memory_of(scene, tmp_path, "--from", 2000, "--to", 2200)["heaps"]
    assert (still["peak_bytes"], still["growth"], still["growth_bytes_per_s"]) == (900 * MIB, "cannot tell", None)


def test_the_moment_that_the_budget_is_passed(tmp_path):
    scene = holding({"Leak": leak})
    for ms in range(0, 20_000, 100):
        scene.add("memory", ms, usage=round(leak(ms / 1000) * MIB) + 100 * MIB, budget=1000 * MIB)
    memory = memory_of(scene, tmp_path)
    assert (memory["over_budget_from_ms"], memory["over_budget_ms"]) == (15_100, 4900)
    assert "The budget was passed at 15100.000 ms." in memory["text"]
    late = memory_of(scene, tmp_path, "--from", 16_050, "--to", 17_000)
    assert late["over_budget_ms"] == pytest.approx(950) and "passed before 16050.000 ms" in late["text"]
    assert memory_of(scene, tmp_path, "--to", 15_000)["over_budget_from_ms"] is None


def test_a_budget_that_sinks_below_the_usage(tmp_path):
    scene = holding({"World": base})
    for ms in range(0, 20_000, 100):
        scene.add("vulkan_memory", ms, local=600 * MIB, usage=600 * MIB, budget=(400 if ms >= 7000 else 900) * MIB)
    memory = memory_of(scene, tmp_path)
    assert (memory["usage_of"], memory["over_budget_from_ms"], memory["budget_bytes"]) == ("vulkan", 7000, 400 * MIB)


def test_growth_in_vulkan_alone_is_not_the_resources(tmp_path):
    scene = holding({"World": base})
    for ms in range(0, 20_000, 100):
        scene.add("vulkan_memory", ms, local=600 * MIB, system=ms * MIB // 100)
    memory = memory_of(scene, tmp_path)
    assert memory["vulkan"]["growth_bytes_per_s"] == pytest.approx(10 * MIB, rel=0.02)
    assert "Heaps and resources do not" in memory["text"]


@pytest.mark.parametrize("names, holders", [
    (["Chunk 17", "Chunk 18"], ["Chunk #"]),
    (["BC7 tile 1,2", "BC7 tile 30,2"], ["BC7 tile #,2"]),
    (["Texture12345678", "Texture9"], ["Texture#"]),
    (["Mesh 0x7ffe12ab", "Mesh 0x10", "Mesh 00c0ffee12"], ["Mesh #"]),
    (["Face", "Fade", "Chunk"], ["Face", "Fade", "Chunk"]),
])
def test_names_that_differ_in_a_number_are_one_holder(tmp_path, names, holders):
    memory = memory_of(holding(dict.fromkeys(names, base), 1000), tmp_path)
    assert [holder["name"] for holder in memory["holders"]] == holders


def test_lost_records_are_owned_up_to(tmp_path):
    scene = holding({"World": base, "Lost": base}, 1000)
    scene.records.remove(next(item for item in scene.records if item.type == "holding" and item.arg == 1))
    memory = memory_of(scene, tmp_path)
    assert memory["heaps"]["peak_bytes"] == 1000 * MIB and not memory["holders_add_up"]
    assert "Records were lost" in memory["text"]


def side(folder, name, *scenes):
    (folder / name).mkdir()
    for number, scene in enumerate(scenes):
        scene.save(folder / name / f"{number}.dxp")
    return folder / name


def test_diff_compares_peak_holders_growth_and_failures(tmp_path):
    worse = holding({"World 2": base, "Leak": leak})
    fail(worse, 19_990, MIB)
    sides = side(tmp_path, "a", holding({"World 1": base})), side(tmp_path, "b", worse)
    result = dxparity_json("diff", *sides)
    memory = result["memory"]
    assert memory["peak_bytes"] == {"a": 500 * MIB, "b": 1694 * MIB, "verdict": "more"}
    assert memory["growth_bytes_per_s"] == {"a": 0, "b": pytest.approx(60 * MIB, rel=0.01), "verdict": "more"}
    assert memory["failed_creations"] == {"a": 0, "b": 1, "verdict": "more"}
    assert [(item["name"], item["bytes"]["verdict"]) for item in memory["holders"]] == [("Leak", "more"),
                                                                                        ("World #", "same")]
    assert not result["sensors"]
    for form in (), ("--markdown",):
        assert re.search(r'B grows steadily by 60[.\d]* MiB/s, most of all "Leak"',
                         " ".join(dxparity("diff", *sides, *form).stdout.split()))


def test_diff_cannot_tell_where_a_side_has_no_memory(tmp_path):
    sides = DATA / "jobs-2.dxp", side(tmp_path, "b", holding({"Leak": leak}))
    memory = dxparity_json("diff", *sides)["memory"]
    assert {memory[key]["verdict"] for key in memory if key not in ("text", "holders")} == {"cannot tell"}
    assert memory["peak_bytes"]["a"] is None and not memory["holders"] and memory["text"].startswith("Cannot tell")
    assert dxparity_json("diff", sides[0], sides[0])["memory"] is None


def test_runs_that_overlap_and_runs_of_other_lengths(tmp_path):
    a, b = (side(tmp_path, name, *(holding({"World": lambda t, size=size: size}, 2000) for size in sizes))
            for name, sizes in (("a", (500, 800)), ("b", (700, 900))))
    assert dxparity_json("diff", a, b)["memory"]["peak_bytes"]["verdict"] == "unclear"
    short, long = side(tmp_path, "c", holding({"Leak": leak}, 5000)), side(tmp_path, "d", holding({"Leak": leak}))
    memory = dxparity_json("diff", short, long)["memory"]
    assert memory["growth_bytes_per_s"]["verdict"] == "same" and "The sides differ in length" in memory["text"]


def test_what_streams_does_not_differ_by_where_the_peak_falls(tmp_path):
    def staging(seconds):
        return 50 * (seconds % 1 < 0.5)

    a = side(tmp_path, "a", holding({"Staging": staging}, 2000))
    b = side(tmp_path, "b", holding({"Staging": staging, "Spike": lambda t: 500 * (0.6 < t < 0.9)}, 2000))
    holders = dxparity_json("diff", a, b)["memory"]["holders"]
    assert [(item["name"], item["bytes"]["verdict"]) for item in holders] == [("Spike", "more"), ("Staging", "unclear")]


def test_names_are_redacted_and_stay_text(tmp_path):
    name = "C:\\Users\\ada\\<b>|\x1b[2J"
    a, b = side(tmp_path, "a", holding({"World": base}, 2000)), side(tmp_path, "b", holding({name: leak}, 2000))
    markdown = dxparity("diff", a, b, "--markdown").stdout
    assert "USER" in markdown and "ada" not in markdown and "<b>" not in markdown and "\x1b" not in markdown
    assert "\x1b" not in dxparity("report", b / "0.dxp").stdout
    dxparity("export", b / "0.dxp", "-o", tmp_path / "out.pftrace")
    exported = (tmp_path / "out.pftrace").read_bytes()
    assert b'memory: "C:\\Users\\USER' in exported and b"\\ada" not in exported


def test_a_merged_trace_keeps_its_holders(tmp_path):
    other = holding({}, frame_ms=0)
    other.records = [item for item in other.records if item.type != "heap_totals"]
    other.span("Work", 1, 2)
    paths = other.save(tmp_path / "a.dxp"), holding({"Leak": leak}).save(tmp_path / "b.dxp")
    memory = dxparity_json("report", *paths)["processes"][0]["memory"]
    assert growers(memory) == {"Leak": pytest.approx(60, rel=0.01)}


def test_the_sample_still_opens():
    memory = dxparity_json("report", SAMPLE)["processes"][0]["memory"]
    assert (memory["holders"][0]["name"], memory["holders"][0]["bytes"]) == ("World #", 240 * MIB)
    assert (memory["heaps"]["failed"], memory["vulkan"]["fell_back"], memory["usage_of"]) == (6, 5, "vulkan")


def test_any_numbers_in_the_records_do_no_harm(tmp_path):
    chance, kinds = random.Random(2), ("holder", "holding", "heap_totals", "vulkan_memory", "vulkan_failure", "memory")
    for _ in range(20):
        scene = holding({"Leak": leak}, 2000)
        for kind in chance.choices(kinds, k=200):
            _, names, layout, _ = dxp.layout_of(kind)
            values = layout.unpack(bytes(chance.choice((0, 0, 0, 1, 255, 128)) for _ in range(layout.size)))
            scene.add(kind, chance.uniform(0, 2000), chance.choice((0, 1, 16383, 2**32 - 1)),
                      **dict(zip(names, values)), text=chance.choice(("", "1", "#0x" * 200, "\0")))
            scene.add("failure", 5, 1, data=chance.randbytes(chance.randrange(30)))
        path = scene.save(tmp_path / "run.dxp")
        assert dxparity_json("report", path, **CAPPED)["processes"][0]["memory"]["heaps"]["peak_bytes"] < 2**52
        assert dxparity_json("diff", path, path, **CAPPED)["memory"]["peak_bytes"]["verdict"] == "same"
