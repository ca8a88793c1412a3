/* The base of a device's COM objects: reference counts, QueryInterface and private data. */
#ifndef D3D_DEVICE_COM_OBJECT_H
#define D3D_DEVICE_COM_OBJECT_H

#include "device/version.h"
#include "hash_map.h"

struct device;
struct object;

struct object_class {
    const void *vtable;
    const IID *interfaces[3]; /* in addition to IUnknown */
    void (*destroy)(struct object *object);
};

/* An object is destroyed when its public (the program's) and private (the runtime's) references are all released. Only
 * public references count in the result of Release and keep the device alive. Together they hold one private
 * reference. */
struct object {
    const void *vtable;
    const struct object_class *class;
    struct device *device;
    struct object *owner; /* the object whose counts apply: a mip level's texture, otherwise this object */
    ULONG ref_count;
    unsigned private_ref_count;
    struct private_data *private_data;
};

/* A parameter of this type accepts any of these pointers, so one function can serve in several vtables. */
typedef union __attribute__((transparent_union)) {
    struct object *object;
    struct resource *resource;
    struct texture *texture;
    struct image *image;
    struct buffer *buffer;
    struct shader *shader;
    struct swap_chain *swap_chain;
    struct state_block *state_block;
    struct query *query;
    ISwapChain *swap_chain_iface;
    IBaseTexture *base_texture_iface;
    ITexture *texture_iface;
    ICubeTexture *cube_iface;
    IVolumeTexture *volume_texture_iface;
    ISurface *surface_iface;
    IVolume *volume_iface;
    IVertexBuffer *vertex_buffer_iface;
    IIndexBuffer *index_buffer_iface;
#if DX_VERSION == 9
    IDirect3DVertexDeclaration9 *declaration_iface;
    IDirect3DVertexShader9 *vertex_shader_iface;
    IDirect3DPixelShader9 *pixel_shader_iface;
    IDirect3DStateBlock9 *state_block_iface;
    IDirect3DQuery9 *query_iface;
#endif
} any_object;

/* Allocates `bytes` of zeroed memory that starts with an object of `class` on `device`. The caller owns one private
 * reference. Returns NULL if out of memory. */
void *object_create(struct device *device, const struct object_class *class, size_t bytes);
/* Initializes an `object` of `class` on `device` that is embedded in another allocation. Its owner must call
 * object_clear_private_data before freeing it. */
void object_init(struct object *object, struct device *device, const struct object_class *class);
/* Frees all data that SetPrivateData attached to `object`. */
void object_clear_private_data(struct object *object);

/* Adds a private reference to `self`, which may be NULL. */
void object_add_ref_private(any_object self);
/* Releases a private reference to `self`, which may be NULL. Releasing the last one destroys the object. */
void object_release_private(any_object self);
/* Returns `self` with a new public reference, or NULL if `self` is NULL. */
void *object_get_public_ref(any_object self);
/* Returns `self` with a new public reference, and releases the caller's private reference. `self` may be NULL. */
void *object_transfer_to_public_ref(any_object self);

/* Returns the object with `key` in `map`, a hash map of object pointers, or NULL if there is none. */
void *object_map_find(const struct hash_map *map, uint32_t key);
/* Stores `object` under the new `key` in `map`, without adding a reference. Returns false if out of memory. */
bool object_map_add(struct hash_map *map, uint32_t key, any_object object);
/* Removes `key` from `map`, and returns its object without releasing it. Returns NULL if there is none. */
void *object_map_remove(struct hash_map *map, uint32_t key);
/* Releases a private reference to each object in `map`, and empties `map`. */
void object_map_release_all(struct hash_map *map);

/* Implements QueryInterface for IUnknown and the class's interfaces. Returns E_NOINTERFACE for any other `iid`. */
HRESULT WINAPI object_query_interface(any_object self, REFIID iid, void **out);
/* Implements AddRef. Returns the new public reference count. */
ULONG WINAPI object_add_ref(any_object self);
/* Implements Release. Returns the new public reference count; a call with a count of 0 does nothing. */
ULONG WINAPI object_release(any_object self);
/* Implements GetDevice. Returns D3DERR_INVALIDCALL if `out` is NULL. */
HRESULT WINAPI object_get_device(any_object self, IDevice **out);
/* Implements SetPrivateData. Returns D3DERR_INVALIDCALL if `data` is NULL or `bytes` is invalid for `flags`. */
HRESULT WINAPI object_set_private_data(any_object self, REFGUID key, const void *data, DWORD bytes, DWORD flags);
/* Implements GetPrivateData. Returns D3DERR_NOTFOUND for an unknown `key`, or D3DERR_MOREDATA if `*bytes` is too
 * small. */
HRESULT WINAPI object_get_private_data(any_object self, REFGUID key, void *data, DWORD *bytes);
/* Implements FreePrivateData. Returns D3DERR_NOTFOUND for an unknown `key`. */
HRESULT WINAPI object_free_private_data(any_object self, REFGUID key);

#define UNKNOWN_METHODS .QueryInterface = object_query_interface, .AddRef = object_add_ref, .Release = object_release
#define CHILD_METHODS UNKNOWN_METHODS, .GetDevice = object_get_device
#define PRIVATE_DATA_METHODS                                                                             \
    CHILD_METHODS, .SetPrivateData = object_set_private_data, .GetPrivateData = object_get_private_data, \
                   .FreePrivateData = object_free_private_data

/* Implements QueryInterface for `unknown`, whose interfaces are IUnknown and `own_iid`. Returns E_NOINTERFACE for any
 * other `iid`, or E_POINTER if `out` is NULL. */
HRESULT query_single_interface(void *unknown, const IID *own_iid, REFIID iid, void **out);

#endif
