#include "jobs/self_test/plan.h"

#define EXAMPLES "lib/dxparity/examples/"

static const struct example sizes = {.exe = EXAMPLES "sizes.exe", .machine = PE_MACHINE_X64, .api = PE_D3D12};

static const struct example frames = {
    .exe = EXAMPLES "frames.exe",
    .machine = PE_MACHINE_X64,
    .api = PE_D3D12,
    .draws = true,
    .arguments =
        (const char *const[]){"--scene", "thread-wait", "--queues-wait", "--checksum", "--own-timestamps", NULL},
    .provider = "dxparity",
};

#define TRIANGLE9(path, processor)                                                                              \
    {                                                                                                           \
        .exe = (path), .machine = (processor), .api = PE_D3D9, .draws = true, .arguments = triangle9_arguments, \
        .manifest = EXAMPLES "triangle9.man", .provider = "Triangle9",                                          \
    }

static const char *const triangle9_arguments[] = {"--checksum", "--sleep-after", "5=15", NULL};
static const struct example triangle9 = TRIANGLE9(EXAMPLES "triangle9.exe", PE_MACHINE_X64);
static const struct example triangle9_x86 = TRIANGLE9("lib/dxparity/x86/examples/triangle9.exe", PE_MACHINE_X86);

static const struct planned_check padded_sizes[] = {{"sizes", self_check_sizes}, {0}};

static const struct planned_check plain_frames[] = {
    {"images", self_check_reference_image},
    {"gpu-frequency", self_check_gpu_frequency},
    {0},
};

static const struct planned_check padded_frames[] = {{"images", self_check_same_images}, {0}};

static const struct planned_check recorded_frames[] = {
    {"images", self_check_same_images},      {"counts", self_check_counts},
    {"cpu-clock", self_check_cpu_clock},     {"gpu-clock", self_check_gpu_clock},
    {"pass-times", self_check_pass_times},   {"thread-stall", self_check_thread_stall},
    {"queue-stall", self_check_queue_stall}, {0},
};

static const struct planned_check traced_frames[] = {
    {"counts", self_check_counts},
    {"cpu-clock", self_check_cpu_clock},
    {"gpu-work", self_check_gpu_work},
    {0},
};

static const struct planned_check recorded_triangle9[] = {
    {"images", self_check_same_images},  {"counts", self_check_counts},           {"cpu-clock", self_check_cpu_clock},
    {"gpu-clock", self_check_gpu_clock}, {"sleep-stall", self_check_sleep_stall}, {0},
};

const struct planned_run self_test_plan[] = {
    {"sizes.plain", &sizes, EXAMPLE_PLAIN},
    {"sizes.padded", &sizes, EXAMPLE_PADDED, padded_sizes},
    {"frames.plain", &frames, EXAMPLE_PLAIN, plain_frames},
    {"frames.padded", &frames, EXAMPLE_PADDED, padded_frames},
    {"frames.recorded", &frames, EXAMPLE_RECORDED, recorded_frames},
    {"frames.etl", &frames, EXAMPLE_TRACED, traced_frames},
    {"triangle9.plain", &triangle9, EXAMPLE_PLAIN},
    {"triangle9.recorded", &triangle9, EXAMPLE_RECORDED, recorded_triangle9},
    {"triangle9-x86.plain", &triangle9_x86, EXAMPLE_PLAIN},
    {"triangle9-x86.recorded", &triangle9_x86, EXAMPLE_RECORDED, recorded_triangle9},
    {0},
};
