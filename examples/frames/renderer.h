/* Draws a frame: a grid of lit spheres under bands of shadow. */
#pragma once

#include "list.h"
#include "pipelines.h"

enum renderer_list {
    LIST_SHADOWS, /* on the compute queue */
    LIST_GEOMETRY,
    LIST_SHADING,
    LIST_COUNT,
};

struct renderer {
    const struct gpu *gpu;
    const struct options *options;
    struct pipelines pipelines;
    struct list lists[LIST_COUNT];
    struct fence shadows_done, frame_done; /* each reaches a frame's number, which counts from 1 */

    D3D12_CPU_DESCRIPTOR_HANDLE target;
    ID3D12Resource *back_buffer; /* of the frame that is being recorded */
    ID3D12Resource *shadows[SLOTS];
    D3D12_VERTEX_BUFFER_VIEW vertices;
    ID3D12Resource *readbacks[SLOTS]; /* NULL unless the options need the pixels */
    unsigned char *pixels[SLOTS];
};

extern const float renderer_background[4];

/* The constants of a frame's passes over the whole screen, and from those the constants of one of its spheres. */
struct constants renderer_whole_screen(unsigned frame);
struct constants renderer_sphere(const struct constants *screen, unsigned index, unsigned draws);

void renderer_create(struct renderer *renderer, const struct gpu *gpu, const struct options *options);

/* Records and submits all but Present. The GPU must be done with frame `frame - SLOTS`. */
void renderer_draw(struct renderer *renderer, unsigned frame);
