#include "unit.h"

#include "decode/etw/etw.h"
#include "os/file.h"
#include "os/output.h"
#include "os/path.h"
#include "os/scratch.h"

#define MANIFEST "tests/data/markers/game.man"
#define GUID_BYTES "\2\0\0\0\x11\x11\x22\x22\1\2\3\4\5\6\7\x08"
#define GUID_TEXT "00000002-1111-2222-0102-030405060708"
#define BYTES(literal) cursor_over(literal, sizeof(literal) - 1)
#define EVENT(...) ((struct etw_event){.provider = GUID_BYTES, __VA_ARGS__})
#define IN_PROVIDER(body) "<events><provider guid='" GUID_TEXT "'>\n" body "</provider></events>"
#define IN_TEMPLATE(body) IN_PROVIDER("<templates><template tid='t'>" body "</template></templates>")

static struct etw_schemas schemas;
static struct etw_text text;

static int clear(void **state)
{
    (void)state;
    etw_schemas_free(&schemas);
    etw_text_free(&text);
    return 0;
}

static void check(struct etw_event event, const char *name, const char *fields)
{
    etw_decode(&schemas, &event, &text);
    assert_string_equal(text.name.items, name);
    assert_string_equal(text.fields.items, fields);
}

/* `layout` is the metadata of the fields. */
static void check_logged(struct cursor layout, struct cursor payload, const char *fields)
{
    struct buffer metadata = {0};

    buffer_add(&metadata, &(uint16_t){layout.size + 6}, sizeof(uint16_t));
    buffer_add(&metadata, "\x81\1E", 4); /* two tags */
    buffer_add(&metadata, layout.data, layout.size);
    check(EVENT(.event_metadata = cursor_over(metadata.items, metadata.count), .payload = payload), "E", fields);
    array_free(&metadata);
}

static bool load(const void *content, size_t size, struct error *err)
{
    struct scratch scratch;

    assert_true(scratch_open(&scratch, err));
    char *path = path_join(scratch.path, "a.man");
    bool loaded = output_save(path, content, size, err) && etw_schemas_load_manifest(&schemas, path, err);
    free(path);
    scratch_close(&scratch);
    return loaded;
}

static void test_events_without_a_schema(void **state)
{
    (void)state;
    check(EVENT(.is_string = true, .payload = BYTES("H\0i\0\0\0")), "Hi", "");
    assert_string_equal(text.provider.items, GUID_TEXT);
    check(EVENT(.payload = BYTES("Begin Present\0")), "Begin Present", "");
    check(EVENT(.payload = BYTES("G\0o\0\0\0"), .opcode = 1), "Go", "");
    assert_int_equal(text.role, ETW_BEGIN);
    check(EVENT(.id = 7, .payload = BYTES("A\0\0\0"), .opcode = 2), "event 7", "data=41000000");
    assert_int_equal(text.role, ETW_END);
    check(EVENT(.id = 7, .payload = BYTES("\x78\x56\x34\x12\xf6\x7f\0\0")), "event 7", "data=78563412f67f0000");
    check(EVENT(.id = 7, .provider_metadata = BYTES("\7\0Game\0")), "event 7", "");
    assert_string_equal(text.provider.items, "Game");
}

static void test_tracelogging_types(void **state)
{
    (void)state;
    check_logged(BYTES("a\0\1b\0\2c\0\26d\0\27"), BYTES("x\0\0\0y\0\2\0z\0\1\0w"), "a=x, b=y, c=z, d=w");
    check_logged(BYTES("a\0\3b\0\4c\0\5d\0\6"), BYTES("\x80\x80\xfe\xff\xfe\xff"), "a=-128, b=128, c=-2, d=65534");
    check_logged(BYTES("a\0\7b\0\10"), BYTES("\xff\xff\xff\xff\xff\xff\xff\xff"), "a=-1, b=4294967295");
    check_logged(BYTES("a\0\11b\0\12"), BYTES("\0\0\0\0\0\0\0\x80\0\0\0\0\0\0\0\x80"),
                 "a=-9223372036854775808, b=9223372036854775808");
    check_logged(BYTES("a\0\13b\0\14c\0\15"), BYTES("\xcd\xcc\xcc\x3d\0\0\0\0\0\0\xf8\x3f\2\0\0\0"),
                 "a=0.1, b=1.5, c=true");
    check_logged(BYTES("a\0\16b\0\31c\0\17"), BYTES("\2\0\xab\1\0\0" GUID_BYTES), "a=ab01, b=, c=" GUID_TEXT);
    check_logged(BYTES("a\0\21b\0\22"),
                 BYTES("\x70\x10\xfa\x4d\x8b\xa5\xd7\x01\xe5\7\11\0\4\0\11\0\16\0\73\0\43\0\x1f\3"),
                 "a=2021-09-09T14:59:35.799, b=2021-09-09T14:59:35.799");
    check_logged(BYTES("a\0\23b\0\24c\0\25"), BYTES("\1\1\0\0\0\0\0\5\22\0\0\0\xff\0\0\0\0\0\0\0\1\0\0\0"),
                 "a=S-1-5-18, b=0xff, c=0x100000000");
    check_logged(BYTES("a\0\x84\3b\0\x84\x82\x81\1c\0\x84\4"), BYTES("\0M\x10"), "a=false, b=M, c=0x10");
}

