package reports

import (
	"encoding/json/v2"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/patchproof/patchproof/runner/trial"
)

// junitTestCase is the JUnit element of a trial.
type junitTestCase struct {
	XMLName   xml.Name `xml:"testcase"`
	ClassName string   `xml:"classname,attr"`
	Name      string   `xml:"name,attr"`
	Time      string   `xml:"time,attr"`
	Result    *junitResult
}

// junitResult is a failure, error or skipped element.
type junitResult struct {
	XMLName xml.Name
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// selectJUnitElement returns the name of the junitResult for e, or "". An inconclusive trial is a failure unless it is
// Skipped, because a skipped test would not fail the build.
func (r *Results) selectJUnitElement(e *Entry) string {
	switch {
	case e.Verdict == trial.Pass:
		return ""
	case e.Verdict == trial.Unclaimed || e.Skipped || r.Run.KnownFailures.findReason(e) != "":
		return "skipped"
	case e.Verdict == trial.Error:
		return "error"
	}
	return "failure"
}

// WriteJUnit writes a test suite for each scheme, with a test case for each trial. A run that is incomplete or proves
// nothing has an additional test case with an error.
func (r *Results) WriteJUnit(out io.Writer) error {
	if _, err := io.WriteString(out, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(out)
	encoder.Indent("", " ")
	omissions := min(len(r.listOmissions()), 1)
	root := r.newSuiteElement("testsuites", "patchproof", r.listEntries(), omissions)
	err := encoder.EncodeToken(root)
	for _, entries := range groupBy(r.listEntries(), func(e *Entry) string { return e.Scheme }) {
		err = errors.Join(err, r.writeSuite(encoder, entries))
	}
	if omissions > 0 {
		suite := r.newSuiteElement("testsuite", "patchproof", nil, omissions)
		completeness := junitTestCase{ClassName: "patchproof", Name: "the run is whole", Time: "0",
			Result: &junitResult{XMLName: xml.Name{Local: "error"}, Message: strings.Join(r.listOmissions(), "; ")}}
		err = errors.Join(err, encoder.EncodeToken(suite), encoder.Encode(completeness), encoder.EncodeToken(suite.End()))
	}
	return errors.Join(err, encoder.EncodeToken(root.End()), encoder.EncodeToken(xml.CharData("\n")), encoder.Close())
}

func (r *Results) newSuiteElement(element, name string, entries []*Entry, omissions int) xml.StartElement {
	counts := map[string]int{"error": omissions}
	var seconds float64
	for _, e := range entries {
		counts[r.selectJUnitElement(e)]++
		seconds += e.Seconds
	}
	attr := func(name string, value any) xml.Attr {
		return xml.Attr{Name: xml.Name{Local: name}, Value: fmt.Sprint(value)}
	}
	return xml.StartElement{Name: xml.Name{Local: element}, Attr: []xml.Attr{
		attr("name", name), attr("tests", len(entries)+omissions), attr("failures", counts["failure"]),
		attr("errors", counts["error"]), attr("skipped", counts["skipped"]), attr("time", fmt.Sprintf("%.3f", seconds)),
	}}
}

func (r *Results) writeSuite(encoder *xml.Encoder, entries []*Entry) error {
	suite := r.newSuiteElement("testsuite", entries[0].Scheme, entries, 0)
	if err := encoder.EncodeToken(suite); err != nil {
		return err
	}
	repeats := map[Key]int{}
	err := r.visitRecords(entries, func(e *Entry, record []byte) (err error) {
		c := junitTestCase{ClassName: e.Scheme + "." + e.Hazard(), Name: e.Case + " on " + e.Device}
		c.Time = fmt.Sprintf("%.3f", e.Seconds)
		repeats[e.Key]++
		if repeats[e.Key] > 1 {
			c.Name += fmt.Sprintf(" (repeat %d)", repeats[e.Key])
		}
		if c.Result, err = r.newJUnitResult(e, record); err != nil {
			return err
		}
		return encoder.Encode(c)
	})
	systemOut := xml.StartElement{Name: xml.Name{Local: "system-out"}}
	provenance := strings.Join(describeDevices(entries), "\n")
	return errors.Join(err, encoder.EncodeElement(provenance, systemOut), encoder.EncodeToken(suite.End()))
}

func (r *Results) newJUnitResult(e *Entry, record []byte) (*junitResult, error) {
	name := xml.Name{Local: r.selectJUnitElement(e)}
	switch {
	case name.Local == "":
		return nil, nil
	case e.Verdict == trial.Unclaimed || e.Skipped:
		return &junitResult{XMLName: name, Message: e.Reason}, nil
	case name.Local == "skipped":
		return &junitResult{XMLName: name, Message: "known failure: " + r.Run.KnownFailures.findReason(e)}, nil
	}
	var t trial.Trial
	err := json.Unmarshal(record, &t)
	r.readLog(&t)
	return &junitResult{XMLName: name, Message: e.Reason, Type: e.formatVerdict(), Text: t.FormatDetails()}, err
}
