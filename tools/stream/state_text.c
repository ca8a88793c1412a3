#include "state_text.h"

#include "dp2/sampler.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

_Static_assert(DP2_TSS_LAST_OVERRIDE - DP2_TSS_FIRST_OVERRIDE + 1 == DP2_SAMPLER_FIELDS, "an override for each field");

static const char sampler_prefix[] = "sampler.", lock_prefix[] = "override.", no_override[] = "default";

static const struct dp2_state_info *get_state_info(enum state_family family, uint32_t state)
{
    return family == RENDER_STATES ? dp2_get_render_state_info(state) : dp2_get_stage_state_info(state);
}

/* Returns NULL unless `state` is a sampler override. */
static const struct dp2_sampler_field_info *find_overridden_field(enum state_family family, uint32_t state)
{
    bool overrides = family == STAGE_STATES && state >= DP2_TSS_FIRST_OVERRIDE && state <= DP2_TSS_LAST_OVERRIDE;
    return overrides ? dp2_sampler_field_info(state - DP2_TSS_FIRST_OVERRIDE) : NULL;
}

/* Returns NULL unless `state` locks another render state. */
static const struct dp2_state_info *find_locked_state(enum state_family family, uint32_t state)
{
    return family == RENDER_STATES && state >= DP2_RS_OVERRIDE ? dp2_get_render_state_info(state - DP2_RS_OVERRIDE)
                                                               : NULL;
}

static enum dp2_type get_state_type(enum state_family family, uint32_t state, unsigned version)
{
    return find_locked_state(family, state) ? DP2_TYPE_BOOL
                                            : dp2_get_state_type(get_state_info(family, state), version);
}

static struct dp2_value_string concat_name(const char *prefix, const char *name)
{
    struct dp2_value_string out;
    stpcpy(stpcpy(out.text, prefix), name);
    return out;
}

