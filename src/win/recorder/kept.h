/* Settings, notes and thread names, which every recording of the process needs. */
#pragma once

#include "win/recorder/recorder.h"

void kept_name_thread(uint32_t tid, const char *name);

/* For the calling thread, once it has a stream. */
void kept_place_thread(uint32_t tid, uint32_t linux_pid, uint32_t linux_tid);

/* The thread has ended. */
void kept_forget_thread(uint32_t tid);

/* Writes them all to a recording that has just begun. */
void kept_write_all(void);
