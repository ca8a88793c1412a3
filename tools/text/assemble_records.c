/* Assembles every record except calls. Omitted fields are inferred from earlier statements. */
#include "driver.h"
#include "text/assembler.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

struct record_builder {
    const struct record_layout *layout;
    struct capture_record record;
    struct field_target target;
};

struct capture_context *get_current_context(const struct assembler *assembler)
{
    return assembler->has_context ? hash_map_find(&assembler->contexts, assembler->context) : NULL;
}

struct surface_info *find_surface(const struct assembler *assembler, uint32_t handle)
{
    return hash_map_find(&assembler->surfaces, hash_map_make_key(assembler->space, handle));
}

static bool register_surface(struct assembler *assembler, struct surface_info surface)
{
    if (!check_images_written(assembler, find_surface(assembler, surface.surface.handle)))
        return false;
    struct surface_info *entry = add_to_map(assembler, &assembler->surfaces,
                                            hash_map_make_key(assembler->space, surface.surface.handle), sizeof *entry);
    if (entry)
        *entry = surface;
    return entry;
}

static bool fail_expected(struct assembler *assembler, const char *expected)
{
    return lexer_fail_at(&assembler->lexer, assembler->statement, "expected %s", expected);
}

static bool emit_with_body(struct assembler *assembler, struct capture_record record)
{
    record.data = assembler->body.bytes;
    record.data_bytes = (uint32_t)assembler->body.size;
    add_source_map_entry(assembler, NO_TOKEN_OFFSET);
    return check_capacity(assembler, &assembler->body, 0) && emit_record(assembler, &record);
}

static bool emit_without_body(struct assembler *assembler, const struct capture_record *record)
{
    add_source_map_entry(assembler, NO_TOKEN_OFFSET);
    return emit_record(assembler, record);
}

enum png_size_rule { PNG_ANY_SIZE, PNG_SAME_SIZE, PNG_WITHIN_SIZE };

/* Checks each nonzero dimension of `size` against the PNG by `size_rules`, then replaces `size` with the PNG's. */
static bool parse_png_pixels(struct assembler *assembler, const struct hal_format *format, uint32_t size[2],
                             const enum png_size_rule size_rules[2])
{
    struct lexeme location = assembler->lexer.current;
    uint32_t png_size[2];
    if (!parse_png_image(assembler, format, &assembler->body, &png_size[0], &png_size[1]))
        return false;
    for (unsigned i = 0; i < 2; i++)
        if (size[i] && ((size_rules[i] == PNG_SAME_SIZE && png_size[i] != size[i]) ||
                        (size_rules[i] == PNG_WITHIN_SIZE && png_size[i] > size[i])))
            return lexer_fail_at(&assembler->lexer, location,
                                 "expected a PNG of %s%" PRIu32 "x%" PRIu32 " pixels, found one of %" PRIu32
                                 "x%" PRIu32,
                                 size_rules[i] == PNG_WITHIN_SIZE ? "at most " : "", size[0] ? size[0] : png_size[0],
                                 size[1] ? size[1] : png_size[1], png_size[0], png_size[1]);
    memcpy(size, png_size, sizeof png_size);
    return true;
}

static const enum png_size_rule same_size[2] = {PNG_SAME_SIZE, PNG_SAME_SIZE};

/* Parses a data block or a PNG into the body. Only a PNG changes `size`. */
static bool parse_pixels(struct assembler *assembler, const struct hal_format *format, uint32_t size[2],
                         const enum png_size_rule size_rules[2])
{
    if (lexer_accept_key(&assembler->lexer, "png"))
        return parse_png_pixels(assembler, format, size, size_rules);
    bool is_integer = format && format->kind != HAL_FORMAT_FLOAT && !(format->flags & HAL_FORMAT_FLOAT_DEPTH);
    unsigned unit_bytes = !is_integer                       ? 0
                          : format->kind >= HAL_FORMAT_DXT1 ? 4
                          : format->bits > 32               ? 2
                          : format->bits % 8                ? 1
                                                            : format->bits / 8;
    return parse_data_block(assembler, unit_bytes, &assembler->body);
}

static bool is_at_pixel_data(const struct assembler *assembler)
{
    return lexer_is_at(&assembler->lexer, LEXEME_OPEN_BRACE) || lexer_is_at(&assembler->lexer, LEXEME_KEY);
}

static bool check_exact_body_size(struct assembler *assembler, uint64_t bytes, const char *description)
{
    return assembler->body.size == bytes ||
           lexer_fail_at(&assembler->lexer, assembler->statement, "expected %" PRIu64 " bytes for %s, found %zu", bytes,
                         description, assembler->body.size);
}

