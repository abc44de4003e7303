// Preloaded into a program, this shows Mesa's Intel driver one GPU that accepts all work and runs none.
//
// The device node is an anonymous file, whose pages are the buffers' memory. Requests are those of the kernel's
// i915_drm.h. I915_MOCK_CHIP holds the PCI id of one of the chips below.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <i915_drm.h>
#include <xf86drm.h>

#define PAGE_BYTES 4096ull
#define NODE_BYTES (1ull << 42)
#define MEMORY_BYTES (8ull << 30)
#define MAX_BUFFERS 65536

static const struct chip {
    uint16_t pci_id, subslices, units_per_subslice;
} CHIPS[] = {
    {0x1912, 3, 8},   // Gen 9, HD Graphics 530
    {0x8a52, 8, 8},   // Gen 11, Iris Plus
    {0x9a49, 6, 16},  // Gen 12, Iris Xe
};

static const struct chip *chip;
static int node;
static struct stat node_identity;
static char node_path[32];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// By handle. Handle 0 means none, and a size of 0 marks a free handle.
static struct {
    uint64_t offset, size;
} buffers[MAX_BUFFERS];
static uint64_t next_offset = PAGE_BYTES;
static uint32_t last_object_id;

static void plug_in(void) {
    const char *wanted = getenv("I915_MOCK_CHIP");
    for (size_t index = 0; wanted && index < sizeof CHIPS / sizeof *CHIPS; index++) {
        if (CHIPS[index].pci_id == strtoul(wanted, NULL, 16)) {
            chip = &CHIPS[index];
        }
    }
    node = memfd_create("i915 mock", MFD_CLOEXEC);
    if (!chip || node < 0 || ftruncate(node, NODE_BYTES) || fstat(node, &node_identity)) {
        fprintf(stderr, "i915 mock: %s\n", chip ? strerror(errno) : "I915_MOCK_CHIP names no known chip");
        exit(1);
    }
    snprintf(node_path, sizeof node_path, "/proc/self/fd/%d", node);
}

// These four replace libdrm's, which would search /dev and /sys for real devices.

int drmGetDevice2(int fd, uint32_t flags, drmDevicePtr *found) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static char *nodes[DRM_NODE_MAX] = {[DRM_NODE_PRIMARY] = "", [DRM_NODE_RENDER] = node_path};
    static drmPciBusInfo slot = {.dev = 2};
    static drmPciDeviceInfo ids = {.vendor_id = 0x8086};
    static drmDevice device = {
        .nodes = nodes,
        .available_nodes = 1 << DRM_NODE_RENDER,
        .bustype = DRM_BUS_PCI,
        .businfo.pci = &slot,
        .deviceinfo.pci = &ids,
    };
    pthread_once(&once, plug_in);
    ids.device_id = chip->pci_id;
    *found = &device;
    return 0;
}

int drmGetDevices2(uint32_t flags, drmDevicePtr found[], int room) {
    if (found && room > 0) {
        drmGetDevice2(-1, flags, found);
    }
    return 1;
}

void drmFreeDevice(drmDevicePtr *device) {}

void drmFreeDevices(drmDevicePtr devices[], int count) {}

static void answer_text(const char *text, char *to, __kernel_size_t *length) {
    if (to) {
        strncpy(to, text, *length);
    }
    *length = strlen(text);
}

static int parameter(int which) {
    switch (which) {
    case I915_PARAM_CHIPSET_ID:
        return chip->pci_id;
    case I915_PARAM_REVISION:
    case I915_PARAM_PERF_REVISION:
        return 0;
    case I915_PARAM_CS_TIMESTAMP_FREQUENCY:
        return 19200000;
    case I915_PARAM_MMAP_GTT_VERSION:
        return 4;  // The first with DRM_IOCTL_I915_GEM_MMAP_OFFSET.
    default:
        return 1;  // The rest ask whether the kernel has a feature.
    }
}

// The length of the answer or a negative error. With a length of 0, the driver asks only how much room it needs.
static int answer_query(const struct drm_i915_query_item *item) {
    union {
        struct drm_i915_query_topology_info topology;
        struct drm_i915_query_engine_info engines;
        struct drm_i915_query_memory_regions memory;
        uint8_t room[256];
    } answer = {.room = {0}};
    size_t length;
    switch (item->query_id) {
    case DRM_I915_QUERY_TOPOLOGY_INFO:
    case DRM_I915_QUERY_GEOMETRY_SUBSLICES: {
        // Three masks in a row, all full: one slice, its subslices, and each subslice's execution units.
        uint16_t unit_bytes = chip->units_per_subslice / 8;
        answer.topology = (struct drm_i915_query_topology_info){
            .max_slices = 1,
            .max_subslices = chip->subslices,
            .max_eus_per_subslice = chip->units_per_subslice,
            .subslice_offset = 1,
            .subslice_stride = 1,
            .eu_offset = 2,
            .eu_stride = unit_bytes,
        };
        uint8_t *masks = answer.room + sizeof answer.topology;
        masks[0] = 1;
        masks[1] = 0xff >> (8 - chip->subslices);
        memset(masks + 2, 0xff, chip->subslices * unit_bytes);
        length = sizeof answer.topology + 2 + chip->subslices * unit_bytes;
        break;
    }
    case DRM_I915_QUERY_ENGINE_INFO:
        answer.engines.num_engines = 1;
        answer.engines.engines[0].engine.engine_class = I915_ENGINE_CLASS_RENDER;
        length = sizeof answer.engines + sizeof *answer.engines.engines;
        break;
    case DRM_I915_QUERY_MEMORY_REGIONS:
        answer.memory.num_regions = 1;
        answer.memory.regions[0].region.memory_class = I915_MEMORY_CLASS_SYSTEM;
        answer.memory.regions[0].probed_size = answer.memory.regions[0].unallocated_size = MEMORY_BYTES;
        length = sizeof answer.memory + sizeof *answer.memory.regions;
        break;
    default:
        return -EINVAL;
    }
    if (item->length != 0 && item->length < (int)length) {
        return -EINVAL;
    }
    memcpy((void *)(uintptr_t)item->data_ptr, &answer, item->length == 0 ? 0 : length);
    return length;
}

