#!/bin/bash
# Stands in for Google's emulator: it makes the same demands of its flags, SDK and AVD, and then
# serves the built-in device on loopback only, as the real one does. It never opens /dev/kvm.
set -eu
fail() {
	echo "PANIC: $*" >&2
	exit 1
}
here=$(dirname "$0")

declare -A flags
while [ $# -gt 0 ]; do
	case $1 in
	-avd | -ports | -gpu | -accel | -cores) flags[$1]=$2 && shift ;;
	-no-window | -no-snapshot | -noaudio | -no-boot-anim | -skip-adb-auth) flags[$1]=1 ;;
	*) fail "invalid command-line parameter: $1" ;;
	esac
	shift
done
for flag in -avd -ports -gpu -no-window -skip-adb-auth; do
	[ -n "${flags[$flag]-}" ] || fail "$flag is missing"
done

[ -c /dev/kvm ] || fail "ProbeKVM: /dev/kvm is not a device"
[[ -d $ANDROID_SDK_ROOT/platforms && -d $ANDROID_SDK_ROOT/platform-tools ]] || fail "Broken AVD system path"
[ -L "$here/lib64/libc++.so" ] || fail "a symbolic link was lost"

value() { sed -n "s/^$1=//p" "$2"; }
config=$(value path "$ANDROID_AVD_HOME/${flags[-avd]}.ini")/config.ini
system=$ANDROID_SDK_ROOT/$(value image.sysdir.1 "$config")
[ -f "$system/system.img" ] || fail "no system.img in $system"
[ -d "$system/data/misc" ] || fail "an empty folder of the data partition was lost"
properties=$system/source.properties
[ "$(value abi.type "$config")" = "$(value SystemImage.Abi "$properties")" ] || fail "the AVD has another ABI"
[ "$(value tag.id "$config")" = "$(value SystemImage.TagId "$properties")" ] || fail "the AVD has another tag"
[ "$(value hw.ramSize "$config")" -ge 1024 ] || fail "too little memory"

exec "$here/patchproof" device serve "builtin:$(value AndroidVersion.ApiLevel "$properties")" --listen "127.0.0.1:${flags[-ports]#*,}"
