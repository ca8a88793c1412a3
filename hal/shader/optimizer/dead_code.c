#include "shader/optimizer/optimizer.h"

/* Marks `value` as live and, if it was not, pushes it on `worklist`. */
static void mark_live(struct graph *graph, hal_value value, hal_value *worklist)
{
    struct node_info *info = &graph->info[value];
    if (value && !info->live) {
        info->live = true;
        info->next = *worklist;
        *worklist = value;
    }
}

static void add_use(struct graph *graph, hal_value value, hal_value *worklist)
{
    hal_value owner = get_register_owner(graph, value);
    graph->info[owner].has_multiple_uses = graph->info[owner].use_count++ > 0;
    mark_live(graph, owner, worklist);
}

void eliminate_dead_code(struct graph *graph)
{
    hal_value worklist = 0;
    add_use(graph, graph->color_output, &worklist);
    for (int slot = 0; slot < HAL_OUTPUT_SLOTS; slot++)
        for (int channel = 0; channel < 4; channel++)
            add_use(graph, graph->outputs[slot][channel], &worklist);
    for (hal_value value = 1; value < graph->count; value++)
        if (op_get_result_kind(graph->nodes[value].op) == VALUE_NONE && graph->nodes[value].op != OP_ASSIGN)
            mark_live(graph, value, &worklist);
    while (worklist) {
        const struct node *node = &graph->nodes[worklist];
        worklist = graph->info[worklist].next;
        for (int i = 0; i < MAX_OPERANDS; i++)
            add_use(graph, node->operands[i], &worklist);
        if (node->op == OP_VARIABLE)
            mark_live(graph, node->constant[0], &worklist);
    }
    for (hal_value value = 1; value < graph->count; value++) {
        graph->info[value].varying = op_is_varying(graph->nodes[value].op);
        for (int i = 0; i < MAX_OPERANDS; i++)
            graph->info[value].varying |= graph->info[graph->nodes[value].operands[i]].varying;
    }
}
