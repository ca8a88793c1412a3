#include "client.h"

static void recorded_state_block_applies_only_recorded_states(void)
{
    IDirect3DStateBlock9 *block;
    DWORD value;
    EXPECT_OK(device, BeginStateBlock);
    EXPECT_OK(device, SetRenderState, D3DRS_COLORWRITEENABLE, D3DCOLORWRITEENABLE_BLUE);
    EXPECT_OK(device, EndStateBlock, &block);
    draw_quad(RED);
    EXPECT(read_target_pixel(1, 1), RED);
    EXPECT_OK(device, SetRenderState, D3DRS_FOGCOLOR, 7);
    EXPECT_OK(block, Apply);
    draw_quad(0xffffffff);
    EXPECT(read_target_pixel(1, 1), RED | BLUE);
    EXPECT_OK(device, GetRenderState, D3DRS_FOGCOLOR, &value);
    EXPECT(value, 7);
    CALL(block, Release);
}

static void predefined_state_block_references_textures(void)
{
    IDirect3DStateBlock9 *block;
    ITexture *texture = create_texture(1, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED);
    fill_texture(texture, NULL, 0, BLUE);
    EXPECT_OK(device, CreateStateBlock, D3DSBT_ALL, &block);
    EXPECT_OK(device, SetTexture, 0, (IBaseTexture *)texture);
    EXPECT_OK(block, Capture);
    EXPECT_OK(device, SetTexture, 0, NULL);
    CALL(texture, Release);
    EXPECT_OK(block, Apply);
    CALL(block, Release);
    draw_quad(0xffffffff);
    EXPECT(read_target_pixel(1, 1), BLUE);
}

static void an_occlusion_query_counts_pixels(void)
{
    IDirect3DQuery9 *query;
    DWORD pixel_count;
    EXPECT_OK(device, CreateQuery, D3DQUERYTYPE_OCCLUSION, &query);
    EXPECT_OK(device, SetRenderState, D3DRS_SCISSORTESTENABLE, TRUE);
    EXPECT_OK(device, SetScissorRect, &(RECT){1, 1, 11, 4});
    EXPECT_OK(query, Issue, D3DISSUE_BEGIN);
    draw_quad(RED);
    EXPECT(CALL(query, GetData, &pixel_count, sizeof pixel_count, 0), S_FALSE);
    EXPECT_OK(query, Issue, D3DISSUE_END);
    EXPECT_OK(query, GetData, &pixel_count, sizeof pixel_count, D3DGETDATA_FLUSH);
    EXPECT(pixel_count, 30);
    CALL(query, Release);
}

static void gdi_draws_on_a_surface(void)
{
    ISurface *surface;
    ISurface *target = get_back_buffer(0);
    HDC dc;
    EXPECT_OK(device, CreateOffscreenPlainSurface, TARGET_SIZE / 2, TARGET_SIZE / 2, D3DFMT_R5G6B5, D3DPOOL_DEFAULT,
              &surface, NULL);
    EXPECT_OK(device, ColorFill, surface, NULL, BLUE);
    EXPECT_OK(surface, GetDC, &dc);
    EXPECT(GetPixel(dc, 0, 0), RGB(0, 0, 255));
    SetPixel(dc, 1, 2, RGB(255, 0, 0));
    EXPECT_INVALID_CALL(surface, LockRect, &(D3DLOCKED_RECT){0}, NULL, 0);
    EXPECT_OK(surface, ReleaseDC, dc);
    EXPECT_OK(device, StretchRect, surface, NULL, target, NULL, D3DTEXF_POINT);
    EXPECT(read_target_pixel(3, 5), RED);
    EXPECT(read_target_pixel(4, 5), BLUE);
    EXPECT_INVALID_CALL(device, StretchRect, target, NULL, surface, NULL, D3DTEXF_POINT);
    CALL(surface, Release);
    CALL(target, Release);
}

