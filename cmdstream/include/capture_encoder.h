/* The records of a capture (docs/capture-format.md), and their encoder.
 *
 * This header and capture_encoder.c are C89 and need no library, so a kernel-mode driver can use them unmodified. */
#ifndef CAPTURE_ENCODER_H
#define CAPTURE_ENCODER_H

typedef unsigned int capture_u32;
typedef int capture_i32;

#define CAPTURE_MAGIC "\211DP2\r\n\032\n"
#define CAPTURE_TAG(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)
/* The number of zero bytes that pad `bytes` to a multiple of four. */
#define CAPTURE_PADDING(bytes) ((0u - (capture_u32)(bytes)) & 3u)

enum {
    CAPTURE_VERSION = 1,
    CAPTURE_MAGIC_BYTES = 8,
    CAPTURE_HEADER_BYTES = 16,
    CAPTURE_RECORD_HEADER_BYTES = 8,
    CAPTURE_MAX_RECORD_BYTES = 1 << 30,
    CAPTURE_GAMMA_BYTES = 3 * 256 * 2
};

/* Each tag with its member of capture_record.as, and the contents of its `data`. */
enum capture_tag {
    CAPTURE_SURF = CAPTURE_TAG('S', 'U', 'R', 'F'), /* surface */
    CAPTURE_VIEW = CAPTURE_TAG('V', 'I', 'E', 'W'), /* view */
    CAPTURE_DATA = CAPTURE_TAG('D', 'A', 'T', 'A'), /* box; the pixels */
    CAPTURE_PROP = CAPTURE_TAG('P', 'R', 'O', 'P'), /* property */
    CAPTURE_FREE = CAPTURE_TAG('F', 'R', 'E', 'E'), /* handle */
    CAPTURE_CTXN = CAPTURE_TAG('C', 'T', 'X', 'N'), /* context */
    CAPTURE_CTXD = CAPTURE_TAG('C', 'T', 'X', 'D'), /* handle, of the context */
    CAPTURE_DP2 = CAPTURE_TAG('D', 'P', '2', ' '),  /* call; the commands */
    CAPTURE_BLIT = CAPTURE_TAG('B', 'L', 'I', 'T'), /* blit */
    CAPTURE_GAMM = CAPTURE_TAG('G', 'A', 'M', 'M'), /* none; the ramps of red, green and blue */
    CAPTURE_PALT = CAPTURE_TAG('P', 'A', 'L', 'T'), /* palette; the entries */
    CAPTURE_SPCE = CAPTURE_TAG('S', 'P', 'C', 'E'), /* space */
    CAPTURE_FLIP = CAPTURE_TAG('F', 'L', 'I', 'P'), /* handle */
    CAPTURE_RSLT = CAPTURE_TAG('r', 's', 'l', 't'), /* result; query responses */
    CAPTURE_SHOT = CAPTURE_TAG('s', 'h', 'o', 't'), /* shot; X8R8G8B8 rows */
    CAPTURE_PEEK = CAPTURE_TAG('p', 'e', 'e', 'k'), /* box; the pixels */
    CAPTURE_XPCT = CAPTURE_TAG('x', 'p', 'c', 't'), /* expectation */
    CAPTURE_NOTE = CAPTURE_TAG('n', 'o', 't', 'e')  /* none; UTF-8 text with no terminator */
};

enum capture_kind { CAPTURE_PLAIN = 1, CAPTURE_CUBE, CAPTURE_VOLUME, CAPTURE_BUFFER };

/* DDPIXELFORMAT. */
struct capture_pixel_format {
    capture_u32 size, flags, fourcc, bits;
    capture_u32 masks[4]; /* red, green, blue, alpha; for depth: stencil bit count, depth mask, stencil mask */
};

struct capture_surface {
    capture_u32 handle, kind, width, height, depth, levels, samples;
    struct capture_pixel_format format;
};

struct capture_view {
    capture_u32 handle, parent, face, level;
};

struct capture_box {
    capture_u32 handle, face, level, x, y, z, width, height, depth, row_pitch, slice_pitch;
};

