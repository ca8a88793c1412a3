/* Builds a program's graph, with algebraic simplification and common subexpression elimination (CSE). */
#include "shader/optimizer/optimizer.h"
#include "util/blob.h"

#include <assert.h>
#include <string.h>

struct hal_builder {
    struct hal_device *device;
    struct graph graph;
    uint32_t capacity;
    hal_value *slots;           /* an open-addressing hash table of nodes, with 2 * `capacity` slots */
    hal_value *regions, region; /* the enclosing OP_SKIP or OP_LOOP of each node and of the next node, or 0 */
    bool *varying;
    bool traced, failed;
};

bool hal_builder_has_failed(const struct hal_builder *builder)
{
    return !builder || builder->failed;
}

bool hal_builder_is_full(const struct hal_builder *builder)
{
    return builder && builder->failed && builder->capacity == HAL_MAX_OPERATIONS;
}

static hal_value *find_hash_slot(const struct hal_builder *builder, const struct node *node)
{
    uint32_t words[sizeof *node / 4];
    memcpy(words, node, sizeof words);
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof words / 4; i++)
        hash = (hash + words[i]) * 0x9e3779b97f4a7c15;
    for (uint32_t i = (uint32_t)(hash >> 32);; i++) {
        hal_value *slot = &builder->slots[i & (2 * builder->capacity - 1)];
        if (!*slot || memcmp(&builder->graph.nodes[*slot], node, sizeof *node) == 0)
            return slot;
    }
}

static bool is_exempt_from_cse(unsigned op)
{
    return op >= OP_SKIP && op <= OP_TRACEPOINT;
}

static bool grow_graph(struct hal_builder *builder)
{
    uint32_t capacity = builder->capacity ? 2 * builder->capacity : 64, count = builder->graph.count;
    size_t bytes = capacity * (sizeof(struct node) + 3 * sizeof(hal_value) + sizeof(bool));
    struct node *nodes = capacity <= HAL_MAX_OPERATIONS ? hal_alloc(builder->device, bytes) : NULL;
    if (!nodes)
        return false;
    hal_value *slots = (hal_value *)(nodes + capacity), *regions = slots + 2 * (size_t)capacity;
    bool *varying = (bool *)(regions + capacity);
    if (builder->graph.nodes) {
        memcpy(nodes, builder->graph.nodes, count * sizeof *nodes);
        memcpy(regions, builder->regions, count * sizeof *regions);
        memcpy(varying, builder->varying, count * sizeof *varying);
    }
    hal_free(builder->graph.nodes);
    builder->graph.nodes = nodes;
    builder->slots = slots;
    builder->regions = regions;
    builder->varying = varying;
    builder->capacity = capacity;
    for (hal_value value = 1; value < count; value++)
        if (!is_exempt_from_cse(nodes[value].op))
            *find_hash_slot(builder, &nodes[value]) = value;
    return true;
}

/* A varying value is undefined or stale after the end of its region or loop. */
static bool is_out_of_scope(const struct hal_builder *builder, hal_value value)
{
    return builder->varying[value] && builder->graph.nodes[builder->regions[value]].constant[0];
}

static hal_value add_node(struct hal_builder *builder, struct node node)
{
    if (hal_builder_has_failed(builder))
        return 0;
    if (builder->graph.count >= builder->capacity && !grow_graph(builder)) {
        builder->failed = true;
        return 0;
    }
    for (int i = 0; i < MAX_OPERANDS; i++)
        assert(node.operands[i] < builder->graph.count);
    hal_value unhashed_slot = 0;
    hal_value *slot = is_exempt_from_cse(node.op) ? &unhashed_slot : find_hash_slot(builder, &node);
    if (!*slot || is_out_of_scope(builder, *slot)) {
        *slot = builder->graph.count++;
        builder->graph.nodes[*slot] = node;
        builder->regions[*slot] = builder->region;
        builder->varying[*slot] = op_is_varying(node.op);
        for (int i = 0; i < MAX_OPERANDS; i++)
            builder->varying[*slot] |= builder->varying[node.operands[i]];
    }
    return *slot;
}

struct hal_builder *hal_builder_create(struct hal_device *device, bool traced)
{
    struct hal_builder *builder = hal_alloc(device, sizeof *builder);
    if (builder) {
        *builder = (struct hal_builder){.device = device, .graph.count = 1, .traced = traced};
        builder->failed = !grow_graph(builder);
    }
    return builder;
}

struct hal_program *hal_builder_finish(struct hal_builder *builder)
{
    if (!builder)
        return NULL;
    assert(builder->failed || !builder->region);
    struct hal_program *program = builder->failed ? NULL : program_compile(builder->device, &builder->graph);
    hal_free(builder->graph.nodes);
    hal_free(builder);
    return program;
}

void hal_program_release(struct hal_program *program)
{
    hal_free(program);
}

