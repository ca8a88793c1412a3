#include "byte_buffer.h"
#include "capture/read_ahead.h"
#include "dp2_values.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

struct capture_reader {
    struct chunk_queue queue;
    void *owned_memory;
    size_t max_record_bytes;

    const struct chunk *chunk; /* NULL for uncompressed input in memory, which is read in place */
    const uint8_t *next, *end;
    struct byte_buffer spill_buffer; /* a copy of bytes that span several chunks */
    uint64_t index, offset;          /* of the next record */
    struct dp2_error error;
};

struct capture_position {
    struct inflate_checkpoint checkpoint;
    size_t skip_bytes; /* from the checkpoint to the record */
    uint64_t index, offset;
};

static void advance_chunk(struct capture_reader *reader)
{
    reader->chunk = chunk_queue_pop(&reader->queue);
    reader->next = reader->chunk->bytes;
    reader->end = reader->next ? reader->next + reader->chunk->size : NULL;
}

/* Starts at the decompressor's current position. */
static void start_reading(struct capture_reader *reader)
{
    const struct decompressor *decompressor = &reader->queue.decompressor;
    if (decompressor->memory && !decompressor->gzip) {
        reader->next = decompressor->memory + decompressor->state.input_offset;
        reader->end = decompressor->memory + decompressor->input_bytes;
    } else {
        advance_chunk(reader);
    }
}

/* Returns the next `count` bytes, contiguous. If the input ends first, returns NULL with the partial data in
 * `spill_buffer`. */
static const uint8_t *read_bytes(struct capture_reader *reader, size_t count)
{
    if (reader->next && count <= (size_t)(reader->end - reader->next)) {
        reader->next += count;
        return reader->next - count;
    }
    struct byte_buffer *spill_buffer = &reader->spill_buffer;
    spill_buffer->size = 0;
    for (;;) {
        size_t available_bytes = (size_t)(reader->end - reader->next), missing_bytes = count - spill_buffer->size;
        size_t copy_bytes = available_bytes < missing_bytes ? available_bytes : missing_bytes;
        byte_buffer_append(spill_buffer, reader->next, copy_bytes);
        if (spill_buffer->failed) {
            byte_buffer_free(spill_buffer);
            dp2_fail_out_of_memory(&reader->error);
            return NULL;
        }
        if (copy_bytes == missing_bytes) {
            reader->next += copy_bytes;
            return spill_buffer->bytes;
        }
        if (!reader->chunk || reader->chunk->end_reason.status != DP2_STATUS_OK) {
            reader->error = reader->chunk ? reader->chunk->end_reason
                                          : (struct dp2_error){DP2_STATUS_END, .message = "end of capture"};
            reader->next = reader->end;
            return NULL;
        }
        advance_chunk(reader);
    }
}

static bool is_input_exhausted(const struct capture_reader *reader)
{
    return reader->error.status == DP2_STATUS_END || reader->error.status == DP2_STATUS_TRUNCATED;
}

static bool read_header(struct capture_reader *reader)
{
    assert(reader->index == 0);
    struct dp2_error *error = &reader->error;
    const uint8_t *header = read_bytes(reader, CAPTURE_HEADER_BYTES);
    if (!header && !is_input_exhausted(reader))
        return false;
    const uint8_t *start = header ? header : reader->spill_buffer.bytes;
    size_t size = header ? CAPTURE_HEADER_BYTES : reader->spill_buffer.size;

    if (size == 0 && error->status == DP2_STATUS_END)
        return dp2_fail(error, DP2_STATUS_NOT_A_CAPTURE, "not a capture: the input is empty");
    if (memcmp(start, CAPTURE_MAGIC, size < CAPTURE_MAGIC_BYTES ? size : CAPTURE_MAGIC_BYTES) != 0) {
        if (size >= 4 && memcmp(start, CAPTURE_MAGIC, 4) == 0)
            return dp2_fail(
                error, DP2_STATUS_INVALID,
                "the header is corrupt: bytes 4 to 7 are not 0D 0A 1A 0A, as after a conversion of line endings");
        return dp2_fail(error, DP2_STATUS_NOT_A_CAPTURE,
                        "not a capture: the input does not start with the bytes 89 44 50 32");
    }
    if (!header)
        return dp2_fail(error, DP2_STATUS_INVALID, "truncated at byte %u, inside the header of %d bytes",
                        (unsigned)size, CAPTURE_HEADER_BYTES);
    uint32_t version = dp2_load32(header + CAPTURE_MAGIC_BYTES);
    if (version != CAPTURE_VERSION)
        return dp2_fail(error, DP2_STATUS_INVALID,
                        "the capture has version %" PRIu32 ", and this program reads version %d", version,
                        CAPTURE_VERSION);
    reader->offset = CAPTURE_HEADER_BYTES;
    return true;
}

