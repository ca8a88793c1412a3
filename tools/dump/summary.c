/* dp2 info: the statistics of a capture. */
#include "driver.h"
#include "escape.h"
#include "stream/record_layout.h"
#include "stream/stream_cursor.h"

#include <inttypes.h>

enum { MAX_NOTES = 3, NOTE_BYTES = 200, MAX_BINS = 40, NAME_BYTES = 48, LINE_COLUMNS = 100, LABEL_COLUMNS = 12 };

/* Counts by name. The last bin collects all names that have no bin of their own. */
struct histogram {
    struct {
        char name[NAME_BYTES];
        uint64_t count;
    } bins[MAX_BINS];
    unsigned count;
};

struct frame_counter {
    uint64_t min, max, total, current;
};

struct summary {
    struct stream_cursor cursor;
    struct histogram tags, contexts, formats, presented;
    struct hash_map sizes;
    uint64_t token_counts[256], bytes, note_count;
    struct frame_counter draws, primitives;
    uint32_t frame_count, space;
    struct capture_context bound; /* supplies the target of a last frame that has no FLIP */
    struct {
        char text[NOTE_BYTES];
        size_t length;
    } first_notes[MAX_NOTES];
};

static void histogram_add(struct histogram *histogram, const char *name)
{
    unsigned i = 0;
    while (i < histogram->count && strcmp(histogram->bins[i].name, name) != 0)
        i++;
    if (i >= MAX_BINS - 1) {
        i = MAX_BINS - 1;
        name = "others";
    }
    if (i == histogram->count)
        snprintf(histogram->bins[histogram->count++].name, NAME_BYTES, "%s", name);
    histogram->bins[i].count++;
}

static void finish_frame_counter(struct frame_counter *counter, bool is_first_frame)
{
    counter->min = is_first_frame || counter->current < counter->min ? counter->current : counter->min;
    counter->max = counter->current > counter->max ? counter->current : counter->max;
    counter->total += counter->current;
    counter->current = 0;
}

static void end_frame(struct summary *summary, uint32_t presented_handle)
{
    const char *size = hash_map_find(&summary->sizes, hash_map_make_key(summary->space, presented_handle));
    if (size)
        histogram_add(&summary->presented, size);
    finish_frame_counter(&summary->draws, summary->frame_count == 0);
    finish_frame_counter(&summary->primitives, summary->frame_count == 0);
    summary->frame_count++;
}

static void count_surface(struct summary *summary, const struct capture_surface *surface)
{
    struct hal_format format;
    if (surface->kind == CAPTURE_BUFFER) {
        histogram_add(&summary->formats, "buffer");
        return;
    }
    const char *name = driver_decode_pixel_format(&surface->format, &format) ? format.name : "unknown";
    histogram_add(&summary->formats, name);
    char *size = handle_map_add(&summary->sizes, hash_map_make_key(summary->space, surface->handle), NAME_BYTES,
                                &summary->cursor.result->stop_reason);
    if (size)
        snprintf(size, NAME_BYTES, "%" PRIu32 "x%" PRIu32 " %s", surface->width, surface->height, name);
}

/* A draw item ends with its primitive count. Patches count as 0, because the driver chooses their tessellation. */
static uint64_t count_primitives(const struct dp2_token *token)
{
    const struct dp2_token_info *info = &dp2_tokens[token->opcode];
    bool is_point_runs = token->opcode == DP2_OP_POINTS;
    if (!is_point_runs && !(info->flags & DP2_TOKEN_DRAW_ITEMS))
        return info->flags & DP2_TOKEN_DRAW ? token->count : 0;
    uint64_t primitives = 0;
    for (uint32_t i = 0; i < token->item_count && !info->trailing_data; i++) {
        const uint8_t *item = token->items + (size_t)i * token->item_bytes;
        primitives += is_point_runs ? dp2_load16(item) : dp2_load32(item + info->item.bytes - 4);
    }
    return primitives;
}

static void count_tokens(struct summary *summary)
{
    struct stream_cursor *cursor = &summary->cursor;
    while (cursor_next_token(cursor)) {
        summary->token_counts[cursor->token.opcode]++;
        update_bound_targets(&summary->bound, cursor->token.opcode, cursor->token.items, cursor->token.item_count);
        summary->draws.current += cursor->next_draw - cursor->draw;
        summary->primitives.current += cursor->skip_reason ? 0 : count_primitives(&cursor->token);
    }
}

