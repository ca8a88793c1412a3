/* A device's state, as the program set it. Every state is an element of one of a few arrays, so one function sets,
 * records and sends them all, and a state block is a list of elements. */
#ifndef D3D_STATE_STATE_H
#define D3D_STATE_STATE_H

#include "device/com_object.h"
#include "driver_state.h"

enum state_kind {
    STATE_RENDER,
    STATE_STAGE, /* indexed by state_get_stage_index */
    STATE_TRANSFORM,
    STATE_VIEWPORT,
    STATE_SCISSOR,
    STATE_MATERIAL,
    STATE_CLIP_PLANE,
    STATE_FREQUENCY,
    STATE_PALETTE,
    STATE_TEXTURE,
    STATE_STREAM,
    STATE_INDICES,
    STATE_LAYOUT, /* a declaration, an FVF or a Direct3D 8 vertex shader */
    STATE_VERTEX_SHADER,
    STATE_PIXEL_SHADER,
    STATE_VERTEX_FLOATS,
    STATE_VERTEX_INTEGERS,
    STATE_VERTEX_BOOLEANS,
    STATE_PIXEL_FLOATS,
    STATE_PIXEL_INTEGERS,
    STATE_PIXEL_BOOLEANS,
    STATE_LIGHT, /* STATE_LIGHT and STATE_LIGHT_ENABLE accept any index */
    STATE_LIGHT_ENABLE,
    STATE_KIND_COUNT
};

enum {
    /* The pixel samplers, then the displacement map's and the vertex samplers. */
    SAMPLER_COUNT = DX_VERSION == 9 ? DP2_PIXEL_SAMPLERS + 1 + DP2_VERTEX_SAMPLERS : MAX_BLEND_STAGES,
    TRANSFORM_COUNT = 256 + MAX_WORLD_MATRICES,
    NO_PALETTE = 0xffff,
};

/* The value of a state that binds an object. It owns a private reference to `bound`. */
struct binding {
    any_object bound;
    UINT offset; /* for a stream, in bytes; for Direct3D 8's indices, the base vertex */
    UINT stride;
};

struct light {
    D3DLIGHT data;
    BOOL enabled;
};

struct state {
    DWORD render[DP2_RS_COUNT];
    DWORD stages[SAMPLER_COUNT * DP2_TSS_COUNT];
    D3DMATRIX transforms[TRANSFORM_COUNT];
    D3DVIEWPORT viewport;
    RECT scissor;
    D3DMATERIAL material;
    float clip_planes[MAX_CLIP_PLANES][4];
    UINT frequencies[MAX_STREAMS];
    UINT palette;
    struct binding textures[SAMPLER_COUNT], streams[MAX_STREAMS], indices, layout, vertex_shader, pixel_shader;
    float vertex_floats[MAX_SOFTWARE_VERTEX_FLOATS][4], pixel_floats[MAX_PIXEL_FLOATS][4];
    int vertex_integers[MAX_SOFTWARE_FLOW_CONSTANTS][4], pixel_integers[MAX_FLOW_CONSTANTS][4];
    BOOL vertex_booleans[MAX_SOFTWARE_FLOW_CONSTANTS], pixel_booleans[MAX_FLOW_CONSTANTS];
    struct hash_map lights; /* struct light by index */
};

/* One element of any kind. */
union state_value {
    struct binding binding;
    struct light light;
};

/* Fills the zeroed `state` with the defaults of a new driver context. Sends no tokens. */
void state_init(struct state *state);
/* Restores every state of `device` to its default, which releases all bound objects and removes the lights. */
void state_reset(struct device *device);

/* Sets `count` elements of `kind` from index `first` to `values`, or records them if a state block is recording.
 * `count` must be 1 except for shader constants. Returns D3DERR_INVALIDCALL if `values` is NULL or the range is out of
 * bounds, or E_OUTOFMEMORY. */
HRESULT state_set(struct device *device, enum state_kind kind, UINT first, UINT count, const void *values);
/* Sets the valid element `index` of `kind` to `value`, even if a state block is recording. Returns E_OUTOFMEMORY if a
 * light cannot be created. */
HRESULT state_apply(struct device *device, enum state_kind kind, UINT index, const void *value);
/* Copies `count` elements of `kind` from index `first` to `values`. Returns D3DERR_INVALIDCALL if `values` is NULL, the
 * range is out of bounds or the light does not exist. */
HRESULT state_get(struct device *device, enum state_kind kind, UINT first, UINT count, void *values);
/* Returns a new public reference to the object bound at `index` of `kind`, or NULL if there is none. */
void *state_get_bound_interface(struct device *device, enum state_kind kind, UINT index);

/* Prepares a draw with a vertex shader that needs software vertex processing. In hardware mode, as on Windows, the
 * shader's first draw fails, for which this returns false, and later draws use fixed function. */
bool state_select_vertex_shader(struct device *device);

/* Returns the size in bytes of one element of `kind`. */
size_t state_get_element_size(enum state_kind kind);
/* Returns the number of elements of `kind` on `device`, or 0 for the light kinds, which are sparse. */
UINT state_get_element_count(const struct device *device, enum state_kind kind);
/* Returns true if the elements of `kind` are `struct binding`. */
bool state_is_binding(enum state_kind kind);
/* Returns true if `type` is a valid D3DTRANSFORMSTATETYPE. */
bool state_is_transform(UINT type);

/* Returns the array index for the API's sampler `number`, or SAMPLER_COUNT if `number` is invalid. */
static inline UINT state_get_sampler_index(DWORD number)
{
    int index = driver_get_stage_index(number);
    return index < 0 ? SAMPLER_COUNT : min(index, SAMPLER_COUNT);
}

/* Returns the STATE_STAGE index of `state` for `sampler_index`, which is below SAMPLER_COUNT. */
static inline UINT state_get_stage_index(UINT sampler_index, enum dp2_stage_state state)
{
    assert(sampler_index < SAMPLER_COUNT && (unsigned)state < DP2_TSS_COUNT);
    return sampler_index * DP2_TSS_COUNT + state;
}

#endif
