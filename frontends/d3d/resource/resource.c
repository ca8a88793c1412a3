#include "resource/resource.h"

#include <malloc.h>
#include <utlist.h>

#include "device/device.h"
#include "resource/buffer.h"
#include "resource/texture.h"

enum { MEMORY_ALIGNMENT = 32 };

static size_t get_video_memory_bytes(const struct resource *resource)
{
    return resource->pool == D3DPOOL_DEFAULT ? resource->bytes : 0;
}

bool resource_register(struct resource *resource)
{
    assert(!resource->prev && resource->bytes);
    struct device *device = resource->object.device;
    if (get_video_memory_bytes(resource) > device->free_video_bytes)
        return false;
    device->free_video_bytes -= get_video_memory_bytes(resource);
    DL_APPEND(device->resources, resource);
    return true;
}

void resource_destroy(struct resource *resource)
{
    struct device *device = resource->object.device;
    if (resource->prev) {
        device->free_video_bytes += get_video_memory_bytes(resource);
        DL_DELETE(device->resources, resource);
    }
    stream_destroy_handle(CAPTURE_FREE, resource->handle);
    _aligned_free(resource->memory);
}

bool resource_allocate_memory(struct resource *resource)
{
    if (resource->memory)
        return true;
    resource->memory = _aligned_malloc(resource->bytes, MEMORY_ALIGNMENT);
    if (resource->memory)
        memset(resource->memory, 0, resource->bytes);
    return resource->memory;
}

/* In Direct3D 9 a surface is a resource, although it has no priority or managed copy of its own. */
static bool is_surface(any_object self)
{
    return self.object->owner != self.object;
}

DWORD WINAPI resource_set_priority(any_object self, DWORD priority)
{
    DWORD old = resource_get_priority(self);
    if (!is_surface(self) && self.resource->pool == D3DPOOL_MANAGED)
        self.resource->priority = priority;
    return old;
}

DWORD WINAPI resource_get_priority(any_object self)
{
    return is_surface(self) ? 0 : self.resource->priority;
}

void WINAPI resource_pre_load(any_object self)
{
    SCOPED_LOCK;
    if (is_surface(self) || self.resource->pool != D3DPOOL_MANAGED)
        return;
    if (resource_is_buffer(self.resource))
        buffer_upload(self.buffer);
    else
        texture_upload(self.texture);
}

D3DRESOURCETYPE WINAPI resource_get_type(any_object self)
{
    return is_surface(self) ? D3DRTYPE_SURFACE : self.resource->type;
}
