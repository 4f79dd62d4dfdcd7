/* The .dxp format, which docs/dev/formats.md describes: a file header, then segments of batches of records.
 * Little-endian. Every struct is laid out alike in 32-bit and 64-bit programs, and has no hidden padding. */
#pragma once

#include "base/top_keys.h"

#define DXP_MAGIC "DXPARITY"
#define DXP_VERSION 2
#define DXP_SEGMENT_MAGIC UINT32_C(0x53505844) /* "DXPS" */
#define DXP_SEGMENT_LIMIT (4 * MIB)            /* of its batches, and of its digest */
#define DXP_BATCH_MAGIC UINT32_C(0x42505844)   /* "DXPB" */
#define DXP_BATCH_LIMIT (4 * MIB)
#define DXP_RECORD_ALIGNMENT 8

struct dxp_file {
    char magic[8];
    uint32_t version;
    uint32_t pid; /* as Windows or Wine numbers it */
};

/* Followed by compact batches (record/codec.h), a zero byte, and its digest: plain batches that repeat its lasting
 * records. No segment needs another to be decoded. The last may be open: then all but its magic is 0, and its batches
 * run to a zero byte or to the file's end. */
struct dxp_segment {
    uint32_t magic;
    uint32_t size; /* of the compact batches and the zero byte */
    uint32_t digest_size;
    uint32_t lost;                            /* the sum of its batches' */
    uint64_t first_ticks, last_ticks;         /* the least and the greatest in its records' heads */
    uint64_t first_recording, last_recording; /* likewise of dxp_recording_of(); 0 if there is none */
};

/* Whole records of one thread, in the order that it wrote them. Batches of different threads come in any order.
 * This is a plain batch. Version 1 has only these, and no segments. */
struct dxp_batch {
    uint32_t magic;
    uint32_t size; /* of the records that follow: a multiple of DXP_RECORD_ALIGNMENT */
    uint32_t tid;
    uint32_t lost; /* records that this thread dropped since its previous batch */
};

/* Starts every record. "Text" is UTF-8 without a final zero, and runs from the end of the struct to `size`. */
struct dxp_head {
    uint32_t type : 8;
    uint32_t size : 24; /* with this head. The next record starts at the next multiple of DXP_RECORD_ALIGNMENT */
    uint32_t arg;       /* as each type says, else 0 */
    uint64_t ticks;     /* when it happened or began, by the CPU's time stamp counter */
};

/* A reader counts and skips types that it does not know. Numbers are never reused. */
enum dxp_type {
    /* The recording */
    DXP_CLOCK = 1,        /* dxp_clock */
    DXP_PROGRAM = 2,      /* text: the exe's file name */
    DXP_SETTING = 3,      /* text: a key, a zero byte, a value. A later value replaces an earlier one */
    DXP_NOTE = 4,         /* text: a sentence about something that could not be recorded */
    DXP_THREAD_NAME = 5,  /* arg: the thread. Text */
    DXP_OBJECT_NAME = 6,  /* dxp_object, text */
    DXP_MEMORY = 7,       /* dxp_memory. arg: the adapter. Only that of the latest such record counts */
    DXP_FINISH = 8,       /* the recording was closed in good order */
    DXP_LINUX_THREAD = 9, /* dxp_linux_thread. arg: the thread */
    DXP_LOADED = 10,      /* all before this is the replayer's upload of a trimmed capture's state */
    DXP_RING_START = 11,  /* from a ring: all from here on is in the file. arg: 1 if its memory cut it short */
    DXP_CODE_SITE = 12,   /* dxp_code_site. arg: its number, from 1 */

    /* Who holds memory: record/dxp_memory.h */
    DXP_HOLDER = 13,      /* dxp_holder. arg: its number */
    DXP_HOLDING = 14,     /* dxp_holding. arg: likewise */
    DXP_HEAP_TOTALS = 15, /* dxp_heap_totals */

