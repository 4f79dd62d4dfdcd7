#include "layout/padding.h"

#include "base/text.h"

#include <string.h>

static bool is_none(const char *text)
{
    return !text || !*text || text_equal_nocase(text, "none");
}

/* Also what is only meant as one, such as "-2x" or "1,5x", so that its error speaks of factors. */
static bool is_factor(const char *text)
{
    size_t length = strspn(text, "0123456789.,+-");

    return length && (!text[length] || text_equal_nocase(text + length, "x"));
}

/* In fixed point: the C library's parser follows the game's locale, and 1.1 times a size should be exact. */
static bool parse_factor(const char *text, uint64_t *factor)
{
    uint64_t value = 0;

    for (; *text >= '0' && *text <= '9' && value <= PADDING_FACTOR_LIMIT; text++)
        value = value * 10 + (*text - '0');
    value *= PADDING_FACTOR_ONE;
    if (*text == '.') {
        text++;
        for (uint64_t unit = PADDING_FACTOR_ONE / 10; *text >= '0' && *text <= '9'; unit /= 10)
            value += (*text++ - '0') * unit;
    }
    *factor = value;
    return text_equal_nocase(text, "x") && value >= PADDING_FACTOR_ONE &&
           value <= PADDING_FACTOR_LIMIT * PADDING_FACTOR_ONE;
}

bool padding_open(struct padding *padding, const char *text, struct error *err)
{
    struct padding opened = {.kind = PADDING_NONE};

    if (!is_none(text))
        opened.kind = is_factor(text) ? PADDING_FACTOR : PADDING_TARGET;
    if (opened.kind == PADDING_FACTOR && !parse_factor(text, &opened.factor))
        return error_set(err, "%s is not a factor from 1x to %dx, such as 6x or 1.5x", text, PADDING_FACTOR_LIMIT);
    if (opened.kind == PADDING_TARGET && !target_open(&opened.target, text, err))
        return false;
    *padding = opened;
    return true;
}

bool padding_names_file(const char *text)
{
    if (is_none(text) || is_factor(text))
        return false;
    for (enum model model = 0; model < MODEL_COUNT; model++) {
        if (text_equal_nocase(text, model_name(model)))
            return false;
    }
    return true;
}

static uint64_t multiply(uint64_t size, uint64_t factor)
{
    uint64_t whole, rest = div_up(size % PADDING_FACTOR_ONE * factor, PADDING_FACTOR_ONE);

    if (__builtin_mul_overflow(size / PADDING_FACTOR_ONE, factor, &whole) || whole > UINT64_MAX - rest)
        return UINT64_MAX;
    return whole + rest;
}

/* The target's need; nothing if it is unknown. A refusal of a small alignment becomes the need without that request,
 * whose larger alignment is how Direct3D tells a program to ask again. */
static struct footprint need_of(const struct target *target, struct resource_desc desc)
{
    struct footprint need = {0};
    enum target_answer answer = target_need(target, &desc, &need);

    if (answer == TARGET_REFUSED && desc.alignment) {
        desc.alignment = 0;
        answer = target_need(target, &desc, &need);
    }
    if (answer == TARGET_REFUSED)
        model_bound(target->model, &desc, &need);
    return need;
}

struct footprint padding_apply(const struct padding *padding, const struct resource_desc *desc, struct footprint real)
{
    struct footprint padded = real;

    if (padding->kind == PADDING_FACTOR)
        padded.size = multiply(real.size, padding->factor);
    if (padding->kind == PADDING_TARGET)
        padded = footprint_max(real, need_of(&padding->target, *desc));
    if (padded.size == real.size && padded.alignment == real.alignment && padding->kind != PADDING_FACTOR)
        return real;
    return padding_round(padded);
}

struct footprint padding_round(struct footprint footprint)
{
    uint64_t unit = max_u64(footprint.alignment, 1);

    footprint.size = footprint.size > UINT64_MAX - unit ? UINT64_MAX : round_up(footprint.size, unit);
    return footprint;
}

uint64_t padding_append(struct footprint *whole, struct footprint part)
{
    uint64_t offset = padding_round((struct footprint){whole->size, part.alignment}).size;

    whole->size = part.size > UINT64_MAX - offset ? UINT64_MAX : offset + part.size;
    whole->alignment = max_u64(whole->alignment, part.alignment);
    return offset;
}

bool padding_denies_small_msaa(const struct padding *padding)
{
    const struct profile *profile = &padding->target.profile;

    for (size_t i = 0; i < profile->count; i++) {
        const struct profile_row *row = &profile->rows[i];

        if (row->desc.samples > 1 && row->desc.alignment == ALIGNMENT_DEFAULT &&
            (row->footprint.size == PROFILE_REFUSED || row->footprint.alignment > ALIGNMENT_DEFAULT))
            return true;
    }
    return false;
}

void padding_close(struct padding *padding)
{
    target_close(&padding->target);
    *padding = (struct padding){.kind = PADDING_NONE};
}
