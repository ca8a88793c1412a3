/* Compiles a program's graph to instructions: register allocation and code emission. */
#include "device/device.h"
#include "device/work_count.h"
#include "shader/optimizer/optimizer.h"
#include "util/blob.h"

#include <assert.h>
#include <string.h>

/* The batch size is reduced until the registers, plus the sampler's and blender's arrays, fit in the L1 cache. */
enum { MIN_BATCH_PIXELS = 64, EXTRA_REGISTERS = 12, CACHE_BUDGET_BYTES = 40 << 10 };

struct codegen {
    struct graph *graph;
    uint32_t uniform_registers, varying_registers, instruction_count;
    uint32_t batch_bytes;
    bool has_loops;

    hal_value free_lists[VALUE_TEXEL + 1]; /* dead values whose registers are free, by kind */
    struct open_loop {
        hal_value node;
        hal_value pending_list; /* values from before the loop, whose registers are free after it */
    } loops[HAL_MAX_LOOP_DEPTH];
    unsigned loop_depth;
};

enum value_kind op_get_result_kind(unsigned op)
{
    switch (op) {
    case OP_COLOR_CONSTANT:
    case OP_COLOR_UNIFORM:
    case OP_COLOR_INPUT:
    case OP_COLOR_PACK:
    case OP_COLOR_BROADCAST:
    case OP_SAMPLE_COLOR: return VALUE_COLOR;
    case OP_SAMPLE_FLOAT: return VALUE_TEXEL;
    case OP_KILL:
    case OP_SKIP:
    case OP_ASSIGN:
    case OP_END_LOOP:
    case OP_TRACEPOINT: return VALUE_NONE;
    default: return op >= HAL_OP_COLOR_MUL && op < HAL_PUBLIC_OPS ? VALUE_COLOR : VALUE_FLOAT;
    }
}

bool op_is_varying(unsigned op)
{
    return (op >= HAL_OP_PIXEL_X && op <= HAL_OP_PIXEL_FACE) || op == OP_INPUT || op == OP_COLOR_INPUT ||
           (op >= OP_BROADCAST && op <= OP_TRACEPOINT);
}

/* Frees the registers of `value` after its last use. If that is in a loop that began after `value` was defined, later
 * iterations read it too, so they are freed after that loop. */
static void free_registers(struct codegen *s, hal_value value)
{
    hal_value *list = &s->free_lists[op_get_result_kind(s->graph->nodes[value].op)];
    for (unsigned depth = s->loop_depth; depth > 0 && s->loops[depth - 1].node > value; depth--)
        list = &s->loops[depth - 1].pending_list;
    s->graph->info[value].next = *list;
    *list = value;
}

static void track_loops(struct codegen *s, hal_value value)
{
    if (s->graph->nodes[value].op == OP_LOOP) {
        assert(s->loop_depth < HAL_MAX_LOOP_DEPTH);
        s->loops[s->loop_depth++] = (struct open_loop){value};
        s->has_loops = true;
    } else if (s->graph->nodes[value].op == OP_END_LOOP) {
        for (hal_value pending = s->loops[--s->loop_depth].pending_list, next; pending; pending = next) {
            next = s->graph->info[pending].next;
            free_registers(s, pending);
        }
    }
}

/* A result never shares a register with an operand. Uniform registers are not reused, because every batch reads
 * them. */
