"""Packs the builds as a Linux tarball and a Windows zip in build/package. `./dev package` makes the builds."""

import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
OUT = BUILD / "package"

# What is linked into the programs, and the Debian package whose licence file covers it.
IN_DLLS = {"mingw-w64": "mingw-w64-common", "DirectX-Headers": "directx-headers-dev"}
IN_LINUX_TOOL = {"glibc": "libc6-dev", "lz4": "liblz4-dev", "zstd": "libzstd-dev", "zlib": "zlib1g-dev",
                 "expat": "libexpat1-dev", "jansson": "libjansson-dev", "libunistring": "libunistring-dev"}
IN_WINDOWS_TOOL = {"zlib": "libz-mingw-w64-dev"}


def install(tree: Path, *builds: str) -> None:
    with tempfile.TemporaryDirectory(dir=BUILD) as top:
        for build in builds:
            subprocess.run(["meson", "install", "-C", BUILD / build, "--quiet", "--no-rebuild", "--strip",
                            "--destdir", top], check=True)
        staged = Path(top, *(BUILD / "stage").parts[1:])
        shutil.copytree(staged, tree, ignore=shutil.ignore_patterns("*.dll.a"))


def add_licences(tree: Path, packages: dict[str, str]) -> Path:
    folder = tree / "share/doc/dxparity/licences"
    folder.mkdir()
    for name, package in packages.items():
        version = subprocess.check_output(["dpkg-query", "-W", "-f", "${source:Package} ${source:Version}", package],
                                          text=True)
        text = Path("/usr/share/doc", package, "copyright").read_text()
        (folder / f"{name}.txt").write_text(f"Built from Debian's source package {version}.\n\n{text}")
    return folder


def entries(tree: Path) -> list[Path]:
    return [tree, *sorted(tree.rglob("*"))]


def write_tarball(tree: Path, path: Path, moment: int) -> None:
    with tarfile.open(path, "w:gz") as archive:
        for entry in entries(tree):
            about = archive.gettarinfo(entry, str(entry.relative_to(tree.parent)))
            about.uid = about.gid = 0
            about.uname = about.gname = ""
            about.mtime, about.mode = moment, 0o755 if about.mode & 0o100 else 0o644
            if entry.is_dir():
                archive.addfile(about)
                continue
            with entry.open("rb") as content:
                archive.addfile(about, content)


def write_zip(tree: Path, path: Path, moment: int) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for entry in filter(Path.is_file, entries(tree)):
            about = zipfile.ZipInfo(str(entry.relative_to(tree.parent)), time.gmtime(moment)[:6])
            about.external_attr = (entry.stat().st_mode | 0o444) << 16
            archive.writestr(about, entry.read_bytes(), zipfile.ZIP_DEFLATED)


def pack(work: Path, name: str, moment: int) -> None:
    linux, windows = work / f"{name}-linux-x86_64", work / f"{name}-windows-x64"

    install(linux, "static", "win64", "win32")
    (linux / "bin/dxparity.exe").unlink()
    licences = add_licences(linux, IN_DLLS | IN_LINUX_TOOL)
    for licence in ("LGPL-2.1", "LGPL-3", "GPL-3"):
        shutil.copy(f"/usr/share/common-licenses/{licence}", licences / f"{licence}.txt")
    write_tarball(linux, work / f"out/{linux.name}.tar.gz", moment)

    install(windows, "win64", "win32")
    shutil.copytree(BUILD / "windows-libraries/licences", add_licences(windows, IN_DLLS | IN_WINDOWS_TOOL),
                    dirs_exist_ok=True)
    write_zip(windows, work / f"out/{windows.name}.zip", moment)


def main() -> int:
    if not (BUILD / "win64/src/cli/dxparity.exe").exists() or not shutil.which("dpkg-query"):
        print("package: this needs Debian, for the licences and for the libraries of dxparity.exe", file=sys.stderr)
        return 2
    name = subprocess.check_output([BUILD / "static/src/cli/dxparity", "--version"], text=True).strip()
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        out = Path(folder, "out")
        out.mkdir()
        pack(Path(folder), name.replace(" ", "-"), int(os.environ.get("SOURCE_DATE_EPOCH", time.time())))
        sums = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in sorted(out.iterdir())]
        (out / "SHA256SUMS").write_text("".join(sums))
        shutil.rmtree(OUT, ignore_errors=True)
        out.rename(OUT)
    print(*sorted(OUT.iterdir()), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
