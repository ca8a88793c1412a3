/* Cases for both Direct3D 8 and 9. */
#include "client.h"

static const RECT center_rect = {16, 16, 48, 48};

static void clear_is_clipped_to_viewport(void)
{
    EXPECT_OK(device, SetViewport, &(D3DVIEWPORT){8, 8, 16, 16, 0, 1});
    EXPECT_OK(device, Clear, 1, &(D3DRECT){0, 0, 12, TARGET_SIZE}, D3DCLEAR_TARGET, RED, 0, 0);
    EXPECT_OK(device, Clear, 0, &(D3DRECT){0, 0, TARGET_SIZE, TARGET_SIZE}, D3DCLEAR_TARGET, BLUE, 0, 0);
    EXPECT(read_target_pixel(8, 8), RED);
    EXPECT(read_target_pixel(11, 23), RED);
    EXPECT(read_target_pixel(7, 8), BLACK);
    EXPECT(read_target_pixel(12, 8), BLACK);
    EXPECT(read_target_pixel(8, 24), BLACK);
}

static void bound_resource_stays_valid_after_release(void)
{
    ITexture *texture = create_texture(2, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED);
    ISurface *level;
    fill_texture(texture, NULL, 0, GREEN);
    EXPECT_OK(texture, GetSurfaceLevel, 1, &level);
    EXPECT_OK(device, SetTexture, 0, (IBaseTexture *)texture);
    EXPECT(CALL(texture, Release), 1);
    EXPECT(CALL(level, Release), 0);
    draw_quad(0xffffffff);
    EXPECT(read_target_pixel(1, 1), GREEN);
}

static void managed_texture_uploads_only_dirty_region(void)
{
    ITexture *texture = create_texture(1, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED);
    fill_texture(texture, NULL, 0, RED);
    EXPECT(sample_texture(texture, 32, 32), RED);
    fill_texture(texture, NULL, D3DLOCK_NO_DIRTY_UPDATE, GREEN);
    EXPECT(sample_texture(texture, 32, 32), RED);
    EXPECT_OK(texture, AddDirtyRect, &center_rect);
    EXPECT(sample_texture(texture, 16, 47), GREEN);
    EXPECT(sample_texture(texture, 15, 47), RED);
    EXPECT_INVALID_CALL(texture, AddDirtyRect, &(RECT){0, 0, TARGET_SIZE + 1, 1});
    CALL(texture, Release);
}

static void write_after_draw_during_lock_is_uploaded(void)
{
    ITexture *texture = create_texture(1, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED);
    D3DLOCKED_RECT locked;
    EXPECT_OK(texture, LockRect, 0, &locked, NULL, 0);
    EXPECT(sample_texture(texture, 0, 0), BLACK);
    *(D3DCOLOR *)locked.pBits = GREEN;
    EXPECT_OK(texture, UnlockRect, 0);
    EXPECT(sample_texture(texture, 0, 0), GREEN);
    CALL(texture, Release);
}

static void update_texture_copies_dirty_region(void)
{
    ITexture *source = create_texture(1, 0, D3DFMT_A8R8G8B8, D3DPOOL_SYSTEMMEM);
    ITexture *dest = create_texture(1, 0, D3DFMT_A8R8G8B8, D3DPOOL_DEFAULT);
    fill_texture(source, NULL, 0, RED);
    EXPECT_OK(device, UpdateTexture, (IBaseTexture *)source, (IBaseTexture *)dest);
    fill_texture(source, NULL, D3DLOCK_NO_DIRTY_UPDATE, BLUE);
    fill_texture(source, &center_rect, 0, GREEN);
    EXPECT_OK(device, UpdateTexture, (IBaseTexture *)source, (IBaseTexture *)dest);
    EXPECT(sample_texture(dest, 47, 16), GREEN);
    EXPECT(sample_texture(dest, 48, 16), RED);
    EXPECT_INVALID_CALL(device, UpdateTexture, (IBaseTexture *)dest, (IBaseTexture *)source);
    EXPECT_INVALID_CALL(dest, LockRect, 0, &(D3DLOCKED_RECT){0}, NULL, 0);
    CALL(source, Release);
    CALL(dest, Release);
}

