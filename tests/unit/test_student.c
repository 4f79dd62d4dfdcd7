#include "compare/student.h"
#include "unit.h"

#include <math.h>

/* From the usual printed tables. */
static void quantiles_are_those_of_the_tables(void **state)
{
    static const double rows[][3] = {{1, 0.05, 12.706}, {2, 0.05, 4.303},   {5, 0.05, 2.571},
                                     {30, 0.05, 2.042}, {1e6, 0.05, 1.960}, {1, 0.001, 636.619},
                                     {3, 0.01, 5.841},  {10, 0.001, 4.587}, {120, 0.002, 3.160}};

    (void)state;
    for (size_t i = 0; i < sizeof(rows) / sizeof(*rows); i++)
        assert_true(fabs(student_quantile(rows[i][0], rows[i][1]) - rows[i][2]) < 0.001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(quantiles_are_those_of_the_tables)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
