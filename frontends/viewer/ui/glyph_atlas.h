/* The glyphs of a monospace font, rendered into one texture on first use. */
#ifndef VIEWER_UI_GLYPH_ATLAS_H
#define VIEWER_UI_GLYPH_ATLAS_H

#include <SDL.h>

struct glyph_atlas;

/* Creates an atlas for `renderer` with a font size of `size_pixels`, and sets `cell` to a glyph's size in pixels.
 * Returns NULL with the cause in SDL_GetError. */
struct glyph_atlas *glyph_atlas_create(SDL_Renderer *renderer, int size_pixels, SDL_Point *cell);
/* Destroys `glyphs`, which may be NULL. */
void glyph_atlas_destroy(struct glyph_atlas *glyphs);
/* Draws the code point `character` in colour `argb` with its top left at `position`. Code points above U+FFFF draw
 * U+FFFD. */
void glyph_atlas_draw(struct glyph_atlas *glyphs, uint32_t character, SDL_Point position, uint32_t argb);

#endif
