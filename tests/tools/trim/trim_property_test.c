/* Any list of frames renders the same bits after trimming. TRIM_SEEDS sets the number of seeds in each group. */
#include "capture_trim.h"
#include "state_text.h"
#include "string_buffer.h"
#include "suite.h"
#include "text_form.h"
#include "trim_generator.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    FRAME_COUNT = 8,
    GROUP_COUNT = 4,
    SEEDS_PER_GROUP = 50,
    LISTS_PER_SEED = 3,
    HANDLE_COUNT = 16,
    MAX_FORCED_STATE_COUNT = 2
};

static const char *const forced_state_texts[] = {
    "FILLMODE=WIREFRAME", "ZFUNC=GREATER",   "MAGFILTER=LINEAR",         "ADDRESSU[0]=MIRROR",
    "ADDRESS=BORDER",     "COLOROP[0]=ADD",  "ALPHAOP[0]=SELECTARG2",    "WRAPU=1",
    "TEXTUREMAG=LINEAR",  "TEXTUREMAP[0]=1", "TEXTUREMAPBLEND=MODULATE", "ALPHABLENDENABLE=0",
};

struct frame_hasher {
    uint64_t written_serials[HANDLE_COUNT]; /* of the surfaces that the frame drew, cleared or copied to */
    bool is_upload;                         /* of the kinds with which a trimmed capture restores surfaces */
};

static void classify_event(void *hasher, struct driver_event *event)
{
    ((struct frame_hasher *)hasher)->is_upload =
        event->record->tag == CAPTURE_DATA || (event->token && event->token->opcode == DP2_OP_GENERATEMIPSUBLEVELS);
}

static void record_write(void *user, const struct driver_surface *surface, bool written)
{
    struct frame_hasher *hasher = user;
    if (written && !hasher->is_upload)
        hasher->written_serials[surface->root->handle] = surface->root->serial;
}

static uint64_t hash_surface(const struct driver_surface *surface, uint64_t hash)
{
    if (!surface || !surface->image.surface)
        return hash;
    uint8_t bytes[8 * 8 * 8] = {0};
    struct hal_box box = hal_image_get_box(surface->image);
    uint64_t float_mode = hal_float_mode_enter();
    enum hal_result result = hal_image_read(surface->image, box, bytes, hal_image_get_pitches(surface->image, box));
    hal_float_mode_leave(float_mode);
    ck_assert_int_eq(result, HAL_OK);
    if (hal_surface_get_params(surface->image.surface)->format.code == DP2_FMT_X8R8G8B8)
        for (size_t unused_byte = 3; unused_byte < sizeof bytes; unused_byte += 4)
            bytes[unused_byte] = 0;
    return XXH3_64bits_withSeed(bytes, sizeof bytes, hash);
}

static struct capture_reader *open_capture(const struct byte_buffer *capture)
{
    struct dp2_error error;
    struct capture_reader *reader = capture_open_memory(capture->bytes, capture->size, NULL, &error);
    ck_assert_msg(reader, "%s", error.message);
    return reader;
}

/* Hashes each frame's presented surface, depth buffer and written surfaces. Returns the number of frames. */
static unsigned hash_frames(const struct byte_buffer *capture, const struct driver_options *options,
                            uint64_t hashes[FRAME_COUNT])
{
    struct capture_reader *reader = open_capture(capture);
    struct player *player = player_create(reader, &(struct player_options){*options});
    struct driver *driver = player_get_driver(player);
    struct frame_hasher hasher = {0};
    driver_set_hooks(driver,
                     &(struct driver_hooks){.before = classify_event, .surface_used = record_write, .user = &hasher});
    unsigned count = 0;
    for (; count < FRAME_COUNT && player_play_frame(player) == PLAYER_REACHED; count++) {
        const struct driver_context *context = driver_get_current_context(driver);
        uint64_t hash = hash_surface(driver_get_presented_surface(driver), 0);
        hash = hash_surface(context ? driver_get_depth_buffer(driver, context) : NULL, hash);
        for (uint32_t handle = 1; handle < HANDLE_COUNT; handle++) {
            const struct driver_surface *surface = driver_find_surface(driver, 0, handle);
            if (surface && surface->serial == hasher.written_serials[handle])
                hash = hash_surface(surface, hash);
        }
        hashes[count] = hash;
        hasher = (struct frame_hasher){0};
    }
    player_destroy(player);
    capture_close(reader);
    return count;
}