static struct capture_reader *create_reader(const struct capture_reader_options *options, struct dp2_error *error)
{
    struct capture_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        dp2_fail_out_of_memory(error);
        return NULL;
    }
    reader->max_record_bytes = CAPTURE_MAX_RECORD_BYTES;
    if (options && options->max_record_bytes > 0 && options->max_record_bytes < CAPTURE_MAX_RECORD_BYTES)
        reader->max_record_bytes = options->max_record_bytes;
    reader->queue.read_ahead = options && options->inflate_ahead;
    return reader;
}

static struct capture_reader *finish_opening(struct capture_reader *reader, struct dp2_error *error)
{
    /* A pipe gets no read-ahead thread, since a thread that is blocked on input could not be stopped. */
    reader->queue.read_ahead &= reader->queue.decompressor.gzip && reader->queue.decompressor.input_bytes > 0;
    if (reader->error.status == DP2_STATUS_OK) {
        start_reading(reader);
        if (read_header(reader))
            return reader;
    }
    *error = reader->error;
    capture_close(reader);
    return NULL;
}

struct capture_reader *capture_adopt_stream(FILE *file, const struct capture_reader_options *options,
                                            struct dp2_error *error)
{
    struct capture_reader *reader = create_reader(options, error);
    if (!reader) {
        fclose(file);
        return NULL;
    }
    decompressor_open_file(&reader->queue.decompressor, file, &reader->error);
    return finish_opening(reader, error);
}

struct capture_reader *capture_open_file(const char *path, const struct capture_reader_options *options,
                                         struct dp2_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        dp2_fail_errno(error, NULL);
    return file ? capture_adopt_stream(file, options, error) : NULL;
}

struct capture_reader *capture_open_memory(const void *bytes, size_t size, const struct capture_reader_options *options,
                                           struct dp2_error *error)
{
    struct capture_reader *reader = create_reader(options, error);
    if (!reader)
        return NULL;
    decompressor_open_memory(&reader->queue.decompressor, bytes, size);
    return finish_opening(reader, error);
}

struct capture_reader *capture_adopt_memory(void *bytes, size_t size, const struct capture_reader_options *options,
                                            struct dp2_error *error)
{
    struct capture_reader *reader = capture_open_memory(bytes, size, options, error);
    if (reader)
        reader->owned_memory = bytes;
    else
        free(bytes);
    return reader;
}

void capture_close(struct capture_reader *reader)
{
    if (!reader)
        return;
    chunk_queue_close(&reader->queue);
    byte_buffer_free(&reader->spill_buffer);
    free(reader->owned_memory);
    free(reader);
}

/* `tag` may be NULL. */
static enum dp2_status fail_at_record(struct capture_reader *reader, const uint32_t *tag, enum dp2_status status,
                                      const char *cause)
{
    assert(status != DP2_STATUS_OK);
    struct dp2_error error;
    dp2_fail(&error, status, "record %" PRIu64 "%s%s%s at byte %" PRIu64 ": %s", reader->index, tag ? " (" : "",
             tag ? capture_format_tag(*tag).text : "", tag ? ")" : "", reader->offset, cause);
    reader->error = error;
    return status;
}

static enum dp2_status fail_in_record_header(struct capture_reader *reader)
{
    if (is_input_exhausted(reader) && reader->spill_buffer.size > 0)
        return fail_at_record(reader, NULL, DP2_STATUS_TRUNCATED,
                              "the capture is truncated inside the 8-byte record header");
    if (reader->error.status == DP2_STATUS_END)
        return DP2_STATUS_END;
    return fail_at_record(reader, NULL, reader->error.status, reader->error.message);
}

static enum dp2_status fail_in_payload(struct capture_reader *reader, const struct capture_raw_record *raw)
{
    if (!is_input_exhausted(reader))
        return fail_at_record(reader, &raw->tag, reader->error.status, reader->error.message);
    char cause[128];
    snprintf(cause, sizeof cause, "the capture is truncated after %u of %u payload bytes",
             (unsigned)reader->spill_buffer.size, raw->payload_bytes + CAPTURE_PADDING(raw->payload_bytes));
    return fail_at_record(reader, &raw->tag, DP2_STATUS_TRUNCATED, cause);
}

static enum dp2_status fail_record_too_large(struct capture_reader *reader, const struct capture_raw_record *raw)
{
    char cause[128];
    bool exceeds_format_limit = raw->payload_bytes > CAPTURE_MAX_RECORD_BYTES;
    snprintf(cause, sizeof cause, "payload size of %" PRIu32 " bytes exceeds the %s", raw->payload_bytes,
             exceeds_format_limit ? "limit of 1 GiB for one record" : "memory limit");
    return fail_at_record(reader, &raw->tag, DP2_STATUS_TOO_LARGE, cause);
}

