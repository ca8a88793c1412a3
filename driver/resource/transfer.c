/* Writes to surfaces and buffers other than draws and clears: DATA, BLIT, RESZ, and the copy and fill tokens. */
#include "resource/transfer.h"

#include "dispatch/token_handlers.h"
#include "dispatch/work_limit.h"

/* The indices of raster operations. A bitwise expression of the three operands gives the index of that operation. */
enum { ROP_BLACKNESS = 0x00, ROP_DEST = 0xAA, ROP_SOURCE = 0xCC, ROP_PATTERN = 0xF0, ROP_WHITENESS = 0xFF };

struct copy_operation {
    struct surface *dest, *source;
    struct surface *other_inputs[2]; /* a pattern, or lists of rectangles; NULL if absent */
    struct driver_event event;
    unsigned work_per_byte; /* of the destination; 0 if the caller counts the work */
    uint32_t slice_count;   /* 0 for all */
};

static bool count_copy_work(struct driver *driver, const struct copy_operation *copy, struct hal_image image,
                            struct hal_rect rect)
{
    if (!image.surface)
        return drv_count_work(driver, (uint64_t)(rect.right - rect.left) * WORK_TO_COPY);
    driver->global.values.work.pass_is_open = false;
    /* A copy within one surface may first duplicate the whole surface. */
    if (copy->source && drv_get_root(copy->source) == drv_get_root(copy->dest))
        drv_count_surface_work(driver, drv_get_root(copy->dest), 1);
    return drv_count_rect_work(driver, image, rect, copy->slice_count ? copy->slice_count : UINT32_MAX,
                               copy->work_per_byte);
}

/* Returns false if the copy must be skipped. Call end_copy in either case. */
static bool begin_copy(struct driver *driver, struct copy_operation *copy, struct hal_image image, struct hal_rect rect)
{
    copy->event.kind = DRIVER_COPY;
    copy->event.copy.dest = &copy->dest->info;
    copy->event.copy.source = copy->source ? &copy->source->info : NULL;
    copy->event.copy.image = image;
    copy->event.copy.rect = image.surface ? hal_rect_intersect(rect, hal_image_get_rect(image)) : rect;
    if (!drv_begin_event(driver, &copy->event))
        return false;
    if (copy->source)
        drv_prepare_read(driver, copy->source);
    for (unsigned i = 0; i < 2 && copy->other_inputs[i]; i++)
        drv_prepare_read(driver, copy->other_inputs[i]);
    drv_prepare_write(driver, copy->dest);
    if (!count_copy_work(driver, copy, image, rect) || driver->fatal)
        return false;
    return !driver->options.dry_run || !image.surface || driver->record->tag == CAPTURE_DATA;
}

static void end_copy(struct driver *driver, struct copy_operation *copy, enum hal_result result)
{
    drv_check_surface_result(driver, result, copy->dest, copy->source);
    drv_end_event(driver, &copy->event);
}

static bool find_copy_surfaces(struct driver *driver, struct copy_operation *copy, uint32_t dest, uint32_t source,
                               enum surface_usage usage)
{
    struct surface *dest_surface = drv_require_surface(driver, dest, usage, "destination");
    struct surface *source_surface = dest_surface ? drv_require_surface(driver, source, usage, "source") : NULL;
    *copy = (struct copy_operation){.dest = dest_surface, .source = source_surface};
    return source_surface;
}

static struct hal_rect convert_rect(struct dp2_rect rect)
{
    return (struct hal_rect){rect.left, rect.top, rect.right, rect.bottom};
}

static int32_t saturate_int32(int64_t value)
{
    return value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : (int32_t)value;
}

static void warn_if_outside(struct driver *driver, const struct surface *surface, struct hal_image image,
                            struct hal_rect rect)
{
    struct hal_rect clipped = hal_rect_intersect(rect, hal_image_get_rect(image));
    if (!hal_rect_is_empty(rect) && memcmp(&clipped, &rect, sizeof rect) != 0)
        drv_report(driver, DRIVER_OUTSIDE_SURFACE, "the rectangle (%d, %d)-(%d, %d) extends outside surface %u",
                   rect.left, rect.top, rect.right, rect.bottom, surface->info.handle);
}

