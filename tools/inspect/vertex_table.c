#include "inspect/inspector.h"

#include "dp2_tokens.h"
#include "inspect/formatting.h"

#include <assert.h>

enum { NUMBER_WIDTH = 9 };

uint32_t count_vertices(const struct hal_geometry *geometry)
{
    return (uint32_t)dp2_count_vertices(DP2_PT_POINTLIST + geometry->topology, geometry->primitive_count);
}

uint32_t get_vertex_index(const struct hal_geometry *geometry, uint32_t vertex)
{
    if (!geometry->indices)
        return vertex;
    const uint8_t *index = (const uint8_t *)geometry->indices + (size_t)vertex * geometry->index_bytes;
    return geometry->index_bytes == 2 ? dp2_load16(index) : dp2_load32(index);
}

uint32_t get_last_vertex(enum hal_topology topology, uint32_t primitive)
{
    return (uint32_t)dp2_count_vertices(DP2_PT_POINTLIST + topology, primitive + 1) - 1;
}

unsigned get_primitive_vertices(enum hal_topology topology, uint32_t vertex, uint32_t vertex_indices[3])
{
    unsigned count = get_last_vertex(topology, 0) + 1;
    bool is_list = topology == HAL_POINTS || topology == HAL_LINES || topology == HAL_TRIANGLES;
    uint32_t first = is_list ? vertex - vertex % count : vertex < count ? 0 : vertex + 1 - count;
    for (unsigned i = 0; i < count; i++)
        vertex_indices[i] = first + i;
    if (topology == HAL_TRIANGLE_FAN)
        vertex_indices[0] = 0;
    return count;
}

struct column {
    char title[32];
    size_t offset;  /* of its floats in hal_processed_vertex */
    unsigned count; /* 0 for a colour */
};

struct columns {
    struct column list[HAL_MAX_ATTRIBUTES + HAL_OUTPUT_SLOTS];
    unsigned count;
};

static void add_column(struct columns *columns, const char *title, size_t offset, unsigned count)
{
    assert(columns->count < sizeof columns->list / sizeof *columns->list && count <= 4);
    struct column *column = &columns->list[columns->count++];
    *column = (struct column){.offset = offset, .count = count};
    snprintf(column->title, sizeof column->title, "%.31s", title);
}

static void add_input_columns(const struct hal_pipeline *pipeline, struct columns *columns)
{
    static const char *const names[HAL_MAX_ATTRIBUTES] = {
        "position", "weights", "matrices", "normal", "size", "diffuse", "specular",  "tex0",    "tex1",
        "tex2",     "tex3",    "tex4",     "tex5",   "tex6", "tex7",    "position2", "normal2", "fog"};
    static const uint8_t counts[HAL_ATTRIBUTE_TYPES] = {0, 1, 2, 3, 4, 0, 4, 2, 4, 4, 2, 4, 2, 4, 3, 3, 2, 4};
    for (unsigned i = 0; i < HAL_MAX_ATTRIBUTES; i++) {
        unsigned type = pipeline->layout.attributes[i].type;
        if (type == HAL_ABSENT)
            continue;
        add_column(columns,
                   FORMAT_STRING("%s %s", pipeline->vertex_shader.program ? FORMAT_STRING("v%u", i) : names[i],
                                 dp2_format_value(DP2_TYPE_ELEMENT, type - HAL_FLOAT1).text),
                   offsetof(struct hal_processed_vertex, attributes) + i * sizeof(float[4]), counts[type]);
    }
}

static size_t get_output_offset(unsigned slot)
{
    return offsetof(struct hal_processed_vertex, outputs) + slot * sizeof(float[4]);
}

/* A slot's column has as many channels as are nonzero in any vertex of the page. */
static void add_output_columns(const struct hal_pipeline *pipeline, const struct hal_processed_vertex *vertices,
                               uint32_t count, struct columns *columns)
{
    add_column(columns, "screen x, y, z, rhw", offsetof(struct hal_processed_vertex, screen), 4);
    if (!pipeline->layout.screen_space)
        add_column(columns, "clip x, y, z, w", get_output_offset(HAL_SLOT_POSITION), 4);
    for (unsigned slot = 0; slot < HAL_OUTPUT_SLOTS; slot++) {
        unsigned channel_count = 0;
        for (uint32_t i = 0; i < count; i++)
            for (unsigned channel = channel_count; channel < 4; channel++)
                channel_count = vertices[i].outputs[slot][channel] != 0 ? channel + 1 : channel_count;
        if (!channel_count || slot == HAL_SLOT_POSITION)
            continue;
        const char *title = slot == HAL_SLOT_DIFFUSE      ? "diffuse"
                            : slot == HAL_SLOT_SPECULAR   ? "specular"
                            : slot == HAL_SLOT_FOG        ? "fog"
                            : slot == HAL_SLOT_POINT_SIZE ? "size"
                            : slot < HAL_SLOT_FOG         ? FORMAT_STRING("tex%u", slot - HAL_SLOT_TEXCOORD0)
                                                          : FORMAT_STRING("varying%u", slot);
        add_column(columns, title, get_output_offset(slot),
                   slot < HAL_SLOT_TEXCOORD0 && !pipeline->vertex_shader.program ? 0 : channel_count);
    }
}

