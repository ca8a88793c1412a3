#include "shader/shader_private.h"

#include <string.h>

enum { MAX_VARIANTS = 64 };

struct variant {
    struct variant *next;
    struct shader_variant_info info;
    struct variant_key key;
    struct hal_program *program;
    struct dp2_error error; /* cached, since exceeding a limit again at every draw would be slow */
};

static uint32_t count_defined_floats(const struct shader_code *code)
{
    uint32_t count = SHADER_FLOATS;
    for (const struct shader_instruction *def = code->instructions; def < code->instructions + code->count; def++)
        if (def->opcode == SHADER_DEF && def->dest.index >= count)
            count = def->dest.index + 1;
    return count;
}

/* One block, which counts against the device's budget, holds the shader, its table of definitions, its instructions and
 * its bytecode. */
static struct shader *allocate_shader(struct hal_device *device, const struct shader_code *code, const void *words,
                                      size_t bytes)
{
    size_t instruction_bytes = code->count * sizeof *code->instructions;
    uint32_t float_count = count_defined_floats(code);
    struct shader *shader =
        hal_alloc(device, sizeof *shader + float_count * sizeof(uint32_t *) + instruction_bytes + bytes);
    if (!shader)
        return NULL;
    shader->device = device;
    shader->info.code = *code;
    shader->info.floats = (const uint32_t **)(shader + 1);
    shader->info.float_count = float_count;
    shader->info.code.instructions =
        memcpy((void *)(shader->info.floats + float_count), code->instructions, instruction_bytes);
    shader->info.words = memcpy(shader->info.code.instructions + code->count, words, bytes);
    shader->info.bytes = bytes;
    return shader;
}

struct shader *shader_create(struct hal_device *device, enum shader_stage stage, const void *code, size_t bytes,
                             struct dp2_error *error)
{
    struct shader_code decoded;
    if (!shader_decode(code, bytes, &decoded, error))
        return NULL;
    struct shader *shader = NULL;
    if (decoded.stage != stage) {
        shader_fail(error, "%s is not a %s shader", shader_get_model_name(decoded.model),
                    stage == SHADER_VERTEX ? "vertex" : "pixel");
    } else {
        shader = allocate_shader(device, &decoded, code, bytes);
        if (!shader)
            shader_fail_out_of_memory(error);
    }
    shader_code_free(&decoded);
    if (!shader || shader_gather_info(shader, error))
        return shader;
    shader_destroy(shader);
    return NULL;
}

static void destroy_variant(struct variant **link)
{
    struct variant *variant = *link;
    *link = variant->next;
    hal_program_release(variant->program);
    hal_free(variant);
}

void shader_destroy(struct shader *shader)
{
    if (!shader)
        return;
    while (shader->variants)
        destroy_variant(&shader->variants);
    hal_free(shader);
}

const struct shader_info *shader_get_info(const struct shader *shader)
{
    return &shader->info;
}

void shader_apply_definitions(const struct shader *shader, float (*floats)[4])
{
    for (unsigned i = 0; i < shader->info.float_count; i++)
        if (shader->info.floats[i])
            memcpy(floats[i], shader->info.floats[i], sizeof floats[i]);
}

const struct shader_uniforms *shader_resolve_uniforms(const struct shader *shader,
                                                      const struct shader_uniforms *uniforms,
                                                      struct shader_uniforms *scratch)
{
    if (!shader->indexes_floats)
        return uniforms;
    *scratch = *uniforms;
    assert(shader->info.float_count == SHADER_FLOATS);
    shader_apply_definitions(shader, scratch->floats);
    return scratch;
}

static int32_t clamp_int32(int32_t value, int32_t low, int32_t high)
{
    return value < low ? low : value > high ? high : value;
}

