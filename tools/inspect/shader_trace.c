#include "inspect/inspector.h"

#include "inspect/formatting.h"
#include "shader_text.h"
#include "shader_tracepoint.h"

#include <pthread.h>
#include <stdlib.h>

enum { REGISTERS_PER_FILE = 32 };

struct shader_register {
    float value[4];
    uint8_t defined_mask, written_mask; /* a bit for each channel */
};

typedef struct shader_register register_files[SHADER_FILE_COUNT][REGISTERS_PER_FILE];

bool decode_shader(const struct driver_context *context, enum driver_program_kind kind, struct shader_code *code,
                   struct property_tree *tree)
{
    struct dp2_error error = {0};
    size_t bytes;
    const uint8_t *words = driver_get_shader_code(context, kind, &bytes);
    if (words && shader_decode(words, bytes, code, &error))
        return true;
    tree->out_of_memory |= error.status == DP2_STATUS_OUT_OF_MEMORY;
    *code = (struct shader_code){0};
    return false;
}

/* Iterates over the trace values of the executed instructions. */
struct trace_cursor {
    const struct hal_trace_value *next;
    size_t remaining_count;
    bool skipping;
};

static const struct hal_trace_value *read_trace_value(struct trace_cursor *cursor, struct shader_tracepoint *tracepoint)
{
    while (cursor->remaining_count) {
        cursor->remaining_count--;
        const struct hal_trace_value *trace_value = cursor->next++;
        if (!shader_is_label(trace_value->label))
            continue;
        *tracepoint = shader_decode_tracepoint(trace_value->label);
        if (tracepoint->kind == SHADER_TRACEPOINT_STEP)
            cursor->skipping = trace_value->value[0] == 0;
        if (!cursor->skipping)
            return trace_value;
    }
    return NULL;
}

static void store_register_channel(register_files files, struct shader_tracepoint tracepoint, float value)
{
    struct shader_register *target = &files[tracepoint.file][tracepoint.index];
    target->value[tracepoint.channel] = value;
    target->defined_mask |= 1 << tracepoint.channel;
    target->written_mask |= 1 << tracepoint.channel;
}

static struct row *add_register(struct property_tree *tree, enum shader_model model, enum shader_file file,
                                unsigned index, const struct shader_register *contents)
{
    char name[SHADER_NAME_BYTES];
    shader_format_register(model, file, index, name);
    struct string_buffer line = {.length = 0};
    for (int i = 0; i < 4; i++)
        string_append(&line, i < 3 ? "%-11s " : "%s",
                      contents->defined_mask >> i & 1 ? FORMAT_STRING("%g", (double)contents->value[i]) : "-");
    return tree_add_row(tree, name, "%s", line.text);
}

static void add_registers(struct property_tree *tree, enum shader_model model, register_files files, bool only_written)
{
    for (unsigned file = 0; file < SHADER_FILE_COUNT; file++) {
        for (unsigned index = 0; index < REGISTERS_PER_FILE; index++) {
            struct shader_register *contents = &files[file][index];
            if (only_written ? contents->written_mask : contents->defined_mask)
                add_register(tree, model, file, index, contents)->style =
                    contents->written_mask && !only_written ? STYLE_CHANGED : STYLE_NORMAL;
            contents->written_mask = 0;
        }
    }
}

void add_trace_steps(struct property_tree *tree, const struct shader_code *code,
                     const struct hal_trace_value *trace_values, size_t count, const struct hal_texture *textures)
{
    register_files files = {0};
    struct trace_cursor cursor = {trace_values, count};
    struct shader_tracepoint tracepoint;
    uint32_t step_count = 0;
    struct row *row = tree_begin_group(tree, "inputs", "%s", "");
    row->link.kind = LINK_STEP;
    row->collapsed = true;
    for (const struct hal_trace_value *trace_value; (trace_value = read_trace_value(&cursor, &tracepoint));) {
        if (tracepoint.kind == SHADER_TRACEPOINT_SAMPLE) {
            add_fetch(tree, FORMAT_STRING("s%u", tracepoint.index), trace_value,
                      textures ? &textures[tracepoint.index] : NULL);
        } else if (tracepoint.kind != SHADER_TRACEPOINT_STEP) {
            store_register_channel(files, tracepoint, trace_value->value[0]);
        } else {
            add_registers(tree, code->model, files, true);
            tree_end_group(tree);
            char text[SHADER_LINE_BYTES];
            shader_format_instruction(code->model, &code->instructions[tracepoint.instruction], text);
            row = tree_begin_group(tree, FORMAT_STRING("step %u", ++step_count), "%s", text);
            row->link = (struct row_link){LINK_STEP, step_count};
            row->collapsed = true;
        }
    }
    add_registers(tree, code->model, files, true);
    tree_end_group(tree);
}

