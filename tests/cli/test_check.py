import pytest

from support.gfxr import (DEVICE, INVALID_ARGUMENT, KIB, MIB, QUEUE, RANGE_NULL, RANGE_REUSE, UNIT, Capture, array,
                          buffer, encode_desc, pointer, texture, u32, u64, write_profile)
from support.paths import DATA
from support.sizes import table_profile
from support.tool import dxparity, dxparity_json, refusal

DEPTH = DATA / "captures/depth_intel.gfxr"
SMALL = texture(100)


@pytest.fixture
def check(tmp_path):
    """Checks a capture against a profile in which SMALL takes two units."""
    def run(capture, *options, sizes={SMALL: 2 * UNIT}):
        profile = write_profile(tmp_path / "target.tsv", sizes)
        path = capture.save(tmp_path / "in.gfxr")
        result = dxparity_json("check", path, "--target", profile, *options, status=(0, 1))
        return {**result, **result["targets"][0]}
    return run


def game(heap_units=8, **options):
    capture = Capture(**options)
    capture.ask(SMALL, UNIT)
    return capture, capture.heap(heap_units * UNIT)


def counts(result):
    return result["failing_calls"], result["overlaps"]


def test_the_depth_buffer_from_intel_may_fail_on_the_deck_and_fits_on_intel():
    deck, nvidia = dxparity_json("check", DEPTH, "--target", "steam-deck", "--target=nvidia", status=1)["targets"]
    assert (deck["name"], deck["verdict"], *counts(deck)) == ("steam-deck", "may-fail", 1, 0)
    assert deck["failures"][0]["bytes_short"] == 3407872 - 3211264
    assert nvidia["name"] == "nvidia"
    text = dxparity("check", DEPTH, "--target", "steam-deck", status=1).stdout
    assert "frame 1" in text and "1280x540 D32_FLOAT" in text and "196,608 bytes short" in text


@pytest.mark.parametrize("name, verdict, failing, overlaps", [
    ("stream_intel", "will-fail", 7, 624), ("stream_cut", "will-fail", 5, 487), ("stream_amd", "ok", 0, 0),
    ("slack", "will-fail", 0, 11), ("committed", "ok", 0, 0)])
def test_real_captures_on_the_decks_profile(shared, tmp_path, name, verdict, failing, overlaps):
    profile = table_profile(shared, "proton-vangogh", tmp_path)
    result = dxparity_json("check", shared / f"captures/{name}.gfxr", "--target", profile, status=int(verdict != "ok"))
    assert (result["targets"][0]["verdict"], *counts(result["targets"][0])) == (verdict, failing, overlaps)
    assert result["cut_short"] == (name == "stream_cut")


def test_every_compression_gives_the_same_answer(shared):
    answers = [dxparity_json("check", shared / f"captures/aliasing{codec}.gfxr", status=1)["targets"]
               for codec in ("", "_none", "_zlib", "_zstd")]
    assert answers[0][0]["overlaps"] == 15 and all(answer == answers[0] for answer in answers)


def test_a_pass_says_what_was_not_checked(tmp_path):
    text = dxparity("check", game()[0].save(tmp_path / "in.gfxr")).stdout
    assert "any: ok. The placements fit" in text and "Not checked: shaders" in text


def test_faults_carry_name_frame_and_bytes_short(check):
    capture, heap = game(2)
    capture.place(heap, 0, SMALL, "first")
    capture.end_frame()
    capture.end_frame()
    capture.place(heap, UNIT, SMALL, "zweite Textur \U0001F3A8")
    result = check(capture)
    failure, = result["failures"]
    assert (failure["kind"], failure["name"], failure["frame"], failure["bytes_short"]) == (
        "past-end", "zweite Textur \U0001F3A8", 3, UNIT)
    assert [(fault["name"], fault["frame"]) for fault in result["overlapping"]] == [("first", 3)]
    assert result["verdict"] == "will-fail"


@pytest.mark.parametrize("offset, heap_alignment, kind", [(UNIT, 4 * MIB, "misaligned"), (0, 0, "heap-misaligned")])
def test_misalignment(check, offset, heap_alignment, kind):
    capture = Capture()
    capture.place(capture.heap(16 * MIB, heap_alignment), offset, SMALL)
    assert [fault["kind"] for fault in check(capture, sizes={SMALL: (UNIT, 4 * MIB)})["failures"]] == [kind]


def test_what_a_profile_lacks_falls_back_to_any_with_a_note(check):
    capture = Capture()
    capture.place(capture.heap(UNIT), 0, texture(1000, 1000))
    result = check(capture)
    assert result["verdict"] == "may-fail" and any("fall back" in note for note in result["notes"])


