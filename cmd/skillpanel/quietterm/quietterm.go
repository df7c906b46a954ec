// Package quietterm keeps Bubble Tea from questioning the terminal at start-up.
//
// Bubble Tea v1 asks for the background colour in a package init. A terminal that
// does not answer stalls every command for five seconds, and one that does loses
// the keys typed meanwhile. It does not ask a dumb terminal. This package imports
// only syscall, so that it is initialised first.
package quietterm

import "syscall"

var term, termWasSet = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") }

// Restore puts TERM back. Call it first thing in main.
func Restore() {
	if termWasSet {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
