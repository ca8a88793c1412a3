/* Creates, clones and destroys surfaces, and manages their images' memory. */
#include "resource/surface.h"

#include "util/blob.h"

#include <assert.h>
#include <stdio.h>

enum { MIN_PARALLEL_PIXELS = 1 << 17 };

static bool exceeds_size_limit(const struct hal_surface_params *params)
{
    uint32_t limit = params->kind == HAL_SURFACE_VOLUME ? HAL_MAX_VOLUME_DIMENSION : HAL_MAX_DIMENSION;
    return params->width > limit || params->height > limit || params->depth > limit;
}

const char *surface_find_violated_rule(const struct hal_surface_params *params)
{
    bool volume = params->kind == HAL_SURFACE_VOLUME;
    if (!params->width || !params->height || !params->depth)
        return "width, height and depth must be at least 1";
    if (!volume && params->depth != 1)
        return "depth must be 1 except in a volume";
    if (exceeds_size_limit(params))
        return volume ? "width, height and depth of a volume must be at most 2,048"
                      : "width and height must be at most 16,384";
    if (params->kind == HAL_SURFACE_CUBE && params->width != params->height)
        return "cube faces must be square: width must equal height";
    if (!params->levels || params->levels > HAL_MAX_LEVELS)
        return "levels must be 1 to 15";
    if (params->samples != 1 && params->samples != 2 && params->samples != 4 && params->samples != 8)
        return "samples must be 1, 2, 4 or 8";
    if (params->samples > 1 && (volume || hal_format_get_block(&params->format).width > 1))
        return "samples must be 1: a volume, compressed or YUV surface cannot be multisampled";
    return params->format.bits ? NULL : "format must have at least 1 bit per pixel";
}

enum hal_result hal_surface_validate_params(const struct hal_surface_params *params, char *message,
                                            size_t message_bytes)
{
    const char *rule = surface_find_violated_rule(params);
    if (!rule)
        return HAL_OK;
    snprintf(message, message_bytes, "%s (size %ux%ux%u, levels %u, samples %u, format %s)", rule, params->width,
             params->height, params->depth, params->levels, params->samples,
             params->format.bits ? params->format.name : "none");
    return exceeds_size_limit(params) ? HAL_LIMIT_EXCEEDED : HAL_INVALID_PARAMETER;
}

static size_t get_image_count(const struct hal_surface *surface)
{
    return (size_t)surface_get_face_count(surface) * surface->params.levels;
}

static struct image_memory *get_image_memory(struct hal_image image)
{
    assert(hal_image_exists(image));
    return &image.surface->images[image.face * image.surface->params.levels + image.level];
}

static struct image_memory retain_memory(const struct image_memory *memory)
{
    return (struct image_memory){blob_retain(memory->rows), blob_retain(memory->tiles)};
}

static void release_memory(struct image_memory *memory)
{
    hal_free(memory->rows);
    hal_free(memory->tiles);
}

struct hal_surface *hal_surface_create(struct hal_device *device, const struct hal_surface_params *params)
{
    if (surface_find_violated_rule(params))
        return NULL;
    struct hal_surface header = {device, *params};
    struct hal_surface *surface = hal_alloc(device, sizeof header + get_image_count(&header) * sizeof *header.images);
    if (surface)
        *surface = header;
    return surface;
}

struct hal_surface *hal_surface_clone(const struct hal_surface *surface)
{
    struct hal_surface *clone = hal_surface_create(surface->device, &surface->params);
    if (!clone)
        return NULL;
    device_wait_for_surface(surface->device, surface);
    bool has_tiles = false;
    for (size_t i = 0; i < get_image_count(surface); i++) {
        clone->images[i] = retain_memory(&surface->images[i]);
        has_tiles |= surface->images[i].tiles != NULL;
    }
    /* A render target's decoded texels are soon invalidated, so retaining them would waste memory. */
    for (int i = 0; i < KEY_MODE_COUNT; i++) {
        clone->caches[i] = surface->caches[i];
        if (has_tiles) {
            clone->caches[i].texels = NULL;
            memset(clone->caches[i].valid_levels, 0, sizeof clone->caches[i].valid_levels);
        }
        blob_retain(clone->caches[i].texels);
        blob_retain(clone->caches[i].palette_entries);
    }
    return clone;
}

void hal_surface_destroy(struct hal_surface *surface)
{
    if (!surface)
        return;
    device_wait_for_surface(surface->device, surface);
    device_invalidate_textures(surface->device);
    for (size_t i = 0; i < get_image_count(surface); i++)
        release_memory(&surface->images[i]);
    for (int i = 0; i < KEY_MODE_COUNT; i++) {
        hal_free(surface->caches[i].texels);
        hal_free(surface->caches[i].palette_entries);
    }
    hal_free(surface);
}