static void ignore_frame(uint32_t frame)
{
    (void)frame;
}

/* Returns the first frame in `frame_mask` that differs from `expected` after trimming, or FRAME_COUNT. */
static unsigned find_changed_frame(const struct byte_buffer *capture, const struct driver_options *options,
                                   unsigned frame_mask, const uint64_t expected[FRAME_COUNT])
{
    struct frame_list frames = {0};
    for (unsigned frame = 0; frame < FRAME_COUNT; frame++)
        if (frame_mask >> frame & 1)
            ck_assert(frame_list_parse(&frames, FORMAT_STRING("%u", frame)));
    struct byte_buffer trimmed = {0};
    struct dp2_error error;
    struct dp2_error trim_error;
    struct capture_reader *reader = open_capture(capture);
    struct capture_writer *writer = capture_writer_open_memory(&trimmed, &error);
    ck_assert(trim_capture(reader, options, &frames, ignore_frame, writer, &trim_error));
    ck_assert(capture_writer_finish(writer, &error));
    capture_close(reader);
    frame_list_free(&frames);

    uint64_t hashes[FRAME_COUNT] = {0};
    unsigned count = hash_frames(&trimmed, &(struct driver_options){.device.threads = 1}, hashes);
    byte_buffer_free(&trimmed);
    ck_assert_uint_eq(count, __builtin_popcount(frame_mask));
    for (unsigned frame = 0, index = 0; frame < FRAME_COUNT; frame++)
        if (frame_mask >> frame & 1 && hashes[index++] != expected[frame])
            return frame;
    return FRAME_COUNT;
}

static void check_seed(unsigned seed)
{
    uint64_t random_state = XXH3_64bits(&seed, sizeof seed);
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    generate_frames(out, FRAME_COUNT, &random_state);
    fclose(out);
    struct byte_buffer capture = {0};
    struct dp2_error error;
    struct capture_writer *writer = capture_writer_open_memory(&capture, &error);
    ck_assert_msg(text_assemble(&(struct text_source){text, length}, writer, &error), "%s", error.message);
    ck_assert(capture_writer_finish(writer, &error));

    struct driver_forced_state forced_states[MAX_FORCED_STATE_COUNT];
    struct driver_options options = {
        .device.threads = 1, .forced_states = forced_states, .forced_state_count = seed % (MAX_FORCED_STATE_COUNT + 1)};
    struct string_buffer arguments = {.length = 0};
    for (size_t i = 0; i < options.forced_state_count; i++) {
        const char *forced_state =
            forced_state_texts[get_random_below(&random_state, sizeof forced_state_texts / sizeof *forced_state_texts)];
        ck_assert_msg(state_parse_assignment(forced_state, &forced_states[i], &error), "%s", error.message);
        string_append(&arguments, " --set %s", forced_state);
    }
    uint64_t expected[FRAME_COUNT];
    ck_assert_uint_eq(hash_frames(&capture, &options, expected), FRAME_COUNT);
    for (unsigned i = 0; i < LISTS_PER_SEED; i++) {
        unsigned frame_mask = 1 + get_random_below(&random_state, (1u << FRAME_COUNT) - 1);
        unsigned frame = find_changed_frame(&capture, &options, frame_mask, expected);
        if (frame < FRAME_COUNT)
            fputs(text, stderr);
        ck_assert_msg(frame == FRAME_COUNT, "seed %u, frame mask 0x%x%s: frame %u differs", seed, frame_mask,
                      arguments.text, frame);
    }
    byte_buffer_free(&capture);
    free(text);
}

START_TEST(any_frame_list_renders_the_same_bits_after_trimming)
{
    const char *setting = getenv("TRIM_SEEDS");
    unsigned seed_count = setting ? strtoul(setting, NULL, 10) : SEEDS_PER_GROUP;
    for (unsigned i = 0; i < seed_count; i++)
        check_seed(i * GROUP_COUNT + _i);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_frame_list_renders_the_same_bits_after_trimming, 0, GROUP_COUNT);
}
