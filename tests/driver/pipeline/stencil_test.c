/* Every stencil function and operation on every format. */
#include "driver/script.h"

static const struct {
    const char *name;
    uint32_t depth_mask, stencil_mask;
} formats[] = {
    {"D15S1", 0xFFFE, 0x0001},         {"S1D15", 0x7FFF, 0x8000},           {"D24S8", 0xFFFFFF00, 0x000000FF},
    {"S8D24", 0x00FFFFFF, 0xFF000000}, {"D24X4S4", 0xFFFFFF00, 0x0000000F}, {"X4S4D24", 0x00FFFFFF, 0x0F000000},
};

static const uint32_t initial_values[] = {0, 1, 2, 0x7, 0xE, 0xF, 0x5A, 0xFF};

static uint32_t get_max_value(uint32_t mask)
{
    return mask >> __builtin_ctz(mask);
}

static void add_stencil_setup(struct script *script, int format)
{
    script_add(script, "surface 1 %d 1; surface 2 %d 1 %s", COUNT(initial_values), COUNT(initial_values),
               formats[format].name);
    script_add(script, "context 1 version=9 target=1 depth=2; RENDERSTATE STENCILENABLE=TRUE");
}

/* Clears column x to stencil initial_values[x] and depth 1. */
static void fill_columns(struct script *script)
{
    script_add(script, "CLEAR color=0");
    for (int x = 0; x < COUNT(initial_values); x++)
        script_add(script, "CLEAR STENCIL stencil=%u { %d,0,%d,1 }", initial_values[x], x, x + 1);
}

static bool evaluate_comparison(enum dp2_compare function, uint32_t reference, uint32_t value)
{
    const bool results[] = {false,
                            reference < value,
                            reference == value,
                            reference <= value,
                            value < reference,
                            reference != value,
                            reference >= value,
                            true};
    return results[function - DP2_CMP_NEVER];
}

START_TEST(each_function_uses_reference_as_left_operand)
{
    static const uint32_t references[] = {0, 0x107, 0x5A, 0xFF}, masks[] = {0xFFFFFFFF, 0x0D};
    uint32_t max = get_max_value(formats[_i].stencil_mask);
    struct script script = {0};
    add_stencil_setup(&script, _i);
    for (enum dp2_compare function = DP2_CMP_NEVER; function <= DP2_CMP_ALWAYS; function++) {
        for (int i = 0; i < COUNT(references) * COUNT(masks); i++) {
            uint32_t reference = references[i / COUNT(masks)], mask = masks[i % COUNT(masks)];
            fill_columns(&script);
            script_add(&script, "RENDERSTATE STENCILFUNC=%d STENCILREF=%u STENCILMASK=%u; quad 0,0,8,1", function,
                       reference, mask);
            for (int x = 0; x < COUNT(initial_values); x++)
                script_add(&script, "expect color %d,0 %d", x,
                           -evaluate_comparison(function, reference & mask & max, initial_values[x] & max & mask));
        }
    }
    script_run(&script);
}
END_TEST

static uint32_t apply_stencil_op(enum dp2_stencil_op op, uint32_t stencil, uint32_t reference, uint32_t max)
{
    const uint32_t results[] = {
        stencil,  0,           reference,  stencil < max ? stencil + 1 : max, stencil ? stencil - 1 : 0,
        ~stencil, stencil + 1, stencil - 1};
    return results[op - DP2_STENCILOP_KEEP] & max;
}

START_TEST(each_operation_applies_only_to_its_test_result)
{
    /* The states that produce each test result. The other two results use INVERT, or ZERO if INVERT is under test. */
    static const struct {
        const char *state, *tests;
    } outcomes[] = {{"STENCILFAIL", "STENCILFUNC=NEVER"},
                    {"STENCILZFAIL", "STENCILFUNC=ALWAYS ZFUNC=NEVER"},
                    {"STENCILPASS", "STENCILFUNC=ALWAYS ZFUNC=ALWAYS"}};
    const uint32_t reference = 0x1A5, max = get_max_value(formats[_i].stencil_mask);
    struct script script = {0};
    add_stencil_setup(&script, _i);
    script_add(&script, "RENDERSTATE STENCILREF=%u STENCILMASK=0 ZWRITEENABLE=FALSE", reference);
    for (enum dp2_stencil_op op = DP2_STENCILOP_KEEP; op <= DP2_STENCILOP_DECR; op++) {
        for (int i = 0; i < 2 * COUNT(outcomes); i++) {
            uint32_t write_mask = i % 2 ? 0x36 : 0xFFFFFFFF;
            int other = op == DP2_STENCILOP_INVERT ? DP2_STENCILOP_ZERO : DP2_STENCILOP_INVERT;
            fill_columns(&script);
            script_add(&script, "RENDERSTATE STENCILFAIL=%d STENCILZFAIL=%d STENCILPASS=%d", other, other, other);
            script_add(&script, "RENDERSTATE %s=%d %s STENCILWRITEMASK=%u; quad 0,0,8,1", outcomes[i / 2].state, op,
                       outcomes[i / 2].tests, write_mask);
            for (int x = 0; x < COUNT(initial_values); x++) {
                uint32_t stencil = initial_values[x] & max;
                script_add(&script, "expect stencil %d,0 %u", x,
                           (stencil & ~write_mask) | (apply_stencil_op(op, stencil, reference, max) & write_mask));
                script_add(&script, "expect depth %d,0 %u", x, get_max_value(formats[_i].depth_mask));
            }
        }
    }
    script_run(&script);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_function_uses_reference_as_left_operand, 0, COUNT(formats));
    tcase_add_loop_test(tests, each_operation_applies_only_to_its_test_result, 0, COUNT(formats));
}
