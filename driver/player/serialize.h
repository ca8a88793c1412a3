/* The serializer, shared by the serialize*.c files. */
#ifndef DRIVER_PLAYER_SERIALIZE_H
#define DRIVER_PLAYER_SERIALIZE_H

#include "dispatch/driver_private.h"
#include "dp2_builder.h"

struct serializer {
    struct driver *driver;
    struct capture_encoder *encoder;
    struct hash_map save_modes; /* enum driver_save_mode, by the serial of a root surface */
    uint32_t space;             /* the current space of the records written so far */
    uint32_t temporary_context;
    struct hash_map replaced; /* struct surface *, by serial: roots that placeholders replace in the current context */
    struct byte_buffer pixels;
    struct byte_buffer placeholders;      /* uint32_t handles, to free once the context in progress is written */
    const struct driver_context *context; /* the context that driver_save_state is writing, or NULL */
    struct dp2_builder commands;
    bool failed;
};

/* Returns true if element `index` of `member` is forced in `context`. */
static inline bool drv_is_forced(const struct driver_context *context, enum state_member member, uint32_t index)
{
    return member <= MEMBER_STAGE && index < drv_state_members[member].count &&
           context->state_flags[drv_state_members[member].first_state + index] & STATE_FORCED;
}

/* Writes `record`. Sets `serializer->failed` on failure. */
void drv_write_record(struct serializer *serializer, struct capture_record record);
/* Writes the pending commands of `serializer`, if any, as a call to `context` with `flags`. */
void drv_send_commands(struct serializer *serializer, uint32_t context, uint32_t flags);
/* Writes the records that define the cached patches of `context`, which was just created. They change its layout and
 * streams, which the caller then sets. */
void drv_save_patches(struct serializer *serializer, const struct driver_context *context);
/* Appends tokens that set each forced state of `context` to the commands of `serializer`. */
void drv_emit_forced_states(struct serializer *serializer, const struct driver_context *context);
/* Writes a call that sets the forced states of `context`, which was just created. Sets `serializer->failed` on
 * failure. */
void drv_save_initial_forced_states(struct serializer *serializer, const struct driver_context *context);

#endif
