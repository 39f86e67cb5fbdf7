// Command gen writes one of the embedded files of package bootclasspath:
//
//	gen names.zip API=FILE[:FILE]...
//	gen sdk.zip FILE
//
// For names.zip, each FILE is a dex file or a jar from the boot class path of the level API. A class has the
// header of its first definition and the members of all its definitions.
//
// For sdk.zip, FILE declares the SDK's public API in TypeScript, with a @since comment on everything added
// after API 21: android-platform-*-merged.d.ts of the npm package @nativescript/types-android.
package main

import (
	"log"
	"os"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	switch args := os.Args[1:]; {
	case len(args) >= 2 && filepath.Base(args[0]) == "names.zip":
		exitOnError(os.WriteFile(args[0], generateNames(args[1:]), 0o644))
	case len(args) == 2 && filepath.Base(args[0]) == "sdk.zip":
		exitOnError(os.WriteFile(args[0], generateSDK(string(must(os.ReadFile(args[1])))), 0o644))
	default:
		log.Fatal("usage: gen names.zip API=FILE[:FILE]... | gen sdk.zip FILE")
	}
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	exitOnError(err)
	return value
}
