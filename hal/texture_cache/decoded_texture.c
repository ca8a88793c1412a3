/* Each surface's cache of decoded texels. */
#include "resource/surface.h"

#include "device/work_count.h"
#include "util/blob.h"

#include <assert.h>

/* A larger image is more likely a blit source than a texture, so it is decoded only when sampled. */
enum { MAX_EAGER_DECODE_PIXELS = 2048 * 2048 };
enum { MAX_COPY_BYTES = 512 << 10 };

static size_t get_words_per_texel(const struct decoded_texture *texels)
{
    return texels->kind == TEXELS_FLOAT4 ? 4 : 1;
}

static enum texel_format choose_texel_format(const struct hal_format *format)
{
    bool only_red = format->kind == HAL_FORMAT_FLOAT && !format->channel[1].bits;
    if (!format_is_wide(format))
        return TEXELS_ARGB;
    return only_red || format->kind == HAL_FORMAT_DEPTH ? TEXELS_FLOAT : TEXELS_FLOAT4;
}

/* Allocates a decoded texture with uninitialized texels. Returns NULL if out of memory. */
static struct decoded_texture *create_decoded_texture(struct hal_device *device,
                                                      const struct hal_surface_params *params)
{
    assert(params->levels >= 1 && params->levels <= LEVEL_TABLE_SIZE);
    struct decoded_texture header = {.level_count = (int32_t)params->levels,
                                     .kind = choose_texel_format(&params->format),
                                     .surface_kind = params->kind,
                                     .format = params->format};
    int32_t level_x[LEVEL_TABLE_SIZE] = {0}, used_width = 0;
    for (uint32_t i = 0; i < LEVEL_TABLE_SIZE; i++) {
        uint32_t level = min_u32(i, params->levels - 1);
        header.width[i] = (int32_t)hal_get_mip_size(params->width, level);
        header.height[i] = (int32_t)hal_get_mip_size(params->height, level);
        header.depth[i] = (int32_t)hal_get_mip_size(params->depth, level);
        if (i && i == level) {
            level_x[i] = used_width;
            used_width += header.width[i] + 2;
        }
    }
    header.pitch = (int32_t)max_u32(header.width[0] + 2, used_width);
    for (uint32_t i = 0; i < LEVEL_TABLE_SIZE; i++) {
        uint32_t level = min_u32(i, params->levels - 1);
        header.origin[i] = (level ? header.height[0] + 3 : 1) * header.pitch + level_x[level] + 1;
    }
    header.layer_stride = header.pitch * (header.height[0] + 2 + (params->levels > 1 ? header.height[1] + 2 : 0));

    uint64_t count =
        (uint64_t)header.layer_stride * (params->kind == HAL_SURFACE_CUBE ? HAL_CUBE_FACES : params->depth);
    uint64_t bytes = sizeof header + count * get_words_per_texel(&header) * sizeof *header.data;
    struct decoded_texture *texels =
        count <= INT32_MAX && bytes <= SIZE_MAX / 2 ? blob_alloc(device, (size_t)bytes) : NULL;
    if (texels)
        *texels = header;
    return texels;
}

struct decode_job {
    struct image_storage storage;
    const struct decode_params *decoding;
    struct decoded_texture *texels;
    struct hal_image image;
};

static void decode_band(void *context, struct hal_rect band, uint32_t z)
{
    const struct decode_job *job = context;
    struct decoded_texture *texels = job->texels;
    ptrdiff_t words = (ptrdiff_t)get_words_per_texel(texels), pitch = texels->pitch * words;
    ptrdiff_t width = texels->width[job->image.level] * words, height = texels->height[job->image.level];
    ptrdiff_t layer = (ptrdiff_t)(job->image.face + z) * texels->layer_stride;
    uint32_t *origin = texels->data + (layer + texels->origin[job->image.level]) * words;

    uint32_t *band_origin = origin + band.top * pitch + band.left * words;
    int slice = job->storage.multisampled ? HAL_RESOLVED : (int)z;
    if (texels->kind == TEXELS_ARGB)
        storage_read_argb(&job->storage, job->decoding, band, slice, band_origin, (size_t)texels->pitch);
    else
        storage_read_floats(&job->storage, job->decoding, band, slice, (unsigned)words, (float *)band_origin,
                            (size_t)texels->pitch);

    for (ptrdiff_t y = band.top; y < band.bottom; y++) {
        uint32_t *row = origin + y * pitch;
        for (ptrdiff_t i = 0; i < words; i++) {
            row[i - words] = row[width - words + i];
            row[width + i] = row[i];
        }
    }
    size_t padded_row_bytes = (size_t)(width + 2 * words) * sizeof *origin;
    if (band.top == 0)
        memcpy(origin - words + height * pitch, origin - words, padded_row_bytes);
    if (band.bottom == height)
        memcpy(origin - words - pitch, origin - words + (height - 1) * pitch, padded_row_bytes);
}

