/* The debugger's queries: images, pixel histories, state, vertices and resources at a position in a capture. Each
 * query replays part of a frame and observes the real pipeline. A query returns false on failure, and
 * inspector_get_error then gives the cause. The caller zeroes a result before its first use, may reuse it, and frees it
 * even after a failure. */
#ifndef TOOLS_INSPECT_H
#define TOOLS_INSPECT_H

#include "image.h"
#include "player.h"
#include "property_tree.h"

struct capture_reader;
struct inspector;

/* Creates an inspector that plays `reader`, which must be at its first record and outlive the inspector. The
 * callback in `options` receives each diagnostic once, however often its location is replayed. Returns NULL if
 * player_create fails or memory ran out. */
struct inspector *inspector_create(struct capture_reader *reader, const struct player_options *options);
/* Destroys `inspector`, which may be NULL. */
void inspector_destroy(struct inspector *inspector);
/* Returns the driver that `inspector` owns. */
struct driver *inspector_get_driver(const struct inspector *inspector);

/* Returns the last failure of `inspector`. The message omits the file name. The status is DP2_STATUS_UNAVAILABLE if
 * the request does not apply to the capture, and DP2_STATUS_END if it is past an end of the capture. */
const struct dp2_error *inspector_get_error(const struct inspector *inspector);
/* Sets or clears the stop flag. While `stop` is set, draws are cancelled and playback fails with
 * DP2_STATUS_INTERRUPTED. Any thread may set the flag; clear it only while no other call on `inspector` is in
 * progress. */
void inspector_set_stopped(struct inspector *inspector, bool stop);
/* Returns the stop flag of `inspector`. Discard the result of a call after which the flag is set, even if the call
 * succeeded: it may have read a partly drawn surface. */
bool inspector_is_stopped(const struct inspector *inspector);
/* Returns the frame that `inspector` is playing. Any thread may call it. */
uint32_t inspector_get_current_frame(const struct inspector *inspector);

/* Images. */

enum view_buffer {
    BUFFER_COLOR,
    BUFFER_DEPTH,   /* near is black and far is white, scaled to the values that occur */
    BUFFER_STENCIL, /* a colour for each value */
    BUFFER_RED,
    BUFFER_GREEN,
    BUFFER_BLUE,
    BUFFER_ALPHA,
    BUFFER_RECORDED, /* side by side: the replayed frame, the recorded frame and their difference */
    BUFFER_COUNT
};

/* Overdraw and the mip level cover all draws so far. The other overlays cover the latest draw or clear, or the whole
 * frame at its end. */
enum overlay {
    OVERLAY_NONE,
    OVERLAY_DRAW,
    OVERLAY_WIREFRAME,
    OVERLAY_DEPTH_TEST,
    OVERLAY_STENCIL_TEST,
    OVERLAY_OVERDRAW,
    OVERLAY_MIP_LEVEL,
    OVERLAY_VIEWPORT,
    OVERLAY_CLEAR,
    OVERLAY_COUNT
};

/* The values of --buffer and --overlay. Both arrays end with NULL. */
extern const char *const buffer_names[BUFFER_COUNT + 1], *const overlay_names[OVERLAY_COUNT + 1];

struct surface_id {
    uint32_t space, handle;
};

struct view_params {
    enum view_buffer buffer;
    enum overlay overlay;
    struct surface_id surface;   /* handle 0 selects the render target, or the presented surface at a frame's end */
    uint32_t face, level, slice; /* within `surface` */
    bool at_frame_end;           /* read the buffer at the frame's end; the overlay still uses the position */
    bool with_values;            /* also fill `color`, `depth` and `stencil` of the view_image */
};

enum { MAX_LEGEND_ENTRIES = 12 };

struct view_image {
    struct image image;
    struct legend_entry {
        uint32_t argb;
        char text[32];
    } legend[MAX_LEGEND_ENTRIES];
    unsigned legend_count;
    char caption[96];
    uint32_t face_count, level_count, slice_count; /* of the surface */
    /* The values from which `image` was rendered. A plane that is absent or was not read has width 0. */
    struct image color, depth, stencil;
    struct hal_format depth_format;
    bool has_alpha; /* `image` is the opaque form of `color`, a texture or offscreen target with alpha below 255 */
};

/* Renders the buffer and overlay that `view` selects at `position` into `view_image`. Fails with
 * DP2_STATUS_UNAVAILABLE if that surface or buffer does not exist. */
bool inspect_render_view(struct inspector *inspector, const struct player_seek_target *position,
                         const struct view_params *view, struct view_image *view_image);
/* Appends the colour, depth and stencil of pixel (`x`, `y`) in `view_image` to `buffer`. Skips each plane that does
 * not contain the pixel. */
void view_image_describe_pixel(const struct view_image *view_image, uint32_t x, uint32_t y,
                               struct string_buffer *buffer);
/* Frees the images of `view_image` and zeroes it. */
void view_image_free(struct view_image *view_image);

/* Pixel history. */

struct history_entry {
    const char *kind; /* "clear", "copy", "fragment", or "draw" for a dropped draw */
    bool in_draw;
    uint32_t draw, primitive;
    struct driver_location location;
    /* NULL, "cull", "viewport", "scissor", "bounds", "kill", "alpha", "stencil", "depth" or "dropped" */
    const char *failed_test;
    uint32_t argb; /* the pixel's colour after this entry */
    size_t row;    /* index in the history's `tree`; its children are the details */
};

struct pixel_history {
    struct history_entry *entries;
    size_t count, capacity;
    struct property_tree tree;
};

/* Fills `history` with every operation in the frame on `pixel` of the surface that is the render target at
 * `position`. `with_trace` adds each executed pixel shader instruction. Fails if there is no target, `pixel` is outside
 * it, or there are 2^20 entries or more. */
bool inspect_get_pixel_history(struct inspector *inspector, const struct player_seek_target *position,
                               struct pixel pixel, bool with_trace, struct pixel_history *history);
/* Prints each entry of `history` to `file`, with its resulting colour. Returns false if memory ran out. */
bool history_print(const struct pixel_history *history, FILE *file);
/* Returns entry `entry_index` of `history` as a new JSON object, or NULL if memory ran out. */
json_t *history_entry_to_json(const struct pixel_history *history, size_t entry_index);
/* Frees the contents of `history` and zeroes it. */
void history_free(struct pixel_history *history);

/* State. */

/* The names of the state groups that list the shaders and their constants, indexed by driver_program_kind. */
extern const char *const shader_group_names[2];

/* Appends the state of the current context of `driver`, if any, to `tree`, in groups. Sibling rows have distinct
 * names, so two such trees can be compared. An allocation failure is recorded in `tree`. */
void describe_state(const struct driver *driver, struct property_tree *tree);
/* Replaces `tree` with the state at `position`. Rows that changed since the previous draw get STYLE_CHANGED. */
bool inspect_get_state(struct inspector *inspector, const struct player_seek_target *position,
                       struct property_tree *tree);

#endif
