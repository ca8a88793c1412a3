/* Writes the sample capture: a knot over a pool at dusk, drawn as a DirectX 8 game would, in a loop of frames. */
#include "atomic_file.h"
#include "dp2_builder.h"
#include "sample/assets.h"

#include <stdlib.h>

enum { CONTEXT = 1, WIDTH = 960, HEIGHT = 540, FRAME_COUNT = 120, COLUMN_COUNT = 9, LANTERN_COUNT = 3 };
enum stencil_value { STENCIL_CLEAR, STENCIL_POOL, STENCIL_LIT_FLOOR };
enum light { SUN, SKYLIGHT, FIRST_LANTERN, LIGHT_COUNT = FIRST_LANTERN + LANTERN_COUNT };

static const struct dp2_range depth_range = {0.5f, 1000};
static const struct vector origin = {0};
static const struct vector lantern_colors[LANTERN_COUNT] = {{0.2f, 0.9f, 1}, {1, 0.3f, 0.6f}, {1, 0.7f, 0.2f}};

struct scene {
    struct capture_writer *writer;
    struct dp2_builder builder;
    struct dp2_draw_indexed draws[MESH_COUNT];
    float time; /* from 0 to 1 over the loop */
    struct matrix view;
};

#define SET(scene, state, value) dp2_emit_render_state(&(scene)->builder, DP2_RS_##state, value)
#define SET_STAGE(scene, state, value) dp2_emit_stage_state(&(scene)->builder, 0, DP2_TSS_##state, value)

/* Each pass is one call, after a note that names it. */
static void write_pass(struct scene *scene, const char *name, void (*emit)(struct scene *scene))
{
    capture_write(scene->writer, &(struct capture_record){CAPTURE_NOTE, .data = (const uint8_t *)name, strlen(name)});
    dp2_builder_reset(&scene->builder);
    emit(scene);
    struct capture_record call =
        dp2_builder_make_call_record(&scene->builder, (struct capture_call){.context = CONTEXT}, NULL);
    capture_write(scene->writer, &call);
}

static void draw_mesh(struct scene *scene, enum mesh mesh, struct matrix world)
{
    dp2_emit_transform(&scene->builder, DP2_TS_WORLDMATRIX0, &world);
    dp2_emit_item(&scene->builder, DP2_OP_DRAWINDEXEDPRIMITIVE, &scene->draws[mesh]);
}

/* The colour is the texture times the light, plus highlights. */
static void set_lit_material(struct scene *scene, enum handle texture, float emissive, float specular)
{
    struct dp2_material material = {
        {1, 1, 1, 1}, {1, 1, 1}, {specular, specular, specular}, {emissive, emissive, emissive}, 24};
    dp2_emit_item(&scene->builder, DP2_OP_SETMATERIAL, &material);
    SET(scene, LIGHTING, true);
    SET(scene, SPECULARENABLE, specular > 0);
    SET_STAGE(scene, TEXTUREMAP, texture);
    SET_STAGE(scene, COLOROP, DP2_TOP_MODULATE);
    SET_STAGE(scene, COLORARG2, DP2_TA_DIFFUSE);
}

/* The colour is the texture, if there is one, times `argb`. */
static void set_unlit_material(struct scene *scene, enum handle texture, uint32_t argb)
{
    SET(scene, LIGHTING, false);
    SET(scene, SPECULARENABLE, false);
    SET(scene, TEXTUREFACTOR, argb);
    SET_STAGE(scene, TEXTUREMAP, texture);
    SET_STAGE(scene, COLOROP, texture ? DP2_TOP_MODULATE : DP2_TOP_SELECTARG2);
    SET_STAGE(scene, COLORARG2, DP2_TA_TFACTOR);
}

static void set_stencil_test(struct scene *scene, enum dp2_compare test, enum stencil_value reference,
                             enum dp2_stencil_op pass)
{
    SET(scene, STENCILENABLE, true);
    SET(scene, STENCILFUNC, test);
    SET(scene, STENCILREF, reference);
    SET(scene, STENCILPASS, pass);
}

static void set_light(struct scene *scene, enum light index, const struct dp2_light *light)
{
    dp2_emit_item(&scene->builder, DP2_OP_SETLIGHT, &(struct dp2_set_light){index, DP2_SETLIGHT_DATA});
    dp2_emit_bytes(&scene->builder, light, sizeof *light);
}

