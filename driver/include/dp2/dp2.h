/* libdp2: a Direct3D 5 to 9 display driver in software. It plays a capture, or executes an emulated driver's calls. It
 * has no globals, and never prints or exits. An instance is used by one thread at a time. */
#ifndef DP2_DP2_H
#define DP2_DP2_H

#include "dp2/sampler.h"

#ifdef __cplusplus
extern "C" {
#endif

struct dp2emu;

enum dp2emu_severity {
    DP2EMU_WARNING = 1, /* an invalid item was dropped, as a real driver would drop it */
    DP2EMU_ERROR,       /* a call failed or used an unimplemented feature, so images may be incorrect */
    DP2EMU_FATAL        /* a limit was exceeded, an allocation failed, or the capture cannot be read */
};

/* The strings are valid during the callback. */
struct dp2emu_message {
    enum dp2emu_severity severity;
    const char *identifier; /* such as "dead-handle" */
    const char *text;
    uint32_t frame;
    uint64_t record;   /* 0-based index; each live call counts as one record */
    const char *token; /* the token's name, or NULL */
    uint32_t offset;   /* of the token, in bytes from the call's first command */
};

/* A zero member selects its default. */
struct dp2emu_options {
    unsigned threads;    /* including the caller's thread; 0 for one per core */
    uint64_t max_memory; /* in bytes; 0 for 4 GiB */
    void (*message)(void *user, const struct dp2emu_message *message);
    void *user;
};

/* Creates an instance for live calls. `options` is copied, and may be NULL. Returns NULL if out of memory. */
DP2_API struct dp2emu *dp2emu_create(const struct dp2emu_options *options);
/* Creates an instance that plays the plain or gzip capture at `path`. `options` is copied, and may be NULL. Returns
 * NULL, after a fatal message, if the file cannot be opened as a capture. */
DP2_API struct dp2emu *dp2emu_open(const char *path, const struct dp2emu_options *options);
/* Frees `emu`, which may be NULL. */
DP2_API void dp2emu_destroy(struct dp2emu *emu);

/* Sets the limit on one frame's work to `max_work` units, as `dp2 --max-work` does; 0 is no limit. The default is 2^40
 * after dp2emu_open and none after dp2emu_create. Once the limit is exceeded, calls fail with a fatal message, up to
 * and including the next flip. */
DP2_API void dp2emu_set_max_work(struct dp2emu *emu, uint64_t max_work);

/* Plays to the end of the capture's next frame. Returns false at the end of the capture, after a fatal message, or if
 * `emu` has no capture. */
DP2_API bool dp2emu_next_frame(struct dp2emu *emu);

/* Live calls. Each executes one record of the capture format, and returns false if it reported an error or a fatal
 * message. */

struct dp2emu_surface {
    uint32_t handle;
    uint32_t kind; /* 1 2D (the default), 2 cube, 3 volume, 4 a vertex or index buffer of `width` bytes */
    uint32_t width, height, depth, levels, samples; /* 0 acts as 1 */
    uint32_t d3dformat;                             /* a D3DFORMAT, or 0 to use `ddpixelformat` */
    uint32_t ddpixelformat[8];
};

/* The box is in pixels; in a buffer, x and width are in bytes. */
struct dp2emu_write {
    uint32_t handle, face, level;
    uint32_t x, y, z, width, height, depth; /* a height or depth of 0 acts as 1 */
    uint32_t row_pitch, slice_pitch;
    const void *bytes;
    size_t byte_count;
};

/* D3DHAL_DRAWPRIMITIVES2DATA. */
struct dp2emu_call {
    uint32_t context, flags;
    const void *commands; /* inline vertices are aligned by this address, as they are for a real driver */
    uint32_t command_bytes;
    uint32_t fvf, vertex_size, vertex_count;
    const void *vertices; /* vertex 0 in user memory, unless there is a buffer */
    uint32_t vertex_buffer, vertex_offset;
    void *responses;        /* buffer for query responses; a real driver uses the command buffer */
    uint32_t response_room; /* the size of `responses`, in bytes */

    /* Results. */
    uint32_t ddrval;
    uint32_t error_offset; /* from the first command; after success, the size of the responses */
};

/* Creates the surface or buffer that `surface` describes, replacing any with the same handle. */
DP2_API bool dp2emu_create_surface(struct dp2emu *emu, const struct dp2emu_surface *surface);
/* Copies the bytes of `write` into a box of a surface or a range of a buffer. */
DP2_API bool dp2emu_write_surface(struct dp2emu *emu, const struct dp2emu_write *write);
/* Destroys the surface `handle` and its views. An invalid `handle` is ignored. */
DP2_API bool dp2emu_destroy_surface(struct dp2emu *emu, uint32_t handle);
/* Creates the context with handle `context`. `version` is the application's DirectX version: 3, or 5 to 9. `target` and
 * `depth` are surface handles, or 0 for none. */
DP2_API bool dp2emu_create_context(struct dp2emu *emu, uint32_t context, uint32_t version, uint32_t target,
                                   uint32_t depth);
/* Destroys the context with handle `context`. */
DP2_API bool dp2emu_destroy_context(struct dp2emu *emu, uint32_t context);
/* Executes the command buffer of `call`, and sets its `ddrval` and `error_offset`. */
DP2_API bool dp2emu_draw_primitives2(struct dp2emu *emu, struct dp2emu_call *call);
/* Ends the frame, and presents the surface `handle`. */
DP2_API bool dp2emu_flip(struct dp2emu *emu, uint32_t handle);
/* Executes the record with the four-character `tag` and the `bytes` bytes of `payload`. VIEW, PROP, BLIT, GAMM, PALT
 * and SPCE have no other function. */
DP2_API bool dp2emu_record(struct dp2emu *emu, const char tag[4], const void *payload, uint32_t bytes);

/* Readback. */

struct dp2emu_picture {
    uint32_t width, height;
    const uint32_t *argb; /* rows of 0xAARRGGBB without padding; valid until the next dp2emu_frame or dp2emu_picture */
};

/* Sets `picture` to the latest frame, with the palette and the gamma ramp applied. Returns false if there is no frame,
 * or after a fatal message. */
DP2_API bool dp2emu_frame(struct dp2emu *emu, struct dp2emu_picture *picture);
/* Sets `picture` to the colors of the top level of the surface `handle`, or of the view `handle`. Returns false if
 * `handle` names no color image, or after a fatal message. */
DP2_API bool dp2emu_picture(struct dp2emu *emu, uint32_t handle, struct dp2emu_picture *picture);
/* Copies the top level of the surface or view `handle` in its own format, as a Lock would return it, to the `capacity`
 * bytes at `bytes`, with rows `row_pitch` bytes apart. Depth and stencil surfaces can be read too. Returns false if
 * `handle` names no image, or if `row_pitch` or `capacity` is too small. */
DP2_API bool dp2emu_read_surface(struct dp2emu *emu, uint32_t handle, void *bytes, size_t row_pitch, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