    /* The program's own events */
    DXP_MARK = 16,    /* arg: enum dxp_source. Text */
    DXP_BEGIN = 17,   /* likewise */
    DXP_END = 18,     /* arg: enum dxp_source. Ends the thread's innermost open span of that source */
    DXP_COUNTER = 19, /* dxp_counter, text */
    DXP_FRAME = 20,   /* one frame ends and the next begins */
    DXP_ETW = 21,     /* dxp_etw */

    /* Direct3D */
    DXP_QUEUE = 32,       /* dxp_object. arg: enum dxp_queue_kind. Written for each queue, in each recording */
    DXP_CALL = 33,        /* dxp_call. arg: enum dxp_call_kind */
    DXP_TALLY = 34,       /* dxp_tally. arg: enum dxp_tally_kind */
    DXP_LIST = 35,        /* dxp_list, dxp_list_work */
    DXP_LIST_EVENT = 36,  /* dxp_event, whose object is a recording. arg: enum dxp_event_kind */
    DXP_QUEUE_EVENT = 37, /* dxp_event, whose object is a queue. arg: enum dxp_event_kind */
    DXP_SUBMIT = 38,      /* dxp_submit */
    DXP_GPU_TIMES = 39,   /* dxp_gpu_times */
    DXP_CALIBRATION = 40, /* dxp_calibration. arg: 1 if it was measured, 0 if the driver gave it */
    DXP_PRESENT = 41,     /* dxp_present */
    DXP_PIPELINE = 42,    /* dxp_object, then a dxp_shader for each of its shaders */
    DXP_STRETCH = 43,     /* dxp_stretch. arg: enum dxp_work_kind */
    DXP_SLOW_CALL = 44,   /* dxp_slow_call. arg: enum dxp_method */
    DXP_QUICK_CALLS = 45, /* dxp_quick_calls. arg: the thread that made them */
    DXP_FAILURE = 46,     /* a call returned an error. arg: enum dxp_failure. May be a dxp_failed_creation */

    /* Threads */
    DXP_THREAD_WAIT = 64, /* dxp_thread_wait. arg: enum dxp_wait_kind */
    DXP_OPEN_WAIT = 65,   /* dxp_open_wait. arg: enum dxp_wait_kind, or 0 once it is over */
    DXP_CPU_SAMPLE = 66,  /* dxp_cpu_sample */
    DXP_OFF_CPU = 67,     /* dxp_off_cpu. arg: 1 if the thread was ready to run, 0 if it was blocked */

    /* Vulkan: record/dxp_vulkan.h */
    DXP_VULKAN_CALL = 80,    /* dxp_vulkan_call. arg: enum dxp_vulkan_function */
    DXP_VULKAN_COUNTS = 81,  /* dxp_vulkan_counts */
    DXP_VULKAN_MEMORY = 82,  /* dxp_vulkan_memory. arg: the adapter */
    DXP_VULKAN_FAILURE = 83, /* dxp_vulkan_failure. arg: likewise */
};

/* The head's ticks, and two other clocks, at one moment. Written first, last, and a few times a second. */
struct dxp_clock {
    struct dxp_head head;
    uint64_t counter, frequency; /* QueryPerformanceCounter and its rate: the clock of ETW */
    uint64_t unix_ns;            /* the time of day */
};

/* Under Wine, what Linux calls a thread and its process. */
struct dxp_linux_thread {
    struct dxp_head head;
    uint32_t pid, tid;
};

/* Added to Linux's number for a thread, it stands wherever Windows' number would: for a thread that Windows does not
 * know, and in all that the sampler writes. A DXP_LINUX_THREAD joins the two. */
#define DXP_NATIVE_THREAD UINT32_C(0x80000000)

