#include "capture_diff.h"
#include "diff/draw_hashes.h"
#include "diff/recorded_results.h"
#include "inspect.h"
#include "stream/record_iterator.h"

#include <assert.h>

/* Further images that differ are not listed. */
enum { MAX_LISTED_IMAGES = 8 };

struct frame_diff {
    struct player *const *players;
    struct tolerance tolerance;
    struct write_tracker trackers[2];
    struct plane_image planes[2];
    uint64_t frame_hashes[PLANE_COUNT][2]; /* of the presented planes and the bound depth buffer */
    struct property_tree rows;             /* of the comparison in progress */
    bool out_of_memory;
    bool has_query;
    struct change_query query; /* for B's first image that differs */
    struct property_tree *tree;
};

/* Compares `diff->planes`. If they exceed the tolerance, adds a row named `label` and returns true. */
static bool add_plane_row(struct frame_diff *diff, const char *label, enum plane plane)
{
    struct plane_difference difference =
        plane_compare(plane, diff->planes, get_plane_tolerance(&diff->tolerance, plane));
    if (difference.pixel_count <= diff->tolerance.pixels)
        return false;
    struct string_buffer text = {0};
    plane_describe(plane, diff->planes, (const char *const[]){"A", "B"}, &difference, &text);
    tree_add_row(&diff->rows, label, "%s", text.text);
    return true;
}

static void set_query(struct frame_diff *diff, const struct written_image *image)
{
    if (image && !diff->has_query) {
        diff->query.image = image->id;
        diff->has_query = true;
    }
}

static void compare_frame_planes(struct frame_diff *diff)
{
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
        for (int side = 0; side < 2; side++) {
            diff->planes[side].encoding = ENCODING_PACKED;
            diff->out_of_memory |=
                !plane_read(player_get_driver(diff->players[side]), plane, &diff->planes[side].image);
        }
        if (diff->out_of_memory)
            return;
        for (int side = 0; side < 2; side++)
            diff->frame_hashes[plane][side] = image_compute_hash(&diff->planes[side].image);
        if (add_plane_row(diff, plane_names[plane], plane))
            set_query(diff,
                      tracker_find_role(&diff->trackers[1], plane < PLANE_DEPTH ? ROLE_PRESENTED : ROLE_BOUND_DEPTH));
    }
}

static bool repeats_frame_plane(const struct frame_diff *diff, enum plane plane)
{
    return image_compute_hash(&diff->planes[0].image) == diff->frame_hashes[plane][0] &&
           image_compute_hash(&diff->planes[1].image) == diff->frame_hashes[plane][1];
}

/* Adds rows for the first slice of `images` that differs, and returns true if there is one. `subject` describes B's
 * image. Rows are named by their plane alone unless `is_labeled`. */
static bool compare_slices(struct frame_diff *diff, const struct hal_image images[2],
                           const struct written_image *subject, bool is_labeled)
{
    /* Images with different sample counts have only their resolved planes in common. */
    if (subject->role != ROLE_OFFSCREEN && hal_image_get_box(images[0]).depth != hal_image_get_box(images[1]).depth)
        return false;
    uint32_t slice_count = 0;
    for (int side = 0; side < 2; side++)
        if (images[side].surface && hal_image_get_box(images[side]).depth > slice_count)
            slice_count = hal_image_get_box(images[side]).depth;
    bool differs = false;
    for (uint32_t slice = 0; slice < slice_count && !differs; slice++)
        for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
            for (int side = 0; side < 2; side++)
                diff->out_of_memory |= !plane_read_slice(images[side], slice, plane, &diff->planes[side]);
            if (diff->out_of_memory)
                return false;
            if (subject->role == ROLE_OFFSCREEN || !repeats_frame_plane(diff, plane))
                differs |= add_plane_row(
                    diff,
                    is_labeled ? FORMAT_STRING("%s, %s", format_image_slice(subject, slice).text, plane_names[plane])
                               : plane_names[plane],
                    plane);
        }
    return differs;
}

/* Matches the presented surfaces and the bound depth buffers by role, and other images by key. */
static void compare_written_images(struct frame_diff *diff)
{
    unsigned listed_count = 0;
    for (size_t i = 0; i < diff->trackers[1].image_count && listed_count < MAX_LISTED_IMAGES; i++) {
        const struct written_image *b = &diff->trackers[1].images[i];
        const struct written_image *a = b->role == ROLE_OFFSCREEN ? tracker_find_image(&diff->trackers[0], &b->key)
                                                                  : tracker_find_role(&diff->trackers[0], b->role);
        if (!a || a->content_hash == b->content_hash)
            continue;
        if (!a->image.surface || !b->image.surface || b->params.format.kind == HAL_FORMAT_UNKNOWN)
            tree_add_row(&diff->rows, format_image_key(&b->key).text, "the contents differ");
        else if (!compare_slices(diff, (struct hal_image[]){a->image, b->image}, b, true))
            continue;
        listed_count++;
        set_query(diff, b->is_upload ? NULL : b);
    }
}

