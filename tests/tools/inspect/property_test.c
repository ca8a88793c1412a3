/* On seeded random captures, the inspector's results equal those of sequential playback. */
#include "fixture.h"

#include <stdlib.h>

enum { TARGET_SIZE = 48, FRAMES = 5, DRAWS = 10, SEEDS = 16 };

static unsigned short seed[3];

static unsigned get_random_below(unsigned limit)
{
    return (unsigned)nrand48(seed) % limit;
}

static void write_draw(FILE *out)
{
    static const struct {
        const char *name;
        unsigned first, count;
    } states[] = {
        {"ZFUNC", 2, 7},      {"ZWRITEENABLE", 0, 2},     {"STENCILENABLE", 0, 2},     {"STENCILFUNC", 1, 8},
        {"STENCILREF", 0, 3}, {"STENCILPASS", 1, 8},      {"STENCILZFAIL", 1, 8},      {"ALPHATESTENABLE", 0, 2},
        {"ALPHAFUNC", 2, 7},  {"ALPHAREF", 0, 256},       {"ALPHABLENDENABLE", 0, 2},  {"SRCBLEND", 1, 11},
        {"DESTBLEND", 1, 10}, {"BLENDOP", 1, 5},          {"CULLMODE", 1, 3},          {"DITHERENABLE", 0, 2},
        {"FOGENABLE", 0, 2},  {"COLORWRITEENABLE", 9, 7}, {"SCISSORTESTENABLE", 0, 2}, {"SRGBWRITEENABLE", 0, 2}};
    for (int i = 0; i < 4; i++) {
        unsigned state = get_random_below(sizeof states / sizeof *states);
        fprintf(out, "RENDERSTATE %s=%u\n", states[state].name,
                states[state].first + get_random_below(states[state].count));
    }
    unsigned texture = get_random_below(2) * 3;
    fprintf(out, "TEXTURESTAGESTATE 0 TEXTUREMAP=%u MAGFILTER=%u\nvertices XYZRHW|DIFFUSE|TEX1 {\n", texture,
            1 + get_random_below(2));
    for (int vertex = 0; vertex < 9; vertex++) {
        for (int i = 0; i < 2; i++)
            fprintf(out, "%f ", erand48(seed) * TARGET_SIZE * 2 - TARGET_SIZE / 2.0);
        for (int i = 0; i < 5; i++)
            i == 2 ? fprintf(out, "0x%08x ", (uint32_t)jrand48(seed)) : fprintf(out, "%f ", 0.1 + 0.8 * erand48(seed));
        fputc('\n', out);
    }
    fputs("}\nTRIANGLELIST\n", out);
}

/* Each frame depends on the previous one, so an incorrect seek changes pixels. */
static void write_capture(unsigned seed_index)
{
    static const char *const targets[] = {"A8R8G8B8", "X8R8G8B8",    "R5G6B5",        "A1R5G5B5",
                                          "A4R4G4B4", "A2R10G10B10", "A16B16G16R16F", "X8R8G8B8 samples=4"};
    memcpy(seed, (unsigned short[]){1, 2, (unsigned short)seed_index}, sizeof seed);
    enter_temporary_directory();
    FILE *out = fopen("random.dp2s", "w");
    ck_assert_ptr_nonnull(out);
    fprintf(out, "surface 1 %d %d %s\nsurface 2 %d %d D24S8 samples=%d\n", TARGET_SIZE, TARGET_SIZE,
            targets[seed_index % 8], TARGET_SIZE, TARGET_SIZE, seed_index % 8 == 7 ? 4 : 1);
    fputs("surface 3 2 2\ncontext 1 version=9 target=1 depth=2\nSETSCISSORRECT 5,7,40,30\nCLEAR color=0x80402010\n",
          out);
    for (int frame = 0; frame < FRAMES; frame++) {
        fprintf(out, "data 3 { 0x%08x 0xffffffff 0x80ff8000 0x2000ffff }\n", (uint32_t)jrand48(seed));
        fprintf(out, "CLEAR color=0x%08x { 0,0,%u,30 }\n", (uint32_t)jrand48(seed), 10 * (unsigned)frame);
        for (int draw = 0; draw < DRAWS; draw++) {
            write_draw(out);
            if (frame % 2 && draw == DRAWS / 2 && seed_index % 8 != 7)
                fputs("blit 1 0,0,30,30 1 9,5,39,35\n", out);
        }
        fputs("flip\n", out);
    }
    ck_assert_int_eq(fclose(out), 0);
}

