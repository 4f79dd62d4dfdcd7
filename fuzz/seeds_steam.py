"""One text that serves as each of Steam's text files, since their first keys differ, and the binary files."""

from collections.abc import Iterator

from support.games import appinfo, binary_vdf

GAME = '''"AppState" { "name" "A \\"game\\"" "installdir" "game" }
"libraryfolders" { "0" { "path" "disk" "apps" { } } "1" "disk" [$LINUX] }
"manifest" { require_tool_appid 7 }
'''
TOOL = '"compatibilitytools" { "compat_tools" { "mine" { "install_path" "" } } }\n'
MAPPING = "InstallConfigStore { Software { Valve { Steam { CompatToolMapping { %s { name %s } } } } } }\n"


def seeds() -> Iterator[bytes]:
    for app, tool in ((7, "mine"), (7, "proton_9"), (0, "proton_9"), (7, "absent")):
        yield (GAME + TOOL + MAPPING % (app, tool)).encode()
    yield f'version 9\n"steamapps/common/Proton 9.0/files/fonts" ""\n{GAME}'.encode()
    yield f"// a comment\r\n{GAME}".encode("utf-16")
    tables = {"compat_tools": {"proton_9": {"appid": 9, "aliases": "a,b"}}, "app_mappings": {7: {"tool": "a"}},
              "app_compat_configs": {0: {"appid": 7, "config": "gamedrive"}}}
    launch = {0: {"executable": ".", "workingdir": "config", "type": "default", "config": {"oslist": "windows"}}}
    for version in (0x27, 0x28, 0x29):
        yield appinfo({7: {"config": {"launch": launch}}, 891390: {"extended": tables}}, version)
    yield binary_vdf({"shortcuts": {0: {"appid": 7, "AppName": "A", "Exe": '"/a.exe" -x'}, 1: {"Exe": "b"}}})
    yield b"\5wide\0a\0\0\0\7long\0" + bytes(8) + b"\x08"
