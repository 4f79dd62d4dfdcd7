#include "win/probe/offered.h"

#include "layout/interfaces.h"
#include "layout/resource.h"

#define NEWEST_SHADER_MODEL 0x6a
#define MEMBER_LIMIT 16

/* A runtime refuses a struct that is newer than itself, and then lacks the feature. */
static uint32_t ask_option(ID3D12Device *device, struct feature_query query)
{
    uint32_t members[MEMBER_LIMIT] = {0};
    HRESULT result = ID3D12Device_CheckFeatureSupport(device, query.id, members, query.members * sizeof(members[0]));

    return SUCCEEDED(result) ? members[query.member] : 0;
}

/* Likewise a shader model, or a feature level, that it has never heard of. */
static uint32_t ask_shader_model(ID3D12Device *device)
{
    for (uint32_t model = NEWEST_SHADER_MODEL; model >= D3D_SHADER_MODEL_6_0; model--) {
        D3D12_FEATURE_DATA_SHADER_MODEL data = {model};
        if (SUCCEEDED(ID3D12Device_CheckFeatureSupport(device, D3D12_FEATURE_SHADER_MODEL, &data, sizeof(data))))
            return data.HighestShaderModel;
    }
    return 0;
}

static uint32_t ask_feature_level(ID3D12Device *device)
{
    static const D3D_FEATURE_LEVEL levels[] = {0xc200, 0xc100, 0xc000, 0xb100};

    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        D3D12_FEATURE_DATA_FEATURE_LEVELS data = {1, &levels[i]};
        if (SUCCEEDED(ID3D12Device_CheckFeatureSupport(device, D3D12_FEATURE_FEATURE_LEVELS, &data, sizeof(data))) &&
            data.MaxSupportedFeatureLevel == levels[i])
            return levels[i];
    }
    return 0;
}

static IUnknown *create_list(ID3D12Device *device)
{
    const D3D12_COMMAND_LIST_TYPE type = D3D12_COMMAND_LIST_TYPE_DIRECT;
    ID3D12CommandAllocator *allocator;
    void *list = NULL;

    if (SUCCEEDED(ID3D12Device_CreateCommandAllocator(device, type, &IID_ID3D12CommandAllocator, (void **)&allocator)))
        ID3D12Device_CreateCommandList(device, 0, type, allocator, NULL, &IID_ID3D12GraphicsCommandList, &list);
    return list;
}

/* An object of the kind whose versions `feature` counts, or NULL. It lasts as long as the program. */
static IUnknown *create_sample(ID3D12Device *device, enum feature feature)
{
    const D3D12_COMMAND_QUEUE_DESC queue = {D3D12_COMMAND_LIST_TYPE_DIRECT};
    const D3D12_HEAP_DESC heap = {.SizeInBytes = ALIGNMENT_DEFAULT,
                                  .Properties.Type = D3D12_HEAP_TYPE_DEFAULT,
                                  .Flags = D3D12_HEAP_FLAG_ALLOW_ONLY_BUFFERS};
    const D3D12_RESOURCE_DESC buffer = {.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                        .Width = 1,
                                        .Height = 1,
                                        .DepthOrArraySize = 1,
                                        .MipLevels = 1,
                                        .SampleDesc.Count = 1,
                                        .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    void *made = NULL;

    if (feature == FEATURE_DEVICE)
        made = device;
    else if (feature == FEATURE_LIST)
        made = create_list(device);
    else if (feature == FEATURE_QUEUE)
        ID3D12Device_CreateCommandQueue(device, &queue, &IID_ID3D12CommandQueue, &made);
    else if (feature == FEATURE_HEAP)
        ID3D12Device_CreateHeap(device, &heap, &IID_ID3D12Heap, &made);
    else if (feature == FEATURE_FENCE)
        ID3D12Device_CreateFence(device, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence, &made);
    else
        ID3D12Device_CreateCommittedResource(device, &heap.Properties, D3D12_HEAP_FLAG_NONE, &buffer,
                                             D3D12_RESOURCE_STATE_COMMON, NULL, &IID_ID3D12Resource, &made);
    return made;
}

static uint32_t newest_version(IUnknown *object, enum feature feature)
{
    uint32_t newest = 0;

    for (size_t i = 0; i < interface_version_count; i++) {
        const struct interface_version *known = &interface_versions[i];
        IUnknown *view;
        if (known->feature == feature &&
            SUCCEEDED(IUnknown_QueryInterface(object, (const IID *)&known->iid, (void **)&view))) {
            IUnknown_Release(view);
            newest = known->version;
        }
    }
    return newest;
}

void features_ask(struct features *features, ID3D12Device *device)
{
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        const struct feature_kind *kind = feature_kind(feature);
        IUnknown *sample = feature >= FEATURE_DEVICE ? create_sample(device, feature) : NULL;
        uint32_t level = 0;

        if (sample)
            level = newest_version(sample, feature);
        else if (feature == FEATURE_SHADER_MODEL)
            level = ask_shader_model(device);
        else if (feature == FEATURE_LEVEL)
            level = ask_feature_level(device);
        else if (kind->query.members)
            level = ask_option(device, kind->query);
        features->levels[feature] = max_u64(level, kind->baseline);
        features->is_known[feature] = sample || feature < FEATURE_DEVICE;
    }
}
