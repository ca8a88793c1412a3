/* The base of textures, surfaces and buffers. */
#ifndef D3D_RESOURCE_RESOURCE_H
#define D3D_RESOURCE_RESOURCE_H

#include "device/com_object.h"

struct resource {
    struct object object;
    struct resource *prev, *next; /* in the device's list */
    D3DRESOURCETYPE type;
    D3DPOOL pool;
    DWORD usage, priority;
    D3DFORMAT format;
    uint32_t handle; /* of the driver's copy; 0 if there is none */
    size_t bytes;
    uint8_t *memory; /* the runtime's copy, which locks point into; owned; NULL until needed */
};

/* Adds `resource` to its device's list and, in the default pool, charges its size to video memory. Returns false if too
 * little video memory is free. */
bool resource_register(struct resource *resource);
/* Unregisters `resource`, and frees the driver's copy and the runtime's copy. */
void resource_destroy(struct resource *resource);
/* Allocates the runtime's copy of `resource`, zeroed, unless it exists. Returns false if out of memory. */
bool resource_allocate_memory(struct resource *resource);

/* Implements SetPriority, which affects only managed resources. Returns the previous priority. */
DWORD WINAPI resource_set_priority(any_object self, DWORD priority);
/* Implements GetPriority. Returns 0 for a surface. */
DWORD WINAPI resource_get_priority(any_object self);
/* Implements PreLoad: uploads `self` if it is a managed texture or buffer. */
void WINAPI resource_pre_load(any_object self);
/* Implements GetType. */
D3DRESOURCETYPE WINAPI resource_get_type(any_object self);

#define RESOURCE_METHODS                                                                              \
    PRIVATE_DATA_METHODS, .SetPriority = resource_set_priority, .GetPriority = resource_get_priority, \
                          .PreLoad = resource_pre_load, .GetType = resource_get_type

#endif