static void emit_setup(struct scene *scene)
{
    struct dp2_builder *builder = &scene->builder;
    dp2_emit_handle(builder, DP2_OP_SETVERTEXSHADER, VERTEX_FVF);
    dp2_emit_item(builder, DP2_OP_SETSTREAMSOURCE,
                  &(struct dp2_stream_source){0, VERTEX_BUFFER, sizeof(struct vertex)});
    dp2_emit_item(builder, DP2_OP_SETINDICES, &(struct dp2_set_indices){INDEX_BUFFER, sizeof(uint16_t)});

    const float zoom = 2.0f, q = depth_range.max / (depth_range.max - depth_range.min);
    struct matrix projection = {{{zoom * HEIGHT / WIDTH}, {0, zoom}, {0, 0, q, 1}, {0, 0, -q * depth_range.min}}};
    struct matrix normal_to_texture = {{{0.49f}, {0, -0.49f}, {0}, {0.5f, 0.5f, 0, 1}}};
    dp2_emit_transform(builder, DP2_TS_PROJECTION, &projection);
    dp2_emit_transform(builder, DP2_TS_TEXTURE0, &normal_to_texture);
    dp2_emit_item(builder, DP2_OP_WINFO, &depth_range);

    for (uint32_t light = 0; light < LIGHT_COUNT; light++) {
        dp2_emit_handle(builder, DP2_OP_CREATELIGHT, light);
        dp2_emit_item(builder, DP2_OP_SETLIGHT, &(struct dp2_set_light){light, DP2_SETLIGHT_ENABLE});
    }
    set_light(scene, SUN,
              &(struct dp2_light){DP2_LIGHT_DIRECTIONAL,
                                  {1.35f, 0.92f, 0.55f},
                                  {1, 0.9f, 0.7f},
                                  .direction = {-SUN_DIRECTION.x, -SUN_DIRECTION.y, -SUN_DIRECTION.z}});
    set_light(scene, SKYLIGHT,
              &(struct dp2_light){DP2_LIGHT_DIRECTIONAL, {0.16f, 0.16f, 0.28f}, .direction = {-0.3f, -0.5f, 0.8f}});

    SET(scene, AMBIENT, 0x383050);
    SET(scene, NORMALIZENORMALS, true);
    SET(scene, FOGTABLEMODE, DP2_FOG_EXP2);
    SET(scene, FOGCOLOR, HAZE_COLOR);
    SET(scene, FOGDENSITY, dp2_float_to_bits(0.017f));
    SET(scene, SRCBLEND, DP2_BLEND_SRCALPHA);
    SET(scene, DESTBLEND, DP2_BLEND_INVSRCALPHA);
    SET_STAGE(scene, MAGFILTER, DP2_TEXF_LINEAR);
    SET_STAGE(scene, MINFILTER, DP2_TEXF_LINEAR);
    SET_STAGE(scene, MIPFILTER, DP2_TEXF_LINEAR);
    SET_STAGE(scene, ALPHAARG1, DP2_TA_TFACTOR);
}

static struct vector get_lantern_position(const struct scene *scene, int lantern)
{
    float turns = scene->time + (float)lantern / LANTERN_COUNT;
    return get_circle_point(3.6f, turns, 1.35f + 0.5f * sinf(2 * turns * TAU));
}

static void draw_sky(struct scene *scene)
{
    set_unlit_material(scene, TEXTURE_SKY, 0xFFFFFFFF);
    SET(scene, FOGENABLE, false);
    SET_STAGE(scene, ADDRESSV, DP2_TADDRESS_CLAMP);
    draw_mesh(scene, MESH_SKY, make_scale_translation(depth_range.max / 2, origin));
    SET_STAGE(scene, ADDRESSV, DP2_TADDRESS_WRAP);
    SET(scene, FOGENABLE, true);
}

static void draw_stonework(struct scene *scene, struct matrix post_transform)
{
    draw_mesh(scene, MESH_RIM, post_transform);
    draw_mesh(scene, MESH_BEAM, post_transform);
    for (int i = 0; i < COLUMN_COUNT; i++) {
        struct vector base = get_circle_point(COLONNADE_RADIUS, 0.58f * i / (COLUMN_COUNT - 1) - 0.04f, 0);
        draw_mesh(scene, MESH_COLUMN,
                  multiply_matrices(multiply_matrices(make_rotation(1, 0.37f * i), make_scale_translation(1, base)),
                                    post_transform));
    }
}

static void draw_knot(struct scene *scene, struct matrix post_transform)
{
    struct matrix spin =
        multiply_matrices(make_rotation(2, scene->time / 3), make_rotation(1, 0.07f * sinf(scene->time * TAU)));
    draw_mesh(scene, MESH_KNOT,
              multiply_matrices(multiply_matrices(spin, make_scale_translation(0.85f, (struct vector){0, 1.85f, 0})),
                                post_transform));
}

