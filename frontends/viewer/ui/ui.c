#include "ui/ui.h"

#include "ui/glyph_atlas.h"

#include <SDL_ttf.h>
#include <assert.h>

enum { FONT_POINTS = 12, ELLIPSIS = 0x2026, TOOLTIP_COLUMNS = 72 };

static float get_pixels_per_window_unit(const struct ui *ui)
{
    int units, pixels;
    SDL_GetWindowSize(ui->window, &units, NULL);
    SDL_GetRendererOutputSize(ui->renderer, &pixels, NULL);
    return units > 0 ? (float)pixels / (float)units : 1;
}

/* X11 measures windows in pixels, so the scale must come from the display's DPI. */
static float get_window_units_per_point(int display)
{
    float dpi;
    if (SDL_strcmp(SDL_GetCurrentVideoDriver(), "x11") != 0 || SDL_GetDisplayDPI(display, NULL, &dpi, NULL) != 0)
        return 1;
    /* Round down to a multiple of 48 dpi, with a tolerance because the DPI is derived from whole millimetres. */
    return SDL_clamp(SDL_floorf((dpi + 8) / 48) / 2, 1, 3);
}

static bool update_scale(struct ui *ui)
{
    SDL_GetRendererOutputSize(ui->renderer, &ui->screen.w, &ui->screen.h);
    float scale =
        ui->zoom * get_pixels_per_window_unit(ui) * get_window_units_per_point(SDL_GetWindowDisplayIndex(ui->window));
    if (scale == ui->scale)
        return true;
    ui->scale = scale;
    glyph_atlas_destroy(ui->glyphs);
    ui->glyphs = glyph_atlas_create(ui->renderer, ui_points_to_pixels(ui, FONT_POINTS), &ui->cell);
    ui->row_height = ui->cell.y + ui_points_to_pixels(ui, 3);
    ui->pad = ui_points_to_pixels(ui, 6);
    return ui->glyphs;
}

static SDL_Point clamp_to_desktop(int display, float width, float height)
{
    SDL_Rect desktop;
    if (SDL_GetDisplayUsableBounds(display, &desktop) != 0)
        return (SDL_Point){(int)width, (int)height};
    return (SDL_Point){SDL_min((int)width, desktop.w), SDL_min((int)height, desktop.h)};
}

