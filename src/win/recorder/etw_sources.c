#include "win/recorder/etw_sources.h"

#include "os/clock.h"
#include "record/etw_budget.h"
#include "win/hook/log.h"
#include "win/recorder/recorder.h"

#include <stdlib.h>
#include <string.h>

#define REVIEW_MS 20
#define SOURCE_LIMIT 2048 /* as many as Windows lets a process register at once */
#define GUID_TEXT_SIZE sizeof("00000000-0000-0000-0000-000000000000")
#define NOTE_SIZE 512

struct etw_source {
    struct etw_source *next;
    GUID guid;
    char guid_text[GUID_TEXT_SIZE];
    _Atomic(const char *) name; /* "" until traits give one */
    _Atomic(const struct etw_rule *) rule;
    struct etw_budget budget;
    uint32_t noted_session; /* the last whose recording says that a fixed filter is over the budget */
};

static _Atomic(struct etw_source *) sources;
static SRWLOCK adding = SRWLOCK_INIT;
static HANDLE wake;
static void (*refresh_providers)(void);

#define EACH_SOURCE(source) \
    for (struct etw_source * (source) = atomic_load(&sources); (source); (source) = (source)->next)

/* The events of dxparity.h are recorded as markers. */
static void choose_rule(struct etw_source *source)
{
    static const struct etw_rule never = {.is_fixed = true};
    bool is_own = !memcmp(&source->guid, DXP_OWN_PROVIDER, sizeof(source->guid));

    source->rule = is_own ? &never : etw_choice_rule(recorder_etw_choice(), source->guid_text, source->name);
}

static struct etw_source *find_or_add(const GUID *guid)
{
    const uint8_t *last = guid->Data4;
    size_t count = 0;

    EACH_SOURCE (known) {
        if (!memcmp(&known->guid, guid, sizeof(*guid)))
            return known;
        count++;
    }
    struct etw_source *source = count < SOURCE_LIMIT ? calloc(1, sizeof(*source)) : NULL;
    if (!source)
        return NULL;
    source->guid = *guid;
    snprintf(source->guid_text, sizeof(source->guid_text), "%08lx-%04x-%04x-%02x%02x-%02x%02x%02x%02x%02x%02x",
             guid->Data1, guid->Data2, guid->Data3, last[0], last[1], last[2], last[3], last[4], last[5], last[6],
             last[7]);
    source->name = "";
    choose_rule(source);
    etw_budget_init(&source->budget, (int64_t)clock_now_ns());
    source->next = sources;
    sources = source;
    return source;
}

/* Traits are their size, the name and a zero, and perhaps more. */
static void take_name(struct etw_source *source, const char *traits)
{
    uint16_t size;

    memcpy(&size, traits, sizeof(size));
    const char *name = traits + sizeof(size);
    char *copy = size > sizeof(size) && *name && memchr(name, 0, size - sizeof(size)) ? strdup(name) : NULL;
    if (copy) {
        source->name = copy;
        choose_rule(source);
    }
}

struct etw_source *etw_source_find(const GUID *provider, const void *traits)
{
    AcquireSRWLockExclusive(&adding);
    struct etw_source *source = find_or_add(provider);
    if (source && traits && !*source->name)
        take_name(source, traits);
    ReleaseSRWLockExclusive(&adding);
    if (!source)
        recorder_note("ETW providers were left out: there is room for %d GUIDs, memory permitting", SOURCE_LIMIT);
    return source;
}

struct etw_filter etw_source_asked(const struct etw_source *source)
{
    const struct etw_rule *rule = source->rule;

    return rule->is_fixed ? rule->filter : etw_shared_filter_get(&source->budget.asked);
}

/* The callback is not called from here, since the program may hold a lock that it takes. */
bool etw_source_admit(struct etw_source *source, const EVENT_DESCRIPTOR *event, uint64_t payload_size)
{
    bool overdraws = etw_budget_charge(&source->budget, event->Level, event->Keyword, payload_size);

    if (source->rule->is_fixed)
        return true;
    if (overdraws)
        SetEvent(wake);
    return etw_filter_passes(etw_shared_filter_get(&source->budget.kept), event->Level, event->Keyword);
}

