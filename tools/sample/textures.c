/* Every texture is a function from (u, v) in the unit square to a colour. */
#include "sample/assets.h"

#include <stdlib.h>

static struct vector unpack_color(uint32_t color)
{
    return (struct vector){(color >> 16 & 255) / 255.f, (color >> 8 & 255) / 255.f, (color & 255) / 255.f};
}

uint32_t pack_color(struct vector color)
{
    return lroundf(color.x * 255) << 16 | lroundf(color.y * 255) << 8 | lroundf(color.z * 255);
}

static struct vector lerp_color(struct vector a, struct vector b, float weight)
{
    return add_scaled(a, add_scaled(b, a, -1), weight);
}

/* Rises smoothly from 0 at `edge0` to 1 at `edge1`. */
static float smoothstep(float edge0, float edge1, float x)
{
    float t = fminf(fmaxf((x - edge0) / (edge1 - edge0), 0), 1);
    return t * t * (3 - 2 * t);
}

static float hash_lattice_point(uint32_t x, uint32_t y)
{
    uint32_t hash = (x * 0x9E3779B1u ^ y * 0x85EBCA77u) + 0x165667B1u;
    hash = (hash ^ hash >> 15) * 0x2C1B3C6Du;
    return (float)((hash ^ hash >> 13) & 0xFFFF) / 0xFFFF;
}

/* Returns five octaves of tiling value noise, from 0 to 1. The first octave has `columns` by `rows` cells. */
static float sample_noise(float u, float v, uint32_t columns, uint32_t rows)
{
    float sum = 0;
    for (int octave = 0; octave < 5; octave++, columns *= 2, rows *= 2) {
        float x = u * columns, y = v * rows;
        uint32_t left = (uint32_t)x, top = (uint32_t)y;
        float weight_x = smoothstep(0, 1, x - left), weight_y = smoothstep(0, 1, y - top);
        for (uint32_t corner = 0; corner < 4; corner++) {
            float weight = (corner & 1 ? weight_x : 1 - weight_x) * (corner & 2 ? weight_y : 1 - weight_y);
            sum += ldexpf(weight, -1 - octave) *
                   hash_lattice_point((left + corner % 2) % columns, (top + corner / 2) % rows);
        }
    }
    return sum;
}

static struct vector shade_sky(float u, float v)
{
    float height = 1 - v / 0.96f; /* 0 at the horizon, 1 at the zenith */
    struct vector color = lerp_color(unpack_color(HAZE_COLOR), unpack_color(0xB0628A), smoothstep(0, 0.11f, height));
    color = lerp_color(color, unpack_color(0x3A3F86), smoothstep(0.04f, 0.24f, height));
    color = lerp_color(color, unpack_color(0x101A46), smoothstep(0.16f, 0.5f, height));

    float sun_weight = smoothstep(0.2f, 1, dot(get_circle_point(1, u, 0), SUN_DIRECTION));
    color = lerp_color(color, unpack_color(0xFFD9A0),
                       0.75f * sun_weight * smoothstep(0, 0.03f, height) * smoothstep(0.3f, 0, height));
    float cloud = smoothstep(0.48f, 0.78f, sample_noise(u, v, 14, 36)) * smoothstep(0.01f, 0.07f, height) *
                  smoothstep(0.6f, 0.2f, height);
    return lerp_color(color,
                      lerp_color(unpack_color(0xFFC79A), unpack_color(0xC9769A), smoothstep(0.05f, 0.3f, height)),
                      0.8f * cloud);
}

static float sample_veins(float u, float v)
{
    float wave = fabsf(sinf((u + 2 * v + 2.4f * sample_noise(u, v, 4, 4)) * TAU));
    return 0.55f * smoothstep(0.3f, 0, wave) + 0.45f * sample_noise(u, v, 8, 8);
}

static struct vector shade_marble(float u, float v)
{
    return lerp_color(unpack_color(0xFFF7EA), unpack_color(0xA89A92), sample_veins(u, v));
}

static struct vector shade_tiles(float u, float v)
{
    bool dark = (u < 0.5f) != (v < 0.5f);
    struct vector stone =
        dark ? lerp_color(unpack_color(0x1E3640), unpack_color(0x5E8088), sample_veins(v, u)) : shade_marble(u, v);
    float center_distance = fmaxf(fabsf(fmodf(2 * u, 1) - 0.5f), fabsf(fmodf(2 * v, 1) - 0.5f));
    return lerp_color(stone, unpack_color(0x8A6A3A), smoothstep(0.484f, 0.492f, center_distance));
}

