#include "win/proxy/query.h"

#include "win/proxy/capturing.h"
#include "win/proxy/nesting.h"
#include "win/proxy/proxy.h"
#include "win/proxy/resource.h"
#include "win/proxy/summary.h"

#include <stdatomic.h>
#include <string.h>

#define SIZE_ERROR UINT64_MAX

/* The methods differ in trailing parameters and in the type of `descs`. */
typedef void *WINAPI info_method(void *, D3D12_RESOURCE_ALLOCATION_INFO *, UINT, UINT, const void *);
typedef void *WINAPI info1_method(void *, D3D12_RESOURCE_ALLOCATION_INFO *, UINT, UINT, const void *,
                                  D3D12_RESOURCE_ALLOCATION_INFO1 *);

static atomic_bool raised_to_msaa_alignment;

/* Wine's vkd3d also refuses by answering 0. */
static bool is_refusal(struct footprint answer)
{
    return !answer.size || answer.size == SIZE_ERROR;
}

static struct footprint ask_runtime(const struct query *query)
{
    D3D12_RESOURCE_ALLOCATION_INFO info = {0};

    if (query->method == QUERY_INFO) {
        ((info_method *)query->original)(query->device, &info, query->visible_mask, query->count, query->descs);
    } else if (query->method == QUERY_INFO3) {
        ((allocation_info3_method *)query->original)(query->device, &info, query->visible_mask, query->count,
                                                     query->descs, query->castable_counts, query->castable_formats,
                                                     query->parts);
    } else {
        ((info1_method *)query->original)(query->device, &info, query->visible_mask, query->count, query->descs,
                                          query->parts);
    }
    return (struct footprint){info.SizeInBytes, info.Alignment};
}

/* A query for one of the descriptions, which is copied to `desc`. The older type is the start of the newer. */
static struct query query_single(const struct query *query, UINT index, D3D12_RESOURCE_DESC1 *desc)
{
    bool is_old = query->method < QUERY_INFO2;
    const char *source = (const char *)query->descs + index * (is_old ? sizeof(D3D12_RESOURCE_DESC) : sizeof(*desc));
    struct query single = *query;

    *desc = (D3D12_RESOURCE_DESC1){0};
    memcpy(desc, source, is_old ? offsetof(D3D12_RESOURCE_DESC1, SamplerFeedbackMipRegion) : sizeof(*desc));
    single.count = 1;
    single.descs = desc;
    single.castable_counts = query->castable_counts ? query->castable_counts + index : NULL;
    single.castable_formats = query->castable_formats ? query->castable_formats + index : NULL;
    single.parts = NULL;
    return single;
}

static bool is_castable(const struct query *single)
{
    return single->castable_counts && *single->castable_counts;
}

static struct footprint pad_single(const struct query *single, struct footprint real)
{
    return resource_pad(single->descs, is_castable(single), real);
}

/* A program that is denied the small alignment it asked for may keep the size, and place the texture with its
 * Alignment cleared. That is another description, so the size must do for it too, here and on the target. */
static struct footprint pad_resource(const struct query *single, D3D12_RESOURCE_DESC1 *desc, struct footprint real)
{
    struct footprint padded = pad_single(single, real);

    if (proxy_padding()->kind == PADDING_TARGET && desc->Alignment && padded.alignment > desc->Alignment) {
        desc->Alignment = 0;
        struct footprint cleared = ask_runtime(single);
        if (!is_refusal(cleared))
            padded = padding_round(footprint_max(padded, pad_single(single, cleared)));
    }
    if (padded.alignment > max_u64(real.alignment, ALIGNMENT_DEFAULT))
        raised_to_msaa_alignment = true;
    if (desc->Flags & RESOURCE_TIGHT_ALIGNMENT && padded.alignment > real.alignment)
        resource_pad_descriptions(single->device);
    capturing_note_size(resource_plain(desc, is_castable(single)), padded);
    return padded;
}

