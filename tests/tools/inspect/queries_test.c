/* Each expected value is derived by hand from scene.dp2s. */
#include "fixture.h"

static void open_scene(void)
{
    open_capture(SCENE);
}

static const struct row *find_row(const struct property_tree *tree, size_t first, const char *name)
{
    size_t row = tree_find_row(tree, first, name);
    ck_assert_msg(row < tree->count, "no row \"%s\"", name);
    return &tree->rows[row];
}

static const struct row *find_child_row(const struct property_tree *tree, const struct row *parent, const char *name)
{
    return find_row(tree, (size_t)(parent - tree->rows) + 1, name);
}

static const struct row *find_state_row(const struct property_tree *state, const char *group, const char *name)
{
    return find_child_row(state, find_row(state, 0, group), name);
}

static void render_view(const struct player_seek_target *position, enum view_buffer buffer, enum overlay overlay)
{
    assert_succeeded(inspect_render_view(inspector, position,
                                         &(struct view_params){buffer, overlay, .with_values = true}, &view_image));
}

static uint32_t find_legend_color(const char *text)
{
    for (unsigned i = 0; i < view_image.legend_count; i++)
        if (!strcmp(view_image.legend[i].text, text))
            return view_image.legend[i].argb;
    ck_abort_msg("the legend has no entry \"%s\"", text);
}

START_TEST(history_reports_each_fragment_status)
{
    static const struct {
        const char *kind, *failed, *summary;
        uint32_t argb;
    } expected[] = {
        {"clear", NULL, "color ff000080, depth 1, stencil 0", 0xff000080},
        {"clear", NULL, "stencil 1", 0xff000080},
        {"fragment", NULL, "written", 0xffff0000},
        {"fragment", "depth", "LESSEQUAL 0.5", 0xffff0000},
        {"fragment", "stencil", "stencil: (ref 2 & ff) EQUAL (1 & ff) failed, KEEP", 0xffff0000},
        {"fragment", "alpha", "alpha: 16 GREATER ref 128 failed", 0xffff0000},
        {"fragment", "cull", "CULLMODE is CW", 0xffff0000},
        {"fragment", "scissor", "outside (56, 56) to (64, 64)", 0xffff0000},
        {"draw", "dropped", "dropped: ", 0xffff0000},
        {"fragment", NULL, "blended ONE, ONE", 0xffff4000},
        {"copy", NULL, "(8, 16) to (12, 24)", 0xff123456},
    };
    struct pixel_history history = {0};
    assert_succeeded(inspect_get_pixel_history(inspector, END_OF(0), (struct pixel){10, 20}, false, &history));
    ck_assert_uint_eq(history.count, sizeof expected / sizeof *expected);
    for (size_t i = 0; i < history.count; i++) {
        const struct history_entry *entry = &history.entries[i];
        ck_assert_str_eq(entry->kind, expected[i].kind);
        ck_assert_pstr_eq(entry->failed_test, expected[i].failed);
        ck_assert_uint_eq(entry->argb, expected[i].argb);
        ck_assert(!entry->in_draw || entry->draw == i - 2);
        assert_contains(history.tree.rows[entry->row].value, expected[i].summary);
    }
    ck_assert(!inspect_get_pixel_history(inspector, END_OF(0), (struct pixel){64, 0}, false, &history));
    assert_contains(inspector_get_error(inspector)->message, "outside the target, which is 64x64");
    history_free(&history);
}
END_TEST

static const struct row *get_last_entry(struct pixel_history *history, uint32_t x, uint32_t y)
{
    assert_succeeded(inspect_get_pixel_history(inspector, END_OF(1), (struct pixel){x, y}, false, history));
    return &history->tree.rows[history->entries[history->count - 1].row];
}

