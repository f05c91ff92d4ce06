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
}

// Total is the sum over all causes.
func (d Drops) Total() uint64 {
	return d.Malformed + d.UnknownSender + d.Unauthentic + d.Replayed + d.Untimely +
		d.BadToken + d.UsedToken + d.ExpiredToken + d.HistoryFull
}
