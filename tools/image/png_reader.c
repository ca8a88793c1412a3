#include "png_reader.h"

#include "memory_limit.h"

#include <png.h>
#include <stdlib.h>

enum { MAX_DIMENSION = 16384, CHANNEL_COUNT = 4 };

static size_t get_row_bytes(const struct png_samples *samples)
{
    return (size_t)samples->width * CHANNEL_COUNT * samples->sample_bytes;
}

static bool allocate_samples(struct png_samples *samples)
{
    size_t bytes = get_row_bytes(samples) * samples->height;
    if (!memory_charge(bytes))
        return false;
    samples->rgba = memory_check_allocation(malloc(bytes));
    if (!samples->rgba)
        memory_release(bytes);
    return samples->rgba != NULL;
}

void png_samples_free(struct png_samples *samples)
{
    if (samples->rgba)
        memory_release(get_row_bytes(samples) * samples->height);
    free(samples->rgba);
    *samples = (struct png_samples){0};
}

static void handle_error(png_structp png, png_const_charp message)
{
    (void)message;
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

/* libpng's simplified API cannot be used, since it always converts to sRGB. */
static bool decode_samples(png_structp png, png_infop info, struct png_samples *samples, struct dp2_error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return dp2_fail(error, DP2_STATUS_INVALID, "not a PNG file, or corrupt");
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* skips every ancillary chunk but tRNS */
    png_read_info(png, info);
    *samples = (struct png_samples){png_get_image_width(png, info), png_get_image_height(png, info),
                                    png_get_bit_depth(png, info) == 16 ? 2 : 1};
    if (samples->width > MAX_DIMENSION || samples->height > MAX_DIMENSION)
        return dp2_fail(error, DP2_STATUS_TOO_LARGE, "size %ux%u exceeds the maximum width and height of 16,384",
                        samples->width, samples->height);
    if (!allocate_samples(samples))
        return dp2_fail_out_of_memory(error);
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    int pass_count = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < pass_count; pass++)
        for (size_t y = 0; y < samples->height; y++)
            png_read_row(png, samples->rgba + y * get_row_bytes(samples), NULL);
    return true;
}

bool png_samples_read(struct png_samples *samples, const char *path, struct dp2_error *error)
{
    *samples = (struct png_samples){0};
    FILE *in = fopen(path, "rbe");
    if (!in)
        return dp2_fail_errno(error, path);
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, handle_error, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, in);
    bool decoded = info ? decode_samples(png, info, samples, error) : dp2_fail_out_of_memory(error);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(in);
    if (!decoded)
        png_samples_free(samples);
    return decoded || dp2_fail(error, error->status, "%s: %s", path, error->message);
}
