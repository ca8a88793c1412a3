#include "client.h"

static void vertex_shader_requires_declared_inputs(void)
{
    /* vs_1_1; mov oPos, v0; mov oD0, c2 */
    static const DWORD code[] = {0xfffe0101, 1, 0xc00f0000, 0x90e40000, 1, 0xd00f0000, 0xa0e40002, 0x0000ffff};
    static const float triangle[][2] = {{-1, -1}, {-1, 3}, {3, -1}};
    const DWORD declared[] = {D3DVSD_STREAM(0), D3DVSD_REG(0, D3DVSDT_FLOAT2), D3DVSD_END()};
    const DWORD wrong_register[] = {D3DVSD_STREAM(0), D3DVSD_REG(1, D3DVSDT_FLOAT2), D3DVSD_END()};
    DWORD handle;
    EXPECT_INVALID_CALL(device, CreateVertexShader, wrong_register, code, &handle, 0);
    EXPECT_OK(device, CreateVertexShader, declared, code, &handle, 0);
    EXPECT_OK(device, SetVertexShader, handle);
    EXPECT_OK(device, SetVertexShaderConstant, 2, (const float[]){0, 0, 1, 1}, 1);
    EXPECT_OK(device, DrawPrimitiveUP, D3DPT_TRIANGLELIST, 1, triangle, sizeof *triangle);
    EXPECT(read_target_pixel(32, 32), BLUE);
    EXPECT_OK(device, DeleteVertexShader, handle);
    EXPECT_INVALID_CALL(device, SetVertexShader, handle);
}

static void set_indices_sets_base_vertex(void)
{
    const struct quad quads[] = {make_full_quad(RED), make_full_quad(GREEN)};
    IVertexBuffer *vertices = create_vertex_buffer(quads, sizeof quads, VERTEX_FVF, D3DPOOL_MANAGED);
    IIndexBuffer *indices;
    BYTE *memory;
    EXPECT_OK(device, CreateIndexBuffer, 3 * sizeof(WORD), 0, D3DFMT_INDEX16, D3DPOOL_MANAGED, &indices);
    EXPECT_OK(indices, Lock, 0, 0, &memory, 0);
    memcpy(memory, (const WORD[]){0, 1, 2}, 3 * sizeof(WORD));
    EXPECT_OK(indices, Unlock);
    EXPECT_OK(device, SetVertexShader, VERTEX_FVF);
    bind_stream(vertices, sizeof(struct vertex));
    EXPECT_OK(device, SetIndices, indices, 4);
    EXPECT_OK(device, DrawIndexedPrimitive, D3DPT_TRIANGLELIST, 0, 3, 0, 1);
    EXPECT(read_target_pixel(1, 1), GREEN);
    CALL(vertices, Release);
    CALL(indices, Release);
}

static void state_block_is_applied_and_deleted_by_handle(void)
{
    DWORD handle;
    EXPECT_OK(device, CreateStateBlock, D3DSBT_PIXELSTATE, &handle);
    EXPECT_OK(device, SetRenderState, D3DRS_ZFUNC, D3DCMP_NEVER);
    EXPECT_OK(device, ApplyStateBlock, handle);
    draw_quad(RED);
    EXPECT(read_target_pixel(1, 1), RED);
    EXPECT_OK(device, DeleteStateBlock, handle);
    EXPECT_INVALID_CALL(device, ApplyStateBlock, handle);
}

static void viewport_outside_target_is_rejected(void)
{
    EXPECT_INVALID_CALL(device, SetViewport, &(D3DVIEWPORT){1, 0, TARGET_SIZE, TARGET_SIZE, 0, 1});
}

const struct test_case version_cases[] = {
    CASE(vertex_shader_requires_declared_inputs),
    CASE(set_indices_sets_base_vertex),
    CASE(state_block_is_applied_and_deleted_by_handle),
    CASE(viewport_outside_target_is_rejected),
    {0},
};
