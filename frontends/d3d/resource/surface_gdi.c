#include "resource/surface_gdi.h"

/* `image` must be locked. Its rows are padded to 4 bytes, as GDI requires. */
static struct gdi_image get_gdi_image(const struct image *image)
{
    assert(image->locked);
    return (struct gdi_image){image->texture->format, image->size.width, image->size.height,
                              image->texture->resource.memory + image->offset, image->pitches.total_bytes};
}

static bool has_locked_image(const struct texture *texture)
{
    for (UINT i = 0; i < texture->face_count * texture->level_count; i++)
        if (texture->images[i].locked)
            return true;
    return false;
}

HRESULT WINAPI surface_get_dc(any_object self, HDC *out)
{
    SCOPED_LOCK;
    struct texture *texture = self.image->texture;
    bool is_gdi_format = format_is_back_buffer(texture->resource.format) || texture->resource.format == D3DFMT_R8G8B8;
    if (!out || !is_gdi_format || !texture->lockable || has_locked_image(texture))
        return D3DERR_INVALIDCALL;
    HRESULT result = image_lock(self.image, NULL, 0, &(void *){NULL});
    if (FAILED(result))
        return result;
    if (!gdi_create_dc(&texture->dc, get_gdi_image(self.image))) {
        image_unlock(self.image);
        return E_OUTOFMEMORY;
    }
    texture->dc_image = self.image;
    *out = texture->dc.handle;
    return D3D_OK;
}

HRESULT WINAPI surface_release_dc(any_object self, HDC dc)
{
    SCOPED_LOCK;
    struct texture *texture = self.image->texture;
    if (self.image != texture->dc_image || dc != texture->dc.handle ||
        !gdi_read_dc(&texture->dc, get_gdi_image(self.image)))
        return D3DERR_INVALIDCALL;
    gdi_delete_dc(&texture->dc);
    texture->dc_image = NULL;
    return image_unlock(self.image);
}

HCURSOR surface_create_cursor(struct image *image, UINT hot_x, UINT hot_y)
{
    if (FAILED(image_lock(image, NULL, D3DLOCK_READONLY, &(void *){NULL})))
        return NULL;
    HCURSOR cursor = gdi_create_cursor(get_gdi_image(image), hot_x, hot_y);
    image_unlock(image);
    return cursor;
}
