/* The binary form against docs/binary-format.md: its bytes, damage, and stored files. */
#include "tests/forms/common.h"

enum { FIXTURE_BYTES = 478, COOPERATING_BYTES = 435 };

typedef struct bytes {
    uint8_t at[1024];
    size_t size;
} bytes;

static bytes read_file(const char *path, size_t size) {
    bytes file = {.size = size};
    FILE *in = fopen(path, "rb");
    EXPECT(in && fread(file.at, 1, sizeof file.at, in) == file.size);
    if (in)
        fclose(in);
    return file;
}

static bytes read_fixture(void) {
    return read_file(FOLDER "/version1.kcb", FIXTURE_BYTES);
}

/* Parses a copy of exactly the file's size, so that the sanitizers see any read past it. */
static kernel_module *decode(const bytes *file) {
    void *copy = memcpy(malloc(file->size), file->at, file->size);
    kernel_module *module = kernel_module_parse(copy, file->size, "t.kcb");
    free(copy);
    return module;
}

static void repair_header(bytes *file) {
    uint32_t crc = UINT32_MAX;
    for (size_t bit = 8 * (size_t)16; bit < 8 * file->size; bit++)
        crc = (crc ^ file->at[bit / 8] >> bit % 8) & 1 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
    for (int i = 0; i < 4; i++) {
        file->at[8 + i] = (uint8_t)(file->size >> 8 * i);
        file->at[12 + i] = (uint8_t)(~crc >> 8 * i);
    }
}

static bytes with_header(const char *body, size_t size) {
    bytes file = {"\x89KCB\r\n\x1a\n\0\0\0\0\0\0\0\0\1\0\0\0", 20 + size};
    memcpy(file.at + 20, body, size);
    repair_header(&file);
    return file;
}

#define BODY(literal) literal, sizeof(literal) - 1

static void the_bytes_are_as_documented(void) {
    bytes expected = with_header(BODY("\5t.kca\1"
                                      "\1k\1\0\1"
                                      "\1\1a\x0a\1\0\1\0"
                                      "\3\x10\5\xac\2\x14\5"
                                      "\2\2\1\3"));
    kernel_module *module = required(parse("kernel k(a: f32[])\n    300 drop\nend"));
    size_t size;
    void *actual = kernel_module_binary(module, &size);
    EXPECT(size == expected.size && memcmp(actual, expected.at, size) == 0);
    free(actual);
    kernel_module_free(module);
}

static void arrays_and_their_operands_are_as_documented(void) {
    bytes expected = with_header(BODY("\5t.kca\1"
                                      "\1k\1\0\1"
                                      "\2\1t\x0a\2\x81\2\xac\2"
                                      "\1c\3\1\x80\2\1\0\xfe\xff\2\0"
                                      "\5\x3a\2\1\x20\xda\x42\x14\5"
                                      "\5\1"));
    kernel_module *module =
        required(parse("kernel k() local t: f32[2, 300] constant c: i16[2] = 1 -2 "
                       "fence acquire system lane_id group_scan mul drop end"));
    size_t size;
    void *actual = kernel_module_binary(module, &size);
    EXPECT(size == expected.size && memcmp(actual, expected.at, size) == 0);
    free(actual);
    kernel_module_free(module);
}

static int32_t twice(int32_t x) {
    return 2 * x;
}

static void keep_line(void *user, const char *line) {
    snprintf(user, 128, "%s", line);
}

static void the_stored_version_1_file_runs(void) {
    kernel_module *module = required(kernel_module_load(FOLDER "/version1.kcb"));
    kernel_module *assembled = required(kernel_module_load(FOLDER "/version1.kca"));
    EXPECT(same_binary(module, assembled));
    kernel_module_free(assembled);

    kernel_instance *kernel = interpreted(module);
    float m[2][3] = {{1, 2, 3}, {4, 5, 6}};
    uint16_t half = 0x3e00, brain = 0x4000; /* 1.5 and 2 */
    double out[6] = {0}, expected[6] = {-4, 6, 42, 3.5, 5, 1.5};
    const int64_t ones[] = {1, 1, 1, 1, 1, 1};
    char line[128] = "";
    kernel_set_print(kernel, keep_line, line);
    EXPECT_OK(kernel_bind_array(kernel, "m", kernel_view_2d(KERNEL_F32, m, 2, 3)));
    EXPECT_OK(kernel_bind_array(kernel, "half", kernel_view_1d(KERNEL_F16, &half, 1)));
    EXPECT_OK(kernel_bind_array(kernel, "brain", kernel_view_nd(KERNEL_BF16, &brain, 6, ones)));
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_F64, out, 6)));
    EXPECT_OK(
        kernel_bind_function(kernel, "twice", (kernel_host_function)twice, KERNEL_ANY_THREAD));
    EXPECT_OK(kernel_bind_int(kernel, "n", 1));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
    EXPECT(ran_on(kernel, "vm"));
    for (size_t i = 0; i < COUNT(out); i++)
        EXPECT(out[i] == expected[i]);
    EXPECT_TEXT(line, "true -128 -300 -70000 65535 4000000000 18446744073709551615 0.25 -2.5 {}");

    EXPECT_OK(kernel_bind_int(kernel, "n", 0));
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_ASSERT, "n is \"zero\"");
    EXPECT_CONTAINS(kernel_last_error()->message, "fixture é.py:201");
    kernel_free(kernel);
}

