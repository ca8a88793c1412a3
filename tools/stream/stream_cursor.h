/* Reads records and tokens in order, and numbers frames and draws as the player does. */
#ifndef TOOLS_STREAM_STREAM_CURSOR_H
#define TOOLS_STREAM_STREAM_CURSOR_H

#include "dp2_tokens.h"
#include "listing.h"
#include "stream/handle_map.h"

/* Set `reader` and `result`, and zero the other members. */
struct stream_cursor {
    struct capture_reader *reader;
    struct listing_result *result;

    struct capture_raw_record raw;
    struct capture_record record;
    uint32_t frame;
    bool frame_has_work;
    struct hash_map versions; /* context handle to DirectX version */

    /* Valid while `record` is a call. */
    unsigned version;
    const char *skip_reason; /* why the driver would not execute the call, or NULL */
    struct dp2_parser parser;
    struct dp2_token token;
    uint32_t draw, next_draw; /* the token's draw numbers are [draw, next_draw) */
};

/* Advances `cursor` to the next record, after counting any unread tokens of the current one. Returns false at the end
 * or on failure, with the cause in `cursor->result->stop_reason`. */
bool cursor_next_record(struct stream_cursor *cursor);
/* Advances `cursor` to the next token. Returns false if the record is not a call, or has no more valid tokens. */
bool cursor_next_token(struct stream_cursor *cursor);
/* Starts to parse `cursor->record`, a call that the caller has stored there, for DirectX `version`. */
void cursor_start_call(struct stream_cursor *cursor, unsigned version);
/* Sets the frame count in `cursor->result`, and frees the memory of `cursor`. */
void cursor_finish(struct stream_cursor *cursor);

#endif
