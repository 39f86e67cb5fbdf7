package certificate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/run/matrix"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// SelectLevels returns the API levels of a certificate: the supported ones in claims. If only is not
// empty, it restricts them.
func SelectLevels(claims schemes.Claims, only []apilevel.Range) ([]int, error) {
	if len(claims.API) == 0 || len(claims.Changes) == 0 {
		return nil, errors.New("a scheme must claim an API level and a kind of change to be certified")
	}
	levels := apilevel.Select(func(level apilevel.Level) bool {
		return claims.ContainsAPI(level.API) && (len(only) == 0 || schemes.Claims{API: only}.ContainsAPI(level.API))
	})
	for _, requested := range only {
		if notice := apilevel.DescribeUnknown(requested.Max); notice != "" {
			return nil, errors.New(notice)
		}
		if !slices.ContainsFunc(levels, requested.Contains) {
			return nil, fmt.Errorf("API %s is not claimed, or is not a supported level", requested)
		}
	}
	if levels == nil {
		return nil, fmt.Errorf("the scheme claims none of the supported API levels, %d to %d", apilevel.Min(), apilevel.Max())
	}
	return levels, nil
}

// CanCertify reports whether trials on a device of this kind count toward a certificate.
func CanCertify(kind devices.Kind) bool { return kind == devices.Emulator || kind == devices.Attached }

// DescribeSelfCheckFailure describes the unexpected verdict of t, a self-check trial. It returns "" if there is none.
func DescribeSelfCheckFailure(t *trial.Trial) string {
	expected := trial.Pass
	if t.Scheme == matrix.KnownBad {
		expected = trial.Fail
	}
	if t.Verdict == expected {
		return ""
	}
	return strings.TrimSuffix(fmt.Sprintf(selfCheckWrongVerdict, t.Scheme, expected, t.Case, t.Verdict, t.Reason), ": ")
}
