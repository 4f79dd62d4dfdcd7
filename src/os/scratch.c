#include "os/scratch.h"

#include "os/folder.h"
#include "os/interrupt.h"
#include "os/platform.h"

#ifdef _WIN32
#include "os/clock.h"
#include "os/folder_system.h"
#include "os/win32.h"

static char *find_parent(struct error *err)
{
    wchar_t wide[MAX_PATH + 2] = L"";

    GetTempPathW(COUNT_OF(wide), wide);
    char *path = xrequire(win32_text(wide)), *parent = path_resolve(path, err);
    free(path);
    return parent;
}

/* The user's temporary folder is private already. */
static bool make_folder(struct scratch *scratch, const char *parent)
{
    scratch->path = xformat("%s\\dxparity-%lu-%" PRIx64, parent, GetCurrentProcessId(), clock_now_ns());
    return system_make_folder(scratch->path);
}
#else
static char *find_parent(struct error *err)
{
    const char *chosen = variable_get_nonempty("TMPDIR");
    return path_resolve(chosen ? chosen : "/tmp", err);
}

static bool make_folder(struct scratch *scratch, const char *parent)
{
    scratch->path = path_join(parent, "dxparity-XXXXXX");
    return mkdtemp(scratch->path);
}
#endif

/* Frees `parent`. */
static bool open_in(struct scratch *scratch, char *parent, struct error *err)
{
    if (!parent)
        return error_prefix(err, "no folder for temporary files");
    interrupt_hold();
    if (!make_folder(scratch, parent)) {
        error_write_errno(err, "cannot create a temporary folder in %s", parent);
        scratch_abandon(scratch);
    }
    free(parent);
    return scratch->path != NULL;
}

bool scratch_open(struct scratch *scratch, struct error *err)
{
    return open_in(scratch, find_parent(err), err);
}

bool scratch_open_in(struct scratch *scratch, const char *folder, struct error *err)
{
    return open_in(scratch, path_resolve(folder, err), err);
}

void scratch_abandon(struct scratch *scratch)
{
    free(scratch->path);
    scratch->path = NULL;
    interrupt_release();
}

void scratch_close(struct scratch *scratch)
{
    if (!scratch->path)
        return;
    folder_remove_all(scratch->path);
    scratch_abandon(scratch);
}
