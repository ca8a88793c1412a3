/* Prints records as text. A record that its statement cannot represent exactly is printed as a tag and raw bytes. */
#include "text/disassemble.h"

#include "escape.h"
#include "stream/handle_map.h"
#include "stream/record_layout.h"

#include <assert.h>
#include <inttypes.h>

/* Data over MAX_READABLE_BYTES is unlikely to be edited by hand, so it is printed as compact hexadecimal. */
enum { MAX_READABLE_BYTES = 4096, NUMBERS_PER_ROW = 8, VERTEX_CALL_FIELD_COUNT = 5 };

static void print_string(FILE *out, const uint8_t *bytes, size_t size)
{
    const char *text = (const char *)bytes;
    fputs(" \"", out);
    for (size_t start = 0, end = 0; end <= size; end++) {
        if (end < size && text[end] != '"' && text[end] != '\\')
            continue;
        write_terminal_text(out, text + start, end - start);
        if (end < size)
            fprintf(out, "\\%c", text[end]);
        start = end + 1;
    }
    fputc('"', out);
}

static void print_number_block(FILE *out, const uint8_t *bytes, size_t size, unsigned unit_bytes, size_t per_row)
{
    assert((unit_bytes == 1 || unit_bytes == 2 || unit_bytes == 4) && per_row > 0);
    if (size > MAX_READABLE_BYTES || size % unit_bytes != 0) {
        print_hex_block(out, bytes, size, 0);
        return;
    }
    fprintf(out, " { u%u", 8 * unit_bytes);
    for (size_t i = 0; i < size / unit_bytes; i++)
        fprintf(out, "%s0x%0*" PRIx32, i % per_row ? " " : "\n    ", 2 * (int)unit_bytes,
                dp2_load(bytes + i * unit_bytes, unit_bytes));
    fputs("\n}", out);
}

static void print_pixels(FILE *out, const struct capture_record *record)
{
    const struct capture_box *box = &record->as.box;
    uint32_t pixel_bytes = box->width && box->row_pitch % box->width == 0 ? box->row_pitch / box->width : 0;
    bool is_buffer = box->height == 1 && pixel_bytes <= 1;
    if (!is_buffer && (pixel_bytes == 1 || pixel_bytes == 2 || pixel_bytes == 4))
        print_number_block(out, record->data, record->data_bytes, pixel_bytes,
                           box->width <= 2 * NUMBERS_PER_ROW ? box->width : NUMBERS_PER_ROW);
    else if (is_buffer && record->data_bytes <= MAX_READABLE_BYTES)
        print_word_block(out, record->data, record->data_bytes, 0);
    else
        print_hex_block(out, record->data, record->data_bytes, 0);
}

static void print_fields(FILE *out, const struct record_layout *layout, const struct capture_record *record)
{
    struct capture_record defaults = layout->defaults;
    unsigned printed_count = layout->printed_count;
    if (record->tag == CAPTURE_SURF && defaults.as.surface.kind != CAPTURE_BUFFER)
        defaults.as.surface.format.flags = get_default_format_flags(record->as.surface.format.fourcc);
    if (record->tag == CAPTURE_DP2 && (record->as.call.fvf || record->vertex_bytes))
        printed_count = VERTEX_CALL_FIELD_COUNT;

    const uint8_t *bytes = (const uint8_t *)&record->as;
    for (const struct dp2_field *field = layout->fields; field->name; field++) {
        bool is_default =
            memcmp(bytes + field->offset, (uint8_t *)&defaults.as + field->offset, 4 * (size_t)field->count) == 0;
        if (field == layout->fields && field->count == 1 && record->tag != CAPTURE_DP2)
            fprintf(out, " %s", dp2_format_value(field->type, dp2_get_field_value(field, bytes, 0)).text);
        else if (field < layout->fields + printed_count || field->type == DP2_TYPE_SURFACE || !is_default)
            print_named_field(out, field, bytes);
    }
}

