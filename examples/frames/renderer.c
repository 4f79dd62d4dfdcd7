#include "renderer.h"

#include "../truth.h"
#include "shadow_shader.h"

#include <math.h>

#define SCREEN_VERTICES 3
#define DISC_SIDES 24
#define DISC_VERTICES (3 * DISC_SIDES)
#define TURN 6.2831853f
#define FRAMES_A_TURN 120
#define COMMON D3D12_RESOURCE_STATE_COMMON
#define RENDER_TARGET D3D12_RESOURCE_STATE_RENDER_TARGET
#define SHADER_INPUT D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER
#define SHADER_OUTPUT D3D12_RESOURCE_STATE_UNORDERED_ACCESS
#define SHADOW_BUFFER_SIZE 65536

const float renderer_background[4] = {0.15f, 0.2f, 0.3f, 1};

static D3D12_CPU_DESCRIPTOR_HANDLE create_target_descriptor(const struct gpu *gpu)
{
    D3D12_DESCRIPTOR_HEAP_DESC desc = {D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1};
    D3D12_CPU_DESCRIPTOR_HANDLE handle;
    ID3D12DescriptorHeap *heap;

    CHECK(ID3D12Device_CreateDescriptorHeap(gpu->device, &desc, &IID_ID3D12DescriptorHeap, (void **)&heap));
    heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(heap, &handle);
    return handle;
}

static void create_buffers(struct renderer *renderer)
{
    const struct gpu *gpu = renderer->gpu;

    for (int i = 0; i < SLOTS; i++) {
        renderer->shadows[i] = gpu_buffer(gpu, L"Shadows", D3D12_HEAP_TYPE_DEFAULT, SHADOW_BUFFER_SIZE, NULL);
        if (renderer->options->checksum || renderer->options->picture) {
            renderer->readbacks[i] = gpu_buffer(gpu, L"Pixels", D3D12_HEAP_TYPE_READBACK, WIDTH * HEIGHT * PIXEL_SIZE,
                                                (void **)&renderer->pixels[i]);
        }
    }
}

/* A triangle that covers the screen, then a disc. */
static void create_vertices(struct renderer *renderer)
{
    struct corner {
        float x, y;
    } * corners;
    UINT size = (SCREEN_VERTICES + DISC_VERTICES) * sizeof(*corners);
    ID3D12Resource *buffer = gpu_buffer(renderer->gpu, L"Vertices", D3D12_HEAP_TYPE_UPLOAD, size, (void **)&corners);

    *corners++ = (struct corner){-1, -1};
    *corners++ = (struct corner){-1, 3};
    *corners++ = (struct corner){3, -1};
    for (int side = 0; side < DISC_SIDES; side++) {
        float from = TURN * side / DISC_SIDES, to = TURN * (side + 1) / DISC_SIDES;

        *corners++ = (struct corner){0, 0};
        *corners++ = (struct corner){cosf(from), sinf(from)};
        *corners++ = (struct corner){cosf(to), sinf(to)};
    }
    renderer->vertices =
        (D3D12_VERTEX_BUFFER_VIEW){ID3D12Resource_GetGPUVirtualAddress(buffer), size, sizeof(*corners)};
}

void renderer_create(struct renderer *renderer, const struct gpu *gpu, const struct options *options)
{
    *renderer = (struct renderer){.gpu = gpu, .options = options};
    pipelines_create(&renderer->pipelines, gpu);
    list_create(&renderer->lists[LIST_SHADOWS], gpu, gpu->compute, L"Shadow list", options);
    list_create(&renderer->lists[LIST_GEOMETRY], gpu, gpu->direct, L"Geometry list", options);
    list_create(&renderer->lists[LIST_SHADING], gpu, gpu->direct, L"Shading list", options);
    renderer->shadows_done = fence_create(gpu, L"Shadows done");
    renderer->frame_done = fence_create(gpu, L"Frame done");
    renderer->target = create_target_descriptor(gpu);
    create_buffers(renderer);
    create_vertices(renderer);
}

struct constants renderer_whole_screen(unsigned frame)
{
    float angle = TURN * (frame % FRAMES_A_TURN) / FRAMES_A_TURN;

    return (struct constants){{0, 0, 1, 1}, {cosf(angle), sinf(angle)}};
}