static void add_constant(struct property_tree *tree, const struct shader_trace *trace, unsigned index)
{
    if (index >= shader_get_register_count(trace->code.model, SHADER_FILE_FLOAT))
        return;
    struct shader_register contents = {.defined_mask = 0xf};
    if (index < trace->float_count)
        memcpy(contents.value, trace->floats[index], sizeof contents.value);
    for (const struct shader_instruction *instruction = trace->code.instructions;
         instruction < trace->code.instructions + trace->code.count; instruction++)
        if (instruction->opcode == SHADER_DEF && instruction->dest.index == index)
            memcpy(contents.value, instruction->values, sizeof contents.value);
    add_register(tree, trace->code.model, SHADER_FILE_FLOAT, index, &contents)->style = STYLE_DIMMED;
}

static void add_constants_read(struct property_tree *tree, const struct shader_trace *trace,
                               const struct shader_instruction *instruction, register_files files)
{
    static const uint8_t matrix_rows[] = {4, 3, 4, 3, 2};
    bool reads_matrix = instruction->opcode >= SHADER_M4X4 && instruction->opcode <= SHADER_M3X2;
    for (unsigned i = 0; i < instruction->source_count; i++) {
        const struct shader_operand *source = &instruction->sources[i];
        float offset = source->relative ? files[source->relative_file][0].value[source->relative_channel] : 0;
        if (source->file != SHADER_FILE_FLOAT || !(offset > -SHADER_SOFTWARE_FLOATS && offset < SHADER_SOFTWARE_FLOATS))
            continue;
        unsigned rows = reads_matrix && i == 1 ? matrix_rows[instruction->opcode - SHADER_M4X4] : 1;
        for (unsigned row = 0; row < rows; row++)
            add_constant(tree, trace, source->index + (unsigned)(int)offset + row);
    }
}

void trace_list_registers(const struct shader_trace *trace, uint32_t step, struct property_tree *tree)
{
    register_files files = {0};
    struct trace_cursor cursor = {trace->trace_values, trace->trace_value_count};
    const struct shader_instruction *instruction = NULL;
    struct shader_tracepoint tracepoint;
    uint32_t step_count = 0;
    for (const struct hal_trace_value *trace_value; (trace_value = read_trace_value(&cursor, &tracepoint));) {
        if (tracepoint.kind == SHADER_TRACEPOINT_STEP && ++step_count > step)
            break;
        if (tracepoint.kind == SHADER_TRACEPOINT_STEP) {
            instruction = &trace->code.instructions[tracepoint.instruction];
        } else if (tracepoint.kind != SHADER_TRACEPOINT_SAMPLE) {
            store_register_channel(files, tracepoint, trace_value->value[0]);
            if (step_count < step)
                files[tracepoint.file][tracepoint.index].written_mask = 0;
        }
    }
    add_registers(tree, trace->code.model, files, false);
    if (instruction)
        add_constants_read(tree, trace, instruction, files);
}

void trace_free(struct shader_trace *trace)
{
    tree_free(&trace->steps);
    shader_code_free(&trace->code);
    memory_free(trace->trace_values);
    memory_free(trace->floats);
    *trace = (struct shader_trace){0};
}

struct trace_context {
    struct inspector *inspector;
    struct shader_trace *trace;
    uint32_t vertex;
    const struct hal_texture *textures;
    struct hal_observer observer;
    pthread_mutex_t lock;
    uint32_t first_primitive;
    uint64_t priority; /* of the fragment kept */
};

static void append_trace_value(void *user, const struct hal_trace_value *trace_value)
{
    struct shader_trace *trace = user;
    if (!ARRAY_GROW(trace->trace_values, trace->trace_value_capacity, trace->trace_value_count, &memory_allocator)) {
        trace->steps.out_of_memory = true;
        return;
    }
    trace->trace_values[trace->trace_value_count] = *trace_value;
    trace->trace_values[trace->trace_value_count++].fetch = NULL; /* the pointer is valid only during the callback */
}

static void store_fragment_trace(const struct trace_context *context, const struct hal_fragment *fragment)
{
    struct shader_trace *trace = context->trace;
    tree_free(&trace->steps);
    trace->trace_value_count = 0;
    add_trace_steps(&trace->steps, &trace->code, fragment->trace_values, fragment->trace_value_count,
                    context->textures);
    for (size_t i = 0; i < fragment->trace_value_count; i++)
        append_trace_value(trace, &fragment->trace_values[i]);
}

