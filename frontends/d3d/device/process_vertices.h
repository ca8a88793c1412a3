/* ProcessVertices: the driver's vertex stage, with its results written to a buffer. */
#ifndef D3D_DEVICE_PROCESS_VERTICES_H
#define D3D_DEVICE_PROCESS_VERTICES_H

#include "device/com_object.h"

/* Processes `vertex_count` vertices from index `source_start` of the streams of `device`, and writes them to `dest`
 * from vertex `dest_start`, in `layout` or, if that is NULL, in the FVF of `dest`. Returns D3DERR_INVALIDCALL if the
 * layout is unsupported, the range exceeds `dest` or the driver fails, or E_OUTOFMEMORY. */
HRESULT process_vertices(struct device *device, UINT source_start, UINT dest_start, UINT vertex_count,
                         struct buffer *dest, const struct shader *layout);

#endif