static const char *skip_prefix(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

struct dp2_value_string state_format_name(enum state_family family, uint32_t state)
{
    const struct dp2_sampler_field_info *field = find_overridden_field(family, state);
    const struct dp2_state_info *info = get_state_info(family, state), *locked = find_locked_state(family, state);
    uint32_t stage_state;
    if (field)
        return concat_name(dp2_find_stage_state(field->name, &stage_state) ? sampler_prefix : "", field->name);
    if (locked)
        return concat_name(lock_prefix, locked->name);
    return info ? concat_name("", info->name) : dp2_format_value(DP2_TYPE_UNSIGNED, state);
}

bool state_parse_name(enum state_family family, const char *text, uint32_t *state)
{
    if (dp2_parse_value(DP2_TYPE_UNSIGNED, text, state))
        return family == RENDER_STATES || *state <= UINT16_MAX;
    if (family == RENDER_STATES) {
        const char *name = skip_prefix(text, lock_prefix);
        if (!dp2_find_render_state(name, state))
            return false;
        *state += name == text ? 0 : DP2_RS_OVERRIDE;
        return true;
    }
    if (dp2_find_stage_state(text, state))
        return true;
    *state = DP2_TSS_FIRST_OVERRIDE + dp2_sampler_field_named(skip_prefix(text, sampler_prefix));
    return *state <= DP2_TSS_LAST_OVERRIDE;
}

struct dp2_value_string state_format_value(enum state_family family, uint32_t state, uint32_t value, unsigned version)
{
    const struct dp2_sampler_field_info *field = find_overridden_field(family, state);
    if (field && value == DP2_NO_OVERRIDE)
        return concat_name("", no_override);
    if (!field || value >> field->width)
        return dp2_format_value(get_state_type(family, state, version), value);
    struct dp2_value_string out;
    dp2_sampler_value_text(state - DP2_TSS_FIRST_OVERRIDE, value, out.text);
    return out;
}

bool state_parse_value(enum state_family family, uint32_t state, const char *text, unsigned version, uint32_t *value)
{
    if (!find_overridden_field(family, state) || strncasecmp(text, "0x", 2) == 0)
        return dp2_parse_value(get_state_type(family, state, version), text, value);
    *value = DP2_NO_OVERRIDE;
    return strcasecmp(text, no_override) == 0 || dp2_sampler_value_parse(state - DP2_TSS_FIRST_OVERRIDE, text, value);
}

struct dp2_value_string state_describe_value(enum state_family family, uint32_t state, unsigned version)
{
    const struct dp2_sampler_field_info *field = find_overridden_field(family, state);
    if (!field)
        return dp2_describe_type(get_state_type(family, state, version));

    struct dp2_value_string out;
    int length = 0;
    for (const char *const *name = field->value_names; name && *name; name++)
        length += snprintf(out.text + length, sizeof out.text - length, "%s, ", *name);
    if (!field->value_names) {
        char min_text[DP2_SAMPLER_TEXT_BYTES], max_text[DP2_SAMPLER_TEXT_BYTES];
        uint32_t value_count = UINT32_C(1) << (field->width - field->is_signed), index = state - DP2_TSS_FIRST_OVERRIDE;
        length = snprintf(out.text, sizeof out.text, "a number from %s to %s, ",
                          dp2_sampler_value_text(index, field->is_signed ? value_count : 0, min_text),
                          dp2_sampler_value_text(index, value_count - 1, max_text));
    }
    snprintf(out.text + length, sizeof out.text - length, "or %s", no_override);
    return out;
}

void state_add_name_candidates(enum state_family family, struct name_suggestion *suggestion)
{
    uint32_t last_state = family == RENDER_STATES ? DP2_RS_OVERRIDE + DP2_RS_COUNT - 1 : DP2_TSS_BORDERALPHA;
    for (uint32_t state = 0; state <= last_state; state++) {
        const struct dp2_state_info *info = get_state_info(family, state);
        if ((info && info->name) || find_overridden_field(family, state) || find_locked_state(family, state))
            name_suggestion_add_candidate(suggestion, state_format_name(family, state).text);
    }
}

struct name_suggestion state_suggest_value(enum state_family family, uint32_t state, const char *text, unsigned version)
{
    const struct dp2_sampler_field_info *field = find_overridden_field(family, state);
    if (!field)
        return dp2_suggest_value(get_state_type(family, state, version), text);
    struct name_suggestion suggestion = {.input = text};
    for (const char *const *name = field->value_names; name && *name; name++)
        name_suggestion_add_candidate(&suggestion, *name);
    name_suggestion_add_candidate(&suggestion, no_override);
    return suggestion;
}

static struct name_suggestion suggest_forced_state(const char *name)
{
    struct name_suggestion suggestion = {.input = dp2_skip_name_prefix(name)};
    state_add_name_candidates(STAGE_STATES, &suggestion);
    state_add_name_candidates(RENDER_STATES, &suggestion);
    return suggestion.distance > 0 ? suggestion : (struct name_suggestion){0};
}

/* An ambiguous `name` resolves to a sampler field with exactly that letter case, then to a stage state. */
static bool find_forced_state(const char *name, struct driver_forced_state *forced_state)
{
    forced_state->state = DP2_TSS_FIRST_OVERRIDE + dp2_sampler_field_named(name);
    const struct dp2_sampler_field_info *field = find_overridden_field(STAGE_STATES, forced_state->state);
    forced_state->is_stage_state =
        (field && strcmp(field->name, name) == 0) ||
        (isalpha((uint8_t)*name) && state_parse_name(STAGE_STATES, name, &forced_state->state));
    return forced_state->is_stage_state || dp2_find_render_state(name, &forced_state->state);
}

static bool parse_forced_value(const char *text, struct driver_forced_state *forced_state, struct dp2_error *error)
{
    enum { NEWEST_VERSION = 9 };
    enum state_family family = forced_state->is_stage_state ? STAGE_STATES : RENDER_STATES;
    forced_state->is_dx8_filter =
        get_state_type(family, forced_state->state, NEWEST_VERSION) == DP2_TYPE_FILTER && !isdigit((uint8_t)*text);
    if (state_parse_value(family, forced_state->state, text, NEWEST_VERSION, &forced_state->value))
        return true;
    return dp2_fail(error, DP2_STATUS_INVALID, "%s takes %s, not '%s'%s",
                    state_format_name(family, forced_state->state).text,
                    state_describe_value(family, forced_state->state, NEWEST_VERSION).text, text,
                    state_suggest_value(family, forced_state->state, text, NEWEST_VERSION).hint);
}

bool state_parse_assignment(const char *text, struct driver_forced_state *forced_state, struct dp2_error *error)
{
    char name[64], stage[16] = "", value[256];
    int end = 0;
    *forced_state = (struct driver_forced_state){.stage = DRIVER_ALL_STAGES};
    if (sscanf(text, " %63[^[= ] [ %15[^] ] ] = %255s %n", name, stage, value, &end) != 3 &&
        sscanf(text, " %63[^[= ] = %255s %n", name, value, &end) != 2)
        end = 0;
    if (!end || text[end])
        return dp2_fail(error, DP2_STATUS_INVALID, "expected NAME=VALUE or NAME[STAGE]=VALUE, found '%s'", text);
    if (!find_forced_state(name, forced_state))
        return dp2_fail(error, DP2_STATUS_INVALID, "no render state, stage state or sampler field is named '%s'%s",
                        name, suggest_forced_state(name).hint);
    if (stage[0] && !forced_state->is_stage_state)
        return dp2_fail(error, DP2_STATUS_INVALID, "%s is a render state, and has no stage", name);
    if (stage[0] && (!dp2_parse_value(DP2_TYPE_UNSIGNED, stage, &forced_state->stage) ||
                     driver_get_stage_index(forced_state->stage) < 0))
        return dp2_fail(error, DP2_STATUS_INVALID, "expected a stage from 0 to 15 or 256 to 260, found '%s'", stage);
    return parse_forced_value(value, forced_state, error);
}
