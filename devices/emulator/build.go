package emulator

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/moby/client"
	"github.com/moby/moby/client/pkg/jsonmessage"

	"github.com/patchproof/patchproof/devices/emulator/internal/docker"
)

var (
	//go:embed image/Dockerfile
	dockerfile string
	//go:embed image/entrypoint.sh
	entrypoint string
)

// DefaultMirror is Google's SDK repository.
const DefaultMirror = "https://dl.google.com/android/repository"

const recipeLabel = "patchproof.recipe"

// ErrLicense means that the user has not accepted the license of Google's archives.
var ErrLicense = errors.New("the Android SDK license has not been accepted")

// BuildOptions adjust [Build].
type BuildOptions struct {
	// AcceptLicense says that the user accepts Google's terms for the emulator and system image.
	AcceptLicense bool
	// Mirror replaces DefaultMirror. The checksums stay the same.
	Mirror string
	// Base replaces debian:bookworm-slim with another Debian 12 image.
	Base string
	// Progress receives the progress of the downloads and the build. It may be nil.
	Progress io.Writer
}

// Build makes the image for one of [Versions], unless it is up to date, and returns its name. The
// archives are kept under PATCHPROOF_HOME, and an interrupted download resumes.
func Build(ctx context.Context, version string, options BuildOptions) (string, error) {
	l, err := findImageSpec(version)
	if err != nil {
		return "", err
	}
	if !options.AcceptLicense {
		return "", fmt.Errorf("%w\nThe image holds Google's emulator and system image, under the terms %s. "+
			"Read them at https://developer.android.com/studio/terms and do not publish the image.\nTo accept them: %s",
			ErrLicense, strings.Join(slices.Compact([]string{sdkLicense, l.license}), " and "), formatBuildCommand(version))
	}
	options.Mirror = cmp.Or(options.Mirror, DefaultMirror)
	options.Progress = cmp.Or(options.Progress, io.Discard)
	engine, err := docker.Connect(ctx)
	if err != nil {
		return "", err
	}
	defer engine.Close()
	before, err := l.inspectImage(ctx, engine)
	if err != nil || before.State == Built {
		return before.Name, err
	}
	if err := l.buildImage(ctx, engine, options); err != nil {
		return "", fmt.Errorf("build %s: %w", l.formatImageName(), err)
	}
	if before.State == Outdated {
		// The old image occupies gigabytes, and has no tag unless the user gave it another.
		if old, err := engine.ImageInspect(ctx, before.id); err == nil && len(old.RepoTags) == 0 {
			_, _ = engine.ImageRemove(ctx, before.id, client.ImageRemoveOptions{PruneChildren: true})
		}
	}
	return l.formatImageName(), nil
}

// hashBuildInputs returns the value of recipeLabel, which changes with any input of the image.
func (l imageSpec) hashBuildInputs() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, l.imageInputs, dockerfile, entrypoint)))
}

func (l imageSpec) buildImage(ctx context.Context, engine *client.Client, options BuildOptions) error {
	emulator, err := l.emulator.fetch(ctx, options.Mirror, options.Progress)
	if err != nil {
		return err
	}
	system, err := l.system.fetch(ctx, options.Mirror, options.Progress)
	if err != nil {
		return err
	}
	args := map[string]*string{
		"API": new(strconv.Itoa(l.api)), "TAG": &l.tag, "ABI": &l.abi,
		"MEMORY": new(strconv.Itoa(l.memory)), "FLAGS": &l.emulator.flags,
	}
	if options.Base != "" {
		args["BASE"] = &options.Base
	}

	fmt.Fprintln(options.Progress, "unpacking the archives into Docker")
	r, w := io.Pipe()
	defer r.Close()
	go func() { w.CloseWithError(writeBuildContext(w, emulator, system)) }()
	result, err := engine.ImageBuild(ctx, r, client.ImageBuildOptions{
		Tags: []string{l.formatImageName()}, BuildArgs: args, Labels: map[string]string{recipeLabel: l.hashBuildInputs()},
		Remove: true, ForceRemove: true,
	})
	if err != nil {
		return err
	}
	defer result.Body.Close()
	return jsonmessage.DisplayStream(result.Body, colorStripper{options.Progress})
}

// colorStripper removes the escape sequences with which the engine colors a build step's standard error.
type colorStripper struct{ io.Writer }

var redEscapes = strings.NewReplacer("\x1b[91m", "", "\x1b[0m", "")

func (c colorStripper) Write(b []byte) (int, error) {
	_, err := redEscapes.WriteString(c.Writer, string(b))
	return len(b), err
}

// writeBuildContext writes the build context as a tar stream. The archives are unpacked on the way,
// so that no layer contains a zip and nothing unpacked touches the host's disk.
func writeBuildContext(w io.Writer, emulator, system string) error {
	out := tar.NewWriter(w)
	for name, text := range map[string]string{"Dockerfile": dockerfile, "entrypoint.sh": entrypoint} {
		text = strings.ReplaceAll(text, "\r\n", "\n") // as a checkout on Windows may have it
		if err := out.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))}); err != nil {
			return err
		}
		if _, err := io.WriteString(out, text); err != nil {
			return err
		}
	}
	for dir, name := range map[string]string{"emulator": emulator, "system-image": system} {
		if err := addZip(out, dir, name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return out.Close()
}

func addZip(out *tar.Writer, dir, name string) error {
	in, err := zip.OpenReader(name)
	if err != nil {
		return err
	}
	defer in.Close()
	for _, f := range in.File {
		if !fs.ValidPath(path.Clean(f.Name)) {
			return fmt.Errorf("the entry %q leaves its directory", f.Name)
		}
		if err := addEntry(out, path.Join(dir, f.Name), f); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	return nil
}

func addEntry(out *tar.Writer, name string, f *zip.File) error {
	if f.Mode().IsDir() {
		return out.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name, Mode: 0o755})
	}
	body, err := f.Open()
	if err != nil {
		return err
	}
	defer body.Close()
	if f.Mode()&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(body, 4096))
		if err != nil {
			return err
		}
		return out.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: string(target), Mode: 0o777})
	}
	header := tar.Header{Name: name, Mode: int64(f.Mode().Perm()), Size: int64(f.UncompressedSize64), ModTime: f.Modified}
	if err := out.WriteHeader(&header); err != nil {
		return err
	}
	_, err = io.Copy(out, body)
	return err
}
