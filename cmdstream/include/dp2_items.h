/* The items of tokens, in command buffer layout. Items there are unaligned, so read them with memcpy. The item of a
 * token that is not listed here is one 32-bit handle or index. */
#ifndef DP2_ITEMS_H
#define DP2_ITEMS_H

#include "dp2_values.h"

/* SETSCISSORRECT, and the items of CLEAR */
struct dp2_rect {
    int32_t left, top, right, bottom;
};

struct dp2_box {
    uint32_t left, top, right, bottom, front, back;
};

/* POINTS, SPAN */
struct dp2_run {
    uint16_t count, start;
};

/* INDEXEDTRIANGLELIST */
struct dp2_triangle {
    uint16_t indices[3], flags;
};

/* RENDERSTATE, STATETRANSFORM, STATELIGHT */
struct dp2_state_item {
    uint32_t state, value;
};

/* TEXTURESTAGESTATE */
struct dp2_stage_item {
    uint16_t stage, state;
    uint32_t value;
};

struct dp2_viewport {
    uint32_t x, y, width, height;
};

/* WINFO, ZRANGE */
struct dp2_range {
    float min, max;
};

struct dp2_set_palette {
    uint32_t palette, flags, surface;
};

/* Followed by `count` colors. */
struct dp2_update_palette {
    uint32_t palette;
    uint16_t first, count;
};

struct dp2_material {
    float diffuse[4], ambient[4], specular[4], emissive[4], power;
};

/* Followed by a dp2_light, if the action is DATA. */
struct dp2_set_light {
    uint32_t index, action;
};

struct dp2_light {
    uint32_t type;
    float diffuse[4], specular[4], ambient[4], position[3], direction[3];
    float range, falloff, attenuation[3], theta, phi;
};

/* SETTRANSFORM, MULTIPLYTRANSFORM */
struct dp2_transform {
    uint32_t type;
    float matrix[4][4];
};

/* EXT. Followed by `size` - 8 bytes. */
struct dp2_extension {
    uint32_t token, size;
};

struct dp2_texture_blt {
    uint32_t dest, source;
    int32_t x, y;
    struct dp2_rect rect;
    uint32_t flags;
};

struct dp2_state_set {
    uint32_t operation, handle, type;
};

struct dp2_priority {
    uint32_t surface, priority;
};

/* SETRENDERTARGET */
struct dp2_targets {
    uint32_t target, depth;
};

/* The payload header of CLEAR. */
struct dp2_clear {
    uint32_t flags, color;
    float depth;
    uint32_t stencil;
};

struct dp2_texture_lod {
    uint32_t surface, level;
};

struct dp2_clip_plane {
    uint32_t index;
    float plane[4];
};

/* CREATEVERTEXSHADER. Followed by the declaration and the code. */
struct dp2_create_dx8_shader {
    uint32_t handle, declaration_bytes, code_bytes;
};

/* CREATEPIXELSHADER, CREATEVERTEXSHADERFUNC. Followed by the code. */
struct dp2_create_shader {
    uint32_t handle, code_bytes;
};

/* The six tokens that set constants. Followed by `count` registers: 16 bytes each, or 4 for booleans. */
struct dp2_constants {
    uint32_t first, count;
};

struct dp2_stream_source {
    uint32_t stream, buffer, stride;
};

struct dp2_stream_source_um {
    uint32_t stream, stride;
};

struct dp2_stream_source2 {
    uint32_t stream, buffer, offset, stride;
};

struct dp2_stream_frequency {
    uint32_t stream, divider;
};

struct dp2_set_indices {
    uint32_t buffer, index_bytes;
};

/* `start` is a vertex index in DRAWPRIMITIVE, and a byte offset in DRAWPRIMITIVE2. */
struct dp2_draw {
    uint32_t type, start, primitives;
};

/* DRAWINDEXEDPRIMITIVE counts `base` in vertices and `start` in indices, DRAWINDEXEDPRIMITIVE2 both in bytes. */
struct dp2_draw_indexed {
    uint32_t type;
    int32_t base;
    uint32_t min_index, vertices, start, primitives;
};

struct dp2_clipped_fan {
    uint32_t first_byte, edge_flags, primitives;
};

/* DRAWRECTPATCH, DRAWTRIPATCH. Followed by 4 or 3 segment counts with HASSEGS, then the patch's info with HASINFO. */
struct dp2_draw_patch {
    uint32_t handle, flags;
};

struct dp2_rect_patch {
    uint32_t x, y, width, height, stride, basis, degree;
};

struct dp2_tri_patch {
    uint32_t start, vertices, basis, degree;
};

struct dp2_volume_blt {
    uint32_t dest, source, x, y, z;
    struct dp2_box box;
    uint32_t flags;
};

struct dp2_buffer_blt {
    uint32_t dest, source, dest_offset, source_offset, bytes, flags;
};

struct dp2_dirty_rect {
    uint32_t surface;
    struct dp2_rect rect;
};

struct dp2_dirty_box {
    uint32_t surface;
    struct dp2_box box;
};

/* CREATEVERTEXSHADERDECL. Followed by `count` elements. */
struct dp2_create_declaration {
    uint32_t handle, count;
};

struct dp2_element {
    uint16_t stream, offset;
    uint8_t type, method, usage, usage_index;
};

/* BLT, SURFACEBLT */
struct dp2_blt {
    uint32_t source;
    struct dp2_rect source_rect;
    uint32_t source_level, dest;
    struct dp2_rect dest_rect;
    uint32_t dest_level, flags;
};

struct dp2_color_fill {
    uint32_t surface;
    struct dp2_rect rect;
    uint32_t color;
};

struct dp2_create_query {
    uint32_t id, type;
};

struct dp2_issue_query {
    uint32_t id, flags;
};

/* SETRENDERTARGET2 */
struct dp2_target {
    uint32_t index, target;
};

struct dp2_generate_mips {
    uint32_t surface, filter;
};

/* SETCONVOLUTIONKERNELMONO. Followed by `width` floats with ROWS, then `height` floats with COLUMNS. */
struct dp2_kernel {
    uint32_t width, height, flags;
};

struct dp2_compose_rects {
    uint32_t source, dest, source_rects, count, dest_rects, operation;
    int32_t x, y;
};

#endif
