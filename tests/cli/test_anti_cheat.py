"""`run`, `capture` and `install` keep out of a game that has anti-cheat."""

import pytest

from support.games import Steam, bare_environment, exe, game_exe, script, snapshot, write
from support.tool import dxparity, refusal

UNREAL = "Proj/Binaries/Win64/Proj-Win64-Shipping.exe"


@pytest.fixture
def env(tmp_path):
    return bare_environment(HOME=tmp_path, WINE=script(tmp_path / "wine", 'touch "$HOME/started"'))


@pytest.mark.parametrize("program, sign, product", [
    ("game.exe", "EasyAntiCheat/settings.json", "Easy Anti-Cheat"),
    ("Game/game.exe", "Game/start_protected_game.exe", "Easy Anti-Cheat"),
    ("bin/x64/game.exe", "battleye/x", "BattlEye"),
    ("bin/x64/game.exe", "bin/x64/BEClient_x64.dll", "BattlEye"),
    ("game.exe", "Installers/Other/EasyAntiCheat_EOS_Setup.exe", "Easy Anti-Cheat"),
    (UNREAL, "EasyAntiCheat/x", "Easy Anti-Cheat"),
    (UNREAL, "Proj/Binaries/ThirdParty/BattlEye/x", "BattlEye"),
    (UNREAL, "Engine/Binaries/ThirdParty/Vendor/v2/Win64/x3.xem", "XIGNCODE3"),
    ("game.exe", "EAAntiCheat.GameServiceLauncher.exe", "EA's anti-cheat"),
    ("_retail_/game.exe", "randgrid.sys", "Ricochet"),
])
def test_every_command_refuses(tmp_path, env, program, sign, product):
    top = tmp_path / "Title"
    program = game_exe(top / program)
    write(top / sign, "")
    for name in ("d3d12.dll", "dxgi.dll", "d3d12_capture.dll"):
        write(tmp_path / "gfxr" / name, name)
    before = snapshot(tmp_path)
    for command in (["run", program], ["run", "wine", program], ["install", program], ["install", top],
                    ["run", "--kernel", "--record", tmp_path / "run.dxp", program], ["install", program.parent],
                    ["capture", "-o", tmp_path / "new/a.gfxr", "--gfxr", tmp_path / "gfxr", program]):
        message = refusal(*command, env={**env, "PATH": f"{tmp_path}:{env['PATH']}"})
        assert f"shows {product}" in message and "ban your account" in message and "--allow-anti-cheat" in message
        assert snapshot(tmp_path) == before


def test_all_of_a_steam_games_folder_counts(tmp_path, env):
    top = Steam(tmp_path).add_app(7, "Title")
    program = game_exe(top / "a/b/c/d/e/game.exe")
    write(top / "Support/Redist/PunkBuster/x", "")
    for command in (["run", program], ["install", program], ["install", "--steam", 7]):
        assert f"{top}/Support/Redist/PunkBuster shows" in refusal(*command, env=env)


def test_a_launcher_elsewhere_counts(tmp_path, env):
    write(tmp_path / "launcher/BattlEye/x", "")
    assert "BattlEye" in refusal("run", "--exe", game_exe(tmp_path / "Title/game.exe"),
                                 exe(tmp_path / "launcher/start.exe"), env=env)


@pytest.mark.parametrize("program, other", [
    ("Program Files (x86)/Title/game.exe", "Program Files (x86)/EasyAntiCheat/x"),
    ("steamapps/common/Title/game.exe", "steamapps/common/Other/EasyAntiCheat/x"),
    ("mine/Title/Binaries/Win64/game.exe", "mine/Other/BattlEye/x"),
    ("Downloads/game.exe", "Downloads/Other/BattlEye/x"),
    ("game.exe", "Other/BattlEye/x"),
    ("Title/game.exe", "Title/Data/BattlEyeball.png"),
])
def test_other_games_anti_cheat_is_no_obstacle(tmp_path, env, program, other):
    write(tmp_path / other, "")
    dxparity("run", game_exe(tmp_path / program), env=env)
    assert (tmp_path / "started").exists()


def test_override(tmp_path, env):
    program = game_exe(tmp_path / "Title/game.exe")
    write(program.parent / "BattlEye/x", "")
    before = snapshot(program.parent)
    message = dxparity("run", "--allow-anti-cheat", program, env=env).stderr
    assert "has BattlEye, and dxparity does not hide" in message and "anti-cheat, which may refuse" in message
    assert "stay offline" in dxparity("install", "--allow-anti-cheat", program, env=env).stderr
    assert (program.parent / "d3d12.dll").exists()
    assert "anti-cheat" in refusal("install", program, env=env)
    dxparity("uninstall", program, env=env)
    assert snapshot(program.parent) == before
