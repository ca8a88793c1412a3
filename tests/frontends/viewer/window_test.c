/* Drives the real window on a private X server with xdotool. The tests read the server's framebuffer, the window
 * title, and the text that Ctrl+C copies from a list. */
#include "capture_file.h"
#include "image.h"
#include "program.h"
#include "viewer.h"

#include <SDL.h>
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WIDTH = 1480, HEIGHT = 900, TIMEOUT_MS = 30000, POLL_INTERVAL_MS = 30 };

/* Polls `condition`, and fails after TIMEOUT_MS. */
#define wait_until(condition)                                                                                  \
    do {                                                                                                       \
        for (uint64_t start_ms = SDL_GetTicks64(); !(condition); SDL_Delay(POLL_INTERVAL_MS))                  \
            ck_assert_msg(SDL_GetTicks64() - start_ms < TIMEOUT_MS, "timeout waiting for %s; the title is %s", \
                          #condition, get_title());                                                            \
    } while (0)

static pid_t server, player;
static const uint32_t *screen;

/* The child is terminated if the test process exits. */
static pid_t spawn_command(const char *command)
{
    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        execlp("sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    return child;
}

static void map_screen(void)
{
    enum { HEADER_BYTES = 0, COLORS = 19, COLOR_BYTES = 12 }; /* words of an XWD file's header */
    int file = open("Xvfb_screen0", O_RDONLY);
    const uint32_t *expected_text = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ, MAP_SHARED, file, 0);
    ck_assert(expected_text != MAP_FAILED);
    screen = expected_text +
             (ntohl(expected_text[HEADER_BYTES]) + ntohl(expected_text[COLORS]) * COLOR_BYTES) / sizeof *expected_text;
    close(file);
}

static void start_server(void)
{
    assert_status(run_shell("command -v Xvfb xdotool && cp '%s' scene.dp2s", SCENE), 0);
    int pipe_fds[2];
    char command[256], display[16] = ":";
    ck_assert_int_eq(pipe(pipe_fds), 0);
    snprintf(
        command, sizeof command,
        "exec Xvfb -displayfd %d -screen 0 %dx%dx24 -dpi 96 -fbdir . -nocursor -noreset -nolisten tcp 2> server.log",
        pipe_fds[1], WIDTH, HEIGHT);
    server = spawn_command(command);
    close(pipe_fds[1]);
    for (char *next = display + 1; *(next - 1) != '\n'; next++)
        ck_assert_int_eq(read(pipe_fds[0], next, 1), 1);
    display[strcspn(display, "\n")] = 0;
    setenv("DISPLAY", display, 1);
    setenv("SDL_VIDEODRIVER", "x11", 1);
    setenv("SDL_RENDER_DRIVER", "software", 1);
    setenv("SDL_FRAMEBUFFER_ACCELERATION", "0", 1);
    setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", 1);
    map_screen();
    ck_assert_int_eq(SDL_Init(SDL_INIT_VIDEO), 0);
}

static void stop_server(void)
{
    SDL_Quit();
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
}

static const char *get_title(void)
{
    return run_shell("xdotool search --onlyvisible --name ' - dp2$' getwindowname").out;
}

static bool has_title(const char *prefix)
{
    char expected_title[128];
    snprintf(expected_title, sizeof expected_title, "%s - dp2\n", prefix);
    return !strcmp(get_title(), expected_title);
}

static void press_keys(const char *keys)
{
    assert_status(run_shell("xdotool key %s", keys), 0);
}

static void type_text(const char *text)
{
    assert_status(run_shell("xdotool type '%s'", text), 0);
}

static void start_player(const char *arguments, const char *first_title)
{
    char command[256];
    snprintf(command, sizeof command, "exec \"$BUILD/dp2\" play %s 2> messages", arguments);
    player = spawn_command(command);
    wait_until(has_title(first_title));
    assert_status(run_shell("xdotool search --onlyvisible --name ' - dp2$' windowfocus --sync"), 0);
}

static int quit_player(void)
{
    int status;
    press_keys("q");
    ck_assert_int_eq(waitpid(player, &status, 0), player);
    ck_assert_msg(WIFEXITED(status) && WEXITSTATUS(status) != 1, "%s", run_shell("cat messages").out);
    return WEXITSTATUS(status);
}

/* Returns the bounding box of colour `rgb` on the screen, ignoring short runs such as a swatch. The box is empty if
 * there is no such run. */
static SDL_Rect find_color_bounds(uint32_t rgb)
{
    enum { MIN_RUN_LENGTH = 16 };
    SDL_Rect bounds = {0};
    for (int y = 0; y < HEIGHT; y += 2) {
        for (int x = 0, run = 0; x < WIDTH; x++) {
            run = (screen[y * WIDTH + x] & 0xffffff) == rgb ? run + 1 : 0;
            if (run > MIN_RUN_LENGTH)
                SDL_UnionRect(&bounds, &(SDL_Rect){x + 1 - run, y, run, 2}, &bounds);
        }
    }
    return bounds;
}

static bool is_color_visible(uint32_t rgb)
{
    return find_color_bounds(rgb).w > 0;
}

static void click_color(uint32_t rgb)
{
    wait_until(is_color_visible(rgb));
    SDL_Rect bounds = find_color_bounds(rgb);
    assert_status(run_shell("xdotool mousemove %d %d click 1", bounds.x + bounds.w / 2, bounds.y + bounds.h / 2), 0);
}

static bool list_contains(const char *expected_text)
{
    press_keys("ctrl+c");
    char *text = SDL_GetClipboardText();
    bool found = strstr(text, expected_text);
    SDL_free(text);
    return found;
}

START_TEST(viewer_plays_steps_and_resizes)
{
    start_player("scene.dp2s", "scene.dp2s, frame 2");
    wait_until(is_color_visible(0x404040));
    press_keys("Left");
    wait_until(has_title("scene.dp2s, frame 1") && is_color_visible(0x202020) && !is_color_visible(0x404040));
    press_keys("Home");
    wait_until(has_title("scene.dp2s, frame 0") &&
               find_color_bounds(0xff4000).w == 320); /* half of ten times the size */
    assert_status(run_shell("xdotool search --onlyvisible --name ' - dp2$' windowsize 512 700"), 0);
    wait_until(find_color_bounds(0xff4000).w == 256);
    press_keys("l space");
    wait_until(has_title("scene.dp2s (playing)"));
    press_keys("l");
    wait_until(has_title("scene.dp2s, frame 2") && is_color_visible(0x404040));
    ck_assert_int_eq(quit_player(), 0);
}
END_TEST

START_TEST(a_click_leads_to_the_rejecting_state)
{
    start_player("scene.dp2s --frame 0", "scene.dp2s, frame 0");
    click_color(0x123456);
    wait_until(list_contains("Draw 2.0  stencil: (ref 2 & ff) EQUAL (1 & ff) failed, KEEP"));
    press_keys("1 Down Down Down Down Down Down");
    wait_until(has_title("scene.dp2s, frame 0, draw 2") && is_color_visible(0xff0000) && !is_color_visible(0x123456));
    press_keys("ctrl+f");
    type_text("stencilref");
    wait_until(list_contains("STENCILREF  2"));
    press_keys("Return End e 1 Return");
    wait_until(is_color_visible(0x0040ff) &&
               list_contains("STENCILREF  1")); /* the whole frame, in which draw 7 adds green */
    press_keys("x");
    wait_until(is_color_visible(0xff4000));
    press_keys("ctrl+z");
    wait_until(is_color_visible(0x0040ff));
    press_keys("v g Escape F6");
    wait_until(has_title("scene.dp2s, frame 0") && is_color_visible(0xff0000) &&
               list_contains("RENDERSTATE  STENCILENABLE=TRUE"));
    ck_assert_int_eq(quit_player(), 0);
}
END_TEST

static uint32_t hash_status_bar(void)
{
    uint32_t hash = 0;
    for (int i = (HEIGHT - 20) * WIDTH; i < HEIGHT * WIDTH; i++)
        hash = hash * 31 + screen[i];
    return hash;
}

/* A single motion event must update the status bar. */
START_TEST(the_status_bar_follows_the_mouse)
{
    assert_status(run_shell("xdotool mousemove 5 300"), 0);
    start_player("scene.dp2s --frame 0", "scene.dp2s, frame 0");
    wait_until(is_color_visible(0x123456));
    SDL_Rect bounds = find_color_bounds(0x123456);
    uint32_t before = hash_status_bar();
    assert_status(run_shell("xdotool mousemove %d %d", bounds.x + bounds.w / 2, bounds.y + bounds.h / 2), 0);
    wait_until(hash_status_bar() != before);
    ck_assert_int_eq(quit_player(), 0);
}
END_TEST

START_TEST(keys_control_views_searches_and_traces)
{
    start_player("scene.dp2s --draw 1", "scene.dp2s, frame 0, draw 1");
    press_keys("b b");
    wait_until(is_color_visible(0xe6394a)); /* stencil 1 */
    press_keys("B B slash");
    type_text("dead-handle");
    press_keys("Return d");
    wait_until(has_title("scene.dp2s, frame 1, draw 2") && is_color_visible(0x00ffff));
    press_keys("d");
    click_color(0x663300);
    wait_until(list_contains("Draw 3."));
    press_keys("1 End Return");
    wait_until(list_contains("step 2  mul r1, r0, c1"));
    press_keys("6");
    wait_until(list_contains("39.5      39.5      0.5"));
    press_keys("ctrl+s question");
    wait_until(!is_color_visible(0x663300));
    press_keys("Escape");
    wait_until(is_color_visible(0x663300));
    assert_status(run_shell("dp2 render scene.dp2s --frames 1 --draw 3 -o out && cmp out/*.png scene-frame1-draw3.png"),
                  0);
    ck_assert_int_eq(quit_player(), 0);
}
END_TEST

START_TEST(a_corrupt_capture_plays_up_to_the_error)
{
    assert_status(run_shell("sed '/^CREATEPIXELSHADER/i record \"JUNK\" { 0 }' scene.dp2s > bad.dp2s"), 0);
    start_player("bad.dp2s", "bad.dp2s, frame 1, draw 2");
    wait_until(is_color_visible(0x00ffff));
    press_keys("Tab F6");
    wait_until(list_contains("JUNK"));
    press_keys("F");
    wait_until(has_title("bad.dp2s, frame 0, draw 2") && is_color_visible(0xff0000));
    ck_assert_int_eq(quit_player(), 2);
}
END_TEST

static void move_mouse(int x, int y)
{
    assert_status(run_shell("xdotool mousemove %d %d", x, y), 0);
}

enum { SCREENSHOT_COUNT = 4 };
static uint32_t screenshots[SCREENSHOT_COUNT][WIDTH * HEIGHT];

/* Counts the pixels of the screen with a channel that differs from `expected` by more than blending's rounding. */
static int count_differing_pixels(const uint32_t *expected)
{
    enum { TOLERANCE = 4 };
    int count = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        uint32_t actual = screen[i];
        bool differs = false;
        for (int shift = 0; shift < 24 && actual != expected[i]; shift += 8)
            differs |= abs((int)(actual >> shift & 0xff) - (int)(expected[i] >> shift & 0xff)) > TOLERANCE;
        count += differs;
    }
    return count;
}

