/* Records the tracepoints of one lane. Loops make their number dynamic, so the worker's arrays grow. */
#include "shader/interpreter.h"

/* Returns element `index` of `array`, which grows if necessary and keeps its contents. NULL if out of memory. */
static void *reserve_element(struct scratch *array, struct hal_device *device, size_t index, size_t element_bytes)
{
    if ((index + 1) * element_bytes > array->bytes) {
        struct scratch grown = {0};
        if (!scratch_reserve(&grown, device, 2 * (index + 1) * element_bytes))
            return NULL;
        if (array->memory)
            memcpy(grown.memory, array->memory, array->bytes);
        hal_free(array->memory);
        *array = grown;
    }
    return (uint8_t *)array->memory + index * element_bytes;
}

static bool append_value(struct batch *batch, struct hal_trace_value value)
{
    struct trace *trace = &batch->trace;
    struct worker *worker = batch->worker;
    struct hal_trace_value *entry =
        reserve_element(&worker->trace_values, worker->device, trace->value_count, sizeof *entry);
    if (!entry)
        return false;
    if (value.fetch) {
        struct hal_fetch_trace *copy =
            reserve_element(&worker->trace_fetches, worker->device, trace->sample_count, sizeof *copy);
        if (!copy)
            return false;
        *copy = *value.fetch;
        trace->sample_count++;
    }
    *entry = value;
    trace->value_count++;
    return true;
}

void SIMD_NAME(record_tracepoint)(struct batch *batch, const struct instruction *code)
{
    const struct trace *trace = &batch->trace;
    if (trace->inactive_loop)
        return;
    const void *value = batch->registers + code->operands[0];
    struct hal_trace_value entry = {code->constant[0]};
    if (code->constant[2])
        entry.fetch = &trace->fetches[code->constant[2] - 1];

    enum value_kind kind = code->constant[1];
    for (size_t channel = 0; channel < (kind == VALUE_COLOR || kind == VALUE_TEXEL ? 4 : 1); channel++) {
        const vf *plane = (const vf *)value + channel * batch->shader->program->batch_blocks;
        vf lanes = kind == VALUE_COLOR ? color_get_channel(*(const struct color *)value, (unsigned)channel) : *plane;
        entry.value[channel] = kind == VALUE_TRACED_MASK ? (float)(((vi)lanes)[trace->lane] != 0) : lanes[trace->lane];
    }
    if (!append_value(batch, entry)) {
        batch->traced = false;
        batch->trace.value_count = 0;
        batch->worker->device->lost_work = true;
    }
}

void SIMD_NAME(finish_trace)(struct batch *batch)
{
    struct trace *trace = &batch->trace;
    const struct hal_fetch_trace *next_fetch = batch->worker->trace_fetches.memory;
    trace->values = batch->worker->trace_values.memory;
    for (size_t i = 0; i < trace->value_count; i++)
        if (trace->values[i].fetch)
            trace->values[i].fetch = next_fetch++;
}
