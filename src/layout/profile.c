#include "layout/profile.h"

#include "base/table.h"
#include "base/text.h"
#include "os/text_file.h"

#include <stdlib.h>
#include <string.h>

#define VERSION_KEY "dxparity-profile"
#define HEADER_NAMES 4 /* a row with so many of the columns' names is a header */

#define ROW_ALIGNMENT_LIMIT GIB

#define FIELD(member) offsetof(struct profile_row, member), sizeof(((struct profile_row *)0)->member)

static const struct column {
    const char *name;
    size_t offset, size;
    bool optional;
} columns[] = {
    {"dimension", FIELD(desc.dimension), false},
    {"desc_alignment", FIELD(desc.alignment), false},
    {"width", FIELD(desc.width), false},
    {"height", FIELD(desc.height), false},
    {"depth_or_array", FIELD(desc.depth_or_array), false},
    {"mips", FIELD(desc.mips), false},
    {"format", FIELD(desc.format), false},
    {"samples", FIELD(desc.samples), false},
    {"flags", FIELD(desc.flags), false},
    {"alignment", FIELD(footprint.alignment), false},
    {"size", FIELD(footprint.size), false},
    {"quality", FIELD(desc.quality), true},
    {"layout", FIELD(desc.layout), true},
    {"castable", FIELD(desc.castable), true},
    {"feedback_width", FIELD(desc.feedback_region[0]), true},
    {"feedback_height", FIELD(desc.feedback_region[1]), true},
};

struct loader {
    struct table table;
    int cell_of[COUNT_OF(columns)];
    size_t header_cells; /* 0 until the header is found */
    struct profile profile;
    size_t capacity;
};

static int compare_rows(const void *a, const void *b)
{
    return resource_desc_compare(&((const struct profile_row *)a)->desc, &((const struct profile_row *)b)->desc);
}

/* A buffer can only be row-major, so a profile without the optional column still matches one. */
static struct resource_desc key_of(struct resource_desc desc)
{
    if (desc.dimension == RESOURCE_BUFFER)
        desc.layout = RESOURCE_LAYOUT_ROW_MAJOR;
    return desc;
}

/* A line "# KEY: NUMBER". A spreadsheet may have put quotes and separators around it. */
struct setting {
    char key[32], value[24];
};

static bool split_setting(const char *line, struct setting *setting)
{
    static const char filler[] = " \t\",;|";
    char *const parts[] = {setting->key, setting->value};
    const size_t sizes[] = {sizeof(setting->key), sizeof(setting->value)};

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        line += strspn(line, filler);
        if (*line++ != "#:"[i])
            return false;
        line += strspn(line, filler);
        size_t length = strcspn(line, ": \t\",;|\r\n");
        snprintf(parts[i], sizes[i], "%.*s", (int)min_u64(length, sizes[i]), line);
        line += length;
    }
    return true;
}

/* The features, then the memory, then the version. Anything else is a comment. */
enum {
    SETTING_MEMORY = FEATURE_COUNT,
    SETTING_VERSION,
    SETTING_COUNT,
};

static size_t find_setting(const char *key)
{
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (text_equal_nocase(key, feature_kind(feature)->key))
            return feature;
    }
    if (text_equal_nocase(key, PROFILE_MEMORY_KEY))
        return SETTING_MEMORY;
    return text_equal_nocase(key, VERSION_KEY) ? SETTING_VERSION : SETTING_COUNT;
}

/* Joined profiles state a version each. They offer what all of them do. */
static bool read_settings(struct features *features, const char *text, struct error *err)
{
    uint64_t least[SETTING_COUNT] = {0}, counts[SETTING_COUNT] = {0}, value;
    struct setting setting;

    for (; *text; text += strcspn(text, "\r\n"), text += strspn(text, "\r\n")) {
        size_t index = split_setting(text, &setting) ? find_setting(setting.key) : SETTING_COUNT;
        if (index == SETTING_COUNT)
            continue;
        if (!text_to_u64(setting.value, &value))
            return error_set(err, "%s is \"%s\", which is not a whole number", setting.key, setting.value);
        if (index == SETTING_VERSION && value > PROFILE_VERSION)
            return error_set(err, "it is of version %" PRIu64 ", and this dxparity reads up to %d: use a newer one",
                             value, PROFILE_VERSION);
        least[index] = counts[index]++ ? min_u64(least[index], value) : value;
    }
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        features->is_known[feature] = counts[feature] && counts[feature] >= counts[SETTING_VERSION];
        features->levels[feature] = min_u64(least[feature], UINT32_MAX);
    }
    features->memory = least[SETTING_MEMORY];
    return true;
}

