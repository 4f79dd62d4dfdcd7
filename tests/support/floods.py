"""Large traces of one kind of record: each function writes `count` of it."""

import array
import functools

from support import dxp
from support.scenes import Scene

CHUNK = 8192


def progression(build, first, count):
    """The bytes of build(first), build(first + 1) and so on, whose 64-bit words each grow by a fixed step."""
    start, second = (array.array("Q", build(number)) for number in (first, first + 1))
    words = start * count
    for at, (word, following) in enumerate(zip(start, second)):
        if word != following:
            words[at::len(start)] = array.array("Q", range(word, word + (following - word) * count, following - word))
    return words.tobytes()


def save(path, head, count, chunk):
    with path.open("wb") as file:
        file.write(head)
        file.writelines(chunk(first, min(CHUNK, count - first)) for first in range(0, count, CHUNK))
    return path


def recording(fill):
    """`fill` adds the records of two milliseconds to a scene that has a queue."""
    @functools.wraps(fill)
    def write(path, count):
        head = Scene(2 * count + 10)
        queue = head.queue(calibrated=False)
        for ms in 0, head.length:
            head.calibrate(queue, ms)

        def build(number):
            scene = Scene()
            scene.records, scene.numbers, scene.executions = [], iter([100 + number]), iter([1 + number])
            fill(scene, queue, 5 + 2 * number)
            return b"".join(map(dxp.pack_record, scene.records))

        def batch(first, size):
            body = progression(build, first, size)
            return dxp.BATCH.pack(dxp.BATCH_MAGIC, len(body), 1, 0) + body
        return save(path, dxp.pack(head.records), count, batch)
    return write


@recording
def dxp_frames(scene, queue, ms):
    scene.present(queue, ms, ms + 1.5)


def presentmon_rows(path, count, fps=240):
    """With as many columns and digits as PresentMon's capture application writes: some 500 bytes a row."""
    head = (b"Application,ProcessID,SwapChainAddress,TimeInMs,MsBetweenPresents,MsInPresentAPI,MsGPUBusy,"
            b"MsRenderPresentLatency,MsUntilDisplayed,GPUPower" + b"".join(b",Other%d" % n for n in range(26)) + b"\n")
    row, period = b"game.exe,1,0x1,%.4f,%.4f,1.5,3,2,9,%d" + b",16.47540000000000" * 26 + b"\n", 1000 / fps

    def rows(first, size):
        return b"".join(row % (n * period + n % 2 / 4, period + n % 2 / 2 - 0.25, 200 + n % 7)
                        for n in range(first, first + size))
    return save(path, head, count, rows)
