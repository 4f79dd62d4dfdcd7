/* The headers of a Windows program or DLL, and where its addresses lie in the file. */
#pragma once

#include "base/cursor.h"
#include "os/file.h"

#define PE_MACHINE_X86 0x14c
#define PE_MACHINE_X64 0x8664

enum pe_directory {
    PE_EXPORTS = 0,
    PE_IMPORTS = 1,
    PE_EXCEPTIONS = 3,
    PE_DELAY_IMPORTS = 13,
};

struct pe_image {
    uint8_t *headers; /* for free() */
    struct cursor directories, sections;
    uint16_t machine;
    uint32_t size; /* when loaded */
    uint32_t symbols_offset, symbol_count;
    bool is_wines; /* marked as a builtin DLL, or as a placeholder for one */
};

struct pe_range {
    uint32_t address, size;
};

struct pe_section {
    uint32_t address, size, offset, stored_size;
    bool is_code;
};

/* `headers` is to be freed whatever the result. */
bool pe_image_read(struct pe_image *image, const struct input *input, struct error *err);

/* Zeroed if there is none. */
struct pe_range pe_image_directory(const struct pe_image *image, enum pe_directory directory);

size_t pe_image_section_count(const struct pe_image *image);

/* Zeroed if there is none. */
struct pe_section pe_image_section(const struct pe_image *image, size_t index);

/* UINT64_MAX for an address that the file does not store. */
uint64_t pe_image_offset(const struct pe_image *image, uint64_t address);
