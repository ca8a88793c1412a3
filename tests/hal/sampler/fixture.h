/* The fixture of the surface and sampler tests. Every surface that it creates is freed when the test ends. */
#ifndef TESTS_HAL_SAMPLER_FIXTURE_H
#define TESTS_HAL_SAMPLER_FIXTURE_H

#include "hal_texture.h"
#include "isa.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define assert_ok(result) ck_assert_int_eq(result, HAL_OK)
#define assert_hex(actual, expected) \
    ck_assert_msg((actual) == (expected), "got %08x, expected %08x", (unsigned)(actual), (unsigned)(expected))

/* The device that the functions below use. Each test starts with the best instruction set. */
extern struct hal_device *device;
extern struct hal_budget budget;

/* Adds the set-up and tear-down functions to `tests`. Tear-down fails the test if memory leaked. */
void add_fixture(TCase *tests);
/* Destroys the device and its surfaces, and creates a device for `isa`, which the CPU must support. */
void use_isa(enum hal_isa isa);

/* Creates a surface of the named `format`. In `params`, a zero height, depth, level or sample count is treated as 1. */
struct hal_image make_surface(const char *format, struct hal_surface_params params);
/* Creates a 2D image of the named `format`, and writes `bytes` to it unless that is NULL. */
struct hal_image make_image(const char *format, uint32_t width, uint32_t height, const void *bytes);
/* Returns the image that corresponds to `image` in a clone of its surface. */
struct hal_image clone_image(struct hal_image image);
/* Writes all of `image` from the tightly packed `bytes`. */
void write_image(struct hal_image image, const void *bytes);
/* Reads all of `image` into `bytes`, tightly packed. */
void read_image(struct hal_image image, void *bytes);
/* Returns the resolved colour of pixel (`x`, `y`) of `image`. */
uint32_t read_pixel_argb(struct hal_image image, int32_t x, int32_t y);
/* Converts `image` to tiled storage, as the first draw to it does. */
void convert_to_tiles(struct hal_image image);

/* Returns a pseudorandom number below `limit`. Creating the device resets the seed. */
uint32_t get_random_below(uint32_t limit);
/* Fills `count` `bytes` with pseudorandom values. */
void fill_random_bytes(void *bytes, size_t count);

#endif
