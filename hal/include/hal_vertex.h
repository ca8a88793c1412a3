/* Descriptors of vertex layouts and fixed-function vertex processing. Matrices multiply row vectors. */
#ifndef HAL_VERTEX_H
#define HAL_VERTEX_H

#include "hal_device.h"

enum { HAL_MAX_STREAMS = 16, HAL_MAX_LIGHTS = 8, HAL_MAX_CLIP_PLANES = 6, HAL_MAX_WORLDS = 256 };

/* The fixed-function meaning of each attribute index. A vertex program defines its own meanings. */
enum hal_attribute_index {
    HAL_IN_POSITION,
    HAL_IN_BLEND_WEIGHTS,
    HAL_IN_BLEND_INDICES,
    HAL_IN_NORMAL,
    HAL_IN_POINT_SIZE,
    HAL_IN_DIFFUSE,
    HAL_IN_SPECULAR,
    HAL_IN_TEXCOORD0,
    HAL_IN_POSITION2 = HAL_IN_TEXCOORD0 + 8,
    HAL_IN_NORMAL2,
    HAL_IN_FOG,
    HAL_MAX_ATTRIBUTES
};

/* Missing components are (0, 0, 0, 1). For fixed function an absent diffuse is all ones and an absent specular 0. */
enum hal_attribute_type {
    HAL_ABSENT,
    HAL_FLOAT1,
    HAL_FLOAT2,
    HAL_FLOAT3,
    HAL_FLOAT4,
    HAL_ARGB,
    HAL_UBYTE4,
    HAL_SHORT2,
    HAL_SHORT4,
    HAL_UBYTE4N,
    HAL_SHORT2N,
    HAL_SHORT4N,
    HAL_USHORT2N,
    HAL_USHORT4N,
    HAL_UDEC3,
    HAL_DEC3N,
    HAL_HALF2,
    HAL_HALF4,
    HAL_ATTRIBUTE_TYPES
};

struct hal_attribute {
    uint8_t type, stream;
    uint16_t offset;
};

struct hal_layout {
    struct hal_attribute attributes[HAL_MAX_ATTRIBUTES];
    /* Position is (x, y, z, rhw) in target pixels. Fixed function then passes through the colours, fog (or specular
     * alpha), point size and the coordinate set that each texgen selects. */
    bool screen_space;
};

struct hal_matrix {
    float m[4][4];
};

struct hal_world {
    const struct hal_matrix *matrices;
    unsigned count;       /* 1 to HAL_MAX_WORLDS; a larger matrix index selects the last matrix */
    unsigned blend_count; /* 1 to 4 matrices per vertex, the last with the remaining weight; 0 for no blending */
    bool indexed;
    bool tween;
    float tween_factor;
};

enum hal_fog_mode { HAL_FOG_FROM_VERTEX, HAL_FOG_EXP, HAL_FOG_EXP2, HAL_FOG_LINEAR };

struct hal_camera {
    struct hal_matrix view, projection;
    /* In camera space for fixed function, in clip space for a program. Not applied to screen-space vertices. */
    float clip_planes[HAL_MAX_CLIP_PLANES][4];
    unsigned clip_plane_count;
    bool normalize_normals, local_viewer;
    enum hal_fog_mode fog;
    bool range_fog;
    float fog_start, fog_end, fog_density;
    bool scale_points;
    float point_scale[3];
};

enum hal_color_source { HAL_FROM_MATERIAL, HAL_FROM_DIFFUSE, HAL_FROM_SPECULAR };
enum hal_material_component { HAL_DIFFUSE, HAL_AMBIENT, HAL_SPECULAR, HAL_EMISSIVE, HAL_MATERIAL_COMPONENTS };

struct hal_material {
    float rgba[HAL_MATERIAL_COMPONENTS][4];
    float power;
};

enum hal_light_type { HAL_LIGHT_POINT, HAL_LIGHT_SPOT, HAL_LIGHT_DIRECTIONAL };

/* In camera space. */
struct hal_light {
    enum hal_light_type type;
    float diffuse[3], specular[3], ambient[3];
    float position[3], direction[3]; /* `direction` points away from the light, and need not be normalized */
    float range, falloff, attenuation[3];
    float theta, phi; /* full angles of the inner and outer cone, in radians */
};

struct hal_lighting {
    bool enabled;
    bool specular;                                          /* otherwise the vertex's specular colour passes through */
    enum hal_color_source sources[HAL_MATERIAL_COMPONENTS]; /* the material is used if the vertex lacks the colour */
    float ambient[3];
    unsigned light_count;
    struct hal_light lights[HAL_MAX_LIGHTS];
};

enum hal_texgen_source { HAL_GEN_COPY, HAL_GEN_NORMAL, HAL_GEN_POSITION, HAL_GEN_REFLECTION, HAL_GEN_SPHERE_MAP };

/* With `transform`, the source's first missing component is 1 and the others are 0, so the third row of `matrix`
 * translates a two-component set. */
struct hal_texgen {
    enum hal_texgen_source source;
    unsigned set; /* 0 to 7 */
    bool transform;
    uint8_t output_count; /* 1 to 4: the components after these are 0. A value of 0 acts as 4 */
    bool projected;       /* the last of the `output_count` components is also output as w */
    struct hal_matrix matrix;
};

/* Returns the product of `a` and `b`: the transform that applies `a` first. */
struct hal_matrix hal_matrix_multiply(const struct hal_matrix *a, const struct hal_matrix *b);
/* Returns the inverse of `matrix`, or the identity if `matrix` is singular within the rounding of its elements. */
struct hal_matrix hal_matrix_invert(const struct hal_matrix *matrix);

#endif
