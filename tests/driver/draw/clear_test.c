/* The bits that CLEAR stores. tests/corpus/clear covers its rectangles and flags. */
#include "driver/script.h"

static uint32_t read_raw_pixel(struct driver *driver, uint32_t x)
{
    struct hal_image image = driver_find_surface(driver, 0, 2)->image;
    uint32_t row[4] = {0}, pixel = 0, bytes = hal_surface_get_params(image.surface)->format.bits / 8;
    struct hal_box box = {0, 0, 0, hal_image_get_box(image).width, 1, 1};
    ck_assert_int_eq(hal_image_read(image, box, row, (struct hal_pitches){sizeof row, sizeof row, sizeof row}), HAL_OK);
    memcpy(&pixel, (const uint8_t *)row + (size_t)x * bytes, bytes);
    return pixel;
}

static const struct {
    const char *format;
    uint32_t all_bits, depth_mask, stencil_mask;
} layouts[] = {
    {"D15S1", 0xFFFF, 0xFFFE, 0x0001},    {"S1D15", 0xFFFF, 0x7FFF, 0x8000}, {"D24S8", ~0u, 0xFFFFFF00, 0xFF},
    {"S8D24", ~0u, 0xFFFFFF, 0xFF000000}, {"D24X4S4", ~0u, 0xFFFFFF00, 0xF}, {"X4S4D24", ~0u, 0xFFFFFF, 0x0F000000},
    {"D24X8", ~0u, 0xFFFFFF00, 0},        {"X8D24", ~0u, 0xFFFFFF, 0},
};

START_TEST(clearing_one_plane_preserves_other_bits)
{
    uint32_t all_bits = layouts[_i].all_bits, depth_mask = layouts[_i].depth_mask,
             stencil_mask = layouts[_i].stencil_mask;
    struct script script = {0};
    script_add(&script, "surface 2 4 1 %s { %u*4 }; context 1 version=9 depth=2", layouts[_i].format, all_bits);
    script_add(&script, "CLEAR ZBUFFER depth=0 { 0,0,1,1 }; CLEAR STENCIL { 1,0,2,1 }; CLEAR 7 depth=0 { 2,0,3,1 }");
    script_start(&script);
    script_play(&script);
    ck_assert_uint_eq(read_raw_pixel(script.driver, 0), all_bits & ~depth_mask);
    ck_assert_uint_eq(read_raw_pixel(script.driver, 1), all_bits & ~stencil_mask);
    ck_assert_uint_eq(read_raw_pixel(script.driver, 2), all_bits & ~depth_mask & ~stencil_mask);
    ck_assert_uint_eq(read_raw_pixel(script.driver, 3), all_bits);
    script_free(&script);
}
END_TEST

/* The value that CLEAR and COLORFILL store for the colour 0x80FF7F0F, or for depth 0.5 and stencil 3. A packed YUV
 * value spans two pixels. */
static const struct {
    const char *format;
    uint32_t pixel;
} clear_cases[] = {
    {"D24S8", 0x80000003},
    {"S8D24", 0x03800000},
    {"D15S1", 0x8001},
    {"S1D15", 0xC000},
    {"S8_LOCKABLE", 3},
    {"R5G6B5", 0xFBE1},
    {"A1R5G5B5", 0xFDE1},
    {"A4R4G4B4", 0x8F70},
    {"X8R8G8B8", 0x00FF7F0F},
    {"A8B8G8R8", 0x800F7FFF},
    {"A2R10G10B10", 0xBFC7F03C},
    {"R3G3B2", 0xEC},
    {"R8G8B8", 0xFF7F0F},
    {"L8", 0x0F},
    {"P8", 0x0F},
    {"A8L8", 0x7F0F},
    {"V8U8", 0x7F0F},
    {"A8", 0x80},
    {"G16R16", 0x7F7FFFFF},
    {"R32F", 0x3F800000},
    {"UYVY", 0xFF7FFF0F},
    {"YUY2", 0x7FFF0FFF},
    {"AYUV", 0x80FF7F0F},
};

START_TEST(a_clear_converts_to_each_format)
{
    const char *format = clear_cases[_i].format;
    bool is_depth = hal_format_find_by_name(format)->kind == HAL_FORMAT_DEPTH;
    for (int use_color_fill = 0; use_color_fill <= !is_depth; use_color_fill++) {
        struct script script = {0};
        script_add(&script, "surface 2 2 1 %s; context 1 version=9 %s=2", format, is_depth ? "depth" : "target");
        script_add(&script, use_color_fill ? "COLORFILL 2 0,0,2,1 0x80ff7f0f"
                                           : "CLEAR 7 color=0x80ff7f0f depth=0.5 stencil=3 { 0,0,2,1 }");
        script_start(&script);
        script_play(&script);
        uint32_t pixel = read_raw_pixel(script.driver, 0);
        if (hal_format_find_by_name(format)->kind == HAL_FORMAT_YUV_PAIRS)
            pixel |= read_raw_pixel(script.driver, 1) << 16;
        ck_assert_msg(pixel == clear_cases[_i].pixel, "%s pixel is %#x; expected %#x", format, pixel,
                      clear_cases[_i].pixel);
        script_free(&script);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, clearing_one_plane_preserves_other_bits, 0, COUNT(layouts));
    tcase_add_loop_test(tests, a_clear_converts_to_each_format, 0, COUNT(clear_cases));
}
