package manifest

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed adapters
var adapters embed.FS

const (
	// artifactListName is the file of an adapter that lists the SDK's artifacts, which the user supplies.
	artifactListName = "ARTIFACTS.txt"
	schemaName       = "scheme.schema.json"
)

// ListSDKs returns the names of the SDKs that WriteAdapter accepts.
func ListSDKs() (names []string) {
	entries, _ := adapters.ReadDir("adapters") // it is embedded
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// WriteAdapter writes the manifest, shim and hooks for sdk to the new or empty directory dir. It returns the text that
// lists the SDK's artifacts and their paths in dir.
func WriteAdapter(dir, sdk string) (artifactList string, err error) {
	name := strings.ToLower(sdk)
	if !slices.Contains(ListSDKs(), name) {
		return "", fmt.Errorf("there is no adapter for the SDK %q, only for %s", sdk, strings.Join(ListSDKs(), " and "))
	}
	files, _ := fs.Sub(adapters, path.Join("adapters", name)) // the name is valid
	if err := writeSchemeDirectory(dir, files); err != nil {
		return "", err
	}
	if err := os.Mkdir(filepath.Join(dir, "libs"), 0o755); err != nil {
		return "", err
	}
	schema, _ := example.ReadFile("example/" + schemaName) // it is embedded
	if err := writeFile(filepath.Join(dir, schemaName), schema, 0o644); err != nil {
		return "", err
	}
	text, err := fs.ReadFile(files, artifactListName)
	return string(text), err
}
