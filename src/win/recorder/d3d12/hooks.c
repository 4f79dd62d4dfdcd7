#include "win/recorder/d3d12/hooks.h"

void *com_query(void *object, const IID *iid)
{
    void *view = NULL;

    return SUCCEEDED(IUnknown_QueryInterface((IUnknown *)object, iid, &view)) ? view : NULL;
}

void *com_query_base(void *object, const IID *iid)
{
    static const IID streamline_base = {0xadec44e2, 0x61f0, 0x45c3, {0xad, 0x9f, 0x1b, 0x37, 0x37, 0x92, 0x84, 0xff}};
    void *base = com_query(object, &streamline_base), *view = com_query(base ? base : object, iid);

    com_release(base);
    return view;
}

void com_release(void *object)
{
    if (object)
        IUnknown_Release((IUnknown *)object);
}

void hooks_install(void *object, const struct hook_entry *entries, size_t count)
{
    void *view = NULL;

    for (size_t i = 0; i < count; i++) {
        if (!i || entries[i].iid != entries[i - 1].iid) {
            com_release(view);
            view = com_query(object, entries[i].iid);
        }
        if (view && hook_install(entries[i].hook, view) == HOOK_FAILED)
            recorder_note("A vtable of Direct3D 12 cannot be patched, so some calls are not recorded.");
    }
    com_release(view);
}
