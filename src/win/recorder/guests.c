#include "win/recorder/guests.h"

#include "record/channel.h"
#include "win/recorder/linux_ids.h"
#include "win/recorder/recorder.h"
#include "win/recorder/threads.h"

#include <string.h>

#define UNIX_ROOT L"\\\\?\\unix"

static _Atomic(struct channel_slot *) the_slot;

static struct channel *map_channel(void)
{
    wchar_t path[MAX_PATH] = UNIX_ROOT;
    DWORD room = MAX_PATH - wcslen(path),
          length = GetEnvironmentVariableW(L"" CHANNEL_VARIABLE, path + wcslen(path), room);
    LARGE_INTEGER size;

    if (!length || length >= room)
        return NULL;
    for (wchar_t *slash; (slash = wcschr(path, L'/'));)
        *slash = L'\\';

    HANDLE file = CreateFileW(path, GENERIC_READ | GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    HANDLE mapping = GetFileSizeEx(file, &size) && size.QuadPart == sizeof(struct channel)
                         ? CreateFileMappingW(file, NULL, PAGE_READWRITE, 0, 0, NULL)
                         : NULL;
    struct channel *channel = mapping ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0) : NULL;
    if (mapping)
        CloseHandle(mapping);
    CloseHandle(file);
    return channel && !memcmp(channel->magic, CHANNEL_MAGIC, sizeof(channel->magic)) ? channel : NULL;
}

/* NULL also while the launcher still reads it. */
static struct channel_slot *own_slot(void)
{
    static bool has_looked;

    if (!has_looked) {
        struct channel *channel = linux_process_id() ? map_channel() : NULL;
        the_slot = channel ? channel_claim(channel, linux_process_id()) : NULL;
        has_looked = true;
    }

    struct channel_slot *slot = the_slot;
    for (uint32_t reader = slot ? slot->reader : CHANNEL_WANTED; reader != CHANNEL_WANTED;) {
        if (reader == CHANNEL_RECORDER)
            return slot;
        uint32_t next = reader == CHANNEL_UNREAD ? CHANNEL_RECORDER : CHANNEL_WANTED;
        if (atomic_compare_exchange_strong(&slot->reader, &reader, next))
            reader = next;
    }
    return NULL;
}

bool guests_drain(uint32_t session)
{
    struct channel_slot *slot = own_slot();

    if (!slot)
        return false;
    if (slot->session == session)
        return channel_drain(slot, &threads_writer, session);

    /* What is there belongs to an earlier file. */
    channel_drain(slot, &threads_writer, 0);
    slot->times_gpu = recorder_gpu_times() != GPU_TIMES_OFF;
    slot->session = session;
    return false;
}

bool guests_read_gpu_clock(void)
{
    const struct channel_slot *slot = the_slot;

    return slot && slot->reads_gpu_clock;
}
