/* Windows' side, through its own recorder and a profile with GPUView's providers. */
#include "launch/kernel/kernel.h"

#include "base/buffer.h"
#include "base/text.h"
#include "os/folder.h"
#include "os/process.h"
#include "os/text_file.h"

#include <ctype.h>
#include <string.h>

#define NAME "dxparity"
#define PROFILE_FILE NAME ".wprp"
#define OUTPUT_LIMIT (64 * KIB)
#define GUID_PATTERN "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
#define ALL_KEYWORDS "0xFFFFFFFFFFFFFFFF"

/* The arguments travel in a variable, so that no path is ever read as PowerShell. */
#define ARGUMENTS_VARIABLE "DXPARITY_WPR_ARGUMENTS"
#define ELEVATE                                                                                           \
    "$ErrorActionPreference = 'Stop'; exit (Start-Process wpr -ArgumentList $env:" ARGUMENTS_VARIABLE " " \
    "-Verb RunAs -WindowStyle Hidden -Wait -PassThru).ExitCode"

struct provider {
    const char *name, *keywords;
    int level;
    const char *state_keywords; /* asks for what exists already: adapters, devices, contexts */
};

static const struct provider standard_providers[] = {
    {"802ec45a-1e99-4b83-9920-87c98277ba9d", "0x4B08277", 5, "0x490FFFF"},   /* DxgKrnl: GPUView's three sessions */
    {"ca11c036-0102-4a2d-a6ad-f03cfed5d3c9", "0xF", 6, "0xF"},               /* DXGI */
    {"783aca0a-790e-4d7f-8451-aa850511c6b9", "0xF", 6},                      /* D3D9 */
    {"5d8087dd-3a9b-4f56-90df-49196cdc4f11", ALL_KEYWORDS, 6, ALL_KEYWORDS}, /* Direct3D12 */
    {"9e9bba3c-2e38-40cb-99f4-9e8281425164", "0xFFFF", 6},                   /* Dwm-Core */
    {"8c416c79-d49b-4f01-a467-e56d3aa8234c", "0x8400000440C01000", 4},       /* Win32k: composition tokens */
    {"cb2fd57c-bb76-5be3-312b-50596673ecfb", ALL_KEYWORDS, 255},             /* dxparity.h */
};

static const char profile_start[] =
    "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n"
    "<WindowsPerformanceRecorder Version=\"1.0\">\n<Profiles>\n"
    "<SystemCollector Id=\"Kernel\" Name=\"NT Kernel Logger\"><BufferSize Value=\"1024\"/><Buffers Value=\"128\"/>"
    "</SystemCollector>\n"
    "<EventCollector Id=\"Events\" Name=\"" NAME "\"><BufferSize Value=\"1024\"/><Buffers Value=\"256\"/>"
    "</EventCollector>\n"
    "<SystemProvider Id=\"Scheduling\"><Keywords><Keyword Value=\"ProcessThread\"/><Keyword Value=\"Loader\"/>"
    "<Keyword Value=\"CSwitch\"/><Keyword Value=\"ReadyThread\"/><Keyword Value=\"Power\"/>"
    "<Keyword Value=\"SampledProfile\"/></Keywords><Stacks><Stack Value=\"SampledProfile\"/></Stacks>"
    "</SystemProvider>\n";

static const char profile_middle[] =
    "<Profile Id=\"" NAME ".Verbose.File\" Name=\"" NAME "\" Description=\"GPU queues, presents and the CPU\" "
    "LoggingMode=\"File\" DetailLevel=\"Verbose\">\n<Collectors>\n"
    "<SystemCollectorId Value=\"Kernel\"><SystemProviderId Value=\"Scheduling\"/></SystemCollectorId>\n"
    "<EventCollectorId Value=\"Events\"><EventProviders>\n";

static const char profile_end[] =
    "</EventProviders></EventCollectorId>\n</Collectors>\n</Profile>\n</Profiles>\n</WindowsPerformanceRecorder>\n";

static bool is_guid(const char *text)
{
    size_t i = 0;

    while (GUID_PATTERN[i] && (GUID_PATTERN[i] == '-' ? text[i] == '-' : isxdigit((unsigned char)text[i])))
        i++;
    return !GUID_PATTERN[i] && !text[i];
}

