/* Times the debugger's jobs as the window submits them, from the request to the last result.
 *
 *     debugger_bench CAP             steps, overlays and pixel histories
 *     debugger_bench CAP LONG.dp2    also jumps, in a gzip capture of 2,000 of CAP's frames, made unless it exists
 *
 * With CPU_TIME=1 in the environment it counts the time of all threads, for a machine that is busy with other work.
 */
#include "capture_file.h"
#include "capture_output.h"
#include "clock.h"
#include "session.h"
#include "ui/ui.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LONG_FRAMES = 2000, ITERATIONS = 24 };
enum { VISIBLE_RESULTS = RESULT_POSITION | RESULT_EVENTS | RESULT_IMAGE | RESULT_THUMBNAILS };

static struct hal_budget budget = {.limit_bytes = UINT64_C(4) << 30};
static struct session *session;
static struct job_results results;
static unsigned short seed[3];
static double times[ITERATIONS];
static clockid_t timer = CLOCK_MONOTONIC;

static uint32_t get_random_below(uint32_t limit)
{
    return (uint32_t)nrand48(seed) % limit;
}

static void exit_with_error(const char *message)
{
    fprintf(stderr, "debugger_bench: %s\n", message);
    exit(2);
}

static double run_job(const struct request *request, unsigned requested_mask, unsigned dirty_mask)
{
    struct job *job = &session->job;
    job->requests.count = request != NULL;
    job->requests.list[0] = request ? *request : (struct request){0};
    job->requested_mask = requested_mask;
    job->valid_mask &= ~dirty_mask;
    job->params.view.with_values = requested_mask & RESULT_POSITION;
    double start = get_time_ms(timer);
    session_start_job(session);
    while (!session_collect_results(session, &results))
        SDL_WaitEvent(&(SDL_Event){0});
    if (is_fatal_error(&job->error))
        exit_with_error(job->error.message);
    return get_time_ms(timer) - start;
}

