#include "resource/texture.h"

#include "device/device.h"
#include "resource/texture_methods.h"

enum { MAX_TEXTURE_BYTES = CAPTURE_MAX_RECORD_BYTES - 1024, FACE_ALIGNMENT = 16 };

static UINT count_mip_levels(const struct texture_params *params)
{
    return 32 - __builtin_clz(params->width | params->height | params->depth);
}

static bool are_texture_params_valid(const struct texture_params *params, const struct hal_format *format)
{
    bool volume = params->type == D3DRTYPE_VOLUMETEXTURE;
    UINT max_dimension = max(max(params->width, params->height), params->depth);
    if (!params->width || !params->height || !params->depth ||
        max_dimension > (volume ? MAX_VOLUME_DIMENSION : MAX_TEXTURE_DIMENSION))
        return false;
    if (params->pool > D3DPOOL_SCRATCH || params->level_count > count_mip_levels(params) ||
        params->usage & D3DUSAGE_WRITEONLY)
        return false;
    if (params->usage & (D3DUSAGE_RENDERTARGET | D3DUSAGE_DEPTHSTENCIL) &&
        (params->pool != D3DPOOL_DEFAULT || params->usage & D3DUSAGE_DYNAMIC))
        return false;
    if (params->usage & D3DUSAGE_DYNAMIC && (params->pool == D3DPOOL_MANAGED || params->pool == D3DPOOL_SCRATCH))
        return false;
    if (params->usage & D3DUSAGE_AUTOGENMIPMAP &&
        (volume || params->pool >= D3DPOOL_SYSTEMMEM || params->level_count > 1))
        return false;
    if (params->type == D3DRTYPE_SURFACE && params->pool == D3DPOOL_MANAGED)
        return false;
    if (hal_format_is_dxt(format) && (params->width | params->height) % 4)
        return false;
    if (params->pool == D3DPOOL_SCRATCH)
        return format->kind != HAL_FORMAT_DEPTH;
    return format_supports_usage(format, params->type, params->usage);
}

/* Initializes the images, and returns their total size in bytes. A face's levels are contiguous, which some programs
 * rely on. */
static uint64_t init_images(struct texture *texture, const struct texture_params *params)
{
    uint64_t offset = 0;
    for (UINT i = 0; i < texture->face_count * texture->level_count; i++) {
        struct image *image = &texture->images[i];
        object_init(&image->object, texture->resource.object.device, image_get_class(params->type));
        image->object.owner = &texture->resource.object;
        image->texture = texture;
        image->face = i / texture->level_count;
        image->level = i % texture->level_count;
        image->size = (struct hal_box){.width = hal_get_mip_size(params->width, image->level),
                                       .height = hal_get_mip_size(params->height, image->level),
                                       .depth = hal_get_mip_size(params->depth, image->level)};
        size_t row_bytes = (max(hal_format_get_row_bytes(texture->format, image->size.width), 1) + 3) & ~(size_t)3;
        uint64_t slice_bytes = (uint64_t)row_bytes * hal_format_get_row_count(texture->format, image->size.height);
        image->pitches = (struct hal_pitches){row_bytes, slice_bytes, slice_bytes * image->size.depth};
        if (!image->level)
            offset = (offset + FACE_ALIGNMENT - 1) / FACE_ALIGNMENT * FACE_ALIGNMENT;
        image->offset = offset;
        offset += slice_bytes * image->size.depth;
    }
    return offset;
}

static HRESULT allocate_storage(struct texture *texture, uint64_t bytes)
{
    struct resource *resource = &texture->resource;
    HRESULT out_of_memory_result = resource->pool == D3DPOOL_DEFAULT ? D3DERR_OUTOFVIDEOMEMORY : E_OUTOFMEMORY;
    resource->bytes = bytes;
    if (bytes > MAX_TEXTURE_BYTES || !resource_register(resource))
        return out_of_memory_result;
    if (resource->pool == D3DPOOL_DEFAULT)
        return texture_ensure_handle(texture) ? D3D_OK : out_of_memory_result;
    for (UINT face = 0; face < texture->face_count; face++)
        texture->dirty_boxes[face] = texture->images[0].size;
    return resource_allocate_memory(resource) ? D3D_OK : out_of_memory_result;
}

