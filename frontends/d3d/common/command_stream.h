/* The DLL's only write path to the driver. Tokens accumulate in a command buffer. Each command buffer, and every other
 * call, becomes a capture record that is written to the active recording and then executed, so a recording is always
 * complete. Callers hold the runtime lock. */
#ifndef D3D_COMMON_COMMAND_STREAM_H
#define D3D_COMMON_COMMAND_STREAM_H

#include "common/dll.h"
#include "dp2_builder.h"
#include "driver.h"

/* Creates the driver and reads the recording settings, on the first call. Returns false if out of memory. */
bool stream_init(void);
/* Returns the driver, for reading only. Its state excludes the tokens that have not been flushed. */
struct driver *stream_get_driver(void);

typedef void response_callback(const uint8_t *responses, size_t size);
/* Sets the `callback` that receives the driver's query responses after each command buffer. */
void stream_set_response_callback(response_callback *callback);

/* Returns an unused handle. Handles are odd, because an even vertex layout handle denotes an FVF. */
uint32_t stream_allocate_handle(void);

/* Returns the command buffer for appending a token to `context`. Flushes first if the buffer is full or belongs to
 * another context. */
struct dp2_builder *stream_get_builder(uint32_t context);
/* Appends one item of DP2_OP_`opcode` for `device`. The remaining arguments initialize `structure` (dp2_items.h). */
#define EMIT_ITEM(device, opcode, structure, ...) \
    dp2_emit_item(stream_get_builder((device)->context), DP2_OP_##opcode, &(struct structure){__VA_ARGS__})
/* Appends `size` bytes from `bytes` as trailing data of the last item. */
void stream_append_bytes(const void *bytes, size_t size);

/* Executes `record` without flushing, so the pending tokens must not depend on it. Returns false if the driver rejects
 * it. */
bool stream_execute_unsynchronized(const struct capture_record *record);

/* Executes the pending tokens. Returns false, after logging the cause, if out of memory or if the driver fails the
 * call. */
bool stream_flush(void);
/* Executes the pending tokens with `vertex_count` `vertices` of `stride` bytes as the SETSTREAMSOURCEUM data. Returns
 * false, after logging the cause, if out of memory or if the driver fails the call. */
bool stream_flush_with_vertices(const void *vertices, uint32_t stride, uint32_t vertex_count);
/* Flushes, then executes `record`. Returns false if the driver rejects `record`. */
bool stream_execute_record(const struct capture_record *record);
/* Flushes, then destroys surface (`tag` CAPTURE_FREE) or context (CAPTURE_CTXD) `handle`. Does nothing for handle 0. */
void stream_destroy_handle(enum capture_tag tag, uint32_t handle);
/* Writes the UTF-8 `text` as a `note` record, if a recording is active. */
void stream_record_marker(const char *text);
/* Flushes. If a recording has draws that were never presented, ends their frame with a FLIP of surface `target`. */
void stream_end_pending_frame(uint32_t target);
/* Ends the frame with a FLIP of surface `handle`, and writes its image to `pixels` as width * height X8R8G8B8 values.
 * Returns false if the FLIP or the readback fails. */
bool stream_flip_surface(uint32_t handle, uint32_t *pixels);

#endif
