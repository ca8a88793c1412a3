/* Matches the outputs of a vertex shader to the inputs of a pixel shader. */
#include "shader/shader_private.h"

#include <string.h>

void shader_link_outputs(const struct shader *vertex_shader, const struct shader *pixel_shader, struct variant_key *key)
{
    const struct shader_semantics *outputs = &vertex_shader->info.outputs;
    const struct shader_semantics *inputs =
        pixel_shader && pixel_shader->info.code.model == SHADER_PS_3_0 ? &pixel_shader->info.inputs : NULL;
    key->clamps_colors = !inputs || vertex_shader->info.code.model != SHADER_VS_3_0;
    memset(key->output_map, NO_SLOT, sizeof key->output_map);
    for (unsigned i = 0; i < outputs->count; i++) {
        const struct shader_semantic *output = &outputs->items[i];
        if (output->slot != NO_SLOT && (!inputs || output->slot >= HAL_VARYING_SLOTS))
            key->output_map[output->slot] = i;
        for (unsigned j = 0; inputs && j < inputs->count; j++)
            if (inputs->items[j].usage == output->usage && inputs->items[j].usage_index == output->usage_index)
                key->output_map[inputs->items[j].slot] = i;
    }
}