START_TEST(history_explains_textures)
{
    struct pixel_history history = {0};
    const struct property_tree *rows = &history.tree;
    const struct row *entry = get_last_entry(&history, 20, 4);
    const struct row *sample = find_child_row(rows, entry, "stage 0 texture");
    assert_contains(find_child_row(rows, sample, "texel 0")->value, "ff008000 * 1.000, level 0 (1, 0)");
    ck_assert_str_eq(find_child_row(rows, entry, "stage 0 result")->value, "ff004000 = texture * current");
    assert_contains(get_last_entry(&history, 41, 1)->value, "mip level 1 is empty");
    assert_contains(get_last_entry(&history, 1, 41)->value, "stage 0 has no texture");
    history_free(&history);
}
END_TEST

START_TEST(history_and_state_report_fetch4)
{
    assert_status(run_shell("echo 'surface 1 8 8; surface 2 2 1 L8 { 0x20 0x40 }; context 1 version=9 target=1;"
                            "TEXTURESTAGESTATE 0 TEXTUREMAP=2 MIPMAPLODBIAS=0x34544547; quad 0,0,8,8' > fetch4.dp2s"),
                  0);
    struct shell_result run = run_shell("dp2 pixel fetch4.dp2s --at 1,1");
    assert_contains(run.out, "magnified, Fetch4");
    assert_contains(run.out, "ff404040 * 1.000, level 0 (1, 0), to red");
    assert_contains(run.out, "ff202020 * 1.000, level 0 (0, 0), to alpha");
    assert_contains(run_shell("dp2 state fetch4.dp2s").out, "enabled by MIPMAPLODBIAS");
}
END_TEST

START_TEST(history_and_state_report_convolution)
{
    assert_status(run_shell("echo 'surface 1 8 8; surface 2 8 1 A1 { 0x10 }; context 1 version=9 target=1;"
                            "SETCONVOLUTIONKERNELMONO 3 1 ROWS { 1 2 5 };"
                            "TEXTURESTAGESTATE 0 TEXTUREMAP=2 MAGFILTER=CONVOLUTIONMONO; quad 0,0,8,1' > mono.dp2s"),
                  0);
    struct shell_result run = run_shell("dp2 pixel mono.dp2s --at 2,0");
    assert_contains(run.out, "3x1 convolution");
    assert_contains(run.out, "ff000000 * 0.625, level 0 (3, 0)");
    assert_contains(run_shell("dp2 state mono.dp2s").out, "kernel row");
}
END_TEST

START_TEST(view_shows_the_target_at_its_position)
{
    render_view(DRAW(0, 0), BUFFER_COLOR, OVERLAY_NONE);
    ck_assert(get_view_pixel(10, 20) == 0xffff0000 && get_view_pixel(30, 30) == 0xffff0000 &&
              get_view_pixel(40, 40) == 0xff000080);
    render_view(&(struct player_seek_target){PLAYER_PRIMITIVE, 0, 0, 1}, BUFFER_COLOR, OVERLAY_NONE);
    ck_assert(get_view_pixel(10, 20) == 0xffff0000 && get_view_pixel(30, 30) == 0xff000080);
    render_view(END_OF(0), BUFFER_GREEN, OVERLAY_NONE);
    ck_assert_uint_eq(get_view_pixel(10, 20), 0xff343434);
    struct string_buffer values = {.length = 0};
    view_image_describe_pixel(&view_image, 10, 20, &values);
    assert_contains(values.text, "color ff123456  depth 0.5");
    assert_contains(values.text, "stencil 1");

    render_view(END_OF(0), BUFFER_DEPTH, OVERLAY_NONE);
    ck_assert(get_view_pixel(10, 20) == 0xff000000 && get_view_pixel(50, 50) == 0xffffffff);
    ck_assert(get_view_pixel(40, 40) > 0xff404040 && get_view_pixel(40, 40) < 0xffc0c0c0);
    render_view(END_OF(0), BUFFER_STENCIL, OVERLAY_NONE);
    ck_assert(get_view_pixel(31, 5) == find_legend_color("1") && get_view_pixel(32, 5) == find_legend_color("0") &&
              view_image.legend_count == 2);

    ck_assert(!inspect_render_view(inspector, DRAW(0, 8), &(struct view_params){0}, &view_image));
    ck_assert_str_eq(inspector_get_error(inspector)->message, "frame 0 has no draw 8: it has 8 draws");
    ck_assert(!inspect_render_view(inspector, DRAW(3, 0), &(struct view_params){0}, &view_image));
    ck_assert_str_eq(inspector_get_error(inspector)->message, "the capture has only 3 frames");
}
END_TEST

