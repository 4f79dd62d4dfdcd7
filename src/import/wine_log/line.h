/* One line of the log that Wine, Proton and vkd3d-proton share. */
#pragma once

#include "base/util.h"

#define LINE_UNTIMED UINT64_MAX

/* "  7.670:0020:00f8:warn:vkd3d-proton:d3d12_heap_init: Text". The time and the process are optional. */
struct log_line {
    uint64_t ms;        /* since boot, or LINE_UNTIMED */
    uint32_t pid, tid;  /* `pid` is 0 if the line has none */
    bool is_warning;    /* of the class err, fixme or warn */
    const char *source; /* from the class to the function, without a final zero */
    size_t source_size;
    const char *channel, *text; /* the channel ends with a colon */
};

/* False for a line that has no such header. The result points into `text`, which may hold further lines. */
bool log_line_parse(const char *text, struct log_line *line);

/* DXVK writes its warnings and errors with no header but their class. */
bool log_line_is_dxvk_warning(const char *text);
