#!/bin/sh
# Compiles the shims with clang and lld, and records the checksums of the sources and libraries in shim.sum.
set -eu
export LC_ALL=C
stubs=$(mktemp -d)
trap 'rm -rf "$stubs"' EXIT

# run_clang TARGET OUTPUT INPUT...
run_clang() {
	target=$1 output=$2
	shift 2
	clang --target="$target" -o "$output" -Os -Wall -Wextra -Werror -shared -fPIC -nostdlib -ffreestanding \
		-fno-stack-protector -fno-unwind-tables -fno-asynchronous-unwind-tables -fno-ident -fuse-ld=lld \
		-Wl,-soname,"${output##*/}",-s,-Bsymbolic-functions \
		-Wl,--hash-style=sysv,--no-rosegment,-z,norelro,-z,max-page-size=4096 "$@"
}

# build_library TARGET OUTPUT SOURCE... links against empty libraries with bionic's names, because Android's older
# linkers search for a symbol only in the DT_NEEDED libraries.
build_library() {
	run_clang "$1" "$stubs/libc.so" -xc /dev/null
	run_clang "$1" "$stubs/libdl.so" -xc /dev/null
	run_clang "$@" "$stubs/libc.so" "$stubs/libdl.so"
	chmod 644 "$2"
}

build_library i686-linux-android lib/x86.so src/ashmem.c src/child.c src/crash.c src/log.c
build_library armv7a-linux-androideabi lib/arm.so src/ashmem.c src/child.c src/crash.c src/log.c src/qemu.c
build_library armv7a-linux-androideabi lib/arm-art.so src/qemu_art.c
sha256sum src/* lib/* >shim.sum
