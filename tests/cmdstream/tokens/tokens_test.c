#include "dp2_builder.h"
#include "dp2_vertex_layout.h"
#include "suite.h"

enum { TLVERTEX = 0x1C4 };

static uint8_t buffer[1024];
static struct dp2_token token;
static struct dp2_error error;

static struct dp2_parser make_parser(uint32_t bytes)
{
    return (struct dp2_parser){.commands = buffer, .bytes = bytes, .fvf = TLVERTEX};
}

static void start_token(uint8_t opcode, uint16_t count)
{
    memset(buffer, 0, sizeof buffer);
    buffer[0] = opcode;
    buffer[1] = 0xCD;
    memcpy(buffer + 2, &count, sizeof count);
}

/* Asserts that the payload is exactly `bytes` long, and that every truncation is an error. */
static void assert_payload_size(uint32_t bytes)
{
    struct dp2_parser parser = make_parser(sizeof buffer);
    ck_assert_msg(dp2_parse_next_token(&parser, &token) && token.bytes == 4 + bytes, "opcode %u", buffer[0]);
    for (uint32_t truncated_size = 1; truncated_size < 4 + bytes; truncated_size++) {
        parser = make_parser(truncated_size);
        if (dp2_parse_next_token(&parser, &token) || parser.ddrval != 0x88760BB8 || !dp2_parser_has_error(&parser))
            ck_abort_msg("opcode %u in %u bytes", buffer[0], truncated_size);
    }
}

/* The size of a zeroed payload, which has no trailing data, is `fixed_bytes` + n * `bytes_per_item`. */
static const struct {
    uint8_t opcode, fixed_bytes, bytes_per_item;
} sizes[] = {{1, 0, 4},   {2, 0, 4},   {3, 0, 8},   {8, 0, 8},   {15, 2, 0},   {16, 2, 0},  {17, 4, 2},  {18, 2, 0},
             {19, 2, 0},  {20, 6, 2},  {21, 2, 0},  {22, 6, 2},  {23, 68, 32}, {24, 0, 64}, {25, 0, 8},  {26, 2, 6},
             {27, 2, 4},  {28, 0, 16}, {29, 0, 8},  {30, 0, 12}, {31, 8, 0},   {32, 0, 8},  {33, 0, 68}, {34, 0, 8},
             {35, 0, 4},  {36, 0, 68}, {38, 0, 36}, {39, 0, 12}, {40, 0, 8},   {41, 0, 8},  {43, 0, 8},  {44, 0, 20},
             {45, 0, 12}, {46, 0, 4},  {47, 0, 4},  {48, 0, 8},  {49, 0, 12},  {50, 0, 8},  {51, 0, 8},  {52, 0, 12},
             {53, 0, 24}, {54, 0, 8},  {55, 0, 4},  {56, 0, 4},  {57, 0, 8},   {58, 0, 12}, {59, 0, 12}, {60, 0, 24},
             {61, 0, 8},  {62, 0, 8},  {63, 0, 48}, {64, 0, 24}, {65, 0, 68},  {66, 0, 20}, {67, 0, 28}, {71, 0, 8},
             {72, 0, 4},  {73, 0, 4},  {74, 0, 8},  {75, 0, 4},  {76, 0, 4},   {77, 0, 8},  {79, 0, 16}, {80, 0, 16},
             {81, 0, 52}, {82, 0, 24}, {83, 0, 8},  {84, 0, 8},  {85, 0, 8},   {86, 0, 4},  {89, 0, 8},  {90, 0, 4},
             {91, 0, 8},  {93, 0, 8},  {94, 0, 8},  {95, 0, 8},  {96, 0, 52},  {97, 0, 12}, {98, 0, 32}};

START_TEST(every_opcode_has_its_size_or_is_unknown)
{
    bool known[256] = {[DP2_OP_EXT] = true, [DP2_OP_CLEAR] = true};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        known[sizes[i].opcode] = true;
        for (uint16_t n = 0; n <= 3; n++) {
            start_token(sizes[i].opcode, n);
            assert_payload_size(sizes[i].fixed_bytes + sizes[i].bytes_per_item * n);
        }
    }
    for (unsigned opcode = 0; opcode < 256; opcode++) {
        struct dp2_parser parser = make_parser(sizeof buffer);
        start_token(opcode, 0);
        ck_assert(dp2_parse_next_token(&parser, &token) == known[opcode]);
        ck_assert(known[opcode] || parser.stop_reason == DP2_STOP_UNKNOWN_OPCODE);
    }
}
END_TEST

