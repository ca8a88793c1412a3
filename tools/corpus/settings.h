/* Parses a capture's settings file; docs/testing.md lists the keys. */
#ifndef TOOLS_CORPUS_SETTINGS_H
#define TOOLS_CORPUS_SETTINGS_H

#include "frame_list.h"
#include "image/planes.h"

#define SETTINGS_SUFFIX ".settings"

struct test_settings {
    struct frame_list frames;
    struct tolerance tolerance;
    uint32_t timeout_seconds;
    bool ignored[PLANE_COUNT];
    bool allowed[DRIVER_DIAGNOSTIC_COUNT];
    bool expect_failure;
    struct string_buffer failure_reason; /* the value of `expect-failure` */
};

/* Overrides the members of `settings` that the file at `path` sets; a missing file sets none. Returns false and sets
 * `error` if the file is unreadable or invalid. The caller frees `settings->frames` in both cases. */
bool settings_read(struct test_settings *settings, const char *path, struct dp2_error *error);

#endif