/* Returns how many of the `bytes` at `offset` are inside `buffer`, and warns if that is not all. */
static uint32_t clamp_range(struct driver *driver, const struct surface *buffer, uint32_t offset, uint32_t bytes)
{
    uint32_t size = buffer->info.width, available_bytes = offset < size ? size - offset : 0;
    if (bytes > available_bytes)
        drv_report(driver, DRIVER_OUTSIDE_SURFACE, "%u bytes at offset %u exceed buffer %u (%u bytes)", bytes, offset,
                   buffer->info.handle, size);
    return bytes < available_bytes ? bytes : available_bytes;
}

/* `data` is NULL to read from the copy's source instead. */
static void write_buffer(struct driver *driver, struct copy_operation *copy, uint32_t offset, uint32_t bytes,
                         const uint8_t *data, uint32_t source_offset)
{
    enum hal_result result = HAL_OK;
    bytes = clamp_range(driver, copy->dest, offset, bytes);
    struct hal_rect range = {saturate_int32(offset), 0, saturate_int32((int64_t)offset + bytes), 1};
    if (begin_copy(driver, copy, (struct hal_image){0}, range) && bytes) {
        uint8_t *dest = hal_buffer_map_for_write(copy->dest->info.buffer);
        if (!data)
            data = copy->source == copy->dest ? dest : hal_buffer_map_for_read(copy->source->info.buffer);
        if (dest && data)
            memmove(dest + offset, data + source_offset, bytes);
        else
            result = HAL_OUT_OF_MEMORY;
    }
    end_copy(driver, copy, result);
}

void drv_blit_buffer(struct driver *driver, const struct token_item *item)
{
    const struct dp2_buffer_blt *blt = &item->buffer_blt;
    struct copy_operation copy;
    if (find_copy_surfaces(driver, &copy, blt->dest, blt->source, USAGE_BUFFER))
        write_buffer(driver, &copy, blt->dest_offset, clamp_range(driver, copy.source, blt->source_offset, blt->bytes),
                     NULL, blt->source_offset);
}

static uint32_t clamp_length(uint32_t start, uint32_t length, uint32_t size)
{
    return start >= size ? 0 : length < size - start ? length : size - start;
}

static void write_image(struct driver *driver, struct copy_operation *copy, const struct capture_record *record)
{
    const struct capture_box *record_box = &record->as.box;
    struct hal_image image;
    if (!drv_get_subimage(copy->dest, record_box->face, record_box->level, &image)) {
        drv_check_surface_result(driver, HAL_OUT_OF_BOUNDS, copy->dest, NULL);
        return;
    }
    struct hal_box image_box = hal_image_get_box(image);
    struct hal_box box = {record_box->x,
                          record_box->y,
                          record_box->z,
                          clamp_length(record_box->x, record_box->width, image_box.width),
                          clamp_length(record_box->y, record_box->height, image_box.height),
                          clamp_length(record_box->z, record_box->depth, image_box.depth)};
    if (box.width < record_box->width || box.height < record_box->height || box.depth < record_box->depth)
        drv_report(driver, DRIVER_OUTSIDE_SURFACE,
                   "the %ux%ux%u box at (%u, %u, %u) extends outside level %u of surface %u (%ux%ux%u)",
                   record_box->width, record_box->height, record_box->depth, box.x, box.y, box.z, record_box->level,
                   record_box->handle, image_box.width, image_box.height, image_box.depth);
    if (!box.width || !box.height || !box.depth)
        return;
    struct hal_rect rect = {box.x, box.y, box.x + box.width, box.y + box.height};
    struct hal_pitches pitches = {record_box->row_pitch, record_box->slice_pitch, record->data_bytes};
    enum hal_result result = HAL_OK;
    copy->work_per_byte = WORK_TO_COPY;
    copy->slice_count = box.depth;
    if (begin_copy(driver, copy, image, rect))
        result = driver->options.dry_run ? hal_image_check_write(image, box, pitches)
                                         : hal_image_write(image, box, record->data, pitches);
    end_copy(driver, copy, result);
}

