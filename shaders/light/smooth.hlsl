// Takes the noise out of a translucent picture that has few samples.
//
// Only the samples that a translucent item won are blurred. What lies behind them keeps each pixel's own colour, so a
// solid body stays sharp inside its haze. The blur works on cells of pixels, which are wider the fewer the samples are.
#include "common/dispatch.hlsli"
#include "light/mean.hlsli"

// Noise makes two pixels differ by about 1 / sqrt(samples). This many times its square is taken for an edge.
static const float EDGE = 4;
// How far a pixel that has never seen past the veil looks for others that have.
static const int BORROWING_PIXELS = 2;

// The side of a cell in pixels.
[[vk::constant_id(0)]] const uint CELL = 1;

[[vk::binding(0, 0)]] RWTexture2D<uint> picture;
// As `light/accumulate.hlsl` describes them.
[[vk::binding(1, 0)]] RWTexture2D<float4> sums;
[[vk::binding(2, 0)]] RWTexture2D<float4> veils;
// The mean of `veils` in each cell, if that has more than one pixel.
[[vk::binding(3, 0)]] RWTexture2D<float4> coarse_veils;

struct SmoothConstants {
    float4 background;
    int2 size;
    float samples;
};
[[vk::push_constant]] ConstantBuffer<SmoothConstants> job;

int2 inside(int2 pixel) {
    return clamp(pixel, 0, job.size - 1);
}

// One thread for each cell.
[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_reduce(uint3 thread : SV_DispatchThreadID) {
    int2 first = int2(thread.xy * CELL);
    if (all(first < job.size)) {
        float4 sum = 0;
        for (uint i = 0; i < CELL * CELL; i++) {
            sum += veils[inside(first + int2(i % CELL, i / CELL))];
        }
        coarse_veils[thread.xy] = sum / (CELL * CELL);
    }
}

float4 veil_of_cell(int2 cell) {
    if (CELL == 1) {
        return veils[inside(cell)];
    }
    return coarse_veils[clamp(cell, 0, (job.size - 1) / int(CELL))];
}

// A mean of the cells within two of a pixel, whose own veil is `own`.
float4 blurred_veil(int2 pixel, float4 own) {
    float2 place = (pixel + 0.5) / CELL - 0.5;
    int side = CELL == 1 ? 3 : 4;
    float4 sum = 0;
    float total = 0;
    for (int i = 0; i < side * side; i++) {
        int2 cell = int2(floor(place)) - 1 + int2(i % side, i / side);
        float2 window = 1 - (cell - place) * (cell - place) / 4;
        float4 veil = veil_of_cell(cell);
        float weight = window.x * window.x * window.y * window.y;
        weight *= CELL == 1 ? exp(-dot(veil - own, veil - own) / (EDGE * job.samples)) : 1;
        sum += veil * weight;
        total += weight;
    }
    return sum / total;
}

// The sum of the samples that no translucent item won around a pixel, and their number.
float4 behind_around(int2 pixel, int radius, out float count) {
    float4 sum = 0;
    count = 0;
    for (int y = -radius; y <= radius; y++) {
        for (int x = -radius; x <= radius; x++) {
            int2 other = inside(pixel + int2(x, y));
            float weight = 1.0 / (1 + 4 * (x * x + y * y));
            sum += (sums[other] - veils[other]) * weight;
            count += (job.samples - veils[other].a) * weight;
        }
    }
    return sum;
}

[numthreads(TILE_WIDTH, TILE_HEIGHT, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID) {
    int2 pixel = int2(thread.xy);
    if (any(pixel >= job.size)) {
        return;
    }
    float4 own = veils[pixel];
    float4 veil = blurred_veil(pixel, own);
    float open = job.samples - veil.a;
    float count = job.samples - own.a;
    float4 behind = sums[pixel] - own;
    // A loop, because a CPU driver runs both sides of a branch, and skips only loops.
    [loop] for (bool borrows = count == 0 && open > 0.004; borrows; borrows = false) {
        behind = behind_around(pixel, BORROWING_PIXELS, count);
    }
    float4 sum = count > 0 ? veil + behind * (open / count) : veil * (job.samples / veil.a);
    picture[pixel] = mean_color(sum, job.samples, job.background);
}
