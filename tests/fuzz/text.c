/* Fuzzes the text form. Text that assembles must survive a disassembly round trip, and is then dumped or played. */
#include "fuzz.h"
#include "listing.h"
#include "text_form.h"

#include <stdlib.h>
#include <string.h>

static bool assemble_text(const void *text, size_t length, size_t max_memory, struct byte_buffer *capture)
{
    struct dp2_error error;
    struct capture_writer *writer = capture_writer_open_memory(capture, &error);
    bool assembled = text_assemble(&(struct text_source){text, length, .max_memory = max_memory}, writer, &error);
    return capture_writer_finish(writer, &error) && assembled;
}

static void check_round_trip(const struct byte_buffer *capture)
{
    char *text = NULL;
    size_t length = 0;
    struct dp2_error error;
    struct byte_buffer round_trip = {0};
    struct capture_reader *reader = capture_open_memory(capture->bytes, capture->size, NULL, &error);
    FILE *out = open_memstream(&text, &length);
    bool ok = text_disassemble(reader, out, &error) == DP2_STATUS_END;
    fclose(out);
    if (ok && (!assemble_text(text, length, 0, &round_trip) || round_trip.size != capture->size ||
               memcmp(round_trip.bytes, capture->bytes, round_trip.size) != 0))
        abort();
    capture_close(reader);
    byte_buffer_free(&round_trip);
    free(text);
}

static void dump_and_summarize(const struct byte_buffer *capture, const struct dump_options *options)
{
    struct dp2_error error;
    struct listing_result result;
    struct capture_reader *reader = capture_open_memory(capture->bytes, capture->size, NULL, &error);
    FILE *out = fopen("/dev/null", "w");
    print_dump(reader, options, out, &result);
    capture_seek(reader, NULL);
    print_summary(reader, out, &result);
    fclose(out);
    capture_close(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct byte_buffer capture = {0};
    if (assemble_text(bytes, size, 1 << 16, &capture)) {
        check_round_trip(&capture);
        if (size % 2)
            dump_and_summarize(&capture, &(struct dump_options){.json = size & 2, .vertices = true});
        else
            play_bytes_and_hash(capture.bytes, capture.size, HAL_ISA_BEST, 1);
    }
    byte_buffer_free(&capture);
    return 0;
}
