/* A command list with its allocators, its named passes and, if the options ask for them, its own timestamps. */
#pragma once

#include "gpu.h"
#include "options.h"

#define LIST_WHOLE PASS_COUNT /* timed as if it were one more pass */
#define LIST_SPANS (PASS_COUNT + 1)

struct list {
    ID3D12GraphicsCommandList *commands;
    ID3D12CommandAllocator *allocators[SLOTS];
    ID3D12CommandQueue *queue;
    const wchar_t *name;
    bool names_passes;
    unsigned slot;

    ID3D12QueryHeap *queries; /* NULL without own timestamps */
    ID3D12Resource *readback;
    UINT64 *timestamps;
    unsigned used;                  /* timestamps in this recording */
    unsigned places[LIST_SPANS][2]; /* of each span's start and end among those. An end of 0 means no such span */
    UINT64 total_ticks[LIST_SPANS];
    UINT64 outer_ticks[PASS_COUNT]; /* from the timestamp before a pass's BeginEvent to the one after its EndEvent */
    unsigned timed_frames;
};

void list_create(struct list *list, const struct gpu *gpu, ID3D12CommandQueue *queue, const wchar_t *name,
                 const struct options *options);

/* The GPU must be done with the frame that had this slot before. */
void list_open(struct list *list, unsigned slot);
void list_submit(struct list *list);

void list_begin_pass(struct list *list, enum pass pass);
void list_end_pass(struct list *list, enum pass pass);

/* Adds up the timestamps of a frame that the GPU has finished. */
void list_collect_times(struct list *list, unsigned slot);
void list_print_times(const struct list *list);

/* When that frame's list began or ended, in nanoseconds on the GPU's clock. It needs own timestamps. */
UINT64 list_gpu_time(const struct list *list, unsigned slot, bool is_end);
