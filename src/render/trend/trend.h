/* A trend's forms of output. Errors of writing stay in the stream. */
#pragma once

#include "base/json.h"
#include "render/trend/view.h"

/* Markdown is passed on, so its view must be shareable. */
void trend_text_write(FILE *out, const struct trend_view *view, bool is_markdown, bool shows_all);

/* One object, which docs/trend.md describes. */
void trend_json_write(struct json *json, const char *key, const struct trend_view *view);

void trend_page_write(FILE *out, const struct trend_view *view);

/* For output_require_own(). */
bool trend_markdown_is_own(const char *start, size_t size);
bool trend_json_is_own(const char *start, size_t size);
