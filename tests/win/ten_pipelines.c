/* One pass of many pipelines, for the tests that look for the slow one. It takes no arguments, so that it can stand in
 * for a replayer too, and reads the variables FRAMES, PIPELINES, MARKED, SLOW_PIPELINE and SHADER_FOLDER.
 *
 * The pipelines share a vertex shader. The slow one, numbered from 0, draws more pixels: no shader and no count of
 * calls changes. Each pixel shader is saved in the folder as NUMBER.dxbc. */
#include "lanes.h"

#include <d3dcompiler.h>
#include <dxgi1_4.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CALL(method, ...) ID3D12GraphicsCommandList_##method(list, __VA_ARGS__)
#define PIPELINE_LIMIT 1000
#define SIZE 512
#define USUAL_SIZE 32
#define TRIANGLES 24
#define FORMAT DXGI_FORMAT_R8G8B8A8_UNORM

static ID3D12PipelineState *pipelines[PIPELINE_LIMIT];
static ID3D12RootSignature *root;
static D3D12_CPU_DESCRIPTOR_HANDLE view;
static D3D12_VERTEX_BUFFER_VIEW vertices;

static D3D12_SHADER_BYTECODE compile(const char *profile, const char *source)
{
    ID3DBlob *code;

    check(D3DCompile(source, strlen(source), NULL, NULL, NULL, "main", profile, 0, 0, &code, NULL));
    return (D3D12_SHADER_BYTECODE){ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code)};
}

static void create_pipeline(int number)
{
    static const D3D12_INPUT_ELEMENT_DESC input = {"POSITION", 0, DXGI_FORMAT_R32G32B32A32_FLOAT};
    char text[MAX_PATH];

    snprintf(text, sizeof(text), "float4 main() : SV_Target { return float4(0.%03d, 0.5, 0.0, 0.5); }", number);
    D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {
        root,
        compile("vs_5_0", "float4 main(float4 at : POSITION) : SV_Position { return at; }"),
        compile("ps_5_0", text),
        .BlendState.RenderTarget = {{TRUE, FALSE, D3D12_BLEND_SRC_ALPHA, D3D12_BLEND_INV_SRC_ALPHA, D3D12_BLEND_OP_ADD,
                                     D3D12_BLEND_ONE, D3D12_BLEND_ONE, D3D12_BLEND_OP_ADD, D3D12_LOGIC_OP_NOOP,
                                     D3D12_COLOR_WRITE_ENABLE_ALL}},
        .SampleMask = UINT_MAX,
        .RasterizerState = {D3D12_FILL_MODE_SOLID, D3D12_CULL_MODE_NONE, .DepthClipEnable = TRUE},
        .InputLayout = {&input, 1},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = 1,
        .RTVFormats = {FORMAT},
        .SampleDesc.Count = 1};

    check(
        ID3D12Device_CreateGraphicsPipelineState(device, &desc, &IID_ID3D12PipelineState, (void **)&pipelines[number]));
    if (!getenv("SHADER_FOLDER"))
        return;
    snprintf(text, sizeof(text), "%s/%d.dxbc", getenv("SHADER_FOLDER"), number);
    FILE *file = fopen(text, "wb");
    check(file && fwrite(desc.PS.pShaderBytecode, desc.PS.BytecodeLength, 1, file) && !fclose(file) ? S_OK : E_FAIL);
}

static ID3D12Resource *resource_new(D3D12_HEAP_TYPE heap, D3D12_RESOURCE_DESC desc, D3D12_RESOURCE_STATES state)
{
    ID3D12Resource *resource;

    desc.DepthOrArraySize = desc.MipLevels = desc.SampleDesc.Count = 1;
    check(ID3D12Device_CreateCommittedResource(device, &(D3D12_HEAP_PROPERTIES){heap}, 0, &desc, state, NULL,
                                               &IID_ID3D12Resource, (void **)&resource));
    return resource;
}