bool ui_open(struct ui *ui, int width_points, int height_points)
{
    *ui = (struct ui){.zoom = 1, .mouse = {-1, -1}};
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    if (SDL_Init(SDL_INIT_VIDEO) != 0 || TTF_Init() != 0)
        return false;
    /* SDL falls back to these drivers, with which playback could be neither seen nor stopped. */
    const char *video = SDL_GetCurrentVideoDriver();
    if (!SDL_GetHint(SDL_HINT_VIDEODRIVER) && (!SDL_strcmp(video, "offscreen") || !SDL_strcmp(video, "dummy"))) {
        SDL_SetError("no display is available");
        return false;
    }

    float units = get_window_units_per_point(0);
    SDL_Point size = clamp_to_desktop(0, (float)width_points * units, (float)height_points * units);
    ui->window = SDL_CreateWindow("dp2", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, size.x, size.y,
                                  SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    ui->renderer = ui->window ? SDL_CreateRenderer(ui->window, -1, 0) : NULL;
    if (!ui->renderer)
        return false;
    SDL_SetWindowMinimumSize(ui->window, 480, 320);
    SDL_SetRenderDrawBlendMode(ui->renderer, SDL_BLENDMODE_BLEND);
    return update_scale(ui);
}

void ui_close(struct ui *ui)
{
    glyph_atlas_destroy(ui->glyphs);
    for (int i = 0; i < SDL_NUM_SYSTEM_CURSORS; i++)
        SDL_FreeCursor(ui->cursors[i]);
    if (ui->renderer)
        SDL_DestroyRenderer(ui->renderer);
    /* The window is left for the end of the process. SDL 2.26 sends it an event over a second X connection after each
     * key, and Xlib exits with status 1 if a busy server destroys the window before it gets to that. */
    if (ui->window)
        SDL_HideWindow(ui->window);
    TTF_Quit();
}

void ui_resize(struct ui *ui, int width, int height, bool only_grow)
{
    if (SDL_GetWindowFlags(ui->window) & (SDL_WINDOW_MAXIMIZED | SDL_WINDOW_FULLSCREEN))
        return;
    if (only_grow) {
        width = SDL_max(width, ui->screen.w);
        height = SDL_max(height, ui->screen.h);
    }
    float pixels = get_pixels_per_window_unit(ui);
    int display = SDL_GetWindowDisplayIndex(ui->window);
    SDL_Point size = clamp_to_desktop(display, (float)width / pixels, (float)height / pixels);
    SDL_SetWindowSize(ui->window, size.x, size.y);
    SDL_SetWindowPosition(ui->window, (int)SDL_WINDOWPOS_CENTERED_DISPLAY(display),
                          (int)SDL_WINDOWPOS_CENTERED_DISPLAY(display));
}

static void move_mouse(struct ui *ui, int x, int y)
{
    float pixels = get_pixels_per_window_unit(ui);
    SDL_Point to = {(int)((float)x * pixels), (int)((float)y * pixels)};
    ui->input.moved = (SDL_Point){to.x - ui->mouse.x, to.y - ui->mouse.y};
    ui->mouse = to;
}

bool ui_begin_input(struct ui *ui, const SDL_Event *event)
{
    if (ui->input.released)
        ui->dragged = NULL;
    int modifiers = event->type == SDL_KEYDOWN ? event->key.keysym.mod : (int)SDL_GetModState();
    ui->input = (struct ui_input){.shift = modifiers & KMOD_SHIFT, .control = modifiers & (KMOD_CTRL | KMOD_GUI)};
    ui->painting = false;
    if (event->type == SDL_KEYDOWN || event->type == SDL_MOUSEBUTTONDOWN || event->type == SDL_MOUSEMOTION)
        ui->tooltip_dismissed = event->type != SDL_MOUSEMOTION;
    switch (event->type) {
    case SDL_MOUSEMOTION: move_mouse(ui, event->motion.x, event->motion.y); return ui->dragged;
    case SDL_MOUSEBUTTONDOWN:
        move_mouse(ui, event->button.x, event->button.y);
        ui->press_position = ui->mouse;
        ui->input.button = event->button.button;
        ui->input.clicks = event->button.clicks;
        return true;
    case SDL_MOUSEBUTTONUP: ui->input.released = true; return true;
    case SDL_MOUSEWHEEL: ui->input.wheel = (SDL_Point){event->wheel.x, event->wheel.y}; return true;
    case SDL_KEYDOWN:
        ui->input.key = event->key.keysym.sym == SDLK_KP_ENTER ? SDLK_RETURN : event->key.keysym.sym;
        return true;
    case SDL_TEXTINPUT: SDL_strlcpy(ui->input.text, event->text.text, sizeof ui->input.text); return true;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_LEAVE && !ui->dragged)
            ui->mouse = (SDL_Point){-1, -1};
        return false;
    default: return false;
    }
}

bool ui_begin_painting(struct ui *ui)
{
    ui_begin_input(ui, &(SDL_Event){0});
    ui->painting = true;
    ui->cursor = SDL_SYSTEM_CURSOR_ARROW;
    ui->tooltip[0] = 0;
    if (!update_scale(ui))
        return false;
    ui_fill_rect(ui, ui->screen, UI_BACKDROP);
    return true;
}

static void paint_tooltip(struct ui *ui)
{
    SDL_Rect box = {.w =
                        SDL_min(ui_measure_text(ui, ui->tooltip), SDL_min(TOOLTIP_COLUMNS * ui->cell.x, ui->screen.w))};
    box.h = ui_draw_paragraph(ui, box, 0, ui->tooltip) + ui->pad;
    box.w += 2 * ui->pad;
    box.x = SDL_max(0, SDL_min(ui->mouse.x, ui->screen.w - box.w));
    box.y = ui->mouse.y + ui->row_height + box.h <= ui->screen.h ? ui->mouse.y + ui->row_height
                                                                 : ui->mouse.y - ui->pad - box.h;
    ui_fill_rect(ui, box, UI_BACKDROP);
    ui_draw_border(ui, box, 1, UI_HOVER);
    ui_draw_paragraph(ui, inset_rect(box, ui->pad, ui->pad / 2), UI_TEXT, ui->tooltip);
}