const struct hal_surface_params *hal_surface_get_params(const struct hal_surface *surface)
{
    return &surface->params;
}

bool hal_image_exists(struct hal_image image)
{
    return image.surface && image.face < surface_get_face_count(image.surface) &&
           image.level < image.surface->params.levels;
}

struct hal_box hal_image_get_box(struct hal_image image)
{
    const struct hal_surface_params *params = &image.surface->params;
    return (struct hal_box){.width = hal_get_mip_size(params->width, image.level),
                            .height = hal_get_mip_size(params->height, image.level),
                            .depth = max_u32(hal_get_mip_size(params->depth, image.level), params->samples)};
}

struct hal_rect hal_image_get_rect(struct hal_image image)
{
    return box_to_rect(hal_image_get_box(image));
}

bool hal_image_is_unwritten(struct hal_image image)
{
    return !get_image_memory(image)->rows && !get_image_memory(image)->tiles;
}

static struct tiled_image describe_tiles(const struct hal_format *format, struct hal_box box, uint8_t *data)
{
    static const uint32_t pixel_bytes[] = {[TILES_COLOR8] = 4, [TILES_COLOR_WIDE] = 16, [TILES_DEPTH] = 5};
    enum tile_format color_kind = format_is_wide(format) ? TILES_COLOR_WIDE : TILES_COLOR8;
    enum tile_format kind = format->kind == HAL_FORMAT_DEPTH ? TILES_DEPTH : color_kind;
    const struct hal_bit_field *channel = format->channel;
    return (struct tiled_image){.data = data,
                                .kind = kind,
                                .width = box.width,
                                .height = box.height,
                                .samples = box.depth,
                                .tile_count_x = div_round_up(box.width, TILE_SIZE),
                                .tile_count_y = div_round_up(box.height, TILE_SIZE),
                                .tile_bytes = pixel_bytes[kind] * TILE_PIXELS,
                                .bits = {channel[0].bits, channel[1].bits, channel[2].bits, channel[3].bits},
                                .is_float = format->kind == HAL_FORMAT_FLOAT || format->flags & HAL_FORMAT_FLOAT_DEPTH,
                                .srgb_capable = kind == TILES_COLOR8 && format_supports_srgb_write(format)};
}

static struct image_storage describe_storage(struct hal_image image)
{
    const struct hal_format *format = &image.surface->params.format;
    struct hal_box box = hal_image_get_box(image);
    struct hal_format_block block = hal_format_get_block(format);
    size_t row_bytes = (size_t)div_round_up(box.width, block.width) * block.bytes;
    return (struct image_storage){.format = format,
                                  .block = block,
                                  .width = box.width,
                                  .height = box.height,
                                  .slice_count = box.depth,
                                  .multisampled = image.surface->params.samples > 1,
                                  .rows = get_image_memory(image)->rows,
                                  .row_bytes = row_bytes,
                                  .slice_bytes = row_bytes * div_round_up(box.height, block.height),
                                  .tiles = describe_tiles(format, box, get_image_memory(image)->tiles),
                                  .has_4x4_blocks = device_get_lane_count(image.surface->device) == 16};
}

struct image_storage image_open_for_reading(struct hal_image image)
{
    device_wait_for_surface(image.surface->device, image.surface);
    return describe_storage(image);
}

static uint8_t *allocate_image_memory(struct hal_device *device, uint64_t bytes)
{
    return bytes <= SIZE_MAX / 2 ? hal_alloc(device, (size_t)bytes) : NULL;
}

static bool unshare_blob(struct hal_device *device, uint8_t **blob)
{
    if (!*blob || !blob_is_shared(*blob))
        return true;
    uint8_t *copy = blob_copy(device, *blob);
    if (copy) {
        hal_free(*blob);
        *blob = copy;
    }
    return copy != NULL;
}

static bool has_unused_depth_bits(const struct hal_format *format)
{
    return format->kind == HAL_FORMAT_DEPTH && format->channel[0].bits + format->channel[1].bits < format->bits;
}

bool image_open_for_writing(struct hal_image image, struct image_storage *out)
{
    struct hal_device *device = image.surface->device;
    struct image_memory *memory = get_image_memory(image);
    *out = image_open_for_reading(image);
    if (!memory->rows && (!memory->tiles || has_unused_depth_bits(out->format))) {
        memory->rows = allocate_image_memory(
            device, (uint64_t)out->row_bytes * div_round_up(out->height, out->block.height) * out->slice_count);
        if (!memory->rows)
            return false;
    }
    if (!unshare_blob(device, &memory->rows) || !unshare_blob(device, &memory->tiles))
        return false;
    out->rows = memory->rows;
    out->tiles.data = memory->tiles;
    return true;
}

