/* A scalar reference interpreter for one vertex or pixel, with real branches. It implements only the instructions whose
 * results are exactly rounded. */
#ifndef TESTS_DRIVER_SHADER_REFERENCE_H
#define TESTS_DRIVER_SHADER_REFERENCE_H

#include "shader/shader.h"

struct reference_state {
    float registers[SHADER_FILE_COUNT][SHADER_FLOATS][4];
    const struct shader_flow_constants *flow;
    bool killed;
};

/* Executes `code` on the registers of `state`. Aborts on an instruction that is not implemented. */
void reference_run_shader(struct reference_state *state, const struct shader_code *code);

#endif
