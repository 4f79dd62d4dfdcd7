"""Constructs recordings of a game whose work in each frame is known."""

from support import dxp
from support.scenes import Scene

USUAL = {"draws": 24, "dispatches": 5, "rays": 3, "copies": 10, "clears": 2, "builds": 1, "shaders": (7, 8, 9),
         "sizes": ((2048, 2048), (1920, 1080))}
FRAMES = 40


def add_list(scene, ms, work):
    recording = next(scene.numbers)
    scene.add("list", ms, end=scene.ticks(ms), recording=recording, draws=work["draws"], dispatches=work["dispatches"],
              data=b"" if work.get("old") else dxp.list_work(**work))
    return recording


def record(path, work, replay=False, ms=10, lost=0):
    """`work` gives what differs from USUAL in a frame, by its number."""
    scene = Scene(length=2000, **{"replay": "capture"} if replay else {})
    queue, recording = scene.queue(), None
    for failure in work(0).get("failures", ()):
        scene.add("failure", 0, dxp.FAILURE[failure])
    for number in range(FRAMES):
        start, own = 1 + number * ms, USUAL | work(number)
        if not (recording and own.get("reuses")):
            recording = add_list(scene, start, own)
        if own.get("wastes"):
            add_list(scene, start, own)
        for _ in range(own.get("submissions", 1)):
            scene.submit(queue, start + 0.1, 0 if own.get("unknown") else recording, [start + 0.2, start + 0.8 * ms])
        if "present_result" in own:
            scene.add("present", start + 0.85 * ms, swap_chain=1000, result=own["present_result"])
        width, height = own.get("screen", (1920, 1080))
        scene.add("present", start + 0.9 * ms, end=scene.ticks(start + 0.91 * ms), swap_chain=1000, queue=queue,
                  width=width, height=height)
    return scene.save(path, lost=lost)


def side(folder, work, runs=3, ms=10, **options):
    folder.mkdir()
    for run in range(runs):
        record(folder / f"{run}.dxp", work if callable(work) else lambda _: work, ms=ms + run / 100, **options)
    return folder
