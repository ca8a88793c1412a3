/* This file defines the interface identifiers that the Direct3D headers declare. */
#define INITGUID
#include "device/com_object.h"

#include <utlist.h>

#include "device/device.h"

struct private_data {
    struct private_data *next;
    GUID key;
    IUnknown *unknown; /* with D3DSPD_IUNKNOWN, the referenced interface whose address is in `bytes` */
    DWORD size;
    uint8_t bytes[];
};

void object_init(struct object *object, struct device *device, const struct object_class *class)
{
    *object = (struct object){
        .vtable = class->vtable, .class = class, .device = device, .owner = object, .private_ref_count = 1};
}

void *object_create(struct device *device, const struct object_class *class, size_t bytes)
{
    assert(bytes >= sizeof(struct object) && class->destroy);
    struct object *object = calloc(1, bytes);
    if (object)
        object_init(object, device, class);
    return object;
}

void object_add_ref_private(any_object self)
{
    if (self.object)
        self.object->owner->private_ref_count++;
}

void object_release_private(any_object self)
{
    struct object *owner = self.object ? self.object->owner : NULL;
    if (!owner || --owner->private_ref_count)
        return;
    object_clear_private_data(owner);
    owner->class->destroy(owner);
    free(owner);
}

void *object_get_public_ref(any_object self)
{
    if (self.object)
        object_add_ref(self);
    return self.object;
}

void *object_transfer_to_public_ref(any_object self)
{
    void *shared = object_get_public_ref(self);
    object_release_private(self);
    return shared;
}

void *object_map_find(const struct hash_map *map, uint32_t key)
{
    const any_object *entry = hash_map_find(map, key);
    return entry ? entry->object : NULL;
}

bool object_map_add(struct hash_map *map, uint32_t key, any_object object)
{
    assert(!hash_map_find(map, key));
    any_object *entry = hash_map_find_or_add(map, key, sizeof *entry);
    if (entry)
        *entry = object;
    return entry;
}

void *object_map_remove(struct hash_map *map, uint32_t key)
{
    void *object = object_map_find(map, key);
    hash_map_remove(map, hash_map_find(map, key));
    return object;
}

void object_map_release_all(struct hash_map *map)
{
    for (any_object *entry; (entry = hash_map_get_next(map, NULL));)
        object_release_private((struct object *)object_map_remove(map, hash_map_get_key(entry)));
}

ULONG WINAPI object_add_ref(any_object self)
{
    SCOPED_LOCK;
    struct object *owner = self.object->owner;
    if (!owner->ref_count++) {
        owner->private_ref_count++;
        device_add_ref(&owner->device->iface);
    }
    return owner->ref_count;
}

ULONG WINAPI object_release(any_object self)
{
    SCOPED_LOCK;
    struct object *owner = self.object->owner;
    /* Programs release bound objects too many times, and Direct3D tolerates that. */
    if (!owner->ref_count)
        return 0;
    if (--owner->ref_count)
        return owner->ref_count;
    struct device *device = owner->device;
    object_release_private(owner);
    device_release(&device->iface);
    return 0;
}

HRESULT query_single_interface(void *unknown, const IID *own_iid, REFIID iid, void **out)
{
    if (!out)
        return E_POINTER;
    *out = NULL;
    if (!IsEqualIID(iid, own_iid) && !IsEqualIID(iid, &IID_IUnknown))
        return E_NOINTERFACE;
    ((IUnknown *)unknown)->lpVtbl->AddRef(unknown);
    *out = unknown;
    return S_OK;
}

HRESULT WINAPI object_query_interface(any_object self, REFIID iid, void **out)
{
    const struct object_class *class = self.object->class;
    const IID *match = &IID_IUnknown;
    for (size_t i = 0; i < ARRAYSIZE(class->interfaces); i++)
        if (class->interfaces[i] && IsEqualIID(iid, class->interfaces[i]))
            match = class->interfaces[i];
    return query_single_interface(self.object, match, iid, out);
}

HRESULT WINAPI object_get_device(any_object self, IDevice **out)
{
    if (!out)
        return D3DERR_INVALIDCALL;
    *out = &self.object->device->iface;
    device_add_ref(*out);
    return D3D_OK;
}

static struct private_data *find_private_data(const struct object *object, REFGUID key)
{
    struct private_data *entry = object->private_data;
    while (entry && !IsEqualGUID(&entry->key, key))
        entry = entry->next;
    return entry;
}

static void remove_private_data(struct object *object, struct private_data *entry)
{
    LL_DELETE(object->private_data, entry);
    if (entry->unknown)
        entry->unknown->lpVtbl->Release(entry->unknown);
    free(entry);
}

void object_clear_private_data(struct object *object)
{
    while (object->private_data)
        remove_private_data(object, object->private_data);
}

HRESULT WINAPI object_set_private_data(any_object self, REFGUID key, const void *data, DWORD bytes, DWORD flags)
{
    SCOPED_LOCK;
    IUnknown *unknown = flags & D3DSPD_IUNKNOWN ? (IUnknown *)data : NULL;
    if (!data || (unknown && bytes != sizeof(IUnknown *)) || bytes > INT32_MAX)
        return D3DERR_INVALIDCALL;
    struct private_data *entry = malloc(sizeof *entry + bytes);
    if (!entry)
        return E_OUTOFMEMORY;
    *entry = (struct private_data){.key = *key, .unknown = unknown, .size = bytes};
    memcpy(entry->bytes, unknown ? (const void *)&unknown : data, bytes);
    if (unknown)
        unknown->lpVtbl->AddRef(unknown);
    object_free_private_data(self, key);
    LL_PREPEND(self.object->private_data, entry);
    return D3D_OK;
}

HRESULT WINAPI object_get_private_data(any_object self, REFGUID key, void *data, DWORD *bytes)
{
    SCOPED_LOCK;
    const struct private_data *entry = find_private_data(self.object, key);
    if (!entry)
        return D3DERR_NOTFOUND;
    if (!bytes)
        return D3DERR_INVALIDCALL;
    DWORD capacity = *bytes;
    *bytes = entry->size;
    if (!data)
        return D3D_OK;
    if (capacity < entry->size)
        return D3DERR_MOREDATA;
    if (entry->unknown)
        entry->unknown->lpVtbl->AddRef(entry->unknown);
    memcpy(data, entry->bytes, entry->size);
    return D3D_OK;
}

HRESULT WINAPI object_free_private_data(any_object self, REFGUID key)
{
    SCOPED_LOCK;
    struct private_data *entry = find_private_data(self.object, key);
    if (!entry)
        return D3DERR_NOTFOUND;
    remove_private_data(self.object, entry);
    return D3D_OK;
}
