#include "diff/draw_hashes.h"

#include "diff/pixel_origins.h"
#include "image/image_hash.h"
#include "memory_limit.h"

#include <assert.h>
#include <stdlib.h>

enum { MAX_MARKER_BYTES = 120 };

const char *const draw_hash_kind_names[DRAW_HASH_KIND_COUNT] = {"start", "clear", "draw"};

struct hash_context {
    struct driver *driver;
    struct image_hasher hashers[ATTACHMENT_COUNT];
    struct hal_observer observer; /* marks the tiles of `hashers` that a draw writes */
    size_t entry_count;
    bool out_of_memory;
    struct draw_hashes *collected; /* NULL for a search, which uses the members below */
    const struct change_query *query;
    const struct draw_hashes *expected;
    struct first_change *change;
    bool was_copied_to; /* a copy wrote the queried image since the last matching entry */
    struct string_buffer marker;
    struct pixel_origins origins;
};

bool draw_hashes_add(struct draw_hashes *hashes, struct draw_hash entry)
{
    assert(entry.kind < DRAW_HASH_KIND_COUNT);
    if (!ARRAY_GROW(hashes->items, hashes->capacity, hashes->count, &memory_allocator))
        return false;
    hashes->items[hashes->count++] = entry;
    return true;
}

void draw_hashes_free(struct draw_hashes *hashes)
{
    memory_free(hashes->items);
    *hashes = (struct draw_hashes){0};
}

bool draw_hashes_are_equal(const struct draw_hashes *a, const struct draw_hashes *b)
{
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = a->items[i].kind == b->items[i].kind && a->items[i].hash == b->items[i].hash;
    return equal;
}

const struct driver_surface *get_attachment(const struct driver *driver, const struct driver_context *context,
                                            unsigned index)
{
    assert(index < ATTACHMENT_COUNT);
    return index < HAL_MAX_TARGETS ? driver_get_render_target(driver, context, index)
                                   : driver_get_depth_buffer(driver, context);
}

unsigned find_attachment(const struct driver *driver, const struct driver_context *context, struct image_id id)
{
    unsigned index = 0;
    while (index < ATTACHMENT_COUNT && !surface_has_id(get_attachment(driver, context, index), id))
        index++;
    return index;
}

void update_marker(struct string_buffer *marker, const struct capture_record *record)
{
    if (record->tag != CAPTURE_NOTE)
        return;
    *marker = (struct string_buffer){0};
    int length = record->data_bytes < MAX_MARKER_BYTES ? (int)record->data_bytes : MAX_MARKER_BYTES;
    if (length)
        string_append(marker, "%.*s", length, (const char *)record->data);
}

static void invalidate_target_hashes(struct hash_context *context)
{
    for (unsigned i = 0; i < ATTACHMENT_COUNT; i++)
        image_hasher_reset(&context->hashers[i]);
}

static void handle_fragment(void *user, const struct hal_fragment *fragment)
{
    struct hash_context *context = user;
    if (fragment->status == HAL_WRITTEN || fragment->status >= HAL_FAILED_STENCIL)
        for (unsigned i = 0; i < ATTACHMENT_COUNT; i++)
            image_hasher_invalidate_pixel(&context->hashers[i], fragment->x, fragment->y);
    origins_add_fragment(&context->origins, fragment);
}

static void compare_entry(struct hash_context *context, struct draw_hash entry)
{
    const struct draw_hash *expected =
        context->entry_count < context->expected->count ? &context->expected->items[context->entry_count] : NULL;
    struct first_change *change = context->change;
    if (expected && expected->kind == entry.kind && expected->hash == entry.hash) {
        change->kind = CHANGE_NONE;
        context->was_copied_to = false;
    } else if (entry.kind == DRAW_HASH_START) {
        change->kind = expected ? CHANGE_INHERITED : CHANGE_NONE;
    } else if (change->kind == CHANGE_NONE) {
        *change = (struct first_change){context->was_copied_to ? CHANGE_AFTER_COPY : CHANGE_ENTRY, context->entry_count,
                                        entry, context->marker};
    }
    context->origins.is_frozen = change->kind != CHANGE_NONE;
}

/* Returns the attachment that the query is about, ATTACHMENT_COUNT if `event` has none, or 0 without a query. */
static unsigned find_queried_attachment(const struct hash_context *context, const struct driver_event *event)
{
    return context->query ? find_attachment(context->driver, event->context, context->query->image) : 0;
}

static void hash_attachments(struct hash_context *context, enum draw_hash_kind kind, const struct driver_event *event)
{
    struct draw_hash entry = {kind, .location = event->location};
    unsigned attachment = find_queried_attachment(context, event);
    for (unsigned i = 0; i < ATTACHMENT_COUNT; i++) {
        /* Draws to other images are not observed, so an absent image invalidates the cached hashes. */
        const struct driver_surface *surface =
            attachment < ATTACHMENT_COUNT ? get_attachment(context->driver, event->context, i) : NULL;
        context->out_of_memory |= !image_hasher_add_image(
            &context->hashers[i], context->driver, surface ? surface->image : (struct hal_image){0}, &entry.hash);
    }
    if (context->collected)
        context->out_of_memory |= !draw_hashes_add(context->collected, entry);
    else if (attachment < ATTACHMENT_COUNT)
        compare_entry(context, entry);
    context->entry_count++;
}

