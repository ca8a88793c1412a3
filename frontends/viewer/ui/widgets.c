#include "ui/widgets.h"

#include <assert.h>

int ui_get_bar_height(const struct ui *ui)
{
    return ui->row_height + 2 * ui->pad;
}

SDL_Rect ui_add_bar(struct ui *ui, SDL_Rect *area)
{
    SDL_Rect bar = cut_top(area, ui_get_bar_height(ui));
    ui_fill_rect(ui, bar, UI_BAR);
    return inset_rect(bar, ui->pad, ui->pad * 2 / 3);
}

int ui_measure_button(const struct ui *ui, const char *label)
{
    return ui_measure_text(ui, label) + 2 * ui->pad + ui->pad / 2;
}

static bool layout_button(struct ui *ui, SDL_Rect area, const char *label, bool active, const char *tooltip)
{
    ui_fill_rect(ui, area, active ? UI_SELECTED : ui_is_hovered(ui, area) && !ui->disabled ? UI_HOVER : UI_RAISED);
    ui_draw_text_centered(ui, area, ui->disabled ? UI_DIM : UI_TEXT, label);
    ui_set_tooltip(ui, area, tooltip);
    return ui_is_clicked(ui, area) && !ui->disabled;
}

bool ui_add_button(struct ui *ui, SDL_Rect *bar, const char *label, bool active, const char *tooltip)
{
    SDL_Rect area = cut_left(bar, ui_measure_button(ui, label));
    cut_right(&area, ui->pad / 2);
    return layout_button(ui, area, label, active, tooltip);
}

void ui_add_label(struct ui *ui, SDL_Rect *bar, uint32_t argb, const char *text)
{
    ui_draw_text(ui, cut_left(bar, ui_measure_text(ui, text) + ui->pad), argb, text);
}

void ui_add_swatch(struct ui *ui, SDL_Rect *bar, uint32_t argb)
{
    int size = ui->cell.y - ui_points_to_pixels(ui, 3);
    SDL_Rect area = center_rect(cut_left(bar, size), size, size);
    cut_left(bar, ui->pad);
    ui_fill_rect(ui, area, argb | 0xff000000);
    ui_draw_border(ui, area, 1, 0x50ffffff);
}

bool ui_add_tab(struct ui *ui, SDL_Rect *bar, const char *label, bool active, const char *tooltip)
{
    SDL_Rect area = cut_left(bar, ui_measure_text(ui, label) + 3 * ui->pad);
    if (active || ui_is_hovered(ui, area))
        ui_fill_rect(ui, area, active ? UI_BAR : UI_PANE);
    ui_draw_text_centered(ui, area, active ? UI_TEXT : UI_DIM, label);
    if (active)
        ui_fill_rect(ui, (SDL_Rect){area.x, area.y, area.w, ui_points_to_pixels(ui, 2)}, UI_ACCENT);
    ui_set_tooltip(ui, area, tooltip);
    return ui_is_clicked(ui, area);
}

int ui_measure_stepper(const struct ui *ui, const char *label)
{
    return 2 * (ui->cell.x + 2 * ui->pad) + ui_measure_text(ui, label) + 2 * ui->pad;
}

int ui_add_stepper(struct ui *ui, SDL_Rect *bar, const char *label, const char *tooltip)
{
    int arrow = ui->cell.x + 2 * ui->pad;
    SDL_Rect area = cut_left(bar, ui_measure_stepper(ui, label));
    cut_left(bar, ui->pad);
    bool back = layout_button(ui, cut_left(&area, arrow), "◀", false, tooltip);
    bool forward = layout_button(ui, cut_right(&area, arrow), "▶", false, tooltip);
    ui_fill_rect(ui, area, UI_PANE);
    ui_draw_text_centered(ui, area, UI_TEXT, label);
    ui_set_tooltip(ui, area, tooltip);
    return forward - back;
}