static void the_stored_cooperating_file_runs(void) {
    kernel_module *module = required(kernel_module_load(FOLDER "/cooperating.kcb"));
    kernel_module *assembled = required(kernel_module_load(FOLDER "/cooperating.kca"));
    EXPECT(same_binary(module, assembled));
    kernel_module_free(assembled);

    kernel_instance *kernel = interpreted(module);
    int32_t out[6] = {0}, expected[6] = {-20 + 3, 0 + 1 + 2 + 3, 4 * 7, 0xa, 1 + 4, 9};
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_I32, out, 6)));
    EXPECT_OK(kernel_bind_local(kernel, "spare", 1, (int64_t[]){1}));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(4)));
    EXPECT(ran_on(kernel, "vm"));
    for (size_t i = 0; i < COUNT(out); i++)
        EXPECT_INT(out[i], expected[i]);
    kernel_free(kernel);
}

/* tests/context checks the streams against their definition. This pins their last bits too. */
static void the_stored_random_file_gives_the_numbers_it_always_has(void) {
    kernel_instance *kernel = interpreted(required(kernel_module_load(FOLDER "/random.kcb")));
    uint64_t words[2];
    float single[3], single_before[] = {0x1.2210acp-2F, -0x1.40f41ep-3F, 0x1.ecb278p-4F};
    double wide[3],
        wide_before[] = {0x1.bf8b997d58102p-1, -0x1.b543a4d365d3dp-3, 0x1.0a22da7bae516p+0};
    EXPECT_OK(kernel_bind_array(kernel, "words", kernel_view_1d(KERNEL_U64, words, 2)));
    EXPECT_OK(kernel_bind_array(kernel, "single", kernel_view_1d(KERNEL_F32, single, 3)));
    EXPECT_OK(kernel_bind_array(kernel, "wide", kernel_view_1d(KERNEL_F64, wide, 3)));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
    EXPECT(words[0] == 0xe169c58d6627e8d5 && words[1] == 0x9b00dbd8bc57ac4c);
    for (size_t i = 0; i < COUNT(wide); i++)
        EXPECT(single[i] == single_before[i] && wide[i] == wide_before[i]);
    kernel_free(kernel);
}

static void every_truncation_is_named(void) {
    bytes file = read_fixture();
    while (--file.size > 0)
        EXPECT_ERROR(status_of(decode(&file)), KERNEL_ERROR_MODULE,
                     "t.kcb: the module is truncated");
}

static void every_damaged_byte_is_named(void) {
    bytes file = read_fixture();
    for (size_t i = 0; i < file.size; i++) {
        for (int flip = 1; flip < 256; flip++) {
            file.at[i] ^= flip;
            EXPECT_ERROR(status_of(decode(&file)), KERNEL_ERROR_MODULE, "the module is damaged");
            file.at[i] ^= flip;
        }
    }
    file.size++;
    EXPECT_ERROR(status_of(decode(&file)), KERNEL_ERROR_MODULE, "the module is damaged");
}

static void a_newer_version_is_named(void) {
    bytes file = read_fixture();
    file.at[16] = 2;
    repair_header(&file);
    EXPECT_ERROR(status_of(decode(&file)), KERNEL_ERROR_MODULE, "format version 2");
}

