/* The token handlers. Each acts on driver->context, and reports failure as a diagnostic. */
#ifndef DRIVER_DISPATCH_TOKEN_HANDLERS_H
#define DRIVER_DISPATCH_TOKEN_HANDLERS_H

#include "dispatch/driver_private.h"

/* An aligned copy of one item, or of the payload header of a token that is executed as a whole. */
struct token_item {
    union {
        uint32_t handle;
        struct dp2_state_item state;
        struct dp2_stage_item stage;
        struct dp2_viewport viewport;
        struct dp2_range range;
        struct dp2_rect rect;
        struct dp2_set_palette set_palette;
        struct dp2_update_palette update_palette;
        struct dp2_material material;
        struct dp2_set_light light;
        struct dp2_transform transform;
        struct dp2_clip_plane clip_plane;
        struct dp2_state_set set;
        struct dp2_targets targets;
        struct dp2_target target;
        struct dp2_clear clear;
        struct dp2_texture_lod lod;
        struct dp2_create_dx8_shader dx8_shader;
        struct dp2_create_shader shader;
        struct dp2_create_declaration declaration;
        struct dp2_constants constants;
        struct dp2_stream_source stream;
        struct dp2_stream_source_um user_stream;
        struct dp2_stream_source2 stream2;
        struct dp2_stream_frequency frequency;
        struct dp2_set_indices indices;
        struct dp2_draw draw;
        struct dp2_draw_indexed indexed;
        struct dp2_clipped_fan fan;
        struct dp2_texture_blt texture_blt;
        struct dp2_volume_blt volume_blt;
        struct dp2_buffer_blt buffer_blt;
        struct dp2_blt blt;
        struct dp2_color_fill fill;
        struct dp2_generate_mips mips;
        struct dp2_compose_rects compose;
        struct dp2_kernel kernel;
        struct dp2_create_query query;
        struct dp2_issue_query issue;
    };
    const uint8_t *bytes, *trailing_data; /* in the command buffer: the item, and the data after it */
};

/* Executes `item` of driver->token. */
typedef void token_handler(struct driver *driver, const struct token_item *item);

/* state_tokens.c */
token_handler drv_handle_render_state, drv_handle_stage_state, drv_set_viewport, drv_set_w_range, drv_set_z_range,
    drv_set_scissor, drv_set_material, drv_create_light, drv_set_light, drv_set_transform, drv_set_clip_plane,
    drv_set_constants, drv_set_targets, drv_set_target, drv_set_depth_buffer, drv_set_stream, drv_set_user_stream,
    drv_set_stream2, drv_set_stream_frequency, drv_set_indices;
/* state_set.c */
token_handler drv_handle_state_set;
/* shader_objects.c */
token_handler drv_create_shader_object, drv_delete_shader_object, drv_select_layout, drv_select_shader;
/* surfaces.c, palettes.c */
token_handler drv_set_palette, drv_update_palette, drv_set_texture_lod;
/* draw.c */
token_handler drv_draw_call_vertices, drv_draw_streams, drv_draw_indexed, drv_draw_clipped_fan, drv_draw_patch;
/* texture_binding.c */
token_handler drv_set_kernel;
/* clear.c */
token_handler drv_clear_targets;
/* transfer.c */
token_handler drv_blit_texture, drv_blit_volume, drv_blit_buffer, drv_blit_surface, drv_fill_surface, drv_generate_mips,
    drv_compose_rects;
/* query.c */
token_handler drv_create_query, drv_delete_query, drv_issue_query;

/* token_dispatch.c: for tokens that are hints. */
token_handler drv_ignore_token;
extern token_handler *const drv_token_handlers[256];

/* Records that the current context has drawn or cleared in this frame. */
void drv_set_frame_pending(struct driver *driver);

#endif
