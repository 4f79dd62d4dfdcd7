"""`ab` on a folder of captures, with tests/win/stand_in_replayer.c."""

import json
import shutil
import signal

import pytest

from support.games import snapshot, start, wait_for
from support.gfxr import Capture
from support.model_game import Game
from support.proxy import PROGRAMS
from support.tool import dxparity, dxparity_json, refusal


def save_capture(path, frames=12):
    capture = Capture(exe=b"game.exe")
    capture.swap_chain(640, 480)
    for _ in range(frames):
        capture.end_frame()
    return capture.save(path)


class Bench:
    def __init__(self, folder):
        self.out, self.captures, self.journal = folder / "out", folder / "captures", folder / "journal"
        self.captures.mkdir()
        (folder / "tools").mkdir()
        self.replayer = shutil.copy(PROGRAMS / "stand_in_replayer.exe", folder / "tools/gfxrecon-replay.exe")
        for name in "city", "woods":
            save_capture(self.captures / f"{name}.gfxr")
        (self.captures / "notes.txt").write_text("no capture")

    def words(self, *options):
        return ["ab", "-o", self.out, self.captures, "--replayer", self.replayer, "--max-runs", 1, "--warm-ups", 0,
                "--frames", 3, *options, "--", "--presents", 12, "--journal", self.journal]

    def take_replayed(self):
        """The captures that were replayed since the last call."""
        lines = self.journal.read_text()
        self.journal.unlink()
        return [path.stem for path in sorted(self.captures.glob("*.gfxr")) if path.name in lines]

    def rows(self):
        return {row["name"]: row for row in json.loads((self.out / "summary.json").read_text())["captures"]}


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def test_it_goes_on_after_a_failure_and_tries_only_that_again(bench, wine, tmp_path):
    (bench.captures / "ruins.gfxr").write_text("no capture either")
    before = snapshot(bench.captures)
    text = dxparity(*bench.words("--fail-above", 100000), env=wine, status=2).stdout
    rows, markdown = bench.rows(), (bench.out / "summary.md").read_text()
    assert list(rows) == ["city", "ruins", "woods"] and snapshot(bench.captures) == before
    assert "1 without a result" in text and "ruins.gfxr" in rows["ruins"]["error"] and rows["ruins"]["verdict"] is None
    assert "| no result | - | The capture cannot be read. |" in markdown and tmp_path.name[:8] not in markdown
    for name in "city", "woods":
        own = json.loads((bench.out / name / "diff.json").read_text())
        assert (rows[name]["gate"], rows[name]["percent_interval"]) == ("passed", own["percent_interval"])
        assert f"| {name} | 1 | {own['busy_ms']['a']:.3f} |" in markdown and (bench.out / name / "caches/a").is_dir()
    assert bench.take_replayed() == ["city", "woods"]

    save_capture(bench.captures / "ruins.gfxr")
    dxparity(*bench.words("--fail-above", 100000), env=wine)
    assert bench.take_replayed() == ["ruins"] and bench.rows()["city"]["percent"] == rows["city"]["percent"]
    assert [row["from_earlier"] for row in bench.rows().values()] == [True, False, True]


def test_after_ctrl_c_it_keeps_what_is_done_and_once_it_has_ended_it_starts_anew(bench, wine):
    dxparity(*bench.words(), env=wine)
    bench.take_replayed()
    process = start(*bench.words(), env=wine)
    wait_for(bench.out / "woods/earlier")
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == -signal.SIGINT and not (bench.out / "summary.md").exists()
    assert "city" in bench.take_replayed()
    assert "has its answer" in dxparity(*bench.words(), env=wine).stderr and bench.take_replayed() == ["woods"]


def test_the_status_is_the_worst_of_all(bench, wine, tmp_path):
    """The runs of a call that a failure left unfinished are replaced by recordings whose times are known."""
    (bench.captures / "zoo.gfxr").write_text("no capture")
    dxparity(*bench.words(), env=wine, status=2)

    def judge(status, **slowed):
        for name, factor in slowed.items():
            for side, post in ("a", 10), ("b", 10 * factor):
                for run in range(3):
                    Game({"Scene": 1, "Post": post}, frames=40, settings={"replay": name}).save(
                        bench.out / name / side / f"run-00{run + 1}.dxp", run + 3 * (side == "b"))
        dxparity(*bench.words("--fail-above", 10), env=wine, status=status)
        return {name: (row["gate"], row.get("first_cause")) for name, row in bench.rows().items()}

    assert judge(1, city=2, woods=1) == {"city": ("failed", "Post"), "woods": ("passed", None), "zoo": (None, None)}
    (bench.captures / "zoo.gfxr").unlink()
    assert judge(3, city=1, woods=1.11) == {"city": ("passed", None), "woods": ("unclear", "Post")}


def test_other_settings_take_nothing_from_an_unfinished_call(bench, wine):
    (bench.captures / "woods.gfxr").write_text("no capture")
    dxparity(*bench.words(), env=wine, status=2)
    result = json.loads(dxparity(*bench.words("--b", "args=--exit 5", "--json"), env=wine, status=2).stdout)
    assert result["verdict"] == "unclear" and "B failed" in result["captures"][0]["error"]
    assert "B's replay failed" in (bench.out / "summary.md").read_text()


def test_mistakes_are_named_before_anything_runs(bench, tmp_path):
    assert "--b: fast is no setting" in refusal(*bench.words("--b", "fast"))
    assert "needs --replayer" in refusal("ab", "-o", bench.out, bench.captures)
    assert "holds no .gfxr" in refusal("ab", "-o", bench.out, tmp_path / "tools", "--replayer", bench.replayer)
    assert "not from `ab`" in refusal("ab", "-o", bench.captures, bench.captures, "--replayer", bench.replayer)
    save_capture(bench.captures / "summary.md.gfxr")
    assert "rename the capture" in refusal(*bench.words()) and not bench.out.exists()


def test_a_folder_of_version_1_opens(bench):
    bench.out.mkdir()
    (bench.out / "suite.ini").write_text("dxparity_suite = 2\n")
    assert "not of a version" in refusal(*bench.words())
    (bench.out / "suite.ini").write_text("dxparity_suite = 1\nfinished = 0\nlimited_at = 0\ndone = 7\n")
    for path in bench.captures.iterdir():
        path.write_text("no capture")
    result = dxparity_json("ab", "-o", bench.out, bench.captures, "--replayer", bench.replayer, status=2)
    assert len(result["captures"]) == 2
