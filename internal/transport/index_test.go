package transport

import (
	"math/rand/v2"
	"net/netip"
	"testing"
)

func TestAnIndexAgreesWithAMapWhenHintsCollide(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var index ByAddress[int]
	model := map[netip.AddrPort]*int{}
	for step := range 20_000 {
		a := netip.AddrPortFrom(netip.AddrFrom4([4]byte{192, byte(random.IntN(3)), 2, 1}), uint16(indexSize*random.IntN(4)))
		switch random.IntN(40) {
		case 0, 1, 2, 3:
			model[a] = &step
			index.Set(a, &step)
		case 4, 5:
			delete(model, a)
			index.Set(a, nil)
		case 6:
			doomed := model[a]
			delete(model, a)
			index.DeleteFunc(func(v *int) bool { return v == doomed })
		}
		if index.Get(a) != model[a] || index.Len() != len(model) {
			t.Fatalf("step %d: the index is wrong about %v", step, a)
		}
	}
}
