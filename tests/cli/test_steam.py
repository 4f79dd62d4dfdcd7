"""--steam and %command%, on a stand-in Steam tree."""

import os
import signal
import zlib
from pathlib import Path

import pytest

from support.games import (FLATPAK_STEAM, NATIVE_STEAM, Steam, bare_environment, exe, game_exe, script, snapshot, start,
                           wait_for, write)
from support.tool import CAPPED, dxparity, refusal

APP = 1091500
SHORTCUT = 3846119739
TOOLS = {"proton_9": {"appid": 9, "aliases": "proton-9.0-1,proton-stable"}, "proton_10": {"appid": 10},
         "proton_next": {"appid": 11, "aliases": "proton-next"}, "proton_12": {"appid": 12}}


@pytest.fixture
def steam(tmp_path):
    return Steam(tmp_path)


@pytest.fixture
def game(steam):
    return game_exe(steam.add_app(APP, "Some Gäme") / "bin/x64/game.exe")


@pytest.fixture
def env(tmp_path):
    (tmp_path / "tmp").mkdir()
    return bare_environment(HOME=tmp_path, TMPDIR=tmp_path / "tmp")


@pytest.fixture
def protons(steam):
    """All of TOOLS but the last."""
    return {number: steam.add_proton(steam.add_app(number, name))
            for number, name in ((9, "Proton 9.0"), (10, "Proton 10.0"), (11, "Oddly Named"))}


def chosen_proton(steam, env):
    dxparity("run", "--steam", APP, env=env)
    return Path(steam.last_call()[0][0]).parent


@pytest.mark.parametrize("place", [NATIVE_STEAM, FLATPAK_STEAM, ".steam/debian-installation"])
def test_install_in_a_second_library(tmp_path, env, place):
    Steam(tmp_path, ".steam/steam").add_app(7, "Another installation's game")
    steam = Steam(tmp_path, place)
    steam.add_library(tmp_path / "unplugged")
    folder = game_exe(steam.add_app(APP, "Some Gäme", steam.add_library(tmp_path / "big disk")) / "g.exe").parent
    before = snapshot(folder)
    dxparity("install", "--steam", APP, env=env)
    assert (folder / "d3d12.dll").exists()
    dxparity("uninstall", "--steam", APP, env=env)
    assert snapshot(folder) == before


def test_old_list_of_libraries(steam, tmp_path, env):
    game_exe(steam.add_app(APP, "Game", tmp_path / "disk") / "g.exe")
    write(steam.root / "steamapps/libraryfolders.vdf",
          f'\ufeff"LibraryFolders"\r\n{{\r\n"ContentStatsID" "-1"\r\n"1" "{tmp_path}/disk" [$LINUX]\r\n}}')
    assert "disk/steamapps/common/Game/g.exe" in dxparity("install", "--steam", APP, env=env).stdout


def test_game_that_cannot_be_found(tmp_path, env):
    assert "there is no Steam" in refusal("install", "--steam", APP, env=env)
    steam = Steam(tmp_path)
    assert "not a Steam app id" in refusal("install", "--steam", "../1", env=env)
    assert f"{APP} is not installed" in refusal("install", "--steam", APP, env=env)
    steam.add_app(APP, "Gone").rmdir()
    assert "common/Gone" in refusal("install", "--steam", APP, env=env)
    for damaged in ('"AppState" { "name', '"AppState" {', '"a" }', '"a" {' * 100000):
        write(steam.root / f"steamapps/appmanifest_{APP}.acf", damaged)
        assert f"appmanifest_{APP}.acf is damaged" in refusal("install", "--steam", APP, env=env)


def test_oversized_lists_of_libraries(steam, env):
    path = write(steam.root / "steamapps/libraryfolders.vdf", "libraryfolders {" + "1 . " * 4_000_000 + "}")
    assert "lists more than 256 libraries" in refusal("install", "--steam", APP, env=env, **CAPPED)
    os.truncate(path, 100 << 30)
    assert "the limit for such a file is 16 MiB" in refusal("install", "--steam", APP, env=env, **CAPPED)


