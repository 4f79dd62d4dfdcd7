#include "os/output_system.h"

#include "base/text.h"
#include "os/clock.h"
#include "os/folder_system.h"

#include <unistd.h>

#define COPY_CHUNK (128 * KIB)
#define PENDING_SIZE (256 * KIB)

bool output_open(struct output *output, const char *path, struct error *err)
{
    enum path_kind kind = system_path_kind(path, true);

    *output = (struct output){.path = path};
    if (kind != PATH_ABSENT && kind != PATH_FILE)
        return error_set(err, "cannot write %s: it is %s, not a file", path,
                         kind == PATH_FOLDER ? "a folder" : "a pipe or a device");
    if (!(output->final_path = system_resolve(path)))
        output->final_path = xstrdup(path);

    if (output_create_file(output)) {
        output->pending = xrealloc(NULL, PENDING_SIZE, 1);
        setvbuf(output->stream, output->pending, _IOFBF, PENDING_SIZE);
        return true;
    }
    error_write_errno(err, "cannot write %s", path);
    output_discard(output);
    return false;
}

bool output_require_distinct(const char *path, const char *input_path, struct error *err)
{
    if (system_is_same_file(path, input_path))
        return error_set(err, "%s is an input, and inputs are never changed: name another output", path);
    return true;
}

bool output_refuse_foreign(const char *path, const char *kind, struct error *err)
{
    return error_set(err, "%s is not %s, so it is not written over: name another output, or delete it", path, kind);
}

bool output_require_own(const char *path, const char *kind, bool (*is_own)(const char *start, size_t size),
                        struct error *err)
{
    char start[4 * KIB + 1] = "";
    struct input input;

    if (system_path_kind(path, true) != PATH_FILE)
        return true;
    if (!input_open(&input, path, err))
        return false;
    size_t size = min_u64(input.size, sizeof(start) - 1);
    bool ok = input_read(&input, 0, start, size, err);
    input_close(&input);
    return ok && (!size || is_own(start, size) || output_refuse_foreign(path, kind, err));
}

bool output_require_space(const struct output *output, uint64_t size, struct error *err)
{
    uint64_t available = output_free_space(output);

    if (size > available)
        return error_set(err, "not enough free space for %s: it needs %s, and the disk has %s", output->path,
                         text_bytes(size).text, text_bytes(available).text);
    return true;
}

bool output_write(struct output *output, const void *data, size_t size, struct error *err)
{
    if (size && fwrite(data, size, 1, output->stream) != 1)
        return error_errno(err, "cannot write %s", output->path);
    return true;
}

bool output_copy(struct output *output, const struct input *input, uint64_t offset, uint64_t size, struct error *err)
{
    /* Long ranges bypass the stream's buffer, in writes that end on a multiple of the chunk. Once a change of length
     * has shifted the output against the input, that is faster than copy_file_range(). */
    bool direct = size >= 2 * COPY_CHUNK;
    int descriptor = fileno(output->stream);
    char chunk[COPY_CHUNK];

    if (direct && fflush(output->stream))
        return error_errno(err, "cannot write %s", output->path);
    uint64_t position = direct ? lseek(descriptor, 0, SEEK_CUR) : 0;
    while (size) {
        size_t part = min_u64(size, COPY_CHUNK - position % COPY_CHUNK);
        if (!input_read(input, offset, chunk, part, err))
            return false;
        ssize_t done = direct ? write(descriptor, chunk, part) : (ssize_t)fwrite(chunk, 1, part, output->stream);
        if (done <= 0 || (!direct && (size_t)done < part))
            return error_errno(err, "cannot write %s", output->path);
        position += done;
        offset += done;
        size -= done;
    }
    return true;
}

void output_rename(struct output *output, const char *path)
{
    free(output->final_path);
    output->final_path = xstrdup(path);
    output->path = path;
}

static bool put_in_place(struct output *output)
{
    if (fflush(output->stream) || ferror(output->stream) || !output_keep_file(output))
        return false;
    FILE *stream = output->stream;
    output->stream = NULL;
    return !fclose(stream) && system_rename(output->temporary_path, output->final_path, true);
}

bool output_commit(struct output *output, struct error *err)
{
    bool ok = put_in_place(output) || error_errno(err, "cannot write %s", output->path);
    output_discard(output);
    return ok;
}

void output_discard(struct output *output)
{
    if (output->stream)
        fclose(output->stream);
    if (output->temporary_path)
        output_drop_name(output);
    free(output->pending);
    free(output->temporary_path);
    free(output->final_path);
    *output = (struct output){0};
}

bool output_save(const char *path, const void *data, size_t size, struct error *err)
{
    struct output output;
    bool ok = output_open(&output, path, err) && output_write(&output, data, size, err) && output_commit(&output, err);

    output_discard(&output);
    return ok;
}
