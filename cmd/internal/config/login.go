package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/nats-io/jsm.go/natscontext"
	"github.com/nats-io/nats.go"
)

// mergeContext lays the variables over the context that NATS_CONTEXT names, as
// the nats command does. A context that is only selected on disk does not count,
// since it would send puzzles to a server that was chosen for other work.
func (n *NATS) mergeContext() (err error) {
	name := n.contextName()
	switch {
	case name == "" && n.Context != nil && n.URL == nil:
		return errors.New("NATS_CONTEXT is set but empty; give it a context's name, or unset it")
	case strings.HasSuffix(name, ".json") && !natscontext.IsKnown(name):
		n.merged, err = natscontext.NewFromFile(name, n.overrides()...)
	default:
		n.merged, err = natscontext.New(name, name != "", n.overrides()...)
	}
	if err != nil {
		return fmt.Errorf("NATS_CONTEXT: cannot load %q: %w; `nats context ls` lists the contexts", name, err)
	}
	if name != "" && (n.URL == nil || *n.URL == "") {
		n.URL = new(n.merged.ServerURL())
	}
	if n.Domain, n.APIPrefix = n.JSDomain, n.JSApiPrefix; n.Domain+n.APIPrefix == "" {
		n.Domain, n.APIPrefix = n.merged.JSDomain(), n.merged.JSAPIPrefix()
	}
	return nil
}

func (n NATS) contextName() string {
	if n.Context == nil {
		return ""
	}
	return *n.Context
}

// orContext follows a variable's name in a message, if the value may be a context's.
func (n NATS) orContext() string {
	if n.contextName() == "" {
		return ""
	}
	return fmt.Sprintf(" (or the same in the context %q)", n.contextName())
}

// overrides are the variables as options. An empty one changes nothing.
func (n NATS) overrides() []natscontext.Option {
	user, token := n.User, n.Token
	if n.Password == "" {
		user, token = "", cmp.Or(token, user)
	}
	return []natscontext.Option{
		natscontext.WithUser(user),
		natscontext.WithPassword(protectLiteral(n.Password)),
		natscontext.WithToken(protectLiteral(token)),
		natscontext.WithCreds(n.Creds),
		natscontext.WithNKey(n.NKey),
		natscontext.WithUserJWT(n.JWT),
		natscontext.WithUserSeed(n.Seed),
		natscontext.WithCA(n.CA),
		natscontext.WithCertificate(n.Cert),
		natscontext.WithKey(n.Key),
		natscontext.WithSocksProxy(n.SocksProxy),
	}
}

// protectLiteral encodes a secret such as "env:x7", which the library would take
// for a reference, and quote in the error of looking it up.
func protectLiteral(secret string) string {
	if !strings.Contains(secret, ":") || strings.Contains(secret, "://") || strings.Contains(secret, ";base64,") {
		return secret
	}
	return natscontext.EncodeDataURI([]byte(secret))
}

// validateFileNames refuses a key that stands in place of its file's name, which
// the error of opening that file would quote.
func (n NATS) validateFileNames() error {
	// PEM or creds, plain or in base64; a JWT; a seed.
	content := regexp.MustCompile(`-----BEGIN|^\W*(LS0tLS1|eyJ|S[A-Z2-7]{40})`)
	for _, setting := range []struct{ name, value string }{
		{"NATS_CREDS", n.merged.Creds()}, {"NATS_NKEY", n.merged.NKey()},
		{"NATS_CA", n.merged.CA()}, {"NATS_CERT", n.merged.Certificate()}, {"NATS_KEY", n.merged.Key()},
	} {
		if content.MatchString(setting.value) {
			return fmt.Errorf("%s%s must name a file, but has the content of one", setting.name, n.orContext())
		}
	}
	return nil
}

// A loginError is a failure to read a login's secrets.
type loginError struct{ error }

// loginOptions reads the secrets that the settings refer to.
func (n NATS) loginOptions() ([]nats.Option, error) {
	opts, err := n.merged.NATSOptions()
	if err != nil {
		return nil, loginError{err}
	}
	if n.merged.User() == "" {
		return opts, nil
	}
	// The library leaves out a key when there is a user, but a server with an
	// auth callout needs both.
	key, err := natscontext.New("", false,
		natscontext.WithCreds(n.merged.Creds()), natscontext.WithNKey(n.merged.NKey()),
		natscontext.WithUserJWT(n.merged.UserJWT()), natscontext.WithUserSeed(n.merged.UserSeed()))
	if err == nil {
		opts, err = key.NATSOptions(opts...)
	}
	if err != nil {
		return nil, loginError{err}
	}
	return opts, nil
}

// A Login is a token, or a user and password.
type Login struct{ Token, User, Password string }

// HostLogin returns what a hosted broker must demand, so that a client with the
// same settings gets in.
func (n NATS) HostLogin() (Login, error) {
	if cmp.Or(n.Creds, n.NKey, n.JWT, n.CA, n.Cert) != "" {
		return Login{}, errors.New("the hosted broker has no TLS, creds or keys; set NATS_URL to a server that does, " +
			"or unset NATS_CA, NATS_CERT, NATS_CREDS, NATS_NKEY and NATS_JWT")
	}
	opts, err := n.loginOptions()
	if err != nil {
		return Login{}, fmt.Errorf("%w; check NATS_TOKEN or NATS_PASSWORD", err)
	}
	var client nats.Options
	for _, apply := range opts {
		err = errors.Join(err, apply(&client))
	}
	// A secret that is set must never leave the broker open.
	if n.Token+n.User+n.Password != "" && client.Token+client.Password == "" {
		return Login{}, errors.New("the hosted broker's login is incomplete or empty; set NATS_TOKEN, or NATS_USER and NATS_PASSWORD")
	}
	return Login{Token: client.Token, User: client.User, Password: client.Password}, err
}
