/* Draws and clears. They are queued, and behave as if each had finished before the next call to the HAL. */
#ifndef HAL_DRAW_H
#define HAL_DRAW_H

#include "hal_buffer.h"
#include "hal_program.h"
#include "hal_surface.h"
#include "hal_texture.h"
#include "hal_vertex.h"

/* Bits for "less", "equal" and "greater", with the incoming value on the left. */
enum hal_compare {
    HAL_NEVER,
    HAL_LESS,
    HAL_EQUAL,
    HAL_LESS_EQUAL,
    HAL_GREATER,
    HAL_NOT_EQUAL,
    HAL_GREATER_EQUAL,
    HAL_ALWAYS
};

enum hal_stencil_op {
    HAL_STENCIL_KEEP,
    HAL_STENCIL_ZERO,
    HAL_STENCIL_REPLACE,
    HAL_STENCIL_INCR_SAT,
    HAL_STENCIL_DECR_SAT,
    HAL_STENCIL_INVERT,
    HAL_STENCIL_INCR,
    HAL_STENCIL_DECR
};

/* Each odd-numbered factor is one minus the preceding factor. */
enum hal_blend_factor {
    HAL_BLEND_ZERO,
    HAL_BLEND_ONE,
    HAL_BLEND_SRC_COLOR,
    HAL_BLEND_INV_SRC_COLOR,
    HAL_BLEND_SRC_ALPHA,
    HAL_BLEND_INV_SRC_ALPHA,
    HAL_BLEND_DST_ALPHA,
    HAL_BLEND_INV_DST_ALPHA,
    HAL_BLEND_DST_COLOR,
    HAL_BLEND_INV_DST_COLOR,
    HAL_BLEND_CONSTANT,
    HAL_BLEND_INV_CONSTANT,
    HAL_BLEND_SRC_ALPHA_SAT
};

enum hal_blend_op { HAL_BLEND_ADD, HAL_BLEND_SUBTRACT, HAL_BLEND_REV_SUBTRACT, HAL_BLEND_MIN, HAL_BLEND_MAX };
enum hal_cull { HAL_CULL_NONE, HAL_CULL_CW, HAL_CULL_CCW };
enum hal_fill { HAL_FILL_SOLID, HAL_FILL_WIREFRAME, HAL_FILL_POINT };
enum hal_topology { HAL_POINTS, HAL_LINES, HAL_LINE_STRIP, HAL_TRIANGLES, HAL_TRIANGLE_STRIP, HAL_TRIANGLE_FAN };

/* An image with no surface is unbound. Draws are clipped to the intersection of the bound images. */
struct hal_targets {
    struct hal_image color[HAL_MAX_TARGETS], depth;
};

struct hal_raster_state {
    struct hal_rect viewport;
    float min_z, max_z;
    struct hal_rect scissor; /* limits all writes: the viewport intersected with any scissor rectangle */
    enum hal_cull cull;
    enum hal_fill fill;
    bool flat;       /* slots 0 and 1 come from a primitive's first vertex */
    bool affine;     /* no perspective correction */
    bool clip_depth; /* clip to the near and far planes; otherwise depth is clamped */
    bool last_pixel;
    bool center_samples; /* multisampling is off: every sample is tested at the pixel's centre */
    uint16_t line_repeat, line_pattern;
    float point_size, point_size_min, point_size_max;
    uint16_t sprite_slots;           /* a bit for each slot that spans (0, 0) to (1, 1) across a point */
    uint64_t wrap;                   /* bit 4 * slot + channel enables cylindrical wrapping */
    float depth_bias, slope_bias;    /* for triangles, in any fill mode */
    float line_and_point_depth_bias; /* for lines and points */
};

struct hal_stencil_face {
    enum hal_compare compare;
    enum hal_stencil_op fail, depth_fail, pass;
};

struct hal_depth_state {
    bool test, write; /* `write` has no effect without `test` */
    enum hal_compare compare;
    bool w_buffer;
    float w_near, w_far;
    /* Discards a sample, before the stencil test, if its stored depth is outside `min_bound` to `max_bound`. The bounds
     * are inclusive, and are converted to the buffer's format like a clear value. Independent of `test`. */
    bool bounds_test;
    float min_bound, max_bound;
    bool stencil;
    uint8_t reference, read_mask, write_mask;
    struct hal_stencil_face face[2]; /* [0]: clockwise triangles, lines and points; [1]: counter-clockwise */
};

struct hal_blend_equation {
    enum hal_blend_factor source, dest;
    enum hal_blend_op op;
};

enum { HAL_STIPPLE_SIZE = 32 };

/* How the fractional coverage of lines and wireframe edges is applied, after all tests. Ignored with multisampling. */
enum hal_line_mode {
    HAL_LINES_ALIASED,
    HAL_LINES_SCALE_ALPHA, /* the coverage multiplies the source alpha */
    HAL_LINES_BLEND, /* the same if `blend` is set; otherwise the coverage interpolates from dest to source colour */
};

struct hal_output_state {
    enum hal_compare alpha_compare; /* HAL_ALWAYS for no test */
    uint8_t alpha_reference;
    bool alpha_to_coverage; /* with multisampling, alpha decides how many samples are covered */
    bool blend, dither, srgb;
    struct hal_blend_equation color, alpha;
    uint32_t constant_argb;
    uint8_t write_mask[HAL_MAX_TARGETS]; /* 1 red, 2 green, 4 blue, 8 alpha */
    uint8_t sample_mask;
    bool count_samples;  /* for hal_get_samples_passed */
    bool stippled_alpha; /* discards a pixel whose alpha is below its threshold in a 4x4 Bayer matrix */
    /* NULL, or HAL_STIPPLE_SIZE rows that tile the target. A pixel is discarded unless bit x of row y is set. */
    const uint32_t *stipple_pattern;
    enum hal_line_mode line_mode;
};

