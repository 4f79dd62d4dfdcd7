#include "jobs/replay/recording.h"

#include "import/dxp/file.h"
#include "os/output.h"
#include "record/packer.h"

#include <string.h>

static bool write_at(void *context, uint64_t offset, const void *data, size_t size)
{
    struct buffer *file = context;

    if (offset == file->count)
        buffer_add(file, data, size);
    else
        memcpy(file->items + offset, data, size);
    return true;
}

static bool wants_all(void *user, const struct dxp_segment *segment)
{
    (void)user, (void)segment;
    return true;
}

/* The batches are packed anew, since nothing can follow the open segment of a replayer that was killed. */
static bool take_record(struct raw_recording *recording, const struct dxp_walk *walk)
{
    const struct dxp_head *head = &walk->record.head;

    if (!walk->is_compact || walk->records.size > PACKER_BATCH_LIMIT)
        return error_set(walk->import->err, "%s was written by another release's dxparity.dll", recording->path);
    if (walk->records.offset == dxp_padded_size(head)) {
        packer_add(
            recording->packer,
            (struct dxp_batch){.size = walk->records.size, .tid = walk->tid, .lost = walk->lost - recording->lost},
            walk->records.data);
        recording->lost = walk->lost;
    }
    if (head->type == DXP_PRESENT)
        array_add(&recording->presents, head->ticks);
    if (head->type == DXP_SUBMIT)
        array_add(&recording->submissions, head->ticks);
    if (!recording->first_ticks)
        recording->first_ticks = head->ticks;
    return true;
}

bool raw_recording_read(struct raw_recording *recording, const char *path, struct error *err)
{
    struct import import = {.err = err};
    struct dxp_walk walk;

    *recording = (struct raw_recording){.path = path, .packer = xcalloc(1, sizeof(struct packer))};
    recording->packer->sink = (struct packer_sink){write_at, &recording->file};
    if (input_open(&import.input, path, err) && dxp_walk_open(&walk, &import)) {
        walk.wants = wants_all;
        packer_begin(recording->packer, walk.pid);
        while (dxp_walk_next(&walk) && take_record(recording, &walk))
            continue;
        packer_add(recording->packer, (struct dxp_batch){.lost = walk.lost - recording->lost}, "");
        recording->lost = walk.lost;
        dxp_walk_close(&walk);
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

bool raw_recording_save(struct raw_recording *recording, const char *path, struct error *err)
{
    struct output output = {0};

    packer_add(recording->packer, (struct dxp_batch){.size = recording->additions.count}, recording->additions.items);
    packer_end_segment(recording->packer);
    bool ok = output_open(&output, path, err) &&
              output_write(&output, recording->file.items, recording->file.count, err) && output_commit(&output, err);
    output_discard(&output);
    return ok;
}

void raw_recording_free(struct raw_recording *recording)
{
    array_free(&recording->presents);
    array_free(&recording->submissions);
    array_free(&recording->additions);
    array_free(&recording->file);
    free(recording->packer);
}
