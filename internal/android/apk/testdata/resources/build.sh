#!/bin/sh
# Compiles the resources beside this script with aapt2. base.apk has base/. shifted.apk adds shifted/, whose new
# resources move every id. changed.apk adds changed/ too. Each NAME.pb.apk is the same in a bundle's format.
set -eu
cd "$(dirname "$0")"
temp=$(mktemp -d)
trap 'rm -r "$temp"' EXIT
overlays=
for name in base shifted changed; do
	aapt2 compile --dir $name -o "$temp/$name.zip"
	overlays="$overlays -R $temp/$name.zip"
	link="aapt2 link -I $ANDROID_JAR --manifest AndroidManifest.xml --auto-add-overlay $overlays"
	$link -o $name.apk
	$link --proto-format -o $name.pb.apk
done
aapt2 optimize --enable-resource-path-shortening --enable-sparse-encoding shifted.apk -o optimized.apk
