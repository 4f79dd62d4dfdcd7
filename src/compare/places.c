/* Names the call, the thread, the module and the function in which a row's difference lies, where one clearly has most
 * of it. Only time on the critical path counts. */
#include "compare/comparer.h"

#include <math.h>

/* Shares of a row's difference. */
#define MOST 0.6
#define SPIN_SHARE 0.25
#define LISTED_SHARE 0.05

/* Growth is clear if it is this many standard deviations: of the counting of samples, and of this share of the time. */
#define CLEAR_DEVIATIONS 3
#define RUN_NOISE 0.05

enum level {
    LEVEL_PATH,    /* all of the row's time */
    LEVEL_SPIN,    /* samples of a spin on the clock */
    LEVEL_CALL,    /* name: that of the Direct3D call in which the driver or the system ran */
    LEVEL_THREAD,  /* name: the thread's */
    LEVEL_MODULE,  /* name: the module's */
    LEVEL_UNNAMED, /* likewise, for its samples without a symbol */
    LEVEL_FOREIGN, /* modules that the other side lacks */
    LEVEL_FUNCTION,
};

/* Nanoseconds a frame, by side. */
struct place {
    uint32_t cause, name, function;
    enum level level;
    double times[SIDES], variances[SIDES];
};

struct finder {
    struct comparison *comparison;
    ARRAY(struct place) places;
    struct map ids;
};

static uint64_t find_id(const struct finder *finder, struct place key)
{
    return map_get(&finder->ids, (uint64_t)key.level << 32 | key.cause, (uint64_t)key.name << 32 | key.function);
}

static struct place find_place(const struct finder *finder, uint32_t cause, enum level level, uint32_t name)
{
    struct place key = {cause, name, .level = level};
    uint64_t id = find_id(finder, key);

    return id ? finder->places.items[id - 1] : key;
}

static void add_time(struct finder *finder, struct place key, size_t side, double time, double variance)
{
    uint64_t id = find_id(finder, key);

    if (!id || id > finder->places.count) {
        array_add(&finder->places, key);
        id = finder->places.count;
        map_put(&finder->ids, (uint64_t)key.level << 32 | key.cause, (uint64_t)key.name << 32 | key.function, id);
    }
    finder->places.items[id - 1].times[side] += time;
    finder->places.items[id - 1].variances[side] += variance;
}

/* An offset means something else in each build of its module. */
static bool is_symbol(const struct finder *finder, uint32_t function)
{
    return function && *causes_text(&finder->comparison->causes, function) != '+';
}

static void add_sample(struct finder *finder, const struct run_sample *sample, size_t side, double time)
{
    uint32_t cause = finder->comparison->row_causes[sample->cause];

    if (sample->spins) {
        add_time(finder, (struct place){cause, .level = LEVEL_SPIN}, side, time, 0);
        return;
    }
    add_time(finder, (struct place){cause, sample->module, .level = LEVEL_MODULE}, side, time, time * time);
    if (sample->function)
        add_time(finder, (struct place){cause, sample->module, sample->function, LEVEL_FUNCTION}, side, time,
                 time * time);
    if (!is_symbol(finder, sample->function))
        add_time(finder, (struct place){cause, sample->module, .level = LEVEL_UNNAMED}, side, time, time * time);
}

/* 0 unless the cause lies in a call that its row does not name. */
static uint32_t call_around(const struct comparison *comparison, uint32_t id)
{
    const struct cause *cause = causes_get(&comparison->causes, id);
    bool is_in_call = cause->parent && (cause->kind == CAUSE_MODULE_IN_CALL || cause->kind == CAUSE_CALL);

    return is_in_call && comparison->row_causes[id] != comparison->row_causes[cause->parent]
               ? causes_get(&comparison->causes, cause->parent)->name
               : 0;
}

static void add_run(struct finder *finder, const struct run *run, size_t side)
{
    const struct comparison *comparison = finder->comparison;
    double weight = 1 / ((double)run->kept.count * (double)comparison->sides[side].runs.count);
    bool *is_kept = xcalloc(run->frames.count + 1, sizeof(*is_kept));
    double *on_path = xcalloc(comparison->causes.all.count + 1, sizeof(*on_path));
    size_t frame = 0;

    ARRAY_EACH (kept, &run->kept)
        is_kept[*kept] = true;
    ARRAY_EACH (step, &run->steps[MEASURE_FRAME]) {
        uint32_t cause = comparison->row_causes[step->cause], call = call_around(comparison, step->cause);
        double time = weight * (double)interval_length(step->time);
        while (frame < run->frames.count && run->frames.items[frame].time.end <= step->time.start)
            frame++;
        on_path[cause] += is_kept[frame] ? time : 0;
        if (is_kept[frame] && call)
            add_time(finder, (struct place){cause, call, .level = LEVEL_CALL}, side, time, 0);
        if (is_kept[frame] && step->thread_name)
            add_time(finder, (struct place){cause, step->thread_name, .level = LEVEL_THREAD}, side, time, 0);
    }
    for (uint32_t cause = 1; cause <= comparison->causes.all.count; cause++) {
        if (on_path[cause] > 0)
            add_time(finder, (struct place){cause, .level = LEVEL_PATH}, side, on_path[cause], 0);
    }
    ARRAY_EACH (sample, &run->cpu_samples) {
        if (comparison->has_cpu_samples && is_kept[sample->frame])
            add_sample(finder, sample, side, weight * (double)run->sample_period);
    }
    free(on_path);
    free(is_kept);
}

