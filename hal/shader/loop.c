/* Loop control and the work count of loops. An iteration is counted for each quad that has a live, active lane. */
#include "shader/interpreter.h"

#include "device/work_count.h"

/* Bounds the work between two checks of cancellation and the limit. */
enum { FLUSH_INTERVAL_WORK = 1 << 20 };

static bool should_abort(const struct hal_device *device)
{
    return device_is_cancelled(device) || device->work.geometry_count > device->work.limit;
}

void SIMD_NAME(begin_loop_work)(struct batch *batch)
{
    struct loop_state *loops = &batch->loops;
    memset(loops->recent_work, 0, sizeof loops->recent_work);
    memset(loops->counted_work, 0, sizeof loops->counted_work);
    loops->max_recent_work = loops->fetch_work = 0;
    for (unsigned remaining = batch->shader->program->sampler_mask; remaining; remaining &= remaining - 1)
        loops->fetch_work = max_u32(loops->fetch_work, batch->shader->samplers[__builtin_ctz(remaining)]->fetch_work);
    loops->aborted = should_abort(batch->worker->device);
}

void SIMD_NAME(flush_loop_work)(struct batch *batch)
{
    struct loop_state *loops = &batch->loops;
    uint64_t work = 0;
    for (unsigned lane = 0; lane < batch->block_count * LANES; lane += 4) {
        uint64_t *counted = &loops->counted_work[lane / 4], previous = *counted;
        *counted += (uint32_t)loops->recent_work[lane / LANES][lane % LANES];
        work += estimate_quad_loop_work(*counted) - estimate_quad_loop_work(previous);
    }
    memset(loops->recent_work, 0, sizeof loops->recent_work);
    loops->max_recent_work = 0;
    batch->worker->device->work.geometry_count += work;
    loops->aborted = should_abort(batch->worker->device);
}

bool SIMD_NAME(begin_iteration)(struct batch *batch, const struct instruction *code)
{
    struct loop_state *loops = &batch->loops;
    uint32_t *remaining_count = (uint32_t *)(batch->registers + code->operands[0]);
    const vi *active = (const vi *)(batch->registers + code->operands[1]);
    vi any = i_splat(0);
    if (*remaining_count && !loops->aborted) {
        --*remaining_count;
        uint32_t work = code->constant[1] + code->constant[2] * loops->fetch_work;
        for (size_t k = 0; k < batch->block_count; k++) {
            vi quads = expand_to_quads(active[k] & loops->live[k]);
            loops->recent_work[k] += quads & (int32_t)work;
            any |= quads;
        }
        loops->max_recent_work += work;
        if (loops->max_recent_work > FLUSH_INTERVAL_WORK)
            SIMD_NAME(flush_loop_work)(batch);
    }
    bool iterates = mask_any(i_negative(any));
    struct trace *trace = &batch->trace;
    if (batch->traced && (!trace->inactive_loop || trace->inactive_loop == code))
        trace->inactive_loop = iterates && !active[0][trace->lane] ? code : NULL;
    return iterates;
}
