#!/usr/bin/env bash
# Fails on any #include that layers.txt does not allow, and on any cycle of includes between modules. A module is a
# header together with the source file of the same name.
set -euo pipefail

FOLDERS=(common opcodes vm compiler backends runtime cli examples)
LIBRARIES='^(xxh|stb|jansson|CL/|OpenCL/|check\.h|SDL|epoxy/|webp/|openexr|assimp/)'
root=$(cd "$(dirname "$0")/.." && pwd)

# allowed["FOLDER OTHER"] is set where files in FOLDER may include those in OTHER, which is a folder or a <library>.
declare -A allowed reachable
while read -r folder uses; do
    reachable[$folder]=$folder
    for used in $uses; do
        if [[ $used == '<'* ]]; then
            allowed["$folder $used"]=1
        else
            reachable[$folder]+=" ${reachable[$used]:?"$folder uses $used, which is on no earlier line of layers.txt"}"
        fi
    done
    reachable[$folder]=$(tr ' ' '\n' <<<"${reachable[$folder]}" | sort -u | tr '\n' ' ')
    for used in ${reachable[$folder]}; do
        allowed["$folder $used"]=1
    done
done < <(grep -vE '^(#|$)' "$root/tests/layers.txt")

# includes: prints "FILE LINE HEADER" for each include under the current folder, but for those of the system's headers.
# HEADER is a path from the root, or a <library>.
includes() {
    local public=(*/include */*/include) file line name candidate
    grep -rnE '^\s*#\s*include\s*["<]' "${FOLDERS[@]}" | sed -E 's/^([^:]*):([0-9]*):[^"<]*["<]([^">]*).*/\1 \2 \3/' |
        while read -r file line name; do
            for candidate in "${file%/*}/$name" "$name" "${public[@]/%//$name}"; do
                if [[ -f $candidate ]]; then
                    [[ $candidate != *./* ]] || candidate=$(realpath --relative-to=. "$candidate")
                    echo "$file $line $candidate"
                    continue 2
                fi
            done
            [[ ! $name =~ $LIBRARIES ]] || echo "$file $line <${BASH_REMATCH[1]}>"
        done
}

# violations ROOT: prints one line for each.
violations() (
    cd "$1"
    includes >"$scratch/includes"
    while read -r file line header; do
        [[ $header == '<'* ]] && used=$header || used=${header%/*}
        [[ -n ${allowed["${file%/*} $used"]-} ]] || echo "$file:$line: ${file%/*} may not include $header"
    done <"$scratch/includes"
    sed -E 's/\.[a-z]+ [0-9]+ / /; s/\.[a-z]+$//' "$scratch/includes" | { tsort >/dev/null || true; } 2>&1
)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
found=$(violations "$root")
if [[ -n $found ]]; then
    echo "$found"
    exit 1
fi

# Each way of breaking a rule must be caught. The violations are planted in a copy of the tree with empty headers.
planted=$scratch/tree
mkdir -p "$planted/examples/embed"
(cd "$root" && find "${FOLDERS[@]}" -name '*.h' -exec cp --parents --attributes-only -t "$planted" {} +)
while read -r file include; do
    mkdir -p "$planted/${file%/*}"
    echo "$include" >"$planted/$file"
    [[ $(violations "$planted") == "$file:1: "* ]] || { echo "not caught: $include in $file" && exit 1; }
    rm "$planted/$file"
done <<'END'
opcodes/planted.c                  #include "vm/effect.h"
vm/planted.c                       #include "mote/world.h"
vm/planted.c                       # include "../backends/host/host.h"
compiler/planted.c                 #include <mote/backend.h>
compiler/model/planted.c           #include "compiler/lower/lower.h"
backends/cpu/planted.c             #include <CL/cl.h>
backends/cpu/ir/planted.c          #include "backends/cpu/interpreter/plan.h"
backends/opencl/planted.c          #include "mote/compiler.h"
backends/unlisted/planted.c        #include "vm/effect.h"
runtime/planted.c                  #include "mote/opencl.h"
runtime/planted.c                  #include "cli/support/report.h"
runtime/storage/planted.c          #include "runtime/world/world.h"
runtime/storage/planted.c          #include "backends/host/host.h"
cli/planted.c                      #include "vm/effect.h"
cli/support/planted.c              #include "cli/commands/commands.h"
examples/embed/planted.c           #include "vm/memory.h"
END

echo '#include "vm/text.h"' >"$planted/vm/memory.c"
echo '#include "vm/memory.h"' >"$planted/vm/text.c"
[[ $(violations "$planted") == *vm/memory* ]] || { echo "not caught: a cycle between two modules" && exit 1; }