static void allocate_registers(struct codegen *s)
{
    s->uniform_registers = 1; /* so that offset 0 can mean none */
    for (hal_value value = 1; value < s->graph->count; value++) {
        const struct node *node = &s->graph->nodes[value];
        struct node_info *info = &s->graph->info[value];
        enum value_kind kind = op_get_result_kind(node->op);
        if (!info->live)
            continue;
        s->instruction_count++;
        if (info->varying && s->free_lists[kind]) {
            info->register_index = s->graph->info[s->free_lists[kind]].register_index;
            s->free_lists[kind] = s->graph->info[s->free_lists[kind]].next;
        } else {
            uint32_t *count = info->varying ? &s->varying_registers : &s->uniform_registers;
            info->register_index = *count;
            *count += kind;
        }
        for (int i = 0; i < MAX_OPERANDS; i++) {
            hal_value owner = get_register_owner(s->graph, node->operands[i]);
            assert(owner < value && (!s->graph->info[owner].varying || s->graph->info[owner].use_count > 0));
            if (s->graph->info[owner].varying && --s->graph->info[owner].use_count == 0)
                free_registers(s, owner);
        }
        track_loops(s, value);
    }
}

static uint32_t get_register_offset(const struct codegen *s, hal_value value)
{
    hal_value owner = get_register_owner(s->graph, value);
    uint32_t register_index =
        s->graph->info[owner].register_index + (owner == value ? 0 : s->graph->nodes[value].constant[0]);
    if (!s->graph->info[owner].varying)
        return register_index * STRIDE_BYTES;
    return s->uniform_registers * STRIDE_BYTES + register_index * s->batch_bytes;
}

static void emit_instruction(struct codegen *s, struct hal_program *program, hal_value value)
{
    const struct node *node = &s->graph->nodes[value];
    struct instruction *code = &program->code[program->length++];
    *code = (struct instruction){(uint16_t)node->op, .result = get_register_offset(s, value)};
    memcpy(code->constant, node->constant, sizeof code->constant);
    for (int i = 0; i < MAX_OPERANDS; i++) {
        code->operands[i] = get_register_offset(s, node->operands[i]);
        code->varying |= (uint16_t)(s->graph->info[node->operands[i]].varying << i);
    }

    switch (node->op) {
    case OP_UNIFORM:
    case OP_COLOR_UNIFORM: program->uniform_words = max_u32(program->uniform_words, node->constant[0] + 1); break;
    case OP_INDEXED: program->uniform_words = max_u32(program->uniform_words, node->constant[2]); break;
    case OP_INPUT: program->inputs[node->constant[0]] |= (uint8_t)(1 << node->constant[1]); break;
    case OP_COLOR_INPUT: program->inputs[node->constant[0]] = 15; break;
    case OP_KILL: program->has_kill = true; break;
    case OP_END_LOOP:
        code->constant[0] = program->length - s->graph->info[node->operands[0]].instruction_index - 2;
        break;
    case OP_SAMPLE_COLOR:
    case OP_SAMPLE_FLOAT:
        program->sampler_mask |= (uint16_t)(1 << node->constant[0]);
        code->constant[2] = s->graph->info[value].fetch_number = ++program->fetch_count;
        break;
    case OP_TRACEPOINT:
        program->tracepoint_count++;
        code->constant[2] = s->graph->info[get_register_owner(s->graph, node->operands[0])].fetch_number;
        break;
    default: break;
    }
}

/* Merges the last two instructions if they read adjacent channels of one input. */
static void pair_inputs(struct hal_program *program)
{
    if (program->length < 2)
        return;
    struct instruction *second = &program->code[program->length - 1], *first = second - 1;
    if (first->op == OP_INPUT && second->op == OP_INPUT && first->constant[0] == second->constant[0] &&
        first->constant[1] + 1 == second->constant[1]) {
        first->op = OP_INPUT_PAIR;
        first->operands[0] = second->result;
        program->length--;
    }
}

static void mark_texcoord_pair(const struct codegen *s, struct hal_program *program, const struct node *node)
{
    if (node->op != OP_SAMPLE_COLOR || program->length < 2)
        return;
    struct instruction *fetch = &program->code[program->length - 1], *pair = fetch - 1;
    const hal_value *coord = node->operands + FETCH_COORD;
    if (pair->op == OP_INPUT_PAIR && pair->result == fetch->operands[FETCH_COORD] &&
        pair->operands[0] == fetch->operands[FETCH_COORD + 1] && !s->graph->info[coord[0]].has_multiple_uses &&
        !s->graph->info[coord[1]].has_multiple_uses)
        pair->op = OP_TEXCOORD_PAIR;
}