void drv_write_data(struct driver *driver, const struct capture_record *record)
{
    const struct capture_box *box = &record->as.box;
    struct copy_operation copy = {.dest = drv_require_surface(driver, box->handle, USAGE_ANY, "surface written")};
    if (!copy.dest)
        return;
    if (copy.dest->info.image.surface)
        write_image(driver, &copy, record);
    else if (copy.dest->info.buffer && box->width > record->data_bytes)
        drv_check_surface_result(driver, HAL_BUFFER_TOO_SMALL, copy.dest, NULL);
    else if (copy.dest->info.buffer)
        write_buffer(driver, &copy, box->x, box->width, record->data, 0);
}

/* One axis of a TEXBLT or VOLUMEBLT: the source range, and the destination coordinate. */
struct copy_span {
    int64_t start, end, dest;
};

static void scale_to_next_level(struct copy_span spans[3])
{
    for (struct copy_span *span = spans; span < spans + 3; span++) {
        span->start >>= 1;
        span->end = (span->end + 1) >> 1 > span->start + 1 ? (span->end + 1) >> 1 : span->start + 1;
        span->dest >>= 1;
    }
}

static enum hal_result copy_spans(struct hal_image dest, struct hal_image source, const struct copy_span spans[3])
{
    uint32_t start[3], length[3];
    int32_t dest_origin[3];
    for (unsigned i = 0; i < 3; i++) {
        int64_t first = spans[i].start < 0 ? 0 : spans[i].start;
        start[i] = saturate_int32(first);
        length[i] = spans[i].end > first ? saturate_int32(spans[i].end - first) : 0;
        dest_origin[i] = saturate_int32(spans[i].dest + first - spans[i].start);
    }
    struct hal_box box = {start[0], start[1], start[2], length[0], length[1], length[2]};
    return hal_image_copy(dest, dest_origin[0], dest_origin[1], dest_origin[2], source, box);
}

/* Advances `source` and `spans` to the first level that has the size of `dest`, if there is one. */
static void skip_larger_levels(struct hal_image *source, struct hal_image dest, struct copy_span spans[3])
{
    struct hal_box dest_box = hal_image_get_box(dest);
    for (struct hal_image level = *source; hal_image_exists(level); level.level++) {
        struct hal_box box = hal_image_get_box(level);
        if (memcmp(&box, &dest_box, sizeof box) != 0)
            continue;
        for (; source->level < level.level; source->level++)
            scale_to_next_level(spans);
        return;
    }
}

static enum hal_result copy_mip_chain(const struct copy_operation *copy, struct hal_image source,
                                      struct copy_span spans[3])
{
    bool all_faces = drv_get_root(copy->dest) == copy->dest && drv_get_root(copy->source) == copy->source;
    for (struct hal_image dest = copy->dest->info.image; hal_image_exists(dest) && hal_image_exists(source);
         dest.level++, source.level++, scale_to_next_level(spans)) {
        struct hal_image dest_face = dest, source_face = source;
        do {
            enum hal_result result = copy_spans(dest_face, source_face, spans);
            if (result != HAL_OK)
                return result;
            dest_face.face++, source_face.face++;
        } while (all_faces && hal_image_exists(dest_face) && hal_image_exists(source_face));
        if (copy->dest->info.root->auto_mipmaps)
            break;
    }
    return HAL_OK;
}

static void copy_texture(struct driver *driver, uint32_t dest, uint32_t source, struct copy_span spans[3])
{
    struct copy_operation copy;
    /* Without a destination, the token is a hint to preload the source. */
    if (!dest || !find_copy_surfaces(driver, &copy, dest, source, USAGE_IMAGE) || spans[0].start >= spans[0].end ||
        spans[1].start >= spans[1].end || spans[2].start >= spans[2].end)
        return;
    struct hal_image source_image = copy.source->info.image, dest_image = copy.dest->info.image;
    warn_if_outside(driver, copy.source, source_image,
                    (struct hal_rect){saturate_int32(spans[0].start), saturate_int32(spans[1].start),
                                      saturate_int32(spans[0].end), saturate_int32(spans[1].end)});
    skip_larger_levels(&source_image, dest_image, spans);
    struct hal_rect rect = {saturate_int32(spans[0].dest), saturate_int32(spans[1].dest),
                            saturate_int32(spans[0].dest + spans[0].end - spans[0].start),
                            saturate_int32(spans[1].dest + spans[1].end - spans[1].start)};
    copy.event.copy.has_more_images = copy.dest->info.root->levels > 1 || copy.dest->info.root->kind == CAPTURE_CUBE;
    copy.work_per_byte = WORK_TO_COPY * (copy.dest->info.root->kind == CAPTURE_CUBE ? HAL_CUBE_FACES : 1);
    copy.slice_count =
        copy.dest->info.root->kind == CAPTURE_VOLUME ? (uint32_t)saturate_int32(spans[2].end - spans[2].start) : 0;
    bool should_copy = begin_copy(driver, &copy, dest_image, rect);
    end_copy(driver, &copy, should_copy ? copy_mip_chain(&copy, source_image, spans) : HAL_OK);
}

