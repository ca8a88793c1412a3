/* dp2 import: prints a raw command buffer as a text capture, with generated surfaces, vertices and state. */
#include "import.h"

#include "dp2_vertex_layout.h"
#include "hal_surface.h"
#include "import/call_dependencies.h"
#include "stream/record_layout.h"
#include "text/disassemble.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

enum {
    DEFAULT_WIDTH = 640,
    DEFAULT_HEIGHT = 480,
    TEXTURE_SIZE = 8,
    MAX_GENERATED_COUNT = 1 << 17, /* vertices or indices */
    MAX_FILLED_INDEX_BUFFERS = 16, /* or a few command bytes could generate gigabytes of text */
    EMPTY_BUFFER_BYTES = 1 << 20
};

struct importer {
    FILE *out;
    const struct raw_call *call;
    const struct raw_call_hints *hints;
    struct call_dependencies deps;
    uint32_t width, height, fvf, stride;
    uint32_t target, depth, last_handle;
    struct byte_buffer generated_vertices;
    const struct byte_buffer *vertices;
};

/* Returns a new surface handle that the commands do not use. */
static uint32_t allocate_handle(struct importer *importer)
{
    while (hash_map_find(&importer->deps.surfaces, ++importer->last_handle))
        continue;
    return importer->last_handle;
}

static uint32_t choose_dimension(uint32_t requested, uint32_t extent, uint32_t fallback)
{
    return requested ? requested : extent && extent <= HAL_MAX_DIMENSION ? extent : fallback;
}

/* If the commands imply no target size, extends the default size to cover the transformed vertices. */
static void extend_bounds_to_vertices(struct importer *importer)
{
    const struct byte_buffer *vertices = &importer->call->vertices;
    if ((importer->fvf & DP2_FVF_POSITION_MASK) != DP2_FVF_XYZRHW || importer->deps.width)
        return;
    float extent[2] = {DEFAULT_WIDTH, DEFAULT_HEIGHT};
    for (size_t offset = 0; offset + sizeof extent <= vertices->size; offset += importer->stride)
        for (size_t axis = 0; axis < 2; axis++)
            extent[axis] =
                fminf(fmaxf(extent[axis], dp2_bits_to_float(dp2_load32(vertices->bytes + offset + 4 * axis))), 4096);
    importer->deps.width = (uint32_t)ceilf(extent[0]);
    importer->deps.height = (uint32_t)ceilf(extent[1]);
}

/* Any three consecutive vertices form a triangle, so lists, strips and fans are all visible. */
static void generate_vertex(const struct importer *importer, uint32_t index, uint8_t *vertex)
{
    static const float positions[][2] = {{0.1F, 0.1F}, {0.9F, 0.1F}, {0.1F, 0.9F}, {0.9F, 0.9F}, {0.5F, 0.05F}};
    static const uint32_t colors[] = {0xFFFF0000, 0xFF00FF00, 0xFF0000FF};
    const float *position = positions[index % (sizeof positions / sizeof *positions)];
    float screen_position[4] = {roundf(position[0] * importer->width), roundf(position[1] * importer->height), 0.5F, 1};
    float clip_position[4] = {roundf(20 * position[0] - 10) / 10, roundf(10 - 20 * position[1]) / 10, 0.5F, 1};
    struct dp2_vertex_layout layout;
    dp2_decode_fvf(&layout, importer->fvf, &(struct dp2_error){0});
    for (unsigned i = 0; i < layout.count; i++) {
        const struct dp2_element *element = &layout.elements[i];
        uint8_t *dest = vertex + element->offset;
        size_t bytes = dp2_get_element_bytes(element->type);
        if (layout.inputs[i] == DP2_INPUT_POSITION)
            memcpy(dest, layout.transformed ? screen_position : clip_position, bytes);
        else if (layout.inputs[i] == DP2_INPUT_DIFFUSE)
            memcpy(dest, &colors[index % 3], bytes);
        else if (layout.inputs[i] == DP2_INPUT_SPECULAR)
            memcpy(dest, &(uint32_t){0xFF000000}, bytes); /* no fog */
        else if (element->usage == DP2_USAGE_NORMAL)
            memcpy(dest, (const float[]){0, 0, -1}, bytes);
        else if (element->usage == DP2_USAGE_TEXCOORD)
            memcpy(dest, (const float[]){position[0], position[1], 0, 1}, bytes);
    }
}

