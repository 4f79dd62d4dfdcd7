/* Prints the CPU samples of traces as a table, for the tests of importing and merging. */
#include "jobs/load.h"

int main(int argc, char **argv)
{
    static const char *const kinds[] = {"unknown", "game", "runtime", "driver", "system", "recorder", "library"};
    struct timeline timeline;
    struct error err = {0};
    bool ok = traces_read(&timeline, (const char *const *)argv + 1, argc - 1, &(struct load_options){0}, &err);

    puts("kind\tmodule\tfunction\tcaller\ttime\tpid\ttid\tperiod");
    ARRAY_EACH (track, &timeline.tracks) {
        ARRAY_EACH (sample, &track->cpu_samples) {
            const struct code_site *site = timeline_site(&timeline, sample->site);
            const struct process *process = timeline_process(&timeline, track->process);
            printf("%s\t%s\t%s\t%s\t%" PRId64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRId64 "\n", kinds[site->kind],
                   timeline_text(&timeline, site->module), timeline_text(&timeline, site->function),
                   sample->caller ? timeline_text(&timeline, timeline_site(&timeline, sample->caller)->module) : "",
                   sample->time - timeline.start, process->pid, track->number, process->sample_period);
        }
    }
    timeline_free(&timeline);
    return !ok;
}
