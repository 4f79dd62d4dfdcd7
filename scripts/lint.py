"""Runs every linter over the files named, or over all of the project's. `./dev lint` sets up what it needs."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# What each folder of src/ may include besides itself, base and os, as the page on architecture lists it.
ALLOWED: dict[str, str] = {
    "base": "",
    "os": "",
    "layout": "",
    "capture": "layout",
    "system": "",
    "launch": "system record",
    "record": "",
    "decode": "",
    "timeline": "",
    "import": "timeline decode record layout",
    "merge": "timeline",
    "analysis": "timeline",
    "compare": "analysis timeline",
    "jobs": "capture launch import merge compare analysis layout system timeline decode record",
    "render": "jobs capture launch compare analysis layout system timeline",
    "cli": "jobs render compare capture launch analysis layout system timeline decode record",
    "vulkan": "record",
    "win/hook": "",
    "win/proxy": "win/hook layout",
    "win/recorder": "win/hook record",
    "win/probe": "win/hook layout",
    "win/replay": "win/hook record",
}

# Build folders with a compilation database, and what clang needs to read each.
BUILDS: dict[str, list[str]] = {
    "build/native": [],
    "build/win64": ["--extra-arg=--target=x86_64-w64-mingw32"],
}


def project_files() -> list[str]:
    listing = subprocess.check_output(["git", "ls-files", "-z", "-c", "-o", "--exclude-standard"], text=True)
    return [name for name in listing.split("\0") if os.path.isfile(name)]


def layer_of(folder: str) -> str:
    """A folder belongs to the nearest listed one above it."""
    while folder and folder not in ALLOWED:
        folder = os.path.dirname(folder)
    return folder


def layering_faults(files: list[str]) -> list[str]:
    faults = []
    for name in files:
        folder = layer_of(os.path.dirname(name).removeprefix("src/"))
        if not name.startswith("src/"):
            continue
        if folder not in ALLOWED:
            faults.append(f"{name}: scripts/lint.py does not say what its folder may use")
            continue
        for used in re.findall(r'^#include "(.+)/[^/]+"', Path(name).read_text(), re.MULTILINE):
            if layer_of(used) not in ("base", folder, *ALLOWED[folder].split(), *["os"] * (folder != "base")):
                faults.append(f"{name}: src/{folder} may not use src/{used}")
    return faults


def stray_conditionals(files: list[str]) -> list[str]:
    return [f"{name}: only src/os may test _WIN32" for name in files
            if name.startswith("src/") and not name.startswith("src/os/")
            and re.search(r"\b_WIN32\b", Path(name).read_text())]


def unset_errors(files: list[str]) -> list[str]:
    """Readers tell an end from a failure by error_is_set(), which no compiler sees reading an unset variable."""
    return [f"{name}: a local struct error must start as {{0}}" for name in files
            for body in re.findall(r"^\{\n.*?^\}", Path(name).read_text(), re.MULTILINE | re.DOTALL)
            if re.search(r"^ +struct error (\w+ = \{0\}, )*\w+[,;]", body, re.MULTILINE)]


def symbols_of(path: Path) -> list[list[str]]:
    return [line.split()[-2:] for line in subprocess.check_output(["nm", "-g", path], text=True).splitlines()]


def cycles() -> list[str]:
    """Files of the Linux tool that need one another's symbols, directly or through others. The Vulkan layer is not
    part of it: like all hooks in a game, its own and their dispatch table need each other."""
    entries = json.loads(Path("build/native/compile_commands.json").read_text())
    paths = [Path(entry["directory"], entry["output"]) for entry in entries
             if entry["output"].startswith("src/") and not entry["output"].startswith("src/vulkan/")]
    objects = {path: symbols_of(path) for path in paths}
    owners = {name: path for path, symbols in objects.items() for kind, name in symbols if kind != "U"}
    uses = {path: {owners[name] for kind, name in symbols if kind == "U" and name in owners}
            for path, symbols in objects.items()}
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        return ["these files form a cycle: " + " <- ".join(path.name.removesuffix(".o") for path in error.args[1])]
    return []


def tidy_commands(sources: list[str]) -> tuple[list[list[str]], list[str]]:
    """A clang-tidy command for each source, and the sources that no build compiles."""
    commands, unbuilt = [], set(sources)
    for build, flags in BUILDS.items():
        entries = json.loads(Path(build, "compile_commands.json").read_text())
        built = {os.path.relpath(os.path.join(entry["directory"], entry["file"])) for entry in entries}
        for name in sorted(built.intersection(sources)):
            if name in unbuilt or "_WIN32" in Path(name).read_text():
                commands.append(["clang-tidy", "--quiet", "-p", build, *flags, name])
        unbuilt -= built
    return commands, sorted(unbuilt)


def run(command: list[str]) -> str:
    """What the command printed, if it failed."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    return (done.stdout or f"{command[0]} failed") if done.returncode else ""


def main() -> int:
    files = [os.path.relpath(name) for name in sys.argv[1:]] or project_files()

    def ending(*suffixes: str) -> list[str]:
        return [name for name in files if name.endswith(suffixes)]

    commands, unbuilt = tidy_commands(ending(".c", ".cpp"))
    for command, names in (
        (["clang-format", "--dry-run", "-Werror"], ending(".c", ".h", ".cpp")),
        (["node_modules/.bin/prettier", "--check"], ending(".js", ".css")),
        (["node_modules/.bin/eslint"], ending(".js")),
        (["node_modules/.bin/tsc", "--checkJs", "--project"], ["tsconfig.json"] if ending(".js") else []),
        (["shellcheck", "--external-sources"], ending(".sh", "dev", ".ci/run")),
        ([sys.executable, "-m", "flake8"], ending(".py")),
        ([sys.executable, "-m", "mypy"], [name for name in ending(".py") if not name.startswith("tests/")]),
    ):
        if names:
            commands.append(command + names)

    faults = layering_faults(ending(".c", ".h")) + unset_errors(ending(".c"))
    faults += stray_conditionals(ending(".c", ".h")) + cycles()
    faults += [f"{name}: no build compiles it" for name in unbuilt]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults += filter(None, pool.map(run, commands))
    print("\n".join(faults) or f"lint: {len(files)} files are clean")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
