package devices

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
)

// minFreeKiB is the free space below which a failure to write or compile cannot be attributed to the scheme.
const minFreeKiB = 32 << 10

// CheckFreeSpace fails if /data has less than 32 MiB free. Output of df that cannot be parsed is no error.
func (d *Device) CheckFreeSpace(ctx context.Context) error {
	ctx, cancel := d.withTimeout(ctx, responseTimeout)
	defer cancel()
	output, _, err := d.runShell(ctx, "df /data")
	if free, ok := parseFreeKiB(output); err == nil && ok && free < minFreeKiB {
		return fmt.Errorf("the device's disk is full: /data has %.0f KiB free, and trials need %d MiB", free, minFreeKiB>>10)
	}
	return err
}

// freeColumn matches the fourth column of df, which has a unit in toolbox (to API 23) and is in KiB in toybox.
var freeColumn = regexp.MustCompile(`(?m)^\S+ +[\d.]+[KMG]? +[\d.]+[KMG]? +([\d.]+)([KMG]?) `)

func parseFreeKiB(df string) (float64, bool) {
	match := freeColumn.FindStringSubmatch(df)
	if match == nil {
		return 0, false
	}
	free, err := strconv.ParseFloat(match[1], 64)
	return free * map[string]float64{"": 1, "K": 1, "M": 1 << 10, "G": 1 << 20}[match[2]], err == nil
}
