#include "decode/etw/fields.h"

#include "decode/append.h"

#include <float.h>

#define ELEMENTS_SHOWN 32
#define NAME_LIMIT 128
#define TEXT_LIMIT (256 * KIB)
#define PRINTF_COST 96   /* a call takes as long as making this many bytes of other text */
#define STEPS_PER_BYTE 4 /* arrays of empty structs take no bytes, so the payload's size alone is no bound */

struct walk {
    struct etw_text *result;
    struct buffer *text; /* its fields */
    struct cursor in;
    const struct etw_field *fields;
    size_t pointer_size, steps_left;
    uint64_t cost;
    bool is_cut; /* in an element that is not shown */
    struct etw_values *values;
    uint32_t numbers[ETW_FIELD_LIMIT]; /* what each field held last, for the extents of later ones */
};

static bool is_wide(const struct etw_field *field)
{
    return field->type == ETW_TYPE_WIDE_STRING || field->type == ETW_TYPE_COUNTED_WIDE_STRING ||
           field->type == ETW_TYPE_U16 || field->type == ETW_TYPE_I16;
}

static bool is_character(const struct etw_field *field)
{
    return field->style == ETW_STYLE_CHARACTER && field->type >= ETW_TYPE_I8 && field->type <= ETW_TYPE_U16;
}

bool etw_field_is_string(const struct etw_field *field)
{
    if (field->count.kind != ETW_EXTENT_NONE)
        return is_character(field);
    return field->type == ETW_TYPE_WIDE_STRING || field->type == ETW_TYPE_STRING ||
           field->type == ETW_TYPE_COUNTED_WIDE_STRING || field->type == ETW_TYPE_COUNTED_STRING;
}

static uint32_t read_extent(struct walk *walk, struct etw_extent extent)
{
    if (extent.kind == ETW_EXTENT_PREFIXED)
        return cursor_u16(&walk->in);
    return extent.kind == ETW_EXTENT_FIELD ? walk->numbers[extent.value] : extent.value;
}

static void append_characters(struct walk *walk, const struct etw_field *field, uint32_t count)
{
    enum unit unit = is_wide(field) ? UNIT_WIDE : UNIT_NARROW;

    append_string(walk->text, cursor_take_items(&walk->in, count, unit), unit);
}

