/* The interfaces of textures, surfaces and volumes, and the device's methods that create them. */
#ifndef D3D_RESOURCE_TEXTURE_METHODS_H
#define D3D_RESOURCE_TEXTURE_METHODS_H

#include "resource/texture.h"

/* Returns the class of a texture of `type`: a surface, or a 2D, cube or volume texture. */
const struct object_class *texture_get_class(D3DRESOURCETYPE type);
/* Returns the class of the images in a texture of `type`. */
const struct object_class *image_get_class(D3DRESOURCETYPE type);

/* Creates a texture from `params`, and stores a public reference to it in `out`; for D3DRTYPE_SURFACE, to its only
 * surface. Returns D3DERR_INVALIDCALL if `out` is NULL, and otherwise the result of texture_create. */
HRESULT texture_create_public(IDevice *iface, const struct texture_params *params, void **out);

/* Implements CreateTexture. Fails as texture_create_public does. */
HRESULT WINAPI device_create_texture(IDevice *iface, UINT width, UINT height, UINT level_count, DWORD usage,
                                     D3DFORMAT format, D3DPOOL pool, ITexture **out);
/* Implements CreateCubeTexture. Fails as texture_create_public does. */
HRESULT WINAPI device_create_cube_texture(IDevice *iface, UINT edge_length, UINT level_count, DWORD usage,
                                          D3DFORMAT format, D3DPOOL pool, ICubeTexture **out);
/* Implements CreateVolumeTexture. Fails as texture_create_public does. */
HRESULT WINAPI device_create_volume_texture(IDevice *iface, UINT width, UINT height, UINT depth, UINT level_count,
                                            DWORD usage, D3DFORMAT format, D3DPOOL pool, IVolumeTexture **out);

/* Returns the parameters of a standalone default-pool surface of `width` x `height` pixels. */
static inline struct texture_params make_surface_params(UINT width, UINT height, D3DFORMAT format, DWORD usage,
                                                        D3DMULTISAMPLE_TYPE multisample, DWORD quality, bool lockable)
{
    return (struct texture_params){D3DRTYPE_SURFACE, width,           height,      1,       1,       usage,
                                   format,           D3DPOOL_DEFAULT, multisample, quality, lockable};
}

#endif
