#include "diff/recorded_results.h"

#include "dp2_query_response.h"

#include <assert.h>
#include <inttypes.h>

void recorded_comparator_free(struct recorded_comparator *comparator)
{
    image_free(&comparator->mismatch.images[0].image);
    image_free(&comparator->mismatch.images[1].image);
}

static void track_call(struct recorded_comparator *comparator, const struct driver *driver,
                       const struct capture_record *record)
{
    comparator->has_call = true;
    comparator->call_location = driver_get_location(driver);
    comparator->call_draw_count = 0;
    struct dp2_parser parser = dp2_make_call_parser(record);
    for (struct dp2_token token; dp2_parse_next_token(&parser, &token);)
        comparator->call_draw_count += dp2_count_draws(&token);
}

/* Resets the mismatch, and returns its text, which starts with the location of `record`. */
static struct string_buffer *begin_mismatch(struct recorded_comparator *comparator, const struct driver *driver,
                                            const struct capture_record *record)
{
    struct recorded_mismatch *mismatch = &comparator->mismatch;
    struct driver_location location = driver_get_location(driver);
    mismatch->text = (struct string_buffer){0};
    mismatch->has_images = false;
    if (record->tag == CAPTURE_SHOT) {
        mismatch->target = (struct player_seek_target){PLAYER_FRAME_END, .frame = comparator->flipped_frame};
        string_append(&mismatch->text, "frame %u as presented: ", comparator->flipped_frame);
        return &mismatch->text;
    }
    if (!comparator->has_call || comparator->call_location.frame != location.frame) {
        mismatch->target =
            (struct player_seek_target){PLAYER_FRAME_END, .frame = location.frame ? comparator->flipped_frame : 0};
        string_append(&mismatch->text, "frame %u, before its first call: ", location.frame);
        return &mismatch->text;
    }
    mismatch->target =
        (struct player_seek_target){location.draw ? PLAYER_DRAW : PLAYER_FRAME_END, location.frame, location.draw - 1};
    string_append(&mismatch->text, "frame %u, the call in record %" PRIu64, location.frame,
                  comparator->call_location.record);
    if (comparator->call_draw_count == 1 && location.draw >= 1)
        string_append(&mismatch->text, " (draw %u)", location.draw - 1);
    else if (comparator->call_draw_count > 1 && location.draw >= comparator->call_draw_count)
        string_append(&mismatch->text, " (draws %u to %u)", location.draw - comparator->call_draw_count,
                      location.draw - 1);
    string_append(&mismatch->text, ": ");
    return &mismatch->text;
}

static bool images_differ(struct recorded_comparator *comparator, const struct driver *driver,
                          const struct capture_record *record, enum plane plane)
{
    struct recorded_mismatch *mismatch = &comparator->mismatch;
    struct plane_difference difference =
        plane_compare(plane, mismatch->images, get_plane_tolerance(&comparator->tolerance, plane));
    if (difference.pixel_count <= comparator->tolerance.pixels)
        return false;
    mismatch->image = get_image_id(driver_get_presented_surface(driver));
    mismatch->pixel = difference.first;
    struct string_buffer *text = begin_mismatch(comparator, driver, record);
    string_append(text, "%s", plane_names[plane]);
    if (record->tag == CAPTURE_PEEK) {
        const struct capture_box *box = &record->as.box;
        mismatch->image = get_image_id(driver_find_surface(driver, driver_get_space(driver), box->handle));
        mismatch->image.face += box->face;
        mismatch->image.level += box->level;
        mismatch->pixel = (struct pixel){box->x + difference.first.x, box->y + difference.first.y};
        string_append(text, " of surface %u", box->handle);
        if (box->x || box->y)
            string_append(text, ", counting from %u,%u", box->x, box->y);
    }
    string_append(text, ": ");
    plane_describe(plane, mismatch->images, (const char *const[]){"ours", "recorded"}, &difference, text);
    if (difference.pixel_count == UINT64_MAX)
        mismatch->image = (struct image_id){0};
    mismatch->has_images = true;
    mismatch->plane = plane;
    return true;
}

