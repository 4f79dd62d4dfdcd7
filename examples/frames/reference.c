/* Each function here follows the pixel shader of the same name in pipelines.c. */
#include "reference.h"

#include "renderer.h"

#include <math.h>

#define GRID_STEP 4
#define TOLERANCE 6 /* of 255. GPUs differ in rounding, in interpolation and in pow() */

/* Squared radii between which a sphere's normal is too steep, and its polygon's edge too near, to be compared. */
#define RIM_INSIDE 0.8f
#define RIM_OUTSIDE 1.1f

static float saturate(float value)
{
    return fminf(fmaxf(value, 0), 1);
}

static float gbuffer(float x, float y, const float *value, int channel)
{
    float z = sqrtf(1 - x * x - y * y), paint = saturate(1.2f - fabsf(value[2] * 2 - (float)channel));
    float length = sqrtf(value[0] * value[0] + value[1] * value[1] + 1);
    float facing = fmaxf((x * value[0] + y * value[1] + z) / length, 0.001f);

    return paint * (0.15f + facing) + powf(facing, 40);
}

/* The compute shader passes the light's x on as the shadow. */
static float lighting(float x, float y, const float *value, int channel)
{
    static const float exponents[] = {1.6f, 1.4f, 1.1f};
    float band = 1.5f * x + 0.6f * y + value[0];

    return powf(saturate(0.3f + 3 * fabsf(band - roundf(band))), exponents[channel]);
}

static float highlights(float x, float y, const float *value, int channel)
{
    static const float colour[] = {1, 0.9f, 0.6f};
    float glow = saturate(1 - 1.2f * hypotf(x - 0.6f * value[0], y - 0.6f * value[1]));

    return glow * glow * colour[channel];
}

static float post(float x, float y)
{
    return 1.3f - 0.6f * (x * x + y * y);
}

/* False on a sphere's rim. */
static bool draw_spheres(float x, float y, const struct constants *screen, unsigned draws, float colour[3])
{
    for (unsigned i = 0; i < draws; i++) {
        struct constants sphere = renderer_sphere(screen, i, draws);
        float u = (x - sphere.place[0]) / sphere.place[2], v = (y - sphere.place[1]) / sphere.place[3];

        if (u * u + v * v > RIM_OUTSIDE)
            continue;
        if (u * u + v * v > RIM_INSIDE)
            return false;
        for (int channel = 0; channel < 3; channel++)
            colour[channel] = fmaxf(colour[channel], gbuffer(u, v, sphere.value, channel));
    }
    return true;
}

static void compare_pixel(const unsigned char *pixel, float x, float y, const struct constants *screen, unsigned draws,
                          struct pixel_counts *counts)
{
    float colour[3] = {renderer_background[0], renderer_background[1], renderer_background[2]};
    bool is_wrong = false;

    if (!draw_spheres(x, y, screen, draws, colour))
        return;
    for (int channel = 0; channel < 3; channel++) {
        float level = fminf(colour[channel], lighting(x, y, screen->value, channel));

        level = fmaxf(level, highlights(x, y, screen->value, channel));
        level = fminf(level, post(x, y));
        is_wrong |= fabsf(255 * saturate(level) - (float)pixel[channel]) > TOLERANCE;
    }
    counts->compared++;
    counts->wrong += is_wrong;
}

void reference_compare(const unsigned char *pixels, unsigned frame, unsigned draws, struct pixel_counts *counts)
{
    struct constants screen = renderer_whole_screen(frame);

    for (size_t row = 0; row < HEIGHT; row += GRID_STEP) {
        for (size_t column = 0; column < WIDTH; column += GRID_STEP) {
            compare_pixel(pixels + (row * WIDTH + column) * PIXEL_SIZE, (2 * (float)column + 1) / WIDTH - 1,
                          1 - (2 * (float)row + 1) / HEIGHT, &screen, draws, counts);
        }
    }
}
