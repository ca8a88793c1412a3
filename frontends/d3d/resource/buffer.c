#include "resource/buffer.h"

#include "device/device.h"

#if DX_VERSION == 9
typedef void lock_data_type;
#else
typedef BYTE lock_data_type;
#endif

enum { MAX_BUFFER_BYTES = CAPTURE_MAX_RECORD_BYTES / 2, COMPARE_CHUNK_BYTES = 256, OVERRUN_MARGIN_BYTES = 4096 };

bool buffer_create_in_driver(uint32_t handle, size_t bytes)
{
    return stream_execute_record(
        &(struct capture_record){CAPTURE_SURF, .as.surface = {handle, CAPTURE_BUFFER, bytes, 1, 1, 1, 1}});
}

bool buffer_send_bytes(uint32_t handle, size_t offset, const void *bytes, size_t size, bool needs_sync)
{
    struct capture_box box = {handle, .x = offset, .width = size, .height = 1, .depth = 1, size, size};
    struct capture_record record = {CAPTURE_DATA, .as.box = box, .data = bytes, .data_bytes = size};
    return needs_sync ? stream_execute_record(&record) : stream_execute_unsynchronized(&record);
}

void buffer_mark_dirty(struct buffer *buffer, size_t start, size_t end, bool needs_sync)
{
    assert(start <= end && end <= buffer->resource.bytes);
    bool clean = buffer->dirty_start == buffer->dirty_end;
    buffer->needs_sync = needs_sync || (!clean && buffer->needs_sync);
    buffer->dirty_start = clean ? start : min(start, buffer->dirty_start);
    buffer->dirty_end = clean ? end : max(end, buffer->dirty_end);
}

/* Returns true if bytes [`start`, `end`) of `buffer` differ from the driver's copy. */
static bool is_range_modified(const struct buffer *buffer, size_t start, size_t end)
{
    const struct driver_surface *driver_copy = driver_find_surface(stream_get_driver(), 0, buffer->resource.handle);
    const uint8_t *old_bytes = hal_buffer_map_for_read(driver_copy->buffer);
    return memcmp(old_bytes + start, buffer->resource.memory + start, end - start) != 0;
}

/* Returns true if the program wrote within OVERRUN_MARGIN_BYTES before or after the dirty range of `buffer`. */
static bool has_overrun(const struct buffer *buffer)
{
    size_t start = buffer->dirty_start;
    size_t end = buffer->dirty_end;
    return is_range_modified(buffer, start - min(start, OVERRUN_MARGIN_BYTES), start) ||
           is_range_modified(buffer, end, min(end + OVERRUN_MARGIN_BYTES, buffer->resource.bytes));
}

void buffer_upload(struct buffer *buffer)
{
    if (!buffer || buffer->dirty_start == buffer->dirty_end)
        return;
    if (buffer->resource.pool != D3DPOOL_MANAGED && has_overrun(buffer))
        buffer_mark_dirty(buffer, 0, buffer->resource.bytes, true);
    size_t start = buffer->dirty_start;
    size_t end = buffer->dirty_end;
    /* Programs lock a whole buffer to write a few vertices, so trim the unchanged bytes from both ends. */
    while (end - start > COMPARE_CHUNK_BYTES && !is_range_modified(buffer, start, start + COMPARE_CHUNK_BYTES))
        start += COMPARE_CHUNK_BYTES;
    while (end - start > COMPARE_CHUNK_BYTES && !is_range_modified(buffer, end - COMPARE_CHUNK_BYTES, end))
        end -= COMPARE_CHUNK_BYTES;
    if (is_range_modified(buffer, start, end))
        buffer_send_bytes(buffer->resource.handle, start, buffer->resource.memory + start, end - start,
                          buffer->needs_sync);
    /* A program may draw from a buffer that it keeps locked, and then write more. */
    if (!buffer->lock_count)
        buffer->dirty_start = buffer->dirty_end = 0;
}

static HRESULT WINAPI buffer_lock(any_object self, UINT offset, UINT bytes, lock_data_type **out, DWORD flags)
{
    SCOPED_LOCK;
    struct resource *resource = self.resource;
    if (!out)
        return D3DERR_INVALIDCALL;
    *out = NULL;
    if (offset > resource->bytes)
        return D3DERR_INVALIDCALL;
    /* Outside the managed pool, Windows maps the whole buffer, and programs write beyond the locked range. NOOVERWRITE
     * locks are too frequent to compare the whole buffer each time, so they rely on has_overrun. */
    bool is_managed = resource->pool == D3DPOOL_MANAGED;
    bool marks_all = !(flags & D3DLOCK_NOOVERWRITE) && (!is_managed || flags & D3DLOCK_DISCARD);
    bool to_end = marks_all || !bytes || bytes > resource->bytes - offset;
    bool no_overwrite = resource->usage & D3DUSAGE_DYNAMIC && flags & D3DLOCK_NOOVERWRITE;
    if (!(flags & D3DLOCK_READONLY) || !is_managed)
        buffer_mark_dirty(self.buffer, marks_all ? 0 : offset, to_end ? resource->bytes : offset + bytes,
                          !no_overwrite);
    self.buffer->lock_count++;
    *out = resource->memory + offset;
    return D3D_OK;
}

