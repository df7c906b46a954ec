package sessions

import (
	"bytes"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/skillpanel/skillpanel/settingsstore"
	"github.com/skillpanel/skillpanel/settingsstore/safefile"
)

// TokenVariable holds the bearer token of a daemon, ours or Qwen Code's.
const TokenVariable = "QWEN_SERVER_TOKEN" //nolint:gosec // a name, not a secret

// SaveToken stores the token of a TCP address where local commands find it.
func (r *Registry) SaveToken(address, token string) (path string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	path = r.path(".token")
	if err := os.WriteFile(path, []byte(token+"\n"), 0o600); err != nil {
		return "", err
	}
	r.record.Address, r.record.TokenFile = address, path
	return path, r.write()
}

// LocalToken returns the token for a daemon's URL: the one saved by a live
// skillpanel of this user at that very address, or else the variable's.
func LocalToken(env settingsstore.Env, daemonURL string) string {
	if parsed, err := url.Parse(daemonURL); err == nil {
		wanted := net.JoinHostPort(strings.Replace(parsed.Hostname(), "localhost", "127.0.0.1", 1), parsed.Port())
		for _, record := range readRecords[announcement](runDir(env), "") {
			if record.Address != "" && dialable(record.Address) == wanted && isRunning(record.PID, record.ProcStart) {
				return readToken(record.TokenFile)
			}
		}
	}
	return env.Get(TokenVariable)
}

func readToken(path string) string {
	file, _ := safefile.Read(path, maxRecordSize) // no file, no token
	return string(bytes.TrimSpace(file.Data))
}

// dialable turns an address that listens everywhere into one to connect to.
func dialable(address string) string {
	if host, port, err := net.SplitHostPort(address); err == nil && net.ParseIP(host).IsUnspecified() {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return address
}
