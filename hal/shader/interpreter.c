#include "shader/interpreter.h"

#include "sampler/fetch.h"

const vf SIMD_NAME(zeros)[BATCH_BLOCKS] = {{0}};
const vf SIMD_NAME(ones)[BATCH_BLOCKS] = {[0 ... BATCH_BLOCKS - 1] = {EACH_QUAD(QUAD_VALUES, 1, 1, 1, 1)}};

enum { STRIDE_BLOCKS = STRIDE_BYTES / sizeof(vf) };

#define OPERAND(type, name, k)                                               \
    const type *name = (const type *)(batch->registers + code->operands[k]); \
    const ptrdiff_t name##_back = code->varying >> (k)&1 ? 0 : STRIDE_BLOCKS

/* Sets each block of the result to `expression`, which reads *a, *b, *c and *d. Unroll only short expressions. */
// NOLINTBEGIN(bugprone-macro-parentheses): `unroll` is a pragma
#define BLOCK_LOOP(unroll, result_type, operand_type, expression)                                     \
    do {                                                                                              \
        OPERAND(operand_type, a, 0);                                                                  \
        OPERAND(operand_type, b, 1);                                                                  \
        OPERAND(operand_type, c, 2);                                                                  \
        OPERAND(operand_type, d, 3);                                                                  \
        typedef result_type element;                                                                  \
        element *out = result, *end = out + block_count;                                              \
        do {                                                                                          \
            unroll for (int i = 0; i < STRIDE_BLOCKS; i++, a++, b++, c++, d++) *out++ = (expression); \
            a -= a_back, b -= b_back, c -= c_back, d -= d_back;                                       \
        } while (out < end);                                                                          \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

#define FOR_BLOCKS(result_type, operand_type, expression) BLOCK_LOOP(UNROLL, result_type, operand_type, expression)
#define FLOATS_NO_UNROLL(expression) BLOCK_LOOP(, vf, vf, expression)
#define FLOATS(expression) FOR_BLOCKS(vf, vf, expression)
#define MASKS(expression) FOR_BLOCKS(vi, vi, expression)
#define COMPARE(function) FOR_BLOCKS(vi, vf, mask_lanes(function(*a, *b)))
#define COLORS(expression) FOR_BLOCKS(struct color, struct color, expression)
#define COLOR(br, ga) ((struct color){br, ga})
#define MERGED_COLORS(expression)                  \
    if (code->operands[MERGED_ALPHA])              \
        COLORS(color_merge_alpha(expression, *d)); \
    else                                           \
        COLORS(expression)

/* Sets each block of the result to `expression`, whose products are written MULTIPLY(x, y). Guarding every product
 * is slow, and changes only a NaN. So the unguarded results are summed, and recomputed only if the sum is NaN. */
#define PRODUCTS(expression)                                    \
    do {                                                        \
        bool is_guarded = false;                                \
        vf sum = f_splat(0), stride_sum = sum;                  \
        FLOATS(accumulate(&sum, &stride_sum, i, expression));   \
        is_guarded = mask_bits(f_equal(sum, sum)) != ALL_LANES; \
        if (__builtin_expect(is_guarded, false))                \
            FLOATS_NO_UNROLL(expression);                       \
    } while (0)
#define MULTIPLY(x, y) (is_guarded ? multiply_guarded(x, y) : (x) * (y))

/* Adds `value`, block `index` of a stride, to `sum`, and returns it. `stride_sum` keeps the dependency chain short. */
INLINE vf accumulate(vf *sum, vf *stride_sum, int index, vf value)
{
    *stride_sum = index ? *stride_sum + value : value;
    if (index == STRIDE_BLOCKS - 1)
        *sum += *stride_sum;
    return value;
}

/* Returns `a` * `b`, but 0 for 0 times infinity or NaN. Every other product keeps its bits, including -0. */
INLINE vf multiply_guarded(vf a, vf b)
{
    vf product = a * b, zero = f_splat(0);
    return f_select((f_equal(a, zero) | f_equal(b, zero)) & mask_not(f_equal(product, product)), zero, product);
}

INLINE vh add_signed(vh a, vh b)
{
    return h_sub(h_add(a, h_sub(b, h_splat(0x8000))), h_sub(h_splat(0x8000), b));
}

INLINE struct color make_gray(vf x)
{
    vi level = unorm_from_float(x);
    return (struct color){h_dup_low((vh)level), (vh)((vu)level | 0xffff0000)};
}

static vi load_indexed_uniforms(const uint32_t *words, const uint32_t bounds[3], vf index)
{
    static const float MAX_INDEX = 0x1p20f;
    vi word = f_round(f_clamp(index, f_splat(-MAX_INDEX), f_splat(MAX_INDEX))) * 4 + (int32_t)bounds[0];
    vmask inside = i_less(word, i_splat((int32_t)bounds[2])) & mask_not(i_less(word, i_splat((int32_t)bounds[1])));
    word &= mask_lanes(inside);
    if (mask_bits(i_equal(word, i_splat(word[0]))) == ALL_LANES) /* always, if the index is a loop counter */
        return i_splat((int32_t)words[word[0]]) & mask_lanes(inside);
    return i_gather(words, (const uint32_t *)&word) & mask_lanes(inside);
}

static void run_fetch(struct batch *batch, const struct instruction *code, void *result)
{
    struct fetch fetch = {batch->shader->samplers[code->constant[0]],
                          batch->block_count,
                          code->constant[1] & ~UNIFORM_LOD,
                          .lod = get_operand(batch, code, FETCH_LOD, NULL),
                          .uniform_lod = code->constant[1] & UNIFORM_LOD,
                          .observed = batch->first_lod};
    for (int i = 0; i < 3; i++) {
        fetch.coord[i] = get_operand(batch, code, FETCH_COORD + i, SIMD_NAME(zeros));
        fetch.ddx[i] = (const vf *)(batch->registers + code->operands[FETCH_DDX + i]);
        fetch.ddy[i] = (const vf *)(batch->registers + code->operands[FETCH_DDY + i]);
    }
    if (batch->traced) {
        vf unused[4];
        struct fetch first = fetch;
        first.block_count = 1;
        SIMD_NAME(sample_floating_point)
        (&first, (vf *[]){unused, unused + 1, unused + 2, unused + 3}, &batch->trace.fetches[code->constant[2] - 1],
         batch->trace.lane);
    }
    if (batch->first_lod && code->constant[2] == 1) {
        SIMD_NAME(compute_block_lods)(&fetch, batch->first_lod);
        batch->first_lod = NULL; /* a loop may repeat the fetch */
    }

    vf *planes = result;
    size_t plane = batch->shader->program->batch_blocks;
    if (code->op == OP_SAMPLE_COLOR)
        SIMD_NAME(sample_color)(&fetch, result);
    else
        SIMD_NAME(sample_float)(&fetch, (vf *[]){planes, planes + plane, planes + 2 * plane, planes + 3 * plane});
}

/* A traced batch never skips a region, and an observed one skips none before its first fetch. */
static bool can_skip_region(const struct batch *batch, const struct instruction *code)
{
    const vi *masks = (const vi *)(batch->registers + code->operands[0]);
    vi any = masks[0];
    for (size_t k = 1; k < batch->block_count && code->varying & 1; k++)
        any |= masks[k];
    return !mask_bits(i_less(any, i_splat(0))) && !batch->traced && !batch->first_lod;
}

/* NOLINTNEXTLINE(readability-function-size): a line for each operation */
static void run_instructions(struct batch *batch, const struct instruction *code, const struct instruction *last,
                             size_t block_count)
{
    const uint32_t *uniforms = batch->shader->uniforms;
    for (; code < last; code++) {
        void *result = batch->registers + code->result;
        uint32_t constant = code->constant[0];
        switch (code->op) {
        case HAL_OP_ADD: FLOATS(*a + *b); break;
        case HAL_OP_SUB: FLOATS(*a - *b); break;
        case HAL_OP_MUL: PRODUCTS(MULTIPLY(*a, *b)); break;
        case HAL_OP_MAD: PRODUCTS(MULTIPLY(*a, *b) + *c); break;
        case OP_MUL_ADD_MUL: PRODUCTS(MULTIPLY(*a, *b) + MULTIPLY(*c, *d)); break;
        case HAL_OP_DIV: FLOATS(*a / *b); break;
        case HAL_OP_MIN: FLOATS(f_min(*a, *b)); break;
        case HAL_OP_MAX: FLOATS(f_max(*a, *b)); break;
        case HAL_OP_NEG: FLOATS(-*a); break;
        case HAL_OP_ABS: FLOATS(f_abs(*a)); break;
        case HAL_OP_SATURATE: FLOATS(f_saturate(*a)); break;
        case HAL_OP_FLOOR: FLOATS(f_floor(*a)); break;
        case HAL_OP_SQRT: FLOATS(f_sqrt(*a)); break;
        case HAL_OP_EXP2: FLOATS_NO_UNROLL(f_exp2(*a)); break;
        case HAL_OP_LOG2: FLOATS_NO_UNROLL(f_log2(*a)); break;
        case HAL_OP_SIN: FLOATS_NO_UNROLL(f_sine(*a, 0)); break;
        case HAL_OP_COS: FLOATS_NO_UNROLL(f_sine(*a, 1)); break;
        case HAL_OP_DDX: FLOATS(QUAD_SHUFFLE(*a, *a, 1, 1, 3, 3) - QUAD_SHUFFLE(*a, *a, 0, 0, 2, 2)); break;
        case HAL_OP_DDY: FLOATS(QUAD_SHUFFLE(*a, *a, 2, 3, 2, 3) - QUAD_SHUFFLE(*a, *a, 0, 1, 0, 1)); break;
        case HAL_OP_LESS: COMPARE(f_less); break;
        case HAL_OP_LESS_EQUAL: COMPARE(f_less_equal); break;
        case HAL_OP_EQUAL: COMPARE(f_equal); break;
        case HAL_OP_AND: MASKS(*a & *b); break;
        case HAL_OP_OR: MASKS(*a | *b); break;
        case HAL_OP_NOT: MASKS((vi)h_not((vh)*a)); break;
        case HAL_OP_SELECT: MASKS((*a & *b) | (~*a & *c)); break;
        case OP_BROADCAST:
        case OP_VARIABLE: MASKS(*a); break;
        case OP_ASSIGN:
            result = batch->registers + code->operands[0];
            MASKS(*b);
            break;
        case OP_INDEXED: BLOCK_LOOP(, vi, vf, load_indexed_uniforms(uniforms, code->constant, *a)); break;

        case HAL_OP_COLOR_MUL: MERGED_COLORS(color_multiply(*a, *b)); break;
        case HAL_OP_COLOR_ADD: MERGED_COLORS(COLOR(h_add(a->br, b->br), h_add(a->ga, b->ga))); break;
        case HAL_OP_COLOR_SUB: MERGED_COLORS(COLOR(h_sub(a->br, b->br), h_sub(a->ga, b->ga))); break;
        case HAL_OP_COLOR_ADD_SIGNED: MERGED_COLORS(COLOR(add_signed(a->br, b->br), add_signed(a->ga, b->ga))); break;
        case HAL_OP_COLOR_LERP:
            MERGED_COLORS(COLOR(unorm_lerp(a->br, b->br, h_not(c->br)), unorm_lerp(a->ga, b->ga, h_not(c->ga))));
            break;
        case HAL_OP_COLOR_INVERT: COLORS(COLOR(h_not(a->br), h_not(a->ga))); break;
        case HAL_OP_COLOR_ALPHA: COLORS(COLOR(h_dup_high(a->ga), h_dup_high(a->ga))); break;
        case HAL_OP_COLOR_MERGE: COLORS(color_merge_alpha(*a, *b)); break;
        case OP_COLOR_BROADCAST: COLORS(*a); break;
        case HAL_OP_COLOR_GRAY: FOR_BLOCKS(struct color, vf, make_gray(*a)); break;
        case OP_COLOR_PACK: FOR_BLOCKS(struct color, vf, color_pack(*a, *b, *c, *d)); break;
        case OP_COLOR_CHANNEL: FOR_BLOCKS(vf, struct color, color_get_channel(*a, constant)); break;

        case OP_CONSTANT: MASKS(i_splat((int32_t)constant)); break;
        case OP_UNIFORM: MASKS(i_splat((int32_t)uniforms[constant])); break;
        case OP_COLOR_CONSTANT: FOR_BLOCKS(struct color, vi, color_from_argb(i_splat((int32_t)constant))); break;
        case OP_COLOR_UNIFORM:
            FOR_BLOCKS(struct color, vi, color_from_argb(i_splat((int32_t)uniforms[constant])));
            break;

        case OP_SAMPLE_COLOR:
        case OP_SAMPLE_FLOAT: run_fetch(batch, code, result); break;
        case OP_SKIP: code += can_skip_region(batch, code) ? constant : 0; break;
        case OP_LOOP:
            *(uint32_t *)result = code->constant[1];
            code += constant;
            break;
        case OP_END_LOOP: code -= SIMD_NAME(begin_iteration)(batch, code) ? constant + 1 : 0; break;
        case OP_TRACEPOINT:
            if (batch->traced)
                SIMD_NAME(record_tracepoint)(batch, code);
            break;
        default: code += batch->run_stage_op(batch, code, result); break;
        }
    }
}

bool SIMD_NAME(program_begin)(struct batch *batch, struct worker *worker, const struct bound_shader *shader)
{
    const struct hal_program *program = shader->program;
    size_t fetch_trace_bytes = program->tracepoint_count ? program->fetch_count * sizeof(struct hal_fetch_trace) : 0;
    batch->shader = shader;
    batch->worker = worker;
    batch->registers = scratch_reserve(&worker->registers, worker->device, program->register_bytes + fetch_trace_bytes);
    if (!batch->registers)
        return false;
    batch->trace.fetches = (struct hal_fetch_trace *)(batch->registers + program->register_bytes);
    batch->traced = false;
    batch->first_lod = NULL;
    run_instructions(batch, program->code, program->code + program->prologue_length, 1);
    return true;
}

void SIMD_NAME(program_run)(struct batch *batch)
{
    const struct hal_program *program = batch->shader->program;
    batch->trace.value_count = batch->trace.sample_count = 0;
    batch->trace.inactive_loop = NULL;
    batch->traced &= program->tracepoint_count > 0;
    if (program->has_loops)
        SIMD_NAME(begin_loop_work)(batch);
    run_instructions(batch, program->code + program->prologue_length, program->code + program->length,
                     batch->block_count);
    if (program->has_loops)
        SIMD_NAME(flush_loop_work)(batch);
    if (batch->traced)
        SIMD_NAME(finish_trace)(batch);
}
