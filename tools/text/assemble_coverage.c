/* A PNG on a surface line fills one level of one face. This checks that later lines fill the others. */
#include "text/assembler.h"

#include <assert.h>
#include <inttypes.h>

void require_other_images(struct surface_info *info, struct lexeme png_location)
{
    uint32_t level_count = info->surface.levels;
    unsigned face_count = info->surface.kind == CAPTURE_CUBE ? HAL_CUBE_FACES : 1;
    if (level_count > HAL_MAX_LEVELS)
        return; /* the driver rejects the surface */
    for (unsigned face = 0; face < face_count; face++)
        info->empty_levels[face] = (uint16_t)((1U << level_count) - 1) | 1;
    info->empty_levels[0] &= ~1U;
    info->png_location = png_location;
}

void mark_image_written(struct assembler *assembler, uint32_t handle, uint32_t face, uint32_t level)
{
    struct surface_info *info = find_surface(assembler, handle);
    if (info && face < HAL_CUBE_FACES && level < HAL_MAX_LEVELS)
        info->empty_levels[face] &= ~(1U << level);
}

void mark_levels_written(struct assembler *assembler, uint32_t handle, uint32_t first_level)
{
    assert(first_level < HAL_MAX_LEVELS);
    struct surface_info *info = find_surface(assembler, handle);
    for (unsigned face = 0; info && face < HAL_CUBE_FACES; face++)
        info->empty_levels[face] &= (1U << first_level) - 1;
}

void mark_item_destination(struct assembler *assembler, uint8_t opcode, const uint8_t *item)
{
    switch (opcode) {
    case DP2_OP_GENERATEMIPSUBLEVELS:
        mark_levels_written(assembler, dp2_load32(item + offsetof(struct dp2_generate_mips, surface)), 1);
        break;
    case DP2_OP_TEXBLT:
        mark_levels_written(assembler, dp2_load32(item + offsetof(struct dp2_texture_blt, dest)), 0);
        break;
    case DP2_OP_VOLUMEBLT:
        mark_levels_written(assembler, dp2_load32(item + offsetof(struct dp2_volume_blt, dest)), 0);
        break;
    case DP2_OP_BLT:
    case DP2_OP_SURFACEBLT:
        mark_image_written(assembler, dp2_load32(item + offsetof(struct dp2_blt, dest)), 0,
                           dp2_load32(item + offsetof(struct dp2_blt, dest_level)));
        break;
    default: break;
    }
}

bool check_images_written(struct assembler *assembler, const struct surface_info *info)
{
    for (unsigned face = 0; info && face < HAL_CUBE_FACES; face++) {
        if (!info->empty_levels[face])
            continue;
        int level = __builtin_ctz(info->empty_levels[face]);
        return lexer_fail_at(&assembler->lexer, info->png_location,
                             "the PNG fills only the first image of surface %" PRIu32
                             ", and face %u, level %d is missing; "
                             "expected a line 'data %" PRIu32 " face=%u level=%d'%s",
                             info->surface.handle, face, level, info->surface.handle, face, level,
                             level > 0 ? ", or GENERATEMIPSUBLEVELS" : "");
    }
    return true;
}
