package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/sametick/sametick/internal/model"
)

func discover(context.Context, *model.Rules) ([]LocalMatch, error) {
	return nil, fmt.Errorf("%w: a browser cannot search the local network; use a lobby or an invite", errors.ErrUnsupported)
}
