package java.util.concurrent;

import java.io.Serializable;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import patchproof.builtin.Host;

/** Iterates over a snapshot, in the order of the device's release. Only API 19 has several segments. */
@SuppressWarnings("unchecked")
public class ConcurrentHashMap<K, V> extends AbstractMap<K, V> implements ConcurrentMap<K, V>, Serializable {
    private static final boolean IS_SEGMENTED = Host.api() < 21;
    private static final int SEGMENT_COUNT = 16, TREEIFY_CHAIN_LENGTH = 8;

    private static final class Node<K, V> extends SimpleEntry<K, V> {
        int hash;
        Node<K, V> next;

        Node(K key, V value) { super(key, value); }
    }

    private final Node<K, V>[][] segments = new Node[IS_SEGMENTED ? SEGMENT_COUNT : 1][];
    private final int[] sizes = new int[segments.length];
    private int initialCapacity = IS_SEGMENTED ? 2 : 16;
    private int size;
    private boolean isOrderKnown = true;

    public ConcurrentHashMap() {}

    public ConcurrentHashMap(int capacity) {
        if (capacity < 0) {
            throw new IllegalArgumentException();
        }
        int needed = IS_SEGMENTED ? Math.max(2, (capacity + SEGMENT_COUNT - 1) / SEGMENT_COUNT)
                : Host.api() < 33 ? capacity + capacity / 2 + 1 : (int) (1 + Math.max(capacity, 1) / 0.75f);
        initialCapacity = Math.max(1, Integer.highestOneBit(needed - 1) << 1);
    }

    public ConcurrentHashMap(int capacity, float loadFactor) { this(capacity, loadFactor, 1); }

    public ConcurrentHashMap(int capacity, float loadFactor, int threadCount) {
        this(capacity);
        if (!(loadFactor > 0) || threadCount <= 0) {
            throw new IllegalArgumentException();
        }
        isOrderKnown = false;
    }

    public ConcurrentHashMap(Map<? extends K, ? extends V> initial) { putAll(initial); }

    private static int computeHash(Object key) {
        int hash = key.hashCode();
        return IS_SEGMENTED ? Host.mixHash(hash) : hash ^ hash >>> 16;
    }

    private static int getSegmentIndex(int hash) { return IS_SEGMENTED ? hash >>> 28 : 0; }

    private Node<K, V> findNode(Object key) {
        int hash = computeHash(key);
        Node<K, V>[] table = segments[getSegmentIndex(hash)];
        Node<K, V> node = table == null ? null : table[hash & table.length - 1];
        while (node != null && node.getKey() != key && !(node.hash == hash && key.equals(node.getKey()))) {
            node = node.next;
        }
        return node;
    }

    /** The last run of a chain whose nodes share a new bucket stays in order. The nodes before it are reversed. */
    private static <K, V> Node<K, V>[] growTable(Node<K, V>[] old) {
        Node<K, V>[] table = new Node[2 * old.length];
        int mask = table.length - 1;
        for (Node<K, V> first : old) {
            Node<K, V> lastRun = first;
            for (Node<K, V> node = first; node != null; node = node.next) {
                lastRun = (node.hash & mask) == (lastRun.hash & mask) ? lastRun : node;
            }
            if (lastRun != null) {
                table[lastRun.hash & mask] = lastRun;
            }
            for (Node<K, V> node = first, next; node != lastRun; node = next) {
                next = node.next;
                node.next = table[node.hash & mask];
                table[node.hash & mask] = node;
            }
        }
        return table;
    }

