#include "resource/copy.h"

#include "device/device.h"
#include "resource/texture_methods.h"

static bool has_same_size(struct hal_box a, struct hal_box b)
{
    return a.width == b.width && a.height == b.height && a.depth == b.depth;
}

static bool has_same_block_layout(const struct hal_format *a, const struct hal_format *b)
{
    return a->bits == b->bits && format_get_block_size(a).cx == format_get_block_size(b).cx &&
           format_get_block_size(a).cy == format_get_block_size(b).cy;
}

static bool is_larger(struct hal_box a, struct hal_box b)
{
    return a.width > b.width || a.height > b.height || a.depth > b.depth;
}

/* Copies between formats with different block layouts, through a staging surface that the driver converts from. */
static HRESULT copy_with_conversion(struct image *dest, struct image *source, struct hal_box box)
{
    struct texture *staging;
    if (source->size.depth > 1 || !format_can_convert(source->texture->format, dest->texture->format))
        return D3D_OK;
    struct texture_params params =
        make_surface_params(box.width, box.height, source->texture->resource.format, 0, D3DMULTISAMPLE_NONE, 0, false);
    HRESULT result = texture_create(dest->object.device, &params, &staging);
    if (FAILED(result))
        return result;
    result = image_copy(staging->images, 0, 0, 0, source, box);
    image_blit(dest, box, staging->images, staging->images->size, D3DTEXF_POINT);
    object_release_private(staging);
    return result;
}

static HRESULT update_face(struct texture *dest, struct texture *source, UINT face, UINT skipped_levels)
{
    HRESULT result = D3D_OK;
    for (UINT level = 0; SUCCEEDED(result) && level < dest->level_count && level + skipped_levels < source->level_count;
         level++) {
        struct image *source_image = texture_get_image(source, face, level + skipped_levels);
        struct image *dest_image = texture_get_image(dest, face, level);
        struct hal_box box = image_minify_box(source_image, source->dirty_boxes[face], source_image->level);
        if (!image_contains_box(dest_image, box))
            continue;
        result = has_same_block_layout(source->format, dest->format)
                     ? image_copy(dest_image, box.x, box.y, box.z, source_image, box)
                     : copy_with_conversion(dest_image, source_image, box);
    }
    return result;
}

HRESULT WINAPI device_update_texture(IDevice *iface, IBaseTexture *source_iface, IBaseTexture *dest_iface)
{
    SCOPED_LOCK;
    struct texture *source = (struct texture *)source_iface;
    struct texture *dest = (struct texture *)dest_iface;
    if (!source || !dest || source->resource.type != dest->resource.type ||
        source->resource.pool != D3DPOOL_SYSTEMMEM || dest->resource.pool != D3DPOOL_DEFAULT)
        return D3DERR_INVALIDCALL;
    UINT skipped_levels = 0;
    while (skipped_levels + 1 < source->level_count &&
           is_larger(source->images[skipped_levels].size, dest->images[0].size))
        skipped_levels++;
    for (UINT face = 0; face < source->face_count; face++) {
        HRESULT result = source->dirty_boxes[face].width ? update_face(dest, source, face, skipped_levels) : D3D_OK;
        if (FAILED(result))
            return result;
        source->dirty_boxes[face] = (struct hal_box){0};
    }
    return D3D_OK;
}

/* Copies `rect` of `source` (NULL for all) to `point` of `dest` (NULL for the origin), with no stretching or
 * conversion. */
static HRESULT copy_rect(struct image *dest, const POINT *point, struct image *source, const RECT *rect)
{
    struct hal_box source_box = image_get_region(source, rect);
    struct hal_box dest_box = {point ? point->x : 0, point ? point->y : 0, 0, source_box.width, source_box.height, 1};
    if (source->texture->format != dest->texture->format || source->locked || dest->locked ||
        !image_contains_box(source, source_box) || !image_contains_box(dest, dest_box) ||
        !image_is_box_aligned(source, source_box) || !image_is_box_aligned(dest, dest_box))
        return D3DERR_INVALIDCALL;
    if (source->texture->format->kind == HAL_FORMAT_PLANAR &&
        (!has_same_size(source_box, source->size) || !has_same_size(dest_box, dest->size)))
        return D3DERR_INVALIDCALL;
    return image_copy(dest, dest_box.x, dest_box.y, 0, source, source_box);
}

#if DX_VERSION == 9
static bool is_in_pool(const struct image *image, D3DPOOL pool)
{
    return image && image->texture->resource.pool == pool;
}

HRESULT WINAPI device_update_surface(IDevice *iface, ISurface *source_iface, const RECT *rect, ISurface *dest_iface,
                                     const POINT *point)
{
    SCOPED_LOCK;
    struct image *source = (struct image *)source_iface;
    struct image *dest = (struct image *)dest_iface;
    if (!is_in_pool(source, D3DPOOL_SYSTEMMEM) || !is_in_pool(dest, D3DPOOL_DEFAULT) || dest->texture->sample_count > 1)
        return D3DERR_INVALIDCALL;
    return copy_rect(dest, point, source, rect);
}

