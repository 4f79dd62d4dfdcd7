"""Joins the page, its style and its modules into a C file: embed.py OUTPUT.

The modules become one script in the order of their imports, so no two may have the same top-level name."""

import re
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
IMPORT = re.compile(r'^import [^;]*? from "\./(\w+\.js)";\n', re.MULTILINE)


def joined(name: str, done: set[str]) -> str:
    if name in done:
        return ""
    done.add(name)
    source = (HERE / name).read_text(encoding="utf-8")
    before = "".join(joined(imported, done) for imported in IMPORT.findall(source))
    return before + re.sub(r"^export ", "", IMPORT.sub("", source), flags=re.MULTILINE)


def c_text(name: str, text: str) -> str:
    lines = ("".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}" for byte in line)
             for line in text.encode().splitlines(keepends=True))
    return f"const char {name}[] =\n" + "\n".join(f'"{line}"' for line in lines) + ";\n"


def main() -> None:
    start, end = (HERE / "page.html").read_text(encoding="utf-8").split("@DATA@")
    start = start.replace("@STYLE@", (HERE / "page.css").read_text(encoding="utf-8"))
    end = end.replace("@SCRIPT@", joined("main.js", set()))
    Path(sys.argv[1]).write_text(c_text("viewer_start", start) + c_text("viewer_end", end))


if __name__ == "__main__":
    main()
