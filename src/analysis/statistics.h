/* Summaries of a list of times. */
#pragma once

#include "base/array.h"

typedef ARRAY(int64_t) time_list;

/* Zeros for an empty list. */
struct distribution {
    double mean, median, p99, worst;
};

void times_sort(time_list *times);

/* How many of the sorted times are at or before `time`. */
size_t times_count_until(const time_list *sorted, int64_t time);

/* Of sorted times, interpolating between neighbours. */
double times_quantile(const time_list *sorted, double fraction);

/* Sorts the list. */
struct distribution times_distribution(time_list *times);

/* Frees the list. All is NAN for an empty one. */
struct distribution times_take_distribution(time_list *times);

/* How many of so many times CapFrameX takes for the longest `share` of them; 0 if that share is less than one. */
size_t times_tail_count(size_t count, double share);

/* The mean of those, or NAN. */
double times_tail_mean(const time_list *sorted, double share);
