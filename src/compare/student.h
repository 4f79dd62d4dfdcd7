/* Student's t. */
#pragma once

/* What its size exceeds with the chance `risk`. The degrees of freedom need not be whole. */
double student_quantile(double freedom, double risk);