static void test_dates_at_the_calendar_s_corners(void **state)
{
    static const struct {
        uint64_t days;
        const char *date;
    } cases[] = {{0, "1601-01-01"},      {1460, "1604-12-31"},   {36523, "1700-12-31"},  {109266, "1900-03-01"},
                 {145790, "2000-02-29"}, {146096, "2000-12-31"}, {146097, "2001-01-01"}, {154862, "2024-12-31"}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t time = cases[i].days * 86400 * 10000000;
        char expected[32];

        snprintf(expected, sizeof(expected), "a=%sT00:00:00.000", cases[i].date);
        check_logged(BYTES("a\0\21"), cursor_over(&time, sizeof(time)), expected);
    }
}

static void test_tracelogging_shapes(void **state)
{
    (void)state;
    check_logged(BYTES("a\0\x44"
                       "b\0\x24\2\0c\0\xc4\2"),
                 BYTES("\1\0\7\10\11\2\0hi"), "a=[7], b=[8, 9], c=hi");
    check_logged(BYTES("s\0\xd8\2x\0\4t\0\x98\1y\0\4z\0\4"), BYTES("\2\0\1\2\3\4\5"),
                 "s=[{x=1, t={y=2}}, {x=3, t={y=4}}], z=5");
    check_logged(BYTES("a\0\x6e\2\0..b\0\4"), BYTES("\1\0\xee\3"), "a=ee, b=3");
    check_logged(BYTES("a\0\4b\0\10c\0\4"), BYTES("\1\2"), "a=1, b=?");
    check_logged(BYTES("a\0\37b\0\4"), BYTES("\1\2"), "a=?");
    check_logged(BYTES("a\0\xb8\1\xff\xff"
                       "b\0\xb8\1\xff\xff"
                       "c\0\xb8\0\xff\xff"),
                 BYTES(""), "a=?");
}

static void test_fields_after_a_long_array(void **state)
{
    float values[41] = {[40] = 1.5F};

    (void)state;
    check_logged(BYTES("a\0\x2b\x28\0b\0\13"), cursor_over(values, sizeof(values)),
                 "a=[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, "
                 "...], b=1.5");
}

static void test_events_of_our_header(void **state)
{
    struct etw_event event =
        EVENT(.provider_metadata = BYTES("\13\0dxparity\0"), .payload = BYTES("Trees\0\0\0\0\0\0\0\xf8\x3f"));

    (void)state;
    event.event_metadata = BYTES("\31\0\0Counter\0Name\0\202\43Value\0\14");
    check(event, "Trees", "");
    assert_true(text.role == ETW_COUNTER && text.value == 1.5);
    event.event_metadata = BYTES("\25\0\0ThreadName\0Name\0\202\43");
    event.payload = BYTES("Render\0");
    check(event, "Render", "");
    assert_int_equal(text.role, ETW_THREAD_NAME);
    event.event_metadata = BYTES("\11\0\0Frame\0");
    event.payload = BYTES("");
    check(event, "Frame", "");
    assert_int_equal(text.role, ETW_FRAME);
    event.provider_metadata = BYTES("\7\0Game\0");
    check(event, "Frame", "");
    assert_int_equal(text.role, ETW_INSTANT);
}

static void test_manifest(void **state)
{
    struct error err = {0};

    (void)state;
    assert_true(etw_schemas_load_manifest(&schemas, MANIFEST, &err));
    check(EVENT(.id = 1), "BeginScene", "");
    assert_string_equal(text.provider.items, "Game & Co");
    check(EVENT(.id = 2), "Shadows", "");
    check(EVENT(.id = 3), "Shadows", "");
    check(EVENT(.id = 4), "Streaming Evict", "");
    check(EVENT(.id = 5, .payload = BYTES("H\0i\0\0\0")), "Hi", "Text=Hi");
    check(EVENT(.id = 5), "Mark", "Text=?");
    check(EVENT(.id = 6, .payload = BYTES("a.dds\0\2\7")), "Loaded texture \"a.dds\" → 100%",
          "Path=a.dds, Kind=texture, Use=read|write|0x2");
    check(EVENT(.id = 6, .payload = BYTES("a\0")), "Loaded ? \"a\" → 100%", "Path=a, Kind=?");
    check(EVENT(.id = 7, .pointer_size = 4, .payload = BYTES("\2\1\xaa\2\xbb\xccxy\0\0\1\xff\x10\0\0\0\5\x40\0\x80")),
          "Mesh",
          "Count=2, Parts=[{Size=1, Bytes=aa}, {Size=2, Bytes=bbcc}], Tag=xy, Pair=[1, -1], Object=0x10, "
          "Result=0x80004005");
    check(EVENT(.id = 8), "BeforeDraw", "");
    check(EVENT(.id = 10, .version = 1), "Old", "");
    check(EVENT(.id = 10, .version = 2), "event 10", "");
    check(EVENT(.id = 10, .version = 3), "New", "");
    check(EVENT(.id = 10, .version = 4, .payload = BYTES("Hello\0")), "event 10", "data=48656c6c6f00");
    check((struct etw_event){.id = 1}, "BeginScene", "");
    check((struct etw_event){.id = 1, .provider = {9}}, "event 1", "");
}

