"""The logs of CapFrameX and Afterburner."""

import pytest
from pytest import approx

from support.paths import DATA
from support.tool import dxparity_json, refusal

AFTERBURNER, CAPFRAMEX = ((DATA / "logs" / name).read_text() for name in ("afterburner.hml", "capframex.json"))


def save(folder, text):
    (folder / "log.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / "log.csv"


@pytest.mark.parametrize("text", [
    AFTERBURNER, AFTERBURNER.replace("\n", "\r\n"), AFTERBURNER.replace(",", ";").replace(".", ","),
    AFTERBURNER.replace("GPU1 usage ,% ", "GPU temperature ,\xb0C").encode("latin-1"),
    AFTERBURNER + "80, 01-02-2025 00:00:03, 98.000 ,98.000 ,63.000 ,1"])
def test_afterburners_rate_is_its_framerate(tmp_path, text):
    process, = dxparity_json("report", save(tmp_path, text))["processes"]
    assert process["frame_ms"]["mean"] == approx(1000 / 75) and process["frame_ms"]["p99"] is None
    assert (process["bottleneck"], process["setup"]["gpu"], process["hitches"]) == ("gpu", "A GPU", [])


def test_capframexs_runs_are_laid_end_to_end(tmp_path):
    process, = dxparity_json("report", save(tmp_path, "\ufeff" + CAPFRAMEX))["processes"]
    assert (process["name"], process["frames"], process["frame_ms"]["mean"]) == ("game.exe", 5, 14)
    assert (process["bottleneck"], process["gpu_busy_estimated"]) == ("gpu", True)


@pytest.mark.parametrize("text, message", [
    (AFTERBURNER.replace("Framerate", "Fan speed"), "no column Framerate"),
    (AFTERBURNER.replace("00:00:01", "noon"), "line 8"),
    (AFTERBURNER.replace("100.000 ,12", "1e9 ,12"), "no frame rate"),
    (CAPFRAMEX[:-20], "is not JSON"),
    (CAPFRAMEX.replace("[20, 20]", '[20, "x"]'), "in run 2, value 2"),
    (CAPFRAMEX.replace("MsBetweenPresents", "Other"), "has no frames")])
def test_a_bad_log_is_refused_by_its_fault(tmp_path, text, message):
    assert message in refusal("report", save(tmp_path, text))
