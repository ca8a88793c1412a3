/* Plays a capture, and for each range of frames writes the driver's state followed by the range's records. */
#include "stream/record_iterator.h"
#include "trim/trim_plan.h"

#include <assert.h>

/* A surface that the output has created. Later ranges reuse it while its contents equal those in the input. */
struct emitted_surface {
    uint64_t serial;
    bool is_current;
};

struct trimmer {
    const struct driver_options *options;
    frame_callback *on_frame;
    struct capture_writer *writer;
    struct driver *driver;
    const struct trim_range *range; /* NULL between ranges */
    struct hash_map emitted;        /* of struct emitted_surface, by get_surface_key */
    uint32_t space;                 /* the current address space of the output */
    bool subject_was_emitted;       /* before the current record replaced or freed the surface */
    bool skips_draws;
    bool out_of_memory;
};

static uint64_t get_surface_key(const struct driver_surface *surface)
{
    return hash_map_make_key(surface->space, surface->handle);
}

/* Returns the entry for the root of `surface`, or NULL if the output has not created it. */
static struct emitted_surface *find_emitted(const struct trimmer *trimmer, const struct driver_surface *surface)
{
    struct emitted_surface *emitted = surface ? hash_map_find(&trimmer->emitted, get_surface_key(surface->root)) : NULL;
    return emitted && emitted->serial == surface->root->serial ? emitted : NULL;
}

static void remove_emitted(struct trimmer *trimmer, const struct driver_surface *surface)
{
    hash_map_remove(&trimmer->emitted, hash_map_find(&trimmer->emitted, get_surface_key(surface)));
}

static void mark_emitted(struct trimmer *trimmer, const struct driver_surface *root)
{
    assert(trimmer->range);
    remove_emitted(trimmer, root);
    struct emitted_surface *emitted = hash_map_find_or_add(&trimmer->emitted, get_surface_key(root), sizeof *emitted);
    if (emitted)
        *emitted = (struct emitted_surface){root->serial, get_retention(trimmer->range, root) >= RETAIN_WRITES};
    trimmer->out_of_memory |= !emitted;
}

static void mark_changed(void *trimmer, const struct driver_surface *surface)
{
    struct emitted_surface *emitted = find_emitted(trimmer, surface);
    if (emitted)
        emitted->is_current = false;
}

/* Returns the handle of the surface that `record` creates, modifies or frees, or NULL for other records. */
static const uint32_t *get_subject_handle(const struct capture_record *record)
{
    switch (record->tag) {
    case CAPTURE_SURF: return &record->as.surface.handle;
    case CAPTURE_VIEW: return &record->as.view.handle;
    case CAPTURE_DATA: return &record->as.box.handle;
    case CAPTURE_PROP: return &record->as.property.handle;
    case CAPTURE_PALT: return &record->as.palette.surface;
    case CAPTURE_FREE: return &record->as.handle;
    default: return NULL;
    }
}

static const struct driver_surface *find_subject(const struct trimmer *trimmer, const struct capture_record *record)
{
    const uint32_t *handle = get_subject_handle(record);
    return handle ? driver_find_surface(trimmer->driver, driver_get_space(trimmer->driver), *handle) : NULL;
}

static void handle_event_start(void *user, struct driver_event *event)
{
    struct trimmer *trimmer = user;
    if (event->kind == DRIVER_RECORD) {
        const struct driver_surface *subject = find_subject(trimmer, event->record);
        uint32_t tag = event->record->tag;
        if (tag == CAPTURE_FLIP)
            trimmer->on_frame(event->location.frame);
        trimmer->subject_was_emitted = find_emitted(trimmer, subject);
        if (!trimmer->range || tag == CAPTURE_SURF || tag == CAPTURE_VIEW || tag == CAPTURE_FREE)
            mark_changed(trimmer, subject);
    }
    if (event->kind == DRIVER_DRAW && trimmer->skips_draws)
        event->draw.primitive_limit = 0;
    bool sets_property = event->kind == DRIVER_TOKEN &&
                         (event->token->opcode == DP2_OP_SETPALETTE || event->token->opcode == DP2_OP_SETTEXLOD);
    if (sets_property && !trimmer->range)
        visit_referenced_surfaces(trimmer->driver, event, mark_changed, trimmer);
}

