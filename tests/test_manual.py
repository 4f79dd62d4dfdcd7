"""The manual agrees with the tool, and its links lead somewhere."""

import re
import runpy

import pytest

from support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def test_the_pages_of_commands_are_current():
    for path, text in runpy.run_path(ROOT / "scripts/commands.py")["pages"]().items():
        assert path.read_text() == text, "run scripts/commands.py"


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)}


@pytest.mark.parametrize("page", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"


@pytest.mark.parametrize("index, folder", [("README.md", "docs/"), ("docs/dev/README.md", "")])
def test_the_readme_lists_every_page(index, folder):
    names = {page.name for page in (ROOT / index).parent.glob(f"{folder}*.md")} - {"README.md"}
    assert names and [name for name in names if f"({folder}{name})" not in (ROOT / index).read_text()] == []
