package snapshots

import (
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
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
	fields  []*state.Field
	scratch []state.Record
	// paidUntil is, for each field, when the commands so far are within its rate.
	paidUntil []time.Duration
}

func newCommandQueue(fields []*state.Field) commandQueue {
	q := commandQueue{fields: fields, paidUntil: make([]time.Duration, len(fields))}
	for i, f := range fields {
		q.scratch = append(q.scratch, f.Layout.NewRecord())
		q.paidUntil[i] = math.MinInt64
	}
	return q
}

func (q *commandQueue) hasRoom(size int) bool {
	return len(q.list) < maxCommands && len(q.bytes)+size <= maxCommandBytes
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

// allow charges one command to a field's rate, if that has room.
func (q *commandQueue) allow(field int, now time.Duration) bool {
	cost := time.Duration(float64(time.Second) / q.fields[field].Rate)
	paid := max(q.paidUntil[field], now) + cost
	if paid > now+max(time.Second, cost) {
		return false
	}
	q.paidUntil[field] = paid
	return true
}

// run hands Step the command whose value starts at the byte from, once it has
// proved to be one that a client could have sent. No player is above last.
func (q *commandQueue) run(w *state.World, sender, last state.Player, c command, from int) error {
	l, record, log := q.fields[c.field].Layout, q.scratch[c.field], w.Commands[c.field]
	r := wire.NewReader(q.bytes[from : from+c.size])
	l.ReadDelta(&r, record, l.Zero(), record)
	if !r.OK() {
		return r.Err()
	}
	value := log.Add(state.Entry{Player: sender})
	err := l.Accept(value, record)
	if err == nil {
		err = l.Validate(value)
	}
	if err != nil {
		log.Retract()
		return err
	}
	l.ForgetPlayersAbove(value, last)
	return nil
}
