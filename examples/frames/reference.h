/* The frame as the CPU computes it, so that the program knows a wrong image without another run to compare with. */
#pragma once

struct pixel_counts {
    unsigned compared, wrong;
};

/* Compares a grid of pixels, and adds to `counts`. */
void reference_compare(const unsigned char *pixels, unsigned frame, unsigned draws, struct pixel_counts *counts);
