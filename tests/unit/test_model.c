#include "unit.h"

#include <string.h>

#include "layout/model.h"
#include "layout/models/format.h"

#define MAX_COLUMNS 64
#define MAX_ROWS 4096
#define LINE_BYTES 1024
#define RANDOM_ROUNDS 200000

enum {
    RGB32_FLOAT = 6,
    D32_FLOAT_S8X24 = 20,
    RGBA8 = 28,
    R1 = 66,
    BC1 = 71,
    NV12 = 103,
    P010 = 104,
    YUY2 = 107,
    NV11 = 110,
    V408 = 132,
    FEEDBACK_MIN_MIP = 189,
    LAST_FORMAT = 191,
};

/* The columns that both tables of measured sizes start with. One for each driver follows. */
enum column {
    KIND,
    DIMENSION,
    DESC_ALIGNMENT,
    WIDTH,
    HEIGHT,
    DEPTH_OR_ARRAY,
    MIPS,
    FORMAT,
    SAMPLES,
    FLAGS,
    ALIGNMENT,
    FIRST_DRIVER,
};

struct table {
    char header[LINE_BYTES];
    const char *names[MAX_COLUMNS];
    uint64_t cells[MAX_ROWS][MAX_COLUMNS];
    size_t columns;
    size_t rows;
};

static const struct table *table_read(const char *path)
{
    static struct table table;
    char line[LINE_BYTES];
    FILE *file = fopen(path, "r");

    assert_non_null(file);
    assert_non_null(fgets(table.header, sizeof(table.header), file));
    table.columns = 0;
    for (char *name = strtok(table.header, "\t\n"); name && table.columns < MAX_COLUMNS; name = strtok(NULL, "\t\n"))
        table.names[table.columns++] = name;

    for (table.rows = 0; table.rows < MAX_ROWS && fgets(line, sizeof(line), file); table.rows++) {
        char *next = line + strcspn(line, "\t");

        for (size_t column = DIMENSION; column < table.columns; column++)
            table.cells[table.rows][column] = strtoull(next, &next, 10);
    }
    assert_true(feof(file) && table.rows && table.columns > FIRST_DRIVER);
    fclose(file);
    return &table;
}

static struct resource_desc row_desc(const uint64_t *row)
{
    return (struct resource_desc){
        .dimension = row[DIMENSION],
        .alignment = row[DESC_ALIGNMENT],
        .width = row[WIDTH],
        .height = row[HEIGHT],
        .depth_or_array = row[DEPTH_OR_ARRAY],
        .mips = row[MIPS],
        .format = row[FORMAT],
        .samples = row[SAMPLES],
        .flags = row[FLAGS],
    };
}

static bool model_covers(enum model model, const char *driver)
{
    switch (model) {
    case MODEL_STEAM_DECK:
        return strstr(driver, "vangogh");
    case MODEL_AMD:
        return strstr(driver, "vangogh") || strstr(driver, "navi") || strstr(driver, "vega") ||
               strstr(driver, "polaris");
    case MODEL_INTEL:
        return strstr(driver, "skl") || strstr(driver, "tgl") || strstr(driver, "dg2");
    case MODEL_NVIDIA:
        return strstr(driver, "ampere");
    default:
        return !strstr(driver, "wide"); /* a test layer, not a driver */
    }
}

static uint64_t row_need(const struct table *table, const uint64_t *row, enum model model)
{
    uint64_t need = 0;

    for (size_t column = FIRST_DRIVER; column < table->columns; column++) {
        if (model_covers(model, table->names[column]))
            need = max_u64(need, row[column]);
    }
    return need;
}

static uint64_t row_cell(const struct table *table, const uint64_t *row, const char *name)
{
    for (size_t column = FIRST_DRIVER; column < table->columns; column++) {
        if (strcmp(table->names[column], name) == 0)
            return row[column];
    }
    fail_msg("no column %s", name);
    return 0;
}

static struct footprint bound_of(enum model model, struct resource_desc desc)
{
    struct footprint bound = {0};

    assert_true(model_bound(model, &desc, &bound));
    return bound;
}

