#include "session.h"

#include "capture_file.h"
#include "escape.h"
#include "listing.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { COUNT_EVENT_INTERVAL_MS = 200, WORKER_STACK_BYTES = 8 << 20 };

static void post_wakeup_event(void)
{
    SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT});
}

static bool execute_seek(struct inspector *inspector, struct job *job, const struct player_seek_target *seek_target)
{
    /* Playback needs no frame index, unless the frame is corrupt. */
    struct position_info info = {*seek_target};
    bool skips_index = seek_target->kind == PLAYER_FRAME_END && !(job->requested_mask & RESULT_POSITION);
    bool reached = skips_index && inspect_play_frame(inspector, seek_target->frame);
    if (!reached && (!skips_index || is_fatal_error(inspector_get_error(inspector))))
        reached = inspect_get_position(inspector, seek_target, &info);
    if (reached)
        job->position = info.seek_target;
    job->has_position |= reached;
    return reached;
}

static bool execute_request(struct inspector *inspector, struct job *job, const struct request *request)
{
    struct shader_trace *trace = &job->results.trace;
    switch (request->kind) {
    case REQUEST_SEEK: return execute_seek(inspector, job, &request->seek_target);
    case REQUEST_STEP: return inspect_step(inspector, request->variant, request->direction, &job->position);
    case REQUEST_SEARCH:
        return inspect_search(inspector, request->variant, request->text, request->direction, &job->position);
    case REQUEST_EDIT: return inspect_edit_state(inspector, &job->position, request->text, request->variant);
    case REQUEST_TOGGLE_DRAW: return inspect_toggle_draw(inspector, &job->position);
    case REQUEST_UNDO: inspect_undo_edit(inspector); return true;
    case REQUEST_TRACE_PIXEL: return inspect_trace_pixel(inspector, &request->seek_target, job->params.pixel, trace);
    default: return inspect_trace_vertex(inspector, &job->position, job->params.vertex, trace);
    }
}

static bool compute_position(struct session *session)
{
    struct job *job = &session->job;
    struct position_info *position = &job->results.position_info;
    if (!inspect_get_position(session->inspector, &job->position, position))
        return false;
    if (position->event_list_key != session->last_position.event_list_key)
        job->valid_mask &= ~(unsigned)(RESULT_EVENTS | RESULT_HISTORY);
    if (memcmp(&position->target, &session->last_position.target, sizeof position->target) != 0)
        job->valid_mask &= ~(unsigned)RESULT_HISTORY;
    session->last_position = *position;
    return true;
}

static bool compute_image(struct inspector *inspector, struct job *job)
{
    struct job_results *results = &job->results;
    if (inspect_render_view(inspector, &job->position, &job->params.view, &results->view_image))
        return true;
    view_image_free(&results->view_image);
    results->image_error = string_format("%s", inspector_get_error(inspector)->message);
    return inspector_get_error(inspector)->status == DP2_STATUS_UNAVAILABLE;
}

static bool compute_result(struct session *session, enum result_bit result_bit)
{
    struct inspector *inspector = session->inspector;
    struct job *job = &session->job;
    struct job_results *results = &job->results;
    switch (result_bit) {
    case RESULT_POSITION: return compute_position(session);
    case RESULT_EVENTS: return inspect_list_events(inspector, job->position.frame, &results->events);
    case RESULT_HISTORY:
        return inspect_get_pixel_history(inspector, &job->position, job->params.pixel, false, &results->history);
    case RESULT_STATE: return inspect_get_state(inspector, &job->position, &results->state);
    case RESULT_VERTICES:
        return inspect_get_vertices(inspector, &job->position, job->params.vertex, &results->vertices);
    case RESULT_IMAGE: return compute_image(inspector, job);
    case RESULT_THUMBNAILS: return inspect_get_thumbnails(inspector, &job->position, &results->thumbnails);
    default: return inspect_list_resources(inspector, &job->position, &results->resources);
    }
}

