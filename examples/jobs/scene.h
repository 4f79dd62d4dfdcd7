/* What the workers record: many small lists, which draw nothing that can be seen. */
#pragma once

#include "../frames/gpu.h"

#define FRAMES_IN_FLIGHT 2
#define LIST_LIMIT 4096

struct scene {
    struct gpu gpu; /* without a window, only the device and the direct queue */
    struct fence fence;
    ID3D12RootSignature *root;
    ID3D12PipelineState *pipeline;
    D3D12_CPU_DESCRIPTOR_HANDLE target;
    unsigned list_count, draw_count;
    ID3D12CommandAllocator *allocators[FRAMES_IN_FLIGHT][LIST_LIMIT];
    ID3D12GraphicsCommandList *lists[LIST_LIMIT];
};

void scene_open(struct scene *scene, bool has_window);

/* Frames count from 1. Any thread may record any list. */
void scene_record(const struct scene *scene, UINT64 frame, unsigned index);

/* Submits the lists in that many calls, ends the frame, and waits until the next may be recorded. */
void scene_submit(const struct scene *scene, UINT64 frame, unsigned submissions);