/* The halos face the camera, whether it is mirrored or not. */
static void draw_lanterns(struct scene *scene, struct matrix view)
{
    set_unlit_material(scene, NO_TEXTURE, 0xFFE8E8E8);
    for (int i = 0; i < LANTERN_COUNT; i++)
        draw_mesh(scene, MESH_SPHERE, make_scale_translation(0.11f, get_lantern_position(scene, i)));

    struct matrix billboard = make_scale_translation(1, origin);
    for (int i = 0; i < 9; i++)
        billboard.m[i / 3][i % 3] = view.m[i % 3][i / 3];
    SET(scene, CULLMODE, DP2_CULL_NONE);
    SET(scene, FOGENABLE, false);
    SET(scene, ZWRITEENABLE, false);
    SET(scene, ALPHABLENDENABLE, true);
    SET(scene, DESTBLEND, DP2_BLEND_ONE);
    for (int i = 0; i < LANTERN_COUNT; i++) {
        set_unlit_material(scene, TEXTURE_GLOW, 0xFF000000 | pack_color(lantern_colors[i]));
        draw_mesh(scene, MESH_QUAD,
                  multiply_matrices(billboard, make_scale_translation(0.95f, get_lantern_position(scene, i))));
    }
    SET(scene, DESTBLEND, DP2_BLEND_INVSRCALPHA);
    SET(scene, ALPHABLENDENABLE, false);
    SET(scene, ZWRITEENABLE, true);
    SET(scene, FOGENABLE, true);
    SET(scene, CULLMODE, DP2_CULL_CCW);
}

static void draw_all_above_ground(struct scene *scene, struct matrix view)
{
    set_lit_material(scene, TEXTURE_MARBLE, 0, 0);
    draw_stonework(scene, make_scale_translation(1, origin));

    set_lit_material(scene, TEXTURE_GOLD, 0.62f, 0.8f);
    SET_STAGE(scene, TEXCOORDINDEX, DP2_TCI_CAMERASPACENORMAL);
    SET_STAGE(scene, TEXTURETRANSFORMFLAGS, DP2_TTFF_COUNT2);
    draw_knot(scene, make_scale_translation(1, origin));
    SET_STAGE(scene, TEXCOORDINDEX, DP2_TCI_PASSTHRU);
    SET_STAGE(scene, TEXTURETRANSFORMFLAGS, DP2_TTFF_DISABLE);

    draw_sky(scene);
    draw_lanterns(scene, view);
}

/* A CLEAR with no rectangles still contains one unread RECT, which a driver must skip to find the next token. */
static void emit_start(struct scene *scene)
{
    uint32_t flags = DP2_CLEAR_TARGET | DP2_CLEAR_ZBUFFER | DP2_CLEAR_STENCIL | DP2_CLEAR_COMPUTERECTS;
    dp2_emit_clear(&scene->builder, &(struct dp2_clear){flags, 0xFF000000 | HAZE_COLOR, 1, STENCIL_CLEAR}, NULL, 0);
    SET(scene, FOGENABLE, true);
    dp2_emit_transform(&scene->builder, DP2_TS_VIEW, &scene->view);
    for (int i = 0; i < LANTERN_COUNT; i++) {
        struct vector color = lantern_colors[i], position = get_lantern_position(scene, i);
        set_light(scene, FIRST_LANTERN + i,
                  &(struct dp2_light){DP2_LIGHT_POINT,
                                      {color.x, color.y, color.z},
                                      {color.x, color.y, color.z},
                                      .position = {position.x, position.y, position.z},
                                      .range = 100,
                                      .attenuation = {0.7f, 0, 0.22f}});
    }
}

/* Writes the pool's pixels to the stencil buffer, and draws the reflected scene only there. */
static void emit_mirror(struct scene *scene)
{
    set_unlit_material(scene, NO_TEXTURE, 0xFF000000);
    set_stencil_test(scene, DP2_CMP_ALWAYS, STENCIL_POOL, DP2_STENCILOP_REPLACE);
    SET(scene, ZWRITEENABLE, false);
    draw_mesh(scene, MESH_POOL, make_scale_translation(1, origin));
    SET(scene, ZWRITEENABLE, true);

    struct matrix mirrored = multiply_matrices((struct matrix){{{1}, {0, -1}, {0, 0, 1}, {0, 0, 0, 1}}}, scene->view);
    set_stencil_test(scene, DP2_CMP_EQUAL, STENCIL_POOL, DP2_STENCILOP_KEEP);
    SET(scene, CULLMODE, DP2_CULL_CW);
    dp2_emit_transform(&scene->builder, DP2_TS_VIEW, &mirrored);
    draw_all_above_ground(scene, mirrored);
    dp2_emit_transform(&scene->builder, DP2_TS_VIEW, &scene->view);

    set_unlit_material(scene, NO_TEXTURE, 0x40083048);
    SET(scene, ALPHABLENDENABLE, true);
    draw_mesh(scene, MESH_POOL, make_scale_translation(1, origin));
    SET(scene, ALPHABLENDENABLE, false);
}

