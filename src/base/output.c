#include "base/output.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define COPY_CHUNK (128 * KIB)
#define PENDING_SIZE (256 * KIB)

/* Outputs that have a temporary name, which must not outlive the process. */
static struct output *named_outputs;

static void remove_named_outputs(void)
{
    for (const struct output *output = named_outputs; output; output = output->next_open)
        unlink(output->temporary_path);
}

static void remove_and_end(int number)
{
    remove_named_outputs(); /* NOLINT(bugprone-signal-handler): it calls only unlink() */
    signal(number, SIG_DFL);
    raise(number);
}

static void give_temporary_name(struct output *output)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    static bool guarded;

    for (size_t i = 0; !guarded && i < COUNT_OF(endings); i++) {
        struct sigaction old;
        if (!sigaction(endings[i], NULL, &old) && old.sa_handler == SIG_DFL)
            signal(endings[i], remove_and_end);
    }
    if (!guarded)
        atexit(remove_named_outputs);
    guarded = true;

    char *copy = xstrdup(output->final_path);
    output->temporary_path = xformat("%s/.dxparity-%d-%" PRIx64, dirname(copy), (int)getpid(), clock_now_ns());
    output->next_open = named_outputs;
    named_outputs = output;
    free(copy);
}

/* A file without a name vanishes even after kill -9. Not every file system has them, and naming one needs /proc. */
static int create_file(struct output *output)
{
    char *copy = xstrdup(output->final_path);
    int descriptor = access("/proc/self/fd", F_OK) ? -1 : open(dirname(copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);

    free(copy);
    if (descriptor >= 0)
        return descriptor;
    give_temporary_name(output);
    return open(output->temporary_path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
}

bool output_open(struct output *output, const char *path, struct error *err)
{
    struct stat status;

    *output = (struct output){.path = path};
    if (!stat(path, &status) && !S_ISREG(status.st_mode))
        return error_set(err, "cannot write %s: it is %s, not a file", path,
                         S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
    if (!(output->final_path = realpath(path, NULL)))
        output->final_path = xstrdup(path);

    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */
    int descriptor = create_file(output);
    if (descriptor >= 0 && (output->stream = fdopen(descriptor, "wb"))) {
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
    struct stat a, b;

    if (!stat(path, &a) && !stat(input_path, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino)
        return error_set(err, "%s is an input, and inputs are never changed: name another output", path);
    return true;
}

bool output_require_space(const struct output *output, uint64_t size, struct error *err)
{
    struct statvfs disk;

    if (fstatvfs(fileno(output->stream), &disk) || !disk.f_blocks)
        return true; /* the file system does not say; a write will */
    uint64_t available = (uint64_t)(geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize;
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

static bool put_in_place(struct output *output)
{
    if (fflush(output->stream) || ferror(output->stream))
        return false;
    if (!output->temporary_path) {
        char self[32];
        snprintf(self, sizeof(self), "/proc/self/fd/%d", fileno(output->stream));
        give_temporary_name(output);
        if (linkat(AT_FDCWD, self, AT_FDCWD, output->temporary_path, AT_SYMLINK_FOLLOW))
            return false;
    }
    FILE *stream = output->stream;
    output->stream = NULL;
    return !fclose(stream) && !rename(output->temporary_path, output->final_path);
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
    if (output->temporary_path) {
        struct output **link = &named_outputs;
        while (*link != output)
            link = &(*link)->next_open;
        unlink(output->temporary_path);
        *link = output->next_open;
    }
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
