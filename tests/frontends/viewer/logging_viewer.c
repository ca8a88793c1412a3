/* Usage: logging_viewer CAPTURE
 * Opens the debugger at frame 1, with SDL logging the name of the renderer that it creates. SIGUSR1 simulates a reset
 * of the render device. */
#include "capture_file.h"
#include "viewer.h"

#include <SDL.h>
#include <signal.h>

static sigset_t reset_signal;

static int post_device_reset(void *user)
{
    (void)user;
    int signal_number;
    sigwait(&reset_signal, &signal_number);
    return SDL_PushEvent(&(SDL_Event){.type = SDL_RENDER_DEVICE_RESET});
}

int main(int argc, char **argv)
{
    sigemptyset(&reset_signal);
    sigaddset(&reset_signal, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &reset_signal, NULL);
    SDL_DetachThread(SDL_CreateThread(post_device_reset, "reset", NULL));
    SDL_LogSetPriority(SDL_LOG_CATEGORY_RENDER, SDL_LOG_PRIORITY_INFO);

    struct dp2_error error;
    struct capture_reader *reader = argc == 2 ? capture_open(argv[1], NULL, &error) : NULL;
    struct viewer_options options = {argv[1], reader, .debug = true, .start = {PLAYER_DRAW, .frame = 1, .draw = 1}};
    const char *failure = reader ? viewer_run(&options, &error) : "expected one argument, a readable capture";
    if (failure)
        fprintf(stderr, "%s\n", failure);
    capture_close(reader);
    return failure != NULL;
}
