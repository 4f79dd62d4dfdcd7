#include "jobs/replay/recording.h"

#include "import/dxp/file.h"
#include "os/output.h"

#include <string.h>

bool raw_recording_read(struct raw_recording *recording, const char *path, struct error *err)
{
    struct import import = {.err = err};
    struct dxp_walk walk;

    *recording = (struct raw_recording){.path = path};
    if (input_open(&import.input, path, err) && dxp_walk_open(&walk, &import)) {
        while (dxp_walk_next(&walk)) {
            if (walk.record.head.type == DXP_PRESENT)
                array_add(&recording->presents, walk.record.head.ticks);
            if (walk.record.head.type == DXP_SUBMIT)
                array_add(&recording->submissions, walk.record.head.ticks);
            if (!recording->first_ticks)
                recording->first_ticks = walk.record.head.ticks;
        }
        recording->whole_size = walk.next_batch;
        recording->lost = walk.lost;
    }
    window_close(&import.window);
    input_close(&import.input);
    return !error_is_set(err);
}

static void add_record(struct raw_recording *recording, enum dxp_type type, const void *text, size_t size)
{
    static const char padding[DXP_RECORD_ALIGNMENT];
    struct dxp_head head = {.type = type, .size = sizeof(head) + size, .ticks = recording->first_ticks};

    buffer_add(&recording->additions, &head, sizeof(head));
    buffer_add(&recording->additions, text, size);
    buffer_add(&recording->additions, padding, round_up(size, DXP_RECORD_ALIGNMENT) - size);
}

void raw_recording_add_setting(struct raw_recording *recording, const char *key, const char *value)
{
    struct buffer text = {0};

    buffer_add(&text, key, strlen(key) + 1);
    buffer_add_text(&text, value);
    add_record(recording, DXP_SETTING, text.items, text.count);
    array_free(&text);
}

void raw_recording_add_identity(struct raw_recording *recording, uint64_t identity)
{
    char text[32];

    snprintf(text, sizeof(text), "%016" PRIx64, identity);
    raw_recording_add_setting(recording, SETTING_REPLAY, text);
}

void raw_recording_add_note(struct raw_recording *recording, const char *text)
{
    add_record(recording, DXP_NOTE, text, strlen(text));
}

void raw_recording_mark_loading(struct raw_recording *recording, uint32_t frames, uint32_t submissions)
{
    if (!frames || recording->presents.count < frames)
        return;
    struct dxp_head head = {.type = DXP_LOADED, .size = sizeof(head)};
    size_t first_frame = recording->presents.count - frames;
    uint64_t last_of_loading = first_frame ? recording->presents.items[first_frame - 1] : 0;

    head.ticks = recording->presents.items[first_frame];
    for (size_t i = recording->submissions.count;
         submissions && i-- && recording->submissions.items[i] > last_of_loading;) {
        if (recording->submissions.items[i] < head.ticks) {
            head.ticks = recording->submissions.items[i];
            submissions--;
        }
    }
    buffer_add(&recording->additions, &head, sizeof(head));
}

bool raw_recording_save(const struct raw_recording *recording, const char *path, struct error *err)
{
    const struct buffer *records = &recording->additions;
    const struct dxp_batch batch = {.magic = DXP_BATCH_MAGIC, .size = records->count};
    struct input input = {0};
    struct output output = {0};
    bool ok = input_open(&input, recording->path, err) && output_open(&output, path, err) &&
              output_copy(&output, &input, 0, recording->whole_size, err) &&
              output_write(&output, &batch, sizeof(batch), err) &&
              output_write(&output, records->items, records->count, err) && output_commit(&output, err);

    output_discard(&output);
    input_close(&input);
    return ok;
}

void raw_recording_free(struct raw_recording *recording)
{
    array_free(&recording->presents);
    array_free(&recording->submissions);
    array_free(&recording->additions);
}
