#include "resource/texture_methods.h"

#include "device/device.h"
#include "resource/surface_gdi.h"

/* Surface and volume methods. The texture methods call them with a NULL `self` for a level that is out of range. */

static HRESULT WINAPI get_container(any_object self, REFIID iid, void **out)
{
    struct texture *texture = self.image->texture;
    if (texture->resource.type != D3DRTYPE_SURFACE)
        return object_query_interface(texture, iid, out);
    if (DX_VERSION == 9 && texture->container)
        return object_query_interface(texture->container, iid, out);
    return device_query_interface(&self.object->device->iface, iid, out);
}

static HRESULT WINAPI get_surface_desc(any_object self, D3DSURFACE_DESC *desc)
{
    if (!self.image || !desc)
        return D3DERR_INVALIDCALL;
    const struct texture *texture = self.image->texture;
    *desc = (D3DSURFACE_DESC)
    {
        .Format = texture->resource.format, .Type = D3DRTYPE_SURFACE, .Usage = texture->resource.usage,
        .Pool = texture->resource.pool, .MultiSampleType = texture->multisample, .Width = self.image->size.width,
        .Height = self.image->size.height,
#if DX_VERSION == 9
        .MultiSampleQuality = texture->quality,
#else
        .Size = self.image->pitches.total_bytes,
#endif
    };
    return D3D_OK;
}

static HRESULT WINAPI get_volume_desc(any_object self, D3DVOLUME_DESC *desc)
{
    if (!self.image || !desc)
        return D3DERR_INVALIDCALL;
    const struct resource *resource = &self.image->texture->resource;
    *desc = (D3DVOLUME_DESC)
    {
        .Format = resource->format, .Type = D3DRTYPE_VOLUME, .Usage = resource->usage, .Pool = resource->pool,
        .Width = self.image->size.width, .Height = self.image->size.height, .Depth = self.image->size.depth,
#if DX_VERSION == 8
        .Size = self.image->pitches.total_bytes,
#endif
    };
    return D3D_OK;
}

static struct hal_box convert_d3dbox_to_box(const D3DBOX *box)
{
    return (struct hal_box){
        box->Left, box->Top, box->Front, box->Right - box->Left, box->Bottom - box->Top, box->Back - box->Front};
}

static HRESULT WINAPI lock_rect(any_object self, D3DLOCKED_RECT *locked, const RECT *rect, DWORD flags)
{
    SCOPED_LOCK;
    if (!self.image || !locked || !self.image->texture->lockable)
        return D3DERR_INVALIDCALL;
    struct hal_box box = image_get_region(self.image, rect);
    HRESULT result = image_lock(self.image, rect ? &box : NULL, flags, &locked->pBits);
    if (SUCCEEDED(result))
        locked->Pitch = (INT)self.image->pitches.row_bytes;
    else if (DX_VERSION == 8 && self.image->texture->resource.type != D3DRTYPE_TEXTURE)
        *locked = (D3DLOCKED_RECT){0};
    return result;
}

static HRESULT WINAPI unlock_rect(any_object self)
{
    SCOPED_LOCK;
    if (!self.image)
        return D3DERR_INVALIDCALL;
    /* Direct3D ignores a redundant unlock of a 2D texture, and any unlock while GetDC is in effect. */
    const struct texture *texture = self.image->texture;
    if (texture->dc_image || (!self.image->locked && texture->resource.type == D3DRTYPE_TEXTURE && texture->lockable))
        return D3D_OK;
    return image_unlock(self.image);
}

static HRESULT WINAPI lock_box(any_object self, D3DLOCKED_BOX *locked, const D3DBOX *d3dbox, DWORD flags)
{
    SCOPED_LOCK;
    if (!self.image || !locked)
        return D3DERR_INVALIDCALL;
    locked->pBits = NULL;
    if (!self.image->texture->lockable)
        return D3DERR_INVALIDCALL;
    struct hal_box box = d3dbox ? convert_d3dbox_to_box(d3dbox) : self.image->size;
    locked->RowPitch = (INT)self.image->pitches.row_bytes;
    locked->SlicePitch = (INT)self.image->pitches.slice_bytes;
    return image_lock(self.image, &box, flags, &locked->pBits);
}

static HRESULT WINAPI unlock_box(any_object self)
{
    SCOPED_LOCK;
    return self.image ? image_unlock(self.image) : D3DERR_INVALIDCALL;
}

static const VTABLE(IDirect3DSurface) surface_vtable = {
#if DX_VERSION == 9
    RESOURCE_METHODS,
    .GetDC = surface_get_dc,
    .ReleaseDC = surface_release_dc,
#else
    PRIVATE_DATA_METHODS,
#endif
    .GetContainer = get_container,
    .GetDesc = get_surface_desc,
    .LockRect = lock_rect,
    .UnlockRect = unlock_rect,
};

static const VTABLE(IDirect3DVolume) volume_vtable = {
    PRIVATE_DATA_METHODS, .GetContainer = get_container, .GetDesc = get_volume_desc,
    .LockBox = lock_box,  .UnlockBox = unlock_box,
};