static HRESULT WINAPI buffer_unlock(any_object self)
{
    SCOPED_LOCK;
    if (self.buffer->lock_count)
        self.buffer->lock_count--;
    /* As in Microsoft's runtime, a NOOVERWRITE update does not flush the command buffer. */
    if (!self.buffer->needs_sync)
        buffer_upload(self.buffer);
    return D3D_OK;
}

static HRESULT WINAPI get_vertex_desc(any_object self, D3DVERTEXBUFFER_DESC *desc)
{
    const struct resource *resource = self.resource;
    if (!desc)
        return D3DERR_INVALIDCALL;
    *desc = (D3DVERTEXBUFFER_DESC){resource->format, resource->type,  resource->usage,
                                   resource->pool,   resource->bytes, self.buffer->fvf};
    return D3D_OK;
}

static HRESULT WINAPI get_index_desc(any_object self, D3DINDEXBUFFER_DESC *desc)
{
    const struct resource *resource = self.resource;
    if (!desc)
        return D3DERR_INVALIDCALL;
    *desc = (D3DINDEXBUFFER_DESC){resource->format, resource->type, resource->usage, resource->pool, resource->bytes};
    return D3D_OK;
}

static void destroy_buffer(struct object *object)
{
    resource_destroy((struct resource *)object);
}

static const VTABLE(IDirect3DVertexBuffer) vertex_vtable = {RESOURCE_METHODS, .Lock = buffer_lock,
                                                            .Unlock = buffer_unlock, .GetDesc = get_vertex_desc};
static const VTABLE(IDirect3DIndexBuffer) index_vtable = {RESOURCE_METHODS, .Lock = buffer_lock,
                                                          .Unlock = buffer_unlock, .GetDesc = get_index_desc};
static const struct object_class vertex_class = {
    &vertex_vtable, {&VERSIONED(IID_IDirect3DVertexBuffer), &VERSIONED(IID_IDirect3DResource)}, destroy_buffer};
static const struct object_class index_class = {
    &index_vtable, {&VERSIONED(IID_IDirect3DIndexBuffer), &VERSIONED(IID_IDirect3DResource)}, destroy_buffer};

static HRESULT create_buffer(struct device *device, struct resource desc, DWORD fvf, void **out)
{
    SCOPED_LOCK;
    if (!out)
        return D3DERR_INVALIDCALL;
    *out = NULL;
    if (!desc.bytes || desc.pool > D3DPOOL_SYSTEMMEM || desc.usage & (D3DUSAGE_RENDERTARGET | D3DUSAGE_DEPTHSTENCIL) ||
        (desc.pool == D3DPOOL_MANAGED && desc.usage & D3DUSAGE_DYNAMIC))
        return D3DERR_INVALIDCALL;
    if (desc.bytes > MAX_BUFFER_BYTES)
        return D3DERR_OUTOFVIDEOMEMORY;
    const struct object_class *class = desc.type == D3DRTYPE_VERTEXBUFFER ? &vertex_class : &index_class;
    struct buffer *buffer = object_create(device, class, sizeof *buffer);
    if (!buffer)
        return E_OUTOFMEMORY;
    desc.object = buffer->resource.object;
    buffer->resource = desc;
    buffer->fvf = fvf;
    buffer_mark_dirty(buffer, 0, desc.bytes, true);
    uint32_t handle = stream_allocate_handle();
    if (!resource_register(&buffer->resource) || !resource_allocate_memory(&buffer->resource) ||
        !buffer_create_in_driver(handle, desc.bytes)) {
        object_release_private(buffer);
        return desc.pool == D3DPOOL_DEFAULT ? D3DERR_OUTOFVIDEOMEMORY : E_OUTOFMEMORY;
    }
    buffer->resource.handle = handle;
    *out = object_transfer_to_public_ref(buffer);
    return D3D_OK;
}

HRESULT WINAPI device_create_vertex_buffer(IDevice *iface, UINT bytes, DWORD usage, DWORD fvf, D3DPOOL pool,
                                           IVertexBuffer **out)
{
    struct resource desc = {
        .type = D3DRTYPE_VERTEXBUFFER, .pool = pool, .usage = usage, .format = D3DFMT_VERTEXDATA, .bytes = bytes};
    return create_buffer(get_device_impl(iface), desc, fvf, (void **)out);
}

HRESULT WINAPI device_create_index_buffer(IDevice *iface, UINT bytes, DWORD usage, D3DFORMAT format, D3DPOOL pool,
                                          IIndexBuffer **out)
{
    if (format != D3DFMT_INDEX16 && format != D3DFMT_INDEX32)
        return D3DERR_INVALIDCALL;
    struct resource desc = {
        .type = D3DRTYPE_INDEXBUFFER, .pool = pool, .usage = usage, .format = format, .bytes = bytes};
    return create_buffer(get_device_impl(iface), desc, 0, (void **)out);
}
