#include "fuzz.h"
#include "player.h"

#include <stdlib.h>
#include <xxhash.h>

enum { MEMORY_BYTES = 64 << 20, MAX_STEPS = 2000, MAX_PRIMITIVES = 200, MAX_PIXELS = 1 << 16 };

static void limit_draw(void *user, struct driver_event *event)
{
    (void)user;
    if (event->kind == DRIVER_DRAW && event->draw.primitive_limit > MAX_PRIMITIVES)
        event->draw.primitive_limit = MAX_PRIMITIVES;
}

static uint64_t count_pixels(const struct driver_surface *surface)
{
    if (!surface->image.surface)
        return 0;
    struct hal_box box = hal_image_get_box(surface->image);
    return (uint64_t)box.width * box.height * box.depth;
}

static bool has_created_large_surface(const struct player *player)
{
    const struct driver *driver = player_get_driver(player);
    const struct capture_record *record = player_get_record(player);
    const struct driver_surface *surface = NULL;
    if (record && record->tag == CAPTURE_SURF)
        surface = driver_find_surface(driver, driver_get_space(driver), record->as.surface.handle);
    return surface && count_pixels(surface) > MAX_PIXELS;
}

static uint64_t hash_surfaces(struct driver *driver, uint64_t hash)
{
    static uint32_t pixels[MAX_PIXELS * 4];
    for (const struct driver_surface *surface = NULL; (surface = driver_get_next_surface(driver, surface));) {
        if (!count_pixels(surface))
            continue;
        struct hal_box box = hal_image_get_box(surface->image);
        struct hal_pitches pitches = hal_image_get_pitches(surface->image, box);
        if (hal_image_read(surface->image, box, pixels, pitches) == HAL_OK)
            hash = XXH3_64bits_withSeed(pixels, pitches.total_bytes, hash);
    }
    const struct driver_surface *presented = driver_get_presented_surface(driver);
    if (presented && count_pixels(presented) && driver_read_presented_argb(driver, presented, pixels)) {
        struct hal_box box = hal_image_get_box(presented->image);
        hash = XXH3_64bits_withSeed(pixels, sizeof *pixels * box.width * box.height, hash);
    }
    return hash;
}

static void check_diagnostic(void *user, const struct driver_diagnostic *diagnostic)
{
    (void)user;
    if (!diagnostic->message[0] || !driver_get_diagnostic_name(diagnostic->id))
        abort();
}

static int discard_bytes(void *user, const void *bytes, capture_u32 count)
{
    (void)user, (void)bytes, (void)count;
    return true;
}

/* Saving and restoring must not change any surface. */
static void save_and_restore(struct driver *driver)
{
    driver_save_state(driver, &(struct capture_encoder){discard_bytes}, NULL, NULL);
    struct driver_snapshot *snapshot = driver_snapshot_create(driver);
    if (snapshot)
        driver_restore_snapshot(driver, snapshot);
    driver_snapshot_destroy(snapshot);
}

static uint64_t play_capture(struct capture_reader *reader, enum hal_isa isa, unsigned threads, bool dry_run)
{
    if (!reader)
        return 0;
    struct hal_budget budget = {MEMORY_BYTES};
    struct player_options options = {
        .driver = {{isa, threads, &budget}, .dry_run = dry_run, .lint = true, .diagnostic_callback = check_diagnostic}};
    struct player *player = player_create(reader, &options);
    if (!player)
        abort();
    driver_set_hooks(player_get_driver(player), &(struct driver_hooks){.before = limit_draw});

    uint64_t hash = 1;
    enum player_status status = PLAYER_REACHED;
    for (int step = 0; status == PLAYER_REACHED; step++) {
        status = player_step(player);
        if (step == MAX_STEPS || has_created_large_surface(player))
            status = PLAYER_FATAL;
        if (status != PLAYER_REACHED || !player_is_at_frame_end(player))
            continue;
        hash = hash_surfaces(player_get_driver(player), hash);
        if (isa == HAL_ISA_BEST && player_get_record(player))
            save_and_restore(player_get_driver(player));
    }
    player_destroy(player);
    capture_close(reader);
    if (budget.used_bytes != 0)
        abort();
    return status == PLAYER_FATAL ? 0 : hash;
}

uint64_t play_and_hash(struct capture_reader *reader, enum hal_isa isa, unsigned threads)
{
    return play_capture(reader, isa, threads, false);
}

void dry_run_bytes(const void *bytes, size_t size)
{
    struct dp2_error error;
    play_capture(capture_open_memory(bytes, size, NULL, &error), HAL_ISA_BASELINE, 1, true);
}

uint64_t play_bytes_and_hash(const void *bytes, size_t size, enum hal_isa isa, unsigned threads)
{
    struct dp2_error error;
    return play_and_hash(capture_open_memory(bytes, size, NULL, &error), isa, threads);
}
