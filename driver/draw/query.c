#include "dispatch/token_handlers.h"
#include "dp2_query_response.h"

enum {
    EIGHTHS_PER_PIXEL = 8, /* the unit of sample counts, so that 1, 2, 4 or 8 samples per pixel give whole numbers */
    RESPONSE_HEADER_BYTES = sizeof(struct dp2_response_header),
    TICKS_PER_SECOND = 1000000, /* a tick is one token, so that timestamps are deterministic */
};

void drv_count_samples(struct driver *driver, struct driver_context *context, unsigned samples_per_pixel)
{
    assert(!context || samples_per_pixel > 0);
    struct sample_counter *counter = &driver->counter;
    if (context == counter->context && samples_per_pixel == counter->samples_per_pixel)
        return;
    uint64_t samples = hal_get_samples_passed(driver->device);
    if (counter->context)
        counter->context->eighth_pixels +=
            (samples - counter->samples) * EIGHTHS_PER_PIXEL / counter->samples_per_pixel;
    *counter = (struct sample_counter){context, samples_per_pixel, samples};
}

static void set_query_active(struct driver *driver, struct query *query, bool active)
{
    assert(!query->active || driver->context->active_query_count > 0);
    if (query->type != DP2_QUERY_OCCLUSION)
        return;
    drv_count_samples(driver, NULL, 0);
    driver->context->active_query_count += active - query->active;
    driver->global.values.work.pass_is_open = false;
    driver->context->dirty |= DIRTY_OUTPUT;
    query->active = active;
}

void drv_create_query(struct driver *driver, const struct token_item *item)
{

    uint32_t type = item->query.type;
    if (type != DP2_QUERY_VCACHE && (type < DP2_QUERY_EVENT || type > DP2_QUERY_TIMESTAMPFREQ)) {
        drv_report(driver, DRIVER_NOT_IMPLEMENTED, "queries of type %u are not implemented", type);
        return;
    }
    struct query *query = hash_map_find_or_add(&driver->context->heap.queries, item->query.id, sizeof *query);
    if (!query) {
        drv_report_out_of_memory(driver, "a query");
        return;
    }
    set_query_active(driver, query, false);
    *query = (struct query){.type = type};
}

static struct query *require_query(struct driver *driver, uint32_t id)
{
    struct query *query = hash_map_find(&driver->context->heap.queries, id);
    if (!query)
        drv_report(driver, DRIVER_DEAD_HANDLE, "query %u does not exist", id);
    return query;
}

void drv_delete_query(struct driver *driver, const struct token_item *item)
{
    struct query *query = require_query(driver, item->handle);
    if (query) {
        set_query_active(driver, query, false);
        hash_map_remove(&driver->context->heap.queries, query);
    }
}

static void queue_query_result(struct driver *driver, uint32_t id, const struct query *query, uint64_t eighth_pixels)
{
    struct {
        struct dp2_query_result_header header;
        union {
            uint64_t number;
            uint32_t words[4];
        };
    } response = {.header = {id, sizeof(uint32_t)}};
    switch (query->type) {
    case DP2_QUERY_VCACHE:
        response.header.data_bytes = sizeof response.words;
        memcpy(response.words, (uint32_t[4]){DP2_FOURCC('C', 'A', 'C', 'H')}, sizeof response.words);
        break;
    case DP2_QUERY_EVENT: response.number = true; break;
    case DP2_QUERY_OCCLUSION: response.number = (eighth_pixels + EIGHTHS_PER_PIXEL - 1) / EIGHTHS_PER_PIXEL; break;
    case DP2_QUERY_TIMESTAMPDISJOINT: response.number = false; break;
    default:
        response.header.data_bytes = sizeof response.number;
        response.number = query->type == DP2_QUERY_TIMESTAMP ? driver->global.values.token_count : TICKS_PER_SECOND;
    }
    if (!drv_append_buffer(driver, &driver->context->heap.responses, &response,
                           sizeof response.header + response.header.data_bytes))
        drv_report_out_of_memory(driver, "a query result");
}

void drv_issue_query(struct driver *driver, const struct token_item *item)
{
    struct driver_context *context = driver->context;
    struct query *query = require_query(driver, item->issue.id);
    if (query && item->issue.flags & DP2_ISSUE_BEGIN) {
        set_query_active(driver, query, true);
        query->start_count = context->eighth_pixels;
    }
    if (query && item->issue.flags & DP2_ISSUE_END) {
        bool was_active = query->active;
        set_query_active(driver, query, false);
        queue_query_result(driver, item->issue.id, query, was_active ? context->eighth_pixels - query->start_count : 0);
    }
}

void driver_set_response_capacity(struct driver *driver, size_t bytes)
{
    driver->response_capacity = bytes;
}

static bool append_response(struct driver *driver, enum dp2_opcode opcode, uint32_t count, const uint8_t *results,
                            size_t bytes)
{
    const struct dp2_response_header header = {opcode, 0, count, RESPONSE_HEADER_BYTES + bytes};
    return (drv_append_buffer(driver, &driver->responses, &header, sizeof header) &&
            drv_append_buffer(driver, &driver->responses, results, bytes)) ||
           drv_report_out_of_memory(driver, "a query result");
}

/* Appends one response with as many `pending` results from `offset` as fit `available_bytes`. Returns their end
 * offset. */
static size_t append_query_results(struct driver *driver, const struct byte_buffer *pending, size_t offset,
                                   size_t available_bytes)
{
    size_t end = offset;
    uint32_t count = 0;
    struct dp2_query_parser parser = {pending->bytes, offset, pending->size};
    for (struct dp2_query_result result; count < DP2_MAX_COUNT && dp2_read_query_result(&parser, &result); count++) {
        size_t continuation = parser.offset < parser.end ? RESPONSE_HEADER_BYTES : 0;
        if (RESPONSE_HEADER_BYTES + parser.offset - offset + continuation > available_bytes)
            break;
        end = parser.offset;
    }
    return count && append_response(driver, DP2_OP_RESPONSEQUERY, count, pending->bytes + offset, end - offset)
               ? end
               : offset;
}

void drv_flush_responses(struct driver *driver)
{
    assert(driver->responses.size <= driver->response_capacity);
    struct byte_buffer *pending = &driver->context->heap.responses;
    if (!pending->size)
        return;
    size_t offset = 0, end;
    while ((end = append_query_results(driver, pending, offset, driver->response_capacity - driver->responses.size)) >
           offset)
        offset = end;
    memmove(pending->bytes, pending->bytes + offset, pending->size - offset);
    pending->size -= offset;
    if (pending->size && driver->response_capacity - driver->responses.size >= RESPONSE_HEADER_BYTES)
        append_response(driver, DP2_OP_RESPONSECONTINUE, 0, NULL, 0);
    driver->global.values.error_offset = driver->responses.size;
}
