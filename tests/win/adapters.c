/* A game on tests/win/mock_gpu.c and on adapters of its own making. Adapter N is "GPU N", with driver N.0.0.0 and a
 * budget of N + 1 GiB. It makes three devices, and presents with the second, while the third submits.
 *
 *     adapters.exe plain       DXGI gets the queue itself
 *     adapters.exe streamline  DXGI gets Streamline's proxy of it, and sl.dlss_g.dll is loaded */
#include "factory_hook.h"

#include "base/util.h"

#define DEVICE_COUNT 3
#define SLOT_COUNT 64
#define STREAMLINE_IID_START 0xadec44e2
#define SET(type, method, function) (vtables[type##_kind][offsetof(type##Vtbl, method) / sizeof(void *)] = (function))

enum {
    IDXGIAdapter3_kind,
    IDXGISwapChain_kind,
    IUnknown_kind,
    KIND_COUNT,
};

struct object {
    void **vtable;
    UINT number;
    void *base; /* of a proxy */
};

static void *vtables[KIND_COUNT][SLOT_COUNT];
static struct object adapters[DEVICE_COUNT];

static HRESULT WINAPI accept_call(void)
{
    return S_OK;
}

static HRESULT WINAPI refuse_call(void)
{
    return E_FAIL;
}

static HRESULT WINAPI query(struct object *self, REFIID iid, void **view)
{
    *view = iid->Data1 == STREAMLINE_IID_START ? self->base : self;
    return *view ? S_OK : E_NOINTERFACE;
}

static HRESULT WINAPI keep_interface(void *self, REFGUID guid, IUnknown *data)
{
    (void)self, (void)guid;
    IUnknown_AddRef(data);
    return S_OK;
}

static HRESULT WINAPI describe(struct object *self, DXGI_ADAPTER_DESC *desc)
{
    *desc = (DXGI_ADAPTER_DESC){.Description = {'G', 'P', 'U', ' ', '0' + self->number}, .AdapterLuid = {self->number}};
    return S_OK;
}

static HRESULT WINAPI get_driver(struct object *self, REFGUID guid, LARGE_INTEGER *version)
{
    (void)guid;
    version->QuadPart = (LONGLONG)self->number << 48;
    return S_OK;
}

static HRESULT WINAPI get_memory(struct object *self, UINT node, UINT group, DXGI_QUERY_VIDEO_MEMORY_INFO *info)
{
    (void)node, (void)group;
    *info = (DXGI_QUERY_VIDEO_MEMORY_INFO){.Budget = (self->number + 1ull) << 30, .CurrentUsage = self->number};
    return S_OK;
}

static HRESULT WINAPI find_adapter(void *factory, LUID luid, REFIID iid, struct object **adapter)
{
    (void)factory, (void)iid;
    *adapter = &adapters[luid.LowPart];
    **adapter = (struct object){vtables[IDXGIAdapter3_kind], luid.LowPart};
    return S_OK;
}

static HRESULT WINAPI create_swap_chain(void *factory, void *queue, void *window, void *desc, void *full_screen,
                                        void *output, struct object **out)
{
    static struct object chain = {vtables[IDXGISwapChain_kind]};

    (void)factory, (void)queue, (void)window, (void)desc, (void)full_screen, (void)output;
    *out = &chain;
    return S_OK;
}

static void set_up_dxgi(void)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        for (size_t slot = 0; slot < SLOT_COUNT; slot++)
            vtables[kind][slot] = kind == IUnknown_kind ? refuse_call : accept_call;
        vtables[kind][0] = query;
    }
    SET(IDXGIAdapter3, GetDesc, describe);
    SET(IDXGIAdapter3, CheckInterfaceSupport, get_driver);
    SET(IDXGIAdapter3, QueryVideoMemoryInfo, get_memory);
    SET(IDXGISwapChain, SetPrivateDataInterface, keep_interface);
    hook_factory(FACTORY_SLOT(EnumAdapterByLuid), find_adapter);
    hook_factory(FACTORY_SLOT(CreateSwapChainForHwnd), create_swap_chain);
}

int main(int argc, char **argv)
{
    struct lane lanes[DEVICE_COUNT];

    if (argc != 2)
        return 2;
    set_up_dxgi();
    for (int i = 0; i < DEVICE_COUNT; i++) {
        device_open();
        lanes[i] = lane_open(D3D12_COMMAND_LIST_TYPE_DIRECT);
        record_two_passes(&lanes[i]);
    }
    struct object proxy = {vtables[IUnknown_kind], .base = lanes[1].queue};
    struct lane shown = lanes[1];
    if (!strcmp(argv[1], "streamline")) {
        check(LoadLibraryA("sl.dlss_g.dll") ? S_OK : E_FAIL);
        shown.queue = (ID3D12CommandQueue *)&proxy;
    }
    ID3D12CommandQueue_SetName(lanes[1].queue, L"Presenter");
    IDXGISwapChain3 *chain = swap_chain_open(&shown, 64, 64, 0);
    for (int frame = 0; frame < 2; frame++) {
        lane_submit(&lanes[1], 1);
        check(IDXGISwapChain3_Present(chain, 0, 0));
        lane_submit(&lanes[2], 1);
    }
    return 0;
}