void drv_blit_texture(struct driver *driver, const struct token_item *item)
{
    const struct dp2_texture_blt *blt = &item->texture_blt;
    copy_texture(driver, blt->dest, blt->source,
                 (struct copy_span[]){
                     {blt->rect.left, blt->rect.right, blt->x}, {blt->rect.top, blt->rect.bottom, blt->y}, {0, 1, 0}});
}

void drv_blit_volume(struct driver *driver, const struct token_item *item)
{
    const struct dp2_volume_blt *blt = &item->volume_blt;
    const struct dp2_box *box = &blt->box;
    copy_texture(driver, blt->dest, blt->source,
                 (struct copy_span[]){{box->left, box->right, blt->x},
                                      {box->top, box->bottom, blt->y},
                                      {box->front, box->back, blt->z}});
}

static void execute_blit(struct driver *driver, struct copy_operation *copy, struct hal_blit *params)
{
    warn_if_outside(driver, copy->source, params->source, params->source_rect);
    warn_if_outside(driver, copy->dest, params->dest, params->dest_rect);
    params->palette = drv_get_palette(driver, copy->source);
    params->dest_palette = drv_get_palette(driver, copy->dest);
    /* A stretch may convert all of the source. */
    drv_count_rect_work(driver, params->source, params->source_rect, UINT32_MAX,
                        params->transpose ? WORK_TO_TRANSPOSE : WORK_TO_COPY);
    const struct hal_format *format = drv_get_format(copy->dest);
    copy->work_per_byte = WORK_TO_STRETCH + drv_get_encoding_work(format, drv_get_format(copy->source));
    const struct surface *pattern = copy->other_inputs[0];
    if (pattern)
        drv_count_rect_work(driver, params->pattern, hal_image_get_rect(params->pattern), UINT32_MAX,
                            WORK_TO_TRANSPOSE + drv_get_encoding_work(format, drv_get_format(pattern)));
    bool should_copy = begin_copy(driver, copy, params->dest, params->dest_rect);
    end_copy(driver, copy, should_copy ? hal_blit(params) : HAL_OK);
}

void drv_blit_surface(struct driver *driver, const struct token_item *item)
{
    const struct dp2_blt *blt = &item->blt;
    struct copy_operation copy;
    if (!find_copy_surfaces(driver, &copy, blt->dest, blt->source, USAGE_IMAGE))
        return;
    struct hal_blit params = {.dest_rect = convert_rect(blt->dest_rect),
                              .source_rect = convert_rect(blt->source_rect),
                              .linear = driver->token.opcode == DP2_OP_BLT && blt->flags & DP2_BLT_LINEAR};
    if (!drv_get_subimage(copy.dest, 0, blt->dest_level, &params.dest))
        drv_check_surface_result(driver, HAL_OUT_OF_BOUNDS, copy.dest, NULL);
    else if (!drv_get_subimage(copy.source, 0, blt->source_level, &params.source))
        drv_check_surface_result(driver, HAL_OUT_OF_BOUNDS, copy.source, NULL);
    else
        execute_blit(driver, &copy, &params);
}

void drv_resolve_depth(struct driver *driver)
{
    const struct driver_state *state = &driver->context->state;
    struct copy_operation copy = {drv_find_surface(driver, state->space, state->stages[0][DP2_TSS_TEXTUREMAP]),
                                  drv_find_surface(driver, state->space, state->depth)};
    if (!copy.dest || !copy.source || !drv_surface_supports_usage(copy.dest, USAGE_DEPTH) ||
        !drv_surface_supports_usage(copy.source, USAGE_DEPTH) || drv_get_root(copy.dest) == drv_get_root(copy.source))
        return;
    struct hal_image dest = copy.dest->info.image, source = copy.source->info.image;
    execute_blit(driver, &copy, &(struct hal_blit){dest, source, hal_image_get_rect(dest), hal_image_get_rect(source)});
}

