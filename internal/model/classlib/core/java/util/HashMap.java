package java.util;

import java.io.Serializable;
import patchproof.builtin.Host;

/** Iterates in the order of the device's release: the hash function, growth and chaining are those of its layout. */
@SuppressWarnings("unchecked")
public class HashMap<K, V> extends AbstractMap<K, V> implements Map<K, V>, Cloneable, Serializable {
    /** The layouts: HashMap of API 19, 21 to 23, 24 to 25 and later; Hashtable from API 24. */
    static final int KITKAT = 0, HARMONY = 1, JAVA_7 = 2, JAVA_8 = 3, PRIME = 4;
    static final int LAYOUT = Host.api() < 21 ? KITKAT : Host.api() < 24 ? HARMONY : Host.api() < 26 ? JAVA_7 : JAVA_8;
    private static final int TREEIFY_CHAIN_LENGTH = 8, TREEIFY_CAPACITY = 64;

    static final class Node<K, V> extends SimpleEntry<K, V> {
        int hash;
        /** before and after are used by LinkedHashMap. */
        Node<K, V> next, before, after;

        Node(K key, V value) { super(key, value); }
    }

    private final int layout;
    private float loadFactor = 0.75f;
    /** The length that table has, or will get. table has one more element, for the null key of a Harmony layout. */
    private int capacity;
    private Node<K, V>[] table;
    private int size;
    private boolean hasTreeBucket;
    int modCount;

    public HashMap() {
        layout = LAYOUT;
        capacity = LAYOUT == JAVA_8 ? 16 : 4;
    }

    public HashMap(int capacity) { this(LAYOUT, capacity, 0.75f); }

    public HashMap(int capacity, float loadFactor) { this(LAYOUT, capacity, loadFactor); }

    public HashMap(Map<? extends K, ? extends V> initial) {
        this(LAYOUT, LAYOUT == JAVA_8 && initial.isEmpty() ? 16 : computeCapacity(initial.size()), 0.75f);
        copyEntries(initial);
    }

    HashMap(int layout, int minCapacity, float loadFactor) {
        if (minCapacity < 0 || !(loadFactor > 0)) {
            throw new IllegalArgumentException("Capacity: " + minCapacity + ", load factor: " + loadFactor);
        }
        this.layout = layout;
        if (layout >= JAVA_8) {
            this.loadFactor = loadFactor;
        }
        capacity = layout == PRIME ? Math.max(minCapacity, 1)
                : roundUp(Math.max(minCapacity, layout == JAVA_8 ? 1 : 4));
    }

    private static int roundUp(int count) {
        return Math.max(1, Integer.highestOneBit(Math.min(count, 1 << 30) - 1) << 1);
    }

    static int computeCapacity(int entryCount) {
        return LAYOUT <= HARMONY ? entryCount + entryCount / 2 : (int) (entryCount / 0.75f + 1);
    }

    private int computeHash(Object key) {
        int hash = key == null ? 0 : key.hashCode();
        if (layout == JAVA_8) {
            return hash ^ hash >>> 16;
        } else if (layout == KITKAT) {
            hash ^= hash >>> 20 ^ hash >>> 12;
            return hash ^ hash >>> 7 ^ hash >>> 4;
        }
        return layout == PRIME || key == null ? hash : Host.mixHash(hash);
    }

    private int getIndex(Object key, int hash) {
        if (layout == PRIME) {
            return 1 + (hash & Integer.MAX_VALUE) % capacity;
        }
        return key == null && layout <= HARMONY ? 0 : 1 + (hash & capacity - 1);
    }

    private Node<K, V> findNode(Object key, int hash) {
        Node<K, V> node = table == null ? null : table[getIndex(key, hash)];
        while (node != null && node.key != key && !(node.hash == hash && key != null && key.equals(node.key))) {
            node = node.next;
        }
        return node;
    }

    final Node<K, V> entry(Object key) { return findNode(key, computeHash(key)); }

    void onAccess(Node<K, V> node) {}

    void onLink(Node<K, V> node) {}

    void onUnlink(Node<K, V> node) {}

    void onPut() {}

    public int size() { return size; }

    public boolean isEmpty() { return size == 0; }

    public V get(Object key) {
        Node<K, V> node = findNode(key, computeHash(key));
        return node == null ? null : node.value;
    }

    public V put(K key, V value) { return store(key, value, true); }

    private void copyEntries(Map<? extends K, ? extends V> source) {
        for (Entry<? extends K, ? extends V> entry : source.entrySet()) {
            store(entry.getKey(), entry.getValue(), false);
        }
    }

    /** Grows the table as putAll does for count entries. */
    final void reserve(int count) {
        int needed = roundUp(computeCapacity(count));
        if (layout == JAVA_8 && table == null) {
            capacity = count == 0 ? capacity : Math.max(capacity == 16 ? 1 : capacity, needed);
        } else if (layout == JAVA_8 && count > getThreshold()) {
            resize(2 * capacity);
        } else if (layout < JAVA_8 && needed > capacity && (layout != JAVA_7 || count > getThreshold())) {
            resize(needed);
        }
    }

    public void putAll(Map<? extends K, ? extends V> source) {
        reserve(source.size());
        for (Entry<? extends K, ? extends V> entry : source.entrySet()) {
            if (layout == JAVA_8) {
                store(entry.getKey(), entry.getValue(), true);
            } else {
                put(entry.getKey(), entry.getValue());
            }
        }
    }

