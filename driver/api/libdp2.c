/* Implements dp2/dp2.h with the driver and the player. */
#include "dp2/dp2.h"

#include "dispatch/driver_private.h"
#include "driver_work.h"
#include "player.h"

#include <stdlib.h>

struct dp2emu {
    struct dp2emu_options options;
    struct hal_budget budget;
    struct driver *driver;
    struct capture_reader *reader; /* `reader` and `player` are NULL without a capture */
    struct player *player;
    struct byte_buffer image_buffer;
};

static void forward_diagnostic(void *user, const struct driver_diagnostic *diagnostic)
{
    const struct dp2emu_options *options = user;
    const struct driver_location *location = &diagnostic->location;
    if (options->message)
        options->message(options->user, &(struct dp2emu_message){
                                            .severity = (enum dp2emu_severity)diagnostic->severity,
                                            .identifier = driver_get_diagnostic_name(diagnostic->id),
                                            .text = diagnostic->message,
                                            .frame = location->frame,
                                            .record = location->record,
                                            .token = location->in_token ? dp2_tokens[location->opcode].name : NULL,
                                            .offset = location->offset,
                                        });
}

static void report_read_error(struct dp2emu *emu, const struct dp2_error *error, enum driver_severity severity)
{
    enum driver_diagnostic_id id = error->status == DP2_STATUS_TOO_LARGE       ? DRIVER_LIMIT
                                   : error->status == DP2_STATUS_OUT_OF_MEMORY ? DRIVER_OUT_OF_MEMORY
                                                                               : DRIVER_BAD_RECORD;
    struct driver_diagnostic diagnostic = {id, severity, .message = error->message};
    if (emu->driver)
        diagnostic.location = (struct driver_location){emu->driver->global.values.record_count,
                                                       drv_get_next_frame_index(&emu->driver->global.values)};
    forward_diagnostic(&emu->options, &diagnostic);
}

/* Creates a player too if `path` is not NULL. */
static struct dp2emu *create_instance(const struct dp2emu_options *options, const char *path)
{
    struct dp2emu *emu = calloc(1, sizeof *emu);
    if (!emu)
        return NULL;
    if (options)
        emu->options = *options;
    emu->budget.limit_bytes = emu->options.max_memory ? emu->options.max_memory : UINT64_C(4) << 30;
    struct player_options player_options = {
        .driver = {.device = {.threads = emu->options.threads, .budget = &emu->budget},
                   .diagnostic_callback = forward_diagnostic,
                   .user = &emu->options}};
    struct capture_reader_options reader_options = {
        .inflate_ahead = emu->options.threads != 1,
        .max_record_bytes = emu->budget.limit_bytes < SIZE_MAX ? (size_t)emu->budget.limit_bytes : 0};
    struct dp2_error error;
    dp2_fail_out_of_memory(&error);
    if (!path)
        emu->driver = driver_create(&player_options.driver);
    else if ((emu->reader = capture_open_file(path, &reader_options, &error)) &&
             (emu->player = player_create(emu->reader, &player_options)))
        emu->driver = player_get_driver(emu->player);
    else
        report_read_error(emu, &error, DRIVER_FATAL);
    if (emu->driver) {
        driver_set_max_work(emu->driver, path ? DRIVER_DEFAULT_MAX_WORK : 0);
        return emu;
    }
    dp2emu_destroy(emu);
    return NULL;
}

struct dp2emu *dp2emu_create(const struct dp2emu_options *options)
{
    return create_instance(options, NULL);
}

struct dp2emu *dp2emu_open(const char *path, const struct dp2emu_options *options)
{
    return create_instance(options, path ? path : "");
}

void dp2emu_destroy(struct dp2emu *emu)
{
    if (!emu)
        return;
    byte_buffer_free(&emu->image_buffer);
    if (emu->player)
        player_destroy(emu->player);
    else
        driver_destroy(emu->driver);
    capture_close(emu->reader);
    free(emu);
}

void dp2emu_set_max_work(struct dp2emu *emu, uint64_t max_work)
{
    driver_set_max_work(emu->driver, max_work);
}

bool dp2emu_next_frame(struct dp2emu *emu)
{
    if (!emu->player)
        return false;
    enum player_status status = player_play_frame(emu->player);
    const struct dp2_error *error = player_get_error(emu->player);
    if (status == PLAYER_UNREADABLE || (status == PLAYER_END && error->status == DP2_STATUS_TRUNCATED))
        report_read_error(emu, error, status == PLAYER_END ? DRIVER_WARNING : DRIVER_FATAL);
    return status == PLAYER_REACHED;
}

static bool execute_record(struct dp2emu *emu, struct capture_record record)
{
    uint64_t error_count = driver_get_diagnostic_count(emu->driver, DRIVER_ERROR);
    return driver_execute_record(emu->driver, &record) &&
           driver_get_diagnostic_count(emu->driver, DRIVER_ERROR) == error_count;
}

static uint32_t default_to_one(uint32_t value)
{
    return value ? value : 1;
}

static uint32_t saturate_uint32(uint64_t bytes)
{
    return bytes < UINT32_MAX ? (uint32_t)bytes : UINT32_MAX;
}

