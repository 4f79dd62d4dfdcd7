/* The highest value given to any span that meets a span asked about. Each step takes logarithmic time. */
#pragma once

#include "base/util.h"

/* Two spans meet when one starts inside the other, so there is a tree for each case. */
struct skyline {
    size_t size;
    uint64_t *covering; /* a node holds the highest of the spans that cover all its points */
    uint64_t *starting; /* a node holds the highest of the spans that start at one of its points */
};

/* For spans within 0 and `size`. */
void skyline_init(struct skyline *skyline, size_t size);
void skyline_raise(struct skyline *skyline, size_t start, size_t end, uint64_t value);

/* 0 if nothing meets the span. */
uint64_t skyline_height(const struct skyline *skyline, size_t start, size_t end);

void skyline_free(struct skyline *skyline);
