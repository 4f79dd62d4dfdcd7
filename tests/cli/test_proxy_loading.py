"""The proxy's exports, what it forwards to, and the hook layer."""

import re
import subprocess

import pytest

from support.paths import STAGE
from support.proxy import EXPORTED_NAME, KIB, PROGRAMS, PROXY, Game, ask, texture

QUESTION, DOUBLED = ask(texture(256, 256)), [(512 * KIB, 64 * KIB)]
SYSTEM = r"C:\windows\system32\d3d12.dll"
E_NOTIMPL, E_NOINTERFACE = 0x80004001, 0x80004002
EXPORTS = """GetBehaviorValue D3D12CreateDevice D3D12GetDebugInterface SetAppCompatStringPointer
    D3D12CoreCreateLayeredDevice D3D12CoreGetLayeredDeviceSize D3D12CoreRegisterLayers
    D3D12CreateRootSignatureDeserializer D3D12CreateVersionedRootSignatureDeserializer D3D12DeviceRemovedExtendedData
    D3D12EnableExperimentalFeatures D3D12PIXEventsReplaceBlock D3D12PIXGetThreadInfo D3D12PIXNotifyWakeFromFenceSignal
    D3D12PIXReportCounter D3D12SerializeRootSignature D3D12SerializeVersionedRootSignature D3D12GetInterface
    D3D12CreateVersionedRootSignatureDeserializerFromSubobjectInLibrary""".split()


@pytest.fixture
def game(tmp_path, wine):
    return Game(tmp_path, wine)


def test_it_has_windows_exports_and_needs_only_windows():
    dump = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", PROXY], text=True)
    base = int(re.search(r"Ordinal Base\s+(\d+)", dump)[1])
    ordinals = {name: base + int(index) for index, name in re.findall(EXPORTED_NAME, dump)}
    assert [ordinals[name] for name in EXPORTS] == list(range(100, 119))
    assert set(re.findall(r"DLL Name: (\S+)", dump)) == {"KERNEL32.dll", "msvcrt.dll"}


def test_the_example_places_larger_textures(game):
    game.add("sizes.exe", STAGE / "lib/dxparity/examples/sizes.exe")
    outputs = [subprocess.check_output(["wine", game.folder / "sizes.exe"], text=True, timeout=120,
                                       env=game.environment | {"DXPARITY_PAD": pad}) for pad in ("none", "6x")]
    plain, padded = (int(re.search(r"placed 5 textures in a heap of (\d+) bytes", text)[1]) for text in outputs)
    assert padded == 6 * plain
    assert f"] loaded in sizes.exe as d3d12.dll, forwarding to {SYSTEM}\n" in game.log()


def test_loading_alone_does_nothing(game):
    game.play("free", device=None)
    assert game.log() == ""


def test_arguments_reach_the_runtime_and_missing_exports_fail(tmp_path, wine):
    game = Game(tmp_path, wine, mock=True)
    missing = {"D3D12CoreRegisterLayers": E_NOTIMPL, "D3D12GetDebugInterface": E_NOINTERFACE,
               "D3D12PIXGetThreadInfo": 0, "D3D12CoreGetLayeredDeviceSize": 0}
    told = game.play("call d3d12.dll D3D12CoreCreateLayeredDevice 1 2 3 4 5", "counter 11",
                     "call d3d12_real.dll mock_counter", *[f"call d3d12.dll {name}" for name in missing] * 2,
                     device=None)
    assert told == [(12345,), (), (44,), *[(result,) for result in missing.values()] * 2]
    assert re.findall(r"warning: (\w+) fails: the runtime lacks it", game.log()) == list(missing)
    assert re.search(r"forwarding to .*\\d3d12_real.dll\n", game.log())


def test_other_classes_are_not_touched(tmp_path, wine):
    assert Game(tmp_path, wine, mock=True).play("tools", device=None) == [(0,)]


def test_the_sdk_configuration_seems_to_come_from_d3d12_dll(tmp_path, wine):
    assert Game(tmp_path, wine, mock=True).play("configuration", device=None) == [(1, 1)]


def test_hooks_outlive_free_library(game):
    assert game.play("free", QUESTION, pad="2x")[1:] == DOUBLED


@pytest.mark.parametrize("content, reason", [(PROXY, "is the proxy itself"), (__file__, "cannot load")])
def test_a_useless_chained_dll_is_passed_over(game, content, reason):
    game.add("d3d12_real.dll", content)
    assert game.play(QUESTION, pad="2x") == DOUBLED
    first, second = game.log().splitlines()[:2]
    assert first.endswith(SYSTEM) and "warning: " in second and reason in second
    assert game.log().count("loaded in") == 1


def test_it_works_under_a_capture_dll(game):
    game.add("d3d12.dll", PROGRAMS / "layer.dll")
    game.add("d3d12_ms.dll", PROXY)
    assert game.play(QUESTION, device="named 0", pad="2x") == DOUBLED
    assert f"as d3d12_ms.dll, forwarding to {SYSTEM}\n" in game.log()


def test_a_chained_mod_that_calls_back_reaches_the_system(game):
    game.add("d3d12_real.dll", PROGRAMS / "layer.dll")
    assert game.play(QUESTION, pad="2x") == DOUBLED


def test_two_copies_pad_once(game):
    game.add("d3d12_real.dll", PROGRAMS / "layer.dll")
    game.add("d3d12_ms.dll", PROXY)
    assert game.play(QUESTION, pad="2x") == DOUBLED
    assert "warning: two copies" in game.log() and game.summary() == (1, 1, 256 * KIB, 0)


def test_without_a_runtime_the_log_says_why(game):
    game.play(status=1, WINEDLLOVERRIDES="d3d12=n")
    assert "forwarding to nothing" in game.log() and re.search(r"error: cannot load .* d3d12=n,b", game.log())


def test_the_hook_layer(wine):
    done = subprocess.run(["wine", PROGRAMS / "hook_test.exe"], env=wine, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "passed\n")