/* Appends it as the profile names it, unless it is there. After a star, wpr derives a GUID as TraceLogging does. */
static bool name_provider(struct string_list *names, const char *given, struct error *err)
{
    size_t length = strlen(given);
    bool has_braces = length > 2 && given[0] == '{' && given[length - 1] == '}';
    char *bare = xstrndup(given + has_braces, length - (has_braces ? 2 : 0));
    bool is_plain = *bare, is_new = true;

    for (const char *at = bare; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("-_. ", *at);
    char *name = xformat("%s%s", is_guid(bare) ? "" : "*", bare);
    ARRAY_EACH (known, names)
        is_new &= !text_equal_nocase(*known, name);
    if (is_plain && is_new)
        strings_add(names, name);
    free(name);
    free(bare);
    return is_plain || error_set(err, "%s is neither a provider's GUID nor its name", given);
}

static void add_provider(struct buffer *out, size_t index, struct provider provider)
{
    buffer_format(out,
                  "<EventProvider Id=\"Provider%zu\" Name=\"%s\" Level=\"%d\" NonPagedMemory=\"true\">"
                  "<Keywords><Keyword Value=\"%s\"/></Keywords>",
                  index, provider.name, provider.level, provider.keywords);
    if (provider.state_keywords)
        buffer_format(out,
                      "<CaptureStateOnStart><Keyword Value=\"%s\"/></CaptureStateOnStart>"
                      "<CaptureStateOnSave><Keyword Value=\"%s\"/></CaptureStateOnSave>",
                      provider.state_keywords, provider.state_keywords);
    buffer_add_text(out, "</EventProvider>\n");
}

static bool save_profile(const char *path, const char *const *own_providers, struct error *err)
{
    struct string_list names = {0};
    struct buffer out = {0};
    bool ok = true;

    for (size_t i = 0; i < COUNT_OF(standard_providers); i++)
        strings_add(&names, standard_providers[i].name);
    for (const char *const *given = own_providers; ok && given && *given; given++)
        ok = name_provider(&names, *given, err);

    buffer_add_text(&out, profile_start);
    for (size_t i = 0; i < names.count; i++)
        add_provider(&out, i,
                     i < COUNT_OF(standard_providers) ? standard_providers[i]
                                                      : (struct provider){names.items[i], ALL_KEYWORDS, UINT8_MAX});
    buffer_add_text(&out, profile_middle);
    for (size_t i = 0; i < names.count; i++)
        buffer_format(&out, "<EventProviderId Value=\"Provider%zu\"/>\n", i);
    buffer_add_text(&out, profile_end);
    ok = ok && output_save(path, out.items, out.count, err);
    array_free(&out);
    strings_free(&names);
    return ok;
}

static bool fail_with_output(const char *verb, int status, const char *output_path, struct error *err)
{
    struct error ignored = {0};
    char *said = file_read_text(output_path, OUTPUT_LIMIT, &ignored);

    for (char *at = said; at && *at; at++)
        *at = isspace((unsigned char)*at) ? ' ' : *at;
    const char *text = said ? text_trim(said) : "";
    error_write(err, "wpr %s failed with status 0x%x%s%s", verb, status, *text ? ": " : "", text);
    free(said);
    return false;
}

/* Our own instance name keeps any other recording of wpr's untouched. It must come last. */
static bool run_wpr(const struct kernel_trace *trace, const char *verb, const char *path, const char *option,
                    struct error *err)
{
    char *output_path = path_join(trace->scratch.path, "output");
    char *variable = xformat(ARGUMENTS_VARIABLE "=%s \"%s\" %s -instancename " NAME, verb, path, option);
    const char *const plain[] = {"wpr", verb, path, option, "-instancename", NAME, NULL};
    const char *const elevated[] = {"powershell", "-NoProfile", "-NonInteractive", "-Command", (ELEVATE), NULL};
    const struct process_request process = {trace->needs_elevation ? elevated : plain,
                                            (const char *const[]){variable, NULL}, .output_path = output_path,
                                            .outlasts_interrupt = true};
    struct process_result result;
    bool ok = process_run(&process, &result, err) &&
              (!result.status || fail_with_output(verb, result.status, output_path, err));

    free(variable);
    free(output_path);
    return ok;
}

/* Its messages are translated, so whatever made it fail, it gets a second try as an administrator. */
static bool start_wpr(struct kernel_trace *trace, const char *profile_path, struct error *err)
{
    char *profile = xformat("%s!" NAME, profile_path), *wpr = process_find_program("wpr");
    struct error plain = {0};
    bool ok = wpr || error_set(err, "there is no wpr, which is part of Windows 10 and later");

    if (ok && !run_wpr(trace, "-start", profile, "-filemode", &plain)) {
        trace->needs_elevation = true;
        ok = run_wpr(trace, "-start", profile, "-filemode", err) ||
             error_prefix(err, "%s (`wpr -cancel -instancename " NAME "` ends an earlier trace). As an administrator",
                          plain.text);
    }
    free(wpr);
    free(profile);
    return ok;
}

static bool start(struct kernel_trace *trace, const struct kernel_request *request, struct error *err)
{
    if (request->program_only)
        return error_set(err, "Windows traces the whole system or nothing");
    if (!scratch_open(&trace->scratch, err))
        return false;
    char *profile_path = path_join(trace->scratch.path, PROFILE_FILE);
    bool ok = save_profile(profile_path, request->providers, err) && start_wpr(trace, profile_path, err);

    free(profile_path);
    if (!ok)
        scratch_close(&trace->scratch);
    return ok;
}

/* Under Wine every call of ETW succeeds, and no file is made. */
static bool stop(struct kernel_trace *trace, struct error *err)
{
    bool ok = run_wpr(trace, "-stop", trace->path, NAME, err) &&
              (path_is_file(trace->path) || error_set(err, "wpr reported success, but made no %s", trace->path));

    scratch_close(&trace->scratch);
    return ok;
}

const struct kernel_tracer wpr_tracer = {".etl", start, stop};
