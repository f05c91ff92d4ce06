package state

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// Hash sums up a settled World's State, alike on every machine. The one
// exception is a NaN within a blob, whose sign depends on the machine.
func (w *World) Hash() uint64 {
	h := xxh3.New()
	var buf []byte
	add := func(l *Layout, v Ref, m Meta) {
		buf = binary.LittleEndian.AppendUint64(buf[:0], uint64(m.ID))
		buf = binary.LittleEndian.AppendUint32(buf, uint32(m.Owner))
		for i := range l.words {
			buf = binary.LittleEndian.AppendUint64(buf, uint64(l.words[i].canonical(l.words[i].load(v.p))))
		}
		for i := range l.blobs {
			data, _ := l.blobs[i].encode(v.p, &l.scratch) // Check reports such faults
			buf = append(binary.LittleEndian.AppendUint32(buf, uint32(len(data))), data...)
		}
		_, _ = h.Write(buf)
	}
	add(w.Plan.Const, w.root, Meta{})
	w.rowsOf(add)
	return h.Sum64()
}
