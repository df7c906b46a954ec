package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"

	"github.com/skillpanel/skillpanel/daemon"
	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/daemon/daemontest"
	"github.com/skillpanel/skillpanel/daemon/httpapi"
	"github.com/skillpanel/skillpanel/daemon/sandbox"
	"github.com/skillpanel/skillpanel/model"
)

// serve stands in for `skillpanel serve`, on the demo's project.
func serve() (url, token string, stop func()) {
	sample := sandbox.New(daemontest.Must(os.MkdirTemp("", "example")))
	sample.AddSample()
	d := daemon.New(daemon.Options{Env: sample.Env()})
	daemontest.Must(d.Add(sample.Workspace))
	server, listener := httpapi.New(d, httpapi.Config{Token: "secret"}), daemontest.Must(net.Listen("tcp", "127.0.0.1:0"))
	go server.Serve(listener) //nolint:errcheck // the client reports it
	return "http://" + listener.Addr().String(), "secret", func() {
		server.Shutdown()
		d.Close()
		_ = os.RemoveAll(sample.Root)
	}
}

func Example() {
	url, token, stop := serve()
	defer stop()

	c, err := client.New(url, client.WithToken(token))
	if err != nil {
		log.Panic(err)
	}
	reply, err := c.SetSkillsEnabled(context.Background(), []string{"review", "translate"}, false)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(reply.Results, reply.Activation)
	// Output: [{review false true} {translate false false}] deferred
}

func ExampleClient_Validating() {
	url, token, stop := serve()
	defer stop()
	c, _ := client.New(url, client.WithToken(token))

	_, err := c.Validating().SetSkillEnabled(context.Background(), "scrape", true)
	fmt.Println(errors.Is(err, model.ErrSkillNotToggleable))
	if refusal, ok := errors.AsType[*model.Error](err); ok {
		fmt.Println(refusal.Reason, "by", refusal.LockedScope)
	}
	// Output:
	// true
	// locked by user
}

func ExampleClient_Events() {
	url, token, stop := serve()
	defer stop()
	c, _ := client.New(url, client.WithToken(token))

	ctx := context.Background()
	for event, err := range c.Events(ctx) {
		if err != nil {
			continue // offline; the loop reconnects and resumes by itself
		}
		if event.Type == client.EventConnected {
			_, _ = c.SetSkillEnabled(ctx, "deploy", false)
		}
		if change, ok := event.SettingsChange(); ok {
			fmt.Println(change.Key, change.Value)
			break
		}
	}
	// Output: skills.disabled [translate old-linter deploy]
}
