# shellcheck shell=bash
# Unpacks Debian packages into folders under $cache. apt runs with state of its own, so the system stays as it is.

: "${cache:?}"

# Where this system's apt finds a suite.
mirror_of() {
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $1" | sed -n 1p
}

# private_apt ARCHITECTURE RELEASE ARGUMENT...
# Runs apt-get on a release, its backports and its security updates, as if nothing were installed.
private_apt() {
    local architecture=$1 release=$2 state=$cache/apt/$2-$1
    shift 2
    local options=(
        -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
        -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1 -o Acquire::Languages=none
        -o Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false
        -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/none"
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    )
    # Lists grow stale as packages are replaced, so each run that fetches anything reads them again.
    if [[ $(cat "$state/updated-by" 2>/dev/null) != "$$" ]]; then
        local system mirror security key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
        system=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
        mirror=${DEBIAN_MIRROR:-$(mirror_of "$system")}
        security=${DEBIAN_SECURITY_MIRROR:-$(mirror_of "$system-security")}
        [[ -n $mirror && -n $security ]] || fail "apt knows no Debian mirror: set DEBIAN_MIRROR and DEBIAN_SECURITY_MIRROR"
        mkdir -p "$state"/{lists/partial,archives/partial,none}
        : >"$state/status"
        printf 'deb %s %s %s main\n' "$key" "$mirror" "$release" "$key" "$mirror" "$release-backports" \
            "$key" "$security" "$release-security" >"$state/sources.list"
        apt-get "${options[@]}" update >&2
        echo $$ >"$state/updated-by"
    fi
    apt-get "${options[@]}" "$@" >&2
}

# unpack alone|whole FOLDER ARCHITECTURE SUITE PACKAGE...
# Fills $cache/FOLDER with the packages, alone or with all that they depend on, unless it exists.
unpack() {
    local extent=$1 folder=$cache/$2 architecture=$3 suite=$4 package
    shift 4
    [[ -d $folder ]] && return
    say "unpacking $* from $suite for $architecture"
    local draft=$folder.partial apt=(private_apt "$architecture" "${suite%-*}")
    [[ $suite == *-backports ]] && apt+=(--target-release "$suite")
    rm -rf "$draft" && mkdir -p "$draft"/{packages/partial,usr/lib} && ln -s usr/lib "$draft/lib"
    if [[ $extent == whole ]]; then
        "${apt[@]}" install --download-only --no-install-recommends -o "Dir::Cache::archives=$draft/packages" "$@"
    else
        (cd "$draft/packages" && "${apt[@]}" download "$@")
    fi
    for package in "$draft"/packages/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink --exclude ./usr/share/doc -C "$draft"
    done
    rm -r "$draft/packages" && mv "$draft" "$folder"
}
