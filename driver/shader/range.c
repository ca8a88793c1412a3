/* Range analysis for ps_1_x, whose arithmetic results are clamped. It proves most of the clamps redundant. */
#include "shader/lowering.h"

#include <float.h>
#include <math.h>

static float *get_register_bound(struct lowering *l, const struct shader_operand *operand)
{
    return &l->bounds[shader_get_register(&l->registers, operand->file, operand->index) - l->registers.all];
}

/* Returns an upper bound on the magnitude of source `index`, which may be absent. */
static float get_source_bound(struct lowering *l, unsigned index)
{
    const struct shader_operand *source = &l->instruction->sources[index];
    if (index >= l->instruction->source_count)
        return 0;
    float bound = source->file == SHADER_FILE_FLOAT || source->file == SHADER_FILE_INPUT ? 1
                  : source->file == SHADER_FILE_TEXTURE && l->model == SHADER_PS_1_4     ? FLT_MAX
                                                                                     : *get_register_bound(l, source);
    return source->modifier <= SHADER_MOD_NEGATE ? bound : 2 * bound + 1; /* _bx2 has the widest range */
}

/* Returns an upper bound on the magnitude of the current arithmetic result, before its modifiers. */
static float get_arithmetic_bound(struct lowering *l)
{
    float a = get_source_bound(l, 0), b = get_source_bound(l, 1), c = get_source_bound(l, 2);
    switch (l->instruction->opcode) {
    case SHADER_MOV: return a;
    case SHADER_ADD:
    case SHADER_SUB: return a + b;
    case SHADER_MUL:
    case SHADER_MAD: return a * b + c;
    case SHADER_LRP: return a * (b + c) + c;
    case SHADER_DP3: return 3 * a * b;
    case SHADER_DP4: return 4 * a * b;
    case SHADER_CND:
    case SHADER_CMP: return fmaxf(b, c);
    default: return FLT_MAX;
    }
}

bool shader_track_ps_1_range(struct lowering *l)
{
    const struct shader_instruction *instruction = l->instruction;
    const struct shader_operand *dest = &instruction->dest;
    bool is_arithmetic = !shader_is_texture_instruction(instruction->opcode) || instruction->opcode == SHADER_BEM;
    bool is_normalized_texel =
        shader_samples_own_stage(instruction->opcode) && !(l->key->float_texture_mask >> dest->index & 1);
    float bound = is_arithmetic ? get_arithmetic_bound(l) : is_normalized_texel ? 1 : FLT_MAX;
    bound = dest->result & SHADER_RESULT_SATURATE ? 1 : ldexpf(bound, dest->shift);
    bool needs_clamp = is_arithmetic && !(bound <= SHADER_PS_1_MAX_VALUE);

    /* A co-issued instruction still reads the previous value. */
    bool has_coissue = get_instruction_index(l) + 1 < l->shader->info.code.count && instruction[1].coissued;
    float *stored = get_register_bound(l, dest);
    *stored = fmaxf(needs_clamp ? SHADER_PS_1_MAX_VALUE : bound, dest->mask == 15 && !has_coissue ? 0 : *stored);
    return needs_clamp;
}
