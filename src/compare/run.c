#include "compare/run.h"

#include "base/text.h"

#include <string.h>

static void add_setting(struct run *run, const char *key, const char *value)
{
    uint64_t hash = hash_bytes(key, strlen(key)), twin = 0;

    while (map_get(&run->setting_ids, hash, twin))
        twin++;
    array_add(&run->settings, (struct run_setting){xstrdup(key), xstrdup(value)});
    map_put(&run->setting_ids, hash, twin, run->settings.count);
}

static void copy_facts(struct run *run, const struct timeline *timeline, const struct process_summary *summary)
{
    const struct process *process = timeline_process(timeline, summary->process);

    run->pid = process->pid;
    run->process = xstrdup(timeline_text(timeline, process->name));
    run->swap_chain = summary->swap_chain;
    run->swap_chains = summary->swap_chains;
    run->origin = timeline->start;
    run->pacing = summary->pacing;
    run->paced_hz = summary->paced_hz;
    run->bottleneck = summary->bottleneck;
    run->sampled = summary->sampled;
    run->has_gpu = summary->mean_gpu_busy >= 0;
    run->gpu_from_load = summary->gpu_from_load;
    run->has_no_rate = summary->has_no_rate;
    run->is_unclosed = process->is_unclosed;
    run->times_calls = process->times_calls;
    run->times_driver = process->times_driver;
    run->sample_period = summary->cpu_samples ? process->sample_period : 0;
    run->translation = summary->translation;
    run->silent_for = summary->silent_for;
    run->has_calls = summary->thread;
    run->shows_waits = process->shows_waits && summary->thread;
    run->generated_frames = summary->generated_frames;
    run->over_budget = summary->over_budget;
    run->peak_memory = summary->peak_memory;
    run->peak_budget = summary->peak_budget;

    ARRAY_EACH (other, &timeline->processes)
        run->presenters += other->frames.count > 0;
    ARRAY_EACH (setting, &process->settings)
        add_setting(run, timeline_text(timeline, setting->key), timeline_text(timeline, setting->value));
    if (timeline->system && !run_setting(run, "os"))
        add_setting(run, "os", timeline->system);
    run->is_replay = run_setting(run, SETTING_REPLAY) || text_equal_nocase(run->process, "gfxrecon-replay.exe");
    notes_add_all(&run->notes, &timeline->notes);
    notes_add_all(&run->warnings, &summary->warnings);
}

static void copy_frames(struct run *run, const struct process *process, const struct process_summary *summary)
{
    array_reserve(&run->frames, summary->frames.count);
    ARRAY_EACH (entry, &summary->frames)
        array_add(&run->frames, (struct run_frame){.time = {entry->frame->start, entry->frame->end},
                                                   .number = entry->frame - process->frames.items + 1,
                                                   .gpu_busy = entry->gpu_busy,
                                                   .own = entry->use[USE_CPU],
                                                   .asleep = entry->idle,
                                                   .gpu_wait = entry->use[USE_GPU],
                                                   .is_gpu_bound = entry->is_gpu_bound,
                                                   .is_hitch = entry->is_hitch,
                                                   .variation = entry->variation,
                                                   .screen = entry->screen,
                                                   .changes = entry->changes});
    memcpy(run->patterns, summary->smoothness.patterns, sizeof(run->patterns));
    ARRAY_EACH (phase, &summary->phases)
        array_add(&run->phases, *phase);
}

static void copy_work(struct run *run, const struct process *process)
{
    run->failures = process->failures;
    if (!process->work.count)
        return;
    run->work = xcalloc(run->frames.count, sizeof(*run->work));
    for (size_t i = 0, last = SIZE_MAX; i < process->work.count; i++) {
        size_t at = run_frame_at(run, process->work.items[i].time);
        if (at == run->frames.count)
            continue;
        if (at == last)
            frame_work_add(&run->work[at], &process->work.items[i]);
        else
            run->work[at] = process->work.items[i];
        last = at;
    }
}

static void copy_sensors(struct run *run, const struct timeline *timeline, uint32_t process)
{
    ARRAY_EACH (track, &timeline->tracks) {
        const char *name = timeline_text(timeline, track->name), *unit = timeline_text(timeline, track->label);
        if (track->kind != TRACK_COUNTER || track->process != process || !track->samples.count ||
            !strcmp(name, COUNTER_BUDGET) || memory_is_derived_counter(name))
            continue;
        struct run_sensor sensor = {xstrdup(name), xstrdup(unit)};
        ARRAY_EACH (sample, &track->samples)
            array_add(&sensor.samples, *sample);
        array_add(*unit ? &run->sensors : &run->counters, sensor);
    }
}

bool run_measure(struct run *run, const struct analysis *analysis, const struct process_summary *summary,
                 struct causes *causes, struct error *err)
{
    copy_facts(run, analysis->timeline, summary);
    copy_frames(run, timeline_process(analysis->timeline, summary->process), summary);
    copy_work(run, timeline_process(analysis->timeline, summary->process));
    copy_sensors(run, analysis->timeline, summary->process);
    run_memory_measure(&run->memory, analysis->timeline, summary);
    if (run->shows_waits)
        shares_find(run, analysis->graph, summary, causes);
    return analysis_require_budget(analysis, err);
}

const char *run_setting(const struct run *run, const char *key)
{
    uint64_t hash = hash_bytes(key, strlen(key));

    for (uint64_t twin = 0, id; (id = map_get(&run->setting_ids, hash, twin)); twin++) {
        if (!strcmp(run->settings.items[id - 1].key, key))
            return run->settings.items[id - 1].value;
    }
    return NULL;
}

static void sensors_free(run_sensors *sensors)
{
    ARRAY_EACH (sensor, sensors) {
        free(sensor->name);
        free(sensor->unit);
        array_free(&sensor->samples);
    }
    array_free(sensors);
}

void run_free(struct run *run)
{
    ARRAY_EACH (setting, &run->settings) {
        free(setting->key);
        free(setting->value);
    }
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        array_free(&run->shares[measure]);
        array_free(&run->steps[measure]);
    }
    sensors_free(&run->sensors);
    sensors_free(&run->counters);
    run_memory_free(&run->memory);
    array_free(&run->latency);
    array_free(&run->pipelines);
    array_free(&run->cpu_samples);
    array_free(&run->phases);
    array_free(&run->left_out);
    notes_free(&run->warnings);
    array_free(&run->settings);
    map_free(&run->setting_ids);
    array_free(&run->frames);
    array_free(&run->kept);
    free(run->measured);
    free(run->work);
    strings_free(&run->paths);
    notes_free(&run->notes);
    free(run->process);
}