static void handle_surface_use(void *user, const struct driver_surface *surface, bool written)
{
    struct trimmer *trimmer = user;
    if (written && !trimmer->range)
        mark_changed(trimmer, surface);
}

static void forward_fatal_diagnostic(void *user, const struct driver_diagnostic *diagnostic)
{
    const struct driver_options *options = ((const struct trimmer *)user)->options;
    if (diagnostic->severity == DRIVER_FATAL && options->diagnostic_callback)
        options->diagnostic_callback(options->user, diagnostic);
}

static enum driver_save_mode select_save_mode(void *user, const struct driver_surface *root)
{
    const struct trimmer *trimmer = user;
    enum retention retention = get_retention(trimmer->range, root);
    return find_emitted(trimmer, root)    ? DRIVER_SAVE_BINDINGS_ONLY
           : retention == RETAIN_CONTENTS ? DRIVER_SAVE_CONTENTS
           : retention != RETAIN_NOTHING  ? DRIVER_SAVE_DECLARATION
                                          : DRIVER_SAVE_OMIT;
}

static void free_changed_surfaces(struct trimmer *trimmer)
{
    for (struct emitted_surface *emitted = hash_map_get_next(&trimmer->emitted, NULL), *next; emitted; emitted = next) {
        next = hash_map_get_next(&trimmer->emitted, emitted);
        if (emitted->is_current)
            continue;
        uint64_t key = hash_map_get_key(emitted);
        uint32_t space = (uint32_t)(key >> 32);
        if (space != trimmer->space)
            capture_write(trimmer->writer, &(struct capture_record){CAPTURE_SPCE, .as.space = space});
        trimmer->space = space;
        capture_write(trimmer->writer, &(struct capture_record){CAPTURE_FREE, .as.handle = (uint32_t)key});
        hash_map_remove(&trimmer->emitted, emitted);
    }
}

static void begin_range(struct trimmer *trimmer, const struct trim_range *range)
{
    assert(!trimmer->range && range->first_record <= range->end_record);
    struct capture_encoder *encoder = capture_writer_get_encoder(trimmer->writer);
    trimmer->range = range;
    free_changed_surfaces(trimmer);
    if (range->first_record > 0 && !driver_save_state(trimmer->driver, encoder, select_save_mode, trimmer) &&
        !encoder->failed)
        trimmer->out_of_memory = true;
    for (const struct driver_surface *surface = NULL; (surface = driver_get_next_surface(trimmer->driver, surface));)
        if (surface->root == surface && !find_emitted(trimmer, surface) &&
            get_retention(range, surface) != RETAIN_NOTHING)
            mark_emitted(trimmer, surface);
}

/* Returns true if the output needs `record`, which is in the range and was just executed. Updates `emitted`. */
static bool is_record_needed(struct trimmer *trimmer, const struct capture_record *record)
{
    if (record->tag == CAPTURE_FREE)
        return trimmer->subject_was_emitted;
    const struct driver_surface *subject = find_subject(trimmer, record);
    if (!subject)
        return true;
    if (get_retention(trimmer->range, subject) < (record->tag == CAPTURE_DATA ? RETAIN_WRITES : RETAIN_DECLARATION)) {
        mark_changed(trimmer, subject);
        return false;
    }
    if (record->tag == CAPTURE_SURF)
        mark_emitted(trimmer, subject);
    if (record->tag == CAPTURE_VIEW && subject->root != subject)
        remove_emitted(trimmer, subject);
    return true;
}

/* Writes the record that `player` just executed, unless the range does not need it. */
static void write_record(struct trimmer *trimmer, const struct player *player)
{
    const struct capture_record *record = player_get_record(player);
    struct capture_encoder *encoder = capture_writer_get_encoder(trimmer->writer);
    if (!is_record_needed(trimmer, record)) {
        /* The replaced surface must be unbound, and its views destroyed. */
        if (trimmer->subject_was_emitted && (record->tag == CAPTURE_SURF || record->tag == CAPTURE_VIEW))
            capture_write(trimmer->writer,
                          &(struct capture_record){CAPTURE_FREE, .as.handle = *get_subject_handle(record)});
    } else if (!driver_forced_states_affect_record(trimmer->driver, record)) {
        capture_write_raw(trimmer->writer, player_get_raw_record(player));
    } else if (!driver_save_forced_record(trimmer->driver, record, encoder) && !encoder->failed) {
        trimmer->out_of_memory = true;
    }
}

