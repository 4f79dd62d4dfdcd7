"""The way through the runtime's threads, on built recordings of a runtime that works as vkd3d-proton does."""

import pytest

from support import dxp
from support.tool import dxparity, dxparity_json

GAME, WORKER, FENCES = 32, 36, 40
QUEUE, FENCE, SWAP_CHAIN, VK_QUEUE = 1, 2, 3, dxp.VULKAN_NUMBER + 1
TIMELINE, BLITTED = 0x1000, 0x2000
GPU_ZERO = 7_000_000_000


class Runtime:
    """Plays frames in which the game waits for each one's fence. Ticks are nanoseconds, and the arguments ms."""

    def __init__(self, **changes):
        self.ms = {"game": 2, "worker": 0.05, "submit": 0.05, "gpu": 3, "blit": 0.2, "present": 0.05, "wait": 0.01,
                   "held": 0} | changes
        self.now, self.executions = 300_000_000, 0
        self.records = [
            dxp.record("clock", 0, counter=0, frequency=10**9), dxp.record("setting", text="calls\0all"),
            dxp.record("queue", object=QUEUE), dxp.record("queue", arg=dxp.QUEUE["vulkan"], object=VK_QUEUE),
            dxp.record("calibration", queue=VK_QUEUE, gpu_ticks=GPU_ZERO, gpu_frequency=10**9),
            dxp.record("thread_name", arg=WORKER, text="vkd3d_queue"),
            dxp.record("thread_name", arg=FENCES, text="vkd3d_fence")]

    def after(self, time, what):
        return time + round(self.ms.get(what, 0.01) * 1e6)

    def call(self, tid, name, start, end, *uses, **fields):
        words = [word for kind, *rest in uses for word in (dxp.USE[kind], *rest)]
        self.records.append(dxp.record("vulkan_call", start, dxp.VULKAN[name], tid, end=end, uses=words, **fields))

    def timed(self, execution, start, end, is_timed=True):
        if is_timed:
            self.records.append(dxp.record("gpu_times", end, execution=execution,
                                           timestamps=[GPU_ZERO + start, GPU_ZERO + end]))

    def submit(self, start, free_at, work, signal, is_timed=True):
        self.executions += 1
        batch, end = dxp.VULKAN_NUMBER + self.executions, self.after(start, "submit")
        self.call(WORKER, "QueueSubmit2", start, end, ("executes", batch, 1), ("signals", *signal), object=VK_QUEUE)
        begins = max(end, free_at) + 1000
        self.timed(batch, begins, self.after(begins, work), is_timed)
        return end, begins, self.after(begins, work)

    def frame(self, number, is_timed):
        executed = self.after(self.now, "game")
        presented, signalled, waits = executed + 20000, executed + 40000, executed + 60000
        taken_up = executed + 10000
        if self.ms["held"]:
            self.records.append(dxp.record("call", executed - 10000, dxp.CALL["queue_wait"], GAME, end=executed - 5000,
                                           object=QUEUE, fence=9, value=number))
            taken_up = self.after(executed, "held")
            self.records.append(dxp.record("call", taken_up, dxp.CALL["fence_signal"], 44, end=taken_up + 1000, fence=9,
                                           value=number))
        handed, begins, ends = self.submit(self.after(taken_up, "worker"), 0, "gpu", (TIMELINE, number), is_timed)
        self.timed(number, begins + 1000, ends - 1000, is_timed)
        blit_handed, _, blit_ends = self.submit(handed + 30000, ends, "blit", (BLITTED, 0), is_timed)
        shown = self.after(blit_handed + 1000, "present")
        self.call(WORKER, "QueuePresentKHR", blit_handed + 1000, shown, ("awaits", BLITTED, 0), object=VK_QUEUE,
                  value=1, present_mode=1)
        asked = shown + 10000
        seen = self.after(max(asked, ends), "wait")
        self.call(FENCES, "WaitSemaphores", asked, seen, ("awaits", TIMELINE, number))
        self.now = seen + 20000
        self.records += [
            dxp.record("submit", executed, tid=GAME, end=executed + 10000, queue=QUEUE, first_execution=number,
                       recordings=[0]),
            dxp.record("present", presented, tid=GAME, end=presented + 10000, swap_chain=SWAP_CHAIN, queue=QUEUE),
            dxp.record("call", signalled, dxp.CALL["queue_signal"], GAME, end=signalled + 1000, object=QUEUE,
                       fence=FENCE, value=number),
            dxp.record("call", waits, dxp.CALL["fence_wait"], GAME, end=self.now, fence=FENCE, value=number)]

    def write(self, path, is_timed=True):
        for number in range(1, 61):
            self.frame(number, is_timed)
        end = [dxp.record("clock", self.now, counter=self.now, frequency=10**9), dxp.record("finish", self.now)]
        return dxp.write(path, self.records + end, version=2)


def layers(path):
    return dxparity_json("report", path)["processes"][0]["layers_ms"]


def test_a_frame_is_the_games_and_the_gpus(tmp_path):
    found = layers(Runtime().write(tmp_path / "run.dxp"))
    assert (found["game"], found["gpu"]) == (pytest.approx(2, abs=0.1), pytest.approx(3, abs=0.1))
    assert found["unknown"] < 0.01 and found["driver"] < 0.1


@pytest.mark.parametrize("change, name, layer, thread", [
    ({"submit": 10}, "vkQueueSubmit2", "driver", "vkd3d_queue"),
    ({"present": 23}, "vkQueuePresentKHR", "driver", "vkd3d_queue"),
    ({"wait": 20}, "vkWaitSemaphores", "driver", "vkd3d_fence"),
    ({"worker": 20}, "vkd3d_queue", "runtime", "vkd3d_queue"),
])
def test_the_slow_step_is_named(tmp_path, change, name, layer, thread):
    result = dxparity_json("diff", Runtime().write(tmp_path / "a.dxp"), Runtime(**change).write(tmp_path / "b.dxp"))
    first = result["causes"][0]
    assert (first["name"], first["layer"], first["thread"]) == (name, layer, thread)
    assert first["delta_ms"] == pytest.approx(20, rel=0.2)


def test_a_stall_ends_in_the_drivers_call(tmp_path):
    text = dxparity("report", Runtime(submit=10).write(tmp_path / "run.dxp")).stdout
    assert 'in the driver: vkQueueSubmit2, on thread "vkd3d_queue"' in text


def test_a_wait_for_the_gpu_is_not_the_drivers(tmp_path):
    process = dxparity_json("report", Runtime(gpu=30).write(tmp_path / "run.dxp"))["processes"][0]
    assert process["bottleneck"] == "gpu" and process["layers_ms"]["driver"] < 0.1


def test_nor_is_one_for_work_that_was_not_timed(tmp_path):
    found = layers(Runtime(gpu=30).write(tmp_path / "run.dxp", is_timed=False))
    assert found["unknown"] > 29 and found["driver"] + found["runtime"] < 0.5


def test_a_submission_that_a_queues_wait_holds_back_is_not_the_runtimes(tmp_path):
    assert layers(Runtime(held=20).write(tmp_path / "run.dxp"))["runtime"] < 0.3


def test_the_blit_is_listed_as_the_runtimes(tmp_path):
    work = dxparity_json("report", Runtime(blit=1.5).write(tmp_path / "run.dxp"))["processes"][0]["runtime_gpu_work"]
    assert [(item["name"], item["count"]) for item in work] == [("The runtime's blit for presenting", 60)]
    assert work[0]["total_ms"] == pytest.approx(90, rel=0.01)
