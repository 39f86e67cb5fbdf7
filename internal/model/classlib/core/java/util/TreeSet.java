package java.util;

import java.io.Serializable;

/** It is also the key set of a TreeMap, to which nothing can be added. */
@SuppressWarnings("unchecked")
public class TreeSet<E> extends AbstractSet<E> implements NavigableSet<E>, Cloneable, Serializable {
    private final TreeMap<E, Object> map;
    private final boolean allowsAdd;

    TreeSet(SortedMap<E, Object> map, boolean allowsAdd) {
        this.map = (TreeMap<E, Object>) map;
        this.allowsAdd = allowsAdd;
    }

    public TreeSet() { this(new TreeMap<E, Object>(), true); }

    public TreeSet(Comparator<? super E> order) { this(new TreeMap<E, Object>(order), true); }

    public TreeSet(Collection<? extends E> initial) {
        this();
        addAll(initial);
    }

    public TreeSet(SortedSet<E> initial) {
        this(initial.comparator());
        addAll(initial);
    }

    public Comparator<? super E> comparator() { return map.comparator(); }

    public E first() { return map.firstKey(); }

    public E last() { return map.lastKey(); }

    public E lower(E element) { return map.lowerKey(element); }

    public E floor(E element) { return map.floorKey(element); }

    public E ceiling(E element) { return map.ceilingKey(element); }

    public E higher(E element) { return map.higherKey(element); }

    public E pollFirst() { return TreeMap.getKey(map.pollFirstEntry()); }

    public E pollLast() { return TreeMap.getKey(map.pollLastEntry()); }

    public int size() { return map.size(); }

    public void clear() { map.clear(); }

    public Iterator<E> iterator() { return map.iterateKeys(); }

    public Iterator<E> descendingIterator() { return descendingSet().iterator(); }

    public boolean add(E element) { return allowsAdd ? map.put(element, Boolean.TRUE) == null : super.add(element); }

    public boolean contains(Object element) { return map.containsKey(element); }

    public boolean remove(Object element) {
        boolean isPresent = contains(element);
        map.remove(element);
        return isPresent;
    }

    public NavigableSet<E> descendingSet() { return new TreeSet<>(map.descendingMap(), allowsAdd); }

    public NavigableSet<E> headSet(E end, boolean isInclusive) {
        return new TreeSet<>(map.headMap(end, isInclusive), allowsAdd);
    }

    public NavigableSet<E> tailSet(E start, boolean isInclusive) {
        return new TreeSet<>(map.tailMap(start, isInclusive), allowsAdd);
    }

    public NavigableSet<E> subSet(E start, boolean includesStart, E end, boolean includesEnd) {
        return new TreeSet<>(map.subMap(start, includesStart, end, includesEnd), allowsAdd);
    }

    public SortedSet<E> headSet(E end) { return headSet(end, false); }

    public SortedSet<E> tailSet(E start) { return tailSet(start, true); }

    public SortedSet<E> subSet(E start, E end) { return subSet(start, true, end, false); }

    public Object clone() { return new TreeSet<>(new TreeMap<>(map), true); }
}
