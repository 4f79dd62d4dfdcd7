/* What every unit test includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

/* The path of a file in the shared material, valid until the next call. Skips the test where that is absent. */
static inline const char *shared_path(const char *name)
{
    static char path[4096];
    const char *folder = getenv("DXPARITY_SHARED");

    snprintf(path, sizeof(path), "%s/%s", folder ? folder : "../shared", name);
    FILE *file = fopen(path, "rb");
    if (file) {
        fclose(file);
    } else {
        print_message("skipped: %s is absent\n", path);
        skip();
    }
    return path;
}
