package check

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
)

const servicesDirectory = "META-INF/services/"

// readServices returns the providers that archive, which may be nil, registers for each service, as descriptors.
func readServices(archive *apk.Archive) map[string][]string {
	services := map[string][]string{}
	if archive == nil {
		return services
	}
	for _, name := range archive.ListNames() {
		service, ok := strings.CutPrefix(name, servicesDirectory)
		if !ok {
			continue
		}
		text, _ := archive.ReadText(name) // an unreadable file registers no provider
		providers := []string{}
		for line := range strings.Lines(string(text)) {
			line, _, _ = strings.Cut(line, "#")
			if provider := strings.TrimSpace(line); provider != "" {
				providers = append(providers, dex.ToDescriptor(provider))
			}
		}
		services[dex.ToDescriptor(service)] = providers
	}
	return services
}

// checkServices reports the services whose installed provider list does not fit the patched code.
func (l *levelChecker) checkServices() {
	if l.base.Archive == nil {
		return
	}
	installed := readServices(l.base.Archive)
	if l.patchFile.Build != nil {
		l.compareServices(installed, readServices(l.patchFile.Build.Archive))
		return
	}
	if l.patchFile.Format == patchfile.Plain && l.traits.shadowsClasses { // the jar is on the class path
		for service, providers := range readServices(l.patchFile.Archive) {
			installed[service] = append(installed[service], providers...)
		}
	}
	for service, providers := range installed {
		for _, provider := range providers {
			if isProvider(l.before, service, provider) && (!isProvider(l.live, service, provider) || l.isRemoved(provider)) {
				l.reportService(service, "the installed list names "+dex.ToJavaName(provider)+
					", which is no longer a provider, so ServiceLoader throws ServiceConfigurationError")
			}
		}
	}
	l.checkLoadedServices(installed)
}

func isProvider(w *classResolver, service, provider string) bool {
	super, class := w.resolveClass(service), w.resolveClass(provider)
	return super != nil && isConcrete(class) && super.IsAssignableFrom(class)
}

// compareServices reports the services whose providers differ between the installed lists and those of the fixed APK.
func (l *levelChecker) compareServices(installed, fixed map[string][]string) {
	for service, providers := range fixed {
		switch old, isInstalled := installed[service]; {
		case !isInstalled && len(providers) > 0:
			l.reportService(service, describeMissingList(service))
		case !slices.Equal(old, providers):
			l.reportService(service, "the fix changes its providers, and ServiceLoader reads the installed list")
		}
	}
	for service := range installed {
		if _, isKept := fixed[service]; !isKept && len(l.findServiceLoaders(service)) > 0 &&
			l.Mapping.DeobfuscateClass(service) == l.nameClass(service).class {
			l.reportService(service, "the fix removes its providers, and ServiceLoader reads the installed list")
		}
	}
}

func describeMissingList(service string) string {
	return "the app has no " + servicesDirectory + dex.ToJavaName(service) + ", so ServiceLoader finds no provider"
}

// reportService reports service for each live method that uses its class object. A platform's service needs no user.
func (l *levelChecker) reportService(service, detail string) {
	users := filterSlice(l.findLiveUsers(service), func(b methodBody) bool {
		return slices.Contains(listClassConstants(b), service)
	})
	for _, b := range users {
		l.addFinding(ServiceProvider, l.nameClass(service), b.getRef(), "%s", detail)
	}
	if len(users) == 0 && l.FindBootClass(service) != nil {
		l.addFinding(ServiceProvider, l.nameClass(service), noCaller, "%s", detail)
	}
}

func listClassConstants(b methodBody) (classes []string) {
	for _, operand := range b.listOperands(nil) {
		if operand.Op == dex.OpConstClass {
			classes = append(classes, b.dex.File.Type(operand.Index))
		}
	}
	return classes
}

// listLoadedServices returns, by service, the methods of s that include accepts and that may pass it to ServiceLoader.
func listLoadedServices(s *dexInput, include func(methodBody) bool) map[string][]methodBody {
	const class = "Ljava/util/ServiceLoader;"
	services := map[string][]methodBody{}
	for _, proto := range []dex.Proto{"(Ljava/lang/Class;)" + class,
		"(Ljava/lang/Class;Ljava/lang/ClassLoader;)" + class} {
		for _, b := range s.findCallers(dex.MethodRef{Class: class, Name: "load", Proto: proto}, include) {
			for _, service := range listClassConstants(b) {
				services[service] = append(services[service], b)
			}
		}
	}
	return services
}

func (l *levelChecker) findServiceLoaders(service string) []methodBody {
	return append(listLoadedServices(l.patch, l.isLive)[service], listLoadedServices(l.base, l.isLive)[service]...)
}

// checkLoadedServices reports the services that the patch starts to load, that have a provider in the app and that
// have no list in installed.
func (l *levelChecker) checkLoadedServices(installed map[string][]string) {
	loadedBefore := listLoadedServices(l.base, func(methodBody) bool { return true })
	for service, loaders := range listLoadedServices(l.patch, l.hasNewCode) {
		hasProvider := slices.ContainsFunc(l.addSubtypes(service)[1:], func(class string) bool {
			return isProvider(l.live, service, class)
		})
		wasLoaded := loadedBefore[service] != nil && l.Mapping.DeobfuscateClass(service) == l.nameClass(service).class
		if _, isInstalled := installed[service]; isInstalled || wasLoaded || !hasProvider {
			continue
		}
		for _, b := range loaders {
			l.addFinding(ServiceProvider, l.nameClass(service), b.getRef(), "%s", describeMissingList(service))
		}
	}
}
