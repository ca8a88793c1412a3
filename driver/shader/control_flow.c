/* Flow control: branches, breaks and calls, and the mask of active lanes. */
#include "shader/lowering.h"

void shader_merge_registers(struct lowering *l, struct registers *dest, hal_value mask, const struct registers *source)
{
    for (unsigned i = 0; i < WRITABLE_REGISTERS; i++)
        for (unsigned channel = 0; channel < 4; channel++)
            dest->all[i].c[channel] = emit_select(l, mask, source->all[i].c[channel], dest->all[i].c[channel]);
}

static hal_value lower_condition(struct lowering *l)
{
    switch (l->instruction->opcode) {
    case SHADER_CALL:
    case SHADER_BREAK: return l->true_mask;
    case SHADER_IFC:
    case SHADER_BREAKC: return shader_lower_comparison(l, X);
    default: return read_source(l, l->instruction->source_count - 1, X);
    }
}

/* Lowers the block at instruction `first`, unless that is 0, for the active lanes where `mask` is true. */
static bool lower_masked_block(struct lowering *l, hal_value mask, uint32_t first)
{
    l->active_mask = emit_and(l, l->active_mask, mask);
    if (!first)
        return true;
    hal_begin_conditional(l->builder, mask);
    bool within_limits = shader_lower_block(l, first);
    hal_end_conditional(l->builder);
    return within_limits;
}

static void swap_registers(struct registers *a, struct registers *b)
{
    struct registers old_a = *a;
    *a = *b;
    *b = old_a;
}

/* Lowers the block at `then_first` where `condition` is true, and the block at `else_first`, unless that is 0,
 * elsewhere. */
static bool lower_branch(struct lowering *l, hal_value condition, uint32_t then_first, uint32_t else_first)
{
    if (condition == l->true_mask)
        return shader_lower_block(l, then_first);
    if (condition == l->zero)
        return !else_first || shader_lower_block(l, else_first);

    hal_value entry_mask = l->active_mask, else_mask = emit_op1(l, HAL_OP_NOT, condition);
    struct registers then_registers = l->registers, then_at_break = l->at_break;
    uint32_t break_count = l->break_count;
    if (!lower_masked_block(l, condition, then_first))
        return false;
    hal_value then_active_mask = l->active_mask;
    swap_registers(&l->registers, &then_registers);
    swap_registers(&l->at_break, &then_at_break);
    l->active_mask = entry_mask;
    if (!lower_masked_block(l, else_mask, else_first))
        return false;
    shader_merge_registers(l, &l->registers, condition, &then_registers);
    shader_merge_registers(l, &l->at_break, condition, &then_at_break);
    l->active_mask =
        break_count == l->break_count ? entry_mask : emit_select(l, condition, then_active_mask, l->active_mask);
    return true;
}

static void lower_break(struct lowering *l, hal_value condition)
{
    if (condition == l->zero)
        return;
    shader_merge_registers(l, &l->at_break, emit_and(l, l->active_mask, condition), &l->registers);
    l->active_mask = emit_and(l, l->active_mask, emit_op1(l, HAL_OP_NOT, condition));
    l->break_count++;
}

static void lower_instruction(struct lowering *l)
{
    shader_write_dest(l, shader_is_texture_instruction(l->instruction->opcode) ? shader_lower_texture(l)
                                                                               : shader_lower_arithmetic(l));
}

static bool begin_instruction(struct lowering *l)
{
    const struct shader_code *code = &l->shader->info.code;
    if (++l->executed_count > SHADER_MAX_EXECUTED)
        return shader_fail_at(l->error, code, get_instruction_index(l),
                              "with its calls inlined, the shader exceeds the limit of %d instructions",
                              SHADER_MAX_EXECUTED);
    if (get_instruction_index(l) + 1 < code->count && l->instruction[1].coissued)
        l->before_coissue = l->registers;
    if (!is_declaration(l->instruction->opcode))
        shader_emit_tracepoint(l, (struct shader_tracepoint){SHADER_TRACEPOINT_STEP}, l->active_mask);
    return !hal_builder_has_failed(l->builder);
}

bool shader_lower_block(struct lowering *l, uint32_t first)
{
    bool within_limits = true;
    for (uint32_t i = first; within_limits && i < l->shader->info.code.count && l->active_mask != l->zero; i++) {
        const struct shader_instruction *instruction = l->instruction = get_instruction(l, i);
        if (!begin_instruction(l))
            return false;
        switch (instruction->opcode) {
        case SHADER_ELSE:
        case SHADER_ENDIF:
        case SHADER_ENDLOOP:
        case SHADER_ENDREP:
        case SHADER_RET: return true;
        case SHADER_IF:
        case SHADER_IFC: {
            const struct shader_instruction *end = get_instruction(l, instruction->branch_target);
            bool has_else = end->opcode == SHADER_ELSE;
            within_limits = lower_branch(l, lower_condition(l), i + 1, has_else ? instruction->branch_target + 1 : 0);
            i = has_else ? end->branch_target : instruction->branch_target;
            break;
        }
        case SHADER_LOOP:
        case SHADER_REP:
            within_limits = shader_lower_loop(l);
            i = instruction->branch_target;
            break;
        case SHADER_CALL:
        case SHADER_CALLNZ:
            within_limits = lower_branch(l, lower_condition(l), instruction->branch_target + 1, 0);
            break;
        case SHADER_BREAK:
        case SHADER_BREAKC:
        case SHADER_BREAKP: lower_break(l, lower_condition(l)); break;
        case SHADER_TEXKILL: shader_lower_kill(l); break;
        default:
            if (instruction->has_dest && !is_declaration(instruction->opcode))
                lower_instruction(l);
        }
    }
    return within_limits;
}
