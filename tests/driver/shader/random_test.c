/* Seeded random programs match the scalar reference exactly, on every instruction set, with and without tracing. */
#include "fixture.h"
#include "isa.h"
#include "reference.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum shader_kind { VERTEX, PIXEL, PIXEL_1_4, KIND_COUNT };
enum { PROGRAM_COUNT = 150, TEMP_COUNT = 4, SUBROUTINE_COUNT = 3 };

struct writer {
    enum shader_kind kind;
    uint64_t random_state;
    char text[1 << 16];
    size_t length;
    unsigned subroutine, depth, loop_depth;
};

static unsigned get_random_below(struct writer *w, unsigned limit)
{
    w->random_state = w->random_state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(w->random_state >> 33) % limit;
}

/* Returns a multiple of 1/8, so that equal values and zeros are common. */
static float get_random_float(struct writer *w)
{
    return ((float)get_random_below(w, 41) - 20) / 8;
}

__attribute__((format(printf, 2, 3))) static void write_text(struct writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    w->length += vsnprintf(w->text + w->length, sizeof w->text - w->length, format, arguments);
    va_end(arguments);
    if (w->length >= sizeof w->text)
        abort();
}

static void write_one_of(struct writer *w, const char *const *choices, size_t count)
{
    write_text(w, "%s", choices[get_random_below(w, count)]);
}

