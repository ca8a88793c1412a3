#define _FILE_OFFSET_BITS 64
#include "capture/decompressor.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { GZIP_FIRST_BYTE = 0x1F, GZIP_SECOND_BYTE = 0x8B, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

/* Reads more input if none is pending. Returns false at the end of the input. */
static bool refill_input(struct decompressor *decompressor)
{
    if (decompressor->pending_bytes > 0)
        return true;
    if (decompressor->file) {
        decompressor->pending = decompressor->input_buffer;
        decompressor->pending_bytes =
            fread(decompressor->input_buffer, 1, sizeof decompressor->input_buffer, decompressor->file);
    } else if (decompressor->state.input_offset < decompressor->input_bytes) {
        uint64_t remaining_bytes = decompressor->input_bytes - decompressor->state.input_offset;
        decompressor->pending = decompressor->memory + decompressor->state.input_offset;
        decompressor->pending_bytes =
            remaining_bytes < DECOMPRESSOR_INPUT_BYTES ? (size_t)remaining_bytes : DECOMPRESSOR_INPUT_BYTES;
    }
    return decompressor->pending_bytes > 0;
}

static void consume_input(struct decompressor *decompressor, size_t count)
{
    assert(count <= decompressor->pending_bytes);
    decompressor->pending += count;
    decompressor->pending_bytes -= count;
    decompressor->state.input_offset += count;
}

static bool is_at_gzip_member(struct decompressor *decompressor)
{
    return refill_input(decompressor) && decompressor->pending[0] == GZIP_FIRST_BYTE &&
           (decompressor->pending_bytes == 1 || decompressor->pending[1] == GZIP_SECOND_BYTE);
}

bool decompressor_open_file(struct decompressor *decompressor, FILE *file, struct dp2_error *error)
{
    decompressor->file = file;
    struct stat status;
    if (fstat(fileno(decompressor->file), &status) == 0 && S_ISREG(status.st_mode))
        decompressor->input_bytes = (uint64_t)status.st_size;
    decompressor->gzip = is_at_gzip_member(decompressor);
    return !ferror(decompressor->file) || dp2_fail_errno(error, NULL);
}

void decompressor_open_memory(struct decompressor *decompressor, const void *bytes, size_t size)
{
    decompressor->memory = bytes;
    decompressor->input_bytes = size;
    decompressor->gzip = is_at_gzip_member(decompressor);
}

void decompressor_close(struct decompressor *decompressor)
{
    inflate_checkpoint_clear(&decompressor->state);
    if (decompressor->file)
        fclose(decompressor->file);
}

static bool report_input_end(const struct decompressor *decompressor, struct dp2_error *error)
{
    if (decompressor->file && ferror(decompressor->file))
        return dp2_fail_errno(error, NULL);
    if (decompressor->state.inflating)
        return dp2_fail(error, DP2_STATUS_TRUNCATED, "the gzip stream is truncated");
    return dp2_fail(error, DP2_STATUS_END, "end of capture");
}

static bool report_inflate_error(const struct decompressor *decompressor, int result, struct dp2_error *error)
{
    const char *cause = decompressor->state.stream.msg ? decompressor->state.stream.msg : "invalid data";
    if (result == Z_MEM_ERROR)
        return dp2_fail_out_of_memory(error);
    if (strcmp(cause, "incorrect data check") == 0)
        cause = "checksum mismatch";
    return dp2_fail(error, DP2_STATUS_INVALID, "the gzip stream is corrupt before byte %" PRIu64 " of the file: %s",
                    decompressor->state.input_offset, cause);
}

/* copy_input and inflate_input add to `*output_bytes`, and return false at the end of the input or on an error. */
static bool copy_input(struct decompressor *decompressor, uint8_t *out, size_t capacity, size_t *output_bytes,
                       struct dp2_error *error)
{
    size_t count = capacity < decompressor->pending_bytes ? capacity : decompressor->pending_bytes;
    if (count > 0) {
        memcpy(out, decompressor->pending, count);
        consume_input(decompressor, count);
    } else {
        count = fread(out, 1, capacity, decompressor->file);
        decompressor->state.input_offset += count;
    }
    *output_bytes += count;
    return count > 0 || report_input_end(decompressor, error);
}

static bool inflate_input(struct decompressor *decompressor, uint8_t *out, size_t capacity, size_t *output_bytes,
                          struct dp2_error *error)
{
    z_stream *stream = &decompressor->state.stream;
    if (!decompressor->state.inflating) {
        /* Like gzip, concatenate members and ignore trailing data. */
        if (!is_at_gzip_member(decompressor))
            return report_input_end(decompressor, error);
        if (inflateInit2(stream, GZIP_WINDOW_BITS) != Z_OK)
            return report_inflate_error(decompressor, Z_MEM_ERROR, error);
        decompressor->state.inflating = true;
    }
    refill_input(decompressor);
    stream->next_in = decompressor->pending;
    stream->avail_in = (uInt)decompressor->pending_bytes;
    stream->next_out = out;
    stream->avail_out = (uInt)capacity;
    int result = inflate(stream, Z_NO_FLUSH);
    if (decompressor->pending_bytes > 0)
        consume_input(decompressor, decompressor->pending_bytes - stream->avail_in);
    *output_bytes += capacity - stream->avail_out;

    switch (result) {
    case Z_OK: return true;
    case Z_STREAM_END: inflate_checkpoint_clear(&decompressor->state); return true;
    case Z_BUF_ERROR: return report_input_end(decompressor, error);
    default: return report_inflate_error(decompressor, result, error);
    }
}

size_t decompressor_read(struct decompressor *decompressor, uint8_t *out, size_t capacity, struct dp2_error *error)
{
    size_t output_bytes = 0;
    error->status = DP2_STATUS_OK;
    while (output_bytes < capacity &&
           (decompressor->gzip ? inflate_input : copy_input)(decompressor, out + output_bytes, capacity - output_bytes,
                                                             &output_bytes, error))
        continue;
    return output_bytes;
}

bool decompressor_seek(struct decompressor *decompressor, const struct inflate_checkpoint *checkpoint,
                       struct dp2_error *error)
{
    if (decompressor->file && fseeko(decompressor->file, (off_t)checkpoint->input_offset, SEEK_SET) != 0)
        return dp2_fail(error, DP2_STATUS_IO_ERROR, "cannot seek to byte %" PRIu64 " of the capture: %s",
                        checkpoint->input_offset, strerror(errno));
    decompressor->pending_bytes = 0;
    return inflate_checkpoint_copy(&decompressor->state, checkpoint) ||
           report_inflate_error(decompressor, Z_MEM_ERROR, error);
}

bool inflate_checkpoint_copy(struct inflate_checkpoint *dest, const struct inflate_checkpoint *source)
{
    assert(dest != source);
    inflate_checkpoint_clear(dest);
    dest->input_offset = source->input_offset;
    dest->inflating = source->inflating && inflateCopy(&dest->stream, (z_stream *)&source->stream) == Z_OK;
    return dest->inflating == source->inflating;
}

void inflate_checkpoint_clear(struct inflate_checkpoint *checkpoint)
{
    if (checkpoint->inflating)
        inflateEnd(&checkpoint->stream);
    checkpoint->inflating = false;
}