static void levels_are_contiguous(void)
{
    ITexture *texture = create_texture(0, 0, D3DFMT_DXT1, D3DPOOL_MANAGED);
    D3DLOCKED_RECT top;
    D3DLOCKED_RECT next;
    EXPECT(CALL(texture, GetLevelCount), 7);
    EXPECT_OK(texture, LockRect, 0, &top, NULL, 0);
    EXPECT_OK(texture, LockRect, 1, &next, &(RECT){4, 4, 8, 8}, 0);
    EXPECT_INVALID_CALL(texture, LockRect, 0, &top, NULL, 0);
    EXPECT(top.Pitch, 16 * 8);
    EXPECT((char *)next.pBits - (char *)top.pBits, 16 * 16 * 8 + 8 * 8 + 8);
    CALL(texture, Release);
}

static void buffer_write_does_not_affect_earlier_draws(void)
{
    IVertexBuffer *buffer = create_vertex_buffer(make_full_quad(RED).vertices, sizeof(struct quad), 0, D3DPOOL_DEFAULT);
    struct quad *quad;
    EXPECT_OK(device, SET_FVF, VERTEX_FVF);
    bind_stream(buffer, sizeof(struct vertex));
    EXPECT_OK(device, DrawPrimitive, D3DPT_TRIANGLESTRIP, 0, 2);
    EXPECT_OK(buffer, Lock, 0, 0, (void *)&quad, 0);
    *quad = make_full_quad(GREEN);
    EXPECT_OK(device, DrawPrimitive, D3DPT_TRIANGLESTRIP, 0, 1);
    EXPECT_OK(buffer, Unlock);
    EXPECT(read_target_pixel(1, 1), GREEN);
    EXPECT(read_target_pixel(62, 62), RED);
    CALL(buffer, Release);
}

static void cached_patch_is_drawn_until_deleted(void)
{
    const D3DRECTPATCH_INFO info = {0, 0, 2, 2, 2, D3DBASIS_BEZIER, 1};
    const float segments[] = {2, 3, 4, 5};
    IVertexBuffer *buffer =
        create_vertex_buffer(make_full_quad(GREEN).vertices, sizeof(struct quad), 0, D3DPOOL_DEFAULT);
    EXPECT_OK(device, SetRenderState, D3DRS_CULLMODE, D3DCULL_NONE);
    EXPECT_OK(device, SET_FVF, VERTEX_FVF);
    bind_stream(buffer, sizeof(struct vertex));
    EXPECT_OK(device, DrawRectPatch, 1, segments, &info);
    EXPECT(read_target_pixel(62, 62), GREEN);
    bind_stream(NULL, 0);
    CALL(buffer, Release);
    clear_targets(BLUE);
    EXPECT_OK(device, DrawRectPatch, 1, NULL, NULL);
    EXPECT(read_target_pixel(62, 62), GREEN);
    clear_targets(BLUE);
    EXPECT_OK(device, DeletePatch, 1);
    EXPECT_OK(device, DrawRectPatch, 1, NULL, NULL);
    EXPECT(read_target_pixel(62, 62), BLUE);
}

/* The normals lean outwards by 45 degrees, so the top edge's midpoint rises from row 32 to row 25.6. */
static void n_patch_bulges_past_its_edge(void)
{
    static const float vertices[3][6] = {{-0.8F, 0, 0.5F, -1, 1}, {0.8F, 0, 0.5F, 1, 1}, {0, -0.8F, 0.5F, 0, 0, -1}};
#if DX_VERSION == 9
    EXPECT_OK(device, SetNPatchMode, 4);
#else
    EXPECT_OK(device, SetRenderState, D3DRS_PATCHSEGMENTS, 0x40800000); /* 4.0F */
#endif
    clear_targets(BLUE);
    EXPECT_OK(device, SetRenderState, D3DRS_LIGHTING, FALSE);
    EXPECT_OK(device, SET_FVF, D3DFVF_XYZ | D3DFVF_NORMAL);
    EXPECT_OK(device, DrawPrimitiveUP, D3DPT_TRIANGLELIST, 1, vertices, sizeof *vertices);
    EXPECT(read_target_pixel(32, 25), BLUE);
    EXPECT(read_target_pixel(32, 26), 0xffffffff);
}

