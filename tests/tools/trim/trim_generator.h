/* Generates text captures whose frames depend on what earlier frames left. */
#ifndef TESTS_TOOLS_TRIM_TRIM_GENERATOR_H
#define TESTS_TOOLS_TRIM_TRIM_GENERATOR_H

#include <stdint.h>
#include <stdio.h>

/* Returns a number below `limit`, and advances `random_state`. */
static inline unsigned get_random_below(uint64_t *random_state, unsigned limit)
{
    *random_state = *random_state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)((*random_state >> 32) * limit >> 32);
}

/* Writes `pattern` to `out` with each <a/b/c> replaced by one alternative and each $ variable by a random value. */
void expand_pattern(FILE *out, const char *pattern, uint64_t *random_state);
/* Writes a text capture of `frame_count` frames to `out`. */
void generate_frames(FILE *out, unsigned frame_count, uint64_t *random_state);

#endif
