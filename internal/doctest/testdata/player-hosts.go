package page

var ctx context.Context

var urls []string
