#include "capture_writer.h"
#include "dp2_values.h"
#include "suite.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#define HEADER "\211DP2\r\n\x1a\n\1\0\0\0\0\0\0\0"
#define BYTES(literal) (const uint8_t *)(literal), sizeof(literal) - 1

static struct dp2_error error;
static struct capture_raw_record raw;
static struct capture_record record;

/* Reads all records, and returns the final status. */
static enum dp2_status read_all_records(const uint8_t *bytes, size_t size, unsigned *count)
{
    struct capture_reader *reader = capture_open_memory(bytes, size, NULL, &error);
    *count = 0;
    if (!reader)
        return error.status;
    while (capture_read(reader, &raw, &record) == DP2_STATUS_OK)
        ++*count;
    error = *capture_get_error(reader);
    ck_assert_int_eq(capture_read(reader, &raw, &record), error.status);
    capture_close(reader);
    return error.status;
}

START_TEST(call_record_has_documented_bytes)
{
    static const char expected[] = HEADER "DP2 \x2f\0\0\0"
                                          "\1\0\0\0\2\0\0\0\3\0\0\0\1\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\2\0\0\0\6\0\0\0"
                                          "abcdef\0\0xyz\0";
    struct capture_record call = {CAPTURE_DP2, .as.call = {1, 2, 3, 1, 3, 0, 0, 2}, BYTES("abcdef"), BYTES("xyz")};
    struct byte_buffer out = {0};
    struct capture_writer *writer = capture_writer_open_memory(&out, &error);
    ck_assert(capture_write(writer, &call) && capture_writer_finish(writer, &error));
    ck_assert_uint_eq(out.size, sizeof expected - 1);
    ck_assert_mem_eq(out.bytes, expected, out.size);

    struct capture_reader *reader = capture_adopt_memory(out.bytes, out.size, NULL, &error);
    ck_assert_int_eq(capture_read(reader, &raw, &record), DP2_STATUS_OK);
    ck_assert_mem_eq(&record.as.call, &call.as.call, sizeof call.as.call);
    ck_assert(record.data_bytes == 6 && record.vertex_bytes == 3 && raw.offset == 16);
    ck_assert_mem_eq(record.vertices, "xyz", 3);
    ck_assert_int_eq(capture_read(reader, &raw, &record), DP2_STATUS_END);
    capture_close(reader);
}
END_TEST

