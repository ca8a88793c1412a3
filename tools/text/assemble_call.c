/* Assembles the statements of a DP2 record other than its tokens. */
#include "text/assembler.h"

#include <assert.h>
#include <inttypes.h>

struct capture_call resolve_call_fields(const struct assembler *assembler)
{
    const struct pending_call *pending = &assembler->pending;
    struct capture_call call = pending->call;
    bool has_vertices = pending->has_new_vertices || pending->has_draws;
    size_t vertex_bytes = has_vertices ? pending->vertices.size : 0;
    if (!is_specified(&pending->call_fields, "fvf"))
        call.fvf = has_vertices ? pending->vertex_fvf : 0;
    if (!is_specified(&pending->call_fields, "vertex_size"))
        call.vertex_size = get_fvf_layout(call.fvf).bytes;
    if (!is_specified(&pending->call_fields, "vertex_count") || (!pending->is_explicit && !has_vertices))
        call.vertex_count = call.vertex_size ? vertex_bytes / call.vertex_size : 0;
    if (!is_specified(&pending->call_fields, "flags") && vertex_bytes > 0)
        call.flags = DP2_CALL_USERMEMVERTICES;
    return call;
}

bool finish_call(struct assembler *assembler)
{
    struct pending_call *pending = &assembler->pending;
    if (!pending->is_open)
        return true;
    struct capture_record record = {CAPTURE_DP2,
                                    .as.call = resolve_call_fields(assembler),
                                    pending->commands.bytes,
                                    pending->commands.size,
                                    pending->vertices.bytes,
                                    pending->has_new_vertices || pending->has_draws ? pending->vertices.size : 0};
    const struct capture_call *call = &record.as.call;
    if (!call->vertex_buffer && (uint64_t)call->vertex_size * call->vertex_count > record.vertex_bytes)
        return lexer_fail_at(&assembler->lexer, pending->location,
                             "expected %" PRIu32 " vertices of %" PRIu32 " bytes in this call, found %" PRIu32 " bytes",
                             call->vertex_count, call->vertex_size, record.vertex_bytes);
    if (record.vertex_bytes > 0 && call->vertex_size == 0 && !is_specified(&pending->call_fields, "vertex_size"))
        return lexer_fail_at(&assembler->lexer, pending->location,
                             "expected an FVF after vertices, or a call line with vertex_size= before them");
    if (call->vertex_size && record.vertex_bytes % call->vertex_size &&
        !is_specified(&pending->call_fields, "vertex_count"))
        return lexer_fail_at(&assembler->lexer, pending->location,
                             "expected whole vertices of %" PRIu32
                             " bytes in this call, or vertex_count=, found %" PRIu32 " bytes",
                             call->vertex_size, record.vertex_bytes);
    bool ok = check_capacity(assembler, &pending->commands, 0) && emit_record(assembler, &record);
    pending->is_open = pending->is_explicit = pending->has_draws = pending->has_new_vertices = false;
    pending->commands.size = 0;
    return ok;
}

static void open_call(struct assembler *assembler)
{
    assert(!assembler->pending.is_open);
    assembler->pending.is_open = true;
    assembler->pending.location = assembler->statement;
    add_source_map_entry(assembler, NO_TOKEN_OFFSET);
}

void reset_call_state(struct assembler *assembler)
{
    assert(!assembler->pending.is_open);
    struct pending_call *pending = &assembler->pending;
    pending->call = (struct capture_call){0};
    pending->call_fields.specified_mask = 0;
    pending->vertices.size = 0;
    pending->vertex_fvf = 0;
}

static bool use_latest_context(struct assembler *assembler)
{
    if (!assembler->has_context)
        return lexer_fail_at(&assembler->lexer, assembler->statement, "expected a context line before this statement");
    assembler->pending.call.context = assembler->context;
    return true;
}

bool assemble_call(struct assembler *assembler, const struct record_layout *layout)
{
    assert(layout->body == BODY_COMMANDS);
    struct pending_call *pending = &assembler->pending;
    if (!finish_call(assembler))
        return false;
    reset_call_state(assembler);
    open_call(assembler);
    pending->is_explicit = true;
    pending->call_fields = (struct field_target){layout->fields, &pending->call};
    if (!parse_fields(assembler, &pending->call_fields, 1))
        return false;
    if (!is_specified(&pending->call_fields, "context"))
        return use_latest_context(assembler);
    assembler->has_context = true;
    assembler->context = pending->call.context;
    return true;
}

