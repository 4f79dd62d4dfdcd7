#include "scene.h"

#include <d3dcompiler.h>
#include <dxparity.h>
#include <string.h>

#define TARGET_SIZE 16
#define METADATA_TEXT 1

static D3D12_SHADER_BYTECODE compile(const char *source, const char *profile)
{
    ID3DBlob *code;

    CHECK(D3DCompile(source, strlen(source), profile, NULL, NULL, "main", profile, 0, 0, &code, NULL));
    return (D3D12_SHADER_BYTECODE){ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code)};
}

static void create_pipeline(struct scene *scene)
{
    ID3DBlob *blob;

    CHECK(D3D12SerializeRootSignature(&(D3D12_ROOT_SIGNATURE_DESC){0}, D3D_ROOT_SIGNATURE_VERSION_1, &blob, NULL));
    CHECK(ID3D12Device_CreateRootSignature(scene->gpu.device, 0, ID3D10Blob_GetBufferPointer(blob),
                                           ID3D10Blob_GetBufferSize(blob), &IID_ID3D12RootSignature,
                                           (void **)&scene->root));
    D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {
        .pRootSignature = scene->root,
        .VS = compile("float4 main() : SV_Position { return float4(0.0, 0.0, 0.0, 1.0); }", "vs_5_0"),
        .PS = compile("float4 main() : SV_Target { return float4(1.0, 1.0, 1.0, 1.0); }", "ps_5_0"),
        .BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL,
        .SampleMask = UINT_MAX,
        .RasterizerState = {D3D12_FILL_MODE_SOLID, D3D12_CULL_MODE_NONE, .DepthClipEnable = TRUE},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = 1,
        .RTVFormats[0] = PIXEL_FORMAT,
        .SampleDesc.Count = 1,
    };
    CHECK(ID3D12Device_CreateGraphicsPipelineState(scene->gpu.device, &desc, &IID_ID3D12PipelineState,
                                                   (void **)&scene->pipeline));
    gpu_name(scene->pipeline, L"Objects");
}

static void create_target(struct scene *scene)
{
    D3D12_RESOURCE_DESC desc = {.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                .Width = TARGET_SIZE,
                                .Height = TARGET_SIZE,
                                .DepthOrArraySize = 1,
                                .MipLevels = 1,
                                .Format = PIXEL_FORMAT,
                                .SampleDesc.Count = 1,
                                .Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET};
    D3D12_DESCRIPTOR_HEAP_DESC views = {D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1};
    ID3D12Device *device = scene->gpu.device;
    ID3D12DescriptorHeap *heap;
    ID3D12Resource *texture;

    CHECK(ID3D12Device_CreateCommittedResource(device, &(D3D12_HEAP_PROPERTIES){D3D12_HEAP_TYPE_DEFAULT}, 0, &desc,
                                               D3D12_RESOURCE_STATE_RENDER_TARGET, NULL, &IID_ID3D12Resource,
                                               (void **)&texture));
    CHECK(ID3D12Device_CreateDescriptorHeap(device, &views, &IID_ID3D12DescriptorHeap, (void **)&heap));
    heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(heap, &scene->target);
    ID3D12Device_CreateRenderTargetView(device, texture, NULL, scene->target);
}

void scene_open(struct scene *scene, bool has_window)
{
    const D3D12_COMMAND_LIST_TYPE type = D3D12_COMMAND_LIST_TYPE_DIRECT;
    struct gpu *gpu = &scene->gpu;

    if (has_window) {
        gpu_open(gpu, D3D12CreateDevice);
    } else {
        IDXGIFactory1 *factory; /* every game has one, and with it the driver in its memory */

        CHECK(CreateDXGIFactory1(&IID_IDXGIFactory1, (void **)&factory));
        CHECK(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&gpu->device));
        CHECK(ID3D12Device_CreateCommandQueue(gpu->device, &(D3D12_COMMAND_QUEUE_DESC){type}, &IID_ID3D12CommandQueue,
                                              (void **)&gpu->direct));
        gpu_name(gpu->direct, L"Direct queue");
    }
    scene->fence = fence_create(gpu, L"Frame fence");
    create_pipeline(scene);
    create_target(scene);
    for (unsigned i = 0; i < scene->list_count; i++) {
        for (unsigned slot = 0; slot < FRAMES_IN_FLIGHT; slot++)
            CHECK(ID3D12Device_CreateCommandAllocator(gpu->device, type, &IID_ID3D12CommandAllocator,
                                                      (void **)&scene->allocators[slot][i]));
        CHECK(ID3D12Device_CreateCommandList(gpu->device, 0, type, scene->allocators[0][i], NULL,
                                             &IID_ID3D12GraphicsCommandList, (void **)&scene->lists[i]));
        CHECK(ID3D12GraphicsCommandList_Close(scene->lists[i]));
    }
}

void scene_record(const struct scene *scene, UINT64 frame, unsigned index)
{
    static const char *const passes[] = {"Depth", "Shadows", "GBuffer", "Decals", "Lighting", "Particles"};
    const char *pass = passes[index * ARRAYSIZE(passes) / scene->list_count];
    ID3D12CommandAllocator *allocator = scene->allocators[frame % FRAMES_IN_FLIGHT][index];
    ID3D12GraphicsCommandList *list = scene->lists[index];

    CHECK(ID3D12CommandAllocator_Reset(allocator));
    CHECK(ID3D12GraphicsCommandList_Reset(list, allocator, scene->pipeline));
    ID3D12GraphicsCommandList_BeginEvent(list, METADATA_TEXT, pass, strlen(pass) + 1);
    ID3D12GraphicsCommandList_SetGraphicsRootSignature(list, scene->root);
    ID3D12GraphicsCommandList_OMSetRenderTargets(list, 1, &scene->target, FALSE, NULL);
    ID3D12GraphicsCommandList_RSSetViewports(list, 1, (&(D3D12_VIEWPORT){0, 0, TARGET_SIZE, TARGET_SIZE, 0, 1}));
    ID3D12GraphicsCommandList_RSSetScissorRects(list, 1, (&(D3D12_RECT){0, 0, TARGET_SIZE, TARGET_SIZE}));
    ID3D12GraphicsCommandList_IASetPrimitiveTopology(list, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    for (unsigned draw = index; draw < scene->draw_count; draw += scene->list_count)
        ID3D12GraphicsCommandList_DrawInstanced(list, 0, 1, 0, 0);
    ID3D12GraphicsCommandList_EndEvent(list);
    CHECK(ID3D12GraphicsCommandList_Close(list));
}

void scene_submit(const struct scene *scene, UINT64 frame, unsigned submissions)
{
    const struct gpu *gpu = &scene->gpu;

    for (unsigned i = 0, first = 0; i < submissions; i++) {
        unsigned end = (i + 1) * scene->list_count / submissions;

        if (end > first)
            ID3D12CommandQueue_ExecuteCommandLists(gpu->direct, end - first,
                                                   (ID3D12CommandList **)scene->lists + first);
        first = end;
    }
    if (gpu->swap_chain)
        CHECK(IDXGISwapChain3_Present(gpu->swap_chain, 0, 0));
    else
        dxparity_frame();
    CHECK(ID3D12CommandQueue_Signal(gpu->direct, scene->fence.object, frame));
    fence_wait(&scene->fence, frame + 1 - FRAMES_IN_FLIGHT);
}