static struct resource_desc texture_2d(uint32_t format, uint64_t width, uint32_t height)
{
    return (struct resource_desc){
        .dimension = RESOURCE_2D,
        .width = width,
        .height = height,
        .depth_or_array = 1,
        .mips = 1,
        .format = format,
        .samples = 1,
    };
}

static uint64_t packed_size_of(struct resource_desc desc)
{
    return model_packed_size(&desc);
}

/* A size of 0 in a table means that the driver refused the texture. */
static void assert_never_short(const struct table *table)
{
    for (size_t i = 0; i < table->rows; i++) {
        const uint64_t *row = table->cells[i];

        for (enum model model = 0; model < MODEL_COUNT; model++) {
            struct footprint bound = bound_of(model, row_desc(row));
            uint64_t need = row_need(table, row, model);

            if (bound.size < need)
                fail_msg("line %zu: %s gives %" PRIu64 " of %" PRIu64, i + 2, model_name(model), bound.size, need);
            assert_int_equal(bound.alignment, row[ALIGNMENT]);
        }
        for (size_t column = FIRST_DRIVER; column < table->columns; column++)
            assert_true(!row[column] || packed_size_of(row_desc(row)) <= row[column]);
    }
}

static void never_short_on_game_textures(void **state)
{
    (void)state;
    assert_never_short(table_read(shared_path("sizes/textures.tsv")));
}

static void never_short_on_corners(void **state)
{
    (void)state;
    assert_never_short(table_read(SIZES_FOLDER "/corners.tsv"));
}

static void padding_stays_within_budget(void **state)
{
    (void)state;
    const struct table *table = table_read(shared_path("sizes/textures.tsv"));
    uint64_t totals[MODEL_COUNT] = {0};
    size_t close_rows[MODEL_COUNT] = {0};
    uint64_t deck = 0;
    uint64_t deck_on_lavapipe = 0;

    for (size_t i = 0; i < table->rows; i++) {
        const uint64_t *row = table->cells[i];

        deck += row_cell(table, row, "proton-vangogh");
        deck_on_lavapipe +=
            max_u64(bound_of(MODEL_STEAM_DECK, row_desc(row)).size, row_cell(table, row, "vkd3d-lavapipe"));
        for (enum model model = 0; model < MODEL_COUNT; model++) {
            uint64_t size = bound_of(model, row_desc(row)).size;

            totals[model] += size;
            close_rows[model] += size * 100 <= row_need(table, row, model) * 110;
        }
    }

    for (enum model model = 0; model < MODEL_COUNT; model++) {
        print_message("%-10s %.3f times the Steam Deck's total; %.0f%% of textures within 10%% of their need\n",
                      model_name(model), (double)totals[model] / deck, 100.0 * close_rows[model] / table->rows);
        assert_true(close_rows[model] * 2 > table->rows);
    }
    assert_true(totals[MODEL_ANY] * 100 <= deck * 145);
    assert_true(deck_on_lavapipe * 100 <= deck * 110);
}

static void buffers_round_up_to_their_alignment(void **state)
{
    (void)state;
    struct resource_desc desc = {.dimension = RESOURCE_BUFFER, .width = 64 * KIB + 1};

    assert_int_equal(bound_of(MODEL_ANY, desc).size, 128 * KIB);
    assert_int_equal(bound_of(MODEL_ANY, desc).alignment, ALIGNMENT_DEFAULT);
    assert_int_equal(packed_size_of(desc), desc.width);

    desc.flags = RESOURCE_TIGHT_ALIGNMENT;
    assert_int_equal(bound_of(MODEL_ANY, desc).size, 64 * KIB + 256);
    assert_int_equal(bound_of(MODEL_ANY, desc).alignment, 256);
}

static void tight_alignment_is_small_only_for_small_textures(void **state)
{
    (void)state;
    struct resource_desc desc = texture_2d(RGBA8, 128, 128);

    desc.flags = RESOURCE_TIGHT_ALIGNMENT;
    assert_int_equal(bound_of(MODEL_ANY, desc).alignment, ALIGNMENT_SMALL);
    desc.width++;
    assert_int_equal(bound_of(MODEL_ANY, desc).alignment, ALIGNMENT_DEFAULT);
    desc.width--;
    desc.flags |= RESOURCE_RENDER_TARGET;
    assert_int_equal(bound_of(MODEL_ANY, desc).alignment, ALIGNMENT_DEFAULT);
}

