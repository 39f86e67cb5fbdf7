package pm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/guest/shell"
)

// installSession collects the APKs of one package, which are installed together.
type installSession struct {
	options installOptions
	apks    map[string][]byte // by the name that install-write was given
}

func (m *Manager) runInstallCreate(_ context.Context, c *shell.Call, flags *pflag.FlagSet) error {
	getOptions := m.defineInstallFlags(flags)
	flags.UintP("size", "S", 0, "")
	if err := flags.Parse(c.Args[2:]); err != nil {
		return fmt.Errorf("%s: %w", c.Args[1], err)
	}
	m.mu.Lock()
	m.lastSessionID++
	id := strconv.Itoa(m.lastSessionID)
	m.sessions[id] = &installSession{options: getOptions(), apks: map[string][]byte{}}
	m.mu.Unlock()
	c.Printf("Success: created install session [%s]\n", id)
	return nil
}

func (m *Manager) runInstallWrite(_ context.Context, c *shell.Call, flags *pflag.FlagSet) error {
	size := flags.UintP("size", "S", 0, "")
	if err := flags.Parse(c.Args[2:]); err != nil {
		return fmt.Errorf("%s: %w", c.Args[1], err)
	}
	id, name, source := flags.Arg(0), flags.Arg(1), flags.Arg(2)
	var data []byte
	var err error
	switch isStreamed := source == "" || source == "-"; {
	case name == "" || isStreamed && *size == 0:
		err = errors.New("usage: pm install-write [-S BYTES] SESSION_ID SPLIT_NAME [PATH]")
	case isStreamed:
		data, err = readStreamedAPK(c, *size)
	default:
		data, err = m.system.Files.ReadFile(c.ResolvePath(source))
	}
	if err == nil {
		err = m.withSession(id, func(session *installSession) { session.apks[name] = data })
	}
	if err == nil {
		c.Printf("Success: streamed %d bytes\n", len(data))
	}
	return err
}

func (m *Manager) runInstallCommit(ctx context.Context, c *shell.Call, flags *pflag.FlagSet) error {
	session, err := m.removeSession(c, flags)
	if err != nil {
		return err
	}
	var apks [][]byte
	for _, name := range slices.Sorted(maps.Keys(session.apks)) {
		stem, isMetadata := strings.CutSuffix(name, ".dm")
		if !isMetadata || m.system.API < apilevel.DexMetadata {
			apks = append(apks, session.apks[name])
		} else if err := m.readDexMetadata(session, stem); err != nil {
			return m.printInstallResult(c, err)
		}
	}
	return m.printInstallResult(c, m.installPackage(ctx, apks, session.options))
}

// profileName is the name of a base APK's profile, in its dex metadata and in the profile directories.
const profileName = "primary.prof"

// readDexMetadata sets the profile of session from STEM.dm, if STEM.apk is the base APK.
func (m *Manager) readDexMetadata(session *installSession, stem string) error {
	archive, err := apk.Open(session.apks[stem+".dm"])
	if err != nil {
		return &packageError{"INSTALL_FAILED_BAD_DEX_METADATA", "Error opening " + stem + ".dm"}
	}
	owner, err := m.parseCachedAPK(session.apks[stem+".apk"])
	if err == nil && owner.manifest.Split == "" && archive.HasEntry(profileName) {
		session.options.profile, err = archive.ReadEntry(profileName)
	}
	return err
}

func (m *Manager) runInstallAbandon(_ context.Context, c *shell.Call, flags *pflag.FlagSet) error {
	_, err := m.removeSession(c, flags)
	if err == nil {
		c.Printf("Success\n")
	}
	return err
}

// removeSession closes and returns the session whose id is the operand of c.
func (m *Manager) removeSession(c *shell.Call, flags *pflag.FlagSet) (removed *installSession, err error) {
	id, err := parseOperand(c, flags)
	if err != nil {
		return nil, err
	}
	err = m.withSession(id, func(session *installSession) {
		removed = session
		delete(m.sessions, id)
	})
	return removed, err
}

// withSession calls do with the open session id, under m.mu.
func (m *Manager) withSession(id string, do func(*installSession)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	session := m.sessions[id]
	if session == nil {
		return fmt.Errorf("no install session has the id %q", id)
	}
	do(session)
	return nil
}