/* Keys of DXP_SETTING that analysis reads. Any other is shown and compared as text. */
#define DXP_KEY_REFRESH_HZ "refresh_hz"
#define DXP_KEY_LIMITER "limiter"           /* what limits the frame rate: "DXVK_FRAME_RATE", "MangoHud", "gamescope" */
#define DXP_KEY_LIMITER_FPS "limiter_fps"   /* absent if it cannot be seen */
#define DXP_KEY_GPU_TIMES "gpu_times"       /* "passes", "inferred", "lists" or "off" */
#define DXP_KEY_WAITS "waits"               /* "all" where those of every thread are recorded, with their wakers */
#define DXP_KEY_CALLS "calls"               /* "all" where those of enum dxp_method are timed */
#define DXP_KEY_ENDING "ending"             /* "exit status 3", "exception 0xc0000005"; else absent or empty */
#define DXP_KEY_PER_PIPELINE "per_pipeline" /* "1", or absent */

#define DXP_KEY_LABEL "label" /* the user's name for the build; or absent */

#define DXP_KEY_SAMPLE_HZ "sample_hz" /* CPU samples for each second that a thread runs; or absent */
#define DXP_KEY_VULKAN "vulkan"       /* "layer" where Vulkan's calls are timed; or absent */

#define DXP_KEY_VULKAN_ALONE "vulkan_alone" /* "1" where there was no recorder in the program; or absent */

/* With a GUID after it, the key of what is recorded of an ETW provider from then on, if its budget has changed that. */
#define DXP_KEY_ETW_PROVIDER "etw."
#define DXP_ETW_PROVIDER_WHOLE "all" /* any other value means that events are missing */

/* An object is any number but 0 that no other object of the recording has, ever: an address is reused. */
struct dxp_object {
    struct dxp_head head;
    uint64_t object;
};

/* Bytes of the adapter's own memory. */
struct dxp_memory {
    struct dxp_head head;
    uint64_t usage, budget;
};

enum dxp_source {
    DXP_SOURCE_DXPARITY = 0, /* dxparity.h */
    DXP_SOURCE_D3DPERF = 1,
};

struct dxp_counter {
    struct dxp_head head;
    double value;
};

/* The ETW provider of dxparity.h, whose events are recorded as markers and so never as DXP_ETW. It is the GUID that
 * TraceLogging derives from the name "dxparity", cb2fd57c-bb76-5be3-312b-50596673ecfb: 16 bytes, as in memory. */
#define DXP_OWN_PROVIDER "\x7c\xd5\x2f\xcb\x76\xbb\xe3\x5b\x31\x2b\x50\x59\x66\x73\xec\xfb"

#define DXP_ETW_STRING 0x1 /* from EventWriteString: the payload is UTF-16 text */
#define DXP_ETW_32_BIT 0x2 /* pointers in the payload have 4 bytes */

/* Followed by TraceLogging's provider metadata and event metadata, each with its leading u16 size, and the payload. */
struct dxp_etw {
    struct dxp_head head;
    uint8_t provider[16]; /* the GUID, as it is in memory; zeros if it is not known */
    uint16_t id;
    uint8_t version, channel, level, opcode;
    uint16_t task;
    uint64_t keyword;
    uint16_t provider_metadata_size, event_metadata_size;
    uint32_t flags;
};

enum dxp_queue_kind {
    DXP_QUEUE_DIRECT = 0,
    DXP_QUEUE_COMPUTE = 2,
    DXP_QUEUE_COPY = 3, /* these, and any other below DXP_QUEUE_D3D9, are D3D12_COMMAND_LIST_TYPE's numbers */
    DXP_QUEUE_D3D9 = 100,
    DXP_QUEUE_VULKAN = 101,
};