void ui_end_painting(struct ui *ui)
{
    assert(ui->painting);
    if (ui->tooltip[0] && !ui->tooltip_dismissed)
        paint_tooltip(ui);
    if (!ui->cursors[ui->cursor])
        ui->cursors[ui->cursor] = SDL_CreateSystemCursor(ui->cursor);
    if (SDL_GetCursor() != ui->cursors[ui->cursor])
        SDL_SetCursor(ui->cursors[ui->cursor]);
    SDL_RenderPresent(ui->renderer);
}

int ui_points_to_pixels(const struct ui *ui, float points)
{
    return SDL_max(1, (int)SDL_lroundf(points * ui->scale));
}

bool ui_is_hovered(const struct ui *ui, SDL_Rect area)
{
    return !ui->input_blocked && !ui->dragged && SDL_PointInRect(&ui->mouse, &area);
}

bool ui_is_clicked(const struct ui *ui, SDL_Rect area)
{
    return ui->input.button == SDL_BUTTON_LEFT && ui_is_hovered(ui, area);
}

bool ui_track_drag(struct ui *ui, const void *owner, SDL_Rect area)
{
    if (ui->input.button && ui_is_hovered(ui, area)) {
        ui->dragged = owner;
        ui->input.moved = (SDL_Point){0};
    }
    return ui->dragged == owner;
}

bool ui_consume_key(struct ui *ui, SDL_Keycode key)
{
    if (ui->input_blocked || ui->input.key != key)
        return false;
    ui->input.key = SDLK_UNKNOWN;
    return true;
}

void ui_set_tooltip(struct ui *ui, SDL_Rect area, const char *text)
{
    if (text && ui_is_hovered(ui, area))
        SDL_utf8strlcpy(ui->tooltip, text, sizeof ui->tooltip);
}

void ui_set_clip(struct ui *ui, const SDL_Rect *area)
{
    if (ui->painting)
        SDL_RenderSetClipRect(ui->renderer, area);
}

static void set_color(struct ui *ui, uint32_t argb)
{
    SDL_SetRenderDrawBlendMode(ui->renderer, argb >> 24 == 0xff ? SDL_BLENDMODE_NONE : SDL_BLENDMODE_BLEND);
    SDL_SetRenderDrawColor(ui->renderer, (uint8_t)(argb >> 16), (uint8_t)(argb >> 8), (uint8_t)argb,
                           (uint8_t)(argb >> 24));
}

void ui_fill_rect(struct ui *ui, SDL_Rect area, uint32_t argb)
{
    if (!ui->painting || SDL_RectEmpty(&area))
        return;
    set_color(ui, argb);
    SDL_RenderFillRect(ui->renderer, &area);
}

void ui_draw_border(struct ui *ui, SDL_Rect area, int thickness, uint32_t argb)
{
    ui_fill_rect(ui, cut_top(&area, thickness), argb);
    ui_fill_rect(ui, cut_bottom(&area, thickness), argb);
    ui_fill_rect(ui, cut_left(&area, thickness), argb);
    ui_fill_rect(ui, cut_right(&area, thickness), argb);
}

void ui_draw_line(struct ui *ui, SDL_FPoint from, SDL_FPoint to, uint32_t argb)
{
    if (!ui->painting)
        return;
    set_color(ui, argb);
    SDL_RenderDrawLineF(ui->renderer, from.x, from.y, to.x, to.y);
}

/* Decodes one UTF-8 character and advances `*text`. Malformed input gives wrong characters, but never reads past the
 * terminator. */
