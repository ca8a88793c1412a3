/* A Direct3D program that tests the DLL in its directory. It is compiled for each Direct3D version. */
#ifndef TESTS_FRONTENDS_D3D_CLIENT_H
#define TESTS_FRONTENDS_D3D_CLIENT_H

#include "device/version.h"

enum { TARGET_SIZE = 64 };

#define RED 0xffff0000
#define GREEN 0xff00ff00
#define BLUE 0xff0000ff
#define BLACK 0xff000000

#define CALL(object, method, ...) (object)->lpVtbl->method(object, ##__VA_ARGS__)
#define EXPECT(actual, expected) expect_equal((DWORD)(actual), (DWORD)(expected), #actual, __FILE__, __LINE__)
#define EXPECT_OK(object, method, ...) EXPECT(CALL(object, method, ##__VA_ARGS__), D3D_OK)
#define EXPECT_INVALID_CALL(object, method, ...) EXPECT(CALL(object, method, ##__VA_ARGS__), D3DERR_INVALIDCALL)

#if DX_VERSION == 9
#define ONLY_9(...) , __VA_ARGS__
#define SET_FVF SetFVF
#else
#define ONLY_9(...)
#define SET_FVF SetVertexShader
#endif

struct vertex {
    float x, y, z, rhw;
    D3DCOLOR color;
    float u, v;
};

#define VERTEX_FVF (D3DFVF_XYZRHW | D3DFVF_DIFFUSE | D3DFVF_TEX1)

struct quad {
    struct vertex vertices[4];
};

/* Each case gets a new device, TARGET_SIZE pixels square with a depth buffer, and must release every object it
 * creates. */
extern IDevice *device;
extern D3DPRESENT_PARAMETERS parameters;

struct test_case {
    const char *name;
    void (*run)(void);
};

/* clang-format off */
#define CASE(function) {#function, function}
/* clang-format on */

/* Each list ends with an empty case. */
extern const struct test_case shared_cases[], version_cases[];

/* Fails the current case if `actual` differs from `expected`, and prints `expression`, `file` and `line`. */
void expect_equal(DWORD actual, DWORD expected, const char *expression, const char *file, int line);

/* Returns a strip of `color` that covers the target, with one texel per pixel of a TARGET_SIZE texture. */
struct quad make_full_quad(D3DCOLOR color);
/* Draws a quad of `color` over the whole target. */
void draw_quad(D3DCOLOR color);
/* Clears the target to `color`, depth to 1 and stencil to 0. */
void clear_targets(D3DCOLOR color);
/* Returns pixel (`x`, `y`) of the render target, with alpha 0xff. */
D3DCOLOR read_target_pixel(int x, int y);
/* Draws `texture` over the whole target, and returns pixel (`x`, `y`). */
D3DCOLOR sample_texture(ITexture *texture, int x, int y);

/* Creates a texture of TARGET_SIZE x TARGET_SIZE, which the caller releases. */
ITexture *create_texture(UINT levels, DWORD usage, D3DFORMAT format, D3DPOOL pool);
/* Locks `rect` (NULL for all) of level 0 of the 32-bit `texture` with `flags`, and fills it with `color`. */
void fill_texture(ITexture *texture, const RECT *rect, DWORD flags, D3DCOLOR color);
/* Creates a vertex buffer with a copy of `bytes` bytes of `vertices`, which the caller releases. */
IVertexBuffer *create_vertex_buffer(const void *vertices, UINT bytes, DWORD fvf, D3DPOOL pool);
/* Binds `buffer` to stream 0 with a `stride` in bytes. */
void bind_stream(IVertexBuffer *buffer, UINT stride);
/* Returns back buffer `index`, which the caller releases. */
ISurface *get_back_buffer(UINT index);

/* Presents `frame_count` frames that use buffers, user memory and a changing texture, for the recording tests. Presses
 * F9 in each frame whose bit is set in `key_press_mask`. */
void render_scene(int frame_count, unsigned key_press_mask);

#endif
