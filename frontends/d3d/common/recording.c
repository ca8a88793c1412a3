#include "common/recording.h"
#include "common/recording_file.h"
#include "parse_integer.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

enum { FILE_BUFFER_BYTES = 64 << 10, PATH_LENGTH = RECORDING_PATH_LENGTH, FUNCTION_KEY_COUNT = 24 };

static struct {
    wchar_t path[PATH_LENGTH]; /* empty if recording is disabled */
    uint32_t first_frame, last_frame;
    int virtual_key; /* 0 for none */
    bool key_was_down, records_screenshots;

    uint32_t frame;
    unsigned file_count;
    FILE *file;
    struct capture_encoder encoder;
} recording;

/* Reads the variable `name` into `value`, and returns it without the spaces and quotes that a batch file's `set`
 * leaves. Returns NULL if it is unset, empty or too long. */
static const wchar_t *read_setting(const wchar_t *name, wchar_t value[PATH_LENGTH])
{
    static const wchar_t padding[] = L" \t\r\"";
    DWORD length = GetEnvironmentVariableW(name, value, PATH_LENGTH);
    if (length >= PATH_LENGTH) {
        runtime_log_message("%ls is ignored: its length is %lu characters; the maximum is %d", name, length - 1,
                            PATH_LENGTH - 1);
        return NULL;
    }
    while (length && wcschr(padding, value[length - 1]))
        value[--length] = 0;
    return length ? value + wcsspn(value, padding) : NULL;
}

/* Copies `text` to `ascii`, replacing each non-ASCII character with a question mark. Returns `ascii`. */
static const char *convert_to_ascii(const wchar_t *text, char ascii[PATH_LENGTH])
{
    for (size_t i = 0, length = wcslen(text); i <= length; i++)
        ascii[i] = (char)(text[i] < 128 ? text[i] : '?');
    return ascii;
}

/* Parses a decimal `number`, and advances `text` past it and the following spaces. */
static bool parse_number(const char **text, uint32_t *number)
{
    const char *end = parse_uint32(*text + strspn(*text, " "), INTEGER_DECIMAL, number);
    if (end)
        *text = end + strspn(end, " ");
    return end;
}

/* Parses a frame range: 100, 100-120 or 100-. */
static bool parse_frames(const char *text)
{
    if (!parse_number(&text, &recording.first_frame))
        return false;
    if (*text != '-')
        recording.last_frame = recording.first_frame;
    else if (*++text && !parse_number(&text, &recording.last_frame))
        return false;
    return !*text && recording.first_frame <= recording.last_frame;
}

/* Parses a key name: F1 to F24, a letter or a digit. */
static bool parse_key(const char *text)
{
    int initial = toupper((unsigned char)*text);
    uint32_t number;
    if (*text && !*++text && isalnum(initial))
        recording.virtual_key = initial;
    else if (initial == 'F' && parse_number(&text, &number) && !*text && number >= 1 && number <= FUNCTION_KEY_COUNT)
        recording.virtual_key = VK_F1 + (int)number - 1;
    return recording.virtual_key;
}

static int write_bytes(void *user, const void *bytes, capture_u32 count)
{
    return fwrite(bytes, 1, count, recording.file) == count;
}

static void stop_recording(void)
{
    assert(recording.file);
    fclose(recording.file);
    recording.file = NULL;
}

static void flush_or_stop(bool encoded)
{
    if (encoded && !fflush(recording.file))
        return;
    runtime_log_message("recording stopped in frame %" PRIu32 ": cannot write the file: %s", recording.frame,
                        strerror(errno));
    stop_recording();
}

static void start_recording(struct driver *driver)
{
    assert(!recording.file);
    recording.file = recording_file_create(recording.path, ++recording.file_count, recording.frame);
    if (!recording.file)
        return;
    setvbuf(recording.file, NULL, _IOFBF, FILE_BUFFER_BYTES);
    recording.encoder = (struct capture_encoder){.write = write_bytes};
    flush_or_stop(capture_encode_header(&recording.encoder) &&
                  driver_save_state(driver, &recording.encoder, NULL, NULL));
}

static bool read_settings(void)
{
    wchar_t value[PATH_LENGTH];
    const wchar_t *text = read_setting(L"DP2_CAPTURE_SHOTS", value);
    recording.records_screenshots = text && wcscmp(text, L"0") != 0;
    recording.last_frame = UINT32_MAX;
    char ascii[PATH_LENGTH];
    text = read_setting(L"DP2_CAPTURE_KEY", value);
    if (text && !parse_key(convert_to_ascii(text, ascii))) {
        runtime_log_message("recording disabled: DP2_CAPTURE_KEY is \"%s\"; expected F1 to F24, a letter or a digit",
                            ascii);
        return false;
    }
    recording.first_frame = text ? UINT32_MAX : 0;
    text = read_setting(L"DP2_CAPTURE_FRAMES", value);
    if (text && !parse_frames(convert_to_ascii(text, ascii))) {
        runtime_log_message("recording disabled: DP2_CAPTURE_FRAMES is \"%s\"; expected FRAME, FIRST-LAST with FIRST "
                            "<= LAST, or FIRST-",
                            ascii);
        return false;
    }
    return true;
}

void recording_configure(struct driver *driver)
{
    wchar_t value[PATH_LENGTH];
    const wchar_t *path = read_setting(L"DP2_CAPTURE", value);
    if (!path || !read_settings())
        return;
    /* Resolve the path now, because the program may change its working directory before the recording starts. */
    if (!_wfullpath(recording.path, path, PATH_LENGTH)) {
        char ascii[PATH_LENGTH];
        runtime_log_message("recording disabled: DP2_CAPTURE is \"%s\"; expected a valid path of at most %d characters",
                            convert_to_ascii(path, ascii), PATH_LENGTH - 1);
        recording.path[0] = 0;
    } else if (!recording.first_frame) {
        start_recording(driver);
    }
}

bool recording_is_active(void)
{
    return recording.file;
}

void recording_write_record(const struct capture_record *record)
{
    if (recording.file)
        flush_or_stop(capture_encode(&recording.encoder, record));
}

static bool poll_capture_key(void)
{
    /* The low bit reports a key press that began and ended within one frame. */
    int state = recording.virtual_key ? GetAsyncKeyState(recording.virtual_key) : 0;
    bool pressed = state && !recording.key_was_down;
    recording.key_was_down = state < 0;
    return pressed;
}

void recording_end_frame(struct driver *driver, const uint32_t *pixels, uint32_t width, uint32_t height)
{
    if (!recording.path[0])
        return;
    if (recording.records_screenshots)
        recording_write_record(&(struct capture_record){CAPTURE_SHOT, .as.shot = {width, height},
                                                        .data = (const uint8_t *)pixels,
                                                        .data_bytes = width * height * 4});
    bool pressed = poll_capture_key();
    uint32_t ended_frame = recording.frame++;
    if (recording.file && (pressed || ended_frame == recording.last_frame)) {
        stop_recording();
        runtime_log_message("recording stopped after frame %" PRIu32, ended_frame);
    } else if (!recording.file && (pressed || recording.frame == recording.first_frame)) {
        start_recording(driver);
    }
}
