#include "capture_writer.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

struct capture_writer {
    struct capture_encoder encoder;
    struct capture_sink sink;
    struct dp2_error error;
};

static int write_encoded(void *user, const void *bytes, capture_u32 count)
{
    struct capture_writer *writer = user;
    return count == 0 || writer->sink.write(writer->sink.user, bytes, count) || dp2_fail_errno(&writer->error, NULL);
}

static bool close_sink(struct capture_sink sink, bool commit)
{
    return !sink.close || sink.close(sink.user, commit);
}

struct capture_writer *capture_writer_open_sink(struct capture_sink sink, struct dp2_error *error)
{
    assert(sink.write);
    struct capture_writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        close_sink(sink, false);
        dp2_fail_out_of_memory(error);
        return NULL;
    }
    writer->encoder = (struct capture_encoder){.write = write_encoded, .user = writer};
    writer->sink = sink;
    if (capture_encode_header(&writer->encoder))
        return writer;
    capture_writer_finish(writer, error);
    return NULL;
}

static bool write_to_stream(void *out, const void *bytes, size_t count)
{
    return fwrite(bytes, 1, count, out) == count;
}

static bool flush_stream(void *out, bool commit)
{
    return !commit || fflush(out) == 0;
}

struct capture_writer *capture_writer_open_stream(FILE *out, struct dp2_error *error)
{
    return capture_writer_open_sink((struct capture_sink){write_to_stream, flush_stream, out}, error);
}

static bool write_to_memory(void *user, const void *bytes, size_t count)
{
    struct byte_buffer *out = user;
    byte_buffer_append(out, bytes, count);
    if (out->failed)
        errno = ENOMEM;
    return !out->failed;
}

struct capture_writer *capture_writer_open_memory(struct byte_buffer *out, struct dp2_error *error)
{
    return capture_writer_open_sink((struct capture_sink){write_to_memory, NULL, out}, error);
}

bool capture_write(struct capture_writer *writer, const struct capture_record *record)
{
    return capture_encode(&writer->encoder, record);
}

bool capture_write_raw(struct capture_writer *writer, const struct capture_raw_record *raw)
{
    const uint32_t header[] = {raw->tag, raw->payload_bytes};
    capture_encode_part(&writer->encoder, header, sizeof header);
    return capture_encode_part(&writer->encoder, raw->payload,
                               raw->payload_bytes + CAPTURE_PADDING(raw->payload_bytes));
}

struct capture_encoder *capture_writer_get_encoder(struct capture_writer *writer)
{
    return &writer->encoder;
}

bool capture_writer_finish(struct capture_writer *writer, struct dp2_error *error)
{
    if (writer->encoder.failed && writer->error.status == DP2_STATUS_OK)
        dp2_fail(&writer->error, DP2_STATUS_TOO_LARGE, "a record's payload exceeds the limit of 1 GiB");
    bool succeeded = !writer->encoder.failed;
    if (!close_sink(writer->sink, succeeded) && succeeded)
        succeeded = dp2_fail_errno(&writer->error, NULL);
    if (!succeeded)
        *error = writer->error;
    free(writer);
    return succeeded;
}

void capture_writer_abort(struct capture_writer *writer)
{
    if (!writer)
        return;
    close_sink(writer->sink, false);
    free(writer);
}