HRESULT texture_create(struct device *device, const struct texture_params *params, struct texture **out)
{
    const struct hal_format *format = format_find(params->format);
    UINT sample_count = format_get_sample_count(params->multisample, params->quality);
    if (!format || !are_texture_params_valid(params, format) || !sample_count || (sample_count > 1 && params->lockable))
        return D3DERR_INVALIDCALL;
    /* The levels that the driver generates are hidden from the program. */
    UINT level_count = params->usage & D3DUSAGE_AUTOGENMIPMAP ? 1
                       : params->level_count                  ? params->level_count
                                                              : count_mip_levels(params);
    UINT face_count = params->type == D3DRTYPE_CUBETEXTURE ? HAL_CUBE_FACES : 1;
    struct texture *texture = object_create(device, texture_get_class(params->type),
                                            sizeof *texture + sizeof(struct image) * face_count * level_count);
    if (!texture)
        return E_OUTOFMEMORY;
    texture->resource.type = params->type;
    texture->resource.pool = params->pool;
    texture->resource.usage = params->usage;
    texture->resource.format = params->format;
    texture->format = format;
    texture->face_count = face_count;
    texture->level_count = level_count;
    texture->sample_count = sample_count;
    texture->multisample = params->multisample;
    texture->quality = params->quality;
    texture->lockable = params->lockable || params->pool != D3DPOOL_DEFAULT || params->usage & D3DUSAGE_DYNAMIC ||
                        (format_is_lockable_depth(format) && sample_count == 1) ||
                        format_is_vendor_compressed(format) || params->format == FORMAT_NULL;
    texture->generates_mipmaps = params->usage & D3DUSAGE_AUTOGENMIPMAP && format_can_generate_mipmaps(format);
    texture->mipmap_filter = D3DTEXF_LINEAR;
    HRESULT result = allocate_storage(texture, init_images(texture, params));
    if (FAILED(result))
        object_release_private(texture);
    else
        *out = texture;
    return result;
}

void texture_destroy(struct object *object)
{
    struct texture *texture = (struct texture *)object;
    if (texture->dc_image)
        gdi_delete_dc(&texture->dc);
    for (UINT i = 0; i < texture->face_count * texture->level_count; i++) {
        object_clear_private_data(&texture->images[i].object);
        stream_destroy_handle(CAPTURE_FREE, texture->images[i].view_handle);
    }
    resource_destroy(&texture->resource);
}

struct image *texture_get_image(struct texture *texture, UINT face, UINT level)
{
    return face < texture->face_count && level < texture->level_count
               ? &texture->images[face * texture->level_count + level]
               : NULL;
}

static enum capture_kind get_surface_kind(D3DRESOURCETYPE type)
{
    if (type == D3DRTYPE_CUBETEXTURE)
        return CAPTURE_CUBE;
    return type == D3DRTYPE_VOLUMETEXTURE ? CAPTURE_VOLUME : CAPTURE_PLAIN;
}

uint32_t texture_ensure_handle(struct texture *texture)
{
    struct resource *resource = &texture->resource;
    if (resource->handle || resource->pool == D3DPOOL_SCRATCH)
        return resource->handle;
    struct hal_box size = texture->images[0].size;
    UINT level_count = texture->level_count;
    if (texture->generates_mipmaps)
        level_count = count_mip_levels(&(struct texture_params){.width = size.width, .height = size.height});
    struct capture_surface surface = {
        stream_allocate_handle(),
        get_surface_kind(resource->type),
        size.width,
        size.height,
        size.depth,
        level_count,
        texture->sample_count,
        .format = {.size = sizeof surface.format, .flags = DP2_PF_D3DFORMAT, .fourcc = resource->format}};
    stream_execute_record(&(struct capture_record){CAPTURE_SURF, .as.surface = surface});
    if (!driver_find_surface(stream_get_driver(), 0, surface.handle))
        return 0;
    resource->handle = surface.handle;
    texture_evict(texture);
    return resource->handle;
}

uint32_t image_ensure_handle(struct image *image)
{
    uint32_t parent = texture_ensure_handle(image->texture);
    if (!image->face && !image->level)
        return parent;
    if (!image->view_handle) {
        image->view_handle = stream_allocate_handle();
        stream_execute_record(
            &(struct capture_record){CAPTURE_VIEW, .as.view = {image->view_handle, parent, image->face, image->level}});
    }
    return image->view_handle;
}

bool image_contains_box(const struct image *image, struct hal_box box)
{
    struct hal_box size = image->size;
    return box.x < size.width && box.y < size.height && box.z < size.depth && box.width - 1 < size.width - box.x &&
           box.height - 1 < size.height - box.y && box.depth - 1 < size.depth - box.z;
}

