#include "reference.h"

#include <math.h>

#define FIELD(name) dp2_sampler_get(&ref->sampler->desc, DP2_SAMPLER_##name)

enum { VALUE_RANGE = 4 }; /* of texels and borders */

struct reference_state {
    const struct reference_texture *texture;
    const struct hal_texture *sampler;
    bool cube, volume, unnormalized, seamless, compares, degamma, linear;
    bool inexact; /* the coordinates have rounding error from a division */
    int face, reduction;
    double compare_value;
    struct reference_result result;
};

static double clamp_double(double x, double low, double high)
{
    return fmin(fmax(x, low), high);
}

static int apply_perf_mod(const struct reference_state *ref, int x)
{
    static const int sixteenths[] = {0, 2, 5, 7, 9, 11, 14, 16};
    return (int)floor(x * sixteenths[ref->sampler->perf_mod] / 16.0);
}

static int apply_weight_gain(const struct reference_state *ref, int f, int p)
{
    static const int gains[] = {16, 17, 18, 20, 24, 32, 34, 36, 40, 48, 64, 72, 80, 96, 128, 192};
    return (int)clamp_double(2048 + (f - 128) * gains[apply_perf_mod(ref, p)], 0, 4096) / 16;
}

static double compute_log2_256ths(double x, int error)
{
    return x > 0 ? round(256 * log2(x)) + error : -8192;
}

static int get_level_size(const struct reference_state *ref, int level, int axis)
{
    return (int)fmax(ref->texture->size[axis] >> level, 1);
}

/* For each face, the directions of u, of v and of its centre. */
static const int face_axes[6][3][3] = {
    {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}}, {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},
    {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
};

static double dot_face_axis(const double direction[3], int face, int axis)
{
    const int *unit = face_axes[face][axis];
    return direction[0] * unit[0] + direction[1] * unit[1] + direction[2] * unit[2];
}

static int select_face(const double direction[3])
{
    int best = 0;
    for (int face = 1; face < 6; face++)
        if (dot_face_axis(direction, face, 2) >= dot_face_axis(direction, best, 2))
            best = face;
    return best;
}

static double project_to_face(const double direction[3], int face, int axis)
{
    return dot_face_axis(direction, face, axis) / dot_face_axis(direction, face, 2) / 2 + 0.5;
}

/* Returns the texel index, or -1 for the border. */
static int apply_address_mode(int mode, int i, int n, bool linear)
{
    int reflected = i < 0 ? -1 - i : i, mirror_phase = (i % (2 * n) + 2 * n) % (2 * n);
    if (mode == DP2_TEX_CLAMP_HALF_BORDER)
        mode = linear ? DP2_TEX_CLAMP_BORDER : DP2_TEX_CLAMP_LAST_TEXEL;
    if (mode == DP2_TEX_MIRROR_ONCE_HALF_BORDER)
        mode = linear ? DP2_TEX_MIRROR_ONCE_BORDER : DP2_TEX_MIRROR_ONCE_LAST_TEXEL;
    switch (mode) {
    case DP2_TEX_WRAP: return (i % n + n) % n;
    case DP2_TEX_MIRROR: return mirror_phase < n ? mirror_phase : 2 * n - 1 - mirror_phase;
    case DP2_TEX_CLAMP_LAST_TEXEL: return (int)clamp_double(i, 0, n - 1);
    case DP2_TEX_MIRROR_ONCE_LAST_TEXEL: return reflected < n ? reflected : n - 1;
    case DP2_TEX_CLAMP_BORDER: return i >= 0 && i < n ? i : -1;
    default: return reflected < n ? reflected : -1;
    }
}

static double read_stored_texel(const struct reference_state *ref, int level, int layer, int x, int y, int channel)
{
    double c = ref->texture->texels[level][layer][y][x][channel];
    if (ref->degamma && channel < 3)
        return c <= 0.04045 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4);
    return c;
}

