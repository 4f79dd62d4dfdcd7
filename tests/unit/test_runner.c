/* Running a tool, with a shell in place of Wine and of Proton. */
#include "unit.h"

#include "launch/runner.h"
#include "os/clock.h"
#include "os/folder.h"
#include "os/text_file.h"

#include <signal.h>

struct bench {
    struct scratch scratch;
    struct runner runner;
    struct process_result result;
    char *output;
};

static int open_bench(void **state)
{
    struct bench *bench = *state = xcalloc(1, sizeof(*bench));
    struct error err = {0};

    return !scratch_open(&bench->scratch, &err);
}

static int close_bench(void **state)
{
    struct bench *bench = *state;

    runner_close(&bench->runner);
    scratch_close(&bench->scratch);
    free(bench->output);
    free(bench);
    return 0;
}

static void run_tool(struct bench *bench, const char *command, uint64_t limit_ns)
{
    struct error err = {0};
    char *output_path = path_join(bench->scratch.path, "output");
    const struct tool_run tool = {
        .exe = "/tool.exe",
        .arguments = (const char *[]){"a b", NULL},
        .environment = (const char *[]){"ADDED=yes", "HOME", NULL},
        .folder = "/",
        .output_path = output_path,
        .limit_ns = limit_ns,
    };

    assert_true(runner_open(&bench->runner, &(struct runner_choice){.command = command}, &err));
    assert_true(runner_run_tool(&bench->runner, &tool, &bench->result, &err));
    bench->output = file_read_text(output_path, MIB, &err);
    assert_non_null(bench->output);
    free(output_path);
}

static void test_output_and_status(void **state)
{
    struct bench *bench = *state;

    run_tool(bench, "sh -c 'echo $0 $1 $ADDED ${HOME-none}; pwd >&2; cat; exit 3'", 0);
    assert_string_equal(bench->output, "/tool.exe a b yes none\n/\n");
    assert_int_equal(bench->result.status, 3);
    assert_false(bench->result.timed_out);
}

static void test_time_limit(void **state)
{
    struct bench *bench = *state;

    run_tool(bench, "sh -c 'sleep 100; true'", 50 * NS_PER_MS);
    assert_true(bench->result.timed_out);
}

static void test_proton_leaves_no_prefix_and_no_server(void **state)
{
    struct bench *bench = *state;
    char *prefix;

    setenv("STEAM_COMPAT_DATA_PATH", "/a/game", 1);
    run_tool(bench, "sh -c 'sleep 100 & printf %s $! $STEAM_COMPAT_DATA_PATH' proton", 0);
    pid_t server = (pid_t)strtol(bench->output, &prefix, 10);
    assert_true(server > 0 && path_is_folder(prefix));
    runner_close(&bench->runner);
    assert_false(path_exists(prefix));
    assert_int_equal(kill(server, 0), -1);
}

static void test_windows_path(void **state)
{
    struct error err = {0};
    char *path = runner_windows_path("/usr/./bin/../new file", &err);

    (void)state;
    assert_string_equal(path, "Z:\\usr\\new file");
    free(path);
}

static void test_exe_names_are_ones_that_windows_can_have(void **state)
{
    static const char *const cases[][2] = {
        {"C:\\Games\\Sp\xc3\xafl.exe", "Sp\xc3\xafl.exe"},
        {"Sp\xefl.exe", "Sp_l.exe"},
        {"a:b?", "a_b_.exe"},
        {"folder/", "probe.exe"},
        {"NUL", "_NUL.exe"},
        {"con .x.exe", "_con .x.exe"},
        {"Com1.exe", "_Com1.exe"},
        {"LPT\xc2\xb2.exe", "_LPT\xc2\xb2.exe"},
        {"Control.exe", "Control.exe"},
        {"com10.exe", "com10.exe"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *name = runner_exe_name(cases[i][0], "probe");
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_output_and_status, open_bench, close_bench),
        cmocka_unit_test_setup_teardown(test_time_limit, open_bench, close_bench),
        cmocka_unit_test_setup_teardown(test_proton_leaves_no_prefix_and_no_server, open_bench, close_bench),
        cmocka_unit_test(test_windows_path),
        cmocka_unit_test(test_exe_names_are_ones_that_windows_can_have),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
