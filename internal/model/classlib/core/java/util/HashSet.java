package java.util;

import java.io.Serializable;

public class HashSet<E> extends AbstractSet<E> implements Set<E>, Cloneable, Serializable {
    private HashMap<E, Object> map;

    HashSet(HashMap<E, Object> map) { this.map = map; }

    public HashSet() { map = new HashMap<>(); }

    public HashSet(int capacity) { map = new HashMap<>(capacity); }

    public HashSet(int capacity, float loadFactor) { map = new HashMap<>(capacity, loadFactor); }

    public HashSet(Collection<? extends E> initial) {
        this(HashMap.LAYOUT > HashMap.HARMONY ? Math.max(HashMap.computeCapacity(initial.size()), 16)
                : Math.max(2 * initial.size(), 11));
        addAll(initial);
    }

    public int size() { return map.size(); }

    public boolean contains(Object element) { return map.containsKey(element); }

    public boolean add(E element) { return map.put(element, this) == null; }

    public boolean remove(Object element) { return map.remove(element) != null; }

    public void clear() { map.clear(); }

    public Iterator<E> iterator() { return map.keySet().iterator(); }

    @SuppressWarnings("unchecked")
    public Object clone() {
        try {
            HashSet<E> copy = (HashSet<E>) super.clone();
            copy.map = (HashMap<E, Object>) map.clone();
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