static bool has_dominant_channel(uint32_t argb, int shift)
{
    return (argb >> shift & 0xff) > 0xa0 && (argb >> (24 - shift) & 0xff) < 0x70;
}

START_TEST(overlays_highlight_the_expected_pixels)
{
    enum { GREEN = 8, RED = 16 };
    render_view(DRAW(0, 1), BUFFER_COLOR, OVERLAY_DEPTH_TEST);
    ck_assert(has_dominant_channel(get_view_pixel(10, 20), RED) && has_dominant_channel(get_view_pixel(40, 40), GREEN));
    render_view(DRAW(0, 2), BUFFER_BLUE, OVERLAY_STENCIL_TEST);
    ck_assert(has_dominant_channel(get_view_pixel(10, 20), RED) && get_view_pixel(40, 40) == 0xff000000);
    render_view(DRAW(0, 2), BUFFER_BLUE, OVERLAY_DRAW);
    ck_assert(get_view_pixel(31, 31) != 0xff000000 && get_view_pixel(32, 31) == 0xff000000);
    render_view(DRAW(0, 2), BUFFER_COLOR, OVERLAY_OVERDRAW);
    ck_assert(get_view_pixel(10, 20) == find_legend_color("3") && get_view_pixel(40, 40) == find_legend_color("1"));
    render_view(DRAW(0, 0), BUFFER_COLOR, OVERLAY_WIREFRAME);
    ck_assert(get_view_pixel(15, 16) == find_legend_color("edges") && get_view_pixel(8, 8) == 0xffff0000);
    render_view(END_OF(1), BUFFER_COLOR, OVERLAY_MIP_LEVEL);
    ck_assert(get_view_pixel(4, 4) == find_legend_color("level 0") && get_view_pixel(41, 1) == find_legend_color("1"));
    render_view(DRAW(0, 5), BUFFER_ALPHA, OVERLAY_VIEWPORT);
    ck_assert(get_view_pixel(0, 0) == get_view_pixel(55, 63) && get_view_pixel(55, 63) != get_view_pixel(56, 63));
    render_view(DRAW(0, 0), BUFFER_ALPHA, OVERLAY_CLEAR);
    ck_assert(get_view_pixel(31, 9) == find_legend_color("edge of a rectangle") &&
              get_view_pixel(30, 9) != get_view_pixel(32, 9));
    render_view(END_OF(0), BUFFER_COLOR, OVERLAY_NONE);
    ck_assert_uint_eq(get_view_pixel(15, 16), 0xffff4000);
}
END_TEST

START_TEST(recorded_view_compares_both_frames)
{
    render_view(END_OF(1), BUFFER_RECORDED, OVERLAY_NONE);
    ck_assert_uint_eq(view_image.image.width, 192);
    ck_assert(get_view_pixel(1, 41) == 0xff00ffff && get_view_pixel(65, 41) == 0xff202020 &&
              get_view_pixel(129, 41) == 0xffffffff);
    ck_assert_uint_eq(get_view_pixel(128 + 63, 63), 0xff000000);
    ck_assert(!inspect_render_view(inspector, END_OF(0), &(struct view_params){BUFFER_RECORDED}, &view_image));
}
END_TEST

