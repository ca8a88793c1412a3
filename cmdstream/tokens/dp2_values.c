#include "tokens/dp2_names.h"

#include <assert.h>
#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_WORD_BYTES = 80, FLOAT_DIGITS = 9, MAX_DECIMALS = 13 };

char *dp2_write_decimal(char *dest, uint64_t number, int min_digits)
{
    int digits = 1;
    for (uint64_t quotient = number; quotient >= 10; quotient /= 10)
        digits++;
    char *end = dest + (digits > min_digits ? digits : min_digits);
    for (char *at = end; at > dest; number /= 10)
        *--at = (char)('0' + number % 10);
    *end = '\0';
    return end;
}

static char *write_sign(char *dest, bool negative)
{
    *dest = '-';
    return dest + negative;
}

static void append_word(struct dp2_value_string *out, const char *separator, const char *word)
{
    if (out->text[0])
        strncat(out->text, separator, sizeof out->text - 1 - strlen(out->text));
    strncat(out->text, word, sizeof out->text - 1 - strlen(out->text));
}

/* Writes the fewest digits that parse to the same float. Dumping vertices makes this hot, so common magnitudes avoid
 * printf. */
static void format_float(struct dp2_value_string *out, uint32_t bits)
{
    float value = dp2_bits_to_float(bits), magnitude = fabsf(value);
    if (isnan(value)) {
        snprintf(out->text, sizeof out->text, "0x%08" PRIx32, bits);
        return;
    }
    int64_t scale = 1;
    for (int decimals = 0; (magnitude == 0 || (magnitude >= 1e-4F && magnitude < 1e7F)) && decimals <= MAX_DECIMALS;
         decimals++) {
        int64_t digits = llrint((double)magnitude * (double)scale);
        if ((float)((double)digits / (double)scale) == magnitude) {
            char *end = dp2_write_decimal(write_sign(out->text, signbit(value)), digits / scale, 1);
            if (decimals) {
                *end = '.';
                dp2_write_decimal(end + 1, digits % scale, decimals);
            }
            return;
        }
        scale *= 10;
    }
    for (int digits = 1; digits <= FLOAT_DIGITS; digits++) {
        snprintf(out->text, sizeof out->text, "%.*g", digits, value);
        if ((float)strtod(out->text, NULL) == value)
            return;
    }
}

static bool is_fourcc(const char code[4])
{
    for (int i = 0; i < 4; i++)
        if (!(code[i] >= 'A' && code[i] <= 'Z') && !(i > 0 && code[i] >= '0' && code[i] <= '9'))
            return false;
    return true;
}

static const struct dp2_name *find_name(enum dp2_type type, const char *text)
{
    assert(type < DP2_TYPE_COUNT);
    for (const struct dp2_name *name = dp2_names[type]; name && name->name; name++)
        if (dp2_name_matches(name->name, text))
            return name;
    return NULL;
}

/* Appends the names that apply, and leaves the unnamed bits in `*value`. Returns false if no name applies. */
static bool format_names(struct dp2_value_string *out, enum dp2_type type, uint32_t *value)
{
    const uint32_t original_value = *value;
    if (type == DP2_TYPE_FVF_OR_HANDLE && original_value & 1)
        return false;
    for (const struct dp2_name *name = dp2_names[type]; name->name; name++) {
        if ((original_value & name->mask) == name->value) {
            append_word(out, "|", name->name);
            *value &= ~name->mask;
        }
    }
    char code[5] = {0};
    memcpy(code, &original_value, sizeof original_value);
    if (type == DP2_TYPE_FORMAT && is_fourcc(code) && !find_name(type, code)) {
        append_word(out, "", code);
        *value = 0;
    }
    return out->text[0];
}

struct dp2_value_string dp2_format_value(enum dp2_type type, uint32_t value)
{
    struct dp2_value_string out;
    char number[16];
    out.text[0] = '\0';
    switch (type) {
    case DP2_TYPE_UNSIGNED:
    case DP2_TYPE_SURFACE: dp2_write_decimal(out.text, value, 1); break;
    case DP2_TYPE_SIGNED: dp2_write_decimal(write_sign(out.text, (int32_t)value < 0), llabs((int32_t)value), 1); break;
    case DP2_TYPE_HEX: snprintf(out.text, sizeof out.text, "%#" PRIx32, value); break;
    case DP2_TYPE_COLOR: snprintf(out.text, sizeof out.text, "0x%08" PRIx32, value); break;
    case DP2_TYPE_FLOAT: format_float(&out, value); break;
    default:
        if (!format_names(&out, type, &value) || value != 0) {
            snprintf(number, sizeof number, value <= UINT16_MAX ? "%" PRIu32 : "%#" PRIx32, value);
            append_word(&out, "|", number);
        }
    }
    return out;
}

const char *dp2_skip_name_prefix(const char *text)
{
    bool has_prefix = strncasecmp(text, "D3D", 3) == 0 || strncasecmp(text, "DD", 2) == 0;
    const char *underscore = has_prefix ? strchr(text, '_') : NULL;
    return underscore ? underscore + 1 : text;
}

