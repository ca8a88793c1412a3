#include "device/work_count.h"

#include "device/device.h"
#include "util/minmax.h"

/* A prologue reruns after each state change in each tile, so its cost is amortized over this many pixels. */
enum { PIXELS_PER_PROLOGUE = 64 };

static uint32_t estimate_operation_work(unsigned op)
{
    switch (op) {
    case HAL_OP_DIV:
    case HAL_OP_SQRT: return 4;
    case HAL_OP_EXP2:
    case HAL_OP_LOG2:
    case HAL_OP_SIN:
    case HAL_OP_COS:
    case OP_INDEXED: return 16;
    default: return 2;
    }
}

/* Sets the work and the fetch count of one iteration in `end`, an OP_END_LOOP. Nested loops count their own. */
static void estimate_iteration_work(struct instruction *end)
{
    end->constant[1] = WORK_PER_ITERATION;
    for (const struct instruction *code = end - end->constant[0]; code < end; code++) {
        end->constant[1] += estimate_operation_work(code->op);
        end->constant[2] += code->op == OP_SAMPLE_COLOR || code->op == OP_SAMPLE_FLOAT;
        code += code->op == OP_LOOP ? code->constant[0] : 0;
    }
}

/* Conditional regions count a quarter, because batches often skip them. A loop's body counts once here, and again for
 * each iteration as it runs. */
void program_estimate_work(struct hal_program *program)
{
    uint32_t prologue_work = 0, conditional_end = 0;
    for (uint32_t i = 0; i < program->prologue_length; i++)
        prologue_work += estimate_operation_work(program->code[i].op);
    program->work_quarters = 4 * prologue_work / PIXELS_PER_PROLOGUE;
    for (uint32_t i = program->prologue_length; i < program->length; i++) {
        const struct instruction *code = &program->code[i];
        uint32_t quarters = i < conditional_end ? 1 : 4;
        program->work_quarters += quarters * estimate_operation_work(code->op);
        if (code->op == OP_SAMPLE_COLOR || code->op == OP_SAMPLE_FLOAT)
            program->fetch_quarters[code->constant[0]] += quarters;
        if (code->op == OP_END_LOOP)
            estimate_iteration_work(&program->code[i]);
        if (code->op == OP_SKIP)
            conditional_end = max_u32(conditional_end, i + 1 + code->constant[0]);
    }
}

/* Few fetches reach the maximum anisotropy, so the weight grows with its logarithm. */
uint32_t estimate_fetch_work(const struct bound_sampler *sampler)
{
    enum { INTEGER_FETCH = 32, GENERAL_FETCH = 128 };
    const uint8_t *kernel_size = sampler->texture.convolution.size;
    if (kernel_size[0])
        return (kernel_size[0] + 1U) * (kernel_size[1] + 1U) * GENERAL_FETCH;
    if (sampler->fetch4)
        return 4 * GENERAL_FETCH;
    uint32_t level_count = sampler->mip_filter == MIP_LINEAR ? 2 : 1;
    return (sampler->supports_fixed_point ? INTEGER_FETCH : GENERAL_FETCH) * level_count *
           (1 + (uint32_t)sampler->max_ratio_log2);
}

struct hal_work_counter *hal_get_work_counter(struct hal_device *device)
{
    return &device->work;
}

void hal_complete_work_count(struct hal_device *device)
{
    hal_finish_geometry(device);
    if (device->has_queued_pixel_loops)
        hal_finish(device);
    device->has_queued_pixel_loops = false;
}

void hal_reset_work_count(struct hal_device *device, uint64_t count)
{
    hal_complete_work_count(device);
    hal_flush(device);
    device->work.caller_count = count;
    device->work.geometry_count = 0;
}
