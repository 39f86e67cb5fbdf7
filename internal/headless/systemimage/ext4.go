package systemimage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"

	"github.com/masahiro331/go-ext4-filesystem/ext4"
)

const erofsMagic = 0xe0f5e1e2

// openImage opens a raw or sparse ext4 image.
func openImage(image *io.SectionReader) (_ volume, err error) {
	defer annotateError("read the image", &err)
	head := make([]byte, 2048)
	_, _ = image.ReadAt(head, 0) // a short file fails the checks below
	if binary.LittleEndian.Uint32(head) == sparseMagic {
		if image, err = expandSparseImage(image); err != nil {
			return nil, err
		}
		_, _ = image.ReadAt(head, 0)
	}
	var super ext4.Superblock
	if _, err := binary.Decode(head[1024:], binary.LittleEndian, &super); err != nil {
		return nil, err
	}
	switch {
	case super.Magic == 0xef53:
	case bytes.HasPrefix(head[512:], []byte("EFI PART")):
		return nil, errors.New("the file is a disk with a partition table: extract its system partition")
	case binary.LittleEndian.Uint32(head[1024:]) == erofsMagic:
		return nil, errors.New("the file is an erofs image: extract it with `fsck.erofs --extract=DIRECTORY`")
	default:
		return nil, errors.New("the file is not a raw or sparse ext4 image")
	}
	const inlineData = 0x8000
	switch {
	case super.LogBlockSize > 6 || super.InodePerGroup == 0 || super.BlockPerGroup < 256:
		return nil, errors.New("the ext4 superblock is corrupt")
	case super.FeatureIncompat&inlineData != 0:
		return nil, errors.New("the ext4 file system has the inline_data feature, which is not supported")
	case super.GetBlockCount() < 0 || super.GetBlockCount() > image.Size()/super.GetBlockSize():
		return nil, fmt.Errorf("the image is truncated: %d of %d blocks",
			image.Size()/super.GetBlockSize(), super.GetBlockCount())
	}
	v := &imageVolume{image: image, remainingBytes: math.MaxInt64, inodes: map[string]any{}}
	v.fs, err = ext4.NewFS(*io.NewSectionReader(v, 0, image.Size()), v)
	return v, err
}

// The limits on an image's own structures, whose sizes the ext4 reader does not validate.
const (
	maxDirectorySize = 1 << 20  // bytes of a directory or a link; a directory of 2,000 files has some 64 KiB
	maxLookupSize    = 16 << 20 // bytes read to find one file
)

// imageVolume enforces the limits on the ext4 reader, for which it is both the disk and the inode cache.
type imageVolume struct {
	fs             *ext4.FileSystem
	image          io.ReaderAt
	remainingBytes int64
	inodes         map[string]any
}

func callWithReadLimit[T any](v *imageVolume, find func(string) (T, error), name string) (T, error) {
	v.remainingBytes = maxLookupSize
	defer func() { v.remainingBytes = math.MaxInt64 }()
	return find(name)
}

func (v *imageVolume) ReadDir(name string) ([]fs.DirEntry, error) {
	return callWithReadLimit(v, v.fs.ReadDir, name)
}
func (v *imageVolume) ReadLink(name string) (string, error) {
	return callWithReadLimit(v, v.fs.ReadLink, name)
}
func (v *imageVolume) Open(name string) (fs.File, error) {
	return callWithReadLimit(v, v.fs.Open, name)
}

func (v *imageVolume) ReadAt(p []byte, at int64) (int, error) {
	v.remainingBytes -= int64(len(p))
	if v.remainingBytes < 0 {
		return 0, fmt.Errorf("the lookup reads more than the limit of %d MiB of the image", maxLookupSize>>20)
	}
	return v.image.ReadAt(p, at)
}

// Add validates an inode before the reader uses it. It can only reject one by a panic, which annotateError recovers.
func (v *imageVolume) Add(key string, value any) bool {
	inode, limit := value.(ext4.Inode), int64(maxDirectorySize)
	if inode.IsRegular() {
		limit = 2 * maxFileSize
	}
	size := inode.GetSize()
	if !inode.IsRegular() || size <= maxFileSize { // ReadFile does not open a larger file
		var extents []ext4.Extent
		if inode.UsesExtents() {
			extents, _ = v.fs.Extents(&inode) // the reader meets the same error, if it needs them
		}
		blocks := int64(0)
		for _, extent := range extents {
			blocks += int64(extent.GetLen())
		}
		if super := v.fs.GetSuperBlock(); size < 0 || max(size, blocks*super.GetBlockSize()) > limit {
			panic(fmt.Sprintf("a directory, link or file spans more than its limit of %d MiB", limit>>20))
		}
	}
	v.inodes[key] = value
	return true
}

func (v *imageVolume) Get(key string) (any, bool) {
	inode, ok := v.inodes[key]
	return inode, ok
}
