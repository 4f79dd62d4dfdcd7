/* The functions of an ELF or PE file. Addresses are the file's own: a PE file's count from its base. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "os/file.h"

#define SYMBOLS_BLOCK_SIZE 4096

enum symbols_format {
    SYMBOLS_NONE,
    SYMBOLS_ELF,
    SYMBOLS_PE,
};

/* A function, or a part of one that the compiler has put elsewhere. */
struct function {
    int64_t start, end;
    int64_t entry;    /* the whole function's start */
    const char *name; /* or NULL */
    uint64_t unwind;  /* where the file has its unwind information, or 0 */
};

struct code_segment {
    uint64_t address, size, offset;
};

struct symbols {
    enum symbols_format format;
    bool is_x86, is_wines;
    uint64_t image_size; /* of a PE file, when loaded */
    ARRAY(struct code_segment) segments;
    ARRAY(struct function) functions; /* by address */
    ARRAY(const char *) exports;
    struct arena names;

    /* The file is read and never mapped, since it may shrink. */
    struct input input;
    uint64_t block_offset;
    size_t block_size;
    uint8_t block[SYMBOLS_BLOCK_SIZE];
};

/* Takes `input`. What is damaged is left out, and a file of another format has SYMBOLS_NONE. */
void symbols_read(struct symbols *symbols, struct input input);

/* An address in no known function gives a nameless one of up to 256 bytes around it, never the one before it. */
struct function symbols_find(const struct symbols *symbols, uint64_t address);

bool symbols_exports(const struct symbols *symbols, const char *name);

/* NULL if the address is not one of code. */
const struct code_segment *symbols_segment(const struct symbols *symbols, uint64_t address);

/* The address of the code at an offset in the file. */
bool symbols_address(const struct symbols *symbols, uint64_t offset, uint64_t *address);

/* What the file lacks is zero. */
void symbols_read_code(struct symbols *symbols, uint64_t address, void *code, size_t size);

void symbols_free(struct symbols *symbols);
