#!/usr/bin/env bash
# Debian has no Expat, Jansson, LZ4 or zstd for mingw-w64, so this builds them from its source packages, into FOLDER.
# The sources come from the archives that apt already uses, checked by apt's keys. Nothing outside FOLDER changes.
set -euo pipefail
folder=$(realpath -m "$1")
work=$folder.new
rm -rf "$work"
mkdir -p "$work"/{lists/partial,cache,include,licences}
trap 'rm -rf "$work"' EXIT
cd "$work"

# shellcheck disable=SC2016
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Identifier: Packages' 'Component: main' \
    "Codename: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sort -u >sources.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$work/lists"
    -o "Dir::Cache=$work/cache" -o APT::Sandbox::User=root -o Acquire::Retries=3)
"${apt[@]}" update
"${apt[@]}" source --download-only expat jansson lz4 libzstd >/dev/null
mkdir expat jansson lz4 zstd
tar -xf expat_*.orig.tar.?z -C expat --strip-components=1
expat=$(dirname "$(find expat -name xmlparse.c)")
tar -xf jansson_*.orig.tar.*z* -C jansson --strip-components=1
tar -xf lz4_*.orig.tar.?z -C lz4 --strip-components=1
tar -xf libzstd_*.orig.tar.?z -C zstd --strip-components=1

# Makes libNAME.a, and describes it to pkg-config.
library() {
    local name=$1 package=$2 version
    version=$(sed -n 's/^Version: \([0-9.]*\).*/\1/p' ./*"$name"_*.dsc | head -n 1)
    shift 2
    x86_64-w64-mingw32-gcc -O2 -DZSTD_DISABLE_ASM -c "$@"
    x86_64-w64-mingw32-ar rcs "lib$name.a" ./*.o
    rm ./*.o
    # shellcheck disable=SC2016
    printf 'Name: %s\nDescription: For dxparity.exe\nVersion: %s\nCflags: -I${pcfiledir}/include -DXML_STATIC\nLibs: -L${pcfiledir} -l%s\n' \
        "$name" "$version" "$name" >"$package.pc"
}

printf '#define %s\n' 'BYTEORDER 1234' 'XML_CONTEXT_BYTES 1024' 'XML_DTD 1' 'XML_GE 1' >"$expat/expat_config.h"
library expat expat -DXML_STATIC -I"$expat" "$expat"/xml{parse,role,tok}.c
sed -e 's/@json_inline@/inline/' -e 's/@json_have_[a-z_]*@/1/' jansson/src/jansson_config.h.in >jansson/src/jansson_config.h
echo "#define HAVE_STDINT_H 1" >jansson/src/jansson_private_config.h
library jansson jansson -DHAVE_CONFIG_H -Ijansson/src -w jansson/src/*.c
library lz4 liblz4 lz4/lib/lz4.c
library zstd libzstd zstd/lib/{common,decompress}/*.c
cp "$expat"/expat{,_external}.h jansson/src/jansson{,_config}.h lz4/lib/lz4.h zstd/lib/zstd{,_errors}.h include
cp "$expat/../COPYING" licences/expat.txt
cp jansson/LICENSE licences/jansson.txt
cp lz4/lib/LICENSE licences/lz4.txt
cp zstd/LICENSE licences/zstd.txt
rm -rf lists cache expat jansson lz4 zstd ./*.tar.* ./*.dsc sources.list "$folder"
mv "$work" "$folder"
