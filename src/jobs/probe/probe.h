/* Asks this machine's real driver about a capture: the size of each description, and whether each creation works. */
#pragma once

#include "capture/capture.h"
#include "launch/runner.h"
#include "layout/probe_protocol.h"
#include "os/output.h"

struct probe_options {
    struct runner_choice runner;
    const char *exe_name; /* NULL for the capture's */
    uint32_t adapter;
};

/* A step that the driver refused, or crashed on. */
struct probe_failure {
    uint32_t frame;
    uint64_t calls; /* of the capture that it stands for */
    char *text;
};

struct probe {
    struct probe_device device;
    char *exe_name, *runner_name;
    struct profile profile;
    uint64_t tried[PROBE_RESERVE + 1]; /* distinct steps of each action */
    uint64_t untried;                  /* placements without a heap: an external one, or one that was refused */
    uint64_t failing_calls;
    ARRAY(struct probe_failure) failures;
};

/* `probe` is for probe_free() whatever the result. */
bool probe_run(struct probe *probe, const struct capture *capture, const struct probe_options *options,
               struct error *err);

/* The same on a runner that is open already, whatever `options` choose. */
bool probe_run_on(struct probe *probe, const struct capture *capture, struct runner *runner,
                  const struct probe_options *options, struct error *err);

/* Refuses to replace anything but an earlier profile. */
bool probe_open_profile(struct output *output, const char *path, struct error *err);

bool probe_save_profile(const struct probe *probe, struct output *output, struct error *err);
void probe_free(struct probe *probe);
