/* A game under an overlay like Steam's. For each new swap chain whose vtable lies in dxgi.dll, the overlay detours the
 * code that the Present slot holds, and keeps one global original. Prints how many presents it saw.
 *
 *     overlay.exe first|last|both  whether its hook on the factory came before the recorder's, or after it */
#include "factory_hook.h"

#include "base/util.h"

#define CHAIN_COUNT 4
#define JUMP_SIZE 5
#define DEPTH_LIMIT 8
#define GRANULARITY 0x10000

typedef HRESULT WINAPI present_method(void *chain, UINT interval, UINT flags);

static uint8_t *original, displaced[JUMP_SIZE];
static swap_chain_creator *below[2];
static int presents;

static void swap_jump(void)
{
    uint8_t held[JUMP_SIZE];

    memcpy(held, original, JUMP_SIZE);
    memcpy(original, displaced, JUMP_SIZE);
    memcpy(displaced, held, JUMP_SIZE);
}

/* Taking the jump out for the call does what a trampoline would, on one thread. */
static HRESULT WINAPI present(void *chain, UINT interval, UINT flags)
{
    static int depth;

    check(depth < DEPTH_LIMIT ? S_OK : E_FAIL);
    presents++;
    if (!depth++)
        swap_jump();
    HRESULT result = ((present_method *)original)(chain, interval, flags);
    if (!--depth)
        swap_jump();
    return result;
}

static void detour(uint8_t *function)
{
    static const uint8_t jump_to_following_address[] = {0xff, 0x25, 0, 0, 0, 0};
    present_method *target = present;
    uint8_t *relay = NULL;
    DWORD protection;

    for (uint8_t *near_by = function; !relay; near_by += GRANULARITY)
        relay = VirtualAlloc(near_by, 1, MEM_COMMIT | MEM_RESERVE, PAGE_EXECUTE_READWRITE);
    memcpy(relay, jump_to_following_address, sizeof(jump_to_following_address));
    memcpy(relay + sizeof(jump_to_following_address), &target, sizeof(target));

    int32_t distance = (int32_t)(relay - function - JUMP_SIZE);
    displaced[0] = 0xe9;
    memcpy(displaced + 1, &distance, sizeof(distance));
    check(VirtualProtect(function, JUMP_SIZE, PAGE_EXECUTE_READWRITE, &protection) ? S_OK : E_FAIL);
    original = function;
    swap_jump();
}

static HRESULT meet(HRESULT result, IDXGISwapChain1 **chain)
{
    MEMORY_BASIC_INFORMATION region;

    check(result);
    VirtualQuery((*chain)->lpVtbl, &region, sizeof(region));
    if (region.AllocationBase == GetModuleHandleA("dxgi.dll") && (void *)(*chain)->lpVtbl->Present != original)
        detour((void *)(*chain)->lpVtbl->Present);
    return result;
}

#define DEFINE_CREATOR(name, index)                                                                                    \
    static HRESULT WINAPI name(void *factory, IUnknown *queue, HWND window, const void *desc, const void *full_screen, \
                               void *output, IDXGISwapChain1 **chain)                                                  \
    {                                                                                                                  \
        return meet(below[index](factory, queue, window, desc, full_screen, output, chain), chain);                    \
    }

DEFINE_CREATOR(create_early, 0)
DEFINE_CREATOR(create_late, 1)

int main(int argc, char **argv)
{
    IDXGISwapChain3 *chains[CHAIN_COUNT];

    if (argc != 2)
        return 2;
    if (strcmp(argv[1], "last") != 0)
        below[0] = hook_factory(FACTORY_SLOT(CreateSwapChainForHwnd), create_early);
    device_open();
    if (strcmp(argv[1], "first") != 0)
        below[1] = hook_factory(FACTORY_SLOT(CreateSwapChainForHwnd), create_late);
    struct lane lane = lane_open(D3D12_COMMAND_LIST_TYPE_DIRECT);
    for (int i = 0; i < CHAIN_COUNT; i++) {
        chains[i] = swap_chain_open(&lane, 64, 64, 0);
        check(IDXGISwapChain3_Present(chains[i], 0, 0));
        check(IDXGISwapChain3_Present(chains[0], 0, 0));
        lane_drain(&lane);
    }
    printf("%d\n", presents);
    return 0;
}
