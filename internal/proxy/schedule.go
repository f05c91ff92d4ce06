package proxy

import "github.com/sametick/sametick/internal/netsim"

// keepSchedule gives each client its turn when it is due.
func (p *Proxy) keepSchedule() {
	for p.alarm.wait() {
		p.mu.Lock()
		p.alarmAt = netsim.Never
		for now := p.now(); len(p.schedule) > 0 && p.schedule[0].due <= now; {
			p.advance(now, p.schedule[0])
		}
		p.setAlarm()
		p.mu.Unlock()
	}
}

// setAlarm only ever brings the alarm forward, since ringing early does no harm.
func (p *Proxy) setAlarm() {
	if len(p.schedule) > 0 && p.schedule[0].due < p.alarmAt {
		p.alarmAt = p.schedule[0].due
		p.alarm.set(p.alarmAt - p.now())
	}
}

// schedule is a [container/heap.Interface] of clients, soonest due first.
type schedule []*client

func (s *schedule) Len() int           { return len(*s) }
func (s *schedule) Less(i, j int) bool { return (*s)[i].due < (*s)[j].due }

func (s *schedule) Swap(i, j int) {
	all := *s
	all[i], all[j] = all[j], all[i]
	all[i].index, all[j].index = i, j
}

func (s *schedule) Push(x any) {
	c := x.(*client)
	c.index = len(*s)
	*s = append(*s, c)
}

func (s *schedule) Pop() any {
	last := len(*s) - 1
	c := (*s)[last]
	(*s)[last], *s = nil, (*s)[:last]
	c.index = -1
	return c
}
