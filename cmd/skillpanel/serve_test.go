//go:build unix

package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

func TestAConnectedPanelIsRightAfterTheDaemonIsKilledAndRestarted(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a", "b")
	d := p.serveWith(p.serveCommand()) // with a generated token, which changes at the restart
	s := p.panel(100, 24, "--connect", d.URL).see("● live").press(" ").see("[ ] a")

	kill(d.cmd)
	s.see("○ offline", "may be out of date")
	p.Declare(sandbox.Settings, `"disabled": ["b"]`)
	p.serveWith(p.serveCommand("--listen", d.started.Get("address").Str))
	s.see("● live", "[x] a", "[ ] b", "!out of date")
}

func TestAGeneratedTokenIsPrivateAndLocalCommandsFindIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a")
	p.Skill("second/.qwen/skills", "b", "In the second workspace")
	d := p.serveWith(p.serveCommand("-w", p.Workspace, "-w", p.Path("second")))
	file := d.started.Get("tokenFrom").Str
	require.Equal(t, os.FileMode(0o600), daemontest.Must(os.Stat(file)).Mode())
	_, err := d.Skills(t.Context())
	require.ErrorIs(t, err, model.ErrUnauthorized)

	p.run("disable", "b", "--connect", d.URL, "-w", p.Path("second"))
	require.Contains(t, p.Read("second/.qwen/settings.json"), `"b"`)
	p.Workspace = p.Path("third")
	p.Skill("third/.qwen/skills", "a", "In a project that is not served")
	out, _ := p.command(binary, "disable", "a", "--connect", d.URL).CombinedOutput()
	require.Contains(t, string(out), "does not serve this project")
	require.Empty(t, p.Disabled())

	require.NoError(t, d.cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(t, d.cmd.Wait())
	require.Empty(t, p.Entries("home/.local/state/skillpanel/run"))
}

func TestServingTLS(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a")
	donor := httptest.NewTLSServer(nil) // for its certificate
	donor.Close()
	p.Write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})))
	key := daemontest.Must(x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey))
	p.Write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	d := p.serve("--tls-cert", p.Path("cert.pem"), "--tls-key", p.Path("key.pem"))

	trusting := &tls.Config{RootCAs: donor.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs, MinVersion: tls.VersionTLS12}
	d.Client = daemontest.Must(client.New(strings.Replace(d.URL, "http", "https", 1), client.WithToken(daemontest.Token), client.WithTLSConfig(trusting)))
	d.Follow().RequireQuiet(d.Remote)
	require.Equal(t, []string{"sentinel"}, p.Disabled())
}

func TestTheChildHasNoTokenAndDoesNotOutliveTheDaemon(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a")
	p.Write("agent.sh", `echo "$$ $QWEN_SERVER_TOKEN" > ../../pid; exec `+binary+" agent")
	d := p.serve("--agent", "/bin/sh "+p.Path("agent.sh"))
	d.Open()
	pid := daemontest.Must(strconv.Atoi(strings.TrimSpace(p.Read("pid"))))
	require.NoError(t, d.cmd.Process.Kill())
	daemontest.Await(t, true, func() bool {
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // a container may have nobody to reap it
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	})
}

func TestWatchPrintsEachEvent(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a")
	text, data := p.panel(120, 24, "watch").see("watching"), p.panel(200, 24, "watch", "--json").see("watching")
	p.run("disable", "a")
	text.see("skills.disabled changed in the workspace settings · now 1 name")
	data.see(`"type":"settings_changed","data":{"key":"skills.disabled","value":["a"],"scope":"workspace"}`)
	require.Zero(t, text.press(ctrlC).exitCode())
}
