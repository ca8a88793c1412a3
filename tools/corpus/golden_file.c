#include "corpus/golden_file.h"

#include "atomic_file.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define FORMAT_KEY "dp2-golden"

struct golden_parser {
    struct golden *golden;
    bool has_version, has_end;
    struct string_buffer error;
};

void golden_free(struct golden *golden)
{
    for (size_t i = 0; i < golden->count; i++) {
        draw_hashes_free(&golden->frames[i].draw_hashes);
        memory_free(golden->frames[i].surfaces);
    }
    memory_free(golden->frames);
    *golden = (struct golden){0};
}

struct golden_frame *golden_add_frame(struct golden *golden, uint32_t number)
{
    assert(golden->count == 0 || number > golden->frames[golden->count - 1].number);
    if (!ARRAY_GROW(golden->frames, golden->capacity, golden->count, &memory_allocator))
        return NULL;
    golden->frames[golden->count] = (struct golden_frame){.number = number};
    return &golden->frames[golden->count++];
}

static int compare_frame_numbers(const void *number, const void *frame)
{
    uint32_t a = *(const uint32_t *)number, b = ((const struct golden_frame *)frame)->number;
    return (a > b) - (a < b);
}

struct golden_frame *golden_find_frame(const struct golden *golden, uint32_t number)
{
    if (golden->count == 0)
        return NULL;
    return bsearch(&number, golden->frames, golden->count, sizeof *golden->frames, compare_frame_numbers);
}

bool golden_add_surface(struct golden_frame *frame, const struct golden_surface *surface)
{
    if (!ARRAY_GROW(frame->surfaces, frame->surface_capacity, frame->surface_count, &memory_allocator))
        return false;
    frame->surfaces[frame->surface_count++] = *surface;
    return true;
}

static int compare_surfaces(const void *a, const void *b)
{
    const struct golden_surface *left = a, *right = b;
    int order = compare_image_keys(&left->key, &right->key);
    return order ? order : (left->slice > right->slice) - (left->slice < right->slice);
}

const struct golden_surface *golden_find_surface(const struct golden_frame *frame, const struct image_key *key,
                                                 uint32_t slice)
{
    if (frame->surface_count == 0)
        return NULL;
    return bsearch(&(struct golden_surface){*key, slice}, frame->surfaces, frame->surface_count,
                   sizeof *frame->surfaces, compare_surfaces);
}

/* The numeric fields of a surface line, which are omitted when they are 0. */
static const struct {
    const char *name;
    size_t offset;
} surface_fields[] = {{"space", offsetof(struct golden_surface, key.space)},
                      {"instance", offsetof(struct golden_surface, key.instance)},
                      {"face", offsetof(struct golden_surface, key.face)},
                      {"level", offsetof(struct golden_surface, key.level)},
                      {"slice", offsetof(struct golden_surface, slice)}};

enum { SURFACE_FIELD_COUNT = sizeof surface_fields / sizeof *surface_fields };

/* Parses `value` into `content_hash` or the entry of `image_hashes` that `name` selects. */
static bool parse_hash_field(const char *name, const char *value, uint64_t *content_hash,
                             uint64_t image_hashes[PLANE_COUNT])
{
    enum plane plane = find_plane(name);
    uint64_t *hash = plane < PLANE_COUNT ? &image_hashes[plane] : strcmp(name, "bits") == 0 ? content_hash : NULL;
    return hash && parse_hash(value, "", hash);
}

static bool parse_surface_field(struct golden_surface *surface, const char *name, const char *value)
{
    for (size_t i = 0; i < SURFACE_FIELD_COUNT; i++)
        if (strcmp(name, surface_fields[i].name) == 0)
            return parse_count(value, (void *)((char *)surface + surface_fields[i].offset));
    for (enum plane_encoding encoding = 0; encoding < ENCODING_COUNT; encoding++)
        if (strcmp(name, "encoding") == 0 && strcmp(value, encoding_names[encoding]) == 0) {
            surface->encoding = encoding;
            return true;
        }
    return parse_hash_field(name, value, &surface->content_hash, surface->image_hashes);
}

static const char *reject_value(struct golden_parser *parser, const char *expected, const char *value)
{
    return string_append(&parser->error, "expected %s, not \"%.64s\"", expected, value);
}

static const char *parse_surface(struct golden_parser *parser, char *text)
{
    struct golden *golden = parser->golden;
    struct golden_surface surface = {0};
    if (golden->count == 0)
        return "expected a frame line before this line";
    const char *handle = consume_word(&text);
    if (!parse_count(handle, &surface.key.handle))
        return reject_value(parser, "a surface handle", handle);
    while (*text) {
        const char *name = consume_word(&text), *value = consume_word(&text);
        if (!parse_surface_field(&surface, name, value))
            return reject_value(parser,
                                "space, instance, face, level, slice, encoding, bits or a plane, with a valid value",
                                FORMAT_STRING("%s=%s", name, value));
    }
    struct golden_frame *frame = &golden->frames[golden->count - 1];
    if (frame->surface_count && compare_surfaces(&frame->surfaces[frame->surface_count - 1], &surface) >= 0)
        return string_append(&parser->error, "surface %u is out of order; expected ascending order",
                             surface.key.handle);
    return golden_add_surface(frame, &surface) ? NULL : strerror(ENOMEM);
}

