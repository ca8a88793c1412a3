#include "wsi/display.h"

enum { VBLANK_LINE_COUNT = 20 };

struct display_mode display_get_current_mode(void)
{
    return (struct display_mode){GetSystemMetrics(SM_CXSCREEN), GetSystemMetrics(SM_CYSCREEN)};
}

static int compare_modes(const void *left, const void *right)
{
    const struct display_mode *a = left;
    const struct display_mode *b = right;
    if (a->width != b->width)
        return a->width < b->width ? -1 : 1;
    return (a->height > b->height) - (a->height < b->height);
}

static UINT add_mode(struct display_mode *modes, UINT count, struct display_mode mode)
{
    assert(count < DISPLAY_MAX_MODES);
    for (UINT i = 0; i < count; i++)
        if (!compare_modes(&modes[i], &mode))
            return count;
    modes[count] = mode;
    return count + 1;
}

UINT display_list_modes(struct display_mode modes[DISPLAY_MAX_MODES])
{
    /* Old programs assume that these exist. */
    static const struct display_mode standard_modes[] = {{640, 480}, {800, 600}, {1024, 768}};
    UINT count = add_mode(modes, 0, display_get_current_mode());
    for (size_t i = 0; i < ARRAYSIZE(standard_modes); i++)
        count = add_mode(modes, count, standard_modes[i]);
    DEVMODEW mode = {.dmSize = sizeof mode};
    for (DWORD i = 0; count < DISPLAY_MAX_MODES && EnumDisplaySettingsW(NULL, i, &mode); i++)
        count = add_mode(modes, count, (struct display_mode){mode.dmPelsWidth, mode.dmPelsHeight});
    qsort(modes, count, sizeof *modes, compare_modes);
    return count;
}

bool display_has_size(UINT width, UINT height)
{
    struct display_mode modes[DISPLAY_MAX_MODES];
    struct display_mode mode = {width, height};
    return bsearch(&mode, modes, display_list_modes(modes), sizeof *modes, compare_modes);
}

void display_enter_full_screen(struct full_screen_state *full_screen, HWND window, UINT width, UINT height)
{
    if (full_screen->window != window)
        display_leave_full_screen(full_screen);
    /* If the monitor rejects the mode, the window is still resized, so that mouse coordinates stay correct. */
    DEVMODEW mode = {
        .dmSize = sizeof mode, .dmFields = DM_PELSWIDTH | DM_PELSHEIGHT, .dmPelsWidth = width, .dmPelsHeight = height};
    ChangeDisplaySettingsW(&mode, CDS_FULLSCREEN);
    if (!full_screen->window)
        *full_screen = (struct full_screen_state){window, GetWindowLongW(window, GWL_STYLE)};
    SetWindowLongW(window, GWL_STYLE, (full_screen->style & ~WS_OVERLAPPEDWINDOW) | (LONG)WS_POPUP);
    SetWindowPos(window, HWND_TOP, 0, 0, (int)width, (int)height, SWP_FRAMECHANGED | SWP_SHOWWINDOW);
}

void display_leave_full_screen(struct full_screen_state *full_screen)
{
    HWND window = full_screen->window;
    if (!window)
        return;
    full_screen->window = NULL;
    ChangeDisplaySettingsW(NULL, 0);
    LONG style = GetWindowLongW(window, GWL_STYLE);
    /* If the program has restored a border itself, keep its style. */
    if (!(style & WS_OVERLAPPEDWINDOW))
        SetWindowLongW(window, GWL_STYLE, full_screen->style | (style & WS_VISIBLE));
    SetWindowPos(window, NULL, 0, 0, 0, 0, SWP_FRAMECHANGED | SWP_NOMOVE | SWP_NOSIZE | SWP_NOZORDER | SWP_NOACTIVATE);
}

void display_present_framebuffer(HWND window, const struct framebuffer *framebuffer, const RECT *source_rect,
                                 const RECT *dest_rect)
{
    RECT source = {0, 0, framebuffer->width, framebuffer->height};
    RECT client;
    if (!GetClientRect(window, &client) || (source_rect && !IntersectRect(&source, &source, source_rect)))
        return;
    if (!dest_rect)
        dest_rect = &client;
    /* Pass only the presented rows: the origin of a partial top-down bitmap differs between GDI implementations. */
    LONG row_count = source.bottom - source.top;
    BITMAPINFO info = {.bmiHeader = {sizeof info.bmiHeader, framebuffer->width, -row_count, 1, 32, BI_RGB}};
    HDC dc = GetDC(window);
    SetStretchBltMode(dc, COLORONCOLOR);
    StretchDIBits(dc, dest_rect->left, dest_rect->top, dest_rect->right - dest_rect->left,
                  dest_rect->bottom - dest_rect->top, source.left, 0, source.right - source.left, row_count,
                  framebuffer->pixels + (size_t)source.top * framebuffer->width, &info, DIB_RGB_COLORS, SRCCOPY);
    ReleaseDC(window, dc);
}

void display_move_cursor(int x, int y)
{
    /* Programs call this for each WM_MOUSEMOVE, and a redundant SetCursorPos would generate another. */
    POINT position;
    if (!GetCursorPos(&position) || position.x != x || position.y != y)
        SetCursorPos(x, y);
}

/* Returns the time in refresh intervals, multiplied by `scale`. */
static int64_t get_scaled_refresh_count(int64_t scale)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    int64_t per_second = DISPLAY_REFRESH_HZ * scale;
    return ticks.QuadPart / frequency.QuadPart * per_second +
           ticks.QuadPart % frequency.QuadPart * per_second / frequency.QuadPart;
}

void display_wait_for_refresh(void)
{
    /* A late frame does not wait for the next refresh, which would halve the frame rate of a slightly slow program. */
    static int64_t last_present_refresh;
    while (get_scaled_refresh_count(1) == last_present_refresh)
        Sleep(1);
    last_present_refresh = get_scaled_refresh_count(1);
}

int display_get_scan_line(void)
{
    UINT height = display_get_current_mode().height;
    UINT line = (UINT)(get_scaled_refresh_count(height + VBLANK_LINE_COUNT) % (height + VBLANK_LINE_COUNT));
    return line < height ? (int)line : -1;
}
