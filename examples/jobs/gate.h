/* One thread waits until another has done its job, in each of the ways that engines do that. */
#pragma once

#include <windows.h>

enum gate_kind {
    GATE_EVENT,
    GATE_SEMAPHORE,
    GATE_CONDITION,
    GATE_ADDRESS,
    GATE_SRW,     /* the worker holds the lock while it works */
    GATE_SECTION, /* likewise */
    GATE_KINDS,
};

extern const char *const gate_names[GATE_KINDS];

struct gate {
    enum gate_kind kind;
    HANDLE handle;
    SRWLOCK lock;
    CRITICAL_SECTION section;
    CONDITION_VARIABLE condition;
    volatile LONG is_open;
};

void gate_init(struct gate *gate, enum gate_kind kind);

/* The worker calls these before and after its job. */
void gate_close(struct gate *gate);
void gate_open(struct gate *gate);

void gate_wait(struct gate *gate);
