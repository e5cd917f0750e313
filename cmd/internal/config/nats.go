package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/jsm.go/natscontext"
	"github.com/nats-io/nats.go"
)

// NATS says where the broker is and how to log in, under the names that the
// nats command uses. Call [NATS.Resolve] before any other method.
type NATS struct {
	URL         *string       `desc:"the broker, or several with commas between; unset, the program runs its own"`
	Context     *string       `desc:"a context of the nats command, by name or .json file; the other NATS_ settings override it"`
	Creds       string        `desc:"credentials file"`
	NKey        string        `desc:"file of an NKey seed"`
	JWT         string        `desc:"user JWT"`
	Seed        string        `desc:"its seed"`
	Token       string        `desc:"token"`
	User        string        `desc:"user name; without a password, a token"`
	Password    string        `desc:"password, or file://PATH to read it from"`
	CA          string        `desc:"file of the authority that signed the broker's certificate"`
	Cert        string        `desc:"client certificate file"`
	Key         string        `desc:"its key file"`
	SocksProxy  string        `split_words:"true" desc:"proxy to connect through, as socks5://host:1080"`
	Timeout     time.Duration `default:"3s" desc:"how long each server gets to accept a connection"`
	JSDomain    string        `split_words:"true" desc:"the JetStream domain that holds the queue"`
	JSApiPrefix string        `split_words:"true" desc:"the subject prefix of a JetStream API that another account exports"` // envconfig would not split JSAPI

	// Where JetStream is, by the variables or the context. At most one is set.
	Domain, APIPrefix string `ignored:"true"`

	merged *natscontext.Context // the context with the variables laid over it
}

// Resolve completes the settings from the context, and reports those that cannot
// work. No error quotes a secret.
func (n *NATS) Resolve() error {
	if err := n.mergeContext(); err != nil {
		return err
	}
	return n.validate()
}

func (n NATS) validate() error {
	switch {
	case (n.merged.Certificate() == "") != (n.merged.Key() == ""):
		return fmt.Errorf("NATS_CERT and NATS_KEY%s must be set together", n.orContext())
	case n.merged.UserSeed() != "" && n.merged.UserJWT() == "":
		return fmt.Errorf("NATS_SEED%s needs NATS_JWT; to log in with a seed alone, name its file in NATS_NKEY", n.orContext())
	case n.Timeout <= 0:
		return errors.New("NATS_TIMEOUT must be positive")
	case n.Domain != "" && n.APIPrefix != "":
		return fmt.Errorf("set only one of NATS_JS_DOMAIN and NATS_JS_API_PREFIX%s", n.orContext())
	case strings.ContainsAny(n.Domain, ".*> \t\r\n"):
		return fmt.Errorf("NATS_JS_DOMAIN%s must be one word, without '.', '*' or '>'", n.orContext())
	case strings.ContainsAny(n.APIPrefix, "*> \t\r\n"):
		return fmt.Errorf("NATS_JS_API_PREFIX%s must be a subject without wildcards", n.orContext())
	case n.URL == nil && n.Domain+n.APIPrefix != "":
		return errors.New("NATS_JS_DOMAIN and NATS_JS_API_PREFIX need NATS_URL or NATS_CONTEXT")
	case n.URL == nil:
		return nil
	}
	_, hostsErr := n.hosts()
	_, dialerErr := n.dialer()
	return cmp.Or(hostsErr, dialerErr, n.validateFileNames())
}

// hosts lists the servers without the secrets that a URL may hold.
func (n NATS) hosts() ([]string, error) {
	if strings.Trim(*n.URL, ", ") == "" {
		return nil, errors.New("NATS_URL is set but empty; give it the broker's URL, or unset it")
	}
	var hosts []string
	for server := range strings.SplitSeq(strings.Trim(*n.URL, ", "), ",") {
		if server = strings.TrimSpace(server); !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		// An @ in the wrong place means that part of a secret was read as the host.
		u, err := url.Parse(server)
		if err != nil || u.Host == "" || (u.User != nil) != strings.Contains(*n.URL, "@") {
			return nil, fmt.Errorf("NATS_URL%s is not of the form nats://host:4222; "+
				"give a secret with special characters in NATS_TOKEN or NATS_PASSWORD instead", n.orContext())
		}
		hosts = append(hosts, u.Host)
	}
	return hosts, nil
}

// Connect fails within seconds if the broker is out of reach. Once connected,
// it reconnects for ever.
func (n NATS) Connect(role Role, more ...nats.Option) (*nats.Conn, error) {
	hosts, err := n.hosts()
	if err != nil {
		return nil, err
	}
	conn, err := n.connect(role, more)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to the broker at %s: %w; %s", strings.Join(hosts, ", "), err, n.advice(err))
	}
	return conn, nil
}

func (n NATS) connect(role Role, more []nats.Option) (*nats.Conn, error) {
	login, err := n.loginOptions()
	if err != nil {
		return nil, err
	}
	dialer, err := n.dialer()
	if err != nil {
		return nil, err
	}
	opts := append(role.Options(), login...)
	opts = append(opts, nats.Timeout(n.Timeout), nats.SetCustomDialer(dialer))
	if n.merged.SocksProxy() != "" {
		opts = append(opts, nats.SkipHostLookup()) // the proxy resolves names
	}
	return nats.Connect(*n.URL, append(opts, more...)...)
}

const logins = "NATS_CREDS, NATS_NKEY, NATS_JWT and NATS_SEED, NATS_TOKEN, or NATS_USER and NATS_PASSWORD"

func (n NATS) advice(err error) string {
	text := strings.ToLower(err.Error())
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	switch {
	case mentions("authoriz", "authentic"):
		return "check " + logins + n.orContext()
	case mentions("tls", "certificate", "rootca"):
		return "check NATS_CA, NATS_CERT and NATS_KEY" + n.orContext()
	case mentions("nkey", "seed", "jwt") || errors.As(err, new(*fs.PathError)) || errors.As(err, new(loginError)):
		return "check " + logins + n.orContext()
	case mentions("socks"):
		return "check NATS_SOCKS_PROXY and NATS_URL" + n.orContext()
	case n.contextName() != "":
		return "check NATS_URL" + n.orContext() + " and that the server is running"
	default:
		return "check NATS_URL and that the server is running, or unset NATS_URL to use the built-in broker"
	}
}