struct hal_program *hal_program_retain(struct hal_program *program)
{
    return blob_retain(program);
}

hal_value hal_emit_constant(struct hal_builder *builder, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return add_node(builder, (struct node){OP_CONSTANT, {bits}});
}

hal_value hal_emit_uniform(struct hal_builder *builder, unsigned word)
{
    return add_node(builder, (struct node){OP_UNIFORM, {word}});
}

hal_value hal_emit_indexed_uniform(struct hal_builder *builder, unsigned word, hal_value index, unsigned first,
                                   unsigned end)
{
    return add_node(builder, (struct node){OP_INDEXED, {word, first, end}, {index}});
}

hal_value hal_emit_input(struct hal_builder *builder, unsigned slot, unsigned channel)
{
    assert(slot < HAL_MAX_ATTRIBUTES && channel < 4);
    return add_node(builder, (struct node){OP_INPUT, {slot, channel}});
}

static hal_value emit_operation(struct hal_builder *builder, enum hal_op op, hal_value a, hal_value b, hal_value c)
{
    assert(op < HAL_PUBLIC_OPS);
    if (hal_builder_has_failed(builder))
        return 0;
    struct node node = {op, .operands = {a, b, c}};
    hal_value equivalent = simplify_node(builder->graph.nodes, builder->varying, &node);
    return equivalent ? equivalent : add_node(builder, node);
}

hal_value hal_emit_op1(struct hal_builder *builder, enum hal_op op, hal_value a)
{
    return emit_operation(builder, op, a, 0, 0);
}

hal_value hal_emit_op2(struct hal_builder *builder, enum hal_op op, hal_value a, hal_value b)
{
    return emit_operation(builder, op, a, b, 0);
}

hal_value hal_emit_op3(struct hal_builder *builder, enum hal_op op, hal_value a, hal_value b, hal_value c)
{
    /* Separate nodes can be simplified, shared or hoisted. fuse_operations merges them again. */
    if (op == HAL_OP_MAD)
        return hal_emit_op2(builder, HAL_OP_ADD, hal_emit_op2(builder, HAL_OP_MUL, a, b), c);
    return emit_operation(builder, op, a, b, c);
}

hal_value hal_emit_system_value(struct hal_builder *builder, enum hal_op op)
{
    assert(op >= HAL_OP_PIXEL_X && op <= HAL_OP_PIXEL_FACE);
    return add_node(builder, (struct node){op});
}

hal_value hal_emit_color_constant(struct hal_builder *builder, uint32_t argb)
{
    return add_node(builder, (struct node){OP_COLOR_CONSTANT, {argb}});
}

hal_value hal_emit_color_uniform(struct hal_builder *builder, unsigned word)
{
    return add_node(builder, (struct node){OP_COLOR_UNIFORM, {word}});
}

hal_value hal_emit_color_input(struct hal_builder *builder, unsigned slot)
{
    assert(slot < HAL_VARYING_SLOTS);
    return add_node(builder, (struct node){OP_COLOR_INPUT, {slot}});
}

hal_value hal_emit_color_pack(struct hal_builder *builder, const hal_value rgba[4])
{
    return add_node(builder, (struct node){OP_COLOR_PACK, .operands = {rgba[0], rgba[1], rgba[2], rgba[3]}});
}

/* Returns `value` with one vector per block. */
static hal_value broadcast_value(struct hal_builder *builder, hal_value value)
{
    if (hal_builder_has_failed(builder) || !value || builder->varying[value])
        return value;
    bool color = op_get_result_kind(builder->graph.nodes[value].op) == VALUE_COLOR;
    return add_node(builder, (struct node){color ? OP_COLOR_BROADCAST : OP_BROADCAST, .operands = {value}});
}

static hal_value broadcast_or_zero(struct hal_builder *builder, hal_value value)
{
    return broadcast_value(builder, value ? value : hal_emit_constant(builder, 0));
}

hal_value hal_emit_sample(struct hal_builder *builder, const struct hal_fetch *fetch)
{
    assert(fetch->sampler < HAL_MAX_SAMPLERS);
    struct node node = {fetch->as_color ? OP_SAMPLE_COLOR : OP_SAMPLE_FLOAT, {fetch->sampler, fetch->lod_kind}};
    for (int i = 0; i < 3; i++) {
        /* The interpreter substitutes zeros for a missing third coordinate. */
        node.operands[FETCH_COORD + i] = (i < 2 ? broadcast_or_zero : broadcast_value)(builder, fetch->coord[i]);
        if (fetch->lod_kind == HAL_LOD_GRADIENT) {
            node.operands[FETCH_DDX + i] = broadcast_or_zero(builder, fetch->ddx[i]);
            node.operands[FETCH_DDY + i] = broadcast_or_zero(builder, fetch->ddy[i]);
        }
    }
    if (!hal_builder_has_failed(builder) && !builder->varying[fetch->lod])
        node.constant[1] |= UNIFORM_LOD;
    node.operands[FETCH_LOD] =
        (fetch->lod_kind == HAL_LOD_EXPLICIT ? broadcast_or_zero : broadcast_value)(builder, fetch->lod);
    return add_node(builder, node);
}

