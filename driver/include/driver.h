/* A Direct3D driver over the HAL. It executes capture records, whether read from a file or built by an emulator. A
 * driver is used by one thread at a time, and sets the floating-point mode in each call. */
#ifndef DRIVER_H
#define DRIVER_H

#include "dp2_error.h"
#include "driver_hooks.h"

struct driver_options {
    struct hal_device_params device;
    const struct driver_forced_state *forced_states; /* copied */
    size_t forced_state_count;
    /* Updates state and buffers and reports every diagnostic, but writes no pixel of any image. */
    bool dry_run;
    bool lint; /* also reports what is DRIVER_SUSPICIOUS */
    void (*diagnostic_callback)(void *user, const struct driver_diagnostic *diagnostic);
    void *user;
    uint64_t max_work; /* as for driver_set_max_work in driver_work.h; 0 for no limit */
};

/* Creates a driver from `options`, which are copied. Returns NULL if out of memory, or if the CPU lacks the requested
 * instruction set. */
struct driver *driver_create(const struct driver_options *options);
/* Frees `driver`, which may be NULL. Destroy its snapshots first. */
void driver_destroy(struct driver *driver);
/* Returns the HAL device that `driver` owns. */
struct hal_device *driver_get_device(const struct driver *driver);
/* Copies `hooks` into `driver`; NULL removes all hooks. May be called between steps. */
void driver_set_hooks(struct driver *driver, const struct driver_hooks *hooks);
/* Replaces the forced states of `driver` with a copy of the `count` in `forced_states`. A state that is no longer
 * forced keeps its value until the stream sets it, so restore a snapshot from before it was forced; restoring applies
 * the current forced states. Returns false, and changes nothing, if out of memory. */
bool driver_set_forced_states(struct driver *driver, const struct driver_forced_state *forced_states, size_t count);

/* Executes `record`. rslt, shot, peek, xpct and note records only take a record index. Returns false after a
 * DRIVER_FATAL diagnostic. */
bool driver_execute_record(struct driver *driver, const struct capture_record *record);

/* Starts to execute `record` in steps. `record` and its bytes must stay valid while driver_is_busy. */
void driver_begin_record(struct driver *driver, const struct capture_record *record);
/* Executes one step of the record in progress: a token, one draw of a token that has several, or a record without
 * tokens. Requires driver_is_busy. Returns false after a DRIVER_FATAL diagnostic. */
bool driver_step(struct driver *driver);
/* Returns true if `driver` has a record in progress. */
bool driver_is_busy(const struct driver *driver);
/* Advances the record index of `driver` without executing a record. */
void driver_skip_record(struct driver *driver);

/* Returns the location of the last step that `driver` executed. After a FLIP, `frame` is the frame just ended. */
struct driver_location driver_get_location(const struct driver *driver);
/* Returns the number of diagnostics of `severity` that `driver` has reported. */
uint64_t driver_get_diagnostic_count(const struct driver *driver, enum driver_severity severity);

struct driver_result {
    uint32_t ddrval;
    uint32_t error_offset;    /* from the first command; after success, the size of the responses */
    const uint8_t *responses; /* valid until the next DP2 call */
    size_t response_bytes;
};

/* Returns the result of the latest DP2 call that `driver` executed. */
struct driver_result driver_get_result(const struct driver *driver);
/* Limits the query responses of one call to `bytes`; the default is no limit. Responses that do not fit are deferred to
 * the next call, after a RESPONSECONTINUE. */
void driver_set_response_capacity(struct driver *driver, size_t bytes);

/* Processes `count` vertices from index `first` of the streams of `context` into `out`, as ProcessVertices does.
 * Returns false, after a diagnostic, if a draw of those vertices would be dropped. */
bool driver_process_vertices(struct driver *driver, uint32_t context, uint32_t first, uint32_t count,
                             struct hal_processed_vertex *out);

/* Converts the DDPIXELFORMAT `pixel_format` (masks, a FOURCC or a D3DFORMAT) to `format`. Returns false if it describes
 * no format. */
bool driver_decode_pixel_format(const struct capture_pixel_format *pixel_format, struct hal_format *format);

/* Readback. A read waits for the draws that it depends on. */

/* Returns the surface of the latest FLIP or, if a context has drawn or cleared since, that context's target 0. Returns
 * NULL if there is no such surface. */
const struct driver_surface *driver_get_presented_surface(const struct driver *driver);
/* Returns true if `driver` has drawn or cleared since the latest FLIP. */
bool driver_is_frame_pending(const struct driver *driver);
/* Reads the image of `surface` into `argb` as 0xAARRGGBB, with the palette applied and samples resolved. `argb` holds
 * the width x height pixels of driver_get_image_size. Returns false if `surface` has no color image, if out of memory,
 * or if the work limit is exceeded. */
bool driver_read_argb(struct driver *driver, const struct driver_surface *surface, uint32_t *argb);
/* Calls driver_read_argb, then applies the gamma ramp to `argb` and sets alpha to 0xFF. Returns false if the read
 * fails. */
bool driver_read_presented_argb(struct driver *driver, const struct driver_surface *surface, uint32_t *argb);
/* Sets `width` and `height` to the size of the image of `surface` in pixels, or to 0 if it has no image. */
void driver_get_image_size(const struct driver_surface *surface, uint32_t *width, uint32_t *height);

/* Evaluates the xpct `record`, and sets `actual` to the value found. Returns false and fills `error` if the value
 * differs or cannot be read. */
bool driver_check_expectation(struct driver *driver, const struct capture_record *record, uint32_t *actual,
                              struct dp2_error *error);

/* Snapshots. They share pixels with the driver and with each other, copy-on-write. */

struct driver_snapshot;

/* Returns a snapshot of `driver`, which must not be busy. Returns NULL, without a diagnostic, if out of memory. */
struct driver_snapshot *driver_snapshot_create(struct driver *driver);
/* Abandons any record in progress and restores `snapshot`, which `driver` created and which stays valid. NULL restores
 * the initial state. Returns false, and changes nothing, if out of memory. */
bool driver_restore_snapshot(struct driver *driver, const struct driver_snapshot *snapshot);
/* Frees `snapshot`, which may be NULL. Call it before the snapshot's driver is destroyed. */
void driver_snapshot_destroy(struct driver_snapshot *snapshot);

/* Serialization. */

enum driver_save_mode {
    DRIVER_SAVE_OMIT,
    DRIVER_SAVE_DECLARATION,
    DRIVER_SAVE_CONTENTS,
    DRIVER_SAVE_BINDINGS_ONLY /* the reader has the surface and its views; write only the bindings */
};

/* Writes to `encoder` the records that bring any driver, new or not, to the state of `driver`, which must not be busy:
 * surfaces, palettes, gamma, contexts with their shaders, state sets and queries, and the current space. The records
 * draw nothing. `get_mode` is called with `user` for each root surface; NULL saves all contents. Bindings to omitted
 * surfaces are left out. Returns false if out of memory or if `encoder` fails. */
bool driver_save_state(struct driver *driver, struct capture_encoder *encoder,
                       enum driver_save_mode (*get_mode)(void *user, const struct driver_surface *surface), void *user);

/* Returns true if `record`, which `driver` just executed, may have a different effect without the forced states. */
bool driver_forced_states_affect_record(const struct driver *driver, const struct capture_record *record);
/* Writes to `encoder` records that do to a driver without forced states what `record` just did to `driver`. Requires
 * driver_forced_states_affect_record. Returns false if out of memory or if `encoder` fails. */
bool driver_save_forced_record(struct driver *driver, const struct capture_record *record,
                               struct capture_encoder *encoder);

#endif
