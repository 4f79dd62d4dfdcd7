/* Features whose use shows only in a call's parameters. Asking about one is no use of it. */
#include "capture/gfxr/bytecode.h"
#include "capture/scan/scan.h"

#define INDIRECT_ARGUMENT_SIZE 16

void scan_use_by(struct scan *scan, enum feature feature, uint32_t level, const char *by)
{
    struct feature_use *use = &scan->capture->uses[feature];

    if (level > use->level && level > feature_kind(feature)->baseline)
        *use = (struct feature_use){level, scan->frame, by};
}

void scan_use(struct scan *scan, enum feature feature, uint32_t level)
{
    scan_use_by(scan, feature, level, scan->call ? scan->call->name : "one of its methods");
}

/* The replayer makes copies of its own on an ID3D12GraphicsCommandList4. */
void scan_use_replayers_copies(struct scan *scan, const char *by)
{
    struct feature_use *use = &scan->capture->uses[FEATURE_LIST];

    if (use->level < 4)
        *use = (struct feature_use){.level = 4, .frame = scan->frame, .by = by, .is_replayers_own = true};
}

static void read_shader_part(struct scan *scan, struct cursor part)
{
    enum {
        KIND_MESH = 13,
        KIND_AMPLIFICATION = 14,
        REQUIRES_SHADING_RATE = 0x80000,
        REQUIRES_RAY_TRACING_1_1 = 0x100000,
        REQUIRES_SAMPLER_FEEDBACK = 0x200000,
    };
    uint32_t name = cursor_u32(&part);

    cursor_skip(&part, 4); /* its size */
    uint32_t word = cursor_u32(&part);
    if (name == load_u32("DXIL")) {
        scan_use(scan, FEATURE_SHADER_MODEL, word & 0xff);
        if (word >> 16 == KIND_MESH || word >> 16 == KIND_AMPLIFICATION)
            scan_use(scan, FEATURE_MESH_SHADERS, TIER_1_0);
    } else if (name == load_u32("SFI0")) {
        if (word & REQUIRES_SHADING_RATE)
            scan_use(scan, FEATURE_SHADING_RATE, 2);
        if (word & REQUIRES_RAY_TRACING_1_1)
            scan_use(scan, FEATURE_RAY_TRACING, TIER_1_1);
        if (word & REQUIRES_SAMPLER_FEEDBACK)
            scan_use(scan, FEATURE_SAMPLER_FEEDBACK, FEEDBACK_TIER_0_9);
    }
}

void scan_pipeline(struct scan *scan, struct cursor *in)
{
    for (struct cursor rest = *in, code; bytecode_next(&rest, &code);) {
        for (struct bytecode_parts parts = bytecode_parts(code); bytecode_next_part(&parts);)
            read_shader_part(scan, parts.current);
    }
}

void scan_state_object(struct scan *scan, struct cursor *in)
{
    enum {
        RAY_TRACING_PIPELINE = 3
    };
    struct cursor desc = *in;

    parameter_enter_struct(&desc);
    if (cursor_u32(&desc) == RAY_TRACING_PIPELINE)
        scan_use(scan, FEATURE_RAY_TRACING, scan->block.id == CALL_ADD_TO_STATE_OBJECT ? TIER_1_1 : TIER_1_0);
    scan_pipeline(scan, in);
}

/* Engines set the full rate, and no image, whether or not they use the feature. */
void scan_shading_rate(struct scan *scan, struct cursor *in)
{
    if (cursor_u32(in))
        scan_use(scan, FEATURE_SHADING_RATE, 1);
}

void scan_shading_rate_image(struct scan *scan, struct cursor *in)
{
    if (cursor_u64(in))
        scan_use(scan, FEATURE_SHADING_RATE, 2);
}

void scan_command_signature(struct scan *scan, struct cursor *in)
{
    enum {
        VERTEX_BUFFER_VIEW = 3,
        CONSTANT = 5,
        DISPATCH_RAYS = 9,
    };
    struct cursor desc = *in;

    parameter_enter_struct(&desc);
    cursor_skip(&desc, 8); /* the stride, and the count */
    for (struct cursor arguments = parameter_pointer(&desc, INDIRECT_ARGUMENT_SIZE); cursor_left(&arguments);) {
        uint32_t type = cursor_u32(&arguments);
        cursor_skip(&arguments, INDIRECT_ARGUMENT_SIZE - 4);
        if (type >= VERTEX_BUFFER_VIEW && type <= DISPATCH_RAYS && type != CONSTANT)
            map_put(&scan->address_signatures, scan->created, 0, 1);
    }
}

void scan_execute_indirect(struct scan *scan, struct cursor *in)
{
    if (!map_get(&scan->address_signatures, cursor_u64(in), 0))
        return;
    scan_hazard(scan, HAZARD_STORED_ADDRESSES, 0);
    if (!scan->capture->optimized)
        scan_use_replayers_copies(scan, "the replayer's translation of the addresses in ExecuteIndirect's arguments");
}