bool transfer_begin(struct image_transfer *transfer, struct hal_image dest, struct hal_rect dest_rect,
                    struct hal_image source, struct hal_rect source_rect)
{
    bool is_same_image = get_image_memory(dest) == get_image_memory(source);
    bool overlap = is_same_image && !hal_rect_is_empty(hal_rect_intersect(dest_rect, source_rect));
    transfer->source = image_open_for_reading(source);
    transfer->retained_source = overlap ? retain_memory(get_image_memory(source)) : (struct image_memory){0};
    if (!image_open_for_writing(dest, &transfer->dest)) {
        transfer_end(transfer);
        return false;
    }
    if (is_same_image && !overlap)
        transfer->source = transfer->dest;
    return true;
}

void transfer_end(struct image_transfer *transfer)
{
    release_memory(&transfer->retained_source);
}

void image_share_memory(struct hal_image dest, struct hal_image source)
{
    assert(hal_format_has_same_layout(&dest.surface->params.format, &source.surface->params.format));
    device_wait_for_surface(source.surface->device, source.surface);
    device_wait_for_surface(dest.surface->device, dest.surface);
    struct image_memory shared = retain_memory(get_image_memory(source));
    release_memory(get_image_memory(dest));
    *get_image_memory(dest) = shared;
}

struct band_job {
    struct hal_box box;
    uint32_t bands_per_slice; /* in a slice */
    void (*task)(void *context, struct hal_rect band, uint32_t z);
    void *context;
};

static void run_band(void *context, unsigned index)
{
    const struct band_job *job = context;
    int32_t top = (int32_t)(job->box.y / TILE_SIZE + index % job->bands_per_slice) * TILE_SIZE;
    struct hal_rect band =
        hal_rect_intersect(box_to_rect(job->box), (struct hal_rect){0, top, INT32_MAX, top + TILE_SIZE});
    job->task(job->context, band, job->box.z + index / job->bands_per_slice);
}

void for_each_band(struct hal_device *device, struct hal_box box,
                   void (*task)(void *context, struct hal_rect band, uint32_t z), void *context)
{
    uint64_t pixels = (uint64_t)box.width * box.height * box.depth;
    struct band_job job = {box, div_round_up(box.y + box.height, TILE_SIZE) - box.y / TILE_SIZE, task, context};
    if (pixels >= MIN_PARALLEL_PIXELS)
        device_parallel_for(device, job.bands_per_slice * box.depth, run_band, &job);
    else if (pixels)
        for (unsigned i = 0; i < job.bands_per_slice * box.depth; i++)
            run_band(&job, i);
}

bool surface_is_renderable(const struct hal_surface *surface)
{
    enum hal_format_kind kind = surface->params.format.kind;
    return surface->params.kind != HAL_SURFACE_VOLUME && (kind == HAL_FORMAT_RGB || kind == HAL_FORMAT_FLOAT ||
                                                          kind == HAL_FORMAT_LUMINANCE || kind == HAL_FORMAT_DEPTH);
}

static void copy_band_to_tiles(void *context, struct hal_rect band, uint32_t z)
{
    const struct image_transfer *transfer = context;
    uint8_t buffer[SPAN_PIXELS * MAX_PIXEL_BYTES];
    FOR_EACH_SPAN(span, band, z, 1)
        storage_store_span(&transfer->dest, span, storage_load_span(&transfer->source, span, buffer));
}

static bool move_to_tiles(struct hal_image image)
{
    assert(!get_image_memory(image)->tiles);
    struct image_memory *memory = get_image_memory(image);
    struct image_transfer transfer = {describe_storage(image), describe_storage(image)};
    struct tiled_image *tiles = &transfer.dest.tiles;
    tiles->data = allocate_image_memory(image.surface->device, (uint64_t)tiles->tile_count_x * tiles->tile_count_y *
                                                                   tiles->samples * tiles->tile_bytes);
    if (!tiles->data)
        return false;

    /* Unwritten storage converts to zeroed tiles, unless an absent channel reads as 1. */
    transfer.dest.rows = NULL;
    if (memory->rows || (tiles->kind != TILES_DEPTH && !tiles->bits[3]))
        for_each_band(image.surface->device, hal_image_get_box(image), copy_band_to_tiles, &transfer);
    memory->tiles = tiles->data;
    if (!has_unused_depth_bits(transfer.dest.format)) {
        hal_free(memory->rows);
        memory->rows = NULL;
    }
    return true;
}

bool surface_begin_drawing(struct hal_image image, struct tiled_image *out)
{
    assert(surface_is_renderable(image.surface));
    struct image_memory *memory = get_image_memory(image);
    if (!(memory->tiles ? unshare_blob(image.surface->device, &memory->tiles) : move_to_tiles(image)))
        return false;
    texture_cache_invalidate(image);
    *out = describe_tiles(&image.surface->params.format, hal_image_get_box(image), memory->tiles);
    return true;
}
