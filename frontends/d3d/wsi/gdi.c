#include "wsi/gdi.h"

static HBITMAP create_bitmap(struct gdi_image image)
{
    assert(image.format->kind == HAL_FORMAT_RGB && image.format->bits >= 16);
    const struct hal_format *format = image.format;
    struct {
        BITMAPINFOHEADER header;
        DWORD masks[3];
    } info = {{sizeof info.header, (LONG)image.width, -(LONG)image.height, 1, format->bits,
               format->bits == 16 ? BI_BITFIELDS : BI_RGB}};
    for (size_t i = 0; i < ARRAYSIZE(info.masks); i++)
        info.masks[i] = ((1U << format->channel[i].bits) - 1) << format->channel[i].shift;
    void *bits;
    HBITMAP bitmap = CreateDIBSection(NULL, (BITMAPINFO *)&info, DIB_RGB_COLORS, &bits, NULL, 0);
    if (bitmap)
        memcpy(bits, image.pixels, image.bytes);
    return bitmap;
}

void gdi_delete_dc(struct gdi_dc *dc)
{
    DeleteDC(dc->handle);
    DeleteObject(dc->bitmap);
    *dc = (struct gdi_dc){0};
}

bool gdi_create_dc(struct gdi_dc *dc, struct gdi_image image)
{
    *dc = (struct gdi_dc){CreateCompatibleDC(NULL), create_bitmap(image)};
    if (dc->handle && dc->bitmap)
        SelectObject(dc->handle, dc->bitmap);
    else
        gdi_delete_dc(dc);
    return dc->handle;
}

bool gdi_read_dc(const struct gdi_dc *dc, struct gdi_image image)
{
    BITMAP bitmap;
    if (!GetObjectW(dc->bitmap, sizeof bitmap, &bitmap))
        return false;
    GdiFlush();
    memcpy(image.pixels, bitmap.bmBits, image.bytes);
    return true;
}

HCURSOR gdi_create_cursor(struct gdi_image image, UINT hot_x, UINT hot_y)
{
    /* The alpha channel determines transparency. A mask is required, but its contents are ignored. */
    ICONINFO info = {FALSE, hot_x, hot_y, CreateBitmap((int)image.width, (int)image.height, 1, 1, image.pixels),
                     create_bitmap(image)};
    HCURSOR cursor = CreateIconIndirect(&info);
    DeleteObject(info.hbmMask);
    DeleteObject(info.hbmColor);
    return cursor;
}
