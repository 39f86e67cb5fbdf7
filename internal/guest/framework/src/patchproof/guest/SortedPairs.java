package patchproof.guest;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Objects;

/** The storage of the sparse arrays: values in the order of their integer keys. */
public final class SortedPairs<V> {
    private final ArrayList<Long> keys = new ArrayList<Long>();
    private final ArrayList<V> values = new ArrayList<V>();

    public SortedPairs<V> copy() {
        SortedPairs<V> copy = new SortedPairs<V>();
        copy.keys.addAll(keys);
        copy.values.addAll(values);
        return copy;
    }

    public int size() { return keys.size(); }

    public int findKey(long key) { return Collections.binarySearch(keys, key); }

    /** Compares by identity if isIdentity is set, as the arrays of objects do. */
    public int findValue(V value, boolean isIdentity) {
        for (int i = 0; i < size(); i++) {
            if (isIdentity ? values.get(i) == value : Objects.equals(values.get(i), value)) {
                return i;
            }
        }
        return -1;
    }

    public V get(long key, V fallback) {
        int index = findKey(key);
        return index < 0 ? fallback : values.get(index);
    }

    public void put(long key, V value) {
        int index = findKey(key);
        if (index >= 0) {
            values.set(index, value);
        } else {
            keys.add(~index, key);
            values.add(~index, value);
        }
    }

    public void remove(long key) {
        int index = findKey(key);
        if (index >= 0) {
            keys.remove(index);
            values.remove(index);
        }
    }

    public long getKeyAt(int index) { return keys.get(checkIndex(index)); }

    public V getValueAt(int index) { return values.get(checkIndex(index)); }

    private int checkIndex(int index) {
        if (index < 0 || index >= size()) { // the result depends on the capacity and on the release
            throw Channel.exitWithMissingApi("a sparse array with an index out of range");
        }
        return index;
    }

    public void clear() {
        keys.clear();
        values.clear();
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder("{");
        for (int i = 0; i < size(); i++) {
            text.append(i > 0 ? ", " : "").append(keys.get(i)).append('=').append(values.get(i));
        }
        return text.append('}').toString();
    }
}