static uint32_t decode_utf8_character(const char **text)
{
    uint32_t character = (uint8_t) * (*text)++;
    if (character >= 0xc0)
        character &= character >= 0xf0 ? 0x07 : character >= 0xe0 ? 0x0f : 0x1f;
    while ((**text & 0xc0) == 0x80)
        character = character << 6 | (*(*text)++ & 0x3f);
    return character;
}

static int count_characters(const char *text)
{
    int count = 0;
    for (; *text; count++)
        decode_utf8_character(&text);
    return count;
}

int ui_measure_text(const struct ui *ui, const char *text)
{
    return count_characters(text) * ui->cell.x;
}

static void paint_characters(struct ui *ui, SDL_Point position, uint32_t argb, const char *text, int count)
{
    for (; ui->painting && count > 0; count--, position.x += ui->cell.x) {
        uint32_t character = decode_utf8_character(&text);
        if (character > ' ')
            glyph_atlas_draw(ui->glyphs, character, position, argb);
    }
}

int ui_draw_text(struct ui *ui, SDL_Rect area, uint32_t argb, const char *text)
{
    int count = count_characters(text), max_columns = area.w / ui->cell.x;
    SDL_Point position = {area.x, area.y + (area.h - ui->cell.y) / 2};
    paint_characters(ui, position, argb, text, count <= max_columns ? count : max_columns - 1);
    if (ui->painting && count > max_columns && max_columns > 0)
        glyph_atlas_draw(ui->glyphs, ELLIPSIS, (SDL_Point){position.x + (max_columns - 1) * ui->cell.x, position.y},
                         argb);
    return count * ui->cell.x;
}

void ui_draw_text_centered(struct ui *ui, SDL_Rect area, uint32_t argb, const char *text)
{
    ui_draw_text(ui, center_rect(area, ui_measure_text(ui, text), area.h), argb, text);
}

int ui_draw_paragraph(struct ui *ui, SDL_Rect area, uint32_t argb, const char *text)
{
    int max_columns = SDL_max(1, area.w / ui->cell.x), height = 0;
    for (; *text; height += ui->row_height) {
        const char *end = text, *after_space = NULL;
        for (int count = 0; *end && count < max_columns; count++)
            if (decode_utf8_character(&end) == ' ')
                after_space = end;
        if (*end && *end != ' ' && after_space)
            end = after_space;
        if (height < area.h)
            paint_characters(ui, (SDL_Point){area.x, area.y + height + (ui->row_height - ui->cell.y) / 2}, argb, text,
                             count_characters(text) - count_characters(end));
        text = end + (*end == ' ');
    }
    return height;
}

SDL_Rect cut_left(SDL_Rect *area, int width)
{
    SDL_Rect strip = {area->x, area->y, SDL_clamp(width, 0, area->w), area->h};
    area->x += strip.w;
    area->w -= strip.w;
    return strip;
}

SDL_Rect cut_right(SDL_Rect *area, int width)
{
    width = SDL_clamp(width, 0, area->w);
    area->w -= width;
    return (SDL_Rect){area->x + area->w, area->y, width, area->h};
}

SDL_Rect cut_top(SDL_Rect *area, int height)
{
    SDL_Rect strip = {area->x, area->y, area->w, SDL_clamp(height, 0, area->h)};
    area->y += strip.h;
    area->h -= strip.h;
    return strip;
}

SDL_Rect cut_bottom(SDL_Rect *area, int height)
{
    height = SDL_clamp(height, 0, area->h);
    area->h -= height;
    return (SDL_Rect){area->x, area->y + area->h, area->w, height};
}

SDL_Rect inset_rect(SDL_Rect area, int x, int y)
{
    return (SDL_Rect){area.x + x, area.y + y, SDL_max(0, area.w - 2 * x), SDL_max(0, area.h - 2 * y)};
}

SDL_Rect center_rect(SDL_Rect area, int width, int height)
{
    width = SDL_min(width, area.w);
    height = SDL_min(height, area.h);
    return (SDL_Rect){area.x + (area.w - width) / 2, area.y + (area.h - height) / 2, width, height};
}