/* A program and its resources. Only the uniform words and textures that the program uses are read. */
struct hal_shader {
    struct hal_program *program;
    const uint32_t *uniforms;
    const struct hal_texture *textures;
    /* For a pixel program: a bit for each slot that a partially covered pixel interpolates at its first covered sample
     * instead of at its centre. */
    uint16_t centroid_slots;
};

struct hal_observer;

/* All state of a draw, in groups. hal_draw copies only the groups in its `changed_mask`. */
struct hal_pipeline {
    struct hal_targets targets;      /* HAL_CHANGED_TARGETS */
    struct hal_layout layout;        /* HAL_CHANGED_LAYOUT */
    struct hal_world world;          /* HAL_CHANGED_WORLD */
    struct hal_camera camera;        /* HAL_CHANGED_CAMERA */
    struct hal_material material;    /* HAL_CHANGED_MATERIAL */
    struct hal_lighting lighting;    /* HAL_CHANGED_LIGHTING */
    struct hal_texgen texgen[8];     /* HAL_CHANGED_TEXGEN: the source of each HAL_SLOT_TEXCOORD */
    struct hal_shader vertex_shader; /* HAL_CHANGED_VERTEX_SHADER; no program means fixed function */
    struct hal_raster_state raster;  /* HAL_CHANGED_RASTER */
    struct hal_shader pixel_shader;  /* HAL_CHANGED_PIXEL, with `depth`, `output` and `observer` */
    struct hal_depth_state depth;
    struct hal_output_state output;
    const struct hal_observer *observer; /* usually NULL */
};

enum {
    HAL_CHANGED_TARGETS = 1 << 0,
    HAL_CHANGED_LAYOUT = 1 << 1,
    HAL_CHANGED_WORLD = 1 << 2,
    HAL_CHANGED_CAMERA = 1 << 3,
    HAL_CHANGED_MATERIAL = 1 << 4,
    HAL_CHANGED_LIGHTING = 1 << 5,
    HAL_CHANGED_TEXGEN = 1 << 6,
    HAL_CHANGED_VERTEX_SHADER = 1 << 7,
    HAL_CHANGED_RASTER = 1 << 8,
    HAL_CHANGED_PIXEL = 1 << 9,
    HAL_CHANGED_ALL = (1 << 10) - 1
};

/* Vertex v is at byte `offset + v / divider * stride` of `buffer`, or of `memory` if `buffer` is NULL. `memory` must be
 * valid only during the call. A vertex is outside its stream if its first byte is; bytes past the end read as 0. */
struct hal_stream {
    struct hal_buffer *buffer;
    const void *memory;
    size_t memory_bytes;
    int64_t offset; /* may be negative, and includes any base or first vertex */
    uint32_t stride;
    uint32_t divider; /* 0 acts as 1 */
};

/* A stream in which every byte of every vertex is 0. */
static const struct hal_stream HAL_ZERO_STREAM = {.memory = "", .memory_bytes = 1};

/* Returns a bit for each stream from which a draw with `pipeline` reads an attribute. Only these streams limit the
 * draw's vertex range. */
uint32_t hal_get_read_stream_mask(const struct hal_pipeline *pipeline);

struct hal_geometry {
    enum hal_topology topology;
    uint32_t primitive_count;
    const struct hal_stream *streams; /* indexed by the layout's attributes */
    /* Vertex k is indices[k], or k if `indices` is NULL. Must hold every index of the primitives, may be unaligned, and
     * must be valid only during the call. */
    const void *indices;
    /* 2 or 4, if `indices` is set */
    unsigned index_bytes;
    const uint8_t *edge_flags; /* NULL, or for each triangle the wireframe edges to draw: 1 v0-v1, 2 v1-v2, 4 v2-v0 */
};

/* Queues a draw of `geometry` with `pipeline`, which must have a pixel program. `changed_mask` has a HAL_CHANGED_* bit
 * for each group that differs from the previous draw on `device`. Writing to a surface or buffer changes no group;
 * binding another surface, palette or colour key does. Returns HAL_PARTIALLY_DRAWN if a vertex is outside its stream,
 * HAL_UNSUPPORTED if a target is not renderable or the targets' sample counts differ, or HAL_OUT_OF_MEMORY. */
enum hal_result hal_draw(struct hal_device *device, const struct hal_pipeline *pipeline, unsigned changed_mask,
                         const struct hal_geometry *geometry);

struct hal_clear {
    const struct hal_rect *rects;
    size_t rect_count;
    bool color, depth, stencil, srgb;
    uint32_t argb, stencil_value;
    float depth_value;
};

/* Clears every sample of `clear->rects` in `targets`, which may have any format and size. The rectangles are clipped to
 * each target. Returns false if out of memory. */
bool hal_clear(struct hal_device *device, const struct hal_targets *targets, const struct hal_clear *clear);

/* Finishes the queued work of `device`, and returns the total number of samples that have passed all tests in draws
 * with `count_samples`. */
uint64_t hal_get_samples_passed(struct hal_device *device);

#endif
