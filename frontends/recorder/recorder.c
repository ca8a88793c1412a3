/* A set-associative cache maps each block's location to a digest of the last data written there. The digest also covers
 * the location and the surface's generation, so an eviction or a key collision costs only a redundant write. */
#include "recorder.h"

enum { WAYS = 4, MAX_RUN_BLOCKS = 4096 };

struct digest {
    capture_u32 low, high;
};

struct recorder_set {
    capture_u32 keys[WAYS];
    struct digest digests[WAYS];
};

/* Rows of one slice of an image. A buffer is one column of bytes. */
struct span {
    const struct recorder_image *image;
    int is_buffer;
    capture_u32 slice, first_row, row_count;
};

/* Uses volatile, since compilers turn a plain loop or a large initializer into a call to memset. */
static void zero_memory(void *memory, capture_u32 bytes)
{
    volatile capture_u32 *words = (volatile capture_u32 *)memory;
    capture_u32 i;
    for (i = 0; i < bytes / 4; i++)
        words[i] = 0;
}

/* Uses volatile, since compilers turn a plain loop or a structure assignment into a call to memcpy. */
static void copy_memory(void *dest, const void *source, capture_u32 bytes)
{
    capture_u32 i;
    for (i = 0; i < bytes; i++)
        ((volatile unsigned char *)dest)[i] = ((const unsigned char *)source)[i];
}

static capture_u32 get_minimum(capture_u32 a, capture_u32 b)
{
    return a < b ? a : b;
}

static void hash_word(struct digest *digest, capture_u32 word)
{
    capture_u32 low = (digest->low ^ word) * 0x9E3779B1u;
    capture_u32 high = (digest->high + low) * 0x85EBCA77u;
    digest->low = low << 13 | low >> 19;
    digest->high = high << 17 | high >> 15;
}

static void hash_bytes(struct digest *digest, const unsigned char *data, capture_u32 count)
{
    struct digest local = *digest;
    for (; count >= 4; count -= 4, data += 4)
        hash_word(&local,
                  data[0] | (capture_u32)data[1] << 8 | (capture_u32)data[2] << 16 | (capture_u32)data[3] << 24);
    for (; count > 0; count--, data++)
        hash_word(&local, *data);
    *digest = local;
}

/* Surfaces that share a counter only invalidate each other's digests. */
static capture_u32 *get_generation(struct recorder *recorder, capture_u32 handle)
{
    return &recorder->generations[(handle + recorder->space * 389u) % RECORDER_GENERATIONS];
}

static const unsigned char *get_row(const struct span *span, capture_u32 row)
{
    const struct recorder_image *image = span->image;
    return (const unsigned char *)image->bytes + (unsigned long)span->slice * image->slice_pitch +
           (unsigned long)(span->first_row + row) * image->row_pitch;
}

/* Returns the number of rows of `span` that are contiguous in memory. */
static capture_u32 count_contiguous_rows(const struct span *span)
{
    return span->image->row_pitch == span->image->row_bytes ? span->row_count : 1;
}

/* Stores `digest` under `key`. Returns nonzero if `key` had a different digest, or none. */
static int update_cache(struct recorder *recorder, capture_u32 key, const struct digest *digest)
{
    struct recorder_set *set = &recorder->sets[key % recorder->set_count];
    unsigned way = 0;
    while (way < WAYS && set->keys[way] != key && set->keys[way] != 0)
        way++;
    if (way == WAYS)
        way = recorder->evictions++ % WAYS;
    else if (set->digests[way].low == digest->low && set->digests[way].high == digest->high)
        return 0;
    set->keys[way] = key;
    set->digests[way] = *digest;
    return 1;
}

static int has_block_changed(struct recorder *recorder, const struct span *block)
{
    const struct recorder_image *image = block->image;
    struct digest digest = {1, 2};
    capture_u32 key, row, step = count_contiguous_rows(block);

    if (recorder->set_count == 0)
        return 1;
    hash_word(&digest, recorder->space);
    hash_word(&digest, image->handle);
    hash_word(&digest, image->face << 8 | image->level);
    hash_word(&digest, block->slice);
    hash_word(&digest, block->first_row);
    key = digest.high | 0x80000000u; /* 0 marks a free way */

    hash_word(&digest, *get_generation(recorder, image->handle));
    for (row = 0; row < block->row_count; row += step)
        hash_bytes(&digest, get_row(block, row), step * image->row_bytes);
    return update_cache(recorder, key, &digest);
}

static void init_record(struct capture_record *record, capture_u32 tag)
{
    zero_memory(record, sizeof *record);
    record->tag = tag;
}

static void write_rows(struct recorder *recorder, struct capture_record *record, const struct span *span)
{
    capture_u32 row, step = count_contiguous_rows(span);
    record->data_bytes = span->row_count * span->image->row_bytes;
    capture_encode_begin(&recorder->encoder, record);
    for (row = 0; row < span->row_count; row += step)
        capture_encode_part(&recorder->encoder, get_row(span, row), step * span->image->row_bytes);
    capture_encode_end(&recorder->encoder);
}