static void assign_varying_indices(struct hal_program *program)
{
    uint8_t varying_indices[HAL_MAX_ATTRIBUTES][4] = {0};
    for (int slot = 0; slot < HAL_VARYING_SLOTS; slot++) {
        for (int channel = 0; channel < 4; channel++) {
            varying_indices[slot][channel] = program->varying_count;
            if (program->inputs[slot] >> channel & 1)
                program->varyings[program->varying_count++] = (uint8_t)(4 * slot + channel);
        }
        if (slot == HAL_SLOT_SPECULAR)
            program->color_varying_count = program->varying_count;
    }
    for (struct instruction *code = program->code; code < program->code + program->length; code++)
        if (code->op == OP_INPUT || code->op == OP_INPUT_PAIR || code->op == OP_TEXCOORD_PAIR ||
            code->op == OP_COLOR_INPUT)
            code->constant[2] = varying_indices[code->constant[0]][code->constant[1]];
}

static void emit_program(struct codegen *s, struct hal_program *program)
{
    bool has_jump = false; /* its target might be between two inputs */
    for (int varying = 0; varying < 2; varying++) {
        program->prologue_length = program->length;
        for (hal_value value = 1; value < s->graph->count; value++) {
            s->graph->info[value].instruction_index = program->length;
            if (s->graph->info[value].live && s->graph->info[value].varying == varying) {
                emit_instruction(s, program, value);
                mark_texcoord_pair(s, program, &s->graph->nodes[value]);
            }
            has_jump |= (s->graph->nodes[value].op == OP_SKIP || s->graph->nodes[value].op == OP_LOOP) && varying;
            if (!has_jump)
                pair_inputs(program);
        }
    }
    for (uint32_t i = 0; i < program->length; i++) {
        uint32_t *end = &program->code[i].constant[0];
        if (program->code[i].op == OP_SKIP || program->code[i].op == OP_LOOP)
            *end = (*end < s->graph->count ? s->graph->info[*end].instruction_index : program->length) - i - 1;
    }
    assign_varying_indices(program);
    program->color_output = get_register_offset(s, s->graph->color_output);
    for (int slot = 0; slot < HAL_OUTPUT_SLOTS; slot++)
        for (int channel = 0; channel < 4; channel++)
            program->outputs[slot][channel] = get_register_offset(s, s->graph->outputs[slot][channel]);
}

struct hal_program *program_compile(struct hal_device *device, struct graph *graph)
{
    graph->info = hal_alloc(device, graph->count * sizeof *graph->info);
    if (!graph->info)
        return NULL;
    eliminate_dead_code(graph);
    struct opacity opacity = analyze_opacity(graph);
    fuse_operations(graph);
    struct codegen s = {graph};
    allocate_registers(&s);

    uint32_t lanes = device_get_lane_count(device),
             pixels = s.has_loops ? LOOP_BATCH_LANES : device->kernels->batch_pixels;
    while (pixels > MIN_BATCH_PIXELS && (s.varying_registers + EXTRA_REGISTERS) * pixels * 4 > CACHE_BUDGET_BYTES)
        pixels -= MIN_BATCH_PIXELS;
    s.batch_bytes = 4 * pixels;

    struct hal_program *program = hal_alloc(device, sizeof *program + s.instruction_count * sizeof(struct instruction));
    if (program) {
        program->opacity = opacity;
        program->has_loops = s.has_loops;
        program->batch_blocks = pixels / lanes;
        program->register_bytes = s.uniform_registers * STRIDE_BYTES + s.varying_registers * s.batch_bytes;
        emit_program(&s, program);
        assert(program->length <= s.instruction_count);
        program_estimate_work(program);
    }
    hal_free(graph->info);
    return program;
}