const struct object_class *image_get_class(D3DRESOURCETYPE type)
{
    static const struct object_class surface = {
        &surface_vtable,
        {&VERSIONED(IID_IDirect3DSurface), DX_VERSION == 9 ? &VERSIONED(IID_IDirect3DResource) : NULL}};
    static const struct object_class volume = {&volume_vtable, {&VERSIONED(IID_IDirect3DVolume)}};
    return type == D3DRTYPE_VOLUMETEXTURE ? &volume : &surface;
}

/* Methods common to all texture types. */

static DWORD WINAPI get_lod(any_object self)
{
    return self.texture->lod;
}

static DWORD WINAPI set_lod(any_object self, DWORD lod)
{
    SCOPED_LOCK;
    DWORD old = self.texture->lod;
    if (self.resource->pool == D3DPOOL_MANAGED) {
        struct dp2_texture_lod item = {texture_ensure_handle(self.texture), min(lod, self.texture->level_count - 1)};
        self.texture->lod = item.level;
        dp2_emit_item(stream_get_builder(self.object->device->context), DP2_OP_SETTEXLOD, &item);
    }
    return old;
}

static DWORD WINAPI get_level_count(any_object self)
{
    return self.texture->level_count;
}

#define LEVEL_METHODS RESOURCE_METHODS, .SetLOD = set_lod, .GetLOD = get_lod, .GetLevelCount = get_level_count

#if DX_VERSION == 9
static HRESULT WINAPI set_auto_gen_filter_type(any_object self, D3DTEXTUREFILTERTYPE filter)
{
    SCOPED_LOCK;
    if (filter == D3DTEXF_NONE)
        return D3DERR_INVALIDCALL;
    self.texture->mipmaps_dirty |= filter != self.texture->mipmap_filter;
    self.texture->mipmap_filter = filter;
    return D3D_OK;
}

static D3DTEXTUREFILTERTYPE WINAPI get_auto_gen_filter_type(any_object self)
{
    return self.texture->mipmap_filter;
}

static void WINAPI generate_mip_sub_levels(any_object self)
{
    SCOPED_LOCK;
    if (self.texture->generates_mipmaps)
        texture_upload(self.texture);
}

#define TEXTURE_METHODS                                                                                                \
    LEVEL_METHODS, .SetAutoGenFilterType = set_auto_gen_filter_type, .GetAutoGenFilterType = get_auto_gen_filter_type, \
                   .GenerateMipSubLevels = generate_mip_sub_levels
#else
#define TEXTURE_METHODS LEVEL_METHODS
#endif

static HRESULT get_image_interface(struct image *image, void **out)
{
    if (!out)
        return D3DERR_INVALIDCALL;
    *out = object_get_public_ref(image);
    return image ? D3D_OK : D3DERR_INVALIDCALL;
}

static HRESULT add_dirty_region(struct image *image, struct hal_box box)
{
    SCOPED_LOCK;
    if (!image_contains_box(image, box))
        return D3DERR_INVALIDCALL;
    image_mark_dirty(image, box);
    return D3D_OK;
}

static HRESULT WINAPI get_level_desc(any_object self, UINT level, D3DSURFACE_DESC *desc)
{
    return get_surface_desc(texture_get_image(self.texture, 0, level), desc);
}

static HRESULT WINAPI cube_get_cube_map_surface(any_object self, D3DCUBEMAP_FACES face, UINT level, ISurface **out)
{
    return get_image_interface(texture_get_image(self.texture, face, level), (void **)out);
}

static HRESULT WINAPI cube_lock_rect(any_object self, D3DCUBEMAP_FACES face, UINT level, D3DLOCKED_RECT *locked,
                                     const RECT *rect, DWORD flags)
{
    return lock_rect(texture_get_image(self.texture, face, level), locked, rect, flags);
}

static HRESULT WINAPI cube_unlock_rect(any_object self, D3DCUBEMAP_FACES face, UINT level)
{
    return unlock_rect(texture_get_image(self.texture, face, level));
}

static HRESULT WINAPI cube_add_dirty_rect(any_object self, D3DCUBEMAP_FACES face, const RECT *rect)
{
    struct image *image = texture_get_image(self.texture, face, 0);
    return image ? add_dirty_region(image, image_get_region(image, rect)) : D3DERR_INVALIDCALL;
}

static HRESULT WINAPI texture_get_surface_level(any_object self, UINT level, ISurface **out)
{
    return cube_get_cube_map_surface(self, 0, level, out);
}

static HRESULT WINAPI texture_lock_rect(any_object self, UINT level, D3DLOCKED_RECT *locked, const RECT *rect,
                                        DWORD flags)
{
    return cube_lock_rect(self, 0, level, locked, rect, flags);
}

static HRESULT WINAPI texture_unlock_rect(any_object self, UINT level)
{
    return cube_unlock_rect(self, 0, level);
}

