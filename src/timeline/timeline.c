#include "timeline/timeline.h"

#include "base/buffer.h"
#include "base/text.h"

#include <string.h>

#define SETTING_LIMIT 1000 /* of a process */
#define TITLE_NAME_LIMIT 60
#define TITLE_LABEL_LIMIT 90

void timeline_init(struct timeline *timeline)
{
    *timeline = (struct timeline){.unix_offset = TIME_UNKNOWN, .complete_from = -TIME_LIMIT, .loaded_at = -TIME_LIMIT};
}

void timeline_free(struct timeline *timeline)
{
    ARRAY_EACH (process, &timeline->processes) {
        array_free(&process->settings);
        array_free(&process->frames);
        array_free(&process->tallies);
        array_free(&process->work);
        array_free(&process->pipelines);
        array_free(&process->pass_paths);
        array_free(&process->pass_uses);
        memory_use_free(&process->memory);
    }
    ARRAY_EACH (track, &timeline->tracks) {
        array_free(&track->samples);
        array_free(&track->cpu_samples);
        for (int layer = 0; layer < LAYER_COUNT; layer++) {
            ARRAY_EACH (lane, &track->lanes[layer])
                array_free(lane);
            array_free(&track->lanes[layer]);
        }
    }
    array_free(&timeline->processes);
    array_free(&timeline->tracks);
    array_free(&timeline->spans);
    array_free(&timeline->sites);
    array_free(&timeline->sync_points);
    notes_free(&timeline->notes);
    map_free(&timeline->process_ids);
    map_free(&timeline->track_ids);
    map_free(&timeline->handovers);
    intern_free(&timeline->strings);
}

uint32_t timeline_intern(struct timeline *timeline, const char *text)
{
    return timeline_intern_part(timeline, text, strlen(text));
}

uint32_t timeline_intern_part(struct timeline *timeline, const void *text, size_t size)
{
    size = size ? strnlen(text, size) : 0;
    timeline->longest_name = max_u64(timeline->longest_name, size);
    return size ? intern_add(&timeline->strings, text, size) : 0;
}

uint32_t timeline_intern_format(struct timeline *timeline, const char *format, ...)
{
    struct buffer text = {0};
    va_list args;

    va_start(args, format);
    buffer_vformat(&text, format, args);
    va_end(args);
    uint32_t id = timeline_intern(timeline, buffer_text(&text));
    array_free(&text);
    return id;
}

uint32_t timeline_add_process(struct timeline *timeline, uint64_t pid)
{
    uint32_t id = map_get(&timeline->process_ids, pid, 0);

    if (!id) {
        array_add(&timeline->processes, (struct process){.pid = pid});
        map_put(&timeline->process_ids, pid, 0, id = timeline->processes.count);
    }
    return id;
}

uint32_t timeline_add_track(struct timeline *timeline, enum track_kind kind, uint32_t process, uint64_t number)
{
    uint64_t key = (uint64_t)kind << 32 | process;
    uint32_t id = map_get(&timeline->track_ids, key, number);

    if (!id) {
        array_add(&timeline->tracks, (struct track){.kind = kind, .process = process, .number = number});
        map_put(&timeline->track_ids, key, number, id = timeline->tracks.count);
    }
    return id;
}

uint32_t timeline_add_span(struct timeline *timeline, struct span span)
{
    array_add(&timeline->spans, span);
    return timeline->spans.count;
}

void timeline_add_frame(struct timeline *timeline, uint32_t process, struct frame frame)
{
    array_add(&timeline_process(timeline, process)->frames, frame);
    timeline->frames++;
}

void timeline_add_sample(struct timeline *timeline, uint32_t process, const char *counter, const char *unit,
                         struct sample sample)
{
    uint32_t name = timeline_intern(timeline, counter);
    struct track *track = timeline_track(timeline, timeline_add_track(timeline, TRACK_COUNTER, process, name));

    if (!track->samples.count) {
        track->name = name;
        track->label = timeline_intern(timeline, unit);
    }
    if (__builtin_isfinite(sample.value))
        array_add(&track->samples, sample);
    timeline->samples++;
}

uint32_t timeline_add_site(struct timeline *timeline, struct code_site site)
{
    array_add(&timeline->sites, site);
    timeline->samples++;
    return timeline->sites.count;
}

void timeline_add_cpu_sample(struct timeline *timeline, uint32_t thread, struct cpu_sample sample)
{
    array_add(&timeline_track(timeline, thread)->cpu_samples, sample);
    timeline->samples++;
}

const struct track *timeline_counter(const struct timeline *timeline, uint32_t process, const char *name)
{
    ARRAY_EACH (track, &timeline->tracks) {
        if (track->kind == TRACK_COUNTER && track->process == process &&
            !strcmp(timeline_text(timeline, track->name), name))
            return track;
    }
    return NULL;
}

void timeline_set(struct timeline *timeline, uint32_t process_id, const char *key, const char *value)
{
    struct process *process = timeline_process(timeline, process_id);
    struct setting added = {timeline_intern(timeline, key), timeline_intern(timeline, value)};

    ARRAY_EACH (setting, &process->settings) {
        if (setting->key == added.key) {
            *setting = added;
            return;
        }
    }
    if (process->settings.count < SETTING_LIMIT)
        array_add(&process->settings, added);
}

const char *timeline_setting(const struct timeline *timeline, uint32_t process, const char *key)
{
    ARRAY_EACH (setting, &timeline_process(timeline, process)->settings) {
        if (!strcmp(timeline_text(timeline, setting->key), key))
            return timeline_text(timeline, setting->value);
    }
    return NULL;
}

/* Returns the new end. */
static char *append(char *end, const char *text, size_t most)
{
    size_t size = strnlen(text, most);

    return (char *)memcpy(end, text, size) + size;
}

struct track_title timeline_track_title(const struct timeline *timeline, uint32_t id)
{
    const struct track *track = timeline_track(timeline, id);
    const char *name = track->kind == TRACK_THREAD ? "thread" : timeline_text(timeline, track->name);
    bool has_label = track->label && track->kind != TRACK_COUNTER;
    struct track_title title;
    char *end = append(title.text, name, has_label ? TITLE_NAME_LIMIT : sizeof(title.text) - 1);

    if (has_label) {
        end = append(append(end, " \"", 2), timeline_text(timeline, track->label), TITLE_LABEL_LIMIT);
        *end++ = '"';
    } else if (track->kind == TRACK_THREAD) {
        *end++ = ' ';
        end = append(end, text_decimal(track_thread_id(track), 0).text, sizeof(struct short_text));
    }
    *end = 0;
    return title;
}
