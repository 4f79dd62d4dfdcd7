#include "render/trend/cause.h"

#include "render/diff/sentences.h"

#define NAME_LIMIT 200

size_t finding_list_causes(const struct finding *finding, const struct row *rows[CAUSES_LISTED])
{
    size_t count = 0;

    if (!finding->across || finding->across->is_unsound)
        return 0;
    ARRAY_EACH (row, &finding->across->rows) {
        if (count < CAUSES_LISTED && row_matters(finding->across, row))
            rows[count++] = row;
    }
    return count;
}

void finding_describe_cause(const struct finding *finding, const struct row *row, struct buffer *out)
{
    const struct causes *causes = &finding->across->causes;

    cause_describe_title(causes, row->cause, NAME_LIMIT, out);
    if (causes_get(causes, row->cause)->parent) {
        buffer_add_text(out, ", in ");
        cause_describe_parents(causes, row->cause, out);
    }
    row_describe_place(finding->across, row, out);
}