static bool matches_screenshot(int index)
{
    return count_differing_pixels(screenshots[index]) == 0;
}

/* Returns true if the screen was stable while it was copied. */
static bool take_screenshot(int index)
{
    memcpy(screenshots[index], screen, sizeof screenshots[index]);
    SDL_Delay(POLL_INTERVAL_MS);
    return matches_screenshot(index);
}

/* Moves the mouse, zooms and resets the device under the renderer that `environment` selects. The reference run takes
 * a screenshot after each step, and any other run must match them. */
static void exercise_renderer(const char *environment, const char *expected_renderer, bool is_reference)
{
    /* To fit, 1600%, 100% and 400%. */
    static const char *const zoom_keys[SCREENSHOT_COUNT] = {"0", "plus", "minus minus minus minus", "plus plus"};
    char command[512];
    snprintf(command, sizeof command,
             "exec env %s \"$BUILD/tests/frontends/viewer/logging_viewer\" scene.dp2s 2> messages", environment);
    move_mouse(WIDTH / 2, HEIGHT - 5);
    player = spawn_command(command);
    wait_until(has_title("scene.dp2s, frame 1, draw 1") && is_color_visible(0x202020));
    assert_status(run_shell("xdotool search --onlyvisible --name ' - dp2$' windowfocus --sync"), 0);
    assert_status(run_shell("grep 'Created renderer: %s$' messages || ! cat messages >&2", expected_renderer), 0);
    uint32_t idle_hash = hash_status_bar();
    for (int i = 0; i < SCREENSHOT_COUNT; i++) {
        if (i == SCREENSHOT_COUNT - 1 && !is_reference)
            kill(player, SIGUSR1);
        press_keys(zoom_keys[i]);
        /* The status bar shows the pixel under the mouse once all earlier input has been handled. */
        move_mouse(630, 380);
        wait_until(hash_status_bar() != idle_hash);
        wait_until(is_reference ? take_screenshot(i) : matches_screenshot(i));
        move_mouse(WIDTH / 2, HEIGHT - 5);
        wait_until(hash_status_bar() == idle_hash);
    }
    ck_assert_int_eq(quit_player(), 0);
}

