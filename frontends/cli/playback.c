#include "playback.h"

#include "capture_input.h"
#include "messages.h"
#include "parse_error.h"
#include "shared_options.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

void playback_raise_status(struct playback *playback, enum exit_status status)
{
    if (status > playback->status)
        playback->status = status;
}

/* Diagnostics that differ only in their numbers are repeats of one another. */
static void format_diagnostic_kind(const struct driver_diagnostic *diagnostic, char *kind, size_t kind_bytes)
{
    size_t length = (size_t)snprintf(kind, kind_bytes, "[%s] ", driver_get_diagnostic_name(diagnostic->id));
    bool in_word = false, in_number = false;
    for (const char *c = diagnostic->message; *c && length + 1 < kind_bytes; c++) {
        bool starts_number = !in_word && isdigit((unsigned char)*c);
        in_word = isalnum((unsigned char)*c) || *c == '_';
        in_number = starts_number || (in_number && in_word);
        if (starts_number || !in_number)
            kind[length++] = starts_number ? 'N' : *c;
    }
    kind[length] = '\0';
}

static void print_diagnostic(void *user, const struct driver_diagnostic *diagnostic)
{
    static const enum exit_status statuses[DRIVER_SEVERITY_COUNT] = {
        [DRIVER_ERROR] = STATUS_FAILED_CHECK, [DRIVER_FATAL] = STATUS_ERROR};
    struct playback *playback = user;
    playback_raise_status(playback, statuses[diagnostic->severity]);
    if (playback->quiet && diagnostic->severity != DRIVER_FATAL)
        return;

    char kind[256], text[2048];
    snprintf(text, sizeof text, "%s: %s: %s [%s]", format_location(&diagnostic->location).text,
             driver_get_severity_name(diagnostic->severity), format_diagnostic_message(diagnostic).text,
             driver_get_diagnostic_name(diagnostic->id));
    format_diagnostic_kind(diagnostic, kind, sizeof kind);
    if (diagnostic->severity == DRIVER_FATAL)
        print_message("%s: %s", playback->path, text);
    else
        print_message_once(kind, "%s: %s", playback->path, text);
}

bool playback_open(struct playback *playback, const char *path)
{
    *playback = (struct playback){.path = path, .options.driver = get_driver_options()};
    playback->options.driver.diagnostic_callback = print_diagnostic;
    playback->options.driver.user = playback;
    playback->reader = open_capture_input(path);
    return playback->reader != NULL;
}

enum exit_status playback_close(struct playback *playback)
{
    playback_raise_status(playback, report_reader_status(playback->path, capture_get_error(playback->reader)));
    capture_close(playback->reader);
    return playback->status;
}

struct player *playback_create_player(struct playback *playback)
{
    struct player *player = player_create(playback->reader, &playback->options);
    if (!player)
        playback_report_error(playback, "%s", memory_describe_failure().text);
    return player;
}

struct inspector *playback_create_inspector(struct playback *playback)
{
    struct inspector *inspector = inspector_create(playback->reader, &playback->options);
    if (!inspector)
        playback_report_error(playback, "%s", memory_describe_failure().text);
    return inspector;
}

void playback_report_error(struct playback *playback, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    playback_raise_status(playback, print_error("%s: %s", playback->path, text));
}

void playback_report_failure(struct playback *playback, const struct dp2_error *error)
{
    /* print_diagnostic has printed a fatal diagnostic, and playback_close prints the reader's error. */
    bool is_reported = is_fatal_error(error) && (playback->status == STATUS_ERROR ||
                                                 !strcmp(error->message, capture_get_error(playback->reader)->message));
    if (!is_reported)
        playback_report_error(playback, "%s", error->message);
    playback_raise_status(playback, STATUS_ERROR);
}

bool print_property_tree(const struct property_tree *tree, bool as_json)
{
    return as_json ? write_json_line(tree_to_json(tree, 0, tree->count), stdout) : tree_print(tree, stdout);
}
