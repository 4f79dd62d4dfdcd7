#include "unit.h"

#include <string.h>

#include "layout/models/format.h"

#define LAST_FORMAT 191

static bool dxgi_defines(uint32_t format)
{
    return format <= 115 || (format >= 130 && format <= 132) || (format >= 189 && format <= LAST_FORMAT);
}

static void names_follow_dxgi(void **state)
{
    (void)state;
    assert_string_equal(format_name(0), "UNKNOWN");
    assert_string_equal(format_name(28), "R8G8B8A8_UNORM");
    assert_string_equal(format_name(45), "D24_UNORM_S8_UINT");
    assert_string_equal(format_name(62), "R8_UINT");
    assert_string_equal(format_name(99), "BC7_UNORM_SRGB");
    assert_string_equal(format_name(106), "420_OPAQUE");
    assert_string_equal(format_name(132), "V408");
    assert_string_equal(format_name(LAST_FORMAT), "A4B4G4R4_UNORM");
    assert_null(format_name(UINT32_MAX));
}

static void every_format_but_unknown_can_be_a_texture(void **state)
{
    (void)state;
    for (uint32_t format = 0; format < 2 * LAST_FORMAT; format++) {
        assert_int_equal(format_name(format) != NULL, dxgi_defines(format));
        assert_int_equal(format_find(format) != NULL, format && dxgi_defines(format));
    }
}

/* The sum of the numbers before the first underscore: 32 for R10G10B10A2_UNORM. */
static unsigned long channel_bits(const char *name)
{
    unsigned long bits = 0;

    while (*name && *name != '_') {
        char *end;

        bits += strtoul(name + 1, &end, 10);
        name = end;
    }
    return bits;
}

static void plain_colour_is_as_large_as_its_name_says(void **state)
{
    (void)state;
    for (uint32_t number = 0; number <= LAST_FORMAT; number++) {
        const struct format *format = format_find(number);

        if (format && format->kind <= FORMAT_ONE_CHANNEL && !strstr(format->name, "XR_BIAS"))
            assert_int_equal(format->bytes * 8, channel_bits(format->name));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_follow_dxgi),
        cmocka_unit_test(every_format_but_unknown_can_be_a_texture),
        cmocka_unit_test(plain_colour_is_as_large_as_its_name_says),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
