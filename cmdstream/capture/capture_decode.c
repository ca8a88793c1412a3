#include "capture_reader.h"
#include "dp2_values.h"

#include <assert.h>
#include <inttypes.h>

static bool is_tag_printable(uint32_t tag)
{
    for (int i = 0; i < 4; i++, tag >>= 8)
        if ((tag & 0xFF) < ' ' || (tag & 0xFF) > '~')
            return false;
    return true;
}

struct capture_tag_name capture_format_tag(uint32_t tag)
{
    struct capture_tag_name name = {{0}};
    if (is_tag_printable(tag))
        memcpy(name.text, &tag, tag == CAPTURE_DP2 ? 3 : 4);
    else
        snprintf(name.text, sizeof name.text, "0x%08" PRIx32, tag);
    return name;
}

static bool fail_invalid_record(const struct capture_raw_record *raw, const char *cause, struct dp2_error *error)
{
    return dp2_fail(error, DP2_STATUS_INVALID, "record %" PRIu64 " (%s) at byte %" PRIu64 ": %s", raw->index,
                    capture_format_tag(raw->tag).text, raw->offset, cause);
}

bool capture_check_tag(const struct capture_raw_record *raw, struct dp2_error *error)
{
    char first = (char)(raw->tag & 0xFF);
    return (first >= 'a' && first <= 'z') || raw->tag == CAPTURE_GAMM || capture_field_bytes(raw->tag) > 0 ||
           fail_invalid_record(raw, "unknown tag; the capture is corrupt, or needs a later version of this program",
                               error);
}

/* Checks that `count` items of `item_bytes` each fit in `available_bytes`. */
static bool check_payload_size(const struct capture_raw_record *raw, uint32_t available_bytes, uint64_t count,
                               uint32_t item_bytes, const char *item_name, struct dp2_error *error)
{
    if (item_bytes == 0 || count <= available_bytes / item_bytes)
        return true;
    char cause[128];
    snprintf(cause, sizeof cause, "%" PRIu64 " %s do not fit in the %" PRIu32 " remaining bytes of the payload", count,
             item_name, available_bytes);
    return fail_invalid_record(raw, cause, error);
}

/* Splits the data after a call's fields into commands and vertices. */
static bool decode_call(const struct capture_raw_record *raw, struct capture_record *record, struct dp2_error *error)
{
    assert(record->data_bytes >= 4);
    const struct capture_call *call = &record->as.call;
    uint32_t command_bytes = dp2_load32(record->data), remaining_bytes = record->data_bytes - 4;
    if (!check_payload_size(raw, remaining_bytes, command_bytes, 1, "bytes of commands", error))
        return false;
    record->data += 4;
    record->data_bytes = command_bytes;

    uint32_t padded_bytes = command_bytes + CAPTURE_PADDING(command_bytes),
             skipped_bytes = padded_bytes < remaining_bytes ? padded_bytes : remaining_bytes;
    record->vertices = record->data + skipped_bytes;
    record->vertex_bytes = remaining_bytes - skipped_bytes;
    return call->vertex_buffer ||
           check_payload_size(raw, record->vertex_bytes, call->vertex_count, call->vertex_size, "vertices", error);
}

bool capture_decode(const struct capture_raw_record *raw, struct capture_record *record, struct dp2_error *error)
{
    uint32_t field_bytes = capture_field_bytes(raw->tag), length_bytes = raw->tag == CAPTURE_DP2 ? 4 : 0;
    if (!capture_check_tag(raw, error) ||
        !check_payload_size(raw, raw->payload_bytes, field_bytes + length_bytes, 1, "bytes of fields", error))
        return false;

    uint32_t remaining_bytes = raw->payload_bytes - field_bytes;
    *record =
        (struct capture_record){.tag = raw->tag, .data = raw->payload + field_bytes, .data_bytes = remaining_bytes};
    memcpy(&record->as, raw->payload, field_bytes);
    switch (raw->tag) {
    case CAPTURE_DP2: return decode_call(raw, record, error);
    case CAPTURE_GAMM: return check_payload_size(raw, remaining_bytes, CAPTURE_GAMMA_BYTES / 2, 2, "entries", error);
    case CAPTURE_PALT: return check_payload_size(raw, remaining_bytes, record->as.palette.count, 4, "entries", error);
    case CAPTURE_SHOT:
        return check_payload_size(raw, remaining_bytes, (uint64_t)record->as.shot.width * record->as.shot.height, 4,
                                  "pixels", error);
    default: return true;
    }
}