static double read_seamless_texel(const struct reference_state *ref, int level, int x, int y, int channel)
{
    int n = get_level_size(ref, level, 0), inner_x = (int)clamp_double(x, 0, n - 1),
        inner_y = (int)clamp_double(y, 0, n - 1);
    if (x != inner_x && y != inner_y)
        return (read_seamless_texel(ref, level, inner_x, y, channel) +
                read_seamless_texel(ref, level, x, inner_y, channel) +
                read_seamless_texel(ref, level, inner_x, inner_y, channel)) /
               3;
    double direction[3];
    for (int i = 0; i < 3; i++)
        direction[i] = face_axes[ref->face][0][i] * (2 * x + 1 - n) + face_axes[ref->face][1][i] * (2 * y + 1 - n) +
                       face_axes[ref->face][2][i] * n;
    int face = select_face(direction);
    return read_stored_texel(ref, level, face, (int)(project_to_face(direction, face, 0) * n),
                             (int)(project_to_face(direction, face, 1) * n), channel);
}

static double get_border_color(const struct reference_state *ref, int channel)
{
    double min_value = ref->texture->format->min_value, value = ref->sampler->border[channel];
    switch (FIELD(BORDER_COLOR_TYPE)) {
    case DP2_TEX_TRANS_BLACK: return 0;
    case DP2_TEX_OPAQUE_BLACK: return channel == 3;
    case DP2_TEX_OPAQUE_WHITE: return 1;
    default: return isnan(value) ? 0 : isinf(min_value) ? value : clamp_double(value, min_value, 1);
    }
}

static double read_texel(struct reference_state *ref, int level, const int position[3], int channel)
{
    if (ref->seamless)
        return read_seamless_texel(ref, level, position[0], position[1], channel);
    if (ref->compares)
        channel = 0;
    double value = position[0] < 0 || position[1] < 0 || position[2] < 0
                       ? get_border_color(ref, channel)
                       : read_stored_texel(ref, level, position[2], position[0], position[1], channel);
    if (!ref->compares)
        return value;
    double r = ref->compare_value;
    if (value != 0 && value != 1 && fabs(r - value) < 2e-5)
        ref->result.rounding_tolerance += 1;
    return (bool[]){false, r<value, r == value, r <= value, r> value, r != value, r >= value,
                    true}[FIELD(DEPTH_COMPARE_FUNCTION)];
}

struct axis_samples {
    int index[2];
    double weight[2];
};

static struct axis_samples compute_axis_samples(struct reference_state *ref, int level, int axis, double coord,
                                                bool linear, double tap_weight)
{
    int n = get_level_size(ref, level, axis), mode = dp2_sampler_get(&ref->sampler->desc, DP2_SAMPLER_CLAMP_X + axis);
    if (ref->unnormalized && mode == DP2_TEX_WRAP)
        mode = DP2_TEX_CLAMP_LAST_TEXEL;
    if (ref->unnormalized && mode == DP2_TEX_MIRROR)
        mode = DP2_TEX_MIRROR_ONCE_LAST_TEXEL;
    double x = ref->unnormalized ? coord : coord * n;
    if (linear && mode == DP2_TEX_CLAMP_HALF_BORDER)
        x = clamp_double(x, 0, n);
    if (linear && mode == DP2_TEX_MIRROR_ONCE_HALF_BORDER)
        x = clamp_double(x, -n, n);
    x = 256 * (x - (linear ? 0.5 : 0));
    if (!linear && !FIELD(TRUNCATE_COORDINATES))
        x += fmin(256 * (ref->unnormalized ? 1 : n) * fmax(fabs(coord), 1) * 0x1p-20, 0.5);

    double (*to_integer)(double) = !linear || FIELD(TRUNCATE_COORDINATES) ? floor
                                   : FIELD(DISABLE_LSB_CEIL)              ? rint
                                                                          : ceil;
    int position = (int)to_integer(x), i = (int)floor(position / 256.0), f = position - 256 * i;
    if (ref->inexact && to_integer(x - 0.005) != to_integer(x + 0.005)) {
        /* A difference of 1 changes which texels are read only next to a multiple of 128, or of 256 for a point filter.
         */
        bool changes_texels = ((position + 1) & (linear ? 127 : 255)) <= 2;
        ref->result.rounding_tolerance += VALUE_RANGE * (!changes_texels  ? tap_weight / 256
                                                         : ref->reduction ? 1
                                                                          : tap_weight);
    }
    f = !linear ? 0 : axis == 2 ? apply_weight_gain(ref, f, FIELD(PERF_Z)) : FIELD(MC_COORD_TRUNC) ? f & 0x80 : f;

    struct axis_samples samples = {.weight = {1 - f / 256.0, f / 256.0}};
    for (int k = 0; k < 2; k++)
        samples.index[k] = !ref->seamless ? apply_address_mode(mode, i + k, n, linear)
                           : linear       ? i + k
                                          : (int)clamp_double(i, 0, n - 1);
    return samples;
}