static void fixed_layouts_get_their_pitch_and_tiles(void **state)
{
    (void)state;
    struct resource_desc desc = texture_2d(RGBA8, 1, 4096);

    desc.layout = RESOURCE_LAYOUT_ROW_MAJOR;
    assert_true(bound_of(MODEL_NVIDIA, desc).size >= 256 * desc.height);
    desc.layout = RESOURCE_LAYOUT_64K_STANDARD;
    assert_true(bound_of(MODEL_NVIDIA, desc).size >= 64 * KIB * desc.height / 128);
}

static void feedback_maps_shrink_with_their_region(void **state)
{
    (void)state;
    struct resource_desc desc = texture_2d(FEEDBACK_MIN_MIP, 4096, 4096);

    assert_true(bound_of(MODEL_ANY, desc).size >= 1024 * 1024 * 8);
    desc.feedback_region[0] = desc.feedback_region[1] = 64;
    assert_in_range(bound_of(MODEL_ANY, desc).size, 64 * 64 * 8, MIB);
}

static void packed_sizes_count_texels_alone(void **state)
{
    (void)state;
    struct resource_desc chain = texture_2d(BC1, 16, 8);
    struct resource_desc volume = texture_2d(RGBA8, 4, 4);

    chain.mips = 0;
    chain.depth_or_array = 3;
    assert_int_equal(packed_size_of(chain), (8 + 2 + 1 + 1 + 1) * 8 * 3);

    volume.dimension = RESOURCE_3D;
    volume.depth_or_array = 8;
    volume.mips = 0;
    assert_int_equal(packed_size_of(volume), (128 + 16 + 2 + 1) * 4);

    assert_int_equal(packed_size_of(texture_2d(RGB32_FLOAT, 8, 2)), 16 * 12);
    assert_int_equal(packed_size_of(texture_2d(D32_FLOAT_S8X24, 8, 2)), 16 * 5);
    assert_int_equal(packed_size_of(texture_2d(R1, 8, 2)), 2);
    assert_int_equal(packed_size_of(texture_2d(YUY2, 8, 2)), 32);
    assert_int_equal(packed_size_of(texture_2d(NV12, 8, 2)), 24);
    assert_int_equal(packed_size_of(texture_2d(NV11, 8, 2)), 24);
    assert_int_equal(packed_size_of(texture_2d(P010, 8, 2)), 48);
    assert_int_equal(packed_size_of(texture_2d(V408, 8, 2)), 48);
}

static void impossible_resources_are_refused(void **state)
{
    (void)state;
    struct resource_desc descs[] = {
        texture_2d(0, 4, 4),
        texture_2d(LAST_FORMAT + 1, 4, 4),
        texture_2d(RGBA8, 0, 4),
        texture_2d(RGBA8, 4, 0),
        texture_2d(RGBA8, UINT64_MAX, 4),
        {.dimension = RESOURCE_BUFFER},
        {.dimension = RESOURCE_BUFFER, .width = UINT64_MAX},
        {.dimension = RESOURCE_2D, .width = 4, .height = 4, .depth_or_array = 1, .format = RGBA8, .samples = 3},
        {.dimension = RESOURCE_2D, .width = 4, .height = 4, .depth_or_array = 1, .format = BC1, .samples = 4},
        {.dimension = RESOURCE_3D, .width = 4, .height = 4, .depth_or_array = 1, .format = RGBA8, .samples = 4},
        {.dimension = RESOURCE_1D, .width = 4, .height = 4, .depth_or_array = 1, .format = RGBA8, .samples = 1},
    };

    for (size_t i = 0; i < COUNT_OF(descs); i++) {
        struct footprint bound = {1, 1};

        assert_false(model_bound(MODEL_ANY, &descs[i], &bound));
        assert_true(bound.size == 1 && bound.alignment == 1);
        assert_int_equal(model_packed_size(&descs[i]), 0);
    }
}

