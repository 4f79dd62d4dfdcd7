#include "win/recorder/kept.h"

#include "win/hook/log.h"
#include "win/recorder/threads.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#define KEPT_LIMIT 2048
#define TEXT_LIMIT 2048
#define LOCK_TRIES 200

struct kept {
    struct kept *next;
    enum dxp_type type;
    uint32_t arg;
    size_t size;
    char text[]; /* with a final zero. A setting's has another after its key */
};

static SRWLOCK lock = SRWLOCK_INIT;
static struct kept *first;
static size_t count;

/* Gives up after a while: when the process exits, the holder may have been killed. */
static bool take_lock(void)
{
    for (int i = 0; i < LOCK_TRIES; i++) {
        if (TryAcquireSRWLockExclusive(&lock))
            return true;
        Sleep(i > 0);
    }
    return false;
}

static void write_text(enum dxp_type type, uint32_t arg, const char *text, size_t size)
{
    struct dxp_head head = {.type = type, .arg = arg, .ticks = recorder_ticks()};

    recorder_write(&head, sizeof(head), text, size);
}

/* The link to the item that this one would replace, else the list's last link. */
static struct kept **find(enum dxp_type type, uint32_t arg, const char *text)
{
    bool is_of_thread = type == DXP_THREAD_NAME || type == DXP_LINUX_THREAD;
    struct kept **link = &first;

    for (struct kept *item; (item = *link); link = &item->next) {
        if (item->type == type && (is_of_thread ? item->arg == arg : !strcmp(item->text, text)))
            break;
    }
    return link;
}

static void remove_at(struct kept **link)
{
    struct kept *item = *link;

    if (!item)
        return;
    *link = item->next;
    count--;
    free(item);
}

static void insert_at(struct kept **link, enum dxp_type type, uint32_t arg, const char *text, size_t size)
{
    struct kept *item = count < KEPT_LIMIT ? malloc(sizeof(*item) + size + 1) : NULL;

    if (!item)
        return;
    *item = (struct kept){*link, type, arg, size};
    memcpy(item->text, text, size + 1);
    *link = item;
    count++;
}

/* Opening a thread's stream keeps its Linux ids, so that must not happen under the lock. */
static void open_stream_first(void)
{
    if (recorder_session())
        threads_stream();
}

/* False if it is kept already. */
static bool keep(enum dxp_type type, uint32_t arg, const char *text, size_t size)
{
    open_stream_first();
    if (!take_lock()) {
        write_text(type, arg, text, size);
        return true;
    }
    struct kept **link = find(type, arg, text);
    bool is_new = !*link || (*link)->size != size || memcmp((*link)->text, text, size) != 0;
    if (is_new) {
        remove_at(link);
        insert_at(link, type, arg, text, size);
        write_text(type, arg, text, size);
    }
    ReleaseSRWLockExclusive(&lock);
    return is_new;
}

void recorder_setting(const char *key, const char *format, ...)
{
    char text[TEXT_LIMIT];
    va_list args;

    snprintf(text, sizeof(text) / 2, "%s", key);
    size_t value_at = strlen(text) + 1;
    va_start(args, format);
    vsnprintf(text + value_at, sizeof(text) - value_at, format, args);
    va_end(args);
    keep(DXP_SETTING, 0, text, value_at + strlen(text + value_at));
}

void recorder_note(const char *format, ...)
{
    char text[TEXT_LIMIT];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    if (keep(DXP_NOTE, 0, text, strlen(text)))
        log_warning("%s", text);
}

void kept_name_thread(uint32_t tid, const char *name)
{
    char text[TEXT_LIMIT];

    snprintf(text, sizeof(text), "%s", name);
    keep(DXP_THREAD_NAME, tid, text, strlen(text));
}

void kept_place_thread(uint32_t tid, uint32_t linux_pid, uint32_t linux_tid)
{
    const uint32_t ids[] = {linux_pid, linux_tid, 0};

    keep(DXP_LINUX_THREAD, tid, (const char *)ids, sizeof(struct dxp_linux_thread) - sizeof(struct dxp_head));
}

void kept_forget_thread(uint32_t tid)
{
    if (!take_lock())
        return;
    remove_at(find(DXP_THREAD_NAME, tid, ""));
    remove_at(find(DXP_LINUX_THREAD, tid, ""));
    ReleaseSRWLockExclusive(&lock);
}

void kept_write_all(void)
{
    open_stream_first();
    if (!take_lock())
        return;
    for (const struct kept *item = first; item; item = item->next)
        write_text(item->type, item->arg, item->text, item->size);
    ReleaseSRWLockExclusive(&lock);
}