bool print_record(FILE *out, const struct capture_record *record, unsigned version)
{
    const struct record_layout *layout = find_record_layout(record);
    assert(layout);
    fprintf(out, "%s%s%s", layout->keyword, layout->subkeyword ? " " : "",
            layout->subkeyword ? layout->subkeyword : "");
    print_fields(out, layout, record);
    switch (layout->body) {
    case BODY_NONE:
    case BODY_COMMANDS: break;
    case BODY_BYTES:
        if (record->data_bytes > 0)
            print_word_block(out, record->data, record->data_bytes, 0);
        break;
    case BODY_PIXELS: print_pixels(out, record); break;
    case BODY_COLORS: print_number_block(out, record->data, record->data_bytes, 4, NUMBERS_PER_ROW); break;
    case BODY_RAMP: print_number_block(out, record->data, record->data_bytes, 2, 2 * (size_t)NUMBERS_PER_ROW); break;
    case BODY_TEXT: print_string(out, record->data, record->data_bytes); break;
    }
    fputc('\n', out);
    return layout->body != BODY_COMMANDS || print_call_body(out, record, version);
}

/* Returns the bytes between `size` and the next multiple of four, as a number. */
static uint32_t read_padding(const uint8_t *bytes, uint32_t size)
{
    uint32_t padding = 0;
    memcpy(&padding, bytes + size, CAPTURE_PADDING(size));
    return padding;
}

static bool is_canonical(const struct capture_raw_record *raw, const struct capture_record *record)
{
    const struct record_layout *layout = find_record_layout(record);
    if (!layout || read_padding(raw->payload, raw->payload_bytes) != 0)
        return false;
    if (layout->body == BODY_COMMANDS)
        return (record->vertices - record->data) % 4 == 0 && read_padding(record->data, record->data_bytes) == 0;
    return layout->body != BODY_NONE || record->data_bytes == 0;
}

static void print_raw_record(FILE *out, const struct capture_raw_record *raw)
{
    uint32_t padding = read_padding(raw->payload, raw->payload_bytes);
    fputs("record", out);
    print_string(out, (const uint8_t *)&raw->tag, sizeof raw->tag);
    if (padding)
        fprintf(out, " pad=%#" PRIx32, padding);
    print_hex_block(out, raw->payload, raw->payload_bytes, 0);
    fputc('\n', out);
}

struct disassembler {
    FILE *out;
    struct hash_map versions; /* context handle to DirectX version, as the assembler will track it */
    uint64_t frame;
};

static bool disassemble_record(struct disassembler *disassembler, const struct capture_raw_record *raw,
                               struct dp2_error *error)
{
    FILE *out = disassembler->out;
    struct capture_record record;
    struct dp2_error decode_error;
    bool decoded = capture_decode(raw, &record, &decode_error);
    if (!decoded)
        fprintf(out, "# Corrupt: %s\n", decode_error.message);
    if (!decoded || !is_canonical(raw, &record)) {
        print_raw_record(out, raw);
        return true;
    }
    uint32_t *version = NULL;
    if (record.tag == CAPTURE_CTXN) {
        version = handle_map_add(&disassembler->versions, record.as.context.handle, sizeof *version, error);
        if (!version)
            return false;
        *version = record.as.context.version;
    } else if (record.tag == CAPTURE_DP2) {
        version = hash_map_find(&disassembler->versions, record.as.call.context);
    }
    return print_record(out, &record, version ? *version : UNKNOWN_CONTEXT_VERSION) || dp2_fail_out_of_memory(error);
}

enum dp2_status text_disassemble(struct capture_reader *reader, FILE *out, struct dp2_error *error)
{
    struct disassembler disassembler = {out};
    struct capture_raw_record raw;
    bool ok = true;
    fprintf(out, "dp2s %d\n", TEXT_FORM_VERSION);
    while (ok && !ferror(out) && capture_read_raw(reader, &raw) == DP2_STATUS_OK) {
        ok = disassemble_record(&disassembler, &raw, error);
        if (raw.tag == CAPTURE_FLIP)
            fprintf(out, "# End of frame %" PRIu64 ".\n\n", disassembler.frame++);
    }
    if (ok)
        *error = *capture_get_error(reader);
    if (error->status == DP2_STATUS_OK)
        dp2_fail_errno(error, NULL);
    hash_map_clear(&disassembler.versions);
    return error->status;
}
