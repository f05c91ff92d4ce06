//go:build !js

package compat

import (
	"fmt"
	"hash/fnv"
	"strings"

	"github.com/sametick/sametick"
)

// describe spells out a whole State on one line. It uses no String method, whose text may change, and
// names a row by its owner and its place, as a save keeps no ids.
func describe(s *gallery) string {
	names := map[sametick.Entity]string{{}: "none"}
	var tiles, b strings.Builder
	listRows(&b, names, "visitor", &s.Visitors, func(v *visitor) string {
		return fmt.Sprintf("%d %d %d %d", v.Pos, v.Look, v.Nudged, v.Film)
	})
	listRows(&b, names, "vase", &s.Vases, func(v *vase) string { return fmt.Sprint(v.X, v.Held) })
	listRows(&b, names, "flash", &s.Flashes, func(f *flash) string { return fmt.Sprint(f.Age) })
	listRows(&tiles, names, "tile", &s.Tiles, func(t *tile) string { return fmt.Sprint(t.Row, t.Column) })
	fmt.Fprintf(&b, "book=%q safe=%x best=%s donor=%d tiles=%d:%x", s.Book, s.Safe, names[s.Best], s.Cabinet.Donor, s.Tiles.Len(), sum(tiles.String()))
	c := s.Cabinet
	fmt.Fprintf(&b, " still=%x", sum(fmt.Sprintf("%d %q %v %d %d %d %d %d %d %d %d %d %d %v %v %d %d %d %d %v %q %d",
		s.Plan, s.Title, c.On, c.I, c.I8, c.I16, c.I32, c.I64, c.U, c.U8, c.U16, c.U32, c.U64, c.F32, c.F64, c.Num, c.At, c.Turn, c.Grid, c.Notes, c.Seal.wax, c.dust)))
	return b.String()
}

func listRows[T any](b *strings.Builder, names map[sametick.Entity]string, kind string, table *sametick.Table[T], text func(*T) string) {
	place := 0
	for id, row := range table.All() {
		names[id] = fmt.Sprint(kind, place)
		place++
		fmt.Fprintf(b, "%s@%d(%s) ", names[id], table.Owner(id), text(row))
	}
}

func sum(text string) uint32 {
	h := fnv.New32a()
	h.Write([]byte(text))
	return h.Sum32()
}

func describeEvents(s *gallery) (text string) {
	for e := range s.Photos.All() {
		text += fmt.Sprintf("photo %d by %x of %x at %d\n", e.Tick, e.Source.Key(), e.Value.Of.Key(), e.Value.At)
	}
	for e := range s.Echoes.All() {
		text += fmt.Sprintf("echo %d %d %q\n", e.Tick, e.Value.N, e.Value.Text)
	}
	return text
}

func describeViolation(v sametick.Violation) string {
	return fmt.Sprintf("violation %d by %d %q %q: %s, %q, count %d, review %v, kick %v, ban %d\n",
		v.Tick, v.Player, v.Who.Account, v.Who.Name, v.Kind, v.Evidence, v.Count, v.Sanction.Review, v.Sanction.Kick, v.Sanction.Ban)
}