    private void insert(Node<K, V> node) {
        int segment = getSegmentIndex(node.hash);
        Node<K, V>[] table = segments[segment] != null ? segments[segment] : new Node[initialCapacity];
        size++;
        sizes[segment]++;
        if (IS_SEGMENTED && sizes[segment] > table.length * 3 / 4) {
            table = growTable(table);
        }
        int index = node.hash & table.length - 1;
        if (IS_SEGMENTED || table[index] == null) {
            node.next = table[index];
            table[index] = node;
        } else {
            Node<K, V> last = table[index];
            for (int length = 2; last.next != null; last = last.next) {
                isOrderKnown &= length++ < TREEIFY_CHAIN_LENGTH;
            }
            last.next = node;
        }
        while (!IS_SEGMENTED && size >= table.length - table.length / 4) {
            table = growTable(table);
        }
        segments[segment] = table;
    }

    public int size() { return size; }

    public synchronized V get(Object key) {
        Node<K, V> node = findNode(key);
        return node == null ? null : node.getValue();
    }

    public boolean containsKey(Object key) { return get(key) != null; }

    public boolean containsValue(Object value) { return super.containsValue(Objects.requireNonNull(value)); }

    public boolean contains(Object value) { return containsValue(value); }

    public synchronized V put(K key, V value) {
        Objects.requireNonNull(value);
        Node<K, V> node = findNode(key);
        if (node != null) {
            return node.setValue(value);
        }
        node = new Node<>(key, value);
        node.hash = computeHash(key);
        insert(node);
        return null;
    }

    /** From API 21 the table is sized in advance, by a rule that differs between releases. */
    public void putAll(Map<? extends K, ? extends V> source) {
        isOrderKnown &= source.size() < 3 && initialCapacity >= 16 || IS_SEGMENTED && source.size() < 24;
        super.putAll(source);
    }

    public synchronized V remove(Object key) {
        Node<K, V> node = findNode(key);
        if (node == null) {
            return null;
        }
        Node<K, V>[] table = segments[getSegmentIndex(node.hash)];
        int index = node.hash & table.length - 1;
        table[index] = table[index] == node ? node.next : table[index];
        for (Node<K, V> other = table[index]; other != null; other = other.next) {
            other.next = other.next == node ? node.next : other.next;
        }
        size--;
        sizes[getSegmentIndex(node.hash)]--;
        return node.getValue();
    }

    public synchronized void clear() {
        for (Entry<K, V> entry : listEntries()) {
            remove(entry.getKey());
        }
    }

    public synchronized V putIfAbsent(K key, V value) {
        Objects.requireNonNull(value);
        return containsKey(key) ? get(key) : put(key, value);
    }

    public synchronized V replace(K key, V value) {
        Objects.requireNonNull(value);
        return containsKey(key) ? put(key, value) : null;
    }

    public synchronized boolean replace(K key, V expected, V value) {
        Objects.requireNonNull(value);
        return expected.equals(get(key)) && put(key, value) != null;
    }

    public synchronized boolean remove(Object key, Object value) {
        V current = get(key);
        return value != null && value.equals(current) && remove(key) != null;
    }

    public Enumeration<K> keys() { return Collections.enumeration(keySet()); }

    public Enumeration<V> elements() { return Collections.enumeration(values()); }

    private synchronized List<Entry<K, V>> listEntries() {
        List<Entry<K, V>> entries = new ArrayList<>();
        for (int segment = segments.length - 1; segment >= 0; segment--) {
            Node<K, V>[] table = segments[segment];
            for (int i = 0; table != null && i < table.length; i++) {
                for (Node<K, V> node = table[IS_SEGMENTED ? table.length - 1 - i : i]; node != null; node = node.next) {
                    entries.add(node);
                }
            }
        }
        return entries;
    }

    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<Entry<K, V>>() {
            public int size() { return size; }
            public Iterator<Entry<K, V>> iterator() {
                if (!isOrderKnown && size > 1) {
                    throw Host.lacks("the order of a java.util.concurrent.ConcurrentHashMap that was sized in advance");
                }
                return new Snapshot<Entry<K, V>>(listEntries().toArray()) {
                    void remove(Entry<K, V> entry) { ConcurrentHashMap.this.remove(entry.getKey()); }
                };
            }
        };
    }
}