/* Mesa is not instrumented, and leaks when it is unloaded. The software run checks the viewer for leaks and races. */
#define MESA_ENVIRONMENT \
    "LIBGL_ALWAYS_SOFTWARE=1 MESA_SHADER_CACHE_DISABLE=true LSAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=report_bugs=0"

START_TEST(every_renderer_shows_the_same_window)
{
    exercise_renderer("", "software", true);
    exercise_renderer("-u SDL_RENDER_DRIVER -u SDL_FRAMEBUFFER_ACCELERATION " MESA_ENVIRONMENT, "opengl", false);
    /* Naming a renderer disables the batching that users get by default. */
    exercise_renderer("SDL_RENDER_DRIVER=opengles2 SDL_RENDER_BATCHING=1 " MESA_ENVIRONMENT, "opengles2", false);
    exercise_renderer("SDL_RENDER_BATCHING=1", "software", false);
}
END_TEST

static void play_slow_frame(const char *options, const char *first_title)
{
    char arguments[128];
    assert_status(run_shell("cp \"$SOURCE/tests/frontends/viewer/slow-frame.dp2s\" slow.dp2s"), 0);
    snprintf(arguments, sizeof arguments, "slow.dp2s --max-work none %s", options);
    start_player(arguments, first_title);
}

static const char *const thread_options[] = {"--threads 1", "--threads 3"};

