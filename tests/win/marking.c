/* A program that uses dxparity.h and no Direct3D. Its first argument names what it does. */
#include <dxparity.h>

#include <psapi.h>
#include <stdint.h>
#include <stdio.h>

#define THREAD_LIMIT 64
#define COST_CALLS 5000

static long amount;

static void write_each_kind(void)
{
    char name[] = "abcdefghijklmnopqrstuvwxyz";

    dxparity_thread_name("Main");
    dxparity_begin("Outer");
    dxparity_counter("Objects", 2.5);
    dxparity_end();
    dxparity_frame();
    for (size_t length = sizeof(name); length--;) {
        name[length] = 0;
        dxparity_mark(name);
    }
    dxparity_mark(NULL);
}

static DWORD WINAPI count_up(void *parameter)
{
    (void)parameter;
    for (long i = 0; i < amount; i++)
        dxparity_counter("n", i);
    return 0;
}

static void run_threads(LPTHREAD_START_ROUTINE function, long count)
{
    HANDLE threads[THREAD_LIMIT];

    for (long i = 0; i < count; i++)
        threads[i] = CreateThread(NULL, 0, function, NULL, 0, NULL);
    WaitForMultipleObjects(count, threads, TRUE, INFINITE);
    for (long i = 0; i < count; i++)
        CloseHandle(threads[i]);
}

static DWORD WINAPI count_for_ever(void *done)
{
    for (LONG i = 0;; i++) {
        dxparity_counter("n", i);
        InterlockedExchange(done, i + 1);
        if (i % 64 == 0)
            Sleep(0);
    }
    return 0;
}

/* Prints how many each thread had written at least, when ExitProcess killed it. */
static void exit_abruptly(void)
{
    static LONG done[4];
    DWORD ids[4];

    dxparity_mark("Start");
    for (int i = 0; i < 4; i++)
        CreateThread(NULL, 0, count_for_ever, &done[i], 0, &ids[i]);
    Sleep(amount);
    for (int i = 0; i < 4; i++)
        printf("%lu %ld\n", ids[i], InterlockedOr(&done[i], 0));
    fflush(stdout);
    ExitProcess(0);
}

static LONG CALLBACK swallow(EXCEPTION_POINTERS *pointers)
{
    (void)pointers;
    return EXCEPTION_CONTINUE_EXECUTION;
}

static DWORD WINAPI describe_self(void *parameter)
{
    HRESULT(WINAPI * describe)
    (HANDLE, const wchar_t *) = (void *)GetProcAddress(GetModuleHandleA("kernelbase.dll"), "SetThreadDescription");

    describe(GetCurrentThread(), L"Described");
    dxparity_mark("Described");
    return parameter != NULL;
}

static void name_threads(void)
{
    const ULONG_PTR words[] = {0x1000, (ULONG_PTR) "Raised", (DWORD)-1};

    dxparity_mark("Raised");
    AddVectoredExceptionHandler(FALSE, swallow);
    RaiseException(0x406d1388, 0, 3, words);
    run_threads(describe_self, 1);
}

static void press_f9(void)
{
    HMODULE user = LoadLibraryA("user32.dll");
    void(WINAPI * send)(BYTE, BYTE, DWORD, ULONG_PTR) = (void *)GetProcAddress(user, "keybd_event");

    send(VK_F9, 0, 0, 0);
    Sleep(500);
    send(VK_F9, 0, KEYEVENTF_KEYUP, 0);
    Sleep(300);
}

/* Each line of input becomes a marker, and is then echoed. "!key" presses F9, and "!burst" writes many counters. */
static void follow_input(void)
{
    char line[256];

    dxparity_thread_name("Main");
    while (fgets(line, sizeof(line), stdin)) {
        line[strcspn(line, "\r\n")] = 0;
        if (!strcmp(line, "!key"))
            press_f9();
        else if (!strcmp(line, "!burst"))
            count_up(NULL);
        else
            dxparity_mark(line);
        puts(line);
        fflush(stdout);
    }
}

/* Prints each round's ticks for a call of both kinds. Rounds are short, so that most keep their processor throughout.
 */
static void measure_costs(void)
{
    dxparity_mark("Start");
    for (long round = 0; round < amount; round++) {
        uint64_t start = __builtin_ia32_rdtsc();
        for (int i = 0; i < COST_CALLS; i++)
            __asm__ volatile("rdtsc" ::: "eax", "edx");
        uint64_t middle = __builtin_ia32_rdtsc();
        for (int i = 0; i < COST_CALLS; i++)
            dxparity_mark("Before Present");
        uint64_t end = __builtin_ia32_rdtsc();
        printf("%f %f\n", (double)(middle - start) / COST_CALLS, (double)(end - middle) / COST_CALLS);
        Sleep(5);
    }
}

/* As fast as they can be written. Prints the peak of its memory. */
static void run_frames(void)
{
    PROCESS_MEMORY_COUNTERS memory;

    for (long frame = 0; frame < amount; frame++) {
        for (int pass = 0; pass < 20; pass++) {
            dxparity_begin("A pass");
            dxparity_end();
        }
        dxparity_frame();
    }
    K32GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof(memory));
    printf("%llu\n", (unsigned long long)memory.PeakWorkingSetSize);
}

static void run_sixteen(void)
{
    run_threads(count_up, 16);
}

static void run_short_lived(void)
{
    long rounds = amount / 10;

    for (amount = 3; rounds--;)
        run_threads(count_up, 10);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {{"kinds", write_each_kind}, {"sixteen", run_sixteen}, {"short-lived", run_short_lived},
                  {"exit", exit_abruptly},    {"names", name_threads},  {"follow", follow_input},
                  {"costs", measure_costs},   {"frames", run_frames}};

    amount = count > 2 ? strtol(words[2], NULL, 10) : 0;
    for (size_t i = 0; count > 1 && i < ARRAYSIZE(scenes); i++) {
        if (!strcmp(words[1], scenes[i].name)) {
            scenes[i].run();
            return 0;
        }
    }
    return 2;
}
