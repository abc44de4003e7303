# shellcheck shell=bash
# Debian builds Mesa's Mali driver only for arm64, so gigacube is cross-compiled for it and run under qemu.

: "${cache:?}" "${root:?}"
arm_target=aarch64-unknown-linux-gnu

use_mali() {
    unpack whole arm64 arm64 trixie-backports mesa-vulkan-drivers mesa-drm-shim vulkan-validationlayers libc6-dev
    unpack alone qemu amd64 bookworm qemu-user-static
    local system=$cache/arm64
    environment+=(
        "PAN_GPU_ID=$1" PAN_I_WANT_A_BROKEN_VULKAN_DRIVER=1
        "VK_ICD_FILENAMES=$system/usr/share/vulkan/icd.d/panfrost_icd.json"
        "VK_LAYER_PATH=$system/usr/share/vulkan/explicit_layer.d"
    )
    # qemu's default processor signs every return address, as Debian's libraries ask, and that takes most of its time.
    # shellcheck disable=SC2034  # tools/drivers reads these.
    vendor=ARM emulator=(
        "$cache/qemu/usr/bin/qemu-aarch64-static" -cpu cortex-a76 -L "$system"
        -E "LD_PRELOAD=$system/usr/lib/aarch64-linux-gnu/libpanfrost_noop_drm_shim.so"
    )
}

# Writes a C compiler and linker for the unpacked arm64 system.
provide_cross_compiler() {
    unpack whole cross amd64 bookworm gcc-aarch64-linux-gnu
    # Of the unpacked libraries, only those of the cross binutils may replace the system's.
    mkdir -p "$cache/cross/binutils"
    cp -a "$cache"/cross/usr/lib/x86_64-linux-gnu/*-arm64*.so* "$cache/cross/binutils/"
    printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q %q %q "$@"\n' "$cache/cross/binutils" \
        "$cache/cross/usr/bin/aarch64-linux-gnu-gcc-12" "--sysroot=$cache/arm64" \
        "-B$cache/arm64/usr/lib/aarch64-linux-gnu" >"$cache/cross/cc"
    chmod +x "$cache/cross/cc"
}

# Builds the program without its viewer, which is most of the compile time, and sets `program`.
build_for_mali() {
    provide_cross_compiler
    CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_INCREMENTAL=0 CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=$cache/cross/cc \
        CC_aarch64_unknown_linux_gnu=$cache/cross/cc AR_aarch64_unknown_linux_gnu=ar \
        cargo_for $arm_target build --quiet --no-default-features --features cli --target-dir "$cache/target"
    # shellcheck disable=SC2034  # tools/drivers reads it.
    program=$cache/target/$arm_target/debug/gigacube
}
