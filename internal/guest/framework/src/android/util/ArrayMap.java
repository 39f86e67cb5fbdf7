package android.util;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import patchproof.guest.Channel;

/** A map whose entries are sorted by the hash codes of their keys. */
public final class ArrayMap<K, V> implements Map<K, V> {
    private final ArrayList<Entry<K, V>> mEntries = new ArrayList<Entry<K, V>>();
    private final Map<K, V> mView = new AbstractMap<K, V>() {
        @Override
        public Set<Entry<K, V>> entrySet() {
            return new AbstractSet<Entry<K, V>>() {
                @Override
                public int size() { return mEntries.size(); }

                @Override
                public Iterator<Entry<K, V>> iterator() { return mEntries.iterator(); }
            };
        }
    };

    public ArrayMap() {}

    public ArrayMap(int capacity) {
        if (capacity < 0) {
            throw new NegativeArraySizeException("capacity: " + capacity);
        }
    }

    /** Returns the index of key, or the complement of the index at which it would be inserted. */
    private int search(Object key) {
        int index = 0;
        for (int hash = Objects.hashCode(key); index < size() && Objects.hashCode(keyAt(index)) <= hash; index++) {
            if (Objects.equals(key, keyAt(index))) {
                return index;
            }
        }
        return ~index;
    }

    private Entry<K, V> getEntry(int index) {
        if (index < 0 || index >= size()) { // the result depends on the capacity and on the release
            throw Channel.exitWithMissingApi("android.util.ArrayMap with an index out of range");
        }
        return mEntries.get(index);
    }

    public K keyAt(int index) { return getEntry(index).getKey(); }

    public V valueAt(int index) { return getEntry(index).getValue(); }

    public V setValueAt(int index, V value) { return getEntry(index).setValue(value); }

    public V removeAt(int index) {
        V value = valueAt(index);
        mEntries.remove(index);
        return value;
    }

    public V get(Object key) {
        int index = search(key);
        return index < 0 ? null : valueAt(index);
    }

    public V put(K key, V value) {
        int index = search(key);
        if (index >= 0) {
            return setValueAt(index, value);
        }
        mEntries.add(~index, new AbstractMap.SimpleEntry<K, V>(key, value));
        return null;
    }

    public void putAll(Map<? extends K, ? extends V> other) {
        for (Entry<? extends K, ? extends V> entry : other.entrySet()) {
            put(entry.getKey(), entry.getValue());
        }
    }

    public V remove(Object key) {
        int index = search(key);
        return index < 0 ? null : removeAt(index);
    }

    public boolean removeAll(Collection<?> keys) { return keySet().removeAll(keys); }

    public void clear() { mEntries.clear(); }

    public int size() { return mEntries.size(); }

    public boolean isEmpty() { return mEntries.isEmpty(); }

    public boolean containsKey(Object key) { return search(key) >= 0; }

    public boolean containsValue(Object value) { return mView.containsValue(value); }

    public Set<K> keySet() { return mView.keySet(); }

    public Collection<V> values() { return mView.values(); }

    public Set<Entry<K, V>> entrySet() { return mView.entrySet(); }

    public boolean equals(Object other) { return other == this || mView.equals(other); }

    public int hashCode() { return mView.hashCode(); }

    public String toString() { return mView.toString(); }
}
