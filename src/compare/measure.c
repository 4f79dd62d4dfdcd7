/* Frame time is what a player feels, but a cap or a replayer sets it. Then busy time is compared. */
#include "compare/comparer.h"

#include <math.h>

struct traits {
    bool is_capped;  /* in at least half of its runs */
    bool is_guessed; /* nothing names that cap */
    bool lacks_gpu, is_gpu_bound;
    double frame, cpu, gpu; /* means */
};

static struct traits survey_side(struct comparison *comparison, const struct side *side)
{
    struct traits traits = {0};
    size_t capped = 0;

    ARRAY_EACH (run, &side->runs) {
        double count = (double)run->frames.count * (double)side->runs.count;
        capped += run->pacing != PACED_NOT;
        traits.lacks_gpu |= !run->has_gpu || run->gpu_from_load;
        traits.is_guessed |= run->pacing == PACED_PROBABLY;
        traits.is_gpu_bound |= run->bottleneck == USE_GPU;
        comparison->is_sampled |= run->sampled;
        comparison->is_coarse |= !run->shows_waits;
        comparison->is_replay |= run->is_replay;
        ARRAY_EACH (frame, &run->frames) {
            traits.frame += (double)interval_length(frame->time) / count;
            traits.cpu += (double)(frame->own - frame->asleep) / count;
            traits.gpu += (double)time_max(frame->gpu_busy, 0) / count;
        }
    }
    traits.is_capped = capped * 2 >= side->runs.count;
    return traits;
}

/* A side that misses the other's cap without being that busy is slow by its waits, which busy time would hide. */
static bool misses_cap_by_waiting(const struct comparison *comparison, const struct traits *free_side,
                                  const struct traits *capped, bool tells_cpu)
{
    return !comparison->is_replay && capped->is_capped && !free_side->is_capped &&
           free_side->frame > (1 + DEFAULT_THRESHOLD / 100) * capped->frame &&
           fmax(tells_cpu ? free_side->cpu : 0, free_side->gpu) < capped->frame;
}

/* Where the CPU's time is not known, the GPU's stands for a free side only if it limits that side. */
static bool is_busy_telling(const struct traits *a, const struct traits *b, bool tells_cpu)
{
    const struct traits *capped = a->is_capped ? a : b, *other = a->is_capped ? b : a;

    return other->is_capped || (!capped->is_guessed && (tells_cpu || other->is_gpu_bound));
}

bool measure_choose(struct comparison *comparison, struct error *err)
{
    struct traits a = survey_side(comparison, &comparison->sides[0]),
                  b = survey_side(comparison, &comparison->sides[1]);
    bool tells_cpu = !comparison->is_coarse || coarse_tells_cpu_busy(comparison),
         tells_gpu = !a.lacks_gpu && !b.lacks_gpu;
    bool is_capped = a.is_capped || b.is_capped, is_better = is_capped || comparison->is_replay;
    enum tristate choice = comparison->options.busy;

    if (choice == TRISTATE_YES && !tells_cpu && !tells_gpu)
        return error_set(
            err,
            "--measure busy needs the GPU's or the CPU's busy time on both sides, and these traces do not give it");
    if (choice == TRISTATE_AUTO && (misses_cap_by_waiting(comparison, &a, &b, tells_cpu) ||
                                    misses_cap_by_waiting(comparison, &b, &a, tells_cpu))) {
        comparison_note(comparison, CAVEAT_MISSES_CAP, field_side(!a.is_capped));
    } else if (choice == TRISTATE_YES || (choice == TRISTATE_AUTO && is_better && (tells_cpu || tells_gpu) &&
                                          (comparison->is_replay || is_busy_telling(&a, &b, tells_cpu)))) {
        comparison->measure = MEASURE_BUSY;
        if (!tells_cpu || !tells_gpu)
            comparison_note(comparison, CAVEAT_BUSY_UNKNOWN, field_text(tells_cpu ? "GPU" : "CPU"));
    } else if (is_better) {
        comparison_note(comparison, (is_capped ? CAVEAT_CAP_HIDES : CAVEAT_REPLAYERS_FRAME_TIME),
                        tells_cpu || tells_gpu ? field_text("") : field_note(NOTE(&caveats[CAVEAT_NO_BUSY_TIME])));
    }
    return true;
}
