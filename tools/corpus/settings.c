#include "corpus/settings.h"

#include "capture_check.h"
#include "corpus/key_value_file.h"
#include "name_suggestion.h"

#include <ctype.h>
#include <strings.h>

enum setting_key {
    KEY_FRAMES,
    KEY_TOLERANCE,
    KEY_DEPTH_TOLERANCE,
    KEY_PIXELS,
    KEY_IGNORE,
    KEY_ALLOW,
    KEY_TIMEOUT,
    KEY_EXPECT_FAILURE,
    KEY_COUNT
};

static const char *const key_names[KEY_COUNT] = {"frames", "tolerance", "depth-tolerance", "pixels",
                                                 "ignore", "allow",     "timeout",         "expect-failure"};

struct settings_parser {
    struct test_settings *settings;
    bool seen[KEY_COUNT];
    struct string_buffer error;
};

/* Formats the error for an `input` that is none of `names`, with the nearest of them. */
static const char *reject_name(struct settings_parser *parser, const char *expected, const char *input,
                               const char *const *names, size_t name_count)
{
    struct name_suggestion suggestion = {.input = input};
    for (size_t i = 0; i < name_count; i++)
        name_suggestion_add_candidate(&suggestion, names[i]);
    return string_append(&parser->error, "expected %s, not \"%.64s\"%s", expected, input, suggestion.hint);
}

static const char *parse_planes(struct settings_parser *parser, char *names)
{
    do {
        const char *name = consume_word(&names);
        enum plane plane = find_plane(name);
        if (plane == PLANE_COUNT)
            return reject_name(parser, "color, alpha, depth or stencil", name, plane_names, PLANE_COUNT);
        parser->settings->ignored[plane] = true;
    } while (*names);
    return NULL;
}

static const char *parse_diagnostics(struct settings_parser *parser, char *names)
{
    const char *identifiers[DRIVER_DIAGNOSTIC_COUNT];
    enum driver_diagnostic_id id;
    for (id = 0; id < DRIVER_DIAGNOSTIC_COUNT; id++)
        identifiers[id] = driver_get_diagnostic_name(id);
    do {
        const char *name = consume_word(&names);
        if (!find_diagnostic(name, &id))
            return reject_name(parser, "an identifier that 'dp2 check' gives, such as unparsed-command", name,
                               identifiers, DRIVER_DIAGNOSTIC_COUNT);
        parser->settings->allowed[id] = true;
    } while (*names);
    return NULL;
}

static const char *parse_number(struct settings_parser *parser, enum setting_key key, const char *value,
                                uint32_t *number)
{
    uint32_t previous = *number;
    if (!parse_count(value, number))
        return string_append(&parser->error, "expected an unsigned integer for %s, not \"%.64s\"", key_names[key],
                             value);
    if (parser->seen[key] && *number != previous)
        return string_append(&parser->error, "%s is set twice, to %u and %u; expected one value", key_names[key],
                             previous, *number);
    return NULL;
}

static char *strip_comment(char *value)
{
    size_t length = strcspn(value, "#");
    while (length > 0 && isspace((unsigned char)value[length - 1]))
        length--;
    value[length] = '\0';
    return value;
}

/* The reason keeps any "#", as in "bug #12". */
static const char *parse_expect_failure(struct settings_parser *parser, char *value)
{
    static const char *const negatives[] = {"no", "false", "off", "0"};
    struct test_settings *settings = parser->settings;
    bool previous = settings->expect_failure;
    string_append(&settings->failure_reason, "%s%s", settings->failure_reason.length ? "; " : "", value);
    strip_comment(value);
    settings->expect_failure = true;
    for (size_t i = 0; i < sizeof negatives / sizeof *negatives; i++)
        settings->expect_failure &= strcasecmp(value, negatives[i]) != 0;
    if (parser->seen[KEY_EXPECT_FAILURE] && settings->expect_failure != previous)
        return "expect-failure is set twice, to yes and no; expected one value";
    return NULL;
}

static const char *parse_value(struct settings_parser *parser, enum setting_key key, char *value)
{
    struct test_settings *settings = parser->settings;
    if (key != KEY_EXPECT_FAILURE)
        strip_comment(value);
    switch (key) {
    case KEY_TOLERANCE: return parse_number(parser, key, value, &settings->tolerance.color);
    case KEY_DEPTH_TOLERANCE: return parse_number(parser, key, value, &settings->tolerance.depth);
    case KEY_PIXELS: return parse_number(parser, key, value, &settings->tolerance.pixels);
    case KEY_TIMEOUT: return parse_number(parser, key, value, &settings->timeout_seconds);
    case KEY_IGNORE: return parse_planes(parser, value);
    case KEY_ALLOW: return parse_diagnostics(parser, value);
    case KEY_FRAMES:
        if (frame_list_parse(&settings->frames, value))
            return NULL;
        return string_append(&parser->error, "expected a list of frames, like 0,5,9-12, not \"%.64s\"", value);
    default: return parse_expect_failure(parser, value);
    }
}

static const char *parse_setting(void *user, const char *name, char *value)
{
    struct settings_parser *parser = user;
    for (enum setting_key key = 0; key < KEY_COUNT; key++)
        if (strcmp(name, key_names[key]) == 0) {
            const char *error = parse_value(parser, key, value);
            parser->seen[key] = true;
            return error;
        }
    return reject_name(parser, "frames, tolerance, depth-tolerance, pixels, ignore, allow, timeout or expect-failure",
                       name, key_names, KEY_COUNT);
}

bool settings_read(struct test_settings *settings, const char *path, struct dp2_error *error)
{
    return key_value_file_read(path, parse_setting, &(struct settings_parser){.settings = settings}, error) !=
           KEY_VALUE_FAILED;
}
