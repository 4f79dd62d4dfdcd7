"""Recordings in which each holder's bytes are a known function of time."""

from support import dxp
from support.scenes import Scene

MIB = 1 << 20
E_OUTOFMEMORY = 0x8007000e
COMMITTED = 3


def holding(holders, length=20_000, frame_ms=20, period_ms=100):
    """`holders` gives each name's MiB at a time in seconds."""
    scene, before = Scene(length), {}
    for number, name in enumerate(holders):
        scene.add("holder", 0, number, dimension=1, text=name)
    for ms in range(0, length, period_ms):
        now = {number: round(level(ms / 1000) * MIB) for number, level in enumerate(holders.values())}
        for number, size in now.items():
            if before.get(number, 0) != size:
                scene.add("holding", ms, number, bytes=size, count=int(size > 0))
        scene.add("heap_totals", ms, default=sum(now.values()))
        before = now
    for ms in range(0, length, frame_ms) if frame_ms else ():
        scene.present(0, ms, ms + 0.1)
    return scene


def fail(scene, ms, size, result=E_OUTOFMEMORY):
    scene.add("failure", ms, dxp.FAILURE["resource"],
              data=dxp.FAILED_CREATION.pack(scene.ticks(ms + 0.05), size, result, COMMITTED, 0))