    private int getThreshold() { return (int) (capacity * loadFactor); }

    private boolean mustGrowBeforeInsert(K key, int hash) {
        if (layout <= HARMONY) {
            return key != null && size > getThreshold();
        }
        return size >= getThreshold() && (layout == PRIME || table[getIndex(key, hash)] != null);
    }

    /** isPut is false for a constructor, which neither evicts nor, before Java 8, grows. */
    private V store(K key, V value, boolean isPut) {
        int hash = computeHash(key);
        Node<K, V> node = findNode(key, hash);
        if (node != null) {
            onAccess(node);
            return node.setValue(value);
        }
        if (table == null) {
            table = new Node[capacity + 1];
        }
        if (isPut && layout != JAVA_8 && mustGrowBeforeInsert(key, hash)) {
            resize(2 * capacity + (layout == PRIME ? 1 : 0));
        }
        node = new Node<>(key, value);
        node.hash = hash;
        if (insert(node, layout == JAVA_8) >= TREEIFY_CHAIN_LENGTH) {
            hasTreeBucket = capacity >= TREEIFY_CAPACITY;
            resize(hasTreeBucket ? capacity : 2 * capacity);
        }
        size++;
        modCount++;
        if (layout == JAVA_8 && size > getThreshold()) {
            resize(2 * capacity);
        }
        onLink(node);
        if (isPut) {
            onPut();
        }
        return null;
    }

    /** Puts node first or last in its bucket, and returns the number of nodes before it. */
    private int insert(Node<K, V> node, boolean isLast) {
        int index = getIndex(node.key, node.hash), count = 1;
        Node<K, V> last = table[index];
        if (last == null || !isLast) {
            node.next = last;
            table[index] = node;
            return 0;
        }
        for (; last.next != null; last = last.next) {
            count++;
        }
        node.next = null;
        last.next = node;
        return count;
    }

    private void resize(int newCapacity) {
        boolean keepsOrder = layout == JAVA_8 || layout <= HARMONY && newCapacity == 2 * capacity;
        Node<K, V>[] old = table;
        capacity = newCapacity;
        table = new Node[capacity + 1];
        for (int i = 0; old != null && i < old.length; i++) {
            for (Node<K, V> node = old[layout == PRIME ? old.length - 1 - i : i], next; node != null; node = next) {
                next = node.next;
                insert(node, keepsOrder);
            }
        }
    }

    public V remove(Object key) { return removeNode(entry(key)); }

    final V removeNode(Node<K, V> node) {
        if (node == null) {
            return null;
        }
        int index = getIndex(node.key, node.hash);
        if (table[index] == node) {
            table[index] = node.next;
        }
        for (Node<K, V> other = table[index]; other != null; other = other.next) {
            if (other.next == node) {
                other.next = node.next;
            }
        }
        size--;
        modCount++;
        onUnlink(node);
        return node.value;
    }

    public void clear() { reset(table == null ? null : new Node[table.length]); }

    void reset(Node<K, V>[] emptyTable) {
        table = emptyTable;
        size = 0;
        hasTreeBucket = false;
        modCount++;
    }

    public Object clone() {
        try {
            HashMap<K, V> copy = (HashMap<K, V>) super.clone();
            copy.reset(null);
            if (layout == JAVA_8) {
                copy.capacity = size == 0 ? 16 : roundUp((int) (size / loadFactor + 1));
            } else if (layout == JAVA_7 && table != null) {
                copy.capacity = roundUp(Math.min((int) (size / 0.75f), capacity));
            }
            copy.copyEntries(this);
            if (layout == PRIME) {
                copy.resize(capacity); // a Hashtable copies each chain in order, so undo the reversal
            }
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    /** Returns the node that follows previous, or the first if that is null. */
    Node<K, V> findNextNode(Node<K, V> previous) {
        if (hasTreeBucket) {
            throw Host.lacks("the order of a java.util.HashMap with more than 8 keys in a bucket");
        } else if (previous != null && previous.next != null) {
            return previous.next;
        }
        int step = layout == PRIME ? -1 : 1;
        int index = previous != null ? getIndex(previous.key, previous.hash) + step : step > 0 ? 0 : capacity;
        for (; size > 0 && index >= 0 && index <= capacity; index += step) {
            if (table[index] != null) {
                return table[index];
            }
        }
        return null;
    }

    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<Entry<K, V>>() {
            public int size() { return size; }
            public Iterator<Entry<K, V>> iterator() { return new EntryIterator(); }
        };
    }

    private final class EntryIterator implements Iterator<Entry<K, V>> {
        private Node<K, V> next = findNextNode(null), current;
        private int expected = modCount;

        public boolean hasNext() { return next != null; }

        public Entry<K, V> next() {
            if (expected != modCount) {
                throw new ConcurrentModificationException();
            }
            if (next == null) {
                throw new NoSuchElementException();
            }
            current = next;
            next = findNextNode(next);
            return current;
        }

        public void remove() {
            if (current == null) {
                throw new IllegalStateException();
            }
            if (expected != modCount) {
                throw new ConcurrentModificationException();
            }
            removeNode(current);
            current = null;
            expected = modCount;
        }
    }
}
