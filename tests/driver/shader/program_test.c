/* Shader linkage, variants, definitions, limits and tracing. */
#include "fixture.h"
#include "program.h"
#include "shader_tracepoint.h"

#include <stdio.h>

static struct fixture *fixture;

static void setup_fixture(void)
{
    fixture = fixture_create(HAL_ISA_BEST);
    memcpy(fixture->uniforms.floats, (float[][4]){{2, -1, 0.5f, 3}, {5, 6, 7, 8}}, 32);
}

static void teardown_fixture(void)
{
    fixture_destroy(fixture);
}

static struct hal_program *compile_variant(struct shader *shader)
{
    struct dp2_error error;
    struct hal_program *program = shader_get_program(shader, &fixture->environment, &error);
    ck_assert_msg(program, "%s", error.message);
    return program;
}

START_TEST(vs_1_1_outputs_are_clamped_and_defaulted)
{
    float(*outputs)[4] = fixture->vertices[0].outputs;
    fixture_run_source(fixture, "vs_1_1\nmov oPos, c0\nmov oD1, c0\nmov oT5.xy, c0\nmov oFog, c0.w\nmov oPts, c0.w");
    ASSERT_VECTOR(outputs[HAL_SLOT_DIFFUSE], 1, 1, 1, 1);
    ASSERT_VECTOR(outputs[HAL_SLOT_SPECULAR], 1, 0, 0.5f, 1);
    ASSERT_VECTOR(outputs[HAL_SLOT_TEXCOORD0 + 5], 2, -1, 0, 1);
    ck_assert_float_eq(outputs[HAL_SLOT_FOG][0], 1);
    ck_assert_float_eq(outputs[HAL_SLOT_POINT_SIZE][0], 3);
}
END_TEST

START_TEST(model_3_links_by_usage)
{
    const char *source = "vs_3_0\ndcl_position o3\ndcl_normal2 o0.xy\ndcl_texcoord0 o0.zw\ndcl_color o1\n"
                         "dcl_psize o2.y\nmov o0, c1\nmov o1, c0\nmov o2, c1\nmov o3, c0";
    float(*outputs)[4] = fixture->vertices[0].outputs;
    fixture_run_source(fixture, source);
    ASSERT_VECTOR(outputs[HAL_SLOT_DIFFUSE], 1, 0, 0.5f, 1);

    struct shader *pixel_shader = fixture_create_shader(
        fixture,
        "ps_3_0\ndcl_normal2 v4.xy\ndcl_texcoord0 v4.zw\ndcl_color v0\ndcl_fog v1\nadd r0, v4, v1\nadd oC0, r0, v0");
    const struct shader_semantics *inputs = &shader_get_info(pixel_shader)->inputs;
    ck_assert_uint_eq(inputs->items[0].slot, HAL_SLOT_TEXCOORD0 + 1);
    ck_assert_uint_eq(inputs->items[3].slot, HAL_SLOT_TEXCOORD0 + 2);
    fixture->environment.pixel_shader = pixel_shader;
    fixture_run_source(fixture, source);
    ck_assert_float_eq(outputs[HAL_SLOT_POINT_SIZE][0], 6);
    memcpy(fixture->varyings, outputs, sizeof fixture->varyings);
    fixture_run_shader(fixture, pixel_shader);
    ASSERT_VECTOR(fixture->pixels[0][0][0], 7, 5, 7.5f, 11);
    shader_destroy(pixel_shader);
}
END_TEST

START_TEST(outputs_can_be_indexed)
{
    fixture_run_source(fixture,
                       "vs_3_0\ndefi i0, 20, 1, 1, 0\ndcl_position o0\ndcl_texcoord0 o1\ndcl_texcoord1 o2\nmov o0, c0\n"
                       "loop aL, i0\nadd r0, r0, c1\nmov o0[aL], r0\nendloop");
    ASSERT_VECTOR(fixture->vertices[0].outputs[HAL_SLOT_POSITION], 2, -1, 0.5f, 3);
    ASSERT_VECTOR(fixture->vertices[0].outputs[HAL_SLOT_TEXCOORD0 + 1], 10, 12, 14, 16);
}
END_TEST

static void add_key_to_red(struct hal_builder *builder, uint32_t key, hal_value rgba[4])
{
    rgba[0] = hal_emit_op2(builder, HAL_OP_ADD, rgba[0], hal_emit_constant(builder, (float)key));
}

START_TEST(epilogue_modifies_only_target_0)
{
    struct shader *shader = fixture_create_shader(fixture, "ps_2_0\nmov oC0, c1\nmov oC1, c1");
    fixture->environment.epilogue = add_key_to_red;
    for (unsigned key = 1; key <= 2; key++) {
        fixture->environment.epilogue_key = key;
        fixture_run_shader(fixture, shader);
        ASSERT_VECTOR(fixture->pixels[0][0][0], 5 + key, 6, 7, 8);
        ASSERT_VECTOR(fixture->pixels[1][0][0], 5, 6, 7, 8);
    }
    shader_destroy(shader);
}
END_TEST

