/* Reads vertex elements one at a time. The HAL's vertex stage decodes the same types a vector at a time. */
#ifndef DRIVER_TESSELLATION_ELEMENT_H
#define DRIVER_TESSELLATION_ELEMENT_H

#include "dp2_items.h"
#include "hal_vertex.h"
#include "tessellation/control_net.h"

/* One vertex's data in each stream. Bytes past `sizes` read as 0. */
struct vertex_data {
    const uint8_t *bytes[HAL_MAX_STREAMS];
    size_t sizes[HAL_MAX_STREAMS];
};

/* Returns the number of components that an element of `type` stores: 0 for UNUSED. */
unsigned drv_count_element_components(enum dp2_element_type type);
/* Decodes `element` of `vertex`. Missing components are (0, 0, 0, 1). */
struct vector4 drv_decode_element(const struct dp2_element *element, const struct vertex_data *vertex);

#endif
