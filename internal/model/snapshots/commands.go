package snapshots

import (
	"slices"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// command is a queued command, whose encoded value lies in its queue's bytes.
type command struct {
	tick  uint64
	field int
	size  int
}

// commandQueue is one player's commands that the host has not yet run, as
// either side knows them.
type commandQueue struct {
	list    []command
	bytes   []byte
	done    uint64 // commands that have left the queue
	scratch []state.Record
	session.Rates
}

func newCommandQueue(fields []*state.Field) commandQueue {
	return commandQueue{Rates: session.NewRates(fields), scratch: model.NewRecords(fields)}
}

func (q *commandQueue) hasRoom(size int) bool {
	return len(q.list) < session.MaxCommands && len(q.bytes)+size <= session.MaxCommandBytes
}

func (q *commandQueue) push(tick uint64, field int, value []byte) {
	q.list, q.bytes = append(q.list, command{tick, field, len(value)}), append(q.bytes, value...)
}

func (q *commandQueue) pop() {
	q.bytes = slices.Delete(q.bytes, 0, q.list[0].size)
	q.list = slices.Delete(q.list, 0, 1)
	q.done++
}

// hasten makes every command due.
func (q *commandQueue) hasten() {
	for i := range q.list {
		q.list[i].tick = 0
	}
}

// run hands Step the command whose value starts at the byte from. No player is above last.
func (q *commandQueue) run(w *state.World, sender, last state.Player, c command, from int) error {
	return session.Deliver(w.Commands[c.field], q.scratch[c.field], sender, last, q.bytes[from:from+c.size])
}
