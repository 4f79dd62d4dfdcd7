/* The recorder's own Direct3D objects. Each holds a reference to its device, which the game's AddRef and Release must
 * not count. */
#pragma once

#include "win/recorder/d3d12/hooks.h"

/* Only ever rising, so that a reader can tell a number that was held all through its call. */
struct owned_counts {
    _Atomic uint32_t made, released;
};

/* For a device that has been attached. */
void owned_install(ID3D12Device *device);

/* Takes the result of a call that gives the recorder a child of the device, or the device. True if it succeeded. */
bool owned_made(ID3D12Device *device, HRESULT result);

/* Accepts NULL for the object. */
void owned_release(ID3D12Device *device, void *object);
