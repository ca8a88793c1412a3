#include "reference.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct vector {
    float c[4];
};

struct interpreter {
    struct reference_state *state;
    const struct shader_code *code;
    struct loop {
        uint32_t start_index;
        int remaining, step, outer_counter;
    } loops[32];
    uint32_t return_stack[8];
    unsigned loop_depth, call_depth;
    int counter;
};

static float apply_modifier(unsigned modifier, float x)
{
    const float forms[SHADER_MODIFIER_COUNT] = {x,     -x,     x - 0.5f, -(x - 0.5f), 2 * x - 1, -(2 * x - 1), 1 - x,
                                                2 * x, -2 * x, x,        x,           fabsf(x),  -fabsf(x),    x == 0};
    return forms[modifier];
}

static struct vector fetch_operand(const struct interpreter *m, const struct shader_operand *source, int row)
{
    double index = source->index + row;
    if (source->relative && source->relative_file == SHADER_FILE_LOOP)
        index += m->counter;
    else if (source->relative)
        index += m->state->registers[SHADER_FILE_ADDRESS][0][source->relative_channel];
    struct vector v;
    for (unsigned i = 0; i < 4; i++) {
        float x = 0;
        if (source->file == SHADER_FILE_BOOLEAN)
            x = m->state->flow->booleans[source->index] != 0;
        else if (index >= 0 && index < SHADER_FLOATS)
            x = m->state->registers[source->file][(int)index][source->swizzle >> 2 * i & 3];
        if (source->file == SHADER_FILE_FLOAT && shader_is_ps_1(m->code->model))
            x = fminf(fmaxf(x, -1), 1);
        v.c[i] = apply_modifier(source->modifier, x);
    }
    return v;
}

static bool compare_floats(unsigned control, float a, float b)
{
    const bool results[] = {false, a > b, a == b, a >= b, a < b, a != b, a <= b};
    return results[control];
}

