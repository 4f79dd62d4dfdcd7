#!/usr/bin/env bash
# Runs the product's main jobs on real input, in build/demo. `./dev demo` sets up what it needs.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
if [[ ${WINEPREFIX:-} != "$root/build/wine" ]]; then
    exec "$root/scripts/with-wine.sh" "$root/scripts/demo.sh"
fi
PATH=$root/build/stage/bin:$PATH
rm -rf "$root/build/demo"
mkdir -p "$root/build/demo"
cd "$root/build/demo"
cp "$root/examples/captures/render_graph.gfxr" game.gfxr
cp "$root"/build/stage/lib/dxparity/examples/*.{exe,man} .

say() {
    printf '\n== %s\n' "$*"
}

# Shows a command and runs it. The demo fails unless it exits with the status given.
step() {
    local expected=$1 status=0
    shift
    printf '\n$ %s\n' "$*"
    "$@" || status=$?
    if ((status != expected)); then
        echo "demo: that exited with $status, not $expected" >&2
        exit 1
    fi
}

# The same, on a Vulkan layer that makes textures larger than they were at capture.
on_other_driver() {
    VK_LAYER_PATH=$root/build/native/examples VK_INSTANCE_LAYERS=VK_LAYER_DXPARITY_wide step "$@"
}

say "Will this capture of a render graph, with buffers and textures over one another, replay on other drivers?"
step 1 dxparity check game.gfxr --limit 2

say "Ask a real one, under Wine."
on_other_driver 1 dxparity probe game.gfxr -o driver.tsv

say "Repair the capture for it, and ask again."
step 0 dxparity fix game.gfxr -o fixed.gfxr --target driver.tsv
on_other_driver 0 dxparity probe fixed.gfxr

say "A new capture needs no repair if the game is told larger sizes. A program alone, then under the proxy:"
step 0 wine sizes.exe
step 0 dxparity run --pad any -- sizes.exe

say "Why is a frame slow? Record a Direct3D 12 program whose direct queue waits for its compute queue."
step 0 dxparity run --record frames.dxp -- frames.exe --scene queue-wait --frames 40
step 0 dxparity report frames.dxp

say "A Direct3D 9 program that writes its own ETW events, and sleeps after the third."
step 0 dxparity run --record triangle9.dxp -- triangle9.exe --frames 40 --sleep-after 3=12
step 0 dxparity report triangle9.dxp --manifest triangle9.man --markers

say "The same as timelines."
step 0 dxparity export frames.dxp -o frames.pftrace
step 0 dxparity view frames.dxp -o frames.html
step 0 dxparity view triangle9.dxp --manifest triangle9.man -o triangle9.html

say "Where does the time go? Three runs a side, in turns, with no markers. B has a pass that does more work."
mkdir a b
for _ in 1 2 3; do
    step 0 dxparity run --record a/run.dxp -- frames.exe --scene gpu-bound --frames 30 --no-markers --no-passes
    step 0 dxparity run --record b/run.dxp -- frames.exe --scene gpu-bound --frames 30 --no-markers --no-passes \
        --slow Post=100
done
step 0 dxparity diff a b -o diff.html

say "Over many builds: where did it get slower? From the fifth on, the game's own code takes longer."
for build in 1 2 3 4 5 6 7 8; do
    mkdir "build-$build"
    dxparity run --record "build-$build/run.dxp" -- frames.exe --scene cpu-bound --frames 30 \
        --cpu-ms $((build < 5 ? 20 : 30)) &>>builds.log
done
step 0 dxparity trend build-? -o trend.html

say "Is B slower, and whose time is it? B's Vulkan driver is slow in one call, below every layer."
export VK_ICD_FILENAMES=$root/build/native/examples/slow_driver.json
step 0 dxparity ab --b SLOW_DRIVER_CALL=vkQueuePresentKHR --b SLOW_DRIVER_US=20000 -o ab -- frames.exe --frames 30

say "Open these pages in a browser:"
printf '%s\n' "$PWD"/{frames,triangle9,diff,trend,ab/diff}.html
