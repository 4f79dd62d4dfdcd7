/* Which versions of Direct3D's interfaces a replay needs.
 * The replayer calls a method without asking whether the object has it, and goes on after a failed QueryInterface. */
#include "capture/scan/scan.h"

#include "layout/interfaces.h"

/* Methods that came with one version. */
struct call_range {
    uint32_t first, last;
    enum feature feature;
    uint32_t version;
};

static const struct call_range call_ranges[] = {
    {0x31091, 0x31093, FEATURE_DEVICE, 1},   {0x31094, 0x31094, FEATURE_DEVICE, 2},
    {0x31095, 0x31097, FEATURE_DEVICE, 3},   {0x3109b, 0x310a0, FEATURE_DEVICE, 4},
    {0x310ab, 0x310b2, FEATURE_DEVICE, 5},   {0x310bb, 0x310bb, FEATURE_DEVICE, 6},
    {0x310bd, 0x310be, FEATURE_DEVICE, 7},   {0x310bf, 0x310c3, FEATURE_DEVICE, 8},
    {0x31122, 0x31124, FEATURE_DEVICE, 9},   {0x3112a, 0x3112c, FEATURE_DEVICE, 10},
    {0x3112d, 0x3112d, FEATURE_DEVICE, 11},  {0x31145, 0x31145, FEATURE_DEVICE, 12},
    {0x31159, 0x31159, FEATURE_DEVICE, 13},  {0x3115a, 0x3115a, FEATURE_DEVICE, 14},
    {0x31054, 0x31059, FEATURE_LIST, 1},     {0x3105a, 0x3105a, FEATURE_LIST, 2},
    {0x310c7, 0x310c7, FEATURE_LIST, 3},     {0x310c9, 0x310d1, FEATURE_LIST, 4},
    {0x310d4, 0x310d5, FEATURE_LIST, 5},     {0x310d6, 0x310d6, FEATURE_LIST, 6},
    {0x3113d, 0x3113d, FEATURE_LIST, 7},     {0x3113e, 0x3113e, FEATURE_LIST, 8},
    {0x31146, 0x31147, FEATURE_LIST, 9},     {0x31160, 0x31161, FEATURE_LIST, 10},
    {0x3116c, 0x3116f, FEATURE_QUEUE, 1},    {0x310c4, 0x310c4, FEATURE_RESOURCE, 1},
    {0x310c5, 0x310c5, FEATURE_RESOURCE, 2}, {0x310c6, 0x310c6, FEATURE_HEAP, 1},
    {0x3101b, 0x3101b, FEATURE_FENCE, 1},
};

void scan_index_call_ranges(struct scan *scan)
{
    for (size_t i = 0; i < COUNT_OF(call_ranges); i++) {
        for (uint32_t call = call_ranges[i].first; call <= call_ranges[i].last; call++)
            scan->call_ranges[call_slot(call)] = &call_ranges[i];
    }
}

void scan_use_method(struct scan *scan)
{
    const struct call_range *range =
        call_has_slot(scan->block.id) ? scan->call_ranges[call_slot(scan->block.id)] : NULL;

    if (range)
        scan_use(scan, range->feature, range->version);
}

static struct interface_holder *find_holder(const struct scan *scan, uint64_t object)
{
    uint64_t number = scan->interfaces.count ? map_get(&scan->interfaces_by_object, object, 0) : 0;

    return number ? &scan->interfaces.items[number - 1] : NULL;
}

static struct interface_holder *created_holder(struct scan *scan, enum feature feature)
{
    if (!find_holder(scan, scan->created)) {
        array_add(&scan->interfaces, (struct interface_holder){.feature = feature});
        map_put(&scan->interfaces_by_object, scan->created, 0, scan->interfaces.count);
    }
    return find_holder(scan, scan->created);
}

static void raise_need(const struct scan *scan, struct feature_use *need, uint32_t level, const char *by)
{
    if (level > need->level)
        *need = (struct feature_use){level, scan->frame, by};
}

/* Games make devices just to see what works, so a device counts once it is used. */
void scan_device_level(struct scan *scan, uint32_t level)
{
    if (level > feature_kind(FEATURE_LEVEL)->baseline)
        raise_need(scan, &created_holder(scan, FEATURE_DEVICE)->level, level, scan->call->name);
}

void scan_received_interface(struct scan *scan, const struct cursor *parameters, bool is_new)
{
    struct guid iid;
    const struct interface_version *known = parameter_created_iid(parameters, &iid) ? interface_find(&iid) : NULL;

    if (!known)
        return;
    if (is_new && known->feature == FEATURE_DEVICE) {
        raise_need(scan, &created_holder(scan, FEATURE_DEVICE)->version, known->version, scan->call->name);
    } else if (is_new && scan->block.id != CALL_QUERY_INTERFACE) {
        scan_use(scan, known->feature, known->version);
    } else if (!is_new && (known->feature == FEATURE_DEVICE || known->feature == FEATURE_LIST)) {
        uint8_t *queries = &created_holder(scan, known->feature)->queries[known->version];
        *queries += *queries < UINT8_MAX;
    }
}

/* A query that fails at replay adds no reference, yet the game's Release of it is replayed. With as many failed
 * queries as references are left, the object is gone early. */
void scan_release_interface(struct scan *scan, uint32_t references)
{
    struct interface_holder *holder = references ? find_holder(scan, scan->block.object) : NULL;
    uint32_t failed = 0;

    for (uint32_t version = INTERFACE_VERSION_LIMIT; holder && failed < references && --version;) {
        failed += holder->queries[version];
        if (failed >= references)
            raise_need(scan, &holder->version, version,
                       "a QueryInterface, without which the replayer would release the object too early,");
    }
}

void scan_use_object(struct scan *scan)
{
    const struct interface_holder *holder = find_holder(scan, scan->block.object);

    if (holder) {
        scan_use_by(scan, holder->feature, holder->version.level, holder->version.by);
        scan_use_by(scan, FEATURE_LEVEL, holder->level.level, holder->level.by);
    }
}