START_TEST(variant_key_contains_only_used_state)
{
    struct shader *shader = fixture_create_shader(fixture, "ps_3_0\nrep i2\nadd r0, r0, c1\nendrep\nmov oC0, r0");
    struct hal_program *first = hal_program_retain(compile_variant(shader));
    fixture->flow.booleans[0] = fixture->flow.integers[1][0] = fixture->flow.integers[2][1] = 1;
    fixture->environment.textures[0] = fixture->environment.divisors[0] = 1;
    ck_assert_ptr_eq(compile_variant(shader), first);
    fixture->flow.integers[2][0] = 1;
    ck_assert_ptr_ne(compile_variant(shader), first);
    fixture->flow.integers[2][0] = 0;
    ck_assert_ptr_eq(compile_variant(shader), first);

    /* Two passes over more variants than the cache holds. */
    for (int iteration = 0; iteration < 200; iteration++) {
        fixture->flow.integers[2][0] = iteration % 100;
        fixture_run_shader(fixture, shader);
        ck_assert_float_eq(fixture->pixels[0][0][0][0], 5 * (iteration % 100));
    }
    hal_program_release(first);
    shader_destroy(shader);
}
END_TEST

/* Three levels of subroutines with `call_count` calls each, which run `body`. */
START_TEST(exceeded_limit_is_named_in_error)
{
    static const struct {
        int call_count;
        const char *body, *message;
    } cases[] = {
        {41, "", "the shader exceeds the limit of 65536 instructions"},
        {20, "m4x4 r1, r0, c0\nm4x4 r0, r1, c0\n", "limit of 262144 operations"},
    };
    char source[2048] = "vs_2_x\nmov r0, v0\nif b0\n";
    for (int level = 0; level < 3; level++) {
        for (int i = 0; i < cases[_i].call_count; i++)
            sprintf(strchr(source, 0), "call l%d\n", level);
        sprintf(strchr(source, 0), "%sret\nlabel l%d\n", level ? "" : "endif\nmov oPos, r0\n", level);
    }
    sprintf(strchr(source, 0), "%sret", cases[_i].body);
    fixture->flow.booleans[0] = true;
    struct shader *shader = fixture_create_shader(fixture, source);
    for (int attempt = 0; attempt < 2; attempt++) {
        struct dp2_error error = {0};
        ck_assert_ptr_null(shader_get_program(shader, &fixture->environment, &error));
        assert_contains(error.message, cases[_i].message);
    }
    fixture->flow.booleans[0] = false;
    compile_variant(shader);
    shader_destroy(shader);
}
END_TEST

START_TEST(outputs_can_be_indexed_in_a_dynamic_loop)
{
    fixture_run_source(fixture, "vs_3_0\ndefi i0, 255, 1, 1, 0\ndcl_position o0\ndcl_texcoord0 o1\ndcl_texcoord1 o2\n"
                                "dcl_texcoord2 o3\nmov o0, c0\n"
                                "loop aL, i0\nadd r0, r0, c1\nmov o0[aL], r0\nbreak_gt r0.x, c1.x\nendloop");
    ASSERT_VECTOR(fixture->vertices[0].outputs[HAL_SLOT_POSITION], 2, -1, 0.5f, 3);
    ASSERT_VECTOR(fixture->vertices[0].outputs[HAL_SLOT_TEXCOORD0 + 1], 10, 12, 14, 16);
    ASSERT_VECTOR(fixture->vertices[0].outputs[HAL_SLOT_TEXCOORD0 + 2], 0, 0, 0, 0);
}
END_TEST

/* Pixel x leaves the loop in iteration x, after which its neighbour still takes derivatives. */
START_TEST(derivatives_are_defined_after_a_neighbour_breaks)
{
    fixture_run_source(fixture, "ps_3_0\ndef c0, 0, 1, 0, 0\ndefi i0, 255, 0, 0, 0\ndcl vPos.xy\nrep i0\n"
                                "add r1.x, r1.x, vPos.x\ndsx r0.x, r1.x\nbreak_ge r0.y, vPos.x\nadd r0.y, r0.y, c0.y\n"
                                "endrep\nmov oC0, r0");
    for (int x = 0; x < FIXTURE_TARGET_SIZE; x++)
        ASSERT_VECTOR(fixture->pixels[0][1][x], x + 1, x, 0, 0);
}
END_TEST

START_TEST(out_of_memory_is_reported_and_recoverable)
{
    struct hal_budget budget = {.limit_bytes = UINT32_MAX};
    hal_device_destroy(fixture->device);
    fixture->device = hal_device_create(&(struct hal_device_params){.threads = 1, .budget = &budget});
    struct shader *shader = fixture_create_shader(fixture, "vs_2_0\nrep i0\nadd r0, r0, v0\nendrep\nmov oPos, r0");
    fixture->flow.integers[0][0] = 100;
    uint64_t used_bytes = budget.used_bytes;
    struct dp2_error error;
    for (budget.limit_bytes = used_bytes; !shader_get_program(shader, &fixture->environment, &error);
         budget.limit_bytes += 512)
        ck_assert_msg(error.status == DP2_STATUS_OUT_OF_MEMORY && budget.limit_bytes < used_bytes + (1 << 20), "%s",
                      error.message);
    ck_assert_uint_gt(budget.limit_bytes, used_bytes);
    shader_destroy(shader);
    ck_assert_uint_lt(budget.used_bytes, used_bytes);
    hal_device_destroy(fixture->device);
    fixture->device = NULL;
}
END_TEST

