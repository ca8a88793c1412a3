/* usage: client            runs every case
 *        client leaks      runs every case three times, and fails if the heap keeps growing
 *        client scene N    presents N frames
 *        client keys N     presents N frames, pressing F9 in frames 1, 3, 5 and 6
 *        client crash N    presents N frames, then terminates without cleanup
 *        client reload N   presents N frames on each of three devices: two with a reload of the DLL between them, and
 *                          one from copy.dll
 *        client wait N     presents N frames, prints "ready", and presents N more after a line on stdin
 *        client locked N   presents N frames while locked.dp2 is open without FILE_SHARE_DELETE */
#include "client.h"

#include <malloc.h>
#include <stdio.h>

IDevice *device;
D3DPRESENT_PARAMETERS parameters;
static bool case_failed;

void expect_equal(DWORD actual, DWORD expected, const char *expression, const char *file, int line)
{
    if (actual == expected)
        return;
    printf("%s:%d: %s is %#lx; expected %#lx\n", file, line, expression, actual, expected);
    case_failed = true;
}

struct quad make_full_quad(D3DCOLOR color)
{
    const float low = -0.5F;
    const float high = TARGET_SIZE - 0.5F;
    return (struct quad){{{low, low, 0.5F, 1, color, 0, 0},
                          {high, low, 0.5F, 1, color, 1, 0},
                          {low, high, 0.5F, 1, color, 0, 1},
                          {high, high, 0.5F, 1, color, 1, 1}}};
}

void draw_quad(D3DCOLOR color)
{
    EXPECT_OK(device, SET_FVF, VERTEX_FVF);
    EXPECT_OK(device, DrawPrimitiveUP, D3DPT_TRIANGLESTRIP, 2, make_full_quad(color).vertices, sizeof(struct vertex));
}

void clear_targets(D3DCOLOR color)
{
    EXPECT_OK(device, Clear, 0, NULL, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER | D3DCLEAR_STENCIL, color, 1, 0);
}

D3DCOLOR read_target_pixel(int x, int y)
{
    ISurface *target;
    ISurface *copy;
    D3DLOCKED_RECT locked;
#if DX_VERSION == 9
    EXPECT_OK(device, GetRenderTarget, 0, &target);
    EXPECT_OK(device, CreateOffscreenPlainSurface, TARGET_SIZE, TARGET_SIZE, D3DFMT_A8R8G8B8, D3DPOOL_SYSTEMMEM, &copy,
              NULL);
    EXPECT_OK(device, GetRenderTargetData, target, copy);
#else
    EXPECT_OK(device, GetRenderTarget, &target);
    EXPECT_OK(device, CreateImageSurface, TARGET_SIZE, TARGET_SIZE, D3DFMT_A8R8G8B8, &copy);
    EXPECT_OK(device, CopyRects, target, NULL, 0, copy, NULL);
#endif
    EXPECT_OK(copy, LockRect, &locked, &(RECT){x, y, x + 1, y + 1}, D3DLOCK_READONLY);
    D3DCOLOR color = *(D3DCOLOR *)locked.pBits;
    EXPECT_OK(copy, UnlockRect);
    CALL(copy, Release);
    CALL(target, Release);
    return color | BLACK;
}

D3DCOLOR sample_texture(ITexture *texture, int x, int y)
{
    EXPECT_OK(device, SetTexture, 0, (IBaseTexture *)texture);
    draw_quad(0xffffffff);
    EXPECT_OK(device, SetTexture, 0, NULL);
    return read_target_pixel(x, y);
}

ITexture *create_texture(UINT levels, DWORD usage, D3DFORMAT format, D3DPOOL pool)
{
    ITexture *texture;
    EXPECT_OK(device, CreateTexture, TARGET_SIZE, TARGET_SIZE, levels, usage, format, pool, &texture ONLY_9(NULL));
    return texture;
}

void fill_texture(ITexture *texture, const RECT *rect, DWORD flags, D3DCOLOR color)
{
    D3DLOCKED_RECT locked;
    EXPECT_OK(texture, LockRect, 0, &locked, rect, flags);
    for (ptrdiff_t y = 0; y < (rect ? rect->bottom - rect->top : TARGET_SIZE); y++)
        for (int x = 0; x < (rect ? rect->right - rect->left : TARGET_SIZE); x++)
            ((D3DCOLOR *)((char *)locked.pBits + y * locked.Pitch))[x] = color;
    EXPECT_OK(texture, UnlockRect, 0);
}

IVertexBuffer *create_vertex_buffer(const void *vertices, UINT bytes, DWORD fvf, D3DPOOL pool)
{
    IVertexBuffer *buffer;
    void *memory;
    EXPECT_OK(device, CreateVertexBuffer, bytes, 0, fvf, pool, &buffer ONLY_9(NULL));
    EXPECT_OK(buffer, Lock, 0, 0, (void *)&memory, 0);
    memcpy(memory, vertices, bytes);
    EXPECT_OK(buffer, Unlock);
    return buffer;
}

