/* An ETW provider as a game would write one, for etw_program.c and etw_plugin.c. It uses nothing of dxparity. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <windows.h>

#include <evntprov.h>

struct test_provider {
    GUID guid;
    REGHANDLE handle;
    volatile LONG is_enabled, level, captures;
    volatile ULONGLONG keywords;
};

/* The tests know a provider by the first byte of its GUID. */
#define TEST_PROVIDER(number)                                         \
    {                                                                 \
        .guid = {(number), 0x1111, 0x2222, {1, 2, 3, 4, 5, 6, 7, 8} } \
    }

static inline void NTAPI test_provider_changed(const GUID *source, ULONG code, UCHAR level, ULONGLONG any,
                                               ULONGLONG all, EVENT_FILTER_DESCRIPTOR *filter, void *context)
{
    struct test_provider *provider = context;

    (void)source, (void)all, (void)filter;
    if (code > 1) {
        provider->captures++;
        return;
    }
    provider->keywords = any;
    provider->level = level;
    provider->is_enabled = code;
}

static inline void test_provider_register(struct test_provider *provider)
{
    EventRegister(&provider->guid, test_provider_changed, provider, &provider->handle);
}

/* Only while the callback has said that somebody listens. */
static inline void test_provider_write(const struct test_provider *provider, USHORT id)
{
    if (provider->is_enabled)
        EventWrite(provider->handle, &(EVENT_DESCRIPTOR){.Id = id}, 0, NULL);
}
