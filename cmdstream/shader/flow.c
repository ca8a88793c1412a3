/* Validates and links the control flow of a shader: blocks, subroutines and calls. */
#include "shader/tables.h"
#include "shader/validate.h"

#include <assert.h>

struct linker {
    struct shader_code *code;
    struct dp2_error *error;
    uint32_t block_stack[SHADER_MAX_NESTING]; /* the index of the first instruction of each open block */
    unsigned depth, loop_depth;
    uint32_t labels[SHADER_LABELS]; /* instruction indices; 0 if undefined, since no label can be first */
};

static bool is_loop(unsigned opcode)
{
    return opcode == SHADER_LOOP || opcode == SHADER_REP;
}

static bool is_call(unsigned opcode)
{
    return opcode == SHADER_CALL || opcode == SHADER_CALLNZ;
}

static bool is_block_terminator(unsigned end_opcode, unsigned start_opcode)
{
    switch (start_opcode) {
    case SHADER_LOOP: return end_opcode == SHADER_ENDLOOP;
    case SHADER_REP: return end_opcode == SHADER_ENDREP;
    case SHADER_ELSE: return end_opcode == SHADER_ENDIF;
    default: return end_opcode == SHADER_ENDIF || end_opcode == SHADER_ELSE;
    }
}

/* Returns an error message, or NULL on success. */
static const char *link_instruction(struct linker *linker, uint32_t index)
{
    struct shader_instruction *instructions = linker->code->instructions;
    unsigned opcode = instructions[index].opcode;
    if (closes_block(opcode)) {
        struct shader_instruction *block_start =
            linker->depth ? &instructions[linker->block_stack[--linker->depth]] : NULL;
        if (!block_start || !is_block_terminator(opcode, block_start->opcode))
            return "no matching block is open";
        block_start->branch_target = index;
        linker->loop_depth -= is_loop(block_start->opcode);
    }
    if (opens_block(opcode)) {
        linker->loop_depth += is_loop(opcode);
        if (linker->depth == SHADER_MAX_NESTING || linker->loop_depth > SHADER_MAX_LOOP_NESTING)
            return "nesting exceeds the limit of 32 blocks or 4 loops";
        linker->block_stack[linker->depth++] = index;
    }
    if ((opcode == SHADER_BREAK || opcode == SHADER_BREAKC || opcode == SHADER_BREAKP) && !linker->loop_depth)
        return "a break must be inside a loop";
    if (opcode == SHADER_RET && linker->depth)
        return "ret is not allowed inside a block";
    bool after_ret = index && instructions[index - 1].opcode == SHADER_RET;
    if (after_ret != (opcode == SHADER_LABEL))
        return after_ret ? "only a label can follow ret" : "a label must follow ret";
    if (opcode == SHADER_LABEL) {
        assert(instructions[index].sources[0].index < SHADER_LABELS);
        uint32_t *label = &linker->labels[instructions[index].sources[0].index];
        if (*label)
            return "the label is defined twice";
        *label = index;
    }
    return NULL;
}

/* Propagates call depths until none changes. Recursion exceeds the depth limit. */
static bool link_calls(struct linker *linker)
{
    struct shader_code *code = linker->code;
    uint8_t depths[SHADER_LABELS] = {0};
    for (bool changed = true; changed;) {
        changed = false;
        unsigned depth = 0;
        for (uint32_t i = 0; i < code->count; i++) {
            struct shader_instruction *instruction = &code->instructions[i];
            unsigned label = instruction->sources[0].index;
            if (instruction->opcode == SHADER_LABEL)
                depth = depths[label];
            if (!is_call(instruction->opcode))
                continue;
            instruction->branch_target = linker->labels[label];
            if (!instruction->branch_target)
                return shader_fail_at(linker->error, code, i, "the label is not defined");
            if (depth == SHADER_MAX_CALL_NESTING)
                return shader_fail_at(linker->error, code, i,
                                      "calls are recursive, or their nesting exceeds the limit of %d",
                                      SHADER_MAX_CALL_NESTING);
            if (depths[label] <= depth) {
                depths[label] = depth + 1;
                changed = true;
            }
        }
    }
    return true;
}

bool shader_link_flow(struct shader_code *code, struct dp2_error *error)
{
    struct linker linker = {.code = code, .error = error};
    for (uint32_t i = 0; i < code->count; i++) {
        const char *error_message = link_instruction(&linker, i);
        if (error_message)
            return shader_fail_at(error, code, i, "%s", error_message);
    }
    if (linker.depth)
        return shader_fail_at(error, code, linker.block_stack[linker.depth - 1], "the block is never closed");
    return link_calls(&linker);
}