void bind_stream(IVertexBuffer *buffer, UINT stride)
{
    EXPECT_OK(device, SetStreamSource, 0, buffer ONLY_9(0), stride);
}

ISurface *get_back_buffer(UINT index)
{
    ISurface *surface;
#if DX_VERSION == 9
    EXPECT_OK(device, GetBackBuffer, 0, index, D3DBACKBUFFER_TYPE_MONO, &surface);
#else
    EXPECT_OK(device, GetBackBuffer, index, D3DBACKBUFFER_TYPE_MONO, &surface);
#endif
    return surface;
}

static void create_device(IDirect3D *adapter, HWND window)
{
    parameters = (D3DPRESENT_PARAMETERS){.BackBufferFormat = D3DFMT_A8R8G8B8,
                                         .SwapEffect = D3DSWAPEFFECT_DISCARD,
                                         .Windowed = TRUE,
                                         .EnableAutoDepthStencil = TRUE,
                                         .AutoDepthStencilFormat = D3DFMT_D24S8};
    EXPECT_OK(adapter, CreateDevice, 0, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING, &parameters,
              &device);
    EXPECT_OK(device, SetRenderState, D3DRS_LIGHTING, FALSE);
    clear_targets(BLACK);
}

static int run_cases(IDirect3D *adapter, HWND window, const struct test_case *cases)
{
    int failure_count = 0;
    for (; cases->name; cases++) {
        case_failed = false;
        create_device(adapter, window);
        cases->run();
        EXPECT(CALL(device, Release), 0);
        printf("%s d3d%d %s\n", case_failed ? "FAIL" : "ok", DX_VERSION, cases->name);
        fflush(stdout);
        failure_count += case_failed;
    }
    return failure_count;
}

static int run_all_cases(IDirect3D *adapter, HWND window)
{
    return run_cases(adapter, window, shared_cases) + run_cases(adapter, window, version_cases);
}

/* The DLL and the client allocate from the same C runtime heap. */
static DWORD count_heap_blocks(void)
{
    DWORD block_count = 0;
    for (_HEAPINFO entry = {0}; _heapwalk(&entry) == _HEAPOK;)
        block_count += entry._useflag == _USEDENTRY;
    return block_count;
}

/* The first iterations fill the driver's caches, which outlive a device. */
static bool has_leaks(IDirect3D *adapter, HWND window)
{
    DWORD block_counts[3];
    for (size_t iteration = 0; iteration < ARRAYSIZE(block_counts); iteration++) {
        run_all_cases(adapter, window);
        block_counts[iteration] = count_heap_blocks();
        printf("%lu blocks are in use\n", block_counts[iteration]);
    }
    return !block_counts[1] || block_counts[2] > block_counts[1];
}

static IDirect3D *load_direct3d(const char *file_name)
{
    union {
        FARPROC address;
        IDirect3D *(WINAPI *create)(UINT sdk_version);
    } entry = {GetProcAddress(LoadLibraryA(file_name), DX_VERSION == 9 ? "Direct3DCreate9" : "Direct3DCreate8")};
    return entry.address ? entry.create(D3D_SDK_VERSION) : NULL;
}

static void render_scene_on_new_device(IDirect3D *adapter, HWND window, int frame_count)
{
    EXPECT(CALL(device, Release), 0);
    create_device(adapter, window);
    render_scene(frame_count, 0);
}

int main(int argc, char **argv)
{
    HWND window = CreateWindowA("static", "client", WS_POPUP | WS_VISIBLE, 8, 16, TARGET_SIZE, TARGET_SIZE, NULL, NULL,
                                NULL, NULL);
    IDirect3D *adapter = load_direct3d(DLL_NAME);
    D3DADAPTER_IDENTIFIER identifier;
    if (!adapter || FAILED(CALL(adapter, GetAdapterIdentifier, 0, 0, &identifier)) ||
        strcmp(identifier.Description, "dp2emu") != 0) {
        puts("the DLL that was loaded is not dp2emu's");
        return 2;
    }
    if (argc == 1)
        return run_all_cases(adapter, window) > 0;
    if (argc == 2)
        return has_leaks(adapter, window);
    int frame_count = (int)strtol(argv[2], NULL, 10);
    if (!strcmp(argv[1], "locked"))
        EXPECT(CreateFileA("locked.dp2", GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL) !=
                   INVALID_HANDLE_VALUE,
               true);
    create_device(adapter, window);
    render_scene(frame_count, strcmp(argv[1], "keys") ? 0 : 0x6a);
    if (!strcmp(argv[1], "reload")) {
        FreeLibrary(GetModuleHandleA(DLL_NAME));
        render_scene_on_new_device(load_direct3d(DLL_NAME), window, frame_count);
        render_scene_on_new_device(load_direct3d("copy.dll"), window, frame_count);
    }
    if (!strcmp(argv[1], "wait")) {
        puts("ready");
        fflush(stdout);
        getchar();
        render_scene(frame_count, 0);
    }
    if (!strcmp(argv[1], "crash"))
        TerminateProcess(GetCurrentProcess(), 0);
    EXPECT(CALL(device, Release), 0);
    return case_failed;
}
