#include "diff/written_images.h"

#include "image/image_hash.h"
#include "image/planes.h"
#include "memory_limit.h"

#include <assert.h>
#include <stdlib.h>
#include <xxhash.h>

struct tracked_surface {
    uint64_t serial;
    uint32_t space, handle;
    bool is_rendered;
    uint16_t written_levels[HAL_CUBE_FACES]; /* a bit for each level that this frame wrote */
};

struct image_id get_image_id(const struct driver_surface *surface)
{
    return surface ? (struct image_id){surface->root->serial, surface->image.face, surface->image.level}
                   : (struct image_id){0};
}

bool surface_has_id(const struct driver_surface *surface, struct image_id id)
{
    struct image_id surface_id = get_image_id(surface);
    return surface && surface_id.serial == id.serial && surface_id.face == id.face && surface_id.level == id.level;
}

bool copy_writes_image(const struct driver_event *event, struct image_id id)
{
    assert(event->kind == DRIVER_COPY);
    struct hal_image first = event->copy.image;
    return event->copy.dest->root->serial == id.serial &&
           (event->copy.has_more_images ? id.level >= first.level : id.face == first.face && id.level == first.level);
}

/* Returns the index at which `serial` is, or would be inserted. */
static size_t find_surface_index(const struct write_tracker *tracker, uint64_t serial)
{
    size_t low = 0, high = tracker->surface_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tracker->surfaces[middle].serial < serial)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct tracked_surface *find_tracked(const struct write_tracker *tracker, const struct driver_surface *root)
{
    size_t index = find_surface_index(tracker, root->serial);
    bool found = index < tracker->surface_count && tracker->surfaces[index].serial == root->serial;
    return found ? &tracker->surfaces[index] : NULL;
}

static void mark_written(struct write_tracker *tracker, const struct driver_surface *root, struct hal_image image,
                         bool is_rendered)
{
    assert(image.face < HAL_CUBE_FACES && image.level < 16);
    struct tracked_surface *tracked = find_tracked(tracker, root);
    if (!tracked) {
        if (!ARRAY_GROW(tracker->surfaces, tracker->surface_capacity, tracker->surface_count, &memory_allocator)) {
            tracker->out_of_memory = true;
            return;
        }
        size_t index = find_surface_index(tracker, root->serial);
        tracked = &tracker->surfaces[index];
        memmove(tracked + 1, tracked, (tracker->surface_count++ - index) * sizeof *tracked);
        *tracked = (struct tracked_surface){root->serial, root->space, root->handle};
    }
    tracked->is_rendered |= is_rendered;
    tracked->written_levels[image.face] |= 1u << image.level;
}

static void mark_copy(struct write_tracker *tracker, const struct driver_event *event)
{
    const struct driver_surface *root = event->copy.dest->root, *source = event->copy.source;
    const struct tracked_surface *tracked_source = source ? find_tracked(tracker, source->root) : NULL;
    bool is_rendered = source ? tracked_source && tracked_source->is_rendered : event->record->tag != CAPTURE_DATA;
    mark_written(tracker, root, event->copy.image, is_rendered);
    if (!event->copy.has_more_images)
        return;
    for (struct hal_image top = root->image; hal_image_exists(top); top.face++)
        for (struct hal_image image = top; hal_image_exists(image); image.level++)
            if (image.level >= event->copy.image.level && !hal_image_is_unwritten(image))
                mark_written(tracker, root, image, is_rendered);
}

static struct written_image *add_image(struct write_tracker *tracker, const struct tracked_surface *tracked,
                                       struct hal_image image, size_t sequence)
{
    if (!ARRAY_GROW(tracker->images, tracker->image_capacity, tracker->image_count, &memory_allocator)) {
        tracker->out_of_memory = true;
        return NULL;
    }
    struct written_image *added = &tracker->images[tracker->image_count++];
    *added = (struct written_image){.key = {tracked->space, tracked->handle, 0, image.face, image.level},
                                    .id = {tracked->serial, image.face, image.level},
                                    .is_upload = !tracked->is_rendered,
                                    .sequence = sequence,
                                    .params = *hal_surface_get_params(image.surface),
                                    .image = image};
    return added;
}

/* Appends the written images of `tracked` to the frame's list, without their hashes. */
static void collect_images(struct write_tracker *tracker, struct tracked_surface *tracked)
{
    size_t sequence = tracker->image_count;
    for (unsigned face = 0; face < HAL_CUBE_FACES; face++) {
        for (unsigned level = 0; tracked->written_levels[face] >> level; level++) {
            const struct driver_surface *root = driver_find_surface(tracker->driver, tracked->space, tracked->handle);
            if (tracked->written_levels[face] >> level & 1)
                add_image(tracker, tracked, (struct hal_image){root->image.surface, face, level}, sequence);
        }
        tracked->written_levels[face] = 0;
    }
}

