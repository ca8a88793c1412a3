#include "inspect/formatting.h"

#include "dp2_tokens.h"

struct string_buffer format_primitive_count(enum hal_topology topology, uint32_t count)
{
    return format_count(count, topology == HAL_POINTS ? "point" : topology < HAL_TRIANGLES ? "line" : "triangle");
}

struct string_buffer format_floats(const float *values, unsigned count)
{
    struct string_buffer buffer = {.length = 0};
    for (unsigned i = 0; i < count; i++)
        string_append(&buffer, "%s%g", i ? " " : "", (double)values[i]);
    return buffer;
}

struct string_buffer format_rect(struct hal_rect rect)
{
    return string_format("(%d, %d) to (%d, %d)", rect.left, rect.top, rect.right, rect.bottom);
}

struct string_buffer format_surface(const struct driver_surface *surface)
{
    const struct driver_surface *root = surface->root;
    struct string_buffer buffer = {.length = 0};
    if (root->buffer)
        return format_count(root->width, "byte");
    if (surface != root)
        string_append(&buffer, "face %u, level %u of %u: ", surface->image.face, surface->image.level, root->handle);
    string_append(&buffer, "%ux%u", root->width, root->height);
    if (root->kind == CAPTURE_VOLUME)
        string_append(&buffer, "x%u", root->depth);
    string_append(&buffer, " %s%s",
                  root->image.surface ? hal_surface_get_params(root->image.surface)->format.name : "unsupported",
                  root->kind == CAPTURE_CUBE ? " cube" : "");
    if (root->levels > 1)
        string_append(&buffer, ", %u levels", root->levels);
    if (root->samples > 1)
        string_append(&buffer, ", %u samples", root->samples);
    return buffer;
}

struct string_buffer format_unwritten_levels(const struct driver_surface *surface)
{
    const struct driver_surface *root = surface->root;
    struct string_buffer buffer = {.length = 0};
    for (unsigned level = 0; root->image.surface && level < root->levels; level++) {
        bool is_unwritten = false;
        for (struct hal_image image = {root->image.surface, 0, level}; hal_image_exists(image); image.face++)
            is_unwritten |= hal_image_is_unwritten(image);
        if (is_unwritten)
            string_append(&buffer, "%s%u", buffer.length ? ", " : "", level);
    }
    return buffer;
}

double normalize_depth(const struct hal_format *format, uint32_t depth)
{
    unsigned bits = format->channel[0].bits;
    if (bits == 32 && format->flags & HAL_FORMAT_FLOAT_DEPTH)
        return dp2_bits_to_float(depth);
    return bits ? depth / (double)((UINT64_C(1) << bits) - 1) : 0;
}

struct string_buffer format_depth(const struct hal_format *format, uint32_t depth)
{
    return string_format("%.7g (0x%x)", normalize_depth(format, depth), depth);
}

/* The HAL uses Direct3D's order for these enumerations, starting at 0. */
struct dp2_value_string format_compare(enum hal_compare compare)
{
    return dp2_format_value(DP2_TYPE_COMPARE, DP2_CMP_NEVER + compare);
}

struct dp2_value_string format_blend_factor(enum hal_blend_factor factor)
{
    static const uint32_t last_factors[] = {DP2_BLEND_BLENDFACTOR, DP2_BLEND_INVBLENDFACTOR, DP2_BLEND_SRCALPHASAT};
    return dp2_format_value(DP2_TYPE_BLEND, factor < HAL_BLEND_CONSTANT ? DP2_BLEND_ZERO + factor
                                                                        : last_factors[factor - HAL_BLEND_CONSTANT]);
}

struct string_buffer format_blend_equation(const struct hal_blend_equation *equation)
{
    struct dp2_value_string source_name = format_blend_factor(equation->source),
                            dest_name = format_blend_factor(equation->dest);
    const char *source = source_name.text, *dest = dest_name.text;
    switch (equation->op) {
    case HAL_BLEND_SUBTRACT: return string_format("source * %s - dest * %s", source, dest);
    case HAL_BLEND_REV_SUBTRACT: return string_format("dest * %s - source * %s", dest, source);
    case HAL_BLEND_MIN: return string_format("min(source, dest)");
    case HAL_BLEND_MAX: return string_format("max(source, dest)");
    default: return string_format("source * %s + dest * %s", source, dest);
    }
}

