"""The page, on two million spans: its size, its first picture against Perfetto's trace processor, and a redraw."""

import json
import os
import random
import re
import subprocess
from pathlib import Path

from measure import compare, report
from support.paths import DXPARITY, SHARED
from support.scenes import Scene

PASSES = ["Shadows", "GBuffer", "Lighting", "Sky", "Particles", "Post"]
SPANS_A_FRAME = 100


def make_recording(path: Path, spans: int) -> Path:
    """Frames at about 60 Hz: six passes, a wait, a Present, and nested markers on four threads."""
    frames, pick = spans // SPANS_A_FRAME, random.Random(1)
    scene = Scene(length=17 * frames + 20)
    queue, fence = scene.queue(), scene.named("Frame")
    for frame in range(frames):
        at = 17.0 * frame + pick.random()
        for index, name in enumerate(PASSES):
            start = at + 1 + 2.4 * index
            scene.run_pass(queue, at + 0.1 * index, name, start, start + 1.5 + 0.8 * pick.random())
        scene.call("queue_signal", at + 1, object=queue, fence=fence, value=frame + 1)
        scene.present(queue, at + 1.1, at + 1.3)
        scene.call("fence_wait", at + 2, at + 15.5, fence=fence, value=frame + 1)
        for thread in range(2, 6):
            scene.add("begin", at, tid=thread, text="Jobs")
            for job in range(15 + (thread == 2)):
                start = at + 0.1 + 0.9 * job
                scene.span(f"Job {pick.randrange(50)}", start, start + 0.1 + 0.7 * pick.random(), tid=thread)
            scene.add("end", at + 15, tid=thread)
    return Path(scene.save(path))


def perfetto_seconds(recording: Path) -> float | None:
    processor, script = os.environ.get("DXPARITY_PERFETTO"), SHARED / "tools/perfetto-query.js"
    if not processor or not script.exists():
        return None
    exported = recording.with_suffix(".pftrace")
    subprocess.run([DXPARITY, "export", recording, "-o", exported], check=True, stdout=subprocess.DEVNULL)
    printed = "".join(subprocess.check_output(["node", script, processor, exported], text=True) for _ in range(2))
    return min(map(int, re.findall(r"in (\d+) ms", printed))) / 1000


def run(folder: Path) -> None:
    small, large = (make_recording(folder / f"{spans}.dxp", spans) for spans in (20_000, 2_000_000))
    pages = [recording.with_suffix(".html") for recording in (small, large)]
    _, view = compare([DXPARITY, "view", small, "-o", pages[0]], [DXPARITY, "view", large, "-o", pages[1]], rounds=3)
    few, many = json.loads(subprocess.check_output(["node", Path(__file__).with_name("first_picture.js"), *pages]))

    report(f"bytes of page for each of {many['spans']:,} spans", pages[1].stat().st_size / many["spans"], 20, "B")
    _, zoom = max((time / few["redraws"][length], length) for length, time in many["redraws"].items())
    slow, fast = many["redraws"][zoom], few["redraws"][zoom]
    report(f"a redraw / one of {few['spans']:,} spans, at the worst zoom", slow / fast, 2,
           detail=f"{slow:.1f} ms / {fast:.1f} ms, with up to {int(zoom) / 1e9:g} s in view")

    ours, theirs = view.seconds + many["load"], perfetto_seconds(large)
    if theirs:
        report("from trace to first picture / Perfetto's trace processor loading", ours / theirs, 0.333,
               detail=f"({view.seconds:.2f} + {many['load']:.2f}) s / {theirs:.2f} s")
    else:
        print(f"  from trace to first picture: {ours:.2f} s. For Perfetto's, set DXPARITY_PERFETTO")
