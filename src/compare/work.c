/* Whether the sides did the same work. */
#include "compare/comparer.h"

void work_compare(struct comparison *comparison)
{
    struct notes later = comparison->warnings;

    comparison->warnings = (struct notes){0};
    if (comparison->options.images_differ) {
        comparison_warn(comparison, CAVEAT_OTHER_IMAGES);
        comparison->same_work = TRISTATE_NO;
        comparison->may_do_less = true;
    }
    notes_add_all(&comparison->warnings, &later);
    notes_free(&later);
}