START_TEST(records_have_the_documented_sizes)
{
    static const struct {
        const char *tag;
        uint32_t bytes;
    } sizes[] = {{"SURF", 60}, {"VIEW", 16}, {"DATA", 44}, {"PROP", 12}, {"FREE", 4},  {"CTXN", 16},
                 {"CTXD", 4},  {"DP2 ", 32}, {"BLIT", 72}, {"GAMM", 0},  {"PALT", 12}, {"SPCE", 4},
                 {"FLIP", 4},  {"rslt", 8},  {"shot", 8},  {"peek", 44}, {"xpct", 24}, {"note", 0}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        ck_assert_uint_eq(capture_field_bytes(dp2_load32((const uint8_t *)sizes[i].tag)), sizes[i].bytes);
}
END_TEST

static const struct {
    const uint8_t *bytes;
    size_t size;
    enum dp2_status status;
    unsigned records;
    const char *message;
} end_cases[] = {
    {BYTES(""), DP2_STATUS_NOT_A_CAPTURE, 0, "empty"},
    {BYTES("\x89PNG\r\n\x1a\n........"), DP2_STATUS_NOT_A_CAPTURE, 0, "not a capture"},
    {BYTES("\211DP2\n\x1a\n\1\0\0\0\0\0\0\0\0"), DP2_STATUS_INVALID, 0, "line endings"},
    {BYTES("\211DP2\r\n\x1a\n\1"), DP2_STATUS_INVALID, 0, "inside the header"},
    {BYTES("\211DP2\r\n\x1a\n\2\0\0\0\0\0\0\0"), DP2_STATUS_INVALID, 0, "version 2"},
    {BYTES(HEADER), DP2_STATUS_END, 0, ""},
    {BYTES(HEADER "mine\1\0\0\0x\0\0\0note\0\0\0\0"), DP2_STATUS_END, 2, ""},
    {BYTES(HEADER "note\0\0\0\0FLI"), DP2_STATUS_TRUNCATED, 1, "record 1 at byte 24"},
    {BYTES(HEADER "FLIP\4\0\0\0\1\0"), DP2_STATUS_TRUNCATED, 0, "after 2 of 4 payload bytes"},
    {BYTES(HEADER "DATA\0\0\0\x40"), DP2_STATUS_TRUNCATED, 0, "(DATA)"},
    {BYTES(HEADER "DATA\1\0\0\x40"), DP2_STATUS_TOO_LARGE, 0, "1 GiB"},
    {BYTES(HEADER "WHAT\0\0\0\0"), DP2_STATUS_INVALID, 0, "(WHAT) at byte 16: unknown tag"},
    {BYTES(HEADER "\x1b[2J\0\1\0\0"), DP2_STATUS_INVALID, 0, "(0x4a325b1b) at byte 16: unknown tag"},
    {BYTES(HEADER "FLIP\2\0\0\0\1\0\0\0"), DP2_STATUS_INVALID, 0, "4 bytes of fields"},
    {BYTES(HEADER "PALT\x0c\0\0\0\1\0\0\0\0\0\0\0\0\0\0\x40"), DP2_STATUS_INVALID, 0, "1073741824 entries"},
    {BYTES(HEADER "shot\x08\0\0\0\0\0\0\x80\0\0\0\x80"), DP2_STATUS_INVALID, 0, "pixels"},
    {BYTES(HEADER "GAMM\0\0\0\0"), DP2_STATUS_INVALID, 0, "768 entries"},
};

START_TEST(end_of_input_has_status_and_message)
{
    unsigned count;
    ck_assert_int_eq(read_all_records(end_cases[_i].bytes, end_cases[_i].size, &count), end_cases[_i].status);
    ck_assert_uint_eq(count, end_cases[_i].records);
    ck_assert_msg(strstr(error.message, end_cases[_i].message), "%s", error.message);
}
END_TEST

START_TEST(call_payload_size_is_validated)
{
    uint32_t words[10] = {[3] = 0x10000, [4] = 0x10000, [8] = 4};
    raw = (struct capture_raw_record){CAPTURE_DP2, (const uint8_t *)words, sizeof words};
    ck_assert(!capture_decode(&raw, &record, &error) && strstr(error.message, "65536 vertices"));
    words[5] = 7;
    ck_assert(capture_decode(&raw, &record, &error));
    words[8] = UINT32_MAX;
    ck_assert(!capture_decode(&raw, &record, &error) && strstr(error.message, "commands"));
}
END_TEST

enum { CALLS = 30000, CALL_RECORDS = 2 * CALLS };

static uint32_t get_command_bytes(uint32_t call)
{
    return call % 10000 == 9999 ? 700000 : call % 23;
}

/* Replaces the contents of `buffer` with one gzip member that holds them. */
static void compress_buffer(struct byte_buffer *buffer)
{
    z_stream stream = {.next_in = buffer->bytes, .avail_in = buffer->size};
    struct byte_buffer compressed = {0};
    ck_assert_int_eq(deflateInit2(&stream, 3, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY), Z_OK);
    stream.avail_out = deflateBound(&stream, buffer->size);
    stream.next_out = byte_buffer_extend(&compressed, stream.avail_out);
    ck_assert_int_eq(deflate(&stream, Z_FINISH), Z_STREAM_END);
    compressed.size = stream.total_out;
    deflateEnd(&stream);
    byte_buffer_free(buffer);
    *buffer = compressed;
}

/* Generates several megabytes of numbered calls. Every third result is WASSTILLDRAWING. */
static struct byte_buffer generate_calls(bool is_gzip)
{
    static const uint8_t zeros[700000];
    struct byte_buffer out = {0};
    struct capture_writer *writer = capture_writer_open_memory(&out, &error);
    for (uint32_t i = 0; i < CALLS; i++) {
        capture_write(writer, &(struct capture_record){CAPTURE_DP2, .as.call = {i}, zeros, get_command_bytes(i)});
        capture_write(writer,
                      &(struct capture_record){CAPTURE_RSLT, .as.result = {i % 3 ? 0 : DP2_ERR_WASSTILLDRAWING}});
    }
    ck_assert(capture_writer_finish(writer, &error));
    if (is_gzip)
        compress_buffer(&out);
    return out;
}

static void assert_calls(struct capture_reader *reader, uint32_t first, uint32_t end)
{
    bool matches = true;
    for (uint32_t i = first; matches && i < end; i++) {
        matches = capture_read(reader, &raw, &record) == DP2_STATUS_OK && raw.index == 2ULL * i &&
                  record.as.call.context == i && record.data_bytes == get_command_bytes(i) &&
                  raw.was_still_drawing == (i % 3 == 0) && capture_read(reader, &raw, &record) == DP2_STATUS_OK &&
                  !raw.was_still_drawing;
    }
    ck_assert_msg(matches, "at record %u", (unsigned)raw.index);
}

/* The bits of `_i` select gzip, a file and a read-ahead thread. */
START_TEST(reading_resumes_from_any_position)
{
    struct byte_buffer bytes = generate_calls(_i & 1);
    struct capture_reader_options options = {.inflate_ahead = _i & 4};
    char path[] = "/tmp/dp2-capture-XXXXXX";
    int file = mkstemp(path);
    ck_assert(write(file, bytes.bytes, bytes.size) == (ssize_t)bytes.size && close(file) == 0);
    struct capture_reader *reader = _i & 2 ? capture_open_file(path, &options, &error)
                                           : capture_open_memory(bytes.bytes, bytes.size, &options, &error);
    unlink(path);

    enum { STEP = CALLS / 10 };
    struct capture_position *positions[10];
    for (uint32_t i = 0; i < 10; i++) {
        positions[i] = capture_tell(reader);
        assert_calls(reader, i * STEP, (i + 1) * STEP);
    }
    ck_assert_int_eq(capture_read(reader, &raw, &record), DP2_STATUS_END);
    ck_assert(capture_get_progress(reader) == 1);
    for (uint32_t i = 10; i-- > 0;) {
        ck_assert_int_eq(capture_seek(reader, positions[i]), DP2_STATUS_OK);
        assert_calls(reader, i * STEP, (i + 1) * STEP);
        capture_position_destroy(positions[i]);
    }
    ck_assert_int_eq(capture_seek(reader, NULL), DP2_STATUS_OK);
    assert_calls(reader, 0, 10);
    capture_close(reader);
    byte_buffer_free(&bytes);
}
END_TEST

/* The reader works in chunks whose size is a power of two. */
START_TEST(was_still_drawing_is_detected_across_chunks)
{
    static const uint8_t zeros[1 << 20];
    for (uint32_t boundary_distance = 0; boundary_distance <= 12; boundary_distance += 4) {
        struct byte_buffer out = {0};
        struct capture_writer *writer = capture_writer_open_memory(&out, &error);
        capture_write(writer,
                      &(struct capture_record){CAPTURE_DP2, .data = zeros, sizeof zeros - 60 - boundary_distance});
        capture_write(writer, &(struct capture_record){CAPTURE_RSLT, .as.result = {DP2_ERR_WASSTILLDRAWING}});
        ck_assert(capture_writer_finish(writer, &error));
        compress_buffer(&out);
        struct capture_reader *reader =
            capture_adopt_memory(out.bytes, out.size, &(struct capture_reader_options){_i}, &error);
        ck_assert(capture_read(reader, &raw, &record) == DP2_STATUS_OK && raw.was_still_drawing);
        ck_assert(capture_read(reader, &raw, &record) == DP2_STATUS_OK &&
                  raw.offset == sizeof zeros - boundary_distance);
        capture_close(reader);
    }
}
END_TEST

START_TEST(truncated_gzip_differs_from_corrupt_gzip)
{
    struct byte_buffer bytes = generate_calls(true);
    unsigned count;
    ck_assert_int_eq(read_all_records(bytes.bytes, bytes.size / 2, &count), DP2_STATUS_TRUNCATED);
    ck_assert(count > 0 && count < CALL_RECORDS);
    ck_assert_int_eq(read_all_records(bytes.bytes, bytes.size - 1, &count), DP2_STATUS_TRUNCATED);
    ck_assert_uint_eq(count, CALL_RECORDS);
    bytes.bytes[bytes.size - 8] ^= 1;
    ck_assert_int_eq(read_all_records(bytes.bytes, bytes.size, &count), DP2_STATUS_INVALID);
    ck_assert_ptr_nonnull(strstr(error.message, "checksum"));
    byte_buffer_free(&bytes);
}
END_TEST

START_TEST(gzip_members_are_concatenated)
{
    char path[] = "/tmp/dp2-capture-XXXXXX";
    close(mkstemp(path));
    static const char *const parts[] = {HEADER "FLIP", "\4\0\0\0\7\0\0\0"};
    for (int i = 0; i < 2; i++) {
        gzFile file = gzopen(path, "ab");
        gzwrite(file, parts[i], i ? 8 : 20);
        gzclose(file);
    }
    struct capture_reader *reader = capture_open_file(path, NULL, &error);
    unlink(path);
    ck_assert(capture_read(reader, &raw, &record) == DP2_STATUS_OK && record.as.handle == 7);
    ck_assert_int_eq(capture_read(reader, &raw, &record), DP2_STATUS_END);
    capture_close(reader);
}
END_TEST

START_TEST(max_record_bytes_is_enforced)
{
    struct capture_reader_options options = {.max_record_bytes = 3};
    struct capture_reader *reader = capture_open_memory(BYTES(HEADER "FLIP\4\0\0\0\1\0\0\0"), &options, &error);
    ck_assert_int_eq(capture_read(reader, &raw, &record), DP2_STATUS_TOO_LARGE);
    capture_close(reader);
}
END_TEST

struct limited_sink {
    size_t free_bytes;
    int close_count, commit_count;
};

static bool write_limited_sink(void *user, const void *bytes, size_t count)
{
    struct limited_sink *sink = user;
    bool fits = bytes && count <= sink->free_bytes;
    sink->free_bytes -= fits ? count : 0;
    errno = ENOSPC;
    return fits;
}

static bool close_limited_sink(void *user, bool commit)
{
    struct limited_sink *sink = user;
    sink->close_count++;
    sink->commit_count += commit;
    return true;
}

START_TEST(failed_write_is_reported_and_not_committed)
{
    struct limited_sink sink = {20};
    struct capture_writer *writer =
        capture_writer_open_sink((struct capture_sink){write_limited_sink, close_limited_sink, &sink}, &error);
    capture_write(writer, &(struct capture_record){CAPTURE_FLIP});
    ck_assert(!capture_writer_finish(writer, &error));
    ck_assert_str_eq(error.message, strerror(ENOSPC));
    ck_assert(sink.close_count == 1 && sink.commit_count == 0);
}
END_TEST

START_TEST(encoder_rejects_oversized_record)
{
    struct byte_buffer out = {0};
    struct capture_writer *writer = capture_writer_open_memory(&out, &error);
    ck_assert(
        !capture_write(writer, &(struct capture_record){CAPTURE_DP2, .data_bytes = 8, .vertex_bytes = UINT32_MAX - 3}));
    ck_assert(!capture_writer_finish(writer, &error) && error.status == DP2_STATUS_TOO_LARGE);
    ck_assert_uint_eq(out.size, CAPTURE_HEADER_BYTES);
    byte_buffer_free(&out);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, call_record_has_documented_bytes);
    tcase_add_test(tests, records_have_the_documented_sizes);
    add_table_test(tests, end_of_input_has_status_and_message, end_cases);
    tcase_add_test(tests, call_payload_size_is_validated);
    tcase_add_loop_test(tests, reading_resumes_from_any_position, 0, 8);
    tcase_add_loop_test(tests, was_still_drawing_is_detected_across_chunks, 0, 2);
    tcase_add_test(tests, truncated_gzip_differs_from_corrupt_gzip);
    tcase_add_test(tests, gzip_members_are_concatenated);
    tcase_add_test(tests, max_record_bytes_is_enforced);
    tcase_add_test(tests, failed_write_is_reported_and_not_committed);
    tcase_add_test(tests, encoder_rejects_oversized_record);
}