static void rendering_to_top_level_regenerates_mipmaps(void)
{
    ITexture *texture =
        create_texture(0, D3DUSAGE_AUTOGENMIPMAP | D3DUSAGE_RENDERTARGET, D3DFMT_A8R8G8B8, D3DPOOL_DEFAULT);
    ISurface *target = get_back_buffer(0);
    ISurface *top;
    EXPECT(CALL(texture, GetLevelCount), 1);
    EXPECT_OK(texture, GetSurfaceLevel, 0, &top);
    EXPECT_OK(device, SetRenderTarget, 0, top);
    draw_quad(GREEN);
    EXPECT_OK(device, SetRenderTarget, 0, target);
    EXPECT_OK(device, SetSamplerState, 0, D3DSAMP_MIPFILTER, D3DTEXF_POINT);
    EXPECT_OK(device, SetSamplerState, 0, D3DSAMP_MAXMIPLEVEL, 3);
    EXPECT(sample_texture(texture, 1, 1), GREEN);
    CALL(top, Release);
    CALL(texture, Release);
    CALL(target, Release);
}

static void luminance_target_stores_red(void)
{
    static const D3DFORMAT formats[] = {D3DFMT_L8, D3DFMT_A8L8, D3DFMT_L16};
    ISurface *target = get_back_buffer(0);
    for (UINT i = 0; i < ARRAYSIZE(formats); i++) {
        ITexture *texture = create_texture(1, D3DUSAGE_RENDERTARGET, formats[i], D3DPOOL_DEFAULT);
        ISurface *top;
        EXPECT_OK(texture, GetSurfaceLevel, 0, &top);
        EXPECT_OK(device, SetTexture, 0, NULL);
        EXPECT_OK(device, SetRenderTarget, 0, top);
        draw_quad(0xff4080c0);
        EXPECT_OK(device, SetRenderTarget, 0, target);
        EXPECT(sample_texture(texture, 1, 1), 0xff404040);
        CALL(top, Release);
        CALL(texture, Release);
    }
    CALL(target, Release);
}

static void front_buffer_data_is_at_window_position(void)
{
    ISurface *screen;
    D3DLOCKED_RECT locked;
    clear_targets(BLUE);
    EXPECT_OK(device, Present, NULL, NULL, NULL, NULL);
    EXPECT_OK(device, CreateOffscreenPlainSurface, 640, 480, D3DFMT_A8R8G8B8, D3DPOOL_SYSTEMMEM, &screen, NULL);
    EXPECT_OK(device, GetFrontBufferData, 0, screen);
    EXPECT_OK(screen, LockRect, &locked, &(RECT){7, 16, 9, 17}, D3DLOCK_READONLY);
    EXPECT(((D3DCOLOR *)locked.pBits)[0], 0);
    EXPECT(((D3DCOLOR *)locked.pBits)[1], BLUE);
    CALL(screen, Release);
}

static void a_pixel_shader_reads_its_constants(void)
{
    /* ps_2_0; mov oC0, c3 */
    static const DWORD code[] = {0xffff0200, 0x02000001, 0x800f0800, 0xa0e40003, 0x0000ffff};
    IDirect3DPixelShader9 *shader;
    IDirect3DVertexShader9 *vertex_shader;
    EXPECT_INVALID_CALL(device, CreateVertexShader, code, &vertex_shader);
    EXPECT_OK(device, CreatePixelShader, code, &shader);
    EXPECT_OK(device, SetPixelShader, shader);
    CALL(shader, Release);
    EXPECT_OK(device, SetPixelShaderConstantF, 3, (const float[]){0, 1, 0, 1}, 1);
    EXPECT_INVALID_CALL(device, SetPixelShaderConstantF, 224, (const float[4]){0}, 1);
    draw_quad(RED);
    EXPECT(read_target_pixel(1, 1), GREEN);
}