bool ui_add_scrubber(struct ui *ui, SDL_Rect area, const void *owner, uint32_t count, uint32_t highlighted_count,
                     uint32_t *index, const char *label)
{
    int thumb_width = ui_points_to_pixels(ui, 8);
    SDL_Rect track = center_rect(area, area.w - 2 * thumb_width, ui_points_to_pixels(ui, 4));
    if (track.w <= 0)
        return false;
    ui_fill_rect(ui, track, UI_BACKDROP);
    if (count < 2)
        return false;
    double spacing = (double)track.w / (count - 1);
    uint32_t hovered_index = (uint32_t)SDL_clamp((ui->mouse.x - track.x) / spacing + 0.5, 0, count - 1);
    bool dragging = ui_track_drag(ui, owner, area);
    uint32_t previous_index =
        (uint32_t)SDL_clamp((ui->mouse.x - ui->input.moved.x - track.x) / spacing + 0.5, 0, count - 1);
    bool changed = dragging && !ui->input.released && (ui->input.button || hovered_index != previous_index);
    if (dragging)
        *index = hovered_index;

    int thumb_offset = (int)(SDL_min(*index, count - 1) * spacing);
    ui_fill_rect(
        ui, (SDL_Rect){track.x, track.y, highlighted_count ? (int)((highlighted_count - 1) * spacing) : 0, track.h},
        UI_HOVER);
    ui_fill_rect(ui, (SDL_Rect){track.x, track.y, thumb_offset, track.h}, UI_ACCENT);
    ui_fill_rect(
        ui, (SDL_Rect){track.x + thumb_offset - thumb_width / 2, area.y + ui->pad / 2, thumb_width, area.h - ui->pad},
        dragging || ui_is_hovered(ui, area) ? UI_TEXT : UI_SOFT);
    char tooltip[48];
    SDL_snprintf(tooltip, sizeof tooltip, "%s %u", label, hovered_index);
    ui_set_tooltip(ui, area, tooltip);
    return changed;
}

SDL_Rect ui_add_pane(struct ui *ui, SDL_Rect *area, enum side side, float *fraction)
{
    static SDL_Rect (*const cut[])(SDL_Rect *, int) = {cut_left, cut_right, cut_bottom};
    int total_size = SDL_max(1, side == SIDE_BOTTOM ? area->h : area->w);
    int to_mouse[] = {ui->mouse.x - area->x, area->x + area->w - ui->mouse.x, area->y + area->h - ui->mouse.y};
    SDL_Rect pane = cut[side](area, (int)(*fraction * (float)total_size)),
             edge = cut[side](area, ui_points_to_pixels(ui, 4));
    bool dragging = ui_track_drag(ui, fraction, edge);
    if (dragging)
        *fraction = SDL_clamp((float)to_mouse[side] / (float)total_size, 0.08f, 0.85f);
    if (dragging || ui_is_hovered(ui, edge)) {
        ui_fill_rect(ui, edge, UI_SELECTED);
        ui->cursor = side == SIDE_BOTTOM ? SDL_SYSTEM_CURSOR_SIZENS : SDL_SYSTEM_CURSOR_SIZEWE;
    }
    return pane;
}

void ui_focus_field(struct text_field *field)
{
    field->focused = field->all_selected = true;
}

static void erase_character(char *text)
{
    size_t length = SDL_strlen(text);
    while (length > 0 && (text[--length] & 0xc0) == 0x80)
        continue;
    text[length] = 0;
}

static void insert_text(struct text_field *field, const char *text)
{
    size_t length = field->all_selected ? 0 : SDL_strlen(field->text);
    SDL_utf8strlcpy(field->text + length, text, sizeof field->text - length);
    field->text[strcspn(field->text, "\r\n")] = 0;
}

static enum field_action edit_field(struct ui *ui, struct text_field *field)
{
    if (ui_consume_key(ui, SDLK_RETURN))
        return FIELD_ENTERED;
    if (ui_consume_key(ui, SDLK_ESCAPE)) {
        *field = (struct text_field){0};
    } else if (ui_consume_key(ui, SDLK_BACKSPACE)) {
        if (field->all_selected || ui->input.control)
            field->text[0] = 0;
        erase_character(field->text);
    } else if (ui->input.control && ui_consume_key(ui, SDLK_v)) {
        char *pasted = SDL_GetClipboardText();
        insert_text(field, pasted);
        SDL_free(pasted);
    } else if (ui->input.text[0]) {
        insert_text(field, ui->input.text);
        ui->input.text[0] = 0;
    } else {
        /* Consume printable keys, so that they do not trigger shortcuts. */
        if (!ui->input.control && ui->input.key >= ' ' && ui->input.key < SDLK_DELETE)
            ui->input.key = SDLK_UNKNOWN;
        return FIELD_IDLE;
    }
    field->all_selected = false;
    return FIELD_EDITED;
}