static void add_tap(struct reference_state *ref, int level, const double coord[3], double tap_weight)
{
    struct axis_samples x = compute_axis_samples(ref, level, 0, coord[0], ref->linear, tap_weight),
                        y = compute_axis_samples(ref, level, 1, coord[1], ref->linear, tap_weight);
    struct axis_samples z = {{ref->face}, {1}};
    if (ref->volume)
        z = compute_axis_samples(ref, level, 2, coord[2], FIELD(Z_FILTER) ? FIELD(Z_FILTER) >= 2 : ref->linear,
                                 tap_weight);
    for (int i = 0; i < 8; i++) {
        double weight = tap_weight * x.weight[i & 1] * y.weight[i >> 1 & 1] * z.weight[i >> 2];
        for (int c = 0; weight > 0 && c < 4; c++) {
            double value = read_texel(ref, level, (int[]){x.index[i & 1], y.index[i >> 1 & 1], z.index[i >> 2]}, c);
            double *sum = &ref->result.rgba[c];
            *sum = ref->reduction == DP2_TEX_MIN   ? fmin(*sum, value)
                   : ref->reduction == DP2_TEX_MAX ? fmax(*sum, value)
                                                   : *sum + weight * value;
        }
    }
}

struct footprint {
    double lod, taps, ratio;
    double major_axis[2]; /* the half-axis, in texture coordinates */
};

static struct footprint compute_footprint(const struct reference_state *ref, const struct reference_fetch *fetch)
{
    if (fetch->explicit_lod)
        return (struct footprint){0, 1, 1};
    double d[2][3] = {{0}}, length[2];
    for (int k = 0; k < 2; k++) {
        const double *step = k ? fetch->ddy : fetch->ddx, *from = fetch->quad_corner;
        double to[3] = {from[0] + step[0], from[1] + step[1], from[2] + step[2]};
        for (int i = 0; i < 2 + ref->volume; i++)
            d[k][i] =
                (ref->cube ? project_to_face(to, select_face(from), i) - project_to_face(from, select_face(from), i)
                           : step[i]) *
                (ref->unnormalized ? 1 : ref->texture->size[i]);
        length[k] = sqrt(d[k][0] * d[k][0] + d[k][1] * d[k][1] + d[k][2] * d[k][2]);
    }
    /* The screen direction at `angle` maximizes the length of cos(angle) * d[0] + sin(angle) * d[1]. */
    double angle =
        atan2(2 * (d[0][0] * d[1][0] + d[0][1] * d[1][1]), length[0] * length[0] - length[1] * length[1]) / 2;
    double major_length = ref->cube || ref->volume ? fmax(length[0], length[1])
                                                   : hypot(cos(angle) * d[0][0] + sin(angle) * d[1][0],
                                                           cos(angle) * d[0][1] + sin(angle) * d[1][1]);
    double major = compute_log2_256ths(major_length, fetch->log2_error[0]);
    struct footprint footprint = {major, 1, 1};
    for (int i = 0; i < 2; i++)
        footprint.major_axis[i] = cos(angle) * fetch->ddx[i] + sin(angle) * fetch->ddy[i];

    double max_ratio_log2 = fmin(FIELD(MAX_ANISOTROPIC_RATIO), 4);
    if ((FIELD(XY_MAG_FILTER) < 2 && FIELD(XY_MIN_FILTER) < 2) || !max_ratio_log2 || ref->cube || ref->volume ||
        ref->unnormalized)
        return footprint;
    double minor =
        compute_log2_256ths(fabs(d[0][0] * d[1][1] - d[0][1] * d[1][0]) / major_length, fetch->log2_error[1]);
    footprint.lod = fmax(minor, major - 256 * max_ratio_log2);
    double r = major - fmax(footprint.lod, 0) -
               fmax(minor + 8 * apply_perf_mod(ref, FIELD(ANISOTROPIC_BIAS)) - footprint.lod, 0);
    footprint.ratio = exp2(r / 256);
    if (r > 0)
        footprint.taps =
            clamp_double(2 * ceil((footprint.ratio - apply_perf_mod(ref, FIELD(ANISOTROPIC_THRESHOLD)) / 4.0) / 2), 1,
                         exp2(max_ratio_log2));
    return footprint;
}