static bool probe_constant_areas(const struct decoded_texture *texels)
{
    enum { GRID_SIZE = 8, MIN_CONSTANT_PROBES = GRID_SIZE * GRID_SIZE / 4 };
    if (texels->width[0] * texels->height[0] <= GRID_SIZE * GRID_SIZE)
        return true; /* a texture this small is magnified */
    int constant_count = 0;
    for (int i = 0; i < GRID_SIZE * GRID_SIZE; i++) {
        int32_t x = (2 * (i % GRID_SIZE) + 1) * texels->width[0] / (2 * GRID_SIZE);
        int32_t y = (2 * (i / GRID_SIZE) + 1) * texels->height[0] / (2 * GRID_SIZE);
        const uint32_t *texel = texels->data + texels->origin[0] + (ptrdiff_t)y * texels->pitch + x;
        constant_count += texel[-1] == *texel && texel[-texels->pitch] == *texel && texel[texels->pitch + 1] == *texel;
    }
    return constant_count >= MIN_CONSTANT_PROBES;
}

static void decode_box(struct texel_cache *cache, const struct decode_params *decoding, struct hal_image image,
                       struct hal_box box)
{
    assert(!blob_is_shared(cache->texels));
    struct decode_job job = {image_open_for_reading(image), decoding, cache->texels, image};
    if (job.storage.multisampled)
        box = rect_to_box(box_to_rect(box), 1);
    for_each_band(image.surface->device, box, decode_band, &job);
    cache->valid_levels[image.face] |= 1U << image.level;
    if (!image.level && cache->texels->kind == TEXELS_ARGB && cache->texels->surface_kind == HAL_SURFACE_2D)
        cache->texels->has_constant_areas = probe_constant_areas(cache->texels);
}

static bool has_valid_level(const struct texel_cache *cache)
{
    static const uint16_t none[HAL_CUBE_FACES];
    return memcmp(cache->valid_levels, none, sizeof none) != 0;
}

/* Ensures that no draw or clone shares the texels of `cache`. Returns false if out of memory. */
static bool make_writable(struct hal_surface *surface, struct texel_cache *cache, bool keep_contents)
{
    if (cache->texels && !blob_is_shared(cache->texels))
        return true;
    /* Finishing the draws that read a large texture is faster than copying it for each partial update. */
    if (keep_contents && blob_get_size(cache->texels) > MAX_COPY_BYTES) {
        device_release_texels(surface->device, cache->texels);
        if (!blob_is_shared(cache->texels))
            return true;
    }
    struct decoded_texture *unshared = keep_contents ? blob_copy(surface->device, cache->texels)
                                                     : create_decoded_texture(surface->device, &surface->params);
    if (unshared) {
        hal_free(cache->texels);
        cache->texels = unshared;
    }
    return unshared != NULL;
}

void texture_cache_invalidate(struct hal_image image)
{
    assert(hal_image_exists(image));
    for (int i = 0; i < KEY_MODE_COUNT; i++) {
        uint16_t *valid_levels = &image.surface->caches[i].valid_levels[image.face];
        image.surface->caches[i].counted_levels[image.face] &= ~(1U << image.level);
        if (*valid_levels >> image.level & 1) {
            *valid_levels &= ~(1U << image.level);
            device_invalidate_textures(image.surface->device);
        }
    }
}

void texture_cache_update(struct hal_image image, struct hal_box box)
{
    struct hal_surface *surface = image.surface;
    const struct hal_format *format = &surface->params.format;
    struct texel_cache *cache = &surface->caches[HAL_KEY_NONE];
    struct hal_box image_box = hal_image_get_box(image);
    bool partial = memcmp(&box, &image_box, sizeof box) != 0,
         was_valid = cache->valid_levels[image.face] >> image.level & 1;
    uint16_t counted_levels = cache->counted_levels[image.face];
    texture_cache_invalidate(image);
    if (partial)
        cache->counted_levels[image.face] = counted_levels; /* only the box is decoded */

    uint64_t pixels = (uint64_t)surface->params.width * surface->params.height * surface->params.depth;
    bool likely_texture = !format_is_wide(format) && pixels <= MAX_EAGER_DECODE_PIXELS &&
                          !image_open_for_reading(image).tiles.data && format->kind != HAL_FORMAT_PALETTED &&
                          !surface->caches[HAL_KEY_TRANSPARENT].texels;
    if ((partial ? was_valid : likely_texture) && make_writable(surface, cache, partial || has_valid_level(cache))) {
        struct decode_params decoding = {{cache->palette_entries, cache->palette_has_alpha},
                                         .degamma_luma = cache->degamma_luma};
        decode_box(cache, &decoding, image, box);
    }
}

