"""Puts each page, with its style and its bundled script, into a C file: embed.py ESBUILD OUTPUT."""

import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def bundle(entry: Path) -> str:
    command = [sys.argv[1], str(entry), "--bundle", "--format=esm", "--log-level=warning"]
    return subprocess.check_output(command, cwd=HERE, encoding="utf-8")


def c_text(name: str, text: str) -> str:
    lines = ("".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}" for byte in line)
             for line in text.encode().splitlines(keepends=True))
    return f"const char {name}[] =\n" + "\n".join(f'"{line}"' for line in lines) + ";\n"


def c_page(name: str, folder: Path, has_timeline: bool = True) -> str:
    start, end = (folder / "page.html").read_text(encoding="utf-8").split("@DATA@")
    sheets = HERE / "common/base.css", *[HERE / "timeline/timeline.css"] * has_timeline, folder / "page.css"
    style = "".join(path.read_text(encoding="utf-8") for path in sheets)
    return (c_text(f"{name}_start", start.replace("@STYLE@", style)) +
            c_text(f"{name}_end", end.replace("@SCRIPT@", bundle(folder / "main.js"))))


def main() -> None:
    Path(sys.argv[2]).write_text(c_page("viewer", HERE) + c_page("diff_viewer", HERE / "diff") +
                                 c_page("trend_viewer", HERE / "trend", has_timeline=False))


if __name__ == "__main__":
    main()
