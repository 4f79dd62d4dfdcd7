#include "jobs/trigger.h"

#include "base/ini.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/interrupt.h"
#include "os/output.h"
#include "os/platform.h"
#include "os/text_file.h"
#include "record/trigger_protocol.h"

#include <string.h>
#include <time.h>

#define LOOK_NS (10 * NS_PER_MS)
#define STRAGGLER_NS (3 * NS_PER_MS * TRIGGER_POLL_MS) /* after the first answer, for other processes */

/* Steam from Flatpak or Snap gives its games a home folder of their own, inside the real one. */
static const char *const inner_homes[] = {".var/app/com.valvesoftware.Steam", "snap/steam/common"};

/* As the recorder finds it: under Wine that is the Linux user's, which Wine gives as an NT path. */
static const char *find_home(void)
{
    static const char nt_prefix[] = "\\??\\";
    const char *home = variable_get(ON_WINDOWS ? "WINEHOMEDIR" : "HOME");

    if (home && text_starts_with(home, nt_prefix))
        return home + strlen(nt_prefix);
    return home ? home : variable_get("USERPROFILE");
}

static bool list_folders(struct string_list *folders, struct error *err)
{
    const char *chosen = variable_get_nonempty(TRIGGER_FOLDER_VARIABLE), *home = find_home();

    if (chosen) {
        strings_add(folders, chosen);
        return true;
    }
    if (!home)
        return error_set(err, "%s is not set, and a running program is reached through the home folder",
                         ON_WINDOWS ? "USERPROFILE" : "HOME");
    strings_take(folders, path_join(home, TRIGGER_FOLDER));
    for (size_t i = 0; i < COUNT_OF(inner_homes); i++) {
        char *inner = path_join(home, inner_homes[i]);
        if (path_is_folder(inner))
            strings_take(folders, path_join(inner, TRIGGER_FOLDER));
        free(inner);
    }
    return true;
}

static bool post(const char *folder, const char *request, struct error *err)
{
    char *above = path_folder(folder), *path = path_join(folder, TRIGGER_REQUEST);
    bool ok =
        folder_create(above, err) && folder_create(folder, err) && output_save(path, request, strlen(request), err);

    free(path);
    free(above);
    return ok;
}

static void withdraw(const char *folder)
{
    char *path = path_join(folder, TRIGGER_REQUEST);
    struct error ignored = {0};

    file_remove(path, &ignored);
    free(path);
}

static void take_reply(const char *path, struct trigger_replies *replies)
{
    struct error ignored = {0};
    struct trigger_reply reply = {file_read_text(path, TRIGGER_FILE_LIMIT, &ignored), "", "", "", ""};

    if (!reply.text)
        return;
    for (struct ini ini = {.rest = reply.text}; ini_next(&ini) && ini.value;) {
        if (!strcmp(ini.key, "program"))
            reply.program = ini.value;
        else if (!strcmp(ini.key, "pid"))
            reply.pid = ini.value;
        else if (!strcmp(ini.key, "result"))
            reply.result = ini.value;
        else if (!strcmp(ini.key, "detail"))
            reply.detail = ini.value;
    }
    array_add(replies, reply);
}

/* Late answers to earlier requests are cleared away too. */
static void collect(const char *folder, const char *prefix, struct trigger_replies *replies)
{
    struct string_list paths = {0};
    struct error ignored = {0};

    folder_search(folder, TRIGGER_ANSWER_SUFFIX, 0, &paths);
    ARRAY_EACH (path, &paths) {
        if (text_starts_with(path_name(*path), prefix))
            take_reply(*path, replies);
        file_remove(*path, &ignored);
    }
    strings_free(&paths);
}

static void await_replies(const struct string_list *folders, uint64_t id, struct trigger_replies *replies)
{
    char *prefix = xformat("%" PRIu64 "-", id);
    uint64_t deadline = clock_now_ns() + TRIGGER_TIMEOUT_S * NS_PER_S;

    while (clock_now_ns() < deadline && !interrupt_pending()) {
        size_t known = replies->count;

        clock_sleep_ns(LOOK_NS);
        ARRAY_EACH (folder, folders)
            collect(*folder, prefix, replies);
        if (replies->count > known)
            deadline = clock_now_ns() + STRAGGLER_NS;
    }
    free(prefix);
}

bool trigger_send(const char *action, const char *program, struct trigger_replies *replies, struct error *err)
{
    struct string_list folders = {0};
    uint64_t id = clock_now_ns();
    char *filter = program ? xformat("program = \"%s\"\n", path_name(program)) : xstrdup("");
    char *request = xformat("version = %d\ntime = %" PRIu64 "\nid = %" PRIu64 "\naction = %s\n%s", TRIGGER_VERSION,
                            (uint64_t)time(NULL), id, action, filter);
    bool ok = list_folders(&folders, err);

    interrupt_hold();
    ARRAY_EACH (folder, &folders)
        ok = ok && post(*folder, request, err);
    if (ok)
        await_replies(&folders, id, replies);
    ARRAY_EACH (folder, &folders)
        withdraw(*folder);
    interrupt_release();
    strings_free(&folders);
    free(request);
    free(filter);
    if (ok && !replies->count)
        return error_set(err,
                         "no running program%s%s answered. One listens if `run` or `install` gave it --record FILE, "
                         "once it has used Direct3D or dxparity.h",
                         program ? " called " : "", program ? program : "");
    return ok;
}

void trigger_replies_free(struct trigger_replies *replies)
{
    ARRAY_EACH (reply, replies)
        free(reply->text);
    array_free(replies);
}
