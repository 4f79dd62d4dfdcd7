"""The page, on two million spans: its size, its first picture against Perfetto's trace processor, and a redraw."""

import json
import os
import random
import re
import subprocess
from pathlib import Path
from typing import Any

from measure import compare, report
from support.paths import DXPARITY, SHARED
from support.sampled_etl import SampledTrace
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


def make_sampled(path: Path, samples: int) -> Path:
    """Eight busy threads, each of which jumps at random among 100 modules."""
    trace, pick = SampledTrace(), random.Random(1)
    for number in range(100):
        trace.image(0, "start", 100, 0x10000 * (number + 1), f"module{number}.dll" if number % 2 else "d3d12.dll")
    for tid in range(1, 9):
        trace.thread(0, (100, tid))
        for ms in range(samples // 8):
            trace.sample(1000 * ms + pick.randrange(50), tid, 0x10000 * pick.randint(1, 100), cpu=tid)
    trace.event(1, "11111111-2222-3333-4444-555555555555", 0, b"", who=(100, 1))
    return Path(trace.save(path))


def perfetto_seconds(recording: Path) -> float | None:
    processor, script = os.environ.get("DXPARITY_PERFETTO"), SHARED / "tools/perfetto-query.js"
    if not processor or not script.exists():
        return None
    exported = recording.with_suffix(".pftrace")
    subprocess.run([DXPARITY, "export", recording, "-o", exported], check=True, stdout=subprocess.DEVNULL)
    printed = "".join(subprocess.check_output(["node", script, processor, exported], text=True) for _ in range(2))
    return min(map(int, re.findall(r"in (\d+) ms", printed))) / 1000


def report_redraw(what: str, few: Any, many: Any) -> None:
    _, zoom = max((time / few["redraws"][length], length) for length, time in many["redraws"].items())
    slow, fast = many["redraws"][zoom], few["redraws"][zoom]
    report(f"a redraw / one of {what}, at the worst zoom", slow / fast, 2,
           detail=f"{slow:.1f} ms / {fast:.1f} ms, with up to {int(zoom) / 1e9:g} s in view")


def time_pages(pages: list[Path]) -> Any:
    return json.loads(subprocess.check_output(["node", Path(__file__).with_name("first_picture.js"), *pages]))


def run_samples(folder: Path) -> None:
    pages = [folder / f"{samples}.html" for samples in (20_000, 1_000_000)]
    for page in pages:
        trace = make_sampled(page.with_suffix(".etl"), int(page.stem))
        subprocess.run([DXPARITY, "view", trace, "-o", page], check=True, stdout=subprocess.DEVNULL)
    few, many = time_pages(pages)
    report("bytes of page for each of 1,000,000 CPU samples", pages[1].stat().st_size / 1_000_000, 6, "B",
           detail=f"first picture in {many['load']:.2f} s")
    report_redraw("20,000 CPU samples", few, many)


def run(folder: Path) -> None:
    run_samples(folder)
    small, large = (make_recording(folder / f"{spans}.dxp", spans) for spans in (20_000, 2_000_000))
    pages = [recording.with_suffix(".html") for recording in (small, large)]
    _, view = compare([DXPARITY, "view", small, "-o", pages[0]], [DXPARITY, "view", large, "-o", pages[1]], rounds=3)
    few, many = time_pages(pages)

    report(f"bytes of page for each of {many['spans']:,} spans", pages[1].stat().st_size / many["spans"], 20, "B")
    report_redraw(f"{few['spans']:,} spans", few, many)

    ours, theirs = view.seconds + many["load"], perfetto_seconds(large)
    if theirs:
        report("from trace to first picture / Perfetto's trace processor loading", ours / theirs, 0.333,
               detail=f"({view.seconds:.2f} + {many['load']:.2f}) s / {theirs:.2f} s")
    else:
        print(f"  from trace to first picture: {ours:.2f} s. For Perfetto's, set DXPARITY_PERFETTO")