/* Rows above the header are titles. */
static bool try_header(struct loader *loader, struct error *err)
{
    const char *missing = NULL;
    size_t found = 0;

    if (loader->table.count < HEADER_NAMES)
        return true;
    for (size_t i = COUNT_OF(columns); i--;) {
        loader->cell_of[i] = table_find(&loader->table, columns[i].name);
        found += loader->cell_of[i] >= 0;
        if (loader->cell_of[i] < 0 && !columns[i].optional)
            missing = columns[i].name;
    }
    if (found < HEADER_NAMES)
        return true;
    if (missing)
        return error_set(err, "the header on line %" PRIu64 " lacks the column \"%s\"", loader->table.line, missing);
    loader->header_cells = loader->table.count;
    return true;
}

static bool read_cell(const struct loader *loader, size_t index, struct profile_row *row, struct error *err)
{
    const struct column *column = &columns[index];
    const char *text = table_cell(&loader->table, loader->cell_of[index]);
    size_t length = strlen(text);
    char cell[48] = "";
    uint64_t value = 0;

    if (length >= sizeof(cell))
        return error_set(err, "%s is too long for a number: %.40s...", column->name, text);
    /* Data frames write whole numbers as 3.0. */
    if (length > 2 && !strcmp(text + length - 2, ".0"))
        length -= 2;
    snprintf(cell, sizeof(cell), "%.*s", (int)length, text);

    if (!*cell && !column->optional)
        return error_set(err, "it has no %s", column->name);
    if (*cell && !text_to_u64(cell, &value))
        return error_set(err, "%s is \"%.40s\", which is not a whole number in plain digits", column->name, cell);
    if (column->size < sizeof(value) && value > UINT32_MAX)
        return error_set(err, "%s is too large: %.40s", column->name, cell);
    memcpy((char *)row + column->offset, &value, column->size);
    return true;
}

static bool read_row(struct loader *loader, struct error *err)
{
    struct profile *profile = &loader->profile;
    struct profile_row row = {0};

    if (loader->table.count > loader->header_cells)
        return error_set(err, "it has more cells than the header");
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (!read_cell(loader, i, &row, err))
            return false;
    }
    row.desc = key_of(row.desc);

    /* Wine's own d3d12 answers 0 for what it refuses. */
    if (!row.footprint.size || row.footprint.size == PROFILE_REFUSED)
        row.footprint = (struct footprint){PROFILE_REFUSED, 0};
    else if (row.footprint.size > PROFILE_ROW_SIZE_LIMIT)
        return error_set(err, "the size is above the limit of %s", text_bytes(PROFILE_ROW_SIZE_LIMIT).text);
    else if (!is_power_of_two(row.footprint.alignment) || row.footprint.alignment > ROW_ALIGNMENT_LIMIT)
        return error_set(err, "the alignment %" PRIu64 " is not a power of two up to %s", row.footprint.alignment,
                         text_bytes(ROW_ALIGNMENT_LIMIT).text);

    if (profile->count == loader->capacity) {
        loader->capacity = 2 * loader->capacity + 64;
        struct profile_row *rows = realloc(profile->rows, loader->capacity * sizeof(row));
        if (!rows)
            return error_set(err, "out of memory");
        profile->rows = rows;
    }
    profile->rows[profile->count++] = row;
    return true;
}

static struct footprint larger_answer(struct footprint a, struct footprint b)
{
    struct footprint larger = footprint_max(a, b);
    return larger.size == PROFILE_REFUSED ? (struct footprint){PROFILE_REFUSED, 0} : larger;
}

void profile_sort(struct profile *profile)
{
    size_t kept = 0;

    if (profile->count)
        qsort(profile->rows, profile->count, sizeof(*profile->rows), compare_rows);
    for (size_t i = 0; i < profile->count; i++) {
        if (kept && !compare_rows(&profile->rows[kept - 1], &profile->rows[i]))
            profile->rows[kept - 1].footprint =
                larger_answer(profile->rows[kept - 1].footprint, profile->rows[i].footprint);
        else
            profile->rows[kept++] = profile->rows[i];
    }
    profile->count = kept;
}

