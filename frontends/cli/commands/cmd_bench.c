#include "capture_writer.h"
#include "clock.h"
#include "messages.h"
#include "save_frames.h"
#include "shared_options.h"

#include <stdlib.h>

enum { MAX_PASSES = 10000 };

static uint32_t passes = 5;
static struct save_options save_options;

struct pass {
    double ms, cpu_ms;
    struct driver_location first_draw;
    uint32_t frame_count; /* starting at the frame of the first draw */
    enum hal_isa isa;
    unsigned threads;
};

/* Replaces the playback's reader with one that reads a decompressed copy in memory. */
static bool load_capture(struct playback *playback)
{
    struct byte_buffer bytes = {0};
    struct dp2_error error;
    struct capture_writer *writer = capture_writer_open_memory(&bytes, &error);
    struct capture_raw_record raw;
    bool fits = true;
    while (writer && fits && capture_read_raw(playback->reader, &raw) == DP2_STATUS_OK)
        fits = memory_charge(CAPTURE_RECORD_HEADER_BYTES + raw.payload_bytes + CAPTURE_PADDING(raw.payload_bytes)) &&
               capture_write_raw(writer, &raw);

    struct capture_reader *reader = NULL;
    if (writer && capture_writer_finish(writer, &error) && fits) {
        reader = capture_adopt_memory(bytes.bytes, bytes.size, NULL, &error);
    } else {
        byte_buffer_free(&bytes);
    }
    if (!reader) {
        playback_report_error(playback, "cannot load the whole capture for bench: %s", memory_describe_failure().text);
        return false;
    }
    enum exit_status status = playback_close(playback);
    playback->reader = reader;
    return status != STATUS_ERROR;
}

/* Plays up to the record of the first draw or clear. The first pass finds it, and stops just after it. */
static enum player_status play_to_first_draw(struct player *player, const struct pass *first)
{
    const struct driver *driver = player_get_driver(player);
    enum player_status status = PLAYER_REACHED;
    while (status == PLAYER_REACHED && !driver_is_frame_pending(driver) &&
           (!first || driver_is_busy(driver) || driver_get_location(driver).record + 1 < first->first_draw.record))
        status = player_step(player);
    return status;
}

/* The first pass, for which `first` is NULL, is timed from the capture's start. False after a failure. */
static bool time_pass(struct playback *playback, const struct pass *first, struct pass *pass)
{
    capture_seek(playback->reader, NULL);
    double start_ms = get_time_ms(CLOCK_MONOTONIC), start_cpu_ms = get_time_ms(CLOCK_PROCESS_CPUTIME_ID);
    struct player *player = playback_create_player(playback);
    if (!player)
        return false;
    struct hal_device *device = driver_get_device(player_get_driver(player));
    enum player_status status = play_to_first_draw(player, first);
    *pass = (struct pass){.first_draw = driver_get_location(player_get_driver(player)),
                          .isa = hal_device_get_isa(device),
                          .threads = hal_device_get_thread_count(device)};
    if (first) {
        hal_finish(device);
        start_ms = get_time_ms(CLOCK_MONOTONIC);
        start_cpu_ms = get_time_ms(CLOCK_PROCESS_CPUTIME_ID);
    }
    /* The flush submits the frame to the rasterizer, so that a later clear cannot discard its draws. */
    while (status == PLAYER_REACHED && (status = player_play_frame(player)) == PLAYER_REACHED) {
        hal_flush(device);
        pass->frame_count++;
    }
    hal_finish(device);
    pass->ms = get_time_ms(CLOCK_MONOTONIC) - start_ms;
    pass->cpu_ms = get_time_ms(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_ms;

    if (hal_check_lost_work(device))
        playback_report_error(playback, "while drawing: %s", memory_describe_failure().text);
    else if (status == PLAYER_END && pass->frame_count == 0)
        playback_report_error(playback, "nothing to time: the capture has no draw or clear");
    player_destroy(player);
    return status == PLAYER_END && playback->status != STATUS_ERROR;
}

static int compare_doubles(const void *a, const void *b)
{
    const double *x = a, *y = b;
    return (*x > *y) - (*x < *y);
}

/* Sorts `values`, and returns their median. */
static double compute_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static bool time_passes(struct playback *playback)
{
    static double ms[MAX_PASSES], cpu_ms[MAX_PASSES];
    struct pass first, pass;
    if (!time_pass(playback, NULL, &first))
        return false;
    playback->quiet = true;
    for (uint32_t i = 0; i < passes; i++) {
        print_progress("pass %u of %u", i + 1, passes);
        if (!time_pass(playback, &first, &pass))
            return false;
        ms[i] = pass.ms / first.frame_count;
        cpu_ms[i] = pass.cpu_ms / first.frame_count;
    }
    clear_progress();
    double median_ms = compute_median(ms, passes);
    printf("isa=%s threads=%u\n", isa_names[first.isa], first.threads);
    printf("frames=%u passes=%u fastest=%.3f slowest=%.3f cpu=%.3f\n", first.frame_count, passes, ms[0], ms[passes - 1],
           compute_median(cpu_ms, passes));
    printf("ms_per_frame=%.3f first_pass_ms=%.1f\n", median_ms, first.ms);
    return true;
}

static enum exit_status run_command(char *const *operands)
{
    struct playback playback;
    if (!playback_open(&playback, operands[0]))
        return STATUS_ERROR;
    if (load_capture(&playback) && time_passes(&playback) && save_options.output_directory) {
        capture_seek(playback.reader, NULL);
        save_frames(&playback, &save_options);
    }
    return playback_close(&playback);
}

static const struct command_option options[] = {
    {"passes", "N", "timed passes after the first (default 5)", .number = &passes, .min = 1, .max = MAX_PASSES},
    {"output", "DIR", "save the frames of one more pass, which is not timed", .letter = 'o',
     .output = &save_options.output_directory},
    {0},
};

const struct command bench_command = {
    .name = "bench",
    .operands = "CAP",
    .summary = "time playback",
    .description =
        "Decompresses a capture into memory and plays it once, which takes first_pass_ms, and then several times "
        "more, each with a new driver. A pass is timed from the first call that draws or clears until the "
        "last frame is finished. Every frame is rendered in full, and none is read back. ms_per_frame is "
        "the median pass divided by its frames; cpu is the same for the time of all threads together.",
    .example = "dp2 bench game.dp2 --passes 3 --threads 1",
    .kind = COMMAND_RENDERS,
    .options = options,
    .run = run_command,
};
