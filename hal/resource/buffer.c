#include "resource/buffer.h"

#include "device/device.h"
#include "util/blob.h"

static struct hal_buffer *wrap_blob(struct hal_device *device, uint8_t *bytes)
{
    struct hal_buffer *buffer = bytes ? hal_alloc(device, sizeof *buffer) : NULL;
    if (buffer)
        *buffer = (struct hal_buffer){device, bytes};
    else
        hal_free(bytes);
    return buffer;
}

struct hal_buffer *hal_buffer_create(struct hal_device *device, size_t bytes)
{
    return wrap_blob(device, hal_alloc(device, bytes));
}

struct hal_buffer *hal_buffer_clone(const struct hal_buffer *buffer)
{
    return wrap_blob(buffer->device, blob_retain(buffer->bytes));
}

void hal_buffer_destroy(struct hal_buffer *buffer)
{
    if (buffer)
        hal_free(buffer->bytes);
    hal_free(buffer);
}

size_t hal_buffer_get_size(const struct hal_buffer *buffer)
{
    return blob_get_size(buffer->bytes);
}

const uint8_t *hal_buffer_map_for_read(const struct hal_buffer *buffer)
{
    return buffer->bytes;
}

uint8_t *hal_buffer_map_for_write(struct hal_buffer *buffer)
{
    if (blob_is_shared(buffer->bytes) || buffer->copy_allowance_bytes)
        buffer->copy_allowance_bytes = pass_get_vertex_copy_limit(buffer->device);
    if (blob_is_shared(buffer->bytes))
        hal_finish_geometry(buffer->device);
    /* Any remaining reference belongs to a clone. */
    if (blob_is_shared(buffer->bytes)) {
        uint8_t *copy = blob_copy(buffer->device, buffer->bytes);
        if (!copy)
            return NULL;
        hal_free(buffer->bytes);
        buffer->bytes = copy;
    }
    return buffer->bytes;
}
