#include "ui/glyph_atlas.h"

#include <SDL_ttf.h>

enum { GRID_SIZE = 32, CHARACTER_COUNT = 0x10000, REPLACEMENT = 0xfffd };

struct glyph_atlas {
    SDL_Renderer *renderer;
    TTF_Font *font;
    SDL_Texture *atlas;
    SDL_Point cell;
    uint16_t used_slot_count, slots[CHARACTER_COUNT]; /* slots are 1-based; 0 means not rendered */
};

struct glyph_atlas *glyph_atlas_create(SDL_Renderer *renderer, int size_pixels, SDL_Point *cell)
{
    struct glyph_atlas *glyphs = SDL_calloc(1, sizeof *glyphs);
    if (!glyphs) {
        SDL_OutOfMemory();
        return NULL;
    }
    glyphs->renderer = renderer;
    glyphs->font = TTF_OpenFont(VIEWER_FONT, size_pixels);
    if (glyphs->font) {
        TTF_SetFontHinting(glyphs->font, TTF_HINTING_LIGHT);
        TTF_GlyphMetrics32(glyphs->font, 'M', NULL, NULL, NULL, NULL, &cell->x);
        cell->y = TTF_FontAscent(glyphs->font) - TTF_FontDescent(glyphs->font) + 1;
        glyphs->cell = *cell;
        glyphs->atlas = SDL_CreateTexture(renderer, SDL_PIXELFORMAT_ARGB8888, SDL_TEXTUREACCESS_STATIC,
                                          GRID_SIZE * cell->x, GRID_SIZE * cell->y);
    }
    if (!glyphs->atlas) {
        glyph_atlas_destroy(glyphs);
        return NULL;
    }
    SDL_SetTextureBlendMode(glyphs->atlas, SDL_BLENDMODE_BLEND);
    return glyphs;
}

void glyph_atlas_destroy(struct glyph_atlas *glyphs)
{
    if (!glyphs)
        return;
    if (glyphs->atlas)
        SDL_DestroyTexture(glyphs->atlas);
    TTF_CloseFont(glyphs->font);
    SDL_free(glyphs);
}

static SDL_Rect get_slot_rect(const struct glyph_atlas *glyphs, int slot)
{
    return (SDL_Rect){(slot - 1) % GRID_SIZE * glyphs->cell.x, (slot - 1) / GRID_SIZE * glyphs->cell.y, glyphs->cell.x,
                      glyphs->cell.y};
}

static void add_glyph(struct glyph_atlas *glyphs, uint32_t character)
{
    if (glyphs->used_slot_count == GRID_SIZE * GRID_SIZE) {
        SDL_zeroa(glyphs->slots);
        glyphs->used_slot_count = 0;
    }
    SDL_Surface *bitmap = TTF_RenderGlyph32_Blended(glyphs->font, character, (SDL_Color){255, 255, 255, 255});
    SDL_Surface *cell = SDL_CreateRGBSurfaceWithFormat(0, glyphs->cell.x, glyphs->cell.y, 32, SDL_PIXELFORMAT_ARGB8888);
    if (bitmap && cell) {
        SDL_SetSurfaceBlendMode(bitmap, SDL_BLENDMODE_NONE);
        SDL_BlitSurface(bitmap, NULL, cell, NULL);
        glyphs->slots[character] = ++glyphs->used_slot_count;
        SDL_Rect area = get_slot_rect(glyphs, glyphs->used_slot_count);
        SDL_UpdateTexture(glyphs->atlas, &area, cell->pixels, cell->pitch);
    }
    SDL_FreeSurface(bitmap);
    SDL_FreeSurface(cell);
}

void glyph_atlas_draw(struct glyph_atlas *glyphs, uint32_t character, SDL_Point position, uint32_t argb)
{
    if (character >= CHARACTER_COUNT)
        character = REPLACEMENT;
    if (!glyphs->slots[character])
        add_glyph(glyphs, character);
    if (!glyphs->slots[character])
        return;
    SDL_Rect source = get_slot_rect(glyphs, glyphs->slots[character]);
    SDL_SetTextureColorMod(glyphs->atlas, (uint8_t)(argb >> 16), (uint8_t)(argb >> 8), (uint8_t)argb);
    SDL_RenderCopy(glyphs->renderer, glyphs->atlas, &source, &(SDL_Rect){position.x, position.y, source.w, source.h});
}
