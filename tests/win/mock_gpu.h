/* What the parts of the stand-in d3d12.dll share. */
#pragma once

#include "win/hook/d3d12_api.h"

#include "base/util.h"

#include <stdatomic.h>

#define EXPORT __declspec(dllexport)
#define SLOT(type, method) (offsetof(type, method) / sizeof(void *))
#define SET(kind, type, method, function) (vtables[kind][SLOT(type, method)] = (function))
#define SLOT_COUNT 128
#define WORD_COUNT 8192

enum kind {
    DEVICE,
    QUEUE,
    LIST,
    FENCE,
    LIBRARY,
    BUFFER,
    ALLOCATOR,
    PLAIN,
    PROPERTIES,
    EXTENSION,
    KIND_COUNT
};

struct command {
    enum {
        DRAW,
        QUERY,
        COPY,
        BEGIN_PASS,
        END_PASS
    } kind;
    uint64_t *to, *from;
    UINT number; /* words to copy, or a pass's flags */
};

struct object {
    void **vtable;
    struct driver_list *driver; /* these two are D3D12DDI_RUNTIME_BYPASS_HEADER */
    struct object *owner;       /* of a state object's properties */
    D3D12_COMMAND_LIST_TYPE type;
    _Atomic uint64_t value;
    D3D12_RESOURCE_DESC desc;
    UINT command_count, held_copies, held_builds;
    union {
        struct command commands[WORD_COUNT / 4];
        uint64_t words[WORD_COUNT];
    };
};

extern void *vtables[KIND_COUNT][SLOT_COUNT];

/* Ends the process if the condition holds. */
void forbid(bool condition, const char *what);

struct object *object_new(enum kind kind);
void add_command(struct object *list, struct command command);

/* Each changes the vtables for its mode. */
void bypass_fill_vtables(void);
void proton_fill_vtables(void);
