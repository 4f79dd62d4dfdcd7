#include "base/text.h"
#include "import/importer.h"
#include "merge/merge.h"

#define START_SIZE (16 * KIB)

static const struct importer *const importers[] = {
    &dxp_importer,          &etl_importer,           &ftrace_dat_importer, &ftrace_text_importer,
    &ftrace_utf16_importer, &queue_profile_importer, &presentmon_importer, &mangohud_summary_importer,
    &mangohud_importer,
};

bool import_refuse_excess(struct import *import, uint64_t limit, const char *things)
{
    return error_set(import->err, "%s has more than %s %s, which is the limit", import->input.path,
                     text_count(limit).text, things);
}

bool import_refuse_weight(struct import *import)
{
    return weight_refuse(import->input.path, import->err);
}

static const struct importer *find_importer(struct cursor start)
{
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        if (importers[i]->recognises(start))
            return importers[i];
    }
    return NULL;
}

bool import_recognises(const char *path)
{
    struct error ignored = {0};
    struct import import = {.err = &ignored};
    struct cursor start;
    bool is_trace = !input_open(&import.input, path, &ignored);

    if (!is_trace && import.input.size && import_bytes(&import, 0, min_u64(import.input.size, START_SIZE), &start))
        is_trace = find_importer(start) && find_importer(start) != &mangohud_summary_importer;
    window_close(&import.window);
    input_close(&import.input);
    return is_trace;
}

static bool read_by_content(struct import *import)
{
    const char *path = import->input.path;
    struct cursor start;

    if (!import->input.size)
        return error_set(import->err, "%s is empty", path);
    if (!import_bytes(import, 0, min_u64(import->input.size, START_SIZE), &start))
        return false;
    const struct importer *importer = find_importer(start);
    if (importer)
        return importer->read(import);

    if (!file_require_unpacked(path, start.data, start.size, import->err))
        return false;
    if (cursor_u32(&start) == load_u32("GFXR"))
        return error_set(import->err,
                         "%s is a capture, which holds no times: record its replay, and give that recording", path);
    return error_set(import->err, "%s is not a trace that dxparity reads", path);
}

/* Tells a copy too. Traces that agree in their size and at both ends are one, since times are all over them. */
static bool take_fingerprint(struct import *import, struct source *source)
{
    size_t size = min_u64(import->input.size, START_SIZE);
    struct cursor bytes;

    source->size = import->input.size;
    if (!import_bytes(import, source->size - size, size, &bytes))
        return false;
    source->digest = hash_bytes(bytes.data, size);
    if (!import_bytes(import, 0, size, &bytes))
        return false;
    source->digest += hash_bytes(bytes.data, size);
    source->is_recording = dxp_importer.recognises(bytes);
    return true;
}

/* `*weight` is that of the traces so far. */
static bool import_file(struct source *source, struct etw_schemas *schemas, const char *const *providers,
                        uint64_t *weight, struct error *err)
{
    struct import import = {.timeline = &source->timeline,
                            .schemas = schemas,
                            .providers = providers,
                            .err = err,
                            .weight_limit = weight_limit(),
                            .weight = *weight};
    bool ok = input_open(&import.input, source->path, err) && read_by_content(&import) &&
              import_require_room(&import, 0) && take_fingerprint(&import, source);

    *weight += timeline_weight(&source->timeline);
    window_close(&import.window);
    input_close(&import.input);
    return ok;
}

static bool require_new(const struct source *sources, const struct source *last, struct error *err)
{
    for (const struct source *source = sources; source < last; source++) {
        if (source->size == last->size && source->digest == last->digest)
            return error_set(err, "%s and %s are the same trace: name it once", source->path, last->path);
    }
    return true;
}

static bool combine(struct timeline *timeline, struct source *sources, size_t count, struct error *err)
{
    if (count == 1) {
        *timeline = sources->timeline;
        timeline_init(&sources->timeline);
        return true;
    }
    if (!merge_can_identify(sources, count, err) || !merge_align(timeline, sources, count, err))
        return false;
    merge_append(timeline, sources, count);
    return true;
}

bool import_traces(struct timeline *timeline, const char *const *paths, size_t count,
                   const struct import_options *options, struct error *err)
{
    struct etw_schemas schemas = {0};
    struct source *sources = xcalloc(count, sizeof(*sources));
    uint64_t weight = 0;
    bool ok = true;

    timeline_init(timeline);
    for (const char *const *path = options->manifests; ok && path && *path; path++)
        ok = etw_schemas_load_manifest(&schemas, *path, err);
    for (size_t i = 0; ok && i < count; i++) {
        sources[i].path = paths[i];
        sources[i].offset = i && options->offsets ? options->offsets[i - 1] : TIME_UNKNOWN;
        timeline_init(&sources[i].timeline);
        ok = import_file(&sources[i], &schemas, options->providers, &weight, err) &&
             require_new(sources, &sources[i], err);
    }
    etw_schemas_free(&schemas);
    ok = ok && combine(timeline, sources, count, err);
    for (size_t i = 0; i < count; i++)
        timeline_free(&sources[i].timeline);
    free(sources);
    if (ok)
        timeline_finish(timeline);
    return ok;
}