static void test_manifest_in_utf16(void **state)
{
    static const uint16_t wide[] = u"\ufeff" IN_PROVIDER("<events><event value='1' symbol='Tür'/></events>");
    struct error err = {0};

    (void)state;
    assert_true(load(wide, sizeof(wide) - sizeof(*wide), &err));
    check(EVENT(.id = 1), "Tür", "");
}

static void test_bad_manifests(void **state)
{
    static const char *const cases[][2] = {
        {"", "bad XML: no element found"},
        {"<a/>", "is not an instrumentation manifest"},
        {"<a>\n<b></a>", "line 2: bad XML: mismatched tag"},
        {"<a b='c", "bad XML: unclosed token"},
        {"<!DOCTYPE a [<!ENTITY x SYSTEM 'file:///y'>]><a b='&x;'/>", "reference to external entity"},
        {"<a b='&#xd800;'/>", "invalid character number"},
        {"<events><provider guid='{12}'/></events>", "\"{12}\" is not a GUID"},
        {IN_PROVIDER("<events><event value='65536'/></events>"), "line 2: <event> has the value \"65536\""},
        {IN_PROVIDER("<events><event value='1' template='t'/></events>"), "template \"t\", which is not defined"},
        {IN_TEMPLATE("<data name='a' inType='win:Int7'/>"), "unknown inType \"win:Int7\""},
        {IN_TEMPLATE("<data name='a' inType='win:Int8' count='a'/>"), "count \"a\" is neither"},
    };
    struct buffer deep = {0};
    struct error err = {0};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(load(cases[i][0], strlen(cases[i][0]), &err));
        if (!strstr(err.text, cases[i][1]) || !strstr(err.text, "a.man"))
            fail_msg("%s gave: %s", cases[i][0], err.text);
    }
    for (int i = 0; i < 100000; i++)
        buffer_add(&deep, "<a>", 3);
    assert_false(load(deep.items, deep.count, &err));
    assert_non_null(strstr(err.text, "nested more than 64 deep"));
    array_free(&deep);
}

static void test_event_info(void **state)
{
    struct info {
        uint8_t guids[32];
        uint16_t id;
        uint8_t version, rest[13];
        uint32_t source, provider, level, channel, keywords, task, opcode, message, unused[5], count, outer, flags;
        struct {
            uint32_t flags, name;
            uint16_t in_type, out_type;
            uint32_t map;
            uint16_t count, length;
            uint32_t tags;
        } properties[4];
        uint16_t names[4][8];
    } info = {GUID_BYTES, .id = 3, .version = 1, .count = 4, .outer = 3, .names = {u"Game", u"Draw ", u"n", u"v"}};
    const uint32_t first = offsetof(struct info, names), step = sizeof(*info.names), n = first + 2 * step, v = n + step;

    (void)state;
    info.provider = first;
    info.task = first + step;
    memcpy(info.properties,
           (__typeof__(info.properties)){{0, n, 4, .count = 1}, {0x5, v, 3, 1}, {0, n, 2}, {0, v, 6, 17}},
           sizeof(info.properties));
    assert_false(etw_schemas_add_event_info(&schemas, cursor_over(&info, 150)));
    assert_true(etw_schemas_add_event_info(&schemas, cursor_over(&info, sizeof(info))));
    check(EVENT(.id = 3, .version = 1, .payload = BYTES("\2\1\0\xff\0end\0")), "Draw",
          "n=2, v=[{v=0x1}, {v=0xff}], n=end");
    assert_string_equal(text.provider.items, "Game");
    info.properties[3].out_type = 37; /* a pointer to code */
    assert_true(etw_schemas_add_event_info(&schemas, cursor_over(&info, sizeof(info))));
    check(EVENT(.id = 3, .version = 1, .payload = BYTES("\1\20\0\0")), "Draw", "n=1, v=[{v=0x10}], n=");
    info.properties[1].in_type = 1; /* a struct that is its own member */
    assert_false(etw_schemas_add_event_info(&schemas, cursor_over(&info, sizeof(info))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(test_events_without_a_schema, clear),
        cmocka_unit_test_teardown(test_tracelogging_types, clear),
        cmocka_unit_test_teardown(test_dates_at_the_calendar_s_corners, clear),
        cmocka_unit_test_teardown(test_tracelogging_shapes, clear),
        cmocka_unit_test_teardown(test_fields_after_a_long_array, clear),
        cmocka_unit_test_teardown(test_events_of_our_header, clear),
        cmocka_unit_test_teardown(test_manifest, clear),
        cmocka_unit_test_teardown(test_manifest_in_utf16, clear),
        cmocka_unit_test_teardown(test_bad_manifests, clear),
        cmocka_unit_test_teardown(test_event_info, clear),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
