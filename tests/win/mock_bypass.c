/* Lists as on Microsoft's runtime, after D3D12RuntimeBypass.md and what others have measured there.
 *
 * A list that is created closed has its class's vtable. At Reset it gets a copy of that, as it is then, in one of two
 * tables inside the object. Unless tracing is on, the driver's functions then take their slots. A freed list's memory
 * is used again 16 bytes on. Each method ends the process if it is not the one that the runtime put there. */
#include "mock_driver.h"
#include "mock_gpu.h"

#include <stdlib.h>

#define SHIFT 16
#define SHIFT_COUNT 4
#define LIST_SLOT(method) SLOT(ID3D12GraphicsCommandListVtbl, method)

struct block {
    struct block *next;
    size_t uses;
};

struct list {
    struct object object;
    struct block *block;
    _Atomic ULONG references;
    IUnknown *private_data;
    bool bypasses;
    void *tables[2][SLOT_COUNT];
};

static const size_t bypassed_slots[BYPASSED_COUNT] = {LIST_SLOT(DrawInstanced), LIST_SLOT(Dispatch),
                                                      LIST_SLOT(SetGraphicsRootDescriptorTable)};
static void *const *driver_functions;
static void *classes[2][SLOT_COUNT], *pristine[2][SLOT_COUNT]; /* for compute lists, and for the others */
static atomic_bool is_tracing;
static _Atomic int calls[BYPASSED_COUNT];
static SRWLOCK lock = SRWLOCK_INIT;
static struct block *free_blocks;

static bool class_of(const struct list *list)
{
    return list->object.type != D3D12_COMMAND_LIST_TYPE_COMPUTE;
}

static void record(struct list *list, enum bypassed method, UINT amount)
{
    calls[method]++;
    if (method == BYPASSED_DRAW && amount)
        add_command(&list->object, (struct command){DRAW});
}

static void record_for_driver(void *address, enum bypassed method, UINT amount)
{
    struct list *list = address;

    forbid(!list->bypasses, "the driver was called past a runtime that is tracing");
    record(list, method, amount);
}

#define DEFINE_FORWARDER(name, method)                                         \
    static void WINAPI name(struct list *list, UINT amount)                    \
    {                                                                          \
        forbid(list->bypasses, "the runtime was called in the driver's slot"); \
        record(list, method, amount);                                          \
    }

DEFINE_FORWARDER(draw, BYPASSED_DRAW)
DEFINE_FORWARDER(dispatch, BYPASSED_DISPATCH)
DEFINE_FORWARDER(set_table, BYPASSED_TABLE)

static void give_own_table(struct list *list, void *const *source)
{
    void **table = list->tables[list->object.vtable == list->tables[0]];

    memcpy(table, source, sizeof(list->tables[0]));
    list->bypasses = !is_tracing;
    for (size_t i = 0; list->bypasses && i < BYPASSED_COUNT; i++)
        table[bypassed_slots[i]] = driver_functions[i];
    list->object.vtable = table;
}

static HRESULT reset(struct list *list, bool class)
{
    forbid(class_of(list) != class, "another class's Reset was called");
    list->object.command_count = 0;
    give_own_table(list, classes[class]);
    return S_OK;
}

static HRESULT WINAPI reset_compute(struct list *list)
{
    return reset(list, false);
}

static HRESULT WINAPI reset_other(struct list *list)
{
    return reset(list, true);
}

static HRESULT WINAPI name_list(struct object *self)
{
    forbid(!self->driver, "a list's SetName was called on another object");
    return S_OK;
}

static HRESULT WINAPI name_fence(struct object *self)
{
    forbid(self->driver, "a fence's SetName was called on a list");
    return S_OK;
}

static HRESULT WINAPI keep_interface(struct list *list, REFGUID guid, IUnknown *data)
{
    list->private_data = data;
    IUnknown_AddRef(data);
    return S_OK;
}

static HRESULT WINAPI query(struct list *list, REFIID iid, struct list **out)
{
    (*out = list)->references++;
    return S_OK;
}

