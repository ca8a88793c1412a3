#include "client.h"

struct lit_vertex {
    float position[3], normal[3], uv[2];
};

static void setup_lighting(void)
{
    const D3DMATRIX projection = {.m = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1.1F, 1}, {0, 0, -0.55F, 0}}};
    EXPECT_OK(device, SetTransform, D3DTS_PROJECTION, &projection);
    EXPECT_OK(device, SetMaterial, &(D3DMATERIAL){.Diffuse = {1, 0.9F, 0.7F, 1}});
    EXPECT_OK(device, SetLight, 1000,
              &(D3DLIGHT){D3DLIGHT_POINT, .Diffuse = {1, 1, 1, 1}, .Range = 99, .Attenuation1 = 0.4F});
    EXPECT_OK(device, LightEnable, 1000, TRUE);
    EXPECT_OK(device, SetRenderState, D3DRS_LIGHTING, TRUE);
    EXPECT_OK(device, SetRenderState, D3DRS_CULLMODE, D3DCULL_NONE);
}

/* Most state is set before frame 0, so a recording that starts later must serialize it. */
void render_scene(int frame_count, unsigned key_press_mask)
{
    static const struct lit_vertex wall_vertices[] = {{{-1, 1, 2}, {0, 0, -1}, {0, 0}},
                                                      {{1, 1, 3}, {0, 0, -1}, {1, 0}},
                                                      {{-1, -1, 2}, {0, 0, -1}, {0, 1}},
                                                      {{1, -1, 3}, {0, 0, -1}, {1, 1}}};
    static const WORD indices[] = {0, 1, 2};
    const DWORD fvf = D3DFVF_XYZ | D3DFVF_NORMAL | D3DFVF_TEX1;
    IVertexBuffer *vertices = create_vertex_buffer(wall_vertices, sizeof wall_vertices, fvf, D3DPOOL_MANAGED);
    ITexture *texture = create_texture(1, 0, D3DFMT_A8R8G8B8, D3DPOOL_MANAGED);
    fill_texture(texture, NULL, 0, 0xffc0c0ff);
    EXPECT_OK(device, SetTexture, 0, (IBaseTexture *)texture);
    setup_lighting();
    for (int frame = 0; frame < frame_count; frame++) {
        D3DMATRIX world = {.m = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {(float)(frame % 16) / 16, 0, 0, 1}}};
        int left = frame * 5 % (TARGET_SIZE - 4);
        fill_texture(texture, &(RECT){left, 8, left + 4, 40}, 0, RED);
        EXPECT_OK(device, BeginScene);
        clear_targets(0xff203040);
        EXPECT_OK(device, SetTransform, D3DTS_WORLD, &world);
        EXPECT_OK(device, SET_FVF, fvf);
        bind_stream(vertices, sizeof *wall_vertices);
        EXPECT_OK(device, DrawPrimitive, D3DPT_TRIANGLESTRIP, 0, 2);
        world._42 = -1;
        EXPECT_OK(device, SetTransform, D3DTS_WORLD, &world);
        EXPECT_OK(device, DrawIndexedPrimitiveUP, D3DPT_TRIANGLELIST, 0, 3, 1, indices, D3DFMT_INDEX16, wall_vertices,
                  sizeof *wall_vertices);
        EXPECT_OK(device, EndScene);
        if (frame < 32 && key_press_mask >> frame & 1) {
            keybd_event(VK_F9, 0, 0, 0);
            keybd_event(VK_F9, 0, KEYEVENTF_KEYUP, 0);
        }
        EXPECT_OK(device, Present, NULL, NULL, NULL, NULL);
    }
    CALL(texture, Release);
    CALL(vertices, Release);
}
