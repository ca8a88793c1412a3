#include "capture_input.h"

#include "capture_file.h"
#include "dp2_vertex_layout.h"
#include "messages.h"
#include "shared_options.h"
#include "string_buffer.h"

#include <inttypes.h>

struct raw_call_hints raw_call_hints;

struct capture_reader *open_capture_input(const char *path)
{
    struct capture_reader_options options = get_reader_options();
    struct dp2_error error;
    struct capture_reader *reader = capture_open(path, &options, &error);
    if (!reader)
        print_error("%s: %s", path, error.message);
    return reader;
}

enum exit_status report_reader_status(const char *path, const struct dp2_error *stop)
{
    if (stop->status == DP2_STATUS_TRUNCATED)
        print_message("%s: warning: %s", path, stop->message);
    else if (stop->status != DP2_STATUS_OK && stop->status != DP2_STATUS_END)
        return print_error("%s: %s", path, stop->message);
    return STATUS_SUCCESS;
}

enum exit_status report_listing_result(const char *path, const struct listing_result *result)
{
    fflush(stdout);
    if (result->parse_error_count > 0)
        print_message("%s: %s", path, result->first_parse_error);
    if (result->parse_error_count > 1)
        print_message("%s: %" PRIu64 " calls in total cannot be parsed to their end", path, result->parse_error_count);
    enum exit_status status = report_reader_status(path, &result->stop_reason);
    return status == STATUS_SUCCESS && result->parse_error_count > 0 ? STATUS_FAILED_CHECK : status;
}

const char *parse_raw_fvf(const char *text)
{
    bool valid = dp2_parse_value(DP2_TYPE_FVF, text, &raw_call_hints.fvf) && dp2_get_fvf_bytes(raw_call_hints.fvf) > 0;
    static struct string_buffer expected;
    expected = string_format("an FVF with a position, like 0x1c4 or 'XYZRHW|DIFFUSE|TEX1'%s",
                             dp2_suggest_value(DP2_TYPE_FVF, text).hint);
    return valid ? NULL : expected.text;
}

const char *parse_raw_groups(const char *text)
{
    raw_call_hints.order = strcasecmp(text, "bytes") == 0   ? GROUPS_AS_BYTES
                           : strcasecmp(text, "words") == 0 ? GROUPS_AS_WORDS
                                                            : GROUPS_UNKNOWN;
    return raw_call_hints.order == GROUPS_UNKNOWN ? "bytes or words" : NULL;
}

bool read_raw_call(struct raw_call *call, const char *path)
{
    struct dp2_error error;
    raw_call_hints.commands_path = path;
    raw_call_hints.max_memory = shared.budget.limit_bytes;
    if (raw_call_read(call, &raw_call_hints, &error))
        return true;
    print_error("%s", error.message);
    return false;
}
