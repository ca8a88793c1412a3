#include "shader/optimizer/optimizer.h"

struct opacity analyze_opacity(struct graph *graph)
{
    struct opacity opacity = {graph->color_output};
    for (int target = 1; target < HAL_MAX_TARGETS; target++)
        opacity.possible &= !graph->outputs[HAL_SLOT_TARGET0 + target][3];
    graph->info[graph->color_output].opaque = true;
    for (hal_value value = graph->color_output; value > 0; value--) {
        const struct node *node = &graph->nodes[value];
        struct node_info *a = &graph->info[node->operands[0]], *b = &graph->info[node->operands[1]];
        if (!graph->info[value].opaque)
            continue;
        switch (node->op) {
        case HAL_OP_COLOR_MUL:
        case HAL_OP_COLOR_LERP: a->opaque = b->opaque = true; break;
        case HAL_OP_COLOR_ADD:
        case HAL_OP_COLOR_ALPHA:
        case OP_COLOR_BROADCAST: a->opaque = true; break;
        case HAL_OP_COLOR_MERGE: b->opaque = true; break;
        case OP_COLOR_CONSTANT: opacity.possible &= node->constant[0] >> 24 == 255; break;
        case OP_COLOR_INPUT: opacity.slots |= (uint16_t)(1 << node->constant[0]); break;
        case OP_SAMPLE_COLOR: opacity.samplers |= (uint16_t)(1 << node->constant[0]); break;
        default: opacity.possible = false; break;
        }
    }
    return opacity;
}
