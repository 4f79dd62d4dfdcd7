/* What Wine 8 lacks, for the tests of inferred passes on tests/win/mock_gpu.c. A shader's bytecode is its name.
 *
 *     commands.exe kinds  one list with each kind of work and each way to make a pipeline, run twice
 *     commands.exe odd    null and out-of-range arguments, and calls out of order
 *     commands.exe fails  on Wine's own runtime: a pipeline, a resource and a Close that fail */
#include "lanes.h"

#include "base/util.h"

#define CALL(method, ...) ID3D12GraphicsCommandList6_##method(list, __VA_ARGS__)
#define CODE(name)             \
    {                          \
        name, sizeof(name) - 1 \
    }
#define TYPE(name) D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_##name
#define PART(type)                  \
    struct {                        \
        _Alignas(void *) UINT kind; \
        type value;                 \
    }
#define MESH_VERTICES 36

static ID3D12Device7 *device7;

static void *texture_new(UINT size, DXGI_FORMAT format)
{
    D3D12_RESOURCE_DESC desc = {D3D12_RESOURCE_DIMENSION_TEXTURE2D, 0, size, size, 1, 4, format, {1}};
    void *texture;

    check(ID3D12Device_CreateCommittedResource(device, NULL, 0, &desc, 0, NULL, &IID_ID3D12Resource, &texture));
    return texture;
}

static void *from_stream(void *stream, size_t size)
{
    void *pipeline;

    check(ID3D12Device7_CreatePipelineState(device7, (&(D3D12_PIPELINE_STATE_STREAM_DESC){size, stream}),
                                            &IID_ID3D12PipelineState, &pipeline));
    return pipeline;
}

static void *mesh_pipeline_new(void)
{
    struct {
        PART(UINT) mask;
        PART(D3D12_SHADER_BYTECODE) pixel;
        PART(D3D12_BLEND_DESC) blend;
        PART(D3D12_DEPTH_STENCIL_DESC2) depth;
        PART(struct D3D12_RT_FORMAT_ARRAY) formats;
        PART(D3D12_SHADER_BYTECODE) mesh, task;
    } stream = {{TYPE(SAMPLE_MASK)},     {TYPE(PS), CODE("pixel")},     {TYPE(BLEND)},
                {TYPE(DEPTH_STENCIL2)},  {TYPE(RENDER_TARGET_FORMATS)}, {TYPE(MS), CODE("mesh")},
                {TYPE(AS), CODE("task")}};

    return from_stream(&stream, sizeof(stream));
}

static void *state_object_new(const D3D12_STATE_SUBOBJECT *parts, UINT count)
{
    D3D12_STATE_OBJECT_DESC desc = {D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE, count, parts};
    void *state_object;

    check(ID3D12Device7_CreateStateObject(device7, &desc, &IID_ID3D12StateObject, &state_object));
    return state_object;
}

static void record_draws(ID3D12GraphicsCommandList6 *list, ID3D12PipelineLibrary *library)
{
    D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {.VS = CODE("vertex"), .PS = CODE("bundled")};
    D3D12_RENDER_TARGET_VIEW_DESC second_mip = {DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, D3D12_RTV_DIMENSION_TEXTURE2D,
                                                .Texture2D.MipSlice = 1};
    D3D12_RENDER_PASS_RENDER_TARGET_DESC color = {{1}, {D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR}};
    D3D12_RENDER_PASS_DEPTH_STENCIL_DESC depth = {{2}};
    struct lane bundle = lane_open(D3D12_COMMAND_LIST_TYPE_BUNDLE);
    void *bundled;

    check(ID3D12PipelineLibrary_LoadGraphicsPipeline(library, L"", &desc, &IID_ID3D12PipelineState, &bundled));
    ID3D12GraphicsCommandList_SetPipelineState(bundle.list, bundled);
    for (int i = 0; i < 2; i++)
        ID3D12GraphicsCommandList_DrawInstanced(bundle.list, MESH_VERTICES, 1, 0, 0);
    check(ID3D12GraphicsCommandList_Close(bundle.list));
    ID3D12Device_CreateRenderTargetView(device, texture_new(256, DXGI_FORMAT_R8G8B8A8_TYPELESS), &second_mip,
                                        color.cpuDescriptor);
    ID3D12Device_CreateDepthStencilView(device, texture_new(128, DXGI_FORMAT_D16_UNORM), NULL, depth.cpuDescriptor);

    CALL(BeginRenderPass, 1, &color, &depth, D3D12_RENDER_PASS_FLAG_SUSPENDING_PASS);
    CALL(SetPipelineState, mesh_pipeline_new());
    CALL(DispatchMesh, 1, 1, 1);
    CALL(ExecuteIndirect, NULL, 1, NULL, 0, NULL, 0);
    ID3D12GraphicsCommandList6_EndRenderPass(list);
    CALL(BeginRenderPass, 1, &color, &depth, D3D12_RENDER_PASS_FLAG_RESUMING_PASS);
    CALL(ExecuteBundle, bundle.list);
    CALL(DrawInstanced, MESH_VERTICES, 1, 0, 0);
    ID3D12GraphicsCommandList6_EndRenderPass(list);
}

