// A coarse copy of a page's centres: a byte for each axis, across the bounds of the box's cluster.
//
// A cluster has COARSE_VECTORS vectors of 16 bytes. The thread that has one word of the cluster's mask has every
// MASK_WORDS-th vector: two for each axis, with a byte for each bit of that word.
#ifndef COARSE_HLSLI
#define COARSE_HLSLI

#include "boxes/page.hlsli"

static const uint COARSE_VECTORS = 48;

uint coarse_place(uint word, uint axis, uint part) {
    return word / MASK_WORDS * COARSE_VECTORS + (2 * axis + part) * MASK_WORDS + word % MASK_WORDS;
}

uint3 coarse_center(Node cluster, float3 center) {
    return uint3(clamp((center - cluster.center) / max(cluster.half_size, 1e-30) * 127.5 + 128, 0, 255));
}

// How far a centre can be from its coarse copy.
float3 coarse_error(Node cluster) {
    return cluster.half_size * (1.01 / 255);
}

#endif