static bool is_draw_or_clear(const struct driver_event *event)
{
    return event->kind == DRIVER_DRAW || event->kind == DRIVER_CLEAR;
}

static void handle_event_start(void *user, struct driver_event *event)
{
    struct hash_context *context = user;
    if (is_draw_or_clear(event) && context->entry_count == 0)
        hash_attachments(context, DRAW_HASH_START, event);
    if (event->kind == DRIVER_RECORD)
        update_marker(&context->marker, event->record);
    context->origins.entry_index = (uint32_t)context->entry_count;
}

static bool handle_submit(void *user, const struct driver_event *event, uint32_t first_primitive,
                          struct hal_pipeline *pipeline, struct hal_geometry *geometry)
{
    struct hash_context *context = user;
    (void)first_primitive;
    (void)geometry;
    unsigned attachment = find_queried_attachment(context, event);
    if (attachment < ATTACHMENT_COUNT) {
        pipeline->observer = &context->observer;
        origins_begin_draw(&context->origins, pipeline, attachment);
    }
    return true;
}

static void handle_event_end(void *user, const struct driver_event *event)
{
    struct hash_context *context = user;
    bool copies_pixels = event->kind == DRIVER_COPY && !event->copy.dest->buffer;
    bool creates_surface = event->kind == DRIVER_RECORD && event->record->tag == CAPTURE_SURF;
    if (event->kind == DRIVER_CLEAR || copies_pixels || creates_surface)
        invalidate_target_hashes(context);
    if (copies_pixels && context->query && copy_writes_image(event, context->query->image)) {
        context->was_copied_to = true;
        origins_add_copy(&context->origins, event);
    }
    if (event->kind == DRIVER_CLEAR && find_queried_attachment(context, event) < ATTACHMENT_COUNT)
        origins_add_clear(&context->origins, event->clear.clear);
    if (is_draw_or_clear(event))
        hash_attachments(context, event->kind == DRIVER_DRAW ? DRAW_HASH_DRAW : DRAW_HASH_CLEAR, event);
}

static enum player_status hash_frame(struct player *player, uint32_t frame, struct hash_context *context)
{
    context->driver = player_get_driver(player);
    context->observer = (struct hal_observer){{0, 0, HAL_MAX_DIMENSION, HAL_MAX_DIMENSION}, handle_fragment, context};
    driver_set_hooks(context->driver, NULL);
    enum player_status status = player_seek(player, &(struct player_seek_target){PLAYER_FRAME_START, .frame = frame});
    if (status != PLAYER_REACHED)
        return status;
    driver_set_hooks(context->driver, &(struct driver_hooks){.before = handle_event_start,
                                                             .after = handle_event_end,
                                                             .submit = handle_submit,
                                                             .user = context});
    status = player_seek(player, &(struct player_seek_target){PLAYER_FRAME_END, .frame = frame});
    driver_set_hooks(context->driver, NULL);
    invalidate_target_hashes(context);
    if (context->out_of_memory)
        memory_count_failure();
    return context->out_of_memory ? PLAYER_FATAL : status;
}

enum player_status draw_hashes_collect(struct player *player, uint32_t frame, struct draw_hashes *hashes)
{
    hashes->count = 0;
    return hash_frame(player, frame, &(struct hash_context){.collected = hashes});
}

enum player_status draw_hashes_find_change(struct player *player, const struct change_query *query,
                                           const struct draw_hashes *expected, struct first_change *change)
{
    *change = (struct first_change){0};
    struct hash_context context = {.query = query, .expected = expected, .change = change};
    if (!origins_init(&context.origins, query->plane, query->mask.width, query->mask.height))
        return PLAYER_FATAL;
    enum player_status status = hash_frame(player, query->frame, &context);
    if (change->kind == CHANGE_NONE && context.entry_count < expected->count)
        change->kind = CHANGE_TRUNCATED;
    /* With a tolerance, the entry's own change may be accepted, and a later blend may be the cause. */
    if (change->kind == CHANGE_ENTRY && query->mask.width &&
        !origins_find_pixel(&context.origins, (uint32_t)change->index, &query->mask, query->is_exact, &change->pixel))
        change->kind = CHANGE_UNCONFIRMED;
    origins_free(&context.origins);
    return status;
}

void describe_change(const struct first_change *change, struct string_buffer *text)
{
    struct string_buffer subject = string_format(
        "%sdraw %u", change->entry.kind == DRAW_HASH_DRAW ? "" : "the clear before ", change->entry.location.draw);
    switch (change->kind) {
    case CHANGE_NONE:
        string_append(text, "no draw or clear differs; the cause is a copy, a palette, gamma or the choice of surface");
        return;
    case CHANGE_INHERITED: string_append(text, "the targets differ already before the first draw or clear"); return;
    case CHANGE_TRUNCATED: string_append(text, "draws or clears are missing at the end of the frame"); return;
    case CHANGE_ENTRY: string_append(text, "%s is the first that differs", subject.text); break;
    case CHANGE_AFTER_COPY:
        string_append(text, "no draw can be named with certainty: the cause is an upload, a copy or %s", subject.text);
        break;
    case CHANGE_UNCONFIRMED:
        string_append(text, "no draw can be named with certainty: the cause is %s or a later one", subject.text);
        return;
    }
    if (change->marker.length)
        string_append(text, ", after the marker \"%s\"", change->marker.text);
}
