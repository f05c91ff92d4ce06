package wire

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"
)

// item is one value in a stream. Reading it reports whether it came back.
type item struct {
	write func(w *Writer)
	read  func(r *Reader) bool
}

func drawItem(t *rapid.T) item {
	v := rapid.Uint64().Draw(t, "value") >> rapid.UintRange(0, 63).Draw(t, "shift")
	signed := rapid.Int64().Draw(t, "signed")
	n := rapid.UintRange(0, 64).Draw(t, "bits")
	data := rapid.SliceOfN(rapid.Byte(), 0, 20).Draw(t, "bytes")
	items := []item{
		{func(w *Writer) { w.Bits(v, n) }, func(r *Reader) bool { return r.Bits(n) == v&(1<<n-1) }},
		{func(w *Writer) { w.Bool(v&1 == 1) }, func(r *Reader) bool { return r.Bool() == (v&1 == 1) }},
		{func(w *Writer) { w.Uint(v) }, func(r *Reader) bool { return r.Uint() == v }},
		{func(w *Writer) { w.Wide(v) }, func(r *Reader) bool { return r.Wide() == v }},
		{func(w *Writer) { w.Int(signed) }, func(r *Reader) bool { return r.Int() == signed }},
		{func(w *Writer) { w.Delta(signed) }, func(r *Reader) bool { return r.Delta() == signed }},
		{func(w *Writer) { w.String(string(data)) }, func(r *Reader) bool { return r.String(len(data)) == string(data) }},
		{func(w *Writer) { Raw(w, data) }, func(r *Reader) bool {
			got := make([]byte, len(data))
			r.Raw(got)
			return bytes.Equal(got, data)
		}},
	}
	return items[rapid.IntRange(0, len(items)-1).Draw(t, "kind")]
}

func drawStream(t *rapid.T) ([]item, *Writer) {
	items, w := rapid.SliceOfN(rapid.Custom(drawItem), 1, 30).Draw(t, "items"), new(Writer)
	for _, it := range items {
		it.write(w)
		w.Bytes() // looking must not disturb the stream
	}
	return items, w
}

func TestValuesComeBackInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items, w := drawStream(t)
		r := NewReader(w.Bytes())
		for i, it := range items {
			if !it.read(&r) || !r.OK() {
				t.Fatalf("item %d did not come back", i)
			}
		}
		if want := len(w.Bytes())*8 - w.Len(); r.Left() != want || r.Bits(uint(want)) != 0 {
			t.Fatalf("the stream does not end in %d zero bits", want)
		}
	})
}

func TestCutStreamFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items, w := drawStream(t)
		w.Bool(true)
		r := NewReader(w.Bytes()[:rapid.IntRange(0, len(w.Bytes())-1).Draw(t, "cut")])
		for _, it := range items {
			it.read(&r)
		}
		if r.Bool(); !errors.Is(r.Err(), ErrMalformed) {
			t.Fatalf("got %v, want ErrMalformed", r.Err())
		}
	})
}

func TestCopyMovesAnyRunOfBits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src := rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(t, "source")
		from := rapid.IntRange(0, 8*len(src)).Draw(t, "from")
		n, lead := rapid.IntRange(0, 8*len(src)-from).Draw(t, "count"), rapid.UintRange(0, 7).Draw(t, "lead")
		var got, want Writer
		got.Bits(0, lead)
		want.Bits(0, lead)
		got.Copy(src, from, n)
		for i := from; i < from+n; i++ {
			want.Bool(src[i/8]>>(i%8)&1 == 1)
		}
		if got.Len() != want.Len() || !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Fatalf("got %x, want %x", got.Bytes(), want.Bytes())
		}
	})
}

func TestCodesHaveTheirStatedSizes(t *testing.T) {
	for _, c := range []struct {
		v          uint64
		uint, wide int
	}{{0, 1, 6}, {1, 2, 6}, {15, 8, 6}, {16, 10, 10}, {255, 16, 10}, {4095, 24, 14}, {4096, 26, 20}, {math.MaxUint64, 128, 71}} {
		var short, wide Writer
		short.Uint(c.v)
		if wide.Wide(c.v); short.Len() != c.uint || wide.Len() != c.wide {
			t.Errorf("%d takes %d and %d bits, want %d and %d", c.v, short.Len(), wide.Len(), c.uint, c.wide)
		}
	}
}

func TestMalformedValuesReadAsZero(t *testing.T) {
	var long Writer
	long.String("hello")
	for name, c := range map[string]struct {
		data []byte
		zero func(r *Reader) bool
	}{
		"a Uint of over 64 bits":   {make([]byte, 32), func(r *Reader) bool { return r.Uint() == 0 }},
		"a Wide of over 64 bits":   {bytes.Repeat([]byte{0xff}, 32), func(r *Reader) bool { return r.Wide() == 0 }},
		"a Delta that is cut off":  {[]byte{0xff}, func(r *Reader) bool { return r.Delta() == 0 }},
		"a string past its limit":  {long.Bytes(), func(r *Reader) bool { return r.String(4) == "" }},
		"a string past the end":    {long.Bytes()[:3], func(r *Reader) bool { return r.String(math.MaxInt) == "" }},
		"a value past its limit":   {nil, func(r *Reader) bool { return r.Within(5, 4) == 0 }},
		"any value below no limit": {nil, func(r *Reader) bool { return r.Within(0, -1) == 0 }},
		"bytes that are not there": {[]byte{1}, func(r *Reader) bool {
			dst := []byte{7, 7}
			r.Raw(dst)
			return dst[0]|dst[1] == 0
		}},
	} {
		if r := NewReader(c.data); !c.zero(&r) || r.OK() || r.Left() != 0 {
			t.Errorf("%s: read a value, or left the stream sound", name)
		}
	}
}

func TestRestStartsAtTheNextByte(t *testing.T) {
	r := NewReader([]byte{1, 2, 3})
	r.Bits(3)
	if rest := r.Rest(); !bytes.Equal(rest, []byte{2, 3}) || r.Left() != 0 || !r.OK() {
		t.Fatalf("got %v with %d bits left", rest, r.Left())
	}
}

func TestReusedWriterAllocatesNothing(t *testing.T) {
	var w Writer
	if n := testing.AllocsPerRun(10, func() {
		w.Reset()
		w.Wide(1 << 40)
		w.String("text")
		r := NewReader(w.Bytes())
		r.Wide()
	}); n != 0 {
		t.Fatalf("%v allocations", n)
	}
}

func FuzzReader(f *testing.F) {
	f.Add([]byte{0, 1, 2, 3, 4, 5, 255}, bytes.Repeat([]byte{0xa5}, 20))
	f.Fuzz(func(t *testing.T, reads, data []byte) {
		r := NewReader(data)
		for _, read := range reads {
			left := r.Left()
			var v uint64
			switch read % 6 {
			case 0:
				v = r.Uint()
			case 1:
				v = r.Wide()
			case 2:
				v = uint64(r.Delta())
			case 3:
				v = uint64(r.Int())
			case 4:
				v = uint64(len(r.String(int(read))))
			default:
				v = r.Bits(uint(read) % 65)
			}
			if r.Left() < 0 || r.Left() > left || !r.OK() && v != 0 {
				t.Fatalf("read %d gave %d, and took the stream from %d bits to %d", read, v, left, r.Left())
			}
		}
	})
}
