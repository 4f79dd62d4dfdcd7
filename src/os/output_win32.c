#include "os/output_system.h"

#include "os/folder_system.h"
#include "os/win32.h"

#include <io.h>

/* Unlike FILE_FLAG_DELETE_ON_CLOSE, this can be taken back. It holds even if the process is killed. */
static bool set_vanishing(const struct output *output, bool vanishes)
{
    return win32_check(SetFileInformationByHandle((HANDLE)_get_osfhandle(fileno(output->stream)), FileDispositionInfo,
                                                  &(FILE_DISPOSITION_INFO){vanishes}, sizeof(FILE_DISPOSITION_INFO)));
}

bool output_create_file(struct output *output)
{
    output_choose_name(output);
    if (!(output->stream = system_create(output->temporary_path)))
        return false;
    set_vanishing(output, true);
    return true;
}

/* A file system that refuses this has refused the opposite too. */
bool output_keep_file(struct output *output)
{
    set_vanishing(output, false);
    return true;
}

void output_drop_name(struct output *output)
{
    system_remove(output->temporary_path);
}

uint64_t output_free_space(const struct output *output)
{
    char *folder = path_folder(output->final_path), *closed = path_join(folder, "");
    wchar_t *wide = xrequire(win32_path(closed));
    ULARGE_INTEGER available;
    bool is_known = GetDiskFreeSpaceExW(wide, &available, NULL, NULL);

    free(wide);
    free(closed);
    free(folder);
    return is_known ? available.QuadPart : UINT64_MAX;
}