START_TEST(state_rows_are_annotated_and_link_to_their_token)
{
    struct property_tree state = {0}, other = {0}, differences = {0};
    assert_succeeded(inspect_get_state(inspector, DRAW(0, 3), &state));
    const struct row *enable = find_state_row(&state, "Stencil", "STENCILENABLE"),
                     *ref = find_state_row(&state, "Stencil", "STENCILREF");
    ck_assert(!enable->modified && enable->style == STYLE_CHANGED && ref->modified && ref->style != STYLE_CHANGED);
    ck_assert(!find_state_row(&state, "Depth", "ZFUNC")->link.has_location);
    struct player_seek_target setter = {PLAYER_DRAW};
    assert_succeeded(inspect_search(inspector, SEARCH_STATE, "stencilref", 1, &setter));
    ck_assert(is_same_seek_target(&ref->link.location, &setter));

    assert_succeeded(inspect_get_state(inspector, DRAW(0, 4), &other));
    tree_add_differences(&state, &other, &differences);
    ck_assert_str_eq(find_row(&differences, 0, "Rasterizer / CULLMODE")->value, "CCW -> CW");

    assert_succeeded(inspect_get_state(inspector, DRAW(1, 0), &state));
    const struct row *descriptor = find_state_row(&state, "Stage 0", "sampler descriptor");
    ck_assert_str_eq(find_child_row(&state, descriptor, "PerfMip")->value, "10");
    ck_assert_str_eq(find_child_row(&state, descriptor, "LODBias")->value, "-0.25");
    assert_succeeded(inspect_get_state(inspector, DRAW(1, 3), &state));
    ck_assert_str_eq(find_child_row(&state, find_state_row(&state, "Pixel shader", "constants"), "c0")->value,
                     "0.8 0.4 0 1");
    tree_free(&state);
    tree_free(&other);
    tree_free(&differences);
}
END_TEST

