/* Lowers `loop` and `rep`. A small innermost loop without a break is unrolled, which makes its counter a constant. */
#include "shader/lowering.h"

enum {
    MAX_UNROLLED_PER_LOOP = 512, /* instructions */
    MAX_UNROLLED_PER_SHADER = 4096,
    SCANNED_PER_LOWERED = 32, /* scanning this many instructions counts as lowering one */
    /* The active mask, the counter, and each channel of `registers` and `at_break`. */
    MAX_VARIABLES = 2 + 2 * 4 * WRITABLE_REGISTERS,
};
_Static_assert((SHADER_MAX_CALL_NESTING + 1) * SHADER_MAX_LOOP_NESTING <= HAL_MAX_LOOP_DEPTH, "the HAL nests enough");

/* A summary of a loop's body and the subroutines that it calls. */
struct loop_body {
    struct registers written; /* nonzero for a channel that is written */
    uint32_t length;
    bool can_unroll; /* it has no break, loop or call */
    bool visited_labels[SHADER_LABELS];
};

static void mark_written(struct loop_body *body, const struct shader_operand *dest)
{
    unsigned first = dest->relative ? 0 : dest->index, end = dest->relative ? SHADER_OUTPUTS : first + 1;
    for (unsigned index = first; index < end; index++)
        for (unsigned channel = 0; channel < 4; channel++)
            shader_get_register(&body->written, dest->file, index)->c[channel] |= dest->mask >> channel & 1;
}

/* Adds the instructions from `first` up to `end`, or up to a `ret`, to `body`. */
static void scan_body(const struct lowering *l, struct loop_body *body, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end && get_instruction(l, i)->opcode != SHADER_RET; i++) {
        const struct shader_instruction *instruction = get_instruction(l, i);
        body->length++;
        switch (instruction->opcode) {
        case SHADER_CALL:
        case SHADER_CALLNZ:
            body->can_unroll = false;
            if (!body->visited_labels[instruction->sources[0].index]) {
                body->visited_labels[instruction->sources[0].index] = true;
                scan_body(l, body, instruction->branch_target + 1, l->shader->info.code.count);
            }
            break;
        case SHADER_LOOP:
        case SHADER_REP:
        case SHADER_BREAK:
        case SHADER_BREAKC:
        case SHADER_BREAKP: body->can_unroll = false; break;
        case SHADER_TEXKILL: break;
        default:
            if (instruction->has_dest && !is_declaration(instruction->opcode))
                mark_written(body, &instruction->dest);
        }
    }
}

static void trace_counter(struct lowering *l, hal_value counter)
{
    shader_emit_tracepoint(l, (struct shader_tracepoint){SHADER_TRACEPOINT_WRITE, 0, SHADER_FILE_LOOP}, counter);
}

static bool unroll_loop(struct lowering *l, uint32_t loop_index, struct loop_range range)
{
    bool within_limits = true;
    for (int iteration = 0; within_limits && iteration < range.count; iteration++) {
        if (get_instruction(l, loop_index)->opcode == SHADER_LOOP) {
            l->loop_counter = (struct loop_counter){range.start + iteration * range.step};
            trace_counter(l, emit_constant(l, (float)l->loop_counter.constant));
        }
        within_limits = shader_lower_block(l, loop_index + 1);
    }
    return within_limits;
}

/* Sets `addresses` to the members of `l` that an iteration may change, the active mask first. Returns their number. */
static size_t list_variables(struct lowering *l, const struct registers *written, bool has_counter,
                             hal_value *addresses[MAX_VARIABLES])
{
    size_t count = 0;
    addresses[count++] = &l->active_mask;
    if (has_counter)
        addresses[count++] = &l->loop_counter.variable;
    for (unsigned i = 0; i < WRITABLE_REGISTERS; i++) {
        for (unsigned channel = 0; channel < 4; channel++) {
            if (!written->all[i].c[channel])
                continue;
            addresses[count++] = &l->registers.all[i].c[channel];
            addresses[count++] = &l->at_break.all[i].c[channel];
        }
    }
    return count;
}

/* A lane that has left the loop keeps iterating, so that the derivatives in its quad stay defined. Its results are the
 * values in `at_break`. */
static bool emit_loop(struct lowering *l, uint32_t loop_index, struct loop_range range, const struct registers *written)
{
    struct registers outer_at_break = l->at_break;
    hal_value entry_mask = l->active_mask;
    uint32_t outer_break_count = l->break_count;
    bool has_counter = get_instruction(l, loop_index)->opcode == SHADER_LOOP;
    l->at_break = l->registers;
    if (has_counter)
        l->loop_counter = (struct loop_counter){.variable = emit_constant(l, range.start)};

    hal_value *addresses[MAX_VARIABLES], variables[MAX_VARIABLES], next_values[MAX_VARIABLES];
    size_t count = list_variables(l, written, has_counter, addresses);
    for (size_t i = 0; i < count; i++)
        variables[i] = *addresses[i];
    hal_begin_loop(l->builder, range.count, variables, count);
    for (size_t i = 0; i < count; i++)
        *addresses[i] = variables[i];

    if (has_counter)
        trace_counter(l, l->loop_counter.variable);
    bool within_limits = shader_lower_block(l, loop_index + 1);
    if (has_counter)
        l->loop_counter.variable = emit_op2(l, HAL_OP_ADD, l->loop_counter.variable, emit_constant(l, range.step));

    for (size_t i = 0; i < count; i++) {
        next_values[i] = *addresses[i];
        *addresses[i] = variables[i];
    }
    hal_end_loop(l->builder, variables, next_values, count);
    if (entry_mask != l->true_mask || l->break_count != outer_break_count) {
        shader_merge_registers(l, &l->at_break, l->active_mask, &l->registers);
        l->registers = l->at_break;
    }
    l->at_break = outer_at_break;
    l->active_mask = entry_mask;
    l->break_count = outer_break_count;
    return within_limits;
}

bool shader_lower_loop(struct lowering *l)
{
    const struct shader_instruction *loop = l->instruction;
    uint32_t loop_index = get_instruction_index(l);
    struct loop_range range = l->key->loops[loop->sources[loop->source_count - 1].index];
    if (!range.count)
        return true;
    struct loop_body body = {.can_unroll = true};
    scan_body(l, &body, loop_index + 1, loop->branch_target + 1);
    uint32_t unrolled_length = range.count * body.length;
    bool unrolls = body.can_unroll && unrolled_length <= MAX_UNROLLED_PER_LOOP &&
                   l->executed_count + unrolled_length <= MAX_UNROLLED_PER_SHADER;
    l->executed_count += body.length / SCANNED_PER_LOWERED;

    struct loop_counter outer_counter = l->loop_counter;
    bool within_limits = unrolls ? unroll_loop(l, loop_index, range) : emit_loop(l, loop_index, range, &body.written);
    l->loop_counter = outer_counter;
    return within_limits;
}
