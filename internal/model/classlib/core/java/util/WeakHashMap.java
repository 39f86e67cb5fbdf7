package java.util;

import patchproof.builtin.Host;

/** The model never collects, so no entry is removed automatically. */
public class WeakHashMap<K, V> extends AbstractMap<K, V> implements Map<K, V> {
    private final HashMap<K, V> map = new HashMap<>();
    private int collectionCountAtFirstPut;

    public WeakHashMap() {}

    public WeakHashMap(int capacity) {}

    final Entry<K, V> entry(Object key) { return map.entry(key); }

    public V put(K key, V value) {
        if (map.isEmpty()) {
            collectionCountAtFirstPut = Host.collectionCount;
        }
        return map.put(key, value);
    }

    public V remove(Object key) { return map.remove(key); }

    public void clear() { map.clear(); }

    public int size() {
        if (!map.isEmpty() && collectionCountAtFirstPut != Host.collectionCount) {
            throw Host.lacks("a java.util.WeakHashMap after System.gc");
        }
        return map.size();
    }

    /** Keys with identity hash codes are in an arbitrary order on a device too. */
    public Set<Entry<K, V>> entrySet() {
        K key = size() > 1 ? map.keySet().iterator().next() : null;
        if (key != null && key.hashCode() != System.identityHashCode(key)) {
            throw Host.lacks("the order of a java.util.WeakHashMap");
        }
        return map.entrySet();
    }
}
