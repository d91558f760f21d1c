#!/usr/bin/env bash
# packaging.sh BUILD_FOLDER TEST: builds examples/embed/main.c outside the checkout, as a game would.
# shellcheck disable=SC2317 # Tests are called by name.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
built=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cp -r "$root/tests/packaging/host" "$root/examples/embed/main.c" "$root/examples/fireworks.mote" .
mv main.c fireworks.mote host
"$built/mote" build host/fireworks.mote -o fireworks.mtfx
hash=$("$built/mote" run host/fireworks.mote --hash)

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# quietly COMMAND...: keeps what it prints in the file `log`, and shows that only if it fails.
quietly() { "$@" >log 2>&1 || { cat log && fail "$*"; }; }

# build SOURCE FOLDER [ARGUMENT OF cmake...]: unoptimised, for speed; the bits must not depend on that.
build() {
    quietly cmake -S "$1" -B "$2" "${@:3}"
    cp log configure.log
    quietly cmake --build "$2" --parallel 2
}

# install_from FOLDER: into `prefix`, by way of another place, since an installed tree must survive a move.
install_from() {
    quietly cmake --install "$1" --prefix "$scratch/elsewhere"
    mv elsewhere prefix
    libraries=$(dirname "$(find "$scratch/prefix" -name pkgconfig)")
    export PKG_CONFIG_PATH=$libraries/pkgconfig
}

# expect_player PROGRAM [EFFECT]: it prints the command's hash, and holds no compiler and no OpenCL.
expect_player() {
    [[ $("$1" "${2:-fireworks.mtfx}") == "$hash" ]] || fail "$1 does not print $hash"
    ldd "$1" | sed 's/=>.*//' >linked
    nm "$1" >>linked
    ! grep -E 'lib(OpenCL|stb|webp|OpenEXR|assimp|jansson|epoxy|mote-)|mote_(compile$|opencl_|gl_)| cl[A-Z]' linked ||
        fail "$1 is more than a player"
}

expect_editor() {
    "$1" host/fireworks.mote >editor.cl
    "$built/mote" translate host/fireworks.mote | cmp - editor.cl
}

# shellcheck disable=SC2046 # pkg-config prints several words.
expect_hosts_of_prefix() {
    quietly cc -std=c11 -Wall -Wextra -Werror host/main.c -o embed $(pkg-config --cflags --libs mote)
    quietly c++ -Wall -Wextra -Werror host/editor.cpp -o editor $(pkg-config --cflags --libs mote-compiler mote-opencl)
    LD_LIBRARY_PATH=$libraries expect_player ./embed
    LD_LIBRARY_PATH=$libraries expect_editor ./editor

    build host out -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCOMPONENTS='compiler;opencl' -DEFFECTS=fireworks.mote
    expect_player out/embed out/effects/fireworks.mtfx
    expect_editor out/editor
    [[ $(prefix/bin/mote --version) == "mote $(pkg-config --modversion mote)" ]] || fail "the versions differ"
}

# expect_exports LIBRARY HEADER...: it exports the functions of those headers, and nothing else.
expect_exports() {
    local library=$1
    shift
    nm --dynamic --defined-only --format=just-symbols "$libraries/lib$library.so" | sort >exported
    (cd prefix/include/mote && cat "$@") | sed -nE 's/^MOTE_API [^(]*\b(mote_[a-z0-9_]+)\(.*/\1/p' | sort | diff - exported
}

installed_copy_serves_pkg_config_and_cmake() {
    install_from "$built"
    expect_hosts_of_prefix
    # As the start of a path: the checkout may be called /mote, as folders of the installation are.
    ! grep -rlP "(^|[\\s\";=:]|-[IL])(\\Q$root\\E|\\Q$built\\E)" "$libraries/cmake" "$libraries/pkgconfig" ||
        fail "it points into the checkout"
}

installed_headers_stand_alone_in_c_and_cpp() {
    install_from "$built"
    local header
    for header in prefix/include/mote/*.h; do
        echo "#include <mote/${header##*/}>" >alone.c
        quietly cc -std=c11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -Iprefix/include alone.c
        quietly c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -Iprefix/include -x c++ alone.c
    done
}

# shellcheck disable=SC2046 # pkg-config prints several words.
installed_renderer_links() {
    install_from "$built"
    quietly cc host/painter.c -o painter $(pkg-config --cflags --libs mote-gl)
    LD_LIBRARY_PATH=$libraries ./painter
    build host out -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCOMPONENTS=gl
    out/painter
}

player_is_found_where_opencl_is_not() {
    install_from "$built"
    build host out -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCMAKE_DISABLE_FIND_PACKAGE_OpenCL=ON \
        -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON
    expect_player out/embed
    ! cmake out -DCOMPONENTS=nonsense >log 2>&1 || fail "a component that is not there was found"
    grep -q 'There is no mote::nonsense' log
}

