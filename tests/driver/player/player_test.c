/* Stepping, seeking, hooks and forced states. */
#include "driver/script.h"
#include "state_text.h"

#include <stdlib.h>

#define FRAME_COUNT 12L
#define DRAWS_PER_FRAME 3L

/* Each draw adds 1 to the blue channel of two pixels, and nothing is cleared, so blue counts the executed draws. */
static void add_counting_frames(struct script *script)
{
    script_add(script, "surface 1 64 64; context 1 version=9 target=1; RENDERSTATE ALPHABLENDENABLE=1 DESTBLEND=ONE");
    script_add(script, "SETVERTEXSHADERDECL XYZRHW|DIFFUSE; SETSTREAMSOURCEUM 0 20; call");
    script_add(script, "vertices XYZRHW|DIFFUSE { 0 0 0 1 1; 1 0 0 1 1 }");
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        script_add(script, "DRAWPRIMITIVE POINTLIST 0 2; result WASSTILLDRAWING");
        script_add(script,
                   "DRAWPRIMITIVE { POINTLIST 0 2; POINTLIST 0 2 }; RENDERSTATE ALPHAREF=%d; POINTS { 1 0; 1 1 }",
                   frame);
        script_add(script, frame + 1 < FRAME_COUNT ? "flip" : "note \"no flip\"");
    }
}

static int read_draw_count(struct script *script, uint32_t x)
{
    return driver_get_presented_surface(script->driver) ? (int)(read_presented_pixel(script->driver, x, 0) & 0xFF) : 0;
}

START_TEST(frames_end_at_each_flip_and_at_the_end)
{
    struct script script = {0};
    add_counting_frames(&script);
    script_start(&script);
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        ck_assert_int_eq(player_play_frame(script.player), PLAYER_REACHED);
        ck_assert_int_eq(driver_get_location(script.driver).frame, frame);
        ck_assert_int_eq(read_draw_count(&script, 0), (frame + 1) * DRAWS_PER_FRAME);
    }
    ck_assert_int_eq(player_play_frame(script.player), PLAYER_END);
    ck_assert_int_eq(player_seek(script.player, &(struct player_seek_target){PLAYER_DRAW, 2, DRAWS_PER_FRAME}),
                     PLAYER_NOT_FOUND);
    ck_assert(player_is_at_frame_end(script.player) && driver_get_location(script.driver).frame == 2);
    ck_assert_int_eq(player_seek(script.player, &(struct player_seek_target){PLAYER_FRAME_END, FRAME_COUNT}),
                     PLAYER_END);
    script_free(&script);
}
END_TEST

/* Snapshot limits: none, a few, all, and more than fit in the memory budget. */
static const struct {
    uint64_t snapshot_bytes, limit_bytes;
} memory_configurations[] = {{0, UINT64_MAX}, {400000, UINT64_MAX}, {UINT64_MAX, UINT64_MAX}, {UINT64_MAX, 0}};

static uint64_t find_min_playback_budget(struct script *script)
{
    struct hal_budget *budget = script->options.driver.device.budget;
    for (budget->limit_bytes = 1 << 16;; budget->limit_bytes += 1 << 16) {
        script_start(script);
        if (script->player && script_play(script) == PLAYER_END)
            return budget->limit_bytes;
    }
}

START_TEST(seeking_matches_sequential_playback)
{
    struct hal_budget budget = {memory_configurations[_i].limit_bytes};
    struct script script = {.options.driver.device.budget = &budget};
    add_counting_frames(&script);
    if (!budget.limit_bytes)
        budget.limit_bytes = find_min_playback_budget(&script) + 300000;
    script.options.max_snapshot_bytes = memory_configurations[_i].snapshot_bytes;
    script_start(&script);
    unsigned seed = 1;
    for (int i = 0; i < 200; i++) {
        struct player_seek_target target = {rand_r(&seed) % (PLAYER_PRIMITIVE + 1), rand_r(&seed) % FRAME_COUNT,
                                            .primitive_count = 1};
        target.draw = rand_r(&seed) % DRAWS_PER_FRAME;
        int draws_in_frame = target.kind == PLAYER_FRAME_START ? 0
                             : target.kind == PLAYER_FRAME_END ? (int)DRAWS_PER_FRAME
                                                               : (int)target.draw + 1;
        ck_assert_int_eq(player_seek(script.player, &target), PLAYER_REACHED);
        ck_assert_int_eq(read_draw_count(&script, 0), target.frame * DRAWS_PER_FRAME + draws_in_frame);
        ck_assert_int_eq(read_draw_count(&script, 1),
                         target.frame * DRAWS_PER_FRAME + draws_in_frame - (target.kind == PLAYER_PRIMITIVE));
        if (i % 16 == 0)
            player_add_bookmark(script.player);
    }
    ck_assert_str_eq(script.identifiers, "");
    script_free(&script);
}
END_TEST