bool dp2emu_create_surface(struct dp2emu *emu, const struct dp2emu_surface *surface)
{
    struct capture_surface fields = {surface->handle,  default_to_one(surface->kind),
                                     surface->width,   default_to_one(surface->height),
                                     surface->depth,   surface->levels,
                                     surface->samples, {sizeof fields.format, DP2_PF_D3DFORMAT, surface->d3dformat}};
    if (!surface->d3dformat)
        memcpy(&fields.format, surface->ddpixelformat, sizeof fields.format);
    return execute_record(emu, (struct capture_record){CAPTURE_SURF, .as.surface = fields});
}

bool dp2emu_write_surface(struct dp2emu *emu, const struct dp2emu_write *write)
{
    struct capture_box box = {write->handle,
                              write->face,
                              write->level,
                              write->x,
                              write->y,
                              write->z,
                              write->width,
                              default_to_one(write->height),
                              default_to_one(write->depth),
                              write->row_pitch,
                              write->slice_pitch};
    return execute_record(
        emu, (struct capture_record){CAPTURE_DATA, .as.box = box, write->bytes, saturate_uint32(write->byte_count)});
}

bool dp2emu_destroy_surface(struct dp2emu *emu, uint32_t handle)
{
    return execute_record(emu, (struct capture_record){CAPTURE_FREE, .as.handle = handle});
}

bool dp2emu_create_context(struct dp2emu *emu, uint32_t context, uint32_t version, uint32_t target, uint32_t depth)
{
    return execute_record(emu, (struct capture_record){CAPTURE_CTXN, .as.context = {context, version, target, depth}});
}

bool dp2emu_destroy_context(struct dp2emu *emu, uint32_t context)
{
    return execute_record(emu, (struct capture_record){CAPTURE_CTXD, .as.handle = context});
}

bool dp2emu_draw_primitives2(struct dp2emu *emu, struct dp2emu_call *call)
{
    struct capture_record record = {
        .tag = CAPTURE_DP2,
        .as.call = {call->context, call->flags, call->fvf,
                    call->vertex_size ? call->vertex_size : dp2_get_fvf_bytes(call->fvf), call->vertex_count,
                    call->vertex_buffer, call->vertex_offset, (uintptr_t)call->commands % 4},
        .data = call->commands,
        .data_bytes = call->command_bytes,
    };
    if (call->vertices && !call->vertex_buffer) {
        record.vertices = call->vertices;
        record.vertex_bytes = saturate_uint32((uint64_t)record.as.call.vertex_size * call->vertex_count);
    }
    driver_set_response_capacity(emu->driver, call->responses ? call->response_room : 0);
    bool succeeded = execute_record(emu, record);
    struct driver_result result = driver_get_result(emu->driver);
    call->ddrval = result.ddrval;
    call->error_offset = result.error_offset;
    if (call->responses && result.response_bytes)
        memcpy(call->responses, result.responses, result.response_bytes);
    return succeeded;
}

bool dp2emu_flip(struct dp2emu *emu, uint32_t handle)
{
    return execute_record(emu, (struct capture_record){CAPTURE_FLIP, .as.handle = handle});
}

bool dp2emu_record(struct dp2emu *emu, const char tag[4], const void *payload, uint32_t bytes)
{
    struct capture_raw_record raw = {dp2_load32((const uint8_t *)tag), payload, bytes,
                                     emu->driver->global.values.record_count};
    struct capture_record record;
    struct dp2_error error;
    if (capture_decode(&raw, &record, &error))
        return execute_record(emu, record);
    report_read_error(emu, &error, DRIVER_ERROR);
    return false;
}

static bool read_image(struct dp2emu *emu, const struct driver_surface *surface, struct dp2emu_picture *picture,
                       bool (*read_pixels)(struct driver *, const struct driver_surface *, uint32_t *))
{
    *picture = (struct dp2emu_picture){0};
    if (!surface)
        return false;
    driver_get_image_size(surface, &picture->width, &picture->height);
    emu->image_buffer.size = 0;
    uint32_t *argb =
        (uint32_t *)drv_extend_buffer(emu->driver, &emu->image_buffer, sizeof *argb * picture->width * picture->height);
    picture->argb = argb;
    return argb ? read_pixels(emu->driver, surface, argb) : drv_report_out_of_memory(emu->driver, "an image");
}

static const struct driver_surface *find_surface(const struct dp2emu *emu, uint32_t handle)
{
    return driver_find_surface(emu->driver, driver_get_space(emu->driver), handle);
}

bool dp2emu_frame(struct dp2emu *emu, struct dp2emu_picture *picture)
{
    return read_image(emu, driver_get_presented_surface(emu->driver), picture, driver_read_presented_argb);
}

bool dp2emu_picture(struct dp2emu *emu, uint32_t handle, struct dp2emu_picture *picture)
{
    return read_image(emu, find_surface(emu, handle), picture, driver_read_argb);
}

bool dp2emu_read_surface(struct dp2emu *emu, uint32_t handle, void *bytes, size_t row_pitch, size_t capacity)
{
    const struct driver_surface *surface = find_surface(emu, handle);
    if (!surface || !surface->image.surface)
        return false;
    struct hal_box box = hal_image_get_box(surface->image);
    box.depth = 1;
    uint64_t float_mode = hal_float_mode_enter();
    drv_update_mipmaps(emu->driver, drv_get_root((const struct surface *)surface));
    bool succeeded =
        hal_image_read(surface->image, box, bytes, (struct hal_pitches){row_pitch, capacity, capacity}) == HAL_OK;
    hal_float_mode_leave(float_mode);
    return succeeded;
}