static void create_resources(void)
{
    static const float corners[3][4] = {{-1, -1, 0, 1}, {3, -1, 0, 1}, {-1, 3, 0, 1}};
    const D3D12_RESOURCE_DESC target = {D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                        0,
                                        SIZE,
                                        SIZE,
                                        .Format = FORMAT,
                                        .Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET};
    const D3D12_RESOURCE_DESC buffer = {D3D12_RESOURCE_DIMENSION_BUFFER, 0, TRIANGLES * sizeof(corners), 1,
                                        .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    ID3D12Resource *upload = resource_new(D3D12_HEAP_TYPE_UPLOAD, buffer, D3D12_RESOURCE_STATE_GENERIC_READ);
    ID3D12DescriptorHeap *heap;
    ID3DBlob *blob;
    char *mapped;

    check(ID3D12Resource_Map(upload, 0, NULL, (void **)&mapped));
    for (size_t i = 0; i < TRIANGLES; i++)
        memcpy(mapped + i * sizeof(corners), corners, sizeof(corners));
    ID3D12Resource_Unmap(upload, 0, NULL);
    vertices = (D3D12_VERTEX_BUFFER_VIEW){ID3D12Resource_GetGPUVirtualAddress(upload), buffer.Width, sizeof(*corners)};
    check(ID3D12Device_CreateDescriptorHeap(device, (&(D3D12_DESCRIPTOR_HEAP_DESC){D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1}),
                                            &IID_ID3D12DescriptorHeap, (void **)&heap));
    heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(heap, &view);
    ID3D12Device_CreateRenderTargetView(
        device, resource_new(D3D12_HEAP_TYPE_DEFAULT, target, D3D12_RESOURCE_STATE_RENDER_TARGET), NULL, view);
    check(D3D12SerializeRootSignature(
        &(D3D12_ROOT_SIGNATURE_DESC){.Flags = D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT},
        D3D_ROOT_SIGNATURE_VERSION_1, &blob, NULL));
    check(ID3D12Device_CreateRootSignature(device, 0, ID3D10Blob_GetBufferPointer(blob), ID3D10Blob_GetBufferSize(blob),
                                           &IID_ID3D12RootSignature, (void **)&root));
}

static void record_pass(ID3D12GraphicsCommandList *list, int count, int slow)
{
    CALL(SetGraphicsRootSignature, root);
    CALL(IASetPrimitiveTopology, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    CALL(IASetVertexBuffers, 0, 1, &vertices);
    CALL(OMSetRenderTargets, 1, &view, FALSE, NULL);
    CALL(RSSetViewports, 1, (&(D3D12_VIEWPORT){0, 0, SIZE, SIZE, 0, 1}));
    for (int i = 0; i < count; i++) {
        LONG side = i == slow ? SIZE : USUAL_SIZE;
        CALL(RSSetScissorRects, 1, (&(D3D12_RECT){0, 0, side, side}));
        CALL(SetPipelineState, pipelines[i]);
        CALL(DrawInstanced, 3 * TRIANGLES, 1, 0, 0);
    }
}

static int variable(const char *name, int otherwise)
{
    const char *value = getenv(name);

    return value ? strtol(value, NULL, 10) : otherwise;
}

int main(void)
{
    int count = variable("PIPELINES", 10), slow = variable("SLOW_PIPELINE", -1);
    bool is_marked = variable("MARKED", 0);

    if (count > PIPELINE_LIMIT)
        return 2;
    device_open();
    struct lane lane = lane_open(D3D12_COMMAND_LIST_TYPE_DIRECT);
    ID3D12GraphicsCommandList *list = lane.list;
    IDXGISwapChain3 *chain = swap_chain_open(&lane, 64, 64, 0);
    create_resources();
    for (int i = 0; i < count; i++)
        create_pipeline(i);
    for (int frames = variable("FRAMES", 20); frames > 0; frames--) {
        if (is_marked)
            CALL(BeginEvent, METADATA_TEXT, "Scene", sizeof("Scene"));
        record_pass(list, count, slow);
        if (is_marked)
            ID3D12GraphicsCommandList_EndEvent(list);
        check(ID3D12GraphicsCommandList_Close(list));
        ID3D12CommandQueue_ExecuteCommandLists(lane.queue, 1, (ID3D12CommandList **)&list);
        check(IDXGISwapChain3_Present(chain, 0, 0));
        lane_drain(&lane);
        lane_reset(&lane);
    }
    return 0;
}