enum dxp_call_kind {
    DXP_CALL_CREATE_PIPELINE = 1, /* object */
    DXP_CALL_CREATE_HEAP = 2,     /* object; value: its bytes */
    DXP_CALL_CREATE_RESOURCE = 3, /* object */
    DXP_CALL_QUEUE_SIGNAL = 4,    /* object: the queue; fence, value */
    DXP_CALL_QUEUE_WAIT = 5,      /* likewise */
    DXP_CALL_FENCE_SIGNAL = 6,    /* fence, value */
    DXP_CALL_FENCE_WAIT = 7,      /* fence, value: the thread was blocked until the fence reached the value */
    DXP_CALL_FENCE_POLL = 8,      /* likewise, but it spun on GetCompletedValue */
    DXP_CALL_FENCE_TIMEOUT = 9,   /* likewise, but the wait ended before the fence got there */
    DXP_CALL_FENCE_SEEN = 10,     /* fence, value: GetCompletedValue gave this new value, without spinning */
    DXP_CALL_LATENCY_WAIT = 11,   /* object: the swap chain, on whose frame-latency handle the thread was blocked */
    DXP_CALL_SLEEP = 12,          /* of any thread; without DXP_KEY_WAITS, of one that presents or submits */
    DXP_CALL_OTHER_WAIT = 13,     /* only without DXP_KEY_WAITS: a long wait of such a thread, on anything */
    DXP_CALL_QUERY_WAIT = 14,     /* object: the D3D9 queue. The thread spun on a query until the GPU got there */
};

struct dxp_call {
    struct dxp_head head;
    uint64_t end; /* ticks */
    uint64_t object;
    uint64_t fence, value;
};

enum dxp_tally_kind {
    DXP_TALLY_DRAW = 0,
    DXP_TALLY_DISPATCH = 1,
    DXP_TALLY_BARRIER = 2,
    DXP_TALLY_DESCRIPTOR = 3,
    DXP_TALLY_DESCRIPTOR_COPY = 4, /* without DXP_KEY_CALLS these count as DXP_TALLY_DESCRIPTOR */
    DXP_TALLY_KINDS,
};

#define DXP_LIST_TALLIES 4 /* the first kinds, which a list can hold */

/* Calls too frequent for a record each, since the previous tally of their kind. */
struct dxp_tally {
    struct dxp_head head;
    uint32_t calls, sampled; /* how many there were, and how many of them were timed */
    uint64_t sampled_ticks;  /* the sum of those */
};

/* Calls that are all timed, and have a record only when they are slow. Methods that do one job share a number. */
enum dxp_method {
    /* The recorder's own work, with what it asks of the runtime */
    DXP_METHOD_OWN_SUBMIT = 1,
    DXP_METHOD_OWN_LIST = 2,
    DXP_METHOD_OWN_RESET = 3,
    DXP_METHOD_OWN_OBJECT = 4,

    /* Direct3D 12 and DXGI */
    DXP_METHOD_RESET_ALLOCATOR = 5,
    DXP_METHOD_RESET_LIST = 6,
    DXP_METHOD_CLOSE = 7,
    DXP_METHOD_SET_PIPELINE = 8,
    DXP_METHOD_RENDER_PASS = 9,
    DXP_METHOD_BUNDLE = 10,
    DXP_METHOD_CLEAR = 11,
    DXP_METHOD_COPY = 12,
    DXP_METHOD_ACCELERATION = 13,
    DXP_METHOD_META_COMMAND = 14,
    DXP_METHOD_MAP = 15,
    DXP_METHOD_UNMAP = 16,
    DXP_METHOD_WRITE_SUBRESOURCE = 17,
    DXP_METHOD_READ_SUBRESOURCE = 18,
    DXP_METHOD_MAKE_RESIDENT = 19,
    DXP_METHOD_EVICT = 20,
    DXP_METHOD_RESIDENCY_PRIORITY = 21,
    DXP_METHOD_UPDATE_TILES = 22,
    DXP_METHOD_COPY_TILES = 23,
    DXP_METHOD_CREATE_ROOT_SIGNATURE = 24,
    DXP_METHOD_CREATE_DESCRIPTOR_HEAP = 25,
    DXP_METHOD_CREATE_QUERY_HEAP = 26,
    DXP_METHOD_CREATE_COMMAND_SIGNATURE = 27,
    DXP_METHOD_CREATE_ALLOCATOR = 28,
    DXP_METHOD_CREATE_LIST = 29,
    DXP_METHOD_CREATE_QUEUE = 30,
    DXP_METHOD_CREATE_FENCE = 31,
    DXP_METHOD_CREATE_SWAP_CHAIN = 32,
    DXP_METHOD_CREATE_OTHER = 33,
    DXP_METHOD_FAILED_CREATION = 34,
    DXP_METHOD_SHARE = 35,
    DXP_METHOD_RELEASE = 36,
    DXP_METHOD_SIZE_QUERY = 37,
    DXP_METHOD_FEATURE_QUERY = 38,
    DXP_METHOD_CALIBRATION = 39,
    DXP_METHOD_STORE_PIPELINE = 40,
    DXP_METHOD_DRIVER_CONTROL = 41,
    DXP_METHOD_RESIZE_BUFFERS = 42,
    DXP_METHOD_DISPLAY_MODE = 43,