static void run_job(struct session *session)
{
    struct job *job = &session->job;
    job->updated_mask = 0;
    job->error.status = DP2_STATUS_OK;
    for (const struct request *request = job->requests.list; request < job->requests.list + job->requests.count;
         request++) {
        if (!execute_request(session->inspector, job, request)) {
            job->error = *inspector_get_error(session->inspector);
            break;
        }
        if (request->kind >= REQUEST_TRACE_PIXEL)
            job->updated_mask |= RESULT_TRACE;
        else /* Events and history are per frame, so compute_position invalidates them. */
            job->valid_mask &= job->requested_mask & RESULT_POSITION ? RESULT_EVENTS | RESULT_HISTORY : 0;
    }
    job->edit_count = inspect_get_edit_count(session->inspector);
    for (unsigned result_bit = 1; job->has_position && result_bit < RESULT_TRACE; result_bit <<= 1) {
        if (!(job->requested_mask & ~job->valid_mask & result_bit))
            continue;
        if (!compute_result(session, result_bit)) {
            job->error = *inspector_get_error(session->inspector);
            if (job->error.status == DP2_STATUS_INTERRUPTED)
                return;
        }
        job->updated_mask |= result_bit;
        job->valid_mask |= result_bit;
    }
}

/* Rolls back a stopped job, whose results may come from partly drawn surfaces. `position`, `has_position` and
 * `valid_mask` are the job's values before it ran. Requested results that were not valid then become empty, and count
 * as valid so that the window does not request them again at once. */
static void roll_back_job(struct session *session, struct player_seek_target position, bool has_position,
                          unsigned valid_mask)
{
    struct job *job = &session->job;
    for (const struct request *request = job->requests.list; request < job->requests.list + job->requests.count;
         request++)
        if (request->kind == REQUEST_EDIT || request->kind == REQUEST_TOGGLE_DRAW || request->kind == REQUEST_UNDO)
            valid_mask = 0; /* an edit stays in effect */
    job_results_free(&job->results);
    job->results.image_error = string_format("stopped before the image was complete");
    job->position = position;
    job->has_position = has_position;
    job->updated_mask = job->requested_mask & ~valid_mask;
    job->valid_mask = job->requested_mask | valid_mask;
    job->error = (struct dp2_error){DP2_STATUS_INTERRUPTED, .message = "stopped"};
    session->last_position.event_list_key = UINT64_MAX;
}

static int run_worker(void *user)
{
    struct session *session = user;
    while (SDL_SemWait(session->started) == 0 && !session->closing) {
        struct player_seek_target position = session->job.position;
        bool has_position = session->job.has_position;
        unsigned valid_mask = session->job.valid_mask;
        run_job(session);
        if (inspector_is_stopped(session->inspector))
            roll_back_job(session, position, has_position, valid_mask);
        SDL_SemPost(session->finished);
        post_wakeup_event();
    }
    return 0;
}

static bool publish_frame_count(void *user, uint32_t frame_count)
{
    struct session *session = user;
    session->frame_count = frame_count;
    if (SDL_GetTicks64() - session->count_posted_ms >= COUNT_EVENT_INTERVAL_MS) {
        session->count_posted_ms = SDL_GetTicks64();
        post_wakeup_event();
    }
    return !session->closing;
}

static int count_frames(void *user)
{
    struct session *session = user;
    SDL_SetThreadPriority(SDL_THREAD_PRIORITY_LOW);
    struct capture_reader *reader = capture_open(session->path, &session->reader_options, &session->read_error);
    if (reader) {
        struct listing_result outcome;
        count_capture_frames(reader, publish_frame_count, session, &outcome);
        session->frame_count = outcome.frame_count;
        session->read_error = outcome.stop_reason;
    }
    session->count_complete = true;
    capture_close(reader);
    post_wakeup_event();
    return 0;
}

static bool start_threads(struct session *session)
{
    session->started = SDL_CreateSemaphore(0);
    session->finished = SDL_CreateSemaphore(0);
    if (session->started && session->finished)
        session->worker_thread = SDL_CreateThreadWithStackSize(run_worker, "inspector", WORKER_STACK_BYTES, session);
    /* A pipe can be read only once. */
    struct stat file;
    session->seekable = stat(session->path, &file) == 0 && S_ISREG(file.st_mode);
    if (session->worker_thread && session->seekable)
        session->counter_thread = SDL_CreateThread(count_frames, "frame counter", session);
    return session->worker_thread;
}

