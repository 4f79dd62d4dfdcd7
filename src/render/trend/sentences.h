/* A trend in sentences, which every form of output shares. Each function appends some, or nothing. */
#pragma once

#include "base/text.h"
#include "render/trend/view.h"

const char *change_kind_name(enum change_kind kind);

/* With as many decimals as the figure's unit needs. */
struct short_text figure_text(const struct quantity *kind, double value);

void trend_describe_headline(const struct trend *trend, struct buffer *out);
void trend_describe_method(const struct trend *trend, struct buffer *out);

/* "Step at 12", and the rest. */
void finding_describe_title(const struct trend *trend, const struct finding *finding, struct buffer *out);
void finding_describe(const struct trend *trend, const struct finding *finding, struct buffer *out);

/* What else is different on its two sides: the set-up, the program or the work. */
void finding_describe_setup(const struct trend *trend, const struct finding *finding, struct buffer *out);

/* What `diff` says of them. */
void finding_describe_comparison(const struct trend_view *view, const struct finding *finding, struct buffer *out);

/* "driver: 24.1 to 24.2; ..." */
void build_describe_changes(const struct build *build, struct buffer *out);
