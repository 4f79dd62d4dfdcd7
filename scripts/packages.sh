# shellcheck shell=bash disable=SC2034
# Every Debian package that the project uses, and how ./dev gets those that are missing.

native_packages=(gcc libc6-dev meson ninja-build python3 pkg-config esbuild libexpat1-dev libjansson-dev liblz4-dev
    libunistring-dev libvulkan-dev libzstd-dev zlib1g-dev)
windows_packages=(gcc-mingw-w64-x86-64 gcc-mingw-w64-i686 directx-headers-dev libz-mingw-w64-dev xz-utils)
test_library_packages=(libcmocka-dev)
test_packages=(clang libclang-rt-dev python3 python3-pytest python3-pytest-xdist util-linux
    vulkan-validationlayers)
wine_packages=(wine wine64 mesa-vulkan-drivers libvulkan1 libgl1 libglx-mesa0 libgl1-mesa-dri xvfb xauth)
browser_packages=(chromium firefox-esr fonts-dejavu-core)
node_packages=(nodejs npm)
lint_packages=(git binutils clang-format clang-tidy shellcheck python3 python3-flake8 python3-mypy)
bench_packages=(python3 time trace-cmd)

# Debian's Python modules are for Debian's own interpreter, which need not be the first on PATH.
python=python3
if command -v dpkg-query >/dev/null; then
    python=/usr/bin/python3
fi

need() {
    local package missing=() elevate=()
    if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
        echo "dev: this is not Debian, so nothing is installed. It needs your system's equivalents of: $*" >&2
        return
    fi
    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "dev: there is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
            return 2
        fi
        elevate=(sudo)
    fi
    echo "dev: installing ${missing[*]}" >&2
    # One unreachable source makes the update fail, although the others may have all that is needed.
    "${elevate[@]}" apt-get update -qq >&2 || true
    "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=600 "${missing[@]}" >/dev/null

    # A build that was configured without a library has left out what needs it.
    rm -rf build/{native,static,sanitized}
}

# Installs package.json's tools, which lint and test the page. A Node.js from elsewhere will do.
need_node_tools() {
    command -v npm >/dev/null || need "${node_packages[@]}"
    if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
        npm ci --silent --no-audit --no-fund >&2
    fi
}
