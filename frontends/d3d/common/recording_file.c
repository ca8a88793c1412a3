/* Other processes may run this at the same time. A name is only ever acquired with CREATE_NEW, which is atomic, and a
 * rename only replaces an empty file that its caller acquired in that way. */
#include "common/recording_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <io.h>
#include <wchar.h>

enum { PATH_CAPACITY = RECORDING_PATH_LENGTH + 32, MAX_ATTEMPTS = 16 };

struct utf8_string {
    char text[3 * PATH_CAPACITY];
};

static struct utf8_string convert_to_utf8(const wchar_t *text)
{
    struct utf8_string converted = {0};
    WideCharToMultiByte(CP_UTF8, 0, text, -1, converted.text, sizeof converted.text, NULL, NULL);
    return converted;
}

/* Inserts `separator` and `number` before the extension of `path`. */
static void format_numbered_path(wchar_t result[PATH_CAPACITY], const wchar_t *path, const wchar_t *separator,
                                 unsigned number)
{
    const wchar_t *extension = wcsrchr(path, '.');
    if (!extension || wcschr(extension, '\\'))
        extension = path + wcslen(path);
    swprintf(result, PATH_CAPACITY, L"%.*ls%ls%u%ls", (int)(extension - path), path, separator, number, extension);
}

/* Without FILE_SHARE_DELETE, a later writer could not rename the file while it is open. */
static HANDLE create_new_file(const wchar_t *path)
{
    return CreateFileW(path, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL, CREATE_NEW,
                       FILE_ATTRIBUTE_NORMAL, NULL);
}

/* Windows reports ERROR_ACCESS_DENIED for a name whose file is being deleted. */
static bool may_be_name_collision(DWORD error)
{
    return error == ERROR_FILE_EXISTS || error == ERROR_ALREADY_EXISTS || error == ERROR_ACCESS_DENIED;
}

/* Creates game.N.dp2 for a `path` of game.dp2, with the lowest unused N. */
static HANDLE create_numbered_file(wchar_t numbered_path[PATH_CAPACITY], const wchar_t *path)
{
    for (unsigned number = 1, denied_count = 0;; number++) {
        format_numbered_path(numbered_path, path, L".", number);
        HANDLE file = create_new_file(numbered_path);
        if (file != INVALID_HANDLE_VALUE || !may_be_name_collision(GetLastError()))
            return file;
        if (GetLastError() == ERROR_ACCESS_DENIED && ++denied_count == MAX_ATTEMPTS)
            return file;
    }
}

/* True if the file at `path` was renamed, by this call or by another writer. */
static bool rename_existing_file(const wchar_t *path)
{
    wchar_t numbered_path[PATH_CAPACITY];
    HANDLE placeholder = create_numbered_file(numbered_path, path);
    if (placeholder == INVALID_HANDLE_VALUE)
        return false;
    CloseHandle(placeholder);
    if (MoveFileExW(path, numbered_path, MOVEFILE_REPLACE_EXISTING)) {
        runtime_log_message("existing recording renamed to %s", convert_to_utf8(numbered_path).text);
        return true;
    }
    bool already_renamed = GetLastError() == ERROR_FILE_NOT_FOUND;
    DeleteFileW(numbered_path);
    return already_renamed;
}

/* Opens `path` only if it is a pipe or a device, which has no contents to keep and must not be renamed. */
static HANDLE open_device(const wchar_t *path)
{
    HANDLE file = CreateFileW(path, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE || GetFileType(file) != FILE_TYPE_DISK)
        return file;
    CloseHandle(file);
    return INVALID_HANDLE_VALUE;
}

/* Updates `path` if the new file gets another name. On failure, GetLastError has the cause. */
static HANDLE acquire_file(wchar_t path[PATH_CAPACITY])
{
    DWORD attributes = GetFileAttributesW(path);
    if (attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY) {
        SetLastError(ERROR_ACCESS_DENIED);
        return INVALID_HANDLE_VALUE;
    }
    for (unsigned attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        HANDLE file = create_new_file(path);
        if (file != INVALID_HANDLE_VALUE || !may_be_name_collision(GetLastError()))
            return file;
        if (!rename_existing_file(path))
            break;
    }
    wchar_t requested_path[PATH_CAPACITY];
    return create_numbered_file(path, wcscpy(requested_path, path));
}

FILE *recording_file_create(const wchar_t *base_path, unsigned sequence_number, uint32_t first_frame)
{
    assert(sequence_number >= 1 && wcslen(base_path) < RECORDING_PATH_LENGTH);
    wchar_t path[PATH_CAPACITY];
    if (sequence_number == 1)
        wcscpy(path, base_path);
    else
        format_numbered_path(path, base_path, L"-", sequence_number);

    HANDLE handle = open_device(path);
    if (handle == INVALID_HANDLE_VALUE)
        handle = acquire_file(path);
    if (handle == INVALID_HANDLE_VALUE) {
        wchar_t cause[256] = L"";
        DWORD error = GetLastError();
        FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, NULL,
                       error, 0, cause, ARRAYSIZE(cause), NULL);
        runtime_log_message("cannot record to %s: %s(error %lu)", convert_to_utf8(path).text,
                            convert_to_utf8(cause).text, error);
        return NULL;
    }
    int descriptor = _open_osfhandle((intptr_t)handle, _O_WRONLY | _O_NOINHERIT);
    FILE *file = descriptor < 0 ? NULL : _fdopen(descriptor, "wb");
    if (file) {
        runtime_log_message("recording to %s from frame %" PRIu32, convert_to_utf8(path).text, first_frame);
        return file;
    }
    runtime_log_message("cannot record to %s: too many open files", convert_to_utf8(path).text);
    if (descriptor < 0)
        CloseHandle(handle);
    else
        _close(descriptor);
    return NULL;
}
