#include "analysis/pipelines.h"

#include <string.h>

#define HASH_DIGITS 16

struct string_list pipeline_shaders(const char *name)
{
    struct string_list shaders = {0};

    while (*name) {
        size_t stage = strspn(name, "abcdefghijklmnopqrstuvwxyz");
        if (name[stage] != ' ' || strspn(name + stage + 1, "0123456789abcdef") != HASH_DIGITS) {
            strings_free(&shaders);
            break;
        }
        strings_take(&shaders, xstrndup(name, stage + 1 + HASH_DIGITS));
        name += stage + 1 + HASH_DIGITS;
        name += strspn(name, ", ");
    }
    return shaders;
}

struct finder {
    const struct process *process;
    pass_pipelines found;
    struct map passes, entries; /* both give a place from 1 */
};

/* NULL if the summary lacks the pass. */
static struct pass_pipeline *find_entry(struct finder *finder, uint32_t path_id, uint32_t name)
{
    const struct pass_path *path = &finder->process->pass_paths.items[path_id - 1];
    uint32_t pass = map_get(&finder->passes, path->key, path->key ? 0 : path->name);
    uint32_t id = map_get(&finder->entries, pass, name);

    if (pass && !id) {
        array_add(&finder->found, (struct pass_pipeline){pass - 1, name});
        map_put(&finder->entries, pass, name, id = finder->found.count);
    }
    return id ? &finder->found.items[id - 1] : NULL;
}

static int compare_entries(const void *left, const void *right)
{
    const struct pass_pipeline *a = left, *b = right;

    return a->pass != b->pass ? compare_u64(a->pass, b->pass) : compare_i64(b->total, a->total);
}

pass_pipelines pass_pipelines_find(const struct analysis *analysis, const struct process_summary *summary)
{
    struct finder finder = {timeline_process(analysis->timeline, summary->process)};
    struct interval range = analysis->options.range;

    ARRAY_EACH (pass, &summary->passes)
        map_put(&finder.passes, pass->key, pass->key ? 0 : pass->name, pass - summary->passes.items + 1);
    ARRAY_EACH (use, &finder.process->pass_uses)
        find_entry(&finder, use->pass, use->pipeline);
    ARRAY_EACH (tally, &finder.process->pipelines) {
        bool counts = tally->pass && tally->time >= range.start && tally->time <= range.end;
        struct pass_pipeline *entry = counts ? find_entry(&finder, tally->pass, tally->name) : NULL;
        if (entry) {
            entry->is_timed = true;
            entry->calls += tally->calls;
            entry->total = time_sum(entry->total, tally->spent);
        }
    }
    array_sort(&finder.found, compare_entries);
    map_free(&finder.passes);
    map_free(&finder.entries);
    return finder.found;
}
