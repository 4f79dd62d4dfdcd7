#include "win/hook/slot.h"

#include <windows.h>

#define PAGE_ANY_EXECUTE (PAGE_EXECUTE | PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY)

/* Other threads may be running code in the same page, so it stays executable if it was. */
bool slot_exchange(void **slot, void *expected, void *value)
{
    MEMORY_BASIC_INFORMATION page;
    DWORD before;

    if (!VirtualQuery(slot, &page, sizeof(page)))
        return false;
    DWORD writable = page.Protect & PAGE_ANY_EXECUTE ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE;
    bool is_protected = page.Protect != writable;
    if (is_protected && !VirtualProtect(slot, sizeof(*slot), writable, &before))
        return false;
    bool exchanged = InterlockedCompareExchangePointer(slot, value, expected) == expected;
    if (is_protected)
        VirtualProtect(slot, sizeof(*slot), before, &before);
    return exchanged;
}
