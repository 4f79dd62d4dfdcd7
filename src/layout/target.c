#include "layout/target.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>

bool target_open(struct target *target, const char *name, struct error *err)
{
    for (enum model model = 0; model < MODEL_COUNT; model++) {
        if (text_equal_nocase(name, model_name(model))) {
            *target = (struct target){.name = model_name(model), .model = model};
            return true;
        }
    }

    struct profile profile;
    errno = 0;
    if (profile_load(&profile, name, err)) {
        *target = (struct target){.name = name, .model = MODEL_ANY, .has_profile = true, .profile = profile};
        return true;
    }
    if (errno == ENOENT && !strpbrk(name, "./\\"))
        return error_set(err, "there is no target %s: give any, steam-deck, amd, intel, nvidia or a profile's path",
                         name);
    return false;
}

enum target_answer target_need(const struct target *target, const struct resource_desc *desc, struct footprint *need)
{
    const struct footprint *measured = profile_find(&target->profile, desc);

    if (measured && measured->size == PROFILE_REFUSED)
        return TARGET_REFUSED;
    if (measured) {
        *need = *measured;
        return TARGET_MEASURED;
    }
    return model_bound(target->model, desc, need) ? TARGET_BOUNDED : TARGET_UNKNOWN;
}

void target_close(struct target *target)
{
    profile_free(&target->profile);
}
