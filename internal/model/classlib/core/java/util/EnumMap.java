package java.util;

import java.io.Serializable;

@SuppressWarnings("unchecked")
public class EnumMap<K extends Enum<K>, V> extends AbstractMap<K, V> implements Map<K, V>, Serializable, Cloneable {
    private final Class<K> keyType;
    private final K[] keys;
    /** By ordinal. */
    private final Entry<K, V>[] entries;

    public EnumMap(Class<K> keyType) {
        this.keyType = keyType;
        keys = keyType.getEnumConstants();
        entries = new Entry[keys.length];
    }

    public EnumMap(EnumMap<K, ? extends V> initial) { this((Map<K, ? extends V>) initial); }

    public EnumMap(Map<K, ? extends V> initial) {
        this(initial instanceof EnumMap ? ((EnumMap<K, ?>) initial).keyType : inferType(initial.keySet()));
        putAll(initial);
    }

    static <K extends Enum<K>> Class<K> inferType(Collection<K> constants) {
        if (constants.isEmpty()) {
            throw new IllegalArgumentException("the collection is empty");
        }
        return constants.iterator().next().getDeclaringClass();
    }

    final Entry<K, V> entry(Object key) { return keyType.isInstance(key) ? entries[((Enum<?>) key).ordinal()] : null; }

    public V put(K key, V value) {
        int ordinal = keyType.cast(key).ordinal();
        if (entries[ordinal] == null) {
            entries[ordinal] = new SimpleEntry<>(key, null);
        }
        return entries[ordinal].setValue(value);
    }

    public EnumMap<K, V> clone() { return new EnumMap<>(this); }

    /** Returns the lowest ordinal from start that has an entry, or the number of constants. */
    private int findOrdinal(int start) {
        int ordinal = start;
        while (ordinal < entries.length && entries[ordinal] == null) {
            ordinal++;
        }
        return ordinal;
    }

    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<Entry<K, V>>() {
            public int size() { return entries.length - Collections.frequency(Arrays.asList(entries), null); }

            public Iterator<Entry<K, V>> iterator() {
                return new Iterator<Entry<K, V>>() {
                    private int current = -1;

                    public boolean hasNext() { return findOrdinal(current + 1) < entries.length; }

                    public Entry<K, V> next() {
                        if (!hasNext()) {
                            throw new NoSuchElementException();
                        }
                        current = findOrdinal(current + 1);
                        return entries[current];
                    }

                    public void remove() {
                        if (current < 0 || entries[current] == null) {
                            throw new IllegalStateException();
                        }
                        entries[current] = null;
                    }
                };
            }
        };
    }
}
