package generate

import (
	"slices"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/replay"
)

// The jars of a program.
const (
	patchJar    = "patch.jar"    // the shipped classes
	fullJar     = "full.jar"     // all classes, with the shipped ones replaced and nothing recompiled
	strippedJar = "stripped.jar" // the same without one class, as a loader's own classes are left out
	secondJar   = "base2.jar"    // classes2.dex, which API 19 ignores in an APK
	hackJar     = "hack.jar"
)

// runsPerState shares the cost of an install.
const runsPerState = 3

var loaderSteps = []replay.Step{
	"prepend=" + patchJar, "prepend=" + patchJar, "prepend=" + patchJar, "prepend=" + patchJar,
	"prepend=" + patchJar, "prepend=" + patchJar, "prepend=" + patchJar, "prepend=" + patchJar,
	"prepend=" + fullJar, "prepend=" + fullJar, "prepend=" + strippedJar,
	"parent=" + patchJar, "parent=" + fullJar, "parent=" + strippedJar,
	"replace=" + fullJar, "replace=" + strippedJar, "append=" + patchJar,
	"newloader=" + fullJar, "newloader=" + patchJar + "," + replay.BaseFile,
}

func (g *generator) generateScripts(levels []int) (scripts []replay.Script) {
	for _, api := range levels {
		state := g.generateState(api)
		for range runsPerState {
			scripts = append(scripts, replay.Script{API: api, State: state, Steps: g.generateSteps(api)})
			if api >= apilevel.Pie && g.randomBool(10) {
				scripts[len(scripts)-1].State.TargetSDK = apilevel.Pie // a higher one would start background verification
			}
		}
	}
	return scripts
}

func (g *generator) generateState(api int) replay.State {
	switch {
	case api < apilevel.ART:
		return replay.State{Filter: apilevel.Dexopt}
	case g.randomBool(25):
		return replay.State{Filter: apilevel.CompilerFilterName(api, "quicken")}
	case api < apilevel.Nougat || g.randomBool(45):
		return replay.State{Filter: "speed"}
	}
	state := replay.State{Filter: "speed-profile", Profile: []string{}, Hot: g.randomBool(65)}
	percent := pickRandom(g, []int{0, 30, 30, 70, 100})
	for _, c := range g.base.classes {
		if g.randomBool(percent) {
			state.Profile = append(state.Profile, g.pkg+"."+c.name)
		}
	}
	return state
}

func (g *generator) generateSteps(api int) (steps []replay.Step) {
	if api < apilevel.ART && slices.ContainsFunc(g.base.classes, func(c *class) bool { return c.inSecondDex }) {
		steps = append(steps, "append="+secondJar)
	}
	if g.randomBool(12) {
		steps = append(steps, pickRandom(g, []replay.Step{"prepend=", "append="})+hackJar)
	}
	step := func(op, name string) replay.Step { return replay.Step(op + "=" + g.pkg + "." + name) }
	for range pickRandom(g, []int{0, 0, 0, 0, 1, 1, 2, 3}) {
		if op := pickRandom(g, []string{"load", "init", "call"}); op == "call" {
			steps = append(steps, step(op, pickRandom(g, g.probes)))
		} else {
			steps = append(steps, step(op, pickRandom(g, g.base.classes).name))
		}
	}
	if g.randomBool(97) {
		steps = append(steps, pickRandom(g, loaderSteps))
	}
	for _, i := range g.Perm(len(g.probes))[:len(g.probes)*2/3] {
		steps = append(steps, step("call", g.probes[i]))
		if g.randomBool(4) {
			steps = append(steps, step(pickRandom(g, []string{"load", "init"}), pickRandom(g, g.patch.classes).name))
		}
	}
	return steps
}
