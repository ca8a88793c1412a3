/* Driver creation and destruction, and the execution of records. */
#include "dispatch/work_limit.h"
#include "tessellation/tessellator.h"

#include <stdlib.h>

static void *allocate_from_device(void *device, size_t bytes)
{
    return hal_alloc(device, bytes);
}

bool drv_append_buffer(struct driver *driver, struct byte_buffer *buffer, const void *bytes, size_t count)
{
    return !count || (drv_extend_buffer(driver, buffer, 0) && byte_buffer_append(buffer, bytes, count));
}

struct driver *driver_create(const struct driver_options *options)
{
    struct driver *driver = calloc(1, sizeof *driver);
    if (!driver)
        return NULL;
    driver->options = *options;
    driver->primitive_limit = UINT32_MAX;
    driver->response_capacity = SIZE_MAX;
    driver->device = hal_device_create(&options->device);
    if (driver->device) {
        driver->allocator = (struct allocator){allocate_from_device, hal_free, driver->device};
        drv_init_global_state(&driver->global, &driver->allocator);
        driver->pipeline.programs.allocator = &driver->allocator;
        driver->work = hal_get_work_counter(driver->device);
        driver_set_max_work(driver, options->max_work);
        if (driver_set_forced_states(driver, options->forced_states, options->forced_state_count))
            return driver;
    }
    driver_destroy(driver);
    return NULL;
}

void driver_destroy(struct driver *driver)
{
    if (!driver)
        return;
    uint64_t float_mode = hal_float_mode_enter();
    drv_free_global_state(&driver->global);
    drv_free_programs(&driver->pipeline);
    hal_free(driver->pipeline.software_uniforms);
    byte_buffer_free(&driver->forced_states);
    byte_buffer_free(&driver->responses);
    byte_buffer_free(&driver->indices);
    byte_buffer_free(&driver->edges);
    byte_buffer_free(&driver->rects);
    drv_destroy_tessellator(driver->tessellator);
    if (driver->device)
        hal_device_destroy(driver->device);
    hal_float_mode_leave(float_mode);
    free(driver);
}

struct hal_device *driver_get_device(const struct driver *driver)
{
    return driver->device;
}

void driver_set_hooks(struct driver *driver, const struct driver_hooks *hooks)
{
    driver->hooks = hooks ? *hooks : (struct driver_hooks){0};
    driver->has_hooks = hooks && (hooks->before || hooks->after || hooks->submit);
}

bool drv_begin_event(struct driver *driver, struct driver_event *event)
{
    event->location = driver->global.values.location;
    event->record = driver->record;
    event->token = event->location.in_token ? &driver->token : NULL;
    event->context = driver->context;
    if (driver->hooks.before)
        driver->hooks.before(driver->hooks.user, event);
    return !event->skip;
}

void drv_end_event(struct driver *driver, struct driver_event *event)
{
    if (!driver->hooks.after)
        return;
    struct driver_location *location = &event->location;
    *location = driver->global.values.location;
    if (event->kind == DRIVER_RECORD)
        *location = (struct driver_location){
            .record = location->record, .frame = location->frame, .draw = driver->global.values.draw_count};
    event->record = driver->record;
    event->token = location->in_token ? &driver->token : NULL;
    event->context = driver->context;
    driver->hooks.after(driver->hooks.user, event);
}

/* A surface uses no memory until it is written, but presenting it needs an ARGB image of its size. */
static bool image_fits_budget(struct hal_budget *budget, const struct surface *surface)
{
    struct hal_box box = hal_image_get_box(surface->info.image);
    bool fits =
        !budget || budget->used_bytes + sizeof(uint32_t) * (uint64_t)box.width * box.height <= budget->limit_bytes;
    if (!fits)
        budget->limit_reached = true;
    return fits;
}