struct session *session_open(const char *path, struct capture_reader *reader,
                             const struct capture_reader_options *reader_options, const struct player_options *options)
{
    struct dp2_error error = {.message = "not enough memory to start playing"};
    struct session *session = calloc(1, sizeof *session);
    const char *name = basename(path);
    if (session && (session->path = strdup(path)) && (session->name = escape_text(name, strlen(name)))) {
        session->reader_options = *reader_options;
        session->reader_options.inflate_ahead = false;
        struct dp2_error open_error;
        if (!reader && !(reader = session->owned_reader = capture_open(path, reader_options, &open_error)))
            error = open_error;
        session->inspector = reader ? inspector_create(reader, options) : NULL;
        if (session->inspector && start_threads(session))
            return session;
    }
    session_close(session);
    SDL_SetError("%s", error.message);
    return NULL;
}

void session_close(struct session *session)
{
    if (!session)
        return;
    session->closing = true;
    if (session->worker_thread) {
        inspector_set_stopped(session->inspector, true);
        SDL_SemPost(session->started);
    }
    SDL_WaitThread(session->worker_thread, NULL);
    SDL_WaitThread(session->counter_thread, NULL);
    SDL_DestroySemaphore(session->started);
    SDL_DestroySemaphore(session->finished);
    job_results_free(&session->job.results);
    inspector_destroy(session->inspector);
    capture_close(session->owned_reader);
    free(session->path);
    free(session->name);
    free(session);
}

void session_start_job(struct session *session)
{
    assert(!session->busy && session->job.requests.count <= MAX_REQUESTS);
    session->busy = true;
    inspector_set_stopped(session->inspector, false);
    SDL_SemPost(session->started);
}

bool session_collect_results(struct session *session, struct job_results *results)
{
#define MEMBER(name) offsetof(struct job_results, name), sizeof results->name
    static const struct {
        enum result_bit result_bit;
        size_t offset, bytes;
    } members[] = {
        {RESULT_POSITION, MEMBER(position_info)},
        {RESULT_EVENTS, MEMBER(events)},
        {RESULT_HISTORY, MEMBER(history)},
        {RESULT_STATE, MEMBER(state)},
        {RESULT_VERTICES, MEMBER(vertices)},
        {RESULT_IMAGE, MEMBER(view_image)},
        {RESULT_IMAGE, MEMBER(image_error)},
        {RESULT_RESOURCES, MEMBER(resources)},
        {RESULT_TRACE, MEMBER(trace)},
        {RESULT_THUMBNAILS, MEMBER(thumbnails)},
    };
#undef MEMBER
    if (!session->busy || SDL_SemTryWait(session->finished) != 0)
        return false;
    session->busy = false;
    struct job_results old = *results;
    char *new = (char *)&session->job.results;
    for (size_t i = 0; i < SDL_arraysize(members); i++) {
        if (!(session->job.updated_mask & members[i].result_bit))
            continue;
        memcpy((char *)results + members[i].offset, new + members[i].offset, members[i].bytes);
        memcpy(new + members[i].offset, (char *)&old + members[i].offset, members[i].bytes);
    }
    return true;
}

struct frame_count_status session_get_frame_count(const struct session *session)
{
    struct frame_count_status count_status = {.complete = session->count_complete, .read_error.status = DP2_STATUS_END};
    count_status.frame_count = session->frame_count;
    if (count_status.complete)
        count_status.read_error = session->read_error;
    return count_status;
}

void job_results_free(struct job_results *results)
{
    tree_free(&results->events);
    tree_free(&results->state);
    tree_free(&results->resources);
    history_free(&results->history);
    vertex_table_free(&results->vertices);
    view_image_free(&results->view_image);
    thumbnails_free(&results->thumbnails);
    trace_free(&results->trace);
    *results = (struct job_results){0};
}
