# shellcheck shell=bash
# Installing Debian and Ubuntu packages. Sourced by the scripts one folder up.

build_packages=(build-essential cmake ninja-build pkg-config
    libxxhash-dev libjansson-dev libyaml-dev libpng-dev libjpeg-dev libzstd-dev libcmocka-dev)
# The build goes on without any of these, and says what it left out.
optional_packages=(libwebp-dev libdraco-dev libmeshoptimizer-dev libembree-dev libvulkan-dev glslang-tools
    libvulkan-volk-dev libastcenc-dev liblz4-dev)

fail() {
    echo "error: $*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        fail "as root, run this and then start again: $*"
    fi
}

# Prints those of its arguments that are not installed, one to a line.
missing_packages() {
    local package
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            echo "$package"
    done
}

update_package_lists() {
    [[ ${package_lists_updated:-} ]] || as_root apt-get update -qq
    package_lists_updated=yes
}

# Elsewhere than on Debian and Ubuntu this does nothing, and CMake names what is missing.
install_packages() {
    command -v apt-get >/dev/null || return 0
    local missing
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=600 "${missing[@]}" >/dev/null
}

# The same, but passes over packages that this release or this processor does not have.
install_packages_if_offered() {
    command -v apt-get >/dev/null || return 0
    local package offered=()
    for package in $(missing_packages "$@"); do
        update_package_lists
        if [[ $(LC_ALL=C apt-cache policy "$package") =~ Candidate:\ [0-9] ]]; then
            offered+=("$package")
        else
            echo "Going on without $package, which this system does not offer."
        fi
    done
    install_packages "${offered[@]}"
}

install_build_packages() {
    install_packages "${build_packages[@]}"
    install_packages_if_offered "${optional_packages[@]}"
}

# configure PRESET [OPTION]...: with Ninja, unless the folder was set up for another generator.
configure() {
    CMAKE_GENERATOR=Ninja cmake --log-level=NOTICE --preset "$@"
}