START_TEST(group_summaries_show_the_effective_state)
{
    static const char *const cases[][4] = {
        {"0", "ZENABLE=TRUE", "Depth", "off, no depth buffer"},
        {"2", "ZFUNC=99", "Depth", "LESSEQUAL, written"},
        {"2", "STENCILENABLE=TRUE", "Stencil", "off, no stencil buffer"},
        {"0", "ALPHABLENDENABLE=TRUE SRCBLEND=BOTHSRCALPHA DESTBLEND=ONE", "Blending",
         "source * SRCALPHA + dest * INVSRCALPHA"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_status(run_shell("echo 'surface 1 8 8; surface 2 8 8 D16; context 1 version=7 target=1 depth=%s;"
                                "RENDERSTATE %s; quad 0,0,8,8' > summary.dp2s",
                                cases[i][0], cases[i][1]),
                      0);
        open_capture("summary.dp2s");
        struct property_tree state = {0};
        assert_succeeded(inspect_get_state(inspector, DRAW(0, 0), &state));
        ck_assert_str_eq(find_row(&state, 0, cases[i][2])->value, cases[i][3]);
        tree_free(&state);
    }
}
END_TEST

START_TEST(history_reports_the_coverage_of_an_antialiased_line)
{
    assert_status(run_shell("echo 'surface 1 8 8; context 1 version=8 target=1; RENDERSTATE EDGEANTIALIAS=TRUE;"
                            "vertices XYZRHW { 0 2.25 0 1; 7 2.25 0 1 }; LINELIST' > line.dp2s"),
                  0);
    open_capture("line.dp2s");
    struct pixel_history history = {0};
    assert_succeeded(inspect_get_pixel_history(inspector, END_OF(0), (struct pixel){4, 3}, false, &history));
    ck_assert_uint_eq(history.count, 1);
    ck_assert_str_eq(find_row(&history.tree, history.entries[0].row + 1, "line coverage")->value,
                     "0.25, which interpolates from dest to source");
    history_free(&history);
}
END_TEST

static uint32_t get_final_color(uint32_t x, uint32_t y)
{
    render_view(END_OF(0), BUFFER_COLOR, OVERLAY_NONE);
    return get_view_pixel(x, y);
}

START_TEST(edits_apply_to_their_scope_and_can_be_undone)
{
    assert_succeeded(inspect_edit_state(inspector, DRAW(0, 2), "stencilref=1", EDIT_UNTIL_SET));
    ck_assert_uint_eq(get_final_color(1, 1), 0xff0040ff);
    struct property_tree state = {0};
    assert_succeeded(inspect_get_state(inspector, DRAW(0, 2), &state));
    ck_assert_str_eq(find_state_row(&state, "Stencil", "STENCILREF")->value, "1");
    tree_free(&state);
    assert_succeeded(inspect_toggle_draw(inspector, DRAW(0, 7)));
    ck_assert_uint_eq(get_final_color(1, 1), 0xff0000ff);
    inspect_undo_edit(inspector);
    inspect_undo_edit(inspector);
    ck_assert_uint_eq(get_final_color(1, 1), 0xffff4000);

    assert_succeeded(inspect_edit_state(inspector, DRAW(0, 0), "CULLMODE=CW", EDIT_DRAW));
    ck_assert_uint_eq(get_final_color(1, 1), 0xff00ff00);
    assert_succeeded(inspect_edit_state(inspector, DRAW(0, 0), "CULLMODE=CW", EDIT_UNTIL_SET));
    ck_assert_uint_eq(get_final_color(1, 1), 0xff004080);
    assert_succeeded(inspect_edit_state(inspector, DRAW(0, 0), "CULLMODE=CW", EDIT_FROM_FRAME));
    ck_assert_uint_eq(get_final_color(1, 1), 0xff000080);
    ck_assert(!inspect_edit_state(inspector, DRAW(0, 0), "CULLMODE=sideways", EDIT_DRAW));
    ck_assert_uint_eq(diagnostic_count, 1);
}
END_TEST

START_TEST(steps_are_reversible)
{
    enum { MAX_STEPS = 128 };
    static const size_t draw_stops = (2 + 8 + 1) + (1 + 4 + 1) + (1 + 2 + 1); /* clears, draws and ends */
    struct player_seek_target visited[MAX_STEPS] = {*END_OF(2)};
    size_t count = 1;
    for (struct player_seek_target position = visited[0];
         count < MAX_STEPS && inspect_step(inspector, _i, -1, &position);)
        visited[count++] = position;
    ck_assert_uint_lt(count, MAX_STEPS);
    ck_assert(_i != STEP_BY_FRAME || count == 3);
    ck_assert(_i != STEP_BY_DRAW || count == draw_stops);
    ck_assert(_i != STEP_BY_PRIMITIVE || count == draw_stops + 7 + 4); /* a quad has two */
    for (struct player_seek_target position = visited[--count]; count-- > 0;) {
        assert_succeeded(inspect_step(inspector, _i, 1, &position));
        ck_assert(is_same_seek_target(&position, &visited[count]));
    }
    ck_assert(!inspect_step(inspector, _i, 1, &visited[0]));
    ck_assert_uint_eq(diagnostic_count, 2);
}
END_TEST

START_TEST(searches_cross_frames)
{
    static const struct {
        enum search_kind kind;
        const char *text;
        uint32_t frame, draws_done;
    } cases[] = {
        {SEARCH_TEXT, "alpharef 128", 0, 3}, {SEARCH_TOKEN, "colorfill", 0, 8}, {SEARCH_STATE, "CULLMODE", 0, 4},
        {SEARCH_TEXTURE, "", 1, 1},          {SEARCH_TEXTURE, "3", 1, 1},       {SEARCH_TARGET, "1", 0, 2},
        {SEARCH_WARNING, "", 0, 7},          {SEARCH_WARNING, "dead", 1, 2},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct player_seek_target position = *DRAW(0, 0);
        struct position_info info;
        assert_succeeded(inspect_search(inspector, cases[i].kind, cases[i].text, 1, &position) &&
                         inspect_get_position(inspector, &position, &info));
        ck_assert_msg(position.frame == cases[i].frame && info.draws_done == cases[i].draws_done, "case %zu", i);
    }
    struct player_seek_target position = *DRAW(0, 0);
    ck_assert(!inspect_search(inspector, SEARCH_TARGET, "", 1, &position) &&
              is_same_seek_target(&position, DRAW(0, 0)));
}
END_TEST

START_TEST(vertex_table_lists_shader_inputs_and_outputs)
{
    struct vertex_table table = {0};
    assert_succeeded(inspect_get_vertices(inspector, DRAW(2, 1), 0, &table));
    ck_assert(table.count == 3 && table.has_shader && table.screen[2].x == 48 && table.screen[2].y == 16);
    assert_contains(table.headings[VERTEX_INPUT].text, "FLOAT3");
    assert_contains(table.rows[VERTEX_INPUT].rows[1].value, "-1        1         0.5");
    assert_contains(table.rows[VERTEX_OUTPUT].rows[1].value, "-0.5      0.5       0.5       1");
    vertex_table_free(&table);

    uint32_t vertex_indices[3];
    ck_assert(get_primitive_vertices(HAL_TRIANGLES, 4, vertex_indices) == 3 && vertex_indices[0] == 3 &&
              vertex_indices[2] == 5);
    ck_assert(get_primitive_vertices(HAL_TRIANGLE_FAN, 4, vertex_indices) == 3 && vertex_indices[0] == 0 &&
              vertex_indices[1] == 3);
    ck_assert(get_primitive_vertices(HAL_LINE_STRIP, 0, vertex_indices) == 2 && vertex_indices[1] == 1);
}
END_TEST

static void assert_register(const struct shader_trace *trace, uint32_t step, const char *name, const char *value)
{
    struct property_tree registers = {0};
    trace_list_registers(trace, step, &registers);
    if (value)
        ck_assert_str_eq(find_row(&registers, 0, name)->value, value);
    else
        ck_assert_uint_eq(tree_find_row(&registers, 0, name), registers.count);
    tree_free(&registers);
}

START_TEST(traces_give_every_register_at_every_step)
{
    struct shader_trace trace = {0};
    assert_succeeded(inspect_trace_pixel(inspector, DRAW(1, 3), (struct pixel){41, 41}, &trace));
    ck_assert_str_eq(find_row(&trace.steps, 0, "step 2")->value, "mul r1, r0, c1");
    assert_register(&trace, 1, "r1", NULL);
    assert_register(&trace, 2, "r0", "0.8         0.4         0           1");
    assert_register(&trace, 2, "r1", "0.4         0.2         0           1");
    assert_register(&trace, 2, "c1", "0.5         0.5         0.5         1");
    assert_succeeded(inspect_trace_vertex(inspector, DRAW(2, 0), 1, &trace));
    assert_register(&trace, 0, "v0", "-1          1           0.5         1");
    assert_register(&trace, 2, "oPos", "-0.5        0.5         0.5         1");
    ck_assert(!inspect_trace_vertex(inspector, DRAW(0, 0), 0, &trace));
    trace_free(&trace);
}
END_TEST

START_TEST(resources_list_their_draws_and_unwritten_levels)
{
    struct property_tree resources = {0};
    assert_succeeded(inspect_list_resources(inspector, END_OF(1), &resources));
    const struct row *texture = find_state_row(&resources, "Textures", "3");
    ck_assert_str_eq(find_child_row(&resources, texture, "never written")->value, "level 1");
    ck_assert(is_same_seek_target(&find_child_row(&resources, texture, "Draw 1")->link.location, DRAW(1, 1)));
    ck_assert_str_eq(find_state_row(&resources, "Targets", "2")->value, "64x64 D24S8");
    tree_free(&resources);

    assert_succeeded(
        inspect_render_view(inspector, END_OF(1), &(struct view_params){.surface.handle = 3}, &view_image));
    ck_assert(view_image.level_count == 2 && get_view_pixel(0, 1) == 0xff000080);
    assert_succeeded(
        inspect_render_view(inspector, END_OF(1), &(struct view_params){.surface.handle = 3, .level = 1}, &view_image));
    ck_assert(view_image.image.width == 1 && get_view_pixel(0, 0) == 0xff000000);
    struct thumbnails thumbnails = {0};
    assert_succeeded(inspect_get_thumbnails(inspector, DRAW(1, 0), &thumbnails));
    ck_assert(thumbnails.count == 1 && thumbnails.items[0].has_unwritten_levels &&
              thumbnails.items[0].image.pixels[1] == 0xff008000);
    thumbnails_free(&thumbnails);
}
END_TEST

START_TEST(events_before_a_corrupt_record_can_be_inspected)
{
    assert_status(run_shell("sed '/^TEXTURESTAGESTATE 0 TEXTUREMAP=9/i record \"JUNK\" { 0 }' '%s' > bad.dp2s", SCENE),
                  0);
    open_capture("bad.dp2s");
    ck_assert(!inspect_render_view(inspector, END_OF(1), &(struct view_params){0}, &view_image));
    assert_contains(inspector_get_error(inspector)->message, "JUNK");
    struct position_info info;
    assert_succeeded(inspect_get_position(inspector, END_OF(1), &info));
    ck_assert(is_same_seek_target(&info.seek_target, DRAW(1, 1)));
    render_view(&info.seek_target, BUFFER_COLOR, OVERLAY_NONE);
    ck_assert_uint_eq(get_view_pixel(20, 4), 0xff004000);
    ck_assert_uint_eq(get_final_color(10, 20), 0xff123456);
}
END_TEST

START_TEST(commands_print_the_same_results)
{
    struct shell_result run = run_shell("dp2 pixel '%s' --frame 0 --at 10,20 --json | sed -n '1p;5p'", SCENE);
    assert_status(run, 0);
    assert_contains(run.out, "\"draw\":null,\"primitive\":null,\"failed\":null,\"color\":\"ff000080\"");
    assert_contains(run.out, "\"draw\":2,\"primitive\":0,\"failed\":\"stencil\",\"color\":\"ffff0000\"");
    assert_contains(run_shell("dp2 pixel '%s' --frame 1 --at 41,41 --trace", SCENE).out, "mul r1, r0, c1");
    assert_contains(run_shell("dp2 state '%s' --frame 0 --draw 2 | tr -s ' '", SCENE).out, "STENCILREF 2 * (changed)");
    assert_contains(run_shell("dp2 state '%s' --frame 0 --draw 2 --json", SCENE).out, "\"STENCILFUNC\":\"EQUAL\"");
    assert_status(run_shell("dp2 state '%s' --frame 0 --draw 99", SCENE), 2);
    assert_status(run_shell("dp2 pixel '%s' --frame 3 --at 0,0", SCENE), 2);
    assert_status(run_shell("dp2 pixel '%s' --frame 0 --at 4294967295,0", SCENE), 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_scene, close_capture);
    tcase_add_test(tests, history_reports_each_fragment_status);
    tcase_add_test(tests, history_explains_textures);
    tcase_add_test(tests, history_and_state_report_fetch4);
    tcase_add_test(tests, history_and_state_report_convolution);
    tcase_add_test(tests, view_shows_the_target_at_its_position);
    tcase_add_test(tests, overlays_highlight_the_expected_pixels);
    tcase_add_test(tests, recorded_view_compares_both_frames);
    tcase_add_test(tests, state_rows_are_annotated_and_link_to_their_token);
    tcase_add_test(tests, group_summaries_show_the_effective_state);
    tcase_add_test(tests, edits_apply_to_their_scope_and_can_be_undone);
    tcase_add_loop_test(tests, steps_are_reversible, STEP_BY_FRAME, STEP_BY_PRIMITIVE + 1);
    tcase_add_test(tests, searches_cross_frames);
    tcase_add_test(tests, vertex_table_lists_shader_inputs_and_outputs);
    tcase_add_test(tests, traces_give_every_register_at_every_step);
    tcase_add_test(tests, resources_list_their_draws_and_unwritten_levels);
    tcase_add_test(tests, events_before_a_corrupt_record_can_be_inspected);
    tcase_add_test(tests, history_reports_the_coverage_of_an_antialiased_line);
    tcase_add_test(tests, commands_print_the_same_results);
}
