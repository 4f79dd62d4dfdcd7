#include "pipelines.h"

#include "shadow_shader.h"

#include <d3dcompiler.h>
#include <stdio.h>
#include <string.h>

#define SHADOW_STEPS 4
#define SALTS 0x1000000

/* The HLSL keeps to what Wine 8's compiler knows: no loops, branches or trigonometry. */
#define CONSTANTS "cbuffer constants : register(b0) { float4 place; float4 value; };\n"
#define PIXEL_SHADER(body)                                           \
    CONSTANTS "cbuffer shadows : register(b1) { float4 shadow; };\n" \
              "float4 main(float4 position : SV_Position, float2 local : TEXCOORD0) : SV_Target {\n" body "}\n"

static const char vertex_source[] =
    CONSTANTS "void main(float2 corner : POSITION, out float4 position : SV_Position, out float2 local : TEXCOORD0) {\n"
              "    position = float4(place.xy + corner * place.zw, 0.0, 1.0);\n"
              "    local = corner;\n"
              "}\n";

static const char gbuffer_source[] =
    PIXEL_SHADER("float3 normal = float3(local, pow(max(1.0 - dot(local, local), 0.001), 0.5));\n"
                 "float3 paint = saturate(1.2 - abs(value.z * 2.0 - float3(0.0, 1.0, 2.0)));\n"
                 "float facing = max(dot(normal, normalize(float3(value.xy, 1.0))), 0.001);\n"
                 "return float4(paint * (0.15 + facing) + pow(facing, 40.0), 1.0);\n");

static const char lighting_source[] = PIXEL_SHADER("float band = dot(local, float2(1.5, 0.6)) + shadow.x;\n"
                                                   "float3 light = saturate(0.3 + 3.0 * abs(band - round(band)));\n"
                                                   "return float4(pow(light, float3(1.6, 1.4, 1.1)), 1.0);\n");

static const char highlights_source[] =
    PIXEL_SHADER("float glow = saturate(1.0 - 1.2 * length(local - 0.6 * value.xy));\n"
                 "return float4(glow * glow * float3(1.0, 0.9, 0.6), 1.0);\n");

static const char post_source[] = PIXEL_SHADER("float open = 1.3 - 0.6 * dot(local, local);\n"
                                               "return float4(open, open, open, 1.0);\n");

static ID3DBlob *compile(const char *source, const char *profile)
{
    ID3DBlob *code = NULL, *messages = NULL;
    HRESULT result = D3DCompile(source, strlen(source), profile, NULL, NULL, "main", profile, 0, 0, &code, &messages);

    if (FAILED(result) && messages)
        fprintf(stderr, "%.*s", (int)ID3D10Blob_GetBufferSize(messages), (char *)ID3D10Blob_GetBufferPointer(messages));
    gpu_check(result, "D3DCompile");
    if (messages)
        ID3D10Blob_Release(messages);
    return code;
}

static D3D12_SHADER_BYTECODE bytecode(ID3DBlob *blob)
{
    return (D3D12_SHADER_BYTECODE){ID3D10Blob_GetBufferPointer(blob), ID3D10Blob_GetBufferSize(blob)};
}

static ID3D12RootSignature *create_root(const struct gpu *gpu)
{
    static const D3D12_ROOT_PARAMETER parameters[ROOT_COUNT] = {
        {D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS, .Constants.Num32BitValues = sizeof(struct constants) / 4},
        {D3D12_ROOT_PARAMETER_TYPE_CBV, .Descriptor.ShaderRegister = 1},
        {D3D12_ROOT_PARAMETER_TYPE_UAV, .Descriptor.ShaderRegister = 0},
    };
    D3D12_ROOT_SIGNATURE_DESC desc = {ROOT_COUNT, parameters,
                                      .Flags = D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT};
    ID3D12RootSignature *root;
    ID3DBlob *blob;

    CHECK(D3D12SerializeRootSignature(&desc, D3D_ROOT_SIGNATURE_VERSION_1, &blob, NULL));
    CHECK(ID3D12Device_CreateRootSignature(gpu->device, 0, ID3D10Blob_GetBufferPointer(blob),
                                           ID3D10Blob_GetBufferSize(blob), &IID_ID3D12RootSignature, (void **)&root));
    ID3D10Blob_Release(blob);
    return root;
}

