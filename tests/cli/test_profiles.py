"""Profiles as people and spreadsheets save them."""

import pytest

from support.gfxr import QUEUE, Capture
from support.paths import DATA
from support.tool import CAPPED, dxparity_json, refusal

DEPTH = DATA / "captures/depth_intel.gfxr"
CLEAN = (DATA / "profiles/version-1.tsv").read_text()
WITH_FEATURES = (DATA / "profiles/version-2.tsv").read_text()
HEADER, ROW = [line for line in CLEAN.splitlines() if not line.startswith("#")]


def reversed_columns(line):
    return "\t".join(reversed(line.split("\t")))


SAME = {
    "as released": CLEAN.encode(),
    "crlf and bom": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "commas": CLEAN.replace("\t", ",").encode(),
    "quoted": "\n".join('"' + line.replace("\t", '";"') + '"' for line in (HEADER, ROW)).encode(),
    "aligned by spaces": CLEAN.replace("\t", "   ").encode(),
    "capitals, a title and empty rows": f"Sizes by dimension\n\n{HEADER.upper()}\n\t\t\n{ROW}\n\n".encode(),
    "other columns": f"note\t{reversed_columns(HEADER)}\nhello\t{reversed_columns(ROW)}".encode(),
    "whole numbers with a point": f"{HEADER}\n{ROW}".replace("0\t", "0.0\t").encode(),
    "joined": (CLEAN + CLEAN.replace("3407872", "65536")).encode(),
}

REFUSED = {
    'lacks the column "size"': CLEAN.replace("\tsize", "\tbytes"),
    'size is "3.407.872"': CLEAN.replace("3407872", "3.407.872"),
    'size is "3.41E+06"': CLEAN.replace("3407872", "3.41E+06"),
    "more cells than the header": CLEAN.replace("\t", ",").replace("3407872", "3,407,872"),
    "it has no alignment": f"{HEADER}\n" + "\t".join(ROW.split("\t")[:9]),
    "not a power of two": CLEAN.replace("\t65536\t", "\t65000\t"),
    "version 3": CLEAN.replace("profile: 1", "profile: 3"),
    "version 4": CLEAN + CLEAN.replace("profile: 1", "profile: 4"),
    'ray_tracing is "yes"': "# ray_tracing: yes\n" + CLEAN,
    "size is too long": CLEAN.replace("3407872", "0" * 44 + "3407872"),
    'dimension is "#N/A"': f"{HEADER}\n#N/A{ROW[1:]}",
    "no header": "",
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_clean_result(tmp_path, form):
    (tmp_path / "profile").write_bytes(SAME[form])
    target, = dxparity_json("check", DEPTH, "--target", tmp_path / "profile", status=1)["targets"]
    assert (target["verdict"], target["failures"][0]["size"]) == ("will-fail", 3407872)


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_unclear_is_refused_with_its_cause(tmp_path, message):
    (tmp_path / "profile.tsv").write_text(REFUSED[message])
    assert message in refusal("check", DEPTH, "--target", tmp_path / "profile.tsv")


@pytest.mark.parametrize("text, verdict", [
    (WITH_FEATURES, "will-fail"), (WITH_FEATURES.upper().replace("\n", "\r\n"), "will-fail"),
    ("\n".join('"' + line.replace("\t", '";"') + '";;' for line in WITH_FEATURES.splitlines()), "will-fail"),
    (WITH_FEATURES.replace("ray_tracing: 0", "ray_tracing: 11"), "ok"),
    (WITH_FEATURES.replace("ray_tracing: 0", "ray_tracing: 11") + WITH_FEATURES, "will-fail"),
    (WITH_FEATURES.replace("ray_tracing: 0", "ray_tracing: 11") + CLEAN, "may-fail"), (CLEAN, "may-fail")],
    ids=["as released", "capitals", "spreadsheet", "edited", "joined", "joined with version 1", "version 1"])
def test_features_are_read_in_every_form(tmp_path, text, verdict):
    capture = Capture()
    capture.call(0x310D1, QUEUE)
    (tmp_path / "profile").write_text(text)
    target, = dxparity_json("check", capture.save(tmp_path / "in.gfxr"), "--target", tmp_path / "profile",
                            status=(0, 1))["targets"]
    assert {each["feature"]: each["verdict"] for each in target["missing_features"]}.get("ray_tracing", "ok") == verdict


def test_a_huge_profile_is_refused(tmp_path):
    with open(tmp_path / "profile.tsv", "wb") as file:
        file.truncate(100 << 30)
    assert "the limit for such a file is 64 MiB" in refusal("check", DEPTH, "--target", file.name, **CAPPED)
