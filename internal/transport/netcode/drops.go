package netcode

// Drops counts received datagrams that were discarded, by cause.
type Drops struct {
	Malformed     uint64 // wrong size, type, version or protocol
	UnknownSender uint64 // from an address with no connection or handshake
	Unauthentic   uint64 // failed authentication
	Replayed      uint64 // seen before, or older than the replay window
	Untimely      uint64 // of no use at this stage, as are a healthy peer's spare handshake and disconnect packets
	BadToken      uint64 // forged, or meant for another server
	UsedToken     uint64 // spent, or claimed by another address
	ExpiredToken  uint64 // outside its lifetime, or possibly older than the server
	HistoryFull   uint64 // a good token that there was no room to remember
	AddressTaken  uint64 // a good token from an address that another server on the socket holds
	Overflow      uint64 // more than may wait for one Poll of a shared socket
}

// Causes yields each cause's name and count, always in the same order.
func (d Drops) Causes(yield func(cause string, count uint64) bool) {
	for i, count := range d.counts() {
		if !yield(causes[i], *count) {
			return
		}
	}
}

var causes = [...]string{
	"malformed", "unknown_sender", "unauthentic", "replayed", "untimely", "bad_token", "used_token", "expired_token",
	"history_full", "address_taken", "overflow",
}

func (d *Drops) counts() [len(causes)]*uint64 {
	return [...]*uint64{
		&d.Malformed, &d.UnknownSender, &d.Unauthentic, &d.Replayed, &d.Untimely, &d.BadToken, &d.UsedToken, &d.ExpiredToken,
		&d.HistoryFull, &d.AddressTaken, &d.Overflow,
	}
}

// Add adds other's counts to d's.
func (d *Drops) Add(other Drops) {
	sums := d.counts()
	for i, count := range other.counts() {
		*sums[i] += *count
	}
}

// Total is the sum over all causes.
func (d Drops) Total() (total uint64) {
	for _, count := range d.counts() {
		total += *count
	}
	return total
}
