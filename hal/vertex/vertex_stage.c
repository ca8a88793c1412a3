/* Fetches attributes, and runs a vertex program or fixed function on them. */
#include "vertex/vertex_stage.h"

#include "simd/simd_math.h"
#include "vertex/vertex_format.h"

#include <assert.h>

enum { FIXED_FUNCTION_BATCH = 128 };

static vf unpack_component(const struct attribute_type *type, const vi words[2], unsigned component)
{
    int bits = type->bits, start = bits * (int)component;
    vi high = i_shift_left(words[start / 32], 32 - bits - start % 32);
    bool is_signed = type->numeric_type == NUMERIC_SIGNED;
    vi value = is_signed ? high >> (32 - bits) : (vi)((vu)high >> (32 - bits));
    if (type->numeric_type == NUMERIC_FLOAT)
        return f_from_half(value);
    if (!type->normalized)
        return i_to_float(value);
    return f_max(i_to_float(value) / (float)((1 << (bits - is_signed)) - 1), f_splat(-1));
}

static void fetch_attribute(struct vertex_stage *stage, struct hal_attribute attribute, vf out[4][BATCH_BLOCKS])
{
    const struct attribute_type *type = &attribute_types[attribute.type];
    const struct bound_stream *stream = &stage->draw->streams[attribute.stream];
    int64_t first = stream->offset + (int64_t)(stage->draw->first_vertex / stream->divider) * stream->stride;
    const uint8_t *base = stream->base + first + attribute.offset;
    for (unsigned block = 0, block_count = stage->batch.block_count; block < block_count; block++) {
        const uint32_t *offsets = (const uint32_t *)&stage->offsets[attribute.stream][block];
        vi words[4];
        GATHER_FOUR(words, lane, base + offsets[lane]);
        if (type->bits == 32) {
            FOR_UNROLLED(c, 4)
                out[c][block] = (vf)words[c];
        } else if (attribute.type == HAL_ARGB) {
            FOR_UNROLLED(c, 4)
                out[c][block] = i_to_float(words[0] >> (c == 3 ? 24 : 16 - 8 * c) & 255) * (1.f / 255);
        } else {
            for (unsigned c = 0; c < type->components; c++)
                out[c][block] = unpack_component(type, (vi[]){words[0], words[1]}, c);
        }
    }
}

const struct planes *SIMD_NAME(get_vertex_attribute)(struct vertex_stage *stage, unsigned index)
{
    struct planes *planes = &stage->in[index];
    if (stage->fetched_mask >> index & 1)
        return planes;
    stage->fetched_mask |= 1u << index;

    struct hal_attribute attribute = stage->draw->state.layout->layout.attributes[index];
    bool fixed = !stage->draw->state.vertex_shader->program && attribute.type == HAL_ABSENT;
    bool white = fixed && index == HAL_IN_DIFFUSE, black = fixed && index == HAL_IN_SPECULAR;
    for (unsigned c = 0; c < 4; c++) {
        const vf *default_value = white || (c == 3 && !black) ? SIMD_NAME(ones) : SIMD_NAME(zeros);
        planes->c[c] = c < attribute_types[attribute.type].components ? stage->in_storage[index][c] : default_value;
    }
    if (attribute.type != HAL_ABSENT)
        fetch_attribute(stage, attribute, stage->in_storage[index]);
    return planes;
}

static bool run_input(struct batch *batch, const struct instruction *code, void *result)
{
    assert(code->op == OP_INPUT || code->op == OP_INPUT_PAIR || code->op == OP_TEXCOORD_PAIR);
    const vf *const *source = SIMD_NAME(get_vertex_attribute)((struct vertex_stage *)batch, code->constant[0])->c;
    memcpy(result, source[code->constant[1]], batch->block_count * sizeof(vf));
    if (code->op != OP_INPUT)
        memcpy(batch->registers + code->operands[0], source[code->constant[1] + 1], batch->block_count * sizeof(vf));
    return false;
}

static void run_program(struct vertex_stage *stage, uint32_t vertex_count)
{
    for (unsigned b = 0; stage->batch.shader->program->has_loops && b < stage->batch.block_count; b++)
        stage->batch.loops.live[b] =
            mask_lanes(i_less(LANE_INDEX + (int32_t)b * LANES, i_splat((int32_t)vertex_count)));
    SIMD_NAME(program_run)(&stage->batch);
    for (unsigned slot = 0; slot < HAL_OUTPUT_SLOTS; slot++)
        for (unsigned c = 0; c < 4 && stage->requested_mask[slot]; c++)
            stage->out[slot].c[c] = get_program_output(&stage->batch, slot, c, SIMD_NAME(zeros));
    const vf *specular_alpha = get_program_output(&stage->batch, HAL_SLOT_SPECULAR, 3, SIMD_NAME(zeros));
    stage->out[HAL_SLOT_FOG].c[0] = get_program_output(&stage->batch, HAL_SLOT_FOG, 0, specular_alpha);
    stage->out[HAL_SLOT_POINT_SIZE].c[0] = get_program_output(&stage->batch, HAL_SLOT_POINT_SIZE, 0, NULL);
}

