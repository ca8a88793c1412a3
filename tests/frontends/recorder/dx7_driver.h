/* A minimal DirectX 7 driver with its own rasterizer, which records as docs/recording.md describes. It supports flat or
 * point-sampled triangles of constant depth, clears, and texture uploads. Every surface is SURFACE_SIZE pixels
 * square. */
#ifndef TESTS_FRONTENDS_RECORDER_DX7_DRIVER_H
#define TESTS_FRONTENDS_RECORDER_DX7_DRIVER_H

#include "dp2_builder.h"
#include "recorder.h"

#include <stdio.h>

enum { SURFACE_SIZE = 64, DX7_HANDLES = 8, DX7_CONTEXT = 1 };

enum dx7_injected_bug { DX7_NO_BUG, DX7_DEPTH_CLEAR_OVERWRITES_STENCIL, DX7_NO_FILL_RULE, DX7_ACCEPTS_ANY_OPCODE };

struct dx7_vertex {
    float x, y, z, rhw;
    uint32_t color;
    float u, v;
};

/* Set `injected_bug` and zero the rest. */
struct dx7_driver {
    enum dx7_injected_bug injected_bug;
    struct dx7_surface {
        enum { DX7_UNUSED, DX7_COLOR, DX7_DEPTH } kind;
        uint32_t pixels[SURFACE_SIZE][SURFACE_SIZE];
    } surfaces[DX7_HANDLES];
    bool has_context;
    struct dp2_targets targets;
    uint32_t depth_function, texture;

    struct recorder recorder;
    uint32_t recorder_memory[512];
};

/* Starts recording to `file`, and writes the existing surfaces and state. Call it between frames. */
void dx7_start_recording(struct dx7_driver *driver, FILE *file);

/* Creates the zeroed surface `handle`; `kind` is DX7_COLOR or DX7_DEPTH. */
void dx7_create_surface(struct dx7_driver *driver, uint32_t handle, int kind);
/* Creates the context DX7_CONTEXT with the surfaces `target` and `depth`. */
void dx7_create_context(struct dx7_driver *driver, uint32_t target, uint32_t depth);
/* Records the contents of surface `handle` after a CPU write. */
void dx7_unlock(struct dx7_driver *driver, uint32_t handle);
/* Records and executes `commands` with `vertex_count` `vertices`, then records the result and both targets. */
void dx7_draw_primitives2(struct dx7_driver *driver, const struct dp2_builder *commands,
                          const struct dx7_vertex *vertices, uint32_t vertex_count);
/* Ends a frame, and records a screenshot of surface `handle`. */
void dx7_flip(struct dx7_driver *driver, uint32_t handle);

#endif