enum field_action ui_add_field(struct ui *ui, SDL_Rect area, struct text_field *field, const char *hint)
{
    if (ui->input.button)
        field->focused = field->all_selected = ui_is_hovered(ui, area);
    if (ui_is_hovered(ui, area))
        ui->cursor = SDL_SYSTEM_CURSOR_IBEAM;
    ui_fill_rect(ui, area, UI_BACKDROP);
    ui_draw_border(ui, area, 1, field->focused ? UI_ACCENT : UI_RAISED);

    SDL_Rect inside = inset_rect(area, ui->pad, (area.h - ui->cell.y) / 2), rest = inside;
    SDL_Rect typed = cut_left(&rest, ui_measure_text(ui, field->text));
    if (field->focused && field->all_selected)
        ui_fill_rect(ui, typed, UI_SELECTED);
    ui_draw_text(ui, inside, field->text[0] ? UI_TEXT : UI_DIM, field->text[0] ? field->text : hint);
    if (!field->focused || ui->input_blocked)
        return FIELD_IDLE;
    ui_fill_rect(ui, cut_left(&rest, ui_points_to_pixels(ui, 1)), UI_ACCENT);
    return edit_field(ui, field);
}

void ui_add_dropdown(struct ui *ui, SDL_Rect *bar, struct menu *menu, const char *label, const char *tooltip,
                     unsigned *choice, const char *const *labels, unsigned count)
{
    assert(*choice < count);
    char text[96];
    SDL_snprintf(text, sizeof text, "%s ▾", label);
    SDL_Rect button_rect = *bar;
    if (ui_add_button(ui, bar, text, menu->choice == choice, tooltip)) {
        *menu = (struct menu){.labels = labels, .count = count, .button = button_rect};
        menu->choice = choice;
        ui->input.button = 0;
    }
}

bool ui_layout_menu(struct ui *ui, struct menu *menu)
{
    if (!menu->choice || !menu->count)
        return false;
    int width = 0, line = ui->row_height + ui->pad / 2;
    for (unsigned i = 0; i < menu->count; i++)
        width = SDL_max(width, ui_measure_text(ui, menu->labels[i]) + 4 * ui->pad);
    SDL_Rect box = {SDL_min(menu->button.x, ui->screen.w - width), menu->button.y + menu->button.h, width,
                    (int)menu->count * line + ui->pad};
    if (box.y + box.h > ui->screen.h)
        box.y = menu->button.y - box.h;
    ui_fill_rect(ui, box, UI_BAR);
    ui_draw_border(ui, box, 1, UI_HOVER);
    box = inset_rect(box, 1, ui->pad / 2);

    int move = ui_consume_key(ui, SDLK_DOWN) - ui_consume_key(ui, SDLK_UP);
    *menu->choice = (*menu->choice + menu->count + (unsigned)move) % menu->count;
    bool chosen = move;
    for (unsigned i = 0; i < menu->count; i++) {
        SDL_Rect area = cut_top(&box, line);
        if (ui_is_hovered(ui, area) || i == *menu->choice)
            ui_fill_rect(ui, area, i == *menu->choice ? UI_SELECTED : UI_HOVER);
        ui_draw_text(ui, inset_rect(area, ui->pad, 0), UI_TEXT, menu->labels[i]);
        if (ui_is_clicked(ui, area)) {
            *menu->choice = i;
            chosen = true;
        }
    }
    if (ui->input.button || ui->input.key)
        menu->choice = NULL;
    return chosen;
}

void ui_draw_placeholder(struct ui *ui, SDL_Rect area, const char *text)
{
    enum { COLUMNS = 44 };
    ui_fill_rect(ui, area, UI_PANE);
    int width = SDL_min(ui_measure_text(ui, text), SDL_min(COLUMNS * ui->cell.x, area.w - 2 * ui->pad));
    ui_draw_paragraph(ui, center_rect(area, width, ui_draw_paragraph(ui, (SDL_Rect){.w = width}, 0, text)), UI_DIM,
                      text);
}
