/* Shaders and vertex layouts: validated, stored for the program to read back, and created in the driver. */
#ifndef D3D_STATE_SHADER_H
#define D3D_STATE_SHADER_H

#include "byte_buffer.h"
#include "device/com_object.h"
#include "dp2_tokens.h"
#include "dp2_vertex_layout.h"
#include "shader_code.h"

struct shader {
    struct object object;
    uint32_t handle;               /* the driver's handle; for an FVF layout, the FVF */
    enum dp2_opcode delete_opcode; /* 0 if the driver has nothing to delete */
    bool needs_software_processing, has_failed_draw;
    struct byte_buffer code, declaration;
    struct dp2_vertex_layout layout;
};

/* Creates a shader for `stage` from the bytecode `code`, and stores one private reference in `out`. Returns
 * D3DERR_INVALIDCALL if `code` is NULL or invalid, or E_OUTOFMEMORY. */
HRESULT shader_create_function(struct device *device, enum shader_stage stage, const DWORD *code, struct shader **out);
#if DX_VERSION == 9
/* Creates a vertex layout from `elements`, which end with D3DDECL_END, and stores one private reference in `out`.
 * Returns D3DERR_INVALIDCALL if `elements` is NULL, E_FAIL if an element is invalid, or E_OUTOFMEMORY. */
HRESULT shader_create_declaration(struct device *device, const D3DVERTEXELEMENT9 *elements, struct shader **out);
#else
/* Creates a Direct3D 8 vertex shader from `declaration` and `code` (NULL for fixed function), and stores one private
 * reference in `out`. Returns D3DERR_INVALIDCALL if either is invalid or `code` reads an undeclared input, or
 * E_OUTOFMEMORY. */
HRESULT shader_create_with_declaration(struct device *device, const DWORD *declaration, const DWORD *code,
                                       struct shader **out);
#endif

/* Returns true if `code` is valid bytecode for `stage`. */
bool shader_is_valid(enum shader_stage stage, const DWORD *code);

/* Returns the layout for `fvf`, which `device` caches and owns. Returns NULL if `fvf` is invalid or out of memory. */
struct shader *shader_get_fvf_layout(struct device *device, DWORD fvf);
/* Returns the FVF of `layout`, or 0 if `layout` is NULL or was not created from an FVF. */
DWORD shader_get_fvf(const struct shader *layout);

/* Stores the size of `bytes` in `size`, and copies them to `data` unless that is NULL. Returns D3DERR_INVALIDCALL if
 * `size` is NULL, or `data` is given and `*size` is too small. */
HRESULT shader_copy_bytes(const struct byte_buffer *bytes, void *data, DWORD *size);

#endif
