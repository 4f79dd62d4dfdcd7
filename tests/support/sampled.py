"""Builds the program and the library of tests/data/sampled."""

import subprocess

from support.paths import DATA

MINGW, MINGW32 = "x86_64-w64-mingw32-gcc", "i686-w64-mingw32-gcc"


def build(path, *flags, compiler=None):
    """The name says what it is: NAME.so, NAME.dll, NAME.exe, or a Linux program."""
    is_library, is_windows = path.suffix in (".so", ".dll"), path.suffix in (".exe", ".dll")
    subprocess.run([compiler or (MINGW if is_windows else "gcc"), "-O1", "-fno-toplevel-reorder", "-D_GNU_SOURCE",
                    DATA / "sampled" / ("library.c" if is_library else "program.c"), "-o", path, "-lm", *flags,
                    *(["-shared", "-fPIC"] if is_library else [])], check=True)
    return path
