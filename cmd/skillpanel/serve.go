package main

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillpanel/skillpanel/daemon"
	"github.com/skillpanel/skillpanel/daemon/client"
	"github.com/skillpanel/skillpanel/daemon/httpapi"
	"github.com/skillpanel/skillpanel/daemon/sessions"
	"github.com/skillpanel/skillpanel/model"
)

type serveFlags struct {
	listen, agent   string
	tlsCert, tlsKey string
	behindProxy     bool
	hosts           []string
	verbose         bool
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use: "serve", Short: "Serve the HTTP API for one or more workspaces", Args: cobra.NoArgs,
		Long: "Serve the HTTP API. Repeat --workspace to serve several.\n\nEvery request needs a bearer token: " +
			sessions.TokenVariable + ", or else one that is generated into a\nprivate file, which the log names and local skillpanel commands find.",
		RunE: func(command *cobra.Command, _ []string) error { return a.serve(command.Context(), f) },
	}
	flags := command.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:4270", "listen on `HOST:PORT`")
	flags.StringVar(&f.agent, "agent", "", "run `CMD` for sessions (default: qwen --acp if on PATH, else the built-in agent)")
	flags.StringVar(&f.tlsCert, "tls-cert", "", "serve TLS with the certificate in `FILE`")
	flags.StringVar(&f.tlsKey, "tls-key", "", "the certificate's key, in `FILE`")
	flags.BoolVar(&f.behindProxy, "behind-tls-proxy", false, "allow an address that is not loopback without TLS, because a proxy provides it")
	flags.StringArrayVar(&f.hosts, "allow-host", nil, "also answer to the host `NAME`")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "log every request")
	return command
}

func (a *app) logger(verbose bool) *slog.Logger {
	options := &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Value.Kind() == slog.KindString {
			attr.Value = slog.StringValue(model.Printable(attr.Value.String()))
		}
		return attr
	}}
	if verbose {
		options.Level = slog.LevelDebug
	}
	if a.json {
		return slog.New(slog.NewJSONHandler(a.stderr, options))
	}
	return slog.New(slog.NewTextHandler(a.stderr, options))
}

func (a *app) agentFor(flag string) ([]string, error) {
	if flag != "" {
		words, err := splitCommand(flag)
		if err != nil {
			return nil, usagef("--agent: %v", err)
		}
		if strings.ContainsAny(words[0], `/\`) {
			words[0] = a.env.Path(words[0], "") // not relative to each workspace
		}
		return words, nil
	}
	if qwen := a.env.LookPath("qwen"); qwen != "" {
		return []string{qwen, "--acp"}, nil
	}
	return builtInAgent()
}

// listenTCP opens the public listener, and says who may use it.
func (f serveFlags) listenTCP() (net.Listener, httpapi.Config, error) {
	config := httpapi.Config{Hosts: f.hosts}
	host, _, err := net.SplitHostPort(f.listen)
	config.AnyAddress = !client.IsLoopback(host)
	switch {
	case err != nil:
		return nil, config, usagef("--listen takes HOST:PORT, such as 127.0.0.1:4270")
	case (f.tlsCert == "") != (f.tlsKey == ""):
		return nil, config, usagef("--tls-cert and --tls-key go together")
	case config.AnyAddress && f.tlsCert == "" && !f.behindProxy:
		return nil, config, usagef("%s is not loopback, so it needs --tls-cert and --tls-key, or --behind-tls-proxy", f.listen)
	case host != "":
		config.Hosts = append(config.Hosts, host)
	}
	if f.tlsCert == "" {
		listener, err := net.Listen("tcp", f.listen)
		return listener, config, err
	}
	certificate, err := tls.LoadX509KeyPair(f.tlsCert, f.tlsKey)
	if err != nil {
		return nil, config, fmt.Errorf("cannot load the TLS certificate: %w", err)
	}
	config.Hosts = append(config.Hosts, certificate.Leaf.DNSNames...)
	listener, err := tls.Listen("tcp", f.listen, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12})
	return listener, config, err
}

func (a *app) serve(ctx context.Context, f serveFlags) error {
	if a.connect != "" {
		return usagef("serve is a daemon, and cannot --connect to one")
	}
	agent, err := a.agentFor(f.agent)
	if err != nil {
		return err
	}
	listener, config, err := f.listenTCP()
	if err != nil {
		return err
	}
	defer listener.Close()
	log := a.logger(f.verbose)
	d := daemon.New(daemon.Options{Env: a.env, Watch: true, Agent: agent, Logger: log})
	defer d.Close()
	for _, dir := range append([]string{a.workspace()}, a.workspaces...) {
		if _, err := d.Add(dir); err != nil && !errors.Is(err, model.ErrWorkspaceExists) {
			return err
		}
	}
	private, err := d.Registry.Listen()
	if err != nil {
		return fmt.Errorf("cannot open a private socket: %w", err)
	}
	defer servePrivately(d, private)()

	tokenSource := sessions.TokenVariable
	if config.Token, config.Logger = strings.TrimSpace(a.env.Get(sessions.TokenVariable)), log; config.Token == "" {
		config.Token = rand.Text()
		if tokenSource, err = d.Registry.SaveToken(listener.Addr().String(), config.Token); err != nil {
			return fmt.Errorf("cannot save a token, so set %s: %w", sessions.TokenVariable, err)
		}
	}
	server, served := httpapi.New(d, config), make(chan error, 1)
	log.InfoContext(ctx, "listening", "address", listener.Addr().String(), "tls", f.tlsCert != "", "tokenFrom", tokenSource, "workspaces", len(d.Workspaces()))
	go func() { served <- server.Serve(listener) }()
	select {
	case err = <-served:
	case <-ctx.Done():
	}
	log.InfoContext(ctx, "shutting down")
	server.Shutdown()
	return err
}
