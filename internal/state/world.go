package state

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"slices"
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

// MaxTeam is the highest team that a seat can have.
const MaxTeam = 1<<16 - 1

// Seat is what Step can learn about a player.
type Seat struct {
	Player        Player
	Account, Name string
	Team          int    // up to MaxTeam
	Input         Ref    // a value of the game's Input type, or nil
	InputTick     uint64 // the tick that the player gave the input for

	// The tick in the ids of the player's last predicted spawns, the World's
	// tick when they were made, and the number of the settle that followed.
	spawnStamp, spawnedIn, spawnedBefore uint64
	pooled                               bool
}

// Departure is a player who left, with the public LeaveReason's value.
type Departure struct {
	Player Player
	Reason uint8
}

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

func (w *World) seatIndex(p Player) (int, bool) {
	// Players come in order, so unless some have left, the number gives the place.
	if n := len(w.seats); n > 0 {
		if i := n - 1 - int(w.seats[n-1].Player-p); i >= 0 && i < n && w.seats[i].Player == p {
			return i, true
		}
	}
	return slices.BinarySearchFunc(w.seats, p, func(s *Seat, p Player) int { return cmp.Compare(s.Player, p) })
}

// Seat returns a player's seat, or nil.
func (w *World) Seat(p Player) *Seat {
	if i, ok := w.seatIndex(p); ok {
		return w.seats[i]
	}
	return nil
}

// Join seats a player, who is in Joined until EndTick.
func (w *World) Join(s *Seat) {
	s.pooled = false
	i, _ := w.seatIndex(s.Player)
	w.seats = slices.Insert(w.seats, i, s)
	i, _ = slices.BinarySearch(w.Players, s.Player) // this tick's leavers have seats, and are not in Players
	w.Players = slices.Insert(w.Players, i, s.Player)
	w.Joined = append(w.Joined, s.Player)
}

// ReplaceSeat puts s in place of its player's seat, which Join was given.
func (w *World) ReplaceSeat(s *Seat) {
	i, _ := w.seatIndex(s.Player)
	w.seats[i] = s
}

// Leave takes a player out of Players. The seat stays, without input, and the
// player is in Left, until EndTick.
func (w *World) Leave(p Player, reason uint8) {
	if i, ok := slices.BinarySearch(w.Players, p); ok {
		w.Players = slices.Delete(w.Players, i, i+1)
		w.Left = append(w.Left, Departure{p, reason})
		w.Seat(p).Input = Ref{}
	}
}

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

// InputOf returns a player's input, or the zero one. I must be the plan's type.
func InputOf[I any](w *World, p Player) (input I) {
	if s := w.Seat(p); s != nil && s.Input.p != nil {
		input = *(*I)(s.Input.p)
	}
	return input
}

// spawnTick gives the tick for the ids of a player's predicted spawns. It is
// the input's own, unless that could bring back an id from an earlier Step or hook.
func (w *World) spawnTick(p Player) (uint64, bool) {
	s := w.Seat(p)
	switch {
	case s == nil || s.Input.p == nil:
		return 0, false
	case w.Role != Deciding:
		return s.InputTick, true
	case s.spawnedIn == w.Tick && s.spawnedBefore == w.settles+1:
	case s.InputTick > s.spawnStamp:
		s.spawnStamp = s.InputTick
	case w.Tick > s.spawnStamp:
		s.spawnStamp = w.Tick
	default:
		return 0, false
	}
	s.spawnedIn, s.spawnedBefore = w.Tick, w.settles+1
	return s.spawnStamp, true
}

// SecretSource returns this tick's stream of the host's secret random numbers.
func (w *World) SecretSource() *rand.ChaCha8 {
	if w.secretTick != w.Tick+1 {
		w.secretTick = w.Tick + 1
		seed := w.Secret
		binary.LittleEndian.PutUint64(seed[:], binary.LittleEndian.Uint64(seed[:])^w.Tick)
		w.secret.Seed(seed)
	}
	return &w.secret
}

// rowsOf calls visit for the State and for each row of a settled World.
func (w *World) rowsOf(visit func(l *Layout, v Ref, m Meta)) {
	visit(w.Plan.Whole, w.root, Meta{})
	for _, s := range w.Tables {
		for i, m := range s.meta {
			visit(s.Whole, s.Row(i), m)
		}
	}
}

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