struct constants renderer_sphere(const struct constants *screen, unsigned index, unsigned draws)
{
    unsigned columns = (unsigned)ceil(sqrt(draws * 1.5)), row = index / columns, column = index % columns;
    float step = 2.0f / (float)columns, aspect = (float)WIDTH / HEIGHT, radius = 0.45f * step;
    float x = step * (column + 0.5f) - 1, y = 0.9f - step * aspect * (row + 0.5f);

    return (struct constants){{x, y, radius, radius * aspect},
                              {screen->value[0], screen->value[1], (float)index / draws}};
}

static void draw_shadows(struct renderer *renderer, unsigned frame)
{
    struct list *list = &renderer->lists[LIST_SHADOWS];
    ID3D12GraphicsCommandList *commands = list->commands;
    struct constants constants = renderer_whole_screen(frame);
    unsigned slot = frame % SLOTS;
    ID3D12Resource *shadows = renderer->shadows[slot];

    list_open(list, slot);
    list_begin_pass(list, PASS_SHADOWS);
    gpu_transition(commands, shadows, COMMON, SHADER_OUTPUT);
    ID3D12GraphicsCommandList_SetComputeRootSignature(commands, renderer->pipelines.root);
    ID3D12GraphicsCommandList_SetPipelineState(commands, renderer->pipelines.shadows);
    ID3D12GraphicsCommandList_SetComputeRoot32BitConstants(commands, ROOT_CONSTANTS, sizeof(constants) / 4, &constants,
                                                           0);
    ID3D12GraphicsCommandList_SetComputeRootUnorderedAccessView(commands, ROOT_SHADOW_OUT,
                                                                ID3D12Resource_GetGPUVirtualAddress(shadows));
    ID3D12GraphicsCommandList_Dispatch(commands, WIDTH / SHADOW_GROUP_SIZE, HEIGHT / SHADOW_GROUP_SIZE,
                                       renderer->options->scene.repeats[PASS_SHADOWS]);
    truth_count(COUNT_DISPATCHES);
    gpu_transition(commands, shadows, SHADER_OUTPUT, COMMON);
    list_end_pass(list, PASS_SHADOWS);
    list_submit(list);
}