#define WRITE_ONE_OF(w, ...) \
    write_one_of(w, (const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

static void write_swizzle(struct writer *w, unsigned component_count)
{
    for (unsigned i = 0; i < component_count; i++)
        write_text(w, "%s%c", i ? "" : ".", "xyzw"[get_random_below(w, 4)]);
}

static void write_constant(struct writer *w)
{
    write_text(w, "c%u", get_random_below(w, 8));
    if (w->kind == VERTEX)
        WRITE_ONE_OF(w, "", "", "[a0.x]", "[a0.w]", "[aL]");
}

static void write_source(struct writer *w, bool scalar)
{
    bool complement = w->kind == PIXEL_1_4 && !get_random_below(w, 8);
    write_text(w, "%s", complement ? "1-" : get_random_below(w, 4) ? "" : "-");
    unsigned file = get_random_below(w, 5);
    if (file == 0)
        write_constant(w);
    else if (file == 1 && w->kind == VERTEX)
        write_text(w, "v%u", get_random_below(w, 2));
    else
        write_text(w, "r%u", get_random_below(w, TEMP_COUNT));
    if (w->kind != PIXEL_1_4)
        WRITE_ONE_OF(w, "", "", "", "_abs");
    else if (!complement)
        WRITE_ONE_OF(w, "", "", "_bias", "_bx2", "_x2");
    write_swizzle(w, scalar ? 1 : 4 * get_random_below(w, 2));
}

static void write_mask(struct writer *w)
{
    WRITE_ONE_OF(w, "", "", "", ".x", ".y", ".w", ".xz", ".yzw", ".xyz");
}

static void write_arithmetic(struct writer *w)
{
    enum { V = 1 << VERTEX, P = 1 << PIXEL, O = 1 << PIXEL_1_4 };
    static const struct {
        const char *name, *sources; /* vector, scalar, matrix */
        unsigned kind_mask;
    } operations[] = {
        {"mov", "v", V | P | O},   {"add", "vv", V | P | O},  {"sub", "vv", V | P | O}, {"mul", "vv", V | P | O},
        {"mad", "vvv", V | P | O}, {"lrp", "vvv", V | P | O}, {"dp3", "vv", V | P | O}, {"dp4", "vv", V | P | O},
        {"min", "vv", V | P},      {"max", "vv", V | P},      {"abs", "v", V | P},      {"frc", "v", V | P},
        {"rcp", "s", V | P},       {"rsq", "s", V | P},       {"nrm", "v", V | P},      {"m4x4", "vm", V | P},
        {"m3x4", "vm", V | P},     {"slt", "vv", V},          {"sge", "vv", V},         {"sgn", "vvv", V},
        {"dst", "vv", V},          {"cmp", "vvv", P | O},     {"dp2add", "vvs", P},     {"cnd", "vvv", O},
    };
    unsigned index;
    do
        index = get_random_below(w, sizeof operations / sizeof *operations);
    while (!(operations[index].kind_mask >> w->kind & 1));
    write_text(w, "%s", operations[index].name);
    if (w->kind == PIXEL_1_4)
        WRITE_ONE_OF(w, "", "", "", "_x2", "_x4", "_x8", "_d2", "_d4", "_d8");
    WRITE_ONE_OF(w, "", "", "", "", "", "_sat");
    write_text(w, " r%u", get_random_below(w, TEMP_COUNT));
    write_mask(w);
    for (const char *source = operations[index].sources; *source; source++) {
        write_text(w, ", ");
        if (*source == 'm')
            write_constant(w);
        else
            write_source(w, *source == 's');
    }
    write_text(w, "\n");
}

static void write_comparison(struct writer *w, const char *name, const char *dest)
{
    write_text(w, "%s", name);
    WRITE_ONE_OF(w, "_gt ", "_eq ", "_ge ", "_lt ", "_ne ", "_le ");
    write_text(w, "%s", dest);
    write_source(w, !*dest);
    write_text(w, ", ");
    write_source(w, !*dest);
    write_text(w, "\n");
}

static void write_condition(struct writer *w, const char *prefix)
{
    write_text(w, "%s ", prefix);
    WRITE_ONE_OF(w, "b0\n", "b1\n", "!b0\n", "p0.x\n", "!p0.y\n", "p0.w\n");
}

static void write_statement(struct writer *w);

static void write_block(struct writer *w, unsigned max_statement_count)
{
    w->depth++;
    for (unsigned remaining = 1 + get_random_below(w, max_statement_count); remaining; remaining--)
        write_statement(w);
    w->depth--;
}

static void write_branch(struct writer *w)
{
    if (get_random_below(w, 2))
        write_comparison(w, "if", "");
    else
        write_condition(w, "if");
    write_block(w, 3);
    if (get_random_below(w, 2)) {
        write_text(w, "else\n");
        write_block(w, 3);
    }
    write_text(w, "endif\n");
}

static void write_loop(struct writer *w)
{
    bool uses_loop_counter = get_random_below(w, 2);
    write_text(w, "%s i%u\n", uses_loop_counter ? "loop aL," : "rep", get_random_below(w, 4));
    w->loop_depth++;
    write_block(w, 5);
    w->loop_depth--;
    write_text(w, "%s\n", uses_loop_counter ? "endloop" : "endrep");
}

static void write_statement(struct writer *w)
{
    unsigned choice = get_random_below(w, 20);
    if (choice < 3 && w->depth < 4) {
        write_branch(w);
    } else if (choice < 6 && w->depth < 3) {
        write_loop(w);
    } else if (choice < 6 && w->loop_depth) {
        write_comparison(w, "break", "");
    } else if (choice == 6 && w->loop_depth) {
        WRITE_ONE_OF(w, "break\n", "breakp p0.z\n", "breakp !p0.x\n");
    } else if (choice == 7 && w->subroutine + 1 < SUBROUTINE_COUNT) {
        write_text(w, "callnz l%u", w->subroutine + 1);
        write_condition(w, ",");
    } else if (choice == 8 || choice == 9) {
        write_comparison(w, "setp", get_random_below(w, 2) ? "p0, " : "p0.xw, ");
    } else if (choice == 10 && w->kind == VERTEX) {
        write_text(w, "mova a0, r%u\n", get_random_below(w, TEMP_COUNT));
    } else if (choice == 10 && !get_random_below(w, 3)) {
        write_text(w, "texkill r%u.y\n", get_random_below(w, TEMP_COUNT));
    } else {
        WRITE_ONE_OF(w, "", "", "", "", "(p0) ", "(!p0.z) ");
        write_arithmetic(w);
    }
}

static void write_program(struct writer *w)
{
    static const char *const prologues[KIND_COUNT] = {
        "vs_3_0\ndcl_position o0\ndcl_texcoord0 o1\ndcl_texcoord1 o2\ndcl_texcoord2 o3\nmov r0, v0\nmov r1, v1\n",
        "ps_3_0\ndcl vPos.xy\nadd r0, vPos.xyxy, c0\nmul r1, vPos.yxxy, c1\n", "ps_1_4\nmov r0, c0\nmov r1, c1\n"};
    write_text(w, "%sdef c5", prologues[w->kind]);
    for (unsigned i = 0; i < 4; i++)
        write_text(w, ", %g", get_random_float(w));
    write_text(w, "\nadd r2, r0, c2\nmul r3, r1, c3\n");
    if (w->kind == PIXEL_1_4) {
        for (unsigned i = 0; i < 8; i++) {
            write_text(w, "%s", i % 2 && get_random_below(w, 2) ? "+" : "");
            write_arithmetic(w);
        }
        write_text(w, "add r0, r0, r1\nadd r0, r0, r2\nadd r0, r0, r3\n");
        return;
    }
    write_block(w, 14);
    for (unsigned i = 0; i < TEMP_COUNT; i++)
        write_text(w, "mov o%s%u, r%u\n", w->kind == PIXEL ? "C" : "", i, i);
    while (++w->subroutine < SUBROUTINE_COUNT) {
        write_text(w, "ret\nlabel l%u\n", w->subroutine);
        w->depth = 1;
        write_block(w, 3);
    }
    write_text(w, "ret\n");
}

static void randomize_state(struct writer *w, struct fixture *fixture)
{
    for (unsigned i = 0; i < 4 * 16; i++)
        fixture->uniforms.floats[i / 4][i % 4] = get_random_float(w);
    for (unsigned i = 0; i < 8 * FIXTURE_VERTEX_COUNT; i++)
        fixture->attributes[i / 8][i / 4 % 2][i % 4] = get_random_float(w);
    for (unsigned i = 0; i < 4; i++) {
        fixture->flow.booleans[i] = get_random_below(w, 2);
        fixture->flow.integers[i][0] = (int)get_random_below(w, i || get_random_below(w, 4) ? 4 : 12);
        fixture->flow.integers[i][1] = (int)get_random_below(w, 6);
        fixture->flow.integers[i][2] = (int)get_random_below(w, 7) - 3;
    }
    fixture->environment.traced = !get_random_below(w, 4);
}

static void check_lane(const struct writer *w, const struct fixture *fixture, const struct shader_code *code,
                       unsigned lane)
{
    static struct reference_state reference;
    reference = (struct reference_state){.flow = &fixture->flow};
    unsigned x = lane % FIXTURE_TARGET_SIZE, y = lane / FIXTURE_TARGET_SIZE;
    memcpy(reference.registers[SHADER_FILE_FLOAT], fixture->uniforms.floats, sizeof fixture->uniforms.floats);
    memcpy(reference.registers[SHADER_FILE_INPUT], fixture->attributes[lane], sizeof fixture->attributes[lane]);
    memcpy(reference.registers[SHADER_FILE_MISC], (float[]){x, y}, 2 * sizeof(float));
    uint64_t mode = hal_float_mode_enter();
    reference_run_shader(&reference, code);
    hal_float_mode_leave(mode);

    for (unsigned i = 0; i < (w->kind == PIXEL_1_4 ? 4 : 4 * TEMP_COUNT); i++) {
        unsigned temp = i / 4, slot = temp ? HAL_SLOT_TEXCOORD0 + temp - 1 : HAL_SLOT_POSITION;
        float actual =
            w->kind == VERTEX ? fixture->vertices[lane].outputs[slot][i % 4] : fixture->pixels[temp][y][x][i % 4];
        float expected = reference.killed ? 0 : reference.registers[SHADER_FILE_TEMP][temp][i % 4];
        if (actual != expected && !(isnan(actual) && isnan(expected)))
            ck_abort_msg("lane %u: r%u.%c is %.9g, expected %.9g, in:\n%.3000s", lane, temp, "xyzw"[i % 4], actual,
                         expected, w -> text);
    }
}

START_TEST(random_programs_match_reference)
{
    static struct writer writer;
    enum hal_isa isa = get_test_isa(_i);
    struct fixture *fixture = fixture_create(isa);
    for (unsigned seed = 0; seed < PROGRAM_COUNT; seed++) {
        writer = (struct writer){.kind = _i / ISA_COUNT, .random_state = (uint64_t)isa << 32 | seed};
        write_program(&writer);
        struct shader *shader = fixture_create_shader(fixture, writer.text);
        for (unsigned state = 0; state < 2; state++) {
            randomize_state(&writer, fixture);
            fixture_run_shader(fixture, shader);
            for (unsigned lane = 0; lane < FIXTURE_VERTEX_COUNT; lane++)
                check_lane(&writer, fixture, &shader_get_info(shader)->code, lane);
        }
        shader_destroy(shader);
    }
    fixture_destroy(fixture);
}
END_TEST

void add_tests(TCase *tests)
{
    add_isa_test(tests, random_programs_match_reference, KIND_COUNT);
}