static const char *map_name(const struct etw_map *map, uint64_t value)
{
    for (size_t low = 0, high = map->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (map->items[middle].value == value)
            return map->items[middle].name;
        if (map->items[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static void append_prefixed_hex(struct buffer *text, uint64_t value)
{
    append_text(text, "0x");
    append_hex(text, value, 1);
}

/* False if the map has no words for the value. */
static bool append_mapped(struct buffer *text, const struct etw_map *map, uint64_t value)
{
    const char *name = map_name(map, value), *separator = "";
    uint64_t unnamed = value;

    if (name) {
        append_text(text, name);
        return true;
    }
    for (uint64_t left = map->of_bits ? value : 0; left; left &= left - 1) {
        if ((name = map_name(map, left & -left))) {
            append_text(text, separator);
            append_text(text, name);
            separator = "|";
            unnamed &= ~(left & -left);
        }
    }
    if (unnamed && unnamed != value) {
        append_text(text, separator);
        append_prefixed_hex(text, unnamed);
    }
    return unnamed != value;
}

static void append_integer(struct walk *walk, const struct etw_field *field, size_t size, enum etw_style style)
{
    uint64_t value = cursor_uint(&walk->in, size), sign = UINT64_C(1) << (size * 8 - 1);
    bool is_signed = field->type <= ETW_TYPE_I64 && (field->type - ETW_TYPE_I8) % 2 == 0;

    walk->numbers[field - walk->fields] = min_u64(value, UINT32_MAX);
    if (field->map && append_mapped(walk->text, field->map, value))
        return;
    if (style == ETW_STYLE_BOOL) {
        append_text(walk->text, value ? "true" : "false");
    } else if (style == ETW_STYLE_HEX) {
        append_prefixed_hex(walk->text, value);
    } else if (is_signed && value & sign) {
        append_text(walk->text, "-");
        append_decimal(walk->text, sign - (value ^ sign));
    } else {
        append_decimal(walk->text, value);
    }
}

static bool pays_for_printf(struct walk *walk)
{
    walk->cost += walk->is_cut ? 0 : PRINTF_COST;
    return !walk->is_cut;
}

static void append_real(struct walk *walk, bool is_double)
{
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } value = {cursor_uint(&walk->in, is_double ? sizeof(double) : sizeof(float))};
    char digits[32];

    if (!pays_for_printf(walk))
        return;
    snprintf(digits, sizeof(digits), "%.*g", is_double ? DBL_DIG : FLT_DIG + 1, is_double ? value.wide : value.narrow);
    append_text(walk->text, digits);
}

/* In the order of a SYSTEMTIME. */
struct date {
    uint16_t year, month, weekday, day, hour, minute, second, millisecond;
};

static void append_date(struct walk *walk, struct date date)
{
    if (pays_for_printf(walk))
        buffer_format(walk->text, "%04u-%02u-%02uT%02u:%02u:%02u.%03u", date.year, date.month, date.day, date.hour,
                      date.minute, date.second, date.millisecond);
}

static unsigned days_in_month(unsigned year, unsigned month)
{
    static const uint8_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

    return days[month - 1] + (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

/* A FILETIME counts 100 ns from 1601, which starts one of the calendar's cycles of 400 years. */
static struct date date_of_filetime(uint64_t time)
{
    /* The last century of a cycle, and the last year of four, are a day longer. */
    static const struct {
        unsigned years, days, most;
    } periods[] = {{100, 36524, 3}, {4, 1461, 24}, {1, 365, 3}};
    const uint64_t cycle_days = 146097, ms = time / 10000, seconds = ms / 1000;
    uint64_t days = seconds / 86400;
    struct date date = {
        1601 + days / cycle_days * 400, 1, 0, 0, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60, ms % 1000};

    days %= cycle_days;
    for (size_t i = 0; i < COUNT_OF(periods); i++) {
        uint64_t passed = min_u64(days / periods[i].days, periods[i].most);
        date.year += passed * periods[i].years;
        days -= passed * periods[i].days;
    }
    for (; days >= days_in_month(date.year, date.month); date.month++)
        days -= days_in_month(date.year, date.month);
    date.day = days + 1;
    return date;
}

static void append_sid(struct buffer *text, struct cursor *in)
{
    uint8_t revision = cursor_u8(in), parts = cursor_u8(in);

    append_text(text, "S-");
    append_decimal(text, revision);
    append_text(text, "-");
    append_decimal(text, __builtin_bswap64(cursor_uint(in, 6)) >> 16);
    while (parts-- && !in->overrun) {
        append_text(text, "-");
        append_decimal(text, cursor_u32(in));
    }
}

/* False for a type that is unknown, and so is its size. */
static bool append_scalar(struct walk *walk, const struct etw_field *field)
{
    struct buffer *text = walk->text;
    struct cursor *in = &walk->in;
    enum unit unit = is_wide(field) ? UNIT_WIDE : UNIT_NARROW;
    const uint8_t *bytes;
    struct date date;

    switch (field->type) {
    case ETW_TYPE_NOTHING:
        return true;
    case ETW_TYPE_WIDE_STRING:
    case ETW_TYPE_STRING:
        if (field->length.kind != ETW_EXTENT_NONE)
            append_characters(walk, field, read_extent(walk, field->length));
        else if (cursor_left(in))
            append_string(text, take_string(in, unit), unit);
        else
            return false;
        return true;
    case ETW_TYPE_COUNTED_WIDE_STRING:
    case ETW_TYPE_COUNTED_STRING:
        append_string(text, cursor_take(in, cursor_u16(in)), unit);
        return true;
    case ETW_TYPE_I8 ... ETW_TYPE_U64:
        if (is_character(field))
            append_characters(walk, field, 1);
        else
            append_integer(walk, field, (size_t)1 << (field->type - ETW_TYPE_I8) / 2, field->style);
        return true;
    case ETW_TYPE_BOOL:
        append_integer(walk, field, sizeof(uint32_t), ETW_STYLE_BOOL);
        return true;
    case ETW_TYPE_HEX32:
    case ETW_TYPE_HEX64:
        append_integer(walk, field, field->type == ETW_TYPE_HEX32 ? sizeof(uint32_t) : sizeof(uint64_t), ETW_STYLE_HEX);
        return true;
    case ETW_TYPE_POINTER:
        append_integer(walk, field, walk->pointer_size, ETW_STYLE_HEX);
        return true;
    case ETW_TYPE_FLOAT:
    case ETW_TYPE_DOUBLE:
        append_real(walk, field->type == ETW_TYPE_DOUBLE);
        return true;
    case ETW_TYPE_BINARY:
        append_bytes(text, cursor_take(in, read_extent(walk, field->length)));
        return true;
    case ETW_TYPE_COUNTED_BINARY:
        append_bytes(text, cursor_take(in, cursor_u16(in)));
        return true;
    case ETW_TYPE_GUID:
        if ((bytes = cursor_bytes(in, GUID_SIZE)))
            append_guid(text, bytes);
        return true;
    case ETW_TYPE_FILETIME:
        append_date(walk, date_of_filetime(cursor_u64(in)));
        return true;
    case ETW_TYPE_SYSTEMTIME:
        if ((bytes = cursor_bytes(in, sizeof(date))))
            append_date(walk, *(struct date *)memcpy(&date, bytes, sizeof(date)));
        return true;
    case ETW_TYPE_SID:
        append_sid(text, in);
        return true;
    default:
        return false;
    }
}

static void drop_text(struct walk *walk, size_t from)
{
    walk->cost += walk->text->count - from;
    walk->text->count = from;
}

static bool append_fields(struct walk *walk, const struct etw_field *first, size_t count, bool is_top);

static bool append_element(struct walk *walk, const struct etw_field *field)
{
    if (!walk->steps_left-- || walk->text->count > TEXT_LIMIT)
        return false;
    if (field->type != ETW_TYPE_STRUCT)
        return append_scalar(walk, field);
    append_text(walk->text, "{");
    bool complete = append_fields(walk, field + 1, field->inner, false);
    append_text(walk->text, "}");
    return complete;
}

static bool append_array(struct walk *walk, const struct etw_field *field)
{
    uint32_t count = read_extent(walk, field->count);
    bool was_cut = walk->is_cut;

    if (is_character(field)) {
        append_characters(walk, field, count);
        return true;
    }
    append_text(walk->text, "[");
    for (uint32_t i = 0; i < count; i++) {
        size_t before = walk->text->count;
        walk->is_cut = was_cut || i >= ELEMENTS_SHOWN;
        append_text(walk->text, i ? ", " : "");
        if (!append_element(walk, field) || walk->in.overrun)
            return false;
        if (i >= ELEMENTS_SHOWN)
            drop_text(walk, before);
    }
    walk->is_cut = was_cut;
    append_text(walk->text, count > ELEMENTS_SHOWN ? ", ...]" : "]");
    return true;
}

/* What may be shown when text is hidden: numbers, times, and structs, whose members answer for themselves. An array of
 * small integers is a buffer, and a GUID or a SID may be a session's or a user's. */
static bool is_plain(const struct etw_field *field)
{
    switch (field->type) {
    case ETW_TYPE_I8 ... ETW_TYPE_U16:
        return !is_character(field) && field->count.kind == ETW_EXTENT_NONE;
    case ETW_TYPE_I32 ... ETW_TYPE_BOOL:
    case ETW_TYPE_POINTER:
    case ETW_TYPE_FILETIME:
    case ETW_TYPE_SYSTEMTIME:
    case ETW_TYPE_HEX32:
    case ETW_TYPE_HEX64:
    case ETW_TYPE_STRUCT:
        return true;
    default:
        return false;
    }
}

void etw_text_hide(struct etw_text *text, struct buffer *part, size_t from)
{
    if (!text->hidden || part->count == from)
        return;
    uint32_t number = intern_add(text->hidden, part->items + from, part->count - from);
    text->cost += part->count - from;
    text->has_hidden = true;
    part->count = from;
    append_text(part, "(hidden ");
    append_decimal(part, number);
    append_text(part, ")");
}

static bool append_fields(struct walk *walk, const struct etw_field *first, size_t count, bool is_top)
{
    struct buffer *text = walk->text;

    for (const struct etw_field *field = first; field < first + count; field += 1 + field->inner) {
        append_text(text, field == first ? "" : ", ");
        append_string(text, cursor_over(field->name.data, min_u64(field->name.size, NAME_LIMIT)), UNIT_NARROW);
        append_text(text, "=");

        size_t start = text->count;
        bool read = field->count.kind == ETW_EXTENT_NONE ? append_element(walk, field) : append_array(walk, field);
        if (!read || walk->in.overrun) {
            drop_text(walk, start);
            append_text(text, "?");
            return false;
        }
        if (!is_plain(field) && !walk->is_cut)
            etw_text_hide(walk->result, text, start);
        if (is_top)
            walk->values->items[walk->values->count++] = (struct etw_value){start, text->count - start};
    }
    return true;
}

void etw_fields_append(struct etw_text *text, const struct etw_field *fields, size_t count,
                       const struct etw_event *event, struct etw_values *values)
{
    struct walk walk; /* mostly `numbers`, of which few are in use */

    walk.result = text;
    walk.text = &text->fields;
    walk.in = event->payload;
    walk.fields = fields;
    walk.pointer_size = event->pointer_size == sizeof(uint32_t) ? sizeof(uint32_t) : sizeof(uint64_t);
    walk.steps_left = ETW_FIELD_LIMIT + cursor_left(&walk.in) * STEPS_PER_BYTE;
    walk.cost = 0;
    walk.is_cut = false;
    walk.values = values;
    memset(walk.numbers, 0, count * sizeof(*walk.numbers));
    values->count = 0;
    if (count)
        append_fields(&walk, fields, count, true);
    text->cost += walk.cost;
}