/* Moves the rows that were collected, if any, below a row of `name` and `value`. */
static enum diff_status flush_rows(struct frame_diff *diff, const char *name, const char *value)
{
    enum diff_status result = diff->out_of_memory || diff->rows.out_of_memory ? DIFF_FAILED
                              : diff->rows.count                              ? DIFF_DIFFERENT
                                                                              : DIFF_SAME;
    if (result == DIFF_DIFFERENT) {
        tree_begin_group(diff->tree, name, "%s", value);
        tree_append_rows(diff->tree, &diff->rows, 0, diff->rows.count);
        tree_end_group(diff->tree);
    }
    tree_free(&diff->rows);
    diff->rows = (struct property_tree){0};
    return result;
}

static enum diff_status compare_frame(struct frame_diff *diff, uint32_t frame)
{
    for (int side = 0; side < 2; side++)
        tracker_mirror_writes(&diff->trackers[side], &diff->trackers[!side]);
    for (int side = 0; side < 2; side++)
        diff->out_of_memory |= !tracker_finish_frame(&diff->trackers[side], &(uint64_t){0});
    compare_frame_planes(diff);
    compare_written_images(diff);
    for (int side = 0; side < 2; side++)
        tracker_reset_frame(&diff->trackers[side]);
    return flush_rows(diff, "first frame", FORMAT_STRING("frame %u", frame));
}

/* Compares the attachments of the two current contexts, with a pixel tolerance of 0. */
static void compare_attachments(struct frame_diff *diff)
{
    diff->tolerance.pixels = 0;
    for (unsigned index = 0; index < ATTACHMENT_COUNT; index++) {
        struct hal_image images[2] = {{0}};
        struct written_image subject = {0};
        for (int side = 0; side < 2; side++) {
            const struct driver *driver = player_get_driver(diff->players[side]);
            const struct driver_context *context = driver_get_current_context(driver);
            const struct driver_surface *surface = context ? get_attachment(driver, context, index) : NULL;
            if (!surface || !surface->image.surface)
                continue;
            images[side] = surface->image;
            subject.key =
                (struct image_key){surface->space, surface->root->handle, 0, images[side].face, images[side].level};
            subject.params = *hal_surface_get_params(images[side].surface);
        }
        compare_slices(diff, images, &subject, index % HAL_MAX_TARGETS != 0);
    }
}

static void add_state_rows(const struct frame_diff *diff)
{
    struct property_tree states[2] = {{0}};
    for (int side = 0; side < 2; side++)
        describe_state(player_get_driver(diff->players[side]), &states[side]);
    struct property_tree differences = {0};
    tree_add_differences(&states[0], &states[1], &differences);
    tree_begin_group(diff->tree, "states", "%s", differences.count ? "A -> B" : "the same");
    tree_append_rows(diff->tree, &differences, 0, differences.count);
    tree_end_group(diff->tree);
    diff->tree->out_of_memory |= states[0].out_of_memory || states[1].out_of_memory || differences.out_of_memory;
    tree_free(&states[0]);
    tree_free(&states[1]);
    tree_free(&differences);
}

static bool seek_to_entry(struct player *player, const struct draw_hash *entry)
{
    const struct driver_location *location = &entry->location;
    struct player_seek_target target = {entry->kind == DRAW_HASH_DRAW ? PLAYER_DRAW : PLAYER_TOKEN, location->frame,
                                        location->draw, .offset = location->offset, .record = location->record};
    return player_seek(player, &target) == PLAYER_REACHED;
}

