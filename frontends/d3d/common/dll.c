#include "common/dll.h"

#include <stdio.h>

static CRITICAL_SECTION lock;

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved);

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved)
{
    if (reason == DLL_PROCESS_ATTACH) {
        InitializeCriticalSection(&lock);
        /* Pin the DLL: programs unload it while a device exists, and the driver's threads would then run unmapped
         * code. */
        return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                                  (const WCHAR *)&lock, &module);
    }
    return TRUE;
}

int runtime_lock(void)
{
    EnterCriticalSection(&lock);
    return 0;
}

void runtime_unlock(const int *guard)
{
    LeaveCriticalSection(&lock);
}

void runtime_log_message(const char *format, ...)
{
    char text[1024];
    char line[sizeof text + 32];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, "dp2emu %s: %s\n", dll_name, text);
    fputs(line, stderr);
    fflush(stderr);
    OutputDebugStringA(line);
}