static void fill_surface(struct driver *driver, uint32_t handle, struct hal_rect rect, uint32_t value,
                         enum hal_result (*fill_image)(struct hal_image, struct hal_rect, uint32_t))
{
    struct copy_operation copy = {.dest = drv_require_surface(driver, handle, USAGE_IMAGE, "surface filled"),
                                  .work_per_byte = WORK_TO_COPY};
    if (!copy.dest)
        return;
    struct hal_image image = copy.dest->info.image;
    warn_if_outside(driver, copy.dest, image, rect);
    bool should_copy = begin_copy(driver, &copy, image, rect);
    end_copy(driver, &copy, should_copy ? fill_image(image, rect, value) : HAL_OK);
}

void drv_fill_surface(struct driver *driver, const struct token_item *item)
{
    fill_surface(driver, item->fill.surface, convert_rect(item->fill.rect), item->fill.color, hal_image_fill);
}

void drv_generate_mips(struct driver *driver, const struct token_item *item)
{
    struct surface *surface = drv_require_surface(driver, item->mips.surface, USAGE_IMAGE, "texture");
    if (!surface)
        return;
    struct surface *root = drv_get_root(surface);
    struct copy_operation copy = {.dest = root, .source = root, .event.copy.has_more_images = true};
    struct hal_image second_level;
    if (!drv_get_subimage(root, 0, 1, &second_level))
        return;
    if (begin_copy(driver, &copy, second_level, hal_image_get_rect(second_level)) &&
        drv_count_mipmap_work(driver, root)) {
        root->uses_point_mip_filter = item->mips.filter == DP2_TEXF_POINT;
        root->has_dirty_mipmaps = true;
        drv_update_mipmaps(driver, root);
    }
    end_copy(driver, &copy, HAL_OK);
}

/* Returns the color key that a BLIT's flags select, stored in `key`: the record's override, the surface's, or NULL. */
static const struct hal_color_key *select_color_key(bool overridden, const uint32_t override_key[2],
                                                    bool uses_surface_key, struct driver_color_key surface_key,
                                                    struct hal_color_key *key)
{
    *key = overridden ? (struct hal_color_key){override_key[0], override_key[1]}
                      : (struct hal_color_key){surface_key.low, surface_key.high};
    return overridden || (uses_surface_key && surface_key.enabled) ? key : NULL;
}

/* Sets the transposition and mirroring of `params` from DDBLTFX_ `effects`: a clockwise rotation, then the mirrors. */
static void set_orientation(struct hal_blit *params, uint32_t effects)
{
    unsigned quarter_turns = (!!(effects & DP2_DDBLTFX_ROTATE90) + 2 * !!(effects & DP2_DDBLTFX_ROTATE180) +
                              3 * !!(effects & DP2_DDBLTFX_ROTATE270)) %
                             4;
    params->transpose = quarter_turns % 2;
    params->mirror_x = !!(effects & DP2_DDBLTFX_MIRRORLEFTRIGHT) != (quarter_turns == 1 || quarter_turns == 2);
    params->mirror_y = !!(effects & DP2_DDBLTFX_MIRRORUPDOWN) != (quarter_turns >= 2);
}

