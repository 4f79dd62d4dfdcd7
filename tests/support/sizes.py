"""Profiles made from the shared table of real drivers' sizes, and its independent judge of layouts."""

import csv
import subprocess
import sys

from support.gfxr import Desc, write_profile


def table_profile(shared, column, folder):
    with open(shared / "sizes/textures.tsv") as table:
        sizes = {Desc(*(int(row[name]) for name in Desc._fields)): (int(row[column]), int(row["alignment"]))
                 for row in csv.DictReader(table, delimiter="\t")}
    return write_profile(folder / f"{column}.tsv", sizes)


def judged_growth(shared, repaired, columns, original):
    """Asserts that the repair is sound and faithful, and returns how many times its heap bytes grew."""
    done = subprocess.run([sys.executable, shared / "tools/check-layout", repaired, shared / "sizes/textures.tsv",
                           columns, original], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return float(done.stdout.rsplit("x", 1)[1])
