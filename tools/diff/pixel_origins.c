#include "diff/pixel_origins.h"

#include <assert.h>

/* origins_find_pixel prefers the lowest combination of flags. */
enum { ORIGIN_REJECTED = 1, ORIGIN_BLENDED = 2, ORIGIN_FLAG_BITS = 2, RGB_WRITE_MASK = 7, ALPHA_WRITE_MASK = 8 };

bool origins_init(struct pixel_origins *origins, enum plane plane, uint32_t width, uint32_t height)
{
    *origins = (struct pixel_origins){plane};
    if (!image_resize(&origins->map, width, height))
        return false;
    memset(origins->map.pixels, 0, image_get_bytes(&origins->map));
    return true;
}

void origins_free(struct pixel_origins *origins)
{
    image_free(&origins->map);
}

void origins_begin_draw(struct pixel_origins *origins, const struct hal_pipeline *pipeline, unsigned attachment)
{
    const struct hal_depth_state *depth = &pipeline->depth;
    if (origins->plane == PLANE_DEPTH) {
        origins->effect = depth->test && depth->write ? WRITE_REPLACES : WRITE_KEEPS;
    } else if (origins->plane == PLANE_STENCIL) {
        origins->effect = depth->stencil && depth->write_mask ? WRITE_BLENDS : WRITE_KEEPS;
    } else {
        unsigned channels = origins->plane == PLANE_COLOR ? RGB_WRITE_MASK : ALPHA_WRITE_MASK;
        unsigned written = pipeline->output.write_mask[attachment % HAL_MAX_TARGETS] & channels;
        bool replaces = written == channels && !pipeline->output.blend && pipeline->output.line_mode != HAL_LINES_BLEND;
        origins->effect = replaces ? WRITE_REPLACES : written ? WRITE_BLENDS : WRITE_KEEPS;
    }
}

void origins_add_fragment(struct pixel_origins *origins, const struct hal_fragment *fragment)
{
    const struct image *map = &origins->map;
    if ((uint32_t)fragment->x >= map->width || (uint32_t)fragment->y >= map->height)
        return;
    uint32_t *entry = &map->pixels[(size_t)fragment->y * map->width + (size_t)fragment->x];
    uint32_t origin = __atomic_load_n(entry, __ATOMIC_RELAXED), current = origins->entry_index << ORIGIN_FLAG_BITS;
    bool writes =
        fragment->status == HAL_WRITTEN || (origins->plane == PLANE_STENCIL && fragment->status >= HAL_FAILED_STENCIL);
    if (!origins->is_frozen)
        origin = writes || origin == current ? current : current | ORIGIN_REJECTED;
    else if (writes && origins->effect != WRITE_KEEPS)
        origin = origins->effect == WRITE_REPLACES ? 0 : origin | ORIGIN_BLENDED;
    __atomic_store_n(entry, origin, __ATOMIC_RELAXED);
}

static void fill_origins(struct pixel_origins *origins, struct hal_rect rect, uint32_t origin)
{
    const struct image *map = &origins->map;
    rect = hal_rect_intersect(rect, (struct hal_rect){0, 0, (int32_t)map->width, (int32_t)map->height});
    for (int32_t y = rect.top; y < rect.bottom; y++)
        for (int32_t x = rect.left; x < rect.right; x++)
            map->pixels[(size_t)y * map->width + (size_t)x] = origin;
}

bool clear_writes_plane(const struct hal_clear *clear, enum plane plane)
{
    return plane == PLANE_STENCIL ? clear->stencil : plane == PLANE_DEPTH ? clear->depth : clear->color;
}

void origins_add_clear(struct pixel_origins *origins, const struct hal_clear *clear)
{
    for (size_t i = 0; clear_writes_plane(clear, origins->plane) && i < clear->rect_count; i++)
        fill_origins(origins, clear->rects[i], origins->is_frozen ? 0 : origins->entry_index << ORIGIN_FLAG_BITS);
}

void origins_add_copy(struct pixel_origins *origins, const struct driver_event *event)
{
    assert(event->kind == DRIVER_COPY);
    struct hal_rect full_rect = {0, 0, HAL_MAX_DIMENSION, HAL_MAX_DIMENSION};
    fill_origins(origins, event->copy.has_more_images ? full_rect : event->copy.rect, 0);
}

bool origins_find_pixel(const struct pixel_origins *origins, uint32_t entry_index, const struct image *mask,
                        bool allow_blended, struct pixel *pixel)
{
    assert(mask->width == origins->map.width && mask->height == origins->map.height);
    uint32_t max_flags = allow_blended ? ORIGIN_BLENDED | ORIGIN_REJECTED : ORIGIN_REJECTED;
    for (uint32_t flags = 0; flags <= max_flags; flags++)
        for (size_t i = 0; i < image_get_pixel_count(mask); i++)
            if (mask->pixels[i] && origins->map.pixels[i] == (entry_index << ORIGIN_FLAG_BITS | flags)) {
                *pixel = (struct pixel){(uint32_t)(i % mask->width), (uint32_t)(i / mask->width)};
                return true;
            }
    return false;
}