START_TEST(trailing_data_follows_each_item)
{
    static const struct {
        uint8_t opcode;
        uint32_t item[3], bytes;
    } cases[] = {{34, {0, 2}, 112},   {34, {0, 3}, 8},    {37, {0, 12}, 12}, {45, {1, 8, 20}, 40}, {48, {0, 3}, 56},
                 {54, {1, 6}, 14},    {57, {0, 1}, 24},   {61, {0, 1}, 24},  {61, {0, 2}, 36},     {61, {0, 3}, 52},
                 {62, {0, 1}, 20},    {62, {0, 3}, 36},   {71, {1, 3}, 32},  {74, {1, 12}, 20},    {77, {0, 2}, 40},
                 {83, {0, 3}, 20},    {93, {0, 2}, 40},   {94, {0, 3}, 20},  {97, {3, 5, 0}, 12},  {97, {3, 5, 1}, 24},
                 {97, {3, 5, 2}, 32}, {97, {3, 5, 3}, 44}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        start_token(cases[i].opcode, 2);
        memcpy(buffer + 4, cases[i].item, sizeof cases[i].item);
        memcpy(buffer + 4 + cases[i].bytes, cases[i].item, sizeof cases[i].item);
        assert_payload_size(2 * cases[i].bytes);
        ck_assert_ptr_eq(dp2_get_next_item(&token, token.items), buffer + 4 + cases[i].bytes);
    }
    start_token(DP2_OP_UPDATEPALETTE, 9);
    buffer[10] = 3;
    assert_payload_size(8 + 12);
}
END_TEST

START_TEST(invalid_sizes_are_errors)
{
    static const struct {
        uint32_t words[4];
        enum dp2_stop_reason stop;
    } cases[] = {{{0x10030, 0, 0x10000000}, DP2_STOP_TRUNCATED_PAYLOAD},
                 {{0x1002D, 1, 0xFFFFFFFC, 4}, DP2_STOP_TRUNCATED_PAYLOAD},
                 {{0xFFFF0021}, DP2_STOP_TRUNCATED_PAYLOAD},
                 {{0x10025, 0, 7}, DP2_STOP_INVALID_SIZE}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct dp2_parser parser = make_parser(sizeof buffer);
        start_token(DP2_OP_RENDERSTATE, 1);
        memcpy(buffer + 12, cases[i].words, sizeof cases[i].words);
        ck_assert(!dp2_parse_remaining_tokens(&parser));
        ck_assert(parser.stop_reason == cases[i].stop && parser.error_offset == 12);
    }
}
END_TEST

START_TEST(clear_with_count_zero_stores_one_rectangle)
{
    for (uint16_t n = 0; n <= 3; n++) {
        start_token(DP2_OP_CLEAR, n);
        assert_payload_size(n == 0 ? 32 : 16 + 16 * n);
        ck_assert_uint_eq(token.item_count, n);
    }
}
END_TEST

START_TEST(inline_vertices_are_aligned_in_memory)
{
    static const uint8_t vertices[96] = {0xAB};
    for (uint32_t phase = 0; phase <= 2; phase += 2) {
        struct dp2_builder builder = {.phase = phase};
        dp2_emit_draw(&builder, DP2_OP_TRIANGLELIST, 1, 0, NULL);
        dp2_emit_inline_draw(&builder, DP2_OP_TRIANGLEFAN_IMM, 1, vertices, 32);
        struct capture_record call =
            dp2_builder_make_call_record(&builder, (struct capture_call){.fvf = TLVERTEX}, NULL);
        struct dp2_parser parser = dp2_make_call_parser(&call);
        ck_assert_mem_eq(call.data, "\x12\0\1\0\0\0\x17\0\1\0", 10);
        ck_assert(dp2_parse_next_token(&parser, &token) && dp2_parse_next_token(&parser, &token));
        ck_assert(token.items == call.data + 16 - phase && token.items[0] == 0xAB && token.item_count == 3);
        ck_assert_uint_eq(parser.offset, 112 - phase);
        ck_assert(!dp2_parse_next_token(&parser, &token) && parser.ddrval == 0);

        call.as.call.fvf = 0;
        parser = dp2_make_call_parser(&call);
        ck_assert(!dp2_parse_remaining_tokens(&parser) && parser.stop_reason == DP2_STOP_INVALID_FVF &&
                  parser.error_offset == 6);
        byte_buffer_free(&builder.commands);
    }
}
END_TEST

