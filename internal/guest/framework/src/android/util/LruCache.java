package android.util;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

public class LruCache<K, V> {
    private final LinkedHashMap<K, V> map = new LinkedHashMap<K, V>(0, 0.75f, true);
    private final int maxSize;
    private int size, putCount, createCount, evictionCount, hitCount, missCount;

    public LruCache(int maxSize) {
        if (maxSize <= 0) {
            throw new IllegalArgumentException("maxSize <= 0");
        }
        this.maxSize = maxSize;
    }

    protected int sizeOf(K key, V value) { return 1; }

    protected V create(K key) { return null; }

    protected void entryRemoved(boolean isEvicted, K key, V oldValue, V newValue) {}

    private int measureEntry(K key, V value) {
        int entrySize = sizeOf(key, value);
        if (entrySize < 0) {
            throw new IllegalStateException("Negative size: " + key + "=" + value);
        }
        return entrySize;
    }

    public final V get(K key) {
        synchronized (this) {
            V cached = map.get(Objects.requireNonNull(key, "key == null"));
            if (cached != null) {
                hitCount++;
                return cached;
            }
            missCount++;
        }
        V created = create(key), concurrent;
        if (created == null) {
            return null;
        }
        synchronized (this) {
            createCount++;
            concurrent = map.get(key);
            if (concurrent == null) {
                map.put(key, created);
                size += measureEntry(key, created);
            }
        }
        if (concurrent != null) {
            entryRemoved(false, key, created, concurrent);
            return concurrent;
        }
        trimToSize(maxSize);
        return created;
    }

    public final V put(K key, V value) {
        if (key == null || value == null) {
            throw new NullPointerException("key == null || value == null");
        }
        V previous;
        synchronized (this) {
            putCount++;
            size += measureEntry(key, value);
            previous = map.put(key, value);
            size -= previous == null ? 0 : measureEntry(key, previous);
        }
        if (previous != null) {
            entryRemoved(false, key, previous, value);
        }
        trimToSize(maxSize);
        return previous;
    }

    public final V remove(K key) {
        V previous;
        synchronized (this) {
            previous = map.remove(Objects.requireNonNull(key, "key == null"));
            size -= previous == null ? 0 : measureEntry(key, previous);
        }
        if (previous != null) {
            entryRemoved(false, key, previous, null);
        }
        return previous;
    }

    public void trimToSize(int sizeLimit) {
        while (true) {
            K key;
            V value;
            synchronized (this) {
                if (size <= sizeLimit || map.isEmpty()) {
                    return;
                }
                key = map.keySet().iterator().next();
                value = map.remove(key);
                size -= measureEntry(key, value);
                evictionCount++;
            }
            entryRemoved(true, key, value, null);
        }
    }

    public final void evictAll() { trimToSize(-1); }

    public final synchronized int size() { return size; }

    public final synchronized int maxSize() { return maxSize; }

    public final synchronized int putCount() { return putCount; }

    public final synchronized int createCount() { return createCount; }

    public final synchronized int evictionCount() { return evictionCount; }

    public final synchronized int hitCount() { return hitCount; }

    public final synchronized int missCount() { return missCount; }

    public final synchronized Map<K, V> snapshot() { return new LinkedHashMap<K, V>(map); }

    @Override
    public final synchronized String toString() {
        return "LruCache[maxSize=" + maxSize + ",hits=" + hitCount + ",misses=" + missCount + ",hitRate="
                + 100 * hitCount / Math.max(1, hitCount + missCount) + "%]";
    }
}
