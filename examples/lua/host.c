/* A program that keeps its own array of structs, and lets a Lua script update fields of them in
 * place: balls that bounce, each keeping its own share of its speed.
 *
 *     cc host.c $(pkg-config --cflags --libs kernelcast-lua) -o host && ./host host.lua */
#include <kernelcast_lua.h>

#include <lauxlib.h>
#include <lualib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BALLS = 10000, FRAMES = 600 };

typedef struct ball {
    char name[20];
    float bounce;      /* the share of its speed that a bounce leaves */
    double motion[2];  /* its height, and its speed upwards */
    double first_peak; /* the script's answer: how high the first bounce goes */
} ball;

static const double drop = 2;

/* The same field of every ball. With a width above 1, the field is an array. */
static void lend_field(lua_State *L, kernel_type type, void *first, int width, bool read_only) {
    kernel_lua_push_array(L,
                          (kernel_view){.data = first,
                                        .type = type,
                                        .rank = width > 1 ? 2 : 1,
                                        .extent = {BALLS, width},
                                        .stride = {sizeof(ball), (int64_t)kernel_type_size(type)},
                                        .read_only = read_only});
}

/* The script returns a function, which is called for each frame with the three fields. */
static bool run_script(lua_State *L, const char *path, ball *balls) {
    lend_field(L, KERNEL_F32, &balls->bounce, 1, true);
    lend_field(L, KERNEL_F64, balls->motion, 2, false);
    lend_field(L, KERNEL_F64, &balls->first_peak, 1, false);
    int fields = lua_gettop(L);
    bool failed = luaL_dofile(L, path);
    for (int frame = 0; frame < FRAMES && !failed; frame++) {
        lua_pushvalue(L, fields + 1);
        for (int i = 1; i <= fields; i++)
            lua_pushvalue(L, i);
        lua_pushnumber(L, 1.0 / 400);
        failed = lua_pcall(L, fields + 1, 0, 0) != LUA_OK;
    }
    if (failed)
        fprintf(stderr, "%s\n", luaL_tolstring(L, -1, NULL));
    /* The script may have kept the arrays. After this, it cannot reach the balls through them. */
    for (int i = 1; i <= fields; i++)
        kernel_lua_revoke_array(L, i);
    return !failed;
}

/* A ball that keeps a share e of its speed rises to e squared of the height. */
static bool check_peaks(const ball *balls) {
    double worst = 0;
    for (int i = 0; i < BALLS; i++)
        worst = fmax(worst, fabs(balls[i].first_peak - drop * balls[i].bounce * balls[i].bounce));
    const ball *last = &balls[BALLS - 1];
    printf("%s rose to %.3f m; no ball is more than %.4f m from theory\n", last->name,
           last->first_peak, worst);
    return worst < 0.01;
}

static bool simulate(lua_State *L, const char *path, ball *balls) {
    for (int i = 0; i < BALLS; i++) {
        balls[i] = (ball){.bounce = 0.3f + 0.6f * (float)i / BALLS, .motion = {drop, 0}};
        snprintf(balls[i].name, sizeof balls[i].name, "ball %d", i + 1);
    }
    luaL_openlibs(L);
    luaL_requiref(L, "kernelcast", luaopen_kernelcast, false);
    lua_pop(L, 1);
    return run_script(L, path, balls) && check_peaks(balls);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s host.lua\n", argv[0]);
        return 2;
    }
    ball *balls = malloc(BALLS * sizeof *balls);
    lua_State *L = luaL_newstate();
    bool right = balls && L && simulate(L, argv[1], balls);
    free(balls);
    if (L)
        lua_close(L);
    return !right;
}
