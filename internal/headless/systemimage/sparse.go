package systemimage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sort"
)

// The names are those of libsparse's sparse_format.h.
const (
	sparseMagic = 0xed26ff3a

	chunkRaw      = 0xcac1
	chunkFill     = 0xcac2
	chunkDontCare = 0xcac3
	chunkCRC32    = 0xcac4
)

const (
	maxImage  = 64 << 30
	maxChunks = 1 << 22
)

type sparseHeader struct {
	Magic                           uint32
	Major, Minor                    uint16
	FileHeaderSize, ChunkHeaderSize uint16
	BlockSize, Blocks, Chunks, _    uint32
}

type chunkHeader struct {
	Type, _           uint16
	Blocks, TotalSize uint32
}

// extent is a range of the expanded image: bytes of the file, or a repeated word.
type extent struct {
	start, end int64
	offset     int64 // in the file, or 0 for a fill
	fill       [4]byte
}

type sparseImage struct {
	file    io.ReaderAt
	extents []extent
}

// expandSparseImage presents a sparse image as the raw one, without copying it.
func expandSparseImage(file *io.SectionReader) (*io.SectionReader, error) {
	read := func(at int64, into any) error {
		if binary.Read(io.NewSectionReader(file, at, file.Size()), binary.LittleEndian, into) != nil {
			return errors.New("the sparse image is truncated")
		}
		return nil
	}
	var header sparseHeader
	if err := read(0, &header); err != nil {
		return nil, err
	}
	if header.Major != 1 || header.FileHeaderSize < 28 || header.ChunkHeaderSize < 12 ||
		header.BlockSize == 0 || header.BlockSize%4 != 0 {
		return nil, errors.New("the sparse header is corrupt or of an unknown version")
	}
	if uint64(header.BlockSize)*uint64(header.Blocks) > maxImage || header.Chunks > maxChunks {
		return nil, fmt.Errorf("the sparse image has more than %d GiB or %d chunks", maxImage>>30, maxChunks)
	}
	image := sparseImage{file: file}
	at, blocks, blockSize := int64(header.FileHeaderSize), int64(0), int64(header.BlockSize)
	for i := range header.Chunks {
		var chunk chunkHeader
		if err := read(at, &chunk); err != nil {
			return nil, err
		}
		s := extent{start: blocks * blockSize}
		blocks += int64(chunk.Blocks)
		s.end = blocks * blockSize
		body, size := at+int64(header.ChunkHeaderSize), int64(4)
		switch chunk.Type {
		case chunkRaw:
			s.offset, size = body, s.end-s.start
		case chunkFill:
			if err := read(body, &s.fill); err != nil {
				return nil, err
			}
		case chunkDontCare:
			size = 0
		case chunkCRC32:
		default:
			return nil, fmt.Errorf("sparse chunk %d has the unknown type %#x", i, chunk.Type)
		}
		at += int64(chunk.TotalSize)
		if blocks > int64(header.Blocks) || at != body+size {
			return nil, fmt.Errorf("sparse chunk %d has a wrong size", i)
		}
		image.extents = append(image.extents, s)
	}
	if at > file.Size() || blocks != int64(header.Blocks) {
		return nil, errors.New("the sparse image is truncated")
	}
	return io.NewSectionReader(image, 0, blocks*blockSize), nil
}

// ReadAt relies on the section reader around it to keep within the image.
func (s sparseImage) ReadAt(p []byte, at int64) (n int, err error) {
	for i := sort.Search(len(s.extents), func(i int) bool { return s.extents[i].end > at }); n < len(p); i++ {
		current := s.extents[i]
		part := p[n:][:min(int64(len(p)-n), current.end-at)]
		if current.offset == 0 {
			for j := range part {
				part[j] = current.fill[(at+int64(j))%4]
			}
		} else if count, err := s.file.ReadAt(part, current.offset+at-current.start); count < len(part) {
			return n + count, err
		}
		n, at = n+len(part), at+int64(len(part))
	}
	return n, nil
}
