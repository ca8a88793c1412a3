#include "player.h"

#include "dispatch/work_limit.h"
#include "player/checkpoints.h"

#include <stdlib.h>

struct player {
    struct capture_reader *reader;
    struct driver *driver;
    struct capture_raw_record raw;
    struct capture_record record;
    bool has_record;
    bool ended_last_frame; /* the last frame has no FLIP, and has ended */
    /* The driver's state differs from that of sequential playback, so the next move restores a checkpoint. */
    bool needs_restore;
    struct player_seek_target partial_draw; /* the target, if the player stopped inside a draw; otherwise zeroed */
    struct checkpoint_list checkpoints;
};

/* A position at which a player can stop, as a sort key. */
struct playback_position {
    uint64_t record_count; /* completed records */
    uint64_t step_key;     /* orders the steps of the record in progress */
};

/* A seek to `target` or, if `is_single_step`, to the first position after `start`. */
struct seek_request {
    struct player_seek_target target;
    bool is_single_step;
    struct playback_position start;
    bool can_skip_forward; /* by restoring a later checkpoint */
};

struct player *player_create(struct capture_reader *reader, const struct player_options *options)
{
    struct player *player = calloc(1, sizeof *player);
    if (!player || !(player->driver = driver_create(&options->driver))) {
        free(player);
        return NULL;
    }
    player->reader = reader;
    player->checkpoints.limit_bytes = options->max_snapshot_bytes;
    return player;
}

void player_destroy(struct player *player)
{
    if (!player)
        return;
    while (player->checkpoints.count)
        drv_remove_checkpoint(&player->checkpoints, player->checkpoints.count - 1);
    driver_destroy(player->driver);
    free(player);
}

struct driver *player_get_driver(const struct player *player)
{
    return player->driver;
}

const struct dp2_error *player_get_error(const struct player *player)
{
    return player->driver->fatal ? &player->driver->fatal_error : capture_get_error(player->reader);
}

const struct capture_record *player_get_record(const struct player *player)
{
    return player->has_record ? &player->record : NULL;
}

const struct capture_raw_record *player_get_raw_record(const struct player *player)
{
    return player->has_record ? &player->raw : NULL;
}

static const struct global_values *get_values(const struct player *player)
{
    return &player->driver->global.values;
}

bool player_is_at_frame_end(const struct player *player)
{
    return get_values(player)->frame_ended || player->ended_last_frame;
}

static uint32_t get_next_frame_index(const struct player *player)
{
    return drv_get_next_frame_index(get_values(player)) + player->ended_last_frame;
}

static struct playback_position get_position(const struct player *player)
{
    const struct global_values *values = get_values(player);
    if (!driver_is_busy(player->driver))
        return (struct playback_position){values->record_count, player->ended_last_frame};
    return (struct playback_position){values->record_count - 1,
                                      1 + ((uint64_t)values->location.offset << 16 | values->location.item)};
}

/* Returns a negative value if `player` is before the target of `request`, 0 at the target, and a positive value after
 * it. */
static int compare_to_target(const struct player *player, const struct seek_request *request)
{
    const struct player_seek_target *target = &request->target;
    const struct global_values *values = get_values(player);
    const struct driver_location *location = &values->location;
    struct playback_position position = get_position(player);
    if (request->is_single_step)
        return (position.record_count != request->start.record_count
                    ? position.record_count > request->start.record_count
                    : position.step_key > request->start.step_key) -
               1;

    bool in_frame = location->frame == target->frame, is_past_frame = get_next_frame_index(player) > target->frame;
    switch (target->kind) {
    case PLAYER_FRAME_START:
        return get_next_frame_index(player) < target->frame
                   ? -1
                   : is_past_frame || (values->record_count && !player_is_at_frame_end(player));
    case PLAYER_FRAME_END: return !is_past_frame ? -1 : !in_frame;
    case PLAYER_DRAW:
    case PLAYER_PRIMITIVE:
        if (is_past_frame || !in_frame || values->draw_count <= target->draw)
            return is_past_frame ? 1 : -1;
        return location->draw > target->draw;
    case PLAYER_TOKEN:
        if (values->record_count != target->record + 1 || player->ended_last_frame)
            return values->record_count > target->record ? 1 : -1;
        if (location->in_token && location->offset == target->offset)
            return player->driver->next_draw ? -1 : 0;
        return driver_is_busy(player->driver) && location->offset < target->offset ? -1 : 1;
    case PLAYER_RECORD: break;
    }
    return position.record_count <= target->record ? -1
                                                   : position.record_count > target->record + 1 || position.step_key;
}

