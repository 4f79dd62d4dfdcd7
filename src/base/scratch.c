#include "base/scratch.h"

#include "base/folder.h"
#include "base/interrupt.h"

bool scratch_open(struct scratch *scratch, struct error *err)
{
    const char *chosen = getenv("TMPDIR");
    char *parent = path_resolve(chosen && *chosen ? chosen : "/tmp", err);

    if (!parent)
        return error_prefix(err, "no folder for temporary files");
    interrupt_hold();
    scratch->path = path_join(parent, "dxparity-XXXXXX");
    if (!mkdtemp(scratch->path)) {
        error_write_errno(err, "cannot create a temporary folder in %s", parent);
        free(scratch->path);
        scratch->path = NULL;
        interrupt_release();
    }
    free(parent);
    return scratch->path != NULL;
}

void scratch_close(struct scratch *scratch)
{
    if (!scratch->path)
        return;
    folder_remove_all(scratch->path);
    free(scratch->path);
    scratch->path = NULL;
    interrupt_release();
}