/* A provider that ignores a fixed level costs all the same. One that is off owes us nothing. */
void etw_source_refuse(struct etw_source *source, const EVENT_DESCRIPTOR *event, uint64_t payload_size)
{
    const struct etw_rule *rule = source->rule;

    if (!rule->is_fixed)
        etw_budget_charge_refused(&source->budget, event->Level, event->Keyword, payload_size);
    else if (rule->filter.level)
        etw_budget_charge(&source->budget, event->Level, event->Keyword, payload_size);
}

/* Unlike recorder_note(), for what is true of this recording alone. */
static void note_here(const char *sentence)
{
    struct dxp_head head = {.type = DXP_NOTE, .ticks = recorder_ticks()};

    recorder_write(&head, sizeof(head), sentence, strlen(sentence));
    log_warning("%s", sentence);
}

static void announce(const struct etw_source *source, struct etw_filter kept)
{
    char key[sizeof(DXP_KEY_ETW_PROVIDER) + GUID_TEXT_SIZE], value[sizeof("level 255, no keyword 0x") + 16];
    uint64_t dropped = ~kept.keywords;

    if (!kept.level)
        strcpy(value, "off");
    else if (etw_filter_equals(kept, ETW_FILTER_ALL))
        strcpy(value, DXP_ETW_PROVIDER_WHOLE);
    else if (!dropped)
        snprintf(value, sizeof(value), "level %u", kept.level);
    else if (kept.level == UINT8_MAX)
        snprintf(value, sizeof(value), "no keyword 0x%" PRIx64, dropped);
    else
        snprintf(value, sizeof(value), "level %u, no keyword 0x%" PRIx64, kept.level, dropped);
    snprintf(key, sizeof(key), DXP_KEY_ETW_PROVIDER "%s", source->guid_text);
    recorder_setting(key, "%s", value);
}

static void observe(struct etw_source *source, uint32_t session, int64_t now)
{
    char sentence[NOTE_SIZE];

    if (etw_budget_observe(&source->budget, now) || source->noted_session == session)
        return;
    source->noted_session = session;
    snprintf(sentence, sizeof(sentence),
             "the ETW provider %.128s went over its budget of %d%% of a core at the level that `etw` fixes, and the "
             "time that its events took counts as the game's own",
             *source->name ? source->name : source->guid_text, ETW_BUDGET_PERCENT);
    note_here(sentence);
}

static void review(struct etw_source *source, int64_t now)
{
    struct etw_filter before = etw_shared_filter_get(&source->budget.kept);

    etw_budget_review(&source->budget, now);
    struct etw_filter after = etw_shared_filter_get(&source->budget.kept);
    if (!etw_filter_equals(before, after))
        announce(source, after);
}

static DWORD WINAPI run(void *parameter)
{
    (void)parameter;
    /* Until this thread gets a core, a provider that is over its budget slows the game. */
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_ABOVE_NORMAL);
    while (WaitForSingleObject(wake, REVIEW_MS) != WAIT_FAILED) {
        uint32_t session = recorder_session();
        int64_t now = (int64_t)clock_now_ns();

        EACH_SOURCE (source) {
            if (session && source->rule->is_fixed)
                observe(source, session, now);
            else if (session)
                review(source, now);
        }
        refresh_providers();
    }
    return 0;
}

static void hurry(void)
{
    SetEvent(wake);
}

static void note_unknown_providers(bool exiting)
{
    const struct etw_choice *choice = recorder_etw_choice();
    char sentence[NOTE_SIZE];

    (void)exiting;
    for (const struct etw_rule *rule = choice->named; rule < choice->named + choice->count; rule++) {
        bool is_known = false;

        EACH_SOURCE (source)
            is_known |= etw_rule_names(rule, source->guid_text, source->name);
        snprintf(sentence, sizeof(sentence),
                 "`etw` names %s, but no such provider was seen to register. One of a manifest is named by its GUID",
                 rule->provider);
        if (!is_known)
            note_here(sentence);
    }
}

bool etw_sources_start(void (*refresh)(void))
{
    static struct recorder_client client = {.started = hurry, .stopping = note_unknown_providers};

    refresh_providers = refresh;
    wake = CreateEventA(NULL, FALSE, FALSE, NULL);
    HANDLE thread = wake ? CreateThread(NULL, 0, run, NULL, 0, NULL) : NULL;
    if (!thread) {
        recorder_note("ETW events are not recorded: no thread could be started (Windows error %lu)", GetLastError());
        return false;
    }
    CloseHandle(thread);
    recorder_add_client(&client);
    return true;
}
