/* What a pad setting makes of a runtime's answer to a size query. A game may call all of this. */
#pragma once

#include "layout/target.h"

#define PADDING_FACTOR_ONE UINT64_C(1000000)
#define PADDING_FACTOR_LIMIT 1000

enum padding_kind {
    PADDING_NONE,
    PADDING_FACTOR,
    PADDING_TARGET,
};

struct padding {
    enum padding_kind kind;
    uint64_t factor; /* in units of 1 / PADDING_FACTOR_ONE */
    struct target target;
};

/* `text` is a factor such as "6x" or "1.5x", a model's name, a profile's path, or "none", "" or NULL.
 * It must outlive `padding`. */
bool padding_open(struct padding *padding, const char *text, struct error *err);

/* True if padding_open() would take `text` for a profile's path. */
bool padding_names_file(const char *text);

/* What to tell a program whose runtime answered `real` for `desc`: never less, in size or in alignment.
 * The size is UINT64_MAX if it overflows. Never allocates. */
struct footprint padding_apply(const struct padding *padding, const struct resource_desc *desc, struct footprint real);

/* Puts `part` behind what `whole` holds, as a query of several descriptions does, and returns its offset.
 * After an overflow the size of `whole` stays UINT64_MAX. */
uint64_t padding_append(struct footprint *whole, struct footprint part);

/* The size rounded up to the alignment, or UINT64_MAX if that overflows. */
struct footprint padding_round(struct footprint footprint);

/* True if the target is known to need 4 MiB alignment for a multisampled texture that asks for 64 KiB. */
bool padding_denies_small_msaa(const struct padding *padding);

void padding_close(struct padding *padding);
