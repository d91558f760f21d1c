// Draws the game with OpenGL: its own meshes in the light of the effects, then their decals, then their particles.
#ifndef ARENA_RENDERER_H
#define ARENA_RENDERER_H

#include "game.h"

typedef struct Renderer Renderer;

// These need a current OpenGL 3.3 context.
Renderer *renderer_create(const Game *game, int width, int height);
void renderer_destroy(Renderer *renderer);

// Draws the game at `blend` of the way from its last tick but one to its last. `orbit` swings the camera, in radians.
void renderer_draw(Renderer *renderer, Game *game, float blend, float orbit);
// These two give what was drawn to the window, or as RGBA bytes with the top row first.
void renderer_show(Renderer *renderer);
void renderer_read(Renderer *renderer, uint8_t *pixels);

#endif
