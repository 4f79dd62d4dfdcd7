/* Which events and fields are read, under each name that kernels have given them. */
#include "import/ftrace/reader.h"

#define FENCE (FIELD_BIT(CONTEXT) | FIELD_BIT(SEQNO))
#define JOB_FENCE (FIELD_BIT(JOB_CONTEXT) | FIELD_BIT(JOB_SEQNO))
#define ADDRESS FIELD_BIT(FENCE_ADDRESS)
#define RING FIELD_BIT(RING)
#define TIMELINE FIELD_BIT(TIMELINE)
#define I915_REQUEST FENCE | RING, FENCE | FIELD_BIT(CLASS) | FIELD_BIT(INSTANCE)

static const struct ftrace_meaning meanings[] = {
    {"sched_switch", ftrace_on_switch, FIELD_BIT(PREV_PID) | FIELD_BIT(PREV_STATE) | FIELD_BIT(NEXT_PID)},
    {"sched_waking", ftrace_on_waking, FIELD_BIT(PID)},
    {"sched_wakeup", ftrace_on_waking, FIELD_BIT(PID)},
    {"print", ftrace_on_marker, FIELD_BIT(TEXT)},
    {"tracing_mark_write", ftrace_on_marker, FIELD_BIT(TEXT)},
    {"drm_vblank_event", ftrace_on_vblank, FIELD_BIT(CRTC)},

    {"dma_fence_signaled", ftrace_on_fence_signal, FENCE},
    {"dma_fence_wait_start", ftrace_on_wait_begin, FENCE},
    {"dma_fence_wait_end", ftrace_on_wait_end, FENCE},
    {"fence_signaled", ftrace_on_fence_signal, FENCE},
    {"fence_wait_start", ftrace_on_wait_begin, FENCE},
    {"fence_wait_end", ftrace_on_wait_end, FENCE},

    {"amdgpu_cs_ioctl", ftrace_on_amdgpu_submit, FENCE | TIMELINE, JOB_FENCE | TIMELINE},
    {"amdgpu_sched_run_job", ftrace_on_amdgpu_run, FENCE | TIMELINE, JOB_FENCE | TIMELINE},

    /* gpu_scheduler named a job's fence by its address, and from Linux 6.17 names it by context and number. */
    {"drm_sched_job", ftrace_on_job_queue, ADDRESS | RING, JOB_FENCE | RING},
    {"drm_run_job", ftrace_on_job_run, ADDRESS | RING, JOB_FENCE | RING},
    {"drm_sched_process_job", ftrace_on_job_done, ADDRESS, JOB_FENCE},
    {"drm_sched_job_wait_dep", ftrace_on_job_dependency, FENCE | RING | FIELD_BIT(JOB_ID), FENCE | JOB_FENCE},
    {"drm_sched_job_queue", ftrace_on_job_queue, JOB_FENCE | RING},
    {"drm_sched_job_run", ftrace_on_job_run, JOB_FENCE | RING},
    {"drm_sched_job_done", ftrace_on_job_done, JOB_FENCE},
    {"drm_sched_job_add_dep", ftrace_on_job_dependency, FENCE | JOB_FENCE},
    {"drm_sched_job_unschedulable", ftrace_on_job_unschedulable, FENCE | JOB_FENCE},

    {"xe_sched_job_exec", ftrace_on_xe_submit, ADDRESS | FIELD_BIT(GUC_ID)},
    {"xe_sched_job_run", ftrace_on_xe_run, ADDRESS | FIELD_BIT(GUC_ID)},
    {"xe_hw_fence_signal", ftrace_on_job_done, ADDRESS},

    {"i915_request_queue", ftrace_on_i915_add, I915_REQUEST},
    {"i915_request_add", ftrace_on_i915_add, I915_REQUEST},
    {"i915_request_submit", ftrace_on_i915_execute, I915_REQUEST},
    {"i915_request_execute", ftrace_on_i915_execute, I915_REQUEST},
    {"i915_request_in", ftrace_on_i915_in, I915_REQUEST},
    {"i915_request_out", ftrace_on_i915_out, I915_REQUEST},
    {"i915_request_retire", ftrace_on_i915_retire, I915_REQUEST},
    {"i915_request_wait_begin", ftrace_on_i915_wait_begin, I915_REQUEST},
    {"i915_request_wait_end", ftrace_on_i915_wait_end, I915_REQUEST},
    {"intel_engine_notify", ftrace_on_i915_notify, RING | FIELD_BIT(SEQNO),
     FIELD_BIT(CLASS) | FIELD_BIT(INSTANCE) | FIELD_BIT(SEQNO)},
    {"intel_gpu_freq_change", ftrace_on_i915_frequency, FIELD_BIT(FREQUENCY)},
};

static const struct {
    const char *name;
    enum ftrace_field field;
} field_names[] = {
    {"context", FIELD_CONTEXT},
    {"ctx", FIELD_CONTEXT},
    {"seqno", FIELD_SEQNO},
    {"seq", FIELD_SEQNO},
    {"fence_context", FIELD_JOB_CONTEXT},
    {"fence_seqno", FIELD_JOB_SEQNO},
    {"id", FIELD_JOB_ID},
    {"sched_job", FIELD_JOB_ID},
    {"sched_job_id", FIELD_JOB_ID},
    {"fence", FIELD_FENCE_ADDRESS},
    {"entity", FIELD_ENTITY},
    {"timeline", FIELD_TIMELINE},
    {"ring", FIELD_RING},
    {"name", FIELD_RING},
    {"dev", FIELD_DEVICE},
    {"class", FIELD_CLASS},
    {"engine", FIELD_CLASS},
    {"instance", FIELD_INSTANCE},
    {"global", FIELD_GLOBAL_SEQNO},
    {"global_seqno", FIELD_GLOBAL_SEQNO},
    {"completed", FIELD_COMPLETED},
    {"completed?", FIELD_COMPLETED},
    {"guc_id", FIELD_GUC_ID},
    {"gt", FIELD_GT_ID},
    {"gt_id", FIELD_GT_ID},
    {"crtc", FIELD_CRTC},
    {"freq", FIELD_FREQUENCY},
    {"new_freq", FIELD_FREQUENCY},
    {"prev_comm", FIELD_PREV_COMM},
    {"prev_pid", FIELD_PREV_PID},
    {"prev_state", FIELD_PREV_STATE},
    {"next_comm", FIELD_NEXT_COMM},
    {"next_pid", FIELD_NEXT_PID},
    {"pid", FIELD_PID},
    {"buf", FIELD_TEXT},
};

const struct ftrace_meaning *ftrace_meaning_find(struct slice name)
{
    for (size_t i = 0; name.size && i < COUNT_OF(meanings); i++) {
        if (name.text[0] == meanings[i].name[0] && slice_is(name, meanings[i].name))
            return &meanings[i];
    }
    return NULL;
}

enum ftrace_field ftrace_field_find(struct slice name)
{
    for (size_t i = 0; name.size && i < COUNT_OF(field_names); i++) {
        if (name.text[0] == field_names[i].name[0] && slice_is(name, field_names[i].name))
            return field_names[i].field;
    }
    return FIELD_COUNT;
}