static HRESULT WINAPI texture_add_dirty_rect(any_object self, const RECT *rect)
{
    return cube_add_dirty_rect(self, 0, rect);
}

static HRESULT WINAPI volume_get_level_desc(any_object self, UINT level, D3DVOLUME_DESC *desc)
{
    return get_volume_desc(texture_get_image(self.texture, 0, level), desc);
}

static HRESULT WINAPI volume_get_volume_level(any_object self, UINT level, IVolume **out)
{
    return get_image_interface(texture_get_image(self.texture, 0, level), (void **)out);
}

static HRESULT WINAPI volume_lock_box(any_object self, UINT level, D3DLOCKED_BOX *locked, const D3DBOX *box,
                                      DWORD flags)
{
    return lock_box(texture_get_image(self.texture, 0, level), locked, box, flags);
}

static HRESULT WINAPI volume_unlock_box(any_object self, UINT level)
{
    return unlock_box(texture_get_image(self.texture, 0, level));
}

static HRESULT WINAPI volume_add_dirty_box(any_object self, const D3DBOX *box)
{
    return add_dirty_region(self.texture->images, box ? convert_d3dbox_to_box(box) : self.texture->images->size);
}

static const VTABLE(IDirect3DTexture) texture_vtable = {
    TEXTURE_METHODS,
    .GetLevelDesc = get_level_desc,
    .GetSurfaceLevel = texture_get_surface_level,
    .LockRect = texture_lock_rect,
    .UnlockRect = texture_unlock_rect,
    .AddDirtyRect = texture_add_dirty_rect,
};

static const VTABLE(IDirect3DCubeTexture) cube_vtable = {
    TEXTURE_METHODS,
    .GetLevelDesc = get_level_desc,
    .GetCubeMapSurface = cube_get_cube_map_surface,
    .LockRect = cube_lock_rect,
    .UnlockRect = cube_unlock_rect,
    .AddDirtyRect = cube_add_dirty_rect,
};

static const VTABLE(IDirect3DVolumeTexture) volume_texture_vtable = {
    TEXTURE_METHODS,
    .GetLevelDesc = volume_get_level_desc,
    .GetVolumeLevel = volume_get_volume_level,
    .LockBox = volume_lock_box,
    .UnlockBox = volume_unlock_box,
    .AddDirtyBox = volume_add_dirty_box,
};

#define TEXTURE_CLASS(vtable, iid)                                                                             \
    {                                                                                                          \
        &(vtable), {&VERSIONED(iid), &VERSIONED(IID_IDirect3DBaseTexture), &VERSIONED(IID_IDirect3DResource)}, \
            texture_destroy                                                                                    \
    }

const struct object_class *texture_get_class(D3DRESOURCETYPE type)
{
    static const struct object_class classes[] = {
        [D3DRTYPE_SURFACE] = {.destroy = texture_destroy},
        [D3DRTYPE_TEXTURE] = TEXTURE_CLASS(texture_vtable, IID_IDirect3DTexture),
        [D3DRTYPE_VOLUMETEXTURE] = TEXTURE_CLASS(volume_texture_vtable, IID_IDirect3DVolumeTexture),
        [D3DRTYPE_CUBETEXTURE] = TEXTURE_CLASS(cube_vtable, IID_IDirect3DCubeTexture),
    };
    return &classes[type];
}

HRESULT texture_create_public(IDevice *iface, const struct texture_params *params, void **out)
{
    SCOPED_LOCK;
    struct texture *texture;
    if (!out)
        return D3DERR_INVALIDCALL;
    *out = NULL;
    HRESULT result = texture_create(get_device_impl(iface), params, &texture);
    if (SUCCEEDED(result))
        *out = params->type == D3DRTYPE_SURFACE ? object_transfer_to_public_ref(texture->images)
                                                : object_transfer_to_public_ref(texture);
    return result;
}

HRESULT WINAPI device_create_texture(IDevice *iface, UINT width, UINT height, UINT level_count, DWORD usage,
                                     D3DFORMAT format, D3DPOOL pool, ITexture **out)
{
    struct texture_params params = {D3DRTYPE_TEXTURE, width, height, 1, level_count, usage, format, pool};
    return texture_create_public(iface, &params, (void **)out);
}

HRESULT WINAPI device_create_cube_texture(IDevice *iface, UINT edge_length, UINT level_count, DWORD usage,
                                          D3DFORMAT format, D3DPOOL pool, ICubeTexture **out)
{
    struct texture_params params = {D3DRTYPE_CUBETEXTURE, edge_length, edge_length, 1,
                                    level_count,          usage,       format,      pool};
    return texture_create_public(iface, &params, (void **)out);
}

HRESULT WINAPI device_create_volume_texture(IDevice *iface, UINT width, UINT height, UINT depth, UINT level_count,
                                            DWORD usage, D3DFORMAT format, D3DPOOL pool, IVolumeTexture **out)
{
    struct texture_params params = {D3DRTYPE_VOLUMETEXTURE, width, height, depth, level_count, usage, format, pool};
    return texture_create_public(iface, &params, (void **)out);
}