static ULONG WINAPI release(struct list *list)
{
    ULONG left = --list->references;

    if (left)
        return left;
    if (list->private_data)
        IUnknown_Release(list->private_data);
    AcquireSRWLockExclusive(&lock);
    list->block->next = free_blocks;
    free_blocks = list->block;
    ReleaseSRWLockExclusive(&lock);
    return 0;
}

static HRESULT WINAPI create_closed(void *self, UINT mask, D3D12_COMMAND_LIST_TYPE type, UINT flags, REFIID iid,
                                    struct list **out)
{
    static struct driver_list driver = {record_for_driver};

    AcquireSRWLockExclusive(&lock);
    struct block *block = free_blocks ? free_blocks : calloc(1, sizeof(**out) + sizeof(*block) + SHIFT * SHIFT_COUNT);
    free_blocks = block->next;
    ReleaseSRWLockExclusive(&lock);

    struct list *list = (void *)((char *)(block + 1) + block->uses++ % SHIFT_COUNT * SHIFT);
    memset(list, 0, sizeof(*list));
    list->object.driver = &driver;
    list->object.type = type;
    list->object.vtable = classes[class_of(list)];
    list->block = block;
    list->references = 1;
    *out = list;
    return S_OK;
}

static HRESULT WINAPI create_open(void *self, UINT mask, D3D12_COMMAND_LIST_TYPE type, void *allocator, void *pipeline,
                                  REFIID iid, struct list **out)
{
    create_closed(self, mask, type, 0, iid, out);
    return reset(*out, class_of(*out));
}

EXPORT void mock_trace(bool is_on);
EXPORT void mock_switch_slots(struct list *list);
EXPORT void mock_switch_vtable(struct list *list);
EXPORT int mock_calls(enum bypassed method);

/* For the lists that are reset from now on. */
void mock_trace(bool is_on)
{
    is_tracing = is_on;
}

/* Passes the slots from the driver to the runtime, or back, at once. */
void mock_switch_slots(struct list *list)
{
    if (list->object.vtable == classes[class_of(list)])
        return;
    list->bypasses = !list->bypasses;
    for (size_t i = 0; i < BYPASSED_COUNT; i++) {
        size_t slot = bypassed_slots[i];

        list->object.vtable[slot] = list->bypasses ? driver_functions[i] : pristine[class_of(list)][slot];
    }
}

/* Gives it a vtable without any hook, at once. */
void mock_switch_vtable(struct list *list)
{
    give_own_table(list, pristine[class_of(list)]);
}

int mock_calls(enum bypassed method)
{
    return calls[method];
}

void bypass_fill_vtables(void)
{
    driver_functions = (void *)GetProcAddress(LoadLibraryA("mock_driver.dll"), "driver_functions");
    forbid(!driver_functions, "there is no driver");
    SET(DEVICE, ID3D12Device7Vtbl, CreateCommandList, create_open);
    SET(DEVICE, ID3D12Device7Vtbl, CreateCommandList1, create_closed);
    SET(FENCE, ID3D12FenceVtbl, SetName, name_fence);
    SET(LIST, ID3D12GraphicsCommandListVtbl, QueryInterface, query);
    SET(LIST, ID3D12GraphicsCommandListVtbl, Release, release);
    SET(LIST, ID3D12GraphicsCommandListVtbl, SetName, name_list);
    SET(LIST, ID3D12GraphicsCommandListVtbl, SetPrivateDataInterface, keep_interface);
    SET(LIST, ID3D12GraphicsCommandListVtbl, DrawInstanced, draw);
    SET(LIST, ID3D12GraphicsCommandListVtbl, Dispatch, dispatch);
    SET(LIST, ID3D12GraphicsCommandListVtbl, SetGraphicsRootDescriptorTable, set_table);
    for (size_t class = 0; class < COUNT_OF(classes); class ++) {
        memcpy(classes[class], vtables[LIST], sizeof(classes[class]));
        classes[class][LIST_SLOT(Reset)] = class ? reset_other : reset_compute;
    }
    memcpy(pristine, classes, sizeof(pristine));
}