struct level_selection {
    int level, weight;
    bool magnified;
};

static struct level_selection select_levels(const struct reference_state *ref, const struct reference_fetch *fetch,
                                            double lod)
{
    int base = ref->sampler->base_level, filter = ref->unnormalized ? DP2_TEX_NONE : FIELD(MIP_FILTER);
    if (filter == DP2_TEX_NONE)
        return (struct level_selection){base, 0, (fetch->explicit_lod ? fetch->lod : lod) <= 0};
    lod += 256 * fetch->lod + FIELD(LOD_BIAS) + 16 * apply_perf_mod(ref, FIELD(LOD_BIAS_SECONDARY));
    double low = fmax(FIELD(MIN_LOD), 256 * base), high = fmax(FIELD(MAX_LOD), low);
    int bounded = (int)clamp_double(lod, low, high);
    if (filter == DP2_TEX_LINEAR)
        return (struct level_selection){bounded / 256, apply_weight_gain(ref, bounded % 256, FIELD(PERF_MIP)),
                                        !bounded};
    return (struct level_selection){
        (FIELD(MIP_POINT_PRECLAMP) ? (int)clamp_double(lod + 128, low, high) : bounded + 128) / 256, 0, !bounded};
}

static void truncate_result(struct reference_state *ref)
{
    for (int c = ref->degamma ? 3 : 0; c < 4; c++) {
        double exact = 255 * ref->result.rgba[c] + 1.0 / 1024;
        if (ref->result.rounding_tolerance > 0 || fabs(exact - round(exact)) < 2e-4)
            ref->result.rounding_tolerance += 1.0 / 255;
        ref->result.rgba[c] = floor(exact) / 255;
    }
}

struct reference_result compute_reference_sample(const struct reference_texture *texture,
                                                 const struct hal_texture *sampler, const struct reference_fetch *fetch)
{
    struct reference_state state = {texture, sampler, texture->kind == HAL_SURFACE_CUBE,
                                    texture->kind == HAL_SURFACE_VOLUME};
    struct reference_state *ref = &state;
    ref->unnormalized = FIELD(FORCE_UNNORMALIZED) && !ref->cube;
    ref->seamless = ref->cube && !FIELD(DISABLE_CUBEMAP_WRAP);
    ref->compares = sampler->compare && !ref->cube && !ref->volume;
    ref->degamma = FIELD(FORCE_DEGAMMA) && texture->format->degamma;
    ref->reduction = FIELD(FILTER_MODE) % 4 == 3 ? DP2_TEX_BLEND : FIELD(FILTER_MODE) % 4;
    ref->compare_value = isinf(texture->format->min_value) ? fetch->coord[2] : clamp_double(fetch->coord[2], 0, 1);
    ref->face = ref->cube ? select_face(fetch->coord) : 0;
    for (int c = 0; ref->reduction && c < 4; c++)
        ref->result.rgba[c] = ref->reduction == DP2_TEX_MIN ? INFINITY : -INFINITY;

    struct footprint footprint = compute_footprint(ref, fetch);
    struct level_selection selection = select_levels(ref, fetch, footprint.lod);
    int filter = selection.magnified ? FIELD(XY_MAG_FILTER) : FIELD(XY_MIN_FILTER);
    int taps = filter >= DP2_TEX_XY_ANISO_POINT ? (int)footprint.taps : 1;
    ref->linear = filter == DP2_TEX_XY_BILINEAR || filter == DP2_TEX_XY_ANISO_BILINEAR;
    ref->inexact = ref->cube || taps > 1;

    for (int k = 0; k < taps; k++) {
        double coord[3] = {0, 0, fetch->coord[2]}, offset = (k - (taps - 1) / 2.0) / fmax(taps, footprint.ratio);
        for (int i = 0; i < 2; i++)
            coord[i] = ref->cube ? project_to_face(fetch->coord, ref->face, i)
                                 : fetch->coord[i] + offset * footprint.major_axis[i];
        for (int next = 0; next < 2; next++)
            add_tap(ref, (int)fmin(selection.level + next, texture->levels - 1), coord,
                    (next ? selection.weight : 256 - selection.weight) / 256.0 / taps);
    }
    if (!(FIELD(FILTER_PRECISION_FIX) & 1) && texture->format->truncates && !ref->compares)
        truncate_result(ref);
    return ref->result;
}