enum capture_property_key {
    CAPTURE_SOURCE_KEY = 1,
    CAPTURE_SOURCE_KEY_HIGH,
    CAPTURE_SOURCE_KEY_OFF,
    CAPTURE_PERF_MOD,
    CAPTURE_AUTO_MIPMAPS,
    CAPTURE_DEST_KEY,
    CAPTURE_DEST_KEY_HIGH,
    CAPTURE_DEST_KEY_OFF
};

struct capture_property {
    capture_u32 handle, key, value;
};

struct capture_context {
    capture_u32 handle, version, target, depth;
};

struct capture_call {
    capture_u32 context, flags, fvf, vertex_size, vertex_count, vertex_buffer, vertex_offset, phase;
};

struct capture_rect {
    capture_i32 left, top, right, bottom;
};

struct capture_blit {
    capture_u32 dest;
    struct capture_rect dest_rect;
    capture_u32 source;
    struct capture_rect source_rect;
    capture_u32 flags, effects, fill;
    capture_u32 source_key[2], dest_key[2]; /* low, high */
    capture_u32 rop;
};

struct capture_palette {
    capture_u32 surface, first, count;
};

struct capture_result {
    capture_u32 ddrval, error_offset;
};

struct capture_shot {
    capture_u32 width, height;
};

enum capture_expected { CAPTURE_EXPECT_COLOR, CAPTURE_EXPECT_DEPTH, CAPTURE_EXPECT_STENCIL, CAPTURE_EXPECT_RESULT };

struct capture_expectation {
    capture_u32 what, handle, x, y, value, tolerance;
};

/* A record owns nothing, and its pointers need no alignment. */
struct capture_record {
    capture_u32 tag;
    union {
        struct capture_surface surface;
        struct capture_view view;
        struct capture_box box;
        struct capture_property property;
        struct capture_context context;
        struct capture_call call;
        struct capture_blit blit;
        struct capture_palette palette;
        struct capture_result result;
        struct capture_shot shot;
        struct capture_expectation expectation;
        capture_u32 handle, space;
        capture_u32 words[sizeof(struct capture_blit) / 4];
    } as;
    const unsigned char *data; /* the payload after the fields; all of it for an unknown tag */
    capture_u32 data_bytes;
    const unsigned char *vertices; /* DP2 only: the call's vertices, if vertex_buffer is 0 */
    capture_u32 vertex_bytes;
};

/* Set `write` and `user` and zero the rest. */
struct capture_encoder {
    int (*write)(void *user, const void *bytes, capture_u32 count); /* returns nonzero on success */
    void *user;
    int failed;          /* a write failed or a record exceeded the limit; nothing more is written */
    capture_u32 padding; /* bytes that capture_encode_end will write */
};

/* Writes the file header to `encoder`. Returns 0 if `encoder` has failed. */
int capture_encode_header(struct capture_encoder *encoder);
/* Writes `record` and its padding to `encoder`. Returns 0 if `encoder` has failed, as it does for a payload over
 * CAPTURE_MAX_RECORD_BYTES. */
int capture_encode(struct capture_encoder *encoder, const struct capture_record *record);

/* Writes the header and fields of `record`, whose data is not contiguous, such as the rows of a locked rectangle.
 * Follow it with exactly `record->data_bytes` bytes through capture_encode_part, then capture_encode_end. Not for DP2
 * records. Returns 0 if `encoder` has failed. */
int capture_encode_begin(struct capture_encoder *encoder, const struct capture_record *record);
/* Writes `count` bytes of record data from `bytes`. Returns 0 if `encoder` has failed. */
int capture_encode_part(struct capture_encoder *encoder, const void *bytes, capture_u32 count);
/* Writes the padding of the record in progress. Returns 0 if `encoder` has failed. */
int capture_encode_end(struct capture_encoder *encoder);

/* Returns the size in bytes of the member of capture_record.as for `tag`, or 0 if there is none. */
capture_u32 capture_field_bytes(capture_u32 tag);

#endif