START_TEST(a_long_draw_can_be_stopped_and_closed)
{
    play_slow_frame(thread_options[_i], "slow.dp2s (playing)");
    wait_until(is_color_visible(0x00c000));
    press_keys("Escape");
    wait_until(has_title("slow.dp2s, frame 0") && is_color_visible(0x00c000));
    press_keys("space");
    wait_until(has_title("slow.dp2s (playing)"));
    press_keys("space");
    wait_until(has_title("slow.dp2s, frame 0") && is_color_visible(0x00c000));
    press_keys("Right");
    wait_until(has_title("slow.dp2s, frame 0 (working)"));
    press_keys("Escape");
    wait_until(has_title("slow.dp2s, frame 0"));
    press_keys("Tab");
    wait_until(find_color_bounds(0x00c000).x > WIDTH / 6 && has_title("slow.dp2s, frame 0"));
    click_color(0x00c000); /* the history is replayed from the restored state */
    wait_until(list_contains("color ff00c000") && has_title("slow.dp2s, frame 0"));
    press_keys("End");
    wait_until(has_title("slow.dp2s, frame 0 (working)"));
    ck_assert_int_eq(quit_player(), 0);
}
END_TEST

START_TEST(a_stop_before_the_first_image_leaves_the_window_usable)
{
    play_slow_frame("--frame 1", "slow.dp2s (working)");
    press_keys("Escape");
    wait_until(has_title("slow.dp2s"));
    press_keys("Home");
    wait_until(has_title("slow.dp2s, frame 0") && is_color_visible(0x00c000));
    ck_assert_int_eq(quit_player(), 0);
}
END_TEST

