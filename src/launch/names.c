#include "launch/names.h"

#include "base/alloc.h"
#include "base/text.h"

#include <string.h>

static const struct staged_name {
    const char *name, *chain_name;
} staged_names[] = {
    {SETTINGS_NAME, NULL},
    {STAGE_LOG_NAME, NULL},
    {PROFILE_NAME, NULL},
    {RECORDER_NAME, NULL},
    {D3D9_NAME, D3D9_CHAIN_NAME},
    {PROXY_NAME, CHAIN_NAME},
    {BELOW_CAPTURE_NAME, CHAIN_NAME},
    {CAPTURE_NAME, NULL},
    {DXGI_NAME, DXGI_BELOW_CAPTURE_NAME},
    {CHAIN_NAME, NULL},
    {D3D9_CHAIN_NAME, NULL},
    {CORE_NAME, NULL},
    {D3D11_NAME, NULL},
    {D3D10_NAME, NULL},
};

static const struct staged_name *find_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(staged_names); i++) {
        if (text_equal_nocase(name, staged_names[i].name))
            return &staged_names[i];
    }
    return NULL;
}

bool name_is_staged(const char *name)
{
    return find_name(name) != NULL;
}

bool name_moves_to(const char *name, const char *new_name)
{
    const struct staged_name *staged = find_name(name);

    if (!staged)
        return false;
    if (staged->chain_name && text_equal_nocase(new_name, staged->chain_name))
        return true;

    char *aside = xformat("%s" ASIDE_SUFFIX, name);
    const char *number = text_starts_with(new_name, aside) ? new_name + strlen(aside) : NULL;
    free(aside);
    return number && !number[strspn(number, "0123456789")];
}