/* A sphere environment map, indexed by the camera-space normal. */
static struct vector shade_gold(float u, float v)
{
    float x = 2 * u - 1, y = 1 - 2 * v, level = y + 0.25f * x * x;
    struct vector ground = lerp_color(unpack_color(0x3A1A08), unpack_color(0xB8702A), smoothstep(-0.1f, -1, level));
    struct vector above = lerp_color(unpack_color(0xFFDC8A), unpack_color(0x9A5420), smoothstep(0.05f, 0.8f, level));
    struct vector color = lerp_color(ground, above, smoothstep(-0.12f, 0.06f, level));
    return lerp_color(color, unpack_color(0xFFFBE0), smoothstep(0.45f, 0, hypotf(x + 0.62f, y - 0.42f)));
}

static struct vector shade_glow(float u, float v)
{
    float falloff = fmaxf(1 - 2 * hypotf(u - 0.5f, v - 0.5f), 0);
    return lerp_color(unpack_color(0), unpack_color(0xFFFFFF), falloff * falloff * falloff);
}

static const struct texture {
    enum handle handle;
    uint32_t width, height, levels;
    struct vector (*color)(float u, float v);
} textures[] = {
    {TEXTURE_SKY, 1024, 512, 1, shade_sky},      {TEXTURE_TILES, 512, 512, 10, shade_tiles},
    {TEXTURE_MARBLE, 256, 256, 9, shade_marble}, {TEXTURE_GOLD, 128, 128, 8, shade_gold},
    {TEXTURE_GLOW, 64, 64, 7, shade_glow},
};

void write_surface(struct capture_writer *writer, enum handle handle, uint32_t width, uint32_t height, uint32_t levels,
                   enum dp2_format format)
{
    struct capture_pixel_format pixel_format = {sizeof pixel_format, DP2_PF_D3DFORMAT, format};
    struct capture_surface surface = {handle, CAPTURE_PLAIN, width, height, 1, levels, 1, pixel_format};
    capture_write(writer, &(struct capture_record){CAPTURE_SURF, .as.surface = surface});
}

static void downsample_level(struct vector *colors, size_t width, size_t height)
{
    for (size_t y = 0; y < height / 2; y++) {
        for (size_t x = 0; x < width / 2; x++) {
            const struct vector *top = &colors[2 * (y * width + x)], *bottom = top + width;
            colors[y * (width / 2) + x] =
                lerp_color(lerp_color(top[0], top[1], 0.5f), lerp_color(bottom[0], bottom[1], 0.5f), 0.5f);
        }
    }
}

static void write_levels(struct capture_writer *writer, const struct texture *texture, struct vector *colors,
                         uint32_t *texels)
{
    uint32_t width = texture->width, height = texture->height;
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++)
            colors[y * width + x] = texture->color((x + 0.5f) / width, (y + 0.5f) / height);
    }
    for (uint32_t level = 0; level < texture->levels; level++, width /= 2, height /= 2) {
        for (uint32_t i = 0; i < width * height; i++)
            texels[i] = pack_color(colors[i]);
        struct capture_box box = {texture->handle, .level = level,    .width = width, height, 1,
                                  4 * width,       4 * width * height};
        capture_write(writer,
                      &(struct capture_record){CAPTURE_DATA, .as.box = box, (uint8_t *)texels, box.slice_pitch});
        downsample_level(colors, width, height);
    }
}

bool write_textures(struct capture_writer *writer)
{
    bool written = true;
    for (size_t i = 0; written && i < sizeof textures / sizeof textures[0]; i++) {
        const struct texture *texture = &textures[i];
        size_t count = (size_t)texture->width * texture->height;
        struct vector *colors = calloc(count, sizeof *colors);
        uint32_t *texels = calloc(count, sizeof *texels);
        written = colors && texels;
        write_surface(writer, texture->handle, texture->width, texture->height, texture->levels, DP2_FMT_X8R8G8B8);
        if (written)
            write_levels(writer, texture, colors, texels);
        free(colors);
        free(texels);
    }
    return written;
}
