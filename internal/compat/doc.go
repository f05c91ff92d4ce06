// Package compat is only tests. They hold each build to what earlier releases
// stored, sent and promised. docs/compatibility.md says how to add to them.
package compat