static void user_index_draw_ignores_declared_range(void)
{
    static const DWORD indices[] = {4, 5, 6, 7};
    const struct quad quads[] = {make_full_quad(RED), make_full_quad(GREEN)};
    EXPECT_OK(device, SET_FVF, VERTEX_FVF);
    EXPECT_OK(device, DrawIndexedPrimitiveUP, D3DPT_TRIANGLESTRIP, 0, 1, 2, indices, D3DFMT_INDEX32, quads,
              sizeof(struct vertex));
    EXPECT(read_target_pixel(62, 62), GREEN);
}

static void texture_uses_current_palette(void)
{
    ITexture *texture = create_texture(1, 0, D3DFMT_P8, D3DPOOL_MANAGED);
    PALETTEENTRY entries[256] = {{.peRed = 0xff, .peFlags = 0xff}};
    EXPECT_INVALID_CALL(device, SetCurrentTexturePalette, 0);
    EXPECT_OK(device, SetPaletteEntries, 0, entries);
    entries[0] = (PALETTEENTRY){.peBlue = 0xff, .peFlags = 0xff};
    EXPECT_OK(device, SetPaletteEntries, 7, entries);
    EXPECT_OK(device, SetCurrentTexturePalette, 0);
    EXPECT(sample_texture(texture, 1, 1), RED);
    EXPECT_OK(device, SetCurrentTexturePalette, 7);
    EXPECT(sample_texture(texture, 1, 1), BLUE);
    CALL(texture, Release);
}

static void process_vertices_outputs_screen_positions(void)
{
    static const float position[] = {0.5F, 0.5F, 0.25F};
    IVertexBuffer *source = create_vertex_buffer(position, sizeof position, D3DFVF_XYZ, D3DPOOL_SYSTEMMEM);
    IVertexBuffer *dest =
        create_vertex_buffer(&(struct vertex){0}, sizeof(struct vertex), VERTEX_FVF, D3DPOOL_SYSTEMMEM);
    struct vertex *result;
    EXPECT_OK(device, SET_FVF, D3DFVF_XYZ);
    bind_stream(source, sizeof position);
    EXPECT_INVALID_CALL(device, ProcessVertices, 0, 1, 1, dest ONLY_9(NULL), 0);
    EXPECT_OK(device, ProcessVertices, 0, 0, 1, dest ONLY_9(NULL), 0);
    EXPECT_OK(dest, Lock, 0, 0, (void *)&result, D3DLOCK_READONLY);
    EXPECT(result->x == 48 && result->y == 16 && result->z == 0.25F && result->rhw == 1, true);
    EXPECT(result->color, 0xffffffff);
    CALL(source, Release);
    CALL(dest, Release);
}

static void reset_requires_releasing_default_pool(void)
{
    ITexture *managed = create_texture(1, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED);
    ITexture *unmanaged = create_texture(1, 0, D3DFMT_A8R8G8B8, D3DPOOL_DEFAULT);
    DWORD lighting;
    fill_texture(managed, NULL, 0, BLUE);
    EXPECT(FAILED(CALL(device, Reset, &parameters)), true);
    EXPECT(CALL(device, TestCooperativeLevel), D3DERR_DEVICENOTRESET);
    CALL(unmanaged, Release);
    EXPECT_OK(device, Reset, &parameters);
    EXPECT_OK(device, TestCooperativeLevel);
    EXPECT_OK(device, GetRenderState, D3DRS_LIGHTING, &lighting);
    EXPECT(lighting, TRUE);
    clear_targets(BLACK);
    EXPECT(sample_texture(managed, 1, 1), BLUE);
    CALL(managed, Release);
}

static void stencil_clear_requires_stencil_format(void)
{
    parameters.AutoDepthStencilFormat = D3DFMT_D16;
    EXPECT_OK(device, Reset, &parameters);
    EXPECT_OK(device, Clear, 0, NULL, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER, BLUE, 1, 0);
    EXPECT_INVALID_CALL(device, Clear, 0, NULL, D3DCLEAR_TARGET | D3DCLEAR_STENCIL, RED, 1, 0);
    EXPECT(read_target_pixel(1, 1), BLUE);
}

static HWND create_bordered_window(void)
{
    return CreateWindowA("static", "framed", WS_OVERLAPPEDWINDOW, 0, 0, 200, 200, NULL, NULL, NULL, NULL);
}

static bool has_caption(HWND window)
{
    return GetWindowLongA(window, GWL_STYLE) & WS_CAPTION;
}

