#include "analysis/graph/causes.h"

#include <string.h>

static const struct {
    enum cause_kind kind;
    struct cause_text text;
} fixed[FIXED_END] = {
    [FIXED_UNEXPLAINED] = {CAUSE_UNEXPLAINED, {"Unexplained"}},
    [FIXED_GPU] = {CAUSE_WORK, {"GPU work", "all of it", .owner = OWNER_GPU}},
    [FIXED_OWN] = {CAUSE_OWN,
                   {"The game's own code", "outside Direct3D's calls and outside markers", .owner = OWNER_GAME}},
    [FIXED_BEFORE_LIST] = {CAUSE_OWN,
                           {"CPU time before a command list",
                            "the game's code, or a call that is not timed, such as an allocator's Reset"}},
    [FIXED_CPU] = {CAUSE_OWN, {"CPU time", "the trace does not show whose code runs, or whether it waits"}},
    [FIXED_UNSEEN] = {CAUSE_UNSEEN, {"CPU time or waits"}},
    [FIXED_RECORDING] = {CAUSE_RECORDING,
                         {"Recording command lists", "calls that set state, and the game's code between the calls"}},
    [FIXED_PRESENT] = {CAUSE_WAIT,
                       {"Present", "the time in the call that is not spent on waiting for the GPU",
                        .owner = OWNER_RUNTIME}},
    [FIXED_PRESENT_WAIT] = {CAUSE_WAIT,
                            {"Wait in Present",
                             "not for the GPU: for the runtime, or for a display or a limiter that does not show"}},
    [FIXED_DISPLAY] = {CAUSE_WAIT, {"Vsync or a frame cap", .owner = OWNER_DISPLAY}},
    [FIXED_SWAP_CHAIN] = {CAUSE_WAIT, {"Wait for swap chain", "the time that is not spent on waiting for the GPU"}},
    [FIXED_FENCE] = {CAUSE_WAIT, {"Wait for fence", "the time that no work before the fence's signal explains"}},
    [FIXED_SLEEP] = {CAUSE_WAIT, {"Sleep", "of a thread that the frame waits for", .owner = OWNER_GAME}},
    [FIXED_THREADS] = {CAUSE_WAIT, {"Wait for other threads", "the trace does not show what they do meanwhile"}},
    [FIXED_WORKERS] = {CAUSE_WORKER,
                       {"Wait for other threads' own code", "outside Direct3D's calls and outside markers",
                        .owner = OWNER_GAME}},
    [FIXED_WAKE_UP] = {CAUSE_WAIT,
                       {"Wake-up latency", "from one thread's signal until the other runs, as when no core is free",
                        .owner = OWNER_SYSTEM}},
    [FIXED_TIMEOUT] = {CAUSE_WAIT, {"Waits that timed out", "nothing woke the thread", .owner = OWNER_GAME}},
    [FIXED_PREEMPTED] = {CAUSE_WAIT, {"Wait for a CPU core", "the thread was ready to run", .owner = OWNER_SYSTEM}},
    [FIXED_LAUNCH] = {CAUSE_WAIT, {"Submission latency", "from the call until an idle GPU starts the work"}},
    [FIXED_LIST_GAP] = {CAUSE_WAIT, {"Gaps between command lists", "the queue has work, but does not run it yet"}},
    [FIXED_HAND_OVER] = {CAUSE_WAIT, {"Hand-over between queues", "from one queue's end of work to another's start"}},
    [FIXED_QUEUE_PRESENT] = {CAUSE_WAIT, {"Present on the queue", "the gap between two frames' work on a busy queue"}},
    [FIXED_QUEUE_WAIT] = {CAUSE_WAIT, {"Queue wait", "for a fence whose signal is not in the trace"}},
    [FIXED_UNTIMED] = {CAUSE_WAIT, {"Work that was not timed", "on the GPU, or on its way there"}},
    [FIXED_GPU_IDLE] = {CAUSE_WAIT, {"Gaps in the GPU's work", "in frames that the GPU limits"}},
    [FIXED_WAITS] = {CAUSE_WAIT, {"Present and other waits", "those that the GPU's work does not explain"}},
    [FIXED_IN_SYSTEM] = {CAUSE_WAIT,
                         {"Blocked in the system", "on wineserver or the disk, or in a wait that is not timed",
                          .owner = OWNER_SYSTEM}},
    [FIXED_RUNTIME_UNSEEN] = {CAUSE_WAIT,
                              {"Between the runtime's Vulkan calls", "its thread works, or waits for the game"}},
    [FIXED_DRIVER_LAUNCH] =
        {CAUSE_WAIT,
         {"Submission latency in the driver",
          "from Vulkan's submission until the GPU starts on it, with any other process's work before it",
          .owner = OWNER_DRIVER}},
    [FIXED_IN_BATCH] = {CAUSE_WORK,
                        {"Between the lists of a submission",
                         "the recorder's timestamps, and what the runtime puts there", .owner = OWNER_GPU}},
};

