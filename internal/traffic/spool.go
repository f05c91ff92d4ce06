package traffic

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
)

// spoolMemory is how much of a spool is held before it goes to a temporary file.
const spoolMemory = 1 << 20

// A spool keeps four numbers for each packet, to be read any number of times.
type spool struct {
	tail    []byte
	file    *os.File
	written int64
	named   bool // the file has yet to be removed
}

// An entry is a spooled packet.
type entry struct {
	flow          int
	at            int64
	gap           int64 // 0 if time went back, and -1 for a flow's first packet
	payload, size int64
}

// add takes the time as a step from the flow's last packet, or from 0.
func (s *spool) add(flow int, step int64, payload, size int) error {
	for _, n := range [...]int64{int64(flow), step, int64(payload), int64(size - payload)} {
		s.tail = binary.AppendVarint(s.tail, n)
	}
	if len(s.tail) < spoolMemory {
		return nil
	}
	if err := s.flush(); err != nil {
		return fmt.Errorf("a capture this large needs a temporary file; set TMPDIR to a folder with room: %w", err)
	}
	return nil
}

func (s *spool) flush() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "sametick-traffic-"); err != nil {
			return err
		}
		// Where an open file can be removed, even a killed process leaves nothing.
		s.named = os.Remove(s.file.Name()) != nil
	}
	n, err := s.file.Write(s.tail)
	s.written += int64(n)
	s.tail = s.tail[:0]
	return err
}

// replay visits every packet, in the capture's order.
func (s *spool) replay(flows int, visit func(entry)) error {
	const longest = 4 * binary.MaxVarintLen64
	in := bufio.NewReaderSize(io.MultiReader(io.NewSectionReader(s.file, 0, s.written), bytes.NewReader(s.tail)), 1<<16)
	clocks, seen := make([]int64, flows), make([]bool, flows)
	for {
		chunk, err := in.Peek(in.Size())
		end := len(chunk) - longest
		if errors.Is(err, io.EOF) {
			end = len(chunk)
		} else if err != nil {
			return fmt.Errorf("reading the temporary file: %w", err)
		}
		used := 0
		number := func() int64 {
			value, n := binary.Varint(chunk[used:])
			used += n
			return value
		}
		for used < end {
			flow, step, payload, headers := number(), number(), number(), number()
			clocks[flow] += step
			e := entry{int(flow), clocks[flow], max(step, 0), payload, payload + headers}
			if !seen[flow] {
				seen[flow], e.gap = true, -1
			}
			visit(e)
		}
		if used == len(chunk) && err != nil {
			return nil
		}
		_, _ = in.Discard(used) // they are in the buffer
	}
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
		if s.named {
			os.Remove(s.file.Name())
		}
	}
}
