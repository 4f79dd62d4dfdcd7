/* The other end of include/dxparity.h. */
#include "win/recorder/threads.h"
#include "win/recorder/waits.h"

#include <dxparity.h>

#define NAME_LIMIT 4096
#define WORD_SIZE sizeof(uint64_t)

/* Names are short, and a call of the C library's memcpy() would cost as much as the rest of a marker. */
static inline void copy_name(char *to, const char *name, size_t length)
{
    if (length >= WORD_SIZE) {
        for (size_t at = 0; at + WORD_SIZE < length; at += WORD_SIZE)
            __builtin_memcpy(to + at, name + at, WORD_SIZE);
        __builtin_memcpy(to + length - WORD_SIZE, name + length - WORD_SIZE, WORD_SIZE);
    } else if (length >= sizeof(uint32_t)) {
        __builtin_memcpy(to, name, sizeof(uint32_t));
        __builtin_memcpy(to + length - sizeof(uint32_t), name + length - sizeof(uint32_t), sizeof(uint32_t));
    } else if (length) {
        to[0] = name[0];
        to[length / 2] = name[length / 2];
        to[length - 1] = name[length - 1];
    }
}

static void __cdecl write_marker(unsigned kind, const char *name, size_t length, double value)
{
    static const uint8_t types[] = {
        [DXPARITY_KIND_MARK] = DXP_MARK,       [DXPARITY_KIND_BEGIN] = DXP_BEGIN, [DXPARITY_KIND_END] = DXP_END,
        [DXPARITY_KIND_COUNTER] = DXP_COUNTER, [DXPARITY_KIND_FRAME] = DXP_FRAME,
    };
    uint32_t session = recorder_session();

    if (kind == DXPARITY_KIND_THREAD_NAME)
        threads_name_current(name);
    struct stream *stream = session && kind < COUNT_OF(types) ? threads_stream() : NULL;
    if (!stream)
        return;

    size_t name_at = kind == DXPARITY_KIND_COUNTER ? sizeof(struct dxp_counter) : sizeof(struct dxp_head);
    length = length < NAME_LIMIT ? length : NAME_LIMIT;
    struct dxp_head *head = writer_reserve(&threads_writer, stream, session, name_at + length);
    if (!head)
        return;
    *head = (struct dxp_head){types[kind], name_at + length, DXP_SOURCE_DXPARITY, recorder_ticks()};
    if (kind == DXPARITY_KIND_COUNTER)
        ((struct dxp_counter *)head)->value = value;
    copy_name((char *)head + name_at, name, length);
    stream_publish(stream);
}

__declspec(dllexport) dxparity_connect_function dxparity_connect;

const struct dxparity_table *__cdecl dxparity_connect(unsigned version)
{
    static const struct dxparity_table table = {DXPARITY_TABLE_VERSION,
                                                (const volatile LONG *)&recorder_current_session, write_marker};

    if (!recorder_start())
        return NULL;
    waits_install();
    if (version <= DXPARITY_TABLE_VERSION)
        return &table;
    recorder_note("the program's dxparity.h is newer than this dxparity, so its markers are not recorded");
    return NULL;
}
