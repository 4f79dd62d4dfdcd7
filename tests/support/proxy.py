"""A folder with the proxy and tests/win/game.c, which follows a script."""

import re
import shutil
import subprocess

from support.paths import BUILD, STAGE

PROXY = STAGE / "lib/dxparity/d3d12.dll"
PROGRAMS = BUILD / "win64/tests/win"
KIB, MIB, ERROR = 1 << 10, 1 << 20, (1 << 64) - 1
COLUMNS = "dimension desc_alignment width height depth_or_array mips format samples flags".split()
SUMMARY = r"\[(\d+)\] summary: (\d+) size queries, (\d+) padded, (\d+) bytes added, (\d+) heaps realigned"


def texture(width, height, alignment=0, samples=1, flags=0, castable=0):
    """An RGBA8 texture, as the script describes one."""
    return f"3 {alignment} {width} {height} 1 1 28 {samples} {flags} {castable}"


def buffer(width):
    return f"1 0 {width} 1 1 1 0 1 0 0"


def ask(*descs, method=0):
    return f"ask {method} " + " ".join(descs)


def heap(size, alignment=0, flags=0x84, kind=1, method=0):
    """By default a heap for render targets in video memory."""
    return f"heap {method} {size} {alignment} {flags} {kind}"


def round_up(value, unit):
    return -(-value // unit) * unit


class Game:
    def __init__(self, folder, wine, mock=False):
        self.folder = folder
        self.environment = {**wine, "LC_ALL": "C.UTF-8", "WINEDLLOVERRIDES": wine["WINEDLLOVERRIDES"] + ";d3d12=n,b"}
        folder.mkdir(exist_ok=True)
        self.add("game.exe", PROGRAMS / "game.exe")
        self.add("d3d12.dll", PROXY)
        if mock:
            self.add("d3d12_real.dll", PROGRAMS / "mock_runtime.dll")

    def add(self, name, source):
        shutil.copyfile(source, self.folder / name)

    def write_profile(self, name, rows):
        """`rows` maps a description to its size and alignment."""
        lines = [COLUMNS + ["size", "alignment"]] + [[*desc.split()[:-1], *need] for desc, need in rows.items()]
        (self.folder / name).write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))

    def start(self, pad=None, **variables):
        """It starts on drive C, so that neither a relative nor a Unix path works by accident."""
        variables |= {} if pad is None else {"DXPARITY_PAD": pad}
        return subprocess.Popen(["wine", self.folder / "game.exe"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                text=True, env=self.environment | variables,
                                cwd=self.environment["WINEPREFIX"] + "/drive_c")

    def play(self, *script, device="create 0", status=0, **options):
        """The numbers that each line of the script printed."""
        opening = ["load d3d12.dll"] + ([f"device {device}"] if device else [])
        with self.start(**options) as process:
            try:
                output = process.communicate("".join(line + "\n" for line in (*opening, *script)), timeout=120)[0]
            finally:
                process.kill()
        assert process.returncode == status, output + self.log()
        return [tuple(map(int, line.split())) for line in output.splitlines()[len(opening):]]

    def log(self):
        path = self.folder / "dxparity.log"
        return path.read_text(encoding="utf-8") if path.exists() else ""

    def summary(self):
        """The counts in the log's last line."""
        return tuple(map(int, re.fullmatch(SUMMARY, self.log().splitlines()[-1]).groups()[1:]))


# A name and its index in `objdump -p`. Newer versions print its ordinal and its hint too.
EXPORTED_NAME = r"(?m)^\t\[ *(\d+)\] (?:\+base\[ *\d+\] +[0-9a-f]{4} )?(\S+)$"