/* After each draw, and at the frame's end. */
static uint32_t expected_pixels[FRAMES][DRAWS + 1][TARGET_SIZE * TARGET_SIZE];

static void store_expected_pixels(void *driver, const struct driver_event *event)
{
    if (event->kind == DRIVER_DRAW)
        ck_assert(driver_read_argb(driver, driver_find_surface(driver, 0, 1),
                                   expected_pixels[event->location.frame][event->location.draw]));
}

static void play_sequentially(void)
{
    struct capture_reader *reference_reader = capture_open("random.dp2s", NULL, &(struct dp2_error){0});
    ck_assert_ptr_nonnull(reference_reader);
    struct player *player = player_create(reference_reader, &(struct player_options){0});
    struct driver *driver = player_get_driver(player);
    driver_set_hooks(driver, &(struct driver_hooks){.after = store_expected_pixels, .user = driver});
    for (int frame = 0; frame < FRAMES; frame++) {
        ck_assert_int_eq(player_play_frame(player), PLAYER_REACHED);
        ck_assert(driver_read_argb(driver, driver_get_presented_surface(driver), expected_pixels[frame][DRAWS]));
    }
    player_destroy(player);
    capture_close(reference_reader);
}

static void prepare_capture(unsigned seed_index)
{
    write_capture(seed_index);
    play_sequentially();
    open_capture("random.dp2s");
}

START_TEST(a_history_ends_in_the_rendered_pixel)
{
    prepare_capture(_i);
    struct pixel_history history = {0};
    size_t written = 0;
    for (int i = 0; i < 40; i++) {
        uint32_t frame = get_random_below(FRAMES), x = get_random_below(TARGET_SIZE), y = get_random_below(TARGET_SIZE);
        assert_succeeded(inspect_get_pixel_history(inspector, END_OF(frame), (struct pixel){x, y}, false, &history));
        for (const struct history_entry *entry = history.entries; entry && entry < history.entries + history.count;
             entry++) {
            bool is_last = entry + 1 == history.entries + history.count;
            if (is_last || (entry->in_draw && (entry[1].draw != entry->draw || !entry[1].in_draw)))
                ck_assert_uint_eq(entry->argb,
                                  expected_pixels[frame][is_last ? DRAWS : entry->draw][y * TARGET_SIZE + x]);
            written += entry->in_draw && !entry->failed_test;
        }
    }
    ck_assert_uint_gt(written, 0);
    history_free(&history);
}
END_TEST

START_TEST(seeking_and_observing_change_no_pixel)
{
    prepare_capture(_i);
    struct pixel_history history = {0};
    for (int i = 0; i < 60; i++) {
        uint32_t frame = get_random_below(FRAMES), draw = get_random_below(DRAWS + 1);
        struct player_seek_target position = draw < DRAWS ? *DRAW(frame, draw) : *END_OF(frame);
        if (draw < DRAWS && get_random_below(3) == 0)
            assert_succeeded(inspect_render_view(inspector,
                                                 &(struct player_seek_target){PLAYER_PRIMITIVE, frame, draw, 1},
                                                 &(struct view_params){0}, &view_image));
        if (get_random_below(3) == 0) {
            assert_succeeded(inspect_get_pixel_history(inspector, &position, (struct pixel){9, 9}, false, &history));
            history_free(&history);
        }
        assert_succeeded(inspect_render_view(
            inspector, &position,
            &(struct view_params){.overlay = get_random_below(OVERLAY_COUNT), .with_values = true}, &view_image));
        ck_assert_mem_eq(view_image.color.pixels, expected_pixels[frame][draw], sizeof expected_pixels[frame][draw]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, close_capture);
    tcase_add_loop_test(tests, a_history_ends_in_the_rendered_pixel, 0, SEEDS);
    tcase_add_loop_test(tests, seeking_and_observing_change_no_pixel, 0, SEEDS);
}
