/* A device with targets and a pipeline that draws screen-space vertices in their own colour. */
#ifndef TESTS_HAL_FIXTURE_H
#define TESTS_HAL_FIXTURE_H

#include "hal_observer.h"
#include "isa.h"

struct fixture_vertex {
    float x, y, z, rhw;
    uint32_t argb;
    float u, v;
};

struct fixture {
    struct hal_device *device;
    uint64_t float_mode;
    struct hal_pipeline pipeline;
    struct hal_matrix world;
    int32_t width, height;
    uint32_t *pixels, *depths; /* filled by fixture_read_targets */
    uint8_t *stencils;
};

struct fixture_params {
    int32_t width, height;
    const char *color, *depth; /* formats; A8R8G8B8 and D24S8 if NULL */
    uint32_t samples;
    enum hal_isa isa;
    unsigned threads;
};

/* Creates the device and targets of `fixture`, cleared to colour 0, depth 1 and stencil 0, and enters the HAL's
 * floating-point mode. Every fixture function fails the test on an error. */
void fixture_init(struct fixture *fixture, struct fixture_params params);
void fixture_destroy(struct fixture *fixture);
/* Returns a 2D surface of the named `format`, which the caller must destroy. `samples` of 0 means 1. */
struct hal_surface *fixture_create_surface(struct fixture *fixture, const char *format, int32_t width, int32_t height,
                                           uint32_t samples);
/* Finishes `builder`, and makes its program the pixel program of `fixture`. */
void fixture_set_program(struct fixture *fixture, struct hal_builder *builder);
void fixture_clear(struct fixture *fixture, uint32_t argb, float depth);
void fixture_draw(struct fixture *fixture, enum hal_topology topology, uint32_t primitive_count,
                  const struct fixture_vertex *vertices, size_t vertex_count);
/* Draws a rectangle of colour `argb` at depth `z` over the whole target. */
void fixture_fill(struct fixture *fixture, float z, uint32_t argb);
void fixture_read_targets(struct fixture *fixture);
/* Reads the targets of `fixture`, and returns the number of non-zero pixels. */
int fixture_count_pixels(struct fixture *fixture);

/* Advances `seed`, and returns 32 pseudorandom bits. */
uint32_t generate_random(uint64_t *seed);
float generate_random_float(uint64_t *seed, float low, float high);

#endif