void drv_execute_ddraw_blit(struct driver *driver, const struct capture_blit *record)
{
    struct hal_blit params = {0};
    memcpy(&params.dest_rect, &record->dest_rect, sizeof params.dest_rect);
    memcpy(&params.source_rect, &record->source_rect, sizeof params.source_rect);
    uint32_t flags = record->flags, effects = flags & DP2_DDBLT_DDFX ? record->effects : 0;
    if (flags & (DP2_DDBLT_COLORFILL | DP2_DDBLT_DEPTHFILL)) {
        fill_surface(driver, record->dest, params.dest_rect, record->fill, hal_image_fill_raw);
        return;
    }
    /* A raster operation's index is in its third byte. */
    params.rop = flags & DP2_DDBLT_ROP ? record->rop >> 16 & 0xFF : ROP_SOURCE;
    if (params.rop == ROP_BLACKNESS || params.rop == ROP_WHITENESS) {
        fill_surface(driver, record->dest, params.dest_rect, params.rop ? UINT32_MAX : 0, hal_image_fill_raw);
        return;
    }
    bool reads_source = (params.rop & ROP_SOURCE) >> 2 != (params.rop & ~ROP_SOURCE);
    bool reads_pattern = (params.rop & ROP_PATTERN) >> 4 != (params.rop & ~ROP_PATTERN);
    struct copy_operation copy;
    if (!find_copy_surfaces(driver, &copy, record->dest, reads_source ? record->source : record->dest, USAGE_IMAGE))
        return;
    if (reads_pattern) {
        /* In DDBLTFX, lpDDSPattern and the fill value are one union. */
        struct surface *pattern = copy.other_inputs[0] =
            drv_require_surface(driver, record->fill, USAGE_IMAGE, "pattern");
        if (!pattern)
            return;
        params.pattern = pattern->info.image;
        params.pattern_palette = drv_get_palette(driver, pattern);
    }

    struct hal_color_key source_key, dest_key;
    params.dest = copy.dest->info.image;
    params.source = copy.source->info.image;
    params.source_rect = reads_source ? params.source_rect : params.dest_rect;
    params.use_rop = params.rop != ROP_SOURCE;
    params.linear = effects & DP2_DDBLTFX_ARITHSTRETCHY;
    set_orientation(&params, reads_source ? effects : 0);
    params.source_key = select_color_key(flags & DP2_DDBLT_KEYSRCOVERRIDE, record->source_key, flags & DP2_DDBLT_KEYSRC,
                                         copy.source->info.root->source_key, &source_key);
    params.dest_key = select_color_key(flags & DP2_DDBLT_KEYDESTOVERRIDE, record->dest_key, flags & DP2_DDBLT_KEYDEST,
                                       copy.dest->info.root->dest_key, &dest_key);
    execute_blit(driver, &copy, &params);
}

/* D3DCOMPOSERECTDESC and D3DCOMPOSERECTDESTINATION. */
struct glyph_source {
    uint16_t x, y, width, height;
};

struct glyph_dest {
    uint16_t source_index, reserved;
    int16_t x, y;
};

/* The rectangles of a COMPOSERECTS. */
struct glyph_list {
    const uint8_t *sources, *dests;
    uint32_t source_count, dest_count;
    int32_t x_offset, y_offset;
};

/* Sets the rectangles of `params` to those of glyph `index`. Returns false if its source index or source rectangle is
 * invalid. */
static bool get_glyph_rects(const struct glyph_list *glyphs, uint32_t index, struct hal_blit *params)
{
    struct glyph_dest dest;
    struct glyph_source source;
    memcpy(&dest, glyphs->dests + index * sizeof dest, sizeof dest);
    if (dest.source_index >= glyphs->source_count)
        return false;
    memcpy(&source, glyphs->sources + dest.source_index * sizeof source, sizeof source);
    int64_t x = (int64_t)dest.x + glyphs->x_offset, y = (int64_t)dest.y + glyphs->y_offset;
    params->source_rect = (struct hal_rect){source.x, source.y, source.x + source.width, source.y + source.height};
    params->dest_rect = (struct hal_rect){saturate_int32(x), saturate_int32(y), saturate_int32(x + source.width),
                                          saturate_int32(y + source.height)};
    struct hal_rect source_bounds = hal_image_get_rect(params->source);
    return params->source_rect.right <= source_bounds.right && params->source_rect.bottom <= source_bounds.bottom;
}

static struct hal_rect unite_rects(struct hal_rect a, struct hal_rect b)
{
    return (struct hal_rect){a.left < b.left ? a.left : b.left, a.top < b.top ? a.top : b.top,
                             a.right > b.right ? a.right : b.right, a.bottom > b.bottom ? a.bottom : b.bottom};
}