def test_oversized_notes_on_protons_are_passed_over(steam, game, env):
    only = steam.add_proton(steam.root / "steamapps/common/Proton 9.0")
    write(steam.root / f"steamapps/compatdata/{APP}/config_info", "9.0\n" + "/a" * 500_000)
    tools = steam.add_proton(steam.root / "compatibilitytools.d/many")
    write(tools / "compatibilitytool.vdf", "compatibilitytools { compat_tools {" + "a { install_path gone }" * 256
          + "late { install_path . } } }")
    assert chosen_proton(steam, env) == only


def test_an_exe_with_much_data_appended(steam, game, env):
    os.truncate(game, 1 << 40)
    assert "game.exe" in dxparity("install", "--steam", APP, env=env, **CAPPED).stdout
    game.unlink()


def test_names_of_valves_protons(steam, game, env, tmp_path):
    library = steam.add_library(tmp_path / "disk")
    names = {"proton_9": "Proton 9.0 (Beta)", "proton_10": "Proton 10.0", "proton_513": "Proton 5.13",
             "proton_5": "Proton 5.0", "proton_experimental": "Proton - Experimental", "proton_hotfix": "Proton Hotfix"}
    folders = {name: steam.add_proton(steam.add_app(number, names[name], library)) for number, name in enumerate(names)}
    for name, folder in folders.items():
        steam.map_tools({0: "proton_9", APP: name})
        assert chosen_proton(steam, env) == folder


def test_order_of_choice(steam, game, env):
    assert "cannot tell which Proton" in refusal("run", "--steam", APP, env=env)
    only = steam.add_proton(steam.add_app(1, "Proton 7.0"))
    assert chosen_proton(steam, env) == only

    default, last = (steam.add_proton(steam.add_app(major, f"Proton {major}.0")) for major in (8, 9))
    assert "cannot tell which Proton" in refusal("run", "--steam", APP, env=env)
    steam.map_tools({0: "proton_8", APP: ""})
    assert chosen_proton(steam, env) == default

    for seen_as in (last, "/in/the/sandbox/Proton 9.0"):
        write(steam.root / f"steamapps/compatdata/{APP}/config_info", f"9.0-203\n{seen_as}/files/share/fonts/\n")
        assert chosen_proton(steam, env) == last

    steam.map_tools({0: "proton_8", APP: "GE-Proton9-20"})
    assert "GE-Proton9-20, which is not an installed Proton" in refusal("run", "--steam", APP, env=env)
    custom = steam.add_proton(steam.root / "compatibilitytools.d/renamed")
    write(custom / "compatibilitytool.vdf",
          '"compatibilitytools" { "compat_tools" { "GE-Proton9-20" // its name\n{ "install_path" "." } } }')
    assert chosen_proton(steam, env) == custom


def test_game_runs_in_its_prefix_and_runtime(steam, game, env):
    proton = steam.add_proton(steam.add_app(1, "Proton 9.0"))
    write(proton / "toolmanifest.vdf", '"manifest" { "require_tool_appid" "1628350" }')
    assert "without its Steam Linux Runtime" in dxparity("run", "--steam", APP, env=env).stderr
    script(steam.add_app(1628350, "SteamLinuxRuntime_sniper") / "_v2-entry-point",
           'export ENTERED="$1 $2"; shift 2; exec "$@"')

    dxparity("run", "--steam", APP, "--", "bin/x64/game.exe", "-dx12", env=env)
    words, variables = steam.last_call()
    assert words == [str(proton / "proton"), "waitforexitandrun", str(game), "-dx12"]
    assert variables.items() >= {
        "ENTERED": "--verb=waitforexitandrun --", "cwd": str(game.parent), "SteamGameId": str(APP),
        "WINEDLLOVERRIDES": "d3d12=n,b",
        "STEAM_COMPAT_DATA_PATH": str(steam.root / f"steamapps/compatdata/{APP}"),
        "STEAM_COMPAT_CLIENT_INSTALL_PATH": str(steam.root)}.items()


