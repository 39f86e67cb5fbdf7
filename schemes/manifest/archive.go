package manifest

import (
	"context"
	"errors"
	"fmt"
	"html"
	"path"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/apk"
)

const manifestEntry = "AndroidManifest.xml"

// addArchive adds an aar, a jar of class files, or a jar with classes.dex.
func (l *library) addArchive(ctx context.Context, data []byte) error {
	archive, err := apk.Open(data)
	if err != nil {
		return err
	}
	switch {
	case archive.HasEntry("classes.dex"):
		files, err := archive.ReadDexFiles()
		for i := 0; err == nil && i < len(files); i++ {
			err = l.addDex(files[i].Data)
		}
		return err
	case archive.HasEntry(manifestEntry) && !hasClassFiles(archive):
		return l.addAAR(ctx, archive)
	case !hasClassFiles(archive):
		return errors.New("the archive has no classes")
	}
	return l.addJar(ctx, data)
}

func hasClassFiles(archive *apk.Archive) bool {
	return slices.ContainsFunc(archive.ListNames(), func(name string) bool { return path.Ext(name) == ".class" })
}

func (l *library) addJar(ctx context.Context, jar []byte) error {
	archive, err := apk.Open(jar)
	if err != nil || !hasClassFiles(archive) { // an aar without code has an empty jar
		return err
	}
	data, err := compileJarToDex(ctx, jar)
	if err != nil {
		return err
	}
	l.jars = append(l.jars, jar)
	return l.addDex(data)
}

// addAAR leaves out res/, which only aapt can merge.
func (l *library) addAAR(ctx context.Context, archive *apk.Archive) error {
	entries, err := archive.ReadEntries()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		switch name := entry.Name; {
		case name == "classes.jar" || path.Dir(name) == "libs" && path.Ext(name) == ".jar":
			err = l.addJar(ctx, entry.Data)
		case strings.HasPrefix(name, "jni/"):
			err = l.addFile("lib/"+strings.TrimPrefix(name, "jni/"), entry.Data)
		case strings.HasPrefix(name, "assets/"):
			err = l.addFile(name, entry.Data)
		case name == manifestEntry:
			err = l.addAARManifest(entry.Data)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", entry.Name, err)
		}
	}
	return nil
}

func (l *library) addAARManifest(text []byte) error {
	root, err := parseAddition(text)
	if err != nil {
		return err
	}
	for _, application := range root.FindChildren("application") {
		application.Attrs = nil // a label or a theme, from res/
		for _, component := range application.Children {
			component.Attrs = slices.DeleteFunc(component.Attrs, isAppearanceResource)
		}
	}
	return l.addElement(root)
}

// isAppearanceResource reports whether attribute references a resource that only affects how a component looks.
func isAppearanceResource(attribute apk.Attr) bool {
	names := []string{"theme", "label", "description", "icon", "roundIcon", "logo", "banner"}
	return strings.HasPrefix(attribute.Value, "@") &&
		slices.Contains(names, strings.TrimPrefix(attribute.Name, "android:"))
}

// formatXML writes an element in the form that schemes.Build takes.
func formatXML(e *apk.Element) string {
	var text strings.Builder
	text.WriteString("<" + e.Name)
	for _, attribute := range e.Attrs {
		if !strings.HasPrefix(attribute.Name, "{") { // only build tools read other namespaces
			fmt.Fprintf(&text, ` %s="%s"`, attribute.Name, html.EscapeString(attribute.Value))
		}
	}
	text.WriteString(">")
	for _, child := range e.Children {
		text.WriteString(formatXML(child))
	}
	return text.String() + "</" + e.Name + ">"
}