static void present_surface(struct driver *driver, uint32_t handle)
{
    struct global_values *values = &driver->global.values;
    struct surface *surface = drv_require_surface(driver, handle, USAGE_IMAGE, "presented surface");
    if (surface && !image_fits_budget(driver->options.device.budget, surface))
        drv_report_out_of_memory(driver, "the frame's image");
    else if (surface)
        drv_prepare_read(driver, surface);
    values->presented_space = values->space;
    values->presented_handle = handle;
    values->frame_ended = true;
    values->frame_pending = false;
    drv_check_work(driver);
    values->work.previous_frame_count = hal_get_work_count(driver->work);
    hal_reset_work_count(driver->device, 0);
}

static void execute_whole_record(struct driver *driver, const struct capture_record *record)
{
    struct global_values *values = &driver->global.values;
    values->work.pass_is_open &= record->tag == CAPTURE_DATA; /* DATA closes the pass only if it writes an image */
    drv_count_work(driver, record->tag == CAPTURE_CTXN ? WORK_PER_CONTEXT : WORK_PER_RECORD);
    switch (record->tag) {
    case CAPTURE_SURF: drv_create_surface(driver, &record->as.surface); break;
    case CAPTURE_VIEW: drv_create_view(driver, &record->as.view); break;
    case CAPTURE_DATA: drv_write_data(driver, record); break;
    case CAPTURE_PROP: drv_set_property(driver, &record->as.property); break;
    case CAPTURE_FREE: drv_destroy_surface(driver, record->as.handle); break;
    case CAPTURE_CTXN: drv_create_context(driver, &record->as.context); break;
    case CAPTURE_CTXD: drv_destroy_context(driver, record->as.handle); break;
    case CAPTURE_BLIT: drv_execute_ddraw_blit(driver, &record->as.blit); break;
    case CAPTURE_PALT: drv_set_attached_palette(driver, record); break;
    case CAPTURE_SPCE:
        values->space = record->as.space;
        values->has_spaces = true;
        break;
    case CAPTURE_FLIP: present_surface(driver, record->as.handle); break;
    case CAPTURE_GAMM:
        memcpy(values->gamma, record->data, sizeof values->gamma);
        values->has_gamma = true;
        break;
    default: break;
    }
}

void driver_skip_record(struct driver *driver)
{
    struct global_values *values = &driver->global.values;
    values->draw_count = drv_get_next_draw_index(values);
    values->location = (struct driver_location){
        .record = values->record_count++, .frame = drv_get_next_frame_index(values), .draw = values->draw_count};
    values->frame_ended = false;
}

void driver_begin_record(struct driver *driver, const struct capture_record *record)
{
    driver_skip_record(driver);
    driver->record = record;
    driver->started = driver->fatal = false;
}

bool driver_is_busy(const struct driver *driver)
{
    return driver->record;
}

static void execute_step(struct driver *driver)
{
    assert(driver->record);
    bool is_call = driver->record->tag == CAPTURE_DP2;
    if (!driver->started) {
        driver->started = true;
        if (is_call)
            drv_begin_call(driver);
        if (driver->has_hooks)
            drv_begin_event(driver, &(struct driver_event){.kind = DRIVER_RECORD});
    }
    if (!is_call)
        execute_whole_record(driver, driver->record);
    else if (driver->context && drv_step_call(driver))
        return;

    if (hal_check_lost_work(driver->device))
        drv_report_out_of_memory(driver, "drawing");
    if (driver->has_hooks)
        drv_end_event(driver, &(struct driver_event){.kind = DRIVER_RECORD});
    driver->record = NULL;
    driver->context = NULL;
}

bool driver_step(struct driver *driver)
{
    uint64_t float_mode = hal_float_mode_enter();
    execute_step(driver);
    hal_float_mode_leave(float_mode);
    return !driver->fatal;
}

bool drv_finish_record(struct driver *driver)
{
    uint64_t float_mode = hal_float_mode_enter();
    do
        execute_step(driver);
    while (driver->record && !hal_is_cancelled(driver->device));
    hal_float_mode_leave(float_mode);
    return !driver->fatal;
}

bool driver_execute_record(struct driver *driver, const struct capture_record *record)
{
    driver_begin_record(driver, record);
    return drv_finish_record(driver);
}

struct driver_location driver_get_location(const struct driver *driver)
{
    return driver->global.values.location;
}

uint32_t driver_get_space(const struct driver *driver)
{
    return driver->global.values.space;
}
