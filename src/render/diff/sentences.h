/* A comparison in sentences, which every form of output shares. */
#pragma once

#include "compare/comparison.h"
#include "render/redact.h"

const char *outcome_name(enum outcome verdict);

/* A count, a variation or a latency is worse or better, and not slower or faster. */
const char *figure_outcome_name(enum figure_id id, enum outcome verdict);

/* Each appends sentences, or nothing if it has nothing to say. */
void comparison_describe_headline(const struct comparison *comparison, struct buffer *out);
void comparison_describe_layers(const struct comparison *comparison, struct buffer *out);
void comparison_describe_sensors(const struct comparison *comparison, struct buffer *out);
void comparison_describe_method(const struct comparison *comparison, struct buffer *out);
void comparison_describe_common(const struct comparison *comparison, struct buffer *out);
void comparison_describe_memory(const struct comparison *comparison, struct buffer *out);
void comparison_describe_commands(const struct comparison *comparison, struct buffer *out);
void side_describe(const struct side *side, struct buffer *out);

/* The headline, and all that qualifies it. */
void comparison_describe_verdict(const struct comparison *comparison, enum path_form paths, struct buffer *out);

/* Parts of that. Each sentence has a space before it. */
void comparison_describe_findings(const struct comparison *comparison, enum path_form paths, struct buffer *out);
void comparison_describe_advice(const struct comparison *comparison, struct buffer *out);

/* Why the row counts for much less than its own time changed, if it does. */
void row_describe_overlap(const struct comparison *comparison, const struct row *row, struct buffer *out);

/* The game's name for an inferred pass, if it has one; and "LABEL: NAME", with at most `limit` bytes of the name. */
void cause_describe_label(const struct causes *causes, uint32_t id, struct buffer *out);
void cause_describe_title(const struct causes *causes, uint32_t id, int limit, struct buffer *out);

/* What follows a "±". An interval may be cut off below, so this is its upper part. */
static inline double estimate_margin(struct estimate estimate)
{
    return estimate.high - estimate.value;
}

/* Appends ", in Map, mostly in decode of physics.dll, on Loader", as far as that is known and the row's name does not
 * say it. */
void row_describe_place(const struct comparison *comparison, const struct row *row, struct buffer *out);

/* Appends the passes or markers around a cause, outermost first: "Scene / Lighting". */
void cause_describe_parents(const struct causes *causes, uint32_t id, struct buffer *out);
