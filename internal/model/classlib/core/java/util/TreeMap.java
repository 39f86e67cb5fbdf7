package java.util;

import java.io.Serializable;
import patchproof.builtin.Host;

/** A sorted list of entries. A view is another TreeMap with the same list, and with bounds or a direction. */
@SuppressWarnings("unchecked")
public class TreeMap<K, V> extends AbstractMap<K, V> implements SortedMap<K, V>, NavigableMap<K, V>, Cloneable,
        Serializable {
    private static final class Bound {
        final Object key;
        final boolean isInclusive;

        Bound(Object key, boolean isInclusive) {
            this.key = key;
            this.isInclusive = isInclusive;
        }
    }

    private ArrayList<Entry<K, V>> entries = new ArrayList<>();
    private final Comparator<? super K> order;
    /** In ascending order. null is no bound. */
    private Bound low, high;
    private boolean isDescending;

    public TreeMap() { order = null; }

    public TreeMap(Comparator<? super K> order) { this.order = order; }

    public TreeMap(Map<? extends K, ? extends V> initial) {
        order = null;
        putAll(initial);
    }

    public TreeMap(SortedMap<K, ? extends V> initial) {
        order = initial.comparator();
        putAll(initial);
    }

    /** Returns the index of key, or the complement of the index at which it would be inserted. */
    private int search(Object key) {
        if (order == null) {
            Objects.requireNonNull((Comparable<?>) key);
        }
        int start = 0;
        for (int end = entries.size(); start < end;) {
            int middle = start + end >>> 1, sign = Arrays.compare(order, key, entries.get(middle).getKey());
            if (sign == 0) {
                return middle;
            }
            start = sign > 0 ? middle + 1 : start;
            end = sign < 0 ? middle : end;
        }
        return ~start;
    }

    /** Counts the entries of the list that are below key, or with isInclusive not above it. */
    private int countBelow(Object key, boolean isInclusive) {
        int index = search(key);
        return index < 0 ? ~index : isInclusive ? index + 1 : index;
    }

    private int getStart() { return low == null ? 0 : countBelow(low.key, !low.isInclusive); }

    private int getEnd() { return high == null ? entries.size() : countBelow(high.key, high.isInclusive); }

    /** With allowsExcludedBound, the key of an exclusive bound counts as in range. */
    private boolean isInRange(Object key, boolean allowsExcludedBound) {
        return (low == null || Arrays.compare(order, key, low.key) > (low.isInclusive || allowsExcludedBound ? -1 : 0))
                && (high == null
                        || Arrays.compare(order, key, high.key) < (high.isInclusive || allowsExcludedBound ? 1 : 0));
    }

    /** Returns a copy of the entry of this view that is nearest to index, at or above it, or else below it. */
    private Entry<K, V> findEntry(int index, boolean isAbove) {
        int found = isAbove ? Math.max(index, getStart()) : Math.min(index, getEnd()) - 1;
        return found < getStart() || found >= getEnd() ? null : new SimpleImmutableEntry<>(entries.get(found));
    }

    private Entry<K, V> findNeighbor(K key, boolean isAfter, boolean isInclusive) {
        boolean isAbove = isAfter != isDescending;
        return entries.isEmpty() && Host.api() >= 24 ? null
                : findEntry(countBelow(key, isAbove != isInclusive), isAbove);
    }

    private Entry<K, V> findOutermost(boolean isLowest) { return findEntry(isLowest ? 0 : entries.size(), isLowest); }

    static <K> K getKey(Entry<K, ?> entry) { return entry == null ? null : entry.getKey(); }

    private K requireKey(Entry<K, V> entry) {
        if (entry == null) {
            throw new NoSuchElementException();
        }
        return entry.getKey();
    }

    private Entry<K, V> removeEntry(Entry<K, V> entry) {
        if (entry != null) {
            remove(entry.getKey());
        }
        return entry;
    }

    final Entry<K, V> entry(Object key) {
        int index = search(key);
        return index >= 0 && isInRange(key, false) ? entries.get(index) : null;
    }

    public int size() { return Math.max(0, getEnd() - getStart()); }

    public V put(K key, V value) {
        if (!isInRange(key, false)) {
            throw new IllegalArgumentException("key out of range");
        }
        int index = search(key);
        if (index >= 0) {
            return entries.get(index).setValue(value);
        }
        entries.add(~index, new SimpleEntry<>(key, value));
        return null;
    }

    public V remove(Object key) { return entry(key) == null ? null : entries.remove(search(key)).getValue(); }

    public void clear() { entries.subList(getStart(), getStart() + size()).clear(); }

    public Comparator<? super K> comparator() { return isDescending ? Collections.reverseOrder(order) : order; }

    public Entry<K, V> firstEntry() { return findOutermost(!isDescending); }

    public Entry<K, V> lastEntry() { return findOutermost(isDescending); }

    public Entry<K, V> pollFirstEntry() { return removeEntry(firstEntry()); }

    public Entry<K, V> pollLastEntry() { return removeEntry(lastEntry()); }

    public K firstKey() { return requireKey(firstEntry()); }

    public K lastKey() { return requireKey(lastEntry()); }

    public Entry<K, V> lowerEntry(K key) { return findNeighbor(key, false, false); }

    public Entry<K, V> floorEntry(K key) { return findNeighbor(key, false, true); }

    public Entry<K, V> ceilingEntry(K key) { return findNeighbor(key, true, true); }

    public Entry<K, V> higherEntry(K key) { return findNeighbor(key, true, false); }

    public K lowerKey(K key) { return getKey(lowerEntry(key)); }

    public K floorKey(K key) { return getKey(floorEntry(key)); }

    public K ceilingKey(K key) { return getKey(ceilingEntry(key)); }

    public K higherKey(K key) { return getKey(higherEntry(key)); }

    /** first and last are in the order of this view. null keeps its bound. */
    private TreeMap<K, V> newView(Bound first, Bound last) {
        if (first != null && last != null && Arrays.compare(comparator(), first.key, last.key) > 0) {
            throw new IllegalArgumentException("fromKey > toKey");
        }
        for (Bound bound : new Bound[] {first, last}) {
            if (bound != null && (Arrays.compare(order, bound.key, bound.key) != 0
                    || !isInRange(bound.key, !bound.isInclusive))) {
                throw new IllegalArgumentException("key out of range");
            }
        }
        Bound newLow = isDescending ? last : first, newHigh = isDescending ? first : last;
        TreeMap<K, V> view = new TreeMap<>(order);
        view.entries = entries;
        view.isDescending = isDescending;
        view.low = newLow != null ? newLow : low;
        view.high = newHigh != null ? newHigh : high;
        return view;
    }

    public NavigableMap<K, V> descendingMap() {
        TreeMap<K, V> view = newView(null, null);
        view.isDescending = !isDescending;
        return view;
    }

    public NavigableMap<K, V> headMap(K end, boolean isInclusive) { return newView(null, new Bound(end, isInclusive)); }

    public NavigableMap<K, V> tailMap(K start, boolean isInclusive) {
        return newView(new Bound(start, isInclusive), null);
    }

    public NavigableMap<K, V> subMap(K start, boolean includesStart, K end, boolean includesEnd) {
        return newView(new Bound(start, includesStart), new Bound(end, includesEnd));
    }

    public SortedMap<K, V> headMap(K end) { return headMap(end, false); }

    public SortedMap<K, V> tailMap(K start) { return tailMap(start, true); }

    public SortedMap<K, V> subMap(K start, K end) { return subMap(start, true, end, false); }

    public Set<K> keySet() { return navigableKeySet(); }

    public NavigableSet<K> navigableKeySet() { return new TreeSet<>((NavigableMap<K, Object>) this, false); }

    public NavigableSet<K> descendingKeySet() { return descendingMap().navigableKeySet(); }

    Iterator<K> iterateKeys() { return super.keySet().iterator(); }

    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<Entry<K, V>>() {
            public int size() { return TreeMap.this.size(); }
            public Iterator<Entry<K, V>> iterator() {
                List<Entry<K, V>> range =
                        low == null && high == null ? entries : entries.subList(getStart(), getStart() + size());
                return isDescending ? new ReverseIterator<>(range) : range.iterator();
            }
        };
    }

    public Object clone() {
        try {
            TreeMap<K, V> copy = (TreeMap<K, V>) super.clone();
            copy.entries = new ArrayList<>();
            for (Entry<K, V> entry : entries) {
                copy.entries.add(new SimpleEntry<>(entry));
            }
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
