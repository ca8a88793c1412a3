#include "fragment/pixel_batch.h"

/* Scans a run in reverse, and removes the pixels set in `covered`. Returns true if any pixel was removed. */
INLINE bool remove_hidden_in_run(struct fragment_block *first, struct fragment_block *end,
                                 uint32_t covered[TILE_BLOCKS], bool opaque)
{
    unsigned any = 0;
    for (struct fragment_block *block = end; block-- > first;) {
        uint32_t *coverage = covered + block->position.offset / sizeof(vi);
        unsigned mask = block->mask, hidden = *coverage;
        if (opaque)
            *coverage = hidden | mask;
        block->mask = (uint16_t)(mask & ~hidden);
        any |= mask & hidden;
    }
    return any;
}

void SIMD_NAME(remove_hidden_surfaces)(struct tile *tile)
{
    uint32_t covered[MAX_SAMPLES][TILE_BLOCKS];
    struct state_run *last = tile->runs + tile->run_count - 1;
    while (last >= tile->runs && !last->state->opaque)
        last--;
    if (last < tile->runs || (last == tile->runs && last->end < TILE_BLOCKS / 2))
        return;
    memset(covered, 0, tile->targets->samples * sizeof *covered);
    for (struct state_run *run = last + 1; run-- > tile->runs;) {
        /* Which pixels are removed depends on the batching, and the work count of loops must not. */
        if (run->state->shader.program->has_loops)
            continue;
        bool any = false;
        FOR_EACH_SAMPLE(sample, tile) {
            struct fragment_block *first = sample->blocks + run->first, *end = sample->blocks + run->end;
            any |= run->state->opaque ? remove_hidden_in_run(first, end, covered[sample->index], true)
                                      : remove_hidden_in_run(first, end, covered[sample->index], false);
        }
        if (any)
            run->end = SIMD_NAME(compact_blocks)(tile, run->first, run->end);
    }
}
