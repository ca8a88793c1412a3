/* Delta debugging: tries to remove each half of a sequence of units, then each quarter, and so on. */
#include "capture_reduce.h"
#include "reduce/reduction_passes.h"

#include <assert.h>

struct reducer {
    const struct reduction_callbacks *callbacks;
    struct byte_buffer *capture, candidate;
    struct removal removal;
    bool stopped, out_of_memory;
};

static bool affects_surface_handles(const struct capture_record *record)
{
    return record->tag == CAPTURE_SURF || record->tag == CAPTURE_VIEW || record->tag == CAPTURE_SPCE ||
           record->tag == CAPTURE_FREE;
}

static void handle_diagnostic(void *reducer, const struct driver_diagnostic *diagnostic)
{
    ((struct reducer *)reducer)->out_of_memory |= diagnostic->id == DRIVER_OUT_OF_MEMORY;
}

/* Builds the candidate without units `first` up to `end`, and sets `removal.unit_count` to the capture's total. Returns
 * false if the candidate is invalid or the reduction has stopped. */
static bool build_candidate(struct reducer *reducer, const struct reduction_pass *pass, uint64_t first, uint64_t end)
{
    struct dp2_error error;
    struct capture_reader *reader = capture_open_memory(reducer->capture->bytes, reducer->capture->size, NULL, &error);
    struct driver_options dry_run_options = {
        .device.threads = 1, .dry_run = true, .diagnostic_callback = handle_diagnostic, .user = reducer};
    struct removal *removal = &reducer->removal;
    reducer->candidate.size = 0;
    *removal = (struct removal){first,
                                end,
                                .writer = capture_writer_open_memory(&reducer->candidate, &error),
                                .driver = driver_create(&dry_run_options),
                                .commands = removal->commands,
                                .scratch = removal->scratch};
    bool ready = reader && removal->writer && removal->driver;
    struct capture_raw_record raw;
    struct capture_record record;
    while (ready && capture_read(reader, &raw, &record) == DP2_STATUS_OK) {
        if (affects_surface_handles(&record))
            driver_execute_record(removal->driver, &record);
        if (!pass->filter_record(removal, &record))
            capture_write_raw(removal->writer, &raw);
    }
    ready = ready && capture_get_error(reader)->status == DP2_STATUS_END;
    bool written = removal->writer && capture_writer_finish(removal->writer, &error);
    driver_destroy(removal->driver);
    capture_close(reader);
    reducer->out_of_memory |= !ready || !written || removal->commands.commands.failed || removal->scratch.failed;
    reducer->stopped |= reducer->out_of_memory;
    return !reducer->stopped && !removal->is_invalid;
}

static bool try_removal(struct reducer *reducer, const struct reduction_pass *pass, uint64_t first, uint64_t end)
{
    assert(first < end);
    const struct reduction_callbacks *callbacks = reducer->callbacks;
    reducer->stopped |= !callbacks->should_continue(callbacks->user, reducer->capture->size);
    if (reducer->stopped || !build_candidate(reducer, pass, first, end) ||
        !callbacks->accept_candidate(callbacks->user, &reducer->candidate))
        return false;
    struct byte_buffer previous = *reducer->capture;
    *reducer->capture = reducer->candidate;
    reducer->candidate = previous;
    return true;
}

/* Iterates backwards, so that the uses of an object are removed before its definition is tried. */
static void run_pass(struct reducer *reducer, const struct reduction_pass *pass)
{
    build_candidate(reducer, pass, 0, 0);
    uint64_t unit_count = reducer->removal.unit_count, chunk_size = 1;
    while (chunk_size < unit_count)
        chunk_size *= 2;
    for (; chunk_size > 0 && unit_count / chunk_size <= pass->max_chunk_count; chunk_size /= 2)
        for (uint64_t end = unit_count; end > 0 && !reducer->stopped;) {
            uint64_t first = (end - 1) / chunk_size * chunk_size;
            if (try_removal(reducer, pass, first, end))
                unit_count -= end - first;
            end = first;
        }
}

bool reduce_capture(struct byte_buffer *capture, const struct reduction_callbacks *callbacks, struct dp2_error *error)
{
    struct reducer reducer = {callbacks, capture};
    for (size_t previous_size = SIZE_MAX; capture->size < previous_size && !reducer.stopped;) {
        previous_size = capture->size;
        for (const struct reduction_pass *pass = reduction_passes; pass->filter_record && !reducer.stopped; pass++)
            run_pass(&reducer, pass);
    }
    byte_buffer_free(&reducer.candidate);
    byte_buffer_free(&reducer.removal.commands.commands);
    byte_buffer_free(&reducer.removal.scratch);
    return !reducer.out_of_memory || dp2_fail_out_of_memory(error);
}