/* The draw fails the depth test tile by tile, which is fast, but the mip level overlay observes each fragment. */
START_TEST(a_stopped_overlay_is_not_shown_or_restarted)
{
    uint32_t tinted_rgb = blend_over(0x0000c0, 0x403090ff) & 0xffffff; /* by the viewport overlay */
    assert_status(run_shell("sed 's/0x41000000/0x40004000/; s/^context.*/surface 2 512 512 D16; & depth=2/;"
                            "s/^CLEAR color=0xff0000c0/& depth=0; RENDERSTATE ZENABLE=1/' "
                            "\"$SOURCE/tests/frontends/viewer/slow-frame.dp2s\" > hidden.dp2s"),
                  0);
    start_player("hidden.dp2s --frame 1 --max-work none", "hidden.dp2s, frame 1");
    press_keys("O O");
    wait_until(is_color_visible(tinted_rgb) && has_title("hidden.dp2s, frame 1"));
    press_keys("O");
    wait_until(has_title("hidden.dp2s, frame 1 (working)"));
    press_keys("o O"); /* requests the overlay again while it is in progress */
    press_keys("Escape");
    wait_until(has_title("hidden.dp2s, frame 1"));
    wait_until(!is_color_visible(tinted_rgb) && !is_color_visible(0x0000c0));
    press_keys("o o o");
    wait_until(has_title("hidden.dp2s, frame 1") && is_color_visible(0x0000c0));
    ck_assert_int_eq(quit_player(), 0);
}
END_TEST

static const int stop_signals[] = {SIGINT, SIGTERM};

START_TEST(a_signal_ends_a_long_draw)
{
    int status;
    signal(SIGINT, SIG_DFL); /* a background job inherits SIG_IGN */
    play_slow_frame("--frame 1", "slow.dp2s (working)");
    kill(player, stop_signals[_i]);
    ck_assert_int_eq(waitpid(player, &status, 0), player);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == stop_signals[_i]);
}
END_TEST

/* Saves the image in the window, and asserts the pixel at `index` of the file that appears at `path`. */
static void assert_saved_pixel(const char *path, size_t index, uint32_t expected_argb)
{
    struct image image = {0};
    press_keys("ctrl+s");
    wait_until(image_read_png(&image, path, &(struct dp2_error){0}));
    ck_assert_uint_eq(image.pixels[index], expected_argb);
    image_free(&image);
}

START_TEST(save_keeps_alpha_and_existing_files)
{
    assert_status(
        run_shell("cp \"$SOURCE/tests/frontends/viewer/alpha.dp2s\" . && echo kept > alpha-frame0-draw0.png && "
                  "ln -s missing alpha-frame0-draw0-2.png"),
        0);
    start_player("alpha.dp2s --draw 0", "alpha.dp2s, frame 0, draw 0");
    assert_saved_pixel("alpha-frame0-draw0-3.png", 0, 0x40804020);
    assert_status(run_shell("grep -x kept alpha-frame0-draw0.png && test -L alpha-frame0-draw0-2.png"), 0);
    press_keys("d d");
    wait_until(has_title("alpha.dp2s, frame 0, draw 1"));
    assert_saved_pixel("alpha-frame0-draw1.png", 63, 0xff123456); /* as presented */
    click_color(0xd0e0f0);                                        /* in the thumbnail */
    wait_until(!is_color_visible(0x123456));
    assert_saved_pixel("alpha-frame0-surface3-level0.png", 0, 0x00102030);
    assert_saved_pixel("alpha-frame0-surface3-level0-2.png", 2, 0x8090a0b0);
    ck_assert_int_eq(quit_player(), 0);
}
END_TEST