static void write_box(struct recorder *recorder, capture_u32 tag, const struct span *span)
{
    const struct recorder_image *image = span->image;
    struct capture_record record;
    struct capture_box *box = &record.as.box;

    if (span->row_count == 0)
        return;
    init_record(&record, tag);
    box->handle = image->handle;
    box->face = image->face;
    box->level = image->level;
    box->z = span->slice;
    box->depth = 1;
    if (span->is_buffer) {
        box->x = span->first_row;
        box->width = box->row_pitch = span->row_count;
        box->height = 1;
    } else {
        box->y = span->first_row * image->row_height;
        box->width = image->width;
        box->height = get_minimum(span->row_count * image->row_height, image->height - box->y);
        box->row_pitch = image->row_bytes;
    }
    write_rows(recorder, &record, span);
}

static void init_span(struct span *span, const struct recorder_image *image, int is_buffer, capture_u32 slice)
{
    span->image = image;
    span->is_buffer = is_buffer;
    span->slice = slice;
    span->first_row = 0;
    span->row_count = (image->height + image->row_height - 1) / image->row_height;
}

/* Hashes the blocks of `slice_span` that overlap rows `first` to `end`, and writes a record for each run of changed
 * blocks. Blocks have fixed bounds, so that overlapping writes always share a cache key. */
static void write_changes(struct recorder *recorder, const struct span *slice_span, capture_u32 first, capture_u32 end)
{
    capture_u32 block_rows = (RECORDER_PIECE_BYTES + slice_span->image->row_bytes - 1) / slice_span->image->row_bytes;
    struct span block, run;

    copy_memory(&block, slice_span, sizeof block);
    copy_memory(&run, slice_span, sizeof run);
    run.first_row = first - first % block_rows;
    run.row_count = 0;
    for (block.first_row = run.first_row; block.first_row < end; block.first_row += block.row_count) {
        int changed;
        block.row_count = get_minimum(block_rows, slice_span->row_count - block.first_row);
        changed = has_block_changed(recorder, &block);
        if (changed)
            run.row_count += block.row_count;
        if (!changed || run.row_count >= MAX_RUN_BLOCKS * block_rows) {
            write_box(recorder, CAPTURE_DATA, &run);
            run.first_row = block.first_row + block.row_count;
            run.row_count = 0;
        }
    }
    write_box(recorder, CAPTURE_DATA, &run);
}

/* An invalid `image` fails the recording, since omitting it would silently corrupt the capture. */
static int validate_image(struct recorder *recorder, const struct recorder_image *image)
{
    if (recorder_is_recording(recorder) && (!image->bytes || !image->row_bytes || !image->row_height || !image->depth))
        recorder->encoder.failed = 1;
    return recorder_is_recording(recorder);
}

static void write_fields(struct recorder *recorder, capture_u32 tag, const void *fields)
{
    struct capture_record record;
    if (!recorder_is_recording(recorder))
        return;
    init_record(&record, tag);
    copy_memory(&record.as, fields, capture_field_bytes(tag));
    recorder_put(recorder, &record);
}

void recorder_start(struct recorder *recorder, int (*write)(void *user, const void *bytes, capture_u32 count),
                    void *user, void *memory, capture_u32 memory_bytes)
{
    zero_memory(recorder, sizeof *recorder);
    zero_memory(memory, memory_bytes);
    recorder->encoder.write = write;
    recorder->encoder.user = user;
    recorder->sets = (struct recorder_set *)memory;
    recorder->set_count = memory_bytes / sizeof *recorder->sets;
    capture_encode_header(&recorder->encoder);
}

int recorder_stop(struct recorder *recorder)
{
    recorder->encoder.write = 0;
    return !recorder->encoder.failed;
}

int recorder_is_recording(const struct recorder *recorder)
{
    return recorder->encoder.write && !recorder->encoder.failed;
}

void recorder_put(struct recorder *recorder, const struct capture_record *record)
{
    if (!recorder_is_recording(recorder))
        return;
    switch (record->tag) {
    case CAPTURE_SPCE: recorder->space = record->as.space; break;
    case CAPTURE_SURF: recorder_surface_changed(recorder, record->as.surface.handle); break;
    case CAPTURE_DATA: recorder_surface_changed(recorder, record->as.box.handle); break;
    case CAPTURE_BLIT: recorder_surface_changed(recorder, record->as.blit.dest); break;
    default: break;
    }
    capture_encode(&recorder->encoder, record);
}

void recorder_create_surface(struct recorder *recorder, const struct capture_surface *surface)
{
    write_fields(recorder, CAPTURE_SURF, surface);
}

void recorder_destroy_surface(struct recorder *recorder, capture_u32 handle)
{
    write_fields(recorder, CAPTURE_FREE, &handle);
}