/* A block that starts with a unit may exceed `bytes`: the disassembler prints a record's extra bytes that way. */
static bool check_body_size(struct assembler *assembler, uint64_t bytes, const char *description)
{
    return (assembler->block_starts_with_unit && assembler->body.size > bytes) ||
           check_exact_body_size(assembler, bytes, description);
}

/* Sets the minimum pitches for the dimensions of `box`, and checks that the body fills the box exactly. */
static bool set_tight_pitches(struct assembler *assembler, const struct surface_info *info, struct capture_box *box)
{
    if (info->surface.kind == CAPTURE_BUFFER) {
        box->width = box->row_pitch = (uint32_t)assembler->body.size;
        box->height = 1;
        return true;
    }
    if (!info->has_format)
        return fail_expected(assembler, "row_pitch=, since the surface's format is not known");
    if (box->width > HAL_MAX_DIMENSION || box->height > HAL_MAX_DIMENSION || box->depth > HAL_MAX_DIMENSION)
        return lexer_fail_at(&assembler->lexer, assembler->statement,
                             "expected dimensions of at most %d, found %" PRIu32 "x%" PRIu32 "x%" PRIu32,
                             HAL_MAX_DIMENSION, box->width, box->height, box->depth);
    uint64_t row = hal_format_get_row_bytes(&info->format, box->width),
             slice = row * hal_format_get_row_count(&info->format, box->height);
    char description[80];
    snprintf(description, sizeof description, "%" PRIu32 "x%" PRIu32 "x%" PRIu32 " pixels of %s", box->width,
             box->height, box->depth, info->format.name);
    box->row_pitch = (uint32_t)row;
    box->slice_pitch = box->depth > 1 ? (uint32_t)slice : 0;
    return check_exact_body_size(assembler, slice * box->depth, description);
}

static bool assemble_surface(struct assembler *assembler, struct record_builder *builder)
{
    struct capture_surface *surface = &builder->record.as.surface;
    struct surface_info info = {0};
    bool is_buffer = builder->layout->defaults.as.surface.kind == CAPTURE_BUFFER,
         has_contents = is_at_pixel_data(assembler);
    if (!is_buffer && !is_specified(&builder->target, "flags")) {
        if (!is_specified(&builder->target, "format"))
            surface->format.fourcc = DP2_FMT_A8R8G8B8;
        surface->format.flags = get_default_format_flags(surface->format.fourcc);
    }
    info.has_format = driver_decode_pixel_format(&surface->format, &info.format);

    uint32_t size[2] = {surface->width, surface->height};
    bool has_png = lexer_is_at(&assembler->lexer, LEXEME_KEY);
    struct lexeme pixels_location = assembler->lexer.current;
    if (has_contents && !parse_pixels(assembler, info.has_format ? &info.format : NULL, size, same_size))
        return false;
    if (has_png || !is_specified(&builder->target, is_buffer ? "bytes" : "height")) {
        if (is_buffer ? !has_contents : size[1] == 0)
            return fail_expected(assembler,
                                 is_buffer ? "the buffer's size or its contents" : "the surface's width and height");
        surface->width = is_buffer ? (uint32_t)assembler->body.size : size[0];
        surface->height = size[1];
    }
    if (is_buffer && assembler->body.size > surface->width)
        return check_exact_body_size(assembler, surface->width, "this buffer");
    info.surface = *surface;
    if (has_png)
        require_other_images(&info, pixels_location);
    if (!register_surface(assembler, info) || !emit_without_body(assembler, &builder->record))
        return false;
    struct capture_record data = {
        CAPTURE_DATA, .as.box = {surface->handle, .width = size[0], .height = size[1], .depth = surface->depth}};
    return !has_contents || (set_tight_pitches(assembler, &info, &data.as.box) && emit_with_body(assembler, data));
}

static bool assemble_view(struct assembler *assembler, const struct capture_view *view)
{
    const struct surface_info *parent = find_surface(assembler, view->parent);
    if (!parent)
        return true;
    mark_image_written(assembler, view->parent, view->face, view->level); /* the view may be written to */
    struct surface_info info = {parent->surface, parent->format, parent->has_format};
    info.surface.handle = view->handle;
    info.surface.width = hal_get_mip_size(info.surface.width, view->level);
    info.surface.height = hal_get_mip_size(info.surface.height, view->level);
    info.surface.depth = hal_get_mip_size(info.surface.depth, view->level);
    return register_surface(assembler, info);
}

/* With x= or y=, a PNG may be smaller than the rest of its level. */
static enum png_size_rule get_png_size_rule(const struct field_target *box_fields, const char *dimension)
{
    if (is_specified(box_fields, "row_pitch"))
        return PNG_ANY_SIZE;
    bool has_origin = is_specified(box_fields, "x") || is_specified(box_fields, "y");
    return has_origin && !is_specified(box_fields, dimension) ? PNG_WITHIN_SIZE : PNG_SAME_SIZE;
}

