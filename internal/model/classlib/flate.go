package classlib

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"errors"
	"io"

	"github.com/patchproof/patchproof/internal/model/vm"
)

// codecBytes is about what a compressor or decompressor holds.
const codecBytes = 64 << 10

// inflater is the state of a java.util.zip.Inflater. Go's decompressors cannot resume after their
// input ends, so decompression restarts from the beginning when more input arrives.
type inflater struct {
	input    []byte
	unread   *bytes.Reader
	reader   io.Reader // nil until there is input that it has not failed on
	produced int64
}

// deflater is the state of a java.util.zip.Deflater, with the output that Java has not read yet.
type deflater struct {
	io.WriteCloser
	pending bytes.Buffer
}

var flateNatives = classTable{
	"java.util.zip.Inflater": {
		"clear": adaptVoid(func(_ *vm.Thread, a []vm.Value) {
			a[0].Ref.Data = &inflater{unread: bytes.NewReader(nil)}
		}),
		"feed": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			z, more := vm.GetData[*inflater](a[0].Ref), sliceBytes(t, a[1:])
			t.AccountAllocation(codecBytes + len(more))
			z.input = append(z.input, more...)
			z.unread, z.reader = bytes.NewReader(z.input), nil
		}),
		"produce": inflateRegion,
		"getRemaining": func(_ *vm.Thread, a []vm.Value) vm.Value {
			return toInt(vm.GetData[*inflater](a[0].Ref).unread.Len())
		},
	},
	"java.util.zip.Deflater": {
		"begin": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			t.AccountAllocation(codecBytes)
			z, level := &deflater{}, int(a[1].Int())
			var err error
			if a[2].Bool() {
				z.WriteCloser, err = flate.NewWriter(&z.pending, level)
			} else {
				z.WriteCloser, err = zlib.NewWriterLevel(&z.pending, level)
			}
			if err != nil {
				throwException(t, "IllegalArgumentException", "Bad level: %d", level)
			}
			a[0].Ref.Data = z
		}),
		"feed": func(t *vm.Thread, a []vm.Value) vm.Value {
			t.ConsumeSteps(int(a[3].Int()))
			_, err := vm.GetData[*deflater](a[0].Ref).Write(sliceBytes(t, a[1:]))
			return checkIO(t, "deflate", err)
		},
		"seal": func(t *vm.Thread, a []vm.Value) vm.Value {
			return checkIO(t, "deflate", vm.GetData[*deflater](a[0].Ref).Close())
		},
		"held": func(_ *vm.Thread, a []vm.Value) vm.Value { return toInt(vm.GetData[*deflater](a[0].Ref).pending.Len()) },
		"take": func(t *vm.Thread, a []vm.Value) vm.Value {
			into := sliceBytes(t, a[1:])
			return toInt(copy(into, vm.GetData[*deflater](a[0].Ref).pending.Next(len(into))))
		},
	},
}

// inflateRegion fills a region, and sets the Inflater's finished and starved.
func inflateRegion(t *vm.Thread, a []vm.Value) vm.Value {
	o, into := a[0].Ref, sliceBytes(t, a[1:])
	z := vm.GetData[*inflater](o)
	var err error
	if z.reader == nil {
		if o.GetField("raw").Bool() {
			z.reader = flate.NewReader(z.unread)
		} else if z.reader, err = zlib.NewReader(z.unread); err != nil {
			z.reader = nil
		}
		if err == nil {
			t.ConsumeSteps(int(z.produced / elementsPerStep))
			_, err = io.CopyN(io.Discard, z.reader, z.produced)
		}
	}
	n := 0
	for actual := 0; err == nil && n < len(into); n += actual {
		actual, err = z.reader.Read(into[n:])
	}
	t.ConsumeSteps(n / elementsPerStep)
	z.produced += int64(n)
	switch {
	case errors.Is(err, io.EOF):
		o.SetField("finished", vm.Bool(true))
	case errors.Is(err, io.ErrUnexpectedEOF):
		o.SetField("starved", vm.Bool(true))
	case err != nil:
		throwException(t, "java.util.zip.DataFormatException", "%v", err)
	}
	return toInt(n)
}
