/* Writing, reading and copying boxes of an image. */
#include "resource/surface.h"

#include <assert.h>

/* Expands `box` to whole blocks of size `unit`, clipped to `image`. Returns false if `box` is outside the image's
 * blocks. */
static bool align_box_to_blocks(struct hal_image image, struct hal_format_block unit, struct hal_box *box)
{
    struct hal_box image_box = hal_image_get_box(image);
    if ((uint64_t)box->x + box->width > (uint64_t)div_round_up(image_box.width, unit.width) * unit.width ||
        (uint64_t)box->y + box->height > (uint64_t)div_round_up(image_box.height, unit.height) * unit.height ||
        (uint64_t)box->z + box->depth > image_box.depth)
        return false;
    if (box->width && box->height) {
        uint32_t x = box->x - box->x % unit.width, y = box->y - box->y % unit.height;
        box->width = min_u32(div_round_up(box->x + box->width, unit.width) * unit.width, image_box.width) - x;
        box->height = min_u32(div_round_up(box->y + box->height, unit.height) * unit.height, image_box.height) - y;
        box->x = x;
        box->y = y;
    }
    return true;
}

static bool is_box_empty(struct hal_box box)
{
    return !box.width || !box.height || !box.depth;
}

struct hal_pitches hal_image_get_pitches(struct hal_image image, struct hal_box box)
{
    const struct hal_format *format = &image.surface->params.format;
    align_box_to_blocks(image, format_get_transfer_block(format), &box);
    size_t row = hal_format_get_row_bytes(format, box.width),
           slice = row * hal_format_get_row_count(format, box.height);
    return (struct hal_pitches){row, slice, slice * box.depth};
}

/* A transfer between a box of an image and the caller's memory. */
struct host_transfer {
    struct image_storage storage;
    struct hal_box box;
    uint8_t *bytes;
    struct hal_pitches pitches;
    bool is_write;
};

static enum hal_result validate_transfer(struct hal_image image, struct hal_box *box, struct hal_pitches pitches)
{
    if (!hal_image_exists(image))
        return HAL_OUT_OF_BOUNDS;
    const struct hal_format *format = &image.surface->params.format;
    if (!align_box_to_blocks(image, format_get_transfer_block(format), box))
        return HAL_OUT_OF_BOUNDS;
    if (is_box_empty(*box))
        return HAL_OK;

    /* Doubles cannot overflow here, and are exact for any size that can be allocated. */
    double row = (double)hal_format_get_row_bytes(format, box->width), pitch = (double)pitches.row_bytes;
    double rows = hal_format_get_row_count(format, box->height), slice = (rows - 1) * pitch + row;
    if (format->kind == HAL_FORMAT_PLANAR && !(format->flags & HAL_FORMAT_INTERLEAVED))
        slice += (pitch - row) / 2;
    if ((rows > 1 && pitch < row) || (box->depth > 1 && (double)pitches.slice_bytes < slice) ||
        (box->depth - 1) * (double)pitches.slice_bytes + slice > (double)pitches.total_bytes)
        return HAL_BUFFER_TOO_SMALL;
    return HAL_OK;
}

static void transfer_byte(bool is_write, uint8_t *image_byte, uint8_t *host_byte)
{
    if (is_write)
        *image_byte = *host_byte;
    else
        *host_byte = *image_byte;
}

/* `span` is relative to the origin of the box. */
static void transfer_planar_span(const struct host_transfer *transfer, struct span span, uint8_t *slice,
                                 uint8_t *blocks)
{
    uint8_t flags = transfer->storage.format->flags;
    bool interleaved = flags & HAL_FORMAT_INTERLEAVED, v_first = flags & HAL_FORMAT_V_FIRST;
    size_t pitch = transfer->pitches.row_bytes, chroma_rows = div_round_up(transfer->box.height, 2);
    size_t chroma_pitch = interleaved ? pitch : pitch / 2, second = interleaved ? 1 : chroma_rows * chroma_pitch;
    uint8_t *luma = slice + span.y * pitch, *chroma = slice + 2 * chroma_rows * pitch + span.y / 2 * chroma_pitch;
    for (size_t x = span.x; x < span.x + span.count; x += 2, blocks += PLANAR_BLOCK_BYTES) {
        uint8_t *first = chroma + (interleaved ? x : x / 2);
        for (size_t i = 0; i < 4; i++)
            transfer_byte(transfer->is_write, &blocks[i], &luma[i / 2 * pitch + x + i % 2]);
        transfer_byte(transfer->is_write, &blocks[v_first ? PLANAR_V : PLANAR_U], first);
        transfer_byte(transfer->is_write, &blocks[v_first ? PLANAR_U : PLANAR_V], first + second);
    }
}

