package certificate

import (
	"context"
	"fmt"
	"slices"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/run/matrix"
)

// preflight is what is known about a certificate before any trial has run.
type preflight struct {
	missing []string // what prevents the result Certified
	notes   []string // the levels and devices that the certificate leaves out
}

// runPreflight opens a device only if its spec has no API level. only is Options.APIs.
func runPreflight(ctx context.Context, m *matrix.Matrix, only []apilevel.Range) (p preflight, err error) {
	infos, err := m.IdentifyDevices(ctx)
	if err != nil {
		return p, err
	}
	p.checkLevels(m, infos)
	for _, info := range infos {
		p.checkDevice(info, m.Run.Certifies)
	}
	for _, claim := range m.Run.Schemes[0].Claims.API {
		if len(only) == 0 && (claim.Max == 0 || claim.Max > apilevel.Max()) {
			p.notes = append(p.notes, fmt.Sprintf("the scheme claims API %s, and the certificate ends at %d, "+
				"the newest level that this patchproof knows", claim, apilevel.Max()))
		}
	}
	unmet, err := m.ListUnmetPreconditions(ctx)
	p.missing = append(p.missing, unmet...)
	return p, err
}

// checkLevels requires a device at each level, and a case there for each claimed kind of change.
func (p *preflight) checkLevels(m *matrix.Matrix, infos []devices.Info) {
	requireAtEachLevel := func(requirement string, isPresent func(api int) bool) {
		if missing := slices.DeleteFunc(slices.Clone(m.Run.Certifies), isPresent); len(missing) > 0 {
			p.missing = append(p.missing, requirement+" API "+apilevel.Format(missing))
		}
	}
	requireAtEachLevel("an emulator or an attached device for", func(api int) bool {
		return slices.ContainsFunc(infos, func(info devices.Info) bool { return info.API == api && CanCertify(info.Kind) })
	})
	claims := m.Run.Schemes[0].Claims
	for _, change := range claims.Changes {
		requirement := fmt.Sprintf("a case within the claims that shows a change of the kind %q on", change)
		requireAtEachLevel(requirement, func(api int) bool {
			return slices.ContainsFunc(m.Suite, func(c *fixtures.Case) bool {
				return c.API.Contains(api) && slices.Contains(c.Changes, change) && claims.Covers(api, c.Changes)
			})
		})
	}
}

// checkDevice examines a device that is open, and so has an ABI. levels are those of the certificate.
func (p *preflight) checkDevice(info devices.Info, levels []int) {
	fault := Device{API: info.API, Fingerprint: info.Fingerprint}.describeFingerprintFault()
	switch notice := apilevel.DescribeUnknown(info.API); {
	case notice != "":
		p.notes = append(p.notes, info.Spec+" is not used: "+notice)
	case info.ABI == "":
	case !slices.Contains(levels, info.API):
		p.notes = append(p.notes, fmt.Sprintf("%s is not used: the certificate is not for API %d", info.Spec, info.API))
	case fault != "" && CanCertify(info.Kind):
		p.missing = append(p.missing, fmt.Sprintf(missingValidDevice, info.Spec, fault))
	}
}

// listWarnings returns p as Options.OnWarning receives it.
func (p preflight) listWarnings() []string {
	warnings := slices.Clone(p.notes)
	for _, missing := range p.missing {
		warnings = append(warnings, "the result can be partial at best. Missing: "+missing)
	}
	return warnings
}