static const char *const calls_that_draw_nothing[] = {"CLEAR color=0; result WASSTILLDRAWING",
                                                      "call context=9; CLEAR color=0"};

/* End goes to the last frame that the background count found. */
START_TEST(a_skipped_call_adds_no_frame)
{
    assert_status(run_shell("echo 'dp2s 1; surface 1 64 64; context 1 version=9 target=1; CLEAR color=0xff00c000; flip;"
                            "CLEAR color=0xff0000c0; flip; %s' > skipped.dp2s",
                            calls_that_draw_nothing[_i]),
                  0);
    start_player("skipped.dp2s --frame 0", "skipped.dp2s, frame 0");
    wait_until((press_keys("End"), has_title("skipped.dp2s, frame 1")));
    quit_player();
}
END_TEST

static int run_viewer(void *reader)
{
    return viewer_run(&(struct viewer_options){"scene.dp2s", reader}, &(struct dp2_error){0}) != NULL;
}

static void drop_file(const char *path)
{
    SDL_PushEvent(&(SDL_Event){.drop = {.type = SDL_DROPFILE, .file = SDL_strdup(path)}});
} // NOLINT(clang-analyzer-unix.Malloc): the receiver of the event frees the path

/* xdotool cannot drop a file, so the viewer runs in the test process. */
START_TEST(a_dropped_file_opens)
{
    assert_status(run_shell("sed '/^# Frame 1/,$d' scene.dp2s > 'one frame.dp2s'"), 0);
    struct capture_reader *reader = capture_open("scene.dp2s", NULL, &(struct dp2_error){0});
    SDL_Thread *window = SDL_CreateThread(run_viewer, "window", reader);
    wait_until(has_title("scene.dp2s, frame 2"));
    drop_file("missing.dp2");
    drop_file("one frame.dp2s");
    wait_until(has_title("one frame.dp2s, frame 0") && is_color_visible(0x123456));
    SDL_PushEvent(&(SDL_Event){.type = SDL_QUIT});
    int failed;
    SDL_WaitThread(window, &failed);
    ck_assert(!failed);
    capture_close(reader);
}
END_TEST

START_TEST(a_missing_display_or_file_is_an_error)
{
    struct shell_result run =
        run_shell("env -u DISPLAY -u WAYLAND_DISPLAY -u SDL_VIDEODRIVER -u XDG_RUNTIME_DIR dp2 play scene.dp2s");
    assert_status(run, 2);
    assert_contains(run.err, "cannot open a window");
    assert_status(run_shell("dp2 play missing.dp2"), 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_server, stop_server);
    tcase_add_test(tests, viewer_plays_steps_and_resizes);
    tcase_add_test(tests, a_click_leads_to_the_rejecting_state);
    tcase_add_test(tests, the_status_bar_follows_the_mouse);
    tcase_add_test(tests, keys_control_views_searches_and_traces);
    tcase_add_test(tests, a_corrupt_capture_plays_up_to_the_error);
    tcase_add_test(tests, every_renderer_shows_the_same_window);
    tcase_add_loop_test(tests, a_long_draw_can_be_stopped_and_closed, 0, SDL_arraysize(thread_options));
    tcase_add_test(tests, a_stop_before_the_first_image_leaves_the_window_usable);
    tcase_add_test(tests, a_stopped_overlay_is_not_shown_or_restarted);
    tcase_add_loop_test(tests, a_signal_ends_a_long_draw, 0, SDL_arraysize(stop_signals));
    tcase_add_test(tests, save_keeps_alpha_and_existing_files);
    tcase_add_loop_test(tests, a_skipped_call_adds_no_frame, 0, SDL_arraysize(calls_that_draw_nothing));
    tcase_add_test(tests, a_dropped_file_opens);
    tcase_add_test(tests, a_missing_display_or_file_is_an_error);
}