bool image_is_box_aligned(const struct image *image, struct hal_box box)
{
    SIZE block = format_get_block_size(image->texture->format);
    return box.x % block.cx == 0 && box.y % block.cy == 0 &&
           (box.width % block.cx == 0 || box.x + box.width == image->size.width) &&
           (box.height % block.cy == 0 || box.y + box.height == image->size.height);
}

static void minify_span(uint32_t *start, uint32_t *length, UINT level_count, uint32_t block, uint32_t limit)
{
    uint32_t end = (*start + *length + (1U << level_count) - 1) >> level_count;
    *start = min(*start >> level_count, limit - 1) / block * block;
    *length = min((end + block - 1) / block * block, limit) - *start;
}

struct hal_box image_minify_box(const struct image *image, struct hal_box box, UINT level_count)
{
    assert(level_count < 32);
    /* The chroma planes' offsets depend on the size of the whole image. */
    if (image->texture->format->kind == HAL_FORMAT_PLANAR)
        return image->size;
    SIZE block = format_get_block_size(image->texture->format);
    minify_span(&box.x, &box.width, level_count, block.cx, image->size.width);
    minify_span(&box.y, &box.height, level_count, block.cy, image->size.height);
    minify_span(&box.z, &box.depth, level_count, 1, image->size.depth);
    return box;
}

static void merge_spans(uint32_t *start, uint32_t *length, uint32_t other_start, uint32_t other_length)
{
    uint32_t end = max(*start + *length, other_start + other_length);
    *start = min(*start, other_start);
    *length = end - *start;
}

/* Extends `top_level_box` to include `box`, which is in pixels of `image`. */
static void merge_box(struct hal_box *top_level_box, const struct image *image, struct hal_box box)
{
    UINT level = image->level;
    box = (struct hal_box){box.x << level,     box.y << level,      box.z << level,
                           box.width << level, box.height << level, box.depth << level};
    if (!top_level_box->width)
        *top_level_box = box;
    merge_spans(&top_level_box->x, &top_level_box->width, box.x, box.width);
    merge_spans(&top_level_box->y, &top_level_box->height, box.y, box.height);
    merge_spans(&top_level_box->z, &top_level_box->depth, box.z, box.depth);
}

static void mark_for_upload(struct image *image, struct hal_box box)
{
    merge_box(&image->texture->upload_boxes[image->face], image, box);
    image->texture->needs_upload = true;
}

void image_mark_dirty(struct image *image, struct hal_box box)
{
    if (image->texture->resource.pool == D3DPOOL_DEFAULT)
        return;
    merge_box(&image->texture->dirty_boxes[image->face], image, box);
    mark_for_upload(image, box);
}

void texture_evict(struct texture *texture)
{
    if (texture->resource.pool == D3DPOOL_DEFAULT)
        return;
    for (UINT face = 0; face < texture->face_count; face++)
        mark_for_upload(texture_get_image(texture, face, 0), texture->images[0].size);
}

void image_mark_written(struct image *image)
{
    if (image)
        image->texture->written_by_driver = image->texture->mipmaps_dirty = true;
}

/* A region of pixels in memory, such as part of the runtime's copy of an image. */
struct pixel_view {
    uint8_t *bytes;
    struct hal_pitches pitches;
};

static struct pixel_view get_pixel_view(const struct image *image, struct hal_box box)
{
    assert(image->texture->resource.memory);
    const struct hal_format *format = image->texture->format;
    SIZE block = format_get_block_size(format);
    size_t offset = box.z * image->pitches.slice_bytes + box.y / block.cy * image->pitches.row_bytes +
                    hal_format_get_row_bytes(format, box.x / block.cx * block.cx);
    struct pixel_view pixels = {image->texture->resource.memory + image->offset + offset, image->pitches};
    pixels.pitches.total_bytes -= offset;
    return pixels;
}

static struct pixel_view make_packed_view(const struct hal_format *format, struct hal_box box, uint8_t *bytes)
{
    size_t row_bytes = hal_format_get_row_bytes(format, box.width);
    size_t slice_bytes = row_bytes * hal_format_get_row_count(format, box.height);
    return (struct pixel_view){bytes, {row_bytes, slice_bytes, slice_bytes * box.depth}};
}

