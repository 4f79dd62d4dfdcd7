import pytest

from support.gfxr import KIB, MIB, RANGE_NULL, UNIT, Capture, buffer, read_layout, texture, write_profile
from support.paths import DATA
from support.random_heaps import overlap
from support.sizes import judged_growth, table_profile
from support.tool import dxparity, dxparity_json, refusal

DEPTH = DATA / "captures/depth_intel.gfxr"
SMALL, LARGE = texture(100), texture(700)
GROWN = {SMALL: 2 * UNIT, LARGE: 4 * UNIT}
REAL_CAPTURES = """aliasing aliasing_none aliasing_zlib aliasing_zstd bufalias committed depth_intel gpuva msaa multi
newapi packed packed_proton queues single slack stream_amd stream_cut stream_intel tiled trim_aliasing trim_gpuva
trim_packed""".split()
ENGINE_CAPTURES = """three_placements four_textures aliasing_slots first_fit first_fit_dynres frame_graph
frame_graph_dynres render_graph trimmed_tgl""".split()


class Fixer:
    """A capture in which SMALL takes one unit and LARGE three, and its repair for a profile."""

    def __init__(self, folder):
        self.folder, self.output, self.capture = folder, folder / "out.gfxr", Capture()
        self.capture.ask(SMALL, UNIT)
        self.capture.ask(LARGE, 3 * UNIT)

    def run(self, *options, sizes=GROWN, status=0):
        self.profile = write_profile(self.folder / "target.tsv", sizes)
        done = dxparity("fix", self.capture.save(self.folder / "in.gfxr"), "-o", self.output, "--target", self.profile,
                        *options, status=status)
        assert self.output.exists() == (status != 2)
        self.text = done.stdout + done.stderr
        return read_layout(self.output) if status != 2 else None


@pytest.fixture
def fixer(tmp_path):
    return Fixer(tmp_path)


@pytest.mark.parametrize("name", REAL_CAPTURES)
def test_real_captures_are_sound_faithful_and_finished(shared, tmp_path, name):
    original, repaired, again = shared / f"captures/{name}.gfxr", tmp_path / "out.gfxr", tmp_path / "again.gfxr"
    dxparity("fix", original, "-o", repaired)
    growth = judged_growth(shared, repaired, "proton-*", original)
    assert name != "stream_intel" or growth <= 1.6
    dxparity("check", repaired, *(f"--target={model}" for model in ("any", "steam-deck", "amd", "intel", "nvidia")))
    dxparity("fix", repaired, "-o", again)
    assert again.read_bytes() == repaired.read_bytes()


def test_a_profile_costs_little_and_repairs_add_up(shared, tmp_path):
    original, first, second = shared / "captures/stream_intel.gfxr", tmp_path / "first.gfxr", tmp_path / "second.gfxr"
    deck, arc = (table_profile(shared, column, tmp_path) for column in ("proton-vangogh", "proton-dg2"))
    dxparity("fix", original, "-o", first, "--target", deck)
    assert judged_growth(shared, first, "proton-vangogh", original) <= 1.06
    dxparity("fix", first, "-o", second, "--target", arc)
    dxparity("check", second, "--target", deck, "--target", arc)


def test_the_output_is_the_same_everywhere_and_an_earlier_releases_opens(tmp_path):
    stored = DATA / "captures/depth_intel-repair-1.gfxr"
    done = dxparity("fix", DEPTH, "-o", tmp_path / "out.gfxr", "--target", DATA / "profiles/version-1.tsv")
    assert "Peak heap bytes: 3,211,264 before, 3,407,872 after" in done.stdout
    assert (tmp_path / "out.gfxr").read_bytes() == stored.read_bytes()
    dxparity("check", stored, "--target", "steam-deck")


def test_a_reused_range_is_still_reused(fixer):
    heap = fixer.capture.heap(2 * UNIT)
    made = [fixer.capture.place(heap, 0, SMALL)]
    for _ in range(50):
        made.append(fixer.capture.place(heap, UNIT, SMALL))
        fixer.capture.release(made[-1])
    layout = fixer.run()
    assert layout.heaps[heap] == (4 * UNIT, 0) and [layout.offsets[thing] for thing in made] == [0] + [2 * UNIT] * 50