static void count_record(struct summary *summary)
{
    const struct capture_raw_record *raw = &summary->cursor.raw;
    const struct capture_record *record = &summary->cursor.record;
    char name[NAME_BYTES];
    histogram_add(&summary->tags, capture_format_tag(raw->tag).text);
    summary->bytes =
        raw->offset + CAPTURE_RECORD_HEADER_BYTES + raw->payload_bytes + CAPTURE_PADDING(raw->payload_bytes);
    switch (record->tag) {
    case CAPTURE_SURF: count_surface(summary, &record->as.surface); break;
    case CAPTURE_FREE:
        hash_map_remove(&summary->sizes,
                        hash_map_find(&summary->sizes, hash_map_make_key(summary->space, record->as.handle)));
        break;
    case CAPTURE_SPCE: summary->space = record->as.space; break;
    case CAPTURE_DP2: count_tokens(summary); break;
    case CAPTURE_FLIP: end_frame(summary, record->as.handle); break;
    case CAPTURE_CTXN:
        snprintf(name, sizeof name, "DirectX %" PRIu32, record->as.context.version);
        histogram_add(&summary->contexts, name);
        summary->bound = record->as.context;
        break;
    case CAPTURE_NOTE:
        if (summary->note_count < MAX_NOTES) {
            size_t length = record->data_bytes < NOTE_BYTES ? record->data_bytes : NOTE_BYTES;
            memcpy(summary->first_notes[summary->note_count].text, record->data, length);
            summary->first_notes[summary->note_count].length = length;
        }
        summary->note_count++;
        break;
    default: break;
    }
}

static void print_histogram(FILE *out, const char *label, const struct histogram *histogram)
{
    int column = 0;
    for (unsigned i = 0; i < histogram->count; i++) {
        if (i == 0 || column > LINE_COLUMNS - (int)strlen(histogram->bins[i].name) - 12)
            column = fprintf(out, "%s%-*s", i ? ",\n" : "", LABEL_COLUMNS, i ? "" : label);
        else
            column += fprintf(out, ", ");
        column += fprintf(out, "%s (%" PRIu64 ")", histogram->bins[i].name, histogram->bins[i].count);
    }
    if (histogram->count > 0)
        fputc('\n', out);
}

static void print_frame_counter(FILE *out, const char *label, const struct frame_counter *counter, uint32_t frame_count)
{
    fprintf(out, "%-*s%" PRIu64, LABEL_COLUMNS, label, counter->total);
    if (frame_count > 1)
        fprintf(out, " (%" PRIu64 " to %" PRIu64 " a frame)", counter->min, counter->max);
    fputc('\n', out);
}

static void print_report(FILE *out, const struct summary *summary)
{
    fprintf(out, "%-*s%" PRIu32 "\n", LABEL_COLUMNS, "frames", summary->frame_count);
    print_histogram(out, "shown as", &summary->presented);
    print_frame_counter(out, "draws", &summary->draws, summary->frame_count);
    print_frame_counter(out, "primitives", &summary->primitives, summary->frame_count);
    print_histogram(out, "contexts", &summary->contexts);
    print_histogram(out, "surfaces", &summary->formats);
    print_histogram(out, "records", &summary->tags);
    fprintf(out, "%-*s%" PRIu64 " bytes, uncompressed\n", LABEL_COLUMNS, "size", summary->bytes);
    for (uint64_t i = 0; i < summary->note_count && i < MAX_NOTES; i++) {
        fprintf(out, "%-*s", LABEL_COLUMNS, i ? "" : "notes");
        write_terminal_text(out, summary->first_notes[i].text, summary->first_notes[i].length);
        fputs(summary->first_notes[i].length == NOTE_BYTES ? "...\n" : "\n", out);
    }
    if (summary->note_count > MAX_NOTES)
        fprintf(out, "%-*sand %" PRIu64 " more\n", LABEL_COLUMNS, "", summary->note_count - MAX_NOTES);
    const char *label = "tokens";
    for (unsigned opcode = 0; opcode < 256; opcode++) {
        if (summary->token_counts[opcode] > 0) {
            fprintf(out, "%-*s%-26s%10" PRIu64 "\n", LABEL_COLUMNS, label, dp2_tokens[opcode].name,
                    summary->token_counts[opcode]);
            label = "";
        }
    }
}

void print_summary(struct capture_reader *reader, FILE *out, struct listing_result *result)
{
    struct summary summary = {{reader, result}, .bytes = CAPTURE_HEADER_BYTES};
    *result = (struct listing_result){0};
    while (cursor_next_record(&summary.cursor))
        count_record(&summary);
    cursor_finish(&summary.cursor);
    if (result->frame_count > summary.frame_count)
        end_frame(&summary, summary.bound.target);
    print_report(out, &summary);
    hash_map_clear(&summary.sizes);
}
