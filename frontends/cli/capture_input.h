/* Input handling for the commands that read a capture or a raw command buffer without playing it. */
#ifndef CLI_CAPTURE_INPUT_H
#define CLI_CAPTURE_INPUT_H

#include "command.h"
#include "import.h"
#include "listing.h"

/* Opens the capture at `path` with the shared options. Prints the error and returns NULL on failure. */
struct capture_reader *open_capture_input(const char *path);
/* Prints `stop`, the reason that reading `path` ended, unless it is the normal end. Returns STATUS_ERROR for a failure;
 * truncation is only a warning. */
enum exit_status report_reader_status(const char *path, const struct dp2_error *stop);
/* Prints the parse errors and reader status in `result` for `path`, and returns the exit status. */
enum exit_status report_listing_result(const char *path, const struct listing_result *result);

/* Filled by RAW_CALL_OPTIONS, which are rows for a command's option table. */
extern struct raw_call_hints raw_call_hints;
/* Parses the `text` of --fvf into raw_call_hints. Returns NULL, or a description of the expected value. */
const char *parse_raw_fvf(const char *text);
/* Parses the `text` of --groups into raw_call_hints. Returns NULL, or a description of the expected value. */
const char *parse_raw_groups(const char *text);

/* clang-format off */
#define RAW_CALL_OPTIONS \
    {"fvf", "FVF", "the call's vertex format, like 0x1c4 or 'XYZRHW|DIFFUSE' (default: inferred)", \
     .parse = parse_raw_fvf}, \
    {"phase", "N", "the first command's address modulo 4 (default: inferred)", .number = &raw_call_hints.phase, .max = 3, \
     .is_present = &raw_call_hints.has_phase}, \
    {"directx", "N", "the application's DirectX version (default: inferred)", .number = &raw_call_hints.version, .min = 3, \
     .max = 9}, \
    {"execute-buffer", NULL, "the commands are an execute buffer", .flag = &raw_call_hints.execute_buffer}, \
    {"groups", "bytes|words", "whether 0001002a in a hex dump is four bytes in order or one number (default: inferred)", \
     .parse = parse_raw_groups}
/* clang-format on */

/* Reads the command buffer at `path` into `call`, using raw_call_hints. Prints the error and returns false on failure.
 * The caller frees `call` in both cases. */
bool read_raw_call(struct raw_call *call, const char *path);

#endif