/* Keeps the first sample of the last primitive. Samples may run on separate threads. */
static void handle_fragment(void *user, const struct hal_fragment *fragment)
{
    struct trace_context *context = user;
    uint64_t priority = ((uint64_t)context->first_primitive + fragment->primitive + 1) << 8 | (255 - fragment->sample);
    pthread_mutex_lock(&context->lock);
    if (fragment->trace_value_count && priority >= context->priority) {
        context->priority = priority;
        store_fragment_trace(context, fragment);
    }
    pthread_mutex_unlock(&context->lock);
}

static void enable_draw_trace(void *user, struct driver_event *event)
{
    (void)user;
    if (event->kind == DRIVER_DRAW)
        event->draw.traced = true;
}

static bool load_shader(struct shader_trace *trace, const struct driver_context *context, enum driver_program_kind kind)
{
    struct driver_software_constants software = driver_get_software_constants(context, DRIVER_FLOAT);
    trace->float_count = 0;
    for (uint32_t i = 0; i < software.first + software.count; i++) {
        if (!ARRAY_GROW(trace->floats, trace->float_capacity, trace->float_count, &memory_allocator)) {
            trace->steps.out_of_memory = true;
            return false;
        }
        memcpy(trace->floats[trace->float_count++],
               i < software.first ? driver_get_state(context)->constants[kind].f[i]
                                  : software.items[i - software.first].value.f,
               sizeof *trace->floats);
    }
    return trace->code.instructions || decode_shader(context, kind, &trace->code, &trace->steps);
}

static bool attach_pixel_observer(void *user, const struct driver_event *event, uint32_t first_primitive,
                                  struct hal_pipeline *pipeline, struct hal_geometry *geometry)
{
    (void)geometry;
    struct trace_context *context = user;
    context->first_primitive = first_primitive;
    context->textures = pipeline->pixel_shader.textures;
    if (load_shader(context->trace, event->context, DRIVER_PIXEL))
        pipeline->observer = &context->observer;
    return true;
}

static bool trace_vertex(void *user, const struct driver_event *event, uint32_t first_primitive,
                         struct hal_pipeline *pipeline, struct hal_geometry *geometry)
{
    const struct trace_context *context = user;
    struct shader_trace *trace = context->trace;
    struct hal_processed_vertex out;
    if (!first_primitive && context->vertex < count_vertices(geometry) &&
        load_shader(trace, event->context, DRIVER_VERTEX) &&
        hal_process_vertices(driver_get_device(context->inspector->driver), pipeline, geometry->streams,
                             get_vertex_index(geometry, context->vertex), 1, &out, append_trace_value, trace))
        add_trace_steps(&trace->steps, &trace->code, trace->trace_values, trace->trace_value_count, NULL);
    return true;
}

static bool run_trace(struct trace_context *context, const struct player_seek_target *position,
                      struct driver_hooks hooks, const char *subject)
{
    struct inspector *inspector = context->inspector;
    struct shader_trace *trace = context->trace;
    trace_free(trace);
    struct event_position event_pos;
    if (!locate_event(inspector, position, &event_pos) ||
        !inspector_replay(inspector, event_pos.event, event_pos, &(struct replay_callbacks){hooks}))
        return false;
    if (trace->steps.out_of_memory)
        return inspector_fail_out_of_memory(inspector);
    if (!trace->steps.count)
        return dp2_fail(&inspector->error, DP2_STATUS_UNAVAILABLE, "no shader ran for %s at this position of frame %u",
                        subject, position->frame);
    snprintf(trace->title, sizeof trace->title, "%s, %.40s of draw %u", shader_get_model_name(trace->code.model),
             subject, position->draw);
    return true;
}

bool inspect_trace_pixel(struct inspector *inspector, const struct player_seek_target *position, struct pixel pixel,
                         struct shader_trace *trace)
{
    struct trace_context context = {inspector, trace, .observer = {get_pixel_rect(pixel), handle_fragment, &context},
                                    PTHREAD_MUTEX_INITIALIZER};
    return run_trace(&context, position,
                     (struct driver_hooks){enable_draw_trace, .submit = attach_pixel_observer, .user = &context},
                     FORMAT_STRING("pixel %u,%u", pixel.x, pixel.y));
}

bool inspect_trace_vertex(struct inspector *inspector, const struct player_seek_target *position, uint32_t vertex,
                          struct shader_trace *trace)
{
    struct trace_context context = {inspector, trace, vertex};
    return run_trace(&context, position,
                     (struct driver_hooks){enable_draw_trace, .submit = trace_vertex, .user = &context},
                     FORMAT_STRING("vertex %u", vertex));
}
