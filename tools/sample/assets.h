/* The sample's procedural meshes and textures. Write errors are left in the writer. */
#ifndef SAMPLE_ASSETS_H
#define SAMPLE_ASSETS_H

#include "capture_writer.h"
#include "dp2_items.h"
#include "sample/geometry.h"

enum handle {
    NO_TEXTURE,
    TARGET,
    DEPTH_BUFFER,
    VERTEX_BUFFER,
    INDEX_BUFFER,
    TEXTURE_SKY,
    TEXTURE_TILES,
    TEXTURE_MARBLE,
    TEXTURE_GOLD,
    TEXTURE_GLOW,
};

enum mesh {
    MESH_SKY,
    MESH_FLOOR,
    MESH_POOL,
    MESH_RIM,
    MESH_COLUMN,
    MESH_BEAM,
    MESH_KNOT,
    MESH_SPHERE,
    MESH_QUAD,
    MESH_COUNT
};

enum { VERTEX_FVF = DP2_FVF_XYZ | DP2_FVF_NORMAL | DP2_FVF_TEX1 };

struct vertex {
    struct vector position, normal;
    float u, v;
};

#define COLONNADE_RADIUS 7.6f
#define SUN_DIRECTION ((struct vector){-0.80f, 0.42f, 0.43f})
enum { HAZE_COLOR = 0xF2A57C };

/* Writes the vertex and index buffers to `writer`, and fills `draws` for each mesh. Returns false if out of memory. */
bool write_meshes(struct capture_writer *writer, struct dp2_draw_indexed draws[MESH_COUNT]);
/* Writes every texture, with its mip levels, to `writer`. Returns false if out of memory. */
bool write_textures(struct capture_writer *writer);

/* Returns `color`, whose red, green and blue are from 0 to 1, as 0x00RRGGBB. */
uint32_t pack_color(struct vector color);
/* Writes the record that creates the 2D surface `handle` to `writer`. */
void write_surface(struct capture_writer *writer, enum handle handle, uint32_t width, uint32_t height, uint32_t levels,
                   enum dp2_format format);

#endif
