/* Records the calls that a display driver receives, as a capture. docs/recording.md shows where each function goes.
 *
 * With recorder.c and the two files of capture_encoder, this is C89 that needs no library, allocator or floating point.
 * One thread uses a recorder at a time. While it is not recording, its functions return immediately. */
#ifndef RECORDER_H
#define RECORDER_H

#include "capture_encoder.h"

enum {
    /* Data is hashed in blocks of about this size. Each block takes 12 bytes of the hash cache. */
    RECORDER_PIECE_BYTES = 4096,
    /* The largest payload of recorder_state: a whole palette. */
    RECORDER_MAX_STATE_BYTES = 8 + 256 * 4,
    RECORDER_GENERATIONS = 1024
};

/* All members are private. A zeroed recorder is not recording. */
struct recorder {
    struct capture_encoder encoder;
    struct recorder_set *sets;
    capture_u32 set_count, evictions, space;
    capture_u32 generations[RECORDER_GENERATIONS];
    unsigned char command[4 + RECORDER_MAX_STATE_BYTES];
};

/* One complete face and level of a surface in memory. A planar YUV surface needs recorder_put. */
struct recorder_image {
    capture_u32 handle, face, level;
    capture_u32 width, height, depth;   /* in pixels; depth is 1 unless a volume or multisampled */
    capture_u32 row_bytes;              /* without padding */
    capture_u32 row_height;             /* pixels: 4 for a compressed format, otherwise 1 */
    capture_u32 row_pitch, slice_pitch; /* in bytes */
    const void *bytes;
};

/* Starts a capture and writes its header. `write` receives `user`, and returns nonzero if it wrote all `count` bytes; a
 * failure stops the recording. `memory` is the hash cache: `memory_bytes` long, aligned to four bytes, and in use until
 * recorder_stop. With a smaller cache, or none, the capture is larger but still correct. 1/128 of the total size of all
 * surfaces is sufficient. */
void recorder_start(struct recorder *recorder, int (*write)(void *user, const void *bytes, capture_u32 count),
                    void *user, void *memory, capture_u32 memory_bytes);
/* Stops `recorder`, which buffers nothing. Returns nonzero if the capture is complete. */
int recorder_stop(struct recorder *recorder);
/* Returns nonzero if `recorder` has started, and has neither stopped nor failed. */
int recorder_is_recording(const struct recorder *recorder);

/* Writes any `record`. The functions below are shortcuts for the common records. */
void recorder_put(struct recorder *recorder, const struct capture_record *record);

/* Writes a SURF record for `surface`. */
void recorder_create_surface(struct recorder *recorder, const struct capture_surface *surface);
/* Writes a FREE record for `handle`. */
void recorder_destroy_surface(struct recorder *recorder, capture_u32 handle);
/* Writes a CTXN record for `context`. */
void recorder_create_context(struct recorder *recorder, const struct capture_context *context);
/* Writes a CTXD record for the handle `context`. */
void recorder_destroy_context(struct recorder *recorder, capture_u32 context);

/* Writes the rows of `image` that differ from the last recorded contents. The handle is that of the surface's top
 * level, never of a VIEW. A null `bytes`, or a zero `row_bytes`, `row_height` or `depth`, fails the recording. */
void recorder_write_image(struct recorder *recorder, const struct recorder_image *image);
/* Writes the changed parts of buffer `handle`, whose complete contents are the `size` bytes at `bytes`. Only the
 * `count` bytes from offset `first` may have changed. */
void recorder_write_buffer(struct recorder *recorder, capture_u32 handle, const void *bytes, capture_u32 size,
                           capture_u32 first, capture_u32 count);
/* Invalidates the cached hashes of the top-level surface `handle`, after a draw, clear or copy has modified it. */
void recorder_surface_changed(struct recorder *recorder, capture_u32 handle);

/* Writes `call` with `command_bytes` of `commands`, before the call is executed. The address `commands` determines the
 * call's phase. `vertices` points to vertex 0, and is not read if it is null or `call` has a vertex buffer. */
void recorder_call(struct recorder *recorder, const struct capture_call *call, const void *commands,
                   capture_u32 command_bytes, const void *vertices);
/* Writes the result of the preceding call: `ddrval`, `error_offset` in bytes from the first command, and
 * `response_bytes` of query `responses`. */
void recorder_result(struct recorder *recorder, capture_u32 ddrval, capture_u32 error_offset, const void *responses,
                     capture_u32 response_bytes);
/* Ends a frame that presents the surface `handle`. */
void recorder_flip(struct recorder *recorder, capture_u32 handle);
/* Writes a screenshot after recorder_flip: `width` x `height` X8R8G8B8 `pixels`, with `pitch` bytes per row. */
void recorder_shot(struct recorder *recorder, capture_u32 width, capture_u32 height, const void *pixels,
                   capture_u32 pitch);
/* Writes `image` as a readback of the driver's surface. Playback does not modify the surface. */
void recorder_peek(struct recorder *recorder, const struct recorder_image *image);

/* Restores a state of `context` after a late start: writes a call with one token of `opcode`, count 1, and `bytes` of
 * `payload`. A payload over RECORDER_MAX_STATE_BYTES fails the recording; use recorder_call for a shader. */
void recorder_state(struct recorder *recorder, capture_u32 context, unsigned char opcode, const void *payload,
                    capture_u32 bytes);

#endif
