// The two levels of the hierarchy over a page's boxes.
#ifndef CLUSTERS_HLSLI
#define CLUSTERS_HLSLI

static const uint CLUSTER_SIZE = 256;
static const uint GROUP_CLUSTERS = 64;

#endif