static void record_kinds(ID3D12GraphicsCommandList6 *list)
{
    D3D12_COMPUTE_PIPELINE_STATE_DESC compute = {.CS = CODE("compute")};
    D3D12_DXIL_LIBRARY_DESC rays = {CODE("rays")};
    D3D12_STATE_SUBOBJECT part = {D3D12_STATE_SUBOBJECT_TYPE_DXIL_LIBRARY, &rays};
    void *library, *loaded, *texture = texture_new(64, DXGI_FORMAT_R32_FLOAT);

    check(ID3D12Device7_CreatePipelineLibrary(device7, NULL, 0, &IID_ID3D12PipelineLibrary, &library));
    check(ID3D12PipelineLibrary_LoadComputePipeline((ID3D12PipelineLibrary *)library, L"", &compute,
                                                    &IID_ID3D12PipelineState, &loaded));
    record_draws(list, library);
    CALL(SetPipelineState, loaded);
    CALL(ExecuteIndirect, NULL, 1, NULL, 0, NULL, 0);
    CALL(Dispatch, 1, 1, 1);
    CALL(BuildRaytracingAccelerationStructure, NULL, 0, NULL);
    CALL(SetPipelineState1, state_object_new((D3D12_STATE_SUBOBJECT[]){part, part}, 2));
    CALL(DispatchRays, NULL);
    CALL(ResolveSubresource, texture, 0, texture, 0, 0);
    CALL(CopyResource, texture, texture);
    CALL(ClearUnorderedAccessViewUint, (D3D12_GPU_DESCRIPTOR_HANDLE){0}, (D3D12_CPU_DESCRIPTOR_HANDLE){0}, texture,
         NULL, 0, NULL);
}

static void record_odd(ID3D12GraphicsCommandList6 *list)
{
    D3D12_CPU_DESCRIPTOR_HANDLE none = {0}, wild[D3D12_SIMULTANEOUS_RENDER_TARGET_COUNT] = {{1}, {SIZE_MAX}};
    D3D12_RENDER_TARGET_VIEW_DESC far_mip = {UINT_MAX, D3D12_RTV_DIMENSION_TEXTURE2D, .Texture2D.MipSlice = UINT_MAX};
    PART(D3D12_SHADER_BYTECODE) empty = {TYPE(CS), {NULL, 100}};
    D3D12_STATE_SUBOBJECT parts[] = {
        {D3D12_STATE_SUBOBJECT_TYPE_DXIL_LIBRARY},
        {D3D12_STATE_SUBOBJECT_TYPE_EXISTING_COLLECTION, &(D3D12_EXISTING_COLLECTION_DESC){0}}};
    void *pipelines[] = {NULL,
                         from_stream(NULL, 100),
                         from_stream(&empty, sizeof(empty)),
                         from_stream(&empty, sizeof(UINT)),
                         from_stream(&(UINT){UINT_MAX}, sizeof(UINT)),
                         state_object_new(NULL, 2),
                         state_object_new(parts, 2)};

    ID3D12Device_CreateRenderTargetView(device, NULL, NULL, wild[1]);
    ID3D12Device_CreateDepthStencilView(device, texture_new(0, 0), NULL, none);
    ID3D12Device_CreateRenderTargetView(device, texture_new(1, 0), &far_mip, wild[0]);
    ID3D12Device_CopyDescriptors(device, 1, NULL, NULL, 0, NULL, NULL, D3D12_DESCRIPTOR_HEAP_TYPE_RTV);
    ID3D12Device_CopyDescriptorsSimple(device, 1, wild[0], wild[0], D3D12_DESCRIPTOR_HEAP_TYPE_RTV);
    ID3D12Device_CopyDescriptorsSimple(device, 1, none, none, D3D12_DESCRIPTOR_HEAP_TYPE_DSV);
    CALL(OMSetRenderTargets, 3, NULL, TRUE, &none);
    CALL(BeginRenderPass, 2, NULL, NULL, 0);
    ID3D12GraphicsCommandList6_EndRenderPass(list);
    ID3D12GraphicsCommandList6_EndEvent(list);
    for (int i = 0; i < 2 * D3D12_SIMULTANEOUS_RENDER_TARGET_COUNT; i++)
        CALL(ClearRenderTargetView, wild[0], NULL, 0, NULL);
    CALL(CopyResource, NULL, NULL);
    CALL(CopyTextureRegion, NULL, 0, 0, 0, NULL, NULL);
    CALL(OMSetRenderTargets, UINT_MAX, wild, TRUE, wild);
    for (size_t i = 0; i < COUNT_OF(pipelines); i++) {
        CALL(SetPipelineState, pipelines[i]);
        CALL(ExecuteIndirect, NULL, 0, NULL, 0, NULL, 0);
    }
    CALL(ClearState, NULL);
    CALL(DrawInstanced, 3, 0, 0, 0);
}

static bool calls_fail(ID3D12GraphicsCommandList *list)
{
    D3D12_COMPUTE_PIPELINE_STATE_DESC compute = {.CS = CODE("no shader")};
    D3D12_HEAP_PROPERTIES heap = {D3D12_HEAP_TYPE_DEFAULT};
    D3D12_RESOURCE_DESC desc = {D3D12_RESOURCE_DIMENSION_BUFFER, .Width = 1, .Height = 2};
    void *made;

    check(ID3D12GraphicsCommandList_Close(list));
    return FAILED(ID3D12Device_CreateComputePipelineState(device, &compute, &IID_ID3D12PipelineState, &made)) &&
           FAILED(ID3D12Device_CreateCommittedResource(device, &heap, 0, &desc, 0, NULL, &IID_ID3D12Resource, &made)) &&
           FAILED(ID3D12GraphicsCommandList_Close(list));
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    device_open();
    struct lane lane = lane_open(D3D12_COMMAND_LIST_TYPE_DIRECT);
    if (!strcmp(argv[1], "fails"))
        return !calls_fail(lane.list);
    device7 = view_of(device, &IID_ID3D12Device7);
    (strcmp(argv[1], "odd") ? record_kinds : record_odd)(view_of(lane.list, &IID_ID3D12GraphicsCommandList6));
    check(ID3D12GraphicsCommandList_Close(lane.list));
    for (int i = 0; i < 2; i++)
        lane_submit(&lane, 1);
    lane_drain(&lane);
    return 0;
}
