/* A game's DLL whose constructor registers a provider, under the loader's lock. It never unregisters. */
#include "etw_provider.h"

static struct test_provider provider = TEST_PROVIDER(PROVIDER_NUMBER);

__declspec(dllexport) void plugin_write(USHORT id);

__attribute__((constructor)) static void construct(void)
{
    test_provider_register(&provider);
}

void plugin_write(USHORT id)
{
    test_provider_write(&provider, id);
}

#ifdef IMPORTS_DIRECT3D
/* The import makes the loader start the proxy before this DLL. */
HRESULT WINAPI D3D12GetDebugInterface(REFIID iid, void **debug);
__declspec(dllexport) void *plugin_direct3d = D3D12GetDebugInterface;
#endif
