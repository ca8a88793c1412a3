/* Options and progress output shared by test, diff, check, trim and reduce. */
#ifndef CLI_TOLERANCE_OPTIONS_H
#define CLI_TOLERANCE_OPTIONS_H

#include "messages.h"

/* Option table rows that fill a struct tolerance. */
/* clang-format off */
#define TOLERANCE_OPTIONS(tolerance)                                                                                \
    {"tolerance", "N", "allow each colour channel to differ by N (default 0)", .number = &(tolerance).color, .max = 255}, \
    {"depth-tolerance", "N", "allow depth to differ by N steps (default 0)", .number = &(tolerance).depth},            \
    {"pixels", "N", "allow N pixels of a plane to exceed the tolerance (default 0)", .number = &(tolerance).pixels}
/* clang-format on */

/* Shows `frame` on the progress line. */
static inline void print_frame_progress(uint32_t frame)
{
    print_progress("frame %u", frame);
}

#endif