static void malformed_bodies_are_named(void) {
    static const struct {
        const char *body;
        size_t size;
        const char *part;
    } cases[] = {
        {BODY(""), "ends in the middle"},
        {BODY("\0\xff\xff\xff\xff\x0f"), "a count of 4294967295"},
        {BODY("\0\xff\xff\xff\xff\x1f"), "too large"},
        {BODY("\0\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80"), "too large"},
        {BODY("\1\0\0"), "zero byte"},
        {BODY("\0\0\0"), "more follows"},
        {BODY("\0\1\1k\3\0\0\0\0\0\1\5\1\0"), "too large"},
        {BODY("\0\1\1k\1\2\0\0\0\0\1\5\1\0"), "too large"},
        {BODY("\0\1\1k\1\0\0\0\0\0\1\0\1\0"), "opcode 0x00 is unknown"},
        {BODY("\0\1\1k\1\0\0\0\0\0\1\5\0\0"), "empty run"},
        {BODY("\0\1\1k\1\0\0\0\0\0\1\5\2\0"), "too large"},
        {BODY("\0\1\1k\1\0\0\0\0\0\2\x11\7\5\2\0"), "names variable 7"},
        {BODY("\0\1\1k\1\0\0\1\1a\1\1\7\1\0\1\5\1\0"), "a type that does not exist"},
        {BODY("\0\1\1k\1\0\0\1\1a\1\1\x83\1\1\0\1\5\1\0"), "a type that does not exist"},
        {BODY("\0\1\1k\1\0\0\1\1a\1\7\x81\1\1\0\1\5\1\0"), "has rank 7"},
        {BODY("\0\1\1k\1\0\0\1\1a\1\1\x81\0\1\0\1\5\1\0"), "an extent of 0"},
        {BODY("\0\1\1k\1\0\0\1\1a\1\1\x81\1\0\0\1\5\1\0"), "among the last parameters"},
        {BODY("\0\1\1k\1\0\0\2\1a\1\1\x81\1\1b\1\0\2\0\1\5\1\0"), "among the last parameters"},
        {BODY("\0\1\1k\0\0\0\1\1a\1\1\x81\1\1\0\1\5\1\0"), "only a kernel can"},
        {BODY("\0\1\1k\1\0\0\1\1a\1\1\x80\x7f\1\0\1\5\1\0"), "larger than the bytes that are left"},
        {BODY("\0\1\1k\1\0\0\1\1a\1\1\x80\1\2\1\0\1\5\1\0"), "neither true nor false"},
        {BODY("\0\1\1k\1\0\0\0\0\0\2\x3a\3\0\5\2\0"), "an order or a scope"},
        {BODY("\0\1\1k\1\0\0\0\0\0\2\x3a\0\x80\2\5\2\0"), "an order or a scope"},
        {BODY("\0\1\1k\1\0\0\0\0\0\4\x20\xda\x41\x14\5\4\0"), "combines with add"},
        {BODY("\0\1\1k\1\0\0\0\0\0\4\x20\xda\x09\1\x14\5\4\0"), "names function 1"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        bytes file = with_header(cases[i].body, cases[i].size);
        EXPECT_ERROR(status_of(decode(&file)), KERNEL_ERROR_MODULE, cases[i].part);
    }
}

static void mutate(bytes *file, uint64_t *state) {
    size_t at = 20 + random_bits(state) % (file->size - 21);
    uint64_t choice = random_bits(state);
    if (choice % 8 == 0)
        memmove(file->at + at, file->at + at + 1, --file->size - at);
    else if (choice % 8 == 1)
        memmove(file->at + at + 1, file->at + at, file->size++ - at);
    else
        file->at[at] = (uint8_t)(choice % 2 ? choice >> 8 : (choice >> 8) % 16);
}

static void try_mutants(bytes original, int trials) {
    uint64_t state = 3;
    int accepted = 0;
    for (int trial = 0; trial < trials; trial++) {
        bytes file = original;
        for (int i = 0; i <= trial % 3; i++)
            mutate(&file, &state);
        repair_header(&file);
        kernel_module *module = decode(&file);
        if (module)
            expect_round_trip(module);
        else
            EXPECT_INT(kernel_last_error()->status, KERNEL_ERROR_MODULE);
        accepted += module != NULL;
        kernel_module_free(module);
    }
    EXPECT(accepted > trials / 40);
}

static void mutants_with_a_right_checksum_are_refused_or_round_trip(void) {
    try_mutants(read_fixture(), 40000);
    try_mutants(read_file(FOLDER "/cooperating.kcb", COOPERATING_BYTES), 30000);
}

TEST_MAIN(TEST(the_bytes_are_as_documented), TEST(the_stored_version_1_file_runs),
          TEST(arrays_and_their_operands_are_as_documented), TEST(the_stored_cooperating_file_runs),
          TEST(the_stored_random_file_gives_the_numbers_it_always_has),
          TEST(every_truncation_is_named), TEST(every_damaged_byte_is_named),
          TEST(a_newer_version_is_named), TEST(malformed_bodies_are_named),
          TEST(mutants_with_a_right_checksum_are_refused_or_round_trip))