/* A box with row_pitch= is not checked. Otherwise, omitted dimensions extend to the far edges of the level. */
static bool parse_box(struct assembler *assembler, struct record_builder *builder)
{
    struct capture_box *box = &builder->record.as.box;
    const struct surface_info *info = find_surface(assembler, box->handle);
    bool has_row_pitch = is_specified(&builder->target, "row_pitch");
    if (!info && !has_row_pitch)
        return lexer_fail_at(&assembler->lexer, assembler->statement,
                             "expected a surface with handle %" PRIu32 " before this line, or row_pitch=", box->handle);
    if (!has_row_pitch) {
        if (!is_specified(&builder->target, "width"))
            box->width = hal_get_mip_size(info->surface.width, box->level) - box->x;
        if (!is_specified(&builder->target, "height"))
            box->height = hal_get_mip_size(info->surface.height, box->level) - box->y;
        if (!is_specified(&builder->target, "depth") && info->surface.kind == CAPTURE_VOLUME)
            box->depth = hal_get_mip_size(info->surface.depth, box->level) - box->z;
    }
    uint32_t size[2] = {box->width, box->height};
    const enum png_size_rule size_rules[2] = {get_png_size_rule(&builder->target, "width"),
                                              get_png_size_rule(&builder->target, "height")};
    if (!parse_pixels(assembler, info && info->has_format ? &info->format : NULL, size, size_rules))
        return false;
    if (!has_row_pitch && info->surface.kind == CAPTURE_BUFFER && is_specified(&builder->target, "width") &&
        !check_exact_body_size(assembler, box->width, "this width"))
        return false;
    if (builder->record.tag == CAPTURE_DATA)
        mark_image_written(assembler, box->handle, box->face, box->level);
    box->width = size[0];
    box->height = size[1];
    return has_row_pitch || set_tight_pitches(assembler, info, box);
}

static bool parse_shot(struct assembler *assembler, struct capture_shot *shot)
{
    uint32_t size[2] = {shot->width, shot->height};
    if (!parse_pixels(assembler, hal_format_find(DP2_FMT_X8R8G8B8), size, same_size))
        return false;
    *shot = (struct capture_shot){size[0], size[1]};
    uint64_t pixels = (uint64_t)size[0] * size[1];
    return check_body_size(assembler, 4 * (pixels < UINT64_MAX / 4 ? pixels : UINT64_MAX / 4), "the pixels");
}

static bool parse_palette(struct assembler *assembler, struct record_builder *builder)
{
    struct capture_palette *palette = &builder->record.as.palette;
    if (!parse_data_block(assembler, 4, &assembler->body))
        return false;
    if (!is_specified(&builder->target, "count"))
        palette->count = (uint32_t)assembler->body.size / 4;
    return check_body_size(assembler, 4 * (uint64_t)palette->count, "the entries");
}

static bool assemble_context(struct assembler *assembler, const struct capture_context *created)
{
    struct capture_context *context = add_to_map(assembler, &assembler->contexts, created->handle, sizeof *context);
    if (!context)
        return false;
    *context = *created;
    assembler->has_context = true;
    assembler->context = created->handle;
    reset_call_state(assembler);
    return true;
}

static bool use_bound_surface(struct assembler *assembler, bool depth, uint32_t *handle)
{
    const struct capture_context *context = get_current_context(assembler);
    *handle = !context ? 0 : depth ? context->depth : context->target;
    return *handle ||
           fail_expected(assembler, depth ? "a context with a depth buffer before this line, or surface="
                                          : "a context with a target before this line, or a surface's handle");
}

/* `z` may be NULL. */
static bool complete_expectation(struct assembler *assembler, struct record_builder *builder, const float *z)
{
    struct capture_expectation *expectation = &builder->record.as.expectation;
    if (is_specified(&builder->target, "value") == (z != NULL))
        return fail_expected(assembler, "one value for this expect line");
    if (expectation->what != CAPTURE_EXPECT_RESULT && !is_specified(&builder->target, "surface") &&
        !use_bound_surface(assembler, expectation->what != CAPTURE_EXPECT_COLOR, &expectation->handle))
        return false;
    if (!z)
        return true;
    const struct surface_info *info = find_surface(assembler, expectation->handle);
    if (!info || !info->has_format || info->format.kind != HAL_FORMAT_DEPTH || !(*z >= 0 && *z <= 1))
        return lexer_fail_at(&assembler->lexer, assembler->statement,
                             "expected z from 0 to 1 and a depth surface, found z=%g and surface %" PRIu32, *z,
                             expectation->handle);
    double max_value = (double)((UINT64_C(1) << info->format.channel[0].bits) - 1);
    expectation->value =
        info->format.flags & HAL_FORMAT_FLOAT_DEPTH ? dp2_float_to_bits(*z) : (uint32_t)floor(*z * max_value + 0.5);
    return true;
}

