// Package pcap streams the records of a pcap or pcapng file, gzipped or not.
//
// gopacket's pcapgo would not do: it keeps every name and secret block in memory,
// rounds binary timestamp resolutions, and refuses records longer than the file's
// snap length, which Wireshark reads.
package pcap

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// maxRecord bounds a record with its framing. A longer one is taken for damage.
const maxRecord = 1 << 20

var (
	// errCutOff means that the file ends within a record.
	errCutOff = errors.New("the capture is cut off")
	// errDamaged means that the next record cannot be found.
	errDamaged = errors.New("the capture is damaged")

	errForeign = errors.New("not a pcap or pcapng capture; save it as one from Wireshark or tcpdump -w")
)

// A Record is one captured frame.
type Record struct {
	At      int64  // nanoseconds since 1970
	Untimed bool   // the file gives no time, so At is that of the record before
	Link    uint16 // a LINKTYPE_ number
	Data    []byte // valid until the next call of Next
	Length  int    // on the wire, and at least len(Data)
}

// A Reader reads one capture, and allocates nothing for a record.
type Reader struct {
	in      *bufio.Reader
	failure error // how in ended
	order   binary.ByteOrder
	next    func() (Record, error)

	// A pcap file has one source. A pcapng section has one for each interface.
	sources []source
	latest  int64
}

// NewReader tells the format from the first bytes, and reads the file's header.
func NewReader(in io.Reader) (*Reader, error) {
	r := &Reader{in: bufio.NewReaderSize(in, maxRecord)}
	magic, err := r.in.Peek(4)
	if bytes.HasPrefix(magic, []byte{0x1f, 0x8b}) {
		var unzipped *gzip.Reader
		if unzipped, err = gzip.NewReader(r.in); err != nil {
			return nil, fmt.Errorf("its gzip header cannot be read: %w", err)
		}
		r.in = bufio.NewReaderSize(unzipped, maxRecord)
		magic, err = r.in.Peek(4)
	}
	switch {
	case len(magic) == 0 && errors.Is(err, io.EOF):
		return nil, errors.New("the file is empty")
	case errors.Is(err, io.EOF):
		return nil, errForeign
	case err != nil:
	case binary.BigEndian.Uint32(magic) == sectionBlock:
		r.next = r.nextBlock
		_, _, err = r.block()
	default:
		err = r.openClassic(magic)
	}
	if errors.Is(err, errCutOff) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("%w within its header", errCutOff)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Next returns io.EOF after the last record. Any error ends the file.
func (r *Reader) Next() (Record, error) {
	record, err := r.next()
	record.Length = max(record.Length, len(record.Data))
	return record, err
}

// start peeks at the first n bytes of a record, where the file may properly end.
func (r *Reader) start(n int) ([]byte, error) {
	data, err := r.peek(n)
	if err != nil && len(data) == 0 && errors.Is(r.failure, io.EOF) {
		return nil, io.EOF
	}
	return data, err
}

func (r *Reader) peek(n int) ([]byte, error) {
	data, err := r.in.Peek(n)
	return data, r.explain(err)
}

func (r *Reader) skip(n int) error {
	_, err := r.in.Discard(n)
	return r.explain(err)
}

// take consumes n bytes, which stay valid until the next read.
func (r *Reader) take(n int) ([]byte, error) {
	data, err := r.peek(n)
	if err != nil {
		return nil, err
	}
	return data, r.skip(n)
}

func (r *Reader) explain(err error) error {
	if err == nil {
		return nil
	}
	r.failure = err
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutOff
	}
	return fmt.Errorf("%w: %w", errDamaged, err)
}

func damaged(what string, n uint32) error {
	return fmt.Errorf("%w: %s %d", errDamaged, what, n)
}

// length makes a length from the file safe to add to, where an int has 32 bits too.
func length(n uint32) int { return int(min(n, 1<<30)) }
