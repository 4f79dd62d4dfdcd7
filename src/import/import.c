#include "import/importer.h"

#define START_SIZE (16 * KIB)

static const struct importer *const importers[] = {
    &dxp_importer,           &etl_importer,        &ftrace_dat_importer,       &ftrace_text_importer,
    &queue_profile_importer, &presentmon_importer, &mangohud_summary_importer, &mangohud_importer,
};

static bool read_by_content(struct import *import)
{
    const char *path = import->input.path;
    struct cursor start;

    if (!import->input.size)
        return error_set(import->err, "%s is empty", path);
    if (!import_bytes(import, 0, min_u64(import->input.size, START_SIZE), &start))
        return false;
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        if (importers[i]->recognises(start))
            return importers[i]->read(import);
    }

    const char *archive = file_archive_kind(start.data, start.size);
    if (archive)
        return error_set(import->err, "%s is packed by %s: unpack it first", path, archive);
    if (cursor_u32(&start) == load_u32("GFXR"))
        return error_set(import->err,
                         "%s is a capture, which holds no times: record its replay, and give that recording", path);
    return error_set(import->err, "%s is not a trace that dxparity reads", path);
}

static bool import_file(struct timeline *timeline, const char *path, struct etw_schemas *schemas,
                        const char *const *providers, struct error *err)
{
    struct import import = {.timeline = timeline, .schemas = schemas, .providers = providers, .err = err};
    bool ok = input_open(&import.input, path, err) && read_by_content(&import);

    window_close(&import.window);
    input_close(&import.input);
    return ok;
}

bool import_traces(struct timeline *timeline, const char *const *paths, size_t count,
                   const struct import_options *options, struct error *err)
{
    struct etw_schemas schemas = {0};
    bool ok = true;

    timeline_init(timeline);
    for (const char *const *path = options->manifests; ok && path && *path; path++)
        ok = etw_schemas_load_manifest(&schemas, *path, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = import_file(timeline, paths[i], &schemas, options->providers, err);
    etw_schemas_free(&schemas);
    if (ok)
        timeline_finish(timeline);
    return ok;
}
