/* Packs a list of fetches into vectors, in the layout of a draw's pixels. */
#include "sampler/fetch_list.h"

#include "sampler/fetch.h"

#include <assert.h>

struct fetch_lanes {
    vf coord[3][BATCH_BLOCKS], lod[BATCH_BLOCKS], ddx[3][BATCH_BLOCKS], ddy[3][BATCH_BLOCKS], rgba[4][BATCH_BLOCKS];
};

static void set_lane(struct fetch_lanes *batch, size_t position, const struct dp2_fetch *fetch)
{
    size_t block = position / LANES, lane = position % LANES;
    batch->lod[block][lane] = fetch->lod;
    for (int i = 0; i < 3; i++) {
        batch->coord[i][block][lane] = fetch->coord[i];
        batch->ddx[i][block][lane] = fetch->ddx[i];
        batch->ddy[i][block][lane] = fetch->ddy[i];
    }
}

void SIMD_NAME(sample_fetches)(const struct bound_sampler *sampler, enum dp2_lod_source source,
                               const struct dp2_fetch *fetches, size_t count, float (*rgba)[4])
{
    assert((unsigned)source <= DP2_LOD_QUADS);
    static const enum hal_lod kinds[] = {
        [DP2_LOD_GIVEN] = HAL_LOD_EXPLICIT, [DP2_LOD_GRADIENTS] = HAL_LOD_GRADIENT, [DP2_LOD_QUADS] = HAL_LOD_IMPLICIT};
    struct fetch_lanes batch;
    for (size_t first = 0; first < count; first += BATCH_PIXELS) {
        size_t batch_count = count - first < BATCH_PIXELS ? count - first : BATCH_PIXELS;
        struct fetch fetch = {.sampler = sampler,
                              .block_count = (unsigned)(batch_count + LANES - 1) / LANES,
                              .lod_kind = kinds[source],
                              .coord = {batch.coord[0], batch.coord[1], batch.coord[2]},
                              .lod = batch.lod,
                              .ddx = {batch.ddx[0], batch.ddx[1], batch.ddx[2]},
                              .ddy = {batch.ddy[0], batch.ddy[1], batch.ddy[2]}};
        for (size_t i = 0; i < (size_t)fetch.block_count * LANES; i++)
            set_lane(&batch, i, &fetches[first + (i < batch_count ? i : batch_count - 1)]);
        SIMD_NAME(sample_float)(&fetch, (vf *const[]){batch.rgba[0], batch.rgba[1], batch.rgba[2], batch.rgba[3]});
        for (size_t i = 0; i < batch_count; i++)
            for (int c = 0; c < 4; c++)
                rgba[first + i][c] = batch.rgba[c][i / LANES][i % LANES];
    }
}
