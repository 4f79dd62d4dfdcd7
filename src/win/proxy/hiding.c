#include "win/proxy/hiding.h"

#include "base/text.h"
#include "layout/interfaces.h"
#include "win/hook/log.h"
#include "win/hook/vtable.h"
#include "win/proxy/nesting.h"
#include "win/proxy/proxy.h"

#include <stdlib.h>

static bool is_on;
static struct feature_range limits[FEATURE_COUNT];

void hiding_configure(const struct settings *settings)
{
    const struct target *target = &proxy_padding()->target;
    char *value = settings_get(settings, "hide");
    bool knows_any = false;

    is_on = proxy_padding()->kind == PADDING_TARGET && !(value && text_equal_nocase(value, "none"));
    if (is_on && value && *value && !text_equal_nocase(value, "missing"))
        log_warning("hide takes missing or none, not %s: what the target lacks is hidden", value);
    free(value);

    for (enum feature feature = 0; is_on && feature < FEATURE_COUNT; feature++) {
        bool is_known = !target->has_profile || target->profile.features.is_known[feature];
        limits[feature] = is_known ? target_feature(target, feature) : (struct feature_range){UINT32_MAX, UINT32_MAX};
        knows_any |= is_known;
    }
    if (is_on && !knows_any)
        log_line("hidden: nothing, since the profile has no features: `dxparity probe` writes them");
    is_on = knows_any;
}

bool hiding_is_on(void)
{
    return is_on;
}

bool hiding_affects(enum feature feature)
{
    for (size_t i = 0; is_on && i < interface_version_count; i++) {
        if (interface_versions[i].feature == feature && interface_versions[i].version > limits[feature].least)
            return true;
    }
    return false;
}

static void log_once(enum feature feature, uint32_t hidden, uint32_t shown)
{
    static atomic_bool logged[FEATURE_COUNT];

    if (!atomic_exchange(&logged[feature], true))
        log_line("hidden: %s; the game is offered %s", feature_describe(feature, hidden).text,
                 feature_describe(feature, shown).text);
}

static void lower(enum feature feature, void *member)
{
    uint32_t *level = member;

    if (*level > limits[feature].least) {
        log_once(feature, *level, limits[feature].least);
        *level = limits[feature].least;
    }
}

/* The answer must be one of the levels that were asked about, or 0. */
static void lower_feature_level(D3D12_FEATURE_DATA_FEATURE_LEVELS *data)
{
    uint32_t highest = 0;

    lower(FEATURE_LEVEL, &data->MaxSupportedFeatureLevel);
    for (UINT i = 0; i < data->NumFeatureLevels; i++) {
        if (data->pFeatureLevelsRequested[i] <= data->MaxSupportedFeatureLevel)
            highest = max_u64(highest, data->pFeatureLevelsRequested[i]);
    }
    data->MaxSupportedFeatureLevel = highest;
}

/* The other members describe the tier. */
static void match_shading_rate_tier(D3D12_FEATURE_DATA_D3D12_OPTIONS6 *data)
{
    if (limits[FEATURE_SHADING_RATE].least < D3D12_VARIABLE_SHADING_RATE_TIER_2) {
        data->ShadingRateImageTileSize = 0;
        data->PerPrimitiveShadingRateSupportedWithViewportIndexing = FALSE;
    }
    if (!limits[FEATURE_SHADING_RATE].least)
        data->AdditionalShadingRatesSupported = FALSE;
}

void hiding_lower_support(D3D12_FEATURE id, void *data, UINT size)
{
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        struct feature_query query = feature_kind(feature)->query;
        if (query.members && query.id == id && size >= query.members * sizeof(uint32_t))
            lower(feature, (uint32_t *)data + query.member);
    }
    if (id == D3D12_FEATURE_SHADER_MODEL && size >= sizeof(D3D12_FEATURE_DATA_SHADER_MODEL))
        lower(FEATURE_SHADER_MODEL, data);
    if (id == D3D12_FEATURE_FEATURE_LEVELS && size >= sizeof(D3D12_FEATURE_DATA_FEATURE_LEVELS))
        lower_feature_level(data);
    if (id == D3D12_FEATURE_D3D12_OPTIONS6 && size >= sizeof(D3D12_FEATURE_DATA_D3D12_OPTIONS6))
        match_shading_rate_tier(data);
}

static HRESULT take_back(void **object, HRESULT result)
{
    if (object && *object) {
        IUnknown_Release((IUnknown *)*object);
        *object = NULL;
    }
    return result;
}

HRESULT hiding_filter_interface(HRESULT result, REFIID iid, void **object)
{
    const struct interface_version *known = is_on && SUCCEEDED(result) ? interface_find(iid) : NULL;

    if (!known || known->version <= limits[known->feature].least || nesting_depth(NESTING_OWN_CALL))
        return result;
    log_once(known->feature, known->version, limits[known->feature].least);
    return take_back(object, E_NOINTERFACE);
}

HRESULT hiding_filter_device(HRESULT result, D3D_FEATURE_LEVEL level, REFIID iid, void **device)
{
    if (!is_on || FAILED(result) || level <= limits[FEATURE_LEVEL].most)
        return device ? hiding_filter_interface(result, iid, device) : result;
    log_once(FEATURE_LEVEL, level, limits[FEATURE_LEVEL].most);
    return take_back(device, DXGI_ERROR_UNSUPPORTED);
}

static HRESULT WINAPI list_query_interface(void *list, REFIID iid, void **object);

static struct hook list_query_hook = HOOK(ID3D12GraphicsCommandListVtbl, QueryInterface, list_query_interface);

static HRESULT WINAPI list_query_interface(void *list, REFIID iid, void **object)
{
    HRESULT result = HOOK_NEXT(&list_query_hook, list_query_interface)(list, iid, object);

    return hiding_filter_interface(result, iid, object);
}

void hiding_attach_list(IUnknown *list)
{
    static atomic_bool reported;

    if (hook_install(&list_query_hook, list) == HOOK_FAILED && !atomic_exchange(&reported, true))
        log_error("a list's vtable cannot be patched, so its newer interfaces are not hidden");
}
