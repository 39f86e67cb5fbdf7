package java.util;

import java.io.Serializable;

public abstract class AbstractMap<K, V> implements Map<K, V> {
    protected AbstractMap() {}

    public abstract Set<Entry<K, V>> entrySet();

    /** The entry for a key, or null. The library's own maps know a quicker way. */
    Entry<K, V> entry(Object key) {
        for (Entry<K, V> entry : entrySet()) {
            if (Objects.equals(key, entry.getKey())) {
                return entry;
            }
        }
        return null;
    }

    public int size() { return entrySet().size(); }

    public boolean isEmpty() { return size() == 0; }

    public boolean containsKey(Object key) { return entry(key) != null; }

    public boolean containsValue(Object value) {
        for (Entry<K, V> entry : entrySet()) {
            if (Objects.equals(value, entry.getValue())) {
                return true;
            }
        }
        return false;
    }

    public V get(Object key) {
        Entry<K, V> entry = entry(key);
        return entry == null ? null : entry.getValue();
    }

    public V put(K key, V value) { throw new UnsupportedOperationException(); }

    public void putAll(Map<? extends K, ? extends V> entries) {
        for (Entry<? extends K, ? extends V> entry : entries.entrySet()) {
            put(entry.getKey(), entry.getValue());
        }
    }

    public V remove(Object key) {
        Entry<K, V> entry = entry(key);
        return entry != null && entrySet().remove(entry) ? entry.getValue() : null;
    }

    public void clear() { entrySet().clear(); }

    public Set<K> keySet() {
        return new AbstractSet<K>() {
            public int size() { return AbstractMap.this.size(); }
            public boolean contains(Object key) { return containsKey(key); }
            public boolean remove(Object key) {
                boolean present = containsKey(key);
                AbstractMap.this.remove(key);
                return present;
            }
            public Iterator<K> iterator() { return new Half<K>(true); }
        };
    }

    public Collection<V> values() {
        return new AbstractCollection<V>() {
            public int size() { return AbstractMap.this.size(); }
            public Iterator<V> iterator() { return new Half<V>(false); }
        };
    }

    public boolean equals(Object other) {
        if (!(other instanceof Map) || ((Map<?, ?>) other).size() != size()) {
            return false;
        }
        Map<?, ?> map = (Map<?, ?>) other;
        for (Entry<K, V> entry : entrySet()) {
            if (!map.containsKey(entry.getKey()) || !Objects.equals(entry.getValue(), map.get(entry.getKey()))) {
                return false;
            }
        }
        return true;
    }

    public int hashCode() { return entrySet().hashCode(); }

    public String toString() {
        String list = entrySet().toString();
        return '{' + list.substring(1, list.length() - 1) + '}';
    }

    /** Goes through the keys or the values. */
    private final class Half<T> implements Iterator<T> {
        private final Iterator<Entry<K, V>> entries = entrySet().iterator();
        private final boolean keys;

        Half(boolean keys) { this.keys = keys; }

        public boolean hasNext() { return entries.hasNext(); }

        @SuppressWarnings("unchecked")
        public T next() {
            return (T) (keys ? entries.next().getKey() : entries.next().getValue());
        }

        public void remove() { entries.remove(); }
    }

    public static class SimpleEntry<K, V> implements Entry<K, V>, Serializable {
        final K key;
        V value;

        public SimpleEntry(K key, V value) {
            this.key = key;
            this.value = value;
        }

        public SimpleEntry(Entry<? extends K, ? extends V> entry) { this(entry.getKey(), entry.getValue()); }

        public K getKey() { return key; }

        public V getValue() { return value; }

        public V setValue(V newValue) {
            V old = value;
            value = newValue;
            return old;
        }

        public boolean equals(Object other) {
            return other instanceof Entry && Objects.equals(key, ((Entry<?, ?>) other).getKey())
                    && Objects.equals(value, ((Entry<?, ?>) other).getValue());
        }

        public int hashCode() { return Objects.hashCode(key) ^ Objects.hashCode(value); }

        public String toString() { return key + "=" + value; }
    }

    public static class SimpleImmutableEntry<K, V> implements Entry<K, V>, Serializable {
        private final Entry<K, V> entry;

        public SimpleImmutableEntry(K key, V value) { entry = new SimpleEntry<>(key, value); }

        public SimpleImmutableEntry(Entry<? extends K, ? extends V> source) { entry = new SimpleEntry<>(source); }

        public K getKey() { return entry.getKey(); }

        public V getValue() { return entry.getValue(); }

        public V setValue(V value) { throw new UnsupportedOperationException(); }

        public boolean equals(Object other) { return entry.equals(other); }

        public int hashCode() { return entry.hashCode(); }

        public String toString() { return entry.toString(); }
    }
}
