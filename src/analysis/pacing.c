/* Whether vsync or a limiter sets a process's frame rate. */
#include "analysis/analyser.h"

#include <math.h>

#define LEAST_FRAMES 5
#define LEAST_REFRESH 50
#define MOST_SYNC_INTERVAL 4 /* as DXGI has it */

/* Frames are steady if this share of them is within STEADY_WITHIN of the period. */
#define STEADY_SHARE 0.7
#define STEADY_WITHIN 0.12

/* Under a cap, uneven frames make up for one another within a window of so many. */
#define WINDOW 20
#define LEAST_WINDOWS 3
#define WINDOW_WITHIN 0.02

/* With nothing to name a cap, a window must be this close to a usual one, and Present must take this share. */
#define UNNAMED_WITHIN 0.002
#define UNNAMED_WAITING 0.25

double usual_cap_near(double period, double tolerance)
{
    static const double rates[] = {24, 30, 40, 45, 50, 59.94, 60, 72, 75, 90, 100, 120, 141, 144, 165, 240, 360};
    double nearest = 0;

    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        double error = fabs(period * rates[i] / NS_PER_S - 1);
        if (error <= tolerance) {
            nearest = rates[i];
            tolerance = error;
        }
    }
    return nearest;
}

/* True if most windows of `size` frames take `period` a frame to within `within`, and those do on average to within
 * `tolerance`. */
static bool windows_keep(const struct process_summary *summary, size_t size, double period, double within,
                         double tolerance)
{
    size_t windows = summary->frames.count / size;
    double sum = 0, count = 0;

    for (size_t window = 0; window < windows; window++) {
        double ratio = 0;
        for (size_t i = window * size; i < (window + 1) * size; i++)
            ratio += (double)frame_length(summary->frames.items[i].frame) / period / (double)size;
        if (fabs(ratio - 1) < within) {
            sum += ratio;
            count++;
        }
    }
    return windows >= LEAST_WINDOWS && count >= STEADY_SHARE * (double)windows && fabs(sum / count - 1) < tolerance;
}

static bool keeps_period(const struct process_summary *summary, double period, double tolerance)
{
    return windows_keep(summary, 1, period, STEADY_WITHIN, tolerance) ||
           windows_keep(summary, WINDOW, period, WINDOW_WITHIN, fmin(tolerance, WINDOW_WITHIN / 4));
}

static double setting_number(const struct timeline *timeline, uint32_t process, const char *key)
{
    const char *text = timeline_setting(timeline, process, key);
    double value = text ? strtod(text, NULL) : 0;

    return value > 1 && value < 10000 ? value : 0;
}

/* That of most frames, plus 1; 0 if unknown. */
static uint8_t usual_sync_interval(const struct timeline *timeline, const struct process_summary *summary)
{
    size_t counts[UINT8_MAX + 1] = {0};
    uint8_t usual = 0;

    ARRAY_EACH (entry, &summary->frames) {
        uint8_t interval = entry->frame->present ? timeline_span(timeline, entry->frame->present)->sync_interval : 0;
        usual = ++counts[interval] > counts[usual] ? interval : usual;
    }
    return usual;
}

static double display_period(const struct timeline *timeline, uint32_t display)
{
    const struct span *previous = NULL;
    time_list gaps = {0};

    SPANS_STARTING (span, timeline, display, LAYER_INSTANTS, ALL_TIME) {
        if (span->kind == SPAN_VSYNC && previous)
            array_add(&gaps, span->start - previous->start);
        previous = span->kind == SPAN_VSYNC ? span : previous;
    }
    double period = times_distribution(&gaps).median;
    array_free(&gaps);
    return period;
}

/* Missing every other vsync is pacing too, but a slow game can come near that by chance, so it must match closely. */
static bool follows_refresh(struct process_summary *summary, double period, int sync_interval)
{
    if (period <= 0)
        return false;
    double multiple = summary->frame_time.median / period;
    int whole = multiple < MOST_SYNC_INTERVAL + 0.5 ? (int)(multiple + 0.5) : 0;
    bool is_asked_for = whole == sync_interval || (whole == 1 && sync_interval < 0);
    if (!whole || !keeps_period(summary, whole * period, is_asked_for ? 0.02 : fmin(0.003, 0.006 / whole)))
        return false;
    summary->paced_hz = NS_PER_S / (whole * period);
    return true;
}

