package page

var x, v, dt float64
