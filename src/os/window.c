#include "os/window.h"

#include "base/alloc.h"

#include <unistd.h>

#define MAP_SIZE (16 * MIB)
#define MAP_UNIT (2 * MIB) /* a multiple of any page size, and of the kernel's largest pieces of cache */
#define READ_SIZE (128 * KIB)

static void end_on_lost_page(int number)
{
    static const char message[] = "dxparity: an input became shorter, or its disk failed, while it was being read\n";

    (void)number;
    (void)!write(STDERR_FILENO, message, sizeof(message) - 1);
    _exit(2);
}

#ifdef _WIN32
#include <io.h>
#include <windows.h>

static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception)
{
    if (exception->ExceptionRecord->ExceptionCode == EXCEPTION_IN_PAGE_ERROR)
        end_on_lost_page(0);
    return EXCEPTION_CONTINUE_SEARCH;
}

static void guard_pages(void)
{
    AddVectoredExceptionHandler(0, on_exception);
}

static void *map(const struct input *input, uint64_t start, size_t length)
{
    HANDLE mapping = CreateFileMappingW((HANDLE)_get_osfhandle(fileno(input->stream)), NULL, PAGE_READONLY, 0, 0, NULL);

    if (!mapping)
        return NULL;
    void *data = MapViewOfFile(mapping, FILE_MAP_READ, start >> 32, (DWORD)start, length);
    CloseHandle(mapping);
    return data;
}

static void unmap(const struct window *window)
{
    UnmapViewOfFile(window->data);
}
#else
#include <signal.h>
#include <sys/mman.h>

static void guard_pages(void)
{
    signal(SIGBUS, end_on_lost_page);
}

static void *map(const struct input *input, uint64_t start, size_t length)
{
    void *data = mmap(NULL, length, PROT_READ, MAP_PRIVATE, fileno(input->stream), (off_t)start);
    return data == MAP_FAILED ? NULL : data;
}

static void unmap(const struct window *window)
{
    munmap((void *)window->data, window->size);
}
#endif

static bool map_around(struct window *window, const struct input *input, uint64_t offset, size_t size)
{
    static _Atomic bool guarded;
    uint64_t start = offset - offset % MAP_UNIT;
    size_t length = max_u64(offset + size - start, min_u64(MAP_SIZE, input->size - start));
    void *data = length ? map(input, start, length) : NULL;

    if (!data)
        return false;
    if (!guarded)
        guard_pages();
    guarded = true;
    *window = (struct window){data, start, length, true};
    return true;
}

static bool read_from(struct window *window, const struct input *input, uint64_t offset, size_t size, struct error *err)
{
    size_t length = max_u64(size, min_u64(READ_SIZE, input->size - offset));
    char *data = xrealloc(NULL, length, 1);

    *window = (struct window){data, offset, length, false};
    if (input_read(input, offset, data, length, err))
        return true;
    window_close(window);
    return false;
}

bool window_bytes(struct window *window, const struct input *input, uint64_t offset, size_t size, struct cursor *bytes,
                  struct error *err)
{
    if (offset > input->size || size > input->size - offset)
        return error_at(err, offset, "%s ends too early", input->path);
    if (!window->data || offset < window->start || offset + size > window->start + window->size) {
        window_close(window);
        if (!map_around(window, input, offset, size) && !read_from(window, input, offset, size, err))
            return false;
    }
    *bytes = cursor_over(window->data + (offset - window->start), size);
    return true;
}

void window_close(struct window *window)
{
    if (window->mapped)
        unmap(window);
    else
        free((void *)window->data);
    *window = (struct window){0};
}
