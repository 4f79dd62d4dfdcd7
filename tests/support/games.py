"""Stand-ins for games, Wine and Steam."""

import os
import struct
import subprocess
import time

from support.paths import DXPARITY, STAGE

PROXY = STAGE / "lib/dxparity/d3d12.dll"
SIZES = STAGE / "lib/dxparity/examples/sizes.exe"
PROFILE = ("dimension\tdesc_alignment\twidth\theight\tdepth_or_array\tmips\tformat\tsamples\tflags\talignment\tsize\n"
           "3\t0\t1280\t540\t1\t1\t40\t1\t2\t65536\t13107200\n")
NATIVE_STEAM = ".local/share/Steam"
FLATPAK_STEAM = ".var/app/com.valvesoftware.Steam/.local/share/Steam"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def script(path, body):
    write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return path


def exe(path, imports=(), delayed=(), holds=b"", bits=64):
    """A PE file with one section, which holds its import tables and then `holds`."""
    address, offset, names_at = 0x1000, 0x400, 0x200
    names, tables = b"", []
    for dlls, before, after in ((imports, 12, 4), (delayed, 4, 24)):
        tables.append(b"")
        for dll in dlls:
            tables[-1] += struct.pack(f"<{before}xI{after}x", address + names_at + len(names))
            names += dll.encode() + b"\0"
    section = tables[0].ljust(0x100, b"\0") + tables[1].ljust(0x100, b"\0") + names + holds
    optional = struct.pack("<H106xI", 0x20b, 16) if bits == 64 else struct.pack("<H90xI", 0x10b, 16)
    optional += struct.pack("<8xI92xI20x", address, address + 0x100)
    headers = struct.pack("<2s58xI4sHH12xH2x", b"MZ", 64, b"PE", 0x8664 if bits == 64 else 0x14c, 1, len(optional))
    headers += optional + struct.pack("<8sIIII16x", b".data", len(section), address, len(section), offset)
    return write(path, headers.ljust(offset, b"\0") + section)


def game_exe(path):
    return exe(path, imports=["KERNEL32.dll", "d3d12.dll"])


def snapshot(folder):
    """Everything below a folder: a link's target, a file's bytes, or None for a folder."""
    return {str(path.relative_to(folder)):
            os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None
            for path in folder.rglob("*")}


def settings(folder):
    lines = (folder / "dxparity.ini").read_text().splitlines()
    return dict(line.split(" = ", 1) for line in lines if not line.startswith("#"))


def bare_environment(**variables):
    """Without whatever the developer has set for Wine, Steam or dxparity."""
    return {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", **{name: str(value) for name, value in variables.items()}}


def start(*arguments, **options):
    """dxparity in a process group of its own."""
    return subprocess.Popen([DXPARITY, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                            start_new_session=True, **options)


def wait_for(path):
    deadline = time.monotonic() + 60
    while not path.exists():
        assert time.monotonic() < deadline, f"{path} never appeared"
        time.sleep(0.02)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def binary_vdf(block, keys=None):
    """KeyValues in their binary form. With the list `keys`, which grows, each key is stored as its number."""
    data = b""
    for key, value in block.items():
        if keys is not None and str(key) not in keys:
            keys.append(str(key))
        name = f"{key}\0".encode() if keys is None else struct.pack("<I", keys.index(str(key)))
        if isinstance(value, dict):
            data += b"\0" + name + binary_vdf(value, keys)
        elif isinstance(value, int):
            data += b"\2" + name + struct.pack("<I", value)
        else:
            data += b"\1" + name + f"{value}\0".encode()
    return data + b"\x08"


def appinfo(apps, version=0x29):
    """Steam's cache of apps, from each one's id and contents."""
    keys, sections = [] if version >= 0x29 else None, b""
    for app_id, contents in apps.items():
        section = bytes(60 if version >= 0x28 else 40) + binary_vdf({"appinfo": {"appid": app_id, **contents}}, keys)
        sections += struct.pack("<II", app_id, len(section)) + section
    header, sections = struct.pack("<II", 0x07564400 + version, 1), sections + bytes(4)
    if keys is None:
        return header + sections
    table = struct.pack("<I", len(keys)) + "".join(f"{key}\0" for key in keys).encode()
    return header + struct.pack("<Q", 16 + len(sections)) + sections + table


class Steam:
    """An installation with its libraries. Each Proton notes how it was called, and then runs $PROTON_DOES."""

    def __init__(self, home, place=NATIVE_STEAM):
        self.root = home / place
        self.calls = home / "proton-call"
        self.libraries = [self.root]
        (self.root / "steamapps").mkdir(parents=True)

    def add_library(self, folder):
        self.libraries.append(folder)
        entries = "".join(f'\t"{number}"\n\t{{\n\t\t"path"\t\t"{path}"\n\t\t"label"\t\t""\n\t\t"apps" {{ }}\n\t}}\n'
                          for number, path in enumerate(self.libraries))
        write(self.root / "steamapps/libraryfolders.vdf", f'"libraryfolders"\n{{\n{entries}}}\n')
        return folder

    def add_app(self, app_id, name, library=None):
        steamapps = (library or self.root) / "steamapps"
        write(steamapps / f"appmanifest_{app_id}.acf",
              f'"AppState"\n{{\n\t"appid"\t\t"{app_id}"\n\t"name"\t\t"{name}"\n\t"installdir"\t\t"{name}"\n}}\n')
        (steamapps / "common" / name).mkdir(parents=True)
        return steamapps / "common" / name

    def add_proton(self, folder):
        script(folder / "proton", f'{{ printf "%s\\n" "$0" "$@" "" "cwd=$(pwd)"; env; }} > "{self.calls}"\n'
                                  'mkdir "$STEAM_COMPAT_DATA_PATH/pfx" 2>/dev/null\nshift\neval "$PROTON_DOES"')
        return folder

    def map_tools(self, tools):
        entries = "".join(f'"{app_id}" {{ "name" "{name}" "config" "" "priority" "250" }}\n'
                          for app_id, name in tools.items())
        write(self.root / "config/config.vdf",
              '"InstallConfigStore" { "Software" { "valve" { "Steam" {\n"Note" "a \\"quoted\\" {brace} \\\\"\n'
              f'// a comment\n"CompatToolMapping" {{\n{entries}}} }} }} }} }}\n')

    def set_appinfo(self, tables, apps=(), version=0x29):
        """`tables` are Valve's: compat_tools, app_mappings and app_compat_configs."""
        return write(self.root / "appcache/appinfo.vdf",
                     appinfo({5: {}, **dict(apps), 891390: {"extended": tables}}, version))

    def set_shortcuts(self, *shortcuts, account=1):
        return write(self.root / f"userdata/{account}/config/shortcuts.vdf",
                     binary_vdf({"shortcuts": dict(enumerate(shortcuts))}))

    def last_call(self):
        """The words and the environment that Proton last got."""
        words, variables = self.calls.read_text().split("\n\n", 1)
        return words.split("\n"), dict(line.split("=", 1) for line in variables.splitlines() if "=" in line)
