package emulator

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"
)

// The states of an image.
const (
	Missing  = "missing"
	Built    = "built"
	Outdated = "outdated" // built by another version of patchproof; it still starts
)

// Image describes the image for one of [Versions].
type Image struct {
	API     int    `json:"api"`
	Version string `json:"version"`
	Name    string `json:"name"`
	System  string `json:"system"` // the system image's tag and ABI
	State   string `json:"state"`
	Size    int64  `json:"size"` // in bytes, 0 when missing

	id string
}

// ListImages returns the state of each level's image.
func ListImages(ctx context.Context) ([]Image, error) {
	return queryEngine(ctx, func(ctx context.Context, engine *client.Client) ([]Image, error) {
		var images []Image
		for _, l := range catalog {
			image, err := l.inspectImage(ctx, engine)
			if err != nil {
				return nil, err
			}
			images = append(images, image)
		}
		return images, nil
	})
}

func (l imageSpec) inspectImage(ctx context.Context, engine *client.Client) (Image, error) {
	image := Image{API: l.api, Version: l.version, Name: l.formatImageName(), System: l.tag + "/" + l.abi, State: Missing}
	found, err := engine.ImageInspect(ctx, l.formatImageName())
	if errdefs.IsNotFound(err) {
		return image, nil
	} else if err != nil {
		return image, err
	}
	image.State, image.Size, image.id = Outdated, found.Size, found.ID
	if found.Config != nil && found.Config.Labels[recipeLabel] == l.hashBuildInputs() {
		image.State = Built
	}
	return image, nil
}

// Remove deletes the image of version, and the downloads that no other image was built from.
func Remove(ctx context.Context, version string) error {
	l, err := findImageSpec(version)
	if err != nil {
		return err
	}
	_, err = queryEngine(ctx, func(ctx context.Context, engine *client.Client) (client.ImageRemoveResult, error) {
		return engine.ImageRemove(ctx, l.formatImageName(), client.ImageRemoveOptions{PruneChildren: true})
	})
	if err != nil && !errdefs.IsNotFound(err) {
		return fmt.Errorf("remove %s: %w", l.formatImageName(), err)
	}
	images, err := ListImages(ctx)
	if err != nil {
		return err
	}
	for i, image := range images {
		if image.State != Missing && catalog[i].emulator == l.emulator {
			return l.system.removeDownloads()
		}
	}
	return errors.Join(l.system.removeDownloads(), l.emulator.removeDownloads())
}

// removeDownloads deletes the archive and its partial download, if they exist.
func (a archive) removeDownloads() error {
	file, err := a.getCachePath()
	if err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(file), os.RemoveAll(file+partSuffix))
}
