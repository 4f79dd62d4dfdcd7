/* What became of a frame after its Present. */
#pragma once

enum frame_fate {
    FATE_UNKNOWN,
    FATE_SHOWN,
    FATE_DROPPED, /* it never reached the screen */
};

/* Nanoseconds, and 0 where the trace does not tell. Each has PresentMon's column beside it. */
struct frame_screen {
    float latency;         /* from the call of Present: MsUntilDisplayed */
    float display_latency; /* from the frame's start, where the Present before it returned: DisplayLatency */
    float displayed;       /* for how long it stayed: DisplayedTime */

    /* Between two changes of the screen, of which this frame is one: MsBetweenDisplayChange, or else DisplayedTime. */
    float interval;
    enum frame_fate fate;
};