static void choose_vertices(struct importer *importer)
{
    uint32_t count =
        importer->deps.vertex_count < MAX_GENERATED_COUNT ? importer->deps.vertex_count : MAX_GENERATED_COUNT;
    importer->vertices = importer->hints->vertices_path ? &importer->call->vertices : &importer->generated_vertices;
    for (uint32_t i = 0; i < count && !importer->hints->vertices_path; i++) {
        uint8_t vertex[MAX_LAYOUT_BYTES] = {0};
        generate_vertex(importer, i, vertex);
        byte_buffer_append(&importer->generated_vertices, vertex, importer->stride);
    }
}

static void choose_parameters(struct importer *importer)
{
    const struct raw_call_hints *hints = importer->hints;
    const struct call_dependencies *deps = &importer->deps;
    bool use_stream_fvf = !hints->fvf && !importer->call->needs_fvf && dp2_get_fvf_bytes(deps->stream_fvf) > 0;
    importer->fvf = use_stream_fvf ? deps->stream_fvf : importer->call->record.as.call.fvf;
    importer->stride = dp2_get_fvf_bytes(importer->fvf);
    if (hints->vertex_size)
        importer->stride = hints->vertex_size;
    else if (!importer->call->needs_fvf && deps->stream_stride && deps->stream_stride <= MAX_LAYOUT_BYTES)
        importer->stride = deps->stream_stride;
    assert(importer->stride > 0 && importer->stride <= MAX_LAYOUT_BYTES);
    extend_bounds_to_vertices(importer);
    importer->width = choose_dimension(hints->width, deps->width, DEFAULT_WIDTH);
    importer->height = choose_dimension(hints->height, deps->height, DEFAULT_HEIGHT);
    importer->target = allocate_handle(importer);
    importer->depth = allocate_handle(importer);
    choose_vertices(importer);
}

static void print_target_surface(const struct importer *importer, uint32_t handle, const char *format)
{
    fprintf(importer->out, "surface %" PRIu32 " %" PRIu32 " %" PRIu32 " %s\n", handle, importer->width,
            importer->height, format);
}

static void print_checkerboard(FILE *out, uint32_t handle)
{
    fprintf(out, "# Assumed: a checkerboard. For the real texture: surface %" PRIu32 " png=\"FILE.png\"\n", handle);
    fprintf(out, "surface %" PRIu32 " %d %d A8R8G8B8 {", handle, TEXTURE_SIZE, TEXTURE_SIZE);
    for (int i = 0; i < TEXTURE_SIZE * TEXTURE_SIZE; i++)
        fprintf(out, "%s%s", i % TEXTURE_SIZE ? " " : "\n    ",
                (i + i / TEXTURE_SIZE) % 2 ? "0xff808080" : "0xffffffff");
    fputs("\n}\n", out);
}

static void print_vertex_comment(const struct importer *importer)
{
    if (!importer->hints->vertices_path)
        fputs("# Assumed: these vertices, which are generated; --vertices supplies the real ones.\n", importer->out);
}

static void print_empty_buffer(FILE *out, uint32_t handle)
{
    fprintf(out, "# Assumed: a buffer of zeros.\nbuffer %" PRIu32 " %d\n", handle, EMPTY_BUFFER_BYTES);
}

static void print_vertex_buffer(const struct importer *importer, uint32_t handle)
{
    const struct byte_buffer *vertices = importer->vertices;
    FILE *out = importer->out;
    if (handle != importer->deps.first_stream_buffer || vertices->size == 0) {
        print_empty_buffer(out, handle);
        return;
    }
    char label[sizeof(struct dp2_value_string) + 8];
    snprintf(label, sizeof label, " { fvf=%s", dp2_format_value(DP2_TYPE_FVF, importer->fvf).text);
    print_vertex_comment(importer);
    fprintf(out, "buffer %" PRIu32, handle);
    if (importer->stride != dp2_get_fvf_bytes(importer->fvf) ||
        !print_vertex_block(out, vertices->bytes, vertices->size, importer->fvf, label, 0))
        print_word_block(out, vertices->bytes, vertices->size, 0);
    fputc('\n', out);
}

