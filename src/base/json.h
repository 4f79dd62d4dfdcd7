/* Writes indented JSON. `key` is NULL for the top value and inside arrays. */
#pragma once

#include "base/util.h"

struct json {
    FILE *out;
    int depth;
    bool needs_comma;
};

void json_open_object(struct json *json, const char *key);
void json_close_object(struct json *json);
void json_open_array(struct json *json, const char *key);
void json_close_array(struct json *json);

/* NULL is written as null, and invalid UTF-8 as U+FFFD. The result is safe in a terminal and in a <script>. */
void json_text(struct json *json, const char *key, const char *text);
void json_uint(struct json *json, const char *key, uint64_t value);

/* To six decimals, without trailing zeros, and 0 without a sign. What is not finite is written as null. */
void json_number(struct json *json, const char *key, double value);
void json_bool(struct json *json, const char *key, bool value);
