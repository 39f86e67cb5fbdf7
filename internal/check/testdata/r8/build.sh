#!/bin/sh
# Builds base/ with R8, and then base/ with each other directory's files in place of its own. NAME.jar has the dex file
# and NAME.txt is its mapping. NAME-applied is built with -applymapping. Needs javac, r8 and ANDROID_JAR.
set -eu
cd "$(dirname "$0")"
temp=$(mktemp -d)
trap 'rm -r "$temp"' EXIT
echo "-applymapping $PWD/base.txt" >"$temp/apply.pro"
for name in base inlined-method-applied own-code-applied new-members new-members-applied new-class new-class-applied; do
	mkdir -p "$temp/$name/classes/META-INF/services"
	echo shop.Card >"$temp/$name/classes/META-INF/services/shop.Gateway"
	cp base/*.java "$temp/$name"
	cp "${name%-applied}"/*.java "$temp/$name"
	javac --release 8 -d "$temp/$name/classes" "$temp/$name"/*.java
	jar --create --no-manifest --file "$temp/$name.jar" -C "$temp/$name/classes" .
	case $name in
	*-applied) set -- --pg-conf "$temp/apply.pro" ;;
	*) set -- ;;
	esac
	r8 --release --min-api 21 --lib "$ANDROID_JAR" --pg-conf rules.pro "$@" --pg-map-output $name.txt \
		--output $name.jar "$temp/$name.jar"
done
