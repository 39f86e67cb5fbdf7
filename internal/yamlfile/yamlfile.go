// Package yamlfile reads the YAML files that users write.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxSize is far above any case or manifest that a person writes.
const maxSize = 256 << 10

// Decode fills value from content, the text of the file name. An unknown or repeated key is an error, and every error
// names the file and, if possible, the line. A string receives the text as typed, so 1.10 and 007 are preserved.
func Decode(name string, content []byte, value any) error {
	if len(content) > maxSize {
		return fmt.Errorf("%s: larger than %d KiB", name, maxSize>>10)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	err := decoder.Decode(value)
	for err == nil {
		var next yaml.Node
		if err = decoder.Decode(&next); err == nil && next.Content[0].Tag != "!!null" {
			err = fmt.Errorf("line %d: a second document; the file may hold only one", next.Line)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return formatDecodeError(name, content, err)
}

// formatDecodeError converts the decoder's err into errors of the form "name:line: message".
func formatDecodeError(name string, content []byte, err error) error {
	messages := []string{strings.TrimPrefix(err.Error(), "yaml: ")}
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = typeErr.Errors[:min(len(typeErr.Errors), 10)]
	}
	var all []error
	for _, message := range messages {
		var line int
		if _, err := fmt.Sscanf(message, "line %d:", &line); err == nil {
			_, message, _ = strings.Cut(message, ": ")
		} else if quoted, err := strconv.QuotedPrefix(message[max(0, strings.IndexByte(message, '"')):]); err == nil {
			// The error of an UnmarshalText method has no line, but quotes the rejected value.
			text, _ := strconv.Unquote(quoted)
			line = findLineOfScalar(parseRootNode(content), text)
		}
		// The decoder prints the definition of an anonymous struct, which is of no use to the file's author.
		if field, _, found := strings.Cut(message, " not found in type "); found {
			message = fmt.Sprintf("unknown key %q", strings.TrimPrefix(field, "field "))
		} else if prefix, _, found := strings.Cut(message, " into struct {"); found {
			message = prefix + " into a mapping"
		} else if strings.HasPrefix(message, "found character that cannot start any token") {
			message += "; indent with spaces, not tabs, drop Markdown fences, and quote a value that starts with @, % or `"
		}
		if bytes.Contains(content, []byte(":\u00a0")) || bytes.Contains(content, []byte("\n\u00a0")) {
			message += "; the file has no-break spaces, which are not white space in YAML"
		}
		all = append(all, prefixPosition(name, line, errors.New(message)))
	}
	return errors.Join(all...)
}

// keyError is an error in the value at path.
type keyError struct {
	path string
	error
}

func (e *keyError) Unwrap() error { return e.error }

// WrapAtPath attributes err, unless it is nil, to the value at path, a sequence of keys and list indexes such as
// "steps.2". It does not change the error's text.
func WrapAtPath(path string, err error) error {
	if err == nil {
		return nil
	}
	return &keyError{path, err}
}

// AddPosition prefixes err with the file's name and, if err is from WrapAtPath, with the line of the longest prefix of
// its path that exists in content.
func AddPosition(name string, content []byte, err error) error {
	keyErr, ok := errors.AsType[*keyError](err)
	if !ok {
		return prefixPosition(name, 0, err)
	}
	var line int
	node := parseRootNode(content)
	for step := range strings.SplitSeq(keyErr.path, ".") {
		var next *yaml.Node
		for i, child := range node.Content {
			if node.Kind == yaml.SequenceNode && strconv.Itoa(i) == step {
				next, line = child, child.Line
			} else if node.Kind == yaml.MappingNode && i%2 == 0 && child.Value == step {
				next, line = node.Content[i+1], child.Line
			}
		}
		if next == nil {
			break
		}
		node = next
	}
	return prefixPosition(name, line, err)
}

func prefixPosition(name string, line int, err error) error {
	if line == 0 {
		return fmt.Errorf("%s: %w", name, err)
	}
	return fmt.Errorf("%s:%d: %w", name, line, err)
}

// parseRootNode returns the top node, which is empty if the content is not YAML.
func parseRootNode(content []byte) *yaml.Node {
	var document yaml.Node
	if yaml.Unmarshal(content, &document) != nil || len(document.Content) == 0 {
		return &yaml.Node{}
	}
	return document.Content[0]
}

func findLineOfScalar(node *yaml.Node, text string) int {
	if node.Kind == yaml.ScalarNode && node.Value == text {
		return node.Line
	}
	for _, child := range node.Content {
		if line := findLineOfScalar(child, text); line != 0 {
			return line
		}
	}
	return 0
}

// List is a list of strings that may be written without brackets if it has only one.
type List []string

// UnmarshalYAML reads either form.
func (l *List) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = List{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}
