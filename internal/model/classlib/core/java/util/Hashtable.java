package java.util;

import java.io.Serializable;

public class Hashtable<K, V> extends Dictionary<K, V> implements Map<K, V>, Cloneable, Serializable {
    private static final int LAYOUT = HashMap.LAYOUT <= HashMap.HARMONY ? HashMap.HARMONY : HashMap.PRIME;

    private HashMap<K, V> map;

    public Hashtable() { this(LAYOUT == HashMap.PRIME ? 11 : 0); }

    public Hashtable(int capacity) { this(capacity, 0.75f); }

    public Hashtable(int capacity, float loadFactor) { map = new HashMap<>(LAYOUT, capacity, loadFactor); }

    public Hashtable(Map<? extends K, ? extends V> initial) {
        this(LAYOUT == HashMap.PRIME ? Math.max(2 * initial.size(), 11) : HashMap.computeCapacity(initial.size()));
        putAll(initial);
    }

    public int size() { return map.size(); }

    public boolean isEmpty() { return map.isEmpty(); }

    public Enumeration<K> keys() { return Collections.enumeration(new ArrayList<>(keySet())); }

    public Enumeration<V> elements() { return Collections.enumeration(new ArrayList<>(values())); }

    public synchronized V get(Object key) { return map.get(Objects.requireNonNull(key)); }

    public synchronized V put(K key, V value) {
        return map.put(Objects.requireNonNull(key), Objects.requireNonNull(value));
    }

    public synchronized V remove(Object key) { return map.remove(Objects.requireNonNull(key)); }

    public void putAll(Map<? extends K, ? extends V> entries) {
        map.reserve(entries.size());
        for (Map.Entry<? extends K, ? extends V> entry : entries.entrySet()) {
            put(entry.getKey(), entry.getValue());
        }
    }

    public boolean containsKey(Object key) { return get(key) != null; }

    public synchronized boolean containsValue(Object value) {
        return map.containsValue(Objects.requireNonNull(value));
    }

    public boolean contains(Object value) { return containsValue(value); }

    public synchronized void clear() { map.clear(); }

    public Set<K> keySet() { return map.keySet(); }

    public Collection<V> values() { return map.values(); }

    public Set<Map.Entry<K, V>> entrySet() { return map.entrySet(); }

    @SuppressWarnings("unchecked")
    public Object clone() {
        try {
            Hashtable<K, V> copy = (Hashtable<K, V>) super.clone();
            copy.map = (HashMap<K, V>) map.clone();
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    public boolean equals(Object other) { return map.equals(other); }

    public int hashCode() { return map.hashCode(); }

    public String toString() { return map.toString(); }
}
