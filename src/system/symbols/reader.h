/* What the readers of ELF and PE symbols share. */
#pragma once

#include "base/cursor.h"
#include "system/symbols/symbols.h"

#define SYMBOL_TABLE_LIMIT (256 * MIB)
#define FUNCTION_LIMIT 4000000

#define UNWIND_HEAD_SIZE 4 /* in a PE file */
#define UNWIND_IS_CHAINED 0x20

/* A part of the file, for free(), with a zero byte after it. Empty if it is not all there, or above the limit. */
struct cursor symbols_load(const struct input *input, uint64_t offset, uint64_t size);

/* The same, kept until symbols_free(). */
struct cursor symbols_load_names(struct symbols *symbols, const struct input *input, uint64_t offset, uint64_t size);

/* NULL for an empty name, or one outside the table. */
const char *symbols_name_at(struct cursor names, uint64_t offset);

/* Up to `size` bytes, valid until the next call. It is quick for reads that lie close together. */
struct cursor symbols_peek(struct symbols *symbols, uint64_t offset, size_t size);

/* A size of 0 means up to the next function, unless another with the same start knows better. */
void symbols_add(struct symbols *symbols, uint64_t start, uint64_t size, const char *name);

/* The same, for a function or a part of one that is known by its unwind information. */
void symbols_add_bounds(struct symbols *symbols, uint64_t start, uint64_t size, uint64_t entry, uint64_t unwind);

/* Sorts the functions, and leaves one for each start. */
void symbols_merge(struct symbols *symbols);

/* NULL if the address is in none of the merged functions. */
struct function *symbols_around(const struct symbols *symbols, uint64_t address);

/* False for a file of another format. */
bool symbols_read_elf(struct symbols *symbols);
bool symbols_read_pe(struct symbols *symbols);