static void copy_rows(struct pixel_view dest, struct pixel_view source, const struct hal_format *format,
                      struct hal_box box)
{
    size_t row_bytes = hal_format_get_row_bytes(format, box.width);
    size_t row_count = hal_format_get_row_count(format, box.height);
    for (size_t z = 0; z < box.depth; z++)
        for (size_t y = 0; y < row_count; y++)
            memmove(dest.bytes + z * dest.pitches.slice_bytes + y * dest.pitches.row_bytes,
                    source.bytes + z * source.pitches.slice_bytes + y * source.pitches.row_bytes, row_bytes);
}

static bool upload_pixels(struct image *image, struct hal_box box, struct pixel_view source)
{
    struct texture *texture = image->texture;
    if (texture->resource.format == FORMAT_NULL)
        return true;
    /* Pack a box that is narrower than the image, so that its record excludes the bytes between its rows. */
    struct pixel_view packed = make_packed_view(texture->format, box, NULL);
    size_t row_count = hal_format_get_row_count(texture->format, box.height);
    size_t span_bytes = (box.depth - 1) * source.pitches.slice_bytes + (row_count - 1) * source.pitches.row_bytes +
                        packed.pitches.row_bytes;
    if (texture->format->kind == HAL_FORMAT_PLANAR) {
        span_bytes = source.pitches.total_bytes;
    } else if (span_bytes > packed.pitches.total_bytes && (packed.bytes = malloc(packed.pitches.total_bytes))) {
        copy_rows(packed, source, texture->format, box);
        source = packed;
        span_bytes = packed.pitches.total_bytes;
    }
    struct capture_box dest_box = {texture_ensure_handle(texture),
                                   image->face,
                                   image->level,
                                   box.x,
                                   box.y,
                                   box.z,
                                   box.width,
                                   box.height,
                                   box.depth,
                                   source.pitches.row_bytes,
                                   source.pitches.slice_bytes};
    bool sent = stream_execute_record(
        &(struct capture_record){CAPTURE_DATA, .as.box = dest_box, .data = source.bytes, .data_bytes = span_bytes});
    free(packed.bytes);
    texture->mipmaps_dirty = true;
    return sent;
}

static bool read_back_pixels(struct image *image, struct hal_box box, struct pixel_view dest)
{
    if (image->texture->resource.format == FORMAT_NULL)
        return true;
    stream_flush();
    const struct driver_surface *surface = driver_find_surface(stream_get_driver(), 0, image->texture->resource.handle);
    struct hal_image source = {surface->image.surface, image->face, image->level};
    uint64_t mode = hal_float_mode_enter();
    enum hal_result result = hal_image_read(source, box, dest.bytes, dest.pitches);
    hal_float_mode_leave(mode);
    return result == HAL_OK;
}

void texture_upload(struct texture *texture)
{
    if (!texture_ensure_handle(texture))
        return;
    if (texture->needs_upload) {
        for (UINT i = 0; i < texture->face_count * texture->level_count; i++) {
            struct image *image = &texture->images[i];
            if (texture->upload_boxes[image->face].width) {
                struct hal_box box = image_minify_box(image, texture->upload_boxes[image->face], image->level);
                upload_pixels(image, box, get_pixel_view(image, box));
            }
        }
        memset(texture->upload_boxes, 0, sizeof texture->upload_boxes);
        texture->needs_upload = false;
    }
    if (texture->generates_mipmaps && texture->mipmaps_dirty)
        EMIT_ITEM(texture->resource.object.device, GENERATEMIPSUBLEVELS, dp2_generate_mips, texture->resource.handle,
                  texture->mipmap_filter);
    texture->mipmaps_dirty = false;
}

static bool is_valid_lock_box(const struct image *image, struct hal_box box)
{
    const struct resource *resource = &image->texture->resource;
    /* Windows validates the rectangle only in these cases, and programs rely on that. */
    bool checked = resource->type == D3DRTYPE_VOLUMETEXTURE ||
                   (DX_VERSION == 8 && resource->type != D3DRTYPE_TEXTURE) ||
                   (resource->pool == D3DPOOL_DEFAULT && format_get_block_size(image->texture->format).cx > 1);
    if (checked && !image_contains_box(image, box))
        return false;
    return image_is_box_aligned(image, box) || format_is_vendor_compressed(image->texture->format) ||
           (resource->pool != D3DPOOL_DEFAULT && resource->type != D3DRTYPE_VOLUMETEXTURE);
}

