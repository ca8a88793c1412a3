#include "capture_check.h"

#include "escape.h"
#include "parse_error.h"

#include <strings.h>

struct checker {
    void (*report)(void *user, const struct check_result *result);
    void *user;
};

uint32_t get_source_line(const struct source_map *lines, const struct driver_location *location)
{
    return source_map_get_line(lines, location->record,
                               location->in_token ? (int64_t)location->offset : NO_TOKEN_OFFSET);
}

bool find_diagnostic(const char *identifier, enum driver_diagnostic_id *id)
{
    for (*id = 0; *id < DRIVER_DIAGNOSTIC_COUNT; ++*id)
        if (strcasecmp(identifier, driver_get_diagnostic_name(*id)) == 0)
            return true;
    return false;
}

static void handle_diagnostic(void *user, const struct driver_diagnostic *diagnostic)
{
    const struct checker *checker = user;
    struct check_result result = {driver_get_diagnostic_name(diagnostic->id), diagnostic->severity,
                                  diagnostic->location, diagnostic->message};
    struct parse_error_info parse_error;
    if (explain_parse_error(diagnostic, &parse_error)) {
        result.previous_token = parse_error.has_previous_token ? &parse_error.previous_token : NULL;
        result.cause = parse_error.cause;
        result.explanation = parse_error.explanation.text;
    }
    checker->report(checker->user, &result);
}

enum player_status check_capture(struct capture_reader *reader, const struct driver_options *options,
                                 frame_callback *on_frame,
                                 void (*report)(void *user, const struct check_result *result), void *user)
{
    struct checker checker = {report, user};
    struct player_options player_options = {.driver = *options};
    player_options.driver.device.threads = 1;
    player_options.driver.dry_run = player_options.driver.lint = true;
    player_options.driver.diagnostic_callback = handle_diagnostic;
    player_options.driver.user = &checker;
    struct player *player = player_create(reader, &player_options);
    if (!player) {
        handle_diagnostic(&checker,
                          &(struct driver_diagnostic){DRIVER_OUT_OF_MEMORY, DRIVER_FATAL, .message = MEMORY_MESSAGE});
        return PLAYER_FATAL;
    }

    enum player_status status;
    while ((status = player_play_frame(player)) == PLAYER_REACHED)
        on_frame(driver_get_location(player_get_driver(player)).frame);
    const struct dp2_error *error = capture_get_error(reader);
    if (error->status == DP2_STATUS_TRUNCATED) {
        struct driver_location last = driver_get_location(player_get_driver(player));
        report(user, &(struct check_result){"cut-off", DRIVER_ERROR, {last.record, last.frame}, error->message});
    }
    player_destroy(player);
    return status;
}

static json_t *create_optional_integer(bool present, json_int_t number)
{
    return present ? json_integer(number) : NULL;
}

json_t *check_result_to_json(const struct check_result *result, uint32_t line)
{
    const struct driver_location *location = &result->location;
    const struct dp2_token *previous_token = result->previous_token;
    unsigned failure_count = memory_get_failure_count();
    /* clang-format off */
    json_t *object = json_pack("{ss ss sI sI sI so* ss* so* so* so ss* so* ss* ss*}",
        "id", result->identifier,
        "severity", driver_get_severity_name(result->severity),
        "frame", (json_int_t)location->frame,
        "draw", (json_int_t)location->draw,
        "record", (json_int_t)location->record,
        "offset", create_optional_integer(location->in_token, location->offset),
        "token", location->in_token ? dp2_tokens[location->opcode].name : NULL,
        "item", create_optional_integer(location->in_token, location->item),
        "line", create_optional_integer(line > 0, line),
        "message", json_text(result->message),
        "token_before", previous_token ? dp2_tokens[previous_token->opcode].name : NULL,
        "offset_before", create_optional_integer(previous_token, previous_token ? previous_token->offset : 0),
        "cause", result->cause,
        "explanation", result->explanation);
    /* clang-format on */
    if (memory_get_failure_count() == failure_count)
        return object;
    json_decref(object); /* an optional member may be missing */
    return NULL;
}
