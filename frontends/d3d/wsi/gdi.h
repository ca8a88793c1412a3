/* GDI device contexts and cursors created from pixels in memory. */
#ifndef D3D_WSI_GDI_H
#define D3D_WSI_GDI_H

#include "common/dll.h"
#include "hal_format.h"

/* Top-down rows of RGB pixels, each padded to a multiple of 4 bytes. */
struct gdi_image {
    const struct hal_format *format;
    UINT width, height;
    void *pixels;
    size_t bytes;
};

/* A memory device context and the bitmap that is selected into it. Zeroed means none. */
struct gdi_dc {
    HDC handle;
    HBITMAP bitmap;
};

/* Creates `dc` with a copy of `image`. On failure, returns false and leaves `dc` zeroed. */
bool gdi_create_dc(struct gdi_dc *dc, struct gdi_image image);
/* Copies the bitmap of `dc` to the `image` that `dc` was created from. Returns false if the bitmap no longer exists. */
bool gdi_read_dc(const struct gdi_dc *dc, struct gdi_image image);
/* Deletes the handles of `dc`, and zeroes it. */
void gdi_delete_dc(struct gdi_dc *dc);

/* Creates a cursor from an A8R8G8B8 `image`, with its hot spot at pixel (`hot_x`, `hot_y`). The caller destroys the
 * cursor. Returns NULL on failure. */
HCURSOR gdi_create_cursor(struct gdi_image image, UINT hot_x, UINT hot_y);

#endif
