"""`doctor`, on machines that the tests build."""

import ctypes
import errno
import os
import shutil
import struct
import subprocess

import pytest

from support.games import PROXY, Steam, exe, game_exe, script, snapshot, write
from support.paths import DXPARITY
from support.tool import dxparity, dxparity_json, refusal

HEADER = b"MZ".ljust(64, b"\0")
WINES = HEADER + b"Wine builtin DLL\0" + "Microsoft Corporation".encode("utf-16-le")
VKD3D = HEADER + b"\0VKD3D_DEBUG\0d3d12core.dll\0"
CORE = HEADER + b"\0VKD3D_DEBUG\x002.14.1\0vkd3d-proton - applicationVersion: %d\0"
DXVK = HEADER + b"\0DXVK_LOG_LEVEL\0void\0v2.5.3\0"
MICROSOFTS = HEADER + "Microsoft Corporation\0".encode("utf-16-le")


class Machine:
    def __init__(self, folder):
        self.home, self.root, self.bin = folder / "home", folder / "root", folder / "bin"
        (folder / "tmp").mkdir()
        self.env = {"PATH": str(self.bin), "HOME": str(self.home), "DXPARITY_SYSROOT": str(self.root),
                    "TMPDIR": str(folder / "tmp")}

    def examine(self, *arguments, preexec_fn=None, **variables):
        """The findings by name. Each one that is wrong must say what to do."""
        result = dxparity_json("doctor", *arguments, env={**self.env, **variables}, preexec_fn=preexec_fn)
        found = {}
        for finding in result["findings"]:
            finding["text"] = finding["text"].replace("$HOME", str(self.home))
            assert finding["advice"] or finding["status"] in ("ok", "note"), finding
            found.setdefault(finding["name"], []).append(finding)
        assert result["problems"] == sum(finding["status"] == "problem" for finding in result["findings"])
        return found

    def add_prefix(self, registry="", **dlls):
        script(self.bin / "wine", 'echo a wrapper >&2; echo "wine-9.3 (Staging)"; : > "$WINEPREFIX"')
        write(self.home / ".wine/system.reg", "WINE REGISTRY Version 2\n#arch=win64\n")
        write(self.home / ".wine/user.reg", registry)
        for name, content in {"d3d12": WINES, "dxgi": WINES, **dlls}.items():
            write(self.home / f".wine/drive_c/windows/system32/{name}.dll", content)

    def add_files(self, folder, **files):
        for name, content in files.items():
            write(self.root / folder / name, content + "\n")


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def says(findings, status, text=""):
    return any(finding["status"] == status and text in finding["text"] for finding in findings)


def test_nothing_installed_and_no_home(machine, tmp_path):
    del machine.env["HOME"]
    before = snapshot(tmp_path)
    found = machine.examine()
    assert says(found["runner"], "problem", "no `wine` in PATH") and says(found["driver"], "problem")
    assert says(found["Steam"], "note") and says(found["X11"], "warning") and says(found["dxparity.dll"], "ok")
    assert "2 problems and" in dxparity("doctor", env=machine.env).stdout
    assert snapshot(tmp_path) == before
    assert "warning" in dxparity("doctor", env={"PATH": "", "TMPDIR": "/absent"}).stdout


def test_a_tool_without_its_dlls(machine, tmp_path):
    alone = write(tmp_path / "alone/bin/dxparity", DXPARITY.read_bytes())
    alone.chmod(0o755)
    exe(tmp_path / "alone/lib/dxparity/dxparity.dll", bits=32)
    output = subprocess.check_output([alone, "doctor"], env=machine.env, text=True)
    assert "problem  d3d12.dll: " in output and "dxparity.dll is for another processor" in output


def test_mistakes_are_refused(machine):
    assert "absent" in refusal("doctor", "/absent", env=machine.env)
    assert "--pad" in refusal("doctor", "--pad", "0x", env=machine.env)
    assert "--timeout" in refusal("doctor", "--timeout", 0, env=machine.env)


def test_wine_and_its_prefix(machine, tmp_path):
    machine.add_prefix()
    before = snapshot(tmp_path)
    found = machine.examine(WINEPREFIX=str(tmp_path / "new"))
    assert says(found["runner"], "ok", "wine-9.3 (Staging)") and says(found["prefix"], "note", "new is not set up")
    assert snapshot(tmp_path) == before
    (tmp_path / "running/drive_c/windows/system32").mkdir(parents=True)
    assert says(machine.examine(WINEPREFIX=str(tmp_path / "running"))["prefix"], "ok")
    write(tmp_path / "old/system.reg", "WINE REGISTRY Version 2\n#arch=win32\n")
    assert says(machine.examine("--runner", f"{shutil.which('env')} WINEPREFIX={tmp_path}/old wine")["prefix"],
                "problem", "32-bit")


