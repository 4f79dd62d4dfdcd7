#include "gate.h"

const char *const gate_names[GATE_KINDS] = {"event", "semaphore", "condition", "address", "srw", "section"};

void gate_init(struct gate *gate, enum gate_kind kind)
{
    *gate = (struct gate){.kind = kind};
    gate->handle = kind == GATE_SEMAPHORE ? CreateSemaphoreA(NULL, 0, 1, NULL) : CreateEventA(NULL, FALSE, FALSE, NULL);
    InitializeCriticalSection(&gate->section);
}

/* With a lock, the event says that the worker has it. */
void gate_close(struct gate *gate)
{
    if (gate->kind == GATE_SRW)
        AcquireSRWLockExclusive(&gate->lock);
    if (gate->kind == GATE_SECTION)
        EnterCriticalSection(&gate->section);
    if (gate->kind == GATE_SRW || gate->kind == GATE_SECTION)
        SetEvent(gate->handle);
}

void gate_open(struct gate *gate)
{
    switch (gate->kind) {
    case GATE_SEMAPHORE:
        ReleaseSemaphore(gate->handle, 1, NULL);
        break;
    case GATE_CONDITION:
        AcquireSRWLockExclusive(&gate->lock);
        gate->is_open = TRUE;
        ReleaseSRWLockExclusive(&gate->lock);
        WakeConditionVariable(&gate->condition);
        break;
    case GATE_ADDRESS:
        InterlockedExchange(&gate->is_open, TRUE);
        WakeByAddressSingle((void *)&gate->is_open);
        break;
    case GATE_SRW:
        ReleaseSRWLockExclusive(&gate->lock);
        break;
    case GATE_SECTION:
        LeaveCriticalSection(&gate->section);
        break;
    default:
        SetEvent(gate->handle);
    }
}

void gate_wait(struct gate *gate)
{
    LONG closed = FALSE;

    if (gate->kind == GATE_CONDITION) {
        AcquireSRWLockExclusive(&gate->lock);
        while (!gate->is_open)
            SleepConditionVariableSRW(&gate->condition, &gate->lock, INFINITE, 0);
        ReleaseSRWLockExclusive(&gate->lock);
    } else if (gate->kind == GATE_ADDRESS) {
        while (!gate->is_open)
            WaitOnAddress(&gate->is_open, &closed, sizeof(closed), INFINITE);
    } else {
        WaitForSingleObject(gate->handle, INFINITE);
    }
    gate->is_open = FALSE;
    if (gate->kind == GATE_SRW) {
        AcquireSRWLockShared(&gate->lock);
        ReleaseSRWLockShared(&gate->lock);
    } else if (gate->kind == GATE_SECTION) {
        EnterCriticalSection(&gate->section);
        LeaveCriticalSection(&gate->section);
    }
}