/* Sets `image->content_hash`, and mixes the image into `frame_hash` too unless that is NULL. */
static void hash_image(struct write_tracker *tracker, struct written_image *image, uint64_t *frame_hash)
{
    struct image_hasher hasher = {0};
    tracker->out_of_memory |=
        !image_hasher_add_image(&hasher, tracker->driver, image->image, &image->content_hash) ||
        (frame_hash && !image_hasher_add_image(&hasher, tracker->driver, image->image, frame_hash));
    image_hasher_reset(&hasher);
}

/* Only rendered pixels outlive their surface, so that streaming textures takes no extra memory. */
static void retire_surface(struct write_tracker *tracker, const struct driver_surface *root)
{
    assert(root->root == root);
    struct tracked_surface *tracked = find_tracked(tracker, root);
    if (!tracked)
        return;
    size_t first = tracker->image_count;
    collect_images(tracker, tracked);
    struct hal_surface *clone = NULL;
    if (tracked->is_rendered && first < tracker->image_count) {
        clone = hal_surface_clone(root->image.surface);
        tracker->out_of_memory |= !clone;
        tracker->images[first].owns_surface = true;
    }
    for (size_t i = first; i < tracker->image_count; i++) {
        hash_image(tracker, &tracker->images[i], NULL);
        tracker->images[i].image.surface = clone;
    }
    const struct tracked_surface *end = tracker->surfaces + --tracker->surface_count;
    memmove(tracked, tracked + 1, (size_t)(end - tracked) * sizeof *tracked);
}

/* Returns the handle that `record` frees or reuses, or 0. */
static uint32_t get_destroyed_handle(const struct capture_record *record)
{
    switch (record->tag) {
    case CAPTURE_FREE: return record->as.handle;
    case CAPTURE_SURF: return record->as.surface.handle;
    case CAPTURE_VIEW: return record->as.view.handle;
    default: return 0;
    }
}

static void handle_event_start(void *user, struct driver_event *event)
{
    struct write_tracker *tracker = user;
    tracker->in_copy = event->kind == DRIVER_COPY;
    if (event->kind != DRIVER_RECORD)
        return;
    const struct driver_surface *surface =
        driver_find_surface(tracker->driver, driver_get_space(tracker->driver), get_destroyed_handle(event->record));
    if (surface && surface->root == surface)
        retire_surface(tracker, surface);
}

static void handle_event_end(void *user, const struct driver_event *event)
{
    struct write_tracker *tracker = user;
    tracker->in_copy = false;
    if (event->kind == DRIVER_COPY && event->copy.image.surface)
        mark_copy(tracker, event);
}

static void handle_surface_use(void *user, const struct driver_surface *surface, bool written)
{
    struct write_tracker *tracker = user;
    if (written && !tracker->in_copy && surface->image.surface)
        mark_written(tracker, surface->root, surface->image, true);
}

void tracker_attach(struct write_tracker *tracker, struct driver *driver)
{
    *tracker = (struct write_tracker){driver};
    driver_set_hooks(driver, &(struct driver_hooks){.before = handle_event_start,
                                                    .after = handle_event_end,
                                                    .surface_used = handle_surface_use,
                                                    .user = tracker});
}

void tracker_detach(struct write_tracker *tracker)
{
    if (tracker->driver)
        driver_set_hooks(tracker->driver, NULL);
    tracker_reset_frame(tracker);
    memory_free(tracker->surfaces);
    memory_free(tracker->images);
    *tracker = (struct write_tracker){0};
}

void tracker_reset_frame(struct write_tracker *tracker)
{
    for (size_t i = 0; i < tracker->image_count; i++)
        if (tracker->images[i].owns_surface)
            hal_surface_destroy(tracker->images[i].image.surface);
    tracker->image_count = 0;
    for (size_t i = 0; i < tracker->surface_count; i++)
        memset(tracker->surfaces[i].written_levels, 0, sizeof tracker->surfaces[i].written_levels);
}

