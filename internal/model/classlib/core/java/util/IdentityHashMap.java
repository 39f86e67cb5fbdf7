package java.util;

import java.io.Serializable;

public class IdentityHashMap<K, V> extends AbstractMap<K, V> implements Serializable {
    private static final class Identity {
        private final Object object;

        Identity(Object object) { this.object = object; }

        public boolean equals(Object other) { return ((Identity) other).object == object; }

        public int hashCode() { return System.identityHashCode(object); }
    }

    private final Map<Identity, Entry<K, V>> entries = new HashMap<>();

    public IdentityHashMap() {}

    public IdentityHashMap(int capacity) {}

    final Entry<K, V> entry(Object key) { return entries.get(new Identity(key)); }

    private V valueOf(Entry<K, V> entry) { return entry == null ? null : entry.getValue(); }

    public V put(K key, V value) { return valueOf(entries.put(new Identity(key), new SimpleEntry<>(key, value))); }

    public V remove(Object key) { return valueOf(entries.remove(new Identity(key))); }

    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<Entry<K, V>>() {
            public int size() { return entries.size(); }
            public Iterator<Entry<K, V>> iterator() { return entries.values().iterator(); }
        };
    }
}