effects_are_rebuilt_when_an_import_changes() {
    install_from "$built"
    mkdir 'host/my effects'
    echo 'import "rate.mote"; emitter E { emitter_update { spawn(RATE); } }' >'host/my effects/drip.mote'
    echo 'const int RATE = 1;' >'host/my effects/rate.mote'
    build host out -DCMAKE_PREFIX_PATH="$scratch/prefix" -DEFFECTS='my effects/drip.mote'
    [[ $(prefix/bin/mote run out/effects/drip.mtfx) == *'born 60,'* ]] || fail "the effect is not the first one"

    quietly cmake --build out
    ! grep 'Compiling effect' log || fail "an effect was compiled again for no reason"

    until [[ 'host/my effects/rate.mote' -nt out/effects/drip.mtfx ]]; do
        echo 'const int RATE = 2;' >'host/my effects/rate.mote'
    done
    quietly cmake --build out
    [[ $(prefix/bin/mote run out/effects/drip.mtfx) == *'born 120,'* ]] || fail "the effect was not compiled again"

    printf 'P5 1 1 255 x' >'host/my effects/dot.pgm'
    echo 'texture Dot(file: "dot.pgm");' >>'host/my effects/rate.mote'
    build host out -DEFFECT_OPTIONS='TEXTURES;external;TEXTURE_ROOT;.'
    [[ $(prefix/bin/mote info out/effects/drip.mtfx) == *'external at my effects/dot.pgm'* ]] ||
        fail "the texture is not external"
}

# A host's own stb_image must neither clash with the compiler's nor replace it.
compiler_keeps_stb_to_itself() {
    local library
    for library in "$built"/compiler/libmote-compiler.*; do
        nm --extern-only "$library" >symbols
        ! grep stbi_ symbols || fail "$library exports or imports a symbol of stb"
    done
}

old_xxhash_is_refused() {
    mkdir old
    echo '#define XXH_VERSION_NUMBER 704' >old/xxhash.h
    ! cmake -S "$root" -B out -DXXHASH_INCLUDE_DIR="$scratch/old" >log 2>&1 || fail "xxHash 0.7 was accepted"
    grep -q 'Mote needs xxHash 0.8' log
}

shared_libraries_export_only_public_symbols() {
    build "$root" shared -DBUILD_SHARED_LIBS=ON -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=None
    [[ ! -e shared/tests && ! -e shared/bench ]] || fail "BUILD_TESTING=OFF built tests"
    install_from shared
    rm -r shared
    expect_hosts_of_prefix
    expect_exports mote {assets,backend,base,bounds,budget,effect,interpolation,level,placement,streams,view,world}.h
    expect_exports mote-compiler compiler.h
    expect_exports mote-opencl opencl.h
    [[ ! -e $libraries/libmote-gl.so ]] || expect_exports mote-gl gl.h
    readelf --dynamic "$libraries/libmote.so" | grep NEEDED >needed
    ! grep -vE 'lib(c|m|pthread)\.so|ld-linux' needed || fail "the player needs more than it should"
}

# A game's own flags reach Mote's files too, and these would change the bits if Mote did not undo them.
subdirectory_builds_only_the_player() {
    build host out -DMOTE_FOLDER="$root" -DCMAKE_C_FLAGS='-O1 -ffast-math -march=native'
    expect_player out/embed
    [[ -z $(find out -name 'libmote-*' -o -name '*_test') ]] || fail "more than the player was built"
    grep -q '^CMAKE_BUILD_TYPE:STRING=$' out/CMakeCache.txt || fail "the host's build type was changed"
}

# With no package for pkg-config to find: each dependency that is missing is named, and takes away only its own part.
git_url_builds_without_optional_dependencies() {
    mkdir repository no-packages
    (cd "$root" && cp -r CMakeLists.txt cmake common opcodes vm backends runtime compiler cli "$scratch/repository")
    quietly git -C repository init --initial-branch=main
    quietly git -C repository add .
    quietly git -C repository -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -m Mote

    PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$scratch/no-packages build host out -DMOTE_URL="file://$scratch/repository" \
        -DEFFECTS=fireworks.mote -DCMAKE_DISABLE_FIND_PACKAGE_OpenCL=ON
    expect_player out/embed out/effects/fireworks.mtfx
    grep -q 'Mote: without .*ocl-icd-opencl-dev' configure.log || fail "nothing was said of OpenCL"
    grep -q 'Mote: without .*libstb-dev' configure.log || fail "nothing was said of stb_image"
    grep -q 'Mote: without .*libopenexr-dev' configure.log || fail "nothing was said of OpenEXR"
    grep -q 'Mote: without .*libjansson-dev' configure.log || fail "nothing was said of Jansson"
    grep -q 'Mote: without .*libepoxy-dev' configure.log || fail "nothing was said of libepoxy"

    local mote=out/_deps/mote-build/mote
    ! $mote run fireworks.mtfx --backend opencl 2>log || fail "OpenCL ran without its headers"
    grep -q 'OpenCL' log
    ! $mote check "$root/examples/blur.mote" 2>log || fail "an image was read without stb_image"
    grep -q 'checker.png' log
    ! $mote render fireworks.mtfx -o a.png 2>log || fail "a picture was drawn without OpenGL"
    grep -q 'libepoxy-dev' log
    $mote graph "$root/examples/sparks.mote" -o sparks.json
    ! $mote check sparks.json 2>log || fail "a graph was read without Jansson"
    grep -q 'libjansson-dev' log
}

"$2"