static void print_index_buffer(const struct importer *importer, uint32_t handle, uint32_t index_bytes)
{
    enum { INDICES_PER_ROW = 18 };
    const struct byte_buffer *supplied = &importer->call->indices;
    unsigned size = index_bytes == 4 ? 4 : 2;
    bool is_generated = supplied->size < size;
    size_t required_count =
        importer->deps.index_count < MAX_GENERATED_COUNT ? importer->deps.index_count : MAX_GENERATED_COUNT;
    size_t count = !is_generated ? supplied->size / size : required_count ? required_count : 1;
    if (is_generated)
        fputs("# Assumed: these indices, which are generated; --indices supplies the real ones.\n", importer->out);
    fprintf(importer->out, "buffer %" PRIu32 " { u%u", handle, 8 * size);
    for (size_t i = 0; i < count; i++)
        fprintf(importer->out, "%s%" PRIu32, i % INDICES_PER_ROW ? " " : "\n    ",
                is_generated ? (uint32_t)i % 3 : dp2_load(supplied->bytes + i * size, size));
    fputs("\n}\n", importer->out);
}

static void print_surfaces(const struct importer *importer)
{
    FILE *out = importer->out;
    const struct hash_map *surfaces = &importer->deps.surfaces;
    unsigned index_buffers = 0;
    fprintf(out, "# Assumed: the formats of all targets and depth buffers%s.\n",
            importer->hints->width ? "" : ", and their size (--size)");
    print_target_surface(importer, importer->target, "X8R8G8B8");
    print_target_surface(importer, importer->depth, "D24S8");
    HASH_MAP_FOR_EACH(const struct required_surface, surface, surfaces) {
        switch (surface->usage) {
        case INFERRED_TEXTURE: print_checkerboard(out, surface->handle); break;
        case INFERRED_BLIT:
        case INFERRED_TARGET: print_target_surface(importer, surface->handle, "X8R8G8B8"); break;
        case INFERRED_DEPTH: print_target_surface(importer, surface->handle, "D24S8"); break;
        case INFERRED_VOLUME:
            fprintf(out, "# Assumed: an empty volume.\nsurface %" PRIu32 " 64 64 kind=VOLUME depth=64\n",
                    surface->handle);
            break;
        case INFERRED_VERTICES: print_vertex_buffer(importer, surface->handle); break;
        case INFERRED_INDICES:
            if (index_buffers++ < MAX_FILLED_INDEX_BUFFERS)
                print_index_buffer(importer, surface->handle, surface->index_bytes);
            else
                print_empty_buffer(out, surface->handle);
            break;
        }
    }
}

static void print_clears(const struct importer *importer)
{
    FILE *out = importer->out;
    fputs("# Assumed: the targets start cleared, and every state at its default.\n", out);
    HASH_MAP_FOR_EACH(const struct required_surface, surface, &importer->deps.surfaces) {
        if (surface->usage == INFERRED_TARGET || surface->usage == INFERRED_DEPTH)
            fprintf(out, "SETRENDERTARGET %" PRIu32 " %" PRIu32 "; CLEAR color=0xff202040\n",
                    surface->usage == INFERRED_TARGET ? surface->handle : importer->target,
                    surface->usage == INFERRED_DEPTH ? surface->handle : importer->depth);
    }
    fprintf(out, "SETRENDERTARGET %" PRIu32 " %" PRIu32 "; CLEAR color=0xff202040\n", importer->target,
            importer->depth);
}

