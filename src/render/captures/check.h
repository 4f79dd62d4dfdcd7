/* A check's result as text and JSON, for each command that makes one. */
#pragma once

#include "base/json.h"
#include "jobs/probe/probe.h"
#include "render/captures/notes.h"

/* Faults of each kind that text shows by default. */
#define FAULTS_SHOWN 5

void print_capture_summary(const struct capture *capture);
void print_faults(const struct capture *capture, const fault_list *faults, uint64_t total, const char *kind);

/* The first few calls that the driver refused. */
void print_probe_failures(const struct probe *probe);

/* The features and the memory that the target lacks, a line each. */
void print_missing_support(const struct capture *capture, const struct check *check);

/* The keys `missing_features` and `memory`. */
void write_missing_support(struct json *json, const struct capture *capture, const struct check *check);

/* The verdict on one target, and every reason for it. */
void print_check(const struct capture *capture, const struct check *check);

/* Nothing for an empty list. */
void print_list(const char *title, const struct string_list *sentences);

/* "dxparity" and `words`, which end with NULL, as a shell would need them. For free(). */
char *command_line(const char *const *words) RETURNS_NONNULL;
