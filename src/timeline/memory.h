/* Who holds a process's graphics memory, and which creations failed. The totals are counters, named below. */
#pragma once

#include "base/array.h"

struct sample;
struct timeline;
struct track;

/* Counters that a recording's importer derives. They have a unit, but are no sensors. */
#define COUNTER_MEMORY_PREFIX "memory: "
#define COUNTER_HEAPS COUNTER_MEMORY_PREFIX "all heaps"
#define COUNTER_VULKAN_LOCAL COUNTER_MEMORY_PREFIX "Vulkan, device-local"
#define COUNTER_VULKAN_SYSTEM COUNTER_MEMORY_PREFIX "Vulkan, system"
#define COUNTER_VULKAN_FALLEN_BACK COUNTER_MEMORY_PREFIX "Vulkan, fell back"
#define COUNTER_VULKAN_USAGE COUNTER_MEMORY_PREFIX "Vulkan's usage"
#define COUNTER_VULKAN_BUDGET COUNTER_MEMORY_PREFIX "Vulkan's budget"
#define COUNTER_OVER_BUDGET COUNTER_MEMORY_PREFIX "over budget"
#define COUNTER_FAILED_CREATIONS COUNTER_MEMORY_PREFIX "failed creations"
#define COUNTER_FAILED_ALLOCATIONS COUNTER_MEMORY_PREFIX "failed allocations"

enum heap_kind {
    HEAP_DEFAULT,
    HEAP_UPLOAD,
    HEAP_READBACK,
    HEAP_CUSTOM,
    HEAP_GPU_UPLOAD,
    HEAP_KINDS,
};

/* "default", "GPU upload"; and the counter of its live bytes. */
const char *heap_kind_name(enum heap_kind kind);
const char *heap_kind_counter(enum heap_kind kind);

/* From its time until the next. */
struct holder_level {
    int64_t time;
    uint64_t bytes, count;
};

/* Heaps or resources whose names differ only in numbers, or that have no name and are alike. */
struct holder {
    uint32_t name;
    uint32_t key; /* the same in every run */
    bool is_heap; /* then its bytes are those in which no resource is placed */
    bool is_named;
    uint8_t heap_kinds; /* a bit for each that it was ever in */
    ARRAY(struct holder_level) levels;
};

enum failure_source {
    FAILURE_OF_DIRECT3D,
    FAILURE_OF_VULKAN,
    FAILURE_SOURCES,
};

struct memory_failure {
    int64_t time;
    uint64_t bytes;               /* 0 if they are not known */
    uint32_t call, result, place; /* "CreateHeap", "E_OUTOFMEMORY", "default heap"; the last may be 0 */
    enum failure_source source;
    bool lacks_memory;
    bool fell_back; /* the same size was then allocated in system memory */
};

struct memory_use {
    bool is_recorded;      /* by the recorder, the layer or both */
    bool has_lost_holders; /* they do not always add up to the total */
    ARRAY(struct holder) holders;
    ARRAY(struct memory_failure) failures;     /* in order of time */
    uint64_t unseen_failures[FAILURE_SOURCES]; /* known only by their number: they lie outside what was read */
};

void memory_use_free(struct memory_use *use);

/* Copies it to an empty one of another timeline, in which `strings` are the ids of its names. */
void memory_use_copy(struct memory_use *to, const struct memory_use *from, const uint32_t *strings);

/* Zeros before its first level. */
struct holder_level holder_at(const struct holder *holder, int64_t time);

/* NULL if the process has no such counter, or it is empty. Unlike timeline_counter(), it does not search. */
const struct track *memory_counter(const struct timeline *timeline, uint32_t process, const char *name);

bool memory_is_derived_counter(const char *name);

/* What is measured against a budget. */
enum gauge_kind {
    GAUGE_VIDEO_MEMORY,  /* DXGI's usage, or a log's */
    GAUGE_VULKAN,        /* by VK_EXT_memory_budget */
    GAUGE_DEFAULT_HEAPS, /* against DXGI's budget, where nothing else tells the usage */
};

struct gauge {
    enum gauge_kind kind;
    const struct track *usage, *budget; /* NULL if there is none. A budget of 0 is none */
};

/* By how much it is over its budget, or 0, from each time that either changes. For free(). */
struct sample *gauge_excess(struct gauge gauge, size_t *count);

/* The one that passes its budget, if any does; else the best that the process has. */
struct gauge memory_gauge(const struct timeline *timeline, uint32_t process);