def test_programs_that_hang_and_unknown_runners(machine, tmp_path):
    for name in ("wine", "vulkaninfo"):
        script(machine.bin / name, f"exec {shutil.which('sleep')} 1000")
    found = machine.examine("--timeout", 1)
    assert says(found["runner"], "warning", "no answer in 1 s") and says(found["device"], "warning", "no answer")
    (machine.bin / "vulkaninfo").unlink()
    machine.examine("--runner", script(machine.bin / "umu-run", f": > {tmp_path}/started"))
    assert not (tmp_path / "started").exists()


def test_the_real_wine(wine):
    home, prefix = os.path.split(wine["WINEPREFIX"])
    findings = dxparity_json("doctor", "--timeout", 120, env={**wine, "HOME": home})["findings"]
    assert says(findings, "ok", ": wine-") and says(findings, "ok", f"$HOME/{prefix}")
    assert says(findings, "warning", "Wine's own vkd3d") and says(findings, "warning", "the CPU renders")


NATIVE = '[Software\\\\Wine\\\\DllOverrides] 1\n"*d3d12"="native"\n"d3d12core"="native"\n"dxgi"="native,builtin"\n'
FOR_GAME = '[Software\\\\Wine\\\\AppDefaults\\\\game.exe\\\\DllOverrides] 1\n"dxgi"="builtin"\n'
PROTONS = {"d3d12": VKD3D, "d3d12core": CORE, "dxgi": DXVK}


@pytest.mark.parametrize("dlls, registry, overrides, name, status, text", [
    (PROTONS, NATIVE, "", "d3d12.dll", "ok", "vkd3d-proton 2.14.1"),
    (PROTONS, "", "d3d12,DXGI.dll=n,b", "dxgi.dll", "ok", "DXVK 2.5.3"),
    (PROTONS, "", "d3d12,dxgi=n", "d3d12core.dll", "warning", "not native"),
    (PROTONS, "", "", "d3d12.dll", "warning", "Wine's own"),
    (PROTONS, "", "", "under run", "warning", "vkd3d-proton"),
    (PROTONS, FOR_GAME + NATIVE, "", "dxgi.dll", "problem", "only through DXVK's"),
    (PROTONS, NATIVE, "d3d12=b,n", "dxgi.dll", "problem", "only through Wine's"),
    ({"d3d12": VKD3D}, NATIVE, "", "d3d12core.dll", "problem", "is not in"),
    ({"d3d12": MICROSOFTS}, NATIVE, "", "d3d12.dll", "problem", "Microsoft's"),
    ({}, NATIVE, "", "d3d12.dll", "problem", "cannot be loaded"),
    ({}, "", "d3d12=", "d3d12.dll", "problem", "cannot be loaded"),
])
def test_which_direct3d_a_prefix_uses(machine, tmp_path, dlls, registry, overrides, name, status, text):
    machine.add_prefix(registry, **dlls)
    assert says(machine.examine(game_exe(tmp_path / "g/game.exe"), WINEDLLOVERRIDES=overrides)[name], status, text)


def test_dlls_beside_the_game(machine, tmp_path):
    machine.add_prefix(NATIVE, dxgi=DXVK)
    folder = game_exe(tmp_path / "g/game.exe").parent
    write(folder / "D3D12.dll", CORE)
    assert says(machine.examine(folder)["under run"], "warning", "in the proxy's way")
    assert "under run" not in machine.examine(folder, "--chain")
    dxparity("install", folder, "--chain", env=machine.env)
    assert says(machine.examine(folder)["d3d12.dll"], "ok", f"vkd3d-proton 2.14.1, from {folder}/d3d12_real.dll")


