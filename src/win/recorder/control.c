#include "win/recorder/control.h"

#include "os/clock.h"
#include "record/trigger_protocol.h"
#include "win/hook/log.h"
#include "win/hook/module.h"
#include "win/recorder/facts.h"
#include "win/recorder/flight.h"
#include "win/recorder/session.h"
#include "win/recorder/threads.h"
#include "win/recorder/trigger.h"

#include <string.h>

#define CLIENT_TICK_NS (10 * NS_PER_MS) /* the least: full buffers wake the thread more often */
#define SURVEY_NS (500 * NS_PER_MS)
#define FACTS_FIRST_NS (100 * NS_PER_MS) /* it doubles: most facts settle while a program starts */
#define FACTS_LATER_NS (10 * NS_PER_S)
#define SECURE_TIMEOUT_NS (2 * NS_PER_S)
#define KEY_IS_DOWN 0x8000

static _Atomic(struct recorder_client *) clients;
static const char *record_path;
static struct record_options options;
static uint64_t start_at_ns, stop_at_ns; /* 0 for never */
static uint64_t next_facts_ns, facts_period_ns;
static _Atomic uint32_t secure_requests, secured_requests;

#define EACH_CLIENT(client) \
    for (struct recorder_client * (client) = atomic_load(&clients); (client); (client) = (client)->next)

void recorder_add_client(struct recorder_client *client)
{
    client->next = atomic_load(&clients);
    while (!atomic_compare_exchange_weak(&clients, &client->next, client))
        continue;
}

enum gpu_times recorder_gpu_times(void)
{
    return options.gpu_times;
}

bool recorder_times_pipelines(void)
{
    return options.per_pipeline && recorder_times_passes();
}

const struct etw_choice *recorder_etw_choice(void)
{
    return &options.etw;
}

static bool open_file(struct error *err)
{
    start_at_ns = next_facts_ns = 0;
    facts_period_ns = FACTS_FIRST_NS;
    if (options.last_ns ? !flight_begin(record_path, &options, err) : !session_begin(record_path, err)) {
        log_error("%s", err->text);
        return false;
    }
    stop_at_ns = options.duration_ns ? clock_now_ns() + options.duration_ns : 0;
    return true;
}

static bool start_recording(struct error *err)
{
    facts_gather();
    if (!open_file(err))
        return false;
    EACH_CLIENT (client) {
        if (client->started)
            client->started();
    }
    return true;
}

/* Returns the file's path. NULL, with `err` set, if a ring could not be saved. */
static const char *stop_recording(bool exiting, struct error *err)
{
    session_flush(); /* makes room for the clients' last records */
    if (!session_is_open())
        return session_path();
    EACH_CLIENT (client) {
        if (client->stopping)
            client->stopping(exiting);
    }
    threads_survey(exiting);
    const char *path = options.last_ns ? flight_save_last(err) : session_path();
    session_end();
    return path;
}

static struct trigger_answer answer_with_file(const char *result, const char *path, const struct error *err)
{
    return path ? (struct trigger_answer){result, path} : (struct trigger_answer){TRIGGER_FAILED, err->text};
}

static struct trigger_answer obey(const char *action, struct error *err)
{
    bool was_open = session_is_open(), stops = !strcmp(action, TRIGGER_STOP);

    if (was_open && options.last_ns && !strcmp(action, TRIGGER_TOGGLE))
        return answer_with_file(TRIGGER_SAVED, flight_save(err), err);
    if (was_open && strcmp(action, TRIGGER_START) != 0)
        return answer_with_file(TRIGGER_STOPPED, stop_recording(false, err), err);
    if (stops)
        return (struct trigger_answer){TRIGGER_IDLE, ""};
    if (!was_open && !start_recording(err))
        return (struct trigger_answer){TRIGGER_FAILED, err->text};
    if (options.last_ns)
        return (struct trigger_answer){TRIGGER_RING, ""};
    return (struct trigger_answer){was_open ? TRIGGER_RECORDING : TRIGGER_STARTED, session_path()};
}

