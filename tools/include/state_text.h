/* Converts states and their values to and from text. Extends cmdstream's tables with sampler overrides, which use the
 * sampler descriptor's field names and show fixed point as decimal numbers. */
#ifndef TOOLS_STATE_TEXT_H
#define TOOLS_STATE_TEXT_H

#include "dp2_error.h"
#include "driver_hooks.h"

enum state_family { RENDER_STATES, STAGE_STATES };

/* Returns the name of `state` in `family`, such as `ZFUNC` or `PerfMip`, or else its number. An override that shares a
 * stage state's name has a prefix (`sampler.MipFilter`), as does an execute buffer's lock (`override.ZFUNC`). */
struct dp2_value_string state_format_name(enum state_family family, uint32_t state);
/* Parses `text`, a name in any letter case or a number, into `state`. Any sampler field may have the prefix `sampler.`.
 * Returns false if `family` has no such name, or a stage state's number exceeds 65535. */
bool state_parse_name(enum state_family family, const char *text, uint32_t *state);

/* Returns `value` of `state` as text, for DirectX `version`. The value that removes an override is `default`. */
struct dp2_value_string state_format_value(enum state_family family, uint32_t state, uint32_t value, unsigned version);
/* Parses `text` into `value` of `state`, for DirectX `version`. Returns false if `text` is invalid for `state`. */
bool state_parse_value(enum state_family family, uint32_t state, const char *text, unsigned version, uint32_t *value);
/* Returns the syntax that state_parse_value accepts for `state`, to follow "expected " in a message. */
struct dp2_value_string state_describe_value(enum state_family family, uint32_t state, unsigned version);

/* Adds the name of each state of `family` to `suggestion`. */
void state_add_name_candidates(enum state_family family, struct name_suggestion *suggestion);
/* Returns the named value of `state` that is nearest to `text`. */
struct name_suggestion state_suggest_value(enum state_family family, uint32_t state, const char *text,
                                           unsigned version);

/* Parses `text`, NAME=VALUE or NAME[STAGE]=VALUE in any letter case, into `forced_state`. Returns false if the syntax,
 * name, stage or value is invalid. */
bool state_parse_assignment(const char *text, struct driver_forced_state *forced_state, struct dp2_error *error);

#endif
