#include "stream/stream_cursor.h"

#include "stream/record_layout.h"

#include <assert.h>
#include <inttypes.h>

void cursor_start_call(struct stream_cursor *cursor, unsigned version)
{
    assert(cursor->record.tag == CAPTURE_DP2);
    cursor->version = version;
    cursor->parser = dp2_make_call_parser(&cursor->record);
}

static void record_parse_error(struct stream_cursor *cursor)
{
    struct listing_result *result = cursor->result;
    char location[64] = "";
    if (result->parse_error_count++ > 0)
        return;
    if (cursor->reader)
        snprintf(location, sizeof location, "frame %" PRIu32 ", record %" PRIu64 ", ", cursor->frame,
                 cursor->raw.index);
    snprintf(result->first_parse_error, sizeof result->first_parse_error, "%soffset %" PRIu32 ": %.300s", location,
             cursor->parser.error_offset, dp2_describe_stop(&cursor->parser).text);
}

bool cursor_next_token(struct stream_cursor *cursor)
{
    if (cursor->record.tag != CAPTURE_DP2 || cursor->parser.stop_reason != DP2_STOP_END)
        return false;
    if (!dp2_parse_next_token(&cursor->parser, &cursor->token)) {
        if (dp2_parser_has_error(&cursor->parser) && !cursor->skip_reason)
            record_parse_error(cursor);
        return false;
    }
    cursor->draw = cursor->next_draw;
    if (!cursor->skip_reason) {
        cursor->next_draw += dp2_count_draws(&cursor->token);
        cursor->frame_has_work |= cursor->next_draw > cursor->draw || cursor->token.opcode == DP2_OP_CLEAR;
    }
    return true;
}

static void finish_record(struct stream_cursor *cursor)
{
    while (cursor_next_token(cursor))
        continue;
    if (cursor->record.tag == CAPTURE_FLIP) {
        cursor->frame++;
        cursor->next_draw = 0;
        cursor->frame_has_work = false;
    }
    cursor->record.tag = 0;
}

static bool set_version(struct stream_cursor *cursor, uint32_t context, uint32_t version)
{
    uint32_t *entry = handle_map_add(&cursor->versions, context, sizeof *entry, &cursor->result->stop_reason);
    if (entry)
        *entry = version;
    return entry;
}

bool cursor_next_record(struct stream_cursor *cursor)
{
    assert(cursor->reader && cursor->result);
    struct capture_record *record = &cursor->record;
    finish_record(cursor);
    if (cursor->result->stop_reason.status != DP2_STATUS_OK)
        return false;
    if (capture_read(cursor->reader, &cursor->raw, record) != DP2_STATUS_OK) {
        cursor->result->stop_reason = *capture_get_error(cursor->reader);
        record->tag = 0;
        return false;
    }
    if (record->tag == CAPTURE_CTXN && capture_is_valid_version(record->as.context.version))
        return set_version(cursor, record->as.context.handle, record->as.context.version);
    if (record->tag == CAPTURE_CTXD)
        hash_map_remove(&cursor->versions, hash_map_find(&cursor->versions, record->as.handle));
    if (record->tag == CAPTURE_DP2) {
        const uint32_t *version = hash_map_find(&cursor->versions, record->as.call.context);
        cursor->skip_reason = cursor->raw.was_still_drawing ? "the recording driver refused it"
                              : version                     ? NULL
                                                            : "no such context";
        cursor_start_call(cursor, version ? *version : UNKNOWN_CONTEXT_VERSION);
    }
    return true;
}

void cursor_finish(struct stream_cursor *cursor)
{
    finish_record(cursor);
    cursor->result->frame_count = cursor->frame + cursor->frame_has_work;
    hash_map_clear(&cursor->versions);
}

void count_capture_frames(struct capture_reader *reader, bool (*report_progress)(void *user, uint32_t frame_count),
                          void *user, struct listing_result *result)
{
    *result = (struct listing_result){0};
    struct stream_cursor cursor = {reader, result};
    while (cursor_next_record(&cursor) && report_progress(user, cursor.frame))
        continue;
    cursor_finish(&cursor);
}