/* Shadows are the meshes projected onto the floor along the sun's direction. Darkening a pixel zeroes its stencil
 * value, so overlapping triangles darken it once. */
static void emit_floor(struct scene *scene)
{
    set_lit_material(scene, TEXTURE_TILES, 0.08f, 0);
    set_stencil_test(scene, DP2_CMP_ALWAYS, STENCIL_LIT_FLOOR, DP2_STENCILOP_REPLACE);
    draw_mesh(scene, MESH_FLOOR, make_rotation(1, 0.125f));

    const struct vector sun = SUN_DIRECTION;
    struct matrix shadow_projection = {{{1}, {-sun.x / sun.y, 0, -sun.z / sun.y}, {0, 0, 1}, {0, 0, 0, 1}}};
    set_unlit_material(scene, NO_TEXTURE, 0x90141038);
    set_stencil_test(scene, DP2_CMP_EQUAL, STENCIL_LIT_FLOOR, DP2_STENCILOP_ZERO);
    SET(scene, ZENABLE, DP2_ZB_FALSE);
    SET(scene, ALPHABLENDENABLE, true);
    draw_stonework(scene, shadow_projection);
    draw_knot(scene, shadow_projection);
    SET(scene, ALPHABLENDENABLE, false);
    SET(scene, ZENABLE, DP2_ZB_TRUE);
    SET(scene, STENCILENABLE, false);
}

static void emit_world(struct scene *scene)
{
    draw_all_above_ground(scene, scene->view);
}

/* Three bars in the corner show the lanterns' heights. They are the rectangles of one clear. */
static void emit_gauge(struct scene *scene)
{
    struct dp2_rect bars[LANTERN_COUNT];
    for (int i = 0; i < LANTERN_COUNT; i++) {
        int32_t left = 24 + 12 * i, bottom = HEIGHT - 24;
        bars[i] = (struct dp2_rect){left, bottom - (int32_t)(20 * get_lantern_position(scene, i).y), left + 8, bottom};
    }
    dp2_emit_clear(&scene->builder, &(struct dp2_clear){DP2_CLEAR_TARGET, 0xFFFFD98A}, bars, LANTERN_COUNT);
}

static void write_frame(struct scene *scene, int frame)
{
    scene->time = (float)frame / FRAME_COUNT;
    struct vector eye = get_circle_point(9.2f, 0.755f + 0.012f * sinf(scene->time * TAU), 2.5f);
    scene->view = make_view_matrix(eye, (struct vector){0, 1.0f, 0});
    write_pass(scene, "clear", emit_start);
    write_pass(scene, "stencil mirror", emit_mirror);
    write_pass(scene, "floor and stencil shadows", emit_floor);
    write_pass(scene, "world", emit_world);
    write_pass(scene, "gauge", emit_gauge);
    capture_write(scene->writer, &(struct capture_record){CAPTURE_FLIP, .as.handle = TARGET});
}

/* Returns false if out of memory. Write errors are left in `writer`. */
static bool write_scene(struct capture_writer *writer)
{
    struct scene scene = {writer};
    write_surface(writer, TARGET, WIDTH, HEIGHT, 1, DP2_FMT_X8R8G8B8);
    write_surface(writer, DEPTH_BUFFER, WIDTH, HEIGHT, 1, DP2_FMT_D24S8);
    if (!write_textures(writer) || !write_meshes(writer, scene.draws))
        return false;
    capture_write(writer, &(struct capture_record){CAPTURE_CTXN, .as.context = {CONTEXT, 8, TARGET, DEPTH_BUFFER}});
    write_pass(&scene, "setup", emit_setup);
    for (int frame = 0; frame < FRAME_COUNT; frame++)
        write_frame(&scene, frame);
    bool ok = !scene.builder.commands.failed;
    byte_buffer_free(&scene.builder.commands);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: make-sample OUTPUT\n", stderr);
        return EXIT_FAILURE;
    }
    struct atomic_file file;
    struct dp2_error error = {.message = "out of memory"};
    if (atomic_file_open(&file, argv[1], &error)) {
        struct capture_writer *writer = capture_writer_open_stream(file.stream, &error);
        bool ok = writer && write_scene(writer);
        if (writer && capture_writer_finish(writer, &error) && ok && atomic_file_commit(&file, &error))
            return EXIT_SUCCESS;
    }
    atomic_file_discard(&file);
    fprintf(stderr, "make-sample: %s\n", error.message);
    return EXIT_FAILURE;
}
