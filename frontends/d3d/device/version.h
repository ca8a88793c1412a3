/* The runtime is compiled once with DX_VERSION 8 and once with 9, because the two versions' Direct3D headers cannot be
 * included together. Shared methods use the version-neutral names below. */
#ifndef D3D_DEVICE_VERSION_H
#define D3D_DEVICE_VERSION_H

#include "common/dll.h"

#define CONST_VTABLE
#if DX_VERSION == 9
#include <d3d9.h>
#define VERSIONED(name) name##9
#define VTABLE(name) name##9Vtbl
#define DLL_NAME "d3d9.dll"
#elif DX_VERSION == 8
#include <d3d8.h>
#define VERSIONED(name) name##8
#define VTABLE(name) name##8Vtbl
#define DLL_NAME "d3d8.dll"
#define D3DUSAGE_AUTOGENMIPMAP 0
#endif

typedef VERSIONED(IDirect3D) IDirect3D;
typedef VERSIONED(IDirect3DDevice) IDevice;
typedef VERSIONED(IDirect3DSwapChain) ISwapChain;
typedef VERSIONED(IDirect3DBaseTexture) IBaseTexture;
typedef VERSIONED(IDirect3DTexture) ITexture;
typedef VERSIONED(IDirect3DCubeTexture) ICubeTexture;
typedef VERSIONED(IDirect3DVolumeTexture) IVolumeTexture;
typedef VERSIONED(IDirect3DSurface) ISurface;
typedef VERSIONED(IDirect3DVolume) IVolume;
typedef VERSIONED(IDirect3DVertexBuffer) IVertexBuffer;
typedef VERSIONED(IDirect3DIndexBuffer) IIndexBuffer;
typedef VERSIONED(D3DADAPTER_IDENTIFIER) D3DADAPTER_IDENTIFIER;
typedef VERSIONED(D3DCAPS) D3DCAPS;
typedef VERSIONED(D3DCLIPSTATUS) D3DCLIPSTATUS;
typedef VERSIONED(D3DLIGHT) D3DLIGHT;
typedef VERSIONED(D3DMATERIAL) D3DMATERIAL;
typedef VERSIONED(D3DVIEWPORT) D3DVIEWPORT;

/* Device limits. */
enum {
    MAX_TARGETS = DX_VERSION == 9 ? 4 : 1,
    MAX_BACK_BUFFERS = 3,
    MAX_STREAMS = 16,
    MAX_BLEND_STAGES = 8,
    MAX_CLIP_PLANES = 6,
    MAX_WORLD_MATRICES = 256,
    MAX_TEXTURE_DIMENSION = 16384,
    MAX_VOLUME_DIMENSION = 2048,
    MAX_PRIMITIVES = 1 << 24,
    MAX_POINT_SIZE = 256,
    MAX_VERTEX_FLOATS = 256,
    MAX_SOFTWARE_VERTEX_FLOATS = DX_VERSION == 9 ? 8192 : MAX_VERTEX_FLOATS,
    MAX_PIXEL_FLOATS = DX_VERSION == 9 ? 224 : 8,
    MAX_FLOW_CONSTANTS = 16, /* integer constants; also the number of boolean constants */
    MAX_SOFTWARE_FLOW_CONSTANTS = DX_VERSION == 9 ? 2048 : MAX_FLOW_CONSTANTS,
};

#endif
