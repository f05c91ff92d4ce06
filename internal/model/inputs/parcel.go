package inputs

import (
	"errors"

	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/wire"
)

// parcel is a large message on its way. It goes in pieces, so that the tape
// never waits long behind it.
type parcel []byte

// feed gives a connection the next piece, if the last has nearly gone.
func (p *parcel) feed(c *conn.Conn, w *wire.Writer) (err error) {
	room := min(max(c.Rate()/4, 1<<10), 48<<10)
	if len(*p) > 0 && c.Queued()-c.QueuedOnChannels() < room {
		piece := (*p)[:min(len(*p), room)]
		*p = (*p)[len(piece):]
		w.Reset()
		w.Bits(msgParcel, 8)
		w.Bits(uint64(min(len(*p), 1)), 8)
		wire.Raw(w, piece)
		err = c.Send(w.Bytes())
	}
	return err
}

// gather adds a piece, and reports whether it was the last.
func (p *parcel) gather(r *wire.Reader, limit int) (whole bool, err error) {
	more, piece := r.Bits(8) != 0, r.Rest()
	if len(*p)+len(piece) > limit {
		return false, errors.New("a State is past its size limit")
	}
	*p = append(*p, piece...)
	return !more, r.Err()
}