START_TEST(every_step_is_seekable)
{
    struct script stepped = {0}, seeking = {.options.max_snapshot_bytes = UINT64_MAX};
    add_counting_frames(&stepped);
    add_counting_frames(&seeking);
    script_start(&stepped);
    script_start(&seeking);
    int previous_draw_count = 0;
    while (player_step(stepped.player) == PLAYER_REACHED && player_get_record(stepped.player)) {
        struct driver_location location = driver_get_location(stepped.driver);
        int draw_count = read_draw_count(&stepped, 1);
        struct player_seek_target target = {draw_count > previous_draw_count ? PLAYER_DRAW
                                            : location.in_token              ? PLAYER_TOKEN
                                                                             : PLAYER_RECORD,
                                            location.frame, location.draw, .offset = location.offset,
                                            .record = location.record};
        previous_draw_count = draw_count;
        ck_assert_int_eq(player_seek(seeking.player, &target), PLAYER_REACHED);
        struct driver_location seek_location = driver_get_location(seeking.driver);
        ck_assert(seek_location.record == location.record && seek_location.offset == location.offset &&
                  seek_location.item == location.item);
        ck_assert_int_eq(read_draw_count(&seeking, 1), draw_count);
        player_play_frame(seeking.player);
    }
    ck_assert_int_eq(previous_draw_count, FRAME_COUNT * DRAWS_PER_FRAME);
    script_free(&stepped);
    script_free(&seeking);
}
END_TEST

static void modify_draw(void *user, struct driver_event *event)
{
    static const struct driver_forced_state forced_dest_blend = {.state = DP2_RS_DESTBLEND, .value = DP2_BLEND_ZERO};
    if (event->kind != DRIVER_DRAW)
        return;
    ++*(int *)user;
    event->skip = event->location.frame == 2;
    if (event->location.frame == 1 && event->location.draw == 0) {
        event->draw.forced_states = &forced_dest_blend;
        event->draw.forced_state_count = 1;
    }
    if (event->location.frame == 3)
        event->draw.primitive_limit = 1;
}

START_TEST(hooks_skip_truncate_and_modify_draws)
{
    struct script script = {.options.max_snapshot_bytes = UINT64_MAX};
    add_counting_frames(&script);
    script_start(&script);
    const struct player_seek_target target = {PLAYER_FRAME_END, 3};
    int draw_count = 0;
    player_seek(script.player, &target);
    driver_set_hooks(script.driver, &(struct driver_hooks){.before = modify_draw, .user = &draw_count});
    player_invalidate(script.player, 1);
    player_seek(script.player, &target);
    ck_assert_int_eq(draw_count, 3 * DRAWS_PER_FRAME);
    ck_assert_int_eq(read_draw_count(&script, 0), 2 * DRAWS_PER_FRAME);
    ck_assert_int_eq(read_draw_count(&script, 1), DRAWS_PER_FRAME);
    script_free(&script);
}
END_TEST

START_TEST(state_origin_records_token_location)
{
    struct script script = {0};
    add_counting_frames(&script);
    script_start(&script);
    player_seek(script.player, &(struct player_seek_target){PLAYER_DRAW, 4, 0});
    const struct driver_context *context = driver_get_current_context(script.driver);
    const struct driver_state *state = driver_get_state(context);
    const struct driver_location *origin = driver_get_state_origin(context, &state->render[DP2_RS_ALPHAREF]);
    ck_assert(origin->frame == 3 && origin->draw == 2 && origin->offset == 28);
    ck_assert_int_eq(driver_get_state_origin(context, &state->render[DP2_RS_DESTBLEND])->item, 1);
    ck_assert_int_eq(driver_get_state_origin(context, &state->streams[0].stride)->opcode, DP2_OP_SETSTREAMSOURCEUM);
    ck_assert_ptr_null(driver_get_state_origin(context, &state->streams[0].frequency));
    script_free(&script);
}
END_TEST

