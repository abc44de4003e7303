// Finds the first voxel on each pixel's ray. It reads nothing but masks and links.
#include "voxels/tracer.hlsli"

// The levels above the leaves in the widest tree.
static const uint MAX_ANCESTORS = 8;
groupshared uint ancestors[MAX_ANCESTORS * GROUP_SIZE];

uint2 shown_mask(Node node, uint address) {
    if (FILTERED != 0) {
        return uint2(shown[address], shown[address + 1]);
    }
    return node.mask;
}

// The last cell of the largest empty box that one mask vouches for, around a cell whose own child is empty.
int3 last_empty_cell(uint2 mask, uint slot, int3 cell, uint shift, uint flip) {
    uint pair = half_of(mask, slot);
    uint wide = 1;
    uint tall = 1;
    uint skips = TUNE & 3;
    if (skips == 3) {
        uint3 at = uint3(cell >> shift) & 3;
        uint columns = (((flip & 1) != 0 ? 0x137f : 0x8cef) >> (4 * at.x)) & 15;
        uint rows = (flip & 4) != 0 ? 0x1111 >> (4 * at.y) : (0x1111 << (4 * at.y)) & 0xffff;
        uint ahead = columns * rows * 0x10001;
        uint2 rest = mask & ahead;
        uint layers = ((rest.x & 0xffff) != 0 ? 1 : 0) | (rest.x > 0xffff ? 2 : 0) | ((rest.y & 0xffff) != 0 ? 4 : 0) | (rest.y > 0xffff ? 8 : 0);
        layers = (flip & 16) != 0 ? reversebits(layers) >> 28 : layers;
        uint free_layers = firstbitlow((layers | 16) >> at.z);
        if (free_layers > 0) {
            return int3(cell.xy | ((4 << shift) - 1), (cell.z | ((1 << shift) - 1)) + ((free_layers - 1) << shift));
        }
    }
    if (skips == 2 && ((pair >> (slot & 16)) & 0xffff) == 0) {
        wide = 4;
        tall = pair == 0 ? 2 : 1;
    } else if (skips >= 1 && ((pair >> (slot & 10)) & 0x00330033) == 0) {
        wide = 2;
        tall = 2;
    }
    return cell | int3((uint3(wide, wide, tall) << shift) - 1);
}

[numthreads(GROUP_SIDE, GROUP_SIDE, 1)]
void cs_main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    uint2 pixel = slab.first_pixel + thread.xy;
    Walk walk;
    if (!begin_walk(pixel, walk)) {
        return;
    }
    uint flip = child_slot(walk.flip, 0);
    uint shift = page.shift - 2;
    uint address = ROOT;
    Node node = load_node(address);
    uint2 mask = shown_mask(node, address);
    uint loads = 1;
    uint steps = 0;
    uint stack[MAX_ANCESTORS];
    bool hit = false;
    for (;;) {
        uint slot = child_slot(walk.cell, shift) ^ flip;
        while (shift > 0 && has_child(mask, slot)) {
            if ((TUNE & 4) != 0) {
                stack[shift / 2 - 1] = address;
            } else {
                ancestors[(shift / 2 - 1) * GROUP_SIZE + lane] = address;
            }
            address = child_address(node, slot, shift);
            node = load_node(address);
            mask = shown_mask(node, address);
            shift -= 2;
            slot = child_slot(walk.cell, shift) ^ flip;
            loads++;
            if ((TUNE & 8) != 0) {
                break;
            }
        }
        if ((TUNE & 8) != 0 && shift > 0 && has_child(mask, slot)) {
            continue;
        }
        if (has_child(mask, slot) && may_stop(walk)) {
            hit = true;
            break;
        }
        uint changed = leave_box(walk, last_empty_cell(mask, slot, walk.cell, shift, flip));
        steps++;
        if (walk.t >= walk.end || changed >= page.shift) {
            break;
        }
        if (changed >= shift + 2) {
            shift = changed & ~1u;
            if ((TUNE & 4) != 0) {
                address = stack[shift / 2 - 1];
            } else {
                address = ancestors[(shift / 2 - 1) * GROUP_SIZE + lane];
            }
            node = load_node(address);
            mask = shown_mask(node, address);
            loads++;
        }
    }
    if (hit) {
        write_hit(pixel, walk);
    }
    count_work(lane, uint2(loads, steps));
}
