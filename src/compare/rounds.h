/* Runs that were made in turns, and looked at after every round. Each look is a further chance to be wrong, so the
 * interval is wider than one that is taken once. docs/ab.md gives the rule's measured error. */
#pragma once

#include "compare/comparison.h"

#define LEAST_ROUNDS 3

/* Each side's mean, or the figure of a gate, in each round. */
struct rounds {
    double times[SIDES][RUN_LIMIT];
    size_t count;
    double slack;         /* above 0 if the figure is a share of frames: see limit_judge() */
    double frames[SIDES]; /* then those of all rounds */
};

/* Which side goes first in the round, counted from 0: A B, B A, B A, A B, and so on as in Thue and Morse's sequence.
 * That cancels a steady drift every 2 rounds, and one that bends every 4. */
static inline size_t rounds_first_side(size_t round)
{
    return (size_t)__builtin_parityll(round);
}

/* The chance that the interval after so many rounds misses. */
double rounds_risk(size_t count);

/* Whether the two runs of a round share enough of their noise for their differences to be steadier. */
bool rounds_pair_up(const struct rounds *rounds);

/* How much slower B is. It takes at least two rounds. */
struct estimate rounds_percent(const struct rounds *rounds);

/* Whether that settles the verdict. */
bool rounds_settle(const struct rounds *rounds, double threshold);

/* What so many gates find together. It is unclear until one fails, or all pass. */
enum gate rounds_gate(const struct rounds *gates, size_t count, double limit);
