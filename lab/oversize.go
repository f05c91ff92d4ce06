package lab

import "fmt"

// Oversize is the packets that links dropped for their size.
type Oversize struct {
	Dropped int64 `json:"dropped"`
	// Largest includes IP and UDP headers, as a link's mtu does.
	Largest int `json:"largest_bytes"`
}

// String says what happened, and the remedy.
func (o Oversize) String() string {
	return fmt.Sprintf("%d packets dropped for being over the link's mtu; the largest was %d bytes, so raise mtu or use oversize=fragment", o.Dropped, o.Largest)
}

func (m *match) oversize() *Oversize {
	var all Oversize
	for _, p := range m.paths {
		for _, link := range p.links {
			dropped, largest := link.Oversize()
			all = Oversize{all.Dropped + dropped, max(all.Largest, largest)}
		}
	}
	if all.Dropped == 0 {
		return nil
	}
	return &all
}