static enum recorded_status compare_shot(struct recorded_comparator *comparator, struct driver *driver,
                                         const struct capture_record *record)
{
    struct plane_image *images = comparator->mismatch.images;
    images[0].encoding = images[1].encoding = ENCODING_PACKED;
    if (!plane_read(driver, PLANE_COLOR, &images[0].image) ||
        !image_resize(&images[1].image, record->as.shot.width, record->as.shot.height))
        return RECORDED_OUT_OF_MEMORY;
    for (size_t i = 0; i < image_get_pixel_count(&images[1].image); i++)
        images[1].image.pixels[i] = dp2_load32(record->data + 4 * i) | OPAQUE;
    return images_differ(comparator, driver, record, PLANE_COLOR) ? RECORDED_MISMATCH : RECORDED_MATCH;
}

static enum recorded_status report_invalid_peek(struct recorded_comparator *comparator, const struct driver *driver,
                                                const struct capture_record *record)
{
    string_append(begin_mismatch(comparator, driver, record),
                  "the peek of %ux%u at %u,%u does not fit the surface or buffer with handle %u", record->as.box.width,
                  record->as.box.height, record->as.box.x, record->as.box.y, record->as.box.handle);
    return RECORDED_MISMATCH;
}

static enum recorded_status compare_buffer(struct recorded_comparator *comparator, const struct driver *driver,
                                           const struct capture_record *record, const struct hal_buffer *buffer)
{
    const struct capture_box *box = &record->as.box;
    if (box->width > record->data_bytes || (uint64_t)box->x + box->width > hal_buffer_get_size(buffer))
        return report_invalid_peek(comparator, driver, record);
    const uint8_t *rendered = hal_buffer_map_for_read(buffer);
    for (uint32_t i = 0; rendered && i < box->width; i++)
        if (rendered[box->x + i] != record->data[i]) {
            string_append(begin_mismatch(comparator, driver, record),
                          "byte %u of buffer %u: ours 0x%02x, recorded 0x%02x", box->x + i, box->handle,
                          rendered[box->x + i], record->data[i]);
            return RECORDED_MISMATCH;
        }
    return rendered ? RECORDED_MATCH : RECORDED_OUT_OF_MEMORY;
}

/* Compares planes, so that unused bits and padding are ignored. A palette index is compared as a grey. */
static enum recorded_status compare_images(struct recorded_comparator *comparator, const struct driver *driver,
                                           const struct capture_record *record, const struct hal_image images[2],
                                           struct hal_box box)
{
    for (uint32_t end = box.z + box.depth; box.z < end; box.z++)
        for (enum plane plane = 0; plane < PLANE_COUNT; plane++) {
            if (comparator->ignored[plane] ||
                !format_has_plane(&hal_surface_get_params(images[0].surface)->format, plane))
                continue;
            for (int i = 0; i < 2; i++)
                if (!plane_read_box(images[i], box, plane, &comparator->mismatch.images[i]))
                    return RECORDED_OUT_OF_MEMORY;
            if (images_differ(comparator, driver, record, plane))
                return RECORDED_MISMATCH;
        }
    return RECORDED_MATCH;
}

static enum recorded_status compare_peek(struct recorded_comparator *comparator, struct driver *driver,
                                         const struct capture_record *record)
{
    const struct capture_box *peek = &record->as.box;
    const struct driver_surface *surface = driver_find_surface(driver, driver_get_space(driver), peek->handle);
    if (surface && surface->buffer)
        return compare_buffer(comparator, driver, record, surface->buffer);
    if (!surface || !surface->image.surface)
        return report_invalid_peek(comparator, driver, record);

    struct hal_image rendered = {surface->image.surface, surface->image.face + peek->face,
                                 surface->image.level + peek->level};
    struct hal_image recorded = rendered;
    recorded.surface = hal_surface_create(driver_get_device(driver), hal_surface_get_params(rendered.surface));
    if (!recorded.surface)
        return RECORDED_OUT_OF_MEMORY;
    struct hal_box box = {peek->x, peek->y, peek->z, peek->width, peek->height, peek->depth};
    uint64_t float_mode = hal_float_mode_enter();
    enum hal_result written = hal_image_write(
        recorded, box, record->data, (struct hal_pitches){peek->row_pitch, peek->slice_pitch, record->data_bytes});
    hal_float_mode_leave(float_mode);
    enum recorded_status result =
        written == HAL_OUT_OF_MEMORY ? RECORDED_OUT_OF_MEMORY
        : written != HAL_OK          ? report_invalid_peek(comparator, driver, record)
                            : compare_images(comparator, driver, record, (struct hal_image[]){rendered, recorded}, box);
    hal_surface_destroy(recorded.surface);
    return result;
}

