package model

import "runtime/debug"

// Version is skillpanel's version, as Go recorded it at the build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
