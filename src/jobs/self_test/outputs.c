/* What the programs were told, and what they drew. */
#include "jobs/self_test/checks.h"

#include "jobs/self_test/example.h"
#include "layout/padding.h"

/* The numbers of a line "texture.NAME". */
enum {
    TEXTURE_WIDTH,
    TEXTURE_HEIGHT,
    TEXTURE_MIPS,
    TEXTURE_FORMAT,
    TEXTURE_FLAGS,
    TEXTURE_SIZE,
    TEXTURE_ALIGNMENT,
};

static struct footprint footprint_of(const struct truth_line *texture)
{
    return (struct footprint){texture->numbers[TEXTURE_SIZE], texture->numbers[TEXTURE_ALIGNMENT]};
}

static struct footprint expected_footprint(const struct padding *padding, const struct truth_line *plain)
{
    const struct resource_desc desc = {.dimension = RESOURCE_2D,
                                       .width = plain->numbers[TEXTURE_WIDTH],
                                       .height = plain->numbers[TEXTURE_HEIGHT],
                                       .depth_or_array = 1,
                                       .mips = plain->numbers[TEXTURE_MIPS],
                                       .format = plain->numbers[TEXTURE_FORMAT],
                                       .samples = 1,
                                       .flags = plain->numbers[TEXTURE_FLAGS]};

    return padding_apply(padding, &desc, footprint_of(plain));
}

static void compare_sizes(const struct evidence *evidence, const struct padding *padding)
{
    size_t textures = 0, grown = 0;

    ARRAY_EACH (plain, &evidence->plain->lines) {
        const char *name = truth_subject(plain, "texture.");
        const struct truth_line *padded = name ? truth_nth(evidence->truth, plain->key, 0) : NULL;

        if (!padded)
            continue;
        struct footprint told = footprint_of(padded), expected = expected_footprint(padding, plain);
        if (told.size != expected.size || told.alignment != expected.alignment) {
            evidence_find(evidence, SELF_MISPADDED, field_text(name), field_count(told.size),
                          field_count(told.alignment), field_count(expected.size), field_count(expected.alignment));
            return;
        }
        textures++;
        grown += told.size > footprint_of(plain).size;
    }
    if (!textures)
        evidence_find(evidence, SELF_NO_TRUTH, field_text("textures"));
    else if (!grown)
        evidence_find(evidence, SELF_NOTHING_TO_PAD);
    else
        evidence_find(evidence, SELF_PADDED, field_count(textures), field_count(grown));
}

void self_check_sizes(const struct evidence *evidence)
{
    struct error never = {0}; /* the target is built in */
    struct padding padding = {0};

    padding_open(&padding, EXAMPLE_PAD_TARGET, &never);
    compare_sizes(evidence, &padding);
    padding_close(&padding);
}

void self_check_reference_image(const struct evidence *evidence)
{
    const struct truth_line *pixels = truth_nth(evidence->truth, "pixels", 0);
    uint64_t compared = pixels ? pixels->numbers[0] : 0, wrong = pixels ? pixels->numbers[1] : 0;

    if (!compared)
        evidence_find(evidence, SELF_NO_TRUTH, field_text("pixels"));
    else if (wrong)
        evidence_find(evidence, SELF_NOT_AS_REFERENCE, field_count(wrong), field_count(compared));
    else
        evidence_find(evidence, SELF_AS_REFERENCE, field_count(compared));
}

void self_check_same_images(const struct evidence *evidence)
{
    uint64_t own = truth_number(evidence->truth, "checksum"), plain = truth_number(evidence->plain, "checksum");

    if (!own || !plain)
        evidence_find(evidence, SELF_NO_TRUTH, field_text("checksum"));
    else if (own != plain)
        evidence_find(evidence, SELF_OTHER_IMAGES);
    else
        evidence_find(evidence, SELF_SAME_IMAGES, field_count(truth_count(evidence->truth, "present")));
}
