/* What a Windows program or DLL needs, read from its file. */
#pragma once

#include "base/error.h"
#include "base/string_list.h"
#include "system/pe_image.h"

enum pe_api {
    PE_D3D12,
    PE_D3D11,
    PE_D3D9,
    PE_MARKERS, /* dxparity.h */
    PE_API_COUNT,
};

/* From the weakest evidence to the strongest. */
enum pe_use {
    PE_UNUSED,
    PE_NAMED, /* the DLL's name is somewhere in the file, as for LoadLibrary */
    PE_DELAY_LOADED,
    PE_IMPORTED,
};

struct pe {
    uint16_t machine;
    enum pe_use uses[PE_API_COUNT];
    struct string_list dlls; /* every import, delay-loaded or not */
};

/* Damaged import tables are no error, since DRM scrambles them. `pe` is for pe_free() whatever the result. */
bool pe_read(struct pe *pe, const char *path, struct error *err);

void pe_free(struct pe *pe);