static void format_conversion_requires_rgb_or_identical_target(void)
{
    static const struct {
        D3DFORMAT source, target;
        HRESULT expected;
    } cases[] = {{D3DFMT_UYVY, D3DFMT_X1R5G5B5, D3D_OK},
                 {D3DFMT_A8R8G8B8, D3DFMT_A16B16G16R16F, D3D_OK},
                 {D3DFMT_INDEX16, D3DFMT_INDEX16, D3D_OK},
                 {D3DFMT_INDEX16, D3DFMT_A8R8G8B8, D3DERR_NOTAVAILABLE},
                 {D3DFMT_A8R8G8B8, D3DFMT_A8, D3DERR_NOTAVAILABLE},
                 {D3DFMT_G32R32F, D3DFMT_G16R16F, D3DERR_NOTAVAILABLE}};
    IDirect3D9 *direct3d;
    EXPECT_OK(device, GetDirect3D, &direct3d);
    for (UINT i = 0; i < ARRAYSIZE(cases); i++)
        EXPECT(CALL(direct3d, CheckDeviceFormatConversion, 0, D3DDEVTYPE_HAL, cases[i].source, cases[i].target),
               cases[i].expected);
    CALL(direct3d, Release);
}

static void srgb_read_query_matches_sampler(void)
{
    static const struct {
        D3DFORMAT format;
        HRESULT expected;
    } cases[] = {{D3DFMT_R5G6B5, D3D_OK},
                 {D3DFMT_X1R5G5B5, D3D_OK},
                 {D3DFMT_DXT1, D3D_OK},
                 {D3DFMT_A4R4G4B4, D3DERR_NOTAVAILABLE},
                 {D3DFMT_R32F, D3DERR_NOTAVAILABLE}};
    IDirect3D9 *direct3d;
    EXPECT_OK(device, GetDirect3D, &direct3d);
    for (UINT i = 0; i < ARRAYSIZE(cases); i++)
        EXPECT(CALL(direct3d, CheckDeviceFormat, 0, D3DDEVTYPE_HAL, D3DFMT_X8R8G8B8, D3DUSAGE_QUERY_SRGBREAD,
                    D3DRTYPE_TEXTURE, cases[i].format),
               cases[i].expected);
    CALL(direct3d, Release);
}

static void adapter_reports_depth_bounds_and_eight_samples(void)
{
    IDirect3D9 *direct3d;
    DWORD level_count;
    EXPECT_OK(device, GetDirect3D, &direct3d);
    EXPECT_OK(direct3d, CheckDeviceFormat, 0, D3DDEVTYPE_HAL, D3DFMT_X8R8G8B8, 0, D3DRTYPE_SURFACE,
              MAKEFOURCC('N', 'V', 'D', 'B'));
    EXPECT_OK(direct3d, CheckDeviceMultiSampleType, 0, D3DDEVTYPE_HAL, D3DFMT_X8R8G8B8, TRUE, D3DMULTISAMPLE_8_SAMPLES,
              &level_count);
    EXPECT(level_count, 1);
    EXPECT_OK(direct3d, CheckDeviceMultiSampleType, 0, D3DDEVTYPE_HAL, D3DFMT_X8R8G8B8, TRUE,
              D3DMULTISAMPLE_NONMASKABLE, &level_count);
    EXPECT(level_count, 3);
    CALL(direct3d, Release);
}

const struct test_case version_cases[] = {
    CASE(adapter_reports_depth_bounds_and_eight_samples),
    CASE(srgb_read_query_matches_sampler),
    CASE(format_conversion_requires_rgb_or_identical_target),
    CASE(recorded_state_block_applies_only_recorded_states),
    CASE(predefined_state_block_references_textures),
    CASE(an_occlusion_query_counts_pixels),
    CASE(gdi_draws_on_a_surface),
    CASE(rendering_to_top_level_regenerates_mipmaps),
    CASE(luminance_target_stores_red),
    CASE(front_buffer_data_is_at_window_position),
    CASE(a_pixel_shader_reads_its_constants),
    {0},
};
