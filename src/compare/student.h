/* Student's t, and the noise of counting. */
#pragma once

/* What its size exceeds with the chance `risk`. The degrees of freedom need not be whole. */
double student_quantile(double freedom, double risk);
double normal_quantile(double risk);

/* How far the difference between two sides' shares of so many frames may be off by chance alone. */
double counting_margin(const double shares[2], const double frames[2], double risk);
