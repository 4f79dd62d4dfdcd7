#!/usr/bin/env bash
# Runs a command with a Wine prefix in build/, a display of its own, and lavapipe as the only Vulkan driver.
# The user's own prefix and desktop are never touched.
set -euo pipefail
build=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/build

export WINEPREFIX=$build/${DXPARITY_PREFIX_NAME:-wine} WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
export VK_ICD_FILENAMES MESA_SHADER_CACHE_DIR=$build/shader-cache
VK_ICD_FILENAMES=$(find /usr/share/vulkan/icd.d -name 'lvp_icd*.json' ! -name '*i686*' | head -n 1)
unset WAYLAND_DISPLAY

display_file=$(mktemp)
Xvfb -displayfd 3 -screen 0 1280x800x24 -nolisten tcp -noreset 3>"$display_file" >/dev/null 2>&1 &
xvfb=$!
finish() {
    wineserver -k 2>/dev/null || true
    kill "$xvfb" 2>/dev/null || true
    rm -f "$display_file"
}
trap finish EXIT
until [[ -s $display_file ]]; do
    kill -0 "$xvfb" 2>/dev/null || { echo "Xvfb did not start" >&2; exit 2; }
    sleep 0.05
done
DISPLAY=:$(<"$display_file")
export DISPLAY

# A server that stays, with Wine's services already started, makes each program start in a fraction of a second.
# Started here, those services do not hold on to the output of whichever program runs first.
mkdir -p "$WINEPREFIX"
wineserver -k 2>/dev/null || true
wineserver -w
wineserver -p </dev/null >/dev/null 2>&1
wine wineboot </dev/null >"$WINEPREFIX.log" 2>&1 || { cat "$WINEPREFIX.log" >&2; exit 2; }
# Wine closes its desktop a second after the last program, and one that starts just then gets no window. A shell that
# waits on an empty pipe keeps it open, and rundll32 opens it.
wine cmd <> <(:) >/dev/null 2>&1 &
wine rundll32 </dev/null >/dev/null 2>&1
"$@"
