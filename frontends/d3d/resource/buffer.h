/* Vertex and index buffers. The runtime's copy is authoritative, and its dirty range is uploaded before a draw. */
#ifndef D3D_RESOURCE_BUFFER_H
#define D3D_RESOURCE_BUFFER_H

#include "resource/resource.h"

struct buffer {
    struct resource resource;
    DWORD fvf;
    unsigned lock_count;
    size_t dirty_start, dirty_end;
    bool needs_sync; /* pending draws may read the dirty range, so the upload must flush first */
};

/* Returns true if `resource` is a vertex or index buffer. */
static inline bool resource_is_buffer(const struct resource *resource)
{
    return resource->type == D3DRTYPE_VERTEXBUFFER || resource->type == D3DRTYPE_INDEXBUFFER;
}

/* Returns the bytes per index of `format`. */
static inline UINT buffer_get_index_size(D3DFORMAT format)
{
    return format == D3DFMT_INDEX32 ? 4 : 2;
}

/* Adds bytes [`start`, `end`) to the dirty range of `buffer`. Set `needs_sync` if pending draws may read them. */
void buffer_mark_dirty(struct buffer *buffer, size_t start, size_t end, bool needs_sync);
/* Sends the changed part of the dirty range of `buffer` to the driver. `buffer` may be NULL. */
void buffer_upload(struct buffer *buffer);

/* Creates a driver buffer of `bytes` with `handle`. Returns false if the driver rejects it. */
bool buffer_create_in_driver(uint32_t handle, size_t bytes);
/* Writes `size` bytes from `bytes` at byte `offset` of driver buffer `handle`, after a flush if `needs_sync`. Returns
 * false if the driver rejects the write. */
bool buffer_send_bytes(uint32_t handle, size_t offset, const void *bytes, size_t size, bool needs_sync);

/* Implements CreateVertexBuffer. Returns D3DERR_INVALIDCALL if `bytes` is 0 or `usage` or `pool` is invalid, or an
 * out-of-memory code. */
HRESULT WINAPI device_create_vertex_buffer(IDevice *iface, UINT bytes, DWORD usage, DWORD fvf, D3DPOOL pool,
                                           IVertexBuffer **out);
/* Implements CreateIndexBuffer. Returns D3DERR_INVALIDCALL if `bytes` is 0 or `usage`, `format` or `pool` is invalid,
 * or an out-of-memory code. */
HRESULT WINAPI device_create_index_buffer(IDevice *iface, UINT bytes, DWORD usage, D3DFORMAT format, D3DPOOL pool,
                                          IIndexBuffer **out);

#endif