static int get_column_width(const struct column *column)
{
    size_t numbers = column->count ? column->count * (NUMBER_WIDTH + 1) : NUMBER_WIDTH, title = strlen(column->title);
    return (int)(numbers > title ? numbers : title) + 2;
}

static void add_cell(struct string_buffer *line, const struct column *column, const struct hal_processed_vertex *vertex)
{
    float values[4];
    memcpy(values, (const char *)vertex + column->offset, sizeof values);
    struct string_buffer cell = {.length = 0};
    if (!column->count)
        string_append(&cell, "%08x", convert_floats_to_argb(values));
    for (unsigned i = 0; i < column->count; i++) {
        int digits = 6;
        while (snprintf(NULL, 0, "%.*g", digits, (double)values[i]) > NUMBER_WIDTH)
            digits--;
        string_append(&cell, "%-*.*g ", NUMBER_WIDTH, digits, (double)values[i]);
    }
    string_append(line, "%-*s", get_column_width(column), cell.text);
}

struct table_context {
    struct inspector *inspector;
    struct vertex_table *table;
    uint32_t requested_vertex;
    struct hal_processed_vertex vertices[VERTEX_PAGE_SIZE];
    bool readable[VERTEX_PAGE_SIZE];
};

static void add_rows(const struct table_context *context, const struct hal_geometry *geometry,
                     enum vertex_table_kind kind, const struct columns *columns)
{
    struct vertex_table *table = context->table;
    string_append(&table->headings[kind], "%-8s", "index");
    for (unsigned c = 0; c < columns->count; c++)
        string_append(&table->headings[kind], "%-*s", get_column_width(&columns->list[c]), columns->list[c].title);
    for (uint32_t i = 0; i < table->count; i++) {
        struct string_buffer line = string_format("%-8u", get_vertex_index(geometry, table->first + i));
        for (unsigned c = 0; c < columns->count && context->readable[i]; c++)
            add_cell(&line, &columns->list[c], &context->vertices[i]);
        struct row *row = tree_add_row(&table->rows[kind], FORMAT_STRING("%-7u", table->first + i), "%s%s", line.text,
                                       context->readable[i] ? "" : "outside its buffer");
        row->style = context->readable[i] ? STYLE_NORMAL : STYLE_FAILED;
        row->link = (struct row_link){LINK_VERTEX, table->first + i};
    }
}

static bool build_table(void *user, const struct driver_event *event, uint32_t first_primitive,
                        struct hal_pipeline *pipeline, struct hal_geometry *geometry)
{
    (void)event;
    struct table_context *context = user;
    struct vertex_table *table = context->table;
    if (first_primitive || !geometry->primitive_count)
        return true;
    table->topology = geometry->topology;
    table->has_shader = pipeline->vertex_shader.program;
    table->total = count_vertices(geometry);
    table->first = (context->requested_vertex < table->total ? context->requested_vertex : table->total - 1) /
                   VERTEX_PAGE_SIZE * VERTEX_PAGE_SIZE;
    table->count = table->total - table->first < VERTEX_PAGE_SIZE ? table->total - table->first : VERTEX_PAGE_SIZE;
    for (uint32_t i = 0; i < table->count; i++) {
        struct hal_processed_vertex *vertex = &context->vertices[i];
        context->readable[i] =
            hal_process_vertices(driver_get_device(context->inspector->driver), pipeline, geometry->streams,
                                 get_vertex_index(geometry, table->first + i), 1, vertex, NULL, NULL);
        bool in_front = pipeline->layout.screen_space || vertex->outputs[HAL_SLOT_POSITION][3] > 0;
        table->screen[i] =
            (struct screen_point){vertex->screen[0], vertex->screen[1], context->readable[i] && in_front};
    }
    struct columns inputs = {.count = 0}, outputs = {.count = 0};
    add_input_columns(pipeline, &inputs);
    add_output_columns(pipeline, context->vertices, table->count, &outputs);
    add_rows(context, geometry, VERTEX_INPUT, &inputs);
    add_rows(context, geometry, VERTEX_OUTPUT, &outputs);
    return true;
}

bool inspect_get_vertices(struct inspector *inspector, const struct player_seek_target *position, uint32_t vertex,
                          struct vertex_table *table)
{
    vertex_table_free(table);
    struct event_position event_pos;
    if (!locate_event(inspector, position, &event_pos))
        return false;
    if (inspector->index.events[event_pos.event].kind != EVENT_DRAW)
        return true;
    struct table_context context = {inspector, table, vertex};
    if (!inspector_replay(inspector, event_pos.event, (struct event_position){event_pos.event},
                          &(struct replay_callbacks){{.submit = build_table, .user = &context}}))
        return false;
    return !(table->rows[VERTEX_INPUT].out_of_memory || table->rows[VERTEX_OUTPUT].out_of_memory) ||
           inspector_fail_out_of_memory(inspector);
}

void vertex_table_free(struct vertex_table *table)
{
    tree_free(&table->rows[VERTEX_INPUT]);
    tree_free(&table->rows[VERTEX_OUTPUT]);
    *table = (struct vertex_table){0};
}
