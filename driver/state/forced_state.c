/* Forced states. A forced state is set like any other, and then locked against the stream. */
#include "dispatch/driver_private.h"

uint32_t drv_convert_filter(uint32_t version, enum dp2_stage_state state, enum dp2_filter filter)
{
    if (version >= 8)
        return filter;
    if (state == DP2_TSS_MIPFILTER)
        return filter + DP2_TFP_NONE;
    if (state == DP2_TSS_MAGFILTER && filter == DP2_TEXF_ANISOTROPIC)
        return DP2_TFG_ANISOTROPIC;
    return filter > DP2_TEXF_ANISOTROPIC ? DP2_TFG_LINEAR : filter;
}

static void apply_forced_state(struct driver *driver, const struct driver_forced_state *forced)
{
    if (!forced->is_stage_state) {
        drv_set_render_state(driver, forced->state, forced->value);
        return;
    }
    uint32_t version = driver->context->state.version;
    uint32_t value = forced->is_dx8_filter ? drv_convert_filter(version, forced->state, forced->value) : forced->value;
    if (forced->stage != DRIVER_ALL_STAGES)
        drv_set_stage_state(driver, forced->stage, forced->state, value);
    for (unsigned i = 0; forced->stage == DRIVER_ALL_STAGES && i < DRIVER_STAGES; i++)
        drv_set_stage_state(driver, driver_get_stage_number(i), forced->state, value);
}

void drv_apply_forced_states(struct driver *driver, struct driver_context *context,
                             const struct driver_forced_state *forced_states, size_t count)
{
    assert(!context->is_applying_forced_states);
    struct driver_context *previous_context = driver->context;
    driver->context = context;
    context->is_applying_forced_states = true;
    for (size_t i = 0; i < count; i++)
        apply_forced_state(driver, &forced_states[i]);
    context->is_applying_forced_states = false;
    driver->context = previous_context;
}

void drv_reapply_forced_states(struct driver *driver)
{
    HASH_MAP_FOR_EACH(struct driver_context, context, &driver->global.contexts) {
        for (unsigned i = 0; i < STATE_COUNT; i++)
            context->state_flags[i] &= ~STATE_FORCED;
        drv_apply_forced_states(driver, context, (const struct driver_forced_state *)driver->forced_states.bytes,
                                driver->forced_states.size / sizeof(struct driver_forced_state));
    }
}

bool driver_set_forced_states(struct driver *driver, const struct driver_forced_state *forced_states, size_t count)
{
    struct byte_buffer copy = {0};
    if (!drv_append_buffer(driver, &copy, forced_states, count * sizeof *forced_states))
        return false;
    byte_buffer_free(&driver->forced_states);
    driver->forced_states = copy;
    uint64_t float_mode = hal_float_mode_enter();
    drv_reapply_forced_states(driver);
    hal_float_mode_leave(float_mode);
    return true;
}
