/* dp2 trim. */
#include "tools/scenes.h"

#define HISTORY "\"$SOURCE\"/tests/tools/trim/history.dp2s"

enum { HISTORY_FRAME_COUNT = 6 };

/* The hashes in goldens cover colour, alpha, depth and stencil. */
START_TEST(frame_subsets_render_the_same_bits)
{
    expect_run(0, "mkdir all parts; cp " HISTORY " all; dp2 test all --update", "1 updated");
    for (unsigned frame_mask = 1; frame_mask < 1U << HISTORY_FRAME_COUNT; frame_mask += 1 + frame_mask % 3) {
        char list[32] = "";
        for (unsigned frame = 0; frame < HISTORY_FRAME_COUNT; frame++)
            if (frame_mask & 1U << frame)
                snprintf(strchr(list, '\0'), 4, "%s%u", *list ? "," : "", frame);
        struct shell_result outcome = run_shell("dp2 trim all/history.dp2s --frames %s -o parts/%s.dp2", list, list);
        assert_status(outcome, 0);
    }
    expect_run(0,
               "dp2 test parts --update | tail -1 && for part in parts/*.dp2; do list=$(basename $part .dp2); "
               "diff <(grep ^frame $part.golden | cut -d' ' -f3-) "
               "<(grep -E \"^frame (${list//,/|}) \" all/*.golden | cut -d' ' -f3-) || { echo $part; exit 1; }; done",
               "0 failed");
}

START_TEST(trim_retains_only_required_surfaces)
{
    const char *summary = "dp2 check --strict out.dp2s > /dev/null && "
                          "grep -E -o '^(surface|data) [0-9]+|TRIANGLESTRIP' out.dp2s | paste -s -d,";
    static const char *const cases[][2] = {
        {"1", "surface 1,surface 2,surface 3,data 3,surface 4,surface 7,data 7,TRIANGLESTRIP,TRIANGLESTRIP\n"},
        {"0", "surface 1,surface 2,surface 3,surface 4,data 4,surface 6,TRIANGLESTRIP\n"},
    };
    struct shell_result outcome =
        run_shell("dp2 trim " HISTORY " --frames %s -o out.dp2s && %s", cases[_i][0], summary);
    ck_assert_str_eq(outcome.out, cases[_i][1]);
}

START_TEST(an_unchanged_texture_is_written_once)
{
    write_file("a.dp2s", TARGETS "surface 3 1 1 { 0xff112233 }\nTEXTURESTAGESTATE TEXTUREMAP=3\n" FRAME(GREEN)
                             FRAME(GREEN) FRAME(GREEN) FRAME(GREEN) FRAME(GREEN));
    expect_run(0, "dp2 trim a.dp2s --frames 0,2,4 -o out.dp2s && grep -c '^surface 3' out.dp2s", "1\n");
}

/* Frame 1 clears the target, so that only the copy depends on the draw. */
START_TEST(copy_of_a_render_target_is_retained)
{
    write_file("a.dp2s", TARGETS "surface 3 16 16\nCLEAR\nquad 0,0,16,16 " GREEN "\n"
                                 "BLT source=1 source_rect=0,0,16,16 dest=3 dest_rect=0,0,16,16\nflip\n"
                                 "CLEAR\nTEXTURESTAGESTATE TEXTUREMAP=3\nquad 0,0,16,16\nexpect color 1,1 " GREEN "\n");
    expect_run(0, "dp2 trim a.dp2s --frames 1 -o out.dp2 && dp2 test out.dp2", "1 passed");
}

/* Frame 1 clears a corner of surface 3, and frame 3 samples the rest. */
START_TEST(partially_cleared_surface_is_retained)
{
    write_file("a.dp2s", "surface 1 16 16\nsurface 3 16 16\ncontext 1 9 target=3\nCLEAR color=" GREEN "\nflip 1\n"
                         "CLEAR TARGET { 0,0,4,4 }\nSETRENDERTARGET2 0 1\nflip\nflip\n"
                         "TEXTURESTAGESTATE TEXTUREMAP=3\nquad 0,0,16,16\nexpect color 8,8 " GREEN "\n");
    expect_run(0, "dp2 trim a.dp2s --frames 1,3 -o out.dp2 && dp2 test out.dp2", "1 passed");
}

/* How to create, select and delete each kind of object. The vertices are in stream 0, at z = 0. */
#define POSITION_LAYOUT "SETVERTEXSHADERDECL XYZ\n"
static const char *const object_cases[][3] = {
    {POSITION_LAYOUT "CREATEPIXELSHADER 1 {\nps_1_1\nmov r0, c0\n}", "SETPIXELSHADER 1", "DELETEPIXELSHADER 1"},
    {POSITION_LAYOUT "CREATEVERTEXSHADERFUNC 1 {\nvs_1_1\ndcl_position v0\nmov oPos, v0\nmov oD0, c0\n}",
     "SETVERTEXSHADERFUNC 1", "DELETEVERTEXSHADERFUNC 1"},
    {"CREATEVERTEXSHADERDECL 1 { 0 0 FLOAT3 usage=POSITION }", "SETVERTEXSHADERDECL 1", "DELETEVERTEXSHADERDECL 1"},
    {"CREATEVERTEXSHADER 1 { stream 0; reg 0 FLOAT3; end } { }", "SETVERTEXSHADER 1", "DELETEVERTEXSHADER 1"},
};