static bool is_peek_ignored(const struct recorded_comparator *comparator, const struct driver *driver,
                            const struct capture_record *record)
{
    const struct driver_surface *surface = driver_find_surface(driver, driver_get_space(driver), record->as.box.handle);
    return surface && surface->image.surface &&
           are_planes_ignored(comparator->ignored, &hal_surface_get_params(surface->image.surface)->format);
}

/* Reads the next 4-byte query result. Longer results, such as timestamps and cache sizes, are driver-specific. */
static bool read_next_count(struct dp2_query_parser *parser, uint32_t *query, uint32_t *count)
{
    for (struct dp2_query_result result; dp2_read_query_result(parser, &result);) {
        if (result.header.data_bytes == sizeof *count) {
            *query = result.header.id;
            *count = dp2_load32(result.data);
            return true;
        }
    }
    return false;
}

static enum recorded_status compare_result(struct recorded_comparator *comparator, const struct driver *driver,
                                           const struct capture_record *record)
{
    struct driver_result rendered = driver_get_result(driver);
    struct capture_result recorded = record->as.result;
    if (rendered.ddrval != recorded.ddrval) {
        string_append(begin_mismatch(comparator, driver, record), "result: ours %s, recorded %s",
                      dp2_format_value(DP2_TYPE_RESULT, rendered.ddrval).text,
                      dp2_format_value(DP2_TYPE_RESULT, recorded.ddrval).text);
        return RECORDED_MISMATCH;
    }
    if (rendered.ddrval == DP2_ERR_COMMAND_UNPARSED && rendered.error_offset != recorded.error_offset) {
        string_append(begin_mismatch(comparator, driver, record), "error offset: ours %u, recorded %u",
                      rendered.error_offset, recorded.error_offset);
        return RECORDED_MISMATCH;
    }
    /* A driver may respond late, so the results are compared only while their query IDs match. */
    struct dp2_query_parser readers[] = {dp2_parse_query_response(rendered.responses, 0, rendered.response_bytes),
                                         dp2_parse_query_response(record->data, 0, record->data_bytes)};
    uint32_t query[2], count[2];
    while (read_next_count(&readers[0], &query[0], &count[0]) && read_next_count(&readers[1], &query[1], &count[1]) &&
           query[0] == query[1])
        if ((count[0] > count[1] ? count[0] - count[1] : count[1] - count[0]) > comparator->tolerance.pixels) {
            string_append(begin_mismatch(comparator, driver, record), "query %u: ours %u, recorded %u", query[0],
                          count[0], count[1]);
            return RECORDED_MISMATCH;
        }
    return RECORDED_MATCH;
}

enum recorded_status recorded_compare_record(struct recorded_comparator *comparator, struct driver *driver,
                                             const struct capture_record *record)
{
    assert(!driver_is_busy(driver));
    switch (record->tag) {
    case CAPTURE_DP2: track_call(comparator, driver, record); return RECORDED_MATCH;
    case CAPTURE_FLIP: comparator->flipped_frame = driver_get_location(driver).frame; return RECORDED_MATCH;
    case CAPTURE_RSLT: comparator->compared_count++; return compare_result(comparator, driver, record);
    case CAPTURE_SHOT:
        if (comparator->ignored[PLANE_COLOR])
            return RECORDED_MATCH;
        comparator->compared_count++;
        return compare_shot(comparator, driver, record);
    case CAPTURE_PEEK:
        if (is_peek_ignored(comparator, driver, record))
            return RECORDED_MATCH;
        comparator->compared_count++;
        return compare_peek(comparator, driver, record);
    default: return RECORDED_MATCH;
    }
}
