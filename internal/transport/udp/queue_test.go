package udp

import "testing"

func TestQueueLosesWhatExceedsItsLimit(t *testing.T) {
	q := queue{limit: 2}
	var got parcels
	for range 2 {
		for _, text := range []string{"a", "bc", "lost"} {
			q.push(parcel{}, []byte(text))
		}
		q.swap(&got)
		if len(got.list) != 2 || string(got.data(got.list[1])) != "bc" {
			t.Fatalf("took %d datagrams holding %q", len(got.list), got.bytes)
		}
	}
}
