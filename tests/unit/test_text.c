#include "base/text.h"
#include "unit.h"

#include <math.h>

static void assert_as_printf(double value)
{
    for (int decimals = 0; decimals <= 9; decimals++) {
        char printed[400];
        snprintf(printed, sizeof(printed), "%.*f", decimals, value);
        assert_string_equal(text_fixed(value, decimals).text, printed);
    }
}

/* Times are whole nanoseconds, so many lie at a half of the last place, or a bit beside it. */
static void fixed_rounds_as_printf(void **state)
{
    static const double corners[] = {0, -0.0, -1.25, 0.5, 2.5, 1e-300, 0x1p52, 0x1p52 - 0.5, 9e19, INFINITY, NAN};
    uint64_t random = 1;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        assert_as_printf(corners[i]);
    for (int i = 0; i < 20000; i++) {
        random = random * UINT64_C(6364136223846793005) + 1;
        assert_as_printf(i * 0.005);
        assert_as_printf(i * 50000 / 1e6);
        assert_as_printf((double)(random >> i % 64) / 1e6);
    }
}

static void decimals_are_placed(void **state)
{
    (void)state;
    assert_string_equal(text_decimal(0, 0).text, "0");
    assert_string_equal(text_decimal(42, 6).text, "0.000042");
    assert_string_equal(text_decimal(UINT64_MAX, 9).text, "18446744073.709551615");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(fixed_rounds_as_printf), cmocka_unit_test(decimals_are_placed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