/* Blending by the minimum or maximum lets a pass repeat without changing a pixel, and no driver can skip the repeats.
 */
static ID3D12PipelineState *create_graphics(const struct pipelines *pipelines, const struct gpu *gpu,
                                            ID3DBlob *vertex_shader, const char *source, D3D12_BLEND_OP blend,
                                            const wchar_t *name)
{
    static const D3D12_INPUT_ELEMENT_DESC corner = {"POSITION", 0, DXGI_FORMAT_R32G32_FLOAT};
    ID3DBlob *pixel_shader = compile(source, "ps_5_0");
    D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {
        .pRootSignature = pipelines->root,
        .VS = bytecode(vertex_shader),
        .PS = bytecode(pixel_shader),
        .BlendState.RenderTarget[0] = {TRUE, FALSE, D3D12_BLEND_ONE, D3D12_BLEND_ONE, blend, D3D12_BLEND_ONE,
                                       D3D12_BLEND_ONE, D3D12_BLEND_OP_MAX, D3D12_LOGIC_OP_NOOP,
                                       D3D12_COLOR_WRITE_ENABLE_ALL},
        .SampleMask = UINT_MAX,
        .RasterizerState = {D3D12_FILL_MODE_SOLID, D3D12_CULL_MODE_NONE, .DepthClipEnable = TRUE},
        .InputLayout = {&corner, 1},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = 1,
        .RTVFormats[0] = PIXEL_FORMAT,
        .SampleDesc.Count = 1,
    };
    ID3D12PipelineState *state;

    CHECK(ID3D12Device_CreateGraphicsPipelineState(gpu->device, &desc, &IID_ID3D12PipelineState, (void **)&state));
    gpu_name(state, name);
    ID3D10Blob_Release(pixel_shader);
    return state;
}

static void create_shadows(struct pipelines *pipelines, const struct gpu *gpu, unsigned steps, float salt)
{
    struct shadow_shader shader;

    shadow_shader_assemble(&shader, steps, salt);
    D3D12_COMPUTE_PIPELINE_STATE_DESC desc = {pipelines->root, {shader.words, shader.count * sizeof(*shader.words)}};
    CHECK(ID3D12Device_CreateComputePipelineState(gpu->device, &desc, &IID_ID3D12PipelineState,
                                                  (void **)&pipelines->shadows));
    gpu_name(pipelines->shadows, L"Shadows");
}

void pipelines_replace_shadows(struct pipelines *pipelines, const struct gpu *gpu)
{
    LARGE_INTEGER now;

    QueryPerformanceCounter(&now);
    ID3D12PipelineState_Release(pipelines->shadows);
    create_shadows(pipelines, gpu, SHADOW_STEP_LIMIT, (float)(now.LowPart % SALTS) / SALTS);
}

void pipelines_create(struct pipelines *pipelines, const struct gpu *gpu)
{
    ID3DBlob *vertex = compile(vertex_source, "vs_5_0");

    pipelines->root = create_root(gpu);
    create_shadows(pipelines, gpu, SHADOW_STEPS, 0);
    pipelines->gbuffer = create_graphics(pipelines, gpu, vertex, gbuffer_source, D3D12_BLEND_OP_MAX, L"GBuffer");
    pipelines->lighting = create_graphics(pipelines, gpu, vertex, lighting_source, D3D12_BLEND_OP_MIN, L"Lighting");
    pipelines->highlights =
        create_graphics(pipelines, gpu, vertex, highlights_source, D3D12_BLEND_OP_MAX, L"Highlights");
    pipelines->post = create_graphics(pipelines, gpu, vertex, post_source, D3D12_BLEND_OP_MIN, L"Post");
    ID3D10Blob_Release(vertex);
}
