#include "render/machine.h"

#include "render/redact.h"

#include <string.h>

static const struct {
    const char *key, *title;
    bool is_optional; /* many machines have none, so it has no row unless it is known */
} facts[MACHINE_FACTS] = {
    {"gpu", "GPU"},         {"driver", "Driver"},   {"vulkan_driver", "Vulkan driver", true},
    {"runtime", "Runtime"}, {"wine", "Wine", true}, {"os", "System"},
    {"cpu", "CPU"},
};

struct machine machine_of_process(const struct timeline *timeline, uint32_t process)
{
    struct machine machine;

    for (size_t i = 0; i < MACHINE_FACTS; i++) {
        machine.values[i] = timeline_setting(timeline, process, facts[i].key);
        if (!machine.values[i] && !strcmp(facts[i].key, "os"))
            machine.values[i] = timeline->system;
    }
    return machine;
}

struct machine machine_of_run(const struct run *run)
{
    struct machine machine;

    for (size_t i = 0; i < MACHINE_FACTS; i++)
        machine.values[i] = run_setting(run, facts[i].key);
    return machine;
}

void machines_write_text(struct document *document, const struct machine *machines, size_t count)
{
    struct buffer scratch = {0};

    document_open_table(document, count > 1 ? "lll" : "ll");
    document_cells(document,
                   count > 1 ? (const char *[]){"Machine", "A", "B", NULL} : (const char *[]){"Machine", "", NULL});
    for (size_t i = 0; i < MACHINE_FACTS; i++) {
        if (facts[i].is_optional && !machines[0].values[i] && !machines[count - 1].values[i])
            continue;
        document_cell(document, "%s", facts[i].title);
        for (const struct machine *machine = machines; machine < machines + count; machine++) {
            const char *absent = facts[i].is_optional ? "-" : "not in the trace";
            const char *value = redact_setting(facts[i].key, machine->values[i], &scratch);
            document_cell(document, "%s", value ? value : absent);
        }
    }
    document_close_table(document);
    array_free(&scratch);
}

void machine_write_json(struct json *json, struct machine machine)
{
    struct buffer scratch = {0};

    json_open_object(json, "machine");
    for (size_t i = 0; i < MACHINE_FACTS; i++)
        json_text(json, facts[i].key, redact_setting(facts[i].key, machine.values[i], &scratch));
    json_close_object(json);
    array_free(&scratch);
}
