/* Checks docs/coverage.md against the driver's tables, and those tables against rendered images. */
#include "dispatch/token_handlers.h"
#include "driver/script.h"

#include <fnmatch.h>

static bool cell_matches_name(char *cell, const char *name)
{
    char *rest;
    for (char *pattern = strtok_r(cell, " `", &rest); pattern; pattern = strtok_r(NULL, " `", &rest))
        if (!fnmatch(pattern, name, 0))
            return true;
    return false;
}

/* Asserts that exactly one row of `section` matches `name`, and that its status is a substring of `expected`. */
static void assert_status(const char *section, const char *name, const char *expected)
{
    FILE *page = fopen(ROOT "/docs/coverage.md", "r");
    ck_assert_ptr_nonnull(page);
    int row_count = 0;
    char line[1024], cell[1024], status[64];
    for (bool in_section = false; fgets(line, sizeof line, page);) {
        if (line[0] == '#')
            in_section = strstr(line, section);
        if (!in_section || sscanf(line, "| %1023[^|]| %63[^|]", cell, status) != 2 || !cell_matches_name(cell, name))
            continue;
        ck_assert_msg(strstr(expected, status), "%s has status '%s'; expected '%s'", name, status, expected);
        row_count++;
    }
    fclose(page);
    ck_assert_msg(row_count == 1, "%s is in %d rows; expected 1", name, row_count);
}

START_TEST(documented_token_status_matches_handlers)
{
    for (unsigned opcode = 0; opcode < 256; opcode++) {
        const struct dp2_token_info *info = &dp2_tokens[opcode];
        token_handler *function = drv_token_handlers[opcode];
        bool is_executed = info->name && !(info->flags & (DP2_TOKEN_RUNTIME_ONLY | DP2_TOKEN_RESPONSE));
        ck_assert_msg(!function == (!is_executed || opcode == DP2_OP_EXIT), "opcode %u %s", opcode,
                      function ? "has an unexpected handler" : "has no handler");
        if (info->name)
            assert_status("Tokens", info->name,
                          !is_executed                   ? "not executed "
                          : function == drv_ignore_token ? "no effect "
                                                         : "works ");
    }
}
END_TEST

static struct driver_forced_state make_forced_state(int index, uint32_t value)
{
    bool in_stage = index >= DP2_RS_COUNT;
    return (struct driver_forced_state){in_stage, .state = in_stage ? index - DP2_RS_COUNT : index, value};
}

static const struct dp2_state_info *get_state_info(struct driver_forced_state state)
{
    return (state.is_stage_state ? dp2_get_stage_state_info : dp2_get_render_state_info)(state.state);
}

/* The tessellator reads these at each draw, so they need no dirty flag. */
static bool is_tessellator_state(struct driver_forced_state state)
{
    if (state.is_stage_state)
        return state.state == DP2_TSS_DMAPOFFSET;
    return state.state == DP2_RS_PATCHEDGESTYLE || state.state == DP2_RS_DELETERTPATCH ||
           state.state == DP2_RS_POSITIONDEGREE || state.state == DP2_RS_NORMALDEGREE ||
           (state.state >= DP2_RS_MINTESSELLATIONLEVEL && state.state <= DP2_RS_ADAPTIVETESS_W);
}

START_TEST(documented_state_status_matches_dirty_flags)
{
    struct script script = {0};
    script_add(&script, "surface 3 1 1; context 1 version=9");
    for (int index = 0; index < DP2_RS_COUNT + DP2_TSS_COUNT; index++) {
        struct driver_forced_state states[] = {make_forced_state(index, 2), make_forced_state(index, 3)};
        if (!get_state_info(states[0]))
            continue;
        script_start(&script);
        script_play(&script);
        driver_set_forced_states(script.driver, states, COUNT(states));
        assert_status(states[0].is_stage_state ? "Stage states" : "Render states", get_state_info(states[0])->name,
                      driver_get_current_context(script.driver)->dirty || is_tessellator_state(states[0])
                          ? "works "
                          : "no effect ");
    }
    script_free(&script);
}
END_TEST