static D3DPRESENT_PARAMETERS make_full_screen_parameters(HWND window)
{
    return (D3DPRESENT_PARAMETERS){640, 480, D3DFMT_X8R8G8B8, .SwapEffect = D3DSWAPEFFECT_DISCARD,
                                   .hDeviceWindow = window};
}

static void leaving_full_screen_restores_window_style(void)
{
    HWND windows[] = {create_bordered_window(), create_bordered_window()};
    for (size_t i = 0; i < ARRAYSIZE(windows); i++) {
        D3DPRESENT_PARAMETERS full_screen = make_full_screen_parameters(windows[i]);
        EXPECT_OK(device, Reset, &full_screen);
        EXPECT(has_caption(windows[i]), false);
        EXPECT(has_caption(windows[1 - i]), true);
    }
    EXPECT_OK(device, Reset, &parameters);
    EXPECT(has_caption(windows[1]), true);
    DestroyWindow(windows[0]);
    DestroyWindow(windows[1]);
}

static IDevice *reentered_device;
static ULONG observed_ref_count;

static LRESULT CALLBACK reenter_device(HWND window, UINT message, WPARAM w, LPARAM l)
{
    if (message == WM_STYLECHANGED) {
        CALL(reentered_device, AddRef);
        observed_ref_count = CALL(reentered_device, Release);
    }
    return DefWindowProcA(window, message, w, l);
}

static void window_procedure_can_use_device_during_release(void)
{
    IDirect3D *adapter;
    HWND window = create_bordered_window();
    D3DPRESENT_PARAMETERS full_screen = make_full_screen_parameters(window);
    EXPECT_OK(device, GetDirect3D, &adapter);
    EXPECT_OK(adapter, CreateDevice, 0, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING, &full_screen,
              &reentered_device);
    observed_ref_count = 0;
    SetWindowLongPtrA(window, GWLP_WNDPROC, (LONG_PTR)reenter_device);
    EXPECT(CALL(reentered_device, Release), 0);
    EXPECT(observed_ref_count, 1);
    DestroyWindow(window);
    CALL(adapter, Release);
}

static void present_displays_and_rotates_buffers(void)
{
    parameters.BackBufferCount = 2;
    EXPECT_OK(device, Reset, &parameters);
    clear_targets(RED);
    EXPECT_OK(device, Present, NULL, NULL, NULL, NULL);
    clear_targets(GREEN);
    EXPECT_OK(device, Present, NULL, NULL, NULL, NULL);
    EXPECT(read_target_pixel(1, 1), RED);
    HWND window = FindWindowA("static", "client");
    HDC dc = GetDC(window);
    EXPECT(GetPixel(dc, 1, 1), RGB(0, 255, 0));
    ReleaseDC(window, dc);
}

static void empty_depth_range_is_widened_by_one_thousandth(void)
{
    static const float far_triangle[][3] = {{-1, -1, 1}, {-1, 3, 1}, {3, -1, 1}};
    EXPECT_OK(device, Clear, 0, NULL, D3DCLEAR_ZBUFFER, 0, 0.5009F, 0);
    EXPECT_OK(device, Clear, 1, &(D3DRECT){0, 0, 8, 8}, D3DCLEAR_ZBUFFER, 0, 0.5011F, 0);
    EXPECT_OK(device, SetViewport, &(D3DVIEWPORT){0, 0, TARGET_SIZE, TARGET_SIZE, 0.5F, 0});
    EXPECT_OK(device, SET_FVF, D3DFVF_XYZ);
    EXPECT_OK(device, DrawPrimitiveUP, D3DPT_TRIANGLELIST, 1, far_triangle, sizeof *far_triangle);
    EXPECT(read_target_pixel(4, 4), 0xffffffff);
    EXPECT(read_target_pixel(12, 12), BLACK);
}