static uint32_t add_text(struct causes *causes, const char *text)
{
    return text ? intern_add(&causes->strings, text, strlen(text)) : 0;
}

void causes_init(struct causes *causes)
{
    *causes = (struct causes){0};
    for (size_t id = 1; id < FIXED_END; id++)
        array_add(&causes->all, (struct cause){.kind = fixed[id].kind,
                                               .name = add_text(causes, fixed[id].text.name),
                                               .detail = add_text(causes, fixed[id].text.detail),
                                               .owner = fixed[id].text.owner});
}

void causes_free(struct causes *causes)
{
    array_free(&causes->all);
    intern_free(&causes->strings);
    map_free(&causes->ids);
}

static uint32_t find_or_add(struct causes *causes, enum cause_kind kind, uint32_t parent, struct cause_text text,
                            size_t limit)
{
    const char *key_text = text.key ? text.key : text.name;

    if (causes->all.count >= limit && *key_text && !intern_find(&causes->strings, key_text, strlen(key_text)))
        return 0;
    uint64_t place = (uint64_t)kind << 32 | parent, key = add_text(causes, key_text);
    uint32_t id = map_get(&causes->ids, place, key);

    if (id || causes->all.count >= limit)
        return id;
    array_add(&causes->all, (struct cause){.kind = kind,
                                           .parent = parent,
                                           .name = add_text(causes, text.name),
                                           .detail = add_text(causes, text.detail),
                                           .key = text.key ? key : 0,
                                           .owner = text.owner,
                                           .inferred = kind == CAUSE_PASS && text.key});
    map_put(&causes->ids, place, key, causes->all.count);
    return causes->all.count;
}

uint32_t causes_add(struct causes *causes, enum cause_kind kind, uint32_t parent, struct cause_text text)
{
    uint32_t id = find_or_add(causes, kind, parent, text, CAUSE_LIMIT);

    return id ? id
              : find_or_add(causes, kind, 0,
                            (struct cause_text){"Others", "too many to tell apart", .owner = text.owner}, SIZE_MAX);
}

uint32_t causes_map(struct cause_mapping *mapping, uint32_t id)
{
    if (id < FIXED_END)
        return id;
    while (mapping->ids.count <= id)
        array_add(&mapping->ids, 0);
    if (!mapping->ids.items[id]) {
        const struct causes *from = mapping->from;
        const struct cause *cause = causes_get(from, id);
        struct cause_text text = {causes_text(from, cause->name), causes_text(from, cause->detail),
                                  cause->key ? causes_text(from, cause->key) : NULL, cause->owner};
        uint32_t parent = causes_map(mapping, cause->parent);
        mapping->ids.items[id] = causes_add(mapping->to, cause->kind, parent, text);
    }
    return mapping->ids.items[id];
}

enum where cause_where(const struct causes *causes, uint32_t id)
{
    switch (causes_get(causes, id)->kind) {
    case CAUSE_PASS:
    case CAUSE_WORK:
        return WHERE_GPU;
    case CAUSE_CALL:
    case CAUSE_RECORDING:
    case CAUSE_MARKER:
    case CAUSE_OWN:
    case CAUSE_THREAD:
        return WHERE_CPU;
    case CAUSE_WAIT:
    case CAUSE_WORKER:
        return WHERE_WAIT;
    default:
        return WHERE_NONE;
    }
}

const char *where_name(enum where where)
{
    return where == WHERE_GPU ? "gpu" : where == WHERE_CPU ? "cpu" : "wait";
}

const char *owner_name(enum owner owner)
{
    static const char *const names[OWNERS] = {"unknown", "game",     "runtime", "driver",
                                              "system",  "recorder", "gpu",     "display"};

    return names[owner];
}
