/* Formats values and rows for the inspector's results. A function that adds rows records an allocation failure in
 * `tree`. */
#ifndef TOOLS_INSPECT_FORMATTING_H
#define TOOLS_INSPECT_FORMATTING_H

#include "inspect_draw.h"

/* Formats `count` primitives of `topology`, like "2 triangles". */
struct string_buffer format_primitive_count(enum hal_topology topology, uint32_t count);
/* Formats `count` `values`, separated by spaces. */
struct string_buffer format_floats(const float *values, unsigned count);
/* Formats `rect` like "(0, 0) to (8, 8)". */
struct string_buffer format_rect(struct hal_rect rect);
/* Formats `surface` like "256x256 DXT1, 9 levels". */
struct string_buffer format_surface(const struct driver_surface *surface);
/* Formats the levels of `surface` that were never written in at least one face, like "3, 4". The result may be
 * empty. */
struct string_buffer format_unwritten_levels(const struct driver_surface *surface);
/* Formats `depth`, a stored value of `format`, like "0.25 (0x400000)". */
struct string_buffer format_depth(const struct hal_format *format, uint32_t depth);
/* Converts `depth`, a stored value of `format`, to its numeric value: 0 to 1 for a fixed-point format. */
double normalize_depth(const struct hal_format *format, uint32_t depth);
/* Returns the Direct3D name of `compare`. */
struct dp2_value_string format_compare(enum hal_compare compare);
/* Returns the Direct3D name of `factor`. */
struct dp2_value_string format_blend_factor(enum hal_blend_factor factor);
/* Formats `equation` like "source * ONE + dest * ZERO". */
struct string_buffer format_blend_equation(const struct hal_blend_equation *equation);
/* Returns a level of `texture` that `fetch` read and that was never written, or -1. */
int find_unwritten_level(const struct hal_fetch_trace *fetch, const struct hal_texture *texture);
/* Clamps `rgba` to 0..1 and rounds it to 0xAARRGGBB. */
uint32_t convert_floats_to_argb(const float rgba[4]);

/* Gives `row` a swatch of colour `argb`. Returns `row`. */
struct row *set_swatch(struct row *row, uint32_t argb);
/* Returns a link to the position after the token or record at `location`, or an empty link if `location` is NULL. */
struct row_link make_location_link(const struct driver_location *location);
/* Adds and returns the row `name` for a binding of `surface`, which may be NULL. */
struct row *add_surface(struct property_tree *tree, const char *name, const struct driver_surface *surface);
/* Adds the row `name` for the texture sample `trace_value`, with a child row per texel. `texture` may be NULL. */
void add_fetch(struct property_tree *tree, const char *name, const struct hal_trace_value *trace_value,
               const struct hal_texture *texture);

/* stage_formula.c */
/* Formats the colour operation of `stage`, or its alpha operation if `alpha`, like "texture * diffuse". */
struct string_buffer format_stage_formula(const struct driver_texture_stage *stage, bool alpha);

/* shader_trace.c */
/* Adds a row for each instruction of `code` that was executed according to the `count` `trace_values`. `textures` is
 * indexed by sampler, and may be NULL. */
void add_trace_steps(struct property_tree *tree, const struct shader_code *code,
                     const struct hal_trace_value *trace_values, size_t count, const struct hal_texture *textures);
/* Decodes the selected `kind` shader of `context` into `code`, which the caller frees. Returns false and zeroes
 * `code` if there is no valid shader or memory ran out; the latter is recorded in `tree`. */
bool decode_shader(const struct driver_context *context, enum driver_program_kind kind, struct shader_code *code,
                   struct property_tree *tree);

#endif