static void zero_length_vertex_fog_outputs_fog_color(void)
{
    static const float near_triangle[][3] = {{-1, -1, 0.25F}, {-1, 3, 0.25F}, {3, -1, 0.25F}};
    const DWORD half = 0x3f000000;
    const DWORD one = 0x3f800000;
    EXPECT_OK(device, SetRenderState, D3DRS_FOGENABLE, TRUE);
    EXPECT_OK(device, SetRenderState, D3DRS_FOGCOLOR, RED);
    EXPECT_OK(device, SetRenderState, D3DRS_FOGVERTEXMODE, D3DFOG_LINEAR);
    EXPECT_OK(device, SetRenderState, D3DRS_FOGSTART, half);
    EXPECT_OK(device, SetRenderState, D3DRS_FOGEND, half);
    EXPECT_OK(device, SET_FVF, D3DFVF_XYZ);
    EXPECT_OK(device, DrawPrimitiveUP, D3DPT_TRIANGLELIST, 1, near_triangle, sizeof *near_triangle);
    EXPECT(read_target_pixel(4, 4), RED);
    EXPECT_OK(device, SetRenderState, D3DRS_FOGEND, one);
    EXPECT_OK(device, DrawPrimitiveUP, D3DPT_TRIANGLELIST, 1, near_triangle, sizeof *near_triangle);
    EXPECT(read_target_pixel(4, 4), 0xffffffff);
}

static void new_buffer_is_uploaded_completely(void)
{
    IVertexBuffer *buffer;
    struct quad *quad;
    EXPECT_OK(device, CreateVertexBuffer, sizeof *quad, 0, 0, D3DPOOL_MANAGED, &buffer ONLY_9(NULL));
    EXPECT_OK(buffer, Lock, 0, 4, (void *)&quad, 0);
    *quad = make_full_quad(BLUE);
    EXPECT_OK(buffer, Unlock);
    EXPECT_OK(device, SET_FVF, VERTEX_FVF);
    bind_stream(buffer, sizeof(struct vertex));
    EXPECT_OK(device, DrawPrimitive, D3DPT_TRIANGLESTRIP, 0, 2);
    EXPECT(read_target_pixel(62, 62), BLUE);
    CALL(buffer, Release);
}

static void dynamic_buffer_supports_nooverwrite_and_discard(void)
{
    static const struct {
        DWORD flags;
        UINT slot;
        D3DCOLOR color;
    } steps[] = {{D3DLOCK_DISCARD, 0, RED},
                 {D3DLOCK_NOOVERWRITE, 1, GREEN},
                 {D3DLOCK_DISCARD, 0, BLUE},
                 {D3DLOCK_NOOVERWRITE, 1, RED}};
    IVertexBuffer *buffer;
    struct quad *quad;
    EXPECT_OK(device, CreateVertexBuffer, 2 * sizeof *quad, D3DUSAGE_DYNAMIC, 0, D3DPOOL_DEFAULT, &buffer ONLY_9(NULL));
    EXPECT_OK(device, SET_FVF, VERTEX_FVF);
    bind_stream(buffer, sizeof(struct vertex));
    for (UINT i = 0; i < ARRAYSIZE(steps); i++) {
        EXPECT_OK(buffer, Lock, steps[i].slot * sizeof *quad, sizeof *quad, (void *)&quad, steps[i].flags);
        *quad = make_full_quad(steps[i].color);
        EXPECT_OK(buffer, Unlock);
        EXPECT_OK(device, SetViewport, &(D3DVIEWPORT){i, 0, 1, 1, 0, 1});
        EXPECT_OK(device, DrawPrimitive, D3DPT_TRIANGLESTRIP, 4 * steps[i].slot, 2);
    }
    for (int i = 0; i < (int)ARRAYSIZE(steps); i++)
        EXPECT(read_target_pixel(i, 0), steps[i].color);
    CALL(buffer, Release);
}

