/* Reads a capture as a stream of records, from a file or from memory, uncompressed or gzip. */
#ifndef CAPTURE_READER_H
#define CAPTURE_READER_H

#include "capture_encoder.h"
#include "dp2_error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct capture_reader_options {
    bool inflate_ahead;      /* decompress a few megabytes ahead on a thread, once the input proves large */
    size_t max_record_bytes; /* a limit below CAPTURE_MAX_RECORD_BYTES, or 0 */
};

/* An undecoded record. The payload and its padding stay valid until the next read or seek. */
struct capture_raw_record {
    uint32_t tag;
    const uint8_t *payload;
    uint32_t payload_bytes;
    uint64_t index;         /* counts records from 0 */
    uint64_t offset;        /* of the tag, in bytes of the uncompressed capture */
    bool was_still_drawing; /* a call whose `rslt` is DDERR_WASSTILLDRAWING, which a player skips */
};

struct capture_reader;

/* Opens the capture at `path` and checks its header. `options` may be NULL. On failure, returns NULL and sets `error`,
 * whose message is printable ASCII and does not include `path`. */
struct capture_reader *capture_open_file(const char *path, const struct capture_reader_options *options,
                                         struct dp2_error *error);
/* Opens the capture in `file`, which must be at offset 0, and takes ownership of `file` even on failure. `options` may
 * be NULL. Returns NULL and sets `error` on failure. */
struct capture_reader *capture_adopt_stream(FILE *file, const struct capture_reader_options *options,
                                            struct dp2_error *error);
/* Opens the capture in the `size` bytes at `bytes`, which must outlive the reader. `options` may be NULL. Returns NULL
 * and sets `error` on failure. */
struct capture_reader *capture_open_memory(const void *bytes, size_t size, const struct capture_reader_options *options,
                                           struct dp2_error *error);
/* Opens the capture in the `size` bytes at `bytes`, and takes ownership of that malloc block even on failure. `options`
 * may be NULL. Returns NULL and sets `error` on failure. */
struct capture_reader *capture_adopt_memory(void *bytes, size_t size, const struct capture_reader_options *options,
                                            struct dp2_error *error);
/* Frees `reader`, which may be NULL, and the input that it owns. */
void capture_close(struct capture_reader *reader);

/* Reads the next record of `reader` into `raw` and decodes it into `record`. Unknown lower-case tags are returned too.
 * Any status other than DP2_STATUS_OK repeats until a seek; capture_get_error has the message. */
enum dp2_status capture_read(struct capture_reader *reader, struct capture_raw_record *raw,
                             struct capture_record *record);
/* Reads the next record of `reader` into `raw` without validating its tag or payload. Any status other than
 * DP2_STATUS_OK repeats until a seek. */
enum dp2_status capture_read_raw(struct capture_reader *reader, struct capture_raw_record *raw);
/* Returns the status and message with which `reader` stopped, owned by `reader`. */
const struct dp2_error *capture_get_error(const struct capture_reader *reader);
/* Returns the fraction of the input that `reader` has read, 0 to 1, or 0 if the input size is unknown. */
double capture_get_progress(const struct capture_reader *reader);

/* Returns true if the tag of `raw` is known or starts with a lower-case letter; otherwise sets `error`. */
bool capture_check_tag(const struct capture_raw_record *raw, struct dp2_error *error);
/* Decodes `raw` into `record`, which points into the payload. Returns false and sets `error` if the tag is invalid, or
 * the payload is too small for its commands, vertices, palette entries, gamma ramp or screenshot. The size of a box's
 * data depends on the surface format, and is not checked. */
bool capture_decode(const struct capture_raw_record *raw, struct capture_record *record, struct dp2_error *error);

/* Returns true if a CTXN record may have the DirectX `version`. */
static inline bool capture_is_valid_version(uint32_t version)
{
    return version == 3 || (version >= 5 && version <= 9);
}

/* Returns the text of `tag`, such as "SURF" or "DP2", or a hexadecimal number if `tag` is not printable. */
struct capture_tag_name {
    char text[12];
} capture_format_tag(uint32_t tag);

/* A position between two records, valid for any reader of the same input. About 40 KB for gzip input. */
struct capture_position;

/* Returns the position of the next record of `reader`, which the caller destroys, or NULL if out of memory. The
 * position is undefined after a failed read. */
struct capture_position *capture_tell(struct capture_reader *reader);
/* Moves `reader` to `position`, or to the first record if `position` is NULL, and clears its error. Returns the new
 * status; seeking in a pipe fails. */
enum dp2_status capture_seek(struct capture_reader *reader, const struct capture_position *position);
/* Returns the approximate memory use of `position`, in bytes. */
size_t capture_position_get_size(const struct capture_position *position);
/* Frees `position`, which may be NULL. */
void capture_position_destroy(struct capture_position *position);

#endif