static void add_foreign_modules(struct finder *finder)
{
    for (size_t i = 0; i < finder->places.count; i++) {
        struct place module = finder->places.items[i];
        for (size_t side = 0; side < SIDES && module.level == LEVEL_MODULE; side++) {
            if (!module.times[!side])
                add_time(finder, (struct place){module.cause, .level = LEVEL_FOREIGN}, side, module.times[side],
                         module.variances[side]);
        }
    }
}

static bool is_sampled(const struct place *place)
{
    return place->level == LEVEL_MODULE || place->level == LEVEL_FUNCTION;
}

/* What may be the same code on that side: all that it has under no name, or under the name of another module. */
static struct place counterpart(const struct finder *finder, const struct place *place, size_t side)
{
    if (!is_sampled(place))
        return *place;
    struct place module = find_place(finder, place->cause, LEVEL_MODULE, place->name);
    struct place unnamed = find_place(finder, place->cause, LEVEL_UNNAMED, place->name);
    if (!module.times[side])
        return find_place(finder, place->cause, LEVEL_FOREIGN, 0);
    if (place->level == LEVEL_MODULE)
        return module;
    bool has_symbols = unnamed.times[side] < module.times[side];
    return is_symbol(finder, place->function) && (has_symbols || place->times[side] > 0) ? *place : unnamed;
}

/* How much more time the side `more` has there; 0 unless that is clear. */
static double clear_growth(const struct finder *finder, const struct place *place, size_t more)
{
    struct place other = counterpart(finder, place, !more);
    double growth = place->times[more] - other.times[!more];
    double variance = place->variances[more] + other.variances[!more] + pow(RUN_NOISE * other.times[!more], 2);

    return growth > CLEAR_DEVIATIONS * sqrt(variance) ? growth : 0;
}

static double change_in(const struct finder *finder, uint32_t cause, enum level level, size_t more)
{
    struct place place = find_place(finder, cause, level, 0);

    return place.times[more] - place.times[!more];
}

static void list_function(struct row *row, struct function_change change)
{
    size_t at = row->function_count;

    row->function_count += at < FUNCTIONS_LISTED;
    for (; at > 0 && fabs(row->functions[at - 1].delta) < fabs(change.delta); at--) {
        if (at < FUNCTIONS_LISTED)
            row->functions[at] = row->functions[at - 1];
    }
    if (at < FUNCTIONS_LISTED)
        row->functions[at] = change;
}

/* A spin on the clock leaves few samples in the code that spins. It goes to what has most of the other growth. */
static void judge(const struct finder *finder, const struct place *place, struct row *row, double all_growth)
{
    size_t more = row->effect.value > 0;
    double whole = fmax(change_in(finder, row->cause, LEVEL_PATH, more), fabs(row->effect.value));
    double growth = clear_growth(finder, place, more);
    double spin = is_sampled(place) ? change_in(finder, row->cause, LEVEL_SPIN, more) : 0;
    bool is_spinner = spin > SPIN_SHARE * whole && growth > MOST * all_growth;
    bool has_most = growth + (is_spinner ? spin : 0) > MOST * whole;

    if (place->level == LEVEL_FUNCTION && growth > LISTED_SHARE * whole)
        list_function(row, (struct function_change){place->name, place->function, more ? growth : -growth});
    if (has_most && place->level == LEVEL_CALL) {
        row->call = place->name;
    } else if (has_most && place->level == LEVEL_THREAD) {
        row->thread = place->name;
    } else if (has_most && place->level == LEVEL_FUNCTION) {
        row->module = place->name;
        row->function = place->function;
    } else if (has_most && !row->function) {
        row->module = place->name;
    }
}

static bool is_named(const struct place *place)
{
    return place->level == LEVEL_CALL || place->level == LEVEL_THREAD || is_sampled(place);
}

void places_find(struct comparison *comparison)
{
    struct finder finder = {comparison};

    if (comparison->is_coarse)
        return;
    for (size_t side = 0; side < SIDES; side++) {
        ARRAY_EACH (run, &comparison->sides[side].runs)
            add_run(&finder, run, side);
    }
    add_foreign_modules(&finder);

    struct row **rows = xcalloc(comparison->causes.all.count + 1, sizeof(struct row *));
    double(*growth)[LEVEL_FUNCTION + 1] = xcalloc(comparison->causes.all.count + 1, sizeof(*growth));
    ARRAY_EACH (row, &comparison->rows)
        rows[row->cause] = row_matters(comparison, row) && row_is_clear(row) ? row : NULL;
    ARRAY_EACH (place, &finder.places) {
        if (rows[place->cause] && is_named(place))
            growth[place->cause][place->level] += clear_growth(&finder, place, rows[place->cause]->effect.value > 0);
    }
    ARRAY_EACH (place, &finder.places) {
        if (rows[place->cause] && is_named(place))
            judge(&finder, place, rows[place->cause], growth[place->cause][place->level]);
    }
    free(growth);
    free(rows);
    array_free(&finder.places);
    map_free(&finder.ids);
}
