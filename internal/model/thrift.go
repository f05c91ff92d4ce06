package model

import (
	"context"
	"time"
)

// Thrift is what a session leaves undone, so that a thousand fit on one core. A
// host cannot tell. No game has a use for it, so it stays out of the public
// options, and travels in the context of the join.
type Thrift struct {
	// ViewGap is the least time between two builds of the View's rows.
	ViewGap time.Duration
	// SkipRows has snapshots acknowledged without their rows being read.
	SkipRows bool
}

type thriftKey struct{}

// WithThrift applies t to the sessions that join under the context.
func WithThrift(ctx context.Context, t Thrift) context.Context {
	return context.WithValue(ctx, thriftKey{}, t)
}

// ThriftOf is what WithThrift set, or zero.
func ThriftOf(ctx context.Context) Thrift {
	t, _ := ctx.Value(thriftKey{}).(Thrift)
	return t
}