bool dp2_name_matches(const char *name, const char *text)
{
    return strcasecmp(name, text) == 0 || strcasecmp(name, dp2_skip_name_prefix(text)) == 0;
}

static bool is_hexadecimal(const char *text)
{
    return text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
}

static bool parse_integer(const char *text, uint32_t *value)
{
    const char *digits = text + (*text == '-' || *text == '+');
    char *end;
    if (!isdigit((unsigned char)*digits))
        return false;
    long long number = strtoll(text, &end, is_hexadecimal(digits) ? 16 : 10);
    *value = (uint32_t)number;
    return *end == '\0' && number >= INT32_MIN && number <= (long long)UINT32_MAX;
}

static bool parse_float(const char *text, uint32_t *bits)
{
    const char *digits = text + (*text == '-' || *text == '+');
    if (is_hexadecimal(digits))
        return digits == text && parse_integer(text, bits);
    char *end;
    double number = strtod(text, &end);
    bool is_numeric_literal = isdigit((unsigned char)*digits) || *digits == '.';
    /* Halfway from the largest float to the next power of two. */
    if (end == text || (is_numeric_literal && fabs(number) >= (double)FLT_MAX + 0x1p103))
        return false;
    *bits = isnan(number) ? 0x7FC00000 : dp2_float_to_bits((float)number);
    return end[is_numeric_literal && (*end == 'f' || *end == 'F')] == '\0';
}

static bool parse_fourcc(const char *text, uint32_t *value)
{
    char code[5] = {0};
    size_t length = strlen(text);
    for (size_t i = 0; length >= 4 && i < 4; i++)
        code[i] = (char)toupper((unsigned char)text[length - 4 + i]);
    memcpy(value, code, sizeof *value);
    return is_fourcc(code) && dp2_name_matches(code, text);
}

/* `*assigned_mask` collects the bits that names have set, so that LESS|EQUAL is rejected. */
static bool parse_word(enum dp2_type type, const char *word, uint32_t *value, uint32_t *assigned_mask)
{
    if (parse_integer(word, value))
        return true;
    const struct dp2_name *name = find_name(type, word);
    if (!name)
        return type == DP2_TYPE_FORMAT && parse_fourcc(word, value);
    bool conflicts = *assigned_mask & name->mask && name->mask != name->value;
    *assigned_mask |= name->mask;
    *value = name->value;
    return !conflicts;
}

bool dp2_parse_value(enum dp2_type type, const char *text, uint32_t *value)
{
    if (type == DP2_TYPE_FLOAT)
        return parse_float(text, value);
    uint32_t combined_value = 0, assigned_mask = 0;
    do {
        char word[MAX_WORD_BYTES];
        text += strspn(text, " ");
        size_t length = strcspn(text, "| ");
        if (length >= sizeof word)
            return false;
        memcpy(word, text, length);
        word[length] = '\0';
        uint32_t word_value;
        if (!parse_word(type, word, &word_value, &assigned_mask))
            return false;
        combined_value |= word_value;
        text += length + strspn(text + length, " ");
    } while (*text++ == '|');
    *value = combined_value;
    return text[-1] == '\0';
}

struct name_suggestion dp2_suggest_value(enum dp2_type type, const char *text)
{
    char word[MAX_WORD_BYTES];
    for (int length; sscanf(text + strspn(text, "| "), "%79[^| ]%n", word, &length) == 1;
         text += strspn(text, "| ") + length) {
        if (parse_word(type, word, &(uint32_t){0}, &(uint32_t){0}))
            continue;
        struct name_suggestion suggestion = {.input = dp2_skip_name_prefix(word)};
        for (const struct dp2_name *name = dp2_names[type]; name && name->name; name++)
            name_suggestion_add_candidate(&suggestion, name->name);
        suggestion.input = NULL;
        return suggestion;
    }
    return (struct name_suggestion){0};
}

struct dp2_value_string dp2_describe_type(enum dp2_type type)
{
    assert(type < DP2_TYPE_COUNT);
    enum { LISTED_BYTES = 110 };
    switch (type) {
    case DP2_TYPE_FLOAT: return (struct dp2_value_string){"a number"};
    case DP2_TYPE_COLOR: return (struct dp2_value_string){"a color such as 0xAARRGGBB"};
    case DP2_TYPE_SURFACE: return (struct dp2_value_string){"a surface handle"};
    case DP2_TYPE_FORMAT: return (struct dp2_value_string){"a format such as A8R8G8B8, D24S8 or DXT1"};
    case DP2_TYPE_FVF: return (struct dp2_value_string){"an FVF such as XYZRHW|DIFFUSE|TEX1"};
    case DP2_TYPE_FVF_OR_HANDLE: return (struct dp2_value_string){"an odd handle, or an FVF such as XYZ|NORMAL|TEX1"};
    default: break;
    }
    struct dp2_value_string out = {""};
    const struct dp2_name *name = dp2_names[type];
    for (; name && name->name && strlen(out.text) < LISTED_BYTES; name++)
        append_word(&out, ", ", name->name);
    append_word(&out, name && name->name ? ", ... or " : " or ", "an integer");
    return out;
}
