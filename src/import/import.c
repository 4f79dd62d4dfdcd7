#include "import/importer.h"
#include "import/notes.h"

#define START_SIZE (16 * KIB)

static const struct importer *const importers[] = {
    &dxp_importer,         &etl_importer,           &ftrace_dat_importer,
    &ftrace_text_importer, &queue_profile_importer, &capframex_importer,
    &afterburner_importer, &presentmon_importer,    &mangohud_summary_importer,
    &mangohud_importer,
};

/* NULL with the error set. */
static const struct importer *find_importer(struct import *import)
{
    const char *path = import->input.path;
    const struct importer *found = NULL;
    struct error not_text = {0};
    struct cursor start;

    if (!import->input.size) {
        error_write(import->err, "%s is empty", path);
        return NULL;
    }
    if (!import_bytes(import, 0, min_u64(import->input.size, START_SIZE), &start) ||
        !file_require_unpacked(path, start.data, start.size, import->err))
        return NULL;

    char *text = text_file_read(&(struct text_file){&import->input}, START_SIZE, &not_text);
    for (size_t i = 0; i < COUNT_OF(importers) && !found; i++) {
        const struct importer *importer = importers[i];
        if (importer->recognises_bytes ? importer->recognises_bytes(start) : text && importer->recognises_text(text))
            found = importer;
    }
    free(text);
    if (found)
        return found;
    if (cursor_u32(&start) == load_u32("GFXR"))
        error_write(import->err, "%s is a capture, which holds no times: record its replay, and give that recording",
                    path);
    else
        error_write(import->err, "%s is not a trace that dxparity reads%s%s", path, error_is_set(&not_text) ? ". " : "",
                    not_text.text);
    return NULL;
}

bool import_recognises(const char *path)
{
    struct error ignored = {0};
    struct import import = {.err = &ignored};

    if (!input_open(&import.input, path, &ignored))
        return true;
    const struct importer *importer = find_importer(&import);
    window_close(&import.window);
    input_close(&import.input);
    return importer && importer != &mangohud_summary_importer;
}

static bool identify(struct import *import, struct trace_identity *identity)
{
    size_t size = min_u64(import->input.size, START_SIZE);
    struct cursor bytes;

    identity->size = import->input.size;
    if (!import_bytes(import, identity->size - size, size, &bytes))
        return false;
    identity->digest = hash_bytes(bytes.data, size);
    if (!import_bytes(import, 0, size, &bytes))
        return false;
    identity->digest += hash_bytes(bytes.data, size);
    identity->is_recording = dxp_importer.recognises_bytes(bytes);
    return true;
}

static bool is_large(struct import *import, const struct importer *importer)
{
    return importer->is_large ? importer->is_large(import) : import->input.size >= LARGE_TRACE_SIZE;
}

bool import_trace(struct timeline *timeline, const char *path, const struct import_options *options,
                  struct trace_identity *identity, struct error *err)
{
    struct import import = {.timeline = timeline,
                            .schemas = options->schemas,
                            .providers = options->providers,
                            .hidden_texts = options->hidden_texts,
                            .err = err};

    if (!input_open(&import.input, path, err))
        return false;
    const struct importer *importer = find_importer(&import);
    if (importer && is_large(&import, importer))
        import.selection = options->selection;
    if (import.selection.from || import.selection.to)
        import_note(timeline, IMPORT_PART_READ);

    bool ok = importer && importer->read(&import) && import_is_within_limits(&import) && identify(&import, identity);
    window_close(&import.window);
    input_close(&import.input);
    return ok;
}