hal_value hal_emit_channel(struct hal_builder *builder, hal_value value, unsigned channel)
{
    assert(channel < 4);
    if (hal_builder_has_failed(builder))
        return 0;
    bool texel = builder->graph.nodes[value].op == OP_SAMPLE_FLOAT;
    return add_node(builder, (struct node){texel ? OP_TEXEL_CHANNEL : OP_COLOR_CHANNEL, {channel}, {value}});
}

void hal_begin_conditional(struct hal_builder *builder, hal_value mask)
{
    if (!hal_builder_has_failed(builder))
        builder->region = add_node(builder, (struct node){OP_SKIP, .operands = {mask}});
}

void hal_end_conditional(struct hal_builder *builder)
{
    if (hal_builder_has_failed(builder))
        return;
    assert(builder->graph.nodes[builder->region].op == OP_SKIP);
    builder->graph.nodes[builder->region].constant[0] = builder->graph.count;
    builder->region = builder->regions[builder->region];
}

void hal_begin_loop(struct hal_builder *builder, uint32_t iteration_count, hal_value *variables, size_t variable_count)
{
    assert(variable_count > 0);
    for (size_t i = 0; i < variable_count; i++)
        variables[i] = add_node(builder, (struct node){OP_VARIABLE, .operands = {variables[i]}});
    if (!hal_builder_has_failed(builder))
        builder->region = add_node(builder, (struct node){OP_LOOP, {0, iteration_count}});
}

/* Returns `value`, or a copy of it if it is a variable, which an assignment might overwrite before another reads it. */
static hal_value copy_if_variable(struct hal_builder *builder, hal_value value)
{
    if (hal_builder_has_failed(builder) || builder->graph.nodes[value].op != OP_VARIABLE)
        return value;
    return add_node(builder, (struct node){OP_BROADCAST, .operands = {value}});
}

void hal_end_loop(struct hal_builder *builder, const hal_value *variables, const hal_value *next_values,
                  size_t variable_count)
{
    /* The copies precede all assignments, which then find them as common subexpressions. */
    for (size_t i = 0; i < variable_count; i++)
        copy_if_variable(builder, next_values[i]);
    for (size_t i = 0; i < variable_count; i++) {
        if (next_values[i] == variables[i])
            continue;
        hal_value source = copy_if_variable(builder, next_values[i]);
        hal_value assignment = add_node(builder, (struct node){OP_ASSIGN, .operands = {variables[i], source}});
        if (assignment)
            builder->graph.nodes[variables[i]].constant[0] = assignment;
    }
    if (hal_builder_has_failed(builder))
        return;
    hal_value loop = builder->region;
    assert(builder->graph.nodes[loop].op == OP_LOOP);
    hal_value end = add_node(builder, (struct node){OP_END_LOOP, .operands = {loop, variables[0]}});
    builder->graph.nodes[loop].constant[0] = end;
    builder->region = builder->regions[loop];
}

void hal_emit_kill(struct hal_builder *builder, hal_value mask, unsigned reason)
{
    if (!hal_builder_has_failed(builder) && !is_constant(&builder->graph.nodes[mask], 0))
        add_node(builder, (struct node){OP_KILL, {reason}, {mask}});
}

void hal_set_output(struct hal_builder *builder, unsigned slot, unsigned channel, hal_value value)
{
    assert(slot < HAL_OUTPUT_SLOTS && channel < 4);
    if (builder)
        builder->graph.outputs[slot][channel] = broadcast_value(builder, value);
}

void hal_set_color_output(struct hal_builder *builder, hal_value color)
{
    if (builder)
        builder->graph.color_output = broadcast_value(builder, color);
}

static bool is_mask(const struct node *nodes, hal_value value)
{
    while (nodes[value].op == HAL_OP_SELECT)
        value = nodes[value].operands[is_constant(&nodes[nodes[value].operands[1]], 0) ? 2 : 1];
    return (nodes[value].op >= HAL_OP_LESS && nodes[value].op <= HAL_OP_NOT) || is_constant(&nodes[value], TRUE_MASK);
}

void hal_emit_tracepoint(struct hal_builder *builder, uint32_t label, hal_value value)
{
    if (hal_builder_has_failed(builder) || !builder->traced || !value)
        return;
    const struct node *nodes = builder->graph.nodes;
    enum value_kind kind = is_mask(nodes, value) ? VALUE_TRACED_MASK : op_get_result_kind(nodes[value].op);
    add_node(builder, (struct node){OP_TRACEPOINT, {label, kind}, {value}});
}
