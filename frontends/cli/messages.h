/* All output to stderr. Control characters are escaped, so that a capture's text cannot control the terminal. Any
 * thread may call these functions. */
#ifndef CLI_MESSAGES_H
#define CLI_MESSAGES_H

#include "command.h"
#include "memory_limit.h"
#include "string_buffer.h"

/* Prints "dp2: " and printf-style text as one line. */
PRINTF_LIKE(1) void print_message(const char *format, ...);
/* Prints as print_message does, and returns STATUS_ERROR. */
PRINTF_LIKE(1) enum exit_status print_error(const char *format, ...);
/* Prints the first message of each `kind`, and counts the others for print_message_summary. */
PRINTF_LIKE(2) void print_message_once(const char *kind, const char *format, ...);

/* Replaces the progress line, at most every 100 ms. Does nothing unless stderr is a terminal. */
PRINTF_LIKE(1) void print_progress(const char *format, ...);
/* Erases the progress line. Call it before printing a result while a job is running. */
void clear_progress(void);

/* Prints the repeat count of each kind of message, and the cause of any allocation failure. */
void print_message_summary(void);

#endif
