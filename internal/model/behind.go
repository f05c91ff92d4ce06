package model

import (
	"context"
	"time"
)

// Behind says how much older than the View is what a player's input answers. It is for
// a session whose player is shown pictures of the View, far away. No game has a use for
// it, so like Thrift it travels in the context of the join.
type Behind func() time.Duration

type behindKey struct{}

// WithBehind applies b to the sessions that join under the context.
func WithBehind(ctx context.Context, b Behind) context.Context {
	return context.WithValue(ctx, behindKey{}, b)
}

// BehindOf is what WithBehind set, or nil.
func BehindOf(ctx context.Context) Behind {
	b, _ := ctx.Value(behindKey{}).(Behind)
	return b
}