static float multiply_floats(float a, float b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

static float compute_dot(struct vector a, struct vector b, unsigned count)
{
    float sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += multiply_floats(a.c[i], b.c[i]);
    return sum;
}

static float compute_rsq(float x)
{
    return x == 0 ? FLT_MAX : 1 / sqrtf(fabsf(x));
}

static float evaluate_channel(const struct interpreter *m, const struct shader_instruction *instruction, unsigned i)
{
    struct vector u = fetch_operand(m, &instruction->sources[0], 0), v = fetch_operand(m, &instruction->sources[1], 0);
    float a = u.c[i], b = v.c[i], c = fetch_operand(m, &instruction->sources[2], 0).c[i];
    switch (instruction->opcode) {
    case SHADER_MOV: return a;
    case SHADER_MOVA: return floorf(a + 0.5f);
    case SHADER_ADD: return a + b;
    case SHADER_SUB: return a - b;
    case SHADER_MUL: return multiply_floats(a, b);
    case SHADER_MAD: return multiply_floats(a, b) + c;
    case SHADER_LRP: return multiply_floats(a, b - c) + c;
    case SHADER_MIN: return a < b ? a : b;
    case SHADER_MAX: return a >= b ? a : b;
    case SHADER_ABS: return fabsf(a);
    case SHADER_FRC: return a - floorf(a);
    case SHADER_SLT: return a < b;
    case SHADER_SGE: return a >= b;
    case SHADER_SGN: return a < 0 ? -1.0f : a != 0;
    case SHADER_CMP: return a >= 0 ? b : c;
    case SHADER_CND: return a > 0.5f ? b : c;
    case SHADER_SETP: return compare_floats(instruction->control, a, b);
    case SHADER_RCP: return a == 0 ? FLT_MAX : 1 / a;
    case SHADER_RSQ: return compute_rsq(a);
    case SHADER_NRM: return multiply_floats(a, compute_rsq(compute_dot(u, u, 3)));
    case SHADER_DP2ADD: return compute_dot(u, v, 2) + c;
    case SHADER_DP3: return compute_dot(u, v, 3);
    case SHADER_DP4: return compute_dot(u, v, 4);
    case SHADER_M3X4: return compute_dot(u, fetch_operand(m, &instruction->sources[1], (int)i), 3);
    case SHADER_M4X4: return compute_dot(u, fetch_operand(m, &instruction->sources[1], (int)i), 4);
    case SHADER_DST: return (float[]){1, multiply_floats(a, b), a, b}[i];
    default: abort();
    }
}

static struct vector compute_result(const struct interpreter *m, const struct shader_instruction *instruction)
{
    struct vector result;
    for (unsigned i = 0; i < 4; i++) {
        float x = ldexpf(evaluate_channel(m, instruction, i), instruction->dest.shift);
        if (shader_is_ps_1(m->code->model))
            x = fminf(fmaxf(x, -8), 8);
        result.c[i] = instruction->dest.result & SHADER_RESULT_SATURATE ? fminf(fmaxf(x, 0), 1) : x;
    }
    return result;
}

static void store_result(struct interpreter *m, const struct shader_instruction *instruction, struct vector result)
{
    struct vector enabled =
        instruction->predicated ? fetch_operand(m, &instruction->predicate, 0) : (struct vector){{1, 1, 1, 1}};
    for (unsigned i = 0; i < 4; i++)
        if (instruction->dest.mask >> i & 1 && enabled.c[i])
            m->state->registers[instruction->dest.file][instruction->dest.index][i] = result.c[i];
}

/* Returns the index of the next `end_opcode` or `alternate_opcode` after `pc` at the same nesting depth. */
static uint32_t find_block_end(const struct interpreter *m, uint32_t pc, unsigned end_opcode, unsigned alternate_opcode)
{
    bool in_if = end_opcode == SHADER_ENDIF;
    for (int depth = 0;;) {
        unsigned opcode = m->code->instructions[++pc].opcode;
        if (!depth && (opcode == end_opcode || opcode == alternate_opcode))
            return pc;
        depth += in_if ? opcode == SHADER_IF || opcode == SHADER_IFC : opcode == SHADER_LOOP || opcode == SHADER_REP;
        depth -= in_if ? opcode == SHADER_ENDIF : opcode == SHADER_ENDLOOP || opcode == SHADER_ENDREP;
    }
}

static bool evaluate_condition(const struct interpreter *m, const struct shader_instruction *instruction)
{
    if (instruction->control)
        return compare_floats(instruction->control, fetch_operand(m, &instruction->sources[0], 0).c[0],
                              fetch_operand(m, &instruction->sources[1], 0).c[0]);
    return instruction->opcode == SHADER_BREAK || instruction->opcode == SHADER_CALL ||
           fetch_operand(m, &instruction->sources[instruction->source_count - 1], 0).c[0];
}

static uint32_t leave_loop(struct interpreter *m)
{
    struct loop *loop = &m->loops[--m->loop_depth];
    m->counter = loop->outer_counter;
    return find_block_end(m, loop->start_index, SHADER_ENDLOOP, SHADER_ENDREP);
}

static uint32_t enter_loop(struct interpreter *m, uint32_t pc)
{
    const struct shader_instruction *instruction = &m->code->instructions[pc];
    const int32_t *range = m->state->flow->integers[instruction->sources[instruction->source_count - 1].index];
    m->loops[m->loop_depth++] =
        (struct loop){pc, range[0], instruction->opcode == SHADER_LOOP ? range[2] : 0, m->counter};
    if (instruction->opcode == SHADER_LOOP)
        m->counter = range[1];
    return range[0] ? pc : leave_loop(m);
}

static uint32_t call_subroutine(struct interpreter *m, uint32_t pc)
{
    const struct shader_instruction *instructions = m->code->instructions;
    m->return_stack[m->call_depth++] = pc;
    uint32_t label = 0;
    while (instructions[label].opcode != SHADER_LABEL ||
           instructions[label].sources[0].index != instructions[pc].sources[0].index)
        label++;
    return label;
}

/* Executes instruction `pc`, and returns the index before that of the next instruction to execute. */
static uint32_t execute_instruction(struct interpreter *m, uint32_t pc)
{
    const struct shader_instruction *instruction = &m->code->instructions[pc];
    switch (instruction->opcode) {
    case SHADER_DCL:
    case SHADER_ENDIF: return pc;
    case SHADER_DEF:
        memcpy(m->state->registers[SHADER_FILE_FLOAT][instruction->dest.index], instruction->values,
               sizeof instruction->values);
        return pc;
    case SHADER_IF:
    case SHADER_IFC: return evaluate_condition(m, instruction) ? pc : find_block_end(m, pc, SHADER_ENDIF, SHADER_ELSE);
    case SHADER_ELSE: return find_block_end(m, pc, SHADER_ENDIF, SHADER_ENDIF);
    case SHADER_LOOP:
    case SHADER_REP: return enter_loop(m, pc);
    case SHADER_ENDLOOP:
    case SHADER_ENDREP: {
        struct loop *loop = &m->loops[m->loop_depth - 1];
        m->counter += loop->step;
        return --loop->remaining ? loop->start_index : leave_loop(m);
    }
    case SHADER_BREAK:
    case SHADER_BREAKC:
    case SHADER_BREAKP: return evaluate_condition(m, instruction) ? leave_loop(m) : pc;
    case SHADER_CALL:
    case SHADER_CALLNZ: return evaluate_condition(m, instruction) ? call_subroutine(m, pc) : pc;
    case SHADER_RET: return m->call_depth ? m->return_stack[--m->call_depth] : m->code->count;
    case SHADER_TEXKILL:
        for (unsigned i = 0; i < 4; i++)
            m->state->killed |= instruction->dest.mask >> i & 1 &&
                                m->state->registers[instruction->dest.file][instruction->dest.index][i] < 0;
        return pc;
    default: {
        bool paired = pc + 1 < m->code->count && instruction[1].coissued;
        struct vector first = compute_result(m, instruction), second = compute_result(m, instruction + paired);
        store_result(m, instruction, first);
        if (paired)
            store_result(m, instruction + 1, second);
        return pc + paired;
    }
    }
}

void reference_run_shader(struct reference_state *state, const struct shader_code *code)
{
    struct interpreter interpreter = {.state = state, .code = code};
    for (uint32_t pc = 0; pc < code->count; pc++)
        pc = execute_instruction(&interpreter, pc);
}
