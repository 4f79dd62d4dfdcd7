#include "win/recorder/d3d12/pipeline.h"

#include "base/shader_hash.h"

#include <string.h>

#define SUBOBJECT(name) D3D12_PIPELINE_STATE_SUBOBJECT_TYPE_##name

/* DirectX-Headers 1.606 lacks these. */
#define SUBOBJECT_RASTERIZER1 27
#define SUBOBJECT_RASTERIZER2 28
#define SUBOBJECT_SERIALIZED_ROOT_SIGNATURE 29
#define RASTERIZER2_SIZE 40

/* A state object may name one library several times, for different exports. */
static void keep_shader(struct pipeline *pipeline, struct dxp_shader shader)
{
    for (uint32_t i = 0; i < pipeline->shader_count; i++) {
        if (pipeline->shaders[i].hash == shader.hash && pipeline->shaders[i].stage == shader.stage)
            return;
    }
    if (pipeline->shader_count < DXP_SHADER_LIMIT)
        pipeline->shaders[pipeline->shader_count++] = shader;
}

static void add_shader(struct pipeline *pipeline, enum dxp_stage stage, const D3D12_SHADER_BYTECODE *code)
{
    if (!code->pShaderBytecode || !code->BytecodeLength || pipeline->shader_count == DXP_SHADER_LIMIT)
        return;
    keep_shader(pipeline, (struct dxp_shader){shader_hash(code->pShaderBytecode, code->BytecodeLength), stage});
    if (stage == DXP_STAGE_COMPUTE)
        pipeline->work = DXP_WORK_DISPATCH;
}

/* Every version of the description starts alike. */
static void read_depth(struct pipeline *pipeline, const D3D12_DEPTH_STENCIL_DESC *desc)
{
    pipeline->writes_depth = desc->DepthEnable && desc->DepthWriteMask != D3D12_DEPTH_WRITE_MASK_ZERO;
}

static void read_graphics(struct pipeline *pipeline, const D3D12_GRAPHICS_PIPELINE_STATE_DESC *desc)
{
    add_shader(pipeline, DXP_STAGE_VERTEX, &desc->VS);
    add_shader(pipeline, DXP_STAGE_HULL, &desc->HS);
    add_shader(pipeline, DXP_STAGE_DOMAIN, &desc->DS);
    add_shader(pipeline, DXP_STAGE_GEOMETRY, &desc->GS);
    add_shader(pipeline, DXP_STAGE_PIXEL, &desc->PS);
    read_depth(pipeline, &desc->DepthStencilState);
}

#define PLAIN(type)                              \
    {                                            \
        sizeof(type), _Alignof(type), DXP_STAGES \
    }
#define SHADER(stage)                                                                     \
    {                                                                                     \
        sizeof(D3D12_SHADER_BYTECODE), _Alignof(D3D12_SHADER_BYTECODE), DXP_STAGE_##stage \
    }

/* A stream does not give the sizes of its parts. */
static const struct subobject {
    uint16_t size;
    uint8_t alignment, stage;
} subobjects[] = {
    [SUBOBJECT(ROOT_SIGNATURE)] = PLAIN(void *),
    [SUBOBJECT(VS)] = SHADER(VERTEX),
    [SUBOBJECT(PS)] = SHADER(PIXEL),
    [SUBOBJECT(DS)] = SHADER(DOMAIN),
    [SUBOBJECT(HS)] = SHADER(HULL),
    [SUBOBJECT(GS)] = SHADER(GEOMETRY),
    [SUBOBJECT(CS)] = SHADER(COMPUTE),
    [SUBOBJECT(STREAM_OUTPUT)] = PLAIN(D3D12_STREAM_OUTPUT_DESC),
    [SUBOBJECT(BLEND)] = PLAIN(D3D12_BLEND_DESC),
    [SUBOBJECT(SAMPLE_MASK)] = PLAIN(UINT),
    [SUBOBJECT(RASTERIZER)] = PLAIN(D3D12_RASTERIZER_DESC),
    [SUBOBJECT(DEPTH_STENCIL)] = PLAIN(D3D12_DEPTH_STENCIL_DESC),
    [SUBOBJECT(INPUT_LAYOUT)] = PLAIN(D3D12_INPUT_LAYOUT_DESC),
    [SUBOBJECT(IB_STRIP_CUT_VALUE)] = PLAIN(UINT),
    [SUBOBJECT(PRIMITIVE_TOPOLOGY)] = PLAIN(UINT),
    [SUBOBJECT(RENDER_TARGET_FORMATS)] = PLAIN(struct D3D12_RT_FORMAT_ARRAY),
    [SUBOBJECT(DEPTH_STENCIL_FORMAT)] = PLAIN(DXGI_FORMAT),
    [SUBOBJECT(SAMPLE_DESC)] = PLAIN(DXGI_SAMPLE_DESC),
    [SUBOBJECT(NODE_MASK)] = PLAIN(UINT),
    [SUBOBJECT(CACHED_PSO)] = PLAIN(D3D12_CACHED_PIPELINE_STATE),
    [SUBOBJECT(FLAGS)] = PLAIN(UINT),
    [SUBOBJECT(DEPTH_STENCIL1)] = PLAIN(D3D12_DEPTH_STENCIL_DESC1),
    [SUBOBJECT(VIEW_INSTANCING)] = PLAIN(D3D12_VIEW_INSTANCING_DESC),
    [SUBOBJECT(AS)] = SHADER(AMPLIFICATION),
    [SUBOBJECT(MS)] = SHADER(MESH),
    [SUBOBJECT(DEPTH_STENCIL2)] = PLAIN(D3D12_DEPTH_STENCIL_DESC2),
    [SUBOBJECT_RASTERIZER1] = PLAIN(D3D12_RASTERIZER_DESC),
    [SUBOBJECT_RASTERIZER2] = {RASTERIZER2_SIZE, _Alignof(UINT), DXP_STAGES},
    [SUBOBJECT_SERIALIZED_ROOT_SIGNATURE] = PLAIN(D3D12_SHADER_BYTECODE),
};