/* Counts the work of `glyphs`, warns about invalid ones, and returns the bounding rectangle of the pixels written. */
static struct hal_rect validate_glyphs(struct driver *driver, const struct glyph_list *glyphs, struct hal_blit params)
{
    struct hal_rect bounds = {0};
    uint32_t invalid_count = 0, first_invalid = 0;
    drv_count_work(driver, (uint64_t)glyphs->dest_count * WORK_PER_GLYPH);
    for (uint32_t i = 0; i < glyphs->dest_count && !driver->fatal; i++) {
        if (!get_glyph_rects(glyphs, i, &params)) {
            first_invalid = invalid_count++ ? first_invalid : i;
            continue;
        }
        struct hal_rect rect = hal_rect_intersect(params.dest_rect, hal_image_get_rect(params.dest));
        drv_count_rect_work(driver, params.source, params.source_rect, UINT32_MAX, WORK_TO_STRETCH);
        if (!hal_rect_is_empty(rect))
            bounds = hal_rect_is_empty(bounds) ? rect : unite_rects(bounds, rect);
    }
    if (invalid_count)
        drv_report(driver, DRIVER_OUTSIDE_SURFACE,
                   "%u rectangles are skipped, starting with rectangle %u; expected a source index below %u, and a "
                   "source rectangle inside the source",
                   invalid_count, first_invalid, glyphs->source_count);
    return bounds;
}

static bool validate_composition(struct driver *driver, const struct dp2_compose_rects *compose,
                                 const struct copy_operation *copy)
{
    enum { MAX_GLYPHS = 0xFFFF };
    const struct hal_format *source = drv_get_format(copy->source), *dest = drv_get_format(copy->dest);
    if (compose->operation < DP2_COMPOSE_COPY || compose->operation > DP2_COMPOSE_NEG)
        return drv_report(driver, DRIVER_BAD_VALUE, "operation is %u; expected %d to %d", compose->operation,
                          DP2_COMPOSE_COPY, DP2_COMPOSE_NEG);
    if (compose->count > MAX_GLYPHS)
        return drv_report(driver, DRIVER_BAD_VALUE, "count is %u; expected at most %d", compose->count, MAX_GLYPHS);
    if (source->code != DP2_FMT_A1 || dest->code != DP2_FMT_A1)
        return drv_report(driver, DRIVER_WRONG_SURFACE, "the source is %s and the destination is %s; expected A1",
                          source->name, dest->name);
    if (drv_get_root(copy->source) == drv_get_root(copy->dest))
        return drv_report(driver, DRIVER_WRONG_SURFACE,
                          "the source and the destination are both surface %u; expected different surfaces",
                          copy->dest->info.root->handle);
    return true;
}

void drv_compose_rects(struct driver *driver, const struct token_item *item)
{
    static const uint8_t rops[] = {[DP2_COMPOSE_COPY] = ROP_SOURCE,
                                   [DP2_COMPOSE_OR] = ROP_DEST | ROP_SOURCE,
                                   [DP2_COMPOSE_AND] = ROP_DEST & ROP_SOURCE,
                                   [DP2_COMPOSE_NEG] = ROP_DEST & ~ROP_SOURCE};
    const struct dp2_compose_rects *compose = &item->compose;
    struct copy_operation copy;
    if (!find_copy_surfaces(driver, &copy, compose->dest, compose->source, USAGE_IMAGE) ||
        !validate_composition(driver, compose, &copy))
        return;
    struct surface *sources = copy.other_inputs[0] =
        drv_require_surface(driver, compose->source_rects, USAGE_BUFFER, "list of source rectangles");
    struct surface *dests = copy.other_inputs[1] =
        drv_require_surface(driver, compose->dest_rects, USAGE_BUFFER, "list of destinations");
    if (!sources || !dests)
        return;
    struct glyph_list glyphs = {hal_buffer_map_for_read(sources->info.buffer),
                                hal_buffer_map_for_read(dests->info.buffer),
                                sources->info.width / sizeof(struct glyph_source),
                                clamp_range(driver, dests, 0, compose->count * sizeof(struct glyph_dest)) /
                                    sizeof(struct glyph_dest),
                                compose->x,
                                compose->y};
    if (!glyphs.sources || !glyphs.dests) {
        drv_report_out_of_memory(driver, "a buffer");
        return;
    }

    struct hal_blit params = {copy.dest->info.image, copy.source->info.image, .use_rop = true,
                              .rop = rops[compose->operation]};
    enum hal_result result = HAL_OK;
    if (begin_copy(driver, &copy, params.dest, validate_glyphs(driver, &glyphs, params)))
        for (uint32_t i = 0; i < glyphs.dest_count && result == HAL_OK; i++)
            if (get_glyph_rects(&glyphs, i, &params))
                result = hal_blit(&params);
    end_copy(driver, &copy, result);
}
