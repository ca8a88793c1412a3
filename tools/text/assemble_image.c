/* Loads pixels from a PNG file in the text capture's directory. */
#include "png_reader.h"
#include "text/assembler.h"

#include <assert.h>
#include <libgen.h>
#include <limits.h>
#include <png.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool path_escapes_directory(const char *name)
{
    for (const char *component = name; *component;
         component += strcspn(component, "/"), component += strspn(component, "/"))
        if (strncmp(component, "..", 2) == 0 && (component[2] == '/' || component[2] == '\0'))
            return true;
    return *name == '/';
}

/* Captures are untrusted, so `name` must resolve, through any symbolic links, to a file under the directory of
 * `text_path`. */
static bool resolve_png_path(const char *text_path, const char *name, char resolved_path[PATH_MAX],
                             struct dp2_error *error)
{
    static const char outside_message[] = "the path is outside the capture's directory";
    char copy[PATH_MAX], directory[PATH_MAX], joined[2 * PATH_MAX];
    struct stat status;
    if (!text_path || path_escapes_directory(name))
        return dp2_fail(error, DP2_STATUS_INVALID, "%s", outside_message);
    snprintf(copy, sizeof copy, "%s", text_path);
    if (!realpath(dirname(copy), directory))
        return dp2_fail_errno(error, NULL);
    snprintf(joined, sizeof joined, "%s/%s", directory, name);
    if (!realpath(joined, resolved_path) || stat(resolved_path, &status) != 0)
        return dp2_fail_errno(error, NULL);
    size_t length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
    if (strncmp(resolved_path, directory, length) != 0 || resolved_path[length] != '/')
        return dp2_fail(error, DP2_STATUS_INVALID, "%s", outside_message);
    return S_ISREG(status.st_mode) || dp2_fail(error, DP2_STATUS_INVALID, "not a regular file");
}

static uint64_t pack_pixel(const struct hal_format *format, const struct png_samples *image, size_t pixel_index)
{
    uint64_t pixel = 0;
    for (unsigned i = 0; i < 4; i++) {
        struct hal_bit_field field = format->channel[i];
        pixel |= (uint64_t)png_samples_get_channel(image, pixel_index, i, field.bits) << field.shift;
    }
    return pixel;
}

static bool pack_image(struct assembler *assembler, const struct hal_format *format, const struct png_samples *image,
                       struct byte_buffer *out)
{
    assert(format->bits >= 8 && format->bits <= 64);
    size_t count = (size_t)image->width * image->height, pixel_bytes = format->bits / 8;
    uint8_t *bytes =
        check_capacity(assembler, out, count * pixel_bytes) ? byte_buffer_extend(out, count * pixel_bytes) : NULL;
    for (size_t i = 0; bytes && i < count; i++)
        memcpy(bytes + i * pixel_bytes, &(uint64_t){pack_pixel(format, image, i)}, pixel_bytes);
    return bytes || fail_out_of_memory(assembler);
}

/* A small file can decompress to a huge image, so the size is checked before decoding. */
static bool check_png_size(struct assembler *assembler, const char *path)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    png_image_begin_read_from_file(&png, path);
    png_image_free(&png);
    return check_capacity(assembler, &assembler->body, (uint64_t)png.width * png.height * sizeof(uint32_t));
}

/* A size limit is reported through the lexer, and any other failure through `error`. */
static bool load_png(struct assembler *assembler, const struct byte_buffer *name, struct png_samples *image,
                     struct dp2_error *error)
{
    char path[PATH_MAX];
    if (strlen((const char *)name->bytes) + 1 != name->size || name->size > PATH_MAX)
        return dp2_fail(error, DP2_STATUS_INVALID, "the file name contains a NUL or exceeds %d bytes", PATH_MAX - 1);
    return resolve_png_path(assembler->source->path, (const char *)name->bytes, path, error) &&
           check_png_size(assembler, path) && png_samples_read(image, path, error);
}

bool parse_png_image(struct assembler *assembler, const struct hal_format *format, struct byte_buffer *out,
                     uint32_t *width, uint32_t *height)
{
    struct lexer *lexer = &assembler->lexer;
    struct lexeme location = lexer->current;
    if (!format || (format->kind != HAL_FORMAT_RGB && format->kind != HAL_FORMAT_LUMINANCE) || format->bits < 8)
        return lexer_fail_at(lexer, location, "expected a surface with an RGB or luminance format for a PNG file");

    struct byte_buffer name = {0};
    struct png_samples image = {0};
    lexer_parse_string(lexer, &name);
    byte_buffer_append(&name, NULL, 1);
    if (!lexer->failed && check_capacity(assembler, &name, 0)) {
        struct dp2_error error;
        if (load_png(assembler, &name, &image, &error))
            pack_image(assembler, format, &image, out);
        else if (!lexer->failed)
            lexer_fail_at(lexer, location, "cannot read %.100s: %s", (const char *)name.bytes, error.message);
    }
    *width = image.width;
    *height = image.height;
    png_samples_free(&image);
    byte_buffer_free(&name);
    return !lexer->failed;
}