static void read_stream(struct pipeline *pipeline, const D3D12_PIPELINE_STATE_STREAM_DESC *desc)
{
    const char *stream = desc->pPipelineStateSubobjectStream;
    bool states_depth = false;
    UINT type, depth_format = DXGI_FORMAT_UNKNOWN;

    for (size_t at = 0; stream && at + sizeof(type) <= desc->SizeInBytes; at = round_up(at, sizeof(void *))) {
        memcpy(&type, stream + at, sizeof(type));
        if (type >= COUNT_OF(subobjects) || !subobjects[type].size) {
            recorder_note("A pipeline's stream has a part of unknown type %u, so shader hashes may be missing.", type);
            return;
        }
        const struct subobject *known = &subobjects[type];
        const void *body = stream + at + known->alignment;
        if ((at += known->alignment + known->size) > desc->SizeInBytes)
            return;
        if (known->stage != DXP_STAGES) {
            add_shader(pipeline, known->stage, body);
        } else if (type == SUBOBJECT(DEPTH_STENCIL_FORMAT)) {
            memcpy(&depth_format, body, sizeof(depth_format));
        } else if (type == SUBOBJECT(DEPTH_STENCIL) || type == SUBOBJECT(DEPTH_STENCIL1) ||
                   type == SUBOBJECT(DEPTH_STENCIL2)) {
            read_depth(pipeline, body);
            states_depth = true;
        }
    }
    if (!states_depth)
        pipeline->writes_depth = depth_format != DXGI_FORMAT_UNKNOWN;
}

static void add_collection(struct pipeline *pipeline, const D3D12_EXISTING_COLLECTION_DESC *desc)
{
    const struct pipeline *other = object_at(desc->pExistingCollection, OBJECT_PIPELINE);

    for (uint32_t i = 0; other && i < other->shader_count; i++)
        keep_shader(pipeline, other->shaders[i]);
}

static void read_state_object(struct pipeline *pipeline, const D3D12_STATE_OBJECT_DESC *desc)
{
    for (UINT i = 0; desc->pSubobjects && i < desc->NumSubobjects; i++) {
        const D3D12_STATE_SUBOBJECT *part = &desc->pSubobjects[i];

        if (part->pDesc && part->Type == D3D12_STATE_SUBOBJECT_TYPE_DXIL_LIBRARY)
            add_shader(pipeline, DXP_STAGE_LIBRARY, &((const D3D12_DXIL_LIBRARY_DESC *)part->pDesc)->DXILLibrary);
        else if (part->pDesc && part->Type == D3D12_STATE_SUBOBJECT_TYPE_EXISTING_COLLECTION)
            add_collection(pipeline, part->pDesc);
    }
}

struct object *pipeline_new(void *address, enum pipeline_form form, const void *desc)
{
    struct pipeline *pipeline = object_new(sizeof(*pipeline), OBJECT_PIPELINE, address, NULL);

    if (!pipeline)
        return NULL;
    pipeline->work = form == FORM_STATE_OBJECT ? DXP_WORK_RAYS
                     : form == FORM_COMPUTE    ? DXP_WORK_DISPATCH
                                               : DXP_WORK_GEOMETRY;
    if (!desc || !recorder_times_passes())
        return &pipeline->object;
    if (form == FORM_GRAPHICS)
        read_graphics(pipeline, desc);
    else if (form == FORM_COMPUTE)
        add_shader(pipeline, DXP_STAGE_COMPUTE, &((const D3D12_COMPUTE_PIPELINE_STATE_DESC *)desc)->CS);
    else if (form == FORM_STREAM)
        read_stream(pipeline, desc);
    else
        read_state_object(pipeline, desc);
    for (uint32_t i = 0; i < pipeline->shader_count; i++)
        pipeline->key += (uint32_t)(pipeline->shaders[i].hash ^ pipeline->shaders[i].hash >> 32);
    return &pipeline->object;
}

uint64_t pipeline_id(struct pipeline *pipeline)
{
    uint32_t session = recorder_session();

    if (!pipeline)
        return 0;
    if (session && atomic_load_explicit(&pipeline->described, memory_order_relaxed) != session) {
        struct dxp_object record = {{DXP_PIPELINE, .ticks = recorder_ticks()}, pipeline->object.id};

        atomic_store(&pipeline->described, session);
        recorder_write(&record.head, sizeof(record), pipeline->shaders,
                       pipeline->shader_count * sizeof(struct dxp_shader));
    }
    return object_id(&pipeline->object);
}