static void print_context(struct importer *importer)
{
    FILE *out = importer->out;
    struct call_dependencies *deps = &importer->deps;
    uint32_t index_buffer = deps->needs_indices ? allocate_handle(importer) : 0;
    if (deps->needs_stream)
        print_vertex_buffer(importer, deps->first_stream_buffer = allocate_handle(importer));
    if (index_buffer)
        print_index_buffer(importer, index_buffer, 2);
    if (!importer->hints->version)
        fputs("\n# Assumed: the version (--directx), which decides how filters are numbered.", out);
    fprintf(out, "\ncontext 1 version=%u target=%" PRIu32 " depth=%" PRIu32 "\n", importer->call->version,
            importer->target, importer->depth);
    print_clears(importer);
    bool untransformed = (importer->fvf & DP2_FVF_POSITION_MASK) != DP2_FVF_XYZRHW;
    if (untransformed && !deps->sets_projection)
        fputs("# Assumed: identity matrices, so the geometry may be out of view. Add SETTRANSFORM lines here.\n", out);
    if (untransformed && !deps->sets_lights)
        fputs("# Assumed: no lighting, since there are no lights.\nRENDERSTATE LIGHTING=FALSE\n", out);
    if (importer->generated_vertices.size > 0)
        fputs("# Assumed: no culling, so that the generated vertices are visible.\nRENDERSTATE CULLMODE=NONE\n", out);
    if (deps->needs_layout)
        fprintf(out, "# Assumed: the vertex format (--fvf).\nSETVERTEXSHADER%s %s\n",
                importer->call->version >= 9 ? "DECL" : "", dp2_format_value(DP2_TYPE_FVF, importer->fvf).text);
    if (deps->needs_stream)
        fprintf(out, "# Assumed: stream 0 was bound earlier.\nSETSTREAMSOURCE 0 %" PRIu32 " %" PRIu32 "\n",
                deps->first_stream_buffer, importer->stride);
    if (index_buffer)
        fprintf(out, "# Assumed: 16-bit indices were bound earlier.\nSETINDICES %" PRIu32 "\n", index_buffer);
    if (deps->missing_shader_count)
        fputs("# Missing: the commands select shaders or declarations that were created earlier. Create them here.\n",
              out);
}

static bool print_call(const struct importer *importer)
{
    const struct raw_call *raw = importer->call;
    struct capture_record record = raw->record;
    struct capture_call *call = &record.as.call;
    FILE *out = importer->out;
    fputc('\n', out);
    if (raw->order != GROUPS_UNKNOWN && importer->hints->order == GROUPS_UNKNOWN)
        fprintf(out, "# Assumed: the hex dump's groups are %s (--groups).\n",
                raw->order == GROUPS_AS_WORDS ? "words" : "bytes");
    if (raw->needs_fvf && !importer->hints->fvf)
        fputs("# Assumed: the vertex format (--fvf).\n", out);
    if (raw->needs_fvf && !importer->hints->has_phase)
        fprintf(out, "# Assumed: the commands' address was %" PRIu32 " modulo 4 (--phase).\n", call->phase);
    call->fvf = raw->needs_fvf || importer->deps.draws_call_vertices ? importer->fvf : 0;
    if (importer->deps.draws_call_vertices) {
        print_vertex_comment(importer);
        call->flags |= DP2_CALL_USERMEMVERTICES;
        call->vertex_size = importer->stride;
        call->vertex_count = (uint32_t)(importer->vertices->size / importer->stride);
        record.vertices = importer->vertices->bytes;
        record.vertex_bytes = call->vertex_count * call->vertex_size;
        if (record.vertex_bytes < importer->vertices->size)
            fprintf(out, "# Omitted: the last %zu bytes of the vertices, which are an incomplete vertex.\n",
                    importer->vertices->size - record.vertex_bytes);
    } else if (importer->hints->vertices_path && !importer->deps.first_stream_buffer) {
        fputs("# Omitted: the vertices, since no command reads them.\n", out);
    }
    return print_record(out, &record, raw->version);
}

static bool print_capture(struct importer *importer)
{
    uint32_t last_target = importer->deps.bound.target;
    choose_parameters(importer);
    fprintf(importer->out, "dp2s %d\n\n", TEXT_FORM_VERSION);
    print_surfaces(importer);
    print_context(importer);
    bool ok = print_call(importer) && !importer->generated_vertices.failed;
    fprintf(importer->out, "flip %" PRIu32 "\n", last_target ? last_target : importer->target);
    return ok;
}

bool print_imported_call(FILE *out, const struct raw_call *call, const struct raw_call_hints *hints,
                         struct dp2_error *error)
{
    struct importer importer = {out, call, hints};
    bool ok = find_call_dependencies(&importer.deps, &call->record, error) &&
              (print_capture(&importer) || dp2_fail_out_of_memory(error));
    hash_map_clear(&importer.deps.surfaces);
    byte_buffer_free(&importer.generated_vertices);
    return ok;
}