/* Parses the body, and infers the omitted fields. */
static bool complete_record(struct assembler *assembler, struct record_builder *builder)
{
    struct capture_record *record = &builder->record;
    struct byte_buffer *body = &assembler->body;
    switch (record->tag) {
    case CAPTURE_VIEW: return assemble_view(assembler, &record->as.view);
    case CAPTURE_FREE:
        check_images_written(assembler, find_surface(assembler, record->as.handle));
        hash_map_remove(&assembler->surfaces, find_surface(assembler, record->as.handle));
        return !assembler->lexer.failed;
    case CAPTURE_PROP:
        if (record->as.property.key == CAPTURE_AUTO_MIPMAPS && record->as.property.value)
            mark_levels_written(assembler, record->as.property.handle, 1);
        return true;
    case CAPTURE_DATA:
    case CAPTURE_PEEK: return parse_box(assembler, builder);
    case CAPTURE_CTXN: return assemble_context(assembler, &record->as.context);
    case CAPTURE_GAMM:
        return parse_data_block(assembler, 2, body) && check_body_size(assembler, CAPTURE_GAMMA_BYTES, "three ramps");
    case CAPTURE_PALT: return parse_palette(assembler, builder);
    case CAPTURE_SPCE: assembler->space = record->as.space; return true;
    case CAPTURE_FLIP: return builder->target.specified_mask || use_bound_surface(assembler, false, &record->as.handle);
    case CAPTURE_RSLT:
        return !lexer_is_at(&assembler->lexer, LEXEME_OPEN_BRACE) || parse_data_block(assembler, 0, body);
    case CAPTURE_SHOT: return parse_shot(assembler, &record->as.shot);
    case CAPTURE_NOTE: return lexer_parse_string(&assembler->lexer, body);
    default: return true;
    }
}

bool assemble_record(struct assembler *assembler, const struct record_layout *layout)
{
    assert(layout->body != BODY_COMMANDS);
    static const struct dp2_field z_field[] = {{"z", 0, 4, 1, DP2_TYPE_FLOAT}, {0}};
    struct record_builder builder = {layout, layout->defaults};
    uint32_t tag = builder.record.tag;
    bool expects_depth = tag == CAPTURE_XPCT && builder.record.as.expectation.what == CAPTURE_EXPECT_DEPTH;
    float z;
    struct field_target targets[] = {{layout->fields, &builder.record.as}, {expects_depth ? z_field : NULL, &z, true}};
    if (!finish_call(assembler) || !parse_fields(assembler, targets, 2))
        return false;
    builder.target = targets[0];
    for (unsigned i = 0; i < layout->required_count; i++)
        if (!is_specified(&builder.target, layout->fields[i].name))
            return lexer_fail_expected(&assembler->lexer, "%s=", layout->fields[i].name);

    assembler->body.size = 0;
    if (tag == CAPTURE_SURF)
        return assemble_surface(assembler, &builder);
    bool ok = tag == CAPTURE_XPCT ? complete_expectation(assembler, &builder, targets[1].specified_mask ? &z : NULL)
                                  : complete_record(assembler, &builder);
    return ok && emit_with_body(assembler, builder.record);
}

bool assemble_raw_record(struct assembler *assembler)
{
    static const struct dp2_field fields[] = {{"pad", 0, 4, 1, DP2_TYPE_HEX}, {0}};
    struct byte_buffer *body = &assembler->body;
    struct lexeme location = assembler->lexer.current;
    uint32_t pad = 0;
    body->size = 0;
    if (!finish_call(assembler) || !lexer_parse_string(&assembler->lexer, body) || !check_capacity(assembler, body, 0))
        return false;
    if (body->size != 4)
        return lexer_fail_at(&assembler->lexer, location, "expected a tag of 4 bytes, found %zu", body->size);
    struct capture_raw_record raw = {dp2_load32(body->bytes)};

    body->size = 0;
    if (!parse_fields(assembler, &(struct field_target){fields, &pad, true}, 1) ||
        !parse_data_block(assembler, 0, body))
        return false;
    raw.payload_bytes = (uint32_t)body->size;
    byte_buffer_append(body, &pad, CAPTURE_PADDING(body->size));
    raw.payload = body->bytes;
    add_source_map_entry(assembler, NO_TOKEN_OFFSET);
    return check_capacity(assembler, body, 0) && reserve_record(assembler, raw.payload_bytes) &&
           capture_write_raw(assembler->writer, &raw);
}