@pytest.mark.parametrize("option", ["--steam", "--runner"])
@pytest.mark.parametrize("interrupted", [False, True])
def test_other_programs_get_a_scratch_prefix(steam, game, env, tmp_path, option, interrupted):
    proton = steam.add_proton(steam.add_app(1, "Proton 9.0"))
    tool = game_exe(tmp_path / "tools/tool.exe")
    before = snapshot(steam.root)
    env["PROTON_DOES"] = f'touch "{tmp_path}/started"; sleep {100 * interrupted}'
    process = start("run", option, APP if option == "--steam" else proton / "proton", tool, env=env)
    wait_for(tmp_path / "started")
    if interrupted:
        process.terminate()
    process.communicate(timeout=60)
    assert process.returncode == (-signal.SIGTERM if interrupted else 0)

    words, variables = steam.last_call()
    assert words[1:] == ["run", str(tool)]
    assert Path(variables["STEAM_COMPAT_DATA_PATH"]).parent == tmp_path / "tmp"
    assert str(tool.parent) in variables["STEAM_COMPAT_MOUNTS"].split(":")
    assert not {"SteamAppId", "MESA_SHADER_CACHE_DIR"} & variables.keys()
    assert snapshot(tmp_path / "tmp") == {}
    assert snapshot(steam.root) == before


