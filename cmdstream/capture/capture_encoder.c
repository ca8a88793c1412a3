#include "capture_encoder.h"

typedef char capture_u32_has_four_bytes[sizeof(capture_u32) == 4 ? 1 : -1];

static void write_bytes(struct capture_encoder *encoder, const void *bytes, capture_u32 count)
{
    if (!encoder->failed && count > 0 && !encoder->write(encoder->user, bytes, count))
        encoder->failed = 1;
}

static void write_padding(struct capture_encoder *encoder, capture_u32 count)
{
    write_bytes(encoder, "\0\0\0", count);
}

static unsigned char *store_word(unsigned char *dest, capture_u32 word)
{
    int shift;
    for (shift = 0; shift < 32; shift += 8)
        *dest++ = (unsigned char)(word >> shift);
    return dest;
}

capture_u32 capture_field_bytes(capture_u32 tag)
{
    switch (tag) {
    case CAPTURE_SURF: return sizeof(struct capture_surface);
    case CAPTURE_VIEW: return sizeof(struct capture_view);
    case CAPTURE_DATA:
    case CAPTURE_PEEK: return sizeof(struct capture_box);
    case CAPTURE_PROP: return sizeof(struct capture_property);
    case CAPTURE_CTXN: return sizeof(struct capture_context);
    case CAPTURE_DP2: return sizeof(struct capture_call);
    case CAPTURE_BLIT: return sizeof(struct capture_blit);
    case CAPTURE_PALT: return sizeof(struct capture_palette);
    case CAPTURE_RSLT: return sizeof(struct capture_result);
    case CAPTURE_SHOT: return sizeof(struct capture_shot);
    case CAPTURE_XPCT: return sizeof(struct capture_expectation);
    case CAPTURE_FREE:
    case CAPTURE_CTXD:
    case CAPTURE_SPCE:
    case CAPTURE_FLIP: return sizeof(capture_u32);
    default: return 0;
    }
}

int capture_encode_header(struct capture_encoder *encoder)
{
    unsigned char words[CAPTURE_HEADER_BYTES - CAPTURE_MAGIC_BYTES];
    store_word(store_word(words, CAPTURE_VERSION), 0);
    write_bytes(encoder, CAPTURE_MAGIC, CAPTURE_MAGIC_BYTES);
    write_bytes(encoder, words, sizeof words);
    return !encoder->failed;
}

int capture_encode_begin(struct capture_encoder *encoder, const struct capture_record *record)
{
    unsigned char header[CAPTURE_RECORD_HEADER_BYTES + sizeof record->as], *end;
    const capture_u32 limit = CAPTURE_MAX_RECORD_BYTES, field_bytes = capture_field_bytes(record->tag);
    const int is_call = record->tag == CAPTURE_DP2;
    capture_u32 length = field_bytes + record->data_bytes, i;

    if (is_call)
        length += 4 + CAPTURE_PADDING(record->data_bytes) + record->vertex_bytes;
    /* The sum cannot have wrapped if its parts are within the limit. */
    if (record->data_bytes > limit || (is_call && record->vertex_bytes > limit) || length > limit)
        encoder->failed = 1;

    end = store_word(store_word(header, record->tag), length);
    for (i = 0; i < field_bytes / 4; i++)
        end = store_word(end, record->as.words[i]);
    if (is_call)
        end = store_word(end, record->data_bytes);
    write_bytes(encoder, header, (capture_u32)(end - header));
    encoder->padding = CAPTURE_PADDING(length);
    return !encoder->failed;
}

int capture_encode_part(struct capture_encoder *encoder, const void *bytes, capture_u32 count)
{
    write_bytes(encoder, bytes, count);
    return !encoder->failed;
}

int capture_encode_end(struct capture_encoder *encoder)
{
    write_padding(encoder, encoder->padding);
    return !encoder->failed;
}

int capture_encode(struct capture_encoder *encoder, const struct capture_record *record)
{
    capture_encode_begin(encoder, record);
    write_bytes(encoder, record->data, record->data_bytes);
    if (record->tag == CAPTURE_DP2) {
        write_padding(encoder, CAPTURE_PADDING(record->data_bytes));
        write_bytes(encoder, record->vertices, record->vertex_bytes);
    }
    return capture_encode_end(encoder);
}
