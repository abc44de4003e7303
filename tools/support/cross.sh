# shellcheck shell=bash
# Builds for another system.

: "${root:?}"

# cargo_for TARGET COMMAND ARGUMENT...
# Runs cargo in this checkout for a target. Where Rust has no standard library for it, that is built from source too.
cargo_for() {
    local target=$1 command=$2 sources
    shift 2
    if [[ -d $(rustc --print target-libdir --target "$target") ]]; then
        (cd "$root" && cargo "$command" --locked --target "$target" "$@")
        return
    fi
    sources=$root/.cache/rust-src-$(rustc --version | cut -d' ' -f2)
    if [[ ! -d $sources ]]; then
        command -v micromamba >/dev/null || fail "Rust cannot build for $target: run rustup target add $target"
        from_conda "$sources" "rust-src=${sources##*-}"
    fi
    (cd "$root" && RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$sources/lib/rustlib/src/rust/library \
        cargo "$command" --locked --target "$target" -Zbuild-std "$@")
}

oldest_glibc=2.28

# Sets `oldest_glibc_flags`, with which rustc links to the oldest glibc that downloads must run on.
provide_oldest_glibc() {
    local folder=$root/.cache/glibc-$oldest_glibc sysroot
    from_conda "$folder" "sysroot_linux-64=$oldest_glibc"
    sysroot=$folder/x86_64-conda-linux-gnu/sysroot
    # This system's libgcc_s calls a newer glibc, but is not the one that will be loaded.
    # shellcheck disable=SC2034
    oldest_glibc_flags=("-Clink-arg=--sysroot=$sysroot" "-Clink-arg=-B$sysroot/usr/lib64" "-Clink-arg=-Wl,--allow-shlib-undefined")
}

# from_conda FOLDER PACKAGE...
# Fills a folder with packages of conda-forge, without what they depend on, unless it exists.
from_conda() {
    [[ -d $1 ]] && return
    command -v micromamba >/dev/null || fail "this needs ${*:2} from conda-forge: install micromamba"
    say "fetching ${*:2} from conda-forge"
    micromamba create --quiet --yes --no-deps --root-prefix "$root/.cache/mamba" --prefix "$1" \
        --channel conda-forge "${@:2}" >&2
}
