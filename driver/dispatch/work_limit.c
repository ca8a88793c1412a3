#include "dispatch/work_limit.h"

enum { TILE_DIMENSION = 64 };

bool drv_report_work_limit(struct driver *driver)
{
    static const char *const suffixes[] = {"", "K", "M", "G", "T"};
    uint64_t limit = driver->work->limit;
    unsigned suffix = 0;
    for (; limit % 1024 == 0 && suffix + 1 < sizeof suffixes / sizeof *suffixes; suffix++)
        limit /= 1024;
    return drv_report(driver, DRIVER_LIMIT, "the frame's work exceeds the limit of %llu%s units; --max-work raises it",
                      (unsigned long long)limit, suffixes[suffix]);
}

bool drv_check_work(struct driver *driver)
{
    hal_complete_work_count(driver->device);
    return drv_count_work(driver, 0);
}

uint64_t driver_get_frame_work(struct driver *driver)
{
    hal_complete_work_count(driver->device);
    const struct global_values *values = &driver->global.values;
    return values->frame_ended ? values->work.previous_frame_count : hal_get_work_count(driver->work);
}

bool drv_count_rect_work(struct driver *driver, struct hal_image image, struct hal_rect rect, uint32_t slice_count,
                         unsigned weight)
{
    struct hal_box box = hal_image_get_box(image);
    rect = hal_rect_intersect(rect, hal_image_get_rect(image));
    if (driver->options.dry_run || hal_rect_is_empty(rect))
        return true;
    /* A row costs as much as ROW_OVERHEAD more pixels, and a pixel is decoded to at least a byte. */
    enum { ROW_OVERHEAD = 16, MIN_BITS = 8 };
    unsigned bits = hal_surface_get_params(image.surface)->format.bits;
    uint64_t row_count = (uint64_t)(rect.bottom - rect.top) * (slice_count < box.depth ? slice_count : box.depth);
    uint64_t pixel_count = row_count * (uint64_t)(rect.right - rect.left + ROW_OVERHEAD);
    return drv_count_work(driver, pixel_count * (bits > MIN_BITS ? bits : MIN_BITS) / 8 * weight);
}

bool drv_count_surface_work(struct driver *driver, const struct surface *root, unsigned weight)
{
    struct hal_image image = root->info.image;
    if (!image.surface)
        return drv_count_work(driver, (uint64_t)root->info.width * weight);
    unsigned face_count = root->info.kind == CAPTURE_CUBE ? HAL_CUBE_FACES : 1;
    return drv_count_rect_work(driver, image, hal_image_get_rect(image), UINT32_MAX, weight * face_count);
}

unsigned drv_get_encoding_work(const struct hal_format *dest, const struct hal_format *source)
{
    if (dest->kind == HAL_FORMAT_PALETTED && !hal_format_has_same_layout(dest, source))
        return WORK_TO_SEARCH_PALETTE;
    return dest->kind == HAL_FORMAT_AYUV || hal_format_get_block(dest).width > 1 ? WORK_TO_ENCODE : 0;
}

bool drv_count_mipmap_work(struct driver *driver, const struct surface *root)
{
    /* A volume is filtered as floats. The smaller levels have at most as many pixels as level 0. */
    const struct hal_format *format = drv_get_format(root);
    unsigned weight = root->info.kind == CAPTURE_VOLUME ? WORK_TO_STRETCH : WORK_TO_MIPMAP;
    return drv_count_surface_work(driver, root, weight + drv_get_encoding_work(format, format) / 2);
}

bool drv_count_pass_work(struct driver *driver, const struct bound_targets *targets)
{
    struct work_state *state = &driver->global.values.work;
    uint64_t tile_count = 0;
    for (unsigned i = 0; i <= HAL_MAX_TARGETS; i++) {
        const struct surface *target = i < HAL_MAX_TARGETS ? targets->color[i] : targets->depth;
        uint64_t serial = target ? target->info.serial : 0;
        state->pass_is_open &= state->target_serials[i] == serial;
        state->target_serials[i] = serial;
        struct hal_box box = target ? hal_image_get_box(target->info.image) : (struct hal_box){0};
        uint64_t count = (uint64_t)(box.width / TILE_DIMENSION) * (box.height / TILE_DIMENSION);
        tile_count = count > tile_count ? count : tile_count;
    }
    bool was_open = state->pass_is_open;
    state->pass_is_open = true;
    return was_open || driver->options.dry_run || drv_count_work(driver, tile_count * WORK_PER_TILE);
}

/* The variant cache outlives a seek, so whether it held the variant must not matter. */
bool drv_count_variant_work(struct driver *driver, enum driver_program_kind kind, const struct shader *shader)
{
    struct shader_variant_info variant = shader_get_latest_variant(shader);
    uint64_t *previous = &driver->global.values.work.variant_hashes[kind];
    if (*previous == variant.hash)
        return true;
    *previous = variant.hash;
    return drv_count_work(driver, (uint64_t)variant.executed_count * WORK_PER_LOWERED_INSTRUCTION);
}

void driver_set_max_work(struct driver *driver, uint64_t max_work)
{
    hal_complete_work_count(driver->device); /* geometry jobs and loops read the limit */
    driver->work->limit = max_work && max_work < HAL_MAX_WORK ? max_work : UINT64_MAX;
}