static bool precedes_target(const struct checkpoint *checkpoint, const struct seek_request *request)
{
    const struct player_seek_target *target = &request->target;
    if (request->is_single_step)
        return checkpoint->record <= request->start.record_count;
    if (target->kind == PLAYER_TOKEN || target->kind == PLAYER_RECORD)
        return checkpoint->record <= target->record;
    if (checkpoint->frame != target->frame)
        return checkpoint->frame < target->frame;
    return target->kind == PLAYER_FRAME_START ? checkpoint->starts_frame
                                              : target->kind == PLAYER_FRAME_END || checkpoint->draw <= target->draw;
}

/* Restores a checkpoint if the target is behind the player, or if a checkpoint lies between the two. */
static enum player_status restore_checkpoint(struct player *player, const struct seek_request *request)
{
    const struct checkpoint *checkpoint = NULL;
    for (size_t i = 0; i < player->checkpoints.count && precedes_target(&player->checkpoints.items[i], request); i++)
        checkpoint = &player->checkpoints.items[i];
    bool skips_forward =
        request->can_skip_forward && checkpoint && checkpoint->record > get_values(player)->record_count;
    if (!player->needs_restore && !skips_forward && compare_to_target(player, request) < 0)
        return PLAYER_REACHED;

    player->needs_restore = true;
    player->has_record = player->ended_last_frame = false;
    player->partial_draw = (struct player_seek_target){0};
    /* The record in progress points into the reader's memory. Freeing the state first also lowers peak memory use. */
    driver_restore_snapshot(player->driver, NULL);
    if (capture_seek(player->reader, checkpoint ? checkpoint->position : NULL) != DP2_STATUS_OK)
        return PLAYER_UNREADABLE;
    if (checkpoint && !driver_restore_snapshot(player->driver, checkpoint->snapshot)) {
        drv_report_out_of_memory(player->driver, "a snapshot");
        return PLAYER_FATAL;
    }
    player->needs_restore = false;
    return PLAYER_REACHED;
}

static enum dp2_status read_record(struct player *player)
{
    enum dp2_status status;
    bool follows_rejected_call = false;
    while ((status = capture_read(player->reader, &player->raw, &player->record)) == DP2_STATUS_OK &&
           (player->raw.was_still_drawing || follows_rejected_call)) {
        driver_skip_record(player->driver);
        follows_rejected_call = player->raw.was_still_drawing;
    }
    player->has_record = status == DP2_STATUS_OK;
    return status;
}

/* Plays one step of the record in progress, or the rest of the record if the target cannot be inside it. */
static bool play_record(struct player *player, const struct seek_request *request)
{
    struct driver *driver = player->driver;
    const struct player_seek_target *target = &request->target;
    const struct global_values *values = get_values(player);
    bool stops_at_draw =
        (target->kind == PLAYER_DRAW || target->kind == PLAYER_PRIMITIVE) && values->location.frame == target->frame;
    bool stops_at_token = target->kind == PLAYER_TOKEN && values->location.record == target->record;
    driver->can_evict_checkpoints = player->checkpoints.count;
    if (!request->is_single_step && !stops_at_draw && !stops_at_token)
        return drv_finish_record(driver);
    if (target->kind == PLAYER_PRIMITIVE && values->draw_count == target->draw)
        driver->primitive_limit = target->primitive_count;
    bool stepped = driver_step(driver);
    driver->primitive_limit = UINT32_MAX;
    return stepped;
}

/* Completes the work count where playing stops without a FLIP. */
static enum player_status check_work(struct player *player)
{
    if (drv_check_work(player->driver))
        return PLAYER_REACHED;
    player->needs_restore = true;
    return PLAYER_FATAL;
}

static enum player_status advance_playback(struct player *player, const struct seek_request *request)
{
    struct driver *driver = player->driver;
    if (!driver_is_busy(driver)) {
        if (get_values(player)->frame_ended && player->checkpoints.limit_bytes)
            drv_add_checkpoint(&player->checkpoints, driver, player->reader, false);
        enum dp2_status status = read_record(player);
        if (status == DP2_STATUS_END || status == DP2_STATUS_TRUNCATED) {
            if (player->ended_last_frame || !driver_is_frame_pending(driver))
                return PLAYER_END;
            player->ended_last_frame = true;
            return check_work(player);
        }
        if (status != DP2_STATUS_OK)
            return PLAYER_UNREADABLE;
        driver_begin_record(driver, &player->record);
    }
    player->needs_restore = !play_record(player, request);
    return player->needs_restore ? PLAYER_FATAL : PLAYER_REACHED;
}