/* Points, lines and triangles of both windings, with many features enabled, so that most states affect the image. */
#define SCENE                                                                                                        \
    "surface 1 16 16 R5G6B5 samples=%d; surface 2 16 16 D24S8 samples=%d; context 1 version=7 target=1 depth=2\n"    \
    "surface 3 2 2 levels=2 { 0x80ff8040 0xc04080ff 0xff80ff80 0x40c0c0c0 }; property 3 SOURCE_KEY 0x80ff80\n"       \
    "RENDERSTATE CULLMODE=NONE ALPHABLENDENABLE=1 SRCBLEND=SRCALPHA DESTBLEND=BLENDFACTOR BLENDFACTOR=0x40404040,\n" \
    "  FOGENABLE=1 FOGVERTEXMODE=LINEAR FOGTABLEMODE=%d FOGEND=3 SPECULARENABLE=1 STENCILENABLE=1 STENCILREF=2,\n"   \
    "  STENCILFUNC=GREATER STENCILPASS=INCR ALPHATESTENABLE=1 ALPHAFUNC=GREATER POINTSIZE=3 CLIPPLANEENABLE=1,\n"    \
    "  COLORKEYENABLE=1 AMBIENT=0x202020\n"                                                                          \
    "TEXTURESTAGESTATE TEXTUREMAP=3 MIPFILTER=POINT 1 COLOROP=MODULATE COLORARG1=TFACTOR\n"                          \
    "SETCLIPPLANE 0 1,0,0,0.7; SETSCISSORRECT 0,0,9,9; SETLIGHT 0 ENABLE; SETMATERIAL diffuse=1,1,0,1 "              \
    "ambient=1,1,1,1\n"                                                                                              \
    "SETTRANSFORM TEXTURE0 2,0,0,0, 0,3,0,0, 0,0,1,0, 0,0,0,1\n"                                                     \
    "SETTRANSFORM PROJECTION 1,0,0,0, 0,1,0,0, 0,0,1,0.5, 0,0,0,1\n"                                                 \
    "vertices XYZ|NORMAL|DIFFUSE|SPECULAR|TEX1 {\n"                                                                  \
    "  -1 1 0.2  0 0 -0.5  0xffff8080 0x80002000 0 0;    1 0.8 0.9  0 0.6 -0.8  0x8080ff80 0x40200000 1.9 0.1\n"     \
    "  -0.5 -1 0.5  0 0 -1  0xc08080ff 0xff000020 -0.3 0.9;  -0.4 0.9 0.4  0 0 -1  0xffffffff 0 0.8 0.8 }\n"
#define DRAWS "CLEAR color=0xff204060; TRIANGLESTRIP; LINESTRIP; POINTS 4 0; TRIANGLELIST n=1; flip"

START_TEST(incremental_update_matches_full_pipeline_rebuild)
{
    static const uint32_t values[] = {0, 1, 2, 3, 0x3F000000, 0x40804020};
    enum { PIXEL_COUNT = 16 * 16 };
    struct script script = {0};
    script_add(&script, SCENE DRAWS "; " DRAWS, _i ? 4 : 1, _i ? 4 : 1, _i ? DP2_FOG_EXP : DP2_FOG_NONE);
    script_start(&script);
    int changed_image_count = 0;
    for (int index = 0; index < (DP2_RS_COUNT + DP2_TSS_COUNT) * COUNT(values); index++) {
        struct driver_forced_state state = make_forced_state(index / COUNT(values), values[index % COUNT(values)]);
        if (!get_state_info(state) || get_state_info(state)->flags & DP2_STATE_IGNORED)
            continue;
        uint32_t before[PIXEL_COUNT], after[2][PIXEL_COUNT];
        for (int rebuild = 0; rebuild < 2; rebuild++) {
            driver_set_forced_states(script.driver, NULL, 0);
            player_seek(script.player, &(struct player_seek_target){PLAYER_FRAME_END, 0});
            driver_read_argb(script.driver, driver_get_presented_surface(script.driver), before);
            driver_set_forced_states(script.driver, &state, 1);
            if (rebuild)
                drv_invalidate_pipeline(script.driver);
            player_play_frame(script.player);
            driver_read_argb(script.driver, driver_get_presented_surface(script.driver), after[rebuild]);
        }
        ck_assert_msg(!memcmp(after[0], after[1], sizeof before),
                      "%s=%u: the incremental update differs from a full rebuild", get_state_info(state)->name,
                      state.value);
        changed_image_count += memcmp(before, after[0], sizeof before) != 0;
    }
    ck_assert_int_gt(changed_image_count, 150);
    script_free(&script);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, documented_token_status_matches_handlers);
    tcase_add_test(tests, documented_state_status_matches_dirty_flags);
    tcase_add_loop_test(tests, incremental_update_matches_full_pipeline_rebuild, 0, 2);
}