static void every_format_has_a_bound(void **state)
{
    (void)state;
    for (uint32_t format = 1; format <= LAST_FORMAT; format++) {
        struct resource_desc desc = texture_2d(format, 1920, 1080);

        if (format_name(format))
            assert_in_range(bound_of(MODEL_ANY, desc).size, packed_size_of(desc), 64 * MIB);
    }
}

static uint64_t random_bits(void)
{
    static uint64_t seed = 1;

    seed ^= seed << 13;
    seed ^= seed >> 7;
    seed ^= seed << 17;
    return seed;
}

/* Now and then any bit pattern, otherwise `usual`. */
static uint64_t mostly(uint64_t usual)
{
    return random_bits() % 32 ? usual : random_bits() >> random_bits() % 64;
}

static uint64_t random_power_of_two(unsigned max_bits)
{
    return UINT64_C(1) << random_bits() % (max_bits + 1);
}

static uint64_t random_side(unsigned max_bits)
{
    uint64_t limit = random_power_of_two(max_bits);

    return mostly(random_bits() % 2 ? limit : 1 + random_bits() % limit);
}

static struct resource_desc random_desc(void)
{
    struct resource_desc desc = {.dimension = mostly(RESOURCE_BUFFER + random_bits() % 4)};

    desc.alignment = mostly(random_bits() % 2 ? 0 : random_power_of_two(22));
    desc.width = random_side(15);
    desc.height = random_side(desc.dimension == RESOURCE_1D ? 0 : 15);
    desc.depth_or_array = random_side(14);
    desc.mips = mostly(random_bits() % 17);
    desc.format = mostly(random_bits() % (LAST_FORMAT + 1));
    desc.samples = mostly(random_power_of_two(desc.dimension == RESOURCE_2D ? 5 : 0));
    desc.quality = random_bits();
    desc.layout = mostly(random_bits() % 4);
    desc.flags = random_bits();
    desc.castable = random_bits();
    desc.feedback_region[0] = random_side(8);
    desc.feedback_region[1] = random_side(8);
    return desc;
}

/* A sum that wrapped around would fall below the texels' own bytes, or far above any real size. */
static void any_description_gets_a_sound_answer(void **state)
{
    (void)state;
    for (unsigned round = 0; round < RANDOM_ROUNDS; round++) {
        struct resource_desc desc = random_desc();
        uint64_t packed = model_packed_size(&desc);
        struct footprint bounds[MODEL_COUNT] = {0};

        for (enum model model = 0; model < MODEL_COUNT; model++) {
            assert_int_equal(model_bound(model, &desc, &bounds[model]), packed != 0);
            if (!packed)
                continue;
            assert_true(is_power_of_two(bounds[model].alignment));
            assert_int_equal(bounds[model].size & (bounds[model].alignment - 1), 0);
            assert_in_range(bounds[model].size, packed, UINT64_C(1) << 56);
            assert_true(bounds[model].size <= bounds[MODEL_ANY].size);
        }
        assert_true(bounds[MODEL_STEAM_DECK].size <= bounds[MODEL_AMD].size);
    }
}

static void models_have_names(void **state)
{
    (void)state;
    assert_string_equal(model_name(MODEL_ANY), "any");
    assert_string_equal(model_name(MODEL_STEAM_DECK), "steam-deck");
    assert_string_equal(model_name(MODEL_AMD), "amd");
    assert_string_equal(model_name(MODEL_INTEL), "intel");
    assert_string_equal(model_name(MODEL_NVIDIA), "nvidia");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(never_short_on_game_textures),
        cmocka_unit_test(never_short_on_corners),
        cmocka_unit_test(padding_stays_within_budget),
        cmocka_unit_test(buffers_round_up_to_their_alignment),
        cmocka_unit_test(tight_alignment_is_small_only_for_small_textures),
        cmocka_unit_test(fixed_layouts_get_their_pitch_and_tiles),
        cmocka_unit_test(feedback_maps_shrink_with_their_region),
        cmocka_unit_test(packed_sizes_count_texels_alone),
        cmocka_unit_test(impossible_resources_are_refused),
        cmocka_unit_test(every_format_has_a_bound),
        cmocka_unit_test(any_description_gets_a_sound_answer),
        cmocka_unit_test(models_have_names),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