def test_steam(machine, tmp_path):
    steam = Steam(machine.home)
    game_exe(steam.add_app(7, "Game", steam.add_library(tmp_path / "disk")) / "bin/game.exe")
    new = steam.add_proton(steam.root / "steamapps/common/Proton 10.0")
    write(new / "version", "1749000000 proton-10.0-2\n")
    write(new / "toolmanifest.vdf", '"manifest" { "require_tool_appid" "1628350" }')
    write(new / "files/lib/wine/vkd3d-proton/version", " 0a1b2c vkd3d-proton (v2.14.1-9-g0a1b2c)\n")
    write(new / "files/lib/wine/vkd3d-proton/x86_64-windows/d3d12.dll", CORE)
    write(new / "files/lib/wine/dxvk/x86_64-windows/dxgi.dll", DXVK)
    write(steam.add_proton(steam.root / "compatibilitytools.d/GE") / "files/lib64/vkd3d-proton/d3d12.dll", CORE)
    steam.map_tools({7: "proton_10"})
    write(steam.root / "userdata/1/config/localconfig.vdf", '"UserLocalConfigStore" { "Software" { "Valve" { "Steam" {'
          '"Apps" { "7" { "LaunchOptions" "VKD3D_CONFIG=\\"a,b\\" mangohud %command%" } } } } } }')
    before = snapshot(tmp_path)
    found = machine.examine("--steam", 7)
    assert says(found["Proton"], "ok", "proton-10.0-2, vkd3d-proton v2.14.1-9-g0a1b2c, DXVK 2.5.3")
    assert says(found["Proton"], "ok", "GE: unknown version, vkd3d-proton 2.14.1, DXVK absent")
    assert says(found["Linux Runtime"], "warning", "1628350") and says(found["prefix"], "note", "compatdata/7/pfx")
    assert says(found["d3d12.dll"], "ok", f"from {new}") and says(found["dxgi.dll"], "ok", "DXVK")
    assert says(found["VKD3D_CONFIG"], "warning", "a,b") and says(found["mangohud"], "warning")
    assert snapshot(tmp_path) == before
    assert says(machine.examine("--steam", 7, WINEDLLOVERRIDES="dxgi=b")["dxgi.dll"], "problem")
    assert says(machine.examine("--steam", 7, PROTON_USE_WINED3D="1")["d3d12.dll"], "warning", "Wine's own")
    assert says(machine.examine("--steam", 8)["game"], "problem", "8 is not installed")


def test_the_commands_remove_the_leftovers(machine, tmp_path):
    in_steam = game_exe(Steam(machine.home).add_app(7, "It's a $game") / "bin/game.exe").parent
    other, by_hand = (game_exe(tmp_path / "games" / name / "game.exe").parent for name in "ab")
    write(other / "d3d9.dll", DXVK)
    before = snapshot(tmp_path)
    for folder in (in_steam, other):
        dxparity("install", folder, env=machine.env)
    shutil.copy(PROXY, by_hand)
    findings = machine.examine(tmp_path / "games", by_hand, PROXY.parent)["proxy"]
    assert len(findings) == 3
    for finding in findings:
        subprocess.run(finding["command"], shell=True, check=True,
                       env={"PATH": f"{DXPARITY.parent}:/usr/bin:/bin", "HOME": machine.home})
    assert snapshot(tmp_path) == before and says(machine.examine(tmp_path / "games")["proxy"], "ok", "none in 2")


def summary(*devices):
    return "printf '" + "".join(
        f"GPU{number}:\\n\\tapiVersion = {api}\\n\\tdeviceType = PHYSICAL_DEVICE_TYPE_{kind}\\n"
        f"\\tdeviceName = {name}\\n\\tdriverName = radv\\n\\tdriverInfo = Mesa 24.1\\n"
        for number, (name, kind, api) in enumerate(devices)) + "'"


def test_vulkan(machine, tmp_path):
    machine.add_files("usr/share/vulkan/icd.d", **{"radeon.json": '{"ICD": {"library_path" : "libvulkan_radeon.so"}}',
                                                   "gone.json": '{"library_path":"/absent.so"}', "cut.json": '{"lib'})
    machine.add_files("sys/class/drm/renderD128/device", uevent="DRIVER=amdgpu\nX=1", vendor="0x1002", device="0x163f")
    found = machine.examine()
    assert [finding["status"] for finding in found["driver"]] == ["warning", "warning", "ok"]
    assert says(found["GPU"], "ok", "0x163f, kernel driver amdgpu") and "rendering" not in found
    software = write(tmp_path / "lvp.json", '{"library_path": "libvulkan_lvp.so"}')
    assert says(machine.examine(VK_ICD_FILENAMES=str(software))["rendering"], "warning", "no driver is for a GPU")

    script(machine.bin / "vulkaninfo", summary(("Van Gogh", "INTEGRATED_GPU", "1.2.1"), ("llvmpipe", "CPU", "1.3.1")))
    found = machine.examine()
    assert says(found["device"], "ok", "Van Gogh: radv Mesa 24.1, Vulkan 1.2.1") and "rendering" not in found
    assert says(found["Vulkan version"], "warning", "Van Gogh")
    script(machine.bin / "vulkaninfo", summary(("llvmpipe", "CPU", "1.3.1")))
    assert says(machine.examine()["rendering"], "warning")


def test_layers_and_variables(machine):
    write(machine.home / ".local/share/vulkan/implicit_layer.d/hud.json",
          '{"layer": {"name": "VK_LAYER_hud", "enable_environment": {"HUD": "1"},'
          ' "disable_environment": {"NO_HUD": "1"}}}')
    assert "NO_HUD=1" in machine.examine(HUD="1")["VK_LAYER_hud"][0]["advice"]
    for variables in ({}, {"HUD": "0"}, {"HUD": "1", "NO_HUD": "1"}):
        assert "VK_LAYER_hud" not in machine.examine(**variables)
    assert says(machine.examine(MANGOHUD="0", VKD3D_DEBUG="none", WINEDEBUG="-all")["variables"], "ok")
    bad = {"MANGOHUD": "1", "VKD3D_DEBUG": "trace", "WINEDEBUG": "+relay", "DXVK_FRAME_RATE": "60\x1b[2J"}
    found = machine.examine(**bad)
    assert all(says(found[name], "warning", value) for name, value in bad.items())
    assert "\x1b" not in dxparity("doctor", env={**machine.env, **bad}).stdout


