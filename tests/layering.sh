#!/usr/bin/env bash
# Fails on any #include that runs against the layering:
#
#     opcodes <- vm <- compiler
#                vm <- backends <- runtime      and cli on the public headers of all of them
set -euo pipefail

# A layer, and the headers that it may include, as patterns over paths from the root. The first layer to fit counts.
RULES=(
    'opcodes/          opcodes/'
    'vm/               opcodes/|vm/|xxhash'
    'compiler/         opcodes/|vm/|compiler/|xxhash|stb|jansson'
    'backends/opencl/  opcodes/|vm/|backends/|xxhash|CL/'
    'backends/         opcodes/|vm/|backends/([^/]*$|include/|cpu/|reference/)|xxhash'
    'runtime/gl/       vm/|runtime/(gl/|include/|pose.h)|epoxy/'
    'runtime/          opcodes/|vm/|backends/([^/]*$|include/|cpu/|reference/)|runtime/|xxhash'
    'cli/view/         cli/|.*/include/mote/|SDL|epoxy/|stb|webp/'
    'cli/              cli/|.*/include/mote/'
    'examples/         examples/|.*/include/mote/'
)
LIBRARIES='^(xxh|stb|jansson|CL/|OpenCL/|check\.h|SDL|epoxy/|webp/)'

# resolve FILE NAME: prints the path from the root that an include means, or nothing for the system's headers.
resolve() {
    local candidate
    for candidate in "${1%/*}/$2" "$2" */include/"$2" */*/include/"$2"; do
        if [[ -f $candidate ]]; then
            [[ $candidate != *./* ]] || candidate=$(realpath --relative-to=. "$candidate")
            echo "$candidate"
            return
        fi
    done
    [[ ! $2 =~ $LIBRARIES ]] || echo "${2/#xxh_/xxhash_}"
}

# violations ROOT: prints one line for each.
violations() (
    cd "$1"
    grep -rnE '^\s*#\s*include\s*["<]' opcodes vm compiler backends runtime cli examples |
        sed -E 's/^([^:]*):([0-9]*):[^"<]*["<]([^">]*).*/\1 \2 \3/' |
        while read -r file line name; do
            header=$(resolve "$file" "$name")
            for rule in "${RULES[@]}"; do
                if [[ $file == "${rule%% *}"* ]]; then
                    [[ -z $header || $header =~ ^(${rule##* }) ]] || echo "$file:$line: ${rule%% *} may not include $header"
                    break
                fi
            done
        done
)

root=$(cd "$(dirname "$0")/.." && pwd)
found=$(violations "$root")
if [[ -n $found ]]; then
    echo "$found"
    exit 1
fi

# Each way of breaking a rule must be caught.
planted=$(mktemp -d)
trap 'rm -rf "$planted"' EXIT
(cd "$root" && find opcodes vm compiler backends runtime cli examples -name '*.h') | while read -r header; do
    mkdir -p "$planted/${header%/*}"
    : >"$planted/$header"
done
mkdir -p "$planted/examples"
while read -r file include; do
    echo "$include" >"$planted/$file"
    [[ $(violations "$planted") == "$file:1: "* ]] || { echo "not caught: $include in $file" && exit 1; }
    rm "$planted/$file"
done <<'END'
opcodes/planted.c            #include "vm/effect.h"
vm/planted.c                 #include "mote/world.h"
vm/planted.c                 # include "../backends/host.h"
compiler/planted.c           #include <mote/backend.h>
backends/cpu/planted.c       #include <CL/cl.h>
backends/opencl/planted.c    #include "mote/compiler.h"
runtime/planted.c            #include "mote/opencl.h"
runtime/planted.c            #include "cli/report.h"
cli/planted.c                #include "vm/effect.h"
examples/planted.c           #include "vm/memory.h"
END
