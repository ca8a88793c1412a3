#include "inspect/inspector.h"

#include "dp2_states.h"
#include "inspect/formatting.h"

#include <stdlib.h>

enum resource_category { CATEGORY_TARGETS, CATEGORY_TEXTURES, CATEGORY_BUFFERS, CATEGORY_UNUSED, CATEGORY_COUNT };

static int compare_uses(const void *left, const void *right)
{
    const struct resource_use *a = left, *b = right;
    const uint32_t keys[][2] = {
        {a->surface.space, b->surface.space}, {a->surface.handle, b->surface.handle}, {a->event, b->event}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

struct use_range {
    struct resource_use *first, *end;
};

/* Returns the range of `sorted_uses` that refers to `surface`. */
static struct use_range find_surface_uses(struct use_range sorted_uses, const struct driver_surface *surface)
{
    struct resource_use key = {.surface = get_surface_id(surface)}, *first = sorted_uses.first;
    for (struct resource_use *high = sorted_uses.end; first < high;) {
        struct resource_use *middle = first + (high - first) / 2;
        if (compare_uses(middle, &key) < 0)
            first = middle + 1;
        else
            high = middle;
    }
    struct use_range found = {first, first};
    while (found.end < sorted_uses.end && is_same_surface_id(found.end->surface, key.surface))
        found.end++;
    return found;
}

static enum resource_category get_resource_category(const struct frame_index *index,
                                                    const struct driver_surface *surface, struct use_range uses)
{
    bool read = false;
    for (const struct resource_use *use = uses.first; use < uses.end; use++) {
        if (use->written && index->events[use->event].kind >= EVENT_DRAW)
            return CATEGORY_TARGETS;
        read |= !use->written;
    }
    return !read ? CATEGORY_UNUSED : surface->buffer ? CATEGORY_BUFFERS : CATEGORY_TEXTURES;
}

static void add_palette(struct property_tree *tree, const struct driver *driver, const struct driver_surface *surface)
{
    uint32_t entries[HAL_PALETTE_ENTRIES];
    if (!driver_get_surface_palette(driver, surface, entries))
        return;
    tree_begin_group(tree, "palette", "%u", surface->palette)->collapsed = true;
    for (unsigned i = 0; i < 256; i++)
        set_swatch(tree_add_row(tree, FORMAT_STRING("%u", i), "%08x", entries[i]), entries[i]);
    tree_end_group(tree);
}

static void add_uses(struct property_tree *tree, const struct frame_index *index, struct use_range uses)
{
    static const char *const kinds[] = {
        [EVENT_RECORD] = "Record", [EVENT_TOKEN] = "Copy", [EVENT_CLEAR] = "Clear", [EVENT_FRAME_END] = "Flip"};
    for (const struct resource_use *use = uses.first; use < uses.end; use++) {
        const struct event *event = &index->events[use->event];
        tree_add_row(tree,
                     event->kind == EVENT_DRAW ? FORMAT_STRING("Draw %u", event->location.draw) : kinds[event->kind],
                     use->written ? "writes it" : "reads it")
            ->link = (struct row_link){.has_location = true, .location = get_event_seek_target(event)};
    }
}

static void add_resource(struct property_tree *tree, const struct inspector *inspector,
                         const struct driver_surface *surface, struct use_range uses)
{
    struct string_buffer unwritten_levels = format_unwritten_levels(surface);
    bool is_incomplete =
        unwritten_levels.length && get_resource_category(&inspector->index, surface, uses) == CATEGORY_TEXTURES;
    struct row *row = tree_begin_group(tree,
                                       surface->space ? FORMAT_STRING("%u:%u", surface->space, surface->handle)
                                                      : FORMAT_STRING("%u", surface->handle),
                                       "%s%s", format_surface(surface).text, is_incomplete ? ", not all written" : "");
    row->collapsed = true;
    row->style = is_incomplete ? STYLE_WARNING : STYLE_NORMAL;
    if (surface->image.surface)
        row->link = (struct row_link){LINK_SURFACE, surface->handle, surface->space};
    if (unwritten_levels.length)
        tree_add_row(tree, "never written", "level %s", unwritten_levels.text)->style = STYLE_WARNING;
    if (surface->source_key.enabled)
        tree_add_row(tree, "color key", "0x%x to 0x%x", surface->source_key.low, surface->source_key.high);
    add_palette(tree, inspector->driver, surface);
    add_uses(tree, &inspector->index, uses);
    tree_end_group(tree);
}

static bool seek_to_position(struct inspector *inspector, const struct player_seek_target *position)
{
    struct event_position event_pos;
    return locate_event(inspector, position, &event_pos) &&
           inspector_seek(inspector, get_seek_target(&inspector->index, event_pos));
}

bool inspect_list_resources(struct inspector *inspector, const struct player_seek_target *position,
                            struct property_tree *tree)
{
    static const char *const titles[CATEGORY_COUNT] = {"Targets", "Textures", "Buffers", "Not used in this frame"};
    tree_free(tree);
    if (!seek_to_position(inspector, position))
        return false;
    const struct frame_index *index = &inspector->index;
    struct use_range sorted_uses = {calloc(index->use_count + 1, sizeof *sorted_uses.first)};
    if (!sorted_uses.first)
        return inspector_fail_out_of_memory(inspector);
    for (sorted_uses.end = sorted_uses.first; sorted_uses.end < sorted_uses.first + index->use_count; sorted_uses.end++)
        *sorted_uses.end = index->uses[sorted_uses.end - sorted_uses.first];
    qsort(sorted_uses.first, index->use_count, sizeof *sorted_uses.first, compare_uses);

    for (enum resource_category category = 0; category < CATEGORY_COUNT; category++) {
        struct row *heading = tree_begin_group(tree, titles[category], "%s", "");
        heading->style = STYLE_HEADING;
        heading->collapsed = category == CATEGORY_UNUSED;
        for (const struct driver_surface *surface = NULL;
             (surface = driver_get_next_surface(inspector->driver, surface));) {
            struct use_range uses = find_surface_uses(sorted_uses, surface);
            if (surface == surface->root && get_resource_category(index, surface, uses) == category)
                add_resource(tree, inspector, surface, uses);
        }
        tree_end_group(tree);
    }
    free(sorted_uses.first);
    return !tree->out_of_memory || inspector_fail_out_of_memory(inspector);
}

/* Point-samples the top level, which is the most likely to have been written. */
static bool downsample_surface(const struct driver *driver, const struct driver_surface *surface, struct image *image)
{
    uint32_t entries[HAL_PALETTE_ENTRIES], row[HAL_MAX_DIMENSION];
    struct hal_palette palette = get_surface_palette(driver, surface, entries);
    struct hal_box box = hal_image_get_box(surface->image);
    uint32_t stride_texels = ((box.width > box.height ? box.width : box.height) + THUMBNAIL_SIZE - 1) / THUMBNAIL_SIZE;
    if (!image_resize(image, (box.width + stride_texels - 1) / stride_texels,
                      (box.height + stride_texels - 1) / stride_texels))
        return false;
    for (uint32_t y = 0; y < image->height; y++) {
        struct hal_rect line = {0, (int32_t)(y * stride_texels), (int32_t)box.width, (int32_t)(y * stride_texels) + 1};
        if (hal_image_read_argb(surface->image, line, HAL_RESOLVED, palette, row, box.width) != HAL_OK)
            return false;
        for (uint32_t x = 0; x < image->width; x++)
            image->pixels[(size_t)y * image->width + x] = row[(size_t)x * stride_texels];
    }
    return true;
}

/* Text and sprites often have their whole shape in alpha. Does nothing if alpha is constant. */
static void composite_over_checkerboard(const struct image *image)
{
    enum { SQUARE_SIZE = 8, DARK = 0x303030, LIGHT = 0x505050 };
    bool alpha_varies = false;
    for (size_t i = 0; i < image_get_pixel_count(image); i++)
        alpha_varies |= (image->pixels[i] ^ image->pixels[0]) & OPAQUE;
    for (size_t i = 0; alpha_varies && i < image_get_pixel_count(image); i++) {
        bool is_dark = (i % image->width / SQUARE_SIZE + i / image->width / SQUARE_SIZE) % 2;
        image->pixels[i] = blend_over(is_dark ? DARK : LIGHT, image->pixels[i]);
    }
}

bool inspect_get_thumbnails(struct inspector *inspector, const struct player_seek_target *position,
                            struct thumbnails *thumbnails)
{
    thumbnails_free(thumbnails);
    if (!seek_to_position(inspector, position))
        return false;
    const struct driver_context *context = driver_get_current_context(inspector->driver);
    bool has_shader = context && driver_get_shader_code(context, DRIVER_PIXEL, &(size_t){0});
    for (unsigned stage = 0; context && stage < HAL_MAX_SAMPLERS; stage++) {
        const struct driver_surface *surface = driver_get_texture(inspector->driver, context, stage);
        if (!surface || !surface->image.surface ||
            (!has_shader && stage >= driver_get_texture_stages(inspector->driver, context).active_count))
            continue;
        struct thumbnail *thumbnail = &thumbnails->items[thumbnails->count++];
        *thumbnail = (struct thumbnail){stage, get_surface_id(surface),
                                        .has_unwritten_levels = format_unwritten_levels(surface).length};
        struct hal_box box = hal_image_get_box(surface->image);
        snprintf(thumbnail->size, sizeof thumbnail->size, "%ux%u", box.width, box.height);
        snprintf(thumbnail->format, sizeof thumbnail->format, "%s",
                 hal_surface_get_params(surface->image.surface)->format.name);
        if (!downsample_surface(inspector->driver, surface, &thumbnail->image))
            return inspector_fail_out_of_memory(inspector);
        composite_over_checkerboard(&thumbnail->image);
    }
    return true;
}

void thumbnails_free(struct thumbnails *thumbnails)
{
    for (unsigned i = 0; i < thumbnails->count; i++)
        image_free(&thumbnails->items[i].image);
    *thumbnails = (struct thumbnails){0};
}
