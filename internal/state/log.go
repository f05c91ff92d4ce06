package state

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// Status is how sure an event is.
type Status uint8

// The values match the public EventStatus.
const (
	Confirmed Status = 0
	Predicted Status = 1
	Cancelled Status = 2
)

// Entry is what a Log knows of an event or a command beside its fields.
type Entry struct {
	Source ID
	Player Player // a command's sender, or the owner of an event's source
	Tick   uint64
	Serial uint64 // of a command, zero unless it is one that a View's player sent
	Status Status
	First  bool
	// Foreseen says that a client predicts the source.
	Foreseen bool
	// Private says that only the recipients get the event.
	Private  bool
	from, to int // the recipients' place in the Log's list
}

// messages is the typed half of a Log.
type messages interface {
	push() unsafe.Pointer
	at(i int) unsafe.Pointer
	truncate(n int)
}

// Log holds one tick's or one frame's events or commands of one field.
type Log struct {
	*Field  // nil while no World holds the log
	Entries []Entry

	world      *World
	value      *node
	values     messages
	recipients []Player
}

// Add appends an entry, and refers to its zero value until the next Add.
func (l *Log) Add(e Entry) Ref {
	l.Entries = append(l.Entries, e)
	return Ref{l.values.push()}
}

// Address keeps the last entry, an event, for the recipients alone.
func (l *Log) Address(recipients []Player) {
	e := &l.Entries[len(l.Entries)-1]
	e.Private, e.from = true, len(l.recipients)
	l.recipients = append(l.recipients, recipients...)
	e.to = len(l.recipients)
}

// Retract undoes the last Add.
func (l *Log) Retract() {
	l.Entries = l.Entries[:len(l.Entries)-1]
	l.values.truncate(len(l.Entries))
}

// Value refers to entry i's value.
func (l *Log) Value(i int) Ref { return Ref{l.values.at(i)} }

// Recipients lists who gets a private event.
func (l *Log) Recipients(e Entry) []Player { return l.recipients[e.from:e.to] }

// Clear empties the log.
func (l *Log) Clear() {
	if len(l.Entries) > 0 {
		l.Entries, l.recipients = l.Entries[:0], l.recipients[:0]
		l.values.truncate(0)
	}
}

// describe fills in what the World knows about an event's source.
func (l *Log) describe(e *Entry, source ID) {
	w := l.world
	w.serial++
	e.Tick, e.Serial = w.Tick, w.serial
	if s, i := w.locate(source); s != nil {
		e.Player, e.Foreseen = s.meta[i].Owner, s.meta[i].Predicted
	}
}

type log[T any] struct {
	Log
	list  []T
	spare T
}

func (l *log[T]) at(i int) unsafe.Pointer { return unsafe.Pointer(&l.list[i]) }

func (l *log[T]) push() unsafe.Pointer {
	var zero T
	l.list = append(l.list, zero)
	return l.at(len(l.list) - 1)
}

func (l *log[T]) truncate(n int) {
	clear(l.list[n:])
	l.list = l.list[:n]
}

// logHeader is an *Events[T] or a *Commands[T] of any T.
type logHeader interface {
	held() *Log
	attach(l *Log)
	newLog(value *node) *Log
}

// journal is what the headers of Events and Commands share.
type journal[T any] struct{ log *log[T] }

func (j *journal[T]) held() *Log {
	if j.log == nil {
		return nil
	}
	return &j.log.Log
}

func (j *journal[T]) attach(l *Log) { j.log = l.values.(*log[T]) }

func (*journal[T]) newLog(value *node) *Log {
	l := new(log[T])
	l.value, l.values = value, l
	return &l.Log
}

// List returns the entries and their values.
func (j *journal[T]) List() ([]Entry, []T) {
	if j.log == nil {
		return nil, nil
	}
	return j.log.Entries, j.log.list
}

// Events is the header of a public Events.
type Events[T any] struct{ journal[T] }

func (*Events[T]) describe() (kind, reflect.Type) { return kindEvents, reflect.TypeFor[T]() }

// Emit appends a deep copy of value, for everyone who sees source. It reports
// false if source is another peer's.
func (e *Events[T]) Emit(source ID, value T) bool {
	if e.log == nil {
		e.attach(e.newLog(standalone[T](inEvent)))
	}
	l := e.log
	if w := l.world; w != nil && w.Share != nil {
		if simulated, _ := w.standing(source); !simulated {
			w.Share.Discard(l.Name)
			return false
		}
	}
	entry := Entry{Source: source, First: true, from: len(l.recipients), to: len(l.recipients)}
	if l.world != nil {
		l.describe(&entry, source)
	}
	dst := l.Add(entry)
	*(*T)(dst.p) = value
	l.value.detach(dst.p)
	return true
}

// EmitTo is Emit for the recipients alone.
func EmitTo[T any, P ~uint32](e *Events[T], source ID, value T, recipients []P) {
	if !e.Emit(source, value) {
		return
	}
	l := e.log
	if l.world != nil && slices.Contains(recipients, math.MaxUint32) { // the public Everyone
		l.recipients, recipients = append(l.recipients, l.world.Players...), nil
	}
	for _, p := range recipients {
		l.recipients = append(l.recipients, Player(p))
	}
	last := &l.Entries[len(l.Entries)-1]
	last.Private, last.to = true, len(l.recipients)
}

// Commands is the header of a public Commands.
type Commands[T any] struct{ journal[T] }

func (*Commands[T]) describe() (kind, reflect.Type) { return kindCommands, reflect.TypeFor[T]() }

// Send hands value to whoever sends this World's commands. A zero sender is its first player.
func (c *Commands[T]) Send(sender Player, value T) error {
	l := c.log
	if l == nil || l.world == nil || l.world.Send == nil {
		return errors.New("this State belongs to no player; send commands through a Session's View, a bot's, or Sim.As")
	}
	l.spare = value
	err := l.world.Send(sender, l.Field, RefTo(&l.spare))
	l.spare = *new(T)
	return err
}