static void write_outside_locked_range_is_uploaded_unless_managed(void)
{
    enum { QUAD_COUNT = 100, LAST_QUAD = QUAD_COUNT - 1 };
    static const struct {
        D3DPOOL pool;
        DWORD usage, lock_flags;
        UINT locked_index, written_index;
        D3DCOLOR expected;
    } cases[] = {{D3DPOOL_DEFAULT, 0, 0, 0, LAST_QUAD, GREEN},
                 {D3DPOOL_SYSTEMMEM, 0, 0, LAST_QUAD, 0, GREEN},
                 {D3DPOOL_DEFAULT, D3DUSAGE_DYNAMIC, D3DLOCK_NOOVERWRITE, 0, 1, GREEN},
                 {D3DPOOL_DEFAULT, D3DUSAGE_DYNAMIC, D3DLOCK_NOOVERWRITE, LAST_QUAD, LAST_QUAD - 1, GREEN},
                 {D3DPOOL_MANAGED, 0, 0, 0, 1, RED}};
    EXPECT_OK(device, SET_FVF, VERTEX_FVF);
    for (UINT i = 0; i < ARRAYSIZE(cases); i++) {
        IVertexBuffer *buffer;
        struct quad *quads;
        EXPECT_OK(device, CreateVertexBuffer, QUAD_COUNT * sizeof *quads, cases[i].usage, 0, cases[i].pool,
                  &buffer ONLY_9(NULL));
        bind_stream(buffer, sizeof(struct vertex));
        EXPECT_OK(buffer, Lock, 0, 0, (void *)&quads, 0);
        quads[cases[i].written_index] = make_full_quad(RED);
        EXPECT_OK(buffer, Unlock);
        EXPECT_OK(device, DrawPrimitive, D3DPT_TRIANGLESTRIP, 4 * cases[i].written_index, 2);
        EXPECT(read_target_pixel(1, 1), RED);

        EXPECT_OK(buffer, Lock, cases[i].locked_index * sizeof *quads, 4, (void *)&quads, cases[i].lock_flags);
        quads -= cases[i].locked_index;
        quads[cases[i].written_index] = make_full_quad(GREEN);
        EXPECT_OK(buffer, Unlock);
        EXPECT_OK(device, DrawPrimitive, D3DPT_TRIANGLESTRIP, 4 * cases[i].written_index, 2);
        EXPECT(read_target_pixel(1, 1), cases[i].expected);
        CALL(buffer, Release);
    }
}

static void invalid_arguments_are_rejected(void)
{
    ITexture *texture;
    EXPECT_INVALID_CALL(device, CreateTexture, 0, 4, 1, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED, &texture ONLY_9(NULL));
    EXPECT_INVALID_CALL(device, CreateTexture, 4, 16385, 1, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED, &texture ONLY_9(NULL));
    EXPECT_INVALID_CALL(device, CreateTexture, 4, 4, 4, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED, &texture ONLY_9(NULL));
    EXPECT_INVALID_CALL(device, CreateTexture, 4, 4, 1, 0, D3DFMT_UNKNOWN, D3DPOOL_MANAGED, &texture ONLY_9(NULL));
    EXPECT_INVALID_CALL(device, CreateTexture, 4, 4, 1, D3DUSAGE_RENDERTARGET, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED,
                        &texture ONLY_9(NULL));
    EXPECT_INVALID_CALL(device, DrawPrimitive, D3DPT_TRIANGLELIST, 0, 1);
    EXPECT_INVALID_CALL(device, EndScene);
    EXPECT_INVALID_CALL(device, GetLight, 3, &(D3DLIGHT){0});
    EXPECT_INVALID_CALL(device, SetMaterial, NULL);
    EXPECT_INVALID_CALL(device, SetStreamSource, 16, NULL ONLY_9(0), 0);
}

const struct test_case shared_cases[] = {
    CASE(clear_is_clipped_to_viewport),
    CASE(bound_resource_stays_valid_after_release),
    CASE(managed_texture_uploads_only_dirty_region),
    CASE(write_after_draw_during_lock_is_uploaded),
    CASE(update_texture_copies_dirty_region),
    CASE(levels_are_contiguous),
    CASE(buffer_write_does_not_affect_earlier_draws),
    CASE(cached_patch_is_drawn_until_deleted),
    CASE(n_patch_bulges_past_its_edge),
    CASE(user_index_draw_ignores_declared_range),
    CASE(texture_uses_current_palette),
    CASE(process_vertices_outputs_screen_positions),
    CASE(reset_requires_releasing_default_pool),
    CASE(stencil_clear_requires_stencil_format),
    CASE(leaving_full_screen_restores_window_style),
    CASE(window_procedure_can_use_device_during_release),
    CASE(present_displays_and_rotates_buffers),
    CASE(empty_depth_range_is_widened_by_one_thousandth),
    CASE(zero_length_vertex_fog_outputs_fog_color),
    CASE(new_buffer_is_uploaded_completely),
    CASE(dynamic_buffer_supports_nooverwrite_and_discard),
    CASE(write_outside_locked_range_is_uploaded_unless_managed),
    CASE(invalid_arguments_are_rejected),
    {0},
};
