/* The D3DPERF profiler markers. Each label becomes a `note` record in the active recording. */
#include "common/command_stream.h"
#include "device/version.h"

static int event_depth;

static void record_marker(const WCHAR *name)
{
    enum { MAX_CHARACTERS = 256 };
    char text[3 * MAX_CHARACTERS + 1] = "";
    SCOPED_LOCK;
    if (name &&
        WideCharToMultiByte(CP_UTF8, 0, name, (int)wcsnlen(name, MAX_CHARACTERS), text, sizeof text - 1, NULL, NULL))
        stream_record_marker(text);
}

int WINAPI D3DPERF_BeginEvent(D3DCOLOR color, const WCHAR *name)
{
    SCOPED_LOCK;
    record_marker(name);
    return event_depth++;
}

int WINAPI D3DPERF_EndEvent(void)
{
    SCOPED_LOCK;
    return event_depth ? --event_depth : -1;
}

void WINAPI D3DPERF_SetMarker(D3DCOLOR color, const WCHAR *name)
{
    record_marker(name);
}

void WINAPI D3DPERF_SetRegion(D3DCOLOR color, const WCHAR *name)
{
    record_marker(name);
}

/* The remaining functions control PIX, which is never attached. */

DWORD WINAPI D3DPERF_GetStatus(void)
{
    return 0;
}

BOOL WINAPI D3DPERF_QueryRepeatFrame(void)
{
    return FALSE;
}

void WINAPI D3DPERF_SetOptions(DWORD options)
{
}
