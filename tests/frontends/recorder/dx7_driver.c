#include "dx7_driver.h"

#include <math.h>

#define DEPTH_MASK 0xFFFFFF00u

static int write_file(void *file, const void *bytes, capture_u32 count)
{
    return fwrite(bytes, 1, count, file) == count;
}

static struct recorder_image describe_image(const struct dx7_driver *driver, uint32_t handle)
{
    return (struct recorder_image){handle,
                                   .width = SURFACE_SIZE,
                                   .height = SURFACE_SIZE,
                                   .depth = 1,
                                   .row_bytes = 4 * SURFACE_SIZE,
                                   .row_height = 1,
                                   .row_pitch = 4 * SURFACE_SIZE,
                                   .bytes = driver->surfaces[handle].pixels};
}

static void record_surface(struct dx7_driver *driver, uint32_t handle)
{
    static const struct capture_pixel_format formats[] = {
        [DX7_COLOR] = {32, DP2_PF_RGB, 0, 32, {0xFF0000, 0xFF00, 0xFF}},
        [DX7_DEPTH] = {32, DP2_PF_ZBUFFER | DP2_PF_STENCILBUFFER, 0, 32, {8, DEPTH_MASK, 0xFF}}};
    recorder_create_surface(&driver->recorder,
                            &(struct capture_surface){handle, CAPTURE_PLAIN, SURFACE_SIZE, SURFACE_SIZE, 1, 1, 1,
                                                      formats[driver->surfaces[handle].kind]});
}

static void record_context(struct dx7_driver *driver)
{
    recorder_create_context(&driver->recorder,
                            &(struct capture_context){DX7_CONTEXT, 7, driver->targets.target, driver->targets.depth});
}

void dx7_unlock(struct dx7_driver *driver, uint32_t handle)
{
    struct recorder_image image = describe_image(driver, handle);
    recorder_write_image(&driver->recorder, &image);
}

void dx7_start_recording(struct dx7_driver *driver, FILE *file)
{
    struct recorder *recorder = &driver->recorder;
    recorder_start(recorder, write_file, file, driver->recorder_memory, sizeof driver->recorder_memory);
    for (uint32_t handle = 1; handle < DX7_HANDLES; handle++)
        if (driver->surfaces[handle].kind != DX7_UNUSED) {
            record_surface(driver, handle);
            dx7_unlock(driver, handle);
        }
    if (!driver->has_context)
        return;
    record_context(driver);
    struct dp2_state_item function = {DP2_RS_ZFUNC, driver->depth_function};
    struct dp2_stage_item texture = {0, DP2_TSS_TEXTUREMAP, driver->texture};
    recorder_state(recorder, DX7_CONTEXT, DP2_OP_RENDERSTATE, &function, sizeof function);
    recorder_state(recorder, DX7_CONTEXT, DP2_OP_TEXTURESTAGESTATE, &texture, sizeof texture);
}

void dx7_create_surface(struct dx7_driver *driver, uint32_t handle, int kind)
{
    driver->surfaces[handle] = (struct dx7_surface){kind};
    record_surface(driver, handle);
}

void dx7_create_context(struct dx7_driver *driver, uint32_t target, uint32_t depth)
{
    driver->has_context = true;
    driver->targets = (struct dp2_targets){target, depth};
    driver->depth_function = DP2_CMP_LESSEQUAL;
    record_context(driver);
}

static uint32_t encode_depth(float depth)
{
    return (uint32_t)floor((double)depth * 0xFFFFFF + 0.5) << 8;
}

static void execute_clear(struct dx7_driver *driver, const struct dp2_token *token)
{
    struct dp2_clear params;
    struct dp2_rect rect;
    memcpy(&params, token->payload_header, sizeof params);
    memcpy(&rect, token->items, sizeof rect);
    uint32_t mask = (params.flags & DP2_CLEAR_ZBUFFER ? DEPTH_MASK : 0) | (params.flags & DP2_CLEAR_STENCIL ? 0xFF : 0);
    if (driver->injected_bug == DX7_DEPTH_CLEAR_OVERWRITES_STENCIL && mask)
        mask = UINT32_MAX;
    for (int32_t y = rect.top; y < rect.bottom; y++)
        for (int32_t x = rect.left; x < rect.right; x++) {
            uint32_t *word = &driver->surfaces[driver->targets.depth].pixels[y][x];
            *word = (*word & ~mask) | ((encode_depth(params.depth) | params.stencil) & mask);
            if (params.flags & DP2_CLEAR_TARGET)
                driver->surfaces[driver->targets.target].pixels[y][x] = params.color;
        }
}

/* Positive on the inside of an edge of a clockwise triangle. */
static float evaluate_edge(const struct dx7_vertex *a, const struct dx7_vertex *b, float x, float y)
{
    return (b->x - a->x) * (y - a->y) - (b->y - a->y) * (x - a->x);
}