def test_a_bound_is_never_below_the_captures_own_answer(tmp_path):
    capture = Capture()
    capture.ask(SMALL, 50 * MIB)
    capture.place(capture.heap(40 * MIB), 0, SMALL)
    target, = dxparity_json("check", capture.save(tmp_path / "in.gfxr"), status=1)["targets"]
    assert target["failures"][0]["size"] == 50 * MIB


def test_a_refused_description_fails_wherever_it_is_created(check):
    capture, heap = game()
    capture.place(heap, 0, SMALL)
    capture.commit(SMALL)
    capture.commit(SMALL)
    assert counts(check(capture, sizes={SMALL: 0})) == (3, 0)


@pytest.mark.parametrize("released, overlaps", [([1], 1), ([0], 1), ([0, "other"], 0)])
def test_a_resource_lives_until_each_interface_is_released(check, released, overlaps):
    capture, heap = game()
    first = capture.place(heap, 0, SMALL)
    other = capture.create(0x21099, b"", target=first)
    for count in released:
        capture.release(*((other, 0) if count == "other" else (first, count)))
    capture.place(heap, UNIT, SMALL)
    assert counts(check(capture)) == (0, overlaps)


def test_a_size_asked_with_the_default_alignment_holds_for_the_stated_one(check):
    stated = SMALL._replace(desc_alignment=UNIT)
    capture = Capture()
    capture.ask(SMALL, 2 * UNIT)
    heap = capture.heap(8 * UNIT)
    capture.place(heap, 0, stated)
    capture.place(heap, UNIT, stated)
    assert counts(check(capture, sizes={stated: 2 * UNIT})) == (0, 0)


def test_a_query_of_several_descriptions_tells_each_size(check):
    capture = Capture()
    descs = array([encode_desc(desc, newer=True) for desc in (texture(7), SMALL)])
    formats = u32(0x1C0) + u64(0x10, 2) + array([u32(29)]) + u32(0x05) + u64(0)
    parts = array([u64(0, UNIT, UNIT), u64(UNIT, UNIT, 2 * UNIT)])
    capture.call(0x31145, DEVICE, u32(0, 2) + descs + array([u32(1), u32(0)]) + formats + parts + u64(3 * UNIT, UNIT))
    heap = capture.heap(8 * UNIT)
    capture.place(heap, 0, SMALL)
    capture.place(heap, UNIT, SMALL)
    assert counts(check(capture)) == (0, 0)


@pytest.mark.parametrize("ending, overlaps", [("none", 1), ("unmap", 0), ("release", 0), ("remap", 0), ("copy", 1)])
def test_a_tile_is_in_the_way_while_it_is_mapped(check, ending, overlaps):
    capture, heap = game()
    tiles, twin = capture.reserve(buffer(4 * UNIT)), capture.reserve(buffer(4 * UNIT))
    capture.map_tiles(tiles, 0, heap, [(RANGE_REUSE, 1, 3)])
    if ending == "copy":
        corner = pointer(bytes(16))
        capture.call(0x3105C, QUEUE, u64(twin) + corner + u64(tiles) + corner + pointer(u32(1, 0, 0, 0)) + u32(0))
    if ending in ("release", "copy"):
        capture.release(tiles)
    if ending in ("unmap", "remap"):
        capture.map_tiles(tiles, 0, heap, [(RANGE_NULL if ending == "unmap" else 0, 4, 3)])
    capture.place(heap, 0, SMALL)
    assert counts(check(capture)) == (0, overlaps)


def test_overlaps_are_counted_without_visiting_each_pair(check):
    capture, heap = game()
    for index in range(200_000):
        capture.place(heap, index % 2 * UNIT, SMALL)
    assert counts(check(capture, "--limit", "1")) == (0, 100_000 ** 2)


def test_old_files_count_frames_by_present(check):
    capture, heap = game(1, version=0)
    chain = capture.swap_chain(64, 64)
    for flags, outcome in ((0, 0), (1, 0), (0, INVALID_ARGUMENT)):  # the replayer counts tests and failures too
        capture.call(0x21021, chain, u32(0, flags, outcome))
    capture.place(heap, 0, SMALL)
    result = check(capture)
    assert (result["frames"], result["failures"][0]["frame"]) == (3, 4)
    capture.end_frame()
    capture.call(0x21021, chain, u32(0, 0, 0))
    assert check(capture)["frames"] == 1


