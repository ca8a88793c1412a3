/* Lists a capture without playing it: a summary, or every record and token. */
#ifndef TOOLS_LISTING_H
#define TOOLS_LISTING_H

#include "capture_reader.h"
#include "frame_list.h"

struct listing_result {
    struct dp2_error stop_reason; /* DP2_STATUS_END at the end; DP2_STATUS_OK if the listing stopped early */
    uint32_t frame_count;         /* frames read before the stop */
    uint64_t parse_error_count;   /* calls whose commands cannot be parsed */
    char first_parse_error[400];  /* the location and the cause */
};

struct dump_options {
    struct frame_list frames;
    bool json, vertices;
};

/* Counts the frames of `reader` as the player numbers them, into `result`. Calls `report_progress` after each record
 * with the number of complete frames so far, and stops early if that returns false. */
void count_capture_frames(struct capture_reader *reader, bool (*report_progress)(void *user, uint32_t frame_count),
                          void *user, struct listing_result *result);
/* Prints the statistics of the remaining records of `reader` to `out`, and fills `result`. */
void print_summary(struct capture_reader *reader, FILE *out, struct listing_result *result);
/* Prints the records and tokens of `reader` that `options` selects to `out`, and fills `result`. Stops early if a write
 * to `out` fails. */
void print_dump(struct capture_reader *reader, const struct dump_options *options, FILE *out,
                struct listing_result *result);
/* Prints the tokens of `call`, a DP2 record outside any capture, to `out`, and fills `result`. `version` is the DirectX
 * version. `options->frames` and `options->vertices` are ignored. */
void print_call_dump(const struct capture_record *call, unsigned version, const struct dump_options *options, FILE *out,
                     struct listing_result *result);

#endif
