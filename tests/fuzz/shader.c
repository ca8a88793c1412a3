/* Fuzzes the shader assembler, decoder and lowering with assembly text or bytecode. */
#include "shader/shader.h"
#include "fuzz.h"
#include "shader_text.h"

#include <stdlib.h>
#include <string.h>

/* Disassembly drops reserved bits, so only its own text must survive a round trip. */
static void check_round_trip(const void *bytes, size_t size)
{
    struct dp2_error error;
    char *text = shader_disassemble(bytes, size, &error);
    if (!text)
        return;
    size_t count;
    uint32_t *words = shader_assemble(text, strlen(text), &count, &error);
    char *round_trip = words ? shader_disassemble(words, 4 * count, &error) : NULL;
    if (!round_trip || strcmp(text, round_trip) != 0)
        abort();
    free(round_trip);
    free(words);
    free(text);
}

static void lower_bytecode(const void *bytes, size_t size, enum shader_stage stage)
{
    struct hal_budget budget = {.limit_bytes = 64 << 20};
    struct hal_device *device = hal_device_create(&(struct hal_device_params){.threads = 1, .budget = &budget});
    struct dp2_error error;
    struct shader *shader = device ? shader_create(device, stage, bytes, size, &error) : NULL;
    struct shader_flow_constants flow = {.integers = {{3, 1, 2}, {2, 255, -128}}, .booleans = {1}};
    struct shader_environment environment = {
        .flow = &flow, .textures = {SHADER_TWO_COORDS, SHADER_THREE_COORDS}, .divisors = {3, 1}, .traced = size & 4};
    if (shader)
        shader_get_program(shader, &environment, &error);
    shader_destroy(shader);
    hal_device_destroy(device);
}

static void check_bytecode(const void *bytes, size_t size)
{
    check_round_trip(bytes, size);
    struct shader_code code;
    struct dp2_error error;
    if (shader_decode(bytes, size, &code, &error))
        lower_bytecode(bytes, size, code.stage);
    shader_code_free(&code);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    size_t count;
    struct dp2_error error;
    uint32_t *words = shader_assemble((const char *)bytes, size, &count, &error);
    if (words)
        check_bytecode(words, 4 * count);
    else
        check_bytecode(bytes, size);
    free(words);
    return 0;
}
