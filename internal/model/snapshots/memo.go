package snapshots

import "slices"

// counters are what a snapshot tells a client of its own affairs.
type counters struct {
	commands uint64 // that have left the queue
	batches  uint64 // of news
	rebukes  uint64 // times that the host has overruled the client's movement
}

// report is the input that came with the least time to spare.
type report struct {
	ahead int64 // its tick, less the snapshot's
	slack int64 // in slackUnit
}

// fate is what a host knows of a snapshot.
type fate uint8

const (
	unanswered fate = iota // or lost, once a later one has arrived
	arrived
	unknowable
	applied // it arrived, and its rows are baselines
)

// memo is what a later snapshot may be coded against. Host and client each keep
// one for the newest acknowledged snapshot, and for all since.
type memo struct {
	tick uint64
	counters
	report
	// rows has, for each table, a length and then two sets of that length: the
	// indexes of the rows that the snapshot showed, and of those that it took away.
	rows []uint64

	fate fate
	// On a host: the entry and the blobs of each row that was shown, in the tables that pin them.
	words []int64
	blobs []string
}

// noMemo stands in when there is no baseline. It must not be changed.
var noMemo memo

// cutTable splits one table's sets from the front of a memo's rows.
func cutTable(rows []uint64) (shown, absent set, rest []uint64) {
	if len(rows) == 0 {
		return nil, nil, nil
	}
	n := rows[0]
	return rows[1 : 1+n], rows[1+n : 1+2*n], rows[1+2*n:]
}

// addTable appends a table's sets, which are of one length.
func (m *memo) addTable(shown, absent set) {
	m.rows = append(append(append(m.rows, uint64(len(shown))), shown...), absent...)
}

// memos is a queue, oldest first, that keeps its memory.
type memos struct{ list, spare []*memo }

// next returns an empty memo, which push then keeps.
func (q *memos) next(tick uint64) *memo {
	if len(q.spare) == 0 {
		q.spare = append(q.spare, new(memo))
	}
	m := q.spare[len(q.spare)-1]
	*m = memo{tick: tick, rows: m.rows[:0], words: m.words[:0], blobs: m.blobs[:0]}
	return m
}

func (q *memos) push() {
	last := len(q.spare) - 1
	q.list, q.spare = append(q.list, q.spare[last]), q.spare[:last]
}

// keptWords is the most that a spare memo keeps room for. A whole world has more.
const keptWords = 64 << 10

func (q *memos) drop(n int) {
	for _, m := range q.list[:n] {
		if clear(m.blobs); cap(m.rows)+cap(m.words)+cap(m.blobs) > keptWords {
			m.rows, m.words, m.blobs = nil, nil, nil
		}
		q.spare = append(q.spare, m)
	}
	q.list = slices.Delete(q.list, 0, n)
}

// baseline returns the memo of a tick, if that is the oldest.
func (q *memos) baseline(tick uint64) *memo {
	if len(q.list) > 0 && q.list[0].tick == tick {
		return q.list[0]
	}
	return &noMemo
}