def test_the_replayer(machine, tmp_path):
    write(machine.bin / "gfxrecon-replay", b"\x7fELF").chmod(0o755)
    assert says(machine.examine()["replayer"], "warning", "a Linux build")
    exe(machine.bin / "gfxrecon-replay.exe", holds=b"gfxrecon")
    assert says(machine.examine()["replayer"], "warning", "without Direct3D 12")
    assert says(machine.examine("--replayer", game_exe(tmp_path / "g.exe"))["replayer"], "warning", "is not GFXR")
    assert says(machine.examine("--replayer", tmp_path / "absent")["replayer"], "warning", "cannot open")
    good = exe(tmp_path / "r/r.exe", imports=["d3d12.dll"], holds=b"gfxrecon")
    assert says(machine.examine("--replayer", good)["D3D12 folder"], "warning")
    write(tmp_path / "r/d3d12/D3D12Core.dll", MICROSOFTS)
    assert says(machine.examine("--replayer", good)["D3D12 folder"], "ok")


def test_tracing(machine, tmp_path):
    tracefs = tmp_path / "tracing"
    assert machine.examine(DXPARITY_TRACEFS=str(tracefs))["tracefs"][0]["command"].startswith("sudo mount")
    for folder in ("instances", "events/sched"):
        (tracefs / folder).mkdir(parents=True)
    found = machine.examine(DXPARITY_TRACEFS=str(tracefs))
    assert says(found["tracefs"], "ok") and says(found["GPU events"], "note")


def forbid_perf_event_open():
    """A seccomp filter, as a container has."""
    load_number, if_equal, give, perf_event_open, fail_with, allow = 0x20, 0x15, 0x06, 298, 0x50000, 0x7fff0000
    steps = [(load_number, 0, 0, 0), (if_equal, 0, 1, perf_event_open), (give, 0, 0, fail_with | errno.EPERM),
             (give, 0, 0, allow)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    no_new_privileges, set_seccomp, prctl = 38, 22, ctypes.CDLL(None).prctl
    assert prctl(no_new_privileges, 1, 0, 0, 0) == 0
    assert prctl(set_seccomp, 2, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0


@pytest.mark.parametrize("paranoid, advice", [("4", "sysctl kernel.perf_event_paranoid=2"), ("2", "--allow=devel")])
def test_a_kernel_that_refuses_samples(machine, paranoid, advice):
    machine.add_files("proc/sys/kernel", perf_event_paranoid=paranoid)
    assert says(machine.examine(preexec_fn=forbid_perf_event_open)["CPU samples"], "note", advice)


@pytest.mark.parametrize("status, battery, preference, profile, level", [
    ("ok", "Charging", "balance_performance", "balanced", "auto"),
    ("warning", "Discharging", "power", "low-power", "low")])
def test_power(machine, status, battery, preference, profile, level):
    machine.add_files("sys/class/power_supply/BAT1", type="Battery", status=battery)
    machine.add_files("sys/class/power_supply/pad", type="Battery", status="Discharging", scope="Device")
    for policy in "01":
        machine.add_files(f"sys/devices/system/cpu/cpufreq/policy{policy}", scaling_governor="powersave",
                          energy_performance_preference=preference)
    machine.add_files("sys/firmware/acpi", platform_profile=profile)
    machine.add_files("sys/class/drm/renderD128/device", power_dpm_force_performance_level=level)
    machine.add_files("sys/class/dmi/id", sys_vendor="Valve", product_name="Galileo")
    found = machine.examine()
    for name in ("battery", "CPU governor", "platform profile", "amdgpu level"):
        assert [finding["status"] for finding in found[name]] == [status]
    assert says(found["Steam Deck"], "note", "OLED")


def test_the_display(machine):
    machine.add_files("tmp/.X11-unix", X1="")
    machine.add_files("sys/class/drm/card0-eDP-1", status="connected", modes="800x1280\n800x600")
    found = machine.examine(DISPLAY=":1.0")
    assert says(found["X11"], "ok") and says(found["screen"], "ok", "card0-eDP-1, at best 800x1280")
    assert says(machine.examine(DISPLAY=":2")["X11"], "warning", "X2")
    assert says(machine.examine(DISPLAY="localhost:10.0")["X11"], "warning", "network")