/* Returns the decoding parameters of `texture`. Those that cannot affect its format are zero, to avoid cache misses. */
static struct decode_params get_decode_params(const struct hal_texture *texture)
{
    static const uint32_t zeros[HAL_PALETTE_ENTRIES];
    const struct hal_format *format = &texture->surface->params.format;
    struct decode_params decoding = {.key_mode = texture->key_mode};
    if (format->kind == HAL_FORMAT_PALETTED && texture->key_mode != HAL_KEY_MASK)
        decoding.palette = (struct hal_palette){texture->palette.entries ? texture->palette.entries : zeros,
                                                texture->palette.has_alpha};
    if (texture->key_mode != HAL_KEY_NONE)
        decoding.key = texture->key;
    if (format->kind == HAL_FORMAT_YUV_PAIRS)
        decoding.degamma_luma = dp2_sampler_get(&texture->desc, DP2_SAMPLER_FORCE_DEGAMMA);
    return decoding;
}

static bool was_decoded_with(const struct texel_cache *cache, const struct decode_params *decoding)
{
    const uint32_t *entries = decoding->palette.entries;
    return cache->palette_has_alpha == decoding->palette.has_alpha && cache->degamma_luma == decoding->degamma_luma &&
           cache->key.low == decoding->key.low && cache->key.high == decoding->key.high &&
           (!entries || (cache->palette_entries && !memcmp(cache->palette_entries, entries, HAL_PALETTE_BYTES)));
}

static bool set_decode_params(struct hal_device *device, struct texel_cache *cache,
                              const struct decode_params *decoding)
{
    uint32_t *entries = NULL;
    if (decoding->palette.entries) {
        entries = blob_alloc(device, HAL_PALETTE_BYTES);
        if (!entries)
            return false;
        memcpy(entries, decoding->palette.entries, HAL_PALETTE_BYTES);
    }
    hal_free(cache->palette_entries);
    *cache = (struct texel_cache){cache->texels,          {0},          {0}, entries, decoding->palette.has_alpha,
                                  decoding->degamma_luma, decoding->key};
    return true;
}

static struct decoded_texture *create_opaque_black_texture(struct hal_device *device)
{
    struct hal_surface_params params = {HAL_SURFACE_2D, *hal_format_find_by_name("X8R8G8B8"), 1, 1, 1, 1, 1};
    struct decoded_texture *texels = create_decoded_texture(device, &params);
    for (int32_t i = 0; texels && i < texels->layer_stride; i++)
        texels->data[i] = OPAQUE_BLACK;
    return texels;
}

static void count_decoding_work(struct hal_surface *surface, struct texel_cache *cache)
{
    uint16_t all_levels = (uint16_t)make_low_mask(surface->params.levels);
    for (unsigned face = 0; face < surface_get_face_count(surface); face++) {
        for (unsigned remaining_levels = all_levels & ~cache->counted_levels[face]; remaining_levels;
             remaining_levels &= remaining_levels - 1) {
            struct hal_box box =
                hal_image_get_box((struct hal_image){surface, face, (unsigned)__builtin_ctz(remaining_levels)});
            hal_get_work_counter(surface->device)->caller_count += (uint64_t)box.width * box.height * box.depth *
                                                                   get_words_per_texel(cache->texels) *
                                                                   WORK_PER_DECODED_WORD;
        }
        cache->counted_levels[face] = all_levels;
    }
}

struct decoded_texture *texture_cache_acquire(struct hal_device *device, const struct hal_texture *texture)
{
    assert((unsigned)texture->key_mode < KEY_MODE_COUNT);
    struct hal_surface *surface = texture->surface;
    if (!surface)
        return create_opaque_black_texture(device);
    struct texel_cache *cache = &surface->caches[texture->key_mode];
    struct decode_params decoding = get_decode_params(texture);
    if (!was_decoded_with(cache, &decoding) && !set_decode_params(device, cache, &decoding))
        return NULL;

    for (unsigned face = 0; face < surface_get_face_count(surface); face++)
        for (uint32_t dirty_levels = make_low_mask(surface->params.levels) & ~cache->valid_levels[face]; dirty_levels;
             dirty_levels &= dirty_levels - 1) {
            struct hal_image image = {surface, face, (unsigned)__builtin_ctz(dirty_levels)};
            /* Waiting first may release the old texels, so that they can be reused. */
            device_wait_for_surface(device, surface);
            if (!make_writable(surface, cache, has_valid_level(cache)))
                return NULL;
            decode_box(cache, &decoding, image, hal_image_get_box(image));
        }
    count_decoding_work(surface, cache);
    return blob_retain(cache->texels);
}