/* `span` is relative to the origin of the box. The leftmost pixel of a byte is in its high bits. */
static void transfer_sub_byte_span(const struct host_transfer *transfer, struct span span, uint8_t *slice,
                                   uint8_t *pixels)
{
    unsigned bits = transfer->storage.format->bits;
    uint8_t *row = slice + span.y * transfer->pitches.row_bytes;
    for (unsigned i = 0; i < span.count; i++) {
        unsigned position = (span.x + i) * bits, shift = 8 - bits - position % 8;
        if (transfer->is_write)
            pixels[i] = (uint8_t)(row[position / 8] >> shift & make_low_mask(bits));
        else
            row[position / 8] =
                (uint8_t)((position % 8 ? row[position / 8] : 0) | (pixels[i] & make_low_mask(bits)) << shift);
    }
}

static void transfer_band(void *context, struct hal_rect band, uint32_t z)
{
    const struct host_transfer *transfer = context;
    const struct image_storage *storage = &transfer->storage;
    struct hal_format_block block = storage->block;
    bool planar = storage->format->kind == HAL_FORMAT_PLANAR;
    bool has_same_layout = !planar && format_get_transfer_block(storage->format).width == block.width;
    uint8_t *slice = transfer->bytes + (z - transfer->box.z) * transfer->pitches.slice_bytes;
    FOR_EACH_SPAN(span, band, z, block.height) {
        struct span relative_span = {span.x - transfer->box.x, span.y - transfer->box.y, 0, span.count};
        uint8_t buffer[SPAN_PIXELS * MAX_PIXEL_BYTES], *bytes = buffer;
        if (has_same_layout)
            bytes = slice + relative_span.y / block.height * transfer->pitches.row_bytes +
                    (size_t)relative_span.x / block.width * block.bytes;
        if (!transfer->is_write)
            memmove(bytes, storage_load_span(storage, span, buffer), get_span_bytes(storage, span));
        if (!has_same_layout)
            (planar ? transfer_planar_span : transfer_sub_byte_span)(transfer, relative_span, slice, buffer);
        if (transfer->is_write)
            storage_store_span(storage, span, bytes);
    }
}

enum hal_result hal_image_check_write(struct hal_image image, struct hal_box box, struct hal_pitches pitches)
{
    return validate_transfer(image, &box, pitches);
}

enum hal_result hal_image_write(struct hal_image image, struct hal_box box, const void *bytes,
                                struct hal_pitches pitches)
{
    enum hal_result result = validate_transfer(image, &box, pitches);
    if (result != HAL_OK || is_box_empty(box))
        return result;
    struct host_transfer transfer = {.box = box, .bytes = (uint8_t *)bytes, .pitches = pitches, .is_write = true};
    if (!image_open_for_writing(image, &transfer.storage))
        return HAL_OUT_OF_MEMORY;
    for_each_band(image.surface->device, box, transfer_band, &transfer);
    texture_cache_update(image, box);
    return HAL_OK;
}

enum hal_result hal_image_read(struct hal_image image, struct hal_box box, void *bytes, struct hal_pitches pitches)
{
    enum hal_result result = validate_transfer(image, &box, pitches);
    if (result == HAL_OK)
        for_each_band(image.surface->device, box, transfer_band,
                      &(struct host_transfer){image_open_for_reading(image), box, bytes, pitches, false});
    return result;
}

struct region_read_job {
    struct hal_image image;
    struct image_storage storage;
    const struct hal_rect *regions;
    void (*callback)(void *user, unsigned region_index, const void *bytes, size_t size);
    void *user;
};

