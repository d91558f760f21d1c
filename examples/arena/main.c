// The arena's window, keys and main loop.
//
//     arena                 plays: hold R to rewind and Space for a barrage, and turn the camera with the arrows
//     arena picture.webp    draws one moment to that file, with no display
#include <SDL.h>
#include <stdlib.h>
#include <webp/encode.h>

#include "history.h"
#include "renderer.h"
#include "support.h"

enum { WIDTH = 1440, HEIGHT = 720, PICTURE_TICK = 380 };

static SDL_Window *open_window(const char *driver) {
    bool has_video = SDL_VideoInit(driver) == 0;
    check(has_video, SDL_GetError());
    check(driver || SDL_strcmp(SDL_GetCurrentVideoDriver(), "offscreen") != 0,
          "there is no display; give a .webp file to draw to instead");
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_Window *window =
        SDL_CreateWindow("Arena", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, WIDTH, HEIGHT, SDL_WINDOW_OPENGL);
    bool is_open = window && SDL_GL_CreateContext(window);
    check(is_open, SDL_GetError());
    SDL_GL_SetSwapInterval(1);
    return window;
}

static bool wants_to_quit(void) {
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT || (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE)) {
            return true;
        }
    }
    return false;
}

static void play(Game *game, Renderer *renderer, SDL_Window *window) {
    History history = {0};
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
    float orbit = 0;
    float due = TICK; // The seconds that have passed, but have not been played yet.
    for (Uint32 last = SDL_GetTicks(); !wants_to_quit();) {
        Uint32 now = SDL_GetTicks();
        float seconds = fminf((float)(now - last) / 1000, 4 * TICK);
        last = now;
        orbit += seconds * (float)(keys[SDL_SCANCODE_RIGHT] - keys[SDL_SCANCODE_LEFT]);
        orbit = fminf(fmaxf(orbit, -1.2f), 0.9f);

        bool rewinds = keys[SDL_SCANCODE_R];
        due += seconds;
        while (due >= TICK) {
            due -= TICK;
            if (rewinds) {
                history_pop(&history, game);
            } else {
                history_push(&history, game);
                game_tick(game, (Input){.barrage = keys[SDL_SCANCODE_SPACE]});
            }
        }
        renderer_draw(renderer, game, rewinds ? 1 : due / TICK, orbit); // A restored world has no earlier tick.
        renderer_show(renderer);
        SDL_GL_SwapWindow(window);
    }
    history_release(&history);
}

static void take_picture(Game *game, Renderer *renderer, const char *path) {
    while (game->state.tick < PICTURE_TICK) {
        game_tick(game, (Input){0});
    }
    uint8_t *pixels = allocate_zeroed((size_t)4 * WIDTH * HEIGHT);
    renderer_draw(renderer, game, 1, 0);
    renderer_read(renderer, pixels);

    uint8_t *bytes = NULL;
    size_t size = WebPEncodeRGBA(pixels, WIDTH, HEIGHT, 4 * WIDTH, 90, &bytes);
    check(size > 0, "cannot encode the picture");
    SDL_RWops *file = SDL_RWFromFile(path, "wb");
    bool is_written = file && SDL_RWwrite(file, bytes, size, 1) == 1 && SDL_RWclose(file) == 0;
    check(is_written, SDL_GetError());
    WebPFree(bytes);
    free(pixels);
}

int main(int argc, char **argv) {
    check(argc == 1 || (argc == 2 && argv[1][0] != '-'), "give no argument to play, or a .webp file to draw to");
    SDL_Window *window = open_window(argc == 2 ? "offscreen" : NULL);
    Game *game = game_create();
    Renderer *renderer = renderer_create(game, WIDTH, HEIGHT);
    if (argc == 2) {
        take_picture(game, renderer, argv[1]);
    } else {
        play(game, renderer, window);
    }
    renderer_destroy(renderer);
    game_destroy(game);
    SDL_GL_DeleteContext(SDL_GL_GetCurrentContext());
    return 0;
}