@pytest.mark.parametrize("number, opens, noted", [(0x44, 1, False), (0x44, 2, True), (0x7000, 1, True)])
def test_a_heap_whose_memory_is_not_recorded_is_noted(tmp_path, number, opens, noted):
    """A trimmed capture records a file mapping's memory by its address, and the replayer seeks it by its handle."""
    capture = Capture()
    capture.metadata(16, u64(number, UNIT))
    for _ in range(opens):
        capture.create(0x31096, u64(0x44))
    capture.end_frame()
    notes = dxparity_json("check", capture.save(tmp_path / "in.gfxr"))["notes"]
    assert ("the replayer cannot make the heap" in notes[0]) == noted


def test_notes_are_ranked_and_leave_the_exit_status_alone(tmp_path):
    capture, heap = game(exe=b"Game.exe")
    commands = capture.create(0x3106B, bytes(24))
    capture.call(0x31087, DEVICE, u32(1, 0))
    capture.call(0x31013, 77, u64(0))
    capture.place(heap, 0, SMALL, failure=INVALID_ARGUMENT)
    capture.swap_chain(1920, 1080, windowed=False)
    capture.call(0x310D1, commands)
    capture.call(0x31057, commands)
    capture.commit(texture(64), layout=3)
    capture.block(4, u32(0x41001) + u64(1))
    capture.block(99, bytes(KIB))
    capture.end_frame()
    notes = dxparity_json("check", capture.save(tmp_path / "in.gfxr"), "--screen", "1280x800", "--target",
                          write_profile(tmp_path / "target.tsv", {}, ray_tracing=11))["notes"]
    expected = ["AGS", "Game.exe", "SetSamplePositions", "standard swizzle", "1920x1080", "fullscreen",
                "1 call failed at capture, first CreatePlacedResource in frame 1 (0x80070057)", "DispatchRays",
                "1 object is used before creation, first object 77", "SetStablePowerState", "unknown type (99)"]
    assert len(notes) == len(expected) and all(part in note for part, note in zip(expected, notes)), notes


@pytest.mark.parametrize("options, noted", [([], False), (["--screen", "1920x1080"], False),
                                            (["--screen=1920x1079"], True), (["--target", "steam-deck"], True)])
def test_the_window_is_held_against_the_screen(tmp_path, options, noted):
    capture = Capture()
    capture.call(0x21026, capture.swap_chain(640, 480), u32(2, 1920, 1080, 0, 0, 0))
    capture.end_frame()
    notes = dxparity_json("check", capture.save(tmp_path / "in.gfxr"), *options)["notes"]
    assert ["The window is 1920x1080" in note for note in notes] == [True] * noted


def test_real_captures_get_no_false_notes(shared):
    for path in (shared / "captures").glob("*.gfxr"):
        for note in dxparity_json("check", path, status=(0, 1))["notes"]:
            assert any(part in note for part in ("Rename the", "--source", "cut short", "no frames")), (path.name, note)


def test_a_capture_without_frames_says_so_first_and_is_still_judged():
    assert "nothing to time" in dxparity("check", DEPTH, status=1).stdout.splitlines()[0]
    result = dxparity_json("check", DEPTH, status=1)
    assert "nothing to time" in result["notes"][0] and result["targets"][0]["failing_calls"] == 1


def test_a_trimmed_capture_will_not_fail_on_the_driver_that_made_it(shared, tmp_path):
    path, own = shared / "cases/captures/trimmed_tgl.gfxr", table_profile(shared, "proton-tgl", tmp_path)
    target, = dxparity_json("check", path, "--target", own, status=1)["targets"]
    assert target["verdict"] == "may-fail" and "unless the two were aliases" in target["overlapping"][0]["text"]
    dxparity("check", path, "--target", own, "--source", own)


def test_names_stay_text(tmp_path):
    name = 'a\x1b[2J\nb"</script>\ud800'
    capture, heap = game(1, exe=b"\x1b]0;\xff.exe")
    capture.place(heap, 0, texture(1000, 1000), name)
    path = capture.save(tmp_path / "in.gfxr")
    text = dxparity("check", path, status=1).stdout
    assert "\x1b" not in text and r"a\x1b[2J\x0ab" in text
    assert dxparity_json("check", path, status=1)["targets"][0]["failures"][0]["name"] == name[:-1] + "\ufffd"


@pytest.mark.parametrize("options, message", [
    (["--target", "deck"], "there is no target deck"), (["--target", "gone.tsv"], "cannot open gone.tsv"),
    (["--screen", "1280"], "such as 1280x800"), (["--limit", "-1"], "whole number"), (["--jsno"], "no option --jsno"),
    (["--target"], "needs a value"), (["second.gfxr"], "does not expect second.gfxr")])
def test_bad_options(options, message):
    assert message in refusal("check", DEPTH, *options)