void recorder_create_context(struct recorder *recorder, const struct capture_context *context)
{
    write_fields(recorder, CAPTURE_CTXN, context);
}

void recorder_destroy_context(struct recorder *recorder, capture_u32 context)
{
    write_fields(recorder, CAPTURE_CTXD, &context);
}

void recorder_write_image(struct recorder *recorder, const struct recorder_image *image)
{
    struct span slice_span;
    capture_u32 slice;
    for (slice = 0; validate_image(recorder, image) && slice < image->depth; slice++) {
        init_span(&slice_span, image, 0, slice);
        write_changes(recorder, &slice_span, 0, slice_span.row_count);
    }
}

void recorder_write_buffer(struct recorder *recorder, capture_u32 handle, const void *bytes, capture_u32 size,
                           capture_u32 first, capture_u32 count)
{
    struct recorder_image column;
    struct span slice_span;

    zero_memory(&column, sizeof column);
    column.handle = handle;
    column.width = column.depth = column.row_bytes = column.row_height = column.row_pitch = 1;
    column.height = size;
    column.bytes = bytes;
    if (first >= size || count == 0 || !validate_image(recorder, &column))
        return;
    init_span(&slice_span, &column, 1, 0);
    write_changes(recorder, &slice_span, first, first + get_minimum(count, size - first));
}

void recorder_surface_changed(struct recorder *recorder, capture_u32 handle)
{
    ++*get_generation(recorder, handle);
}

void recorder_call(struct recorder *recorder, const struct capture_call *call, const void *commands,
                   capture_u32 command_bytes, const void *vertices)
{
    struct capture_record record;
    struct capture_call *fields = &record.as.call;
    unsigned char address[sizeof commands]; /* C89 has no uintptr_t */

    if (!recorder_is_recording(recorder))
        return;
    init_record(&record, CAPTURE_DP2);
    copy_memory(fields, call, sizeof *call);
    copy_memory(address, (const void *)&commands, sizeof address);
    fields->phase = address[0] & 3u;
    record.data = (const unsigned char *)commands;
    record.data_bytes = command_bytes;
    if (fields->vertex_buffer == 0) {
        fields->vertex_offset = 0;
        if (!vertices)
            fields->vertex_count = 0;
        if (fields->vertex_size && fields->vertex_count > CAPTURE_MAX_RECORD_BYTES / fields->vertex_size)
            recorder->encoder.failed = 1;
        record.vertices = (const unsigned char *)vertices;
        record.vertex_bytes = fields->vertex_size * fields->vertex_count;
    }
    recorder_put(recorder, &record);
}

void recorder_result(struct recorder *recorder, capture_u32 ddrval, capture_u32 error_offset, const void *responses,
                     capture_u32 response_bytes)
{
    struct capture_record record;
    init_record(&record, CAPTURE_RSLT);
    record.as.result.ddrval = ddrval;
    record.as.result.error_offset = error_offset;
    record.data = (const unsigned char *)responses;
    record.data_bytes = response_bytes;
    recorder_put(recorder, &record);
}

void recorder_flip(struct recorder *recorder, capture_u32 handle)
{
    write_fields(recorder, CAPTURE_FLIP, &handle);
}

void recorder_shot(struct recorder *recorder, capture_u32 width, capture_u32 height, const void *pixels,
                   capture_u32 pitch)
{
    struct capture_record record;
    struct recorder_image image;
    struct span slice_span;

    zero_memory(&image, sizeof image);
    image.height = height;
    image.depth = image.row_height = 1;
    image.row_bytes = width * 4;
    image.row_pitch = pitch;
    image.bytes = pixels;
    if (!validate_image(recorder, &image))
        return;
    init_record(&record, CAPTURE_SHOT);
    record.as.shot.width = width;
    record.as.shot.height = height;
    init_span(&slice_span, &image, 0, 0);
    write_rows(recorder, &record, &slice_span);
}

void recorder_peek(struct recorder *recorder, const struct recorder_image *image)
{
    struct span slice_span;
    capture_u32 slice;
    for (slice = 0; validate_image(recorder, image) && slice < image->depth; slice++) {
        init_span(&slice_span, image, 0, slice);
        write_box(recorder, CAPTURE_PEEK, &slice_span);
    }
}

void recorder_state(struct recorder *recorder, capture_u32 context, unsigned char opcode, const void *payload,
                    capture_u32 bytes)
{
    struct capture_record record;

    if (recorder_is_recording(recorder) && bytes > RECORDER_MAX_STATE_BYTES)
        recorder->encoder.failed = 1;
    if (!recorder_is_recording(recorder))
        return;
    recorder->command[0] = opcode;
    recorder->command[2] = 1;
    copy_memory(recorder->command + 4, payload, bytes);
    init_record(&record, CAPTURE_DP2);
    record.as.call.context = context;
    record.data = recorder->command;
    record.data_bytes = 4 + bytes;
    recorder_put(recorder, &record);
}