static void read_region(void *context, unsigned region_index)
{
    const struct region_read_job *job = context;
    _Alignas(64) uint8_t bytes[HAL_MAX_REGION_DIMENSION * HAL_MAX_REGION_DIMENSION * MAX_PIXEL_BYTES];
    struct host_transfer transfer = {job->storage, rect_to_box(job->regions[region_index], 1), bytes};
    assert(transfer.box.width <= HAL_MAX_REGION_DIMENSION && transfer.box.height <= HAL_MAX_REGION_DIMENSION);
    transfer.pitches = hal_image_get_pitches(job->image, transfer.box);
    for (uint32_t slices = hal_image_get_box(job->image).depth; transfer.box.z < slices; transfer.box.z++) {
        transfer_band(&transfer, job->regions[region_index], transfer.box.z);
        job->callback(job->user, region_index, bytes, transfer.pitches.total_bytes);
    }
}

void hal_image_read_regions(struct hal_image image, const struct hal_rect *regions, unsigned count,
                            void (*callback)(void *user, unsigned region_index, const void *bytes, size_t size),
                            void *user)
{
    assert(hal_image_exists(image));
    device_parallel_for(image.surface->device, count, read_region,
                        &(struct region_read_job){image, image_open_for_reading(image), regions, callback, user});
}

/* The output is `argb`, `rgba`, or `depth` and `stencil`. */
struct rect_read_job {
    struct hal_rect rect;
    int slice;
    size_t pitch;
    struct decode_params decoding;
    uint32_t *argb, *depth;
    float (*rgba)[4];
    uint8_t *stencil;
    struct image_storage storage;
};

static void read_depth_band(const struct rect_read_job *job, struct hal_rect band)
{
    FOR_EACH_SPAN(span, band, job->slice == HAL_RESOLVED ? 0 : (uint32_t)job->slice, 1) {
        size_t start = (span.y - job->rect.top) * job->pitch + (span.x - job->rect.left);
        uint32_t depth[SPAN_PIXELS], stencil[SPAN_PIXELS];
        storage_load_depth(&job->storage, span, depth, stencil);
        if (job->depth)
            memcpy(job->depth + start, depth, span.count * sizeof *depth);
        if (job->stencil)
            store_words(stencil, 1, span.count, job->stencil + start);
    }
}

static void read_band(void *context, struct hal_rect band, uint32_t z)
{
    (void)z;
    const struct rect_read_job *job = context;
    size_t start = (size_t)(band.top - job->rect.top) * job->pitch;
    if (job->argb)
        storage_read_argb(&job->storage, &job->decoding, band, job->slice, job->argb + start, job->pitch);
    else if (job->rgba)
        storage_read_floats(&job->storage, &job->decoding, band, job->slice, 4, (float *)(job->rgba + start),
                            job->pitch);
    else
        read_depth_band(job, band);
}

static enum hal_result read_rect(struct hal_image image, struct rect_read_job *job)
{
    if (!hal_image_exists(image))
        return HAL_OUT_OF_BOUNDS;
    struct hal_rect rect = job->rect, clipped = hal_rect_intersect(rect, hal_image_get_rect(image));
    if (memcmp(&rect, &clipped, sizeof rect) != 0 || job->slice < HAL_RESOLVED ||
        job->slice >= (int)hal_image_get_box(image).depth)
        return HAL_OUT_OF_BOUNDS;
    if (!job->argb && !job->rgba && image.surface->params.format.kind != HAL_FORMAT_DEPTH)
        return HAL_UNSUPPORTED;
    if (!hal_rect_is_empty(rect)) {
        job->storage = image_open_for_reading(image);
        for_each_band(image.surface->device, rect_to_box(rect, 1), read_band, job);
    }
    return HAL_OK;
}

enum hal_result hal_image_read_argb(struct hal_image image, struct hal_rect rect, int slice, struct hal_palette palette,
                                    uint32_t *argb, size_t pitch)
{
    return read_rect(image, &(struct rect_read_job){rect, slice, pitch, {palette}, .argb = argb});
}

enum hal_result hal_image_read_floats(struct hal_image image, struct hal_rect rect, int slice,
                                      struct hal_palette palette, float (*rgba)[4], size_t pitch)
{
    return read_rect(image, &(struct rect_read_job){rect, slice, pitch, {palette}, .rgba = rgba});
}

