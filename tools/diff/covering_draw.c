#include "diff/covering_draw.h"

#include "diff/draw_hashes.h"
#include "diff/pixel_origins.h"

enum { NO_DRAW = -1 };

struct draw_search {
    const struct pixel_query *query;
    struct driver *driver;
    struct hal_observer observer;
    uint32_t current_draw;
    _Atomic int64_t last_draw;
};

static void handle_fragment(void *user, const struct hal_fragment *fragment)
{
    struct draw_search *search = user;
    if (fragment->status != HAL_CULLED && fragment->status != HAL_SCISSORED)
        search->last_draw = search->current_draw;
}

static bool targets_image(const struct draw_search *search, const struct driver_event *event)
{
    return find_attachment(search->driver, event->context, search->query->image) < ATTACHMENT_COUNT;
}

static bool handle_submit(void *user, const struct driver_event *event, uint32_t first_primitive,
                          struct hal_pipeline *pipeline, struct hal_geometry *geometry)
{
    struct draw_search *search = user;
    (void)first_primitive;
    (void)geometry;
    search->current_draw = event->location.draw;
    if (event->location.record <= search->query->record && targets_image(search, event))
        pipeline->observer = &search->observer;
    return true;
}

static bool covers_pixel(const struct draw_search *search, struct hal_rect rect)
{
    return !hal_rect_is_empty(hal_rect_intersect(rect, search->observer.area));
}

static void handle_event_end(void *user, const struct driver_event *event)
{
    struct draw_search *search = user;
    const struct pixel_query *query = search->query;
    if (event->location.record > query->record)
        return;
    if (event->kind == DRIVER_COPY && copy_writes_image(event, query->image) && covers_pixel(search, event->copy.rect))
        search->last_draw = NO_DRAW;
    if (event->kind != DRIVER_CLEAR || !targets_image(search, event) ||
        !clear_writes_plane(event->clear.clear, query->plane))
        return;
    for (size_t i = 0; i < event->clear.clear->rect_count; i++)
        if (covers_pixel(search, event->clear.clear->rects[i]))
            search->last_draw = NO_DRAW;
}

bool find_covering_draw(struct player *player, const struct pixel_query *query, uint32_t *draw)
{
    if (query->pixel.x >= HAL_MAX_DIMENSION || query->pixel.y >= HAL_MAX_DIMENSION ||
        player_seek(player, &(struct player_seek_target){PLAYER_FRAME_START, query->frame}) != PLAYER_REACHED)
        return false;
    int32_t x = (int32_t)query->pixel.x, y = (int32_t)query->pixel.y;
    struct draw_search search = {query, player_get_driver(player), .last_draw = NO_DRAW};
    search.observer = (struct hal_observer){{x, y, x + 1, y + 1}, handle_fragment, &search};
    driver_set_hooks(search.driver,
                     &(struct driver_hooks){.after = handle_event_end, .submit = handle_submit, .user = &search});
    enum player_status status = player_seek(player, &(struct player_seek_target){PLAYER_FRAME_END, query->frame});
    driver_set_hooks(search.driver, NULL);
    *draw = (uint32_t)search.last_draw;
    return status == PLAYER_REACHED && search.last_draw != NO_DRAW;
}
