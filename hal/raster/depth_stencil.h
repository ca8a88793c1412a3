/* The stencil and depth tests of one block, with their writes. */
#ifndef HAL_RASTER_DEPTH_STENCIL_H
#define HAL_RASTER_DEPTH_STENCIL_H

#include "raster/tile.h"

/* Returns the lanes in which `difference`, the incoming minus the stored value, passes `comparison`. */
INLINE vmask test_comparison(struct comparison comparison, vi difference)
{
    return i_less(i_wrap_add(difference, i_splat(comparison.bias)), i_splat(comparison.limit));
}

/* Returns the z or w-buffer depth of triangle `i` for `sample` at `position`, in units of the targets'
 * `depth_scale`. */
INLINE vf get_test_depth(const struct tile *tile, const struct pixel_state *state, const struct tile_sample *sample,
                         const union block_position *position, size_t i)
{
    const struct sample_setup *setup = &tile->triangles.sample_setups[sample->index];
    if (!state->w_buffer)
        return interpolate_depth(tile, setup, position, i);
    return f_saturate((interpolate_w(tile, setup, position, i) - state->w_near) / (state->w_far - state->w_near)) *
           tile->targets->depth_scale;
}

INLINE vi apply_stencil_formula(struct stencil_formula f, vi value)
{
    vi result = ((value & f.and_mask) ^ f.xor_mask) + f.add;
    return (vi)s_min(s_max((vs)result, (vs)i_splat(f.low)), (vs)i_splat(f.high));
}

INLINE void store_stencil(const struct stencil_state *state, uint8_t *values, vi old, vi new)
{
    i_store_bytes(values, old ^ ((old ^ new) & state->write_mask));
}

INLINE vmask compare_stencil(const struct stencil_state *state, bool counter_clockwise, vi values)
{
    return test_comparison(state->face[state->two_sided && counter_clockwise].comparison,
                           state->reference - (values & state->read_mask));
}

/* Applies the stencil operations to the `covered` lanes of the block `values`, given the lanes in `depth_passed`.
 * Returns the covered lanes that pass the stencil test. */
INLINE vmask test_stencil(const struct stencil_state *state, bool counter_clockwise, uint8_t *values, vmask covered,
                          vmask depth_passed)
{
    const __typeof__(state->face[0]) *face = &state->face[state->two_sided && counter_clockwise];
    vi old = i_load_bytes(values);
    vmask passed = covered;
    if (state->tests)
        passed &= compare_stencil(state, counter_clockwise, old);
    if (!state->writes)
        return passed;

    const vmask outcomes[STENCIL_OUTCOMES] = {covered & mask_not(passed), passed & mask_not(depth_passed),
                                              passed & depth_passed};
    vi new = old;
    FOR_UNROLLED(outcome, STENCIL_OUTCOMES)
        if (state->writes >> outcome & 1)
            new = i_select(outcomes[outcome], apply_stencil_formula(face->formulas[outcome], old), new);
    store_stencil(state, values, old, new);
    return passed;
}

#endif