int find_unwritten_level(const struct hal_fetch_trace *fetch, const struct hal_texture *texture)
{
    for (unsigned i = 0; texture->surface && i < fetch->texel_count; i++) {
        struct hal_image image = {texture->surface, fetch->texels[i].face, fetch->texels[i].level};
        if (!fetch->texels[i].border && hal_image_exists(image) && hal_image_is_unwritten(image))
            return (int)image.level;
    }
    return -1;
}

uint32_t convert_floats_to_argb(const float rgba[4])
{
    static const unsigned shifts[4] = {16, 8, 0, 24};
    uint32_t argb = 0;
    for (int i = 0; i < 4; i++)
        argb |= (rgba[i] >= 1 ? 255 : rgba[i] > 0 ? (uint32_t)(rgba[i] * 255 + 0.5f) : 0) << shifts[i];
    return argb;
}

struct row *set_swatch(struct row *row, uint32_t argb)
{
    row->has_swatch = true;
    row->swatch_argb = argb;
    return row;
}

struct row_link make_location_link(const struct driver_location *location)
{
    if (!location)
        return (struct row_link){0};
    return (struct row_link){.has_location = true,
                             .location = {.kind = location->in_token ? PLAYER_TOKEN : PLAYER_RECORD,
                                          .frame = location->frame,
                                          .record = location->record,
                                          .offset = location->offset}};
}

struct row *add_surface(struct property_tree *tree, const char *name, const struct driver_surface *surface)
{
    struct row *row = surface ? tree_add_row(tree, name, "%u: %s", surface->handle, format_surface(surface).text)
                              : tree_add_row(tree, name, "none");
    if (surface && surface->image.surface)
        row->link = (struct row_link){LINK_SURFACE, surface->handle, surface->space};
    row->style = surface ? STYLE_NORMAL : STYLE_DIMMED;
    return row;
}

static void add_texel(struct property_tree *tree, const struct hal_fetch_trace *fetch, unsigned texel_index,
                      enum hal_surface_kind kind)
{
    static const char *const channel_names[] = {"red", "green", "blue", "alpha"};
    const struct hal_traced_texel *texel = &fetch->texels[texel_index];
    struct string_buffer location = {.length = 0};
    string_append(&location, "level %u ", texel->level);
    if (kind == HAL_SURFACE_CUBE)
        string_append(&location, "face %u ", texel->face);
    if (texel->border)
        string_append(&location, "border");
    else if (kind == HAL_SURFACE_VOLUME)
        string_append(&location, "(%d, %d, %d)", texel->x, texel->y, texel->z);
    else
        string_append(&location, "(%d, %d)", texel->x, texel->y);
    if (fetch->fetch4)
        string_append(&location, ", to %s", channel_names[texel_index]);
    uint32_t argb = convert_floats_to_argb(texel->rgba);
    set_swatch(tree_add_row(tree, FORMAT_STRING("texel %u", texel_index), "%08x * %.3f, %s", argb,
                            (double)texel->weight, location.text),
               argb);
}

void add_fetch(struct property_tree *tree, const char *name, const struct hal_trace_value *trace_value,
               const struct hal_texture *texture)
{
    const struct hal_fetch_trace *fetch = trace_value->fetch;
    uint32_t argb = convert_floats_to_argb(trace_value->value);
    if (!fetch || !texture || !texture->surface) {
        set_swatch(tree_add_row(tree, name, "%08x", argb), argb);
        return;
    }
    int unwritten_level = find_unwritten_level(fetch, texture);
    struct string_buffer details = {.length = 0};
    if (unwritten_level >= 0)
        string_append(&details, ", level %d was never written", unwritten_level);
    string_append(&details, ", LOD %.2f%s", fetch->lod_256ths / 256.0, fetch->magnified ? ", magnified" : "");
    if (fetch->fetch4)
        string_append(&details, ", Fetch4");
    if (texture->convolution.size[0])
        string_append(&details, ", %ux%u convolution", texture->convolution.size[0], texture->convolution.size[1]);
    if (fetch->tap_count > 1)
        string_append(&details, ", %u taps", fetch->tap_count);
    struct row *row = set_swatch(tree_begin_group(tree, name, "%08x%s", argb, details.text), argb);
    row->collapsed = true;
    row->style = unwritten_level >= 0 ? STYLE_WARNING : STYLE_NORMAL;
    for (unsigned i = 0; i < fetch->texel_count; i++)
        add_texel(tree, fetch, i, hal_surface_get_params(texture->surface)->kind);
    tree_end_group(tree);
}
