"""The page of `trend`, in real browsers."""

import json
from dataclasses import replace

import pytest

from support.browser import run_browser_tests
from support.builds import QUIET_RUNS, drifting, save_builds, save_games
from support.model_game import Game
from support.tool import dxparity

MARKUP = "</script><img src=1>" + "Long" * 30


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    old = Game(frames=40, settings={"driver": "Mesa 24.1"})
    new = old.but({"Post": 3.5}, settings={"driver": "Mesa 24.2"})
    odd = new.but({MARKUP: 4}, settings=new.settings | {"label": MARKUP})
    series = {"steps": save_games(folder / "games", [old] * 4 + [new] * 3 + [odd] + [new] * 2, runs=2),
              "long": save_builds(folder / "logs", [10] * 100 + drifting(100, 0.2),
                                  replace(QUIET_RUNS, runs=1, frames=50)),
              "flat": save_builds(folder / "two", [10, 10])}
    for name, builds in series.items():
        result = dxparity("trend", *builds, "--json", "-o", folder / f"{name}.html").stdout
        (folder / f"{name}.json").write_text(json.dumps(json.loads(result)))
        (folder / f"{name}.txt").write_text(dxparity("trend", *builds).stdout)
    return folder


def test_in_a_browser(browser, pages):
    run_browser_tests(browser, "trend_page/trend.test.js", PAGES=pages)
