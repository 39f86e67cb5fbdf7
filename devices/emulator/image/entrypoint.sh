#!/bin/bash
# Writes an AVD, starts the emulator and relays its adb port. Ends when either process does.
set -eu

if [ ! -c /dev/kvm ]; then
	echo "/dev/kvm is missing: start the container with --device /dev/kvm" >&2
	exit 1
fi

export ANDROID_SDK_ROOT=/android ANDROID_HOME=/android ANDROID_AVD_HOME=/android/avd
avd=$ANDROID_AVD_HOME/patchproof
mkdir -p "$avd.avd" ~/.android
cat >"$avd.ini" <<EOF
path=$avd.avd
target=android-$API
EOF
# The screen is small because old images time out on a large one. For newer images the emulator
# raises the data partition to 6 GiB, and wants 1.2 times that free.
cat >"$avd.avd/config.ini" <<EOF
AvdId=patchproof
image.sysdir.1=system-images/$ABI/
abi.type=$ABI
hw.cpu.arch=$ABI
tag.id=$TAG
hw.ramSize=$MEMORY
vm.heapSize=256
hw.gpu.enabled=yes
hw.lcd.width=480
hw.lcd.height=800
hw.lcd.density=240
disk.dataPartition.size=2G
EOF

# The emulator listens on loopback only. Without nodelay each adb packet would wait for an ACK.
socat TCP-LISTEN:5555,fork,reuseaddr,nodelay TCP:127.0.0.1:5557,nodelay \
	2> >(grep --line-buffered -v 'Connection refused' >&2) &
relay=$!
# shellcheck disable=SC2086 # FLAGS is a list of words
/android/emulator/emulator -avd patchproof -ports 5556,5557 $FLAGS "$@" &
wait -n "$relay" $!
