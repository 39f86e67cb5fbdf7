package cli

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/reports/certificate"
)

func newVerifyCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify DIR",
		Short: "Check a certificate against its evidence, offline",
		Long: "Recompute every verdict from the stored logs and files, against this program's own copy of\n" +
			"the suite. That proves that the certificate is consistent, not that it is honest.\n\n" +
			"The exit status is 0 only for a certificate that is intact and says certified. One of an earlier\n" +
			"suite keeps its result, but exits with 1 if the current rule gives one of its trials a worse verdict.\n" +
			"The status is 2 for an unknown suite, of which only the hashes can be checked.",
		Example: "  patchproof verify certificate --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := verifyDirectory(args[0])
			if err != nil {
				return err
			}
			err = printResult(cmd.OutOrStdout(), asJSON, found, found.WriteText)
			if err == nil && found.Result == certificate.Unverified {
				return errors.New("verify this certificate with the version of patchproof that made it")
			}
			return selectExitError(err, !found.IsCertified())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func verifyDirectory(dir string) (certificate.Verification, error) {
	suite, err := fixtures.Standard()
	if err != nil {
		return certificate.Verification{}, err
	}
	if filepath.Base(dir) == reports.CertificateFile {
		dir = filepath.Dir(dir)
	}
	return certificate.Verify(dir, suite)
}
