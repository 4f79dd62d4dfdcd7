/* A game whose TraceLogging provider writes two markers and 2,000 log lines a frame. It imports the proxy, and never
 * calls it.
 *
 *     etw_flood.exe HEEDS MARKER_LEVEL LOG_LEVEL LOG_KEYWORD LOG_FRAMES [FRAMES]
 *
 * With FRAMES it prints its median frame and its processor time a frame, in ms. Else it runs until its input ends. */
#include "etw_provider.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define LINES_A_FRAME 2000
#define WORK_A_LINE 600
#define CHANNEL 11
#define TRAITS "\10\0Flood"
#define SET_TRAITS 2
#define METADATA(text)                                                    \
    {                                                                     \
        .Ptr = (uintptr_t)(text), .Size = sizeof(text) - 1, .Reserved = 1 \
    }

HRESULT WINAPI D3D12GetDebugInterface(REFIID iid, void **debug);
__declspec(dllexport) void *program_direct3d = D3D12GetDebugInterface;

/* What it looks at before it writes. The last two register no callback. */
static const char *const heed_names[] = {"keywords", "level", "switch", "nothing", "EventEnabled", "unasked"};
static enum {
    KEYWORDS,
    LEVEL,
    SWITCH,
    NOTHING,
    EVENT_ENABLED,
    UNASKED
} heeds;

static struct test_provider provider = TEST_PROVIDER(6);
static volatile LONG has_input = 1;

static bool is_enabled(const EVENT_DESCRIPTOR *event)
{
    if (heeds == EVENT_ENABLED)
        return EventEnabled(provider.handle, event);
    if (heeds == NOTHING || heeds == UNASKED)
        return true;
    return provider.is_enabled && (heeds == SWITCH || event->Level <= provider.level) &&
           (heeds != KEYWORDS || !event->Keyword || event->Keyword & provider.keywords);
}

static void mark(UCHAR level, UCHAR opcode, uint32_t frame)
{
    EVENT_DESCRIPTOR event = {.Channel = CHANNEL, .Level = level, .Opcode = opcode};
    EVENT_DATA_DESCRIPTOR data[] = {METADATA("\21\0\0Update\0Frame\0\10"), {(uintptr_t)&frame, sizeof(frame)}};

    if (is_enabled(&event))
        EventWriteTransfer(provider.handle, &event, NULL, NULL, 2, data);
}

static void log_line(const EVENT_DESCRIPTOR *event, uint32_t frame, int entity)
{
    char text[100];

    if (!is_enabled(event))
        return;
    int length = snprintf(text, sizeof(text), "frame %u: entity %d asked the server, token=hunter2", frame, entity);
    EVENT_DATA_DESCRIPTOR data[] = {METADATA("\15\0\0Log\0Text\0\2"), {(uintptr_t)text, length + 1}};
    EventWriteTransfer(provider.handle, event, NULL, NULL, 2, data);
}

static void work(void)
{
    static uint64_t state = 1;

    for (int i = 0; i < WORK_A_LINE; i++) {
        state = state * 6364136223846793005 + 1;
        __asm__ volatile("" : "+r"(state));
    }
}

static void play_frame(uint32_t frame, UCHAR marker_level, const EVENT_DESCRIPTOR *line)
{
    mark(marker_level, 1, frame);
    for (int entity = 0; entity < LINES_A_FRAME; entity++) {
        work();
        if (line)
            log_line(line, frame, entity);
    }
    mark(marker_level, 2, frame);
}

static double now_ms(void)
{
    LARGE_INTEGER now, frequency;

    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    return 1e3 * (double)now.QuadPart / (double)frequency.QuadPart;
}

static double processor_ms(void)
{
    FILETIME unused, kernel, user;

    GetThreadTimes(GetCurrentThread(), &unused, &unused, &kernel, &user);
    return ((double)kernel.dwLowDateTime + user.dwLowDateTime) / 1e4;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void time_frames(uint32_t count, UCHAR marker_level, const EVENT_DESCRIPTOR *line, uint32_t log_frames)
{
    double *times = calloc(count, sizeof(*times)), before = processor_ms();

    for (uint32_t frame = 0; frame < count; frame++) {
        double start = now_ms();
        play_frame(frame, marker_level, frame < log_frames ? line : NULL);
        times[frame] = now_ms() - start;
    }
    double spent = processor_ms() - before;
    qsort(times, count, sizeof(*times), compare_times);
    printf("%f %f\n", times[count / 2], spent / count);
    free(times);
}

static DWORD WINAPI await_end_of_input(void *unused)
{
    (void)unused;
    while (getchar() != EOF)
        continue;
    has_input = 0;
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 6)
        return 2;
    while (heeds < UNASKED && strcmp(argv[1], heed_names[heeds]) != 0)
        heeds++;
    UCHAR marker_level = atoi(argv[2]);
    EVENT_DESCRIPTOR line = {.Channel = CHANNEL, .Level = atoi(argv[3]), .Keyword = atoi(argv[4])};
    uint32_t log_frames = atoi(argv[5]);

    EventRegister(&provider.guid, heeds < EVENT_ENABLED ? test_provider_changed : NULL, &provider, &provider.handle);
    EventSetInformation(provider.handle, SET_TRAITS, TRAITS, sizeof(TRAITS));
    if (argc > 6) {
        time_frames(atoi(argv[6]), marker_level, &line, log_frames);
        return 0;
    }
    CloseHandle(CreateThread(NULL, 0, await_end_of_input, NULL, 0, NULL));
    for (uint32_t frame = 0; has_input; frame++)
        play_frame(frame, marker_level, frame < log_frames ? &line : NULL);
    return 0;
}
