#include "win/recorder/d3d12/owned.h"

#include "win/recorder/d3d12/device.h"

bool owned_made(ID3D12Device *device, HRESULT result)
{
    struct device *known = SUCCEEDED(result) ? object_at(device, OBJECT_DEVICE) : NULL;

    if (known)
        known->owned.made++;
    return SUCCEEDED(result);
}

void owned_release(ID3D12Device *device, void *object)
{
    struct device *known = object ? object_at(device, OBJECT_DEVICE) : NULL;

    if (known)
        known->owned.released++;
    com_release(object);
}

/* Wrappers free themselves at 0, so that is told only of a device that is gone, whatever a runtime's children hold. */
static ULONG count_for_game(ULONG(WINAPI *next)(void *), void *self)
{
    struct device *device = object_at(self, OBJECT_DEVICE);

    if (!device)
        return next(self);
    object_hold(&device->object);
    uint32_t made = device->owned.made;
    ULONG count = next(self);
    int32_t own = (int32_t)(made - device->owned.released);
    object_drop(&device->object);
    return count && own > 0 ? count - min_u64(own, count - 1) : count;
}

HOOKED(ID3D12DeviceVtbl, AddRef, ULONG, add_ref, void *self)
{
    return count_for_game(NEXT(add_ref), self);
}

HOOKED(ID3D12DeviceVtbl, Release, ULONG, release, void *self)
{
    return count_for_game(NEXT(release), self);
}

void owned_install(ID3D12Device *device)
{
    static const struct hook_entry entries[] = {{&add_ref_hook, &IID_ID3D12Device}, {&release_hook, &IID_ID3D12Device}};

    hooks_install(device, entries, COUNT_OF(entries));
}
