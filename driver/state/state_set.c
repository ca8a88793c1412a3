#include "dispatch/token_handlers.h"
#include "dispatch/work_limit.h"
#include "resource/transfer.h"

static bool add_entry(struct driver *driver, struct byte_buffer *set, enum state_member member, uint32_t index,
                      const void *value)
{
    struct state_set_entry entry = {member, index};
    uint8_t *storage = drv_extend_buffer(driver, set, sizeof entry + drv_state_members[member].bytes);
    if (!storage)
        return drv_report_out_of_memory(driver, "a state set");
    memcpy(storage, &entry, sizeof entry);
    memcpy(storage + sizeof entry, value, drv_state_members[member].bytes);
    return true;
}

uint8_t *drv_get_next_set_entry(const struct byte_buffer *set, size_t *offset, struct state_set_entry *entry)
{
    if (*offset == set->size)
        return NULL;
    memcpy(entry, set->bytes + *offset, sizeof *entry);
    assert(entry->member < MEMBER_COUNT);
    uint8_t *value = set->bytes + *offset + sizeof *entry;
    *offset += sizeof *entry + drv_state_members[entry->member].bytes;
    return value;
}

void drv_record_state(struct driver *driver, enum state_member member, uint32_t index, const void *value)
{
    assert(driver->context->recording);
    struct byte_buffer *set = hash_map_find(&driver->context->heap.state_sets, driver->context->recorded_set);
    if (set)
        add_entry(driver, set, member, index, value);
}

static struct byte_buffer *create_empty_set(struct driver *driver, uint32_t handle)
{
    struct byte_buffer *set = hash_map_find_or_add(&driver->context->heap.state_sets, handle, sizeof *set);
    if (set)
        set->size = 0;
    else
        drv_report_out_of_memory(driver, "a state set");
    return set;
}

static bool set_type_includes_state(enum dp2_set_type type, uint32_t version, enum state_member member, uint32_t index)
{
    bool all = type == DP2_SBT_ALL, pixel = all || type == DP2_SBT_PIXELSTATE;
    bool vertex = all || type == DP2_SBT_VERTEXSTATE;
    const struct dp2_state_info *info;
    switch (member) {
    case MEMBER_RENDER:
        info = dp2_get_render_state_info(index);
        return info && dp2_is_state_in_set(info, type, version);
    case MEMBER_STAGE:
        info = dp2_get_stage_state_info(driver_get_stage_state_number(index % DRIVER_STAGE_STATES));
        return info && dp2_is_state_in_set(info, type, version);
    case MEMBER_VIEWPORT:
    case MEMBER_Z_RANGE:
    case MEMBER_MATRIX:
    case MEMBER_MATERIAL:
    case MEMBER_CLIP_PLANE: return all;
    case MEMBER_SCISSOR: return all && version >= 9;
    case MEMBER_FREQUENCY: return vertex && version >= 9;
    case MEMBER_LAYOUT:
    case MEMBER_VERTEX_FUNCTION:
    case MEMBER_VERTEX_FLOAT:
    case MEMBER_SOFTWARE_FLOAT ... MEMBER_SOFTWARE_BOOLEAN:
    case MEMBER_VERTEX_INTEGER:
    case MEMBER_VERTEX_BOOLEAN:
    case MEMBER_LIGHT:
    case MEMBER_LIGHT_ENABLE: return vertex;
    case MEMBER_PIXEL_SHADER:
    case MEMBER_PIXEL_FLOAT:
    case MEMBER_PIXEL_INTEGER:
    case MEMBER_PIXEL_BOOLEAN: return pixel;
    default: return false;
    }
}

static bool capture_state_if_included(struct driver *driver, struct byte_buffer *set, enum dp2_set_type type,
                                      enum state_member member, uint32_t index)
{
    const struct driver_context *context = driver->context;
    return !set_type_includes_state(type, context->state.version, member, index) ||
           add_entry(driver, set, member, index, drv_get_state_value(context, member, index));
}

static void create_set(struct driver *driver, uint32_t handle, enum dp2_set_type type)
{
    if (type > DP2_SBT_VERTEXSTATE) {
        drv_report(driver, DRIVER_BAD_VALUE, "state set type is %u; expected at most %d", type, DP2_SBT_VERTEXSTATE);
        return;
    }
    struct byte_buffer *set = create_empty_set(driver, handle);
    if (!set)
        return;
    for (enum state_member member = 0; member < MEMBER_LIGHT; member++)
        for (uint32_t i = 0; i < drv_state_members[member].count; i++)
            if (!capture_state_if_included(driver, set, type, member, i))
                return;
    for (unsigned constant_type = 0; constant_type < DRIVER_CONSTANT_TYPES; constant_type++) {
        struct driver_software_constants constants = driver_get_software_constants(driver->context, constant_type);
        for (uint32_t i = 0; i < constants.count; i++)
            if (!capture_state_if_included(driver, set, type, MEMBER_SOFTWARE_FLOAT + constant_type,
                                           constants.first + i))
                return;
    }
    HASH_MAP_FOR_EACH(const struct driver_light, light, &driver->context->heap.lights)
        if (!capture_state_if_included(driver, set, type, MEMBER_LIGHT, light->index) ||
            !capture_state_if_included(driver, set, type, MEMBER_LIGHT_ENABLE, light->index))
            return;
    drv_count_work(driver, WORK_PER_CONTEXT + (uint64_t)set->size * WORK_PER_STATE_SET_BYTE);
}

static void apply_set_operation(struct driver *driver, struct byte_buffer *set, enum dp2_set_operation operation)
{
    if (operation == DP2_SET_DELETE) {
        byte_buffer_free(set);
        hash_map_remove(&driver->context->heap.state_sets, set);
        return;
    }
    drv_count_work(driver, (uint64_t)set->size * WORK_PER_STATE_SET_BYTE);
    struct state_set_entry entry;
    uint8_t *value;
    for (size_t offset = 0; !driver->fatal && (value = drv_get_next_set_entry(set, &offset, &entry));) {
        if (operation == DP2_SET_EXECUTE) {
            if (entry.member == MEMBER_RENDER && drv_is_depth_resolve(entry.index, dp2_load32(value)))
                drv_resolve_depth(driver);
            else
                drv_apply_state(driver, entry.member, entry.index, value);
            continue;
        }
        const void *current = drv_get_state_value(driver->context, entry.member, entry.index);
        if (current)
            memcpy(value, current, drv_state_members[entry.member].bytes);
    }
}

void drv_handle_state_set(struct driver *driver, const struct token_item *item)
{
    struct driver_context *context = driver->context;
    struct byte_buffer *set = hash_map_find(&context->heap.state_sets, item->set.handle);
    switch (item->set.operation) {
    case DP2_SET_BEGIN:
        context->recording = create_empty_set(driver, item->set.handle);
        context->recorded_set = item->set.handle;
        break;
    case DP2_SET_END: context->recording = false; break;
    case DP2_SET_CREATE: create_set(driver, item->set.handle, item->set.type); break;
    case DP2_SET_DELETE:
    case DP2_SET_EXECUTE:
    case DP2_SET_CAPTURE:
        if (set)
            apply_set_operation(driver, set, item->set.operation);
        else
            drv_report(driver, DRIVER_DEAD_HANDLE, "state set %u does not exist", item->set.handle);
        break;
    default:
        drv_report(driver, DRIVER_BAD_VALUE, "state set operation is %u; expected %d to %d", item->set.operation,
                   DP2_SET_BEGIN, DP2_SET_CREATE);
    }
}
