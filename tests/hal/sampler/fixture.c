#include "fixture.h"

#include "format/tile_layout.h"

struct hal_device *device;
struct hal_budget budget;

enum { MAX_SURFACES = 4096 };

static struct hal_surface *surfaces[MAX_SURFACES];
static size_t surface_count;
static uint64_t random_state, float_mode;

static void destroy_device_and_surfaces(void)
{
    while (surface_count)
        hal_surface_destroy(surfaces[--surface_count]);
    hal_device_destroy(device);
    ck_assert_uint_eq(budget.used_bytes, 0);
}

static void open_device(enum hal_isa isa)
{
    budget.limit_bytes = UINT64_C(1) << 32;
    device = hal_device_create(&(struct hal_device_params){isa, 2, &budget});
    ck_assert_ptr_nonnull(device);
    random_state = 1;
}

static void set_up_fixture(void)
{
    float_mode = hal_float_mode_enter();
    open_device(HAL_ISA_BEST);
}

static void tear_down_fixture(void)
{
    destroy_device_and_surfaces();
    hal_float_mode_leave(float_mode);
}

void add_fixture(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up_fixture, tear_down_fixture);
}

void use_isa(enum hal_isa isa)
{
    destroy_device_and_surfaces();
    open_device(isa);
}

static struct hal_surface *track_surface(struct hal_surface *surface)
{
    ck_assert(surface && surface_count < MAX_SURFACES);
    return surfaces[surface_count++] = surface;
}

struct hal_image make_surface(const char *format, struct hal_surface_params params)
{
    ck_assert_msg(hal_format_find_by_name(format), "format %s is not in the format table", format);
    params.format = *hal_format_find_by_name(format);
    params.height += !params.height;
    params.depth += !params.depth;
    params.levels += !params.levels;
    params.samples += !params.samples;
    return (struct hal_image){track_surface(hal_surface_create(device, &params))};
}

struct hal_image make_image(const char *format, uint32_t width, uint32_t height, const void *bytes)
{
    struct hal_image image = make_surface(format, (struct hal_surface_params){.width = width, .height = height});
    if (bytes)
        write_image(image, bytes);
    return image;
}

struct hal_image clone_image(struct hal_image image)
{
    image.surface = track_surface(hal_surface_clone(image.surface));
    return image;
}

void write_image(struct hal_image image, const void *bytes)
{
    struct hal_box box = hal_image_get_box(image);
    assert_ok(hal_image_write(image, box, bytes, hal_image_get_pitches(image, box)));
}

void read_image(struct hal_image image, void *bytes)
{
    struct hal_box box = hal_image_get_box(image);
    assert_ok(hal_image_read(image, box, bytes, hal_image_get_pitches(image, box)));
}

uint32_t read_pixel_argb(struct hal_image image, int32_t x, int32_t y)
{
    uint32_t argb;
    struct hal_rect pixel = {x, y, x + 1, y + 1};
    assert_ok(hal_image_read_argb(image, pixel, HAL_RESOLVED, (struct hal_palette){0}, &argb, 1));
    return argb;
}

void convert_to_tiles(struct hal_image image)
{
    struct tiled_image tiles;
    ck_assert(surface_is_renderable(image.surface) && surface_begin_drawing(image, &tiles));
}

uint32_t get_random_below(uint32_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((random_state >> 32) * limit >> 32);
}

void fill_random_bytes(void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)get_random_below(256);
}
