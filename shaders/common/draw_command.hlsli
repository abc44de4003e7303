// VkDrawIndexedIndirectCommand.
#ifndef DRAW_COMMAND_HLSLI
#define DRAW_COMMAND_HLSLI

struct DrawCommand {
    uint index_count;
    uint instance_count;
    uint first_index;
    uint vertex_offset;
    uint first_instance;
};

#endif
