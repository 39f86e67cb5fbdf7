package java.util;

public class LinkedHashMap<K, V> extends HashMap<K, V> implements Map<K, V> {
    private boolean accessOrder;
    private Node<K, V> first, last;

    public LinkedHashMap() {}

    public LinkedHashMap(int capacity) { super(capacity); }

    public LinkedHashMap(int capacity, float loadFactor) { super(capacity, loadFactor); }

    public LinkedHashMap(Map<? extends K, ? extends V> initial) { super(initial); }

    public LinkedHashMap(int capacity, float loadFactor, boolean accessOrder) {
        super(capacity, loadFactor);
        this.accessOrder = accessOrder;
    }

    void onLink(Node<K, V> node) {
        node.before = last;
        node.after = null;
        if (last == null) {
            first = node;
        } else {
            last.after = node;
        }
        last = node;
    }

    void onUnlink(Node<K, V> node) {
        if (node.before == null) {
            first = node.after;
        } else {
            node.before.after = node.after;
        }
        if (node.after == null) {
            last = node.before;
        } else {
            node.after.before = node.before;
        }
    }

    void onAccess(Node<K, V> node) {
        if (accessOrder && (node != last || LAYOUT < JAVA_8)) {
            onUnlink(node);
            onLink(node);
            modCount++;
        }
    }

    void onPut() {
        if (removeEldestEntry(first)) {
            removeNode(first);
        }
    }

    void reset(Node<K, V>[] emptyTable) {
        super.reset(emptyTable);
        first = last = null;
    }

    Node<K, V> findNextNode(Node<K, V> previous) { return previous == null ? first : previous.after; }

    public V get(Object key) {
        Node<K, V> node = entry(key);
        if (node == null) {
            return null;
        }
        onAccess(node);
        return node.value;
    }

    protected boolean removeEldestEntry(Map.Entry<K, V> eldest) { return false; }
}