static void draw_pixel(struct dx7_driver *driver, const struct dx7_vertex vertices[3], int x, int y)
{
    float area = evaluate_edge(&vertices[0], &vertices[1], vertices[2].x, vertices[2].y), u = 0, v = 0;
    for (int i = 0; i < 3; i++) {
        const struct dx7_vertex *a = &vertices[(i + 1) % 3], *b = &vertices[(i + 2) % 3];
        float weight = evaluate_edge(a, b, (float)x, (float)y) / area;
        bool is_top_left = b->y < a->y || (b->y == a->y && b->x > a->x) || driver->injected_bug == DX7_NO_FILL_RULE;
        if (weight < 0 || (weight == 0 && !is_top_left))
            return;
        u += weight * vertices[i].u;
        v += weight * vertices[i].v;
    }
    uint32_t *word = &driver->surfaces[driver->targets.depth].pixels[y][x], depth = encode_depth(vertices[0].z);
    if (depth > (*word & DEPTH_MASK) || (depth == (*word & DEPTH_MASK) && driver->depth_function == DP2_CMP_LESS))
        return;
    *word = depth | (*word & ~DEPTH_MASK);
    driver->surfaces[driver->targets.target].pixels[y][x] =
        driver->texture ? driver->surfaces[driver->texture]
                              .pixels[(int)(v * SURFACE_SIZE) % SURFACE_SIZE][(int)(u * SURFACE_SIZE) % SURFACE_SIZE]
                        : vertices[0].color;
}

static void execute_token(struct dx7_driver *driver, const struct dp2_token *token, const struct dx7_vertex *vertices)
{
    switch (token->opcode) {
    case DP2_OP_RENDERSTATE: driver->depth_function = dp2_load32(token->items + 4); break;
    case DP2_OP_TEXTURESTAGESTATE: driver->texture = dp2_load32(token->items + 4); break;
    case DP2_OP_SETRENDERTARGET: memcpy(&driver->targets, token->items, sizeof driver->targets); break;
    case DP2_OP_TEXBLT:
        driver->surfaces[dp2_load32(token->items)] = driver->surfaces[dp2_load32(token->items + 4)];
        recorder_surface_changed(&driver->recorder, dp2_load32(token->items));
        break;
    case DP2_OP_CLEAR: execute_clear(driver, token); break;
    case DP2_OP_TRIANGLELIST:
        for (size_t triangle = 0; triangle < token->count; triangle++)
            for (int i = 0; i < SURFACE_SIZE * SURFACE_SIZE; i++)
                draw_pixel(driver, vertices + dp2_load16(token->payload_header) + 3 * triangle, i % SURFACE_SIZE,
                           i / SURFACE_SIZE);
        break;
    default: break;
    }
    if (token->opcode == DP2_OP_CLEAR || token->opcode == DP2_OP_TRIANGLELIST) {
        recorder_surface_changed(&driver->recorder, driver->targets.target);
        recorder_surface_changed(&driver->recorder, driver->targets.depth);
    }
}

void dx7_draw_primitives2(struct dx7_driver *driver, const struct dp2_builder *commands,
                          const struct dx7_vertex *vertices, uint32_t vertex_count)
{
    const struct capture_call call = {DX7_CONTEXT, DP2_CALL_USERMEMVERTICES,
                                      DP2_FVF_XYZRHW | DP2_FVF_DIFFUSE | DP2_FVF_TEX1, sizeof *vertices, vertex_count};
    const struct dp2_parser start = {commands->commands.bytes, (uint32_t)commands->commands.size};
    struct dp2_parser parser = start;
    struct dp2_token token;
    while (dp2_parse_next_token(&parser, &token)) /* system memory changes with no Lock */
        if (token.opcode == DP2_OP_TEXBLT)
            dx7_unlock(driver, dp2_load32(token.items + 4));
    recorder_call(&driver->recorder, &call, start.commands, start.bytes, vertices);

    for (parser = start; dp2_parse_next_token(&parser, &token);)
        execute_token(driver, &token, vertices);
    if (driver->injected_bug == DX7_ACCEPTS_ANY_OPCODE)
        parser.ddrval = parser.error_offset = 0;

    recorder_result(&driver->recorder, parser.ddrval, parser.error_offset, NULL, 0);
    struct recorder_image planes[] = {describe_image(driver, driver->targets.target),
                                      describe_image(driver, driver->targets.depth)};
    recorder_peek(&driver->recorder, &planes[0]);
    recorder_peek(&driver->recorder, &planes[1]);
}

void dx7_flip(struct dx7_driver *driver, uint32_t handle)
{
    recorder_flip(&driver->recorder, handle);
    recorder_shot(&driver->recorder, SURFACE_SIZE, SURFACE_SIZE, driver->surfaces[handle].pixels, 4 * SURFACE_SIZE);
}
