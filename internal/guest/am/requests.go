package am

import (
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/internal/guest/logd"
	"github.com/patchproof/patchproof/internal/guest/missingapi"
	"github.com/patchproof/patchproof/internal/guest/pm"
	"github.com/patchproof/patchproof/internal/guest/shell"
	"github.com/patchproof/patchproof/internal/guest/system"
)

// handleMessage acts on one line of the process's standard output.
func (p *process) handleMessage(line string) {
	m, message := p.manager, fields(strings.Split(line, "\t"))
	reply := fields{"reply"}
	switch message[0] {
	case "@log":
		const verbose = 2 // Log.VERBOSE
		level := min(max(message.getInt(1)-verbose, 0), len(logd.Priorities)-1)
		m.system.Log.Add(logd.Entry{
			PID: p.pid, TID: message.getInt(2), Priority: logd.Priorities[level], Tag: message.getText(3),
			Message: message.getText(4),
		})
		if name := missingapi.Find(m.system.API, message.getText(4), p.readClasses); name != "" {
			m.system.Log.Print(p.pid, 'F', probelog.MissingAPITag, name)
		}
	case "@done":
		p.handleDone(message)
	case "@start":
		p.sendMessage(p.handleStart(reply, message))
	case "@bind":
		p.sendMessage(p.handleBind(reply, message))
	case "@forward":
		p.sendMessage(p.handleForward(reply, message))
	case "@missing":
		m.system.Log.Print(p.pid, 'F', probelog.MissingAPITag, message.getText(1))
	case "@package":
		if app := m.packages.FindPackage(message.getText(1)); app != nil {
			reply = reply.appendPackageInfo(app)
		}
		p.sendMessage(reply)
	case "@service":
		if found := m.resolveIntent(service, &intent{pkg: message.getText(1), class: message.getText(2)}); len(found) > 0 {
			reply = reply.appendText(found[0].Process)
		}
		p.sendMessage(reply)
	case "@processes":
		for _, other := range m.listProcesses(p.app) {
			reply = reply.appendText(other.name).appendInt(other.pid)
		}
		p.sendMessage(reply)
	case "@signal":
		m.system.Log.Print(p.pid, 'I', "Process",
			fmt.Sprintf("Sending signal. PID: %d SIG: %d", message.getInt(1), message.getInt(2)))
		if other := m.system.FindProcess(message.getInt(1)); other != nil && other.UID == p.app.UID {
			_ = other.Signal(message.getInt(2)) // Process.sendSignal reports nothing.
		}
		if message.getInt(1) != p.pid || !system.IsFatalSignal(message.getInt(2)) {
			p.sendMessage(reply)
		}
	case "@getprop":
		p.sendMessage(reply.appendText(m.system.GetProperty(message.getText(1))))
	default:
		m.system.Log.Print(p.pid, 'I', "stdout", line)
	}
}

// readClasses returns the installed app's classes, as far as they can be read.
func (p *process) readClasses() (all dex.Classes) {
	data, _ := p.manager.system.Files.ReadFile(p.app.APK)
	archive, err := apk.Open(data)
	if err != nil {
		return nil
	}
	files, _ := archive.ReadDexFiles()
	for _, file := range files {
		classes, _ := dex.Read(file.Data)
		all = append(all, classes...)
	}
	return all
}

// handleDone handles "@done TOKEN CODE DATA".
func (p *process) handleDone(message fields) {
	r := result{code: message.getInt(2)}
	if len(message) > 3 && message[3] != null {
		r.data = new(message.getText(3))
	}
	p.manager.mu.Lock()
	defer p.manager.mu.Unlock()
	p.finishServiceStart(message.getText(1))
	if done := p.pending[message.getText(1)]; done != nil {
		delete(p.pending, message.getText(1))
		done <- r
	}
}

// handleStart handles "@start KIND ACTION PACKAGE CLASS FLAGS EXTRAS...".
func (p *process) handleStart(reply, message fields) fields {
	m := p.manager
	kind, foreground := strings.CutPrefix(message.getText(1), "foreground-")
	in := parseRequestIntent(message)
	targets := filterAccessible(m.resolveIntent(kind, in), p.app.UID)
	if len(targets) == 0 || kind != activity && kind != service && kind != receiver {
		return reply.appendText("missing")
	}
	t := targets[0]
	switch {
	case kind == receiver:
		for _, t := range targets {
			d := m.deliverIntent(t, in, false)
			m.running.Go(func() { m.waitForReceiver(d, in) })
		}
	case kind == service && !foreground && m.isInBackground(t.app):
		return reply.appendText("refused", "app is in background uid "+strconv.Itoa(t.app.UID))
	default:
		m.deliverIntent(t, in, foreground || kind == activity)
	}
	return reply.appendText("started", t.app.Package, t.Name)
}

// parseRequestIntent parses "VERB ARGUMENT ACTION PACKAGE CLASS FLAGS EXTRAS...".
func parseRequestIntent(message fields) *intent {
	return &intent{
		action: message.getText(2), pkg: message.getText(3), class: message.getText(4),
		flags: message.getInt(5), extras: message[min(6, len(message)):],
	}
}

// filterAccessible removes the targets that uid may not start.
func filterAccessible(targets []target, uid int) []target {
	return slices.DeleteFunc(targets,
		func(t target) bool { return !t.Exported && uid != shell.RootUID && uid != t.app.UID })
}

// appendPackageInfo appends what ApplicationPackageManager.getPackageInfo reads.
func (f fields) appendPackageInfo(app *pm.Package) fields {
	f = f.appendApplicationInfo(app).appendInt(app.VersionCode).appendOptional(app.VersionName)
	f = f.appendText(strconv.FormatInt(app.FirstInstall.UnixMilli(), 10),
		strconv.FormatInt(app.LastUpdate.UnixMilli(), 10))
	f = f.appendInt(1).appendText(hex.EncodeToString(app.Certificate))
	for _, key := range slices.Sorted(maps.Keys(app.MetaData)) {
		// aapt gives a value the type that its text suggests.
		kind, value := "s", app.MetaData[key]
		if value == "true" || value == "false" {
			kind = "z"
		} else if number, err := normalizeExtra("i", value); err == nil {
			kind, value = "i", number
		}
		f = f.appendText(kind, key, value)
	}
	return f
}