START_TEST(execute_buffer_stops_at_exit_and_runtime_tokens)
{
    for (uint8_t opcode = 4; opcode <= 14; opcode++) {
        struct dp2_parser parser = make_parser(24);
        parser.execute_buffer = true;
        start_token(DP2_OP_RENDERSTATE, 1);
        buffer[1] = 16;
        buffer[20] = opcode;
        ck_assert(dp2_parse_remaining_tokens(&parser));
        bool is_executed = opcode == DP2_OP_RENDERSTATE || opcode == DP2_OP_SPAN;
        ck_assert_int_eq(parser.stop_reason, is_executed    ? DP2_STOP_END
                                             : opcode == 11 ? DP2_STOP_EXIT
                                                            : DP2_STOP_RUNTIME_ONLY);
        ck_assert_uint_eq(parser.ddrval, is_executed || opcode == 11 ? 0 : 0x88760BB8);
        ck_assert_uint_eq(parser.error_offset, is_executed || opcode == 11 ? 0 : 20);
    }
}
END_TEST

/* A gap between fields would be lost in a listing. */
static void assert_fields_are_contiguous(const struct dp2_struct_layout *layout, const char *name)
{
    uint32_t end = 0;
    for (const struct dp2_field *field = layout->fields; field && field->name; field++) {
        ck_assert_msg(field->offset == end, "%s.%s", name, field->name);
        end += field->bytes * field->count;
    }
    ck_assert_msg(end == layout->bytes, "%s", name);
}

START_TEST(fields_cover_every_byte)
{
    for (const struct dp2_token_info *info = dp2_tokens; info < dp2_tokens + 256; info++) {
        assert_fields_are_contiguous(&info->payload_header, info->name);
        assert_fields_are_contiguous(&info->item, info->name);
        for (const struct dp2_trailing_data *trailing = info->trailing_data; trailing && trailing->name; trailing++)
            assert_fields_are_contiguous(&trailing->unit, info->name);
    }
}
END_TEST

START_TEST(builder_merges_items_up_to_max_count)
{
    struct dp2_builder builder = {0};
    for (uint32_t i = 0; i < 65537; i++)
        dp2_emit_render_state(&builder, 7, i);
    dp2_emit_clear(&builder, &(struct dp2_clear){0}, NULL, 0);
    dp2_emit_render_state(&builder, 7, 0);
    struct capture_record call = dp2_builder_make_call_record(&builder, (struct capture_call){0}, NULL);
    struct dp2_parser parser = dp2_make_call_parser(&call);
    const uint16_t counts[] = {65535, 2, 0, 1};
    for (int i = 0; i < 4; i++)
        ck_assert(dp2_parse_next_token(&parser, &token) && token.count == counts[i]);
    ck_assert_uint_eq(parser.offset, call.data_bytes);
    byte_buffer_free(&builder.commands);
}
END_TEST

static void assert_element(const struct dp2_vertex_layout *layout, unsigned i, struct dp2_element element,
                           unsigned input)
{
    ck_assert_mem_eq(&layout->elements[i], &element, sizeof element);
    ck_assert_uint_eq(layout->inputs[i], input);
}

