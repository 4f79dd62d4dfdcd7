#include "os/output_system.h"

#include "os/path.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Outputs that have a temporary name, which must not outlive the process. */
static struct output *named_outputs;

static void remove_named_outputs(void)
{
    for (const struct output *output = named_outputs; output; output = output->next_open)
        unlink(output->temporary_path);
}

static void remove_and_end(int number)
{
    remove_named_outputs(); /* NOLINT(bugprone-signal-handler): it calls only unlink() */
    signal(number, SIG_DFL);
    raise(number);
}

static void give_temporary_name(struct output *output)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    static bool guarded;

    for (size_t i = 0; !guarded && i < COUNT_OF(endings); i++) {
        struct sigaction old;
        if (!sigaction(endings[i], NULL, &old) && old.sa_handler == SIG_DFL)
            signal(endings[i], remove_and_end);
    }
    if (!guarded)
        atexit(remove_named_outputs);
    guarded = true;

    output_choose_name(output);
    output->next_open = named_outputs;
    named_outputs = output;
}

/* A file without a name vanishes even after kill -9. Not every file system has them, and naming one needs /proc. */
bool output_create_file(struct output *output)
{
    char *folder = path_folder(output->final_path);
    int descriptor = access("/proc/self/fd", F_OK) ? -1 : open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);

    free(folder);
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */
    if (descriptor < 0) {
        give_temporary_name(output);
        descriptor = open(output->temporary_path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    }
    return descriptor >= 0 && (output->stream = fdopen(descriptor, "wb"));
}

bool output_keep_file(struct output *output)
{
    char self[32];

    if (output->temporary_path)
        return true;
    snprintf(self, sizeof(self), "/proc/self/fd/%d", fileno(output->stream));
    give_temporary_name(output);
    return !linkat(AT_FDCWD, self, AT_FDCWD, output->temporary_path, AT_SYMLINK_FOLLOW);
}

void output_drop_name(struct output *output)
{
    struct output **link = &named_outputs;

    while (*link != output)
        link = &(*link)->next_open;
    unlink(output->temporary_path);
    *link = output->next_open;
}

uint64_t output_free_space(const struct output *output)
{
    struct statvfs disk;

    if (fstatvfs(fileno(output->stream), &disk) || !disk.f_blocks)
        return UINT64_MAX;
    return (uint64_t)(geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize;
}
