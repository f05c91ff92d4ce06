package sametick

// Message is bytes that travel outside Step, such as voice or a file. Messages
// work only on a host that has a Message hook.
type Message struct {
	// To is a player, Host or Everyone. From is a player or Host, and is filled
	// in on the way, so it can be trusted.
	From, To Player
	// Channel is below Channels. Reliable messages keep their order within a
	// channel, and never wait for another channel's, nor for the game's own traffic.
	Channel  int
	Delivery Delivery
	// Data has at most MaxReliable or MaxUnreliable bytes. Sending copies it.
	Data []byte
	// Err is set on the notice that comes back, with no Data, when the host did
	// not pass on a reliable message. To then says whom it was for.
	Err error
}

// Who a Message can be for, beside one player.
const (
	Host Player = 0
	// Everyone is every player but the sender. To Events.EmitTo it is every player, and no spectator.
	Everyone Player = 1<<32 - 1
)

// Limits on a Message.
const (
	Channels      = 8
	MaxReliable   = 16 << 20
	MaxUnreliable = 1024
)

// Delivery is what is promised of a Message. None is ever doubled, or overtaken
// by a later one of its kind.
type Delivery uint8

const (
	// Reliable arrives unless the session ends first. A large one is compressed,
	// and uses the bandwidth that the game leaves.
	Reliable Delivery = 0
	// Unreliable may be lost, and is dropped if it waits 200 ms for the link.
	Unreliable Delivery = 1
	// Newest is Unreliable, and also replaces the sender's last one on the
	// channel if that has not yet been delivered.
	Newest Delivery = 2
)

// String gives the delivery's name in lower case.
func (d Delivery) String() string { return nameOf(d, "delivery", "reliable", "unreliable", "newest") }