/* A GPU reads system-memory textures in place, so it sees writes regardless of the lock flags. */
static bool needs_upload_after_unlock(D3DPOOL pool, DWORD lock_flags)
{
    DWORD no_upload_flags = D3DLOCK_READONLY | (pool == D3DPOOL_MANAGED ? D3DLOCK_NO_DIRTY_UPDATE : 0);
    return pool == D3DPOOL_SYSTEMMEM || !(lock_flags & no_upload_flags);
}

HRESULT image_lock(struct image *image, const struct hal_box *box, DWORD flags, void **bits)
{
    struct texture *texture = image->texture;
    if (image->locked || texture->dc_image || (box && !is_valid_lock_box(image, *box)))
        return D3DERR_INVALIDCALL;
    if (!resource_allocate_memory(&texture->resource))
        return E_OUTOFMEMORY;
    bool inside = box && image_contains_box(image, *box);
    struct hal_box locked_region = inside ? image_minify_box(image, *box, 0) : image->size;
    if (texture->written_by_driver && !(flags & D3DLOCK_DISCARD) &&
        !read_back_pixels(image, locked_region, get_pixel_view(image, locked_region)))
        return E_OUTOFMEMORY;
    if (!(flags & (D3DLOCK_READONLY | D3DLOCK_NO_DIRTY_UPDATE)))
        image_mark_dirty(image, locked_region);
    image->locked = true;
    image->lock_box = needs_upload_after_unlock(texture->resource.pool, flags) ? locked_region : (struct hal_box){0};
    *bits = get_pixel_view(image, image->size).bytes;
    if (inside)
        *bits = get_pixel_view(image, *box).bytes;
    else if (box)
        *bits = (uint8_t *)*bits + (ptrdiff_t)(int32_t)box->y * (ptrdiff_t)image->pitches.row_bytes +
                (ptrdiff_t)(int32_t)box->x * texture->format->bits / 8;
    return D3D_OK;
}

HRESULT image_unlock(struct image *image)
{
    if (!image->locked)
        return D3DERR_INVALIDCALL;
    image->locked = false;
    if (!image->lock_box.width)
        return D3D_OK;
    if (image->texture->resource.pool == D3DPOOL_DEFAULT)
        return upload_pixels(image, image->lock_box, get_pixel_view(image, image->lock_box)) ? D3D_OK : E_OUTOFMEMORY;
    /* A draw during the lock may have uploaded the region before the program finished writing it. */
    mark_for_upload(image, image->lock_box);
    return D3D_OK;
}

HRESULT image_copy(struct image *dest, UINT x, UINT y, UINT z, struct image *source, struct hal_box box)
{
    struct hal_box dest_box = {x, y, z, box.width, box.height, box.depth};
    assert(image_contains_box(source, box) && image_contains_box(dest, dest_box));
    bool from_driver = source->texture->resource.pool == D3DPOOL_DEFAULT;
    bool succeeded = true;
    if (dest->texture->resource.pool != D3DPOOL_DEFAULT) {
        if (from_driver)
            succeeded = read_back_pixels(source, box, get_pixel_view(dest, dest_box));
        else
            copy_rows(get_pixel_view(dest, dest_box), get_pixel_view(source, box), source->texture->format, box);
        image_mark_dirty(dest, dest_box);
        return succeeded ? D3D_OK : E_OUTOFMEMORY;
    }
    if (from_driver)
        image_blit(dest, dest_box, source, box, D3DTEXF_POINT);
    else
        succeeded = upload_pixels(dest, dest_box, get_pixel_view(source, box));
    image_mark_written(dest);
    return succeeded ? D3D_OK : E_OUTOFMEMORY;
}

void image_blit(struct image *dest, struct hal_box dest_box, struct image *source, struct hal_box source_box,
                D3DTEXTUREFILTERTYPE filter)
{
    assert(source->texture->resource.pool == D3DPOOL_DEFAULT && dest->texture->resource.pool == D3DPOOL_DEFAULT);
    struct dp2_blt blt = {image_ensure_handle(source),
                          convert_box_to_rect(source_box),
                          0,
                          image_ensure_handle(dest),
                          convert_box_to_rect(dest_box),
                          0,
                          filter == D3DTEXF_LINEAR ? DP2_BLT_LINEAR : DP2_BLT_POINT};
    dp2_emit_item(stream_get_builder(dest->object.device->context), DP2_OP_BLT, &blt);
    image_mark_written(dest);
}
