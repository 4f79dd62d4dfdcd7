/* Locks each kind of Direct3D 9 resource once, with a delay planted below the recorder: the runtime's vtables are
 * patched first, through a device that the proxy does not see. Prints the resources' last reference counts. */
#include <windows.h>

#include <d3d9.h>
#include <stdio.h>
#include <stdlib.h>

#define DELAY_MS 60
#define SIZE 16
#define FORMAT D3DFMT_A8R8G8B8

struct resources {
    IDirect3DVertexBuffer9 *vertices;
    IDirect3DIndexBuffer9 *indices;
    IDirect3DTexture9 *texture;
    IDirect3DSurface9 *level;
};

static void check(HRESULT result)
{
    if (FAILED(result))
        exit(1);
}

static struct resources create(const char *library)
{
    IDirect3D9 *(WINAPI * open)(UINT) = (void *)GetProcAddress(LoadLibraryA(library), "Direct3DCreate9");
    HWND window = CreateWindowA("static", "", WS_POPUP, 0, 0, SIZE, SIZE, 0, 0, 0, 0);
    D3DPRESENT_PARAMETERS parameters = {.SwapEffect = D3DSWAPEFFECT_DISCARD, .Windowed = TRUE};
    IDirect3D9 *direct3d = open(D3D_SDK_VERSION);
    IDirect3DDevice9 *device;
    struct resources made;

    check(IDirect3D9_CreateDevice(direct3d, 0, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING, &parameters,
                                  &device));
    check(IDirect3DDevice9_CreateVertexBuffer(device, SIZE, 0, 0, D3DPOOL_MANAGED, &made.vertices, NULL));
    check(IDirect3DDevice9_CreateIndexBuffer(device, SIZE, 0, D3DFMT_INDEX16, D3DPOOL_MANAGED, &made.indices, NULL));
    check(IDirect3DDevice9_CreateTexture(device, SIZE, SIZE, 1, 0, FORMAT, D3DPOOL_MANAGED, &made.texture, NULL));
    check(IDirect3DTexture9_GetSurfaceLevel(made.texture, 0, &made.level));
    return made;
}

static HRESULT WINAPI lock_slowly(void)
{
    Sleep(DELAY_MS);
    return S_OK;
}

static void plant(const void *slot)
{
    DWORD protection;

    VirtualProtect((void *)slot, sizeof(void *), PAGE_READWRITE, &protection);
    *(void **)slot = lock_slowly;
    VirtualProtect((void *)slot, sizeof(void *), protection, &protection);
}

int main(void)
{
    struct resources below = create("C:\\windows\\system32\\d3d9.dll");
    char path[MAX_PATH];
    D3DLOCKED_RECT locked;
    void *data;

    plant(&below.vertices->lpVtbl->Lock);
    plant(&below.indices->lpVtbl->Lock);
    plant(&below.texture->lpVtbl->LockRect);
    plant(&below.level->lpVtbl->LockRect);

    GetFullPathNameA("d3d9.dll", sizeof(path), path, NULL);
    struct resources seen = create(path);
    check(IDirect3DVertexBuffer9_Lock(seen.vertices, 0, 0, &data, 0));
    check(IDirect3DIndexBuffer9_Lock(seen.indices, 0, 0, &data, 0));
    check(IDirect3DTexture9_LockRect(seen.texture, 0, &locked, NULL, 0));
    check(IDirect3DSurface9_LockRect(seen.level, &locked, NULL, 0));
    printf("%lu ", IDirect3DSurface9_Release(seen.level));
    printf("%lu\n", IDirect3DTexture9_Release(seen.texture));
    return 0;
}
