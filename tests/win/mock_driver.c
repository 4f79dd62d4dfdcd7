/* The user-mode driver of mock_bypass.c: its functions stand in the vtables of lists, and are in a DLL of their own. */
#include "mock_driver.h"

struct bypass_header {
    void *vtable;
    struct driver_list *driver;
};

static void WINAPI draw(struct bypass_header *list, UINT vertices)
{
    list->driver->record(list, BYPASSED_DRAW, vertices);
}

static void WINAPI dispatch(struct bypass_header *list, UINT groups)
{
    list->driver->record(list, BYPASSED_DISPATCH, groups);
}

static void WINAPI set_table(struct bypass_header *list, UINT index)
{
    list->driver->record(list, BYPASSED_TABLE, index);
}

__declspec(dllexport) void *const driver_functions[BYPASSED_COUNT] = {draw, dispatch, set_table};
