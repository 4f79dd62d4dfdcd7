#include "win/recorder/trigger.h"

#include "base/ini.h"
#include "os/text_file.h"
#include "record/trigger_protocol.h"
#include "win/hook/log.h"
#include "win/hook/module.h"
#include "win/hook/path.h"
#include "win/recorder/host.h"
#include "win/recorder/recorder.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NAME_LIMIT 64

static char *folder, *request_path, *program_path;
static uint64_t obeyed_id;

void trigger_start(void)
{
    folder = environment_get(TRIGGER_FOLDER_VARIABLE);
    if (!folder || !*folder) {
        free(folder);
        folder = host_home_path(TRIGGER_FOLDER);
    }
    program_path = module_path(NULL);
    request_path = program_path ? path_try_join(folder, TRIGGER_REQUEST) : NULL;
    if (!request_path)
        log_warning("`dxparity trigger` cannot reach this program, which knows no home folder");
}

static bool parse_request(char *text, struct trigger_request *request)
{
    uint64_t version = 0, written = 0;
    bool is_ours = true;

    *request = (struct trigger_request){0};
    for (struct ini ini = {.rest = text}; ini_next(&ini) && ini.value;) {
        if (!strcmp(ini.key, "version"))
            text_to_u64(ini.value, &version);
        else if (!strcmp(ini.key, "time"))
            text_to_u64(ini.value, &written);
        else if (!strcmp(ini.key, "id"))
            text_to_u64(ini.value, &request->id);
        else if (!strcmp(ini.key, "action"))
            snprintf(request->action, sizeof(request->action), "%s", ini.value);
        else if (!strcmp(ini.key, "program"))
            is_ours = text_equal_nocase(ini.value, path_name(program_path));
    }
    return is_ours && version == TRIGGER_VERSION && (uint64_t)time(NULL) <= written + TRIGGER_TIMEOUT_S;
}

bool trigger_poll(struct trigger_request *request)
{
    struct error gone = {0};
    char *text = path_may_exist(request_path) ? file_read_text(request_path, TRIGGER_FILE_LIMIT, &gone) : NULL;
    bool is_new = text && parse_request(text, request) && request->id != obeyed_id;

    if (is_new)
        obeyed_id = request->id;
    free(text);
    return is_new;
}

void trigger_reply(const struct trigger_request *request, struct trigger_answer answer)
{
    char name[NAME_LIMIT];

    /* Processes of different Wine prefixes share their numbers. */
    snprintf(name, sizeof(name), "%" PRIu64 "-%" PRIx64 TRIGGER_ANSWER_SUFFIX ".tmp", request->id, recorder_ticks());
    char *path = path_try_join(folder, name);
    wchar_t *draft = win32_wide(path), *final = win32_wide(path);
    FILE *out = draft && final ? file_open(path, "wb") : NULL;

    if (out) {
        fprintf(out, "program = \"%s\"\npid = %lu\nresult = %s\ndetail = \"%s\"\n", path_name(program_path),
                GetCurrentProcessId(), answer.result, answer.detail);
        *wcsrchr(final, '.') = 0;
        if (fclose(out) || !MoveFileExW(draft, final, 0))
            DeleteFileW(draft);
    }
    free(final);
    free(draft);
    free(path);
}