bool begin_token(struct assembler *assembler)
{
    if (!assembler->pending.is_open) {
        open_call(assembler);
        if (!use_latest_context(assembler))
            return false;
    }
    add_source_map_entry(assembler, (int64_t)assembler->pending.commands.size);
    return true;
}

/* Starts a new vertex array. A call has only one, so this first ends a call that has vertices or draws. */
static bool start_vertices(struct assembler *assembler)
{
    struct pending_call *pending = &assembler->pending;
    if ((pending->has_new_vertices || pending->has_draws) && !finish_call(assembler))
        return false;
    if (!pending->is_explicit) {
        clear_specified(&pending->call_fields, "fvf");
        clear_specified(&pending->call_fields, "vertex_size");
        clear_specified(&pending->call_fields, "vertex_count");
        pending->call.vertex_size = pending->call.vertex_buffer = pending->call.vertex_offset = 0;
    }
    pending->vertices.size = 0;
    pending->vertex_fvf = 0;
    pending->has_new_vertices = true;
    return begin_token(assembler);
}

bool assemble_vertices(struct assembler *assembler)
{
    static const struct dp2_field fields[] = {{"fvf", 0, 4, 1, DP2_TYPE_FVF}, {0}};
    struct pending_call *pending = &assembler->pending;
    struct field_target target = {fields, &pending->vertex_fvf};
    if (!start_vertices(assembler) || !parse_fields(assembler, &target, 1))
        return false;
    if (!target.specified_mask)
        return parse_data_block(assembler, 0, &pending->vertices);
    return parse_vertex_block(assembler, pending->vertex_fvf, pending->call.vertex_size, &pending->vertices);
}

struct quad {
    float rect[4];
    uint32_t color;
    float z, uv[4];
};

bool assemble_quad(struct assembler *assembler)
{
    static const struct dp2_field fields[] = {DP2_FIELD(struct quad, rect, FLOAT),
                                              DP2_FIELD(struct quad, color, COLOR),
                                              DP2_FIELD(struct quad, z, FLOAT),
                                              DP2_FIELD(struct quad, uv, FLOAT),
                                              {0}};
    struct pending_call *pending = &assembler->pending;
    struct quad quad = {.color = UINT32_MAX, .z = 0.5F, .uv = {0, 0, 1, 1}};
    struct field_target target = {fields, &quad};
    if (!start_vertices(assembler) || !parse_fields(assembler, &target, 1))
        return false;
    if (!is_specified(&target, "rect"))
        return lexer_fail_expected(&assembler->lexer, "the quad's left, top, right and bottom");
    if (!reject_shifted_color(assembler, &target, assembler->statement))
        return false;

    /* The winding is clockwise. The half-pixel offset makes the quad cover the same pixels as a RECT. */
    pending->vertex_fvf = DP2_FVF_XYZRHW | DP2_FVF_DIFFUSE | DP2_FVF_TEX1;
    for (unsigned vertex_index = 0; vertex_index < 4; vertex_index++) {
        unsigned x = vertex_index & 1 ? 2 : 0, y = vertex_index & 2 ? 3 : 1;
        struct {
            float position[4];
            uint32_t color;
            float uv[2];
        } vertex = {{quad.rect[x] - 0.5F, quad.rect[y] - 0.5F, quad.z, 1}, quad.color, {quad.uv[x], quad.uv[y]}};
        byte_buffer_append(&pending->vertices, &vertex, sizeof vertex);
    }
    const uint16_t strip[] = {DP2_OP_TRIANGLESTRIP, 2, 0};
    byte_buffer_append(&pending->commands, strip, sizeof strip);
    pending->has_draws = true;
    return check_capacity(assembler, &pending->vertices, 0);
}

bool assemble_bytes(struct assembler *assembler)
{
    assembler->pending.has_draws = true; /* raw bytes may contain draws */
    return begin_token(assembler) && parse_data_block(assembler, 1, &assembler->pending.commands);
}