    /* Direct3D 9 */
    DXP_METHOD_LOCK = 44,
    DXP_METHOD_UNLOCK = 45,
    DXP_METHOD_READ_BACK = 46,
    DXP_METHOD_UPDATE_TEXTURE = 47,
    DXP_METHOD_CREATE_RESOURCE = 48,
    DXP_METHOD_CREATE_SHADER = 49,
    DXP_METHOD_RESET_DEVICE = 50,
    DXP_METHODS,
};

struct dxp_slow_call {
    struct dxp_head head;
    uint64_t end; /* ticks */
};

/* A thread's other timed calls, from `start` to the head's ticks. Followed by a dxp_call_sum for each method. */
struct dxp_quick_calls {
    struct dxp_head head;
    uint64_t start;
};

struct dxp_call_sum {
    uint16_t method, calls;
    uint32_t ticks;
};

/* A recording of a command list, from its first command to Close. A recording is an object. */
struct dxp_list {
    struct dxp_head head;
    uint64_t end; /* ticks */
    uint64_t recording;
    uint64_t list; /* the object that has the name */
    uint32_t calls[DXP_LIST_TALLIES];
};

enum dxp_command {
    DXP_COMMAND_COPY = 0, /* or resolve */
    DXP_COMMAND_CLEAR = 1,
    DXP_COMMAND_RAYS = 2,     /* DispatchRays, which is among the list's dispatches too */
    DXP_COMMAND_BUILD = 3,    /* or copy, of an acceleration structure */
    DXP_COMMAND_META = 4,     /* a meta command */
    DXP_COMMAND_INDIRECT = 5, /* ExecuteIndirect and DispatchGraph, which are among its draws or dispatches too */
    DXP_COMMANDS,
};

#define DXP_LIST_INCOMPLETE 0x1 /* the runtime took hooks away, so no count of the list holds */
#define DXP_LIST_DESCRIBED 0x2  /* its targets and shaders are known */

/* What else a list holds, with its bundles. Earlier recordings lack it. */
struct dxp_list_work {
    uint32_t flags;
    uint32_t commands[DXP_COMMANDS];
    uint32_t shader_sum;     /* of the key of each pipeline that is set */
    struct top_keys shaders; /* those keys: one is a hash of all of a pipeline's shaders */
    struct top_keys targets; /* size_key() of those that are bound */
};

/* A miss in a pipeline library is none. */
enum dxp_failure {
    DXP_FAILURE_PIPELINE = 0, /* or state object */
    DXP_FAILURE_RESOURCE = 1, /* or heap */
    DXP_FAILURE_CLOSE = 2,
    DXP_FAILURES,
};

enum dxp_event_kind {
    DXP_EVENT_BEGIN = 0,
    DXP_EVENT_END = 1,
    DXP_EVENT_MARK = 2,
    DXP_EVENT_NEW_PIPELINE = 3, /* a pipeline is used for the first time */
};

