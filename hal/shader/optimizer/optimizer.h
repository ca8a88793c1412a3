/* Passes over a program's graph, in the order in which they run. */
#ifndef HAL_SHADER_OPTIMIZER_OPTIMIZER_H
#define HAL_SHADER_OPTIMIZER_OPTIMIZER_H

#include "shader/program.h"

#define TRUE_MASK UINT32_MAX

struct node_info {
    uint32_t use_count;         /* uses by live nodes and outputs */
    uint32_t register_index;    /* the first register, among the uniform or the varying registers */
    uint32_t fetch_number;      /* 1-based; 0 unless the node is a fetch */
    uint32_t instruction_index; /* that of the next instruction, if the node has none */
    hal_value next;             /* in a worklist or a free list */
    bool live, varying, opaque, has_multiple_uses;
};

/* Returns the node of `graph` whose registers hold `value`. */
static inline hal_value get_register_owner(const struct graph *graph, hal_value value)
{
    const struct node *node = &graph->nodes[value];
    return node->op == OP_TEXEL_CHANNEL ? node->operands[0] : value;
}

/* Returns true if `node` is a float or colour constant with the bit pattern `bits`. */
static inline bool is_constant(const struct node *node, uint32_t bits)
{
    return (node->op == OP_CONSTANT || node->op == OP_COLOR_CONSTANT) && node->constant[0] == bits;
}

/* Applies algebraic identities to `node`, which is not yet among `nodes`; `varying` has a flag for each of `nodes`.
 * Returns an existing value that equals `node`. Otherwise returns 0, and may rewrite `node` to a cheaper operation. */
hal_value simplify_node(const struct node *nodes, const bool *varying, struct node *node);
/* Marks the nodes of `graph` that an output or a side effect needs as live, counts their uses, and sets `varying`. */
void eliminate_dead_code(struct graph *graph);
/* Returns the conditions under which the colour output of `graph` has an alpha of exactly 1. */
struct opacity analyze_opacity(struct graph *graph);
/* Fuses single-use nodes of `graph` into their users: multiply-add, alpha merge, and colour input times a factor. */
void fuse_operations(struct graph *graph);

#endif
