/* Runs shader assembly directly on the HAL, without a driver. */
#ifndef TESTS_DRIVER_SHADER_FIXTURE_H
#define TESTS_DRIVER_SHADER_FIXTURE_H

#include "hal_observer.h"
#include "shader/shader.h"
#include "shader_text.h"
#include "suite.h"

enum { FIXTURE_TARGET_SIZE = 4, FIXTURE_VERTEX_COUNT = 16, FIXTURE_TEXTURE_SIZE = 8 };

/* Sampler n holds a 2D texture whose texel (x, y) of level l is (x, y, n, l + 1); or, if it takes three coordinates,
 * a volume whose texels are (x, y, z, 1). Both are point-sampled and wrap. */
struct fixture {
    struct hal_device *device;
    struct shader_uniforms uniforms;
    struct shader_flow_constants flow;
    struct shader_environment environment;
    struct hal_texture textures[SHADER_SAMPLERS];
    void (*trace_callback)(void *user, const struct hal_trace_value *tracepoint); /* for vertex 0 */
    const struct hal_observer *observer;
    void *user;

    float attributes[FIXTURE_VERTEX_COUNT][SHADER_INPUTS][4];
    struct hal_processed_vertex vertices[FIXTURE_VERTEX_COUNT];

    float varyings[HAL_VARYING_SLOTS][4];                                       /* the same at every pixel */
    float pixels[HAL_MAX_TARGETS][FIXTURE_TARGET_SIZE][FIXTURE_TARGET_SIZE][4]; /* zeros where nothing was drawn */
    float depth; /* at pixel (0, 0); the triangle's interpolated depth is 0.125 */
};

/* Creates a fixture with a single-threaded device for `isa`. Fails the test if the device cannot be created. */
struct fixture *fixture_create(enum hal_isa isa);
/* Frees `fixture`, its textures and its device. */
void fixture_destroy(struct fixture *fixture);
/* Binds the test texture to `sampler`: a volume if `kind` has three coordinates, otherwise a 2D texture. */
void fixture_bind_texture(struct fixture *fixture, unsigned sampler, enum shader_texture kind);

/* Assembles `source` and creates a shader. Returns NULL and fills `error` if the shader is invalid. A syntax error
 * fails the test. */
struct shader *fixture_try_create_shader(struct fixture *fixture, const char *source, struct dp2_error *error);
/* Assembles `source` and creates a shader, which the caller releases. Any error fails the test. */
struct shader *fixture_create_shader(struct fixture *fixture, const char *source);
/* Runs `shader`, and fills `vertices`, or `pixels` and `depth`, in `fixture`. */
void fixture_run_shader(struct fixture *fixture, struct shader *shader);
/* Creates a shader from `source`, runs it on `fixture` and releases it. */
void fixture_run_source(struct fixture *fixture, const char *source);

/* Asserts that `actual` equals `expected` within 1e-5, relative above 1. `context` labels the failure message. */
void assert_vector(const float actual[4], const float expected[4], const char *context);
#define ASSERT_VECTOR(actual, ...) assert_vector(actual, (const float[4]){__VA_ARGS__}, #actual)

#endif