#define DXP_NO_TIMESTAMP UINT32_MAX

/* BeginEvent, EndEvent or SetMarker, followed by its data as the program gave it.
 * A pair may begin in one list and end in a later one of the same queue. */
struct dxp_event {
    struct dxp_head head;
    uint64_t object;
    uint32_t metadata;
    uint32_t timestamp; /* its index among the timestamps of each execution, or DXP_NO_TIMESTAMP */
};

enum dxp_stage {
    DXP_STAGE_VERTEX = 0,
    DXP_STAGE_HULL = 1,
    DXP_STAGE_DOMAIN = 2,
    DXP_STAGE_GEOMETRY = 3,
    DXP_STAGE_AMPLIFICATION = 4,
    DXP_STAGE_MESH = 5,
    DXP_STAGE_PIXEL = 6,
    DXP_STAGE_COMPUTE = 7,
    DXP_STAGE_LIBRARY = 8, /* of a state object */
    DXP_STAGES,
};

#define DXP_SHADER_LIMIT 5 /* of a pipeline */

struct dxp_shader {
    uint64_t hash; /* 64-bit FNV-1 of the bytecode, by which vkd3d-proton names it */
    uint32_t stage, reserved;
};

enum dxp_work_kind {
    DXP_WORK_GEOMETRY = 1, /* draws to one set of targets */
    DXP_WORK_SCREEN = 2,   /* likewise, of one pipeline, and each a triangle or a quad that writes no depth */
    DXP_WORK_DISPATCH = 3, /* of one pipeline */
    DXP_WORK_RAYS = 4,     /* of one state object */
    DXP_WORK_CLEAR = 5,    /* of render targets and depth */
    DXP_WORK_UAV_CLEAR = 6,
    DXP_WORK_BUFFER_COPY = 7,
    DXP_WORK_TEXTURE_COPY = 8,
    DXP_WORK_RESOLVE = 9,
    DXP_WORK_ACCELERATION = 10,
    DXP_WORK_META_COMMAND = 11,
    DXP_WORK_GRAPH = 12,
    DXP_WORK_KINDS,
};

#define DXP_TARGET_DEPTH 0x1
#define DXP_TARGET_READ_ONLY 0x2
#define DXP_TARGET_LIMIT 9

/* A view of a texture. */
struct dxp_target {
    uint64_t resource;
    uint32_t width, height; /* of its mip */
    uint32_t format;        /* DXGI's number */
    uint16_t slice;
    uint8_t samples, flags;
};

#define DXP_USE_LIMIT 8

struct dxp_use {
    uint64_t pipeline, calls;
};

#define DXP_STRETCH_WRITES_DEPTH 0x1
#define DXP_STRETCH_NEW_PIPELINE 0x2 /* it uses a pipeline for the first time */
#define DXP_STRETCH_PER_PIPELINE 0x4 /* it ends where its pipeline changes, unless that is inside a bundle */
#define DXP_STRETCH_CONTINUES 0x8    /* only that parts it from the one before, whose targets it does not repeat */

/* It has no timestamps and no calls, and only lists pipelines: of the open event, or else further ones of the next
 * stretch. */
#define DXP_STRETCH_ONLY_PIPELINES 0x10

/* Consecutive work of one kind in a list, from which passes are inferred. No stretch crosses an event. It is written at
 * its end, and followed by its targets (of a copy, the first), then by a dxp_use for each of its first pipelines. */
struct dxp_stretch {
    struct dxp_head head;
    uint64_t recording;
    uint32_t start, end; /* timestamps, as in dxp_event */
    uint32_t calls;
    uint8_t target_count, use_count;
    uint16_t flags;
};

/* ExecuteCommandLists, followed by the u64 recording of each list, or 0 for one that is unknown.
 * For D3D9 it is a frame's first command, with one recording of 0. */