enum hal_result hal_image_read_depth(struct hal_image image, struct hal_rect rect, int slice, uint32_t *depth,
                                     uint8_t *stencil, size_t pitch)
{
    return read_rect(image, &(struct rect_read_job){rect, slice, pitch, .depth = depth, .stencil = stencil});
}

struct copy_job {
    struct image_transfer transfer;
    struct hal_box dest, source;
};

static void copy_band(void *context, struct hal_rect band, uint32_t z)
{
    const struct copy_job *copy = context;
    const struct image_storage *from = &copy->transfer.source;
    FOR_EACH_SPAN(span, band, z, from->block.height) {
        uint32_t end = span.x + span.count;
        /* A destination span may overlap two source spans. */
        for (struct span to = span; to.x < end; to.x += to.count) {
            uint32_t x = to.x - copy->dest.x + copy->source.x;
            struct span source_span =
                make_span(x, to.y - copy->dest.y + copy->source.y, z - copy->dest.z + copy->source.z, x + (end - to.x));
            uint8_t buffer[SPAN_PIXELS * MAX_PIXEL_BYTES];
            to.count = source_span.count;
            storage_store_span(&copy->transfer.dest, to, storage_load_span(from, source_span, buffer));
        }
    }
}

/* One axis of a copy, in pixels. */
struct copy_range {
    uint32_t dest, source, length;
};

static struct copy_range clip_range(int64_t dest, int64_t source, int64_t length, int64_t dest_size,
                                    int64_t source_size, int64_t block)
{
    int64_t skipped = dest < 0 ? -dest : 0, end = source + length < source_size ? source + length : source_size;
    dest += skipped;
    source += skipped;
    if (source >= end || dest >= dest_size)
        return (struct copy_range){0};
    dest -= dest % block;
    source -= source % block;
    return (struct copy_range){(uint32_t)dest, (uint32_t)source,
                               min_u32((uint32_t)(end - source), (uint32_t)(dest_size - dest))};
}

enum hal_result hal_image_copy(struct hal_image dest, int32_t x, int32_t y, int32_t z, struct hal_image source,
                               struct hal_box box)
{
    if (!hal_image_exists(dest) || !hal_image_exists(source))
        return HAL_OUT_OF_BOUNDS;
    const struct hal_surface_params *to = &dest.surface->params, *from = &source.surface->params;
    struct hal_format_block block = hal_format_get_block(&to->format),
                            source_block = hal_format_get_block(&from->format);
    if (memcmp(&block, &source_block, sizeof block) != 0)
        return HAL_UNSUPPORTED;

    struct hal_box dest_image_box = hal_image_get_box(dest), source_image_box = hal_image_get_box(source);
    struct copy_range range_x =
        clip_range(x, box.x, box.width, dest_image_box.width, source_image_box.width, block.width);
    struct copy_range range_y =
        clip_range(y, box.y, box.height, dest_image_box.height, source_image_box.height, block.height);
    struct copy_range range_z = clip_range(z, box.z, box.depth, dest_image_box.depth, source_image_box.depth, 1);
    struct copy_job copy = {
        .dest = {range_x.dest, range_y.dest, range_z.dest, range_x.length, range_y.length, range_z.length},
        .source = {range_x.source, range_y.source, range_z.source, range_x.length, range_y.length, range_z.length}};
    if (is_box_empty(copy.dest))
        return HAL_OK;
    align_box_to_blocks(dest, block, &copy.dest);

    if (!memcmp(&copy.dest, &dest_image_box, sizeof box) && !memcmp(&copy.source, &source_image_box, sizeof box) &&
        !memcmp(&dest_image_box, &source_image_box, sizeof box) &&
        hal_format_has_same_layout(&to->format, &from->format)) {
        image_share_memory(dest, source);
    } else {
        if (!transfer_begin(&copy.transfer, dest, box_to_rect(copy.dest), source, box_to_rect(copy.source)))
            return HAL_OUT_OF_MEMORY;
        for_each_band(dest.surface->device, copy.dest, copy_band, &copy);
        transfer_end(&copy.transfer);
    }
    texture_cache_update(dest, copy.dest);
    return HAL_OK;
}
