"""examples/slow_driver.c, which lies below every layer."""

from support.paths import BUILD


def slow_in(wine, call="", microseconds=0):
    """The environment for a run on it. With no call it only passes everything on."""
    return {**wine, "VK_ICD_FILENAMES": str(BUILD / "native/examples/slow_driver.json"), "SLOW_DRIVER_CALL": call,
            "SLOW_DRIVER_US": str(microseconds)}
