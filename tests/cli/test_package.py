"""Each package, and Meson's own install, in a folder with a space and Chinese letters."""

import hashlib
import shutil
import struct
import subprocess

import pytest

from support.paths import BUILD, ROOT, STAGE
from support.tool import dxparity, dxparity_json

PACKAGES = BUILD / "package"
PT_DYNAMIC, PT_INTERP = 2, 3


def unpack(pattern, folder):
    archive, = PACKAGES.glob(pattern)
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    assert f"{digest}  {archive.name}" in (PACKAGES / "SHA256SUMS").read_text()
    shutil.unpack_archive(archive, folder)
    top, = folder.iterdir()
    return top


def install(folder):
    for build in ("native", "win64", "win32"):
        subprocess.run(["meson", "install", "-C", BUILD / build, "--quiet", "--no-rebuild",
                        "--destdir", folder / "all"], check=True)
    return folder.joinpath("all", *STAGE.parts[1:]).rename(folder / "prefix")


@pytest.mark.parametrize("kind", ["*.tar.gz", "*.zip", "meson"])
def test_it_fixes_runs_views_and_compares(kind, wine, tmp_path):
    folder, work = tmp_path / "我的 工具", tmp_path / "工作 目录"
    top = install(folder) if kind == "meson" else unpack(kind, folder)
    work.mkdir()
    options = {"program": ["wine", top / "bin/dxparity.exe"] if kind == "*.zip" else [top / "bin/dxparity"],
               "cwd": work, "env": wine | {"LC_ALL": "C.UTF-8"}}
    if kind == "*.zip":
        options["env"]["WINEDLLOVERRIDES"] += ";d3d12=n,b"
    shutil.copy(top / "lib/dxparity/examples/frames.exe", work)

    assert dxparity("--version", **options).stdout == dxparity("--version").stdout
    assert "我的 工具" in dxparity("doctor", **options).stdout
    dxparity("fix", ROOT / "examples/captures/aliasing.gfxr", "-o", "修复.gfxr", **options)
    dxparity("check", work / "修复.gfxr")
    for name in ("甲.dxp", "乙.dxp"):
        dxparity("run", "--pad", "any", "--record", name, "--", "frames.exe", "--frames", 12, **options)
    dxparity("view", "甲.dxp", "-o", "页.html", **options)
    assert "-spans" in (work / "页.html").read_text()
    assert "Lighting" in dxparity("diff", "甲.dxp", "乙.dxp", "--all", **options).stdout


@pytest.mark.parametrize("kind", ["*.tar.gz", "*.zip"])
def test_it_passes_its_self_test(kind, wine, tmp_path):
    top = unpack(kind, tmp_path / "我的 工具")
    program = ["wine", top / "bin/dxparity.exe"] if kind == "*.zip" else [top / "bin/dxparity"]
    overrides = wine["WINEDLLOVERRIDES"] + (";d3d12,d3d9=n,b" if kind == "*.zip" else "")
    files = sorted(top.rglob("*"))
    result = dxparity_json("doctor", "--self-test", program=program, status=(0, 3), cwd=top,
                           env=wine | {"LC_ALL": "C.UTF-8", "WINEDLLOVERRIDES": overrides})
    assert {check["finding"] for check in result["checks"] if check["status"] != "ok" and "-x86." not in check["id"]
            } <= {"needs-windows", "gpu-clock-loose", "rate-unclear", "stalls-disturbed"}  # the last three under load
    assert result["ok"] >= 20 and sorted(top.rglob("*")) == files


@pytest.mark.parametrize("kind, more", [("*.tar.gz", {"glibc", "libunistring", "LGPL-2.1", "LGPL-3", "GPL-3"}),
                                        ("*.zip", set())])
def test_it_holds_the_manual_and_the_licences_and_no_trace_of_the_build(kind, more, tmp_path):
    top = unpack(kind, tmp_path)
    documents = top / "share/doc/dxparity"
    assert {path.stem for path in (documents / "licences").iterdir()} == more | {
        "mingw-w64", "DirectX-Headers", "expat", "jansson", "lz4", "zstd", "zlib"}
    assert (documents / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    assert all(path.exists() for path in (documents / "docs/pictures/stall.png", top / "include/dxparity.h",
                                          top / "share/man/man1/dxparity.1", top / "lib/dxparity/x86/d3d9.dll"))
    assert [path for path in top.rglob("*") if path.is_file() and bytes(BUILD) in path.read_bytes()] == []


def test_the_linux_tool_needs_no_library(tmp_path):
    elf = (unpack("*.tar.gz", tmp_path) / "bin/dxparity").read_bytes()
    start, size, count = struct.unpack_from("<Q14xHH", elf, 32)
    kinds = {struct.unpack_from("<I", elf, start + size * index)[0] for index in range(count)}
    assert kinds and not kinds & {PT_DYNAMIC, PT_INTERP}


def test_the_windows_programs_need_only_windows(tmp_path):
    own = {"kernel32", "msvcrt", "user32", "advapi32", "shell32", "gdi32", "ntdll", "version", "d3d9", "d3d12", "dxgi",
           "d3dcompiler_47", "api-ms-win-core-synch-l1-2-0"}
    for path in unpack("*.zip", tmp_path).rglob("*.[de][lx][le]"):
        listing = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", path], text=True)
        needed = {line.split()[-1].lower().removesuffix(".dll") for line in listing.splitlines() if "DLL Name:" in line}
        assert needed and needed <= own, path
