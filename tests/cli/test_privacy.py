"""What is made to be shared holds nothing private, in any command or format."""

import base64
import re

import pytest

from support import dxp
from support.ftrace import Trace
from support.games import Steam, game_exe, write
from support.scenes import Scene
from support.tool import dxparity

SECRETS = [b"joanna", b"hunter2"]
VARIABLES = {
    "env.PROTON_USERNAME": "joanna", "env.PROTON_BRIDGE_PASS": "hunter2", "env.VK_API_HOST": "joanna.example",
    "env.VKD3D_SHADER_CACHE_PATH": "Z:\\mnt\\joanna", "env.VK_DRIVER_FILES": "/srv/joanna/radeon_icd.json",
    "env.MANGOHUD_CONFIG": "fps_limit=60,exec=login hunter2,output_folder=/home/joanna", "env.VKD3D_CONFIG": "dxr",
    "injected": "C:\\Users\\joanna\\overlay.dll"}
PRINTED = {"report": ["report", "--all"], "report --json": ["report", "--json"], "diff": ["diff", "--all"],
           "diff --json": ["diff", "--json"]}
SHARED = {"view": "out.html", "export": "out.csv", "export .pftrace": "out.pftrace", "diff": "out.html",
          "diff .md": "out.md", "diff --markdown": None}


def recording(path, slower=0, closed=True):
    """With every value, as older releases recorded them."""
    scene = Scene(**{key: value + "x" * slower for key, value in VARIABLES.items()})
    scene.add("note", 0, text="cannot open Z:\\home\\joanna\\cache")
    for frame in range(40):
        scene.present(0, (10 + slower) * frame, (10 + slower) * frame + 1)
    path.parent.mkdir(exist_ok=True)
    scene.save(path)
    return path if closed else dxp.write(path, scene.records[:-1], pid=42)


def with_packed_data(data):
    packed = re.findall(rb'<script type="text/plain"[^>]*>([^<]*)<', data)
    return data + b"".join(map(base64.b64decode, packed))


def shared_output(form, traces, folder, *options):
    command, name = form.split()[0], SHARED[form]
    operands = traces if command == "diff" else traces[:1]
    if not name:
        return dxparity(command, *operands, "--markdown", "--all", *options).stdout.encode()
    dxparity(command, *operands, "-o", folder / name, *options)
    return with_packed_data((folder / name).read_bytes())


@pytest.mark.parametrize("form", SHARED)
def test_no_folder_and_no_secret_is_shared(tmp_path, form):
    traces = [recording(tmp_path / "joanna" / f"{number}.dxp", number, closed=False) for number in (0, 1)]
    data = shared_output(form, traces, tmp_path)
    assert [secret for secret in [*SECRETS, bytes(tmp_path)] if secret in data] == []
    if form != "export":
        assert b"0.dxp was not closed" in data and b"dxr" in data and b"radeon" in data


@pytest.mark.parametrize("form", PRINTED)
def test_variables_are_cleaned_in_what_is_printed(tmp_path, form):
    traces = [recording(tmp_path / f"{number}.dxp", number) for number in (0, 1)]
    text = dxparity(*PRINTED[form], *traces[:2 if "diff" in form else 1]).stdout
    assert "dxr" in text and "fps_limit=60" in text
    assert "hunter2" not in text and "joanna" not in text.replace("home\\joanna\\cache", "").replace(
        "home\\\\joanna\\\\cache", "")


@pytest.mark.parametrize("form", SHARED)
def test_the_paths_of_merged_traces_are_not_shared(tmp_path, form):
    for side in "ab":
        (tmp_path / "joanna" / side).mkdir(parents=True)
        recording(tmp_path / "joanna" / side / "run.dxp", side == "b")
    second = recording(tmp_path / "joanna/other.dxp", 2)
    sides = [tmp_path / "joanna/a", tmp_path / "joanna/b"]
    data = (shared_output(form, sides, tmp_path) if "diff" in form else
            shared_output(form, [sides[0] / "run.dxp"], tmp_path, second, "--offset", 0))
    assert b"joanna" not in data


@pytest.mark.parametrize("form", SHARED)
def test_one_process_is_shared_without_the_others(tmp_path, form):
    traces = []
    for length in (10, 12):
        trace = Trace({10: ("game", 10), 20: ("joanna-diary", 20), 21: ("hunter2", 20)})
        for frame in range(30):
            trace.mark(frame * length, 10, "Present (duration=0.5)")
            trace.switch(frame * length + 1, 20, 21, cpu=1)
            trace.mark(frame * length + 2, 21, "joanna's note", cpu=1)
        traces.append(write(tmp_path / f"{length}.txt", trace.text()))
    assert b"joanna-diary" in shared_output("view", traces, tmp_path)
    data = shared_output(form, traces, tmp_path, "--pid", 10)
    assert b"game" in data and [secret for secret in SECRETS if secret in data] == []


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_doctor_shows_only_what_bears_on_speed(tmp_path, options):
    home = tmp_path / "joanna"
    steam = Steam(home)
    game_exe(steam.add_app(7, "Game") / "game.exe")
    other = game_exe(steam.add_app(8, "Embarrassing") / "other.exe")
    dxparity("install", other.parent)
    for account in 1, 2:
        write(steam.root / f"userdata/{account}/config/localconfig.vdf",
              '"UserLocalConfigStore" { "Software" { "Valve" { "Steam" { "Apps" { "7" { "LaunchOptions" '
              '"PROTON_PASS=hunter2 VKD3D_CONFIG=dxr DXVK_CONFIG_FILE=/srv/joanna/a.conf gamemoderun %command% -dx12 '
              '+password hunter2" } "8" { "LaunchOptions" "-Embarrassing" } } } } } }')
    text = dxparity("doctor", "--steam", 7, *options, env={"PATH": "", "HOME": str(home)}).stdout
    assert "VKD3D_CONFIG=dxr DXVK_CONFIG_FILE=a.conf gamemoderun %command% -dx12 (2 words not shown)" in text
    assert "$HOME/" in text and [word for word in ("joanna", "hunter2", "Embarrassing") if word in text] == []
