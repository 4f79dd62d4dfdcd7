"""Markdown and JSON that stand alone in a bug report."""

import re

import pytest

from support.model_game import Game
from support.tool import dxparity, dxparity_json, refusal

MACHINE = {"gpu": "AMD Radeon RX 6800", "driver": "Mesa 25.0.7", "runtime": "vkd3d-proton 3.0.1", "wine": "10.0",
           "os": "Linux 6.12"}
GAME = Game(settings=MACHINE | {"env.VKD3D_CONFIG": "dxr", "env.VKD3D_SHADER_CACHE_PATH": "/home/alice/cache"})


@pytest.fixture
def runs(tmp_path):
    return GAME.save(tmp_path / "a.dxp"), GAME.save(tmp_path / "b.dxp", seed=1)


def tables_of(markdown):
    return [[re.split(r"(?<!\\)\|", row)[1:-1] for row in block.splitlines()]
            for block in markdown.split("\n\n") if block.startswith("|")]


def test_both_commands_name_the_machine_although_the_sides_are_equal(runs):
    for markdown in dxparity("report", runs[0], "--markdown").stdout, dxparity("diff", *runs, "--markdown").stdout:
        [table] = [table for table in tables_of(markdown) if table[0][0] == " Machine "]
        assert {row[-1].strip() for row in table[2:]} == {*MACHINE.values(), "not in the trace"}
    result = dxparity_json("diff", *runs)
    for holder in result["a"], result["b"], dxparity_json("report", runs[0])["processes"][0]:
        assert holder["machine"] == MACHINE | {"cpu": None, "vulkan_driver": None}


def test_markdown_has_the_figures_of_the_text_and_the_setup(runs):
    text = dxparity("report", runs[0], "--markers").stdout
    markdown = dxparity("report", runs[0], "--markers", "--markdown").stdout
    figures = re.findall(r"\d+\.\d+", text)
    assert len(figures) > 30 and " ".join(figures) in " ".join(re.findall(r"\d+\.\d+", markdown))
    assert r"- env.VKD3D\_CONFIG: dxr" in markdown and "alice" not in markdown


def test_a_name_breaks_no_table_of_the_markdown(tmp_path):
    path = Game(passes={"a | b\n# [x](y) <img>": 5, "UI": 1}).save(tmp_path / "run.dxp")
    markdown = dxparity("report", path, "--markdown").stdout
    assert all(len(row) == len(table[0]) for table in tables_of(markdown) for row in table)
    assert r"a \| b" in markdown and "<img>" not in markdown and "[x]" not in markdown


def test_report_has_one_form_at_a_time(runs):
    assert "not both" in refusal("report", runs[0], "--json", "--markdown")


def test_what_the_vulkan_layer_alone_cannot_know_is_no_difference(tmp_path):
    alone = Game(settings={"dxparity": "1", "vulkan_alone": "1", "gpu": "Other", "env.DXVK_HUD": "fps"})
    full = Game(settings=MACHINE | {"dxparity": "1", "env.VKD3D_CONFIG": "dxr"})
    result = dxparity_json("diff", alone.save(tmp_path / "a.dxp"), full.save(tmp_path / "b.dxp"))
    assert {entry["key"] for entry in result["setup"] if not entry["minor"]} == {
        "gpu", "env.DXVK_HUD", "env.VKD3D_CONFIG"}
    assert result["cpu_busy_ms"] is None
