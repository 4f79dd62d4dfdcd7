/* Calls that are all timed: a span for each slow one, and tallies of the same names for the rest. */
#include "import/dxp/reader.h"

static const struct {
    const char *name;
    enum call_place usual_place;
} methods[DXP_METHODS] = {
    [DXP_METHOD_OWN_SUBMIT] = {RECORDER_CALL "timing submissions", PLACE_OUTSIDE_LISTS},
    [DXP_METHOD_OWN_LIST] = {RECORDER_CALL "timing passes", PLACE_IN_LISTS},
    [DXP_METHOD_OWN_RESET] = {RECORDER_CALL "following lists", PLACE_OUTSIDE_LISTS},
    [DXP_METHOD_OWN_OBJECT] = {RECORDER_CALL "following objects"},
    [DXP_METHOD_RESET_ALLOCATOR] = {"Reset allocator", PLACE_OUTSIDE_LISTS},
    [DXP_METHOD_RESET_LIST] = {"Reset command list", PLACE_OUTSIDE_LISTS},
    [DXP_METHOD_CLOSE] = {"Close command list", PLACE_IN_LISTS},
    [DXP_METHOD_SET_PIPELINE] = {"Set pipeline", PLACE_IN_LISTS},
    [DXP_METHOD_RENDER_PASS] = {"Begin or end render pass", PLACE_IN_LISTS},
    [DXP_METHOD_BUNDLE] = {"ExecuteBundle", PLACE_IN_LISTS},
    [DXP_METHOD_CLEAR] = {"Clear or discard", PLACE_IN_LISTS},
    [DXP_METHOD_COPY] = {"Copy or resolve", PLACE_IN_LISTS},
    [DXP_METHOD_ACCELERATION] = {"Acceleration structure command", PLACE_IN_LISTS},
    [DXP_METHOD_META_COMMAND] = {"Meta command", PLACE_IN_LISTS},
    [DXP_METHOD_MAP] = {"Map"},
    [DXP_METHOD_UNMAP] = {"Unmap"},
    [DXP_METHOD_WRITE_SUBRESOURCE] = {"WriteToSubresource"},
    [DXP_METHOD_READ_SUBRESOURCE] = {"ReadFromSubresource"},
    [DXP_METHOD_MAKE_RESIDENT] = {"MakeResident"},
    [DXP_METHOD_EVICT] = {"Evict"},
    [DXP_METHOD_RESIDENCY_PRIORITY] = {"SetResidencyPriority"},
    [DXP_METHOD_UPDATE_TILES] = {"UpdateTileMappings"},
    [DXP_METHOD_COPY_TILES] = {"CopyTileMappings"},
    [DXP_METHOD_CREATE_ROOT_SIGNATURE] = {"Create root signature"},
    [DXP_METHOD_CREATE_DESCRIPTOR_HEAP] = {"Create descriptor heap"},
    [DXP_METHOD_CREATE_QUERY_HEAP] = {"Create query heap"},
    [DXP_METHOD_CREATE_COMMAND_SIGNATURE] = {"Create command signature"},
    [DXP_METHOD_CREATE_ALLOCATOR] = {"Create allocator"},
    [DXP_METHOD_CREATE_LIST] = {"Create command list"},
    [DXP_METHOD_CREATE_QUEUE] = {"Create queue"},
    [DXP_METHOD_CREATE_FENCE] = {"Create fence"},
    [DXP_METHOD_CREATE_SWAP_CHAIN] = {"Create swap chain"},
    [DXP_METHOD_CREATE_OTHER] = {"Create other object"},
    [DXP_METHOD_FAILED_CREATION] = {"Failed creation"},
    [DXP_METHOD_SHARE] = {"Share or open memory"},
    [DXP_METHOD_RELEASE] = {"Last Release"},
    [DXP_METHOD_SIZE_QUERY] = {"Query size or layout"},
    [DXP_METHOD_FEATURE_QUERY] = {"CheckFeatureSupport"},
    [DXP_METHOD_CALIBRATION] = {"GetClockCalibration"},
    [DXP_METHOD_STORE_PIPELINE] = {"Store or serialize pipelines"},
    [DXP_METHOD_DRIVER_CONTROL] = {"Set driver mode"},
    [DXP_METHOD_RESIZE_BUFFERS] = {"ResizeBuffers"},
    [DXP_METHOD_DISPLAY_MODE] = {"Set display mode"},
    [DXP_METHOD_LOCK] = {"Lock"},
    [DXP_METHOD_UNLOCK] = {"Unlock"},
    [DXP_METHOD_READ_BACK] = {"Read back surface"},
    [DXP_METHOD_UPDATE_TEXTURE] = {"Update texture"},
    [DXP_METHOD_CREATE_RESOURCE] = {"Create resource"},
    [DXP_METHOD_CREATE_SHADER] = {"Create shader"},
    [DXP_METHOD_RESET_DEVICE] = {"Reset device"},
};

const char *dxp_method_name(uint32_t method)
{
    return method < DXP_METHODS ? methods[method].name : NULL;
}

void dxp_read_quick_calls(struct dxp_reader *reader, const struct dxp_quick_calls *record, struct cursor sums,
                          int64_t time)
{
    struct timeline *timeline = reader->timeline;
    uint32_t thread = timeline_add_track(timeline, TRACK_THREAD, reader->process, record->head.arg);
    int64_t period = time_max(0, time - dxp_time(reader, record->start));
    struct dxp_call_sum sum;

    for (unsigned i = 0; i < DXP_METHODS && cursor_left(&sums) >= sizeof(sum); i++) {
        memcpy(&sum, cursor_bytes(&sums, sizeof(sum)), sizeof(sum));
        if (!dxp_method_name(sum.method)) {
            reader->unknown_records++;
            continue;
        }
        struct tally tally = {.time = time,
                              .spent = time_min(period, time_from_double(reader->clock.ns_per_tick * sum.ticks)),
                              .track = thread,
                              .name = timeline_intern(timeline, methods[sum.method].name),
                              .calls = sum.calls,
                              .is_measured = true,
                              .usual_place = methods[sum.method].usual_place,
                              .period = period};
        array_add(&timeline_process(timeline, reader->process)->tallies, tally);
        array_add(&reader->samples, (struct tally_samples){0});
    }
}