def test_a_buffer_still_lies_where_the_released_one_left_its_data(fixer):
    heap = fixer.capture.heap(4 * UNIT)
    below, old = fixer.capture.place(heap, 0, SMALL), fixer.capture.place(heap, UNIT, buffer(3 * UNIT))
    fixer.capture.release(below)
    fixer.capture.release(old)
    successor = fixer.capture.place(heap, 2 * UNIT, buffer(UNIT))
    offsets = fixer.run().offsets
    assert (offsets[old], offsets[successor]) == (2 * UNIT, 3 * UNIT)


def test_an_unmapped_tile_keeps_its_data_for_the_next_mapping(fixer):
    heap, tiles = fixer.capture.heap(2 * UNIT), fixer.capture.reserve(buffer(UNIT))
    fixer.capture.map_tiles(tiles, 0, heap, [(0, 1, 1)])
    fixer.capture.map_tiles(tiles, 0, heap, [(RANGE_NULL, 1, 1)])
    fixer.capture.release(fixer.capture.place(heap, 0, SMALL))
    fixer.capture.map_tiles(tiles, 0, heap, [(0, 1, 1)])
    fixer.capture.place(heap, 0, SMALL)
    assert fixer.run().tile_starts == [(2,), (1,), (2,)]


def test_a_sound_heap_is_left_alone_and_slack_is_used(fixer):
    sound, roomy = fixer.capture.heap(8 * UNIT), fixer.capture.heap(8 * UNIT)
    made = [fixer.capture.place(heap, units * UNIT, SMALL) for heap, units in ((sound, 5), (roomy, 2), (roomy, 3))]
    layout = fixer.run()
    assert set(layout.heaps.values()) == {(8 * UNIT, 0)}
    assert [layout.offsets[thing] // UNIT for thing in made] == [5, 2, 4]


def test_peak_bytes_follow_lifetimes(fixer):
    for _ in range(3):
        heap = fixer.capture.heap(UNIT)
        placed = fixer.capture.place(heap, 0, SMALL)
        fixer.capture.release(heap)
        fixer.capture.release(placed)
    fixer.run()
    assert "65,536 before, 131,072 after" in fixer.text


def test_a_trimmed_capture_says_what_counts_as_intended(shared, tmp_path):
    original, repaired = shared / "captures/trim_aliasing.gfxr", tmp_path / "out.gfxr"
    assert "only overlaps at tightly packed size count as intended" in dxparity("fix", original, "-o", repaired).stdout
    source = table_profile(shared, "vkd3d-lavapipe", tmp_path)
    assert "tightly packed" not in dxparity("fix", original, "-o", repaired, "--source", source).stdout


def test_an_external_heap_is_named_and_the_rest_can_be_repaired(fixer):
    external, plain = fixer.capture.external_heap(UNIT), fixer.capture.heap(3 * UNIT)
    fixer.capture.name(external, "Shared with audio")
    fixer.capture.place(external, 0, SMALL)
    fixer.capture.place(plain, 0, LARGE)
    fixer.run(status=2)
    assert 'heap "Shared with audio" is an external heap' in fixer.text
    assert fixer.run("--keep-going", status=1).heaps[plain] == (4 * UNIT, 0)
    assert dxparity_json("check", fixer.output, "--target", fixer.profile, status=1)["targets"][0]["failing_calls"] == 1


def test_an_external_heap_with_room_is_repaired(fixer):
    heap = fixer.capture.external_heap(4 * UNIT)
    made = [fixer.capture.place(heap, units * UNIT, SMALL) for units in (2, 3)]
    assert list(fixer.run().offsets.items()) == [(made[0], 0), (made[1], 2 * UNIT)]


def test_a_heap_that_would_pass_the_limit_is_named(fixer):
    heap = fixer.capture.heap(3 * UNIT)
    fixer.capture.place(heap, 0, LARGE)
    fixer.run(sizes={LARGE: 5000 * MIB}, status=2)
    assert f"heap {heap} would grow from 196,608 to 5,242,880,000 bytes" in fixer.text
    assert fixer.run("--max-heap", 6000 * MIB, sizes={LARGE: 5000 * MIB}).heaps[heap][0] == 5000 * MIB


@pytest.mark.parametrize("name", ENGINE_CAPTURES)
def test_engine_heaps_are_repaired_by_default_and_grow_little(shared, tmp_path, name):
    original, repaired = shared / f"cases/captures/{name}.gfxr", tmp_path / "out.gfxr"
    for target, columns, limit in ((table_profile(shared, "proton-vangogh", tmp_path), "proton-vangogh", 1.45),
                                   ("any", "proton-*", 1.85)):
        assert "Inherited" not in dxparity("fix", original, "-o", repaired, "--target", target).stdout
        dxparity("check", repaired, "--target", target)
        assert name == "render_graph" or judged_growth(shared, repaired, columns, original) <= limit


def test_a_texture_parts_from_the_buffer_that_it_starts_with(fixer):
    heap = fixer.capture.heap(4 * UNIT)
    outer, inner = fixer.capture.place(heap, 0, buffer(3 * UNIT)), fixer.capture.place(heap, UNIT, buffer(2 * UNIT))
    squeezed = fixer.capture.place(heap, 0, SMALL)
    offsets = fixer.run().offsets
    assert offsets[inner] - offsets[outer] == UNIT and offsets[squeezed] + 2 * UNIT <= offsets[inner]


def test_no_texture_grows_inside_a_buffer_that_spans_the_heap(fixer):
    heap = fixer.capture.heap(4 * UNIT)
    whole = fixer.capture.place(heap, 0, buffer(4 * UNIT))
    made = [fixer.capture.place(heap, units * UNIT, SMALL) for units in (0, 1)]
    offsets = fixer.run().offsets
    assert not any(overlap(offsets[whole], 4 * UNIT, offsets[thing], 2 * UNIT) for thing in made)


def test_nothing_lands_on_contents_that_wait_to_be_inherited(fixer):
    heap = fixer.capture.heap(8 * UNIT)
    old = fixer.capture.place(heap, 0, buffer(3 * UNIT))
    fixer.capture.release(old)
    on_its_tail = [fixer.capture.place(heap, units * UNIT, SMALL) for units in (2, 3, 4, 5, 6, 7)]
    for thing in on_its_tail:
        fixer.capture.release(thing)
    new = fixer.capture.place(heap, 0, buffer(UNIT))
    offsets = fixer.run().offsets
    assert offsets[new] == offsets[old]
    assert not any(overlap(offsets[old], UNIT, offsets[thing], 2 * UNIT) for thing in on_its_tail)


def test_inherited_contents_are_given_up_only_when_asked_and_by_name(fixer):
    heap = fixer.capture.heap(5 * UNIT)
    below, old = fixer.capture.place(heap, 0, SMALL), fixer.capture.place(heap, UNIT, buffer(UNIT), "history")
    fixer.capture.release(below)
    fixer.capture.release(old)
    fixer.capture.place(heap, UNIT, buffer(UNIT), "next history")
    fixer.capture.place(heap, 2 * UNIT, LARGE)
    assert fixer.run("--split-aliases").heaps[heap][0] == 7 * UNIT and "history" not in fixer.text
    fixer.output.unlink()
    loss = '"next history" (buffer of 65,536 bytes) no longer starts with what "history"'
    fixer.run("--max-heap", 5 * UNIT, status=2)
    assert loss in fixer.text and "--split-aliases" in fixer.text
    assert fixer.run("--max-heap", 5 * UNIT, "--split-aliases").heaps[heap][0] == 5 * UNIT and loss in fixer.text


def test_buffers_that_cannot_both_be_aligned_are_named(fixer):
    outer, inner = buffer(UNIT, flags=0x400), buffer(KIB, flags=0x400)
    heap = fixer.capture.heap(UNIT)
    fixer.capture.place(heap, 0, outer)
    fixer.capture.place(heap, 256, inner)
    fixer.run("--split-aliases", sizes={outer: UNIT, inner: UNIT}, status=2)
    assert "at a distance that the target's alignment forbids" in fixer.text


def test_inputs_are_never_overwritten(fixer, tmp_path):
    original, profile = fixer.capture.save(tmp_path / "in.gfxr"), write_profile(tmp_path / "target.tsv", GROWN)
    (tmp_path / "link").symlink_to(original)
    before = original.read_bytes(), profile.read_bytes()
    for output in (original, tmp_path / "link", profile):
        assert "inputs are never changed" in refusal("fix", original, "-o", output, "--target", profile)
    assert (original.read_bytes(), profile.read_bytes()) == before
