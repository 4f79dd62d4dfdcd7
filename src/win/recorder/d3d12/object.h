/* What the recorder knows of a Direct3D object. It is kept in the object's private data, so it holds no reference to
 * the object and still learns of its end. */
#pragma once

#include "win/hook/pointer_map.h"
#include "win/recorder/d3d12/hooks.h"

enum object_kind {
    OBJECT_DEVICE,
    OBJECT_QUEUE,
    OBJECT_LIST,
    OBJECT_FENCE,
    OBJECT_PIPELINE,
    OBJECT_SWAP_CHAIN,
    OBJECT_MEMORY, /* a heap or a resource: too many for the map, which never shrinks */
};

/* The first member of each kind's struct. */
struct object {
    IUnknown tag; /* what the runtime holds */
    _Atomic uint32_t tag_references, holders;
    enum object_kind kind;
    void *address;
    uint64_t id;
    void (*ended)(struct object *object);                     /* may be NULL. The Direct3D object is no longer usable */
    void (*renamed)(struct object *object, const char *name); /* may be NULL */
    char *name;
    _Atomic uint32_t announced; /* the session that has its name */
};

extern struct pointer_map objects_by_address;

/* For a list, which installs them with its other hooks. */
extern const struct hook_entry object_name_hooks[2];

/* A zeroed struct of `size` bytes, or NULL with a note. Fill it in, then call object_attach(). */
void *object_new(size_t size, enum object_kind kind, void *address, void (*ended)(struct object *object));

/* Hands it to the Direct3D object, and hooks that one's names. After a failure it has ended, and is freed. */
bool object_attach(struct object *object);

/* The quick way, for the pointer that was attached. NULL if it is unknown. */
static inline void *object_at(const void *address, enum object_kind kind)
{
    struct object *object = pointer_map_get(&objects_by_address, address);

    return object && object->kind == kind ? object : NULL;
}

/* The slow way, which also finds heaps and resources. */
struct object *object_from_private_data(void *address);

/* Its number, for a record. The first use in each recording also writes its name. 0 for NULL. */
uint64_t object_id(struct object *object);

/* Keep the struct, not the Direct3D object, past its end. */
void object_hold(struct object *object);
void object_drop(struct object *object);
