/* The recorder's life: its start, its thread, its clients and its end. */
#include "win/recorder/recorder.h"

#include "base/text.h"
#include "win/hook/log.h"
#include "win/hook/module.h"
#include "win/recorder/clock.h"
#include "win/recorder/session.h"
#include "win/recorder/threads.h"

#include <stdlib.h>

#define TICK_MS 20

static _Atomic(struct recorder_client *) clients;
static enum gpu_times gpu_times = GPU_TIMES_PASSES;
static HANDLE wake;
static bool is_set_up;

uint64_t recorder_new_object(void)
{
    static _Atomic uint64_t latest;

    return atomic_fetch_add_explicit(&latest, 1, memory_order_relaxed) + 1;
}

enum gpu_times recorder_gpu_times(void)
{
    return gpu_times;
}

void recorder_add_client(struct recorder_client *client)
{
    client->next = atomic_load(&clients);
    while (!atomic_compare_exchange_weak(&clients, &client->next, client))
        continue;
}

static DWORD WINAPI run(void *parameter)
{
    (void)parameter;
    threads_mark_own();
    while (WaitForSingleObject(wake, TICK_MS) != WAIT_FAILED) {
        for (struct recorder_client *client = atomic_load(&clients); client; client = client->next) {
            if (client->tick)
                client->tick();
        }
        session_flush();
    }
    return 0;
}

static BOOL CALLBACK set_up(INIT_ONCE *once, void *parameter, void **context)
{
    struct settings settings;
    struct error err;

    (void)once, (void)parameter, (void)context;
    settings_load(&settings, &err);
    char *record = settings_get(&settings, "record"), *detail = settings_get(&settings, "gpu_times");
    char *path = record && *record ? module_resolve(record) : NULL;
    if (path) {
        log_open(&settings, &err);
        if (detail && text_equal_nocase(detail, "off"))
            gpu_times = GPU_TIMES_OFF;
        if (detail && text_equal_nocase(detail, "lists"))
            gpu_times = GPU_TIMES_LISTS;
        clock_start();
        wake = CreateEventA(NULL, FALSE, FALSE, NULL);
        is_set_up = wake && session_set_up(wake) && session_begin(path, &err) && CreateThread(NULL, 0, run, NULL, 0, NULL);
    }
    free(path);
    free(detail);
    free(record);
    settings_free(&settings);
    return TRUE;
}

bool recorder_start(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;

    module_pin_self();
    InitOnceExecuteOnce(&once, set_up, NULL, NULL);
    return is_set_up;
}

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, void *reserved);
BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, void *reserved)
{
    (void)instance, (void)reserved;
    if (reason == DLL_PROCESS_ATTACH)
        return threads_attach();
    if (reason == DLL_THREAD_DETACH)
        threads_detach();
    if (reason == DLL_PROCESS_DETACH && session_is_open()) {
        for (struct recorder_client *client = atomic_load(&clients); client; client = client->next) {
            if (client->stopping)
                client->stopping(true);
        }
        session_end();
    }
    return TRUE;
}