static bool peek_was_still_drawing(struct capture_reader *reader)
{
    uint8_t spill_buffer[CAPTURE_RECORD_HEADER_BYTES + 4];
    const uint8_t *next = reader->next;
    size_t available_bytes = (size_t)(reader->end - next);
    if (available_bytes < sizeof spill_buffer) {
        if (!reader->chunk || reader->chunk->end_reason.status != DP2_STATUS_OK)
            return false;
        const struct chunk *next_chunk = chunk_queue_peek(&reader->queue);
        if (available_bytes + next_chunk->size < sizeof spill_buffer)
            return false;
        memcpy(spill_buffer, next, available_bytes);
        memcpy(spill_buffer + available_bytes, next_chunk->bytes, sizeof spill_buffer - available_bytes);
        next = spill_buffer;
    }
    return dp2_load32(next) == CAPTURE_RSLT && dp2_load32(next + 4) >= 4 &&
           dp2_load32(next + CAPTURE_RECORD_HEADER_BYTES) == DP2_ERR_WASSTILLDRAWING;
}

enum dp2_status capture_read_raw(struct capture_reader *reader, struct capture_raw_record *raw)
{
    if (reader->error.status != DP2_STATUS_OK)
        return reader->error.status;
    const uint8_t *header = read_bytes(reader, CAPTURE_RECORD_HEADER_BYTES);
    *raw = (struct capture_raw_record){.index = reader->index, .offset = reader->offset};
    if (!header)
        return fail_in_record_header(reader);
    raw->tag = dp2_load32(header);
    raw->payload_bytes = dp2_load32(header + 4);
    if (raw->payload_bytes > reader->max_record_bytes)
        return fail_record_too_large(reader, raw);

    size_t padded_bytes = raw->payload_bytes + CAPTURE_PADDING(raw->payload_bytes);
    raw->payload = read_bytes(reader, padded_bytes);
    if (!raw->payload)
        return fail_in_payload(reader, raw);
    raw->was_still_drawing = raw->tag == CAPTURE_DP2 && peek_was_still_drawing(reader);
    reader->index++;
    reader->offset += CAPTURE_RECORD_HEADER_BYTES + padded_bytes;
    return DP2_STATUS_OK;
}

enum dp2_status capture_read(struct capture_reader *reader, struct capture_raw_record *raw,
                             struct capture_record *record)
{
    bool had_no_error = reader->error.status == DP2_STATUS_OK;
    enum dp2_status status = capture_read_raw(reader, raw);
    if (status == DP2_STATUS_OK)
        capture_decode(raw, record, &reader->error);
    /* An invalid tag means corruption, so it takes precedence over an error about the length. */
    else if (had_no_error && (status == DP2_STATUS_TRUNCATED || status == DP2_STATUS_TOO_LARGE) &&
             (raw->tag || raw->payload_bytes))
        capture_check_tag(raw, &reader->error);
    return reader->error.status;
}

const struct dp2_error *capture_get_error(const struct capture_reader *reader)
{
    return &reader->error;
}

double capture_get_progress(const struct capture_reader *reader)
{
    uint64_t consumed_bytes = reader->chunk ? reader->chunk->input_end : reader->offset,
             total_bytes = reader->queue.decompressor.input_bytes;
    return total_bytes == 0 ? 0 : consumed_bytes < total_bytes ? (double)consumed_bytes / (double)total_bytes : 1;
}

struct capture_position *capture_tell(struct capture_reader *reader)
{
    struct capture_position *position = calloc(1, sizeof *position);
    if (!position)
        return NULL;
    position->index = reader->index;
    position->offset = reader->offset;
    if (!reader->queue.decompressor.gzip) {
        position->checkpoint.input_offset = reader->offset;
        return position;
    }
    if (reader->error.status == DP2_STATUS_OUT_OF_MEMORY ||
        !inflate_checkpoint_copy(&position->checkpoint, &reader->chunk->start)) {
        free(position);
        return NULL;
    }
    position->skip_bytes = (size_t)(reader->next - reader->chunk->bytes);
    return position;
}

enum dp2_status capture_seek(struct capture_reader *reader, const struct capture_position *position)
{
    const struct capture_position first = {.skip_bytes = CAPTURE_HEADER_BYTES, .offset = CAPTURE_HEADER_BYTES};
    if (!position)
        position = &first;
    reader->error.status = DP2_STATUS_OK;
    if (chunk_queue_seek(&reader->queue, &position->checkpoint, &reader->error)) {
        start_reading(reader);
        read_bytes(reader, position->skip_bytes);
    }
    reader->index = position->index;
    reader->offset = position->offset;
    return reader->error.status;
}

size_t capture_position_get_size(const struct capture_position *position)
{
    return sizeof *position + (position->checkpoint.inflating ? INFLATE_CHECKPOINT_BYTES : 0);
}

void capture_position_destroy(struct capture_position *position)
{
    if (position)
        inflate_checkpoint_clear(&position->checkpoint);
    free(position);
}