struct dxp_submit {
    struct dxp_head head;
    uint64_t end; /* ticks */
    uint64_t queue;
    uint64_t first_execution; /* executions are numbered from 1; this call's lists have consecutive numbers */
};

/* Followed by u64 timestamps of the queue's clock: the execution's start, its end, then those of its events.
 * One that is 0 is missing. */
struct dxp_gpu_times {
    struct dxp_head head;
    uint64_t execution;
};

/* The queue's clock read `gpu_ticks` at the head's ticks, give or take `error_ticks` of the CPU's. */
struct dxp_calibration {
    struct dxp_head head;
    uint64_t queue;
    uint64_t gpu_ticks, gpu_frequency;
    uint64_t error_ticks;
};

#define DXP_PRESENT_DO_NOT_WAIT 0x8 /* DXGI's flags */
#define DXP_PRESENT_ALLOW_TEARING 0x200

/* Not written for DXGI_PRESENT_TEST. */
struct dxp_present {
    struct dxp_head head;
    uint64_t end;               /* ticks */
    uint64_t swap_chain, queue; /* the queue is 0 if it is unknown */
    uint32_t sync_interval, flags;
    uint32_t width, height;
    int32_t result;
    uint32_t reserved;
};

enum dxp_wait_kind {
    DXP_WAIT_HANDLE = 1, /* an event, a semaphore, a mutex, a thread or a timer */
    DXP_WAIT_CONDITION = 2,
    DXP_WAIT_ADDRESS = 3,
    DXP_WAIT_SRW_LOCK = 4,
    DXP_WAIT_CRITICAL_SECTION = 5,
    DXP_WAIT_COMPLETION_PORT = 6,
    DXP_WAIT_YIELDS = 7, /* a loop on SwitchToThread or Sleep(0) */

    /* Only of open waits */
    DXP_WAIT_FENCE = 8,
    DXP_WAIT_SWAP_CHAIN = 9,
    DXP_WAIT_PRESENT = 10,
    DXP_WAIT_KINDS,
};

/* A thread was blocked on something that is not Direct3D's. */
struct dxp_thread_wait {
    struct dxp_head head;
    uint64_t end, woken_at; /* ticks; the latter only with a waker */
    uint32_t waker;         /* the thread, or 0 if none was seen */
    uint32_t timed_out;     /* 1 or 0 */
};

/* At the head's ticks a thread has been waiting for long. It is written again twice a second, by another thread. */
struct dxp_open_wait {
    struct dxp_head head;
    uint64_t start; /* ticks */
    uint64_t fence, value;
    uint32_t tid, reserved;
};

/* What the file of a module, or its place, shows it to be. */
enum dxp_module_origin {
    DXP_MODULE_UNKNOWN = 0,      /* code in no file, such as a compiler's output */
    DXP_MODULE_PROGRAM = 1,      /* a Windows program or DLL that is none of the others */
    DXP_MODULE_WINDOWS = 2,      /* a DLL of Wine's, or one in Windows' folder */
    DXP_MODULE_LINUX = 3,        /* a Linux program or library that is none of the others */
    DXP_MODULE_DRIVER = 4,       /* it exports a driver's entry point */
    DXP_MODULE_VULKAN_LAYER = 5, /* likewise a layer's */
    DXP_MODULE_DXPARITY = 6,     /* one of our own, whatever its name */
    DXP_MODULE_ORIGINS,
};

/* A function. Text: its module's file name, a zero byte, and its name; or "+0x1a2b0" for one without a symbol. */
struct dxp_code_site {
    struct dxp_head head;
    uint32_t origin, reserved;
};

/* The thread was running in a DXP_CODE_SITE. */
struct dxp_cpu_sample {
    struct dxp_head head;
    uint32_t site;
    uint32_t caller; /* where that is a library's, such as memcpy: the site that called into the library, or 0 */
};

/* The thread had no core. Short times are left out. */
struct dxp_off_cpu {
    struct dxp_head head;
    uint64_t end; /* ticks */
};
