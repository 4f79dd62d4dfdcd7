"""What a game is told, on Wine's own runtime and on a mock of the newer interfaces."""

import csv
import statistics

import pytest

from support.proxy import COLUMNS, ERROR, KIB, MIB, Game, ask, buffer, heap, round_up, texture

SMALL = texture(32, 32, alignment=4 * KIB)  # on the mock: 4 KiB
LARGE = texture(256, 256)  # 256 KiB
MSAA = texture(640, 360, samples=4, flags=1)
INVALID = texture(0, 0)
STACKS = {"any": [""], "steam-deck": ["vangogh"], "amd": ["vangogh", "polaris", "vega", "navi"],
          "intel": ["skl", "tgl", "dg2"], "nvidia": ["ampere"]}
TOTAL_LIMITS = {"any": 1.45, "steam-deck": 1.10}


@pytest.fixture
def game(tmp_path, wine):
    return Game(tmp_path, wine)


@pytest.fixture
def mocked(tmp_path, wine):
    return Game(tmp_path, wine, mock=True)


@pytest.fixture(scope="module")
def table(shared, wine, tmp_path_factory):
    """The measured textures, the script that asks about them, and the runtime's own answers."""
    with open(shared / "sizes/textures.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    script = [ask(" ".join(row[name] for name in COLUMNS) + " 0") for row in rows]
    own = Game(tmp_path_factory.mktemp("bare"), wine)
    (own.folder / "d3d12.dll").unlink()
    return rows, script, own.play(*script, device="named 0")


@pytest.mark.parametrize("model", STACKS)
def test_no_measured_texture_is_short(game, table, model):
    rows, script, own = table
    stacks = [name for name in rows[0] if name.startswith(("proton-", "vkd3d-")) and name != "vkd3d-wide"
              and any(chip in name for chip in STACKS[model])]
    needs = [max(int(row[name]) for name in stacks) for row in rows]
    told = game.play(*script, pad=model)

    assert len(told) == len(rows)
    for row, need, (size, alignment), (own_size, own_alignment) in zip(rows, needs, told, own):
        assert max(need, own_size) <= size < ERROR and size % alignment == 0, row
        assert alignment >= max(int(row["alignment"]), own_alignment), row
    total = sum(size for size, _ in told) / sum(int(row["proton-vangogh"]) for row in rows)
    median = statistics.median(size / need for (size, _), need in zip(told, needs))
    print(f"{model}: {total:.3f} times the Steam Deck's total, median {median:.3f} times the need")
    assert median <= 1.10
    if model in TOTAL_LIMITS:
        assert total <= TOTAL_LIMITS[model]
    added = sum(a[0] - b[0] for a, b in zip(told, own))
    assert game.summary() == (len(rows), sum(a != b for a, b in zip(told, own)), added, 0)


@pytest.mark.parametrize("pad, tenths", [("6x", 60), ("1.1X", 11), ("1x", 10)])
def test_a_factor_multiplies_and_rounds_up(game, table, pad, tenths):
    _, script, own = table
    assert game.play(*script, pad=pad) == [(round_up(-(-size * tenths // 10), unit), unit) for size, unit in own]


def test_a_tightly_aligned_texture_tells_the_alignment_of_its_query(game):
    tight = texture(640, 360, samples=4, flags=0x401)
    script = [ask(tight), f"describe {tight}", f"describe {MSAA}"]
    (_, own_alignment), *own = game.play(*script)
    (_, alignment), *told = game.play(*script, pad="any")
    assert max(own_alignment, *own[0]) < alignment == 4 * MIB
    assert told == [(alignment,), own[1]]


@pytest.mark.parametrize("pad", [None, "", "none"])
def test_without_a_setting_nothing_changes(game, pad):
    script = [ask(LARGE), ask(MSAA), ask(LARGE, SMALL), ask(INVALID), heap(8 * MIB)]
    told = game.play(*script, pad=pad)
    assert game.summary() == (4, 0, 0, 0)
    (game.folder / "d3d12.dll").unlink()
    assert told == game.play(*script, device="named 0")


def test_wine_gets_an_answer_for_several_descriptions(game):
    own = game.play(ask(INVALID))
    first, second, both, broken, invalid = game.play(ask(SMALL), ask(LARGE), ask(SMALL, LARGE), ask(LARGE, INVALID),
                                                     ask(INVALID), pad="any")
    assert both == (round_up(first[0], 64 * KIB) + second[0], 64 * KIB)
    assert broken[0] == ERROR and [invalid] == own


def test_padded_textures_can_be_placed_in_every_alignment_class(game):
    descs = [SMALL, LARGE, MSAA, texture(640, 360, alignment=64 * KIB, samples=4, flags=1)]
    told = game.play(*map(ask, descs), pad="any")
    assert [alignment for _, alignment in told] == [4 * KIB, 64 * KIB, 4 * MIB, 64 * KIB]
    for desc, (size, alignment), flags in zip(descs, told, (0x44, 0x44, 0x84, 0x84)):
        dimension, _, *rest = desc.split()
        copied = " ".join([dimension, str(alignment), *rest])
        placed = game.play(heap(alignment + size, flags=flags), f"place {alignment} {desc}",
                           f"place {alignment} {copied}", pad="any")
        assert placed[0][0] >= alignment and placed[1:] == [(0,), (0,)]


@pytest.mark.parametrize("method", range(4))
def test_every_method_is_padded_once_and_laid_out_again(mocked, method):
    one, several, invalid, empty = mocked.play(*(ask(*descs, method=method) for descs in (
        [LARGE], [SMALL, SMALL, LARGE, buffer(1), SMALL], [LARGE, INVALID], [])), device="create 12", pad="3x")
    parts = (0, 12, 4, 12, 12, 4, 64, 768, 64, 832, 192, 64, 1024, 12, 4) if method else ()
    assert one == tuple(n * KIB for n in (768, 64, *((0, 768, 64) if method else ())))
    assert several == tuple(n * KIB for n in (1088, 64, *parts))
    assert invalid[:2] == (ERROR, 64 * KIB) and empty == (0, 1)
    assert mocked.summary() == (4, 2, (512 + 1088 - 448) * KIB, 0)


def test_each_description_keeps_its_castable_formats(mocked):
    script = ask(LARGE, texture(256, 256, castable=2), LARGE, method=3)
    assert mocked.play(script, device="create 12", pad="2x")[0][3::3] == (512 * KIB, 768 * KIB, 512 * KIB)


def test_an_overflow_is_the_error_value(mocked):
    told = mocked.play(ask(buffer(1 << 63)), ask(*[buffer(1 << 61)] * 3), pad="3x")
    assert told == [(ERROR, 64 * KIB)] * 2 and mocked.summary() == (2, 0, 0, 0)


def test_a_profile_is_exact_and_never_below_the_runtime(mocked):
    tiny, other = texture(128, 128), texture(1000, 3)
    mocked.write_profile("deck.tsv", {LARGE: (320 * KIB, 64 * KIB), tiny: (4 * KIB, 4 * KIB)})
    told = mocked.play(ask(LARGE), ask(tiny), ask(other), pad="deck.tsv")
    assert told == [(320 * KIB, 64 * KIB), (64 * KIB, 64 * KIB), *mocked.play(ask(other), pad="any")]


@pytest.mark.parametrize("answer", [(64 * KIB, 64 * KIB), (ERROR, 64 * KIB)])
def test_a_denied_small_alignment_leaves_room_for_the_default_one(mocked, answer):
    mocked.write_profile("p.tsv", {SMALL: answer, texture(32, 32): (128 * KIB, 64 * KIB)})
    assert mocked.play(ask(SMALL), pad="p.tsv") == [(128 * KIB, 64 * KIB)]


@pytest.mark.parametrize("method", range(2))
def test_only_heaps_that_may_hold_msaa_are_realigned(mocked, method):
    heaps = [dict(size=4 * MIB, flags=0x84), dict(size=9 * MIB, flags=0, alignment=64 * KIB),
             dict(size=4 * MIB - 1, flags=0), dict(size=8 * MIB, flags=0xc0), dict(size=8 * MIB, flags=0, kind=2),
             dict(size=8 * MIB, flags=0, alignment=4 * MIB), dict(size=13 * MIB, flags=0)]
    script = [heap(**options, method=method) for options in heaps]
    got = mocked.play(*script, device="create 12", pad="any")
    assert got == [(4 * MIB,), (4 * MIB,), (0,), (0,), (0,), (4 * MIB,), (0,)]
    assert mocked.summary() == (0, 0, 0, 2) and "warning: the runtime refused 4 MiB alignment" in mocked.log()
    assert mocked.play(script[0], device="create 12", pad="6x") == [(0,)]


@pytest.mark.parametrize("way", ["create", "factory", "sdk"])
def test_every_way_to_a_device_is_padded(mocked, way):
    told = mocked.play(ask(LARGE), "device query 12", ask(LARGE), heap(MIB), "device child 8", ask(LARGE),
                       "call d3d12_real.dll mock_want_late_device", "device query 12", ask(LARGE),
                       "call d3d12_real.dll mock_neighbour_is_intact", device=f"{way} 0", pad="2x")
    assert [line for line in told if len(line) == 2] == [(512 * KIB, 64 * KIB)] * 4
    assert told[-1] == (1,)


def test_a_rewritten_vtable_is_patched_again(mocked):
    told = mocked.play("call d3d12_real.dll mock_rewrite_vtable", heap(MIB), ask(LARGE), device="create 8", pad="2x")
    assert told[-1] == (512 * KIB, 64 * KIB) and "warning: the runtime rewrote" in mocked.log()


def test_threads_do_not_disturb_each_other(mocked):
    assert mocked.play(f"threads 20000 {LARGE}", pad="2x") == [(20000 * 512,) * 8]
    assert mocked.summary() == (160000, 160000, 160000 * 256 * KIB, 0)
    assert len(mocked.log().splitlines()) < 60
