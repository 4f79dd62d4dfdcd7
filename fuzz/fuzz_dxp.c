/* Recordings, and merging. What follows SEPARATOR in an input is a second trace, of any format. */
#include "harness.h"

#include "jobs/load.h"
#include "record/dxp.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SEPARATOR "--next--"

/* Ends the batch after its last whole record, and returns that size. */
static size_t whole_records(const uint8_t *data, size_t size)
{
    struct dxp_head head;
    size_t at = 0;

    for (; size - at >= sizeof(head); at += round_up(head.size, DXP_RECORD_ALIGNMENT)) {
        memcpy(&head, data + at, sizeof(head));
        if (head.size < sizeof(head) || round_up(head.size, DXP_RECORD_ALIGNMENT) > size - at)
            break;
    }
    return at;
}

/* One wrong size refuses a file before any record is interpreted. So each batch is made to end where its records do. */
static void mend_batches(uint8_t *data, size_t size)
{
    struct dxp_batch batch;

    for (size_t at = sizeof(struct dxp_file); at + sizeof(batch) <= size; at += sizeof(batch) + batch.size) {
        memcpy(&batch, data + at, sizeof(batch));
        batch.magic = DXP_BATCH_MAGIC;
        batch.size = whole_records(data + at + sizeof(batch), min_u64(batch.size, size - at - sizeof(batch)));
        memcpy(data + at, &batch, sizeof(batch));
    }
}

static void merge(const char *first, const uint8_t *data, size_t size)
{
    int descriptor = memfd_create("second", 0);
    int64_t offset = size % 4 ? TIME_UNKNOWN : 0;
    struct timeline timeline;
    struct error err = {0};
    char second[32];

    if (write(descriptor, data, size) != (ssize_t)size)
        abort();
    snprintf(second, sizeof(second), "/proc/self/fd/%d", descriptor);
    if (!traces_read(&timeline, (const char *[]){first, second}, 2, &(struct load_options){.offsets = {&offset, 1, 1}},
                     &err) &&
        !error_is_set(&err))
        abort();
    timeline_free(&timeline);
    close(descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *separator = memmem(data, size, SEPARATOR, strlen(SEPARATOR));
    size_t first_size = separator ? (size_t)(separator - data) : size;
    uint8_t *first = memcpy(xcalloc(first_size + 1, 1), data, first_size);

    /* Some inputs stay as they are, for the checks of the framing. So do compact ones, where most changes decode. */
    if (size % 8 != 1 && first_size >= sizeof(struct dxp_file) && first[offsetof(struct dxp_file, version)] == 1)
        mend_batches(first, first_size);
    if (separator)
        merge(harness_file(first, first_size), separator + strlen(SEPARATOR), size - first_size - strlen(SEPARATOR));
    else
        harness_trace(first, first_size);
    free(first);
    return 0;
}
