#include "shader/optimizer/optimizer.h"

#define WHITE UINT32_MAX
#define FLOAT_ONE 0x3f800000

/* Returns true if `node` is the right identity element of `op`. */
static bool is_identity_operand(enum hal_op op, const struct node *node)
{
    switch (op) {
    case HAL_OP_ADD:
    case HAL_OP_SUB:
    case HAL_OP_OR:
    case HAL_OP_COLOR_ADD:
    case HAL_OP_COLOR_SUB: return is_constant(node, 0);
    case HAL_OP_MUL:
    case HAL_OP_DIV: return is_constant(node, FLOAT_ONE);
    case HAL_OP_AND: return is_constant(node, TRUE_MASK); // NOLINT(bugprone-branch-clone): equal by chance
    case HAL_OP_COLOR_MUL: return is_constant(node, WHITE);
    default: return false;
    }
}

static bool is_commutative(enum hal_op op)
{
    return op == HAL_OP_ADD || op == HAL_OP_MUL || op == HAL_OP_AND || op == HAL_OP_OR || op == HAL_OP_COLOR_MUL ||
           op == HAL_OP_COLOR_ADD;
}

hal_value simplify_node(const struct node *nodes, const bool *varying, struct node *node)
{
    hal_value a = node->operands[0], b = node->operands[1], c = node->operands[2];
    const struct node *x = &nodes[a], *y = &nodes[b];
    if (is_identity_operand(node->op, y))
        return a;
    if (is_commutative(node->op) && is_identity_operand(node->op, x))
        return b;
    switch (node->op) {
    case HAL_OP_NEG: return x->op == HAL_OP_NEG ? x->operands[0] : 0;
    case HAL_OP_SATURATE: return x->op == HAL_OP_SATURATE || x->op == OP_COLOR_CHANNEL ? a : 0;
    case HAL_OP_AND: return is_constant(x, 0) || a == b ? a : is_constant(y, 0) ? b : 0;
    case HAL_OP_SELECT: return is_constant(x, TRUE_MASK) || b == c ? b : is_constant(x, 0) ? c : 0;
    case HAL_OP_COLOR_MERGE: return a == b ? a : 0;
    default: break;
    }
    if (node->op == HAL_OP_NOT && x->op == OP_CONSTANT)
        *node = (struct node){OP_CONSTANT, {~x->constant[0]}};
    else if (node->op == HAL_OP_ADD && y->op == HAL_OP_NEG && varying[b])
        *node = (struct node){HAL_OP_SUB, .operands = {a, y->operands[0]}};
    else if (node->op == HAL_OP_ADD && x->op == HAL_OP_NEG && varying[a])
        *node = (struct node){HAL_OP_SUB, .operands = {b, x->operands[0]}};
    return 0;
}
