/* Display modes, full-screen windows and presentation on the primary monitor, which is the only adapter. */
#ifndef D3D_WSI_DISPLAY_H
#define D3D_WSI_DISPLAY_H

#include "common/dll.h"

enum { DISPLAY_REFRESH_HZ = 60, DISPLAY_MAX_MODES = 256 };

/* A mode has no pixel format, because presentation converts to the monitor's. */
struct display_mode {
    UINT width, height; /* in pixels */
};

/* Returns the monitor's current mode. */
struct display_mode display_get_current_mode(void);
/* Fills `modes`, sorted by width and then height, and returns their count. */
UINT display_list_modes(struct display_mode modes[DISPLAY_MAX_MODES]);
/* Returns true if display_list_modes includes a mode of `width` x `height` pixels. */
bool display_has_size(UINT width, UINT height);

struct full_screen_state {
    HWND window; /* NULL unless in full screen */
    LONG style;
};

/* Switches the monitor to `width` x `height` and covers it with `window`, saving the window's style in `full_screen`.
 * If the monitor rejects the mode, only the window changes. */
void display_enter_full_screen(struct full_screen_state *full_screen, HWND window, UINT width, UINT height);
/* Restores the display mode and the window style saved in `full_screen`. Does nothing if not in full screen. */
void display_leave_full_screen(struct full_screen_state *full_screen);

/* Top-down rows of X8R8G8B8 pixels, with no padding. */
struct framebuffer {
    uint32_t *pixels;
    LONG width, height;
};

/* Stretches `source_rect` of `framebuffer` (NULL for all) to `dest_rect` of the client area of `window` (NULL for all).
 * Does nothing if `window` is invalid. */
void display_present_framebuffer(HWND window, const struct framebuffer *framebuffer, const RECT *source_rect,
                                 const RECT *dest_rect);
/* Moves the mouse cursor to screen position (`x`, `y`). */
void display_move_cursor(int x, int y);

/* Blocks until the refresh interval of the previous call has ended. Refreshes are simulated with the system clock. */
void display_wait_for_refresh(void);
/* Returns the current scan line, or -1 during the vertical blank. */
int display_get_scan_line(void);

#endif