static int create_buffer(__u64 *size, __u32 *handle) {
    *size = (*size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    for (*handle = 1; *handle < MAX_BUFFERS && next_offset + *size <= NODE_BYTES; ++*handle) {
        if (buffers[*handle].size == 0) {
            buffers[*handle].offset = next_offset;
            buffers[*handle].size = *size;
            next_offset += *size;
            return 0;
        }
    }
    return ENOMEM;
}

static int close_buffer(uint32_t handle) {
    if (handle >= MAX_BUFFERS || buffers[handle].size == 0) {
        return EINVAL;
    }
    fallocate(node, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, buffers[handle].offset, buffers[handle].size);
    buffers[handle].size = 0;
    return 0;
}

// Zero or an error number. Only a request's number is compared, since its size grows from one kernel to the next.
static int answer_request(unsigned long request, void *argument) {
    switch (_IOC_NR(request)) {
    case _IOC_NR(DRM_IOCTL_VERSION): {
        struct drm_version *version = argument;
        version->version_major = 1;
        version->version_minor = 6;
        answer_text("i915", version->name, &version->name_len);
        answer_text("0", version->date, &version->date_len);
        answer_text("mock", version->desc, &version->desc_len);
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_GET_CAP):
        ((struct drm_get_cap *)argument)->value = 1;
        return 0;
    case _IOC_NR(DRM_IOCTL_I915_GETPARAM): {
        struct drm_i915_getparam *asked = argument;
        *asked->value = parameter(asked->param);
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_I915_QUERY): {
        struct drm_i915_query *query = argument;
        struct drm_i915_query_item *items = (void *)(uintptr_t)query->items_ptr;
        for (uint32_t index = 0; index < query->num_items; index++) {
            items[index].length = answer_query(&items[index]);
        }
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_I915_GEM_GET_APERTURE): {
        struct drm_i915_gem_get_aperture *aperture = argument;
        aperture->aper_size = aperture->aper_available_size = MEMORY_BYTES;
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM): {
        struct drm_i915_gem_context_param *asked = argument;
        asked->value = asked->param == I915_CONTEXT_PARAM_GTT_SIZE ? 1ull << 48 : 0;
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_I915_GEM_CREATE):
    case _IOC_NR(DRM_IOCTL_I915_GEM_CREATE_EXT): {
        // The extended request starts with the same two fields.
        struct drm_i915_gem_create *create = argument;
        return create_buffer(&create->size, &create->handle);
    }
    case _IOC_NR(DRM_IOCTL_I915_GEM_USERPTR): {
        struct drm_i915_gem_userptr *wrap = argument;
        return create_buffer(&wrap->user_size, &wrap->handle);
    }
    case _IOC_NR(DRM_IOCTL_I915_GEM_MMAP_OFFSET): {
        struct drm_i915_gem_mmap_offset *map = argument;
        map->offset = buffers[map->handle % MAX_BUFFERS].offset;
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_GEM_CLOSE):
        return close_buffer(((struct drm_gem_close *)argument)->handle);
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_CREATE):
        ((struct drm_i915_gem_context_create *)argument)->ctx_id = ++last_object_id;
        return 0;
    case _IOC_NR(DRM_IOCTL_I915_GEM_VM_CREATE):
        ((struct drm_i915_gem_vm_control *)argument)->vm_id = ++last_object_id;
        return 0;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE):
        ((struct drm_syncobj_create *)argument)->handle = ++last_object_id;
        return 0;
    default:
        return 0;  // Submissions and waits are over at once.
    }
}

int ioctl(int fd, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);

    struct stat file;
    bool is_node = chip && !fstat(fd, &file) && file.st_dev == node_identity.st_dev && file.st_ino == node_identity.st_ino;
    if (!is_node) {
        return syscall(SYS_ioctl, fd, request, argument);
    }
    pthread_mutex_lock(&lock);
    int error = answer_request(request, argument);
    pthread_mutex_unlock(&lock);
    if (error) {
        errno = error;
    }
    return error ? -1 : 0;
}
