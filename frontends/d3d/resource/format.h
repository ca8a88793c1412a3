/* The HAL formats that the API exposes, and the usages that each supports. */
#ifndef D3D_RESOURCE_FORMAT_H
#define D3D_RESOURCE_FORMAT_H

#include "device/version.h"
#include "hal_format.h"

#define FORMAT_NULL ((D3DFORMAT)HAL_FOURCC('N', 'U', 'L', 'L'))

/* Returns the format with `code`, or NULL if it is unknown or exists only in the driver interface. */
const struct hal_format *format_find(D3DFORMAT code);
/* Returns the size in pixels of a block of `format`, the unit of alignment for locks and copies. */
SIZE format_get_block_size(const struct hal_format *format);
/* Returns true if `format` is ATI1 or ATI2. */
bool format_is_vendor_compressed(const struct hal_format *format);
/* Returns true if `format` is a depth format that programs may lock. */
bool format_is_lockable_depth(const struct hal_format *format);
/* Returns true if `format` has stencil bits. */
bool format_has_stencil(const struct hal_format *format);
/* Returns true if `code` is a valid back buffer format. */
bool format_is_back_buffer(D3DFORMAT code);
/* Returns true if the driver can generate mipmaps in `format`. */
bool format_can_generate_mipmaps(const struct hal_format *format);
/* Returns true if StretchRect can convert from `source` to `dest`. */
bool format_can_convert(const struct hal_format *source, const struct hal_format *dest);
/* Returns true if a resource of `type` can have `format` and `usage`, which may include D3DUSAGE_QUERY_ flags. */
bool format_supports_usage(const struct hal_format *format, D3DRESOURCETYPE type, DWORD usage);
/* Returns the samples per pixel for `type` and `quality`, or 0 if the combination is unsupported. */
unsigned format_get_sample_count(D3DMULTISAMPLE_TYPE type, DWORD quality);

#endif
