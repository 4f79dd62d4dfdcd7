#include "win/recorder/d3d12/object.h"

#include "base/utf.h"

#include <dxgi.h>
#include <stdlib.h>
#include <string.h>

#define NAME_LIMIT 256

static const GUID tag_guid = {0x6b1f0c52, 0x93d7, 0x4e0a, {0xa6, 0x2e, 0x64, 0x78, 0x70, 0x61, 0x72, 0x31}};
static const GUID name_guid = {0x429b8c22, 0x9188, 0x4b0c, {0x87, 0x42, 0xac, 0xb0, 0xbf, 0x85, 0xc2, 0x00}};
static const GUID wide_name_guid = {0x4cca5fd8, 0x921f, 0x42c8, {0x85, 0x66, 0x70, 0xca, 0xf2, 0xa9, 0xb7, 0x41}};

struct pointer_map objects_by_address;
static SRWLOCK names_lock = SRWLOCK_INIT;

void object_hold(struct object *object)
{
    atomic_fetch_add(&object->holders, 1);
}

void object_drop(struct object *object)
{
    if (atomic_fetch_sub(&object->holders, 1) == 1) {
        free(object->name);
        free(object);
    }
}

static HRESULT WINAPI tag_query(IUnknown *tag, REFIID iid, void **view)
{
    *view = IsEqualIID(iid, &unknown_iid) ? tag : NULL;
    if (*view)
        IUnknown_AddRef(tag);
    return *view ? S_OK : E_NOINTERFACE;
}

static ULONG WINAPI tag_add(IUnknown *tag)
{
    return atomic_fetch_add(&((struct object *)tag)->tag_references, 1) + 1;
}

static ULONG WINAPI tag_release(IUnknown *tag)
{
    struct object *object = (struct object *)tag;
    ULONG left = atomic_fetch_sub(&object->tag_references, 1) - 1;

    if (left)
        return left;
    if (pointer_map_get(&objects_by_address, object->address) == object)
        pointer_map_put(&objects_by_address, object->address, NULL);
    if (object->ended)
        object->ended(object);
    object_drop(object);
    return 0;
}

void *object_new(size_t size, enum object_kind kind, void *address, void (*ended)(struct object *object))
{
    static IUnknownVtbl tag_vtable = {tag_query, tag_add, tag_release};
    struct object *object = calloc(1, size);

    if (object)
        *object = (struct object){{&tag_vtable}, 1, 1, kind, address, recorder_new_object(), ended};
    else
        recorder_note("There was no memory to follow a Direct3D object.");
    return object;
}

static void announce(struct object *object, uint32_t session)
{
    struct dxp_object record = {{DXP_OBJECT_NAME, .ticks = recorder_ticks()}, object->id};

    AcquireSRWLockShared(&names_lock);
    atomic_store(&object->announced, session);
    if (object->name)
        recorder_write(&record.head, sizeof(record), object->name, strlen(object->name));
    ReleaseSRWLockShared(&names_lock);
}

uint64_t object_id(struct object *object)
{
    uint32_t session = recorder_session();

    if (object && session && atomic_load_explicit(&object->announced, memory_order_relaxed) != session)
        announce(object, session);
    return object ? object->id : 0;
}

struct object *object_from_private_data(void *address)
{
    ID3D12Object *self = address;
    IUnknown *tag = NULL;
    UINT size = sizeof(void *);

    if (FAILED(ID3D12Object_GetPrivateData(self, &tag_guid, &size, &tag)) || !tag)
        return NULL;
    IUnknown_Release(tag);
    return (struct object *)tag;
}

/* Some programs name their lists anew in every frame, mostly as before. */
static void rename_object(void *self, const char *name)
{
    struct object *object = pointer_map_get(&objects_by_address, self);

    if (!object && !(object = object_from_private_data(self)))
        return;
    AcquireSRWLockExclusive(&names_lock);
    char *copy = object->name && !strcmp(object->name, name) ? NULL : strdup(name);
    if (copy) {
        free(object->name);
        object->name = copy;
        if (object->renamed)
            object->renamed(object, copy);
    }
    ReleaseSRWLockExclusive(&names_lock);
    if (copy)
        announce(object, recorder_session());
}

static void rename_wide(void *self, const void *wide, size_t units)
{
    char name[NAME_LIMIT];

    utf16_to_utf8(wide, units, name, sizeof(name));
    rename_object(self, name);
}

HOOKED(ID3D12ObjectVtbl, SetName, HRESULT, set_name, void *self, const WCHAR *name)
{
    HRESULT result = NEXT(set_name)(self, name);

    if (SUCCEEDED(result) && name)
        rename_wide(self, name, wcslen(name));
    return result;
}

HOOKED(ID3D12ObjectVtbl, SetPrivateData, HRESULT, set_data, void *self, REFGUID guid, UINT size, const void *data)
{
    HRESULT result = NEXT(set_data)(self, guid, size, data);

    if (FAILED(result) || !guid)
        return result;
    if (!data) {
        if (IsEqualGUID(guid, &wide_name_guid) || IsEqualGUID(guid, &name_guid))
            rename_object(self, "");
    } else if (IsEqualGUID(guid, &wide_name_guid)) {
        rename_wide(self, data, size / sizeof(WCHAR));
    } else if (IsEqualGUID(guid, &name_guid)) {
        char name[NAME_LIMIT] = {0};

        memcpy(name, data, min_u64(size, sizeof(name) - 1));
        rename_object(self, name);
    }
    return result;
}

const struct hook_entry object_name_hooks[2] = {{&set_name_hook, &IID_ID3D12GraphicsCommandList, "names"},
                                                {&set_data_hook, &IID_ID3D12GraphicsCommandList, "names"}};

static HRESULT hand_over(struct object *object)
{
    if (object->kind == OBJECT_SWAP_CHAIN)
        return IDXGIObject_SetPrivateDataInterface((IDXGIObject *)object->address, &tag_guid, &object->tag);
    if (object->kind != OBJECT_LIST) {
        hook_install(&set_name_hook, object->address);
        hook_install(&set_data_hook, object->address);
    }
    return ID3D12Object_SetPrivateDataInterface((ID3D12Object *)object->address, &tag_guid, &object->tag);
}

bool object_attach(struct object *object)
{
    bool attached = (object->kind == OBJECT_MEMORY || pointer_map_put(&objects_by_address, object->address, object)) &&
                    SUCCEEDED(hand_over(object));

    if (!attached)
        recorder_note("A Direct3D object refused private data, so it is not recorded.");
    return tag_release(&object->tag) && attached;
}