/* Polled, since a registered hotkey needs a window's message queue, and takes the key from the game. */
static bool hotkey_was_pressed(void)
{
    static __typeof__(GetAsyncKeyState) *get_key_state;
    static bool was_down;

    if (!options.keys[0])
        return false;
    if (!get_key_state)
        get_key_state = module_export(LoadLibraryA("user32.dll"), "GetAsyncKeyState");
    bool is_down = get_key_state;
    for (size_t i = 0; is_down && i < HOTKEY_KEY_LIMIT && options.keys[i]; i++)
        is_down = get_key_state(options.keys[i]) & KEY_IS_DOWN;
    bool pressed = is_down && !was_down;
    was_down = is_down;
    return pressed;
}

static bool is_due(uint64_t *next_ns, uint64_t period_ns)
{
    uint64_t now = clock_now_ns();

    if (now < *next_ns)
        return false;
    *next_ns = now + period_ns;
    return true;
}

static void follow_orders(void)
{
    static uint64_t next_poll_ns;
    struct trigger_request request;
    struct error err = {0};

    if (start_at_ns && clock_now_ns() >= start_at_ns)
        start_recording(&err);
    if (session_is_open() && stop_at_ns && clock_now_ns() >= stop_at_ns)
        stop_recording(false, &err);
    if (hotkey_was_pressed())
        obey(TRIGGER_TOGGLE, &err);
    if (is_due(&next_poll_ns, TRIGGER_POLL_MS * NS_PER_MS) && trigger_poll(&request))
        trigger_reply(&request, obey(request.action, &err));
}

void control_secure_recording(void)
{
    uint32_t request = atomic_fetch_add(&secure_requests, 1) + 1;

    for (uint64_t end = clock_now_ns() + SECURE_TIMEOUT_NS; secured_requests < request && clock_now_ns() < end;)
        Sleep(1);
}

static void flush(void)
{
    uint32_t requests = secure_requests;

    if (!options.last_ns || !session_is_open())
        session_flush();
    else if (requests != secured_requests)
        flight_save_last(&(struct error){0});
    else
        flight_flush();
    secured_requests = requests;
}

void control_tick(void)
{
    static uint64_t next_tick_ns, next_survey_ns;

    flush();
    if (!is_due(&next_tick_ns, CLIENT_TICK_NS))
        return;
    follow_orders();
    EACH_CLIENT (client) {
        if (client->tick)
            client->tick();
    }
    if (is_due(&next_survey_ns, SURVEY_NS))
        threads_survey(false);
    if (session_is_open() && is_due(&next_facts_ns, facts_period_ns)) {
        facts_follow();
        facts_period_ns = min_u64(2 * facts_period_ns, FACTS_LATER_NS);
    }
}

void control_start(const char *path, const struct record_options *chosen)
{
    struct error err = {0};

    record_path = path;
    options = *chosen;
    if (options.on_hitch && !options.last_ns)
        options.last_ns = RECORD_ON_HITCH_LAST_S * NS_PER_S;
    recorder_setting(DXP_KEY_GPU_TIMES, "%s", gpu_times_name(options.gpu_times));
    if (recorder_times_pipelines())
        recorder_setting(DXP_KEY_PER_PIPELINE, "1");
    else if (options.per_pipeline)
        recorder_note("Pipelines are not timed: that needs gpu_times to be passes or inferred.");
    if (*options.label)
        recorder_setting(DXP_KEY_LABEL, "%s", options.label);
    if (*options.etw.text)
        recorder_setting("etw", "%s", options.etw.text);
    trigger_start();
    if (options.delay_ns) {
        start_at_ns = clock_now_ns() + options.delay_ns;
        log_line("recorder: waiting for the delay to pass");
    } else if (options.paused || (options.keys[0] && !options.last_ns)) {
        log_line("recorder: waiting for %s`dxparity trigger`", options.keys[0] ? "the hotkey or " : "");
    } else {
        /* Clients that came first are not told: this thread may hold their locks. */
        facts_gather();
        open_file(&err);
        session_flush();
    }
}

void control_exit(void)
{
    if (session_is_open())
        stop_recording(true, &(struct error){0});
}