static enum player_status play_to_target(struct player *player, const struct seek_request *request)
{
    enum player_status status = PLAYER_REACHED;
    while (status == PLAYER_REACHED && compare_to_target(player, request) < 0 &&
           !hal_is_cancelled(player->driver->device))
        status = advance_playback(player, request);
    return status;
}

/* Returns true, once, after player_interrupt. The driver's state is then incomplete, so the next move restores a
 * snapshot. */
static bool consume_interrupt(struct player *player)
{
    if (!hal_is_cancelled(player->driver->device))
        return false;
    hal_resume(player->driver->device);
    player->needs_restore = true;
    player->partial_draw = (struct player_seek_target){0};
    return true;
}

static enum player_status execute_seek(struct player *player, const struct seek_request *request)
{
    struct driver *driver = player->driver;
    for (;;) {
        driver->can_evict_checkpoints = player->checkpoints.count;
        enum player_status status = restore_checkpoint(player, request);
        if (status == PLAYER_REACHED)
            status = play_to_target(player, request);
        if (consume_interrupt(player))
            status = PLAYER_INTERRUPTED;
        bool retry =
            status == PLAYER_FATAL && driver->can_evict_checkpoints && driver->last_diagnostic == DRIVER_OUT_OF_MEMORY;
        driver->can_evict_checkpoints = false;
        if (!retry)
            return status;
        drv_evict_half_of_checkpoints(&player->checkpoints);
    }
}

enum player_status player_step(struct player *player)
{
    if (player->driver->fatal)
        return PLAYER_FATAL;
    return execute_seek(player, &(struct seek_request){.is_single_step = true, .start = get_position(player)});
}

enum player_status player_play_frame(struct player *player)
{
    if (player->driver->fatal)
        return PLAYER_FATAL;
    return execute_seek(
        player, &(struct seek_request){.target = {.kind = PLAYER_FRAME_END, .frame = get_next_frame_index(player)}});
}

static bool is_at_target(const struct player *player, const struct seek_request *request)
{
    const struct player_seek_target *target = &request->target, *partial_draw = &player->partial_draw;
    if (target->kind != PLAYER_PRIMITIVE)
        return !player->needs_restore && compare_to_target(player, request) == 0;
    return partial_draw->kind == target->kind && partial_draw->frame == target->frame &&
           partial_draw->draw == target->draw && partial_draw->primitive_count == target->primitive_count;
}

enum player_status player_seek(struct player *player, const struct player_seek_target *target)
{
    struct seek_request request = {.target = *target, .can_skip_forward = true};
    if (consume_interrupt(player))
        return PLAYER_INTERRUPTED;
    if (is_at_target(player, &request))
        return PLAYER_REACHED;
    enum player_status status = execute_seek(player, &request);
    if (status == PLAYER_REACHED)
        status = check_work(player);
    if (status != PLAYER_REACHED)
        return status;
    if (compare_to_target(player, &request) > 0) {
        status = player_is_at_frame_end(player) ? PLAYER_REACHED : player_play_frame(player);
        return status == PLAYER_REACHED ? PLAYER_NOT_FOUND : status;
    }
    if (target->kind == PLAYER_PRIMITIVE) {
        player->needs_restore = true;
        player->partial_draw = *target;
    }
    return PLAYER_REACHED;
}

void player_add_bookmark(struct player *player)
{
    if (!player->needs_restore && !player->ended_last_frame && !driver_is_busy(player->driver))
        drv_add_checkpoint(&player->checkpoints, player->driver, player->reader, true);
}

void player_interrupt(struct player *player)
{
    hal_cancel(player->driver->device);
}

void player_invalidate(struct player *player, uint32_t frame)
{
    struct seek_request start = {.target = {.kind = PLAYER_FRAME_START, .frame = frame}};
    struct checkpoint_list *list = &player->checkpoints;
    while (list->count && !precedes_target(&list->items[list->count - 1], &start))
        drv_remove_checkpoint(list, list->count - 1);
    if (compare_to_target(player, &start) > 0) {
        player->needs_restore = true;
        player->partial_draw = (struct player_seek_target){0};
    }
}
