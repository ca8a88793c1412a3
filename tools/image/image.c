#include "image.h"

#include "atomic_file.h"
#include "memory_limit.h"
#include "png_reader.h"

#include <endian.h>
#include <libdeflate.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { RGB_BYTES = 3, RGBA_BYTES = 4, MAX_CHUNK_BYTES = 1 << 20, FASTEST_LEVEL = 1 };

bool image_resize(struct image *image, uint32_t width, uint32_t height)
{
    if (image->pixels && image->width == width && image->height == height)
        return true;
    image_free(image);
    size_t bytes = image_get_bytes(&(struct image){width, height});
    if (!memory_charge(bytes))
        return false;
    image->pixels = malloc(bytes + 1);
    if (!image->pixels) {
        memory_release(bytes);
        return memory_count_failure();
    }
    image->width = width;
    image->height = height;
    return true;
}

void image_free(struct image *image)
{
    memory_release(image_get_bytes(image));
    free(image->pixels);
    *image = (struct image){0};
}

/* libpng compresses only with zlib, which takes twice as long as libdeflate and makes larger files. So the few chunks
 * of an image are written here. */
static void write_chunk(FILE *out, const char name[4], const void *data, uint32_t bytes)
{
    uint32_t length = htobe32(bytes), crc = htobe32(libdeflate_crc32(libdeflate_crc32(0, name, 4), data, bytes));
    fwrite(&length, sizeof length, 1, out);
    fwrite(name, 4, 1, out);
    fwrite(data, 1, bytes, out);
    fwrite(&crc, sizeof crc, 1, out);
}

static void write_chunks(FILE *out, const struct image *image, bool with_alpha, const uint8_t *compressed, size_t bytes)
{
    const struct __attribute__((packed)) {
        uint32_t width, height;
        uint8_t bits, color_type, compression, filter, interlace;
    } header = {htobe32(image->width), htobe32(image->height), 8,
                with_alpha ? PNG_COLOR_TYPE_RGB_ALPHA : PNG_COLOR_TYPE_RGB};
    fputs("\x89PNG\r\n\x1a\n", out);
    write_chunk(out, "IHDR", &header, sizeof header);
    for (size_t offset = 0; offset < bytes; offset += MAX_CHUNK_BYTES)
        write_chunk(out, "IDAT", compressed + offset,
                    bytes - offset < MAX_CHUNK_BYTES ? (uint32_t)(bytes - offset) : MAX_CHUNK_BYTES);
    write_chunk(out, "IEND", "", 0);
}

/* Applies the Up filter to each row. Without alpha, writes one byte past the last. */
static void filter_rows(const struct image *image, size_t pixel_bytes, uint8_t *out)
{
    const uint32_t *pixel = image->pixels, high_bits = 0x80808080;
    for (size_t y = 0, width = image->width; y < image->height; y++) {
        *out++ = PNG_FILTER_VALUE_UP;
        for (const uint32_t *end = pixel + width; pixel < end; pixel++, out += pixel_bytes) {
            uint32_t current = *pixel, above = y ? *(pixel - width) : 0;
            uint32_t difference = ((current | high_bits) - (above & ~high_bits)) ^ ((current ^ ~above) & high_bits);
            uint32_t rgba = htobe32(difference << 8 | difference >> 24);
            memcpy(out, &rgba, sizeof rgba);
        }
    }
}

static bool write_png_stream(const struct image *image, bool with_alpha, FILE *out)
{
    struct libdeflate_compressor *compressor = memory_check_allocation(libdeflate_alloc_compressor(FASTEST_LEVEL));
    size_t pixel_bytes = with_alpha ? RGBA_BYTES : RGB_BYTES;
    size_t row_bytes = pixel_bytes * image_get_pixel_count(image) + image->height;
    size_t capacity = compressor ? libdeflate_zlib_compress_bound(compressor, row_bytes) : 0;
    bool done = false;
    if (compressor && memory_charge(row_bytes + capacity)) {
        uint8_t *rows = memory_check_allocation(malloc(row_bytes + capacity));
        if (rows) {
            uint8_t *compressed = rows + row_bytes;
            filter_rows(image, pixel_bytes, rows);
            write_chunks(out, image, with_alpha, compressed,
                         libdeflate_zlib_compress(compressor, rows, row_bytes, compressed, capacity));
            done = true;
        }
        free(rows);
        memory_release(row_bytes + capacity);
    }
    libdeflate_free_compressor(compressor);
    return done;
}

static bool write_png_file(const struct image *image, bool with_alpha, const char *path, struct dp2_error *error)
{
    struct atomic_file file;
    if (!atomic_file_open(&file, path, error))
        return false;
    if (write_png_stream(image, with_alpha, file.stream))
        return atomic_file_commit(&file, error);
    atomic_file_discard(&file);
    return dp2_fail(error, DP2_STATUS_OUT_OF_MEMORY, "%s: " MEMORY_MESSAGE, path);
}

bool image_write_png(const struct image *image, const char *path, struct dp2_error *error)
{
    return write_png_file(image, false, path, error);
}

bool image_write_png_rgba(const struct image *image, const char *path, struct dp2_error *error)
{
    return write_png_file(image, true, path, error);
}

bool image_read_png(struct image *image, const char *path, struct dp2_error *error)
{
    struct png_samples samples;
    if (!png_samples_read(&samples, path, error))
        return false;
    bool allocated = image_resize(image, samples.width, samples.height);
    for (size_t i = 0; allocated && i < image_get_pixel_count(image); i++)
        image->pixels[i] = png_samples_get_channel(&samples, i, 3, 8) << 24 |
                           png_samples_get_channel(&samples, i, 0, 8) << 16 |
                           png_samples_get_channel(&samples, i, 1, 8) << 8 | png_samples_get_channel(&samples, i, 2, 8);
    png_samples_free(&samples);
    return allocated || dp2_fail(error, DP2_STATUS_OUT_OF_MEMORY, "%s: " MEMORY_MESSAGE, path);
}