/* Among the rows, "#N/A" and the like are a spreadsheet's errors. */
static bool is_comment(const struct loader *loader)
{
    const char *first = loader->table.cells[0];
    return first[0] == '#' && !(loader->header_cells && loader->table.count > 1 && first[1] >= 'A' && first[1] <= 'Z');
}

static bool parse(struct loader *loader, char *text, struct error *err)
{
    struct table *table = &loader->table;

    if (!read_settings(&loader->profile.features, text, err))
        return false;
    bool has_table = table_open(table, text, "desc_alignment") || table_open(table, text, "dimension");
    while (has_table && table_next_row(table, err)) {
        if (is_comment(loader))
            continue;
        if (!loader->header_cells || table_find(table, "dimension") >= 0) {
            if (!try_header(loader, err))
                return false;
        } else if (!read_row(loader, err)) {
            return error_prefix(err, "line %" PRIu64, table->line);
        }
    }
    if (!error_is_set(err) && !loader->header_cells)
        return error_set(err, "it has no header that names dimension, desc_alignment, width and the other columns");
    return !error_is_set(err);
}

bool profile_parse(struct profile *profile, char *text, struct error *err)
{
    struct loader loader = {0};
    bool ok = parse(&loader, text, err);

    *profile = loader.profile;
    if (ok)
        profile_sort(profile);
    else
        profile_free(profile);
    return ok;
}

bool profile_load(struct profile *profile, const char *path, struct error *err)
{
    char *text = file_read_text(path, PROFILE_SIZE_LIMIT, err);

    *profile = (struct profile){0};
    bool ok = text && (profile_parse(profile, text, err) || error_prefix(err, "cannot read the profile %s", path));
    free(text);
    return ok;
}

const struct footprint *profile_find(const struct profile *profile, const struct resource_desc *desc)
{
    struct profile_row key = {.desc = key_of(*desc)};
    const struct profile_row *row =
        profile->count ? bsearch(&key, profile->rows, profile->count, sizeof(key), compare_rows) : NULL;

    return row ? &row->footprint : NULL;
}

void profile_free(struct profile *profile)
{
    free(profile->rows);
    *profile = (struct profile){0};
}

struct profile_line profile_version_line(int version)
{
    struct profile_line line;
    snprintf(line.text, sizeof(line.text), "# %s: %d\n", VERSION_KEY, version);
    return line;
}

struct profile_line profile_setting_line(const char *key, const char *value)
{
    struct profile_line line;
    int length = snprintf(line.text, sizeof(line.text), "# %.60s: %.300s\n", key, value);

    /* A separator would start a new cell in a spreadsheet, where text can be a formula. */
    for (char *at = line.text; at < line.text + length - 1; at++) {
        if ((unsigned char)*at < ' ' || strchr(",;|\"", *at))
            *at = ' ';
    }
    return line;
}

struct profile_line profile_feature_line(enum feature feature, uint32_t level)
{
    char digits[16];

    snprintf(digits, sizeof(digits), feature == FEATURE_LEVEL || feature == FEATURE_SHADER_MODEL ? "%#x" : "%u", level);
    return profile_setting_line(feature_kind(feature)->key, digits);
}

static void add_cell(struct profile_line *line, size_t column, const char *text)
{
    size_t length = strlen(line->text);
    snprintf(line->text + length, sizeof(line->text) - length, "%s%c", text,
             column + 1 < COUNT_OF(columns) ? '\t' : '\n');
}

struct profile_line profile_header_line(void)
{
    struct profile_line line = {0};

    for (size_t i = 0; i < COUNT_OF(columns); i++)
        add_cell(&line, i, columns[i].name);
    return line;
}

struct profile_line profile_row_line(const struct profile_row *row)
{
    struct profile_row written = *row;
    struct profile_line line = {0};

    /* A refusal is written as 0, which a spreadsheet does not round. */
    if (written.footprint.size == PROFILE_REFUSED)
        written.footprint = (struct footprint){0};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        uint64_t value = 0;
        char digits[24];
        memcpy(&value, (const char *)&written + columns[i].offset, columns[i].size);
        snprintf(digits, sizeof(digits), "%" PRIu64, value);
        add_cell(&line, i, digits);
    }
    return line;
}