/* Pads each description and lays them out again. `*real` is the runtime's answer to the whole query; where that is 0,
 * as Wine's vkd3d answers for several descriptions, it becomes the sum of its answers to each. */
static struct footprint pad_query(const struct query *query, struct footprint *real)
{
    struct footprint padded = {0}, unpadded = {0};

    for (UINT i = 0; i < query->count; i++) {
        D3D12_RESOURCE_DESC1 desc;
        struct query single = query_single(query, i, &desc);
        struct footprint part = query->count == 1 ? *real : ask_runtime(&single);

        if (is_refusal(part))
            return query->count == 1 ? *real : (struct footprint){SIZE_ERROR, ALIGNMENT_DEFAULT};
        padding_append(&unpadded, part);
        part = pad_resource(&single, &desc, part);
        uint64_t offset = padding_append(&padded, part);
        if (query->parts)
            query->parts[i] = (D3D12_RESOURCE_ALLOCATION_INFO1){offset, part.alignment, part.size};
    }
    if (!real->size)
        *real = padding_round(unpadded);
    return footprint_max(query->count == 1 ? padded : padding_round(padded), *real);
}

static struct footprint answer_program(const struct query *query)
{
    struct footprint real = ask_runtime(query), told = real;

    if (proxy_padding()->kind != PADDING_NONE && query->count && query->descs && real.size != SIZE_ERROR)
        told = pad_query(query, &real);

    bool padded = !is_refusal(told) && (told.size > real.size || told.alignment > real.alignment);
    summary_count_query(padded, padded ? told.size - real.size : 0);
    return told;
}

D3D12_RESOURCE_ALLOCATION_INFO *query_answer(const struct query *query, D3D12_RESOURCE_ALLOCATION_INFO *result)
{
    struct footprint answer;

    /* A runtime or a layer that answers one method by calling another must get the plain answer. */
    if (nesting_depth(NESTING_SIZE_QUERY)) {
        answer = ask_runtime(query);
    } else {
        nesting_enter(NESTING_SIZE_QUERY);
        answer = answer_program(query);
        nesting_leave(NESTING_SIZE_QUERY);
    }
    *result = (D3D12_RESOURCE_ALLOCATION_INFO){answer.size, answer.alignment};
    return result;
}

void query_note_placement(const struct query *query)
{
    D3D12_RESOURCE_DESC1 desc;
    struct query single = query_single(query, 0, &desc);
    struct resource_desc plain = resource_plain(&desc, is_castable(&single));

    if (nesting_depth(NESTING_SIZE_QUERY) || !capturing_is_new_placement(&plain))
        return;
    nesting_enter(NESTING_SIZE_QUERY);
    struct footprint real = ask_runtime(&single);
    nesting_leave(NESTING_SIZE_QUERY);
    if (!is_refusal(real))
        capturing_note_size(plain, real);
}

/* Heaps are often made before the first query, so this asks about a typical target as the program might. */
bool query_raises_to_msaa_alignment(void *device, void *original)
{
    static const D3D12_RESOURCE_DESC1 typical = {
        .Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
        .Width = 1920,
        .Height = 1080,
        .DepthOrArraySize = 1,
        .MipLevels = 1,
        .Format = DXGI_FORMAT_R8G8B8A8_UNORM,
        .SampleDesc.Count = 4,
        .Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET,
    };
    const struct query query = {QUERY_INFO, original, device, .count = 1, .descs = &typical};

    if (proxy_padding()->kind != PADDING_TARGET || nesting_depth(NESTING_SIZE_QUERY))
        return false;
    if (raised_to_msaa_alignment || padding_denies_small_msaa(proxy_padding()))
        return true;

    nesting_enter(NESTING_SIZE_QUERY);
    struct footprint real = ask_runtime(&query);
    nesting_leave(NESTING_SIZE_QUERY);
    return !is_refusal(real) && pad_single(&query, real).alignment > max_u64(real.alignment, ALIGNMENT_DEFAULT);
}