static double time_seek(struct player_seek_target seek_target, unsigned requested_mask)
{
    return run_job(&(struct request){REQUEST_SEEK, seek_target}, requested_mask, 0);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_result(const char *label, size_t count)
{
    qsort(times, count, sizeof *times, compare_times);
    printf("| %-30s | %9.1f | %8.1f |\n", label, times[count / 2], times[count - 1]);
    fflush(stdout);
}

/* Returns the number of frames. */
static uint32_t open_capture(const char *path)
{
    struct player_options options = {.driver.device.budget = &budget, .max_snapshot_bytes = budget.limit_bytes / 2};
    session_close(session);
    double start = get_time_ms(timer);
    session = session_open(path, NULL, &(struct capture_reader_options){.inflate_ahead = true}, &options);
    if (!session)
        exit_with_error(SDL_GetError());
    time_seek((struct player_seek_target){PLAYER_FRAME_END}, RESULT_IMAGE);
    times[0] = get_time_ms(timer) - start;
    print_result("first image", 1);
    while (!session_get_frame_count(session).complete)
        SDL_WaitEvent(&(SDL_Event){0});
    uint32_t frames = session_get_frame_count(session).frame_count;
    if (frames < 2)
        exit_with_error("the capture must have at least 2 frames");
    time_seek((struct player_seek_target){PLAYER_FRAME_END, frames - 1}, RESULT_IMAGE);
    return frames;
}

static void seek_random_frame_end(uint32_t frames)
{
    session->job.params.view.overlay = OVERLAY_NONE;
    time_seek((struct player_seek_target){PLAYER_FRAME_END, get_random_below(frames)}, VISIBLE_RESULTS);
}

static void seek_random_draw(uint32_t frames)
{
    seek_random_frame_end(frames);
    if (results.position_info.draw_count)
        time_seek((struct player_seek_target){PLAYER_DRAW, results.position_info.seek_target.frame,
                                              get_random_below(results.position_info.draw_count)},
                  VISIBLE_RESULTS);
}

static void time_overlays(uint32_t frames, void (*seek)(uint32_t frames), const char *position_label)
{
    for (enum overlay overlay = OVERLAY_DRAW; overlay < OVERLAY_COUNT; overlay++) {
        for (int i = 0; i < ITERATIONS / 2; i++) {
            seek(frames);
            session->job.params.view.overlay = overlay;
            times[i] = run_job(NULL, VISIBLE_RESULTS, RESULT_IMAGE);
        }
        print_result(FORMAT_STRING("overlay %s, %s", overlay_names[overlay], position_label), ITERATIONS / 2);
    }
}

static void time_queries(uint32_t frames)
{
    static const char *const unit_names[] = {"frame", "draw", "token", "primitive"};
    struct job_params *params = &session->job.params;
    for (unsigned unit = STEP_BY_FRAME; unit <= STEP_BY_PRIMITIVE; unit++) {
        for (int i = 0; i < ITERATIONS; i++) {
            seek_random_draw(frames);
            times[i] = run_job(&(struct request){REQUEST_STEP, .variant = unit, .direction = i % 2 ? 1 : -1},
                               VISIBLE_RESULTS | RESULT_STATE, 0);
        }
        print_result(FORMAT_STRING("step by a %s", unit_names[unit]), ITERATIONS);
    }
    time_overlays(frames, seek_random_draw, "a draw");
    time_overlays(frames, seek_random_frame_end, "a frame");
    for (int i = 0; i < ITERATIONS; i++) {
        seek_random_draw(frames);
        params->pixel =
            (struct pixel){get_random_below(results.position_info.target.handle ? results.view_image.image.width : 1),
                           get_random_below(SDL_max(1, results.view_image.image.height))};
        times[i] = run_job(NULL, VISIBLE_RESULTS | RESULT_HISTORY, RESULT_HISTORY);
    }
    print_result("pixel history", ITERATIONS);
}

/* Writes the first frame, which loads the textures, once, and then repeats the other frames. */
static void write_long_capture(const char *path, const char *long_path)
{
    struct dp2_error error;
    struct capture_reader *reader = capture_open(path, NULL, &error);
    struct capture_output output;
    if (!reader || !capture_output_open(&output, long_path, CAPTURE_GZIP, &error))
        exit_with_error(error.message);
    struct capture_position *second_frame = NULL;
    struct capture_raw_record raw;
    for (uint32_t frames = 0; frames < LONG_FRAMES;) {
        if (capture_read_raw(reader, &raw) != DP2_STATUS_OK) {
            capture_seek(reader, second_frame);
            continue;
        }
        capture_write_raw(output.writer, &raw);
        if (raw.tag == CAPTURE_FLIP && frames++ == 0)
            second_frame = capture_tell(reader);
    }
    capture_position_destroy(second_frame);
    capture_close(reader);
    if (!capture_output_finish(&output, &error))
        exit_with_error(error.message);
}

static void time_window(void)
{
    struct ui ui;
    double start = get_time_ms(timer);
    if (ui_open(&ui, 960, 600) && ui_begin_painting(&ui)) {
        ui_end_painting(&ui);
        times[0] = get_time_ms(timer) - start;
        print_result("opening the window", 1);
    }
    ui_close(&ui);
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3)
        exit_with_error("usage: debugger_bench CAP [LONG.dp2]");
    printf("| %-30s | median ms | worst ms |\n| --- | ---: | ---: |\n", "");
    if (getenv("CPU_TIME"))
        timer = CLOCK_PROCESS_CPUTIME_ID;
    time_window();
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_Init(SDL_INIT_EVENTS);
    time_queries(open_capture(argv[1]));
    if (argc == 3) {
        if (access(argv[2], F_OK) != 0)
            write_long_capture(argv[1], argv[2]);
        uint32_t frames = open_capture(argv[2]);
        for (int i = 0; i < ITERATIONS; i++)
            times[i] = time_seek((struct player_seek_target){PLAYER_FRAME_END, get_random_below(frames)},
                                 VISIBLE_RESULTS | RESULT_STATE);
        print_result(FORMAT_STRING("jump among %u frames", frames), ITERATIONS);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("peak memory: %ld MB\n", usage.ru_maxrss / 1024);
    session_close(session);
    job_results_free(&results);
    SDL_Quit();
    return 0;
}
