/* An analysis in sentences and names, which every form of output shares. */
#pragma once

#include "analysis/analysis.h"
#include "base/json.h"
#include "base/text.h"

/* Appends the stall's sentence. Without `numbers` it is the same for every stall of its group. */
void stall_describe(const struct analysis *analysis, const struct stall *stall, bool numbers, struct buffer *out);

/* Appends a sentence on what limits the process's frame rate, and the warnings that weaken it. */
void bottleneck_describe(const struct analysis *analysis, const struct process_summary *summary, struct buffer *out);

/* Its two parts. The first is empty unless the recorder took much of a frame. */
void recorder_cost_describe(const struct process_summary *summary, struct buffer *out);
void bottleneck_describe_finding(const struct analysis *analysis, const struct process_summary *summary,
                                 struct buffer *out);

/* Appends "gpu 9.10 ms, game 2.00.", the largest first. */
void layers_describe(const double layers[OWNERS], bool with_signs, struct buffer *out);
void layers_write_json(struct json *json, const double layers[OWNERS]);
void phase_write_json(struct json *json, const struct phase *phase, int64_t origin);

/* Appends what took the time. */
void hitch_describe(const struct analysis *analysis, const struct hitch *hitch, struct buffer *out);

/* Also what the counters and the log say of it. */
void hitch_describe_in_full(const struct analysis *analysis, const struct hitch *hitch, struct buffer *out);

/* Append "decode of physics.dll", "physics.dll+0x1a2b0" or "physics.dll". */
void code_describe(const char *module, const char *function, struct buffer *out);
void site_describe(const struct timeline *timeline, uint32_t id, struct buffer *out);

struct short_text command_count_text(double count);
void translation_write_json(struct json *json, const struct translation *translation);

const char *phase_kind_name(const struct phase *phase);
const char *stall_kind_name(enum stall_kind kind);
const char *stall_reason_name(enum stall_reason reason);
const char *time_use_name(enum time_use use);
