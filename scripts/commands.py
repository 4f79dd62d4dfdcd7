"""Writes docs/commands.md and the manual page docs/dxparity.1 from what the built tool's --help says."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

PAGES = {
    "capture": "captures", "check": "captures", "fix": "captures", "probe": "captures", "replay": "replay",
    "run": "launching", "install": "launching", "uninstall": "launching", "trigger": "recording", "report": "reports",
    "view": "reports", "export": "reports", "diff": "comparing", "ab": "ab", "trend": "trend", "doctor": "launching",
    "trace-kernel": "recording",
}
INTRODUCTION = [
    "dxparity compares a Direct3D 12 game on Windows with the same game on Linux. It makes one GFXReconstruct capture "
    "replay on both, records CPU and GPU work on one timeline, explains each stall, and says where two runs differ.",
    "A target is any, steam-deck, amd, intel, nvidia or a profile's path. A trace is recognised by its content: "
    "a recording, an ETL, ftrace, a vkd3d-proton queue profile, or a log of PresentMon or MangoHud.",
    "Results go to standard output, and progress and warnings to standard error. "
    "Every command takes --help, and dxparity --version prints the version.",
]
STATUSES = [("0", "Fine"),
            ("1", "The job was done, and its answer is bad news: a capture will or may fail, a repair is incomplete, "
                  "a replay is not sound, or --fail-above was passed"),
            ("2", "The job could not be done. Otherwise, run hands on the status of its program"),
            ("3", "With --fail-above: the runs cannot tell whether B is slower by more than the limit")]
VARIABLES = [("WINE", "The Wine to use, in place of wine in PATH"),
             ("STEAM_COMPAT_CLIENT_INSTALL_PATH", "Where Steam is, if it is not found"),
             ("TMPDIR", "Where temporary folders go; TEMP on Windows"),
             ("DXPARITY_PAD, DXPARITY_RECORD, DXPARITY_LOG", "Read by the proxy in a game, like the options of run")]


@dataclass
class Command:
    name: str
    usage: str
    summary: str
    options: list[tuple[str, str]]


def help_of(*words: str) -> list[str]:
    return subprocess.check_output([ROOT / "build/stage/bin/dxparity", *words, "--help"], text=True).splitlines()


def read_command(name: str) -> Command:
    usage, _, summary, *rest = help_of(name)
    rows = [re.split(r"\s{2,}", line.strip(), maxsplit=1) for line in rest if line]
    return Command(name, usage.removeprefix("Usage: "), summary, [(form, meaning) for form, meaning in rows])


def table(title: str, rows: list[tuple[str, str]]) -> list[str]:
    cells = [(f"`{form}`", meaning) for form, meaning in rows]
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in cells]
    return [f"| {title} | Meaning |", "|---|---|", *lines, ""] if rows else []


def markdown(commands: list[Command]) -> str:
    lines = ["# Commands", "", "<!-- scripts/commands.py writes this page. -->", "", "\n\n".join(INTRODUCTION[1:]), "",
             *table("Exit status", STATUSES), *table("Variable", VARIABLES)]
    for command in commands:
        lines += [f"## {command.name}", "", "```", command.usage, "```", "",
                  f"{command.summary} [More]({PAGES[command.name]}.md)", "", *table("Option", command.options)]
    return "\n".join(lines)


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("`", "")


def items(rows: list[tuple[str, str]]) -> list[str]:
    return [line for form, meaning in rows for line in (".TP", ".B " + roff(form), roff(meaning))]


def manual_page(commands: list[Command]) -> str:
    lines = ['.\\" scripts/commands.py writes this page.', ".TH DXPARITY 1", ".SH NAME",
             "dxparity \\- compare a Direct3D 12 game on Windows and on Linux", ".SH SYNOPSIS", ".B dxparity",
             ".I COMMAND", ".RI [ ARGUMENTS ]", ".SH DESCRIPTION", "\n.PP\n".join(map(roff, INTRODUCTION)),
             ".SH COMMANDS"]
    for command in commands:
        lines += [".SS " + roff(command.usage), roff(command.summary), *items(command.options)]
    lines += [".SH EXIT STATUS", *items(STATUSES), ".SH ENVIRONMENT", *items(VARIABLES), ".SH SEE ALSO",
              "The manual, in share/doc/dxparity beside the folder of the program.", ""]
    return "\n".join(lines)


def pages() -> dict[Path, str]:
    commands = [read_command(line.split()[0]) for line in help_of() if line.startswith("  ")]
    return {ROOT / "docs/commands.md": markdown(commands), ROOT / "docs/dxparity.1": manual_page(commands)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
