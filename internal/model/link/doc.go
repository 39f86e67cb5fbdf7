// Package link holds each Android release's rules for linking, verifying and compiling classes.
//
// A [Linker] joins the [Rules] of one release to a [Platform], which describes the boot classes.
// [Linker.Link] lays a class out, [Linker.Verify] follows its code as the release's verifier
// does, and [Linker.Compile] stands for dexopt or dex2oat: its [Plan] for a method lists what was
// baked into each instruction. The package knows no hazards. They appear when a plan made for one
// set of classes meets another.
//
// Everything is computed on demand, is immutable once returned, and is safe for concurrent use.
package link
