/* Hashes the attachments after each draw and clear of a frame, to find the one that changed an image. */
#ifndef TOOLS_DIFF_DRAW_HASHES_H
#define TOOLS_DIFF_DRAW_HASHES_H

#include "diff/written_images.h"
#include "image/planes.h"

enum draw_hash_kind {
    DRAW_HASH_START, /* the contents before the first draw or clear */
    DRAW_HASH_CLEAR,
    DRAW_HASH_DRAW,
    DRAW_HASH_KIND_COUNT
};

extern const char *const draw_hash_kind_names[DRAW_HASH_KIND_COUNT];

/* Starts zeroed. */
struct draw_hashes {
    struct draw_hash {
        enum draw_hash_kind kind;
        uint64_t hash;                   /* of every bit of the targets and the depth buffer */
        struct driver_location location; /* not stored in goldens */
    } * items;
    size_t count, capacity;
};

/* Appends `entry` to `hashes`. Returns false if out of memory. */
bool draw_hashes_add(struct draw_hashes *hashes, struct draw_hash entry);
/* Frees the entries of `hashes`, and zeroes it. */
void draw_hashes_free(struct draw_hashes *hashes);
/* Returns true if `a` and `b` have the same kinds and hashes. */
bool draw_hashes_are_equal(const struct draw_hashes *a, const struct draw_hashes *b);

/* The attachments of a context are its render targets, and then its depth buffer. */
enum { ATTACHMENT_COUNT = HAL_MAX_TARGETS + 1 };

/* Returns attachment `index`, below ATTACHMENT_COUNT, of `context` in `driver`, or NULL if none is bound. */
const struct driver_surface *get_attachment(const struct driver *driver, const struct driver_context *context,
                                            unsigned index);
/* Returns the index at which `context` has the image `id` attached, or ATTACHMENT_COUNT. */
unsigned find_attachment(const struct driver *driver, const struct driver_context *context, struct image_id id);

/* A plane that differs when its frame ends. */
struct change_query {
    uint32_t frame;
    struct image_id image;
    enum plane plane;
    struct image mask; /* from plane_build_mask; empty if no pixel is to be found */
    bool is_exact;     /* no tolerance applies, so any change of a hash is a failure */
};

struct first_change {
    enum {
        CHANGE_NONE,       /* the last entry for the image matches */
        CHANGE_INHERITED,  /* the initial contents differ, and no later entry matches */
        CHANGE_TRUNCATED,  /* the frame has fewer entries than expected */
        CHANGE_ENTRY,      /* the first entry for the image after the last one that matches */
        CHANGE_AFTER_COPY, /* as CHANGE_ENTRY, but a copy wrote the image since the last match */
        CHANGE_UNCONFIRMED /* as CHANGE_ENTRY, but the entry accounts for no pixel of the mask */
    } kind;
    /* Valid for CHANGE_ENTRY, CHANGE_AFTER_COPY and CHANGE_UNCONFIRMED: */
    size_t index;
    struct draw_hash entry;
    struct string_buffer marker; /* the frame's last debug marker before `entry` */
    struct pixel pixel; /* for CHANGE_ENTRY with a mask: in the mask, covered by `entry` and not overwritten later */
};

/* Replays `frame` in `player`, whose hooks it removes, and replaces the contents of `hashes`. Returns PLAYER_REACHED,
 * PLAYER_FATAL if out of memory, or the status of the failed seek. */
enum player_status draw_hashes_collect(struct player *player, uint32_t frame, struct draw_hashes *hashes);
/* Replays the frame of `query` in `player`, whose hooks it removes, and sets `change` to its first difference from
 * `expected`. Returns PLAYER_REACHED, PLAYER_FATAL if out of memory, or the status of the failed seek. */
enum player_status draw_hashes_find_change(struct player *player, const struct change_query *query,
                                           const struct draw_hashes *expected, struct first_change *change);

/* Appends a description of `change`, like "draw 3 is the first that differs", to `text`. */
void describe_change(const struct first_change *change, struct string_buffer *text);
/* Sets `marker` to the text of `record` if it is a NOTE record, truncated to 120 bytes. */
void update_marker(struct string_buffer *marker, const struct capture_record *record);

#endif
