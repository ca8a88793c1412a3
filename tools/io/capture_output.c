#include "capture_output.h"

#include "capture_file.h"
#include "memory_limit.h"

#include <assert.h>
#include <libdeflate.h>

/* libdeflate compresses only complete buffers, so each MiB is a gzip member. It is three times as fast as zlib. */
enum { MEMBER_BYTES = 1 << 20, GZIP_LEVEL = 1 };

static bool buffer_for_text(void *user, const void *bytes, size_t count)
{
    struct byte_buffer *buffer = &((struct capture_output *)user)->uncompressed;
    if (!memory_charge(count))
        return false;
    byte_buffer_append(buffer, bytes, count);
    if (buffer->failed)
        memory_release(count);
    return !buffer->failed || memory_count_failure();
}

static bool write_member(struct capture_output *output)
{
    size_t bytes = libdeflate_gzip_compress(output->compressor, output->uncompressed.bytes, output->uncompressed.size,
                                            output->compressed.bytes, output->compressed.size);
    assert(bytes > 0); /* `compressed` has the worst-case size of a member */
    output->uncompressed.size = 0;
    return fwrite(output->compressed.bytes, 1, bytes, output->file.stream) == bytes;
}

static bool compress_bytes(void *user, const void *bytes, size_t count)
{
    struct capture_output *output = user;
    for (size_t offset = 0, chunk_bytes; offset < count; offset += chunk_bytes) {
        if (output->uncompressed.size == MEMBER_BYTES && !write_member(output))
            return false;
        chunk_bytes = count - offset < MEMBER_BYTES - output->uncompressed.size
                          ? count - offset
                          : MEMBER_BYTES - output->uncompressed.size;
        byte_buffer_append(&output->uncompressed, (const uint8_t *)bytes + offset, chunk_bytes);
        if (output->uncompressed.failed)
            return memory_count_failure();
    }
    return true;
}

static bool init_compressor(struct capture_output *output)
{
    output->compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
    return (output->compressor && byte_buffer_extend(&output->compressed, libdeflate_gzip_compress_bound(
                                                                              output->compressor, MEMBER_BYTES))) ||
           memory_count_failure();
}

bool capture_output_open(struct capture_output *output, const char *path, enum capture_compression compression,
                         struct dp2_error *error)
{
    *output = (struct capture_output){.is_text = is_text_capture_name(path)};
    bool is_gzip = !output->is_text && compression == CAPTURE_GZIP;
    struct capture_sink sink = {is_gzip ? compress_bytes : buffer_for_text, NULL, output};
    if (!atomic_file_open(&output->file, path, error))
        return false;
    if (is_gzip && !init_compressor(output))
        dp2_fail_out_of_memory(error);
    else if (is_gzip || output->is_text)
        output->writer = capture_writer_open_sink(sink, error);
    else
        output->writer = capture_writer_open_stream(output->file.stream, error);
    if (!output->writer)
        capture_output_discard(output);
    return output->writer;
}

static bool write_text(struct capture_output *output, struct dp2_error *error)
{
    struct capture_reader *reader =
        capture_open_memory(output->uncompressed.bytes, output->uncompressed.size, NULL, error);
    bool written = reader && text_disassemble(reader, output->file.stream, error) == DP2_STATUS_END;
    capture_close(reader);
    return written;
}

bool capture_output_finish(struct capture_output *output, struct dp2_error *error)
{
    assert(output->writer);
    bool finished = capture_writer_finish(output->writer, error) &&
                    (!output->compressor || write_member(output) || dp2_fail_errno(error, NULL)) &&
                    (!output->is_text || write_text(output, error));
    finished = finished ? atomic_file_commit(&output->file, error)
                        : dp2_fail(error, error->status, "%s: %s", output->file.path, error->message);
    output->writer = NULL;
    capture_output_discard(output);
    return finished;
}

void capture_output_discard(struct capture_output *output)
{
    capture_writer_abort(output->writer);
    atomic_file_discard(&output->file);
    libdeflate_free_compressor(output->compressor);
    if (output->is_text)
        memory_release(output->uncompressed.size);
    byte_buffer_free(&output->uncompressed);
    byte_buffer_free(&output->compressed);
    *output = (struct capture_output){0};
}
