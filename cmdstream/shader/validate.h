#ifndef SHADER_VALIDATE_H
#define SHADER_VALIDATE_H

#include "shader_code.h"

/* Checks each instruction and operand of `code` against its model. Returns false and sets `error` on failure. */
bool shader_check_instructions(const struct shader_code *code, struct dp2_error *error);
/* Checks the blocks and subroutines of `code`, which has passed shader_check_instructions, and sets each
 * `branch_target`. Returns false and sets `error` on failure. */
bool shader_link_flow(struct shader_code *code, struct dp2_error *error);

#endif