/* The next range recreates the contexts that exist at its start. */
static void destroy_contexts(struct trimmer *trimmer)
{
    for (const struct driver_context *context = NULL; (context = driver_get_next_context(trimmer->driver, context));)
        capture_write(trimmer->writer,
                      &(struct capture_record){CAPTURE_CTXD, .as.handle = driver_get_state(context)->context});
}

static void install_hooks(struct trimmer *trimmer, const struct trim_plan *plan, uint64_t record)
{
    trimmer->skips_draws = record >= plan->render_end_record;
    driver_set_hooks(
        trimmer->driver,
        &(struct driver_hooks){.before = handle_event_start, .surface_used = handle_surface_use, .user = trimmer});
}

static enum player_status write_ranges(struct trimmer *trimmer, struct player *player, const struct trim_plan *plan)
{
    struct record_iterator iterator = {player};
    enum player_status status = PLAYER_REACHED;
    install_hooks(trimmer, plan, 0);
    for (const struct trim_range *range = plan->ranges; range < plan->ranges + plan->count; range++) {
        while (iterator.next_index < range->first_record &&
               (status = record_iterator_step(&iterator)) == PLAYER_REACHED)
            if (iterator.completed_record && iterator.completed_record->tag == CAPTURE_VIEW)
                mark_changed(trimmer, find_subject(trimmer, iterator.completed_record));
        if (status != PLAYER_REACHED)
            break;
        begin_range(trimmer, range);
        install_hooks(trimmer, plan, range->first_record);
        while (iterator.next_index < range->end_record && (status = record_iterator_step(&iterator)) == PLAYER_REACHED)
            if (iterator.completed_record)
                write_record(trimmer, player);
        if (range + 1 < plan->ranges + plan->count)
            destroy_contexts(trimmer);
        trimmer->range = NULL;
        trimmer->space = driver_get_space(trimmer->driver);
        if (status != PLAYER_REACHED || trimmer->out_of_memory)
            break;
    }
    return trimmer->out_of_memory ? PLAYER_FATAL : status;
}

static bool write_plan(struct trimmer *trimmer, struct capture_reader *reader, const struct trim_plan *plan,
                       struct dp2_error *error)
{
    if (capture_seek(reader, NULL) != DP2_STATUS_OK) {
        *error = *capture_get_error(reader);
        return false;
    }
    struct player_options options = {.driver = *trimmer->options};
    options.driver.diagnostic_callback = forward_fatal_diagnostic;
    options.driver.user = trimmer;
    struct player *player = player_create(reader, &options);
    if (!player)
        return dp2_fail_out_of_memory(error);
    trimmer->driver = player_get_driver(player);
    bool written = write_ranges(trimmer, player, plan) == PLAYER_REACHED || fail_playback(player, error);
    player_destroy(player);
    hash_map_clear(&trimmer->emitted);
    return written;
}

bool trim_capture(struct capture_reader *reader, const struct driver_options *options, const struct frame_list *frames,
                  frame_callback *on_frame, struct capture_writer *writer, struct dp2_error *error)
{
    struct player_options dry_run_options = {.driver = *options};
    dry_run_options.driver.dry_run = true;
    struct player *dry_run_player = player_create(reader, &dry_run_options);
    struct trim_plan plan = {0};
    bool planned = dry_run_player ? trim_plan_build(&plan, dry_run_player, frames, on_frame, error)
                                  : dp2_fail_out_of_memory(error);
    player_destroy(dry_run_player);
    bool written =
        planned && write_plan(&(struct trimmer){options, on_frame, writer, .emitted.allocator = &memory_allocator},
                              reader, &plan, error);
    trim_plan_free(&plan);
    return written;
}