static void compute_clip_distances(struct vertex_stage *stage)
{
    const struct hal_camera *camera = stage->draw->state.camera;
    struct planes eye = {{stage->eye[0], stage->eye[1], stage->eye[2], stage->eye[3]}};
    const vf *const *p = stage->draw->state.vertex_shader->program ? stage->out[HAL_SLOT_POSITION].c : eye.c;
    for (unsigned i = 0; i < camera->clip_plane_count; i++) {
        const float *plane = camera->clip_planes[i];
        for (unsigned b = 0; b < stage->batch.block_count; b++)
            stage->clip_distance[i][b] =
                p[0][b] * plane[0] + p[1][b] * plane[1] + p[2][b] * plane[2] + p[3][b] * plane[3];
    }
}

bool SIMD_NAME(vertex_stage_begin)(struct vertex_stage *stage, struct worker *worker, const struct draw *draw)
{
    assert(draw->state.camera->clip_plane_count <= HAL_MAX_CLIP_PLANES);
    const struct bound_shader *shader = draw->state.vertex_shader;
    stage->draw = draw;
    stage->requested_mask[HAL_SLOT_POSITION] = 15;
    if (!shader->program) {
        stage->batch_vertices = FIXED_FUNCTION_BATCH;
        SIMD_NAME(fixed_function_begin)(stage);
        return true;
    }
    stage->batch_vertices = shader->program->batch_blocks * LANES;
    stage->batch.run_stage_op = run_input;
    return SIMD_NAME(program_begin)(&stage->batch, worker, shader);
}

void SIMD_NAME(vertex_stage_run)(struct vertex_stage *stage, const uint32_t *indices, uint32_t first, uint32_t count)
{
    assert(count > 0 && count <= stage->batch_vertices);
    const struct draw *draw = stage->draw;
    unsigned block_count = stage->batch.block_count = (count + LANES - 1) / LANES;
    for (unsigned s = 0; s < draw->state.layout->stream_count; s++) {
        const struct bound_stream *stream = &draw->streams[s];
        for (unsigned b = 0; b < block_count; b++) {
            uint32_t position = first + b * LANES;
            vu index = (vu)(indices && !stream->gathered
                                ? i_load(indices + position)
                                : i_min(LANE_INDEX + (int32_t)position, i_splat((int32_t)(first + count - 1))));
            if (stream->divider > 1)
                index = (index + draw->first_vertex) / stream->divider - draw->first_vertex / stream->divider;
            stage->offsets[s][b] = index * stream->stride;
        }
    }
    stage->fetched_mask = 0;
    if (draw->state.vertex_shader->program)
        run_program(stage, count);
    else
        SIMD_NAME(fixed_function_run)(stage);
    if (!draw->state.layout->layout.screen_space)
        compute_clip_distances(stage);
}

static void report_vertex(struct vertex_stage *stage, unsigned i, struct hal_processed_vertex *out)
{
    for (unsigned c = 0; c < 4; c++) {
        for (unsigned index = 0; index < HAL_MAX_ATTRIBUTES; index++)
            out->attributes[index][c] = SIMD_NAME(get_vertex_attribute)(stage, index)->c[c][i / LANES][i % LANES];
        for (unsigned slot = 0; slot < HAL_SLOT_POINT_SIZE; slot++)
            out->outputs[slot][c] = stage->out[slot].c[c][i / LANES][i % LANES];
        out->outputs[HAL_SLOT_POINT_SIZE][c] = 0;
    }
    const struct hal_raster_state *raster = stage->draw->state.raster;
    const vf *sizes = stage->out[HAL_SLOT_POINT_SIZE].c[0];
    out->outputs[HAL_SLOT_POINT_SIZE][0] = sizes ? sizes[i / LANES][i % LANES] : raster->point_size;

    const float *position = out->outputs[HAL_SLOT_POSITION];
    memcpy(out->screen, position, sizeof out->screen);
    if (stage->draw->state.layout->layout.screen_space)
        return;
    struct viewport_transform map = get_viewport_transform(raster);
    out->screen[3] = 1 / position[3];
    for (int c = 0; c < 3; c++)
        out->screen[c] = (position[c] * out->screen[3] * map.scale[c] + map.offset[c]) / (c < 2 ? SUBPIXELS : 1);
}

bool SIMD_NAME(process_vertices)(struct worker *worker, const struct draw *draw, const struct vertex_request *request)
{
    struct vertex_stage *stage = scratch_reserve(&worker->geometry, worker->device, sizeof *stage);
    if (!stage)
        return false;
    memset(stage->requested_mask, 15, sizeof stage->requested_mask);
    if (!SIMD_NAME(vertex_stage_begin)(stage, worker, draw))
        return false;
    for (uint32_t first = 0; first < draw->vertex_count; first += stage->batch_vertices) {
        uint32_t remaining = draw->vertex_count - first,
                 count = remaining < stage->batch_vertices ? remaining : stage->batch_vertices;
        stage->batch.traced = first == 0 && request->trace_callback && draw->state.vertex_shader->program;
        stage->batch.trace.lane = 0;
        SIMD_NAME(vertex_stage_run)(stage, NULL, first, count);
        for (size_t i = 0; request->trace_callback && stage->batch.traced && i < stage->batch.trace.value_count; i++)
            request->trace_callback(request->user, &stage->batch.trace.values[i]);
        for (uint32_t i = 0; i < count; i++)
            report_vertex(stage, i, &request->out[first + i]);
    }
    return true;
}