static const char *parse_frame(struct golden_parser *parser, char *text)
{
    struct golden *golden = parser->golden;
    const char *number_text = consume_word(&text);
    uint32_t number;
    if (!parse_count(number_text, &number) || (golden->count && number <= golden->frames[golden->count - 1].number))
        return reject_value(parser, "a frame number above the previous one", number_text);
    struct golden_frame *frame = golden_add_frame(golden, number);
    if (!frame)
        return strerror(ENOMEM);
    while (*text) {
        const char *name = consume_word(&text), *value = consume_word(&text);
        if (!parse_hash_field(name, value, &frame->content_hash, frame->image_hashes))
            return reject_value(parser, "bits, color, alpha, depth or stencil, with 16 hexadecimal digits",
                                FORMAT_STRING("%s=%s", name, value));
    }
    return NULL;
}

static const char *parse_draw_hash(struct golden_parser *parser, enum draw_hash_kind kind, char *text)
{
    struct golden *golden = parser->golden;
    struct draw_hash entry = {kind};
    if (golden->count == 0)
        return "expected a frame line before this line";
    if (!parse_hash(text, "", &entry.hash))
        return reject_value(parser, "a hash of 16 hexadecimal digits", text);
    return draw_hashes_add(&golden->frames[golden->count - 1].draw_hashes, entry) ? NULL : strerror(ENOMEM);
}

static const char *parse_line(void *user, const char *key, char *value)
{
    struct golden_parser *parser = user;
    if (!parser->has_version) {
        uint32_t *version = &parser->golden->version;
        parser->has_version = strcmp(key, FORMAT_KEY) == 0 && parse_count(value, version) && *version > 0;
        if (!parser->has_version)
            return reject_value(parser, "\"" FORMAT_KEY "\" and a version", FORMAT_STRING("%s %s", key, value));
        if (*version > GOLDEN_FORMAT_VERSION)
            return string_append(&parser->error, "golden format %u needs a later dp2; expected at most %d", *version,
                                 GOLDEN_FORMAT_VERSION);
        return NULL;
    }
    parser->has_end = strcmp(key, "end") == 0;
    if (parser->has_end)
        return NULL;
    if (strcmp(key, "renderer") == 0)
        return parse_count(value, &parser->golden->revision)
                   ? NULL
                   : reject_value(parser, "a renderer revision number", value);
    if (strcmp(key, "frame") == 0)
        return parse_frame(parser, value);
    if (strcmp(key, "surface") == 0 && parser->golden->version > 1)
        return parse_surface(parser, value);
    for (enum draw_hash_kind kind = 0; kind < DRAW_HASH_KIND_COUNT; kind++)
        if (strcmp(key, draw_hash_kind_names[kind]) == 0)
            return parse_draw_hash(parser, kind, value);
    return strncmp(key, "<<<<<<<", 7) == 0
               ? "a merge conflict is unresolved"
               : reject_value(parser, "renderer, frame, surface, start, clear, draw or end", key);
}

enum key_value_status golden_read(struct golden *golden, const char *path, struct dp2_error *error)
{
    struct golden_parser parser = {golden};
    enum key_value_status status = key_value_file_read(path, parse_line, &parser, error);
    if (status == KEY_VALUE_OK && !parser.has_end) {
        dp2_fail(error, DP2_STATUS_TRUNCATED, "%s is truncated: expected \"end\" as its last line", path);
        status = KEY_VALUE_FAILED;
    }
    if (status != KEY_VALUE_OK)
        golden_free(golden);
    return status;
}

static void write_hashes(FILE *out, uint64_t content_hash, const uint64_t image_hashes[PLANE_COUNT])
{
    fprintf(out, " bits=%016" PRIx64, content_hash);
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
        if (image_hashes[plane])
            fprintf(out, " %s=%016" PRIx64, plane_names[plane], image_hashes[plane]);
    fputc('\n', out);
}

static void write_surface(FILE *out, const struct golden_surface *surface)
{
    fprintf(out, "surface %u", surface->key.handle);
    for (size_t i = 0; i < SURFACE_FIELD_COUNT; i++) {
        uint32_t value;
        memcpy(&value, (const char *)surface + surface_fields[i].offset, sizeof value);
        if (value)
            fprintf(out, " %s=%u", surface_fields[i].name, value);
    }
    if (surface->encoding != ENCODING_PACKED)
        fprintf(out, " encoding=%s", encoding_names[surface->encoding]);
    write_hashes(out, surface->content_hash, surface->image_hashes);
}

bool golden_write(const struct golden *golden, const char *path, struct dp2_error *error)
{
    assert(golden->version >= 1 && golden->version <= GOLDEN_FORMAT_VERSION);
    struct atomic_file file;
    if (!atomic_file_open(&file, path, error))
        return false;
    fprintf(file.stream, FORMAT_KEY " %u\nrenderer %u\n", golden->version, golden->revision);
    for (size_t i = 0; i < golden->count; i++) {
        const struct golden_frame *frame = &golden->frames[i];
        fprintf(file.stream, "frame %u", frame->number);
        write_hashes(file.stream, frame->content_hash, frame->image_hashes);
        for (size_t k = 0; k < frame->surface_count; k++)
            write_surface(file.stream, &frame->surfaces[k]);
        for (size_t k = 0; k < frame->draw_hashes.count; k++) {
            const struct draw_hash *entry = &frame->draw_hashes.items[k];
            fprintf(file.stream, "%s %016" PRIx64 "\n", draw_hash_kind_names[entry->kind], entry->hash);
        }
    }
    fputs("end\n", file.stream);
    return atomic_file_commit(&file, error);
}
