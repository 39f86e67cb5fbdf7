// Package workflows runs the shell steps of the callable workflows on the model, with a stub in place of GitHub's API.
package workflows

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
)

type workflowStep struct{ Name, Run string }

// runner stands in for GitHub's runners. All jobs of a workflow run share its directory.
type runner struct {
	t    *testing.T
	jobs map[string]struct{ Steps []workflowStep }
	dir  string
	env  []string
}

// runStep runs the step of job whose name starts with prefix, in workingDirectory, and requires its exit status.
func (r runner) runStep(status int, job, prefix, workingDirectory string, env ...string) (log string) {
	r.t.Helper()
	steps := r.jobs[job].Steps
	step := steps[slices.IndexFunc(steps, func(s workflowStep) bool { return strings.HasPrefix(s.Name, prefix) })]
	cmd := exec.CommandContext(r.t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	cmd.Dir = workingDirectory
	cmd.Env = slices.Concat(os.Environ(), r.env, env, []string{
		"RUNNER_TEMP=" + r.dir, "GITHUB_OUTPUT=" + r.dir + "/output", "GITHUB_STEP_SUMMARY=" + r.dir + "/summary",
	})
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		r.t.Fatalf("%s: %v, expected the status %d:\n%s", step.Name, err, status, output)
	}
	return string(output)
}

// readOutput returns the last value of a step's output name.
func (r runner) readOutput(name string) (value string) {
	for line := range strings.Lines(string(testutil.Must(os.ReadFile(r.dir + "/output")))) {
		if rest, found := strings.CutPrefix(line, name+"="); found {
			value = strings.TrimSpace(rest)
		}
	}
	return value
}

// stubGitHub answers `gh api` with artifacts.json, and `gh run download ID` with the directory ID.
const stubGitHub = `#!/bin/sh
dir=$(dirname "$0")
if [ "$1" = api ]; then cat "$dir/artifacts.json"; else cp -R "$dir/$3" baseline; fi
`

// narrowRuns wraps the command at the path %s, so that a run has three cases and not the entire suite.
const narrowRuns = `#!/bin/sh
[ "$1" != run ] || set -- "$@" --case checkout,preverify/new-instance,integrity/altered
exec '%s' "$@"
`

func formatArtifact(runID int, branch string, headRepositoryID int) string {
	return fmt.Sprintf(`{"expired": false, "workflow_run": `+
		`{"id": %d, "head_branch": %q, "repository_id": 1, "head_repository_id": %d}}`, runID, branch, headRepositoryID)
}

const manifest = `id: acme
claims: {api: 19-, changes: method-body}
shim: {class: com.example.ExampleShim, prebuilt: shim.dex}
hooks: {env: LICENSE, patch: [sh, -c, 'test "$LICENSE" = "a b=c" && patchproof scheme pack %s']}
`

func TestVendorNightlyReportsRegressions(t *testing.T) {
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("jq is not on PATH")
	}
	tools, repository := t.TempDir(), t.TempDir()
	testutil.Check(t, os.WriteFile(tools+"/patchproof", fmt.Appendf(nil, narrowRuns, testutil.BuildCommand(t)), 0o755))
	t.Setenv("PATH", tools+":"+testutil.RepositoryPath(".github/scripts")+":"+os.Getenv("PATH"))
	t.Setenv("PATCHPROOF_HOME", t.TempDir())
	var workflow struct {
		Jobs map[string]struct{ Steps []workflowStep }
	}
	testutil.Check(t,
		yaml.Unmarshal(testutil.Must(os.ReadFile(testutil.RepositoryPath(".github/workflows/vendor-nightly.yml"))),
			&workflow),
		os.WriteFile(tools+"/gh", []byte(stubGitHub), 0o755),
		exec.Command("patchproof", "scheme", "init", repository+"/my scheme").Run(),
		exec.Command("patchproof", "case", "init", repository+"/my cases").Run(),
		os.WriteFile(repository+"/known.yaml", []byte("known: [{case: '*', reason: an example}]"), 0o644))

	// The artifacts of another branch and of a fork are newer than any run here, and must be ignored.
	artifacts := []string{formatArtifact(15, "feature", 1), formatArtifact(16, "main", 2)}
	runNightly := func(runID int, packFlag string, skipsLevel bool, status int) (summary string) {
		t.Helper()
		r := runner{t, workflow.Jobs, t.TempDir(), []string{
			"SCHEME=my scheme", "CASES=my cases", "KNOWN=known.yaml", "LEVELS=19", "DEVICE=builtin", "NAME=nightly",
			"GITHUB_REF_NAME=main", fmt.Sprint("GITHUB_RUN_ID=", runID), "SECRET_VARIABLES=# the SDK's\r\nLICENSE=a b=c\r\n",
		}}
		testutil.Check(t, os.WriteFile(repository+"/my scheme/scheme.yaml", fmt.Appendf(nil, manifest, packFlag), 0o644))
		r.runStep(0, "plan", "List the levels", repository)
		apis := r.readOutput("apis")
		var levels []int
		testutil.Check(t, json.Unmarshal([]byte(apis), &levels))
		log := r.runStep(0, "trials", "Run the trials", repository, fmt.Sprint("API=", levels[0]))
		if !strings.HasPrefix(log, "::add-mask::a b=c\n") || apis != "[19]" {
			t.Errorf("the levels are %s, and the log starts with %.40q", apis, log)
		}
		if skipsLevel {
			apis = "[19,21]"
		}
		testutil.Check(t, os.Rename(r.dir+"/results", r.dir+"/shards"))
		r.runStep(0, "report", "Merge", r.dir, "APIS="+apis)
		if r.readOutput("complete") == "true" {
			baseline := fmt.Sprint(tools, "/", runID)
			testutil.Check(t, os.Mkdir(baseline, 0o755),
				os.Link(r.dir+"/report/"+reports.ResultsFile, baseline+"/"+reports.ResultsFile))
			artifacts = append(artifacts, formatArtifact(runID, "main", 1))
		}
		response := `{"artifacts": [` + strings.Join(artifacts, ",") + "]}"
		testutil.Check(t, os.WriteFile(tools+"/artifacts.json", []byte(response), 0o644))
		r.runStep(0, "report", "Download", r.dir)
		r.runStep(status, "report", "Write the job summary", r.dir, "COMPLETE="+r.readOutput("complete"))
		return string(testutil.Must(os.ReadFile(r.dir + "/summary")))
	}
	assertContains(t, runNightly(10, "", false, 0), "no earlier complete run", "| checkout | ok |", "Known failures")
	assertContains(t, runNightly(20, "--changed", false, 1), "### Regressions\n\n- ",
		"with acme on builtin:19: pass -\\> fail")
	assertContains(t, runNightly(30, "--changed", true, 2), " 0 regressions", "Incomplete: no trial ran on builtin:21")
}

func assertContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestMalformedSecretIsRejectedWithoutPrintingIt(t *testing.T) {
	cmd := exec.Command(testutil.RepositoryPath(".github/scripts/with-secrets"), "true")
	cmd.Env = append(os.Environ(), "SECRET_VARIABLES=A=\nprivate key")
	output, _ := cmd.CombinedOutput() // the status is checked
	if cmd.ProcessState.ExitCode() != 2 || strings.Contains(string(output), "private") {
		t.Errorf("status %d:\n%s", cmd.ProcessState.ExitCode(), output)
	}
	assertContains(t, string(output), "line 2")
}