/* It takes a refresh rate: a display's own vsyncs, one that was recorded, or a usual one that the frames keep. */
static bool is_paced_by_vsync(struct analyser *analyser, const double *periods, struct process_summary *summary)
{
    double refresh = setting_number(analyser->timeline, summary->process, SETTING_REFRESH_HZ);
    int sync_interval = usual_sync_interval(analyser->timeline, summary) - 1;

    if (!sync_interval)
        return false;
    for (size_t i = 0; i < analyser->displays.count && budget_spend(analyser->budget, summary->frames.count); i++) {
        if (follows_refresh(summary, periods[i], sync_interval))
            return true;
    }
    if (!refresh && sync_interval > 0 && !analyser->displays.count) {
        refresh = usual_cap_near(summary->frame_time.median / sync_interval, 2 * UNNAMED_WITHIN);
        refresh = refresh >= LEAST_REFRESH ? refresh : 0;
    }
    return refresh && follows_refresh(summary, NS_PER_S / refresh, sync_interval);
}

static double unnamed_cap(const struct timeline *timeline, const struct process_summary *summary)
{
    double rate = usual_cap_near(summary->frame_time.mean, 2 * UNNAMED_WITHIN), in_present = 0;

    rate = rate ? rate : usual_cap_near(summary->frame_time.median, 2 * UNNAMED_WITHIN);
    if (!rate || summary->sampled || !windows_keep(summary, WINDOW, NS_PER_S / rate, UNNAMED_WITHIN, UNNAMED_WITHIN))
        return 0;
    ARRAY_EACH (entry, &summary->frames) {
        const struct span *call = entry->frame->present ? timeline_span(timeline, entry->frame->present) : NULL;
        in_present += call ? (double)(call->end - call->start) / (double)summary->frames.count : 0;
    }
    return !summary->thread || in_present >= UNNAMED_WAITING * summary->frame_time.mean ? rate : 0;
}

/* `periods` has one for each display. */
static void find_pacing(struct analyser *analyser, const double *periods, struct process_summary *summary)
{
    const struct timeline *timeline = analyser->timeline;
    double limit = setting_number(timeline, summary->process, SETTING_LIMITER_FPS);

    summary->limiter = timeline_setting(timeline, summary->process, SETTING_LIMITER);
    if (summary->frames.count < LEAST_FRAMES || summary->frame_time.median <= 0 || summary->is_gpu_bound)
        return;
    if (limit && keeps_period(summary, NS_PER_S / limit, 0.03)) {
        summary->pacing = PACED_BY_LIMITER;
        summary->paced_hz = limit;
    } else if (is_paced_by_vsync(analyser, periods, summary)) {
        summary->pacing = PACED_BY_VSYNC;
    } else if (!limit && summary->limiter && keeps_period(summary, summary->frame_time.median, 0.01)) {
        summary->pacing = PACED_BY_LIMITER;
        summary->paced_hz = NS_PER_S / summary->frame_time.median;
    } else if ((summary->paced_hz = unnamed_cap(timeline, summary))) {
        summary->pacing = PACED_PROBABLY;
    }
}

/* Frames that keep the period of those around them are paced as those are. */
static void take_pacing(struct analyser *analyser, const double *periods, struct process_summary *summary)
{
    struct process_summary *context = summary->context;

    find_pacing(analyser, periods, context);
    if (summary->pacing != PACED_NOT && context->pacing == PACED_NOT) {
        context->pacing = summary->pacing;
    } else if (summary->pacing == PACED_NOT && context->pacing != PACED_NOT &&
               fabs(summary->frame_time.median / context->frame_time.median - 1) < STEADY_WITHIN) {
        summary->pacing = context->pacing;
        summary->paced_hz = context->paced_hz;
    }
}

void pacing_find(struct analyser *analyser)
{
    double *periods = xcalloc(analyser->displays.count, sizeof(*periods));

    for (size_t i = 0; i < analyser->displays.count; i++)
        periods[i] = display_period(analyser->timeline, analyser->displays.items[i]);
    ARRAY_EACH (summary, &analyser->analysis->processes) {
        find_pacing(analyser, periods, summary);
        if (summary->context)
            take_pacing(analyser, periods, summary);
    }
    free(periods);
}