static void open_graphics(struct renderer *renderer, struct list *list, unsigned frame)
{
    ID3D12GraphicsCommandList *commands = list->commands;

    list_open(list, frame % SLOTS);
    ID3D12GraphicsCommandList_SetGraphicsRootSignature(commands, renderer->pipelines.root);
    ID3D12GraphicsCommandList_IASetPrimitiveTopology(commands, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D12GraphicsCommandList_IASetVertexBuffers(commands, 0, 1, &renderer->vertices);
    ID3D12GraphicsCommandList_RSSetViewports(commands, 1, (&(D3D12_VIEWPORT){0, 0, WIDTH, HEIGHT, 0, 1}));
    ID3D12GraphicsCommandList_RSSetScissorRects(commands, 1, (&(D3D12_RECT){0, 0, WIDTH, HEIGHT}));
    ID3D12GraphicsCommandList_OMSetRenderTargets(commands, 1, &renderer->target, FALSE, NULL);
}

static void set_constants(const struct list *list, struct constants constants)
{
    ID3D12GraphicsCommandList_SetGraphicsRoot32BitConstants(list->commands, ROOT_CONSTANTS, sizeof(constants) / 4,
                                                            &constants, 0);
}

static void draw_geometry(struct renderer *renderer, unsigned frame)
{
    struct list *list = &renderer->lists[LIST_GEOMETRY];
    struct constants screen = renderer_whole_screen(frame);
    unsigned draws = renderer->options->draws;

    open_graphics(renderer, list, frame);
    list_begin_pass(list, PASS_GBUFFER);
    gpu_transition(list->commands, renderer->back_buffer, COMMON, RENDER_TARGET);
    ID3D12GraphicsCommandList_ClearRenderTargetView(list->commands, renderer->target, renderer_background, 0, NULL);
    ID3D12GraphicsCommandList_SetPipelineState(list->commands, renderer->pipelines.gbuffer);
    for (unsigned i = 0; i < draws; i++) {
        set_constants(list, renderer_sphere(&screen, i, draws));
        ID3D12GraphicsCommandList_DrawInstanced(list->commands, DISC_VERTICES,
                                                renderer->options->scene.repeats[PASS_GBUFFER], SCREEN_VERTICES, 0);
        truth_count(COUNT_DRAWS);
    }
    list_end_pass(list, PASS_GBUFFER);
    list_submit(list);
}

static void cover_screen(const struct renderer *renderer, const struct list *list, enum pass pass,
                         ID3D12PipelineState *pipeline)
{
    ID3D12GraphicsCommandList_SetPipelineState(list->commands, pipeline);
    ID3D12GraphicsCommandList_DrawInstanced(list->commands, SCREEN_VERTICES, renderer->options->scene.repeats[pass], 0,
                                            0);
    truth_count(COUNT_DRAWS);
}

static void draw_lighting(const struct renderer *renderer, struct list *list)
{
    ID3D12Resource *shadows = renderer->shadows[list->slot];

    list_begin_pass(list, PASS_LIGHTING);
    gpu_transition(list->commands, shadows, COMMON, SHADER_INPUT);
    ID3D12GraphicsCommandList_SetGraphicsRootConstantBufferView(list->commands, ROOT_SHADOW_IN,
                                                                ID3D12Resource_GetGPUVirtualAddress(shadows));
    cover_screen(renderer, list, PASS_LIGHTING, renderer->pipelines.lighting);
    gpu_transition(list->commands, shadows, SHADER_INPUT, COMMON);

    list_begin_pass(list, PASS_HIGHLIGHTS);
    cover_screen(renderer, list, PASS_HIGHLIGHTS, renderer->pipelines.highlights);
    list_end_pass(list, PASS_HIGHLIGHTS);
    list_end_pass(list, PASS_LIGHTING);
}

static void read_back(const struct list *list, ID3D12Resource *texture, ID3D12Resource *buffer)
{
    D3D12_TEXTURE_COPY_LOCATION from = {texture, D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX};
    D3D12_TEXTURE_COPY_LOCATION to = {
        buffer, D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
        .PlacedFootprint.Footprint = {PIXEL_FORMAT, WIDTH, HEIGHT, 1, WIDTH * PIXEL_SIZE}};

    gpu_transition(list->commands, texture, COMMON, D3D12_RESOURCE_STATE_COPY_SOURCE);
    ID3D12GraphicsCommandList_CopyTextureRegion(list->commands, &to, 0, 0, 0, &from, NULL);
    gpu_transition(list->commands, texture, D3D12_RESOURCE_STATE_COPY_SOURCE, COMMON);
}

static void draw_shading(struct renderer *renderer, unsigned frame)
{
    struct list *list = &renderer->lists[LIST_SHADING];
    ID3D12Resource *back = renderer->back_buffer;

    open_graphics(renderer, list, frame);
    set_constants(list, renderer_whole_screen(frame));
    draw_lighting(renderer, list);

    list_begin_pass(list, PASS_POST);
    cover_screen(renderer, list, PASS_POST, renderer->pipelines.post);
    gpu_transition(list->commands, back, RENDER_TARGET, COMMON);
    list_end_pass(list, PASS_POST);
    if (renderer->readbacks[list->slot])
        read_back(list, back, renderer->readbacks[list->slot]);
    list_submit(list);
}

void renderer_draw(struct renderer *renderer, unsigned frame)
{
    const struct gpu *gpu = renderer->gpu;

    renderer->back_buffer = gpu->back_buffers[IDXGISwapChain3_GetCurrentBackBufferIndex(gpu->swap_chain)];
    for (unsigned i = 0; i < max(renderer->options->descriptors, 1); i++) {
        ID3D12Device_CreateRenderTargetView(gpu->device, renderer->back_buffer, NULL, renderer->target);
        truth_count(COUNT_DESCRIPTORS);
    }
    draw_geometry(renderer, frame);
    draw_shadows(renderer, frame);
    fence_queue_signal(&renderer->shadows_done, gpu->compute, frame);
    fence_queue_wait(&renderer->shadows_done, gpu->direct, frame);
    draw_shading(renderer, frame);
    fence_queue_signal(&renderer->frame_done, gpu->direct, frame);
}
