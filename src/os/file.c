#include "os/file.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#include "os/win32.h"

FILE *file_open(const char *path, const char *mode)
{
    wchar_t *wide_path = win32_path(path), *wide_mode = win32_wide(mode);
    FILE *stream = wide_path && wide_mode ? _wfopen(wide_path, wide_mode) : NULL;

    if (stream)
        SetHandleInformation((HANDLE)_get_osfhandle(fileno(stream)), HANDLE_FLAG_INHERIT, 0);
    free(wide_mode);
    free(wide_path);
    return stream;
}

/* The C runtime cannot open a folder, nor a file that another process may delete. */
static FILE *open_without_waiting(const char *path)
{
    HANDLE file = win32_open(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);

    return file == INVALID_HANDLE_VALUE ? NULL : fdopen(_open_osfhandle((intptr_t)file, O_RDONLY | O_BINARY), "rb");
}

static bool is_folder(FILE *stream, const struct stat *status)
{
    BY_HANDLE_FILE_INFORMATION about;

    (void)status;
    return GetFileInformationByHandle((HANDLE)_get_osfhandle(fileno(stream)), &about) &&
           about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
}

static ssize_t read_at(FILE *stream, void *data, size_t size, uint64_t offset)
{
    return _lseeki64(fileno(stream), offset, SEEK_SET) < 0 ? -1 : read(fileno(stream), data, min_u64(size, GIB));
}
#else
FILE *file_open(const char *path, const char *mode)
{
    char private_mode[8];
    snprintf(private_mode, sizeof(private_mode), "%se", mode);
    return fopen(path, private_mode);
}

/* A plain open() of a named pipe waits for a writer. */
static FILE *open_without_waiting(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return descriptor < 0 ? NULL : fdopen(descriptor, "rb");
}

static bool is_folder(FILE *stream, const struct stat *status)
{
    (void)stream;
    return S_ISDIR(status->st_mode);
}

static ssize_t read_at(FILE *stream, void *data, size_t size, uint64_t offset)
{
    return pread(fileno(stream), data, size, (off_t)offset);
}
#endif

bool input_open(struct input *input, const char *path, struct error *err)
{
    struct stat status;
    FILE *stream = open_without_waiting(path);

    if (!stream)
        return error_errno(err, "cannot open %s", path);
    bool known = !fstat(fileno(stream), &status);
    bool folder = known && is_folder(stream, &status);
    if (!known || folder || !S_ISREG(status.st_mode)) {
        fclose(stream);
        return error_set(err, "%s is %s, not a file", path, folder ? "a folder" : "a pipe or a device");
    }
    *input = (struct input){path, stream, status.st_size};
    return true;
}

bool input_read(const struct input *input, uint64_t offset, void *data, size_t size, struct error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = read_at(input->stream, (char *)data + done, size - done, offset + done);
        if (got < 0 && errno != EINTR)
            return error_errno(err, "cannot read %s", input->path);
        if (!got)
            return error_set(err, "%s became shorter while it was being read", input->path);
        done += got > 0 ? got : 0;
    }
    return true;
}

void input_close(struct input *input)
{
    if (input->stream)
        fclose(input->stream);
    input->stream = NULL;
}

uint64_t file_size(const char *path)
{
    struct input input = {0};
    struct error absent = {0};

    input_open(&input, path, &absent);
    input_close(&input);
    return input.size;
}

bool input_require_size(const struct input *input, uint64_t limit, struct error *err)
{
    return input->size <= limit || error_set(err, "%s has %s, and the limit for such a file is %s", input->path,
                                             text_bytes(input->size).text, text_bytes(limit).text);
}

char *file_read(const char *path, uint64_t limit, size_t *size, struct error *err)
{
    struct input input;
    char *data = NULL;

    if (!input_open(&input, path, err))
        return NULL;
    if (input_require_size(&input, limit, err) && !(data = calloc(input.size + 1, 1)))
        error_write(err, "out of memory for %s", path);
    if (data && !input_read(&input, 0, data, input.size, err)) {
        free(data);
        data = NULL;
    }
    *size = input.size;
    input_close(&input);
    return data;
}

const char *file_archive_kind(const void *start, size_t size)
{
    static const struct {
        const char *magic, *kind;
    } archives[] = {
        {"\x1f\x8b\x08", "gzip"},        {"\3757zXZ", "xz"},   {"\x28\xb5\x2f\xfd", "zstd"}, {"PK\x03\x04", "zip"},
        {"7z\xbc\xaf\x27\x1c", "7-Zip"}, {"BZh91AY", "bzip2"}, {"\x04\x22\x4d\x18", "lz4"},  {"Rar!\x1a\x07", "RAR"},
    };

    for (size_t i = 0; i < COUNT_OF(archives); i++) {
        size_t length = strlen(archives[i].magic);
        if (size >= length && !memcmp(start, archives[i].magic, length))
            return archives[i].kind;
    }
    return NULL;
}

bool file_require_unpacked(const char *path, const void *start, size_t size, struct error *err)
{
    const char *archive = file_archive_kind(start, size);
    return !archive || error_set(err, "%s is packed by %s: unpack it first", path, archive);
}