START_TEST(creation_error_names_cause)
{
    struct dp2_error error;
    ck_assert_ptr_null(shader_create(fixture->device, SHADER_VERTEX, (uint32_t[]){0xFFFF0200, 0xFFFF}, 8, &error));
    assert_contains(error.message, "ps_2_0 is not a vertex shader");

    char source[512] = "ps_3_0\n";
    for (unsigned i = 0; i < 14; i++)
        sprintf(source + strlen(source), "dcl_normal%u v%u.%c\n", i, i / 4, "xyzw"[i % 4]);
    ck_assert_ptr_null(fixture_try_create_shader(fixture, source, &error));
    assert_contains(error.message, "`dcl_normal13 v3` exceeds the limit of 13");
}
END_TEST

static void append_trace_value(void *user, const struct hal_trace_value *trace_value)
{
    char *end = strchr(user, 0), name[SHADER_NAME_BYTES];
    ck_assert(shader_is_label(trace_value->label));
    struct shader_tracepoint tracepoint = shader_decode_tracepoint(trace_value->label);
    shader_format_register(SHADER_VS_3_0, tracepoint.file, tracepoint.index, name);
    if (tracepoint.kind == SHADER_TRACEPOINT_STEP)
        sprintf(end, "%s%u ", trace_value->value[0] ? "@" : "skip", tracepoint.instruction);
    else if (tracepoint.kind == SHADER_TRACEPOINT_SAMPLE)
        sprintf(end, "%s=%g ", name, trace_value->value[2]);
    else if (tracepoint.channel == 0)
        sprintf(end, "%s=%g ", name, trace_value->value[0]);
}

START_TEST(trace_records_one_vertex)
{
    char trace[1024] = "";
    fixture->environment.traced = true;
    fixture->trace_callback = append_trace_value;
    fixture->user = trace;
    fixture->attributes[0][1][0] = 4;
    fixture_bind_texture(fixture, 2, SHADER_TWO_COORDS);
    fixture_run_source(fixture, "vs_3_0\ndefi i0, 2, 0, 1, 0\ndcl_2d s2\n"
                                "loop aL, i0\nadd r3.x, v1, c0[aL]\nendloop\n"
                                "setp_lt p0.x, r3, c0\nif p0.x\nnop\nelse\ntexldl r0.x, v1.y, s2.z\nendif");
    ck_assert_str_eq(trace, "v1=4 @2 aL=0 @3 r3=6 @4 aL=1 @3 r3=9 @4 @5 p0=0 @6 skip7 skip8 @9 s2=2 r0=2 @10 ");
}
END_TEST

/* Vertex 0 breaks in iteration 2, and the others in iteration 3. */
START_TEST(trace_records_each_iteration_of_one_vertex)
{
    char trace[1024] = "";
    fixture->environment.traced = true;
    fixture->trace_callback = append_trace_value;
    fixture->user = trace;
    fixture->attributes[0][1][0] = 2;
    fixture_bind_texture(fixture, 2, SHADER_TWO_COORDS);
    fixture_run_source(fixture,
                       "vs_3_0\ndefi i0, 255, 7, -2, 0\ndcl_2d s2\nmov r3.x, v1\n"
                       "loop aL, i0\ntexldl r0.x, r3.x, s2.z\nadd r3.x, r3, r0\nbreak_gt r3.x, c1.x\nendloop\nnop");
    ck_assert_str_eq(trace, "v1=2 @2 r3=2 @3 aL=7 @4 s2=2 r0=2 @5 r3=4 @6 @7 aL=5 @4 s2=2 r0=2 @5 r3=6 @6 skip7 @8 ");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, setup_fixture, teardown_fixture);
    tcase_add_test(tests, vs_1_1_outputs_are_clamped_and_defaulted);
    tcase_add_test(tests, model_3_links_by_usage);
    tcase_add_test(tests, outputs_can_be_indexed);
    tcase_add_test(tests, epilogue_modifies_only_target_0);
    tcase_add_test(tests, variant_key_contains_only_used_state);
    tcase_add_loop_test(tests, exceeded_limit_is_named_in_error, 0, 2);
    tcase_add_test(tests, out_of_memory_is_reported_and_recoverable);
    tcase_add_test(tests, creation_error_names_cause);
    tcase_add_test(tests, trace_records_one_vertex);
    tcase_add_test(tests, trace_records_each_iteration_of_one_vertex);
    tcase_add_test(tests, outputs_can_be_indexed_in_a_dynamic_loop);
    tcase_add_test(tests, derivatives_are_defined_after_a_neighbour_breaks);
}