START_TEST(gamma_ramp_applies_to_presented_frame)
{
    struct script script = {0};
    script_add(&script, "surface 1 1 1 { 0x00010203 }; gamma { 0 0x4000 0*256 0x50ff 0*256 0x6000 0*252 }; flip 1");
    script_start(&script);
    player_play_frame(script.player);
    ck_assert_uint_eq(read_presented_pixel(script.driver, 0, 0), 0xFF405060);
    script_free(&script);
}
END_TEST

/* With no forced state, the result is level 0's red texel modulated by a texture factor of 0.5. */
static const struct {
    const char *text;
    uint32_t argb;
} forced_state_cases[] = {
    {"ZBIAS=0", 0xFF800000},
    {" texturefactor = 0xff404040 ", 0xFF400000},
    {"COLOROP[1]=DISABLE", 0xFFFF0000},
    {"MIPFILTER=POINT", 0xFF008000},
    {"MIPFILTER=1", 0xFF800000},
    {"MipFilter=1", 0xFF008000},
    {"ClampX[0]=CLAMP_BORDER", 0},
    {"TEXTUREMIN=MIPNEAREST", 0xFF008000},
};

START_TEST(forced_state_overrides_stream)
{
    struct driver_forced_state forced_state;
    struct dp2_error error;
    ck_assert_msg(state_parse_assignment(forced_state_cases[_i].text, &forced_state, &error), "%s", error.message);
    struct script script = {.options.driver = {.forced_states = &forced_state, .forced_state_count = 1}};
    script_add(&script,
               "surface 1 1 1; surface 2 2 2 levels=2 { 0xffff0000*4 }; data 2 level=1 { 0xff00ff00 }\n"
               "context 1 version=7 target=1; RENDERSTATE TEXTUREFACTOR=0xff808080\n"
               "TEXTURESTAGESTATE TEXTUREMAP=2 MIPFILTER=NONE 1 COLOROP=MODULATE COLORARG1=TFACTOR\n"
               "quad 0,0,1,1 uv=4,4,8,8; expect color 0,0 %u",
               forced_state_cases[_i].argb);
    script_run(&script);
}
END_TEST

START_TEST(invalid_forced_state_reports_error)
{
    static const char *const cases[][2] = {
        {"ZFUNC", "expected NAME=VALUE"},    {"ZFUNK=1", "'ZFUNK'"},
        {"ZFUNC=LOTS", "LESSEQUAL"},         {"ZFUNC[0]=LESS", "no stage"},
        {"COLOROP[16]=ADD", "0 to 15"},      {"PerfMip=16", "0 to 15"},
        {"LODBias=40", "-32 to 31.99"},      {"ZFUNC=LESS ALWAYS", "expected"},
        {"FilterMode=x", "BLEND, MIN, MAX"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        struct driver_forced_state forced_state;
        struct dp2_error error = {0};
        ck_assert_msg(!state_parse_assignment(cases[i][0], &forced_state, &error) && strstr(error.message, cases[i][1]),
                      "%s: %s", cases[i][0], error.message);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, frames_end_at_each_flip_and_at_the_end);
    tcase_add_loop_test(tests, seeking_matches_sequential_playback, 0, COUNT(memory_configurations));
    tcase_add_test(tests, every_step_is_seekable);
    tcase_add_test(tests, hooks_skip_truncate_and_modify_draws);
    tcase_add_test(tests, state_origin_records_token_location);
    tcase_add_test(tests, gamma_ramp_applies_to_presented_frame);
    tcase_add_loop_test(tests, forced_state_overrides_stream, 0, COUNT(forced_state_cases));
    tcase_add_test(tests, invalid_forced_state_reports_error);
}
