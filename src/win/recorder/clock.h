/* Ties the time stamp counter to Windows' clocks. */
#pragma once

#include "win/recorder/recorder.h"

/* Takes half a millisecond to get a first rate for recorder_ticks_per_second(). */
void clock_start(void);

/* Reads the clocks, and refines the rate. */
struct dxp_clock clock_sample(void);

/* Spins until a rate can be told from `earlier` and the result. */
struct dxp_clock clock_sample_after(const struct dxp_clock *earlier);