HRESULT WINAPI device_get_render_target_data(IDevice *iface, ISurface *source_iface, ISurface *dest_iface)
{
    SCOPED_LOCK;
    struct image *source = (struct image *)source_iface;
    struct image *dest = (struct image *)dest_iface;
    if (!is_in_pool(source, D3DPOOL_DEFAULT) || !is_in_pool(dest, D3DPOOL_SYSTEMMEM) ||
        source->texture->sample_count > 1 || !has_same_size(source->size, dest->size))
        return D3DERR_INVALIDCALL;
    return copy_rect(dest, NULL, source, NULL);
}

static bool is_offscreen_plain_surface(const struct image *image)
{
    return image->texture->resource.type == D3DRTYPE_SURFACE && !image->texture->resource.usage;
}

static bool can_stretch(const struct image *dest, struct hal_box dest_box, const struct image *source,
                        struct hal_box source_box)
{
    const struct resource *dest_resource = &dest->texture->resource;
    const struct resource *source_resource = &source->texture->resource;
    if (dest == source || !image_contains_box(source, source_box) || !image_contains_box(dest, dest_box))
        return false;
    if ((dest_resource->usage | source_resource->usage) & D3DUSAGE_DEPTHSTENCIL)
        return !dest->object.device->in_scene && dest_resource->format == source_resource->format &&
               has_same_size(source_box, source->size) && has_same_size(dest_box, dest->size) &&
               has_same_size(source_box, dest_box);
    if (!format_can_convert(source->texture->format, dest->texture->format))
        return false;
    if (dest_resource->usage & D3DUSAGE_RENDERTARGET)
        return true;
    return is_offscreen_plain_surface(dest) && is_offscreen_plain_surface(source) &&
           has_same_size(source_box, dest_box) && image_is_box_aligned(dest, dest_box) &&
           image_is_box_aligned(source, source_box);
}

HRESULT WINAPI device_stretch_rect(IDevice *iface, ISurface *source_iface, const RECT *source_rect,
                                   ISurface *dest_iface, const RECT *dest_rect, D3DTEXTUREFILTERTYPE filter)
{
    SCOPED_LOCK;
    struct image *source = (struct image *)source_iface;
    struct image *dest = (struct image *)dest_iface;
    if (!is_in_pool(source, D3DPOOL_DEFAULT) || !is_in_pool(dest, D3DPOOL_DEFAULT) || (DWORD)filter > D3DTEXF_LINEAR)
        return D3DERR_INVALIDCALL;
    struct hal_box source_box = image_get_region(source, source_rect);
    struct hal_box dest_box = image_get_region(dest, dest_rect);
    if (!can_stretch(dest, dest_box, source, source_box))
        return D3DERR_INVALIDCALL;
    image_blit(dest, dest_box, source, source_box, filter);
    return D3D_OK;
}

HRESULT WINAPI device_color_fill(IDevice *iface, ISurface *surface, const RECT *rect, D3DCOLOR color)
{
    SCOPED_LOCK;
    struct image *image = (struct image *)surface;
    if (!is_in_pool(image, D3DPOOL_DEFAULT) ||
        !(is_offscreen_plain_surface(image) || image->texture->resource.usage & D3DUSAGE_RENDERTARGET))
        return D3DERR_INVALIDCALL;
    struct hal_box box = image_get_region(image, rect);
    if (!image_contains_box(image, box) || !image_is_box_aligned(image, box))
        return D3DERR_INVALIDCALL;
    uint32_t handle = image_ensure_handle(image);
    EMIT_ITEM(get_device_impl(iface), COLORFILL, dp2_color_fill, handle, convert_box_to_rect(box), color);
    image_mark_written(image);
    return D3D_OK;
}
#else
HRESULT WINAPI device_copy_rects(IDevice *iface, ISurface *source_iface, const RECT *rects, UINT rect_count,
                                 ISurface *dest_iface, const POINT *points)
{
    SCOPED_LOCK;
    struct image *source = (struct image *)source_iface;
    struct image *dest = (struct image *)dest_iface;
    if (!source || !dest || source == dest || source->texture->format->kind == HAL_FORMAT_DEPTH)
        return D3DERR_INVALIDCALL;
    struct texture *resolved = NULL;
    HRESULT result = D3D_OK;
    if (source->texture->sample_count > 1 && dest->texture->resource.pool != D3DPOOL_DEFAULT) {
        struct texture_params params =
            make_surface_params(source->size.width, source->size.height, source->texture->resource.format, 0,
                                D3DMULTISAMPLE_NONE, 0, false);
        result = texture_create(get_device_impl(iface), &params, &resolved);
        if (FAILED(result))
            return result;
        image_blit(resolved->images, source->size, source, source->size, D3DTEXF_POINT);
        source = resolved->images;
    }
    if (!rects || !rect_count)
        result = copy_rect(dest, points, source, NULL);
    for (UINT i = 0; rects && i < rect_count && SUCCEEDED(result); i++)
        result = copy_rect(dest, points ? &points[i] : &(POINT){rects[i].left, rects[i].top}, source, &rects[i]);
    object_release_private(resolved);
    return result;
}
#endif