START_TEST(fvf_codes_are_decoded)
{
    static const uint32_t bytes[][2] = {{0x002, 12},  {0x1C4, 32},  {0x006, 16},  {0x00E, 32},
                                        {0x100E, 32}, {0x4002, 16}, {0x20F2, 40}, {0x00E40402, 52},
                                        {0x802, 76},  {0, 0},       {0x902, 0},   {0x4004, 0}};
    for (size_t i = 0; i < sizeof bytes / sizeof *bytes; i++)
        ck_assert_uint_eq(dp2_get_fvf_bytes(bytes[i][0]), bytes[i][1]);

    struct dp2_vertex_layout layout;
    ck_assert(dp2_decode_fvf(&layout, 0x100A | 0x80 | 0x100 | 0x30000, &error));
    ck_assert(layout.count == 5 && !layout.transformed && layout.stream_mask == 1);
    assert_element(&layout, 1, (struct dp2_element){0, 12, 1, 0, 1, 0}, 1);
    assert_element(&layout, 2, (struct dp2_element){0, 20, 5, 0, 2, 0}, 2);
    assert_element(&layout, 3, (struct dp2_element){0, 24, 4, 0, 10, 1}, 6);
    assert_element(&layout, 4, (struct dp2_element){0, 28, 0, 0, 5, 0}, 7);
    ck_assert(dp2_decode_fvf(&layout, TLVERTEX, &error) && layout.transformed);
}
END_TEST

START_TEST(directx_8_declarations_are_decoded)
{
    uint32_t words[] = {0x20000000, 0x40020000, 0x50020000, 0x40040005, 0x82000003, 0x3F800000, 0,         0,
                        0x40000000, 0xA1000000, 0xC0000000, 0x20000003, 0x40010008, 0xFFFFFFFF, 0xC0000000};
    struct dp2_vertex_layout layout;
    static struct dp2_declared_constants constants;
    ck_assert(dp2_decode_dx8_declaration(&layout, &constants, (uint8_t *)words, sizeof words, &error));
    ck_assert(layout.count == 3 && layout.stream_mask == 9 && layout.stream_bytes[0] == 24);
    assert_element(&layout, 1, (struct dp2_element){0, 20, 4, 0, 10, 0}, 5);
    assert_element(&layout, 2, (struct dp2_element){3, 0, 1, 0, 5, 1}, 8);
    ck_assert(constants.defined[3] && !constants.defined[4] && constants.values[3][0] == 1 &&
              constants.values[3][3] == 2);

    ck_assert(!dp2_decode_dx8_declaration(&layout, &constants, (uint8_t *)words, 6 * sizeof *words, &error));
    words[1] = 0x4002001F;
    ck_assert(!dp2_decode_dx8_declaration(&layout, &constants, (uint8_t *)words, sizeof words, &error));
}
END_TEST

START_TEST(directx_9_declarations_are_decoded)
{
    struct dp2_element elements[65] = {{0, 0, 3, 0, 9, 0}, {15, 8, 16, 0, 6, 0}, {0xFF, 0, 17}, {16}};
    struct dp2_vertex_layout layout;
    ck_assert(dp2_decode_dx9_declaration(&layout, (uint8_t *)elements, 4, &error));
    ck_assert(layout.count == 2 && layout.transformed && layout.stream_bytes[15] == 16);
    ck_assert(layout.inputs[0] == DP2_INPUT_POSITION && layout.inputs[1] == DP2_INPUT_NONE);
    ck_assert(!dp2_decode_dx9_declaration(&layout, (uint8_t *)&elements[3], 1, &error));
    ck_assert_str_eq(error.message, "vertex element 0: stream 16 exceeds the maximum of 15");
    memset(elements, 0, sizeof elements);
    ck_assert(dp2_decode_dx9_declaration(&layout, (uint8_t *)elements, 64, &error));
    ck_assert(!dp2_decode_dx9_declaration(&layout, (uint8_t *)elements, 65, &error));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_opcode_has_its_size_or_is_unknown);
    tcase_add_test(tests, trailing_data_follows_each_item);
    tcase_add_test(tests, invalid_sizes_are_errors);
    tcase_add_test(tests, clear_with_count_zero_stores_one_rectangle);
    tcase_add_test(tests, inline_vertices_are_aligned_in_memory);
    tcase_add_test(tests, execute_buffer_stops_at_exit_and_runtime_tokens);
    tcase_add_test(tests, fields_cover_every_byte);
    tcase_add_test(tests, builder_merges_items_up_to_max_count);
    tcase_add_test(tests, fvf_codes_are_decoded);
    tcase_add_test(tests, directx_8_declarations_are_decoded);
    tcase_add_test(tests, directx_9_declarations_are_decoded);
}