static bool add_first_draw_rows(struct frame_diff *diff, uint32_t frame, struct draw_hashes *hashes)
{
    assert(diff->has_query);
    struct first_change change;
    diff->query.frame = frame;
    if (draw_hashes_collect(diff->players[0], frame, hashes) != PLAYER_REACHED ||
        draw_hashes_find_change(diff->players[1], &diff->query, hashes, &change) != PLAYER_REACHED)
        return false;
    bool has_entry = change.kind >= CHANGE_ENTRY;
    const struct draw_hash *entries[] = {change.index < hashes->count ? &hashes->items[change.index] : NULL,
                                         &change.entry};
    if (has_entry && entries[0]) {
        if (!seek_to_entry(diff->players[0], entries[0]) || !seek_to_entry(diff->players[1], entries[1]))
            return false;
        compare_attachments(diff);
        if (change.kind == CHANGE_ENTRY && diff->rows.count == 0)
            change.kind = CHANGE_UNCONFIRMED;
    }
    struct string_buffer text = {0};
    describe_change(&change, &text);
    tree_begin_group(diff->tree, "first draw", "%s%s", text.text, change.kind == CHANGE_TRUNCATED ? " in B" : "");
    for (int side = 0; side < 2 && has_entry; side++)
        tree_add_row(diff->tree, side ? "B" : "A", "%s",
                     entries[side] ? format_location(&entries[side]->location).text : "has no more");
    tree_end_group(diff->tree);
    if (!has_entry || !entries[0])
        return true;
    if (flush_rows(diff, "first pixel", "just after it") == DIFF_FAILED)
        return false;
    add_state_rows(diff);
    return true;
}

static enum diff_status find_differing_frame(struct frame_diff *diff, frame_callback *on_frame, uint32_t *frame)
{
    for (*frame = 0;; ++*frame) {
        enum player_status status[2];
        on_frame(*frame);
        for (int side = 0; side < 2; side++) {
            status[side] = player_play_frame(diff->players[side]);
            if (status[side] != PLAYER_REACHED && status[side] != PLAYER_END)
                return DIFF_FAILED;
        }
        if (status[0] != status[1])
            tree_add_row(diff->tree, "first frame", "frame %u, which %s lacks", *frame,
                         status[0] == PLAYER_END ? "A" : "B");
        if (status[0] == PLAYER_END || status[1] == PLAYER_END)
            return status[0] == status[1] ? DIFF_SAME : DIFF_DIFFERENT;
        enum diff_status result = compare_frame(diff, *frame);
        if (result != DIFF_SAME)
            return result;
    }
}

enum diff_status diff_frames(struct player *const players[2], const struct tolerance *tolerance,
                             frame_callback *on_frame, void (*on_replay)(void *user), void *user,
                             struct property_tree *tree, struct dp2_error *error)
{
    struct frame_diff diff = {players, *tolerance, .tree = tree};
    struct draw_hashes hashes = {0};
    uint32_t frame;
    for (int side = 0; side < 2; side++)
        tracker_attach(&diff.trackers[side], player_get_driver(players[side]));
    enum diff_status result = find_differing_frame(&diff, on_frame, &frame);
    for (int side = 0; side < 2; side++)
        tracker_detach(&diff.trackers[side]);
    if (result == DIFF_DIFFERENT && diff.has_query) {
        on_replay(user);
        if (!add_first_draw_rows(&diff, frame, &hashes))
            result = DIFF_FAILED;
    }
    draw_hashes_free(&hashes);
    image_free(&diff.planes[0].image);
    image_free(&diff.planes[1].image);
    tree_free(&diff.rows);
    if (result != DIFF_FAILED && !tree->out_of_memory)
        return result;
    fail_playback(players[!is_fatal_error(player_get_error(players[0]))], error);
    return DIFF_FAILED;
}

enum diff_status diff_recorded(struct player *player, const struct tolerance *tolerance, frame_callback *on_frame,
                               uint64_t *compared_count, struct property_tree *tree, struct dp2_error *error)
{
    struct recorded_comparator watch = {*tolerance};
    struct record_iterator walk = {player};
    enum recorded_status result = RECORDED_MATCH;
    enum player_status status = PLAYER_REACHED;
    while (result == RECORDED_MATCH && (status = record_iterator_step(&walk)) == PLAYER_REACHED) {
        if (walk.completed_record)
            result = recorded_compare_record(&watch, player_get_driver(player), walk.completed_record);
        if (player_is_at_frame_end(player))
            on_frame(watch.flipped_frame);
    }
    *compared_count = watch.compared_count;
    if (result == RECORDED_MISMATCH)
        tree_add_row(tree, "first disagreement", "%s", watch.mismatch.text.text);
    recorded_comparator_free(&watch);
    if (result == RECORDED_MISMATCH ? !tree->out_of_memory : status == PLAYER_END)
        return result == RECORDED_MISMATCH ? DIFF_DIFFERENT : DIFF_SAME;
    fail_playback(player, error);
    return DIFF_FAILED;
}
