package java.util;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URL;
import patchproof.builtin.Host;

public final class ServiceLoader<S> implements Iterable<S> {
    private final Class<S> service;
    private final ClassLoader loader;
    /** The instances that iterators share from API 24. Before it, each iterator creates its own. */
    private final Map<String, S> providers = new HashMap<>();

    private ServiceLoader(Class<S> service, ClassLoader loader) {
        this.service = Objects.requireNonNull(service);
        this.loader = loader != null ? loader : ClassLoader.getSystemClassLoader();
    }

    public static <S> ServiceLoader<S> load(Class<S> service, ClassLoader loader) {
        return new ServiceLoader<>(service, loader);
    }

    public static <S> ServiceLoader<S> load(Class<S> service) {
        return load(service, Thread.currentThread().getContextClassLoader());
    }

    public void reload() { providers.clear(); }

    public Iterator<S> iterator() {
        return new Iterator<S>() {
            private Iterator<String> names;

            public boolean hasNext() {
                if (names == null) {
                    names = readProviderNames().iterator();
                }
                return names.hasNext();
            }

            public S next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return getProvider(names.next());
            }

            public void remove() { throw new UnsupportedOperationException(); }
        };
    }

    private Set<String> readProviderNames() {
        Set<String> names = new LinkedHashSet<>();
        try {
            for (URL url : Collections.list(loader.getResources("META-INF/services/" + service.getName()))) {
                BufferedReader reader = new BufferedReader(new InputStreamReader(url.openStream(), "UTF-8"));
                for (String line; (line = reader.readLine()) != null;) {
                    int comment = line.indexOf('#');
                    names.add((comment < 0 ? line : line.substring(0, comment)).trim());
                }
                reader.close();
            }
        } catch (IOException e) {
            throw new ServiceConfigurationError(service.getName() + ": Error reading configuration file", e);
        }
        names.remove("");
        return names;
    }

    private S getProvider(String name) {
        S provider = providers.get(name);
        if (provider != null) {
            return provider;
        }
        try {
            provider = service.cast(loader.loadClass(name).newInstance());
        } catch (Exception e) {
            throw new ServiceConfigurationError(service.getName() + ": Provider " + name + " could not be instantiated", e);
        }
        if (Host.api() >= 24) {
            providers.put(name, provider);
        }
        return provider;
    }
}