START_TEST(a_state_set_keeps_a_deleted_handle_that_is_created_again)
{
    const char *const *object = object_cases[_i];
    struct shell_result outcome =
        run_shell("echo 'surface 1 8 8; buffer 2 { f32 -1 -1 0 -1 3 0 3 -1 0 }; context 1 9 1; SETSTREAMSOURCE 0 2 12\n"
                  "RENDERSTATE LIGHTING=0; CLEAR color=" GREEN "\n%s\nSTATESET BEGIN 1; %s; STATESET END 1; %s; flip\n"
                  "%s\nSTATESET EXECUTE 1; DRAWPRIMITIVE TRIANGLELIST 0 1; expect color 4,4 %s' > a.dp2s; "
                  "dp2 trim a.dp2s --frames 1 -o out.dp2 && dp2 test . 2>&1",
                  object[0], object[1], object[2], object[0], _i < 2 ? "0" : "0xffffffff");
    assert_contains(outcome.out, "2 passed");
}

/* Each of these would make the next draw solid. */
static const char *const solid_fill_setters[] = {
    "",
    "RENDERSTATE FILLMODE=SOLID",
    "STATESET BEGIN 1; RENDERSTATE FILLMODE=SOLID; STATESET END 1; STATESET EXECUTE 1",
    "context 2 7 target=1",
    "call flags=EXECUTEBUFFER\nRENDERSTATE FILLMODE=SOLID override.FILLMODE=TRUE",
};

START_TEST(forced_states_become_part_of_the_output)
{
    write_file("setter", solid_fill_setters[_i]);
    write_file("head", TARGETS);
    expect_run(
        0,
        "{ cat head setter; echo; echo 'RENDERSTATE ZENABLE=0; quad 2,2,14,14'; } > a.dp2s; set='--set "
        "FILLMODE=WIREFRAME'; "
        "dp2 trim a.dp2s $set --frames 0 -o trimmed.dp2s && dp2 reduce a.dp2s $set -o reduced.dp2s --command "
        "'dp2 diff --pictures trimmed.dp2s {} && exit 3; exit 4' && dp2 diff --pictures trimmed.dp2s reduced.dp2s && "
        "dp2 diff --pictures a.dp2s trimmed.dp2s --set-a FILLMODE=WIREFRAME && "
        "echo 'expect color 8,4 0' >> trimmed.dp2s && dp2 test trimmed.dp2s",
        "1 passed");
}

START_TEST(large_output_is_gzip_and_text_obeys_the_memory_limit)
{
    expect_run(0,
               "ln -s \"$BUILD/sample.dp2\" in; dp2 trim in --frames 0-9 -o out.dp2 && zcat out.dp2 > plain && "
               "test $(wc -c < plain) -gt 3000000 && dp2 diff plain out.dp2",
               "every token and every frame");
    run_shell("(echo 'surface 1 512 512'; yes 'data 1 512 512 { 7*262144 }; flip 1' | head -40) > long.dp2s; "
              "dp2 asm long.dp2s -o long.dp2");
    expect_run(0, "dp2 trim long.dp2 --frames 0-39 --max-memory 24M -o out.dp2", "");
    expect_run(2, "dp2 trim long.dp2 --frames 0-39 --max-memory 24M -o out.dp2s", "memory");
}

START_TEST(failed_trim_leaves_no_file)
{
    expect_run(2, "dp2 trim " HISTORY " --frames 5-6 -o out.dp2", "there is no frame 6");
    expect_run(2, "dp2 trim " HISTORY " --frames 0 -o missing/out.dp2s", "missing/out.dp2s: No such");
    expect_run(0, "test -z \"$(ls -A)\"", "");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, frame_subsets_render_the_same_bits);
    tcase_add_loop_test(tests, trim_retains_only_required_surfaces, 0, 2);
    tcase_add_test(tests, an_unchanged_texture_is_written_once);
    tcase_add_test(tests, copy_of_a_render_target_is_retained);
    tcase_add_test(tests, partially_cleared_surface_is_retained);
    add_table_test(tests, a_state_set_keeps_a_deleted_handle_that_is_created_again, object_cases);
    add_table_test(tests, forced_states_become_part_of_the_output, solid_fill_setters);
    tcase_add_test(tests, large_output_is_gzip_and_text_obeys_the_memory_limit);
    tcase_add_test(tests, failed_trim_leaves_no_file);
}