void tracker_mirror_writes(struct write_tracker *tracker, const struct write_tracker *other)
{
    for (size_t i = 0; i < other->surface_count; i++) {
        const struct tracked_surface *tracked = &other->surfaces[i];
        const struct driver_surface *root =
            tracked->is_rendered ? driver_find_surface(tracker->driver, tracked->space, tracked->handle) : NULL;
        if (!root || root->root != root)
            continue;
        for (struct hal_image top = root->image; hal_image_exists(top); top.face++)
            for (struct hal_image image = top; hal_image_exists(image); image.level++)
                if (tracked->written_levels[image.face] >> image.level & 1)
                    mark_written(tracker, root, image, false);
    }
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

int compare_image_keys(const void *a, const void *b)
{
    const struct image_key *left = a, *right = b;
    const uint32_t fields[][2] = {{left->space, right->space},
                                  {left->handle, right->handle},
                                  {left->instance, right->instance},
                                  {left->face, right->face},
                                  {left->level, right->level}};
    int order = 0;
    for (size_t i = 0; !order && i < sizeof fields / sizeof *fields; i++)
        order = compare_numbers(fields[i][0], fields[i][1]);
    return order;
}

/* Sorts by key. The sequence numbers order the surfaces that share a handle, and then become instance numbers. */
static void sort_images(struct write_tracker *tracker)
{
    struct written_image *images = tracker->images;
    for (size_t i = 0; i < tracker->image_count; i++)
        images[i].key.instance = (uint32_t)images[i].sequence;
    if (tracker->image_count)
        qsort(images, tracker->image_count, sizeof *images, compare_image_keys);
    for (size_t i = 0; i < tracker->image_count; i++) {
        struct image_key *key = &images[i].key;
        bool same_handle = i > 0 && images[i - 1].key.space == key->space && images[i - 1].key.handle == key->handle;
        key->instance = same_handle ? images[i - 1].key.instance + (images[i - 1].sequence != images[i].sequence) : 0;
    }
}

bool tracker_finish_frame(struct write_tracker *tracker, uint64_t *frame_hash)
{
    assert(tracker->driver);
    const struct driver_surface *roles[] = {[ROLE_PRESENTED] = driver_get_presented_surface(tracker->driver),
                                            [ROLE_BOUND_DEPTH] = get_bound_depth(tracker->driver)};
    uint32_t palette[HAL_PALETTE_ENTRIES];
    if (roles[ROLE_PRESENTED] && driver_get_surface_palette(tracker->driver, roles[ROLE_PRESENTED], palette))
        *frame_hash = XXH3_64bits_withSeed(palette, sizeof palette, *frame_hash);
    for (enum image_role role = ROLE_PRESENTED; role <= ROLE_BOUND_DEPTH; role++)
        if (roles[role] && roles[role]->image.surface)
            mark_written(tracker, roles[role]->root, roles[role]->image, false);

    size_t first_live = tracker->image_count;
    for (size_t i = 0; i < tracker->surface_count; i++)
        collect_images(tracker, &tracker->surfaces[i]);
    for (enum image_role role = ROLE_PRESENTED; role <= ROLE_BOUND_DEPTH; role++)
        for (size_t i = first_live; i < tracker->image_count; i++) {
            struct written_image *image = &tracker->images[i];
            if (surface_has_id(roles[role], image->id)) {
                image->role = role;
                image->is_upload = false;
                hash_image(tracker, image, frame_hash);
            }
        }
    for (size_t i = first_live; i < tracker->image_count; i++)
        if (tracker->images[i].role == ROLE_OFFSCREEN)
            hash_image(tracker, &tracker->images[i], NULL);
    sort_images(tracker);
    return !tracker->out_of_memory;
}

const struct written_image *tracker_find_image(const struct write_tracker *tracker, const struct image_key *key)
{
    if (tracker->image_count == 0)
        return NULL;
    return bsearch(key, tracker->images, tracker->image_count, sizeof *tracker->images, compare_image_keys);
}

const struct written_image *tracker_find_role(const struct write_tracker *tracker, enum image_role role)
{
    for (size_t i = 0; i < tracker->image_count; i++)
        if (tracker->images[i].role == role)
            return &tracker->images[i];
    return NULL;
}

struct string_buffer format_image_key(const struct image_key *key)
{
    struct string_buffer text = string_format("surface %u", key->handle);
    if (key->space)
        string_append(&text, " of space %u", key->space);
    if (key->instance)
        string_append(&text, " instance %u", key->instance);
    if (key->face)
        string_append(&text, " face %u", key->face);
    if (key->level)
        string_append(&text, " level %u", key->level);
    return text;
}

uint32_t get_slice_count(const struct written_image *image)
{
    uint32_t depth = hal_get_mip_size(image->params.depth, image->key.level);
    return depth > image->params.samples ? depth : image->params.samples;
}

struct string_buffer format_image_slice(const struct written_image *image, uint32_t slice)
{
    struct string_buffer text = format_image_key(&image->key);
    if (get_slice_count(image) > 1)
        string_append(&text, " %s %u", image->params.samples > 1 ? "sample" : "slice", slice);
    return text;
}
