/* IDirect3DQuery9. */
#ifndef D3D_D3D9_QUERY_H
#define D3D_D3D9_QUERY_H

#include "device/version.h"

/* Implements CreateQuery. Returns D3DERR_NOTAVAILABLE for an unsupported `type`; a NULL `out` only tests for
 * support. */
HRESULT WINAPI device_create_query(IDevice *iface, D3DQUERYTYPE type, IDirect3DQuery9 **out);

#endif
