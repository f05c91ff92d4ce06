package state

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"time"
	"unsafe"
)

// Role is what a World is for.
type Role uint8

// A host or a Sim decides. A client has one World that predicts and one to view.
const (
	Deciding   Role = 0
	Predicting Role = 1
	Viewing    Role = 2
)

// Subticks is how many parts a tick has, in the moments that players look at.
const Subticks = 64

// Result is one player's outcome.
type Result struct {
	Player Player
	Rank   int
	Score  int64
}

// Kick is Step's request to remove a player.
type Kick struct {
	Player Player
	Why    string
}

// World is one State with the storage behind it, and all that Step can learn
// from or ask of the tick.
type World struct {
	Plan     *Plan
	Role     Role
	Tables   []*Store
	Events   []*Log
	Commands []*Log

	Tick     uint64
	TickRate int
	Seed     uint64   // known to every peer
	Secret   [32]byte // known to the host alone
	Players  []Player // in order
	Joined   []Player
	Left     []Departure
	Settings Settings
	Length   time.Duration // after which the match ends by itself, if Setup said so

	Ended   bool
	Results []Result
	Kicks   []Kick

	// What the model plugs in. Each may be nil.
	Sight         func(p Player, table int) Sight
	Sees          func(p Player, s *Store, index int) bool
	Lateness      func(p Player) uint64 // in Subticks: how far behind this tick the player saw others' rows
	WasRemoved    func(table int, id ID) bool
	Send          func(sender Player, field *Field, value Ref) error
	PredictSpawns bool
	Share         *Share
	Referee       Referee

	root       Ref
	tableSlots []tableHeader
	logSlots   []logHeader // events, then commands
	seats      []*Seat     // in order; a client has only its own
	constants  Record
	frozen     bool
	serial     uint64
	settles    uint64
	spawned    []Meta
	secret     rand.ChaCha8
	secretTick uint64 // one more than the tick that secret was seeded for

	spare    []*Seat // the pool
	slices   arena
	complete bool // a Viewing World is a copy of a whole one, so it simulates every row
	sums     sums
}

// NewWorld makes a World around a zero State, which must be the plan's type.
func NewWorld[S any](p *Plan, role Role) (*World, *S) {
	s := new(S)
	w := &World{Plan: p, Role: role, root: RefTo(s), constants: p.Const.NewRecord()}
	for _, f := range p.Tables {
		slot := headerAt[tableHeader](f.node, unsafe.Add(w.root.p, f.offset))
		store := slot.newStore(f.node.elem)
		store.Field, store.world = f, w
		slot.attach(store)
		w.Tables, w.tableSlots = append(w.Tables, store), append(w.tableSlots, slot)
	}
	w.Events, w.Commands = w.bindLogs(p.Events), w.bindLogs(p.Commands)
	return w, s
}

func (w *World) bindLogs(fields []*Field) []*Log {
	var logs []*Log
	for _, f := range fields {
		slot := headerAt[logHeader](f.node, unsafe.Add(w.root.p, f.offset))
		l := slot.newLog(f.node.elem)
		l.Field, l.world = f, w
		slot.attach(l)
		logs, w.logSlots = append(logs, l), append(w.logSlots, slot)
	}
	return logs
}

// Root refers to the State.
func (w *World) Root() Ref { return w.root }

// Find returns the table and the index of a row, or nil.
func (w *World) Find(id ID) (*Store, int) {
	if s, i := w.locate(id); s != nil && !s.meta[i].removed {
		return s, i
	}
	return nil, 0
}

// locate is Find that also finds rows removed since the World last settled.
func (w *World) locate(id ID) (*Store, int) {
	if t := id.table(); id != 0 && t < len(w.Tables) {
		if i := w.Tables[t].locate(id); i >= 0 {
			return w.Tables[t], i
		}
	}
	return nil, 0
}

// TableOf is the index of the table that a row is or was in.
func TableOf(id ID) int { return id.table() }

// EndTick forgets what lasts for one tick: joins, leaves, kicks, events and commands.
func (w *World) EndTick() {
	for _, d := range w.Left {
		if i, ok := w.seatIndex(d.Player); ok {
			w.unseat(i, i+1)
		}
	}
	w.Joined, w.Left, w.Kicks = w.Joined[:0], w.Left[:0], w.Kicks[:0]
	for _, l := range w.Events {
		l.Clear()
	}
	for _, l := range w.Commands {
		l.Clear()
	}
}

// SecretSource returns this tick's stream of the host's secret random numbers.
func (w *World) SecretSource() *rand.ChaCha8 {
	if !w.drewSecret() {
		w.secretTick = w.Tick + 1
		seed := w.Secret
		binary.LittleEndian.PutUint64(seed[:], binary.LittleEndian.Uint64(seed[:])^w.Tick)
		w.secret.Seed(seed)
	}
	return &w.secret
}

// drewSecret reports whether this tick's secret stream has begun.
func (w *World) drewSecret() bool { return w.secretTick == w.Tick+1 }

// Check reports a field of a settled World, or of one of its events, that is too
// long or fails to marshal, a const field that has changed, and a bad Policy.
func (w *World) Check() error {
	err := cmp.Or(w.checkConstants(w.Tick), w.takePolicies(), w.checkPolicies(), w.Plan.Whole.check(w.root))
	for _, s := range w.Tables {
		for i := 0; !s.row.flat && i < len(s.meta) && err == nil; i++ {
			err = s.Whole.check(s.Row(i))
		}
	}
	for _, l := range w.Events {
		for i := 0; i < len(l.Entries) && err == nil; i++ {
			err = l.Layout.check(l.Value(i))
		}
	}
	return err
}

// HighestPlayer is the highest player that a settled World's State mentions. A
// number in the top half of the range is a game's own marker, and no player.
func (w *World) HighestPlayer() Player {
	var highest Player
	note := func(p Player) {
		if p < 1<<31 {
			highest = max(highest, p)
		}
	}
	visit := func(_ *node, p unsafe.Pointer) { note(*(*Player)(p)) }
	w.Plan.root.leaves(w.root.p, 1<<kindPlayer, visit)
	for _, s := range w.Tables {
		for i := range s.meta {
			note(s.meta[i].Owner)
		}
		for i := 0; s.row.holds&(1<<kindPlayer) != 0 && i < len(s.meta); i++ {
			s.row.leaves(s.rows.at(i), 1<<kindPlayer, visit)
		}
	}
	return highest
}
