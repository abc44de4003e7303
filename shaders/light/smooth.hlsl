// Takes the noise out of a translucent picture that has few samples.
//
// Only the samples that a translucent item won are blurred. What lies behind them keeps each pixel's own colour, so a
// solid body stays sharp inside its haze.
#include "common/dispatch.hlsli"
#include "light/mean.hlsli"

// The blur's variance in pixels squared, at one sample. It falls as the noise does.
static const float WIDEST = 4;
// Noise makes two pixels differ by about 1 / sqrt(samples). This many times its square is taken for an edge.
static const float EDGE = 4;

[[vk::constant_id(0)]] const uint RADIUS = 2;

[[vk::binding(0, 0)]] RWTexture2D<uint> picture;
// As `light/accumulate.hlsl` describes them.
[[vk::binding(1, 0)]] RWTexture2D<float4> sums;
[[vk::binding(2, 0)]] RWTexture2D<float4> veils;

struct SmoothConstants {
    float4 background;
    int2 size;
    float samples;
};
[[vk::push_constant]] ConstantBuffer<SmoothConstants> job;

int2 beside(int2 pixel, int x, int y) {
    return clamp(pixel + int2(x, y), 0, job.size - 1);
}

// The sum of the samples that no translucent item won around a pixel, and their number.
float4 behind_around(int2 pixel, int radius, out float count) {
    float4 sum = 0;
    count = 0;
    for (int y = -radius; y <= radius; y++) {
        for (int x = -radius; x <= radius; x++) {
            float4 veil = veils[beside(pixel, x, y)];
            float weight = 1.0 / (1 + x * x + y * y);
            sum += (sums[beside(pixel, x, y)] - veil) * weight;
            count += (job.samples - veil.a) * weight;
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
    float narrowness = sqrt(job.samples) / (2 * WIDEST);
    float4 veil = 0;
    float total = 0;
    for (int y = -int(RADIUS); y <= int(RADIUS); y++) {
        for (int x = -int(RADIUS); x <= int(RADIUS); x++) {
            float4 other = veils[beside(pixel, x, y)];
            float weight = exp(-(x * x + y * y) * narrowness - dot(other - own, other - own) / (EDGE * job.samples));
            veil += other * weight;
            total += weight;
        }
    }
    veil /= total;

    // A pixel that has never seen past the veil borrows from those around it.
    float open = job.samples - veil.a;
    float count;
    float4 behind = behind_around(pixel, own.a == job.samples && open > 0.004 ? int(RADIUS) : 0, count);
    float4 sum = count > 0 ? veil + behind * (open / count) : veil * (job.samples / veil.a);
    picture[pixel] = mean_color(sum, job.samples, job.background);
}
