"""What is made to be shared holds nothing private, in any command or format."""

import base64
import re
import struct
import uuid

import pytest

from support import dxp, etl
from support.ftrace import Trace
from support.games import Steam, game_exe, write
from support.paths import DATA
from support.scenes import Scene
from support.tool import dxparity, dxparity_json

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


GAME = "00000002-1111-2222-0102-030405060708"  # the provider of game.man
MANIFEST = "--manifest", DATA / "markers/game.man"
LOGGED = (b"Login\0Wide\0\1Narrow\0\2Counted\0\x17Blob\0\x0eBytes\0\x44Session\0\x0f"
          b"Inner\0\x98\1Deep\0\2Tries\0\x08")
SESSION = uuid.UUID("0badc0de-1111-2222-3333-444444444444")


def private_events(frame):
    """Each way in which a payload can hold text. The ids are those of game.man, which lacks 90 and 91."""
    counted, tries = struct.pack("<H", 7) + b"hunter2", struct.pack("<I", 31337)
    return [
        {"flags": 1, "data": etl.wide(f"token=hunter2 in frame {frame}")},
        {"id": 5, "opcode": 1, "data": etl.wide("GET /?key=hunter2")},
        {"id": 6, "data": b"/srv/joanna/hunter2.dds\0\2\1"},
        {"id": 90, "data": b"password hunter2\0"},
        {"id": 91, "data": b"\xffhunter2"},
        {"metadata": LOGGED,
         "data": etl.wide("hunter2") + b"hunter2\0" + counted * 3 + SESSION.bytes_le + b"hunter2\0" + tries},
        {"id": 5, "opcode": 2, "data": etl.wide("GET /?key=hunter2")}]


def recording_with_events(path, length):
    scene = Scene()
    for frame in range(40):
        for step, event in enumerate(private_events(frame)):
            metadata = etl.sized(b"\0" + event.pop("metadata")) if "metadata" in event else b""
            scene.add("etw", frame * length + 1 + step * (length - 2) / 7, provider=etl.guid(GAME),
                      event_metadata_size=len(metadata), **event | {"data": metadata + event["data"]})
        scene.present(0, length * frame, length * frame + 0.5)
    return scene.save(path)


def etl_with_events(path, length):
    trace, who = etl.Trace(), (42, 7)
    for frame in range(40):
        trace.event(1000 * frame * length, etl.DXGI, 42, trace.pack("pII", 1, 0, 0), who=who)
        trace.event(1000 * frame * length + 500, etl.DXGI, 43, bytes(4), who=who)
        for step, event in enumerate(private_events(frame)):
            time = 1000 * (frame * length + 1 + step * (length - 2) / 7)
            if "metadata" in event:
                trace.logged(time, GAME, "Game", event["metadata"], event["data"], who=who)
            else:
                trace.event(time, GAME, event.get("id", 0), event["data"], who=who, flags=4 * event.get("flags", 0),
                            opcode=event.get("opcode", 0))
    trace.save(path)
    return path


@pytest.mark.parametrize("make", [recording_with_events, etl_with_events])
@pytest.mark.parametrize("form", SHARED)
def test_the_text_of_events_is_shared_only_if_asked_for(tmp_path, form, make):
    traces = [make(tmp_path / f"{length}.trace", length) for length in (10, 20)]
    data = shared_output(form, traces, tmp_path, *MANIFEST)
    spellings = [*SECRETS, b"hunter2".hex().encode(), b"104, 117, 110", b"0badc0de"]
    assert [secret for secret in spellings if secret in data] == []
    asked = shared_output(form, traces, tmp_path, *MANIFEST, "--event-text")
    if form != "export":
        assert b"--event-text shows them" in data and b"--event-text shows them" not in asked
    if form != "export" and make is recording_with_events:  # without waits, `diff` names no marker
        assert b"hunter2" in asked
    if form in ("view", "export .pftrace"):
        assert [secret for secret in spellings if secret not in asked] == []
        assert b"Login" in data and b"Tries=31337" in data and b'Loaded texture "(hidden ' in data


def test_hidden_names_are_paired_between_runs_as_their_texts_are(tmp_path):
    for side, steps in ("a", {"Cull": 2, "Draw": 4}), ("b", {"Early": 0.1, "Draw": 4, "Cull": 7}):
        scene, time = Scene(), 0
        for _ in range(60):
            for name, length in steps.items():
                for opcode in 1, 2:
                    scene.add("etw", time + (opcode - 1) * length, opcode=opcode, data=name.encode() + b"\0")
                time += length
            scene.present(0, time, time + 0.1)
            time += 0.1
        scene.save(tmp_path / f"{side}.dxp")
    plain, shared = (dxparity_json("diff", "a.dxp", "b.dxp", *options, cwd=tmp_path)["causes"]
                     for options in ([], ["-o", "out.md"]))
    assert (plain[0]["name"], shared[0]["name"]) == ("Cull", "(hidden 1)")
    assert [cause | {"name": 0, "path": 0} for cause in plain] == [cause | {"name": 0, "path": 0} for cause in shared]


@pytest.mark.parametrize("form", SHARED)
def test_names_are_shared_without_the_user_of_a_home_folder(tmp_path, form):
    traces = []
    for length in (10, 20):
        scene = Scene()
        queue = scene.queue(name="/home/joanna/queue")
        scene.add("thread_name", 0, 1, text="C:\\Users\\joanna\\thread")
        for start in range(0, 40 * length, length):
            scene.span('Load "C:\\\\Users\\\\joanna\\\\level"', start + 1, start + length - 1)
            scene.add("etw", start + 2, flags=1, data=etl.wide("saved /home/joanna/game"))
            scene.run_pass(queue, start + 1, "/home/joanna/pass", start + 2, start + length / 2)
            scene.present(queue, start, start + 0.5)
        traces.append(scene.save(tmp_path / f"{length}.dxp"))
    data = shared_output(form, traces, tmp_path, "--event-text")
    assert b"joanna" not in data and b"USER" in data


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
