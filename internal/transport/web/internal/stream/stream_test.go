//go:build !js

package stream

import (
	"fmt"
	"testing"
)

func TestOutboxBoundsAndReportsWhatIsUnwritten(t *testing.T) {
	const size, fit = 1022, OutboxBytes / 1024
	o := newOutbox()
	payload := make([]byte, size)
	for i := range 2 * fit {
		payload[0] = byte(i)
		o.Send(payload)
	}
	if got := o.Backlog(); got != 0 {
		t.Fatalf("backlog %d before Flush", got)
	}
	o.Flush()
	written := 0
	err := o.drain(func(p []byte) error {
		if len(p) != size || int(p[0]) != written || o.Backlog() != (fit-written)*1024 {
			return fmt.Errorf("write %d is packet %d of %d bytes, with a backlog of %d", written, p[0], len(p), o.Backlog())
		}
		o.Send(payload) // unflushed, and the first does not fit
		written++
		return nil
	})
	if err != nil || written != fit || o.Backlog() != 0 || len(o.queued) != (fit-1)*1024 {
		t.Fatalf("wrote %d, left a backlog of %d and %d queued: %v", written, o.Backlog(), len(o.queued), err)
	}
}
