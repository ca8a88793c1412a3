#include "player/checkpoints.h"

void drv_remove_checkpoint(struct checkpoint_list *list, size_t index)
{
    assert(index < list->count && list->items[index].bytes <= list->bytes);
    struct checkpoint *checkpoint = &list->items[index];
    driver_snapshot_destroy(checkpoint->snapshot);
    capture_position_destroy(checkpoint->position);
    list->bytes -= checkpoint->bytes;
    memmove(checkpoint, checkpoint + 1, (--list->count - index) * sizeof *checkpoint);
}

void drv_evict_half_of_checkpoints(struct checkpoint_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        drv_remove_checkpoint(list, i);
    list->limit_bytes = list->bytes;
}

/* Evicts the checkpoint that leaves the shortest gap. Returns false if all are pinned. */
static bool evict_checkpoint(struct checkpoint_list *list, uint64_t pinned_record)
{
    size_t victim_index = list->count;
    uint32_t min_gap = UINT32_MAX;
    for (size_t i = 0; i < list->count; i++) {
        const struct checkpoint *checkpoint = &list->items[i];
        if (checkpoint->record == pinned_record || checkpoint->record == list->bookmarks[0] ||
            checkpoint->record == list->bookmarks[1])
            continue;
        /* The first checkpoint is evicted last, since the records before it load the textures. */
        uint32_t gap = i == 0 ? UINT32_MAX : checkpoint[i + 1 < list->count].frame - checkpoint[-1].frame;
        if (gap <= min_gap) {
            min_gap = gap;
            victim_index = i;
        }
    }
    if (victim_index == list->count)
        return false;
    drv_remove_checkpoint(list, victim_index);
    return true;
}

static void insert_checkpoint(struct checkpoint_list *list, size_t index, struct driver *driver,
                              struct capture_reader *reader)
{
    assert(index <= list->count && list->count <= MAX_CHECKPOINTS);
    const struct global_values *values = &driver->global.values;
    struct checkpoint checkpoint = {.snapshot = driver_snapshot_create(driver),
                                    .position = capture_tell(reader),
                                    .record = values->record_count,
                                    .frame = drv_get_next_frame_index(values),
                                    .draw = drv_get_next_draw_index(values),
                                    .starts_frame = values->frame_ended};
    /* The snapshot waited for the queued draws, which a cancellation may have left incomplete. */
    if (!checkpoint.snapshot || !checkpoint.position || hal_is_cancelled(driver->device)) {
        driver_snapshot_destroy(checkpoint.snapshot);
        capture_position_destroy(checkpoint.position);
        return;
    }
    checkpoint.bytes = drv_get_snapshot_bytes(checkpoint.snapshot) + capture_position_get_size(checkpoint.position);
    memmove(&list->items[index + 1], &list->items[index], (list->count++ - index) * sizeof checkpoint);
    list->items[index] = checkpoint;
    list->bytes += checkpoint.bytes;
}

/* Checkpoints are evicted before the budget is full, since an allocation failure during rendering is detected late. */
static bool exceeds_memory_limit(const struct checkpoint_list *list, const struct hal_budget *budget)
{
    return list->count > MAX_CHECKPOINTS || list->bytes > list->limit_bytes ||
           (budget && budget->used_bytes > budget->limit_bytes / 4 * 3);
}

void drv_add_checkpoint(struct checkpoint_list *list, struct driver *driver, struct capture_reader *reader,
                        bool bookmark)
{
    uint64_t record = driver->global.values.record_count;
    if (!record)
        return;
    if (bookmark && list->bookmarks[0] != record) {
        list->bookmarks[1] = list->bookmarks[0];
        list->bookmarks[0] = record;
    }
    size_t index = list->count;
    while (index && list->items[index - 1].record >= record)
        index--;
    if (index == list->count || list->items[index].record != record)
        insert_checkpoint(list, index, driver, reader);
    while (exceeds_memory_limit(list, driver->options.device.budget) && evict_checkpoint(list, record))
        continue;
}
