package owners

import "slices"

// queue holds byte strings in order, each with a number.
type queue struct {
	items []queued
	bytes []byte
}

type queued struct{ label, size int }

func (q *queue) push(label int, data []byte) {
	q.items, q.bytes = append(q.items, queued{label, len(data)}), append(q.bytes, data...)
}

// take calls use for one after another, and drops them, until it returns false or clears the queue.
func (q *queue) take(use func(label int, data []byte) bool) {
	count, size := 0, 0
	for count < len(q.items) {
		item := q.items[count]
		if !use(item.label, q.bytes[size:size+item.size]) {
			break
		}
		count, size = count+1, size+item.size
	}
	if len(q.items) > 0 {
		q.items, q.bytes = slices.Delete(q.items, 0, count), slices.Delete(q.bytes, 0, size)
	}
}

func (q *queue) clear() { q.items, q.bytes = q.items[:0], q.bytes[:0] }