static void add_flow_to_key(const struct shader *shader, const struct shader_flow_constants *flow,
                            struct variant_key *key)
{
    for (uint32_t remaining_mask = shader->used_registers[SHADER_FILE_INTEGER]; remaining_mask;
         remaining_mask &= remaining_mask - 1) {
        unsigned i = __builtin_ctz(remaining_mask);
        const int32_t *values = shader->integers[i] ? (const int32_t *)shader->integers[i] : flow->integers[i];
        key->loops[i].count = clamp_int32(values[0], 0, UINT8_MAX);
        if (shader->used_registers[SHADER_FILE_LOOP]) {
            key->loops[i].start = clamp_int32(values[1], 0, UINT8_MAX);
            key->loops[i].step = (int8_t)clamp_int32(values[2], INT8_MIN, INT8_MAX);
        }
    }
    for (uint32_t remaining_mask = shader->used_registers[SHADER_FILE_BOOLEAN]; remaining_mask;
         remaining_mask &= remaining_mask - 1) {
        unsigned i = __builtin_ctz(remaining_mask);
        key->booleans |= ((shader->booleans[i] ? *shader->booleans[i] : flow->booleans[i]) != 0) << i;
    }
}

static void make_variant_key(const struct shader *shader, const struct shader_environment *environment,
                             struct variant_key *key)
{
    memset(key, 0, sizeof *key);
    key->traced = environment->traced;
    add_flow_to_key(shader, environment->flow, key);
    for (uint32_t remaining_mask = shader->info.sampler_mask; remaining_mask; remaining_mask &= remaining_mask - 1) {
        unsigned i = __builtin_ctz(remaining_mask);
        key->textures[i] = environment->textures[i];
        if (shader->info.code.model >= SHADER_PS_1_1 && shader->info.code.model <= SHADER_PS_1_3)
            key->divisors[i] = environment->divisors[i];
    }
    if (shader_is_ps_1(shader->info.code.model))
        key->float_texture_mask = environment->float_texture_mask & shader->info.sampler_mask;
    if (shader->info.code.stage == SHADER_VERTEX) {
        key->software_float_count = environment->software_float_count;
        shader_link_outputs(shader, environment->pixel_shader, key);
    } else if (environment->epilogue) {
        key->epilogue = environment->epilogue;
        key->epilogue_key = environment->epilogue_key;
    }
}

/* Unlinks and returns the variant for `key`. If there is none, evicts the oldest from a full list and returns NULL. */
static struct variant *unlink_variant(struct shader *shader, const struct variant_key *key)
{
    unsigned visited_count = 0;
    for (struct variant **link = &shader->variants; *link; link = &(*link)->next) {
        struct variant *variant = *link;
        if (!memcmp((const char *)&variant->key, (const char *)key, sizeof *key)) {
            *link = variant->next;
            return variant;
        }
        if (++visited_count == MAX_VARIANTS) {
            destroy_variant(link);
            break;
        }
    }
    return NULL;
}

void shader_set_serial(struct shader *shader, uint64_t serial)
{
    shader->serial = serial;
}

struct shader_variant_info shader_get_latest_variant(const struct shader *shader)
{
    return shader->variants ? shader->variants->info : (struct shader_variant_info){0};
}

/* FNV-1a. It leaves out the epilogue's address, which differs between runs. */
static uint64_t hash_variant(const struct shader *shader, const struct variant_key *key)
{
    const uint64_t prime = 0x100000001B3u;
    uint64_t hash = shader->serial * prime;
    for (size_t i = offsetof(struct variant_key, epilogue_key); i < sizeof *key; i++)
        hash = (hash ^ ((const uint8_t *)key)[i]) * prime;
    return hash;
}

struct hal_program *shader_get_program(struct shader *shader, const struct shader_environment *environment,
                                       struct dp2_error *error)
{
    struct variant_key key;
    make_variant_key(shader, environment, &key);
    struct variant *variant = unlink_variant(shader, &key);
    bool is_cached = variant && (variant->program || variant->error.status != DP2_STATUS_OUT_OF_MEMORY);
    if (!variant) {
        variant = hal_alloc(shader->device, sizeof *variant);
        if (!variant) {
            shader_fail_out_of_memory(error);
            return NULL;
        }
        memcpy(&variant->key, &key, sizeof key);
        variant->info.hash = hash_variant(shader, &key);
    }
    if (!is_cached)
        variant->program = shader_lower(shader, &key, &variant->info.executed_count, &variant->error);
    variant->next = shader->variants;
    shader->variants = variant;
    if (!variant->program)
        *error = variant->error;
    return variant->program;
}