@pytest.mark.parametrize("target", ["bin/x64/game.exe", "Launcher/launcher.exe", "link2ea://launchgame/1"])
def test_launch_option(steam, game, env, tmp_path, target):
    top = game.parents[2]
    exe(top / "Launcher/launcher.exe")
    before = snapshot(top)
    wrapper = script(tmp_path / "reaper", 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"')
    proton = [str(steam.add_proton(tmp_path / "Proton") / "proton"), "waitforexitandrun",
              target if ":" in target else str(top / target), "--pad", "other.exe"]
    env.update(STEAM_COMPAT_INSTALL_PATH=str(top), STEAM_COMPAT_DATA_PATH=str(tmp_path),
               PROTON_DOES=f'grep "^pad" "{game.parent}/dxparity.ini"; exit 9')

    done = dxparity("run", "--pad", "any", "--", wrapper, "SteamLaunch", f"AppId={APP}", "--",
                    wrapper, "--verb=waitforexitandrun", "--", *proton, env=env, status=9)
    words, variables = steam.last_call()
    assert done.stdout == "pad = any\n" and words == proton
    assert variables["WINEDLLOVERRIDES"] == "d3d12=n,b" and variables["STEAM_COMPAT_DATA_PATH"] == str(tmp_path)
    assert snapshot(top) == before


def test_game_gets_steams_variables(steam, env, tmp_path):
    disk, unused = steam.add_library(tmp_path / "disk"), steam.add_library(tmp_path / "unused")
    steam.add_app(2, "Other", unused)
    top = game_exe(steam.add_app(APP, "Game", disk) / "game.exe").parent
    proton = steam.add_proton(steam.add_app(9, "Proton 9.0"))
    steam.set_appinfo({"app_compat_configs": {0: {"appid": 7, "config": "nod3d11"},
                                              1: {"appid": APP, "config": "gamedrive,cmdlineappend:-x"}}})
    cache = disk / f"steamapps/shadercache/{APP}"

    assert "no shader cache for this game yet" in dxparity("run", "--steam", APP, env=env).stderr
    variables = steam.last_call()[1]
    assert variables.items() >= {name: str(value) for name, value in {
        "SteamAppId": APP, "SteamGameId": APP, "STEAM_COMPAT_APP_ID": APP, "STEAM_COMPAT_INSTALL_PATH": top,
        "STEAM_COMPAT_LIBRARY_PATHS": f"{disk}/steamapps:{steam.root}/steamapps", "STEAM_COMPAT_TOOL_PATHS": proton,
        "STEAM_COMPAT_CONFIG": "gamedrive,cmdlineappend:-x", "STEAM_COMPAT_SHADER_PATH": cache,
        "STEAM_COMPAT_MEDIA_PATH": cache / "fozmediav1", "STEAM_COMPAT_TRANSCODED_MEDIA_PATH": cache,
        "MESA_SHADER_CACHE_DIR": cache, "MESA_DISK_CACHE_SINGLE_FILE": 1,
        "MESA_DISK_CACHE_READ_ONLY_FOZ_DBS": "steam_cache,steam_precompiled",
        "__GL_SHADER_DISK_CACHE_PATH": cache / "nvidiav1", "__GL_SHADER_DISK_CACHE_APP_NAME": "steamapp_shader_cache",
        "AMD_VK_PIPELINE_CACHE_PATH": cache / "AMDv1", "DXVK_STATE_CACHE_PATH": cache / "DXVK_state_cache"}.items()
    }.items()
    assert (cache / "nvidiav1").is_dir()

    done = dxparity("run", "--steam", APP, env={**env, "MESA_SHADER_CACHE_DIR": "/cold", "STEAM_COMPAT_CONFIG": ""})
    assert "shader cache" not in done.stderr and "Proton switches" not in done.stderr
    assert steam.last_call()[1].items() >= {"MESA_SHADER_CACHE_DIR": "/cold", "STEAM_COMPAT_CONFIG": ""}.items()


def test_caches_where_steam_keeps_them(steam, env, tmp_path, protons):
    game_exe(steam.add_app(APP, "Game", steam.add_library(tmp_path / "card")) / "game.exe")
    cache = write(steam.root / f"steamapps/shadercache/{APP}/transcoded_video.foz", "").parent
    steam.map_tools({0: "proton_9"})
    dxparity("run", "--steam", APP, env=env)
    assert steam.last_call()[1]["MESA_SHADER_CACHE_DIR"] == str(cache)

    config = steam.root / "config/config.vdf"
    config.write_text(config.read_text().replace("// a comment", "ShaderCacheManager { DisableShaderCache 1 }"))
    dxparity("run", "--steam", APP, env=env)
    variables = steam.last_call()[1]
    assert variables["STEAM_COMPAT_SHADER_PATH"] == str(cache)
    assert not [name for name in variables if name.startswith(("MESA_", "__GL_", "ENABLE_VK_LAYER"))]


def test_linked_game_keeps_its_place_in_the_library(steam, env, tmp_path):
    steam.add_proton(steam.add_app(9, "Proton 9.0"))
    link = steam.add_app(APP, "Game")
    link.rmdir()
    link.symlink_to(game_exe(tmp_path / "elsewhere/bin/game.exe").parents[1])
    dxparity("run", "--steam", APP, env=env)
    variables = steam.last_call()[1]
    assert variables["STEAM_COMPAT_INSTALL_PATH"] == str(link)
    assert str(tmp_path / "elsewhere") in variables["STEAM_COMPAT_MOUNTS"].split(":")


@pytest.mark.parametrize("version", [0x27, 0x28, 0x29])
def test_aliases_from_valves_table(steam, game, env, protons, version):
    steam.set_appinfo({"compat_tools": TOOLS}, version=version)
    for name, number in (("proton-stable", 9), ("Proton-9.0-1", 9), ("proton-next", 11), ("proton_next", 11)):
        steam.map_tools({APP: name})
        assert chosen_proton(steam, env) == protons[number]
    steam.map_tools({APP: "proton-9"})
    assert "proton-9, which is not an installed Proton" in refusal("run", "--steam", APP, env=env)


def test_aliases_without_that_table(steam, game, env, protons):
    experimental = steam.add_proton(steam.add_app(1, "Proton - Experimental"))
    steam.map_tools({APP: "proton-experimental"})
    assert chosen_proton(steam, env) == experimental
    steam.map_tools({APP: "proton-stable"})
    assert "so the newest release is taken: Proton 10.0" in dxparity("run", "--steam", APP, env=env).stderr


def test_order_of_choice_with_valves_tables(steam, game, env, protons, tmp_path):
    write(steam.root / f"steamapps/compatdata/{APP}/config_info", f"9.0-203\n{protons[9]}/files/share/fonts/\n")
    steam.map_tools({0: "proton_10"})
    steam.set_appinfo({"compat_tools": TOOLS})
    assert "choose Proton 10.0, though Proton 9.0 last ran" in dxparity("run", "--steam", APP, env=env).stderr

    def map_by_valve(tool):
        on_deck = {"common": {"steam_deck_compatibility": {"configuration": {"recommended_runtime": "proton-stable"}}}}
        steam.set_appinfo({"compat_tools": TOOLS, "app_mappings": {
            0: {"appid": APP, "platform": "macos", "tool": "proton_10"},
            APP: {"platform": "linux", "tool": tool, "config": "none"}}}, {APP: on_deck})

    env["DXPARITY_SYSROOT"] = str(tmp_path / "root")
    map_by_valve("proton_12")
    assert "proton_12, which is not installed, so Proton 9.0 is" in dxparity("run", "--steam", APP, env=env).stderr
    map_by_valve("proton-next")
    assert chosen_proton(steam, env) == protons[11]
    assert "STEAM_COMPAT_CONFIG" not in steam.last_call()[1]
    write(tmp_path / "root/sys/class/dmi/id/product_name", "Galileo\n")
    assert chosen_proton(steam, env) == protons[9]
    steam.map_tools({APP: "proton_10"})
    assert chosen_proton(steam, env) == protons[10]


@pytest.mark.parametrize("damage, cause", [
    (lambda data: b"\x30" + data[1:], "version 30"), (lambda data: b"text", "does not start as"),
    (lambda data: data[:-3], "keys is cut short"), (lambda data: data[:40], "lies outside"),
    (lambda data: data[:20] + b"\xff" * 4 + data[24:], "damaged at byte 16")])
def test_unusable_cache_of_apps_is_told(steam, game, env, protons, damage, cause):
    path = steam.set_appinfo({"compat_tools": TOOLS})
    path.write_bytes(damage(path.read_bytes()))
    steam.map_tools({APP: "proton_9"})
    message = dxparity("run", "--steam", APP, env=env).stderr
    assert "without any Proton switches" in message and cause in message


def test_extra_tool_paths(steam, game, env, tmp_path):
    one, other = steam.add_proton(tmp_path / "store/ge"), steam.add_proton(tmp_path / "tools.d/Cachy")
    write(one / "compatibilitytool.vdf",
          "compatibilitytools { compat_tools { GE { install_path . aliases ge-1,ge-2 } } }")
    env["STEAM_EXTRA_COMPAT_TOOLS_PATHS"] = f":{one}::{other.parent}"
    for name, folder in (("GE", one), ("ge-2", one), ("Cachy", other)):
        steam.map_tools({APP: name})
        assert chosen_proton(steam, env) == folder
    assert "tools.d/Cachy" in dxparity("doctor", env=env).stdout.replace("\n", "")


def test_arguments_and_folder_of_steams_launch_entry(steam, game, env):
    steam.add_proton(steam.add_app(9, "Proton 9.0"))
    entry = {"executable": "Bin\\x64\\GAME.exe"}
    steam.set_appinfo({}, {APP: {"config": {"launch": dict(enumerate([
        {"executable": "launcher.exe", "arguments": "-launcher"}, {**entry, "arguments": "-vr", "type": "vr"},
        {**entry, "arguments": "-beta", "config": {"betakey": "test"}},
        {**entry, "arguments": '-dx12 "a b"', "config": {"oslist": "windows"}}, {**entry, "arguments": "-safe"}]))}}})
    write(steam.root / "userdata/1/config/localconfig.vdf",
          f'UserLocalConfigStore {{ Software {{ Valve {{ Steam {{ apps {{ {APP} {{ LaunchOptions "-pass secret" }}'
          + " }" * 5)

    message = dxparity("run", "--steam", APP, env=env).stderr
    assert "launch options that you set in Steam do not apply" in message and "secret" not in message
    words, variables = steam.last_call()
    assert words[2:] == [str(game), "-dx12", "a b"] and variables["cwd"] == str(game.parents[2])
    dxparity("run", "--steam", APP, "--", "bin/x64/game.exe", "-mine", env=env)
    assert steam.last_call()[0][2:] == [str(game), "-mine"]


@pytest.fixture
def added(tmp_path):
    """A game that was added by hand, with a launcher."""
    exe(tmp_path / "gog/My Game/launcher.exe")
    return game_exe(tmp_path / "gog/My Game/bin/game.exe").parents[1]


def shortcut(top, **fields):
    return {"appid": SHORTCUT, "AppName": "My Gäme", "Exe": f'"{top}/launcher.exe"', "StartDir": f'"{top}/"',
            "tags": {0: "x"}, **fields}


@pytest.mark.parametrize("name", [SHORTCUT, SHORTCUT << 32 | 0x02000000, "my gäme"])
def test_game_added_by_hand(steam, env, protons, added, name):
    write(steam.root / "userdata/0/config/shortcuts.vdf", b"\0shortcuts\0\x63")
    steam.set_shortcuts({"appid": 5, "AppName": "Other"}, shortcut(added))
    steam.map_tools({0: "proton_9", SHORTCUT: "proton_10"})
    done = dxparity("run", "--steam", name, env={**env, "PROTON_DOES": "find . -name d3d12.dll", "SteamAppId": "7"})
    words, variables = steam.last_call()
    assert done.stdout == "./bin/d3d12.dll\n"
    assert words == [str(protons[10] / "proton"), "waitforexitandrun", str(added / "launcher.exe")]
    assert variables.items() >= {"STEAM_COMPAT_APP_ID": "0", "SteamGameId": str(SHORTCUT << 32 | 0x02000000),
                                 "STEAM_COMPAT_DATA_PATH": f"{steam.root}/steamapps/compatdata/{SHORTCUT}"}.items()
    assert not {"SteamAppId", "STEAM_COMPAT_INSTALL_PATH"} & variables.keys()
    assert "bin/game.exe" in dxparity("install", "--steam", name, env=env).stdout
    assert "Took the proxy out" in dxparity("uninstall", "--steam", name, env=env).stdout


def test_install_goes_by_the_shortcuts_exe(steam, env, tmp_path):
    game_exe(tmp_path / "all/other/other.exe")
    steam.set_shortcuts(shortcut(tmp_path / "all", Exe=str(game_exe(tmp_path / "all/mine/mine.exe"))))
    assert "all/mine/mine.exe" in dxparity("install", "--steam", SHORTCUT, env=env).stdout


def test_shortcut_of_an_older_client(steam, env, added):
    old = {key.lower(): value for key, value in shortcut(added).items() if key != "appid"}
    steam.set_shortcuts(old)
    number = zlib.crc32((old["exe"] + old["appname"]).encode()) | 1 << 31
    assert "bin/game.exe" in dxparity("install", "--steam", number, env=env).stdout


def test_shortcuts_that_cannot_be_used(steam, env, added, tmp_path):
    def reason(*shortcuts):
        steam.set_shortcuts(*shortcuts)
        return refusal("run", "--steam", "My Gäme", env=env)

    assert f"by its id, {SHORTCUT} or 77" in reason(shortcut(added), shortcut(added, appid=77))
    assert "gone.exe, which is not a file" in reason(shortcut(added, Exe=f"{added}/gone.exe"))
    assert "not a Windows program" in reason(shortcut(added, Exe=str(script(tmp_path / "heroic", ""))))
    path = steam.set_shortcuts(shortcut(added))
    for data, cause in ((path.read_bytes()[:-9], "cut short"), (b"\0a\0" * 99, "nested"),
                        (b"\1\0\0" * 10**6, "entries")):
        path.write_bytes(data)
        assert cause in refusal("run", "--steam", SHORTCUT, env=env).split("shortcuts.vdf is damaged")[1]


def test_doctor_keeps_a_shortcuts_launch_options_private(steam, env, added):
    steam.set_shortcuts(shortcut(added, LaunchOptions="-dx12 -token secret"), {"appid": 5, "AppName": "Embarrassing"})
    report = dxparity("doctor", "--steam", SHORTCUT, "--json", env=env).stdout
    assert "-dx12 (2 words not shown)" in report and "secret" not in report and "Embarrassing" not in report


def test_game_in_a_library_gets_its_id_without_being_named(steam, game, env, tmp_path):
    def app_id(*options, **variables):
        wine = script(tmp_path / "wine", 'echo "${SteamAppId-none} ${SteamGameId-none}"')
        return dxparity("run", *options, "--runner", wine, "--", game, env={**env, **variables}).stdout.split()

    assert app_id() == app_id("--steam", APP) == [str(APP)] * 2
    assert app_id(SteamAppId="480") == ["480", "none"]
    manifest = steam.root / f"steamapps/appmanifest_{APP}.acf"
    write(manifest.with_name("appmanifest_8.acf"), manifest.read_text())
    assert app_id() == ["none", "none"]
