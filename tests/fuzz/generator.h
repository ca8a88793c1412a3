/* The capture generator's internal interface. */
#ifndef TESTS_FUZZ_GENERATOR_H
#define TESTS_FUZZ_GENERATOR_H

#include "capture_writer.h"
#include "dp2_builder.h"

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define PICK(source, array) ((array)[choose_below(source, COUNT(array))])

/* Choices come from the input, so that a fuzzer can steer them. Bulk data comes from `rng_state`. */
struct generator {
    const uint8_t *bytes, *end;
    uint32_t rng_state;
    struct capture_writer *writer;
    struct dp2_builder builder;
    uint32_t version, fvf, vertex_bytes;
    uint32_t max_dimension; /* of the render target, in pixels */
};

/* Consumes one input byte and returns it modulo `limit`, which is not 0. Returns 0 if the input is exhausted. */
static inline uint32_t choose_below(struct generator *generator, uint32_t limit)
{
    return generator->bytes < generator->end ? *generator->bytes++ % limit : 0;
}

/* Emits the tokens that create and bind a valid vertex shader. */
void emit_vertex_shader(struct generator *generator);
/* Emits the tokens that create and bind a valid pixel shader. */
void emit_pixel_shader(struct generator *generator);

#endif
