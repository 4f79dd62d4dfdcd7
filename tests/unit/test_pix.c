#include "unit.h"

#include "base/table.h"
#include "decode/pix.h"
#include "os/text_file.h"

#define NARROW_STRING (UINT64_C(8) << 55 | UINT64_C(1) << 54)
#define BEGIN_WITH_ARGUMENTS (1 << 10)
#define BEGIN_PLAIN (2 << 10)
#define WORDS(...) (const uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__})

static void check(uint32_t metadata, const void *data, size_t size, const char *expected)
{
    struct buffer text = {0};

    buffer_add(&text, "%d", 2); /* what the buffer holds already is no part of the format */
    pix_decode(metadata, cursor_over(data, size), &text);
    assert_memory_equal(text.items, "%d", 2);
    assert_string_equal(buffer_text(&text) + 2, expected);
    array_free(&text);
}

static void check_format(uint64_t type, const char *format, const uint64_t *arguments, size_t size,
                         const char *expected)
{
    struct buffer blob = {0};

    buffer_add(&blob, WORDS(type, 0, NARROW_STRING));
    buffer_add(&blob, format, strlen(format) + 1);
    while (blob.count % sizeof(uint64_t))
        buffer_add(&blob, "#", 1); /* garbage, as a block copy leaves it */
    buffer_add(&blob, arguments, size);
    check(PIX_BLOB, blob.items, blob.count, expected);
    array_free(&blob);
}

static void test_blobs_of_the_real_encoder(void **state)
{
    struct error err = {0};
    char *text = file_read_text("tests/data/markers/pix-marker-blobs.tsv", MIB, &err);
    struct table table;
    int rows = 0;

    (void)state;
    assert_true(text && table_open(&table, text, "metadata") && table_next_row(&table, &err));
    for (; table_next_row(&table, &err); rows++) {
        struct buffer blob = {0};
        for (const char *hex = table_cell(&table, 3); *hex; hex += 2)
            array_add(&blob, strtoul((char[]){hex[0], hex[1], 0}, NULL, 16));
        check(strtoul(table_cell(&table, 1), NULL, 10), blob.items, blob.count, table_cell(&table, 2));
        array_free(&blob);
    }
    assert_int_equal(rows, 10);
    free(text);
}

static void test_plain_text(void **state)
{
    (void)state;
    check(PIX_NARROW_TEXT, "100%s sure", 5, "100%s");
    check(PIX_NARROW_TEXT, "caf\xe9\0x", 6, "café");
    check(PIX_WIDE_TEXT, u"Tür 😀", 13, "Tür 😀");
    check(PIX_BLOB, NULL, 0, "");
    check(PIX_BLOB_V2, "abc", 3, "");
    check(77, "abc", 3, "event 77");
}

static void test_conversions(void **state)
{
    const uint64_t one_and_a_half = 0x3ff8000000000000, tree = 0x65657274, type = BEGIN_WITH_ARGUMENTS;

    (void)state;
    check_format(type, "%u %lx %llu %I64d %hhd %hd", WORDS(-1, -1, -1, -2, 0xff, 0xfffe),
                 "4294967295 ffffffff 18446744073709551615 -2 -1 -2");
    check_format(type, "%05d|%-4d|%+.3d|%#x|%*d|%%", WORDS(42, 7, 7, 255, 3, 1), "00042|7   |+007|0xff|  1|%");
    check_format(type, "%f %.1e %g", WORDS(one_and_a_half, one_and_a_half, one_and_a_half), "1.500000 1.5e+00 1.5");
    check_format(type, "%c%C%3c %p", WORDS('a', 0x20ac, 'b', 0xabc), "a€  b 0000000000000ABC");
    check_format(type, "[%6s][%-5.2s][%s]", WORDS(NARROW_STRING, tree, NARROW_STRING, tree, 0), "[  tree][tr   ][]");
    check_format(type, "%s %d", WORDS(UINT64_C(16) << 55 | UINT64_C(1) << 54, tree, -1, 5), "tree 5");
}

static void test_v2_text_without_arguments_is_no_format(void **state)
{
    const uint64_t narrow_begin = 2 << 12 | 1 << 7, text = load_u64("5%% %d\0");

    (void)state;
    check(PIX_BLOB_V2, WORDS(narrow_begin | 2, text), "5%% %d");
    check(PIX_BLOB_V2, WORDS(narrow_begin | 3, text, 7), "5% 7");
}

static void test_bad_formats(void **state)
{
    char wide[129];

    (void)state;
    check_format(BEGIN_PLAIN, "50%% %d", WORDS(1), "50%% %d");
    check_format(BEGIN_WITH_ARGUMENTS, "%d %d %s %", WORDS(1), "1 %d %s %");
    check_format(BEGIN_WITH_ARGUMENTS, "a%nb %y %1$d %s %d", WORDS(1, 0x1234, 3), "ab %y %1$d %s 3");
    snprintf(wide, sizeof(wide), "%128d", 1);
    check_format(BEGIN_WITH_ARGUMENTS, "%99999999999999d", WORDS(1), wide);
    check_format(BEGIN_WITH_ARGUMENTS, "%*d", WORDS(INT32_MAX, 1), wide);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_blobs_of_the_real_encoder),
        cmocka_unit_test(test_plain_text),
        cmocka_unit_test(test_conversions),
        cmocka_unit_test(test_v2_text_without_arguments_is_no_format),
        cmocka_unit_test(test_bad_formats),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
