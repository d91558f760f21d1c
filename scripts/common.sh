# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the root of the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

# Debian's names.
BUILD_PACKAGES=(
    gcc libc6-dev make cmake pkg-config libxxhash-dev libstb-dev libwebp-dev libopenexr-dev libjansson-dev
    libassimp-dev ocl-icd-opencl-dev pocl-opencl-icd
    libsdl2-dev libepoxy-dev libgl1 libegl1 libgl1-mesa-dri fonts-dejavu-core
)
TEST_PACKAGES=(
    check g++ git jq bsdutils locales oclgrind graphviz python3-jsonschema xvfb xdotool libzydis-dev
    libembree-dev
)

# install_packages PACKAGE...: installs those that are missing, through sudo unless this is root.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get, so nothing is installed. Mote needs what Debian calls: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

install_build_packages() { install_packages "${BUILD_PACKAGES[@]}"; }

# install_test_packages [PACKAGE...]: all that the tests need, and any more that are named.
install_test_packages() { install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" "$@"; }

core_count() { getconf _NPROCESSORS_ONLN; }

# build FOLDER [ARGUMENT OF cmake --build...]
build() { cmake --build "$@" --parallel "$(core_count)"; }

# run_tests FOLDER [ARGUMENT OF ctest...]
run_tests() { ctest --output-on-failure --no-tests=error --parallel "$(core_count)" --test-dir "$@"; }
