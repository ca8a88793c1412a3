/* Lowers a shader variant to a HAL program: the instructions, and then the outputs. */
#include "shader/lowering.h"

static void output_vertex_slot(struct lowering *l, unsigned slot, const struct shader_semantic *output)
{
    const struct vector *value = shader_get_register(&l->registers, output->file, output->index);
    if (slot == HAL_SLOT_FOG || slot == HAL_SLOT_POINT_SIZE) {
        hal_value scalar = value->c[__builtin_ctz(output->mask)];
        hal_set_output(l->builder, slot, X, slot == HAL_SLOT_FOG ? emit_op1(l, HAL_OP_SATURATE, scalar) : scalar);
        return;
    }
    bool clamped = output->usage == DP2_USAGE_COLOR && l->key->clamps_colors;
    for (unsigned channel = 0; channel < 4; channel++)
        if (output->mask >> channel & 1)
            hal_set_output(l->builder, slot, channel,
                           clamped ? emit_op1(l, HAL_OP_SATURATE, value->c[channel]) : value->c[channel]);
}

static void output_vertex(struct lowering *l)
{
    for (unsigned slot = 0; slot < HAL_OUTPUT_SLOTS; slot++)
        if (l->key->output_map[slot] != NO_SLOT)
            output_vertex_slot(l, slot, &l->shader->info.outputs.items[l->key->output_map[slot]]);
}

static void output_pixel(struct lowering *l)
{
    enum shader_file file = shader_is_ps_1(l->model) ? SHADER_FILE_TEMP : SHADER_FILE_TARGET;
    if (l->key->epilogue)
        l->key->epilogue(l->builder, l->key->epilogue_key, shader_get_register(&l->registers, file, 0)->c);
    for (unsigned target = 0; target < HAL_MAX_TARGETS; target++)
        for (unsigned channel = 0; channel < 4 && l->shader->info.target_mask >> target & 1; channel++)
            hal_set_output(l->builder, HAL_SLOT_TARGET0 + target, channel,
                           shader_get_register(&l->registers, file, target)->c[channel]);
    if (l->writes_depth || l->shader->used_registers[SHADER_FILE_DEPTH])
        hal_set_output(l->builder, HAL_SLOT_DEPTH, X,
                       emit_op1(l, HAL_OP_SATURATE, shader_get_register(&l->registers, SHADER_FILE_DEPTH, 0)->c[X]));
}

struct hal_program *shader_lower(const struct shader *shader, const struct variant_key *key, uint32_t *executed_count,
                                 struct dp2_error *error)
{
    struct lowering l = {.shader = shader,
                         .key = key,
                         .model = shader->info.code.model,
                         .builder = hal_builder_create(shader->device, key->traced),
                         .error = error,
                         .instruction = shader->info.code.instructions};
    l.zero = emit_constant(&l, 0);
    l.one = emit_constant(&l, 1);
    l.true_mask = emit_op1(&l, HAL_OP_NOT, l.zero);
    shader_init_registers(&l);
    l.active_mask = l.true_mask;
    bool finished = shader_lower_block(&l, 0);
    *executed_count = l.executed_count;
    if (shader->info.code.stage == SHADER_VERTEX)
        output_vertex(&l);
    else
        output_pixel(&l);

    bool full = hal_builder_is_full(l.builder);
    struct hal_program *program = hal_builder_finish(l.builder);
    if (program && finished)
        return program;
    if (full)
        shader_fail(error, "with its calls inlined, the %s shader exceeds the limit of %d operations",
                    shader_get_model_name(l.model), HAL_MAX_OPERATIONS);
    else if (l.executed_count <= SHADER_MAX_EXECUTED)
        shader_fail_out_of_memory(error);
    hal_program_release(program);
    return NULL;
}
