#include "shader/optimizer/optimizer.h"

/* If `value` is a varying `op` node with one use, marks it dead for fusion into its user, and returns true. */
static bool try_fuse_operand(struct graph *graph, hal_value value, unsigned op)
{
    struct node_info *info = &graph->info[value];
    bool fused = graph->nodes[value].op == op && info->use_count == 1 && info->varying;
    info->live &= !fused;
    return fused;
}

static void fuse_alpha_merge(struct graph *graph, struct node *merge)
{
    hal_value color = merge->operands[0], alpha = merge->operands[1];
    const struct node *inner = &graph->nodes[color];
    if (inner->op >= HAL_OP_COLOR_MUL && inner->op <= HAL_OP_COLOR_LERP && !inner->operands[MERGED_ALPHA] &&
        try_fuse_operand(graph, color, inner->op)) {
        *merge = *inner;
        merge->operands[MERGED_ALPHA] = alpha;
    }
}

static void fuse_multiply_add(struct graph *graph, struct node *sum)
{
    hal_value a = sum->operands[0], b = sum->operands[1];
    const hal_value *x = graph->nodes[a].operands, *y = graph->nodes[b].operands;
    bool first = try_fuse_operand(graph, a, HAL_OP_MUL), second = try_fuse_operand(graph, b, HAL_OP_MUL);
    if (first && second)
        *sum = (struct node){OP_MUL_ADD_MUL, .operands = {x[0], x[1], y[0], y[1]}};
    else if (first)
        *sum = (struct node){HAL_OP_MAD, .operands = {x[0], x[1], b}};
    else if (second)
        *sum = (struct node){HAL_OP_MAD, .operands = {y[0], y[1], a}};
}

/* Most vertex colours are constant, so fusing the multiplication avoids storing them to a register. */
static void fuse_color_input(struct graph *graph, struct node *product)
{
    hal_value factor = product->operands[0], input = product->operands[1], alpha = product->operands[MERGED_ALPHA];
    if (graph->info[factor].varying && (!alpha || graph->info[alpha].varying) && !graph->nodes[input].operands[0] &&
        try_fuse_operand(graph, input, OP_COLOR_INPUT))
        *product = (struct node){OP_COLOR_INPUT, {graph->nodes[input].constant[0]}, {factor, [MERGED_ALPHA] = alpha}};
}

void fuse_operations(struct graph *graph)
{
    for (hal_value value = 1; value < graph->count; value++) {
        struct node *node = &graph->nodes[value];
        if (graph->info[value].live && node->op == HAL_OP_COLOR_MERGE)
            fuse_alpha_merge(graph, node);
        else if (graph->info[value].live && node->op == HAL_OP_ADD)
            fuse_multiply_add(graph, node);
    }
    for (hal_value value = 1; value < graph->count; value++)
        if (graph->info[value].live && graph->nodes[value].op == HAL_OP_COLOR_MUL)
            fuse_color_input(graph, &graph->nodes[value]);
}
